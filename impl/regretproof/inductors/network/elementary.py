"""Rigorous bounds on elementary functions over arrays.

Nothing here trusts the platform's exp, log or tanh. It relies on IEEE 754 alone: + - * / and sqrt are
correctly rounded. Where a function may be undefined or overflows, its bounds are NaN or infinite, so callers
test for what they want to conclude and never for its opposite.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

ROUNDING = 2.0**-45  # The relative error of 256 operations in a row.
TINY = 2.0**-400  # Covers underflow, and keeps a product of two errors from underflowing.
_EXP_ERROR = 2.0**-40
_TAYLOR = [1 / math.factorial(k) for k in range(11, -1, -1)]

Floats: TypeAlias = NDArray[np.float64]
Range = tuple[Floats, Floats]


def exp(t: Floats) -> tuple[Floats, Floats]:
    """e**t and a bound on its error."""
    # Reduction errs by at most 2**-42, the series on |rest| < 0.35 by 2**-46, and Horner's rule by less.
    clipped = np.clip(t, -700.0, 700.0)
    twos = np.rint(clipped * 1.4426950408889634)
    rest = clipped - twos * 0.6931471805599453
    value = rest * _TAYLOR[0] + _TAYLOR[1]
    for coefficient in _TAYLOR[2:]:
        value *= rest
        value += coefficient
    value = np.ldexp(value, np.nan_to_num(twos).astype(np.int32))
    return value, np.where(t < 700, value * _EXP_ERROR + TINY, np.inf)


def ln(t: Floats) -> tuple[Floats, Floats]:
    """ln t and a bound on its error. numpy's answer is a guess, checked with exp."""
    guess = np.log(t)
    miss = np.abs(t * exp(-guess)[0] - 1)
    return guess, np.where((miss < 0.25) & (np.abs(guess) < 700), 2 * miss + 4 * _EXP_ERROR, np.inf)


def sigmoid(t: Floats) -> tuple[Floats, Floats]:
    value = 1 / (1 + exp(-t)[0])
    return value, value * (2 * _EXP_ERROR) + TINY


def tanh(t: Floats) -> tuple[Floats, Floats]:
    value = 1 - 2 / (1 + exp(2 * t)[0])
    return value, np.full_like(value, _EXP_ERROR)


def softplus(t: Floats) -> tuple[Floats, Floats]:
    value, error = ln(1 + exp(-np.abs(t))[0])
    value = value + np.maximum(t, 0)
    return value, error + _EXP_ERROR + ROUNDING * value


def rounded(function: Callable[[Floats], Floats]) -> Callable[[Floats], tuple[Floats, Floats]]:
    """For a function that IEEE 754 rounds correctly."""

    def evaluate(t: Floats) -> tuple[Floats, Floats]:
        value = function(t)
        return value, ROUNDING * np.abs(value) + TINY

    return evaluate


def outward(low: Floats, high: Floats) -> Range:
    """Widens a range whose ends carry the relative error of a few operations."""
    return low - (ROUNDING * np.abs(low) + TINY), high + (ROUNDING * np.abs(high) + TINY)
