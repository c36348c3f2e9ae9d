"""The methods of `Numbers` for floats. What rounding leaves of a sum that cancels is taken to be 0."""

import math
import operator
from collections.abc import Iterable, Mapping, Sequence

_CANCELLED = 1e-12  # beside the size of the terms


class FloatNumbers:
    mul, div, neg = staticmethod(operator.mul), staticmethod(operator.truediv), staticmethod(operator.neg)
    sqrt, pow = staticmethod(math.sqrt), staticmethod(math.pow)
    exp, ln = staticmethod(math.exp), staticmethod(math.log)
    abs, min, max = staticmethod(abs), staticmethod(min), staticmethod(max)

    @staticmethod
    def add(a: float, b: float) -> float:
        return 0.0 if abs(total := a + b) < _CANCELLED * abs(a) else total

    @staticmethod
    def sub(a: float, b: float) -> float:
        return 0.0 if abs(gap := a - b) < _CANCELLED * abs(a) else gap

    @staticmethod
    def total(values: Sequence[float]) -> float:
        return 0.0 if abs(total := sum(values)) < _CANCELLED * sum(map(abs, values)) else total

    def dot(self, a: Iterable[float], b: Iterable[float]) -> float:
        return self.total(list(map(operator.mul, a, b)))

    def compare(self, a: float, b: float) -> int:
        if not math.isfinite(gap := self.sub(a, b)):
            raise OverflowError
        return 1 if gap > 0 else -1 if gap else 0

    @staticmethod
    def effort(value: float) -> int:
        return 1

    @staticmethod
    def pivot(column: Mapping[int, float]) -> int | None:
        place = max(column, key=lambda place: abs(column[place]), default=None)
        return place if place is not None and column[place] else None

    def spectrum(self, rows: Sequence[Sequence[float]]) -> list[float]:
        if not all(math.isfinite(x) for row in rows for x in row):
            raise OverflowError
        if len(rows) == 2:
            (a, b), (_, c) = rows
            radius = math.hypot((a - c) / 2, b)
            return [self.sub((a + c) / 2, radius), self.add((a + c) / 2, radius)]
        from numpy.linalg import eigvalsh  # NumPy is slow to import

        values = eigvalsh(rows).tolist()
        return [0.0 if abs(x) < _CANCELLED * max(map(abs, values)) else x for x in values]
