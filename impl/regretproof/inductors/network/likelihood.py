"""Encloses the log-likelihood of many observations by one quadratic on each cell of weights.

Observations with nearby inputs are taken as one group: the quadratic then runs over the inputs too, and its
sum over the group follows from the group's moments. So the work need not grow with the number of rounds.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from regretproof.inductors.network.elementary import ROUNDING, TINY, exp, ln
from regretproof.inductors.network.functions import Arc
from regretproof.inductors.network.models import Floats, Model
from regretproof.inductors.network.taylor import Taylor, log_odds, monomials, outputs, stacked

SUM_ERROR = 2.0**-26
_BATCH = 16_384  # Cells times groups that are evaluated at once.
_MAX_GROUPED_INPUTS = 4
_FLOORLESS_BLAME = 0.01
_FIRST_GROUPS, _GROUP_GAIN = 16, 4

Observation = tuple[tuple[float, ...], int]


@dataclass
class Sums:
    """A sum of logarithms on each cell: at most `ceiling`, and within `error` of mid + terms.T @ monomials.

    Where some term may be -inf, `floorless` is positive and only the upper bounds hold.
    `rows` holds mid, error, floorless and ceiling, then blame for each axis and for the grouping of inputs,
    then the terms.
    """

    rows: Floats
    dimension: int

    @classmethod
    def of(cls, logs: Taylor, ceiling: Floats, floorless: Floats, counts: Floats, dimension: int) -> "Sums":
        """Adds up observations, which are the first axis of the arguments."""
        shape, axes = floorless.shape, range(dimension)
        error = logs.error + (ROUNDING + len(counts) * 2.0**-52) * logs.magnitude
        head = np.stack(np.broadcast_arrays(logs.mid, error, floorless, ceiling * (1 - SUM_ERROR)))
        rows = np.vstack(
            [
                head,
                stacked(logs.blame, range(dimension + 1), shape),
                stacked(logs.terms, monomials(axes), shape),
            ]
        )
        if floorless.any():
            rows = np.where(floorless > 0, _bare(ceiling, floorless, rows), rows)
        return cls(np.einsum("o,roc->rc", counts, rows), dimension)

    def __add__(self, other: "Sums") -> "Sums":
        rows = self.rows + other.rows
        rows[1] += 2.0**-51 * (np.abs(rows[0]) + rows[1] + np.abs(rows[5 + self.dimension :]).sum(0))
        return Sums(rows, self.dimension)

    @property
    def slopes(self) -> Floats:
        return self.rows[5 + self.dimension : 5 + 2 * self.dimension]

    def log_means(self) -> tuple[Floats, Floats, Floats]:
        """Bounds on ln(mean of exp(sum)) over each cell, and each axis's share of the gap."""
        d, keys = self.dimension, monomials(range(self.dimension))[self.dimension :]
        (mid, error, floorless, ceiling), blame = self.rows[:4], self.rows[4 : 5 + d]
        slopes, curvatures = np.abs(self.slopes), self.rows[5 + 2 * d :]
        # The linear part tilts the uniform distribution on the cube; ln(sinh(a) / a) normalises it.
        a = np.maximum(slopes, 0.01)
        value, doubt = ln((1 - exp(-2 * a)[0]) / (2 * a))
        normaliser = np.where(slopes < 0.01, slopes**2 / 6, a + value).sum(0)
        error = error + (doubt + 2.0**-32 + ROUNDING * a).sum(0) + ROUNDING * (np.abs(mid) + error)
        # Under that tilt, |mean of e| <= a / 3, and the mean of e**2 exceeds 1/3 by at most 2 * a**2 / 45.
        lean, excess = np.minimum(slopes / 3, 1), np.minimum(2 * slopes**2 / 45, 2 / 3)
        shift, unsure, span = np.zeros((3, *mid.shape))
        blame = blame.copy()
        for (i, j), curvature in zip(keys, curvatures, strict=True):
            size = np.abs(curvature)
            part = size * (excess[i] / 2 if i == j else lean[i] * lean[j])
            if i == j:
                shift += curvature * (1 / 3 + excess[i] / 2)
            unsure += part + ROUNDING * size
            span += size * (1 if i == j else 2)
            blame[[i, j]] += part + size * np.minimum(size, 1)
        # Jensen's inequality bounds the quadratic part's effect from below, and Hoeffding's lemma from above.
        centre, error = mid + normaliser + shift, (error + unsure) * (1 + ROUNDING)
        high = np.minimum(centre + error + np.minimum(span**2 / 8, span) * (1 + ROUNDING), ceiling)
        return np.where(floorless > 0, -np.inf, centre - error), high, blame


def _bare(ceiling: Floats, floorless: Floats, rows: Floats) -> Floats:
    """Rows that say only that a term is at most its ceiling."""
    bare = np.zeros_like(rows)
    bare[0] = bare[3] = ceiling * (1 - SUM_ERROR)
    bare[2] = floorless
    return bare


class _Groups(NamedTuple):
    """Observations of one label. Groups run along the last axis."""

    label: int
    counts: Floats
    low: Floats  # The box around a group's inputs.
    high: Floats
    moments: Floats  # The mean of each monomial of the place in that box. No rows if nothing is grouped.


class Observations:
    """Each `level` has about four times as many groups as the one before, until every input stands alone."""

    FINEST = 32

    def __init__(self, model: Model, counts: Counter[Observation]) -> None:
        self._model, self._counts = model, counts
        self._levels: dict[int, list[_Groups]] = {}

    def size(self, level: int) -> int:
        return sum(len(groups.counts) for groups in self._at(level))

    def log_likelihood(self, weights: Sequence[Taylor], cells: int, level: int) -> Sums:
        """`weights` run along the axes 0 to D - 1 of so many cells."""
        dimension, size = len(weights), max(1, _BATCH // cells)
        total = Sums(np.zeros((5 + dimension + len(monomials(range(dimension))), cells)), dimension)
        for label, *arrays in self._at(level):
            for start in range(0, len(arrays[0]), size):
                part = _Groups(label, *(array[..., start : start + size] for array in arrays))
                total += self._sum(weights, cells, part)
        return total

    @cached_property
    def _alone(self) -> list[_Groups]:
        x = np.array([point for point, _ in self._counts]).reshape(len(self._counts), self._model.n_inputs).T
        labels, counts = np.array([y for _, y in self._counts]), np.array([*self._counts.values()], float)
        chosen = {int(label): labels == label for label in np.unique(labels)}
        return [_Groups(y, counts[has], x[:, has], x[:, has], x[:0, has]) for y, has in chosen.items()]

    def _at(self, level: int) -> list[_Groups]:
        if level not in self._levels:
            self._levels[level] = [_grouped(alone, _FIRST_GROUPS * 4**level) for alone in self._alone]
        return self._levels[level]

    def _sum(self, weights: Sequence[Taylor], cells: int, groups: _Groups) -> Sums:
        dimension, low, high = len(weights), groups.low[..., None], groups.high[..., None]
        axes = range(dimension, dimension + len(low))
        inputs = map(Taylor.axis, axes, low, high) if len(groups.moments) else map(Taylor.number, low)
        z = outputs(self._model, [*weights, *inputs])
        if self._model.gives_probability:
            p = z[0] if groups.label else Taylor.number(1.0) - z[0]
            largest = np.maximum(p.range()[1], TINY)
            logs, ceiling = p.apply("ln"), Arc("ln", largest, largest).values[1]
        else:
            against = -log_odds(z, groups.label)
            least = against.range()[0]
            logs, ceiling = -against.apply("softplus"), -Arc("softplus", least, least).values[0]
        shape = (len(groups.counts), cells)
        floorless = np.broadcast_to(~np.isfinite(logs.magnitude), shape) * 1.0
        ceiling, counts = np.broadcast_to(np.fmin(ceiling, 0), shape), groups.counts
        if not len(groups.moments):
            return Sums.of(logs, ceiling, floorless, counts, dimension)
        sums = Sums.of(_mean(logs, groups, axes), ceiling, floorless, counts, dimension)
        # A group may lack a floor only because it is wide, which no halving of the cell would mend.
        sums.rows[4 + dimension] += _FLOORLESS_BLAME * (counts @ floorless)
        return sums


def _grouped(alone: _Groups, count: int) -> _Groups:
    """Groups the inputs by a grid of about so many boxes, if that saves enough."""
    label, counts, x, _, _ = alone
    if not 0 < len(x) <= _MAX_GROUPED_INPUTS or count * _GROUP_GAIN > len(counts):
        return alone
    side, start = round(count ** (1 / len(x))), x.min(1, keepdims=True)
    ticks = np.minimum((x - start) / (x.max(1, keepdims=True) - start + TINY) * side, side - 1).astype(
        np.intp
    )
    boxes, group = np.unique(np.ravel_multi_index(tuple(ticks), (side,) * len(x)), return_inverse=True)
    low, high = np.full((len(x), len(boxes)), np.inf), np.full((len(x), len(boxes)), -np.inf)
    for values, lowest, highest in zip(x, low, high, strict=True):
        np.minimum.at(lowest, group, values)
        np.maximum.at(highest, group, values)
    # The error of `Taylor.axis` covers the rounding of these places.
    places = np.clip((x - ((low + high) / 2)[:, group]) / ((high - low) / 2 + TINY / 2)[:, group], -1, 1)
    totals = np.bincount(group, counts).astype(float)
    sums = [np.bincount(group, counts * places[list(key)].prod(0)) for key in monomials(range(len(x)))]
    return _Groups(label, totals, low, high, np.array(sums) / totals)


def _mean(logs: Taylor, groups: _Groups, axes: range) -> Taylor:
    """The mean over each group, as a quadratic in the weights alone. `axes` are those of the inputs."""
    moments = dict(zip(monomials(axes), groups.moments[..., None], strict=True))
    mid, terms = logs.mid, {key: value for key, value in logs.terms.items() if key[-1] not in axes}
    for key, value in logs.terms.items():
        if key in moments:
            mid = mid + value * moments[key]
        elif key[-1] in axes:
            terms[key[:1]] = terms.get(key[:1], 0.0) + value * moments[key[1:]]
    error = logs.error + (ROUNDING + groups.counts[:, None] * 2.0**-51) * logs.magnitude
    blame = {axis: value for axis, value in logs.blame.items() if axis not in axes}
    blame[axes.start] = sum((logs.blame[axis] for axis in axes if axis in logs.blame), np.zeros(()))
    return Taylor(mid, terms, error, blame)
