"""Hedge: the learner spreads a unit stake over the experts, and only then sees the row of their costs."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np

from regretproof.evaluation.prefixes import Floats, Integers, Rows
from regretproof.fuzzing.games.base import Game, Mask, Rounding, is_distribution
from regretproof.fuzzing.games.experts import ExpertGame, leaders
from regretproof.fuzzing.streams import Stream


class Hedge(ExpertGame):
    name, theorem, unit = "hedge", "hedge", "cost"
    row_name, answer_name = "cost", "a list of stakes that sum to 1"
    defaults: ClassVar = {"eta": Fraction(1, 2)}
    recorded: ClassVar = {"M": 0, "k": 0, "cost": 2}
    answered: ClassVar = {"prediction": 2}
    methods: ClassVar = {"predict": [], "update": ["costs"]}
    labels = None

    def ask(self, learner: Any, row: list[float]) -> Any:
        return learner.predict()

    def tell(self, learner: Any, row: list[float], label: float) -> None:
        learner.update(row)

    def plain_answer(self, stream: Stream) -> Floats:
        return np.full(stream.experts, 1 / stream.experts)

    def valid(self, answers: Floats, errors: Floats) -> Mask:
        return is_distribution(answers, errors)

    def record(self, stream: Stream) -> dict[str, Any]:
        return {"M": stream.experts, "cost": Rows(stream.rows, stream.index)}

    def hindsight(self, stream: Stream) -> dict[str, Any]:
        k, loss = leaders(stream.rows, stream.index)
        return {"k": k, "expert_loss": loss}

    def rounds(self, merit: Floats, index: Integers, sides: Floats, rng: np.random.Generator) -> Stream:
        return Stream(1 - merit, index, np.zeros(len(index)))

    def favoured(self, stream: Stream, answers: Floats, rounding: Rounding) -> Floats:
        return answers

    def allowance(self, stream: Stream, answers: Floats, rounding: Rounding) -> Floats:
        # The stakes are scored as they are, so their own error is allowed here too.
        return np.cumsum(rounding.errors * (1 + 1 / self.step()))

    def nearby(self, stream: Stream, answers: Floats, rounding: Rounding) -> Iterator[Floats]:
        return Game.nearby(self, stream, answers, rounding)
