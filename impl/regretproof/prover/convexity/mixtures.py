"""Recognises a point as a mixture of two others, or as a weighted mean over a range."""

from typing import NamedTuple

from regretproof.logic.substitution import call, function_of
from regretproof.logic.terms import INT, ONE, VEC, ZERO, Term, eq, le, make
from regretproof.prover.algebra.polynomials import Stuck, polynomial, total
from regretproof.prover.context import Context, Search, remembered
from regretproof.prover.facts import Fact
from regretproof.prover.normal.combinations import coefficients
from regretproof.prover.normal.core import equal, normal
from regretproof.prover.signs.nearby_facts import by_nearby_facts


class Mixture(NamedTuple):
    """The values that the lemmas on mixtures take, and facts that they ask for."""

    values: dict[str, Term]
    facts: tuple[Fact | None, ...]


def _weight(part: Term, whole: Term) -> Term | None:
    """A guess at the number that takes the whole to the part. Both are in normal form."""
    if whole.sort is not VEC:
        return None if whole is ZERO else polynomial(part / whole).term
    shares, totals = coefficients(part), coefficients(whole)
    if not totals or shares.keys() != totals.keys():
        return None
    atom = min(totals, key=lambda each: totals[each].size)
    return polynomial(shares[atom] / totals[atom]).term


@remembered()
def as_mix(context: Context, point: Term, x: Term, y: Term) -> Mixture | None:
    """The point as `s * x + (1 - s) * y`, for some s from 0 to 1."""
    try:
        s = _weight(normal(context, point - y).right, normal(context, x - y).right)
    except Stuck:
        return None
    if s is None or s in (ZERO, ONE):
        return None
    # As the lemmas write it, also where s is a numeral.
    if not (equation := equal(context, point, s * x + (ONE + make("mul", -ONE, s)) * y)):
        return None
    low = by_nearby_facts(context, le(ZERO, s))
    high = low and by_nearby_facts(context, le(s, ONE))
    return Mixture({"z": point, "s": s, "x": x, "y": y}, (equation, low, high)) if low and high else None


def without_first(context: Context, point: Term) -> Term | None:
    """For a mixture of three or more vectors, the mixture of all but the first."""
    shares = list(coefficients(point).items()) if point.sort is VEC else []
    if len(shares) < 3 or not equal(context, total([share for _, share in shares]), ONE):
        return None
    first, share = shares[0]
    try:
        return normal(context, (point - share * first) / (ONE - share)).right
    except Stuck:
        return None


def _factored(term: Term) -> tuple[Term, Term]:
    """A weight, and the point that it is written in front of."""
    if term.op in ("scale", "mul") and len(term.args) == 2:
        weight, point = _factored(term.args[1])
        return term.args[0] if weight is ONE else term.args[0] * weight, point
    if term.op == "div":
        weight, point = _factored(term.args[0])
        return weight / term.args[1], point
    return ONE, term


@remembered()
def as_mean(context: Context, point: Term, prove: Search | None) -> Mixture | None:
    """The point as a sum over a range whose weights add up to 1."""
    outer, whole = _factored(point)
    if whole.op not in ("total", "sum"):
        return None
    a, b, terms = whole.args
    index = context.fresh(INT)
    inner, x = _factored(call(terms, index()))
    weight = outer if inner is ONE else inner if outer is ONE else outer * inner
    p, weighted = function_of([index], weight), function_of([index], weight * x)
    is_whole = equal(context, make("sum", a, b, p), ONE)
    if is_whole is None and prove:
        is_whole = prove(context, eq(make("sum", a, b, p), ONE))
    equation = is_whole and equal(context, point, make(whole.op, a, b, weighted))
    values = {"z": point, "a": a, "b": b, "p": p, "x": function_of([index], x)}
    return Mixture(values, (is_whole, equation)) if is_whole and equation else None
