"""The K-state predictor (Macleod, Definition 2), and the pool of all of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product

from regretproof.inductors.arguments import whole

Transitions = tuple[tuple[int, ...], ...]


@dataclass
class Predictor:
    """Predicts from its active state, then reads the symbol and moves to `transitions[state][symbol]`."""

    transitions: Transitions
    predictions: tuple[int, ...]
    start: int = 0
    active: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        self.active = self.start

    def predict(self, x: None = None, /) -> int:
        return self.predictions[self.active]

    def update(self, x: None, label: int, /) -> None:
        self.active = self.transitions[self.active][label]

    def errors(self, symbols: Iterable[int]) -> list[bool]:
        """For each symbol, whether a fresh copy of this predictor gets it wrong."""
        copy, wrong = Predictor(self.transitions, self.predictions, self.start), []
        for symbol in symbols:
            wrong.append(copy.predict() != symbol)
            copy.update(None, symbol)
        return wrong


def checked_pool(states: int, alphabet: int) -> tuple[int, int]:
    return whole("the number of states", states, 1), whole("the size of the alphabet", alphabet, 1)


def pool_size(states: int, alphabet: int = 2) -> int:
    """The number of K-state predictors (Macleod, (7))."""
    states, alphabet = checked_pool(states, alphabet)
    return int(states ** (alphabet * states) * alphabet**states * states)


def all_transitions(states: int, alphabet: int) -> Iterator[Transitions]:
    return product(product(range(states), repeat=alphabet), repeat=states)


def all_predictors(states: int, alphabet: int = 2) -> Iterator[Predictor]:
    for transitions in all_transitions(states, alphabet):
        for predictions in product(range(alphabet), repeat=states):
            for start in range(states):
                yield Predictor(transitions, predictions, start)
