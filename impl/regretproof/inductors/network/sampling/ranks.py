"""Brackets λ at w* by the ranks of the logits' Jacobian, for networks on which chains never get cold enough.

Each direction in which the logits move at w* adds 1/2 to λ. No more directions can count than those in which
they move at generic weights. Where the two ranks agree, the model is regular but for its symmetries.
"""

from typing import NamedTuple

import numpy as np

from regretproof.inductors.network.models import Floats, Model
from regretproof.inductors.network.problem import Box, Problem
from regretproof.inductors.network.sampling.energies import paired
from regretproof.inductors.network.sampling.exponents import Exponent

_ROWS_PER_WEIGHT = 12
_OPERATIONS_PER_SECOND = 1e9
_NOISE = 1e-13  # A smaller singular value, against the largest, may be rounding alone.
_CLEAR = 1e-9
_FAINT = 1e-3  # Chains feel a weaker direction only at the lowest temperatures, if at all.


class Ranks(NamedTuple):
    at_optimum: int
    generic: int
    has_faint_directions: bool


def count_ranks(problem: Problem, seconds: float, seed: int) -> Ranks | None:
    """None if they would take too long, or the model has no derivative at w*."""
    model, inputs, rng = problem.model, problem.inputs, np.random.default_rng(seed)
    count = _ROWS_PER_WEIGHT * model.n_weights
    if count * model.n_labels * model.n_weights**2 > _OPERATIONS_PER_SECOND * seconds:
        return None
    x = inputs.sample(rng, count) if isinstance(inputs, Box) else rng.permutation(inputs.distinct[0])[:count]
    trials = [
        problem.weights * rng.uniform(0.2, 1) + rng.normal(0, spread, model.n_weights) for spread in (0.1, 1)
    ]
    at_optimum, *elsewhere = (_singular_values(model, w, x) for w in (problem.weights, *trials))
    if not len(at_optimum):
        return None
    rank = np.count_nonzero(at_optimum > _NOISE)
    # Values that fade into the noise with no gap leave the rank unknown.
    clear = [
        np.count_nonzero(s > _NOISE) for s in elsewhere if len(s) and not ((s > _NOISE) & (s < _CLEAR)).any()
    ]
    generic = max(rank, *clear) if clear else len(at_optimum)
    return Ranks(int(rank), int(generic), bool(np.count_nonzero(at_optimum > _FAINT) < rank))


def _singular_values(model: Model, w: Floats, x: Floats) -> Floats:
    """Against the largest. There are none where a derivative is not finite."""
    labels = np.eye(model.n_labels)
    weights, inputs = paired(model, np.tile(w, (len(x), 1)), x[:, None])
    contrasts = labels[1:] if model.gives_probability else labels[1:] - labels[0]
    rows = [model.log_likelihood(weights, inputs, contrast[None])[1][:, : len(w)] for contrast in contrasts]
    if not np.isfinite(jacobian := np.vstack(rows)).all():
        return np.zeros(0)
    values = np.linalg.svd(jacobian, compute_uv=False)
    return np.asarray(values / (values[0] or 1))


def reconciled(sampled: Exponent, found: Ranks | None) -> Exponent:
    """The sampled λ, unless it is missing, or is too low and has faint directions to explain that."""
    if found is None:
        return sampled
    least, most = found.at_optimum / 2, found.generic / 2
    reaches_least = (sampled.value or 0) + 3 * (sampled.error or 0) >= least
    is_credible = sampled.value is not None and (reaches_least or not found.has_faint_directions)
    if is_credible or most > 3 * least:  # so wide a bracket says little
        return sampled
    note = (
        f"at w*, from the {found.at_optimum} directions in which the weights move the logits, "
        f"of a possible {found.generic}"
    )
    if sampled.trace:
        temperature, reading = sampled.trace[-1]
        note += f"; chains read {reading:.3g} at their lowest temperature, {temperature:.0e}"
    # The error spans the bracket, and one direction that rounding may have hidden.
    return Exponent((least + most) / 2, (most - least + 1) / 2, note, sampled.trace)
