"""What a game provides: its adversaries, its round, its record, and what rounding can do to an answer."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats, Rows
from regretproof.fuzzing.games.orders import ORDERS, Order
from regretproof.fuzzing.streams import Stream

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from regretproof.fuzzing.drawing import Choices

Mask = NDArray[np.bool_]
Adversary = Callable[["Choices", int, int], Stream]  # from the size of a row and the number of rounds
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


def whole_parameter(name: str, value: Any) -> int:
    if value % 1:
        raise InputError(f"{name} must be a whole number, not {value}")
    return int(value)


class Game:
    """In each round the game has a row of numbers, and may have a label. It asks the learner for an answer,
    and then tells it the outcome. A theorem reads the run under the names in `recorded` and `answered`."""

    name: ClassVar[str]
    theorem: ClassVar[str]  # of a bundled game, its own bound in spec/
    unit: ClassVar[str] = "loss"
    defaults: ClassVar[Mapping[str, Fraction]] = {}
    # Each name with its number of indices. T is always the horizon, and k each place of a row in turn.
    recorded: ClassVar[Mapping[str, int]] = {"move": 2}
    answered: ClassVar[Mapping[str, int]] = {"prediction": 1}
    whole: ClassVar[frozenset[str]] = frozenset()  # the names whose values are whole numbers
    # The names that `comparator` chooses in hindsight, so that a prefix of the stream may have other values.
    chosen: ClassVar[frozenset[str]] = frozenset()
    setup: ClassVar[frozenset[str]] = frozenset()  # what a stream may hold besides its rounds
    in_expectation: ClassVar[bool] = False  # then `score` gives samples, at each horizon
    methods: ClassVar[Mapping[str, list[str]]] = {}  # of the learner, with their arguments
    size_name: ClassVar[str] = "size"  # the factory's argument
    row_name: ClassVar[str] = "move"
    answer_name: ClassVar[str] = "a number"
    simple_values: ClassVar[tuple[float, ...]] = ()  # that shrinking may put anywhere in a row
    sizes = (1, 1)  # the fewest and the most numbers in a row, unless the user says otherwise
    rows = Range(-1e100, 1e100)
    labels: Range | None = None

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            cls.name = cls.__name__

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        self.parameters = {**self.defaults, **parameters}

    # The adversary.

    def moves(self, size: int) -> "SearchStrategy[Any]":
        """One round's row of `size` numbers, or one number. With labels, a pair of that and a label."""
        raise NotImplementedError

    def adversaries(self) -> dict[str, Adversary]:
        """By name, the most telling first. By default they play a few `moves` in many orders."""
        return {name: partial(self._ordered_moves, order) for name, order in ORDERS.items()}

    def _ordered_moves(self, order: Order, choose: "Choices", size: int, rounds: int) -> Stream:
        moves = [choose.draw(self.moves(size)) for _ in range(choose.among([2, 3, 2, 5, 24]))]
        rows, labels = zip(*moves, strict=True) if self.labels else (moves, [0] * len(moves))
        table, index = np.array(rows, float).reshape(len(moves), -1), order(choose, len(moves), rounds)
        if order is ORDERS["sweep"]:
            index = np.argsort(table.sum(axis=1))[index]
        return Stream(table, index, np.array(labels, float)[index])

    def misfit(self, stream: Stream) -> str | None:
        """Why a stream cannot be played, although its rows and labels are in range."""
        return None

    def without(self, stream: Stream, places: range) -> Stream | None:
        """A simpler stream, whose rows lack these places."""
        if type(self).moves is not Game.moves:
            return None  # a part of a move, such as of a distribution, need not be a move
        return replace(stream, rows=np.delete(stream.rows, places, axis=1))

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

    def frozen(self, stream: Stream) -> Stream:
        """The stream as a witness keeps it, once its NaN labels have been played."""
        return stream

    def plain_answer(self, stream: Stream) -> Floats:
        """A valid answer on which any sensible bound has a value. Every answer has its shape."""
        return np.array(0.5)

    def valid(self, answers: Floats, errors: Floats) -> Mask:
        return np.asarray(~np.isnan(answers).reshape(len(errors), -1).any(axis=1))

    def record(self, stream: Stream) -> dict[str, Any]:
        """The values of the names in `recorded`, except k and those that are `chosen`."""
        return {"move": Rows(stream.rows, stream.index)}

    def comparator(self, stream: Stream) -> dict[str, Any]:
        """The values of the `chosen` names that leave the least room on the whole stream."""
        return {}

    def hindsight(self, stream: Stream) -> dict[str, Any] | None:
        """A quick way to screen the game's own bound: for each horizon, the values that its names have with
        the best comparator. They are infinite where none meets the hypotheses. No verdict rests on them."""
        return None

    def score(self, stream: Stream, answers: Floats) -> dict[str, Any]:
        """The values of the names in `answered`."""
        return dict.fromkeys(self.answered, answers)

    def best_score(self, stream: Stream) -> dict[str, Any]:
        """In expectation: the largest sample that `score` can give."""
        raise NotImplementedError

    def delayed(self, stream: Stream, rounds: int) -> Stream:
        """In expectation: the stream after this many idle rounds, if those leave its bound as it is."""
        return stream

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
        errors = rounding.errors.reshape(-1, *[1] * (answers.ndim - 1))
        # A whole number may be a symbol, which rounding does not touch.
        errors = np.where(answers == np.floor(answers), 0, errors)
        if errors.any():
            yield from (answers * (1 - errors), answers * (1 + errors))


def is_distribution(answers: Floats, errors: Floats) -> Mask:
    return np.asarray((answers.min(axis=1) >= -errors) & (abs(answers.sum(axis=1) - 1) <= errors))
