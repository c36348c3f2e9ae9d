"""Weighted random picks."""

from collections.abc import Mapping
from random import Random
from typing import Generic, TypeVar

_Option = TypeVar("_Option")


class Mix(Generic[_Option]):
    """Options, each with a whole number that says how often it is picked."""

    def __init__(self, weights: Mapping[_Option, int]) -> None:
        self._options = [option for option, weight in weights.items() for _ in range(weight)]

    def pick(self, random: Random) -> _Option:
        return self._options[int(random.random() * len(self._options))]


def step(random: Random) -> float:
    """Of either sign: mostly about 1, and now and then down to a thousandth."""
    return random.gauss(0, 1) * 10 ** (0.5 - 4 * random.random() ** 2)
