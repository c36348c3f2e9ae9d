"""A random integer is bounded, so a series over its values is a finite sum."""

from functools import partial

from regretproof.logic.substitution import call, forall, function_of
from regretproof.logic.terms import INT, PARAMETER, ZERO, Term, lt, subterms
from regretproof.prover.consequences import parts_of
from regretproof.prover.context import Context, Search
from regretproof.prover.facts import Fact, detached, flipped, rewritten
from regretproof.prover.formulas import operators_in
from regretproof.prover.goals import Goal
from regretproof.prover.operator_kinds import MEANS
from regretproof.prover.signs.known_facts import enter
from regretproof.prover.signs.side_conditions import evident


def _terms_of_series(claim: Term) -> list[Term]:
    found = (
        term.args[0] for term in subterms(claim) if term.op in ("series", "converges") and not term.loose
    )
    return [f for f in dict.fromkeys(found) if not operators_in(f).isdisjoint(MEANS)]


def _counts(context: Context, f: Term) -> list[Term]:
    """The random integers that the terms of the series compare with their index."""
    k, found = context.fresh(INT), []
    for mean in (term for term in subterms(call(f, k())) if term.op in MEANS and not term.loose):
        w = context.fixing(k).fresh(PARAMETER)
        for event in subterms(call(mean.args[-1], w())):
            if event.op in ("eq", "le", "lt") and k in event.symbols and not event.loose:
                sides = (side for side in event.args if side.sort is INT and k not in side.symbols)
                found += [function_of([w], side) for side in sides if w in side.symbols]
    return found


def _first_count(context: Context, claim: Term) -> Term | None:
    if "below_some_integer" not in context.library.named or operators_in(claim).isdisjoint(MEANS):
        return None
    return next((count for f in _terms_of_series(claim) for count in _counts(context, f)), None)


def applies(goal: Goal) -> bool:
    return _first_count(goal.context, goal.claim) is not None


def as_finite_sums(context: Context, claim: Term, prove: Search) -> Fact | None:
    """The claim is proved for every bound on the count. Past that bound the terms must vanish."""
    if (count := _first_count(context, claim)) is None:
        return None
    top = context.fresh(INT)
    w = context.fixing(top).fresh(PARAMETER)
    inner = enter(enter(context.fixing(top), lt(ZERO, top())), forall([w], lt(call(count, w()), top())))
    ends = [
        inner.library.apply("series_of_finite", partial(prove, inner), f=f, n=top())
        for f in _terms_of_series(claim)
    ]
    facts = [part for found in ends if found for part in parts_of(found)]
    if not all(ends):
        return None
    finite = rewritten(claim, [fact for fact in facts if fact.claim.op == "eq"])
    found = next((fact for fact in facts if fact.claim is claim), None)
    if found is None and finite.right is not claim and (proved := prove(inner, finite.right)):
        found = detached(flipped(finite), proved)
    return found and context.library.apply(
        "below_some_integer", partial(evident, context), inner.closed(found, context), Y=count, C=claim
    )


def by_finite_sums(goal: Goal) -> Fact | None:
    return as_finite_sums(goal.context, goal.claim, goal.prove)
