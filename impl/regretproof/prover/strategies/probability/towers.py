"""Compares means by comparing the conditional means inside them."""

from collections.abc import Iterator

from regretproof.logic.terms import ZERO, Term, make, subterms
from regretproof.prover.algebra.polynomials import Poly, monomial_term, total
from regretproof.prover.facts import Fact
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.normal.core import equal
from regretproof.prover.operator_kinds import CONDITIONAL_MEANS
from regretproof.prover.saturation.sum_pointwise_facts import mean_domains, split_over
from regretproof.prover.signs.conditioning import has_conditional_facts, stated_times
from regretproof.prover.strategies.inside import at_each_point


def _written_times(goal: Goal) -> list[Term]:
    means = (term for term in subterms(goal.claim) if term.op in CONDITIONAL_MEANS)
    return Limit.TIMES.first(dict.fromkeys(mean.args[0] for mean in means if not mean.args[0].loose))


def applies(goal: Goal) -> bool:
    return goal.normal_form is not None and (
        has_conditional_facts(goal.context) or bool(_written_times(goal))
    )


def _conditioned(goal: Goal, over: Averaging, body: Poly) -> Iterator[Term]:
    """Each term given the time at which a hypothesis speaks of it, and then all of them given one time."""

    def given(time: Term, term: Term) -> Term:
        return make("given", time, over.point(), over.function(term))

    terms = {Poly([pair]).term: stated_times(over.inner, monomial_term(pair[0]), over.point) for pair in body}
    terms = {term: [time for time in times if time is not over.time] for term, times in terms.items()}
    if any(terms.values()):
        yield total([given(times[0], term) if times else term for term, times in terms.items()])
    times = dict.fromkeys([*_written_times(goal), *(time for each in terms.values() for time in each)])
    yield from (given(time, body.term) for time in Limit.TIMES.first(times) if time is not over.time)


def by_conditioning(goal: Goal) -> Fact | None:
    context = goal.context
    for domain in mean_domains(context, goal.poly):
        over = Averaging(context, domain)
        body, rest = split_over(context, goal.poly, domain, over.point)
        for conditioned in _conditioned(goal, over, body):
            is_same = equal(context, over.mean(conditioned), over.mean(body.term))
            for share in dict.fromkeys([rest.term, ZERO]) if is_same else ():
                if found := at_each_point(goal, domain, conditioned + share, None):
                    return found
    return None
