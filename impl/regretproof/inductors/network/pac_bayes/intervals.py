"""Arrays of intervals whose every rounding goes outward. An end that is NaN says nothing."""

from typing import Any

import numpy as np

from regretproof.inductors.network.certified.expansion import Ball, slack
from regretproof.inductors.network.elementary import outward
from regretproof.inductors.network.functions import Arc
from regretproof.inductors.network.models import Floats


class Interval:
    """A plain number or array that meets one counts as exact."""

    __array_ufunc__ = None  # so that array * interval comes here

    def __init__(self, low: Any, high: Any) -> None:
        self.low: Floats = np.asarray(low, float)
        self.high: Floats = np.asarray(high, float)

    @classmethod
    def of(cls, operand: Any) -> "Interval":
        return operand if isinstance(operand, Interval) else cls(operand, operand)

    @classmethod
    def rounded(cls, low: Any, high: Any) -> "Interval":
        """For ends that carry the error of a few operations, or of reading a decimal."""
        return cls(*outward(low, high))

    def __add__(self, operand: Any) -> "Interval":
        other = Interval.of(operand)
        return Interval.rounded(self.low + other.low, self.high + other.high)

    def __mul__(self, operand: Any) -> "Interval":
        other = Interval.of(operand)
        a, b, c, d = (mine * theirs for mine in (self.low, self.high) for theirs in (other.low, other.high))
        low, high = (
            np.minimum(np.minimum(a, b), np.minimum(c, d)),
            np.maximum(np.maximum(a, b), np.maximum(c, d)),
        )
        return Interval.rounded(low, high)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, operand: Any) -> "Interval":
        other = Interval.of(operand)
        return self + Interval(-other.high, -other.low)

    def __matmul__(self, operand: Any) -> "Interval":
        mine, theirs = (Ball.between(each.low, each.high) for each in (self, Interval.of(operand)))
        mid, radius = mine.times(theirs, np.matmul, self.low.shape[-1])
        return Interval.rounded(mid - radius, mid + radius)

    def __getitem__(self, index: Any) -> "Interval":
        return Interval(self.low[index], self.high[index])

    def sum(self, axis: int) -> "Interval":
        error = slack(self.low.shape[axis])
        low, high = (
            end.sum(axis) + sign * error * abs(end).sum(axis)
            for end, sign in ((self.low, -1), (self.high, 1))
        )
        return Interval.rounded(low, high)

    def apply(self, name: str) -> "Interval":
        """A root is taken only of what cannot be negative."""
        return Interval(*Arc(name, np.maximum(self.low, 0) if name == "sqrt" else self.low, self.high).values)

    def log_sum_exp(self, axis: int) -> "Interval":
        top = Interval.of(self.high.max(axis))
        return (self - Interval.of(np.expand_dims(top.high, axis))).apply("exp").sum(axis).apply("ln") + top

    def minimum(self, operand: Any) -> "Interval":
        other = Interval.of(operand)
        # Only quantities that cannot be negative are compared, so 0 is a bottom where none is known.
        return Interval(np.fmax(np.minimum(self.low, other.low), 0), np.fmin(self.high, other.high))
