"""Proof by cases."""

from collections.abc import Iterator

from regretproof.logic.terms import (
    BOOL,
    INT,
    ZERO,
    Term,
    conjunction,
    eq,
    implies,
    le,
    lt,
    negation,
    number,
    subterms,
)
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.polynomials import factorised
from regretproof.prover.context import Context, Search, remembered
from regretproof.prover.facts import Fact, by_schema, by_z3
from regretproof.prover.formulas import has_parts
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import normal_formula
from regretproof.prover.operator_kinds import BRANCHING, RANGE_TOTALS
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.signs.arithmetic import NOT_NEGATIVE, NULL, direction
from regretproof.prover.signs.of_terms import sign
from regretproof.prover.signs.side_conditions import evident


def on(context: Context, claim: Term, condition: Term, prove: Search) -> Fact | None:
    first = prove(context, implies(condition, claim))
    second = first and prove(context, implies(negation(condition), claim))
    if first is None or second is None:
        return None
    return by_schema(
        lambda c, p: (implies(c, p), implies(negation(c), p), p), (condition, claim), (first, second)
    )


def is_undecided(context: Context, condition: Term) -> bool:
    return not evident(context, condition) and not evident(context, negation(condition))


def written_conditions(context: Context, *terms: Term) -> Iterator[Term]:
    """The conditions on which the terms branch, innermost first."""
    for atom in reversed(list(subterms(*terms))):
        if atom.op in BRANCHING:
            condition = atom.args[0] if atom.op == "ite" else le(*(ZERO, *atom.args)[-2:])
            if not condition.loose and is_undecided(context, condition):
                yield condition


@remembered()
def _first_condition(context: Context, claim: Term) -> Term | None:
    return next(written_conditions(context, normal_formula(context, claim).right), None)


def has_condition(goal: Goal) -> bool:
    return not has_parts(goal.claim) and _first_condition(goal.context, goal.claim) is not None


def on_written_condition(goal: Goal) -> Fact | None:
    condition = _first_condition(goal.context, goal.claim)
    return on(goal.context, goal.claim, condition, goal.prove) if condition else None


def _edge_conditions(context: Context, claim: Term, atoms: list[Term], board: Blackboard) -> Iterator[Term]:
    """Stated disjunctions, flags, zero bases, empty ranges, and guards that hold for most indices."""
    for fact in board.stated.values():
        if fact.claim.op == "or" and fact.claim.args and not fact.claim.symbols.isdisjoint(claim.symbols):
            yield fact.left
    yield from (t for t in subterms(*atoms) if t.op == "apply" and t.sort is BOOL and not t.loose)
    for atom in atoms:
        if atom.op in ("pow", "sqrt") and sign(context, atom.args[0]).signs is NOT_NEGATIVE:
            yield eq(atom.args[0], ZERO)
        if atom.op == "pow" and atom.args[0].op != "number":
            yield eq(atom.args[1], ZERO)
    yield from written_conditions(context, *board.atoms)
    for atom in atoms:
        if atom.op in RANGE_TOTALS:
            low, high = atom.args[:2]
            yield eq(high, low) if evident(context, le(low, high)) else le(high, low)
    for fact in board.stated.values():
        if fact.claim.op == "implies" and not fact.right.symbols.isdisjoint(claim.symbols):
            yield from reversed(fact.left.args) if fact.left.op == "and" else [fact.left]


def edge_cases(goal: Goal) -> Fact | None:
    context = goal.context
    conditions = _edge_conditions(context, goal.claim, atoms_in(goal.poly.term, goal.claim), goal.board)
    open_ones = [condition for condition in dict.fromkeys(conditions) if is_undecided(context, condition)]
    factors = factorised(goal.poly.term)[1]
    unsigned = [le(ZERO, f) for f, n in factors if n % 2 and not direction(sign(context, f).signs)]
    vanishing = [
        eq(f, ZERO)
        for f, _ in factors
        if len(factors) > 1 and f.op == "apply" and sign(context, f).signs & NULL
    ]
    # The sign of a lone factor is the goal itself.
    for condition in (
        *vanishing[:1],
        *Limit.EDGE_CASES.first(open_ones),
        *(unsigned[:1] if len(unsigned) > 1 else ()),
    ):
        if found := on(context, goal.claim, condition, goal.prove):
            return found
    return None


def each_value(goal: Goal) -> Fact | None:
    """Tries each value of an integer that has only a few, such as a binary label."""
    context = goal.context
    fixed = {fact.left for fact in context.ground if fact.claim.op == "eq"}
    for atom in atoms_in(goal.claim):
        if atom.op == "apply" and atom.sort is INT and atom not in fixed:
            low, high = (
                evident(context, le(ZERO, atom)),
                evident(context, lt(atom, number(Limit.VALUES.most))),
            )
            if low and high:
                cases = (implies(eq(atom, number(value)), goal.claim) for value in range(Limit.VALUES.most))
                found = goal.prove(context, conjunction(*cases))
                return found and by_z3(goal.claim, [found, low, high])
    return None
