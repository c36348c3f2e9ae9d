"""Confirms in exact or ball arithmetic that a record breaks an inequality."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from regretproof.evaluation.outcomes import Undecided, Undefined
from regretproof.evaluation.prefixes import Inequality, Rows, Sides
from regretproof.fuzzing.results import Crossing
from regretproof.language.text import show
from regretproof.logic.terms import Term, le, make, number, subterms

WORK = 10**9


def for_screen(values: Mapping[str, Any]) -> dict[str, Any]:
    """A record's values as floats and arrays."""
    return {
        name: value if isinstance(value, Rows) else np.asarray(value, float) for name, value in values.items()
    }


def _for_evaluator(value: Any) -> Any:
    if isinstance(value, Rows):
        rows, index = value.distinct, value.index
        return lambda t, i: _entry(rows, _entry(index, t), i)
    if isinstance(value, np.ndarray):
        return partial(_entry, value)
    return int(value) if isinstance(value, float | Fraction) and value == int(value) else value


def _entry(table: np.ndarray, *place: int) -> Any:
    if min(place) < 0:  # numpy would count from the end
        raise IndexError(place)
    entry = table.item(place)
    return int(entry) if entry == int(entry) else entry


def confirm(
    inequality: Inequality,
    sides: Sides,
    place: int,
    values: Mapping[str, Any],
    hypotheses: Sequence[Term],
    unit: str,
    allowance: float = 0.0,
    prior: Sequence[Fraction] = (),
) -> Crossing | None:
    """The crossing at this place of `sides`, if the hypotheses surely hold and the bound surely fails."""
    from regretproof.evaluation.evaluator import Evaluator

    chosen = {inequality.horizon: int(sides.horizons[place])}
    if inequality.comparator:
        chosen[inequality.comparator] = int(sides.comparator[place])
    statement = inequality.statement
    names = {symbol.name for symbol in (*statement.variables, *statement.defined)}
    given = {name: _for_evaluator(value) for name, value in {**values, **chosen}.items() if name in names}
    evaluator = Evaluator(statement, given, prior, work=WORK)
    extra = number(Fraction(allowance))
    right = (
        inequality.right * make("pow", number(2), extra)
        if inequality.logarithmic
        else inequality.right + extra
    )
    try:
        if not all(evaluator.truth(hypothesis) is True for hypothesis in hypotheses):
            return None
        if evaluator.truth(le(inequality.left, right)) is not False:
            return None
        claim = statement.conclusion.term
        named = [part for part in subterms(claim) if part.op == "apply" and not part.loose]
        shown = {show(part): _displayed(evaluator.value(part)) for part in named}
    except (Undefined, Undecided, IndexError):
        return None
    left, right_value = (_displayed(side[place]) for side in (sides.left, sides.right))
    return Crossing(
        chosen[inequality.horizon], show(claim), left, right_value, allowance, unit, shown | chosen
    )


def _displayed(value: Any) -> float:
    """JSON has no infinity."""
    if isinstance(value, int) and abs(value) < 2**53:
        return value
    try:
        return float(np.nan_to_num(float(value)))
    except OverflowError:
        return math.nextafter(math.inf if value > 0 else -math.inf, 0)
