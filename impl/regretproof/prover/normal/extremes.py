"""Laws of the min and the max over a range: what does not depend on the index moves outside."""

from regretproof.logic.substitution import function_of
from regretproof.logic.terms import TRUE, Symbol, Term
from regretproof.prover.algebra.polynomials import (
    Monomial,
    Poly,
    Stuck,
    common_factor,
    inverse,
    polynomial,
)
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, chain
from regretproof.prover.normal.binders import separated
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.normal.steps import Normalise, Step
from regretproof.prover.operator_kinds import EXTREMES
from regretproof.prover.signs.arithmetic import NULL, direction
from regretproof.prover.signs.of_terms import identity, sign
from regretproof.prover.signs.side_conditions import by_lemma


def _outer_factor(context: Context, poly: Poly, point: Symbol) -> Monomial:
    """The factors of every term that are free of the point and have a known sign."""
    free = ((atom, power) for atom, power in common_factor(poly) if point not in atom.symbols)
    return tuple(
        (atom, power)
        for atom, power in free
        if direction(signs := sign(context, atom).signs) and (power > 0 or not signs & NULL)
    )


def _affine(context: Context, term: Term, normal: Normalise) -> Fact | None:
    """Writes the body as `scale * unit + shift`. A negative scale turns a max into a min."""
    low, high, passes, g = term.args
    if passes.args[0] is not TRUE:
        return None
    inner, point = Domain("sum", (low, high)).open(context)
    body = body_at(term, point())
    try:
        equation = normal(inner, body)
    except Stuck:
        return None
    poly = polynomial(equation.right)
    shift = Poly(pair for pair in poly if not separated(context, pair[0], point)[1])
    scale, unit = Poly.single(()), poly - shift
    if unit:
        factor = _outer_factor(context, unit, point)
        leading = unit.scaled(1, inverse(factor)).ordered[-1][1]
        scale, unit = Poly.single(factor, leading), unit.scaled(1 / leading, inverse(factor))
    way = direction(sign(context, scale.term).signs)
    if unit.term is body or not way:
        return None
    pointwise = chain(equation, identity(inner, equation.right, scale.term * unit.term + shift.term))
    values = {"c": scale.term, "d": shift.term, "f": function_of([point], unit.term), "g": g}
    name = f"{term.op}_affine" if way > 0 else f"{term.op}_reflected"
    return by_lemma(context, name, inner.closed(pointwise, context), a=low, b=high, **values)


STEPS: dict[str, Step] = dict.fromkeys(EXTREMES, _affine)
