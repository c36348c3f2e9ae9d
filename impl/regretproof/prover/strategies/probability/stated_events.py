"""Compares means outcome by outcome, with the help of an event whose probability a hypothesis bounds."""

from collections.abc import Iterator
from itertools import chain

from regretproof.logic.substitution import call
from regretproof.logic.terms import ZERO, Term
from regretproof.prover.algebra.polynomials import Poly
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import indicator
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.normal.domains import Domain
from regretproof.prover.normal.independence import has_independence
from regretproof.prover.saturation.sum_pointwise_facts import mean_domains, split_over
from regretproof.prover.signs.of_terms import sign
from regretproof.prover.strategies.inside import at_each_point
from regretproof.prover.strategies.probability.events import unions_in_sight
from regretproof.prover.strategies.probability.stated import (
    bound_without,
    facts_on_means,
    is_chance,
    solved_for,
)


def _bodies(goal: Goal, over: Averaging) -> Iterator[Term]:
    """Terms whose means are at most the goal's gap, as far as can be guessed."""
    stated = (found for fact in facts_on_means(over, goal.claim) for found in solved_for(fact, is_chance))
    unions = (
        (over.mean(indicator(call(event, over.point()))), 1, bound)
        for event, bound in unions_in_sight(over, ZERO, goal.prove)
    )
    for chance, way, bound in Limit.COVERS.first(chain(stated, unions)):
        body, rest = split_over(goal.context, goal.poly, over.domain, over.point)
        whole, happens, is_alike = (body + rest).term, over.body(chance), Domain.of(chance) == over.domain
        # On a rare event, the worst value is paid.
        if is_alike and (worst := bound_without(over.inner, body.scaled(-1), over.varies)):
            yield whole + worst.term * (happens - bound.value) * way
        # An event that is likely whatever else happens may be assumed, at the price of its probability.
        is_unrelated = not is_alike or has_independence(goal.context)
        if way < 0 and is_unrelated and sign(goal.context, bound.value).signs.is_strict:
            cost = Poly(pair for pair in body if pair[1] < 0).term
            yield whole - cost + cost * happens / bound.value


def by_stated_event(goal: Goal) -> Fact | None:
    for domain in mean_domains(goal.context, goal.poly):
        for body in _bodies(goal, Averaging(goal.context, domain)):
            if found := at_each_point(goal, domain, body, None):
                return found
    return None
