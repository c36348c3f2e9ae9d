"""Picks the user's own theorems that look most like the lines that stayed open."""

from collections.abc import Iterable
from heapq import nlargest

from regretproof.language.syntax import Entry
from regretproof.logic.terms import Term, subterms, term_cache

MAX_SPARE_LEMMAS = 24


@term_cache
def _features(claim: Term) -> frozenset[object]:
    """Each operation, alone and with each that is directly under it."""
    nodes = list(subterms(claim))
    pairs = ((node.op, arg.op) for node in nodes for arg in node.args)
    return frozenset([*(node.op for node in nodes), *pairs])


def likest(lemmas: Iterable[tuple[Entry, Term]], claims: Iterable[Term]) -> tuple[Entry, ...]:
    """Each lemma comes with its conclusion. Of two that are as alike, the later one wins."""
    wanted = frozenset[object]().union(*map(_features, claims))

    def likeness(lemma: tuple[Entry, Term]) -> tuple[float, int]:
        own = _features(lemma[1])
        return len(own & wanted) / len(own), lemma[0].line

    return tuple(entry for entry, _ in nlargest(MAX_SPARE_LEMMAS, lemmas, key=likeness))
