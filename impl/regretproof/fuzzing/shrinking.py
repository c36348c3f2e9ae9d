"""Shrinks a failing stream by rounds, with its labels frozen.

Hypothesis shrinks the program that drew a stream, and a shorter program can mean a longer stream.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from regretproof.fuzzing.results import Outcome
from regretproof.fuzzing.streams import Stream

_FEW = 12


@dataclass(frozen=True)
class Simplicity:
    """How the rows of a stream may be simplified."""

    values: Sequence[float] = ()  # simplest first
    without: Callable[[Stream, range], Stream | None] = lambda stream, experts: None
    misfit: Callable[[Stream], str | None] = lambda stream: None  # why the game has no such stream


class _Spent(Exception):
    pass


def cost(stream: Stream) -> float:
    """The work of playing and judging a stream, in rounds of a small pool. It reads no clock."""
    return 400 + len(stream) * (0.7 + stream.experts / 6)


def shrink(
    failure: Outcome,
    run: Callable[[Stream, float], Outcome],
    simplicity: Simplicity,
    effort: float,
    deadline: float,
) -> Outcome:
    """The simplest failure of the same kind that is found within the effort and the deadline."""
    shrinker = _Shrinker(failure, run, simplicity, effort, deadline)
    try:
        before = None
        while before is not shrinker.best:
            before = shrinker.best
            shrinker.improve()
    except _Spent:
        pass
    return shrinker.best


def _spans(count: int, finest: int) -> Iterator[tuple[int, int]]:
    """The whole, its halves, its quarters and so on, down to `finest` pieces."""
    size = count
    while size and count <= size * finest:
        yield from ((start, min(start + size, count)) for start in range(0, count, size))
        size = (size + 1) // 2 if size > 1 else 0


class _Shrinker:
    def __init__(
        self,
        failure: Outcome,
        run: Callable[[Stream, float], Outcome],
        simplicity: Simplicity,
        effort: float,
        deadline: float,
    ) -> None:
        self.best, self.stream = failure, failure.stream.tidied()
        self.run, self.simplicity, self.effort, self.deadline = run, simplicity, effort, deadline
        self.tried: set[int] = set()

    def improve(self) -> None:
        self._drop_experts()
        self._drop_phases(4)
        self._group_rounds()
        self._simplify_cells(self.simplicity.values[:2])
        self._shorten_phases()
        self._simplify_values()
        self._drop_phases(64)
        self._simplify_cells(self.simplicity.values)
        self._drop_rounds()
        self._end_sooner()

    def _size(self, stream: Stream) -> tuple[int, ...]:
        ranks = {value: rank for rank, value in enumerate(self.simplicity.values)}
        values, counts = np.unique(stream.rows, return_counts=True)
        oddness = sum(
            n * ranks.get(v, len(ranks)) for v, n in zip(values.tolist(), counts.tolist(), strict=True)
        )
        return len(stream), stream.experts, len(stream.starts()), oddness

    def _accepts(self, candidate: Stream | None) -> bool:
        if candidate is None or not len(candidate):
            return False
        # The best stream only just fails, so the last round of an edited one is repeated to fill its length.
        candidate = candidate[np.minimum(np.arange(len(self.stream)), len(candidate) - 1)].tidied()
        key = hash((candidate.rows.tobytes(), candidate.index.tobytes(), candidate.labels.tobytes()))
        if key in self.tried or self.simplicity.misfit(candidate):
            return False
        self.tried.add(key)
        self.effort -= cost(candidate)
        if self.effort < 0 or time.monotonic() > self.deadline:
            raise _Spent
        outcome = self.run(candidate, self.deadline)
        self.effort -= outcome.extra_cost
        if outcome.verdict is not self.best.verdict or not outcome.shrinks:
            return False
        stream = outcome.stream.tidied()
        if self._size(stream) >= self._size(self.stream):
            return False
        self.best, self.stream = outcome, stream
        return True

    def _without(self, start: int, stop: int) -> Stream:
        return self.stream[np.delete(np.arange(len(self.stream)), slice(start, stop))]

    def _drop_experts(self) -> None:
        size = self.stream.experts // 2
        while size:
            starts = range(0, self.stream.experts - size + 1, size)[:_FEW]
            smaller = (self.simplicity.without(self.stream, range(i, i + size)) for i in starts)
            size = min(size, self.stream.experts // 2) if any(map(self._accepts, smaller)) else size // 2

    def _drop_phases(self, finest: int) -> None:
        progress = True
        while progress:
            starts = self.stream.starts()
            spans = _spans(len(starts) - 1, finest)
            progress = any(self._accepts(self._without(starts[a], starts[b])) for a, b in spans)

    def _drop_rounds(self) -> None:
        while self._accepts(self.stream[::2]) or any(
            self._accepts(self._without(*span)) for span in _spans(len(self.stream), 16)
        ):
            pass

    def _end_sooner(self) -> None:
        """One round with an extreme entry may do the work of the last two."""
        for place, value in product(range(min(self.stream.experts, 3)), self.simplicity.values[:2]):
            last = self.stream[-1:].tidied()
            ending = replace(last, rows=np.where(np.arange(last.experts) == place, value, last.rows))
            self._accepts(Stream.joined([self.stream[:-2], ending]))

    def _group_rounds(self) -> None:
        """Fewer phases: a span repeats its first or last round, or has its equal rounds put together."""
        for start, stop in _spans(len(self.stream), 8):
            span = self.stream[start:stop]
            if len(span) == stop - start and len(span.starts()) > 3:
                for order in (0, len(span) - 1, np.lexsort((span.labels, span.index))):
                    rounds = np.arange(len(self.stream))
                    rounds[start:stop] = start + order
                    if self._accepts(self.stream[rounds]):
                        break

    def _shorten_phases(self) -> None:
        for phase in range(_FEW):
            starts = self.stream.starts()
            if phase >= len(starts) - 2:
                return
            cut = (starts[phase + 1] - starts[phase]) // 2
            while cut and phase < len(starts) - 2:
                length = starts[phase + 1] - starts[phase]
                if cut >= length or not self._accepts(self._without(starts[phase], starts[phase] + cut)):
                    cut //= 2
                starts = self.stream.starts()

    def _simplify_values(self) -> None:
        values = np.unique(self.stream.rows)
        for old in values if len(values) <= _FEW else ():
            for new in self.simplicity.values:
                rows = self.stream.rows
                if new != old and self._accepts(replace(self.stream, rows=np.where(rows == old, new, rows))):
                    break

    def _simplify_cells(self, values: Sequence[float]) -> None:
        for cell in range(self.stream.rows.size if self.stream.rows.size <= 2 * _FEW else 0):
            for new in values:
                rows = self.stream.rows.copy()
                if cell < rows.size and rows.flat[cell] != new:
                    rows.flat[cell] = new
                    if self._accepts(replace(self.stream, rows=rows)):
                        break
