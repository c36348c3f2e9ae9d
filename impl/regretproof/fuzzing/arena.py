"""Brings a user's learner, a bound and a domain together as something to search."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from regretproof.fuzzing.admission import Admission
from regretproof.fuzzing.bounds import Bound
from regretproof.fuzzing.player import Player
from regretproof.fuzzing.referee import Referee
from regretproof.fuzzing.results import Outcome
from regretproof.fuzzing.shapes import openings
from regretproof.fuzzing.shrinking import Simplicity
from regretproof.fuzzing.streams import Domain, Stream

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


class LearnerArena:
    first_cost = 30_000  # of the openings that are played before Hypothesis is even imported
    batch = 40
    shrinking_effort = 1_000_000

    def __init__(self, player: Player, bound: Bound, domain: Domain) -> None:
        self.player, self.referee = player, Referee(bound, player.declared)
        self.game, self._bound, self._domain = self.referee.game, bound, domain
        self._admit_in(bound.precision)

    def _admit_in(self, precision: str) -> None:
        self.admission = Admission(self.game, self._domain, replace(self._bound, precision=precision))
        simple = self.admission.nearest(np.array(self.game.simple_values, float))
        self.simplicity = Simplicity(list(dict.fromkeys(simple.tolist())), self.admission.without_experts)

    def run(self, stream: Stream, deadline: float) -> Outcome:
        stream, precision = (
            replace(stream, rows=self.admission.nearest(stream.rows)),
            self.admission.precision,
        )
        run = self.player.play(self.game, stream, deadline)
        if run.in_float32 and precision != "float32":
            self._admit_in("float32")
            return self.run(stream, deadline)
        return self.referee.judge(run, precision)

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
