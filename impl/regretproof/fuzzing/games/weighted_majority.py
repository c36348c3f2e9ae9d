"""Mistakes with expert advice: the advice, the prediction and the label are symbols."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats, Integers
from regretproof.fuzzing.games.base import Adversary, Mask, Range, Rounding, whole_parameter
from regretproof.fuzzing.games.experts import ExpertGame, labelled_rows, leaders
from regretproof.fuzzing.streams import Stream

MAX_ALPHABET = 1_000_000
_TELLING = (
    "bursts", "comeback", "split", "sparse", "attrition", "duel", "contrary", "slow-split", "coins", "turns",
    "all-wrong", "calm", "losers", "ambush", "contrary-lead", "free", "extremes",
)  # fmt: skip


class WeightedMajority(ExpertGame):
    name, theorem, unit, answer_name = (
        "weighted-majority",
        "weighted_majority",
        "log2 of each side",
        "a symbol",
    )
    defaults: ClassVar = {"lam": Fraction(2), "A": Fraction(2)}
    whole = frozenset({"advice", "label", "prediction"})
    simple_values = (0, 1)

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        super().__init__(parameters)
        self.alphabet = whole_parameter("A", self.parameters["A"])
        if not 2 <= self.alphabet <= MAX_ALPHABET:
            raise InputError(f"the alphabet must have from 2 to {MAX_ALPHABET:,} symbols")
        self.rows = self.labels = Range(0, self.alphabet - 1, step=1)

    def adversaries(self) -> dict[str, Adversary]:
        """A vote sees only who is right, so shapes that differ in their probabilities alone are left out."""
        shapes = super().adversaries()
        return {name: shapes[name] for name in _TELLING}

    def worst_label(self, row: list[float], answer: Any) -> float:
        return 0 if answer == 1 else 1

    def plain_answer(self, stream: Stream) -> Floats:
        return np.array(0.0)

    def valid(self, answers: Floats, errors: Floats) -> Mask:
        return self.rows.holds(answers)

    def rounds(self, merit: Floats, index: Integers, sides: Floats, rng: np.random.Generator) -> Stream:
        low, high = merit.min(axis=1, keepdims=True), merit.max(axis=1, keepdims=True)
        right = np.where(low < high, merit > (low + high) / 2, merit >= 0.5)
        binary = super().rounds(right.astype(float), index, sides, rng)
        if self.alphabet == 2 or np.isnan(sides).any():
            return binary
        shift, scatter = rng.integers(self.alphabet), rng.random() < 0.5
        errors = rng.integers(1, self.alphabet, merit.shape if scatter else 1)
        rows = np.concatenate([np.where(right, side, side + errors) for side in (1, 0)])
        return Stream((rows + shift) % float(self.alphabet), binary.index, (sides + shift) % self.alphabet)

    def hindsight(self, stream: Stream) -> dict[str, Any]:
        rows, labels, places = labelled_rows(stream)
        k, mistakes = leaders((rows != labels).astype(float), places)
        return {"k": k, "expert_mistakes": mistakes}

    def step(self) -> float:
        return abs(math.log(abs(self.parameters["lam"]) or 1))

    def favoured(self, stream: Stream, answers: Floats, rounding: Rounding) -> Floats:
        return answers

    def allowance(self, stream: Stream, answers: Floats, rounding: Rounding) -> Floats:
        return np.cumsum(rounding.errors / math.log(2))

    def nearby(self, stream: Stream, answers: Floats, rounding: Rounding) -> Iterator[Floats]:
        return iter(())
