"""Arrays of floats that remember how they were computed, and so can give a gradient."""

from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np

from regretproof.inductors.network.functions import FUNCTIONS
from regretproof.inductors.network.models import Floats

Source = tuple["Traced", Callable[[Floats], Any]]  # An operand, and the map from our slope to its slope.
_ages = count()
_SMALLEST = 1e-60  # Keeps a quotient, and a root's slope, finite at 0.


class Traced:
    __array_ufunc__ = None  # so that array * traced comes here

    def __init__(self, value: Any, *sources: Source) -> None:
        self.value: Floats = np.asarray(value, float)
        self._sources, self._age = [source for source in sources if source[0].varies], next(_ages)
        self.varies: bool = bool(self._sources)

    @classmethod
    def variable(cls, value: Floats) -> "Traced":
        leaf = cls(value)
        leaf.varies = True
        return leaf

    @classmethod
    def of(cls, operand: Any) -> "Traced":
        return operand if isinstance(operand, Traced) else cls(operand)

    def gradients(self, *variables: "Traced") -> list[Floats]:
        """The gradient of the sum of these values in each variable."""
        reached, pending = {self._age: self}, [self]
        while pending:
            for source, _ in pending.pop()._sources:
                if source._age not in reached:
                    reached[source._age] = source
                    pending.append(source)
        slopes = {self._age: np.ones(self.value.shape)}
        for age in sorted(reached, reverse=True):
            for source, pull in reached[age]._sources:
                slope = _summed_to(pull(slopes[age]), source.value.shape)
                slopes[source._age] = slopes[source._age] + slope if source._age in slopes else slope
        return [slopes.get(each._age, np.zeros(each.value.shape)) for each in variables]

    def __add__(self, operand: Any) -> "Traced":
        other = Traced.of(operand)
        return Traced(self.value + other.value, (self, lambda s: s), (other, lambda s: s))

    def __mul__(self, operand: Any) -> "Traced":
        other = Traced.of(operand)
        a, b = self.value, other.value
        return Traced(a * b, (self, lambda s: s * b), (other, lambda s: s * a))

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, operand: Any) -> "Traced":
        return self + Traced.of(operand) * -1

    def __matmul__(self, operand: Any) -> "Traced":
        other = Traced.of(operand)
        a, b = self.value, other.value
        return Traced(
            a @ b, (self, lambda s: s @ b.swapaxes(-1, -2)), (other, lambda s: a.swapaxes(-1, -2) @ s)
        )

    def __getitem__(self, index: Any) -> "Traced":
        """No entry may be picked twice."""

        def pull(slope: Floats) -> Floats:
            whole = np.zeros(self.value.shape)
            whole[index] = slope
            return whole

        return Traced(self.value[index], (self, pull))

    def sum(self, axis: int) -> "Traced":
        shape = self.value.shape
        return Traced(self.value.sum(axis), (self, lambda s: np.broadcast_to(np.expand_dims(s, axis), shape)))

    def apply(self, name: str) -> "Traced":
        function = FUNCTIONS[name]
        t = self.value + _SMALLEST if name in ("reciprocal", "sqrt") else self.value
        y = function.value(t)
        return Traced(y, (self, lambda s: s * function.derivative(t, y)))

    def log_sum_exp(self, axis: int) -> "Traced":
        top: Floats = self.value.max(axis)
        return (self - Traced(np.expand_dims(top, axis))).apply("exp").sum(axis).apply("ln") + Traced(top)

    def minimum(self, operand: Any) -> "Traced":
        other = Traced.of(operand)
        is_less = self.value <= other.value
        value = np.where(is_less, self.value, other.value)
        return Traced(
            value, (self, lambda s: np.where(is_less, s, 0)), (other, lambda s: np.where(is_less, 0, s))
        )


def _summed_to(slope: Floats, shape: tuple[int, ...]) -> Floats:
    """Undoes broadcasting."""
    if slope.shape == shape:
        return slope
    padded = (1,) * (slope.ndim - len(shape)) + shape
    return np.reshape(slope.sum(tuple(axis for axis, size in enumerate(padded) if size == 1)), shape)
