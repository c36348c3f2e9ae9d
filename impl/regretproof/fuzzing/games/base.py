"""What a game provides: its round, its record, and what rounding can do to an answer."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from regretproof.evaluation.prefixes import Floats
from regretproof.fuzzing.streams import Stream

Mask = NDArray[np.bool_]
# Roundings in one round of a careful learner, each as large as its largest stored number; 8 would do.
ROUNDINGS = 32


class Range(NamedTuple):
    """The numbers from `low` to `high`; with a `step`, only `low` and each step from there."""

    low: float
    high: float
    step: int = 0

    def holds(self, values: Floats) -> Mask:
        inside = (values >= self.low) & (values <= self.high)
        with np.errstate(invalid="ignore"):
            return inside & ((values - self.low) % self.step == 0) if self.step else inside

    def __str__(self) -> str:
        if self.step and self.high - self.low == self.step:
            return f"{self.low:g} or {self.high:g}"
        return f"a {'whole ' if self.step else ''}number from {self.low:g} to {self.high:g}"


class Rounding(NamedTuple):
    """A learner's floats."""

    unit: float  # the largest relative error of one operation
    tiniest: float
    errors: Floats  # for each round, the relative error that its answer may have


class Game:
    """In each round the game has a row of numbers, and may have a label. It asks the learner for an answer,
    and then tells it the outcome. A theorem reads the run under the names in `recorded` and `answered`."""

    name: ClassVar[str]
    theorem: ClassVar[str]  # the game's own bound
    unit: ClassVar[str] = "loss"
    defaults: ClassVar[Mapping[str, Fraction]] = {}
    # Each name with its number of indices. T is always the horizon, and k each place of a row in turn.
    recorded: ClassVar[Mapping[str, int]] = {}
    answered: ClassVar[Mapping[str, int]] = {"prediction": 1}
    whole: ClassVar[frozenset[str]] = frozenset()  # the names whose values are whole numbers
    # The names that `record` chooses in hindsight, so that a prefix of the stream may have other values.
    chosen: ClassVar[frozenset[str]] = frozenset()
    methods: ClassVar[Mapping[str, list[str]]] = {}  # of the learner, with their arguments
    size_name: ClassVar[str] = "size"  # the factory's argument
    row_name: ClassVar[str] = "move"
    answer_name: ClassVar[str] = "a number"
    simple_values: ClassVar[tuple[float, ...]] = (0, 1, 0.5, 0.25, 0.75, 0.1, 0.9, 0.01, 1e-6, 1e-12)
    sizes = (1, 1)  # the fewest and the most numbers in a row, unless the user says otherwise
    rows = Range(-1e100, 1e100)
    labels: Range | None = None

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        self.parameters = {**self.defaults, **parameters}

    # The round. These run in the learner's process.

    def start(self, factory: Callable[..., Any], stream: Stream) -> Any:
        return factory(stream.experts, **stream.setup)

    def ask(self, learner: Any, row: list[float]) -> Any:
        raise NotImplementedError

    def worst_label(self, row: list[float], answer: Any) -> float:
        """Stands in for a label that is NaN."""
        return 0

    def tell(self, learner: Any, row: list[float], label: float) -> None:
        raise NotImplementedError

    # The record.

    def plain_answer(self, stream: Stream) -> Floats:
        """A valid answer on which any sensible bound has a value. Every answer has its shape."""
        return np.array(0.5)

    def valid(self, answers: Floats, errors: Floats) -> Mask:
        return np.asarray(~np.isnan(answers).reshape(len(errors), -1).any(axis=1))

    def record(self, stream: Stream) -> dict[str, Any]:
        """The values of the names in `recorded`."""
        return {}

    def score(self, stream: Stream, answers: Floats) -> dict[str, Any]:
        """The values of the names in `answered`."""
        return {"prediction": answers}

    # Rounding. docs/rounding.md derives what the bundled games allow.

    def magnitudes(self, stream: Stream) -> Floats:
        """After each round, a bound on the size of the numbers that a learner stores."""
        return np.arange(1.0, len(stream) + 1)

    def rounding(self, stream: Stream, precision: str) -> Rounding:
        floats = np.finfo(precision)
        unit = float(floats.eps) / 2
        errors = ROUNDINGS * unit * (stream.experts + self.magnitudes(stream))
        return Rounding(unit, float(floats.smallest_subnormal), errors)

    def favoured(self, stream: Stream, answers: Floats, rounding: Rounding) -> Floats:
        """The answers within rounding of the learner's that are best for the game's own bound."""
        return answers

    def allowance(self, stream: Stream, answers: Floats, rounding: Rounding) -> Floats:
        """For each horizon, what rounding may add to the left side of the game's own bound."""
        return np.zeros(len(stream))

    def nearby(self, stream: Stream, answers: Floats, rounding: Rounding) -> Iterator[Floats]:
        """Answers within rounding of the learner's. A user's theorem is broken only if all break it."""
        if self.whole.isdisjoint(self.answered):
            errors = rounding.errors.reshape(-1, *[1] * (answers.ndim - 1))
            yield from (answers * (1 - errors), answers * (1 + errors))
