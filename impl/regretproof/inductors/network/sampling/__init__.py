"""Monte Carlo estimates for networks. Nothing here is a proof; `certified` has the rigorous figures.

`seconds` caps the wall time. A call that reaches its precision sooner repeats exactly for the same seed.
"""

import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from regretproof.errors import InputError
from regretproof.inductors.network.models import Floats
from regretproof.inductors.network.problem import GaussianPrior, Problem, UniformPrior, check_seconds, finite
from regretproof.inductors.network.sampling.energies import (
    divergence_landscape,
    gap_landscape,
    minibatch_gradient,
)
from regretproof.inductors.network.sampling.evidence import Estimate
from regretproof.inductors.network.sampling.exponents import Exponent, exponent
from regretproof.inductors.network.sampling.landscape import Energy, Landscape
from regretproof.inductors.network.sampling.posterior import SampledInductor
from regretproof.inductors.network.sampling.ranks import count_ranks, reconciled
from regretproof.inductors.network.sampling.sgld import SGLD, langevin_exponent
from regretproof.inductors.network.sampling.volumes import VolumeEstimate, volume_curve

__all__ = [
    "SGLD",
    "Estimate",
    "Exponent",
    "SampledInductor",
    "VolumeEstimate",
    "estimate_complexity",
    "estimate_lambda",
    "estimate_lambda_prime",
    "estimate_volume",
    "learning_coefficient",
    "sgld_lambda",
]


def estimate_complexity(
    problem: Problem, eps: Sequence[float], *, seconds: float = 10, error: float = 0.05, seed: int = 0
) -> list[VolumeEstimate]:
    """C(w*, ε, f) at each ε. Stops once every standard error is under `error` bits."""
    return volume_curve(gap_landscape(problem), eps, seconds, error, seed)


def estimate_volume(
    problem: Problem, eps: Sequence[float], *, seconds: float = 10, error: float = 0.05, seed: int = 0
) -> list[VolumeEstimate]:
    """-log2 V(ε) at each ε, with f(w*) as the truth and inputs uniform on X."""
    return volume_curve(divergence_landscape(problem), eps, seconds, error, seed)


def estimate_lambda(problem: Problem, *, seconds: float = 30, seed: int = 0) -> Exponent:
    """The learning coefficient λ: -log2 V(ε) grows as λ · log2(1/ε)."""
    landscape, started = divergence_landscape(problem), time.monotonic()
    check_seconds(seconds)
    found = count_ranks(problem, seconds / 4, seed)
    return reconciled(exponent(landscape, 2, max(0, started + seconds - time.monotonic()), seed), found)


def estimate_lambda_prime(problem: Problem, *, seconds: float = 30, seed: int = 0) -> Exponent:
    """λ′: C(w*, ε, f) grows as λ′ · log2(1/ε)."""
    return exponent(gap_landscape(problem), 1, seconds, seed)


def sgld_lambda(
    problem: Problem, settings: SGLD | None = None, *, seconds: float = 30, seed: int = 0
) -> Exponent:
    """λ by SGLD on minibatches of X, to compare with `estimate_lambda`."""
    settings, rng = settings or SGLD(), np.random.default_rng(seed)
    gradient = minibatch_gradient(problem, settings.batch_size, rng)
    return langevin_exponent(divergence_landscape(problem, fineness=1), gradient, settings, seconds, rng)


def learning_coefficient(
    loss: Energy,
    optimum: ArrayLike,
    prior: UniformPrior | GaussianPrior,
    *,
    seconds: float = 30,
    seed: int = 0,
) -> Exponent:
    """λ of any smooth loss that is least at `optimum`.

    `loss` takes weights of shape (batch, D), and returns values (batch,) and gradients (batch, D).
    """
    centre = finite(optimum, "the optimum")
    if centre.ndim != 1 or not centre.size or not prior.supports(centre).all():
        raise InputError("the optimum must be a vector of weights inside the prior")
    least, slope = loss(np.array([centre, centre]))
    if np.shape(least) != (2,) or np.shape(slope) != (2, len(centre)) or not np.isfinite(least).all():
        raise InputError("the loss must return finite values of shape (batch,) and gradients (batch, D)")

    def excess(w: Floats) -> tuple[Floats, Floats]:
        values, gradients = loss(w)
        if (lowest := np.fmin.reduce(values)) < least[0] - 1e-9 * (1 + abs(least[0])):
            raise InputError(
                f"the loss is not least at the optimum: it is {least[0]} there, {lowest} elsewhere"
            )
        return np.maximum(values - least[0], 0), gradients

    return exponent(Landscape(excess, prior, centre), 2, seconds, seed)
