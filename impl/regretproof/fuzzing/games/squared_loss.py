"""Squared loss with expert advice: the advice, the prediction and the label are numbers in [0, 1]."""

from fractions import Fraction
from typing import ClassVar

from regretproof.fuzzing.games.base import Range
from regretproof.fuzzing.games.experts import ExpertGame


class SquaredLoss(ExpertGame):
    name, theorem, unit = "squared-loss", "squared_loss", "squared error"
    defaults: ClassVar = {"eta": Fraction(1, 2)}
    labels = Range(0, 1)
