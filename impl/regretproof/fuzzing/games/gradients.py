"""What the games of convex optimisation share. A row is a gradient, which follows the learner's point."""

from dataclasses import replace
from functools import partial
from operator import mul
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from regretproof.evaluation.prefixes import Floats, Integers, Rows
from regretproof.fuzzing.games.base import Adversary, Game, Mask, Range
from regretproof.fuzzing.games.orders import ORDERS, Order
from regretproof.fuzzing.streams import CONTRARY, Stream

if TYPE_CHECKING:
    from regretproof.fuzzing.drawing import Choices

# None is smaller, since optimisers add about 1e-8 to a sum of squares so as not to divide by 0.
_SIZES = (1, 0.5, 1, 0.25, 0.1, 1, 2**-6, 0.75, 2**-9, 2**-12, 0)
_TURNED = -1  # as a label: the gradient is the row's negative


class GradientGame(Game):
    size_name, row_name = "dim", "gradient"
    recorded: ClassVar = {"D": 0, "g": 2, "u": 1}
    answered: ClassVar = {"x": 2}
    chosen = frozenset({"u"})
    methods: ClassVar = {"point": [], "update": ["gradient"]}
    simple_values = (0, 1, -1, 0.5, -0.5, 0.25, -0.25, 0.1, -0.1)
    sizes, rows = (1, 130), Range(-1, 1)

    def adversaries(self) -> dict[str, Adversary]:
        ordered = {name: partial(_ordered, order) for name, order in ORDERS.items()}
        return {"uphill": _uphill, "lopsided": _lopsided, **ordered, "noise": _noise}

    def ask(self, learner: Any, row: list[float]) -> Any:
        return learner.point()

    def worst_label(self, row: list[float], answer: Any) -> float:
        return _TURNED if sum(map(mul, row, answer)) < 0 else 0

    def tell(self, learner: Any, row: list[float], label: float) -> None:
        learner.update([-entry for entry in row] if label == _TURNED else row)

    def frozen(self, stream: Stream) -> Stream:
        if not (is_turned := stream.labels == _TURNED).any():
            return stream
        rows, index = (
            np.concatenate([stream.rows, 0 - stream.rows]),
            stream.index + len(stream.rows) * is_turned,
        )
        return replace(stream, rows=rows, index=index, labels=np.zeros(len(stream)))

    def plain_answer(self, stream: Stream) -> Floats:
        return np.zeros(stream.experts)

    def valid(self, answers: Floats, errors: Floats) -> Mask:
        return np.asarray(np.isfinite(answers).all(axis=1))

    def record(self, stream: Stream) -> dict[str, Any]:
        return {"D": stream.experts, "g": Rows(stream.rows, stream.index)}


def running_sums(rows: Floats, stream: Stream) -> Floats:
    """For each horizon, the sum of the rows so far."""
    return rows[stream.index].cumsum(axis=0)


def _spread(choose: "Choices", steps: Floats, dim: int) -> Floats:
    """A row for each step along one direction: an axis, a diagonal, or one of very uneven scales."""
    rng, kind = choose.generator(), choose.among(["axis", "diagonal", "uneven", "own axes"])
    direction = rng.choice([-1.0, 1.0], dim)
    if kind == "axis":
        direction *= np.arange(dim) == choose.among([dim - 1, 0, int(rng.integers(dim))])
    if kind == "uneven" and dim > 1:
        direction *= rng.choice([1, 2**-4, 2**-8], dim)
    rows = np.outer(steps, direction)
    if kind == "own axes":
        rows *= np.arange(dim) % len(steps) == np.arange(len(steps))[:, None] % dim
    return np.asarray(np.where(rows == 0, 0, np.sign(rows) * np.maximum(abs(rows), 2**-12)))


def _stream(rows: Floats, index: Integers, label: float = 0) -> Stream:
    return Stream(rows, index, np.full(len(index), label, float))


def _ordered(order: Order, choose: "Choices", dim: int, rounds: int) -> Stream:
    """Gradients of a few sizes, whose signs mostly alternate."""
    sizes = [choose.among(_SIZES) for _ in range(choose.among([2, 2, 3, 4]))]
    steps = np.array([size * (-1) ** place * choose.among([1, 1, 1, -1]) for place, size in enumerate(sizes)])
    return _stream(_spread(choose, steps, dim), order(choose, len(steps), rounds))


def _uphill(choose: "Choices", dim: int, rounds: int) -> Stream:
    """Each gradient takes the sign that costs the learner most."""
    stream = _ordered(choose.among([ORDERS["constant"], *ORDERS.values()]), choose, dim, rounds)
    return _stream(stream.rows, stream.index, CONTRARY)


def _lopsided(choose: "Choices", dim: int, rounds: int) -> Stream:
    """One large step against several small ones, which together are a little more or less."""
    count = 1 + choose.length(max(2, min(rounds // 8, 200)))
    small = min(1, choose.among([0.5, 0.8, 1.25, 2, 0.2]) / count)
    steps = np.array([1, -small]) * choose.among([1, 1, 2**-4])
    return _stream(_spread(choose, steps, dim), np.minimum(np.arange(rounds) % (count + 1), 1))


def _noise(choose: "Choices", dim: int, rounds: int) -> Stream:
    rng, count = choose.generator(), min(rounds, 64)
    drift = choose.among([0, 0.1, 0.5]) * rng.choice([-1, 1], dim)
    rows = np.clip(rng.uniform(-1, 1, (count, dim)) + drift, -1, 1).round(3)
    return _stream(
        rows * (rng.random((count, dim)) < choose.among([1, 0.2])), rng.integers(count, size=rounds)
    )
