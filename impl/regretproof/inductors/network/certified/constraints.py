"""W_ε as inequalities ±score(w, x) <= limit(x), each for all x in a point or a box of inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import reduce
from operator import add

import numpy as np
from numpy.typing import NDArray

from regretproof.inductors.network.elementary import ROUNDING, TINY
from regretproof.inductors.network.models import Floats, Model
from regretproof.inductors.network.problem import Box, Problem
from regretproof.inductors.network.taylor import Taylor, log_odds, monomials, outputs, stacked

Indices = NDArray[np.intp]
_ONE = Taylor.number(1.0)
_HUGE = 1e100


def in_nats(eps: float) -> Taylor:
    return Taylor.number(eps) * Taylor.number(0.6931471805599453)


def logit_room(logit: Taylor, tolerance: Taylor) -> Taylor:
    """How far a logit may rise before either label's log-probability moves by the tolerance, in nats.

    Label 0 binds above the logit -tolerance, and label 1 below it.
    """
    ratio, shifted = tolerance.apply("exp"), logit + tolerance
    above, below = ((-side.apply("relu")).apply("exp") for side in (shifted, -shifted))
    falling = (_ONE + (ratio - _ONE) * above).apply("ln")
    rising = (_ONE - (_ONE - (-tolerance).apply("exp")) * below).apply("ln")
    return falling - rising


def _scores(model: Model, variables: Sequence[Taylor]) -> list[Taylor]:
    z = outputs(model, variables)
    if model.gives_probability:
        return [_ONE - z[0], z[0]]
    # If every label keeps within a ratio, so do all other labels together: each is a case of two labels.
    return [log_odds(z, label) for label in (range(len(z)) if len(z) > 2 else [1])]


def _limits(model: Model, score: Taylor, tolerance: Taylor) -> list[Taylor]:
    """The limits of a score and of its negative, from its value at w*."""
    if model.gives_probability:
        return [score * tolerance.apply("exp"), -score * (-tolerance).apply("exp")]
    return [s + logit_room(s, tolerance) for s in (score, -score)]


@dataclass
class Surfaces:
    """The excess of constraints over their limits in cells, at the corners of their inputs that can be worst.

    At the point e of the cell, the excess at such a corner is within `error` of mid + terms.T @ monomials(e).
    At any other input it is no more than at one of these corners. Surfaces run along the last axis.
    """

    pair: Indices  # Which of the given pairs of a cell and a constraint; in ascending order.
    mid: Floats
    terms: Floats
    error: Floats
    blame: Floats
    input_blame: Floats

    def take(self, chosen: Indices) -> "Surfaces":
        return Surfaces(*(getattr(self, field.name).take(chosen, -1) for field in fields(self)))


class Constraints:
    """A growing table of constraints. One over a box of inputs can be replaced by its two halves."""

    def __init__(self, problem: Problem, eps: float) -> None:
        self._problem, self._tolerance = problem, in_nats(eps)
        model, inputs = problem.model, problem.inputs
        is_box = isinstance(inputs, Box)
        self._input_axes = range(model.n_weights, model.n_weights + (model.n_inputs if is_box else 0))
        self._monomials = monomials(self._input_axes)
        if isinstance(inputs, Box):
            low, high = inputs.low[:, None], inputs.high[:, None]
        else:
            low = high = inputs.distinct[0].T
        kinds = 2 * (model.n_labels if model.gives_probability or model.n_labels > 2 else 1)
        kind = np.tile(np.arange(kinds), low.shape[1])
        self._table = self._columns(kind, np.repeat(low, kinds, 1), np.repeat(high, kinds, 1))
        self.count = len(kind)
        self._halves = np.zeros((self.count, len(self._input_axes)), np.intp)

    def _inputs(self, low: Floats, high: Floats) -> list[Taylor]:
        if self._input_axes:
            return [Taylor.axis(*ends) for ends in zip(self._input_axes, low, high, strict=True)]
        return [Taylor.number(value) for value in low]

    def _columns(self, kind: Indices, low: Floats, high: Floats) -> Floats:
        """Kind 2s is the limit of score s, and kind 2s + 1 of its negative."""
        model = self._problem.model
        scores = _scores(model, [*map(Taylor.number, self._problem.weights), *self._inputs(low, high)])
        limits = [limit for score in scores for limit in _limits(model, score, self._tolerance)]
        chosen = np.empty((2 + len(self._monomials) + len(self._input_axes), len(kind)))
        for index, limit in enumerate(limits):
            rows = [np.broadcast_to(row, (1, len(kind))) for row in (limit.mid, limit.error)]
            rows.append(stacked(limit.terms, self._monomials, kind.shape))
            rows.append(stacked(limit.blame, self._input_axes, kind.shape))
            chosen[:, kind == index] = np.vstack(rows)[:, kind == index]
        return np.vstack([kind, low, high, chosen])

    def _split_rows(self, columns: Floats) -> list[Floats]:
        inputs = self._problem.model.n_inputs
        return np.split(columns, np.cumsum([1, inputs, inputs, 1, 1, len(self._monomials)]))

    def halves(self, ids: Indices, axes: Indices) -> Indices:
        """The id of each constraint's lower half along an input. The next id is its upper half."""
        width = len(self._input_axes)
        parents, along = np.divmod(np.unique((ids * width + axes)[self._halves[ids, axes] == 0]), width)
        if added := 2 * len(parents):
            kind, low, high, *_ = self._split_rows(self._table[:, np.repeat(parents, 2)])
            lower = np.arange(0, added, 2)
            high[along, lower] = low[along, lower + 1] = (low[along, lower] + high[along, lower]) / 2
            if self.count + added > len(self._halves):
                self._table = np.pad(self._table, ((0, 0), (0, self.count + added)))
                self._halves = np.pad(self._halves, ((0, self.count + added), (0, 0)))
            self._table[:, self.count : self.count + added] = self._columns(
                kind[0].astype(np.intp), low, high
            )
            self._halves[parents, along] = self.count + lower
            self.count += added
        return self._halves[ids, axes]

    def surfaces(self, weights: Sequence[Taylor], ids: Indices) -> Surfaces:
        """`weights` holds one cell for each id."""
        (kind,), low, high, (mid,), (error,), terms, blame = self._split_rows(self._table.take(ids, 1))
        axes, weight_axes = self._input_axes, range(len(weights))
        limit_terms = dict(zip(self._monomials, terms, strict=True))
        parts = [-Taylor(mid, limit_terms, error, dict(zip(axes, blame, strict=True)))]
        for index, score in enumerate(_scores(self._problem.model, [*weights, *self._inputs(low, high)])):
            sign = np.where(kind == 2 * index, 1.0, np.where(kind == 2 * index + 1, -1.0, 0.0))
            used = np.abs(sign)
            signed = {key: value * sign for key, value in score.terms.items()}
            blamed = {axis: value * used for axis, value in score.blame.items()}
            parts.append(Taylor(score.mid * sign, signed, score.error * used, blamed))
        excess, pair = reduce(add, parts), np.arange(len(ids))
        # This allowance also covers the arithmetic on the excess below, and in `fibres`.
        excess.error = excess.error + (16 * ROUNDING * excess.magnitude + TINY)
        for axis in axes:
            excess, copies = _at_worst_ends(excess, axis)
            pair = pair[copies]
        found = Surfaces(
            pair,
            excess.mid,
            stacked(excess.terms, monomials(weight_axes), pair.shape),
            excess.error,
            stacked(excess.blame, weight_axes, pair.shape),
            stacked(excess.blame, axes, pair.shape),
        )
        if (unknown := ~(excess.magnitude + found.blame.sum(0) + found.input_blame.sum(0) < _HUGE)).any():
            found.mid[unknown], found.terms[:, unknown] = 0.0, 0.0
            found.blame[:, unknown] = np.array([weight.radius[pair[unknown]] for weight in weights])
            found.input_blame[:, unknown] = (high - low)[: len(axes), pair[unknown]] / 2
            # Any positive error says "undecided" when all else is zero.
            found.error[unknown] = found.blame[:, unknown].sum(0) + found.input_blame[:, unknown].sum(0)
        return found


def _at_worst_ends(excess: Taylor, axis: int) -> tuple[Taylor, Indices]:
    """Fixes the axis at the end where the quadratic is largest, or at both ends where that can vary."""
    slope, curvature = excess.terms[axis,], excess.terms[axis, axis]
    crossed = {
        key: key[1] if key[0] == axis else key[0]
        for key in excess.terms
        if axis in key and len(set(key)) == 2
    }
    dip = np.maximum(-curvature, 0)
    both = np.abs(slope) < sum((np.abs(excess.terms[key]) for key in crossed), 2 * dip)
    counts = np.where(both, 2, 1)
    copies = np.repeat(np.arange(len(slope)), counts)
    end = np.where(slope < 0, -1.0, 1.0)[copies]
    end[np.cumsum(counts)[both] - 1] *= -1
    # Between its ends, a parabola that opens downward rises above the higher one by at most its curvature.
    excess, rise = excess.take(copies), np.where(both, dip, 0.0)[copies] / 2
    terms = {key: value for key, value in excess.terms.items() if axis not in key}
    for key, other in crossed.items():
        terms[other,] = terms.get((other,), 0.0) + end * excess.terms[key]
    mid = excess.mid + end * excess.terms[axis,] + excess.terms[axis, axis] + rise
    return Taylor(
        mid, terms, excess.error + rise, excess.blame | {axis: excess.blame[axis] + 2 * rise}
    ), copies
