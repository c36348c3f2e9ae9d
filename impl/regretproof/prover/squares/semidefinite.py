"""Asks Clarabel, in floats, for the members of a family whose weights and matrices have the right signs."""

from collections.abc import Iterator
from math import sqrt
from typing import Any, NamedTuple

import clarabel
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_matrix

from regretproof.prover.squares.families import Affine, Family, Variable, entry

Array = NDArray[np.float64]
TOLERANCE = 2e-7  # a margin this small counts as zero
_LARGEST = 1e4  # the sum of all weights and diagonal entries, in units of the goal's coefficients


class Solution(NamedTuple):
    margin: float  # the least of the weights and eigenvalues, in units of the goal's coefficients
    free: dict[Variable, float]
    weights: dict[int, float]  # in the same units
    # If the margin is zero: the weights that are zero in every certificate, and for each matrix, rows that
    # span the vectors which it sends to zero in every certificate.
    idle: list[int]
    kernels: list[Array]


def _independent(pencil: Array) -> list[int]:
    """Rows enough to decide whether a matrix of the pencil is semidefinite. The others depend on them."""
    sizes = np.abs(pencil).max(axis=(0, 1), initial=1e-300)
    rows = (pencil / sizes).reshape(len(pencil), -1)
    kept: list[int] = []
    for place, row in enumerate(rows):
        length = np.linalg.norm(row)
        if length > 1e-10:
            kept.append(place)
            rows[place + 1 :] -= np.outer(rows[place + 1 :] @ row, row) / length**2
    return kept


def _triangle(size: int) -> tuple[Any, Any, Array]:
    """How Clarabel lists a symmetric matrix: the places, and the factor of each."""
    rows, columns = np.tril_indices(size)
    return rows, columns, np.where(rows == columns, 1, sqrt(2))


class Relaxation:
    """A family of rationals, in floats. Each quantity is a row: its constant term, and then its slopes."""

    def __init__(self, family: Family) -> None:
        self._free, self._facts, self._sizes = family.free, list(family.weights), family.program.sizes
        self._places = {variable: place for place, variable in enumerate([None, *self._free])}
        self._unit = max(abs(float(value.get(None, 0))) for value in family.values.values()) or 1.0
        self._weights = self._rows(*family.weights.values())
        self._strictness = self._rows(*[family.strictness] * family.program.is_strict)
        self._blocks: list[tuple[list[int], Array]] = []
        for block, size in enumerate(self._sizes):
            cells = (family.values[entry(block, k, m)] for k in range(size) for m in range(size))
            pencil = self._rows(*cells).reshape(size, size, len(self._places))
            kept = _independent(pencil) if size else []
            self._blocks.append((kept, pencil[np.ix_(kept, kept)]))

    def _rows(self, *affines: Affine) -> Array:
        rows = np.zeros((len(affines), len(self._places)))
        for row, affine in zip(rows, affines, strict=True):
            for variable, value in affine.items():
                row[self._places[variable]] = float(value)
        rows[:, 0] /= self._unit
        return rows

    def _solved(self, costs: Array, least: float, weights_have_margin: bool) -> Solution | None:
        """The last variable is the margin, which lies between `least` and 1."""
        count, constant = len(self._facts), np.eye(1, len(self._places))[0]
        size = self._weights.sum(axis=0) + sum(np.trace(pencil) for _, pencil in self._blocks)
        bounds = [
            _LARGEST * constant - size,
            constant,
            -least * constant,
            *(self._strictness - constant / 1e3),
        ]
        parts = [self._weights, np.array(bounds)]
        margins = [np.full(count, float(weights_have_margin)), np.array([0, 1, -1, 0][: len(bounds)])]
        cones = [clarabel.NonnegativeConeT(count + len(bounds))]
        for kept, pencil in self._blocks:
            rows, columns, factors = _triangle(len(kept))
            parts.append(pencil[rows, columns] * factors[:, None])
            margins.append(rows == columns)
            cones += [clarabel.PSDTriangleConeT(len(kept))] if kept else []
        table = np.vstack(parts)
        slopes = csc_matrix(np.column_stack([-table[:, 1:], np.concatenate(margins)]))
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_threads, settings.chordal_decomposition_enable = False, 1, False
        settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-10
        no_squares = csc_matrix((len(costs), len(costs)))
        found = clarabel.DefaultSolver(no_squares, costs, slopes, table[:, 0], cones, settings).solve()
        if "Infeasible" in str(found.status) or not np.isfinite([*found.x, *found.z]).all():
            return None
        point, prices = np.array([1, *found.x[:-1]]), np.array(found.z)
        weights = self._weights @ point
        return Solution(
            found.x[-1],
            dict(zip(self._free, point[1:] * self._unit, strict=True)),
            dict(zip(self._facts, weights, strict=True)),
            [
                j
                for j, weight, price in zip(self._facts, weights, prices, strict=False)
                if price > 10 * abs(weight)
            ],
            list(self._kernels(point, prices[count + len(bounds) :])),
        )

    def _kernels(self, point: Array, prices: Array) -> Iterator[Array]:
        """The dual solution is the Gram matrix of an example at which the goal is tight."""
        for (kept, pencil), size in zip(self._blocks, self._sizes, strict=True):
            rows, columns, factors = _triangle(len(kept))
            gram = np.zeros((len(kept), len(kept)))
            gram[rows, columns], prices = prices[: len(rows)] / factors, prices[len(rows) :]
            values, vectors = np.linalg.eigh(gram)
            left = np.einsum("ik,ij,jk->k", vectors, pencil @ point, vectors)
            tight = vectors.T[values > 10 * np.abs(left)]
            kernel = np.zeros((len(tight), size))
            kernel[:, kept] = tight
            yield kernel

    def centre(self) -> Solution | None:
        """The member with the greatest margin, unless that is negative."""
        found = self._solved(-np.eye(len(self._places))[-1], -1, True)
        return found if found and found.margin > -TOLERANCE else None

    def sparse(self, margin: float) -> Solution | None:
        """The member with the least weights, among those whose matrices have this margin."""
        return self._solved(np.append(self._weights.sum(axis=0)[1:], 0), margin, False)


def echelon(rows: Array) -> Array:
    """The basis of the same span that is simplest, and so can be recognised as rationals."""
    rows = rows.copy()
    for place, row in enumerate(rows):
        column = np.flatnonzero(np.abs(row) > 0.9 * np.abs(row).max())[0]
        row /= row[column]
        rows -= np.outer(rows[:, column] * (np.arange(len(rows)) != place), row)
    return rows
