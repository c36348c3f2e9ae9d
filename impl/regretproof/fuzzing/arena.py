"""Brings a user's learner, a bound and a domain together as something to search."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from regretproof.fuzzing.admission import Admission
from regretproof.fuzzing.bounds import Bound
from regretproof.fuzzing.player import Player
from regretproof.fuzzing.referee import Referee
from regretproof.fuzzing.results import Allowance, Outcome
from regretproof.fuzzing.shapes import openings
from regretproof.fuzzing.shrinking import Simplicity
from regretproof.fuzzing.streams import Domain, Stream

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


class LearnerArena:
    first_cost = 30_000  # of the openings that are played before Hypothesis is even imported
    batch = 40
    needs_many_rounds = True
    shrinking_effort = 1_000_000

    def __init__(self, player: Player, bound: Bound, domain: Domain, thorough: bool = False) -> None:
        self.player, self.referee = player, Referee(bound, player.declared, thorough)
        self.longest = domain.max_rounds
        self.game, self._bound, self._domain = self.referee.game, bound, domain
        self._admit_in(bound.precision)

    def _admit_in(self, precision: str) -> None:
        self.admission = Admission(self.game, self._domain, replace(self._bound, precision=precision))
        simple = self.admission.nearest(np.array(self.game.simple_values, float))
        self.simplicity = Simplicity(list(dict.fromkeys(simple.tolist())), self.admission.without_experts)

    @property
    def start_up_seconds(self) -> float:
        return self.player.start_up_seconds

    def run(self, stream: Stream, deadline: float) -> Outcome:
        precision, rows = self.admission.precision, self.admission.nearest(stream.rows)
        seen = stream if np.array_equal(rows, stream.rows) else replace(stream, rows=rows)
        run = self.player.play(self.game, seen, deadline)
        if run.in_float32 and precision != "float32":
            self._admit_in("float32")
            return self.run(stream, deadline)
        return self.referee.judge(run, stream, precision)

    def allowance(self, amount: float) -> Allowance | None:
        reason = f"rounding in {self.admission.precision}"
        if self.admission.precision != self._bound.precision:
            reason += ", since the learner answers in that type"
        if self._bound.slack:
            reason += f", and a slack of {self._bound.slack:g} in each round"
        return Allowance(amount, self.referee.unit, reason)

    def settings(self) -> dict[str, str]:
        settings = self.referee.contract.settings()
        return settings | ({"precision": "float32"} if self.admission.precision == "float32" else {})

    def openings(self, rng: np.random.Generator) -> Iterator[Stream]:
        admission = self.admission
        for stream in openings(self.game, admission.pools, admission.domain.max_rounds, rng):
            yield admission.admit(stream, rng)

    def strategy(self, affordable: int, rng: np.random.Generator) -> "SearchStrategy[Stream]":
        from regretproof.fuzzing.strategies import drawn

        admission = self.admission
        streams = drawn(self.game, admission.pools, min(affordable, admission.domain.max_rounds))
        return streams.map(lambda stream: admission.admit(stream, rng))
