"""The min and the max over a range."""

from collections.abc import Iterator
from functools import partial

from regretproof.logic.substitution import call, forall, replace
from regretproof.logic.terms import INT, TRUE, Term, implies, in_range, subterms
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, by_z3, flipped, rewritten
from regretproof.prover.goals import Goal
from regretproof.prover.instances import applications, instance
from regretproof.prover.limits import Limit
from regretproof.prover.normal.domains import body_at
from regretproof.prover.operator_kinds import EXTREMES
from regretproof.prover.signs.side_conditions import by_lemma, evident


def _attainments(context: Context, claim: Term) -> Iterator[tuple[Term, Fact]]:
    """For each extreme in the claim, an index at which it is attained, and `member there == extreme`."""
    for fact in context.ground:
        if fact.claim.op == "eq" and fact.right.op in EXTREMES and fact.right in atoms_in(claim):
            places = (term for term in subterms(fact.left) if term.op == "witness")
            yield from ((place, fact) for place in places if body_at(fact.right, place) is fact.left)


def at_stated_members(goal: Goal) -> Fact | None:
    """Compares a min or a max with its members at the numerals of which the hypotheses speak."""
    context, facts = goal.context, []
    stated = [t for fact in context.ground for t in applications(fact.claim) if t.op == "apply"]
    for extreme in (atom for atom in atoms_in(goal.claim) if atom.op in EXTREMES):
        low, high, passes, f = extreme.args
        arguments = (arg for term in stated if term.data in f.symbols for arg in term.args)
        for k in Limit.INDICES.first(dict.fromkeys(a for a in arguments if a.op == "number")):
            facts.append(by_lemma(context, f"{extreme.op}_bound", a=low, b=high, P=passes, f=f, k=k))
    return goal.using(*filter(None, facts)) if any(facts) else None


def at_any_member(goal: Goal) -> Fact | None:
    """What holds with any member in the place of a min or a max holds of that too."""
    context, index = goal.context, goal.context.fresh(INT)
    for place, attained in _attainments(context, goal.claim):
        extreme = attained.right
        low, high, passes, _ = extreme.args
        general = replace(goal.claim, {extreme: body_at(extreme, index())})
        if (kept := call(passes, index())) is not TRUE:
            general = implies(kept, general)
        general = forall([index], implies(in_range(index(), low, high), general))
        if context.is_plausible(general) and (found := goal.prove(context, general)):
            there = instance(found, [place], partial(evident, context))
            return by_z3(goal.claim, [there, rewritten(goal.claim, [flipped(attained)])])
    return None
