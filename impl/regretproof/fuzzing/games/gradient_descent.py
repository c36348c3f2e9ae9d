"""Online gradient descent with a fixed rate, anywhere in space."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np

from regretproof.evaluation.prefixes import Floats
from regretproof.fuzzing.games.base import ROUNDINGS, Rounding
from regretproof.fuzzing.games.gradients import GradientGame, running_sums
from regretproof.fuzzing.streams import Stream


class GradientDescent(GradientGame):
    name, theorem, answer_name = "gradient-descent", "descent_regret", "a list of `dim` finite numbers"
    defaults: ClassVar = {"eta": Fraction(1, 10)}

    @property
    def _eta(self) -> float:
        return float(self.parameters["eta"])

    def comparator(self, stream: Stream) -> dict[str, Any]:
        """Where plain descent ends. For that learner the bound is then an equality."""
        return {"u": -self._eta * np.bincount(stream.index, minlength=len(stream.rows)) @ stream.rows}

    def hindsight(self, stream: Stream) -> dict[str, Any]:
        totals = running_sums(stream.rows, stream)
        squares = np.einsum("tj,tj->t", totals, totals)
        return {
            "comparator_loss": -self._eta * squares,
            "squared_norm": self._eta**2 * squares,
            "squared_gradients": running_sums((stream.rows**2).sum(axis=1), stream),
        }

    def _drift(self, stream: Stream, rounding: Rounding) -> Floats:
        """How far rounding may have moved each coordinate: a few roundings of each point and step so far."""
        sizes = abs(running_sums(stream.rows, stream)) + abs(stream.rows)[stream.index]
        return np.asarray(ROUNDINGS / 4 * rounding.unit * abs(self._eta) * sizes.cumsum(axis=0))

    def allowance(self, stream: Stream, answers: Floats, rounding: Rounding) -> Floats:
        return np.cumsum(np.einsum("tj,tj->t", abs(stream.rows)[stream.index], self._drift(stream, rounding)))

    def nearby(self, stream: Stream, answers: Floats, rounding: Rounding) -> Iterator[Floats]:
        yield answers - np.sign(stream.rows)[stream.index] * self._drift(stream, rounding)
        yield from super().nearby(stream, answers, rounding)
