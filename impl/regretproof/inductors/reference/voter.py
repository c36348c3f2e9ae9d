"""What the inductors that vote on the next symbol have in common."""

from abc import ABC, abstractmethod
from fractions import Fraction

from regretproof.inductors.arguments import Reward, exact_reward, symbol_of
from regretproof.inductors.reference.predictor import checked_pool


class Voter(ABC):
    """Predicts the symbol with the most weight behind it. A tie goes to the first symbol."""

    def __init__(self, states: int, reward: Reward = 2, alphabet: int = 2) -> None:
        self.states, self.alphabet = checked_pool(states, alphabet)
        self.reward = exact_reward(reward)

    @abstractmethod
    def votes(self) -> list[Fraction]:
        """The exact weight behind each symbol."""

    @abstractmethod
    def _learn(self, label: int) -> None: ...

    def shares(self) -> list[Fraction]:
        votes = self.votes()
        total = sum(votes)
        return [vote / total for vote in votes]

    def predict(self, x: None = None, /) -> int:
        votes = self.votes()
        return votes.index(max(votes))

    def update(self, x: None, label: int, /) -> None:
        self._learn(symbol_of(label, self.alphabet))
