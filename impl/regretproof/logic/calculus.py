"""Derivatives and continuity of elementary terms, and enclosures of elementary constants."""

from fractions import Fraction

from flint import arb, ctx, fmpq

from regretproof.logic.algebra import literal_exponent
from regretproof.logic.building import BUILDER
from regretproof.logic.operators import OPERATORS
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import INT, ONE, REAL, ZERO, Symbol, Term, le, lt, make, nonzero

MAX_BITS = 30_000  # of the power of 2 in an end of an enclosure
PRECISION_BITS = 64
# Each is continuous wherever it has a value, except a power at the base 0 if its exponent varies.
_CONTINUOUS = ("add", "mul", "div", "pow", "exp", "ln", "sqrt", "abs", "min", "max")


def derivative(term: Term, x: Symbol, conditions: list[Term], *, through_calls: bool = False) -> Term | None:
    """The derivative in x, which exists wherever the conditions that this adds hold. None if not known.

    With `through_calls`, the chain rule is applied to a function symbol that has x in one real argument.
    """
    if x not in term.symbols:
        return ZERO
    if term is x():
        return ONE
    if term.op == "apply" and through_calls:
        return _through_call(term, x, conditions)
    rule = OPERATORS[term.op].derivative if term.op in OPERATORS else None
    if rule is None:
        return None
    args = term.args
    slopes = list(filter(None, (derivative(arg, x, conditions, through_calls=through_calls) for arg in args)))
    if len(slopes) < len(args):
        return None
    if (exponent := literal_exponent(term)) is not None:  # repeated factors need no positive base
        if exponent < 0:
            conditions.append(nonzero(args[0]))
        return args[0] ** (exponent - 1) * slopes[0] * exponent if exponent else ZERO
    if term.op == "pow" and args[1].sort is INT and x not in args[1].symbols:
        conditions.append(make("or", le(ZERO, args[1]), nonzero(args[0])))
        return args[1] * args[0] ** (args[1] - 1) * slopes[0]
    if rule.smooth:
        conditions.append(rule.smooth(BUILDER, *args))
    result: Term = rule.slope(BUILDER, term, args, slopes)
    return result


def _through_call(term: Term, x: Symbol, conditions: list[Term]) -> Term | None:
    place, *others = (place for place, arg in enumerate(term.args) if x in arg.symbols)
    inner = term.args[place]
    is_chain = not others and term.data.domain[place] is REAL and REAL.accepts(term.sort)
    slope = derivative(inner, x, conditions, through_calls=True) if is_chain else None
    if slope is None:
        return None
    outer = function_of([x], term.data(*term.args[:place], x(), *term.args[place + 1 :]))
    conditions.append(make("differentiable_at", outer, inner))
    return make("grad", outer, inner) * slope


def continuity(term: Term, x: Symbol) -> tuple[list[Term], list[Term]]:
    """Conditions on x, and the parts that are not elementary.

    The term is continuous on any set on which the conditions hold and the parts are continuous.
    """
    conditions: list[Term] = []
    parts: list[Term] = []
    seen, waiting = {x()}, [term]
    for node in waiting:
        if node in seen or x not in node.symbols:
            continue
        seen.add(node)
        if node.op not in _CONTINUOUS:
            parts.append(node)
            continue
        waiting += node.args
        own = [condition.holds(BUILDER, *node.args) for condition in OPERATORS[node.op].conditions]
        if node.op == "pow" and x in node.args[1].symbols:
            own = [lt(ZERO, node.args[0])]
        elif node.op == "pow" and node.args[1].sort is INT:
            own = [make("or", le(ZERO, node.args[1]), nonzero(node.args[0]))]
        conditions += own
    return conditions, parts


def enclosure(term: Term) -> tuple[Fraction, Fraction] | None:
    """Rational bounds on pi or on a function of a numeral, from Arb's ball arithmetic."""
    method = OPERATORS[term.op].ball if term.op in OPERATORS else None
    if method is None or any(arg.op != "number" for arg in term.args):
        return None
    with ctx.workprec(PRECISION_BITS):
        ball = getattr(arb, method)(*(arb(fmpq(*arg.data.as_integer_ratio())) for arg in term.args))
        # Outside a function's domain, Arb gives a ball that is not finite.
        if not ball.is_finite() or not all(map(_is_writable, (ball.lower(), ball.upper()))):
            return None
        return _exactly(ball.lower()), _exactly(ball.upper())  # both are rounded outwards


def _is_writable(point: arb) -> bool:
    return bool(abs(point.man_exp()[1]) <= MAX_BITS)


def _exactly(point: arb) -> Fraction:
    mantissa, exponent = point.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)
