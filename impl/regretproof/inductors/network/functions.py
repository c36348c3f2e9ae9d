"""The one table of the functions that a model may use, in floats, in Arb's balls and over intervals."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from flint import arb

from regretproof.inductors.network import elementary
from regretproof.inductors.network.elementary import ROUNDING, Floats, Range, outward, rounded


@dataclass(frozen=True, kw_only=True)
class Function:
    """It is monotone, or else even and least at 0. The last three fields are for an `Arc`."""

    value: Callable[[Any], Any]
    derivative: Callable[[Any, Any], Any]  # From the argument t and the value y.
    ball: Callable[[arb], arb]
    with_error: Callable[[Floats], tuple[Floats, Floats]]  # The value, and a rigorous bound on its error.
    parity: Literal["even", "odd", "none"] = "none"
    left_slope: float | None = None  # Of a function that is linear on each side of a kink at 0.
    in_formulas: bool = True
    ceiling: float = math.inf  # No value is larger in size.
    # From t = |c|, bounds for every step d from c: on the slope at c, on |change / d|, and on
    # |departure from the tangent| / d**2. They fall as t grows, and serve the PAC-Bayes bound.
    step_bounds: Callable[[Any], tuple[Any, Any, Any]] | None = None
    slopes: Callable[["Arc"], Range]
    second_derivative: Callable[["Arc"], Range]
    third_derivative: Callable[["Arc"], Floats]


class Arc:
    """The graph of a function over low <= t <= high. `start` and `end` are its ends, to within `error`."""

    def __init__(self, name: str, low: Floats, high: Floats) -> None:
        self.function = FUNCTIONS[name]
        self.low: Floats = low
        self.high: Floats = high
        if name == "reciprocal":
            low = np.where((low > 0) | (high < 0), low, np.nan)
        (self.start, start_error), (self.end, end_error) = map(self.function.with_error, (low, high))
        self.error: Floats = np.maximum(start_error, end_error)
        self._errors = start_error, end_error

    @cached_property
    def values(self) -> Range:
        (start_error, end_error), start, end = self._errors, self.start, self.end
        least = np.minimum(start - start_error, end - end_error)
        if self.function.parity == "even":
            least = np.where(self.spans_zero, 0.0, least)
        return outward(least, np.maximum(start + start_error, end + end_error))

    @cached_property
    def slopes(self) -> Range:
        """The range of the derivative; at a kink, of both one-sided derivatives."""
        return self.function.slopes(self)

    @cached_property
    def second_derivative(self) -> Range:
        """Its range, whose top is infinite at a kink."""
        return self.function.second_derivative(self)

    def third_derivative(self) -> Floats:
        """A bound on its size, but for a relative ROUNDING. Infinite at a kink."""
        return self.function.third_derivative(self)

    @cached_property
    def of_sigmoid(self) -> "Arc":
        return Arc("sigmoid", self.low, self.high)

    @property
    def has_kink(self) -> bool:
        return self.function.left_slope is not None

    @property
    def spans_zero(self) -> np.ndarray:
        return (self.low <= 0) & (self.high >= 0)

    def chord_gap(self) -> Range:
        """How far the graph can lie below its chord, and how far above, but for a relative ROUNDING."""
        width = self.high - self.low
        if self.function.left_slope is not None:
            depth = np.maximum(-self.low, 0) * (np.maximum(self.high, 0) / width)
            return (1 - self.function.left_slope) * depth, np.zeros_like(depth)
        scale, (least, most) = width * width / 8, self.second_derivative
        return np.maximum(most, 0) * scale, np.maximum(-least, 0) * scale

    def parabola_gap(self) -> Range:
        """The same for the parabola through the graph's ends and its middle."""
        half = (self.high - self.low) / 2
        if self.function.left_slope is None:
            # 0.065 exceeds the largest |u**3 - u| / 6 on [-1, 1].
            gap = 0.065 * self.third_derivative() * half**3
            return gap, gap
        # The graph dips lowest at the kink, and rises highest halfway along the arc's other half.
        kink = np.minimum(np.abs(self.high + self.low) / (2 * half), 1)
        size = (1 - self.function.left_slope) * half * (1 - kink + ROUNDING)
        return size * kink * (1 + kink) / 2, size / 8


def _cube(t: Floats) -> Floats:
    cube: Floats = t * t * t
    return cube


def _tanh_slopes(least: Floats, most: Floats) -> Range:
    """1 - y**2 for y in the range."""
    nearest, farthest = np.maximum(np.maximum(least, -most), 0), np.maximum(-least, most)
    return 1 - farthest * farthest - ROUNDING, 1 - nearest * nearest + ROUNDING


def _tanh_second(least: Floats, most: Floats) -> Range:
    """2y(y**2 - 1) for y in the range. Its extremes are at the ends or at y = ±3**-0.5."""
    peak = 0.5773502691896258
    a, b, c, d = (
        2 * y * (y * y - 1) for y in (least, most, np.clip(peak, least, most), np.clip(-peak, least, most))
    )
    return np.minimum(np.minimum(a, b), c) - ROUNDING, np.maximum(np.maximum(a, b), d) + ROUNDING


def _tanh_third(least: Floats, most: Floats) -> Floats:
    """|s(4 - 6s)| for the slopes s of the range, which is 2/3 at its turning point s = 1/3."""
    flattest, steepest = _tanh_slopes(least, most)
    a, b, c = (np.abs(s * (4 - 6 * s)) for s in (flattest, steepest, np.clip(1 / 3, flattest, steepest)))
    return np.maximum(np.maximum(a, b), c) + ROUNDING


def _tanh_steps(t: Any, height: float, rate: float) -> tuple[Any, Any, Any]:
    """For height * tanh(rate * c), where t = rate * |c|.

    A step to -u changes tanh by at most 1 + min(u, 1), so no secant is steeper than 2 / (1 + t). Within t / 2
    the second derivative is under 8 / e**t, and beyond it the departure is at most the secant's rise.
    """
    secant = ((t + 1.0).apply("reciprocal") * 2.0).minimum(1.0)
    departure = ((t * (t + 1.0)).apply("reciprocal") * 4.0).minimum(0.385)
    slope = t.apply("tanh").apply("square") * -1.0 + 1.0
    return slope * (height * rate), secant * (height * rate), departure * (height * rate * rate)


def _as_tanh(arc: Arc) -> Range:
    """A sigmoid's values y as those of tanh(t / 2) = 2y - 1."""
    return 2 * arc.values[0] - 1, 2 * arc.values[1] - 1


def _scaled(factor: float, values: Range) -> Range:
    return factor * values[0], factor * values[1]


def _constant(value: float) -> Callable[[Arc], Range]:
    """It is NaN where the function is undefined."""
    return lambda arc: (0 * arc.error + value, 0 * arc.error + value)


def _kinked(left: float, value: Callable[[Any], Any], ball: Callable[[arb], arb]) -> Function:
    """The slope is `left` below 0, and 1 above."""
    return Function(
        value=value,
        derivative=(lambda t, y: t > 0) if left == 0 else (lambda t, y: np.sign(t)),
        ball=ball,
        with_error=rounded(value),
        parity="even" if left == -1 else "none",
        left_slope=left,
        step_bounds=lambda t: (1.0, 1.0, t.apply("reciprocal") * ((1 - left) / 4)),
        slopes=lambda arc: (
            np.where(arc.low > 0, 1.0, left) + 0 * arc.error,
            np.where(arc.high < 0, left, 1.0),
        ),
        second_derivative=lambda arc: (0 * arc.error, np.where(arc.spans_zero, np.inf, 0.0)),
        third_derivative=lambda arc: arc.second_derivative[1],
    )


def _linear(slope: float, value: Callable[[Any], Any]) -> Function:
    return Function(
        value=value,
        derivative=lambda t, y: slope,
        ball=value,
        with_error=rounded(value),
        parity="odd",
        in_formulas=False,
        step_bounds=lambda t: (1.0, 1.0, 0.0),
        slopes=_constant(slope),
        second_derivative=_constant(0),
        third_derivative=lambda arc: 0 * arc.error,
    )


FUNCTIONS: dict[str, Function] = {
    "abs": _kinked(-1.0, np.abs, abs),
    "exp": Function(
        value=np.exp,
        derivative=lambda t, y: y,
        ball=arb.exp,
        with_error=elementary.exp,
        slopes=lambda arc: arc.values,
        second_derivative=lambda arc: arc.values,
        third_derivative=lambda arc: arc.values[1],
    ),
    "identity": _linear(1.0, lambda t: t),
    "ln": Function(
        value=np.log,
        derivative=lambda t, y: 1 / t,
        ball=arb.log,
        with_error=elementary.ln,
        slopes=lambda arc: outward(1 / arc.high, np.where(arc.low > 0, 1 / arc.low, np.nan)),
        second_derivative=lambda arc: outward(-(arc.slopes[1] ** 2), -(arc.slopes[0] ** 2)),
        third_derivative=lambda arc: 2 * _cube(arc.slopes[1]),
    ),
    "negative": _linear(-1.0, lambda t: -t),
    "reciprocal": Function(
        value=np.reciprocal,
        derivative=lambda t, y: -y * y,
        ball=lambda t: 1 / t,
        with_error=rounded(np.reciprocal),
        parity="odd",
        in_formulas=False,
        slopes=lambda arc: outward(-np.square(arc.values).max(0), -np.square(arc.values).min(0)),
        second_derivative=lambda arc: outward(2 * _cube(arc.values[0]), 2 * _cube(arc.values[1])),
        third_derivative=lambda arc: 6 * arc.slopes[0] ** 2,
    ),
    "relu": _kinked(0.0, lambda t: np.maximum(t, 0.0), lambda t: t.max(0)),
    "sigmoid": Function(
        value=lambda t: 1 / (1 + np.exp(-t)),
        derivative=lambda t, y: y * (1 - y),
        ball=lambda t: 1 / (1 + (-t).exp()),
        with_error=elementary.sigmoid,
        ceiling=1.0,
        step_bounds=lambda t: _tanh_steps(t * 0.5, 0.5, 0.5),
        slopes=lambda arc: _scaled(1 / 4, _tanh_slopes(*_as_tanh(arc))),
        second_derivative=lambda arc: _scaled(1 / 8, _tanh_second(*_as_tanh(arc))),
        third_derivative=lambda arc: _tanh_third(*_as_tanh(arc)) / 16,
    ),
    "softplus": Function(
        value=lambda t: np.logaddexp(0, t),
        derivative=lambda t, y: np.exp(t - y),
        ball=lambda t: t.exp().log1p(),
        with_error=elementary.softplus,
        in_formulas=False,
        slopes=lambda arc: arc.of_sigmoid.values,
        second_derivative=lambda arc: arc.of_sigmoid.slopes,
        third_derivative=lambda arc: np.abs(arc.of_sigmoid.second_derivative).max(0),
    ),
    "sqrt": Function(
        value=np.sqrt,
        derivative=lambda t, y: 0.5 / y,
        ball=arb.sqrt,
        with_error=rounded(np.sqrt),
        slopes=lambda arc: outward(0.5 / arc.values[1], 0.5 / np.maximum(arc.values[0], 0)),
        second_derivative=lambda arc: outward(-2 * _cube(arc.slopes[1]), -2 * _cube(arc.slopes[0])),
        third_derivative=lambda arc: 12 * _cube(arc.slopes[1]) * arc.slopes[1] ** 2,
    ),
    "square": Function(
        value=np.square,
        derivative=lambda t, y: 2 * t,
        ball=lambda t: t * t,
        with_error=rounded(np.square),
        parity="even",
        in_formulas=False,
        slopes=lambda arc: (2 * arc.low, 2 * arc.high),
        second_derivative=_constant(2),
        third_derivative=lambda arc: np.zeros_like(arc.error),
    ),
    "tanh": Function(
        value=np.tanh,
        derivative=lambda t, y: 1 - y * y,
        ball=arb.tanh,
        with_error=elementary.tanh,
        ceiling=1.0,
        step_bounds=lambda t: _tanh_steps(t, 1.0, 1.0),
        parity="odd",
        slopes=lambda arc: _tanh_slopes(*arc.values),
        second_derivative=lambda arc: _tanh_second(*arc.values),
        third_derivative=lambda arc: _tanh_third(*arc.values),
    ),
}
