"""Chooses a method for the model, finds a Q, and certifies the two terms of its bound."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from regretproof.inductors.long_jobs import Report
from regretproof.inductors.network.certified.inscribed import covering_cells
from regretproof.inductors.network.models import MLP, Floats, Model
from regretproof.inductors.network.pac_bayes import moments, shallow
from regretproof.inductors.network.pac_bayes.families import family
from regretproof.inductors.network.pac_bayes.intervals import Interval
from regretproof.inductors.network.pac_bayes.layers import Array, Weights, label_contrasts
from regretproof.inductors.network.pac_bayes.normal_units import CELLS, QUICK_NODES
from regretproof.inductors.network.pac_bayes.search import Candidate, Objective, search
from regretproof.inductors.network.pac_bayes.traced import Traced
from regretproof.inductors.network.problem import (
    Box,
    GaussianPrior,
    Problem,
    check_seconds,
    checked_rounds,
    distinct_rows,
)

_BITS_PER_NAT = Interval.rounded(1 / math.log(2), 1 / math.log(2))
_BOX_CELLS, _FORMULA_ROWS = 256, 4096
_BATCH_ENTRIES, _CHUNK_ENTRIES = 300_000, 100_000
_SECONDS_PER_ENTRY = 2.5e-8  # To certify one cell of one unit, for one label and one row.
# To certify one row by moments: for each unit, for each input or step of a formula, and for each weight.
_SECONDS_PER_UNIT, _SECONDS_PER_VALUE, _SECONDS_PER_WEIGHT = 3e-7, 1e-7, 1.5e-9


@dataclass(frozen=True, eq=False)
class Certificate:
    """Upper bounds in bits, which may be infinite, for the Q with these means and standard deviations.

    For a stream, `loss` is Q's expected total loss. For a horizon, it is the most that Q can be expected to
    lose over f(w*) in one round. A truncated normal Q has these moments before it is cut.
    """

    divergence: float
    loss: float
    shape: str
    mean: Floats
    deviation: Floats


@np.errstate(all="ignore")
@threadpool_limits.wrap(1, "blas")  # type: ignore[untyped-decorator]
def certify_loss(
    problem: Problem,
    x: ArrayLike,
    labels: ArrayLike,
    seconds: float = 15,
    *,
    report: Report = lambda done, total: None,
) -> Certificate | None:
    """On this stream, Bayes loses at most `divergence + loss`. None if no method suits the model."""
    check_seconds(seconds)
    model = problem.model
    table, counts = distinct_rows(np.column_stack(checked_rounds(model, x, labels)))
    inputs, seen = table[:, :-1], table[:, -1].astype(np.intp)
    if not moments.applies(model) or not len(table):
        return None
    quadrature = _affords_quadrature(model, len(table), seconds)

    def losses(q: Weights, rows: np.ndarray) -> Array:
        points, y = _lifted(inputs[rows], q.mean), seen[rows]
        if quadrature and isinstance(model, MLP) and len(model.sizes) <= 3:
            return shallow.expected_losses(model, q, points, y)[y, np.arange(len(y))]
        return moments.expected_loss(model, q, points, y, quadrature=quadrature)

    shape = family(problem.prior, model.n_weights, normal=quadrature)
    objective = Objective(shape, losses, len(table), _batch(model), counts=counts.astype(float))
    found = search(
        objective, problem.weights, _seconds_to_search(model, len(table), seconds, quadrature), report
    )
    return _certificate(
        model,
        objective,
        found,
        quadrature,
        lambda each: (Interval.of(each) * counts.astype(float)).sum(0) * shape.inflation,
    )


@np.errstate(all="ignore")
@threadpool_limits.wrap(1, "blas")  # type: ignore[untyped-decorator]
def certify_regret(
    problem: Problem, rounds: int, seconds: float = 15, *, report: Report = lambda done, total: None
) -> Certificate | None:
    """For any inputs from X and any labels, the regret to f(w*) is at most `divergence + rounds * loss`."""
    check_seconds(seconds)
    model, inputs = problem.model, problem.inputs
    if not moments.applies(model):
        return None
    if isinstance(inputs, Box):
        mid, radius = covering_cells(inputs, _BOX_CELLS)
        cells = Interval.rounded(mid - radius, mid + radius)
    else:
        cells = Interval.rounded(inputs.distinct[0], inputs.distinct[0])
    count, best = len(cells.low), Interval.rounded(problem.weights, problem.weights)
    is_shallow = (
        isinstance(model, MLP) and len(model.sizes) <= 3 and _affords_quadrature(model, count, seconds)
    )
    quadrature = is_shallow and isinstance(problem.prior, GaussianPrior) and not isinstance(inputs, Box)

    def around_best(q: Weights, rows: np.ndarray) -> Array:
        return moments.expected_excess(model, Weights(best, q.variance), cells[rows])

    losses = _pointwise_excess(problem, best) if quadrature else around_best
    shape = family(problem.prior, model.n_weights, normal=False)
    objective = Objective(shape, losses, count, _batch(model), rounds=rounds, moves_means=quadrature)
    found = search(objective, problem.weights, _seconds_to_search(model, count, seconds, quadrature), report)
    return _certificate(model, objective, found, quadrature, lambda each: Interval.of(each.max()))


def _pointwise_excess(problem: Problem, best: Interval) -> Callable[[Weights, np.ndarray], Array]:
    """Q's expected loss less that of f(w*), for each label at each point of X."""
    model, inputs = problem.model, problem.inputs
    assert isinstance(model, MLP) and not isinstance(inputs, Box)
    x = inputs.distinct[0]
    pivots = model.log_probabilities(problem.weights[None], x)[0].argmax(1)

    def least_losses(rows: np.ndarray) -> Floats:
        contrasts, points = label_contrasts(model, pivots[rows]), _lifted(x[rows], best)
        logits = moments.outputs(model, Weights(best, best * 0.0), points, contrasts, quadrature=False).centre
        return np.asarray((logits.log_sum_exp(0) - logits).low)

    reference = np.hstack([least_losses(rows) for rows in _chunks(model, len(x), quadrature=False)])

    def excess(q: Weights, rows: np.ndarray) -> Array:
        return shallow.expected_losses(model, q, _lifted(x[rows], q.mean), pivots[rows]) - reference[:, rows]

    return excess


def _certificate(
    model: Model,
    objective: Objective,
    found: Candidate,
    quadrature: bool,
    combine: Callable[[Floats], Interval],
) -> Certificate:
    mean, share = Interval.rounded(found.mean, found.mean), Interval.of(found.share)
    q = objective.weights(mean, share)
    losses = np.concatenate(
        [objective.losses(q, rows).high for rows in _chunks(model, objective.rows, quadrature)], axis=-1
    )
    divergence, loss = (
        float(np.nan_to_num((nats * _BITS_PER_NAT).high, nan=math.inf, posinf=math.inf))
        for nats in (objective.family.divergence(mean, share), combine(losses))
    )
    return Certificate(divergence, loss, objective.family.name, found.mean, np.sqrt(q.variance.high))


def _lifted(x: Floats, like: Array) -> Array:
    """The inputs in the arithmetic of `like`. An interval also holds the decimals that were typed."""
    return Traced(x) if isinstance(like, Traced) else Interval.rounded(x, x)


def _width(model: Model) -> int:
    return max(model.sizes[1:-1], default=model.n_inputs) if isinstance(model, MLP) else 1


def _batch(model: Model) -> int:
    return max(16, min(256, _BATCH_ENTRIES // (QUICK_NODES * _width(model) * model.n_labels)))


def _chunks(model: Model, rows: int, quadrature: bool) -> list[np.ndarray]:
    entries = (CELLS if quadrature else model.n_labels) * _width(model)
    size = max(16, _CHUNK_ENTRIES // entries) if isinstance(model, MLP) else _FORMULA_ROWS
    return np.array_split(np.arange(rows), -(-rows // size))


def _seconds_of_quadrature(model: Model, rows: int) -> float:
    if not isinstance(model, MLP) or len(model.sizes) == 2:
        return 0.0
    passes = 6 + model.n_labels if len(model.sizes) == 3 else 4  # Setting up takes as long as a few labels.
    return rows * model.sizes[1] * CELLS * passes * _SECONDS_PER_ENTRY


def _seconds_of_moments(model: Model, rows: int) -> float:
    if not isinstance(model, MLP):
        return rows * len(model.program.steps) * _SECONDS_PER_VALUE
    of_units = sum(model.sizes[1:]) * _SECONDS_PER_UNIT
    return rows * (of_units + model.n_inputs * _SECONDS_PER_VALUE + model.n_weights * _SECONDS_PER_WEIGHT)


def least_seconds(model: Model, x: Floats) -> float:
    """About how long a certificate for these inputs takes, however short its time limit is."""
    if not moments.applies(model):
        return 0.0
    # Different rows almost surely have different projections, which are far quicker to count.
    return _seconds_of_moments(model, len(np.unique(x @ np.random.default_rng(0).random(model.n_inputs))))


def _affords_quadrature(model: Model, rows: int, seconds: float) -> bool:
    return isinstance(model, MLP) and _seconds_of_quadrature(model, rows) <= max(1.0, 0.7 * seconds)


def _seconds_to_search(model: Model, rows: int, seconds: float, quadrature: bool) -> float:
    return 0.9 * seconds - (_seconds_of_quadrature if quadrature else _seconds_of_moments)(model, rows)
