"""What the bandit games share. The learner is told only what the arm that it pulls has paid.

An answer is a chance for each arm, and a NaN label is the arm that is drawn by those chances.
"""

import random
from bisect import bisect
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats, Rows
from regretproof.fuzzing.games.base import Game, Mask, Range, is_distribution
from regretproof.fuzzing.games.orders import Order
from regretproof.fuzzing.streams import CONTRARY, Stream

if TYPE_CHECKING:
    from regretproof.fuzzing.drawing import Choices


class BanditGame(Game):
    size_name, row_name = "n_arms", "reward"
    answer_name = "an arm from 0 to n_arms - 1 for choose(), or a distribution for probabilities()"
    recorded: ClassVar = {"K": 0, "reward": 2}
    methods: ClassVar = {"update": ["arm", "reward"]}
    setup = frozenset({"seed"})
    simple_values = (0, 1, 0.5)
    sizes, rows = (2, 17), Range(0, 1)

    def start(self, factory: Callable[..., Any], stream: Stream) -> Any:
        learner = factory(stream.experts)
        self.uniform = random.Random(stream.setup.get("seed", 0)).random
        self._chooses = not callable(getattr(learner, "probabilities", None))
        if self._chooses and not hasattr(learner, "choose"):
            raise InputError(
                f"the learner, of type {type(learner).__name__}, has no probabilities or choose method; "
                f"the {self.name} game needs one of them"
            )
        return learner

    def ask(self, learner: Any, row: list[float]) -> Any:
        if not self._chooses:
            return learner.probabilities()
        arm = learner.choose()
        if type(arm) is not int and hasattr(arm, "__index__"):
            arm = int(arm)
        if type(arm) is int and 0 <= arm < len(row):
            return _certain(arm, len(row))
        # Anything else is invalid, and a list must not pass for chances.
        return repr(arm) if hasattr(arm, "__len__") else arm

    def worst_label(self, row: list[float], answer: Any) -> float:
        if self._chooses:
            return int(answer.index(1))
        totals = [*accumulate(answer)]
        return min(bisect(totals, self.uniform() * totals[-1]), len(row) - 1)

    def tell(self, learner: Any, row: list[float], label: float) -> None:
        learner.update(label, row[int(label)])

    def plain_answer(self, stream: Stream) -> Floats:
        return np.full(stream.experts, 1 / stream.experts)

    def valid(self, answers: Floats, errors: Floats) -> Mask:
        return is_distribution(answers, errors)

    def record(self, stream: Stream) -> dict[str, Any]:
        return {"K": stream.experts, "reward": Rows(stream.rows, stream.index)}


@cache
def _certain(arm: int, arms: int) -> tuple[float, ...]:
    return tuple(1.0 if other == arm else 0.0 for other in range(arms))


def rewards(order: Order, choose: "Choices", arms: int, rounds: int) -> Stream:
    """In each move one arm pays more than the rest, or less; or all pay alike; or each pays by chance."""
    rng, count = choose.generator(), choose.among([2, 2, 3, min(arms, 8)])
    good = choose.among([1, 1, 1, 0.9, 0.5, 0.1])
    rows = np.full((count, arms), good * choose.among([0, 0, 0, 0.5, 0.1]), float)
    first = choose.among([arms - 1, 0, int(rng.integers(arms))])
    rows[np.arange(count), (first + np.arange(count)) % arms] = good
    kind = choose.among(["leaders", "leaders", "leaders", "alike", "laggards", "coins"])
    index = order(choose, count, rounds)
    if kind == "alike":
        rows[choose.number(0, 1)] = choose.among([0, 1, 0.5])
    if kind == "laggards":
        rows = 1 - rows
    if kind == "coins":
        means = np.repeat(0.1 + 0.8 * rows, 16, axis=0)
        rows, index = (
            (rng.random(means.shape) < means).astype(float),
            16 * index + rng.integers(16, size=rounds),
        )
    return Stream(rows, index, np.full(rounds, CONTRARY), {"seed": choose.number(0, 255)})
