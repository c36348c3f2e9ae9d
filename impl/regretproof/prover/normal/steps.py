"""What the rewriting steps share."""

from collections.abc import Callable
from functools import partial

from regretproof.language.tags import Tag
from regretproof.logic.terms import Term
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, chain
from regretproof.prover.signs.side_conditions import evident

Normalise = Callable[[Context, Term], Fact]
# Takes a term whose arguments are normal, and equates it with a term that is nearer to normal.
Step = Callable[[Context, Term, Normalise], Fact | None]


def by_rewrite_rule(context: Context, term: Term, normal: Normalise) -> Fact | None:
    """`term == its normal form`, through the first rewrite rule that applies to it."""
    for rule, values in context.library.matching(Tag.REWRITE, term):
        with context.session.running(rule.lemma) as is_allowed:
            found = rule.instance(values, partial(evident, context), context.known) if is_allowed else None
            if found and found.left is term and found.right.op not in context.unfolded:
                return chain(found, normal(context, found.right))
    return None
