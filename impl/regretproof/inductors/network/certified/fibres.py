"""Bounds the part of each cell that meets all of its constraints.

A cell is the cube [-1, 1]**D. Along one axis, its pivot, each constraint leaves room up to a height that is
quadratic in the other axes. A fibre along the pivot runs from the highest floor to the lowest ceiling. But
for the squares, its length is concave in each other axis. So over a small box its mean is at least its mean
over the corners, and at most what any one floor and ceiling leave. A grid of such boxes covers the cell.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regretproof.inductors.network.certified.constraints import Indices, Surfaces
from regretproof.inductors.network.certified.grid import (
    FRACTION_ERROR,
    Grid,
    grid_for,
    integrate,
    mean_positive_part,
)
from regretproof.inductors.network.elementary import ROUNDING
from regretproof.inductors.network.models import Floats

_KINK_WEIGHT = 0.15
_RIM_WEIGHT = 3.0


@dataclass
class Fibres:
    """What is known of each cell. Rows 0 and 1 of `outer` and `inner` look down and up along the pivot."""

    least: Floats  # Bounds on the fraction of the cell that lies in W_ε.
    most: Floats
    pivot: Indices
    outer: Floats  # Nothing beyond this distance from the centre is in W_ε.
    inner: Floats  # Up to this distance, no constraint from that side is broken.
    blame: Floats  # For each axis, about how much of the uncertain fraction is due to it.
    needed: NDArray[np.bool_]  # For each surface: does no other one imply it?
    input_blame: Floats  # For each input and surface.


class _Rooms:
    """Each surface as the room that it leaves along its cell's pivot, downward or upward: its `side`.

    The room is shape.T @ monomials plus a number from `sure` to `possible`. Sides are numbered by cell,
    first all the downward ones. A side's lead is its lowest surface at the centre, or else the cell's face.
    """

    def __init__(self, grid: Grid, surfaces: Surfaces, cell: Indices, cells: int) -> None:
        self.grid, self.cell, self.cells, every = grid, cell, cells, np.arange(len(cell))
        sizes = np.abs(surfaces.terms)
        self.reach = sizes.sum(0) + surfaces.error
        votes = np.log(sizes[: grid.axes + 1] / self.reach + 0.01)
        self.pivot = np.argmax([np.bincount(cell, row, cells) for row in votes], 0)
        terms = surfaces.terms.take(grid.orders[:, self.pivot[cell]] * len(cell) + every)
        self.side = side = np.where(terms[0] >= 0, cell + cells, cell)
        # A surface parallel to the pivot is tipped a little, at the price of as much error.
        self.steepness = steepness = np.maximum(np.abs(terms[0]), 1e-9 * self.reach)
        doubt = (surfaces.error + (steepness - np.abs(terms[0]))) / steepness
        height, self.shape, doubt, self.blame = _solve(
            grid, surfaces.mid / steepness, terms / steepness, doubt
        )
        self.sure, self.possible, self.swing = height - doubt, height + doubt, np.abs(self.shape).sum(0)
        self.outer = self.lowest(self.possible + self.swing)

        lowest, lead = self.lowest(self.possible, np.inf), np.zeros(2 * cells, np.intp)
        leaders = np.flatnonzero(self.possible == lowest[side])
        lead[side[leaders]] = leaders
        self.lead_height, self.lead_shape = (
            np.minimum(lowest, 1),
            np.where(lowest < 1, self.shape[:, lead], 0.0),
        )
        self.differences = np.abs(self.shape - self.lead_shape[:, side])
        above_lead = self.sure - self.differences.sum(0) > self.lead_height[side]
        above_all = self.sure - self.swing > self.outer[side]
        self.needed = ~(above_lead | above_all) | (lead[side] == every)

    def lowest(self, values: Floats, start: float = 1.0) -> Floats:
        result = np.full(2 * self.cells, start)
        np.minimum.at(result, self.side, values)
        return result


def measure(surfaces: Surfaces, cell: Indices, cells: int) -> Fibres:
    """`cell` gives the cell of each surface. Every cell has at least one."""
    grid = grid_for(len(surfaces.blame) - 1)
    rooms, step = _Rooms(grid, surfaces, cell, cells), 1 / grid.divisions
    needed, shape, side = rooms.needed, rooms.shape, rooms.side
    # Within one box of the grid, the quadratic terms move a surface by this much.
    at_corners = rooms.sure - step**2 * np.maximum(shape[grid.squares], 0).sum(0)
    at_centres = rooms.possible + step**2 * np.abs(shape[grid.axes :]).sum(0)

    # How fast the room between any floor and any ceiling, a face included, can change along each axis.
    at_face = rooms.lowest(np.where(needed, at_centres + rooms.swing, 1.0)) >= 1
    to_face = np.where(at_face, grid.degrees @ np.abs(rooms.lead_shape), 0.0)
    to_lead = grid.degrees @ np.where(needed, rooms.differences, 0.0)
    spread = np.maximum(to_face, _largest(to_lead, side, 2 * cells))
    taper = np.abs(rooms.lead_shape[:, :cells] + rooms.lead_shape[:, cells:])
    rates = spread[:, :cells] + spread[:, cells:] + grid.degrees @ taper

    rows = np.vstack([at_corners, shape])[:, needed]
    least, most, rim = integrate(grid, rows, at_centres[needed], side[needed], step * rates.sum(0))
    between_leads = rooms.lead_height.reshape(2, cells).sum(0) + taper[grid.axes :].sum(0)
    most = np.minimum(most, mean_positive_part(between_leads, taper[: grid.axes].sum(0)))

    # A steep surface has huge heights, but can spoil no more than the whole cell.
    weight = needed * np.minimum(1, 4 * rooms.steepness / rooms.reach)
    turns = 2 * _largest((to_lead + to_face[:, side]) * weight, cell, cells) + grid.degrees @ np.minimum(
        taper, 4
    )
    kinked = (np.bincount(cell, needed, cells) > 2) | at_face.reshape(2, cells).any(0) | (rim > 0)
    return Fibres(
        np.maximum(least / 2 - FRACTION_ERROR, 0),
        np.minimum(most / 2, 1),
        rooms.pivot,
        rooms.outer.reshape(2, cells),
        rooms.lowest(rooms.sure - rooms.swing).reshape(2, cells),
        _blame(rooms, surfaces, weight, np.minimum(rates, turns) * kinked, rim),
        needed,
        surfaces.input_blame * (weight / rooms.steepness),
    )


def _blame(rooms: _Rooms, surfaces: Surfaces, weight: Floats, turns: Floats, rim: Floats) -> Floats:
    """Each axis's part in the surfaces' errors, and in the grid's: at kinks, at the rim and from bending."""
    grid, cell, cells, step = rooms.grid, rooms.cell, rooms.cells, 1 / rooms.grid.divisions
    axes = np.vstack([rooms.pivot, grid.others[:, rooms.pivot]])
    errors = surfaces.blame / rooms.steepness
    errors[axes[:, cell], np.arange(len(cell))] += rooms.blame
    blame = _largest(errors * weight, cell, cells)
    total = turns.sum(0).clip(1e-300)
    turns, total = turns * np.minimum(1, 8 / total), np.minimum(total, 8)
    kinks = turns * (_KINK_WEIGHT * step**2 + _RIM_WEIGHT * np.minimum(rim / total, step / 4))
    curvatures = grid.degrees[:, grid.axes :] @ np.abs(rooms.shape[grid.axes :])
    blame[axes[1:], np.arange(cells)] += kinks + step**2 * _largest(curvatures * weight, cell, cells)
    return blame


def _solve(grid: Grid, mid: Floats, terms: Floats, doubt: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The height up to which each surface leaves room, as its value at the centre, its terms and its error.

    With t the distance along the pivot and h the height that the linear terms give, the excess is
    (t - h) * (1 + μ) + rest, where μ is small and rest, the quadratic part at t = h, does not depend on t.
    The last result is blame for the error that this adds: of the pivot, then of the other axes.
    """
    axes, first, second = grid.axes, grid.first, grid.second
    square, crossed = terms[1], terms[2 : 2 + axes] * np.where(terms[0] >= 0, 1.0, -1.0)
    height, shape = -mid, -terms[2 + axes :]
    sizes = np.abs(terms[1 : 2 + axes])
    lumped = sizes.sum(0)
    if not lumped.any():
        return height, shape, doubt, sizes
    tilt = shape[:axes]
    factor = crossed + square * tilt
    products = factor[first] * tilt[second] + (first != second)[:, None] * factor[second] * tilt[first]
    extra = np.vstack([square * height * height, height * (factor + square * tilt), products])
    farthest = np.abs(height) + np.abs(tilt).sum(0)
    mu = lumped + sizes[0] * farthest
    rest = np.abs(extra).sum(0) + np.abs(shape[axes:]).sum(0)
    solved_doubt = (doubt + mu * rest) / (1 - mu) + ROUNDING * (rest + mu * (1 + farthest))
    solved = (mu < 0.5) & (solved_doubt < doubt + lumped)
    added = np.where(solved, solved_doubt - doubt, lumped)
    extra = np.where(solved, extra, 0.0)
    shares = np.vstack([np.where(solved, 2 * sizes[0], sizes[0] + lumped), sizes[1:] * (1 + solved)])
    return height - extra[0], shape - extra[1:], doubt + added, shares * (added / lumped.clip(1e-300))


def _largest(rows: Floats, group: Indices, groups: int) -> Floats:
    """In each row, the largest entry of each group, or 0."""
    result = np.zeros((len(rows), groups))
    for largest, row in zip(result, rows, strict=True):
        np.maximum.at(largest, group, row)
    return result
