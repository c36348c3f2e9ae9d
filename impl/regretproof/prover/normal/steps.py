"""What the rewriting steps share."""

from collections.abc import Callable

from regretproof.logic.terms import Term
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact
from regretproof.prover.signs.side_conditions import evident

Normalise = Callable[[Context, Term], Fact]
# Takes a term whose arguments are normal, and equates it with a term that is nearer to normal.
Step = Callable[[Context, Term, Normalise], Fact | None]


def by_lemma(context: Context, name: str, /, *given: Fact | None, **values: Term) -> Fact | None:
    """The lemma at these values, if its premises are given or are plain side conditions."""
    return context.library.apply(name, lambda premise: evident(context, premise), *given, **values)
