"""An upper bound on C at any D, from a box around w* of which a known share lies in W_ε.

Write w = w* + radii * u with u uniform on the cube, and split each score's change as in `expansion`.
1. The rest, and the linear part outside a few stiff directions, are sums of independent bounded terms.
   Chernoff bounds make them small for all inputs at once, on a convex symmetric part K of the cube.
2. By Anderson's inequality, narrowing K by a factor along a stiff direction keeps at least that factor of it.
3. The network's symmetries give further copies of the result.
"""

import math
from collections.abc import Generator, Iterator

import numpy as np
from flint import arb

from regretproof.inductors.network.balls import Enclosure, ball, round_up
from regretproof.inductors.network.certified.constraints import in_nats, logit_room
from regretproof.inductors.network.certified.expansion import Ball, Expansion, Layered, Levelled, Terms
from regretproof.inductors.network.certified.gradients import stiff_directions
from regretproof.inductors.network.certified.symmetry import interchangeable_units, log_copies
from regretproof.inductors.network.certified.tolerance_used import Sums, ToleranceUsed
from regretproof.inductors.network.elementary import ROUNDING, TINY, exp, ln
from regretproof.inductors.network.models import MLP, Floats, Model
from regretproof.inductors.network.problem import Box, Points, Problem, UniformPrior
from regretproof.inductors.network.taylor import Taylor

# An entry is one unit's value for one cell and one score.
_QUICK_ENTRIES, _CHUNK_ENTRIES, _BOX_ENTRIES, _POINT_ENTRIES = 100_000, 1_000_000, 8_000_000, 200_000_000
_MAX_ROWS = 1_000_000  # Cells times scores.
_MAX_DIRECTIONS, _DIRECTION_ENTRIES = 96, 4_000_000
_MAX_STEPS = 40


def enclosures(problem: Problem, eps: float) -> Iterator[Enclosure]:
    """Improves the box step by step, over ever finer cells of inputs, until that gains little."""
    search, model, inputs = _Search(problem, eps), problem.model, problem.inputs
    if eps == 0 or not (search.limits > 0).all():
        return
    points, entries = search.points, search.cell_entries
    finest = min((_POINT_ENTRIES if points else _BOX_ENTRIES) // entries, _MAX_ROWS // search.scores)
    finest = max(1, min(finest, points or finest))
    count = max(1, min(finest, _QUICK_ENTRIES // entries, points or 64))
    while True:
        cells, before, history = covering_cells(inputs, count), search.best, [math.inf] * 3
        # Boxes around many points say little about them, so that stage only finds the radii's scale.
        for _ in range(3 if points and count < finest else _MAX_STEPS):
            history.append((yield from search.step(cells)))
            if min(history[-3:]) > 0.995 * min(history[:-3]):
                break
        if count == finest or (points is None and search.best > 0.998 * before):
            return
        count = finest if points else min(finest, count * 2 ** min(max(2, model.n_inputs), 4))


class _Search:
    """The box's radii, and the least bound on C so far."""

    def __init__(self, problem: Problem, eps: float) -> None:
        model, prior, inputs = problem.model, problem.prior, problem.inputs
        self._problem, self._eps, self._units = problem, eps, interchangeable_units(model)
        self._expander = Layered(model) if isinstance(model, MLP) else Levelled(model)
        self._centre = Ball(problem.weights, ROUNDING * np.abs(problem.weights) + TINY)
        if isinstance(prior, UniformPrior):
            self.limits = prior.width / 2 * (1 - ROUNDING) - self._centre.size
        else:
            self.limits = np.full(model.n_weights, math.sqrt(3) * prior.std)
        self._radii = np.minimum(self.limits, self.limits.max() * min(eps, 1) / 100)
        self.points = None if isinstance(inputs, Box) else len(inputs.values)
        self.scores = model.n_labels if model.n_labels > 2 else 1
        self.cell_entries, self.best = (self._expander.width + 32) * self.scores, math.inf

    def step(self, cells: Ball) -> Generator[Enclosure, None, float]:
        """Certifies the radii and improves them. Yields between chunks of cells; returns the box's bound."""
        radii, count, size = self._radii, len(cells.mid), max(1, _CHUNK_ENTRIES // self.cell_entries)
        chunks, parts = [slice(start, start + size) for start in range(0, count, size)], list[Sums]()
        for chunk in chunks:
            expansion, scores, terms, band = self._expand(cells.part(chunk))
            if parts:
                yield Enclosure(0.0, self.best)
            else:
                wanted = min(_MAX_DIRECTIONS, _DIRECTION_ENTRIES // (count * self.scores))
                directions, skew = stiff_directions(terms.gradient, radii, wanted)
            parts.append(Sums.of(expansion, scores, terms, band, radii, directions))
        usage = ToleranceUsed(parts, radii, directions, skew, self.points, cells.mid.shape[1])
        bits = self._bits(*usage.certify()) if usage.usable else math.inf
        self.best = min(self.best, bits)
        yield Enclosure(0.0, self.best)
        factors: Floats | float = 0.1
        if usage.usable:
            cost = usage.cost(terms, chunks[-1])
            for chunk in chunks[:-1]:
                cost += usage.cost(self._expand(cells.part(chunk))[2], chunk)
                yield Enclosure(0.0, self.best)
            factors = usage.advice(cost, radii < self.limits)
        self._radii = np.clip(radii * factors, 1e-100, self.limits)
        return bits

    def _expand(self, cells: Ball) -> tuple[Expansion, Ball, Terms, Floats]:
        expansion = self._expander.expand(self._centre, self._radii, cells)
        scores, band = _scores(self._problem.model, expansion.outputs, self._eps)
        return expansion, scores, expansion.terms(scores), band

    def _bits(self, scale: float, log_share: arb) -> float:
        if not scale > 0:
            return math.inf
        radii = scale * self._radii
        log_mass = log_share + _log_mass(self._problem, self._centre, radii)
        log_mass += log_copies(self._units, self._problem.weights, radii)
        return round_up(-log_mass / arb.const_log2())


def covering_cells(inputs: Box | Points, count: int) -> Ball:
    """At most so many boxes that cover X, in random order so that any chunk of them is a fair sample."""
    cells = _halved(inputs, count)
    return cells.part(np.random.default_rng(0).permutation(len(cells.mid)))


def _halved(inputs: Box | Points, count: int) -> Ball:
    if isinstance(inputs, Box):
        low, high = inputs.low[None], inputs.high[None]
        while 2 * len(low) <= count and (high > low).any():
            axis = (high[0] - low[0]).argmax()
            low, high = np.repeat(low, 2, 0), np.repeat(high, 2, 0)
            high[::2, axis] = low[1::2, axis] = (low[::2, axis] + high[::2, axis]) / 2
        return Ball.between(low, high)
    if count >= len(inputs.values):
        return Ball.between(inputs.values, inputs.values)
    groups = inputs.values.T[:, None].copy()  # Its axes are the input, the group and the point.
    while 2 * (size := groups.shape[1]) <= count:
        if groups.shape[2] % 2:  # A point that is repeated keeps the groups equally large.
            groups = np.concatenate([groups, groups[..., :1]], axis=2)
        widest = groups[np.ptp(groups, axis=2).argmax(0), np.arange(size)]
        order = np.argpartition(widest, widest.shape[1] // 2) + widest.shape[1] * np.arange(size)[:, None]
        groups = groups.reshape(len(groups), -1).take(order.reshape(2 * size, -1), axis=1)
    return Ball.between(groups.min(2).T, groups.max(2).T)


def _scores(model: Model, z: Ball, eps: float) -> tuple[Ball, Floats]:
    """Linear scores of the outputs, and for each cell a band such that scores within it keep w in W_ε."""
    tolerance, cells = in_nats(eps), len(z.mid)
    nats = np.maximum(tolerance.range()[0], 0)  # A negative band would turn every inequality round.
    if model.n_labels > 2:
        # With scores within b of their mean under f(w*), the normaliser is off by at most b, or b**2 / 2.
        band = max(nats / 2, 2 * nats / (1 + np.sqrt(1 + 2 * nats))) * (1 - ROUNDING)
        gaps, doubts = z.mid[:, None] - z.mid[..., None], z.radius + ROUNDING * z.size
        doubts = (doubts[:, None] + doubts[..., None]) * (1 - np.eye(model.n_labels))
        (small, small_error), (large, large_error) = exp(gaps - doubts), exp(gaps + doubts)
        p = Ball.between(1 / (large + large_error).sum(2), 1 / np.maximum((small - small_error).sum(2), 1))
        mid = np.eye(model.n_labels) - p.mid[:, None]
        error = p.radius[:, None] + model.n_labels * ROUNDING
        return Ball(mid, np.broadcast_to(error, mid.shape)), np.full(cells, band)
    mid = np.broadcast_to([-1.0, 1.0][-model.n_outputs :], (cells, 1, model.n_outputs))
    if model.gives_probability:
        rarer = np.minimum(z.mid, 1 - z.mid) - z.radius - ROUNDING * z.size
        room = Taylor.number(rarer[:, 0]) * (Taylor.number(1.0) - (-tolerance).apply("exp"))
        return Ball(mid, 0 * mid), np.maximum(room.range()[0], 0)
    # The room to rise from |logit| is the smaller of the two, and it shrinks to the tolerance as that grows.
    farthest = np.abs(z.mid @ mid[0, 0]) + (z.radius + ROUNDING * z.size).sum(1)
    return Ball(mid, 0 * mid), np.fmax(logit_room(Taylor.number(farthest), tolerance).range()[0], nats)


def _log_mass(problem: Problem, centre: Ball, radii: Floats) -> arb:
    """A lower bound on ln(prior mass / share of the box) for any convex symmetric part of the box."""
    logs, errors = ln(2 * radii * (1 - ROUNDING))
    volume = arb(math.fsum(logs), float((errors + ROUNDING * np.abs(logs)).sum()) * 2)
    if isinstance(problem.prior, UniformPrior):
        return volume - len(radii) * arb(problem.prior.width * (1 + ROUNDING)).log()
    # Jensen's inequality; on such a part, a weight's variance is at most what it is on the box.
    std = ball(problem.prior.std) * arb(1, ROUNDING)
    squares = arb(math.fsum(centre.size**2 + radii**2 / 3) * (1 + ROUNDING))
    return volume - squares / (2 * std**2) - len(radii) * (std * (2 * arb.pi()).sqrt()).log()
