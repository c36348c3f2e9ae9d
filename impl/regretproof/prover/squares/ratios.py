"""Rational functions of the parameters, in lowest terms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from flint import fmpq

Point = Sequence[fmpq]


class Ratio:
    """`top` and `bottom` are FLINT's polynomials. They have no common factor, and `bottom` is monic."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: Any, bottom: Any = None) -> None:
        if bottom is None:
            bottom = top.context().constant(1)
        elif not bottom.is_one():
            shared = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top / shared, bottom / shared
        self.top, self.bottom = top, bottom

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __add__(self, other: Ratio) -> Ratio:
        if self.bottom == other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        return Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio | fmpq | int) -> Ratio:
        if isinstance(other, Ratio):
            return Ratio(self.top * other.top, self.bottom * other.bottom)
        return Ratio(self.top * other, self.bottom)

    def __truediv__(self, other: Ratio) -> Ratio:
        return self * other**-1

    def __pow__(self, exponent: int) -> Ratio:
        top, bottom = (self.top, self.bottom) if exponent >= 0 else (self.bottom, self.top)
        return Ratio(top ** abs(exponent), bottom ** abs(exponent))

    def __repr__(self) -> str:
        return f"({self.top}) / ({self.bottom})"

    def at(self, point: Point) -> fmpq:
        """Raises ZeroDivisionError at a pole."""
        return self.top(*point) / self.bottom(*point)

    @property
    def size(self) -> int:
        return int(len(self.top) + len(self.bottom) + self.top.total_degree() + self.bottom.total_degree())

    def factors(self) -> tuple[fmpq, list[tuple[Any, int]]]:
        """A number, and irreducible polynomials with their powers."""
        (above, top), (below, bottom) = self.top.factor(), self.bottom.factor()
        return above / below, [*((p, int(n)) for p, n in top), *((p, -int(n)) for p, n in bottom)]

    def degree_in(self, place: int) -> int | None:
        """k, if this is the k-th power of that parameter times a function of the others."""
        top, bottom = ({powers[place] for powers in part.monoms()} for part in (self.top, self.bottom))
        return int(min(top) - min(bottom)) if len(top) == len(bottom) == 1 else None


def without_denominators(ratios: Sequence[Ratio]) -> tuple[Ratio, list[Ratio]]:
    """The least common denominator, and the ratios multiplied by it."""
    common = ratios[0] ** 0
    for ratio in ratios:
        common *= Ratio((ratio * common).bottom)
    return common, [ratio * common for ratio in ratios]
