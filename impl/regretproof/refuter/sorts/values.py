"""What the search asks of the values of a sort."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from random import Random
from typing import Any, NamedTuple

from regretproof.evaluation.values import Value
from regretproof.evaluation.witnesses.written import Written
from regretproof.refuter.plans.clauses import Rule


class DrawScale(NamedTuple):
    """Makes a whole sample regular or extreme, as counterexamples are."""

    size: int  # of a typical range
    spread: float  # of the logarithm of a magnitude
    negative: float  # the chance of a negative sign where either will do
    is_round: bool
    entries: int | None = None  # if set, nothing is drawn: a function wants this value, and a plain number 1
    digits: int = 0  # if set, a value at a bound is rounded inwards to so many digits


class Role(Enum):
    """What a value is drawn for."""

    FREE = auto()
    ROUND = auto()
    EXTREME = auto()  # at an end of its bounds
    SIZE = auto()  # the end of a range
    ENTRY = auto()  # a whole value of a function
    SWITCH = auto()  # picks a side of an `or`


class Bounds(NamedTuple):
    """With the rules that set them."""

    low: float = -math.inf
    high: float = math.inf
    floor: Rule | None = None
    ceiling: Rule | None = None


class Values(ABC):
    """A value that is drawn or moved is only wanted: `fitted` then brings it within the rules' bounds."""

    unread: Written = "0"  # the text of a function that nothing reads
    is_index = False  # whether a function of such an argument is written as a list
    own_bounds = Bounds()

    @abstractmethod
    def drawn(self, random: Random, scale: DrawScale, role: Role, bounds: Bounds) -> Any: ...

    @abstractmethod
    def moved(self, random: Random, value: Any, reals: Sequence[float]) -> Any:
        """`reals` are the sample's other real values."""

    @abstractmethod
    def complexity(self, value: Any) -> float:
        """0 for the simplest value."""

    @abstractmethod
    def near(self, value: Any) -> Iterable[Any]:
        """The values to try in its place when a sample is shrunk."""

    @abstractmethod
    def text(self, value: Value) -> Written:
        """Of an exact value, in the syntax of a .thm file."""

    def fitted(self, wanted: Any, bounds: Bounds, digits: int) -> tuple[Any, Rule | None]:
        """The value, and the rule whose bound it equals, if any."""
        return wanted, None

    def at_bound(self, bound: Any, op: str) -> Any:
        """The value nearest to the bound that stands in this relation to it."""
        return bound

    def exact(self, value: Any) -> Value:
        return value

    def onward(self, old: Any, new: Any) -> Any:
        """A longer step the same way; None if there is none."""
        return None

    def standing_for_all(self, extent: int, depth: int) -> Sequence[Any]:
        """Where a claim about all of an infinite sort is tried, under so many real variables."""
        raise NotImplementedError

    def shared(self, argument: Any, extent: int) -> Any:
        """The argument at which a function that is followed for ever keeps its value for this one."""
        return argument


LARGEST_MOVED = 10**30


def further(old: float, new: float) -> float | None:
    """Twice the step from `old` to `new`: as a ratio if it is large, else as a difference."""
    if not abs(new) < LARGEST_MOVED:
        return None
    is_ratio = old * new > 0 and not 0.8 < new / old < 1.25
    return float(new * (new / old) ** 1.5) if is_ratio else new + 2 * (new - old)
