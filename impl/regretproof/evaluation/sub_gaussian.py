"""Confirms a bound on E(exp(...)) for every real value of a variable, by Hoeffding's lemma.

If Y lies between a and b, then E(exp(lam * Y)) <= exp(lam * E(Y) + lam**2 * (b - a)**2 / 8) for every lam.
"""

from contextlib import suppress
from functools import reduce
from math import inf
from typing import Any, NamedTuple

from regretproof.evaluation.outcomes import Undefined
from regretproof.evaluation.probability import cells_at
from regretproof.evaluation.scalar import Arithmetic, Scope
from regretproof.evaluation.shapes import conjuncts, limits, loose_indices
from regretproof.evaluation.values import Value
from regretproof.logic.operators import NEGATED
from regretproof.logic.terms import ONE, REAL, ZERO, Term, subterms, term_cache


class MomentBound(NamedTuple):
    """That the mean of exp(exponent) is at most exp(cap). The exponent is under the mean's lambda."""

    mean: Term
    exponent: Term
    cap: Term


def _degree(term: Term, place: int) -> float:
    """As a polynomial in the variable with this de Bruijn index; infinite if it is none."""
    if place not in loose_indices(term) or term.op == "bound":
        return int(place in loose_indices(term))
    degrees = [_degree(arg, place) for arg in term.args]
    match term.op:
        case "add" | "sub" | "neg":
            return max(degrees)
        case "mul":
            return sum(degrees)
        case "div" if not degrees[1]:
            return degrees[0]
        case "pow" if term.args[1].op == "number" and term.args[1].data == 2:
            return 2 * degrees[0]
    return inf


def moment_bound(claim: Term) -> MomentBound | None:
    if claim.op not in ("le", "ge"):
        return None
    mean, cap = claim.args if claim.op == "le" else claim.args[::-1]
    if mean.op == "ln":
        mean = mean.args[0]
    elif cap is ONE or cap.op == "exp":
        cap = ZERO if cap is ONE else cap.args[0]
    else:
        return None
    is_of_exp = mean.op in ("integral", "given") and mean.args[-1].args[0].op == "exp"
    return MomentBound(mean, mean.args[-1].args[0].args[0], cap) if is_of_exp else None


def _is_total(premise: Term, place: int) -> bool:
    """Whether it has a value for every value of the variable, if it has for one."""
    sides = (side for part in conjuncts(premise) for side in (part.args if part.op in NEGATED else [part]))
    return all(_degree(side.args[0] if side.op == "abs" else side, place) < inf for side in sides)


def _has_fixed_domain(quantifier: Term, place: int) -> bool:
    lows, highs, paths = limits(quantifier)
    return not paths and all(place not in loose_indices(end) for end in (*lows, *highs))


class _Check(NamedTuple):
    """`place` is always that of the real variable in the scope."""

    arithmetic: Arithmetic
    state: Any

    def value(self, term: Term, scope: Scope) -> Value:
        return self.arithmetic.code(term)(self.state, scope)

    def coefficients(self, term: Term, scope: Scope, place: int) -> tuple[Value, Value, Value]:
        numbers = self.state.numbers
        below, at, above = (self.value(term, (*scope[:place], x, *scope[place + 1 :])) for x in (-1, 0, 1))
        bend = numbers.sub(numbers.div(numbers.add(above, below), 2), at)
        return at, numbers.div(numbers.sub(above, below), 2), bend

    def meets(self, bound: MomentBound, scope: Scope, place: int) -> bool:
        (mean, exponent, cap), numbers = bound, self.state.numbers
        is_quadratic = max(_degree(exponent, place + 1), _degree(cap, place)) <= 2
        if not is_quadratic or any(_degree(arg, place) for arg in mean.args[:-1]):
            return False
        self.value(mean, scope)  # it must have a value
        time, outcome = [self.value(arg, scope) for arg in mean.args[:-1]] or (-1, 0)
        cell = cells_at(self.state, time)[outcome]
        weights = [self.state.weights()[w] for w in cell]
        constants, slopes, bends = zip(
            *(self.coefficients(exponent, (w, *scope), place + 1) for w in cell), strict=True
        )
        constant, slope, bend = self.coefficients(cap, scope, place)
        width = numbers.sub(reduce(numbers.max, slopes), reduce(numbers.min, slopes))
        spread = numbers.div(numbers.mul(width, width), 8)
        return (
            numbers.compare(reduce(numbers.max, constants), constant) in (-1, 0)
            and numbers.compare(numbers.dot(weights, slopes), numbers.mul(slope, numbers.total(weights))) == 0
            and numbers.compare(numbers.add(reduce(numbers.max, bends), spread), bend) in (-1, 0)
        )

    def holds(self, claim: Term, scope: Scope, place: int) -> bool:
        """For every value of the variable. False if that is not shown."""
        if place not in loose_indices(claim):
            return bool(self.value(claim, scope))
        match claim.op, claim.args:
            case "and", parts:
                return all(self.holds(part, scope, place) for part in parts)
            case "implies", (premise, conclusion) if place not in loose_indices(premise):
                return self.value(premise, scope) is False or self.holds(conclusion, scope, place)
            case "implies", (premise, conclusion) if _is_total(premise, place):
                for part in conjuncts(premise):
                    self.value(part, scope)  # it must have a value
                return self.holds(conclusion, scope, place)
            case "forall", (function,) if _has_fixed_domain(claim, place):
                values = self.arithmetic.domain(claim)(self.state, scope)
                return values is not None and all(
                    self.holds(function.args[0], (value, *scope), place + 1) for value in values
                )
        bound = moment_bound(claim)
        return bound is not None and self.meets(bound, scope, place)


@term_cache
def _is_about_moments(quantifier: Term) -> bool:
    is_real = quantifier.op == "forall" and quantifier.args[0].inputs == (REAL,)
    return is_real and any(map(moment_bound, subterms(quantifier)))


def by_hoeffding(arithmetic: Arithmetic, state: Any, quantifier: Term, scope: Scope) -> bool:
    """False if the quantifier has another form, or the lemma does not show it."""
    if _is_about_moments(quantifier):
        with suppress(Undefined):  # the variable may be tried where a premise rules it out
            return _Check(arithmetic, state).holds(quantifier.args[0].args[0], (0, *scope), 0)
    return False
