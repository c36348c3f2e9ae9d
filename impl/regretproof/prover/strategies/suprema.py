"""A supremum is above each value, and below whatever all of them are below."""

from collections.abc import Iterator
from functools import partial

from regretproof.logic import kernel
from regretproof.logic.binders import binding
from regretproof.logic.substitution import call, forall
from regretproof.logic.terms import ZERO, Term, implies, le, lt, subterms
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.polynomials import polynomial, split_off
from regretproof.prover.context import Context
from regretproof.prover.convexity.ceilings import bounded_above
from regretproof.prover.convexity.spaces import by_twin
from regretproof.prover.facts import Fact, by_example
from regretproof.prover.formulas import difference, operators_in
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


def is_search_near_supremum(goal: Goal) -> bool:
    if goal.claim.op != "not" or goal.claim.args[0].op != "forall":
        return False
    claims = goal.claim, *(fact.claim for fact in goal.context.ground)
    return any(not operators_in(claim).isdisjoint(("sup", "inf")) for claim in claims)


def approached(goal: Goal) -> Fact | None:
    """Some value passes any bound short of the supremum. The goal is then met at that point."""
    context, search = goal.context, binding(goal.claim)
    point, bound = search.variable, search.body
    for atom in (
        t for t in subterms(goal.claim, *(f.claim for f in context.ground)) if t.op in ("sup", "inf")
    ):
        f, K = atom.args
        if atom.loose or f.inputs != (point.sort,) or bound.op not in ("le", "lt"):
            continue
        slack = polynomial(difference(bound))
        value = call(f, point)
        b = (polynomial(value) - slack if atom.op == "sup" else polynomial(value) + slack).term
        if point.data in b.symbols:
            continue
        short = goal.prove(context, lt(b, atom) if atom.op == "sup" else lt(atom, b))
        if some := by_twin(context, f"{atom.op}_approached", point.sort, short, f=f, K=K, b=b):
            there = partial(goal.prove, context.knowing(some))
            if found := by_example(goal.claim, [kernel.counterexample(some.left)], there):
                return found
    return None


def is_boundedness(goal: Goal) -> bool:
    return goal.claim.op == "bounded_above"


def by_ceiling(goal: Goal) -> Fact | None:
    f, K = goal.claim.args
    return bounded_above(goal.context, f, K, goal.prove)
