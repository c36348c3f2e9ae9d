"""The games: what a learner is shown, what it may answer, and how rounding can affect its answer.

A game knows nothing of the bound. It records a run under the names that the statements in spec/ use.
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats, Integers, Rows
from regretproof.fuzzing.streams import Stream
from regretproof.logic.terms import INT, NAT, REAL, Sort

Mask = NDArray[np.bool_]
MAX_ALPHABET = 1_000_000


class Game:
    """Advice, predictions and labels are numbers in [0, 1], unless a subclass says otherwise."""

    name: ClassVar[str]
    unit: ClassVar[str]
    defaults: ClassVar[Mapping[str, Fraction]] = {}
    variables: ClassVar[tuple[str, ...]] = ("T", "M", "k", "advice", "label", "prediction")
    methods: ClassVar[Mapping[str, list[str]]] = {"predict": ["advice"], "update": ["advice", "label"]}
    answer: ClassVar[str] = "a number in [0, 1]"
    output_sorts: ClassVar[list[Sort]] = [REAL]  # as which a theorem may declare `prediction`
    whole_advice: ClassVar[bool] = False
    whole_labels: ClassVar[bool] = True
    simple_values: ClassVar[tuple[float, ...]] = (0, 1, 0.5, 0.25, 0.75, 0.1, 0.9, 0.01, 1e-6, 1e-12)

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        self.parameters = {**self.defaults, **parameters}

    def rounds(self, merit: Floats, index: Integers, sides: Floats, rng: np.random.Generator) -> Stream:
        """Rounds in which expert i gives `merit[index[t], i]` to the side that wins: 0, 1 or CONTRARY."""
        return Stream(np.concatenate([merit, 1 - merit]), index + len(merit) * (sides == 0), sides)

    def contrary(self, output: float) -> float:
        return int(output < 0.5)

    def accepts_advice(self, advice: Floats) -> Mask:
        return (advice >= 0) & (advice <= 1)

    def accepts_labels(self, labels: Floats) -> Mask:
        return np.isin(labels, (0, 1))

    def record(self, stream: Stream) -> dict[str, Any]:
        """The values of the statement's variables, except the horizon, the comparator and the outputs."""
        return {"M": stream.experts, "advice": Rows(stream.rows, stream.index), "label": stream.labels}

    def magnitudes(self, stream: Stream) -> Floats:
        """After each round, a bound on the size of any expert's log-weight, in nats."""
        return np.full(len(stream), self._step()).cumsum()

    def _step(self) -> float:
        """A user's theorem may give eta any value, or another meaning."""
        return abs(float(self.parameters["eta"])) or 1.0

    def drift(self, errors: Floats) -> Floats:
        """What relative errors in the weights can add to the left side of the bound in each round."""
        return errors / self._step()

    def valid(self, outputs: Floats, errors: Floats) -> Mask:
        return (outputs >= -errors) & (outputs <= 1 + errors)

    def favoured(self, outputs: Floats, labels: Floats, errors: Floats) -> Floats:
        """The predictions within rounding of the outputs that are best for the learner."""
        inside = np.clip(outputs, 0, 1)
        return np.clip(labels, inside - errors, inside + errors)


class LogLoss(Game):
    name, unit, answer = "log-loss", "bits", "a probability"
    variables = (*Game.variables, "prior")

    def prior(self, stream: Stream) -> list[Fraction] | None:
        """None for the uniform prior."""
        weights = stream.setup.get("prior") or self.parameters.get("prior")
        if not isinstance(weights, list | tuple):
            return None
        total = sum(map(Fraction, weights))
        return [Fraction(weight) / total for weight in weights]

    def record(self, stream: Stream) -> dict[str, Any]:
        uniform = [Fraction(1, stream.experts)] * stream.experts
        return {**super().record(stream), "prior": self.prior(stream) or uniform}

    def magnitudes(self, stream: Stream) -> Floats:
        rows = stream.rows
        worst = [-np.log(np.where(given > 0, given, 1).min(axis=1)) for given in (1 - rows, rows)]
        least = min(filter(None, self.prior(stream) or ()), default=Fraction(1))
        start = math.log(least.denominator) - math.log(least.numerator)
        steps: Floats = np.where(stream.labels == 1, worst[1][stream.index], worst[0][stream.index])
        return np.asarray(start + steps.cumsum())

    def drift(self, errors: Floats) -> Floats:
        return errors / math.log(2)


class SquaredLoss(Game):
    name, unit, whole_labels = "squared-loss", "squared error", False
    defaults: ClassVar = {"eta": Fraction(1, 2)}

    def accepts_labels(self, labels: Floats) -> Mask:
        return self.accepts_advice(labels)


class WeightedMajority(Game):
    name, unit, answer, whole_advice = "weighted-majority", "log2 of each side", "a symbol", True
    defaults: ClassVar = {"lam": Fraction(2), "A": Fraction(2)}
    output_sorts: ClassVar = [INT, NAT, REAL]
    simple_values = (0, 1)

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        super().__init__(parameters)
        self.alphabet = int(self.parameters["A"])
        if not 2 <= self.alphabet <= MAX_ALPHABET:
            raise InputError(f"the alphabet must have from 2 to {MAX_ALPHABET:,} symbols")

    def rounds(self, merit: Floats, index: Integers, sides: Floats, rng: np.random.Generator) -> Stream:
        low, high = merit.min(axis=1, keepdims=True), merit.max(axis=1, keepdims=True)
        right = np.where(low < high, merit > (low + high) / 2, merit >= 0.5)
        binary = super().rounds(right.astype(float), index, sides, rng)
        if self.alphabet == 2 or np.isnan(sides).any():
            return binary
        shift, scatter = rng.integers(self.alphabet), rng.random() < 0.5
        errors = rng.integers(1, self.alphabet, merit.shape if scatter else 1)
        rows = np.concatenate([np.where(right, side, side + errors) for side in (1, 0)])
        return Stream((rows + shift) % float(self.alphabet), binary.index, (sides + shift) % self.alphabet)

    def accepts_advice(self, advice: Floats) -> Mask:
        return (advice >= 0) & (advice < self.alphabet) & (advice <= np.floor(advice))

    def accepts_labels(self, labels: Floats) -> Mask:
        return self.accepts_advice(labels)

    def contrary(self, output: float) -> float:
        return int(output != 1)

    def _step(self) -> float:
        return abs(math.log(abs(self.parameters["lam"]) or 1))

    def drift(self, errors: Floats) -> Floats:
        return errors / math.log(2)

    def valid(self, outputs: Floats, errors: Floats) -> Mask:
        return self.accepts_advice(outputs)

    def favoured(self, outputs: Floats, labels: Floats, errors: Floats) -> Floats:
        return outputs


class Hedge(Game):
    """A row holds the experts' costs, which the learner sees only after it has placed its stakes."""

    name, unit, answer = "hedge", "cost", "a list of stakes that sum to 1"
    defaults: ClassVar = {"eta": Fraction(1, 2)}
    variables = ("T", "M", "k", "cost", "prediction")
    methods: ClassVar = {"predict": [], "update": ["costs"]}

    def rounds(self, merit: Floats, index: Integers, sides: Floats, rng: np.random.Generator) -> Stream:
        return Stream(1 - merit, index, np.zeros(len(index)))

    def record(self, stream: Stream) -> dict[str, Any]:
        return {"M": stream.experts, "cost": Rows(stream.rows, stream.index)}

    def drift(self, errors: Floats) -> Floats:
        # The stakes are scored as they are, so their own error is allowed here too.
        return super().drift(errors) + errors

    def valid(self, outputs: Floats, errors: Floats) -> Mask:
        return np.asarray((outputs.min(axis=1) >= -errors) & (abs(outputs.sum(axis=1) - 1) <= errors))

    def favoured(self, outputs: Floats, labels: Floats, errors: Floats) -> Floats:
        return outputs


class Perceptron(Game):
    """A row is a point. The comparator is the separator of widest margin, which gives the tightest bound."""

    name, unit, answer = "perceptron", "mistakes", "1 or -1"
    defaults: ClassVar = {"intercept": Fraction(0)}
    variables = ("T", "D", "x", "label", "prediction", "u", "radius", "margin")
    output_sorts: ClassVar = [INT, REAL]
    simple_values = (0, 1, -1, 0.5, -0.5, 0.25, -0.25, 2, -2)

    def contrary(self, output: float) -> float:
        return -1 if output > 0 else 1

    def accepts_advice(self, advice: Floats) -> Mask:
        return abs(advice) <= 1e100

    def accepts_labels(self, labels: Floats) -> Mask:
        return np.asarray(abs(labels) == 1)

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

    def _step(self) -> float:
        return 1.0

    def valid(self, outputs: Floats, errors: Floats) -> Mask:
        """A score of 0 may be passed on as it is; it counts as a mistake."""
        return np.isin(outputs, (-1, 0, 1))

    def favoured(self, outputs: Floats, labels: Floats, errors: Floats) -> Floats:
        return outputs


def _separator(signed: Floats) -> Floats:
    """The direction of the shortest u with `signed @ u >= 1`, as a least-distance programme; 0 if none."""
    from scipy.optimize import nnls

    system = np.vstack([signed.T, np.ones(len(signed))])
    wanted = np.eye(1, len(system), len(system) - 1)[0]
    weights, _ = nnls(system, wanted, maxiter=100 + 30 * len(signed))
    u: Floats = signed.T @ weights
    return u / (abs(u).max() or 1)


GAMES: dict[str, type[Game]] = {
    game.name: game for game in (LogLoss, WeightedMajority, SquaredLoss, Hedge, Perceptron)
}
