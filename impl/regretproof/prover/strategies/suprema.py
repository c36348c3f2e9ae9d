"""A supremum is above each value, and below whatever all of them are below."""

from collections.abc import Iterator

from regretproof.logic.substitution import call, forall
from regretproof.logic.terms import ZERO, Term, implies, le
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.polynomials import split_off
from regretproof.prover.context import Context
from regretproof.prover.convexity.spaces import by_twin
from regretproof.prover.facts import Fact
from regretproof.prover.goals import Goal
from regretproof.prover.signs.side_conditions import evident


def above_each_value(context: Context, claims: list[Term]) -> Iterator[Fact | None]:
    for f, K in (atom.args for atom in atoms_in(*claims) if atom.op == "sup"):
        yield by_twin(context, "le_sup", f.inputs[0], f=f, K=K)


def at_any_point(goal: Goal) -> Fact | None:
    """What holds with any value in the place of a supremum that is on the smaller side holds of that too."""
    context = goal.context
    for atom in (atom for atom in goal.poly.atoms if atom.op == "sup" and goal.claim.op == "le"):
        (f, K), (weight, rest) = atom.args, split_off(goal.poly, atom)
        c, point = weight.scaled(-1).term, context.fresh(f.inputs[0])
        each = forall([point], implies(call(K, point()), le(c * call(f, point()), rest.term)))
        if (
            atom not in atoms_in(c, rest.term)
            and evident(context, le(ZERO, c))
            and context.is_plausible(each)
        ):
            bound = by_twin(
                context, "sup_le", point.result, goal.prove(context, each), f=f, K=K, c=c, b=rest.term
            )
            if found := goal.using(bound):
                return found
    return None
