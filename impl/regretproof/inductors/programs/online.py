"""The mixture of all programs in exact arithmetic, an example at a time."""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from regretproof.inductors.programs.census import Census
from regretproof.inductors.programs.examples import checked_example
from regretproof.inductors.programs.machine import TapeMachine, check_bits, distinct_inputs, probability


class ProgramMixture:
    """The same exact predictions as `BoundedSolomonoff`, for far longer programs.

    Name the inputs in advance where you can: each input that is new makes it count all programs again.
    """

    def __init__(
        self, machine: TapeMachine, bits: int, inputs: Iterable[str] = (), *, force: bool = False
    ) -> None:
        self._force = force
        self._history: list[tuple[str, int]] = []
        self._count(machine, bits, distinct_inputs(inputs) or frozenset([""]))

    def predict(self, x: str) -> list[Fraction]:
        ones = self._chances(x, 1)
        share = (self._weights * ones).sum() / self._weights.sum()
        one = Fraction(int(share.p), int(share.q))
        return [1 - one, one]

    def update(self, x: str, label: int | None) -> None:
        x, label = checked_example(x, label)
        if label is None:
            return
        chances = self._chances(x, label)
        self._weights *= chances
        self._history.append((x, label))

    def _chances(self, x: str, label: int) -> NDArray[np.object_]:
        if check_bits(x, "an input") not in self.census.inputs:
            self._count(self.census.machine, self.census.bits, self.census.inputs | {x})
        ones = self._values[self.census.column(x)]
        return ones if label else 1 - ones

    def _count(self, machine: TapeMachine, bits: int, inputs: frozenset[str]) -> None:
        self.census = Census(inputs, bits, machine, force=self._force)
        values = map(probability, self.census.outputs)
        self._values = np.array([fmpq(p.numerator, p.denominator) for p in values], object)
        # The weights are never divided by their sum, which keeps each of them a short fraction.
        self._weights = np.array([fmpq(count) for count in self.census.counts.tolist()], object)
        for x, label in self._history:
            self._weights *= self._chances(x, label)
