"""Side conditions that `quick` cannot settle go to Z3, with only the nearest facts."""

from regretproof.logic.terms import Term
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import is_linear
from regretproof.prover.signs.side_conditions import description, evident, hypotheses_about, introduce
from regretproof.prover.solving import linear, nonlinear

_MAX_UNKNOWNS = 10


def _nearby_facts(context: Context, claim: Term) -> list[Fact]:
    """The facts within two steps of the claim's unknowns."""
    seen = dict.fromkeys(atoms_in(claim))
    facts: dict[Term, Fact] = {}
    for _ in range(2):
        symbols = frozenset().union(*(atom.symbols for atom in seen))
        found = [
            fact
            for fact in context.ground
            if not symbols.isdisjoint(fact.claim.symbols) or not fact.claim.symbols
        ]
        for atom in list(seen)[:24]:
            found += [*hypotheses_about(context, atom), *description(context, atom)]
        facts |= {fact.claim: fact for fact in found}
        seen |= dict.fromkeys(atoms_in(*facts))
    return list(facts.values())


@remembered()
def by_nearby_facts(context: Context, claim: Term) -> Fact | None:
    found = evident(context, claim)
    if found or claim.op in ("and", "implies", "forall"):
        return found or introduce(context, claim, by_nearby_facts)
    facts = _nearby_facts(context, claim)
    context.session.spend(20 + len(facts))
    if (found := linear(claim, facts)) or not context.is_plausible(claim):
        return found
    atoms = set(atoms_in(claim))
    atoms.update(
        *(near for fact in facts if atoms.intersection(near := atoms_in(fact.claim)) and len(near) < 5)
    )
    close = [fact for fact in facts if atoms.issuperset(atoms_in(fact.claim))]
    if len(atoms) > _MAX_UNKNOWNS or is_linear(claim, *(fact.claim for fact in close)):
        return None
    context.session.spend(100)
    return nonlinear(claim, close, 20_000)
