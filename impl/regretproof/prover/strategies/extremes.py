"""The min and the max over a range."""

from collections.abc import Iterator
from functools import partial

from regretproof.logic.substitution import call, forall, replace
from regretproof.logic.terms import INT, Term, conjunction, implies, in_range, subterms
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, by_z3, flipped, rewritten
from regretproof.prover.goals import Goal
from regretproof.prover.instances import instance
from regretproof.prover.normal.domains import body_at
from regretproof.prover.operator_kinds import EXTREMES
from regretproof.prover.signs.side_conditions import evident


def _attainments(context: Context, claim: Term) -> Iterator[tuple[Term, Fact]]:
    """For each extreme in the claim, an index at which it is attained, and `member there == extreme`."""
    for fact in context.ground:
        if fact.claim.op == "eq" and fact.right.op in EXTREMES and fact.right in atoms_in(claim):
            places = (term for term in subterms(fact.left) if term.op == "witness")
            yield from ((place, fact) for place in places if body_at(fact.right, place) is fact.left)


def at_any_member(goal: Goal) -> Fact | None:
    """What holds with any member in the place of a min or a max holds of that too."""
    context, index = goal.context, goal.context.fresh(INT)
    for place, attained in _attainments(context, goal.claim):
        extreme = attained.right
        low, high, passes, _ = extreme.args
        member = conjunction(in_range(index(), low, high), call(passes, index()))
        general = forall([index], implies(member, replace(goal.claim, {extreme: body_at(extreme, index())})))
        if context.is_plausible(general) and (found := goal.prove(context, general)):
            there = instance(found, [place], partial(evident, context))
            return by_z3(goal.claim, [there, rewritten(goal.claim, [flipped(attained)])])
    return None
