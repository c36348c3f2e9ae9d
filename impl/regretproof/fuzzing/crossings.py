"""Settles in exact or ball arithmetic whether a run breaks an inequality at one horizon."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np

from regretproof.evaluation.evaluator import Evaluator
from regretproof.evaluation.outcomes import Undecided, Undefined
from regretproof.evaluation.prefixes import Inequality, Rows
from regretproof.language.text import show
from regretproof.logic.terms import Term, make, number, subterms

WORK = 10**9


class Truth(Enum):
    HOLDS = auto()
    FAILS = auto()
    UNDEFINED = auto()
    UNDECIDED = auto()


def for_screen(values: Mapping[str, Any]) -> dict[str, Any]:
    """A record's values as floats and arrays."""
    return {
        name: value if isinstance(value, Rows) else np.asarray(value, float) for name, value in values.items()
    }


@lru_cache(maxsize=2**12)
def _decimal(value: float) -> Fraction:
    return Fraction(Decimal(repr(value)))  # several times as quick as from the text


def _exact(value: Any, as_decimal: bool) -> Any:
    if isinstance(value, Rows):
        rows, index = value.distinct, value.index
        return lambda t, i: _entry(rows, as_decimal, _entry(index, False, t), i)
    if isinstance(value, np.ndarray | np.generic) and not value.ndim:
        value = float(value.item())
    if isinstance(value, np.ndarray):
        return partial(_entry, value, as_decimal)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise Undefined("a number is not finite")
        value = _decimal(float(value)) if as_decimal else Fraction(value)
    return int(value) if isinstance(value, Fraction) and value.denominator == 1 else value


def _entry(table: np.ndarray, as_decimal: bool, *place: int) -> Any:
    if min(place) < 0:  # numpy would count from the end
        raise IndexError(place)
    value = float(table.item(place))
    return int(value) if value.is_integer() and abs(value) < 2**53 else _exact(value, as_decimal)


class Point:
    """A run at one horizon and comparator, which are among the `values`. With `as_decimals`, a float stands
    for the decimal that is written for it, so 0.9 is nine tenths."""

    def __init__(
        self,
        inequality: Inequality,
        values: Mapping[str, Any],
        as_decimals: bool,
        prior: Sequence[Any] = (),
    ) -> None:
        statement = inequality.statement
        names = {symbol.name for symbol in (*statement.variables, *statement.defined)}
        given = {name: _exact(value, as_decimals) for name, value in values.items() if name in names}
        self._inequality, self._evaluator = inequality, Evaluator(statement, given, prior, work=WORK)

    def truth(self, claim: Term) -> Truth:
        try:
            holds = self._evaluator.truth(claim)
        except (Undefined, IndexError):
            return Truth.UNDEFINED
        return Truth.UNDECIDED if holds is None else Truth.HOLDS if holds else Truth.FAILS

    def conclusion(self, allowance: float = 0.0) -> Truth:
        """With an allowance, which is in the exponent if the sides are logarithmic."""
        inequality, extra = self._inequality, number(Fraction(allowance))
        right = inequality.right
        if allowance and inequality.logarithmic:
            extra = make("abs", right) * (number(2) ** extra - 1)
        is_strict = inequality.statement.conclusion.term.op in ("lt", "gt")
        return self.truth(
            make("lt" if is_strict else "le", inequality.left, right + extra if allowance else right)
        )

    def sides(self) -> tuple[float, float]:
        """In the unit of the screen's."""
        sides = self._inequality.left, self._inequality.right
        terms = [make("log2", side) if self._inequality.logarithmic else side for side in sides]
        try:
            left, right = (displayed(self._evaluator.value(term)) for term in terms)
        except (Undefined, Undecided):
            return math.inf, 0.0
        return left, right

    def named_values(self) -> dict[str, float]:
        """Of the names in the conclusion; those that have none are left out."""
        values = {}
        for part in subterms(self._inequality.statement.conclusion.term):
            if part.op == "apply" and not part.loose:
                try:
                    values[show(part)] = displayed(self._evaluator.value(part))
                except (Undefined, Undecided, IndexError):
                    continue
        return values


def displayed(value: Any) -> float:
    """JSON has no infinity."""
    if isinstance(value, int) and abs(value) < 2**53:
        return value
    try:
        return float(np.nan_to_num(float(value)))
    except OverflowError:
        return math.nextafter(math.inf if value > 0 else -math.inf, 0)
