"""Weighted majority over all K-state predictors, a symbol at a time, for streams that react to it."""

from fractions import Fraction

import numpy as np

from regretproof.inductors.arguments import Reward
from regretproof.inductors.automata import tree_loop
from regretproof.inductors.automata.ballot import blank_ballot, contenders, rounding_error, with_room
from regretproof.inductors.automata.census import Census, Polynomial
from regretproof.inductors.automata.schedule import Supervision
from regretproof.inductors.automata.tree_loop import Ballot
from regretproof.inductors.automata.walk import Block, Floats, Walk, leaf_predictor, plan_layout
from regretproof.inductors.reference.predictor import Predictor
from regretproof.inductors.reference.voter import Voter

HORIZON = 2**31 - 1


class OnlineMajority(Voter):
    """Holds every leaf of the lazy tree in memory. Its predictions and `votes` are exact.

    An update that would pass the memory limit raises InputError and changes nothing; `force` lifts the limit.
    """

    def __init__(self, states: int, reward: Reward = 2, alphabet: int = 2, *, force: bool = False) -> None:
        super().__init__(states, reward, alphabet)
        self.rounds, self._supervision = 0, Supervision(force)
        self._layout = plan_layout(self.states, self.alphabet, HORIZON)
        self._ballot = self._ballot_up_to(64)
        root = Block.root(self._layout, weight=1.0)
        self._walk = Walk(root, np.zeros(1, np.int64), self._ballot, limit=tree_loop.NEVER, peeks=True)
        self._walk.pauses[1] = True

    def float_shares(self) -> Floats:
        """The shares in floating point, much sooner than `shares`."""
        return self._peek()[0]

    def predict(self, x: None = None, /) -> int:
        possible = contenders(*self._peek()).nonzero()[0].tolist()
        if len(possible) == 1:
            return int(possible[0])
        census, votes = self._count(possible)
        return census.winner(votes)

    def votes(self) -> list[Fraction]:
        census, votes = self._count(list(range(self.alphabet)))
        return [census.value(vote) for vote in votes.values()]

    def best(self) -> tuple[Predictor, int]:
        """A predictor with the fewest mistakes so far, and their number."""
        block = self._walk.top()
        finish = Walk(block, self._walk.symbols[: block.time], self._ballot, peeks=True)
        finish.run(len(block))
        return leaf_predictor(self._layout, finish.best), finish.status.item(
            tree_loop.RANK
        ) // tree_loop.RANKS

    def _learn(self, label: int) -> None:
        # One symbol can multiply the leaves by K. Each has its words, a weight and some scratch.
        words = len(self._walk.words) + self.alphabet + 4
        self._supervision.check_memory(8 * words * self._walk.running()[1] * self.states)
        if self.rounds + 2 >= len(self._ballot.powers):
            self._walk.rules = self._ballot = self._ballot_up_to(2 * self.rounds)
        self._read(label)
        self.rounds += 1

    def _read(self, symbol: int) -> None:
        """The walk's input is one symbol long, and is rewound for each."""
        self._walk.symbols[0], self._walk.frames[tree_loop.TIME] = symbol, 0
        self._walk.run(self._walk.running()[1])

    def _peek(self) -> tuple[Floats, Floats]:
        self._read(tree_loop.PEEK)
        tally, leaves = self._ballot.tally, self._walk.running()[1]
        total = tally.sum()
        return tally / total, rounding_error(self._layout, total, leaves, self._walk.work)

    def _count(self, symbols: list[int]) -> tuple[Census, dict[int, Polynomial]]:
        census = Census(self._layout, self.reward, self.rounds)
        votes: dict[int, Polynomial] = {symbol: {} for symbol in symbols}
        census.count(self._walk, votes)
        return census, votes

    def _ballot_up_to(self, length: int) -> Ballot:
        return with_room(blank_ballot(self._layout, self.reward, length), rounds=1)
