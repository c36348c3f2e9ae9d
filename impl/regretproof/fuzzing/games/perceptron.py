"""Linear classification. A row is a point, and the comparator is the separator of widest margin."""

import math
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from regretproof.evaluation.prefixes import Floats, Integers, Rows
from regretproof.fuzzing.games.base import Adversary, Game, Mask, Range, Rounding
from regretproof.fuzzing.streams import CONTRARY, Stream

if TYPE_CHECKING:
    from regretproof.fuzzing.drawing import Choices

_LAYOUTS = ("pair", "axes", "cloud", "band", "wedge")
_ORDERS = ("cycle", "random", "runs", "late")


class Perceptron(Game):
    name, theorem, unit = "perceptron", "perceptron", "mistakes"
    size_name, row_name, answer_name = "dimension", "point", "1 or -1"
    defaults: ClassVar = {"intercept": Fraction(0)}
    recorded: ClassVar = {"D": 0, "x": 2, "label": 1, "u": 1, "radius": 0, "margin": 0}
    whole, chosen = frozenset({"label", "prediction"}), frozenset({"u", "radius", "margin"})
    methods: ClassVar = {"predict": ["x"], "update": ["x", "label"]}
    simple_values = (0, 1, -1, 0.5, -0.5, 0.25, -0.25, 2, -2)
    sizes, labels = (1, 1000), Range(-1, 1, step=2)

    def adversaries(self) -> dict[str, Adversary]:
        return {
            f"{layout}-{order}": partial(self._separable, layout, order)
            for order in _ORDERS
            for layout in _LAYOUTS
        }

    def _separable(self, layout: str, order: str, choose: "Choices", dimension: int, rounds: int) -> Stream:
        """Coordinates are small whole numbers times a power of two, so a perceptron's arithmetic is exact."""
        unit = 2.0 ** choose.among([0, 0, -3, -3, 3, -8, 12, choose.number(-10, 14)])
        if (layout, order) == ("axes", "cycle"):
            # Any labelling of the axes is separable, so the learner can be wrong on each: the bound is tight.
            count = min(dimension, rounds)
            return Stream(np.eye(count, dimension) * unit, np.arange(count), np.full(count, CONTRARY))
        rng = choose.generator()
        u = rng.choice([-1, 1], dimension)
        rows = _points(layout, u, choose.among([1, 1, 2, 4, 10, 16]), rng)
        labels = np.sign(rows @ u).astype(float)
        if self.parameters["intercept"] and choose.one_in(2):
            rows = rows + rng.integers(-2, 3, dimension)
        index = _ordered(order, len(rows), rounds, rng)
        return Stream(np.asarray(rows * unit, float), index, labels[index])

    def ask(self, learner: Any, row: list[float]) -> Any:
        return learner.predict(row)

    def worst_label(self, row: list[float], answer: Any) -> float:
        return -1 if answer > 0 else 1

    def tell(self, learner: Any, row: list[float], label: float) -> None:
        learner.update(row, label)

    def plain_answer(self, stream: Stream) -> Floats:
        return np.array(1.0)

    def valid(self, answers: Floats, errors: Floats) -> Mask:
        """A score of 0 may be passed on as it is; it counts as a mistake."""
        return np.isin(answers, (-1, 0, 1))

    def record(self, stream: Stream) -> dict[str, Any]:
        points = stream.rows
        if self.parameters["intercept"]:
            points = np.column_stack([points, np.ones(len(points))])
        return {"D": points.shape[1], "x": Rows(points, stream.index), "label": stream.labels}

    def comparator(self, stream: Stream) -> dict[str, Any]:
        points = self.record(stream)["x"].distinct
        signed = np.concatenate(
            [side * points[np.unique(stream.index[stream.labels == side])] for side in (1, -1)]
        )
        radius = float(np.sqrt((signed**2).sum(axis=1).max()))
        u = _separator(signed / (radius or 1))
        # Rounded outward, so that the hypotheses also hold in exact arithmetic.
        error = 2.0**-50 * points.shape[1]
        margin = float((signed @ u - error * (abs(signed) @ abs(u))).min())
        return {"u": u, "radius": radius * (1 + error), "margin": margin}

    def allowance(self, stream: Stream, answers: Floats, rounding: Rounding) -> Floats:
        return rounding.errors.cumsum()


def _points(layout: str, u: Integers, reach: int, rng: np.random.Generator) -> Integers:
    """`reach` is the largest coordinate, which sets the radius against the margin."""
    if layout == "pair":
        return np.array([u, -u])
    if layout == "axes":
        axes = np.eye(min(len(u), 64), len(u), dtype=int)
        return np.asarray(np.concatenate([axes, -axes]) * rng.integers(1, reach + 1, (2 * len(axes), 1)))
    rows = rng.integers(-reach, reach + 1, (2 if layout == "wedge" else rng.choice([4, 32]), len(u)))
    if layout == "wedge":
        rows[1] = rows[0]
    gaps = np.resize([1, -1], len(rows)) * (rng.integers(1, reach + 1, len(rows)) if layout == "cloud" else 1)
    rows[:, 0] += u[0] * (gaps - rows @ u)
    return rows


def _ordered(order: str, count: int, rounds: int, rng: np.random.Generator) -> Integers:
    t = np.arange(rounds)
    if order == "random":
        return rng.integers(count, size=rounds)
    if order == "runs":
        return t // max(2, round(math.sqrt(rounds))) % count
    # "late" keeps all points but one back until half-time.
    return t % count if order == "cycle" else np.where(t > rounds // 2, t % count, 0)


def _separator(signed: Floats) -> Floats:
    """The direction of the shortest u with `signed @ u >= 1`, as a least-distance programme; 0 if none."""
    from scipy.optimize import nnls

    system = np.vstack([signed.T, np.ones(len(signed))])
    wanted = np.eye(1, len(system), len(system) - 1)[0]
    weights, _ = nnls(system, wanted, maxiter=100 + 30 * len(signed))
    u: Floats = signed.T @ weights
    return u / (abs(u).max() or 1)
