"""What C(w*, ε, f) depends on besides ε: the model f, the weights w*, the prior and the inputs X."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from regretproof.errors import InputError
from regretproof.inductors.network.models import Floats, Model

_NARROW_ROW = 8
MAX_MAGNITUDE = 1e50


def finite(values: ArrayLike, what: str) -> Floats:
    """The values as a new array of floats, which must be finite and far from overflow."""
    try:
        array = np.array(values, dtype=np.float64)
    except (OverflowError, TypeError, ValueError):
        raise InputError(f"{what} must be numbers, in rows of one length") from None
    if (bad := array[~(np.abs(array) <= MAX_MAGNITUDE)]).size:
        shown = "NaN" if np.isnan(bad[0]) else bad[0]
        raise InputError(f"{what} must be finite and at most {MAX_MAGNITUDE:g} in size, not {shown}")
    return array


def checked_rounds(model: Model, x: ArrayLike, labels: ArrayLike) -> tuple[Floats, NDArray[np.intp]]:
    """One row of inputs and one label for each round."""
    x, labels = finite(x, "an input"), finite(labels, "a label")
    if x.shape != (*labels.shape, model.n_inputs) or labels.ndim != 1:
        raise InputError(f"each round needs {model.n_inputs} values as its input, and one label")
    if (bad := labels[(labels < 0) | (labels >= model.n_labels) | (labels % 1 != 0)]).size:
        raise InputError(f"a label must be a whole number from 0 to {model.n_labels - 1}, not {bad[0]:g}")
    return x, labels.astype(np.intp)


def check_eps(eps: float | Fraction) -> None:
    if not 0 <= eps <= MAX_MAGNITUDE:
        raise InputError(f"eps must be a number of bits from 0 to {MAX_MAGNITUDE:g}, not {eps}")


def check_seconds(seconds: float) -> None:
    if not 0 <= seconds < math.inf:
        raise InputError(f"seconds must be a finite number, 0 or more, not {seconds}")


def _check_scale(scale: float, what: str) -> None:
    if not 1 / MAX_MAGNITUDE <= scale <= MAX_MAGNITUDE:
        raise InputError(f"{what} must be positive, from 1e-50 to 1e+50, not {scale}")


@dataclass(frozen=True)
class UniformPrior:
    """Each weight is uniform on (-width / 2, width / 2)."""

    width: float

    def __post_init__(self) -> None:
        _check_scale(self.width, "prior_width")

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return rng.uniform(-self.width / 2, self.width / 2, shape)

    def supports(self, w: Floats) -> np.ndarray:
        return np.abs(w) < self.width / 2


@dataclass(frozen=True)
class GaussianPrior:
    """Each weight is normal with mean 0 and standard deviation `std`."""

    std: float

    def __post_init__(self) -> None:
        _check_scale(self.std, "prior_std")

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return rng.normal(0, self.std, shape)

    def supports(self, w: Floats) -> np.ndarray:
        return np.full(w.shape, True)


def distinct_rows(rows: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """In order, with how often each occurs. On narrow rows this is several times as quick as `np.unique`."""
    if not 0 < rows.shape[1] <= _NARROW_ROW or not len(rows):
        return np.unique(rows, axis=0, return_counts=True)
    rows = rows[np.lexsort(rows.T[::-1])]
    starts = np.flatnonzero(np.r_[True, (rows[1:] != rows[:-1]).any(1)])
    return rows[starts], np.diff(starts, append=len(rows))


class Box:
    """X is every input with low <= x <= high."""

    def __init__(self, low: ArrayLike, high: ArrayLike) -> None:
        self.low, self.high = finite(low, "the box's ends"), finite(high, "the box's ends")
        if self.low.ndim != 1 or self.low.shape != self.high.shape or (self.low > self.high).any():
            raise InputError("a box needs one range [low, high] for each input, with low <= high")
        self.n_inputs = len(self.low)

    def contains(self, x: Floats) -> np.ndarray:
        return np.asarray(((self.low <= x) & (x <= self.high)).all(-1))

    def sample(self, rng: np.random.Generator, n: int) -> Floats:
        return rng.uniform(self.low, self.high, (n, self.n_inputs))


class Points:
    """X is the rows of `values`."""

    def __init__(self, values: ArrayLike) -> None:
        self.values = finite(values, "the points")
        if self.values.ndim != 2 or not len(self.values):
            raise InputError("X needs at least one point, with one value for each input")
        self.n_inputs = self.values.shape[1]

    @cached_property
    def distinct(self) -> tuple[Floats, NDArray[np.intp]]:
        """The different points, and how often each occurs."""
        return distinct_rows(self.values)

    def contains(self, x: Floats) -> np.ndarray:
        if np.array_equal(x, self.values):  # as when one table is both X and the stream
            return np.ones(len(x), bool)
        known = set(map(tuple, self.values.tolist()))
        return np.array([tuple(row) in known for row in x.tolist()], dtype=bool)

    def sample(self, rng: np.random.Generator, n: int) -> Floats:
        return self.values[rng.integers(len(self.values), size=n)]


class Problem:
    """A model with reference weights w*, a prior on its weights, and the set X of inputs."""

    def __init__(
        self,
        model: Model,
        weights: ArrayLike,
        prior: UniformPrior | GaussianPrior,
        inputs: Box | Points,
        weight_names: tuple[str, ...] = (),
        input_names: tuple[str, ...] = (),
    ) -> None:
        self.model, self.prior, self.inputs = model, prior, inputs
        self.weights = finite(weights, "the weights")
        self.weight_names, self.input_names = weight_names, input_names
        if not model.n_weights:
            raise InputError("the model has no weights")
        if not isinstance(inputs, Box | Points) or not isinstance(prior, UniformPrior | GaussianPrior):
            raise InputError("give a UniformPrior or GaussianPrior, and then X as a Box or Points")
        if self.weights.shape != (model.n_weights,):
            raise InputError(f"the model has {model.n_weights} weights, but w* has {self.weights.size}")
        if inputs.n_inputs != model.n_inputs:
            raise InputError(f"the model has {model.n_inputs} inputs, but X has {inputs.n_inputs}")
        if not prior.supports(self.weights).all():
            largest = int(np.abs(self.weights).argmax())
            name, value = weight_names[largest] if weight_names else f"w{largest}", self.weights[largest]
            raise InputError(
                f"w* is outside the prior: weight {name} is {value:g}, "
                f"so prior_width must be above {2 * abs(value):g}"
            )

    def with_inputs(self, inputs: Box | Points) -> "Problem":
        return Problem(self.model, self.weights, self.prior, inputs, self.weight_names, self.input_names)
