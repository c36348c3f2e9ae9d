"""Brings a user's learner, a bound and a domain together as something to search."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from regretproof.fuzzing.admission import Admission
from regretproof.fuzzing.bounds import Bound
from regretproof.fuzzing.contract import Contract
from regretproof.fuzzing.expectation import ExpectationReferee
from regretproof.fuzzing.player import Player
from regretproof.fuzzing.referee import Referee
from regretproof.fuzzing.results import Allowance, Outcome
from regretproof.fuzzing.shrinking import Simplicity
from regretproof.fuzzing.streams import Domain, Stream

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from regretproof.fuzzing.adversary import Adversaries


class LearnerArena:
    """A `thorough` one is for a single stream, and looks at all of it whatever that costs."""

    first_cost = 30_000  # of the openings that come before any climbing
    batch = 40
    needs_many_rounds = True
    shrinking_effort = 1_000_000

    def __init__(
        self, player: Player, bound: Bound, domain: Domain, seed: int | None = None, thorough: bool = False
    ) -> None:
        self.player, self._bound, self._domain = player, bound, domain
        self.contract = Contract(bound, player.declared)
        self.game, self.longest = self.contract.game, domain.max_rounds
        self._referee = Referee(self.contract, bound.slack, thorough)
        play = partial(player.play, self.game)
        self._expectations = ExpectationReferee(self.contract, play, bound.slack, seed, thorough)
        self._likely = (None, None) if thorough else self._referee.likely_ranges()
        self._admit_in(bound.precision)

    def _admit_in(self, precision: str) -> None:
        self.admission = Admission(self.game, self._domain, replace(self._bound, precision=precision))
        self.admission.likely_rows, self.admission.likely_labels = self._likely
        self._expectations.precision = precision
        simple = np.array(self.game.simple_values, float)
        simple = self.admission.nearest(simple[self.game.rows.holds(simple)])
        values = list(dict.fromkeys(simple.tolist()))
        self.simplicity = Simplicity(values, self.admission.without, self.admission.misfit)
        if "_adversaries" in vars(self):
            self._adversaries.admission = self.admission

    @property
    def start_up_seconds(self) -> float:
        return self.player.start_up_seconds

    def run(self, stream: Stream, deadline: float) -> Outcome:
        if self.game.in_expectation:
            return self._expectations.judge(stream, deadline)
        precision, rows = self.admission.precision, self.admission.nearest(stream.rows)
        is_exact = np.array_equal(rows, stream.rows)
        run = self.player.play(self.game, stream if is_exact else replace(stream, rows=rows), deadline)
        if (shown := "float32" if run.in_float32 else self._bound.precision) != precision:
            self._admit_in(shown)
            return self.run(stream, deadline)
        to_come = np.nan_to_num(stream.labels[len(run.stream) :], nan=1.0)
        planned = replace(stream, labels=np.concatenate([run.stream.labels, to_come]))
        typed = self.game.frozen(planned)
        seen = typed if is_exact else self.game.frozen(replace(planned, rows=rows))
        return self._referee.judge(replace(run, stream=seen[: len(run.stream)]), typed, precision)

    def allowance(self, amount: float) -> Allowance | None:
        if self.game.in_expectation:
            return None
        reason = f"rounding in {self.admission.precision}"
        if self.admission.precision != self._bound.precision:
            reason += ", since the learner answers in that type"
        if self._bound.slack:
            reason += f", and a slack of {self._bound.slack:g} in each round"
        return Allowance(amount, self._referee.unit, reason)

    def settings(self) -> dict[str, str]:
        settings = self.contract.settings()
        return settings | ({"precision": "float32"} if self.admission.precision == "float32" else {})

    @cached_property
    def _adversaries(self) -> "Adversaries":
        from regretproof.fuzzing.adversary import Adversaries

        return Adversaries(self.admission)

    def openings(self) -> Iterator["SearchStrategy[Stream]"]:
        return self._adversaries.in_turn()

    def strategy(self, affordable: int) -> "SearchStrategy[Stream]":
        names = self._adversaries.names
        # The openings give every adversary its turn, so the climbing favours those with most to choose.
        free = [name for name in names if name in ("free", "extremes", "shifting")]
        return self._adversaries.at_any_size([*free * (len(names) // 3), *names], affordable)
