"""Keeps streams inside a learner's domain, and refuses those that its game cannot play."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats
from regretproof.fuzzing.bounds import Bound
from regretproof.fuzzing.games import Game
from regretproof.fuzzing.streams import Domain, Stream

if TYPE_CHECKING:
    from regretproof.fuzzing.drawing import Choices

# The numbers in all of a stream's answers: that a replay accepts, and that a search asks for.
MAX_ANSWERED, MAX_DRAWN = 2**26, 2**21
Interval = tuple[float, float]


class Admission:
    """Most streams keep to `likely_rows` and `likely_labels`, outside which the bound seems not to apply."""

    def __init__(self, game: Game, domain: Domain, bound: Bound) -> None:
        self.game, self.domain, self.precision = game, domain, bound.precision
        self.sizes = domain.experts or game.sizes
        self.likely_rows: Interval | None = None
        self.likely_labels: Interval | None = None
        if game.sizes[0] == game.sizes[1]:
            if not self.sizes[0] <= game.sizes[0] <= self.sizes[1]:
                raise InputError(
                    f"--experts does not apply: this {game.name} game has one size, {game.sizes[0]}"
                )
            self.sizes = game.sizes
        named = np.array([*(domain.advice_range or ()), *domain.advice_values], float)
        if len(outside := named[~game.rows.holds(named)]):
            raise InputError(
                f"the {game.name} game has no {game.row_name} {outside[0]:g}; each is {game.rows}"
            )
        if domain.advice_range and bound.precision == "float32":
            self.domain = replace(domain, advice_range=_inward(*domain.advice_range))

    def _answer_size(self, size: int) -> int:
        return self.game.plain_answer(Stream(np.zeros((1, size)), np.zeros(1, np.intp), np.zeros(1))).size

    def longest(self, size: int) -> int:
        return max(1, min(self.domain.max_rounds, MAX_DRAWN // self._answer_size(size)))

    def nearest(self, rows: Floats) -> Floats:
        # A float32 learner would round the advice, and then face other experts than the bound does.
        if self.precision == "float32":
            largest = np.finfo(np.float32).max
            rows = rows.clip(-largest, largest).astype(np.float32).astype(float)
        return self.domain.nearest(rows)

    def admit(self, stream: Stream, choose: "Choices") -> Stream:
        stream = stream[: self.longest(stream.experts)]
        rows, labels = stream.rows, stream.labels
        if (self.likely_rows or self.likely_labels) and not choose.one_in(4):
            rows = rows.clip(*self.likely_rows) if self.likely_rows else rows
            labels = labels.clip(*self.likely_labels) if self.likely_labels else labels
        return replace(stream, rows=self.nearest(rows), labels=labels)

    def holds(self, stream: Stream) -> bool:
        """Whether a saved stream is still in the game and the domain, which may have changed since."""
        return (
            self.misfit(stream) is None
            and self.sizes[0] <= stream.experts <= self.sizes[1]
            and len(stream) <= self.domain.max_rounds
            and np.allclose(self.domain.nearest(stream.rows), stream.rows, rtol=2.0**-23, atol=0)
        )

    def without(self, stream: Stream, places: range) -> Stream | None:
        return self.game.without(stream, places) if stream.experts - len(places) >= self.sizes[0] else None

    def misfit(self, stream: Stream) -> str | None:
        """Why the game cannot play this stream."""
        game, labels = self.game, stream.labels
        if game.sizes[0] == game.sizes[1] != stream.experts:
            return f"each {game.row_name} of this game has {game.sizes[0]} numbers, not {stream.experts}"
        if game.sizes[0] and not stream.experts:
            return f"the {game.row_name} needs at least one number"
        if len(stream) * self._answer_size(stream.experts) > MAX_ANSWERED:
            return f"the stream is too long: the answers may hold at most {MAX_ANSWERED:,} numbers in all"
        checks = [
            (game.row_name, game.rows, np.asarray(game.rows.holds(stream.rows).all(axis=1))[stream.index])
        ]
        if game.labels:
            checks.append(("label", game.labels, game.labels.holds(labels) | np.isnan(labels)))
        for name, allowed, accepted in checks:
            if not accepted.all():
                place = f"the {name} of round {accepted.argmin() + 1}"
                return f"{place} does not fit the {game.name} game, where it is {allowed}"
        if unknown := set(stream.setup) - game.setup:
            return f"the {game.name} game takes no {', '.join(sorted(unknown))}"
        if not isinstance(stream.setup.get("seed", 0), int):
            return "the seed must be a whole number"
        return game.misfit(stream)


def _inward(low: float, high: float) -> Interval:
    """The float32 numbers just inside the range."""
    ends = np.array([low, high], np.float32)
    outside = [low > float(ends[0]), high < float(ends[1])]
    inner_low, inner_high = np.where(outside, np.nextafter(ends, ends[::-1]), ends).tolist()
    return (inner_low, inner_high) if inner_low <= inner_high else (low, high)
