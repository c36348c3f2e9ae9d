"""Squared loss with expert advice: the advice, the prediction and the label are numbers in [0, 1]."""

from fractions import Fraction
from typing import Any, ClassVar

from regretproof.fuzzing.games.base import Range
from regretproof.fuzzing.games.experts import ExpertGame, labelled_rows, leaders
from regretproof.fuzzing.streams import Stream


class SquaredLoss(ExpertGame):
    name, theorem, unit = "squared-loss", "squared_loss", "squared error"
    defaults: ClassVar = {"eta": Fraction(1, 2)}
    labels = Range(0, 1)

    def hindsight(self, stream: Stream) -> dict[str, Any]:
        rows, labels, places = labelled_rows(stream)
        k, loss = leaders((rows - labels) ** 2, places)
        return {"k": k, "expert_loss": loss}
