"""An upper bound on C even at ε = 0, from boxes of weights in which dead ReLUs hide every weight.

Suppose that each ReLU whose input moves with the weights were 0. If no output then depends on a weight, that
gives one function. Where f(w*) is that function, every box in which those ReLUs are 0 lies in W_0.
"""

import math
from collections.abc import Iterator
from enum import Enum, auto
from functools import reduce

import numpy as np
from flint import arb

from regretproof.inductors.network.balls import Enclosure
from regretproof.inductors.network.certified.expansion import slack
from regretproof.inductors.network.certified.masses import prior_mass
from regretproof.inductors.network.elementary import ROUNDING, TINY, Range
from regretproof.inductors.network.functions import FUNCTIONS, Arc
from regretproof.inductors.network.models import MLP, Floats, Model
from regretproof.inductors.network.problem import Box, Problem

_MAX_POINTS = 4096  # More are replaced by the box around them.
_ENTRIES = 2_000_000  # Boxes times points times steps, in one pass.
_MAX_BOXES, _SAMPLES, _SPLITS_PER_WEIGHT = 2048, 4, 24


class _Kind(Enum):
    """What a step is once the ReLUs are dead."""

    ZERO = auto()
    FIXED = auto()
    MOVING = auto()


def enclosures(problem: Problem) -> Iterator[Enclosure]:
    """Halves the undecided boxes along one weight at a time."""
    model, prior = problem.model, prior_mass(problem)
    if isinstance(model, MLP) and ("relu" not in model.activations or model.biases[-1]):
        return
    x, best = _input_cells(problem), problem.weights[:, None]
    kinds, axes = _kinds(model, _ranges(model, (best, best), x))
    if _Kind.MOVING in [kinds[result] for result in model.program.results]:
        return
    if not _are_dead(model, kinds, (best, best), x)[0]:
        return
    rng, inside = np.random.default_rng(0), 0.0
    high = np.full((model.n_weights, 1), prior.extent)
    low, most = -high, min(_MAX_BOXES, 2 + _ENTRIES // (len(kinds) * x[0].shape[1]))
    for split in range(1 + _SPLITS_PER_WEIGHT * len(axes)):
        masses, dead = (
            prior.of(low, high)[0],
            _are_dead(model, kinds, (low * prior.scale, high * prior.scale), x),
        )
        inside += math.fsum(masses[dead])
        yield Enclosure.of_mass(arb(inside) * (1 - slack(64 * model.n_weights)), arb(1))
        # The box that holds w* comes first, and then those with a dead sample.
        holds_best = ((low * prior.scale <= best) & (best <= high * prior.scale)).all(0)
        samples = (rng.uniform(low, high) * prior.scale for _ in range(_SAMPLES))
        hopeful = reduce(np.logical_or, (_are_dead(model, kinds, (w, w), x) for w in samples), holds_best)
        kept, worth = np.flatnonzero(~dead), np.where(holds_best, 3, np.where(hopeful, 1 + masses, masses))
        kept = kept[np.argsort(-worth[kept], kind="stable")[: most // 2]]
        if not len(kept) or not axes:
            return
        low, high, axis = low[:, kept].repeat(2, 1), high[:, kept].repeat(2, 1), axes[split % len(axes)]
        high[axis, ::2] = low[axis, 1::2] = (low[axis, ::2] + high[axis, ::2]) / 2


def _kinds(model: Model, ranges: list[Range]) -> tuple[list[_Kind], list[int]]:
    """Each step's kind, and the weights that decide whether a ReLU is dead."""
    kinds, supports, deciding = list[_Kind](), list[set[int]](), set[int]()
    has_weights: list[bool] = []
    for (operation, operands, value), (low, high) in zip(model.program.steps, ranges, strict=True):
        parts, is_weight = {kinds[i] for i in operands}, operation == "variable" and value < model.n_weights
        support = {int(value)} if is_weight else set().union(*(supports[i] for i in operands))
        has_weights.append(is_weight or any(has_weights[i] for i in operands))
        if not has_weights[-1]:
            kind = _Kind.ZERO if np.all((low == 0) & (high == 0)) else _Kind.FIXED
        elif operation == "relu" and _Kind.MOVING in parts:
            kind, deciding = _Kind.ZERO, deciding | support
        elif operation == "product" and _Kind.ZERO in parts:
            kind = _Kind.ZERO
        elif is_weight or _Kind.MOVING in parts:
            kind = _Kind.MOVING
        elif parts == {_Kind.ZERO} and (operation == "sum" or _keeps_zero(operation)):
            kind = _Kind.ZERO
        else:
            kind = _Kind.FIXED
        kinds.append(kind)
        supports.append(support if kind is _Kind.MOVING else set())
    return kinds, sorted(deciding)


def _keeps_zero(function: str) -> bool:
    return bool(FUNCTIONS[function].ball(arb(0)).is_zero())


def _input_cells(problem: Problem) -> Range:
    """One column for each cell."""
    inputs = problem.inputs
    if isinstance(inputs, Box):
        return inputs.low[:, None], inputs.high[:, None]
    points = inputs.distinct[0].T
    if points.shape[1] > _MAX_POINTS:
        return points.min(1, keepdims=True), points.max(1, keepdims=True)
    return points, points


def _are_dead(model: Model, kinds: list[_Kind], weights: Range, x: Range) -> np.ndarray:
    """For each box of weights, whether every output is what it is with the ReLUs dead."""
    agrees: list[np.ndarray] = []
    for step, kind, (low, high) in zip(model.program.steps, kinds, _ranges(model, weights, x), strict=True):
        inherited = reduce(np.logical_and, [agrees[operand] for operand in step.operands], np.array(True))
        agrees.append((low == 0) & (high == 0) if kind is _Kind.ZERO else inherited)
    whole = reduce(np.logical_and, [agrees[result] for result in model.program.results])
    return np.asarray(np.broadcast_to(whole, (weights[0].shape[1], x[0].shape[1])).all(1))


def _ranges(model: Model, weights: Range, x: Range) -> list[Range]:
    """Of each step, for each box and cell."""
    variables = [
        *(_widened(low[:, None], high[:, None]) for low, high in zip(*weights, strict=True)),
        *(_widened(low, high) for low, high in zip(*x, strict=True)),
    ]
    ranges: list[Range] = []
    for operation, operands, value in model.program.steps:
        parts = [ranges[operand] for operand in operands]
        if operation == "variable":
            low, high = variables[int(value)]
        elif operation == "number":
            low, high = _widened(np.array(float(value)), np.array(float(value)))
        elif operation == "sum":
            low, high = reduce(lambda a, b: _widened(a[0] + b[0], a[1] + b[1]), parts)
        elif operation == "product":
            corners = np.array([_times(a, b) for a in parts[0] for b in parts[1]])
            low, high = _widened(corners.min(0), corners.max(0))
        else:
            low, high = _function_range(operation, *parts[0])
        ranges.append((low, high))
    return ranges


def _widened(low: Floats, high: Floats) -> Range:
    """Covers a rounding and keeps an end of 0, so that a ReLU can be seen to be dead right up to its kink."""
    return low - ROUNDING * np.abs(low), high + ROUNDING * np.abs(high)


def _times(a: Floats, b: Floats) -> Floats:
    """Zero only if a factor is. A product that may have underflowed is unknown."""
    product = a * b
    return np.where((a == 0) | (b == 0), 0.0, np.where(np.abs(product) < TINY, np.nan, product))


def _function_range(name: str, low: Floats, high: Floats) -> Range:
    if name == "relu":
        return np.fmax(low, 0), np.maximum(high, 0)
    if name == "negative":
        return -high, -low
    least, most = Arc(name, low, high).values
    if not _keeps_zero(name):
        return least, most
    # These are all nowhere negative, or else they keep their argument's sign.
    is_even, is_zero = FUNCTIONS[name].parity == "even", (low == 0) & (high == 0)
    least = np.where(is_even | (low >= 0), np.fmax(least, 0), least)
    return np.where(is_zero, 0.0, least), np.where(is_zero | (not is_even and high <= 0), 0.0, most)
