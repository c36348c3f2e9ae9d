"""The adversarial bandit: rewards that are fixed before play, and a bound on the expected regret."""

from fractions import Fraction
from functools import partial
from typing import Any, ClassVar

import numpy as np

from regretproof.evaluation.prefixes import Floats
from regretproof.fuzzing.games.bandits import BanditGame, rewards
from regretproof.fuzzing.games.base import Adversary
from regretproof.fuzzing.games.orders import ORDERS
from regretproof.fuzzing.streams import Stream


class Exp3(BanditGame):
    name, theorem, unit, in_expectation = "exp3", "exp3", "reward", True
    defaults: ClassVar = {"gamma": Fraction(1, 10)}
    answered: ClassVar = {"expected_total": 0}

    def adversaries(self) -> dict[str, Adversary]:
        return {name: partial(rewards, order) for name, order in ORDERS.items()}

    def score(self, stream: Stream, answers: Floats) -> dict[str, Any]:
        """The mean of each round's reward has the same expectation as the reward, and varies less."""
        chances = answers.clip(0)
        earned = np.einsum("ti,ti->t", chances, stream.rows[stream.index]) / chances.sum(axis=1)
        return {"expected_total": earned.cumsum()}

    def best_score(self, stream: Stream) -> dict[str, Any]:
        return {"expected_total": stream.rows.max(axis=1)[stream.index].cumsum()}

    def delayed(self, stream: Stream, rounds: int) -> Stream:
        """Rounds in which no arm pays change neither the regret nor its bound."""
        idle = Stream(
            np.zeros((1, stream.experts)), np.zeros(rounds, np.intp), np.zeros(rounds), stream.setup
        )
        return Stream.joined([idle, stream])
