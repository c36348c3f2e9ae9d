"""Side conditions that are not evident go to Z3, with only the nearest facts."""

from regretproof.logic.terms import Term
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import has_parts, is_linear
from regretproof.prover.limits import Limit
from regretproof.prover.signs.known_facts import description, hypotheses_about
from regretproof.prover.signs.side_conditions import evident, introduce
from regretproof.prover.solving import linear, nonlinear


def _nearby_facts(context: Context, claim: Term) -> list[Fact]:
    """The facts within a few steps of the claim's unknowns."""
    seen = dict.fromkeys(atoms_in(claim))
    facts: dict[Term, Fact] = {}
    for _ in range(Limit.NEARBY_STEPS.most):
        symbols = frozenset().union(*(atom.symbols for atom in seen))
        found = [
            fact
            for fact in context.ground
            if not symbols.isdisjoint(fact.claim.symbols) or not fact.claim.symbols
        ]
        for atom in Limit.NEARBY_ATOMS.first(seen):
            found += [*hypotheses_about(context, atom), *description(context, atom)]
        facts |= {fact.claim: fact for fact in found}
        seen |= dict.fromkeys(atoms_in(*facts))
    return list(facts.values())


@remembered()
def by_nearby_facts(context: Context, claim: Term) -> Fact | None:
    found = evident(context, claim)
    if found or has_parts(claim):
        return found or introduce(context, claim, by_nearby_facts)
    facts = _nearby_facts(context, claim)
    context.session.spend(20 + len(facts))
    if (found := linear(claim, facts)) or not context.is_plausible(claim):
        return found
    atoms = set(atoms_in(claim))
    small = (near for fact in facts if len(near := atoms_in(fact.claim)) <= Limit.SMALL_FACT.most)
    atoms.update(*[near for near in small if atoms.intersection(near)])
    close = [fact for fact in facts if atoms.issuperset(atoms_in(fact.claim))]
    if not Limit.NEARBY_UNKNOWNS.allows(len(atoms)) or is_linear(claim, *(fact.claim for fact in close)):
        return None
    context.session.spend(100)
    return nonlinear(claim, close, Limit.SIDE_POLYNOMIAL_EFFORT)
