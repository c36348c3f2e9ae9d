"""The step of Exp3's proof that holds on every run. The label is the arm that is pulled."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats
from regretproof.fuzzing.games.bandits import BanditGame, rewards
from regretproof.fuzzing.games.base import Adversary, Range, Rounding
from regretproof.fuzzing.games.orders import ORDERS, Order
from regretproof.fuzzing.streams import MAX_EXPERTS, Stream

if TYPE_CHECKING:
    from regretproof.fuzzing.drawing import Choices


class Exp3Pathwise(BanditGame):
    name, theorem, unit, answer_name = (
        "exp3-pathwise",
        "exp3_pathwise",
        "reward",
        "a distribution on the arms",
    )
    defaults: ClassVar = {"gamma": Fraction(1, 10)}
    recorded: ClassVar = {**BanditGame.recorded, "k": 0, "arm": 1}
    answered: ClassVar = {"prediction": 2}
    whole = frozenset({"arm"})
    methods: ClassVar = {"probabilities": [], **BanditGame.methods}
    labels = Range(0, MAX_EXPERTS, step=1)

    def adversaries(self) -> dict[str, Adversary]:
        return {name: partial(_pulls, order) for name, order in ORDERS.items()}

    def misfit(self, stream: Stream) -> str | None:
        if (is_outside := stream.labels >= stream.experts).any():
            return f"the label of round {is_outside.argmax() + 1} is no arm from 0 to {stream.experts - 1}"
        return None

    def start(self, factory: Callable[..., Any], stream: Stream) -> Any:
        learner = super().start(factory, stream)
        if self._chooses:
            raise InputError(
                "exp3-pathwise needs a probabilities method; with only choose, give --bound exp3"
            )
        return learner

    def without(self, stream: Stream, places: range) -> Stream | None:
        arms = stream.labels
        if ((arms >= places.start) & (arms < places.stop)).any():
            return None
        smaller = replace(stream, labels=np.where(arms >= places.stop, arms - len(places), arms))
        return super().without(smaller, places)

    def record(self, stream: Stream) -> dict[str, Any]:
        return {**super().record(stream), "arm": stream.labels}

    def allowance(self, stream: Stream, answers: Floats, rounding: Rounding) -> Floats:
        """An estimate is at most K / gamma, and so is what a log-weight's error is multiplied by."""
        return np.cumsum(2 * rounding.errors * stream.experts / float(self.parameters["gamma"]))


def _pulls(order: Order, choose: "Choices", arms: int, rounds: int) -> Stream:
    """Exp3 may pull any arm in any round, so the adversary may choose the arms too."""
    stream = rewards(order, choose, arms, rounds)
    kind = choose.among(["drawn", "best", "drawn", "ordered"])
    if kind == "best":
        return replace(stream, labels=stream.rows.argmax(axis=1)[stream.index].astype(float))
    if kind == "ordered":
        return replace(stream, labels=choose.among([*ORDERS.values()])(choose, arms, rounds).astype(float))
    return stream
