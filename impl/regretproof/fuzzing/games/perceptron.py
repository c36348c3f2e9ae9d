"""Linear classification. A row is a point, and the comparator is the separator of widest margin."""

from fractions import Fraction
from typing import Any, ClassVar

import numpy as np

from regretproof.evaluation.prefixes import Floats, Rows
from regretproof.fuzzing.games.base import Game, Mask, Range, Rounding
from regretproof.fuzzing.streams import Stream


class Perceptron(Game):
    name, theorem, unit = "perceptron", "perceptron", "mistakes"
    size_name, row_name, answer_name = "dimension", "point", "1 or -1"
    defaults: ClassVar = {"intercept": Fraction(0)}
    recorded: ClassVar = {"D": 0, "x": 2, "label": 1, "u": 1, "radius": 0, "margin": 0}
    whole, chosen = frozenset({"label", "prediction"}), frozenset({"u", "radius", "margin"})
    methods: ClassVar = {"predict": ["x"], "update": ["x", "label"]}
    simple_values = (0, 1, -1, 0.5, -0.5, 0.25, -0.25, 2, -2)
    sizes, labels = (1, 1000), Range(-1, 1, step=2)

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
        signed = np.concatenate(
            [side * points[np.unique(stream.index[stream.labels == side])] for side in (1, -1)]
        )
        radius = float(np.sqrt((signed**2).sum(axis=1).max()))
        u = _separator(signed / (radius or 1))
        # Rounded outward, so that the hypotheses also hold in exact arithmetic.
        error = 2.0**-50 * points.shape[1]
        margin = float((signed @ u - error * (abs(signed) @ abs(u))).min())
        shown = {"D": points.shape[1], "x": Rows(points, stream.index), "label": stream.labels}
        return {**shown, "u": u, "radius": radius * (1 + error), "margin": margin}

    def allowance(self, stream: Stream, answers: Floats, rounding: Rounding) -> Floats:
        return rounding.errors.cumsum()


def _separator(signed: Floats) -> Floats:
    """The direction of the shortest u with `signed @ u >= 1`, as a least-distance programme; 0 if none."""
    from scipy.optimize import nnls

    system = np.vstack([signed.T, np.ones(len(signed))])
    wanted = np.eye(1, len(system), len(system) - 1)[0]
    weights, _ = nnls(system, wanted, maxiter=100 + 30 * len(signed))
    u: Floats = signed.T @ weights
    return u / (abs(u).max() or 1)
