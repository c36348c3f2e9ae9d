"""Turns the engine's decision diagrams into a count of programs for each behaviour."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regretproof.inductors.programs import diagram_loop

Ints = NDArray[np.int64]
NEVER_HALTS = 127  # in place of a length: every such program asks for a bit past its end
UNFINISHED_MARK = "…"


class InputTree:
    """Groups of inputs, halved at the first cell on which their tapes differ. Parents come before halves."""

    def __init__(self, inputs: Iterable[str], cells: int) -> None:
        self.inputs = sorted(set(inputs))  # which also sorts their tapes
        self.tapes = [int("".join(f"1{bit}" for bit in x)[::-1] or "0", 2) for x in self.inputs]
        self.spans = [(0, len(self.inputs))]
        self.parents, self.differs_at = [0], list[int]()
        self.halves: dict[int, int] = {}
        self.leaves: dict[str, int] = {}
        for group, (start, stop) in enumerate(self.spans):
            difference = self.tapes[start] ^ self.tapes[stop - 1]
            first = difference & -difference
            self.differs_at.append(first.bit_length() - 1 if first else cells)
            if first:
                middle = next(i for i in range(start, stop) if self.tapes[i] & first)
                self.halves[group] = len(self.spans)
                self.spans += [(start, middle), (middle, stop)]
                self.parents += [group, group]
            else:
                self.leaves[self.inputs[start]] = group


@dataclass(frozen=True)
class Behaviours:
    """Each behaviour's number of programs, its shortest program, and its output on each input.

    `parts[g][b]` is what behaviour b of group g's parent does on group g: an index among g's own behaviours.
    For a single input, `printed[g]` turns that into an index of `outputs`. Behaviours share parts, so memory
    grows more slowly than behaviours times inputs.
    """

    counts: Ints
    lengths: Ints
    programs: Ints
    parts: dict[int, NDArray[np.int32]]
    printed: dict[int, Ints]
    outputs: list[str]

    def column(self, tree: InputTree, x: str) -> Ints:
        """Each behaviour's output on the input, as an index of `outputs`."""
        group = tree.leaves[x]
        column = self.printed[group]
        while group:
            column = column[self.parts[group]]
            group = tree.parents[group]
        return column


def _pool(keys: Ints, counts: Ints, lengths: Ints, programs: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """For each key: the total count, and the shortest program, the first in order among equals."""
    distinct, index = np.unique(keys, return_inverse=True)
    totals = np.zeros(len(distinct), np.int64)
    np.add.at(totals, index, counts)
    least, first = np.full((2, len(distinct)), np.iinfo(np.int64).max)
    np.minimum.at(least, index, lengths)
    shortest = lengths == least[index]
    np.minimum.at(first, index[shortest], programs[shortest])
    return distinct, totals, least, first


def harvest(
    table: NDArray[np.int32], tasks: Ints, prefix_bits: int, bits: int, tree: InputTree
) -> Behaviours:
    """Count the programs in the diagrams of finished tasks, which are rows of (prefix, edge)."""
    nodes = table.reshape(-1, 3)
    programs, edges = tasks.T.copy()
    lengths = np.zeros_like(edges)
    for bit in range(1, prefix_bits + 1):
        here = nodes[edges >> 1, 0] == bit
        edges[here] = nodes[edges[here] >> 1, 1 + (programs[here] >> bits - bit & 1)]
        lengths[here] = bit
    # Paths wait under the bit that they test next. One that reached its leaf waits at the end.
    waiting: list[list[Ints]] = [[] for _ in range(bits + 2)]

    def enqueue(paths: Ints) -> None:
        tags = np.minimum(nodes[paths[0] >> 1, 0], bits + 1)
        for tag in np.flatnonzero(np.bincount(tags)):
            waiting[tag].append(paths[:, tags == tag])

    enqueue(np.array([edges, np.full_like(edges, 1 << bits - prefix_bits), lengths, programs]))
    for bit in range(prefix_bits + 1, bits + 1):
        if waiting[bit]:
            edges, counts, _, programs = np.hstack(waiting[bit])
            waiting[bit].clear()
            edges, counts, lengths, programs = _pool(edges, counts, np.full_like(edges, bit), programs)
            for value in (0, 1):
                reached = programs | value << bits - bit
                enqueue(np.array([nodes[edges >> 1, 1 + value], counts >> 1, lengths, reached]))
    edges, counts, lengths, programs = np.hstack(waiting[-1])
    leaves, counts, lengths, programs = _pool(
        edges >> 1, counts, np.where(edges & 1, NEVER_HALTS, lengths), programs
    )

    members, parts = {0: leaves}, {}
    for group, first_half in tree.halves.items():
        leaves = members.pop(group)
        paired = nodes[leaves, 0] == diagram_loop.PAIR + group
        for side in (0, 1):
            half = np.where(paired, nodes[leaves, 1 + side], leaves)
            members[first_half + side], index = np.unique(half, return_inverse=True)
            parts[first_half + side] = index.astype(np.int32)
    distinct = np.unique(np.concatenate(list(members.values())))
    printed = {group: np.searchsorted(distinct, leaves) for group, leaves in members.items()}
    outputs = [_output(table.data, slot) for slot in distinct.tolist()]
    return Behaviours(counts, lengths, programs, parts, printed, outputs)


def _output(table: memoryview, slot: int) -> str:
    """A finished output as its shortest repeating block, which has the same value."""
    unfinished = table[3 * slot] == diagram_loop.UNFINISHED
    words = []
    while slot:
        words.append(bin(table[3 * slot + 2])[3:])
        slot = table[3 * slot + 1]
    text = "".join(reversed(words))
    return text + UNFINISHED_MARK if unfinished else text[: (text + text).find(text, 1)]


def merge(sets: Sequence[Behaviours], tree: InputTree) -> Behaviours:
    """The union of disjoint sets of programs, with each behaviour listed once."""
    numbers: dict[str, int] = {}
    renumbered = [
        np.array([numbers.setdefault(text, len(numbers)) for text in each.outputs]) for each in sets
    ]
    merged: dict[int, list[Ints]] = {}  # for each set, where its behaviours on a group went

    def distinct(group: int, keys: list[Ints]) -> Ints:
        values, index = np.unique(np.concatenate(keys), return_inverse=True)
        merged[group] = np.split(index, np.cumsum([len(each) for each in keys[:-1]], dtype=np.int64))
        return values

    parts, printed = {}, {}
    for group in reversed(range(len(tree.spans))):
        if group not in tree.halves:
            printed[group] = distinct(
                group, [new[each.printed[group]] for new, each in zip(renumbered, sets, strict=True)]
            )
            continue
        half = tree.halves[group]
        sides = zip(merged.pop(half), merged.pop(half + 1), sets, strict=True)
        pairs = distinct(group, [a[each.parts[half]] << 32 | b[each.parts[half + 1]] for a, b, each in sides])
        parts[half], parts[half + 1] = (pairs >> 32).astype(np.int32), pairs.astype(np.int32)
    _, counts, lengths, programs = _pool(
        np.concatenate(merged[0]),
        np.concatenate([each.counts for each in sets]),
        np.concatenate([each.lengths for each in sets]),
        np.concatenate([each.programs for each in sets]),
    )
    return Behaviours(counts, lengths, programs, parts, printed, list(numbers))
