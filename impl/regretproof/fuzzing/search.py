"""The search: saved streams, then each adversary at each size, in turn with a climb towards tight streams."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

import numpy as np

from regretproof.errors import InputError
from regretproof.fuzzing.results import Allowance, Outcome, Result, Verdict
from regretproof.fuzzing.shrinking import Simplicity, cost, shrink
from regretproof.fuzzing.streams import Stream

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

DEFAULT_SECONDS = 10.0
# A pass means too little below these: the rounds of a timed search, and those of its longest stream.
FEWEST_ROUNDS, SHORTEST_REACH = 2_000, 30
_START_UP_SHARE = 1 / 3  # the most that start-up takes of a budget; a slow import must leave time to search
_OVERTIME = 6.0  # seconds that a search may add to reach them, as on a loaded machine
# A suspect waits if it needs more rounds than this and than the search so far: a plainer one may yet come.
_DEAR_SETTLING = 100_000
_COST_OF_A_DRAW = 500
_OPENINGS_PER_DRAW = 3  # in cost

Progress = Callable[[float, float], None]


class Arena(Protocol):
    """A learner and its bound."""

    first_cost: int
    batch: int
    shrinking_effort: int
    simplicity: Simplicity
    longest: int
    needs_many_rounds: bool

    @property
    def start_up_seconds(self) -> float: ...

    def allowance(self, amount: float) -> Allowance | None: ...

    def run(self, stream: Stream, deadline: float) -> Outcome: ...

    def openings(self) -> Iterator["SearchStrategy[Stream]"]: ...

    def strategy(self, affordable: int) -> "SearchStrategy[Stream]": ...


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
    """Fills in `result`. `began` is the `time.monotonic()` from which the budget counts, or else now."""

    def __init__(
        self,
        arena: Arena,
        result: Result,
        budget: Budget,
        progress: Progress | None = None,
        began: float | None = None,
    ) -> None:
        self.arena, self.result, self.budget, self.progress = arena, result, budget, progress
        self.spent = 0.0
        self._began = time.monotonic() if began is None else began
        self._set_up = self._overtime = 0.0  # seconds before the first new stream, and added at the end
        self._offered = self._longest_offered = 0  # rounds, whether or not the bound applied
        self._unsettled = self._remark = ""
        self._plotted: tuple[float, Outcome] | None = None
        self._most_rounded: Outcome | None = None
        self._waiting: Outcome | None = None

    @property
    def deadline(self) -> float:
        start_up = self._set_up + self.arena.start_up_seconds
        uncounted = max(0.0, start_up - _START_UP_SHARE * self.budget.time)
        return self._began + self.budget.time + uncounted + self._overtime

    @property
    def _fewest_rounds(self) -> int:
        return min(FEWEST_ROUNDS, SHORTEST_REACH * self.arena.longest)

    def explore(self, saved: Iterable[Stream] = ()) -> Result:
        from regretproof.fuzzing.drawing import Drawer

        drawer = Drawer(np.random.default_rng(self.result.seed))
        with suppress(_Over):
            # A witness fails only in its last round, so no deadline may cut it short.
            for stream in saved:
                self._take(self.arena.run(stream, math.inf), shrinks=False)
            self._set_up = time.monotonic() - self._began - self.arena.start_up_seconds
            openings, owed = self.arena.openings(), float(self.arena.first_cost)
            while True:
                while owed > 0 and (opening := next(openings, None)) is not None:
                    owed -= cost(stream := drawer.one(opening))
                    self._attempt(stream)
                before = self.spent
                strategy = self.arena.strategy(max(100, int(self.spent / 30)))
                drawer.climb(strategy, self._attempt, self.arena.batch)
                owed += _OPENINGS_PER_DRAW * (self.spent - before + self.arena.batch * _COST_OF_A_DRAW)
        if self._waiting and not self.result.witness:
            with suppress(_Over):
                self._take(replace(self._waiting, rounds=0), shrinks=False)
        return self._finished("" if self.result.witness else self._shortfall())

    def replay(self, stream: Stream, *, shrinks: bool) -> Result:
        with suppress(_Over):
            self._take(self.arena.run(stream, math.inf), shrinks)
        covered = self.result.longest
        reach = f"the theorem's hypotheses hold only for the first {covered:,} of the {len(stream):,} rounds"
        if not covered:
            return self._finished("no round meets the theorem's hypotheses, so nothing was tested")
        if covered < min(SHORTEST_REACH, len(stream) / 10):
            return self._finished(f"{reach}; replay only those, or weaken the hypotheses")
        if covered < len(stream):
            self._remark = f"{reach.capitalize()}. {self._remark}".strip()
        return self._finished("")

    def _attempt(self, stream: Stream) -> float:
        """Gives the score to climb."""
        # A learner that slows down as it goes must not spend the whole budget on one stream.
        cut = min(self.deadline, time.monotonic() + self.budget.time / 3)
        outcome = self.arena.run(stream, cut)
        self.spent += cost(stream)
        self.result.streams += 1
        if outcome.settling_rounds > max(_DEAR_SETTLING, self.result.rounds_played):
            if self._waiting is None or outcome.settling_rounds < self._waiting.settling_rounds:
                self._waiting = outcome
            self.result.rounds_played += outcome.rounds
        else:
            self._take(outcome, shrinks=True)
        if time.monotonic() >= self.deadline and self._is_nearly_enough():
            self._overtime += 0.25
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

    def _is_nearly_enough(self) -> bool:
        """Whether the rounds are too few, but the overtime should bring enough."""
        late = time.monotonic() - self.deadline
        self._overtime += late
        used, played = self.budget.time + self._overtime, self.result.rounds_played
        is_short = played < self._fewest_rounds and not self._is_reach_short()
        # The first streams are the shortest, so the pace will rise.
        is_in_reach = 4 * played * (self.budget.time + _OVERTIME) / used >= self._fewest_rounds
        return self.arena.needs_many_rounds and is_short and is_in_reach and self._overtime < _OVERTIME

    def _is_reach_short(self) -> bool:
        return self.result.longest < min(SHORTEST_REACH, self._longest_offered / 2)

    def _shortfall(self) -> str:
        """Why the search was too short to mean anything, and what to change."""
        result, is_timed = self.result, self.result.streams != self.budget.examples
        narrow = (
            "keep the streams inside them with --advice-range, --advice-values, --experts or --max-rounds"
        )
        if self._offered and not result.rounds_played:
            return f"no stream met the theorem's hypotheses, so nothing was tested; {narrow}"
        if not self.arena.needs_many_rounds:
            return ""
        if self._is_reach_short():
            return f"the theorem's hypotheses never held beyond round {result.longest:,}; {narrow}"
        if is_timed and result.rounds_played < self._fewest_rounds:
            if self._offered >= self._fewest_rounds:
                return f"the theorem's hypotheses held for only {result.rounds_played:,} rounds; {narrow}"
            seconds = (self.budget.time + self._overtime) * self._fewest_rounds / max(1, self._offered)
            return (
                f"only {result.rounds_played:,} rounds were played; a pass needs {self._fewest_rounds:,}, "
                f"so give --seconds {math.ceil(1.5 * seconds)} or make the learner faster"
            )
        return ""

    def _take(self, outcome: Outcome, shrinks: bool) -> None:
        result = self.result
        result.rounds_played += outcome.rounds
        result.longest = max(result.longest, min(outcome.rounds, len(outcome.stream)))
        if outcome.failed:
            shrunk = self._shrunk(outcome) if shrinks else outcome
            for suspected in (outcome,) if shrunk is outcome else (shrunk, outcome):
                settled = suspected.settle() if suspected.settle else suspected
                if settled.failed:
                    result.verdict, result.witness = settled.verdict, settled.stream
                    result.reason = settled.reason
                    result.crossing, result.curve = settled.crossing, settled.curve()
                    self._most_rounded = settled
                    self._note_slack(settled.slack)
                    self._note_slack(outcome.slack)
                    raise _Over
            outcome = settled
            result.longest = max(result.longest, min(outcome.rounds, len(outcome.stream)))
        self._offered += len(outcome.stream)
        self._longest_offered = max(self._longest_offered, len(outcome.stream))
        self._unsettled, self._remark = self._unsettled or outcome.unsettled, self._remark or outcome.remark
        if outcome.undecided or outcome.unsettled:
            result.undecided += 1
        elif outcome.rounds:
            self._note_slack(outcome.slack)
        if outcome.rounds:
            interest = outcome.rounds / (1 + max(outcome.slack, 0))
            if self._plotted is None or interest > self._plotted[0]:
                self._plotted = interest, outcome
            if self._most_rounded is None or outcome.rounding > self._most_rounded.rounding:
                self._most_rounded = outcome

    def _note_slack(self, slack: float) -> None:
        if math.isfinite(slack) and (self.result.least_slack is None or slack < self.result.least_slack):
            self.result.least_slack = slack

    def _shrunk(self, failure: Outcome) -> Outcome:
        if not failure.shrinks:
            return failure
        now, seconds = time.monotonic(), self.budget.time
        deadline = now + max(1, seconds / 20, min(seconds / 3, self.deadline - now))
        return shrink(failure, self.arena.run, self.arena.simplicity, self.arena.shrinking_effort, deadline)

    def _finished(self, shortfall: str) -> Result:
        result = self.result
        if self._most_rounded and result.verdict in (Verdict.NOT_FOUND, Verdict.VIOLATED):
            result.allowance = self.arena.allowance(self._most_rounded.allowed())
        if result.witness is None:
            result.curve = self._plotted[1].curve() if self._plotted else None
            if cause := self._unsettled or shortfall:
                result.verdict = Verdict.INCONCLUSIVE
            result.reason = "\n".join(filter(None, (cause, self._remark)))
        return result
