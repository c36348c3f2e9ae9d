"""By how much a claim fails in floats: above 0 if it is false, and near 0 if it is nearly so."""

import math
from collections.abc import Callable
from typing import NamedTuple

from regretproof.logic.terms import REAL, ZERO, Term, subterms, term_cache
from regretproof.refuter.floats import TIE, Cells, Scope, compiled, instances


class Gauge(NamedTuple):
    """A difference counts once it is past `relative` of the sides' size plus `absolute`.
    It is divided by that size plus `unit`: a small unit follows the ratio, a large one the difference."""

    relative: float
    absolute: float
    unit: float


Measure = Callable[[Cells, Scope, Gauge], float]
FAR = -2.0  # holds, and gives no hint of where it might not
NEAR_TIE, EXACT_TIE = 1e-30, 1e-4  # a strict inequality that fails because its sides are equal
_ADDITIONS = ("add", "sub", "sum", "integral", "expect")
_NEGATED = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "eq": "ne", "ne": "eq"}


def _comparison(op: str, term: Term, noisy: bool) -> Measure:
    first, second = (compiled(arg, noisy) for arg in (term.args[::-1] if op in ("gt", "ge") else term.args))
    is_real = any(arg.sort is REAL for arg in term.args)
    is_strict, is_symmetric = op in ("lt", "gt", "ne"), op in ("eq", "ne")
    adds = any(part.op in _ADDITIONS for part in subterms(term)) or term.args[0].op == "apply"
    cancelled = 1e-14 if is_real and ZERO in term.args and adds else 0  # what rounding leaves of a zero sum

    def measure(cells: Cells, scope: Scope, gauge: Gauge) -> float:
        left, right = first(cells, scope), second(cells, scope)
        gap, size = left - right, abs(left) + abs(right)
        if not size < math.inf:
            raise OverflowError
        if is_strict and abs(gap) <= TIE * size * is_real:
            return NEAR_TIE if gap else EXACT_TIE
        if is_symmetric:
            gap = -abs(gap) if is_strict else abs(gap) - cancelled
        if is_real:
            gap -= gauge.relative * size + gauge.absolute
        return float(gap / (size + gauge.unit))

    return measure


@term_cache
def violation(claim: Term, noisy: bool, holds: bool = True) -> Measure:
    """Of the claim, or with `holds` false of its negation."""
    op, args = claim.op, claim.args
    if op == "not":
        return violation(args[0], noisy, not holds)
    if op in _NEGATED and REAL.accepts(args[0].sort):
        return _comparison(op if holds else _NEGATED[op], claim, noisy)
    if op in ("forall", "exists"):
        values, body = instances(claim, noisy), violation(args[0].args[0], noisy, holds)
        is_universal = (op == "forall") == holds

        def quantified(cells: Cells, scope: Scope, gauge: Gauge) -> float:
            points, is_complete = values(cells, scope)
            amounts = []
            for point in points:
                amounts.append(body(cells, (point, *scope), gauge))
                if is_universal and not is_complete and amounts[-1] > 0:
                    break
            cells.guessed |= not (is_complete or is_universal)
            return max(amounts, default=FAR) if is_universal else min(amounts, default=1.0)

        return quantified
    if op == "implies" and holds:
        guard, conclusion = compiled(args[0], noisy), violation(args[1], noisy)
        return lambda c, s, gauge: conclusion(c, s, gauge) if guard(c, s) else FAR
    if op in ("and", "or", "implies"):
        parts = [violation(arg, noisy, holds != (op == "implies" and not n)) for n, arg in enumerate(args)]
        needs_all = (op == "and") == holds

        def joined(cells: Cells, scope: Scope, gauge: Gauge) -> float:
            amount = FAR if needs_all else 1.0
            for part in parts:
                amount = (max if needs_all else min)(amount, part(cells, scope, gauge))
                if (amount > 0) == needs_all:
                    break
            return amount

        return joined
    truth = compiled(claim, noisy)
    return lambda c, s, gauge: FAR if bool(truth(c, s)) == holds else 1.0
