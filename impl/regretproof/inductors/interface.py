"""What every inductor has in common."""

from collections.abc import Callable
from typing import Protocol, TypeVar

Bound = Callable[..., float]  # `stated.bound`, which an inductor may not import

Input = TypeVar("Input", contravariant=True)
Prediction = TypeVar("Prediction", covariant=True)


class Inductor(Protocol[Input, Prediction]):
    """Each round: predict from the input, then learn its label.

    A Bayesian inductor predicts one probability for each label; a voting one predicts a symbol.
    Labels and symbols are 0, 1, 2, ... An inductor that reads only past symbols takes None as input.
    """

    def predict(self, x: Input, /) -> Prediction: ...

    def update(self, x: Input, label: int, /) -> None: ...
