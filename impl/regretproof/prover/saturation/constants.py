"""Rational bounds on constants such as ln(1 + exp(1))."""

from fractions import Fraction
from math import floor

from regretproof.logic import kernel
from regretproof.logic.calculus import enclosure
from regretproof.logic.smtlib import Theory
from regretproof.logic.terms import ZERO, Term, conjunction, le, lt, make, number
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.polynomials import Poly, Stuck, is_group, numeral, polynomial
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact, by_z3, established
from regretproof.prover.signs.side_conditions import by_monotonicity

_Interval = tuple[Fraction, Fraction]


def _rounded(value: Fraction, up: bool) -> Fraction:
    step = Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length() - 44)
    return (floor(value / step) + (1 if up else 0)) * step if value else value


def _interval(poly: Poly, bounds: dict[Term, _Interval]) -> _Interval:
    low = high = Fraction(0)
    for monomial, value in poly:
        ends = [numeral(value).data]
        for atom, power in monomial:
            below, above = _interval(polynomial(atom), bounds) if is_group(atom) else bounds[atom]
            if below <= 0 <= above:
                raise Stuck
            ends = [end * side**power for end in (min(ends), max(ends)) for side in (below, above)]
        low, high = low + min(ends), high + max(ends)
    return _rounded(low, False), _rounded(high, True)


@remembered()
def constant_bounds(context: Context, atom: Term) -> Fact | None:
    """`low <= atom <= high` for a log, exp or root with no variable in it."""
    if atom.op not in ("ln", "exp", "sqrt") or atom.symbols:
        return None
    (argument,) = atom.args
    if argument.op == "number":
        return established(kernel.enclose(atom)) if enclosure(atom) else None
    inner = {part: constant_bounds(context, part) for part in atoms_in(argument)}
    known = [fact for fact in inner.values() if fact]
    if len(known) < len(inner):
        return None
    try:
        ends = _interval(
            polynomial(argument), {f.left.args[1]: (f.left.args[0].data, f.right.args[1].data) for f in known}
        )
    except Stuck:
        return None
    low, high = map(number, ends)
    orders = [by_z3(claim, known, Theory.POLYNOMIAL) for claim in (le(low, argument), le(argument, high))]
    signs = (lt(ZERO, argument), le(ZERO, argument)) if ends[0] > 0 else ()
    positive = [by_z3(claim, orders[:1]) for claim in signs]
    steps = [
        by_monotonicity(context, le(make(atom.op, order.left), make(atom.op, order.right)), order, *positive)
        for order in orders
    ]
    outer = [constant_bounds(context, make(atom.op, end)) for end in (low, high)]
    if outer[0] is None or outer[1] is None or None in steps:
        return None
    claim = conjunction(le(outer[0].left.args[0], atom), le(atom, outer[1].right.args[1]))
    return by_z3(claim, filter(None, [*steps, *outer]))
