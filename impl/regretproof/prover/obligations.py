"""Proves that terms have values, and keeps the signs that this brings to light."""

from collections.abc import Callable

from regretproof.logic.substitution import call, forall
from regretproof.logic.terms import ZERO, Symbol, Term, implies, lt
from regretproof.prover import search
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, checked
from regretproof.prover.limits import Limit
from regretproof.prover.signs.side_conditions import evident


def _strengthened(claim: Term, relation: Callable[[Term], Term]) -> Term | None:
    """The same obligation with a sign in the place of `!= 0`."""
    if claim.op == "forall":
        variable = Symbol(f"#sign{claim.size}", claim.args[0].inputs[0])
        inner = _strengthened(call(claim.args[0], variable()), relation)
        return inner and forall([variable], inner)
    if claim.op == "implies":
        inner = _strengthened(claim.args[1], relation)
        return inner and implies(claim.args[0], inner)
    return relation(claim.args[0].args[0]) if claim.op == "not" and claim.args[0].op == "eq" else None


def _obligation(context: Context, claim: Term) -> tuple[Fact | None, Fact | None]:
    """Its proof, and a fact from that proof which is worth knowing."""
    if checked(found := evident(context, claim)):
        return found, None
    for relation in (lambda x: lt(ZERO, x), lambda x: lt(x, ZERO)):
        stronger = _strengthened(claim, relation)
        if stronger and context.is_plausible(stronger):
            sign = search.prove(context, stronger, Limit.GUESS_EFFORT.most)
            if sign and (found := search.prove(context.knowing(sign), claim)):
                return found, sign
    found = search.prove(context, claim, Limit.SIDE_EFFORT.most)
    return found, found


def prove_obligations(context: Context, *claims: Term) -> list[Fact | None]:
    """A proof or None for each claim, and then the facts that are worth knowing."""
    proofs, useful = [], []
    for claim in claims:
        found, learned = _obligation(context, claim)
        proofs.append(found)
        if learned:
            useful.append(learned)
            context = context.knowing(learned)
    return [*proofs, *useful]
