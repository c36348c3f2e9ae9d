"""Laws of inner products and norms. An inner product is expanded until both of its sides are atoms."""

from functools import partial

from regretproof.logic.terms import ONE, Term
from regretproof.prover.algebra.polynomials import expanded, factorised, inverse, monomial_of, rank, times
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact
from regretproof.prover.normal.combinations import (
    by_normal_forms,
    coefficients,
    combination,
    is_combination,
    spread,
)
from regretproof.prover.normal.matrices import oriented
from regretproof.prover.normal.steps import Normalise, Step
from regretproof.prover.signs.side_conditions import by_lemma

# The atoms that an inner product passes through stand on its left, and a matrix's product on its right.
_SIDES = {"total": -1, "mean": -1, "given_mean": -1, "matvec": 1}


def _law(context: Context, other: Term, term: Term) -> Fact | None:
    match term.op, term.args:
        case "plus", (a, b):
            return by_lemma(context, "inner_plus", a=a, b=b, v=other)
        case "scale", (c, a):
            return by_lemma(context, "inner_scale", c=c, a=a, v=other)
    return by_lemma(context, "inner_zero", v=other)


def _place(vector: Term) -> tuple[object, ...]:
    return not is_combination(vector), _SIDES.get(vector.op, 0), rank(vector)


def _inner(context: Context, term: Term, normal: Normalise) -> Fact | None:
    left, right = term.args
    if left is right and context.keeps_squares and coefficients(left):
        return _of_multiple(context, left, "inner_self_of_multiple", normal)
    if is_combination(left):
        return spread(left, partial(_law, context, right))
    if _place(right) < _place(left):
        return by_lemma(context, "inner_comm", a=left, b=right)
    if left.op == "total":
        return by_lemma(context, "inner_total", a=left.args[0], b=left.args[1], f=left.args[2], v=right)
    return oriented(context, term, normal, _place) if right.op == "matvec" else None


def _norm(context: Context, term: Term, normal: Normalise) -> Fact | None:
    (vector,) = term.args
    if not coefficients(vector):
        return by_lemma(context, "norm_zero")
    return _of_multiple(context, vector, "norm_of_multiple", normal)


def _of_multiple(context: Context, vector: Term, lemma: str, normal: Normalise) -> Fact | None:
    """Takes out the factors that all coefficients share, and the number in the first."""
    factored = {atom: factorised(factor) for atom, factor in coefficients(vector).items()}
    content, first = next(iter(factored.values()))
    powers = [dict(factors) for _, factors in factored.values()]
    shared = monomial_of(
        (factor, min((each[factor] for each in powers), key=abs))
        for factor, power in first
        if all(each.get(factor, 0) * power > 0 for each in powers)
    )
    scale = expanded(content, shared).term
    if scale is ONE:
        return None
    parts = (
        (atom, expanded(a / content, times(m, inverse(shared))).term) for atom, (a, m) in factored.items()
    )
    rest = combination(vector.sort, parts)
    given = by_normal_forms(context, vector, scale * rest, normal)
    return given and by_lemma(context, lemma, given, a=rest, b=vector, c=scale)


STEPS: dict[str, Step] = {"inner": _inner, "norm": _norm}
