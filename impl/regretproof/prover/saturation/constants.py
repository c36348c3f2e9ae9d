"""Rational bounds on constants such as ln(1 + exp(1))."""

from fractions import Fraction
from math import ceil, floor

from regretproof.evaluation.evaluator import interval
from regretproof.logic import kernel
from regretproof.logic.calculus import enclosure
from regretproof.logic.smtlib import Theory
from regretproof.logic.terms import ZERO, Term, conjunction, le, lt, make, number
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact, by_z3, established
from regretproof.prover.operator_kinds import SMOOTH
from regretproof.prover.signs.side_conditions import by_monotonicity

_SLACK = Fraction(1, 2**44)


def _widened(argument: Term) -> tuple[Fraction, Fraction] | None:
    """Bounds on the argument with room to spare, so that those on its parts imply them."""
    ends = interval(argument)
    if ends is None or not any(ends):
        return None
    size = max(map(abs, ends))
    step = _SLACK * Fraction(2) ** (size.numerator.bit_length() - size.denominator.bit_length())
    return (floor(ends[0] / step) - 1) * step, (ceil(ends[1] / step) + 1) * step


@remembered()
def constant_bounds(context: Context, atom: Term) -> Fact | None:
    """`low <= atom <= high` for a log, exp or root with no variable in it."""
    if atom.op == "pi":
        return established(kernel.enclose(atom))
    if atom.op not in SMOOTH or atom.symbols:
        return None
    (argument,) = atom.args
    if argument.op == "number":
        return established(kernel.enclose(atom)) if enclosure(atom) else None
    inner = {part: constant_bounds(context, part) for part in atoms_in(argument)}
    known = [fact for fact in inner.values() if fact]
    if len(known) < len(inner) or (ends := _widened(argument)) is None:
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
