"""Solves a comparison for one unknown. A solution only proposes values, so it may assume usual signs."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from regretproof.logic.building import BUILDER
from regretproof.logic.notation import plain
from regretproof.logic.operators import MIRRORED, OPERATORS
from regretproof.logic.substitution import substitute
from regretproof.logic.terms import ARRAYS, ONE, REAL, ZERO, Symbol, Term, lt, make, number, subterms

_SUMS = [row.name for row in OPERATORS.values() if row.binder and row.binder.join == "add"]
_LINEAR_BINDERS = [*_SUMS, "series", "riemann", "improper"]
_INVERTIBLE_ABBREVIATIONS = [row.name for row in OPERATORS.values() if row.inverse and row.means]
_MAX_CASES = 4  # of signs on which one solution may depend


class Solution(NamedTuple):
    """Where the conditions hold, the unknown stands in this relation to `bound`."""

    conditions: tuple[Term, ...]
    op: str
    bound: Term


def _passes(term: Term, unknown: Symbol, ops: tuple[str, ...]) -> tuple[Term, ...] | None:
    """The parts that carry the term's value, if it is one of `ops` and no other part has the unknown."""
    if term.op not in ops:
        return None
    count = {"ite": 2, "add": len(term.args), "min": 2, "max": 2}.get(term.op, 1)
    return None if any(unknown in arg.symbols for arg in term.args[:-count]) else term.args[-count:]


def polynomial_degree(term: Term, unknown: Symbol) -> float:
    """Infinite if the term is no polynomial in the unknown."""
    if unknown not in term.symbols or term.data == unknown:
        return 1 if unknown in term.symbols else 0
    if parts := _passes(term, unknown, ("add", "ite", "lambda", *_LINEAR_BINDERS)):
        return max(polynomial_degree(part, unknown) for part in parts)
    if term.op == "mul" or (term.op == "div" and unknown not in term.args[1].symbols):
        return sum(polynomial_degree(arg, unknown) for arg in term.args)
    if term.op == "pow" and term.args[1] is number(2):
        return 2 * polynomial_degree(term.args[0], unknown)
    return math.inf


def _degree(term: Term, unknown: Symbol) -> Fraction | None:
    """d, if multiplying the unknown by c > 0 multiplies the term by c**d."""
    if unknown not in term.symbols or term.data == unknown:
        return Fraction(1 if unknown in term.symbols else 0)
    carriers = ("add", "ite", "lambda", "abs", "min", "max", "least", "greatest", *_LINEAR_BINDERS)
    if parts := _passes(term, unknown, carriers):
        common = {_degree(part, unknown) for part in parts if part is not ZERO}
        return common.pop() if len(common) == 1 else None
    degrees = [degree for arg in term.args if (degree := _degree(arg, unknown)) is not None]
    if len(degrees) < len(term.args):
        return None
    match term.op:
        case "mul":
            return sum(degrees, Fraction(0))
        case "div":
            return degrees[0] - degrees[1]
        case "sqrt":
            return degrees[0] / 2
        case "pow" if term.args[1].op == "number":
            return degrees[0] * Fraction(term.args[1].data)
    return None


def _abbreviated(term: Term, unknown: Symbol) -> Term:
    """The term as tanh(x) or the like, if it is one that is written out."""
    uses = [use for use in subterms(term) if use.op == "exp" and unknown in use.symbols]
    inside = [part for use in uses[:1] for part in subterms(*use.args) if unknown in part.symbols]
    for part, op in product(inside, _INVERTIBLE_ABBREVIATIONS):
        if REAL.accepts(part.sort) and not part.inputs and plain(make(op, part)) is term:
            return make(op, part)
    return term


class Isolation(NamedTuple):
    unknown: Symbol
    is_scale: bool  # the unknown is a positive factor
    negative: bool  # which of two branches to take, as in abs(x) >= 1

    def of(self, comparison: Term) -> list[Solution]:
        op, (left, right) = comparison.op, comparison.args
        if self.unknown not in left.symbols:
            op, left, right = MIRRORED[op], right, left
        if left.sort in ARRAYS:
            value = self._tensor(left, right)
            return [Solution((), op, value)] if value else []
        if self.unknown in right.symbols:
            left, right = left - right, ZERO
        return list(self._solve(left, Solution((), op, right)))

    def _tensor(self, term: Term, value: Term) -> Term | None:
        """The vector or matrix at which the term has this value."""
        t = BUILDER
        match term.op, term.args, [self.unknown in arg.symbols for arg in term.args]:
            case "apply", (), _:
                return value
            case ("plus", (inner, rest), [True, False]) | ("plus", (rest, inner), [False, True]):
                return self._tensor(inner, value - rest)
            case "scale", (factor, inner), [False, True]:
                return self._tensor(inner, value / factor)
            case "transpose" | "inv", (inner,), _:
                return self._tensor(inner, make(term.op, value))
            case "matvec" | "matmul", (matrix, inner), [False, True]:
                return self._tensor(inner, t.inv(matrix) @ value)
            case "matmul", (inner, matrix), [True, False]:
                return self._tensor(inner, value @ t.inv(matrix))
        return None

    def _by_sign(self, term: Term, goal: Solution, factor: Term, bound: Term) -> Iterator[Solution]:
        """Both sides are multiplied by something with the sign of `factor`."""
        conditions, op, _ = goal
        if factor.op == "number" or op == "eq":
            flips = factor.op == "number" and factor.data < 0
            yield from self._solve(term, Solution(conditions, MIRRORED[op] if flips else op, bound))
        elif len(conditions) < _MAX_CASES:
            yield from self._solve(term, Solution((*conditions, lt(ZERO, factor)), op, bound))
            yield from self._solve(term, Solution((*conditions, lt(factor, ZERO)), MIRRORED[op], bound))

    def _absolute(self, term: Term, goal: Solution) -> Iterator[Solution]:
        is_inside = goal.op in ("le", "lt")
        if goal.op in ("ge", "gt"):
            goal = goal._replace(conditions=(*goal.conditions, lt(ZERO, goal.bound)))
        if is_inside or not self.negative:
            yield from self._solve(term, goal)
        if is_inside or self.negative:
            yield from self._solve(term, Solution(goal.conditions, MIRRORED[goal.op], -goal.bound))

    def _solve(self, term: Term, goal: Solution) -> Iterator[Solution]:
        unknown, bound = self.unknown, goal.bound
        if term.data == unknown:
            yield goal
            return
        term = _abbreviated(term, unknown)
        holders = [arg for arg in term.args if unknown in arg.symbols]
        others = [arg for arg in term.args if unknown not in arg.symbols]
        inner = holders[0]
        rest = others[0] if len(others) == 1 else None
        if term.op in ("add", "mul") and rest is None and others:
            rest = make(term.op, *others)
        match term.op if len(holders) == 1 else "", rest:
            case "add", Term():
                yield from self._solve(inner, goal._replace(bound=bound - rest))
            case "mul", Term():
                yield from self._by_sign(inner, goal, rest, bound / rest)
            case "div", Term() if inner is term.args[0]:
                yield from self._by_sign(inner, goal, rest, bound * rest)
            case "div", Term():
                yield from self._by_sign(inner, goal._replace(op=MIRRORED[goal.op]), bound, rest / bound)
            case op, _ if op in OPERATORS and (inverse := OPERATORS[op].inverse):
                reached = [inverse.is_reached(BUILDER, bound)] if inverse.is_reached else []
                undone = Solution((*goal.conditions, *reached), goal.op, inverse.at(BUILDER, bound))
                yield from self._absolute(inner, undone) if inverse.is_even else self._solve(inner, undone)
            case "pow" | "ipow", Term() if inner is term.args[1]:
                yield from self._solve(inner * make("ln", rest), goal._replace(bound=make("ln", bound)))
            case "pow" | "ipow", Term() if rest is number(2):
                yield from self._absolute(inner, goal._replace(bound=make("sqrt", bound)))
            case "pow" | "ipow", Term():
                yield from self._by_sign(inner, goal, rest, bound ** (ONE / rest))
            case "max" | "min", _ if goal.op[0] == ("l" if term.op == "max" else "g"):
                yield from self._solve(inner, goal)
            case _ if polynomial_degree(term, unknown) == 1:
                start = substitute(term, {unknown: ZERO})
                slope = substitute(term, {unknown: ONE}) - start
                yield from self._by_sign(unknown(), goal, slope, (bound - start) / slope)
            case _ if goal.op == "eq" and not self.is_scale and polynomial_degree(term, unknown) == 2:
                below, c, above = (substitute(term, {unknown: number(x)}) - bound for x in (-1, 0, 1))
                a, b = (above + below) / 2 - c, (above - below) / 2
                root = make("sqrt", b**2 - a * c * 4) * (-1 if self.negative else 1)
                yield goal._replace(bound=(root - b) / (a * 2))
            case _ if self.is_scale and (degree := _degree(term, unknown)):
                at_one = substitute(term, {unknown: ONE})
                yield from self._by_sign(unknown(), goal, at_one * degree, (bound / at_one) ** (1 / degree))
