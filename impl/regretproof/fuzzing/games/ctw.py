"""Compression of bits, against the best suffix tree."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats, Integers
from regretproof.fuzzing.games.base import whole_parameter
from regretproof.fuzzing.games.kt import KT, nlogn_rise, occurrences
from regretproof.fuzzing.streams import Stream

MAX_DEPTH = 12


class CTW(KT):
    name, theorem = "ctw", "ctw"
    defaults: ClassVar = {"depth": Fraction(2)}

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        super().__init__(parameters)
        self.depth = whole_parameter("depth", self.parameters["depth"])
        if self.alphabet != 2 or not 0 <= self.depth <= MAX_DEPTH:
            raise InputError(f"the ctw game has two symbols, and a depth from 0 to {MAX_DEPTH}")

    def hindsight(self, stream: Stream) -> dict[str, Any]:
        """A round changes the costs of one path of nodes, so each level is one pass over the rounds."""
        bits = stream.labels.astype(np.intp)
        past, contexts = np.concatenate([np.zeros(self.depth, np.intp), bits]), [np.zeros(len(bits), np.intp)]
        for d in range(self.depth):
            contexts.append(2 * contexts[-1] + past[self.depth - 1 - d :][: len(bits)])
        rise = _leaf_rises(contexts[-1], bits)
        for d in reversed(range(self.depth)):
            # A node that was never visited costs 1, unless it is at the deepest level.
            unvisited_children = 0 if d == self.depth - 1 else 2
            leaf, children = (_totals(contexts[d], each) for each in (_leaf_rises(contexts[d], bits), rise))
            rise = _rises(contexts[d], np.minimum(leaf, children + unvisited_children))
        return {"best_tree": min(self.depth, 1) + rise.cumsum()}


def _leaf_rises(nodes: Integers, bits: Integers) -> Floats:
    """What each round adds to the cost of its node as a leaf."""
    visits = occurrences(nodes)
    price = np.where(visits > 1, np.log2(visits / np.maximum(visits - 1, 1)) / 2, 1)
    return np.asarray(nlogn_rise(visits) - nlogn_rise(occurrences(2 * nodes + bits)) + price)


def _totals(nodes: Integers, rises: Floats) -> Floats:
    """For each round, the sum of its node's rises so far."""
    order, totals = np.argsort(nodes, kind="stable"), np.empty(len(nodes))
    running = np.concatenate([[0], rises[order].cumsum()])
    totals[order] = running[1:] - running[np.searchsorted(nodes[order], nodes[order])]
    return totals


def _rises(nodes: Integers, totals: Floats) -> Floats:
    """The inverse of `_totals`."""
    order, rises = np.argsort(nodes, kind="stable"), np.empty(len(nodes))
    is_first = np.diff(nodes[order], prepend=-1) != 0
    rises[order] = np.where(is_first, totals[order], np.diff(totals[order], prepend=0))
    return rises
