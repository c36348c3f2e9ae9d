"""Quadratic Taylor models over arrays of boxes, with every rounding error accounted for."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any, TypeVar

import numpy as np

from regretproof.inductors.network.elementary import ROUNDING, TINY, Range
from regretproof.inductors.network.functions import FUNCTIONS, Arc
from regretproof.inductors.network.models import Floats, Model, run

MAX_AXES = 13  # A sum over all terms must take under half of the operations that ROUNDING allows for.
Monomial = tuple[int, ...]
Terms = dict[Monomial, Floats]
Key = TypeVar("Key")
_ZERO = np.zeros(())


class Taylor:
    """A quantity within `error` of a quadratic in e, at each point e of the cube [-1, 1]**axes.

    `terms[i,]` multiplies e[i], and `terms[i, j]` multiplies e[i] * e[j], with i <= j.
    `blame[i]` estimates the part of the error that is due to axis i. It guides splitting and proves nothing.
    """

    def __init__(self, mid: Floats, terms: Terms, error: Floats, blame: dict[int, Floats]) -> None:
        self.mid, self.terms, self.error, self.blame = mid, terms, error, blame

    @classmethod
    def number(cls, value: Floats | Fraction | float) -> "Taylor":
        """Any number that rounds to the value, such as the decimal that the user typed."""
        mid = np.asarray(value, dtype=np.float64)
        return cls(mid, {}, ROUNDING * np.abs(mid) + TINY, {})

    @classmethod
    def axis(cls, axis: int, low: Floats, high: Floats, scale: float = 1.0) -> "Taylor":
        """Runs from scale * low to scale * high along the axis."""
        mid, slope = (low + high) * (scale / 2), (high - low) * (scale / 2)
        return cls(mid, {(axis,): slope}, ROUNDING * (np.abs(mid) + slope) + TINY, {})

    @cached_property
    def _linear(self) -> dict[int, Floats]:
        return {key[0]: np.abs(value) for key, value in self.terms.items() if len(key) == 1}

    @cached_property
    def _quadratic(self) -> Terms:
        return {key: np.abs(value) for key, value in self.terms.items() if len(key) == 2}

    @cached_property
    def _sizes(self) -> tuple[Floats, Floats]:
        """Bounds on the linear part and on the quadratic part."""
        return sum(self._linear.values(), _ZERO), sum(self._quadratic.values(), _ZERO)

    @cached_property
    def radius(self) -> Floats:
        """A bound on the distance from `mid`, but for a relative ROUNDING / 2."""
        return self._sizes[0] + self._sizes[1] + self.error

    @cached_property
    def magnitude(self) -> Floats:
        return np.abs(self.mid) + self.radius

    def range(self) -> Range:
        radius = self.radius + ROUNDING * self.magnitude
        return self.mid - radius, self.mid + radius

    def take(self, chosen: np.ndarray) -> "Taylor":
        """The chosen boxes. Every part must have the full shape."""
        terms = {key: value[chosen] for key, value in self.terms.items()}
        blame = {key: value[chosen] for key, value in self.blame.items()}
        return Taylor(self.mid[chosen], terms, self.error[chosen], blame)

    def __neg__(self) -> "Taylor":
        return Taylor(-self.mid, {key: -value for key, value in self.terms.items()}, self.error, self.blame)

    def __add__(self, other: "Taylor") -> "Taylor":
        error = self.error + other.error + ROUNDING * (self.magnitude + other.magnitude)
        return Taylor(
            self.mid + other.mid, _add(self.terms, other.terms), error, _add(self.blame, other.blame)
        )

    def __sub__(self, other: "Taylor") -> "Taylor":
        return self + -other

    def __mul__(self, other: "Taylor") -> "Taylor":
        terms = _add(_scale(self.terms, other.mid), _scale(other.terms, self.mid))
        error = self.error * other.magnitude + other.error * self.magnitude
        error = error + (2 * ROUNDING * self.magnitude * other.magnitude + TINY)
        blame = _add(_scale(self.blame, other.magnitude), _scale(other.blame, self.magnitude))
        if self.terms and other.terms:
            for i in self._linear:
                row: Terms = {(min(i, j), max(i, j)): self.terms[i,] * other.terms[j,] for j in other._linear}
                terms = _add(terms, row)
            (linear, quadratic), (other_linear, other_quadratic) = self._sizes, other._sizes
            first, second = linear * other_quadratic, quadratic * (other_linear + other_quadratic)
            error = error + first + second
            blame = _add(blame, _add(self._share(first + 2 * second), other._share(2 * first + second)))
        return Taylor(self.mid * other.mid, terms, error, blame)

    def _share(self, amount: Floats) -> dict[int, Floats]:
        """Spreads blame over the axes, as far as the quantity varies along each."""
        parts = _add(self._linear, self.blame)
        for key, size in self._quadratic.items():
            for axis in key:
                parts[axis] = parts[axis] + size
        return _scale(parts, amount / sum(parts.values(), TINY))

    def apply(self, function: str) -> "Taylor":
        """Follows the function's parabola through three points, its chord or its range, as fits best."""
        if function == "negative":
            return -self
        arc = Arc(function, *self.range())
        (below, above), (least, most) = arc.chord_gap(), arc.values
        half, (centre, centre_error) = (arc.high - arc.low) / 2, FUNCTIONS[function].with_error(self.mid)
        # In terms of u = (t - mid) / half, which runs from -1 to 1: mid + rise * u + bow * u**2.
        rise, bow = (arc.end - arc.start) / 2, (arc.end + arc.start) / 2 - centre
        linear, quadratic = (size / half for size in self._sizes)
        dropped = quadratic + self.error / half
        under, over = arc.parabola_gap()
        parabola_gap = (under + over) / 2 + np.abs(bow) * dropped * (2 * linear + dropped)
        chord_gap, flat_gap = (above + below) / 2, (most - least) / 2
        parabola = parabola_gap < chord_gap
        gap = np.where(parabola, parabola_gap, chord_gap)
        mid = np.where(parabola, centre + (over - under) / 2, (arc.start + arc.end + (above - below)) / 2)
        sloped = gap + np.abs(rise) * (self.error / half) < flat_gap
        if not sloped.all():
            rise, mid = np.where(sloped, rise, 0.0), np.where(sloped, mid, (least + most) / 2)
            gap = np.where(sloped, gap, flat_gap)
        slope, bow = rise / half, np.where(parabola & sloped, bow, 0.0)
        terms = _scale(self.terms, slope)
        units = {i: self.terms[i,] / half for i in self._linear}
        for i, unit in units.items():
            scaled = bow * unit
            terms = _add(
                terms, {(i, j): scaled * (units[j] if i == j else 2 * units[j]) for j in units if i <= j}
            )
        # The arc's middle is `mid` only up to a rounding, across which the function moves this little.
        steepest = np.maximum(-arc.slopes[0], arc.slopes[1])
        shift = np.where(sloped, 4 * ROUNDING * self.magnitude * (steepest + np.abs(slope)), 0.0)
        rounding = shift + 4 * ROUNDING * (np.abs(least) + np.abs(most) + gap)
        error = np.abs(slope) * self.error + gap + 2 * (arc.error + centre_error) + rounding
        return Taylor(mid, terms, error, _add(_scale(self.blame, np.abs(slope)), self._share(3 * gap)))


def _add(first: dict[Key, Floats], second: dict[Key, Floats]) -> dict[Key, Floats]:
    return first | {key: first[key] + value if key in first else value for key, value in second.items()}


def _scale(values: dict[Key, Floats], factor: Floats) -> dict[Key, Floats]:
    return {key: value * factor for key, value in values.items()}


def monomials(axes: Sequence[int]) -> list[Monomial]:
    """The linear ones, then the quadratic ones."""
    return [*((i,) for i in axes), *((i, j) for i in axes for j in axes if i <= j)]


def stacked(values: dict[Key, Floats], keys: Sequence[Key], shape: tuple[int, ...]) -> Floats:
    """One row for each key, with zeros where the key is absent."""
    rows = np.empty((len(keys), *shape))
    for row, key in zip(rows, keys, strict=True):
        row[...] = values.get(key, 0.0)
    return rows


def outputs(model: Model, variables: Sequence[Taylor]) -> list[Taylor]:
    """The model's outputs, from its weights followed by its inputs."""
    values: list[Any] = run(model.program, variables, Taylor.number, lambda name, t: t.apply(name))
    return [values[result] for result in model.program.results]


def log_odds(logits: Sequence[Taylor], label: int) -> Taylor:
    """ln(p / (1 - p)) for a label's softmax probability p. A lone logit is that of label 1."""
    if len(logits) == 1:
        return logits[0] if label else -logits[0]
    others = [logit for index, logit in enumerate(logits) if index != label]
    return logits[label] - reduce(lambda a, b: a + (b - a).apply("softplus"), others)
