"""Encloses the prior mass of W_ε by splitting the weights into cells, the most doubtful first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise

import numpy as np
from flint import arb
from numpy.typing import NDArray

from regretproof.inductors.network.balls import Enclosure
from regretproof.inductors.network.certified.constraints import Constraints, Indices, Surfaces
from regretproof.inductors.network.certified.fibres import measure
from regretproof.inductors.network.certified.masses import prior_mass
from regretproof.inductors.network.certified.symmetry import mirrored_weights
from regretproof.inductors.network.elementary import ROUNDING, TINY
from regretproof.inductors.network.models import Floats
from regretproof.inductors.network.problem import Box, Problem
from regretproof.inductors.network.taylor import MAX_AXES, Taylor

MAX_WEIGHTS = 8
_MAX_START = 2_000_000  # Steps of the program times constraints, for the first cell.
_MAX_PAIRS = 8_000_000  # Beyond this, the least doubtful cells keep their bounds and are forgotten.
_MAX_CONSTRAINTS = 500_000
_CELL_PAIRS = 1024
_BATCH_PAIRS = 2048
_SUM_ERROR = 2.0**-26  # The relative error of the totals: positive terms, fewer than 2**26 in a row.
_UNDERFLOW = 1e-300  # Masses far below this lose their digits, and may round up.
_INPUT_WEIGHT = 2.0


@dataclass
class _Cells:
    """Undecided cells along the last axis, with how to split each, and their constraints cell by cell."""

    low: Floats
    high: Floats
    least: Floats
    most: Floats
    pivot: Indices
    core: Floats  # From core[0] to core[1] along the pivot the cell is inside W_ε, if that is not empty.
    axis: Indices  # -1 to split only inputs.
    counts: Indices
    ids: Indices
    input_axis: NDArray[np.int8]  # -1 to leave the constraint whole.

    def take(self, chosen: Indices) -> "_Cells":
        pairs = _runs(self.counts, chosen)
        values = [getattr(self, field.name) for field in fields(self)]
        return _Cells(*(v.take(chosen, -1) for v in values[:-2]), *(v[pairs] for v in values[-2:]))

    def batches(self) -> Iterator["_Cells"]:
        ends = np.cumsum(self.counts)
        cuts = [0, *np.flatnonzero(np.diff(ends // _BATCH_PAIRS)) + 1, len(ends)]
        values = [getattr(self, field.name) for field in fields(self)]
        for start, stop in pairwise(cuts):
            pairs = slice(ends[start] - self.counts[start], ends[stop - 1])
            yield _Cells(*(v[..., start:stop] for v in values[:-2]), *(v[pairs] for v in values[-2:]))

    @staticmethod
    def join(parts: Sequence["_Cells"]) -> "_Cells":
        return _Cells(
            *(np.concatenate([getattr(p, field.name) for p in parts], -1) for field in fields(_Cells))
        )


def _runs(counts: Indices, chosen: Indices) -> Indices:
    """The positions of the chosen runs in a list of consecutive runs with the given lengths."""
    lengths = counts[chosen]
    return np.repeat(np.cumsum(counts)[chosen] - np.cumsum(lengths), lengths) + np.arange(lengths.sum())


def applies(problem: Problem) -> bool:
    model, inputs = problem.model, problem.inputs
    axes, points = (model.n_inputs, 1) if isinstance(inputs, Box) else (0, len(inputs.values))
    small = model.n_weights <= MAX_WEIGHTS and model.n_weights + axes <= MAX_AXES
    return small and len(model.program.steps) * points * model.n_labels <= _MAX_START


class Subdivision:
    def __init__(self, problem: Problem, eps: float) -> None:
        self._dimension, self._prior = problem.model.n_weights, prior_mass(problem)
        # Once a block this large has been freed, glibc keeps smaller ones instead of faulting them in anew.
        np.empty(30 * 2**20, np.uint8)
        self._constraints = Constraints(problem, eps)
        self._mirrored = mirrored_weights(problem.model)
        self._settled = np.array([0.0, self._prior.beyond + TINY])

    def enclosures(self) -> Iterator[Enclosure]:
        """One enclosure of C after each batch of splits. The sequence does not depend on the clock."""
        high, count = np.full((self._dimension, 1), self._prior.extent), self._constraints.count
        low = -high
        low[self._mirrored] = 0
        cells = self._examine(low, high, np.array([count]), np.arange(count))
        yield self._enclosure(_mass(cells))
        while len(cells.counts):
            order = np.argsort((cells.least - cells.most) / (cells.counts + 2))
            pairs = np.cumsum(cells.counts[order])
            now = np.searchsorted(pairs, max(pairs[-1] // 4, min(_BATCH_PAIRS // 4, pairs[-1] // 2))) + 1
            kept = max(now, np.searchsorted(pairs, _MAX_PAIRS, "right"))
            self._settled += _mass(cells.take(order[kept:]))
            parts, batches = [cells.take(np.sort(order[now:kept]))], list(cells.take(order[:now]).batches())
            done = _mass(parts[0])
            waiting = np.cumsum([np.zeros(2), *map(_mass, batches[:0:-1])], 0)[::-1]
            for batch, rest in zip(batches, waiting, strict=True):
                parts.append(self._split(batch))
                done += _mass(parts[-1])
                yield self._enclosure(done + rest)
            cells = _Cells.join(parts)

    def _enclosure(self, undecided: Floats) -> Enclosure:
        least, most = (self._settled + undecided) * 2 ** len(self._mirrored)
        least = max(least - _UNDERFLOW, 0.0)
        return Enclosure.of_mass(arb(least * (1 - _SUM_ERROR)), arb(most * (1 + _SUM_ERROR)))

    def _split(self, cells: _Cells) -> _Cells:
        every = np.arange(len(cells.counts))
        low, high, pivot, (start, stop) = cells.low, cells.high, cells.pivot, cells.core
        below, above = start > low[pivot, every], stop < high[pivot, every]
        # Cutting out the core is free if it reaches a face; otherwise it takes the place of a split.
        cored = (start < stop) & ((below != above) | (below & (cells.axis == pivot)))
        core_low, core_high = low.copy(), high.copy()
        core_low[pivot, every], core_high[pivot, every] = start, stop
        self._settled += np.sum(self._prior.of(core_low[:, cored], core_high[:, cored]), 1)
        low[pivot, every] = np.where(cored & ~below, stop, low[pivot, every])
        high[pivot, every] = np.where(cored & below & ~above, start, high[pivot, every])

        halved = np.flatnonzero(cells.axis >= 0)
        axis, around = cells.axis[halved], (cored & below & above)[halved]
        middle = (low[axis, halved] + high[axis, halved]) / 2
        parents = np.concatenate([every, halved])
        low, high = low.take(parents, 1), high.take(parents, 1)
        high[axis, halved] = np.where(around, start[halved], middle)
        low[axis, len(every) + np.arange(len(halved))] = np.where(around, stop[halved], middle)

        ids, counts = cells.ids, cells.counts
        if (divided := cells.input_axis >= 0).any():
            ids[divided] = self._constraints.halves(ids[divided], cells.input_axis[divided].astype(np.intp))
            counts = counts + np.add.reduceat(divided, np.cumsum(counts) - counts, dtype=np.intp)
            ids = np.repeat(ids, 1 + divided)
            ids[np.cumsum(1 + divided)[divided] - 1] += 1
        return self._examine(low, high, counts[parents], ids[_runs(counts, parents)])

    def _examine(self, low: Floats, high: Floats, counts: Indices, ids: Indices) -> _Cells:
        """Settles the cells that are wholly inside or outside, and measures the rest."""
        cell = np.repeat(np.arange(len(counts)), counts)
        coordinates = [
            self._prior.coordinate(axis, *ends) for axis, ends in enumerate(zip(low, high, strict=True))
        ]
        weights = [(coordinate * Taylor.number(self._prior.scale)).take(cell) for coordinate in coordinates]
        surfaces = self._constraints.surfaces(weights, ids)
        cell, reach = cell[surfaces.pair], np.abs(surfaces.terms).sum(0) + surfaces.error
        outside = np.bincount(cell, surfaces.mid > reach) > 0
        cutting = np.flatnonzero((surfaces.mid > -reach) & ~outside[cell])
        undecided = np.bincount(cell[cutting], minlength=len(counts)) > 0
        inside = ~outside & ~undecided
        self._settled += np.sum(self._prior.of(low[:, inside], high[:, inside]), 1)
        cell = (np.cumsum(undecided) - 1)[cell[cutting]]
        return self._measure(low[:, undecided], high[:, undecided], surfaces.take(cutting), cell, ids)

    def _measure(self, low: Floats, high: Floats, surfaces: Surfaces, cell: Indices, ids: Indices) -> _Cells:
        every = np.arange(low.shape[1])
        fibres = measure(surfaces, cell, len(every))
        lightest, heaviest = self._prior.of(low, high)
        least, most, pivot, blame = (
            fibres.least * lightest,
            fibres.most * heaviest,
            fibres.pivot,
            fibres.blame,
        )

        bottom, top = low[pivot, every], high[pivot, every]
        outer = np.where(fibres.outer >= 1, [bottom, top], self._place(bottom, top, fibres.outer, 1))
        core = np.where(fibres.inner >= 1, outer, np.clip(self._place(bottom, top, fibres.inner, -1), *outer))
        low[pivot, every], high[pivot, every] = outer
        cored = (core[0] < core[1]) & ((fibres.inner >= 1).any(0))
        blame[pivot, every] *= (outer[1] - outer[0] - cored * (core[1] - core[0])) / (top - bottom)

        needed = np.flatnonzero(fibres.needed)
        needed = needed[np.diff(surfaces.pair[needed], prepend=-1) > 0]
        cell, ids, input_blame = cell[needed], ids[surfaces.pair[needed]], fibres.input_blame[:, needed]
        counts = np.bincount(cell, minlength=len(every))
        axis, worst = (blame + 1e-12 * (high - low)).argmax(0), blame.max(0, initial=0)
        input_axis = np.full(len(ids), -1, np.int8)
        if len(input_blame) and self._constraints.count < _MAX_CONSTRAINTS:
            pressure = _INPUT_WEIGHT * input_blame.max(0, initial=0) * (counts < _CELL_PAIRS)[cell]
            input_axis[:] = np.where(pressure > worst[cell], input_blame.argmax(0), -1)
            axis[np.bincount(cell, pressure, len(every)) > 2 * worst * counts] = -1
        cells = _Cells(low, high, least, most, pivot, core, axis, counts, ids, input_axis)
        alive = (fibres.outer.sum(0) > 0) & (outer[0] < outer[1])
        # A cell is as good as it gets when its doubt, or its width, is down to rounding.
        width, place = (high - low)[axis, every], np.maximum(-low, high)[axis, every]
        final = (most - least <= _SUM_ERROR * most) | (width <= 1e-13 * place + 1e-30)
        self._settled += [least[alive & final].sum(), most[alive & final].sum()]
        return cells.take(np.flatnonzero(alive & ~final))

    def _place(self, bottom: Floats, top: Floats, distances: Floats, rounding: int) -> Floats:
        """The pivot at these distances down and up from the centre, rounded outward (1) or inward (-1)."""
        line, directions = self._prior.coordinate(0, bottom, top), np.array([[-1.0], [1.0]])
        e = directions * np.clip(distances, -1, 1)
        place = line.mid + e * (line.terms[0,] + e * line.terms.get((0, 0), 0.0))
        moved: Floats = place + rounding * directions * (line.error + ROUNDING * line.magnitude)
        return np.clip(moved, bottom, top)


def _mass(cells: _Cells) -> Floats:
    return np.array([cells.least.sum(), cells.most.sum()])
