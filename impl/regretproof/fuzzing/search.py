"""The search: saved streams, then fixed shapes in turn with streams that Hypothesis draws."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from regretproof.errors import InputError
from regretproof.fuzzing.results import Outcome, Result
from regretproof.fuzzing.shrinking import Simplicity, cost, shrink
from regretproof.fuzzing.streams import Stream

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

DEFAULT_SECONDS = 10.0
_COST_OF_A_DRAW = 500
_OPENINGS_PER_DRAW = 3  # in cost

Progress = Callable[[float, float], None]


class Arena(Protocol):
    """A learner and its bound."""

    first_cost: int
    batch: int
    shrinking_effort: int
    simplicity: Simplicity

    def run(self, stream: Stream, deadline: float) -> Outcome: ...

    def openings(self, rng: np.random.Generator) -> Iterator[Stream]: ...

    def strategy(self, affordable: int, rng: np.random.Generator) -> "SearchStrategy[Stream]": ...


@dataclass(frozen=True)
class Budget:
    """Ends at whichever runs out first. With `examples` alone no clock is read, so a seed repeats exactly."""

    seconds: float | None = None
    examples: int | None = None

    def __post_init__(self) -> None:
        if self.seconds is not None and not 0 < self.seconds < math.inf:
            raise InputError(f"the seconds must be a positive number, not {self.seconds}")
        if self.examples is not None and self.examples < 1:
            raise InputError(f"the examples must number at least 1, not {self.examples}")

    @property
    def time(self) -> float:
        return self.seconds or (math.inf if self.examples else DEFAULT_SECONDS)


class _Over(Exception):
    """A failure was found, or the budget is spent."""


class Search:
    """Fills in `result`."""

    def __init__(
        self, arena: Arena, result: Result, budget: Budget, progress: Progress | None = None
    ) -> None:
        self.arena, self.result, self.budget, self.progress = arena, result, budget, progress
        self.deadline = time.monotonic() + budget.time
        self.spent = 0.0
        self._plotted: tuple[float, Outcome] | None = None

    def explore(self, saved: Iterable[Stream] = ()) -> Result:
        rng = np.random.default_rng(self.result.seed)
        with suppress(_Over):
            # A witness fails only in its last round, so no deadline may cut it short.
            for stream in saved:
                self._take(self.arena.run(stream, math.inf), shrinks=False)
            openings, owed = self.arena.openings(rng), float(self.arena.first_cost)
            while True:
                while owed > 0 and (opening := next(openings, None)) is not None:
                    owed -= cost(opening)
                    self._attempt(opening)
                before = self.spent
                self._draw_batch(rng)
                owed += _OPENINGS_PER_DRAW * (self.spent - before + self.arena.batch * _COST_OF_A_DRAW)
        return self._finished()

    def replay(self, stream: Stream, *, shrinks: bool) -> Result:
        with suppress(_Over):
            self._take(self.arena.run(stream, math.inf), shrinks)
        return self._finished()

    def _draw_batch(self, rng: np.random.Generator) -> None:
        from regretproof.fuzzing.drawing import draw

        strategy = self.arena.strategy(max(100, int(self.spent / 30)), rng)
        draw(strategy, self._attempt, rng, self.arena.batch)

    def _attempt(self, stream: Stream) -> float:
        """Gives the score to climb."""
        # A learner that slows down as it goes must not spend the whole budget on one stream.
        cut = min(self.deadline, time.monotonic() + self.budget.time / 3)
        outcome = self.arena.run(stream, cut)
        if not self.result.streams:  # nor one that first imports or compiles
            self.deadline += max(0, time.monotonic() - cut)
        self.spent += cost(stream)
        self.result.streams += 1
        self._take(outcome, shrinks=True)
        left = self.deadline - time.monotonic()
        done = max(
            1 - left / self.budget.time if left < math.inf else 0,
            self.result.streams / (self.budget.examples or math.inf),
        )
        if self.progress:
            self.progress(min(done, 1), 1)
        if done >= 1:
            raise _Over
        return -outcome.slack

    def _take(self, outcome: Outcome, shrinks: bool) -> None:
        result = self.result
        result.rounds_played += outcome.rounds
        result.longest = max(result.longest, min(outcome.rounds, len(outcome.stream)))
        if outcome.failed:
            shrunk = self._shrunk(outcome) if shrinks else outcome
            for failure in (outcome,) if shrunk is outcome else (shrunk, outcome):
                crossing = failure.confirm() if failure.confirm else None
                if crossing or not failure.confirm:
                    result.verdict, result.witness = failure.verdict, failure.stream
                    result.crossing, result.reason, result.curve = crossing, failure.reason, failure.curve()
                    self._note_slack(min(outcome.slack, failure.slack))
                    raise _Over
        result.undecided += outcome.failed or outcome.undecided
        if not outcome.failed and outcome.rounds:
            self._note_slack(math.nan if outcome.undecided else outcome.slack)
            interest = outcome.rounds / (1 + max(outcome.slack, 0))
            if self._plotted is None or interest > self._plotted[0]:
                self._plotted = interest, outcome

    def _note_slack(self, slack: float) -> None:
        if math.isfinite(slack) and (self.result.least_slack is None or slack < self.result.least_slack):
            self.result.least_slack = slack

    def _shrunk(self, failure: Outcome) -> Outcome:
        if not failure.repeats_quickly:
            return failure
        deadline = time.monotonic() + max(1, self.budget.time / 3)
        return shrink(failure, self.arena.run, self.arena.simplicity, self.arena.shrinking_effort, deadline)

    def _finished(self) -> Result:
        if self.result.witness is None and self._plotted:
            self.result.curve = self._plotted[1].curve()
        return self.result
