"""The stochastic bandit. A row holds each arm's mean, and the arm that is pulled pays 1 with that chance."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from regretproof.fuzzing.games.base import Adversary
from regretproof.fuzzing.games.exp3 import Exp3
from regretproof.fuzzing.streams import CONTRARY, Stream

if TYPE_CHECKING:
    from regretproof.fuzzing.drawing import Choices


class UCB1(Exp3):
    name, theorem, row_name = "ucb1", "ucb1", "mean"
    defaults: ClassVar = {}
    recorded: ClassVar = {"K": 0, "mean": 1}

    def adversaries(self) -> dict[str, Adversary]:
        return {"one-best": _one_best, "any-means": _any_means}

    def misfit(self, stream: Stream) -> str | None:
        if len(stream.tidied().rows) > 1:
            return "in the ucb1 game each round holds the arms' means, which must not change"
        return None

    def tell(self, learner: Any, row: list[float], label: float) -> None:
        learner.update(label, 1.0 if self.uniform() < row[int(label)] else 0.0)

    def record(self, stream: Stream) -> dict[str, Any]:
        return {"K": stream.experts, "mean": stream.rows[stream.index[0]]}

    def delayed(self, stream: Stream, rounds: int) -> Stream:
        """The payouts are drawn afresh in each run, which is all the chance that this bound averages over."""
        return stream


def _stream(choose: "Choices", means: Any, rounds: int) -> Stream:
    setup = {"seed": choose.number(0, 255)}
    return Stream(np.array([means], float), np.zeros(rounds, np.intp), np.full(rounds, CONTRARY), setup)


def _one_best(choose: "Choices", arms: int, rounds: int) -> Stream:
    best = choose.among([1, 0.5, 0.9, 0.7, 0.6, 0.3])
    means = np.full(arms, round(best * choose.among([0, 0.5, 0.3, 0.6, 0.8]), 3), float)
    means[choose.among([arms - 1, 0, arms // 2])] = best
    return _stream(choose, means, rounds)


def _any_means(choose: "Choices", arms: int, rounds: int) -> Stream:
    return _stream(choose, choose.generator().integers(11, size=arms) / 10, rounds)
