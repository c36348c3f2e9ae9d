"""Goes inside all the sums over one range at once, and spreads what is left over among the points."""

from functools import partial

from regretproof.logic.terms import ZERO, Term, make
from regretproof.prover.atoms import atoms_in
from regretproof.prover.domains import Domain
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import is_comparison
from regretproof.prover.goals import Goal
from regretproof.prover.lemmas import syntactic_values
from regretproof.prover.lifting import split_over, totalled, views
from regretproof.prover.polynomials import Stuck
from regretproof.prover.quick import quick
from regretproof.prover.strategies.shares import shares_of


def _attempt(goal: Goal, domain: Domain, body: Term, telescoped: Fact | None) -> Fact | None:
    context = goal.context
    inner, point = domain.open(context)
    total = domain.over(point, body)
    if telescoped:
        total = total + telescoped.left - telescoped.right
    relations = [("le", "lt"), ("lt", "le")] if goal.claim.op == "lt" else [(goal.claim.op,) * 2]
    for inside, outside in relations:
        pointwise, left_over = make(inside, ZERO, body), make(outside, ZERO, goal.poly.term - total)
        if inner.is_plausible(pointwise) and context.is_plausible(left_over):
            remainder = goal.prove(context, left_over)
            found = remainder and goal.prove(inner, pointwise)
            if found and (
                done := goal.using(
                    totalled(context, domain, inner, point, found), remainder, *filter(None, [telescoped])
                )
            ):
                return done
    return None


def termwise(goal: Goal) -> Fact | None:
    """A bound on a sum of terms that are not negative bounds each, as a probability is at most 1."""
    context, lemma = goal.context, goal.context.library.named.get("terms_le_sum")
    sequences = {symbol for symbol in goal.claim.symbols if symbol.domain}
    stated = atoms_in(
        *(fact.claim for fact in context.ground if is_comparison(fact.claim)), *goal.pool.stated
    )
    sums = [atom for atom in stated if atom.op == "sum" and not sequences.isdisjoint(atom.symbols)]
    if lemma is None:
        return None
    values = (found for total in sums[:3] for found in syntactic_values(lemma, total, tuple))
    informed = context.knowing(*filter(None, (lemma.at(found, partial(quick, context)) for found in values)))
    return None if informed is context else goal.prove(informed, goal.claim)


def inside(goal: Goal) -> Fact | None:
    context = goal.context
    domains = dict.fromkeys(domain for atom in goal.poly.atoms for domain in views(context, atom))
    tried: set[tuple[Domain, Term]] = set()
    for domain, last in ((domain, last) for last in (False, True) for domain in list(domains)[:3]):
        _, point = domain.open(context)
        try:
            body, rest = split_over(context, goal.poly, domain, point, last)
            for share, telescoped in shares_of(goal, domain, point, rest) if body else ():
                whole = body.term if share is ZERO else body.term + share
                if (domain, whole) not in tried:
                    tried.add((domain, whole))
                    if found := _attempt(goal, domain, whole, telescoped):
                        return found
        except Stuck:
            continue
    return None
