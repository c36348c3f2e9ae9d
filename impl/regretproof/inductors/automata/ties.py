"""Decides exactly the rounds that floating point leaves open, by a second walk that pauses at each."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from regretproof.inductors.automata import tree_loop
from regretproof.inductors.automata.ballot import with_room
from regretproof.inductors.automata.census import Census, Polynomial
from regretproof.inductors.automata.schedule import Supervision, check_cost
from regretproof.inductors.automata.tree_loop import Ballot
from regretproof.inductors.automata.walk import Block, Integers, Walk
from regretproof.inductors.long_jobs import Report

BLOCK_WORDS = 1 << 18  # large, since each block costs Python some time in each tied round
SURELY_QUICK = 1e10


class Ties:
    """`possible[t]` marks the symbols that may win round t, or none if the round is decided."""

    def __init__(self, root: Block, symbols: Integers, ballot: Ballot, possible: NDArray[np.bool_]) -> None:
        self.root, self.ballot, self.possible = root, ballot, possible
        self.pauses = np.asarray(possible.any(axis=1))
        self.last = int(np.flatnonzero(self.pauses).max(initial=0))
        self.symbols = symbols[: self.last]

    def check_cost(self, leaves: float, supervision: Supervision) -> None:
        """Refuse if the ties are too many for a tree that has about this many leaves."""
        states, alphabet = self.root.layout[:2]
        steps_a_leaf = 4 * alphabet * min(alphabet**states, states * self.last) * int(self.pauses.sum())
        if steps_a_leaf * leaves > SURELY_QUICK:
            advice = "many rounds need exact arithmetic, so use fewer states or a reward further from 1"
            rules = with_room(self.ballot, self.last)
            check_cost(
                self.root,
                self.symbols,
                lambda: rules,
                replace(supervision, advice=advice),
                steps_a_leaf / self.last,
            )

    def settle(self, reward: Fraction, predictions: Integers, report: Report | None) -> None:
        predictions[0] = 0  # before any symbol is read, all are alike
        limit = max(2, BLOCK_WORDS // len(self.root.words))
        walk = Walk(
            self.root, self.symbols, with_room(self.ballot, self.last), limit=limit, pauses=self.pauses
        )
        census = Census(self.root.layout, reward, self.last)
        open_rounds: dict[int, dict[int, Polynomial]] = {}
        while (reason := walk.advance()) != tree_loop.FINISHED:
            if reason == tree_loop.PAUSED:
                t = walk.field(tree_loop.TIME)
                if t not in open_rounds:
                    open_rounds[t] = {symbol: {} for symbol in self.possible[t].nonzero()[0].tolist()}
                census.count(walk, open_rounds[t])
                if walk.status[tree_loop.DEPTH] == 1:  # no other block has yet to reach this round
                    predictions[t] = census.winner(open_rounds.pop(t))
            if report:
                report(walk.frames.item(tree_loop.TIME), self.last + 1)
        for t, votes in open_rounds.items():
            predictions[t] = census.winner(votes)
