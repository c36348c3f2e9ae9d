"""Chooses the chains on which each chain may rest, so that none rests on itself."""

from collections.abc import Iterable, Sequence
from functools import cache
from graphlib import CycleError, TopologicalSorter
from heapq import nlargest
from itertools import pairwise

from regretproof.latex.contexts import MAX_FACTS_IN_VIEW
from regretproof.latex.names import free_names
from regretproof.latex.paper import Chain, Declaration, Paper

MAX_FACTS = 8


def label_of(use: Declaration, paper: Paper) -> str | None:
    """The label that a `%@ use` line names, if it names one."""
    rest = use.text.removeprefix("use ")
    return next((label for label in (rest, rest.partition("(")[0].strip()) if label in paper.labels), None)


def _cited(chain: Chain, paper: Paper) -> list[Chain]:
    used = (label_of(line, paper) for line in chain.setting.lines if line.keyword == "use")
    return [other for label in (*chain.cited, *used) for other in paper.labels.get(label or "", ())]


def _break_circles(chains: Sequence[Chain]) -> None:
    """In each circle, one chain cites a later one, and that citation is dropped."""
    places = {chain: place for place, chain in enumerate(chains)}
    while True:
        try:
            TopologicalSorter({chain: chain.hints + chain.facts for chain in chains}).prepare()
            return
        except CycleError as error:
            forward = [(user, used) for used, user in pairwise(error.args[1]) if places[used] > places[user]]
            user, used = next((pair for pair in forward if pair[1] in pair[0].hints), forward[0])
            user.hints = [other for other in user.hints if other is not used]
            user.facts = [other for other in user.facts if other is not used]


def choose_facts(paper: Paper, proofs: Iterable[tuple[Sequence[Chain], Sequence[Chain]]]) -> None:
    """`proofs` holds the chains of each statement with those of its proof."""

    @cache
    def features(chain: Chain) -> frozenset[str]:
        sides = [side for link in chain.links for each in link.readings for side in (each.left, each.right)]
        names = chain.have.meant if chain.have else (name for side in sides for name in free_names(side))
        return frozenset([*names, *sides])

    def likest(chain: Chain, others: Sequence[Chain]) -> list[Chain]:
        def likeness(place: int) -> tuple[float, int]:
            own = features(others[place])
            return len(own & features(chain)) / len(own) + (place == len(others) - 1), place

        usable = [place for place, other in enumerate(others) if features(other)]
        return [others[place] for place in sorted(nlargest(MAX_FACTS, usable, key=likeness))]

    for stated, steps in proofs:
        own = set(stated)
        for chain in (chain for chain in stated if not chain.have and own.isdisjoint(steps)):
            chain.facts += steps[-MAX_FACTS_IN_VIEW:]
    for chain in paper.chains:
        hints = dict.fromkeys([*likest(chain, chain.hints), *_cited(chain, paper)])
        chain.hints = [other for other in hints if other is not chain]
        chain.facts = likest(chain, [other for other in chain.facts if other not in hints])
    _break_circles(paper.chains)
