"""Means over hidden units h = activation(a), where a is normal: by quadrature, and rigorously.

`log_moment(d, s)` is ln E exp(d * h + s * h**2 / 2). That is the cumulant of v * h, for an independent normal
weight v with mean d and variance s.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from flint import arb, ctx

from regretproof.inductors.network.elementary import ROUNDING, TINY, exp, ln
from regretproof.inductors.network.functions import FUNCTIONS, Arc
from regretproof.inductors.network.models import Floats
from regretproof.inductors.network.pac_bayes.intervals import Interval
from regretproof.inductors.network.pac_bayes.traced import Traced

QUICK_NODES, CELLS = 12, 56
_REACH = 12.0  # The cells cover so many standard deviations.
_TAIL = 1e-31  # Exceeds twice the normal density at _REACH.
_SLACK = 2.0**-36  # Covers the error of exp, and of a sum over the cells.


@cache
def _hermite() -> tuple[Floats, Floats]:
    nodes, shares = np.polynomial.hermite_e.hermegauss(QUICK_NODES)
    return nodes[:, None, None], (shares / shares.sum())[:, None, None]


class TracedUnits:
    """Gauss-Hermite quadrature, which guides the search and proves nothing."""

    def __init__(self, activation: str, mean: Traced, deviation: Traced) -> None:
        nodes, self._shares = _hermite()
        self._h = (mean + deviation * nodes).apply(activation)
        self.mean = (self._h * self._shares).sum(0)
        self._activation, self._input = activation, (mean, deviation)

    def variance(self) -> Traced:
        return ((self._h - self.mean).apply("square") * self._shares).sum(0)

    def log_moment(self, d: Traced, s: Traced) -> Traced:
        """An unbounded unit's moment can diverge beyond the nodes, so the search pays a penalty near that."""
        if FUNCTIONS[self._activation].ceiling < np.inf:
            return self._by_quadrature(d, s)
        mean, deviation = self._input
        farthest = mean.apply(self._activation).apply("abs") + deviation * _REACH
        excess = ((d.apply("abs") + s * farthest) * deviation - 0.75 * _REACH).apply("relu")
        return self._by_quadrature(d, s) + excess.apply("square") * 0.1

    def _by_quadrature(self, d: Traced, s: Traced) -> Traced:
        """This is most of the search's work, so its gradient is written out."""
        h = self._h.value[:, None]
        tilted = s.value / 2 * h
        tilted += d.value
        tilted *= h
        top = np.maximum(tilted[0], tilted[-1])
        tilted -= top
        np.exp(tilted, out=tilted)
        tilted *= self._shares[:, None]
        total = tilted.sum(0)

        def pull_h(slope: Floats) -> Floats:
            along_d, along_s = (
                np.einsum("gknj,knj->gnj", tilted, slope * each.value / total) for each in (d, s)
            )
            return np.asarray(along_d + along_s * self._h.value)

        def pull(power: Floats, slope: Floats) -> Floats:
            return np.asarray(np.einsum("gknj,gnj->knj", tilted, power) * slope / total)

        return Traced(
            np.log(total) + top,
            (self._h, pull_h),
            (d, lambda slope: pull(self._h.value, slope)),
            (s, lambda slope: pull(self._h.value**2 / 2, slope)),
        )


class _Cells(NamedTuple):
    """Intervals of a standard normal z. With u = (z - start) / width, these are means within each."""

    ends: Floats
    mass: Floats
    place: Floats  # The mean of u.
    bow: Floats  # The mean of u * (1 - u) / 2.


@cache
def _cells() -> _Cells:
    ends = 3 * np.sinh(np.linspace(-1, 1, CELLS + 1) * np.arcsinh(_REACH / 3))
    ends[[0, -1]], rows = (-_REACH, _REACH), []
    with ctx.workprec(256):
        for a, b in zip(map(arb, ends), map(arb, ends[1:]), strict=False):
            at_a, at_b = ((-z * z / 2).exp() / (2 * arb.pi()).sqrt() for z in (a, b))
            mass = ((b / arb(2).sqrt()).erf() - (a / arb(2).sqrt()).erf()) / 2
            first, second = (at_a - at_b) / mass, 1 + (a * at_a - b * at_b) / mass
            bow = ((a + b) * first - second - a * b) / (2 * (b - a) ** 2)
            rows.append([float(mass), float((first - a) / (b - a)), float(bow)])
    return _Cells(ends[:, None, None], *np.array(rows).T[:, :, None, None])


class IntervalUnits:
    """Within a cell, a convex function of h lies below its chord, and the chord's mean follows from h's.

    The activation must rise, with a slope of at most 1. Then h is within `_error` of a variable that stays
    between the floats `_h` at its cell's ends, and whose mean there is `_place` ± `_doubt` of the way up.
    """

    def __init__(self, activation: str, mean: Interval, deviation: Interval) -> None:
        cells, self._ceiling, self._deviation = _cells(), FUNCTIONS[activation].ceiling, deviation.high
        a = mean.high + deviation.high * cells.ends
        arc = Arc(activation, a[:-1], a[1:])
        self._h = np.concatenate([arc.start, arc.end[-1:]])
        self._size, error = np.abs(self._h).max(0), arc.error.max(0)
        drift = (
            (mean.high - mean.low) + (deviation.high - deviation.low) * _REACH + ROUNDING * np.abs(a).max(0)
        )
        self._error = 2 * (drift + error)
        if arc.has_kink:
            least, most = -np.nan_to_num(arc.chord_gap()[0]), np.zeros(arc.start.shape)
        else:  # The graph is above its chord by -h'' * width**2 * u * (1 - u) / 2.
            most, least = (
                -bound * np.square(np.diff(a, axis=0)) * cells.bow for bound in arc.second_derivative
            )
        rise = arc.end - arc.start
        room = 4 * error + 4 * ROUNDING * (self._size + np.abs(least) + np.abs(most))
        low = np.where(rise > 0, np.clip(cells.place + (least - room) / rise, 0, 1), 0)
        high = np.where(rise > 0, np.clip(cells.place + (most + room) / rise, 0, 1), 1)
        self._place, self._doubt = (low + high) / 2, (high - low) / 2 + ROUNDING
        radius = self._error + _SLACK * self._size + _TAIL * (self._size + self._error + self._deviation)
        self.mean = Interval.rounded(-self._above(-self._h) - radius, self._above(self._h) + radius)

    def _above(self, values: Floats) -> Floats:
        """The most that chords between these values can average, but for rounding and the tails."""
        rise = np.diff(values, axis=0)
        return np.asarray(
            ((values[:-1] + self._place * rise + self._doubt * np.abs(rise)) * _cells().mass).sum(0)
        )

    def variance(self) -> Interval:
        """An upper bound. Any centre gives one."""
        centre = self.mean.high
        inside = np.sqrt(self._above(np.square(self._h - centre)) * (1 + _SLACK) + TINY) + self._error
        beyond = _TAIL * np.square(self._size + np.abs(centre) + self._error + self._deviation)
        return Interval.of((np.square(inside) + beyond) * (1 + _SLACK))

    def log_moment(self, d: Interval, s: Interval) -> Interval:
        """An upper bound."""
        return Interval.of(np.array([self._log_moment(d[k], s.high[k]) for k in range(len(d.high))]))

    def _log_moment(self, d: Interval, s: Floats) -> Floats:
        exponents = (d.high + s / 2 * self._h) * self._h
        top, size, pull = exponents.max(0), self._size + self._error, np.maximum(-d.low, d.high)
        steepest = pull + s * size
        shift = steepest * (self._error + 4 * ROUNDING * size) + (d.high - d.low) * size
        total = self._above(exp(exponents - top)[0]) + TINY
        if self._ceiling < np.inf:
            highest = (pull + s * self._ceiling / 2) * self._ceiling * (1 + ROUNDING)
            total += _TAIL * np.add(*exp(highest - top + 1))
        else:
            # At u deviations beyond the cells, the density has fallen by exp(_REACH * u + u**2 / 2).
            falls = (s * np.square(self._deviation) < 0.999) & (steepest * self._deviation < _REACH - 1)
            total += np.where(falls, 2 * _TAIL, np.inf)
        value, error = ln(total * (1 + _SLACK))
        return np.asarray(value + top + error + shift + ROUNDING * (np.abs(value) + np.abs(top) + shift))
