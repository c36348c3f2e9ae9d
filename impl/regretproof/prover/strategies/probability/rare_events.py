"""Splits a mean on an event that the hypotheses say is rare, where the worst value is paid."""

from regretproof.logic.terms import Term
from regretproof.prover.facts import Fact
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.normal.domains import Domain
from regretproof.prover.saturation.sum_pointwise_facts import mean_domains, split_over
from regretproof.prover.strategies.inside import at_each_point
from regretproof.prover.strategies.probability.stated import (
    bound_without,
    facts_on_means,
    is_chance,
    solved_for,
)


def _excesses(over: Averaging, claim: Term) -> list[Term]:
    """For each stated bound on a probability, the indicator's excess over it. No mean of one is positive."""

    def is_wanted(atom: Term) -> bool:
        return is_chance(atom) and Domain.of(atom) == over.domain

    stated = (found for fact in facts_on_means(over, claim) for found in solved_for(fact, is_wanted))
    return Limit.COVERS.first((over.body(atom) - bound.value) * way for atom, way, bound in stated)


def by_rare_event(goal: Goal) -> Fact | None:
    context = goal.context
    for domain in mean_domains(context, goal.poly):
        over = Averaging(context, domain)
        if not (excesses := _excesses(over, goal.claim)):
            continue
        body, rest = split_over(context, goal.poly, domain, over.point)
        worst = bound_without(over.inner, body.scaled(-1), over.varies)
        for excess in excesses if worst else ():
            if found := at_each_point(goal, domain, (body + rest).term + worst.term * excess, None):
                return found
    return None
