"""The values that symbols can be given, and the generic points that stand for infinitely many arguments."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import floor
from numbers import Integral, Real
from typing import Any

from regretproof.evaluation.numbers import simplest
from regretproof.evaluation.outcomes import BadValue, TooLong
from regretproof.logic.terms import HISTORY, Symbol

# A number, a bool, a history (a tuple of labels), or a point of W (its position in the prior).
Value = Any


@dataclass(frozen=True)
class Table:
    """A function that is `default` except at the listed tuples of arguments."""

    entries: Mapping[tuple[Value, ...], Value]
    default: Value

    def at(self, arguments: tuple[Value, ...]) -> Value:
        generic = [(place, point) for place, point in enumerate(arguments) if isinstance(point, Generic)]
        for place, point in generic:
            for key in self.entries:
                point.differs_from(key[place])
        if not all(isinstance(argument, int | Fraction | tuple | Generic) for argument in arguments):
            raise TooLong("a table is read at an irrational argument")
        return self.default if generic else self.entries.get(arguments, self.default)


@dataclass(eq=False)
class Generic:
    """Any value outside `exceptions` that, if `direction` is 1 or -1, is past all `thresholds`.

    An evaluation adds to both whatever it compares the point with. Its result then holds for every such
    value, and the finitely many others are evaluated one by one.
    """

    direction: int = 0
    exceptions: set[Value] = field(default_factory=set)
    thresholds: set[int] = field(default_factory=set)
    offset: int = 0

    def shifted(self, by: Value) -> Generic:
        if not self.direction or not isinstance(by, int):
            raise TooLong("arithmetic on a generic point")
        return Generic(self.direction, self.exceptions, self.thresholds, self.offset + by)

    def differs_from(self, other: Value) -> None:
        if not isinstance(other, int | Fraction | tuple):
            raise TooLong("a generic point is compared with an unknown")
        if not self.direction:
            self.exceptions.add(other)
        elif not isinstance(other, tuple) and other.denominator == 1:
            self.exceptions.add(int(other) - self.offset)

    def compare(self, other: Value) -> int:
        if not self.direction or not isinstance(other, int | Fraction):
            raise TooLong("a generic point is compared with an unknown")
        self.thresholds.add(floor(other) - self.offset)
        return self.direction


def as_value(given: Any, symbol: Symbol) -> Value:
    """A float stands for the fraction that it is exactly. The numbers of numpy count too."""
    if isinstance(given, str):
        raise BadValue(f"{symbol.name} is given the text {given!r}, not a value")
    if symbol.result is HISTORY:
        return tuple(given)
    if isinstance(given, float | Fraction):
        return simplest(Fraction(given))
    if isinstance(given, int) or not isinstance(given, Real):
        return given
    return int(given) if isinstance(given, Integral) else simplest(Fraction(float(given)))


def entry(items: list[Value] | tuple[Value, ...], index: int | Generic) -> Value:
    """As in an `example`, a list's first and last entries repeat for ever."""
    if isinstance(index, Generic):
        index.compare(0)
        return items[-1 if index.compare(len(items) - 1) > 0 else 0]
    return items[index] if 0 <= index < len(items) else items[0 if index < 0 else -1]
