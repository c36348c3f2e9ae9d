"""Weighted majority (Macleod, Definition 1), in exact arithmetic.

Its bound is `weighted_majority`, stated in spec/experts.thm and proved in proofs/experts.thm.
"""

from collections.abc import Sequence
from fractions import Fraction

from regretproof.inductors.arguments import Reward, exact_reward


class WeightedMajority:
    """The input is the pool's advice: `advice[i]` is the symbol that expert i predicts."""

    def __init__(self, experts: int, reward: Reward = 2, alphabet: int = 2) -> None:
        self.reward, self.alphabet = exact_reward(reward), alphabet
        self.weights = [Fraction(1)] * experts

    def votes(self, advice: Sequence[int]) -> list[Fraction]:
        """The total weight behind each symbol."""
        totals = [Fraction(0)] * self.alphabet
        for weight, symbol in zip(self.weights, advice, strict=True):
            totals[symbol] += weight
        return totals

    def predict(self, advice: Sequence[int]) -> int:
        """The symbol with the most weight; a tie goes to the first."""
        votes = self.votes(advice)
        return votes.index(max(votes))

    def update(self, advice: Sequence[int], label: int) -> None:
        self.weights = [
            weight * self.reward if symbol == label else weight
            for weight, symbol in zip(self.weights, advice, strict=True)
        ]
