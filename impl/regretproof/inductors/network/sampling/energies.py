"""A problem's two distances from f(w*), in bits: the worst gap in log-probability, and the mean KL."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from regretproof.errors import InputError
from regretproof.inductors.network.models import MLP, Floats, Model
from regretproof.inductors.network.problem import Box, Points, Problem
from regretproof.inductors.network.sampling.landscape import Energy, Landscape

# A grid covers a box of fewer inputs; from here on each particle also climbs to its own worst input.
CLIMB_FROM_INPUTS = 4
# Intermediate arrays of this many numbers stay in the processor's cache.
_CHUNK = 2**15


def batch_size(model: Model, points: int) -> int:
    """How many weight vectors to evaluate at once on so many inputs."""
    width = max(model.sizes[1:]) if isinstance(model, MLP) else model.n_outputs
    return max(1, _CHUNK // (points * width))


def gap_landscape(problem: Problem, fineness: int = 0) -> Landscape:
    """The largest |log2 f(y | x, w) - log2 f(y | x, w*)| over X and the labels. C is its volume."""
    model, inputs = problem.model, problem.inputs
    x = inputs.distinct[0] if isinstance(inputs, Points) else _probes(inputs, fineness)
    reference = reference_logs(problem, x)

    def energy(w: Floats) -> tuple[Floats, Floats]:
        gap, point, label = _widest(model.log_probabilities(w, x), reference)
        if isinstance(inputs, Box) and inputs.n_inputs >= CLIMB_FROM_INPUTS:
            worst = _climb(problem, inputs, w, x[point], rounds=3 + fineness)[:, None]
            gap, point, label = _widest(_logs_at(model, w, worst), _at_optimum(problem, worst))
        else:
            worst = x[point, None]
        gradient = model.log_likelihood(*paired(model, w, worst), np.eye(model.n_labels)[label, None])[1]
        factor = np.sign(gap)[:, None] / math.log(2)
        return np.abs(gap) / math.log(2), gradient[:, : model.n_weights] * factor

    return _landscape(problem, energy, len(x), lambda: gap_landscape(problem, fineness + 1))


def divergence_landscape(problem: Problem, fineness: int = 0) -> Landscape:
    """The KL divergence from f(w*), averaged over X with equal weights. V is its volume."""
    x, shares = _quadrature(problem.inputs, fineness)
    counts = np.exp(reference_logs(problem, x)) * shares[:, None] / math.log(2)
    best = problem.model.log_likelihood(problem.weights[None], x, counts)[0]

    def energy(w: Floats) -> tuple[Floats, Floats]:
        value, gradient = problem.model.log_likelihood(w, x, counts)
        return np.maximum(best - value, 0), -gradient

    return _landscape(problem, energy, len(x), lambda: divergence_landscape(problem, fineness + 1))


def minibatch_gradient(problem: Problem, size: int, rng: np.random.Generator) -> Callable[[Floats], Floats]:
    """The mean KL's gradient, from a fresh sample of X at each call."""

    def gradient(w: Floats) -> Floats:
        x = problem.inputs.sample(rng, size)
        counts = np.exp(reference_logs(problem, x)) / (size * math.log(2))
        return -problem.model.log_likelihood(w, x, counts)[1]

    return gradient


def _landscape(problem: Problem, energy: Energy, points: int, refined: Callable[[], Landscape]) -> Landscape:
    finer = cache(refined) if isinstance(problem.inputs, Box) else None
    return Landscape(energy, problem.prior, problem.weights, finer, batch_size(problem.model, points))


def reference_logs(problem: Problem, x: Floats) -> Floats:
    """ln f(y | x, w*), of shape (n, labels)."""
    logs: Floats = problem.model.log_probabilities(problem.weights[None], x)[0]
    if (undefined := np.isnan(logs).any(axis=1)).any():
        raise InputError(f"f(w*) is no probability at the input {x[undefined.argmax()].tolist()}")
    return logs


def paired(model: Model, w: Floats, x: Floats) -> tuple[Floats, Floats]:
    """Arguments that make the model evaluate each w[i] at its own inputs x[i], of shape (n, inputs)."""
    if isinstance(model, MLP):
        return w, x
    # A formula's variables are the weights, then the inputs, so a row of w can hold both.
    inputs = x.reshape(len(x) * x.shape[1], x.shape[2])
    return np.hstack([np.repeat(w, x.shape[1], axis=0), inputs]), np.empty((1, 0))


def _logs_at(model: Model, w: Floats, x: Floats) -> Floats:
    return model.log_probabilities(*paired(model, w, x)).reshape(*x.shape[:2], -1)


def _at_optimum(problem: Problem, x: Floats) -> Floats:
    """ln f(y | x, w*) for x of shape (batch, n, inputs)."""
    logs = problem.model.log_probabilities(problem.weights[None], x.reshape(-1, x.shape[2]))
    return logs.reshape(*x.shape[:2], -1)


def _gaps(logs: Floats, reference: Floats) -> Floats:
    """Two probabilities of 0 agree."""
    return np.subtract(logs, reference, out=np.zeros(logs.shape), where=logs != reference)


def _widest(logs: Floats, reference: Floats) -> tuple[Floats, np.ndarray, np.ndarray]:
    """Each row's widest gap with its sign, and the input and label that have it."""
    gaps = logs - reference if np.isfinite(reference).all() else _gaps(logs, reference)
    gaps = gaps.swapaxes(1, 2).reshape(len(logs), -1)
    place = np.abs(gaps).argmax(axis=1)
    label, point = np.divmod(place, logs.shape[1])
    return gaps[np.arange(len(gaps)), place], point, label


def _climb(problem: Problem, box: Box, w: Floats, x: Floats, rounds: int) -> Floats:
    """A pattern search for each w's worst input: try each axis, then all gainful steps at once."""
    rows, axes = np.arange(len(w)), np.eye(box.n_inputs)

    def heights(trials: Floats) -> Floats:
        gaps = _gaps(_logs_at(problem.model, w, trials), _at_optimum(problem, trials))
        return np.asarray(np.abs(gaps).max(axis=2))

    for radius in [1.0, *(0.5**k for k in range(rounds - 1))]:
        steps = radius * (box.high - box.low) * np.vstack([axes, -axes, np.zeros(box.n_inputs)])
        trials = np.clip(x[:, None] + steps, box.low, box.high)
        found = heights(trials)
        up, down = np.split(found[:, :-1] - found[:, -1:], 2, axis=1)
        signs = np.where(np.maximum(up, down) > 0, np.sign(up - down), 0)
        joint = np.clip(x + radius * (box.high - box.low) * signs, box.low, box.high)
        better = heights(joint[:, None])[:, 0] >= found.max(axis=1)
        x = np.where(better[:, None], joint, trials[rows, found.argmax(axis=1)])
    return x


def _point_budget(box: Box, fineness: int) -> tuple[int, int]:
    """How many inputs stand for the box, and how many a grid of them has on each axis."""
    count = min(64, 4 * 4**box.n_inputs) * 4**fineness
    return count, round(count ** (1 / max(1, box.n_inputs)))


def _grid(box: Box, nodes: Floats) -> Floats:
    axes = [
        np.interp(nodes, (0, 1), ends) if ends[0] < ends[1] else ends[:1] for ends in np.c_[box.low, box.high]
    ]
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, box.n_inputs)


def _scatter(box: Box, count: int) -> Floats:
    """A Latin hypercube, the same in every run."""
    strata = np.tile((np.arange(count)[:, None] + 0.5) / count, box.n_inputs)
    return np.asarray(box.low + (box.high - box.low) * np.random.default_rng(0).permuted(strata, axis=0))


def _probes(box: Box, fineness: int) -> Floats:
    """Where to look for the worst input. Most models have it on the boundary."""
    count, side = _point_budget(box, fineness)
    if 0 < box.n_inputs < CLIMB_FROM_INPUTS:
        return _grid(box, np.linspace(0, 1, side + 1))
    inside = _scatter(box, count // 2)
    return np.vstack([inside, np.where(inside > (box.low + box.high) / 2, box.high, box.low)])


def _quadrature(inputs: Box | Points, fineness: int) -> tuple[Floats, Floats]:
    """Inputs and their shares for the mean over X."""
    if isinstance(inputs, Points):
        x, counts = inputs.distinct
        return x, counts / counts.sum()
    count, side = _point_budget(inputs, fineness)
    if not 0 < inputs.n_inputs < CLIMB_FROM_INPUTS:
        return _scatter(inputs, 4 * count), np.full(4 * count, 1 / (4 * count))
    # Gauss-Legendre rules on equal panels suit smooth models and cope with kinks.
    nodes, shares = np.polynomial.legendre.leggauss(4)
    panels = math.ceil(side / 4)
    nodes = ((np.arange(panels)[:, None] + (nodes + 1) / 2) / panels).ravel()
    total: Floats = np.ones(1)
    for _ in range((inputs.low < inputs.high).sum()):
        total = np.outer(total, np.tile(shares / 2 / panels, panels)).ravel()
    return _grid(inputs, nodes), total
