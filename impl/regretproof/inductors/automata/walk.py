"""One thread's walk over part of the lazy tree: it owns the memory and calls the loop."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regretproof.errors import InputError
from regretproof.inductors.automata import leaves, tree_loop
from regretproof.inductors.automata.leaves import COUNTS, USED, Layout
from regretproof.inductors.automata.tree_loop import Arena, Ballot, Race
from regretproof.inductors.lazy_jit import LazyLoop
from regretproof.inductors.reference.predictor import Predictor

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

MAX_STATES = tree_loop.RANKS - 1
MAX_ALPHABET = 256
MAX_TRANSITIONS = 1024
BLOCK = 2048

# Each combination of rules and loop is compiled apart, so each has an allowance of its own.
_EXPLORE = {
    (rules, general): LazyLoop(tree_loop.explore, leaves)
    for rules in (Ballot, Race)
    for general in (False, True)
}


def as_symbols(symbols: Sequence[int] | Integers, alphabet: int) -> Integers:
    sequence = np.asarray(symbols)
    if not sequence.size:
        raise InputError("there are no symbols")
    if sequence.ndim != 1 or sequence.dtype.kind not in "biu" or sequence.min() < 0:
        raise InputError(f"the symbols must be a sequence of whole numbers from 0 to {alphabet - 1}")
    if (largest := int(sequence.max())) >= alphabet:
        raise InputError(f"the symbols must be from 0 to {alphabet - 1}, or else pass alphabet={largest + 1}")
    return sequence.astype(np.int64)


def plan_layout(states: int, alphabet: int, length: int) -> Layout:
    """The narrowest fields that hold a count up to `length`, and any target."""
    if states > MAX_STATES:
        raise InputError(f"{states} states are more than the limit of {MAX_STATES}")
    if alphabet > MAX_ALPHABET:
        raise InputError(f"{alphabet} different symbols are more than the limit of {MAX_ALPHABET}")
    if states * alphabet > MAX_TRANSITIONS:
        raise InputError(f"states times symbols is {states * alphabet:,}; the limit is {MAX_TRANSITIONS:,}")
    bits = max(length.bit_length(), 1)
    while states * bits >> bits:
        bits += 1
    per_word = 63 // bits
    return Layout(states, alphabet, bits, per_word * bits, math.ceil(states / per_word))


@dataclass(frozen=True)
class Block:
    """Leaves that have read `time` symbols."""

    layout: Layout
    words: Integers
    weight: Floats
    time: int = 0
    scale: int = 0
    age: int = 0

    @classmethod
    def root(cls, layout: Layout, weight: float) -> "Block":
        words = np.zeros((COUNTS + 2 * layout.alphabet * layout.groups, 1), np.int64)
        words[USED] = 1
        return cls(layout, words, np.array([weight]))

    def __len__(self) -> int:
        return len(self.weight)

    def __getitem__(self, chosen: slice | NDArray[Any]) -> "Block":
        return replace(self, words=self.words[:, chosen], weight=self.weight[chosen])


def leaf_predictor(layout: Layout, column: Integers) -> Predictor:
    """The leaf's best predictor, with only the states in use. A transition that is never used stays put."""
    group, shift = np.divmod(np.arange(column[USED])[:, None] * layout.bits, layout.span)
    fields = column[COUNTS + np.arange(2 * layout.alphabet) * layout.groups + group] >> shift
    counts, targets = np.hsplit(fields & (1 << layout.bits) - 1, 2)
    transitions = tuple(
        tuple((target - 1) // layout.bits if target else state for target in row)
        for state, row in enumerate(targets.tolist())
    )
    return Predictor(transitions, tuple(counts.argmax(axis=1).tolist()))


class Walk:
    """Runs a block and all that branches from it. With `split` off it stops once a block outgrows `limit`."""

    def __init__(
        self,
        start: Block,
        symbols: Integers,
        rules: Ballot | Race,
        *,
        limit: int = BLOCK,
        split: bool = True,
        pauses: NDArray[np.bool_] | None = None,
        rank: int = tree_loop.NEVER,
        peeks: bool = False,
    ) -> None:
        self.layout, self.symbols, self.rules = start.layout, symbols, rules
        self.limit, self.split = limit, split
        self.pauses = np.zeros(len(symbols) + 1, np.bool_) if pauses is None else pauses
        self.general = peeks or (self.layout.alphabet, self.layout.groups) != (2, 1)
        self.frames = np.zeros(tree_loop.FRAME, np.int64)
        self.status = np.zeros(tree_loop.STATUS, np.int64)
        self.status[tree_loop.RANK] = rank
        self.best = np.zeros(len(start.words), np.int64)
        self.words, self.weight = np.empty_like(start.words), np.empty_like(start.weight)
        self.restart(start)
        self._make_room()

    def restart(self, start: Block) -> None:
        """Make `start` the only block. It must be no larger than what the walk holds."""
        self.words[:, : len(start)], self.weight[: len(start)] = start.words, start.weight
        self.frames[: tree_loop.FRAME] = 0, start.time, start.scale, start.age
        self.status[tree_loop.DEPTH], self.status[tree_loop.END] = 1, len(start)

    @property
    def work(self) -> int:
        return int(self.status[tree_loop.WORK])

    def field(self, name: int) -> int:
        """An entry of the running block's frame."""
        return self.frames.item((self.status.item(tree_loop.DEPTH) - 1) * tree_loop.FRAME + name)

    def running(self) -> tuple[int, int]:
        return self.field(tree_loop.FIRST), self.status.item(tree_loop.END)

    def top(self) -> Block:
        """A view of the running block."""
        held, clock = (
            slice(*self.running()),
            map(self.field, (tree_loop.TIME, tree_loop.SCALE, tree_loop.AGE)),
        )
        return Block(self.layout, self.words[:, held], self.weight[held], *clock)

    def advance(self, expected: float = 0) -> int:
        """Run for at most a moment and say why it stopped. `expected` is the work that remains, if known."""
        explore = _EXPLORE[type(self.rules), self.general]
        effort = self.layout.alphabet * (self.layout.groups + 1) / 2 if self.general else 1
        if explore.is_compiled(expected * effort):
            reason = explore.run_compiled(*self._arguments(budget=int(20_000_000 / effort)))
        else:
            before = self.status.item(tree_loop.COST)
            reason = explore.run_interpreted(*self._arguments(budget=int(20_000 / effort)))
            explore.spent += (self.status.item(tree_loop.COST) - before) * effort + 2 * tree_loop.PASS_COST
        if reason == tree_loop.OUT_OF_ROOM:
            self._make_room()
            return self.advance(expected)
        return reason

    def run(self, expected: float = 0) -> int:
        total = self.work + expected
        while (reason := self.advance(total - self.work)) == tree_loop.OUT_OF_BUDGET:
            pass
        return reason

    def _arguments(self, budget: int) -> tuple[Any, ...]:
        rules = (self.rules, None) if isinstance(self.rules, Ballot) else (None, self.rules)
        course = self.symbols, self.pauses, self.limit, self.split, budget
        return self.layout, self.arena, *course, self.seen, *rules

    def _make_room(self) -> None:
        end = int(self.status[tree_loop.END])
        # Rows a multiple of 4 KiB apart would compete for the same cache lines.
        room = (2 * (end + min(len(self.top()), self.limit) * self.layout.states) | 511) + 73
        words, weight = np.empty((len(self.words), room), np.int64), np.empty(room)
        words[:, :end], weight[:end] = self.words[:, :end], self.weight[:end]
        self.words, self.weight = words, weight
        self.frames = np.resize(self.frames, (2 * self.status[tree_loop.DEPTH] + 16) * tree_loop.FRAME)
        width = min(room, self.limit)
        self.seen = np.empty((self.layout.alphabet, width), np.int64) if self.general else None
        scratch = np.empty(width, np.int64), np.empty(width, np.int64), np.empty(width)
        self.arena = Arena(words, weight, self.frames, self.status, self.best, *scratch)
