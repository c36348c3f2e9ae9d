"""What the games of prediction with expert advice share. A row holds each expert's advice."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from regretproof.evaluation.prefixes import Floats, Integers, Rows
from regretproof.fuzzing.games.base import Game, Mask, Range, Rounding
from regretproof.fuzzing.streams import Stream


class ExpertGame(Game):
    """Advice and predictions are numbers in [0, 1], unless a subclass says otherwise."""

    recorded: ClassVar = {"M": 0, "k": 0, "advice": 2, "label": 1}
    methods: ClassVar = {"predict": ["advice"], "update": ["advice", "label"]}
    size_name, row_name, answer_name = "n_experts", "advice", "a number in [0, 1]"
    sizes, rows = (2, 1000), Range(0, 1)
    labels: Range | None = Range(0, 1, step=1)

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


def underflow(stream: Stream, rounding: Rounding) -> float:
    """The most that a weighted mean of the advice can lose to underflow."""
    return 2 * (2 + stream.experts) * rounding.tiniest


def _moved(answers: Floats, goals: Floats | float, errors: Floats, least: float) -> Floats:
    """The numbers nearest to the goals that the answers may stand for."""
    inside = np.clip(answers, 0, 1)
    reach = inside * errors + least
    return np.clip(goals, inside - reach, inside + reach)
