"""Weighted majority over all K-state predictors, written to be read. Both forms give the same votes.

Their bound is `macleod_4`, stated in spec/macleod.thm and proved in proofs/macleod.thm.
"""

from dataclasses import dataclass
from fractions import Fraction

from regretproof.errors import InputError
from regretproof.inductors.arguments import Reward
from regretproof.inductors.reference.majority import WeightedMajority
from regretproof.inductors.reference.predictor import Transitions, all_predictors, all_transitions, pool_size
from regretproof.inductors.reference.voter import Voter

MAX_WEIGHTS = 2**23


def _check_size(weights: int) -> None:
    if weights > MAX_WEIGHTS:
        raise InputError(f"a reference holds at most {MAX_WEIGHTS:,} weights; use OnlineMajority or vote")


class BruteForceMajority(Voter):
    """Definition 1 with one weight for each predictor of Definition 2."""

    def __init__(self, states: int, reward: Reward = 2, alphabet: int = 2) -> None:
        super().__init__(states, reward, alphabet)
        _check_size(pool_size(states, alphabet))
        self.pool = list(all_predictors(states, alphabet))
        self.majority = WeightedMajority(len(self.pool), self.reward, alphabet)

    def advice(self) -> list[int]:
        return [predictor.predict() for predictor in self.pool]

    def votes(self) -> list[Fraction]:
        return self.majority.votes(self.advice())

    def _learn(self, label: int) -> None:
        self.majority.update(self.advice(), label)
        for predictor in self.pool:
            predictor.update(None, label)


@dataclass
class PredictionClass:
    """The predictors that share their transitions and active state (Definition 4).

    `shares[i][a]` is the part of the class's weight that predicts symbol a in state i.
    """

    transitions: Transitions
    active: int
    weight: Fraction
    shares: list[list[Fraction]]

    def update(self, label: int, reward: Fraction) -> None:
        row = self.shares[self.active]
        growth = 1 + (reward - 1) * row[label]  # (12)
        self.weight *= growth
        row[label] *= reward  # Definition 5, which leaves out the division below
        row[:] = [share / growth for share in row]
        self.active = self.transitions[self.active][label]  # (10)


class ClassMajority(Voter):
    """One weight for each prediction class: the part of Macleod's reduction that is right."""

    def __init__(self, states: int, reward: Reward = 2, alphabet: int = 2) -> None:
        super().__init__(states, reward, alphabet)
        members, even = Fraction(self.alphabet**self.states), Fraction(1, self.alphabet)
        _check_size(pool_size(states, alphabet) // members)
        self.classes = [
            PredictionClass(transitions, start, members, [[even] * alphabet for _ in range(states)])
            for transitions in all_transitions(states, alphabet)
            for start in range(states)
        ]

    def votes(self) -> list[Fraction]:
        return [
            sum((group.weight * group.shares[group.active][symbol] for group in self.classes), Fraction(0))
            for symbol in range(self.alphabet)
        ]

    def _learn(self, label: int) -> None:
        for group in self.classes:
            group.update(label, self.reward)
