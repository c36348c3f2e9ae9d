"""What the games of prediction with expert advice share. A row holds each expert's advice."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from regretproof.evaluation.prefixes import Floats, Integers, Rows
from regretproof.fuzzing.games.base import Adversary, Game, Mask, Range, Rounding
from regretproof.fuzzing.games.segments import KINDS, Segment, sides_of
from regretproof.fuzzing.games.shapes import BAD, GOOD, SHAPES, Shape, cloned
from regretproof.fuzzing.streams import CONTRARY, Stream

if TYPE_CHECKING:
    from regretproof.fuzzing.drawing import Choices

_EXTREMES = (0.0, 1.0, 5e-324, 2.0**-53, 1 - 2.0**-53)
_CHUNK_CELLS = 2**16


class ExpertGame(Game):
    """Advice and predictions are numbers in [0, 1], unless a subclass says otherwise."""

    recorded: ClassVar = {"M": 0, "k": 0, "advice": 2, "label": 1}
    methods: ClassVar = {"predict": ["advice"], "update": ["advice", "label"]}
    size_name, row_name, answer_name = "n_experts", "advice", "a number in [0, 1]"
    simple_values: ClassVar[tuple[float, ...]] = (0, 1, 0.5, 0.25, 0.75, 0.1, 0.9, 0.01, 1e-6, 1e-12)
    sizes, rows = (2, 1000), Range(0, 1)
    labels: Range | None = Range(0, 1, step=1)

    def adversaries(self) -> dict[str, Adversary]:
        shaped = {name: partial(self._shaped, shape) for name, shape in SHAPES.items()}
        return {**shaped, "extremes": self._extremes}

    def finale(self, experts: int) -> int:
        """The rounds at the end of most streams in which one expert alone is right."""
        return 6 * experts.bit_length()

    def _shaped(self, shape: Shape, choose: "Choices", size: int, rounds: int) -> Stream:
        copies = cloned(choose, size) if size > 2 and choose.one_in(6) else np.arange(size)
        experts, rng = int(copies.max()) + 1, choose.generator()
        winner = choose.among([experts - 1, 0, experts - 1, int(rng.integers(experts))])
        loser = winner + choose.number(1, max(1, experts - 1))
        sides = choose.among(["ones", "zeros", "ones", "zeros", "random"])
        program = shape(choose, rounds, loser, winner)
        program.append(Segment("lead", self.finale(experts), 1.0, 0.0, loser if choose.one_in(8) else winner))
        parts = {
            segment: self._expanded(
                segment._replace(sides=sides) if segment.sides == "ones" else segment, experts, rng
            )
            for segment in dict.fromkeys(program)
            if segment.rounds
        }
        stream = Stream.joined([parts[segment] for segment in program if segment.rounds])
        return replace(stream, rows=stream.rows if experts == size else stream.rows[:, copies])

    def _expanded(self, segment: Segment, experts: int, rng: np.random.Generator) -> Stream:
        stream = self.rounds(*KINDS[segment.kind](segment, experts, rng), sides_of(segment, rng), rng)
        if self.labels and not self.labels.step:
            return replace(stream, labels=abs(stream.labels - segment.blur))
        return stream

    def _extremes(self, choose: "Choices", size: int, rounds: int) -> Stream:
        """A few short phases of any floats, the hardest among them."""
        from hypothesis import strategies as st

        def value(allowed: Range) -> float:
            if allowed.step:
                return choose.number(0, int(allowed.high))
            some = choose.among([GOOD, BAD, _EXTREMES, ()])
            return choose.among(some) if some else choose.draw(st.floats(0, 1))

        def label() -> float:
            return 0 if self.labels is None else CONTRARY if choose.one_in(3) else value(self.labels)

        return Stream.of(
            (
                choose.length(min(rounds, 30)),
                np.resize([value(self.rows) for _ in range(min(size, 5))], size).tolist(),
                label(),
            )
            for _ in range(choose.number(1, 6))
        )

    def ask(self, learner: Any, row: list[float]) -> Any:
        return learner.predict(row)

    def worst_label(self, row: list[float], answer: Any) -> float:
        return 1 if answer < 0.5 else 0

    def tell(self, learner: Any, row: list[float], label: float) -> None:
        learner.update(row, label)

    def valid(self, answers: Floats, errors: Floats) -> Mask:
        return (answers >= -errors) & (answers <= 1 + errors)

    def record(self, stream: Stream) -> dict[str, Any]:
        return {"M": stream.experts, "advice": Rows(stream.rows, stream.index), "label": stream.labels}

    def rounds(self, merit: Floats, index: Integers, sides: Floats, rng: np.random.Generator) -> Stream:
        """Rounds in which expert i gives `merit[index[t], i]` to the side that wins: 0, 1 or CONTRARY."""
        return Stream(np.concatenate([merit, 1 - merit]), index + len(merit) * (sides == 0), sides)

    def step(self) -> float:
        """The most that a log-weight moves in a round. A user's theorem may give eta any value."""
        return abs(float(self.parameters["eta"])) or 1.0

    def magnitudes(self, stream: Stream) -> Floats:
        return self.step() * super().magnitudes(stream)

    def favoured(self, stream: Stream, answers: Floats, rounding: Rounding) -> Floats:
        return _moved(answers, stream.labels, rounding.errors, underflow(stream, rounding))

    def allowance(self, stream: Stream, answers: Floats, rounding: Rounding) -> Floats:
        return np.cumsum(rounding.errors / self.step())

    def nearby(self, stream: Stream, answers: Floats, rounding: Rounding) -> Iterator[Floats]:
        yield self.favoured(stream, answers, rounding._replace(errors=2 * rounding.errors))
        yield from sideways(stream, answers, rounding)


def sideways(stream: Stream, answers: Floats, rounding: Rounding) -> Iterator[Floats]:
    """The answers moved away from the labels, down, and up: a user's theorem may favour any of these."""
    for goal in (np.where(stream.labels < answers, 1.0, 0.0), 0.0, 1.0):
        moved = _moved(answers, goal, rounding.errors, 0)
        # Only `favoured` may excuse a certain answer.
        yield np.where(answers >= 1, 1, moved)


def leaders(table: Floats, places: Integers, start: Floats | float = 0.0) -> tuple[Integers, Floats]:
    """For each horizon, the expert whose `start` plus losses `table[places[t]]` is least, and its loss."""
    step = max(1, _CHUNK_CELLS // table.shape[1])
    best, least, totals = np.empty(len(places), np.intp), np.empty(len(places)), np.zeros(table.shape[1])
    for first in range(0, len(places), step):
        some = slice(first, first + step)
        running = table[places[some]]
        running[0] += totals
        running.cumsum(axis=0, out=running)
        best[some] = (running + start if np.ndim(start) else running).argmin(axis=1)
        least[some], totals = running[np.arange(len(running)), best[some]], running[-1]
    return best, least


def labelled_rows(stream: Stream) -> tuple[Floats, Floats, Integers]:
    """The pairs of a row and a label that occur, and each round's place among them."""
    labels, which = np.unique(stream.labels, return_inverse=True)
    pairs, places = np.unique(stream.index * len(labels) + which, return_inverse=True)
    return stream.rows[pairs // len(labels)], labels[pairs % len(labels), None], places


def underflow(stream: Stream, rounding: Rounding) -> float:
    """The most that a weighted mean of the advice can lose to underflow."""
    return 2 * (2 + stream.experts) * rounding.tiniest


def _moved(answers: Floats, goals: Floats | float, errors: Floats, least: float) -> Floats:
    """The numbers nearest to the goals that the answers may stand for."""
    inside = np.clip(answers, 0, 1)
    reach = inside * errors + least
    return np.clip(goals, inside - reach, inside + reach)
