"""What the rules say of the terms in a goal. It joins the context, and so outlasts the goal's own form."""

from collections.abc import Iterator
from functools import partial

from regretproof.language.tags import Tag
from regretproof.logic.terms import BOOL, Term
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import is_comparison
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import normal_formula
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.strategies.matrices import matrix_facts
from regretproof.prover.strategies.suprema import above_each_value


def _facts_on(context: Context, claim: Term) -> Iterator[Fact | None]:
    library, prove = context.library, partial(by_nearby_facts, context)
    for tag, only_compound in ((Tag.FORWARD, False), (Tag.SIGN, True)):
        for term in library.occurrences(tag, claim, only_compound):
            for rule, values in library.matching(tag, term) if term.sort is not BOOL else ():
                if rule.is_compound or not only_compound:
                    yield rule.instance(values, prove, context.known)


@remembered()
def with_facts_in_sight(context: Context, claim: Term) -> Context:
    """Applies the forward rules, and the sign rules of definitions, to the terms in sight."""
    claims = [claim, normal_formula(context, claim).right]
    claims += [fact.claim for fact in context.ground if is_comparison(fact.claim)]
    context = context.knowing(*filter(None, above_each_value(context, claims)))
    context = context.knowing(*filter(None, matrix_facts(context, claims)))
    for _ in range(Limit.FORWARD_STEPS.most):
        informed = context.knowing(*(fact for each in claims for fact in _facts_on(context, each) if fact))
        if informed is context:
            break
        context, claims = informed, [fact.claim for fact in informed.new if is_comparison(fact.claim)]
    return context
