"""A small network with real weights, in exact arithmetic: the f of Bushnaq's Conjecture 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, pairwise

from regretproof.errors import InputError
from regretproof.inductors.arguments import whole


@dataclass(frozen=True)
class ReluNetwork:
    """Layers of ReLU units on `inputs` numbers from [0, 1], and then one linear unit z.

    The odds of label 1 are 1 + z if z >= 0, and 1 / (1 - z) if not: a sigmoid whose values are fractions.
    Weights lie between -`radius` and `radius`. They are listed unit by unit, each unit's bias first.
    """

    inputs: int
    hidden: tuple[int, ...] = ()
    radius: int = 2

    def __post_init__(self) -> None:
        for width in (self.inputs, *self.hidden):
            whole("the width of a layer", width, 1)
        if whole("the radius of the weights", self.radius, 1).bit_count() != 1:
            raise InputError(f"the radius of the weights must be a power of 2, not {self.radius}")

    @property
    def layers(self) -> list[tuple[int, int]]:
        """Each layer's numbers of inputs and of units."""
        return list(pairwise((self.inputs, *self.hidden, 1)))

    @property
    def size(self) -> int:
        """The number of weights."""
        return sum((inputs + 1) * units for inputs, units in self.layers)

    def check_weights(self, weights: Sequence[Fraction]) -> None:
        if len(weights) != self.size or any(abs(weight) > self.radius for weight in weights):
            raise InputError(f"the network needs {self.size} weights from -{self.radius} to {self.radius}")

    def check_input(self, x: Sequence[Fraction]) -> None:
        if len(x) != self.inputs or not all(0 <= value <= 1 for value in x):
            raise InputError(f"an input must be {self.inputs} numbers from 0 to 1")

    def probability(self, weights: Sequence[Fraction], x: Sequence[Fraction]) -> Fraction:
        """The probability of label 1."""
        self.check_weights(weights)
        self.check_input(x)
        unread, values = iter(weights), [*map(Fraction, x)]
        for inputs, units in self.layers:
            rows = [list(islice(unread, inputs + 1)) for _ in range(units)]
            sums = [bias + sum(w * v for w, v in zip(row, values, strict=True)) for bias, *row in rows]
            values = [max(total, Fraction(0)) for total in sums]
        return (1 + values[0]) / (2 + abs(sums[0]))
