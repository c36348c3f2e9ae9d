"""Derivatives of elementary terms, and enclosures of elementary constants."""

from fractions import Fraction

from flint import arb, ctx, fmpq

from regretproof.logic.algebra import literal_exponent
from regretproof.logic.building import BUILDER
from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import ONE, ZERO, Symbol, Term, nonzero

MAX_BITS = 30_000  # of the power of 2 in an end of an enclosure
PRECISION_BITS = 64


def derivative(term: Term, x: Symbol, conditions: list[Term]) -> Term | None:
    """The derivative in x, which exists wherever the conditions that this adds hold. None if not known."""
    if x not in term.symbols:
        return ZERO
    if term is x():
        return ONE
    rule = OPERATORS[term.op].derivative if term.op in OPERATORS else None
    if rule is None:
        return None
    args = term.args
    slopes = [slope for arg in args if (slope := derivative(arg, x, conditions)) is not None]
    if len(slopes) < len(args):
        return None
    if (exponent := literal_exponent(term)) is not None:  # repeated factors need no positive base
        if exponent < 0:
            conditions.append(nonzero(args[0]))
        return args[0] ** (exponent - 1) * slopes[0] * exponent if exponent else ZERO
    if rule.smooth:
        conditions.append(rule.smooth(BUILDER, *args))
    result: Term = rule.slope(BUILDER, term, args, slopes)
    return result


def enclosure(term: Term) -> tuple[Fraction, Fraction] | None:
    """Rational bounds on a function of a numeral, from Arb's ball arithmetic."""
    method = OPERATORS[term.op].ball if term.op in OPERATORS else None
    if method is None or [arg.op for arg in term.args] != ["number"]:
        return None
    value = term.args[0].data
    with ctx.workprec(PRECISION_BITS):
        ball = getattr(arb(fmpq(value.numerator, value.denominator)), method)()
        # Outside a function's domain, Arb gives a ball that is not finite.
        if not ball.is_finite() or not all(map(_is_writable, (ball.lower(), ball.upper()))):
            return None
        return _exactly(ball.lower()), _exactly(ball.upper())  # both are rounded outwards


def _is_writable(point: arb) -> bool:
    return bool(abs(point.man_exp()[1]) <= MAX_BITS)


def _exactly(point: arb) -> Fraction:
    mantissa, exponent = point.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)
