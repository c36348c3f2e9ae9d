"""A model's probabilities in Arb's ball arithmetic, and enclosures of a number of bits."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import arb, fmpq

from regretproof.inductors.network.functions import FUNCTIONS
from regretproof.inductors.network.models import Model, run

Number = Fraction | float


class Enclosure(NamedTuple):
    """lower <= the true value <= upper, as a matter of proof. Either end may be infinite."""

    lower: float
    upper: float

    @classmethod
    def between(cls, low: arb, high: arb) -> "Enclosure":
        """From the bottom of one ball to the top of another."""
        return cls(-round_up(-low), round_up(high))

    @classmethod
    def of_mass(cls, least: arb, most: arb) -> "Enclosure":
        """-log2 of a probability that lies between the two."""
        lower, upper = cls.between(-most.log_base(2), -least.log_base(2))
        return cls(math.inf if most.is_zero() else max(0.0, lower), upper)


def round_up(value: arb) -> float:
    """A float that is no less than anything in the ball."""
    if not value.is_finite():
        return math.inf
    nearest = float(value.upper())
    return nearest + 0.0 if arb(nearest) >= value.upper() else math.nextafter(nearest, math.inf)


def rational(number: Number) -> fmpq:
    """A float stands for the shortest decimal that rounds to it, so 0.1 is one tenth."""
    return fmpq(*Fraction(str(number) if isinstance(number, float) else number).as_integer_ratio())


def ball(number: Number) -> arb:
    return arb(rational(number))


def probabilities(model: Model, w: Sequence[arb], x: Sequence[Number]) -> list[arb]:
    """f(y | x, w) for each label y."""
    values = run(model.program, [*w, *map(ball, x)], ball, lambda name, t: FUNCTIONS[name].ball(t))
    z = [values[result] for result in model.program.results]
    if model.gives_probability:
        return [1 - z[0], z[0]]
    logits = z if len(z) > 1 else [arb(0), *z]
    others = [logits[:y] + logits[y + 1 :] for y in range(len(logits))]
    return [1 / (1 + sum((t - own).exp() for t in rest)) for own, rest in zip(logits, others, strict=True)]
