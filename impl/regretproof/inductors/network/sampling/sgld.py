"""The learning coefficient by stochastic gradient Langevin dynamics, the usual method, for comparison.

SGLD has no Metropolis correction, so its step size biases it, and it must be tuned by hand.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regretproof.errors import InputError
from regretproof.inductors.network.models import Floats
from regretproof.inductors.network.problem import check_seconds
from regretproof.inductors.network.sampling.exponents import Exponent
from regretproof.inductors.network.sampling.landscape import Landscape

CHAINS = 8
MAX_R_HAT = 1.1
_RECORDS = 200


@dataclass(frozen=True)
class SGLD:
    """Settings: w += -step/2 · (beta · gradient + localisation · (w - w*)) + Normal(0, step)."""

    step: float = 1e-3
    beta: float = 300.0
    localisation: float = 1.0
    draws: int = 4000
    batch_size: int = 32

    def __post_init__(self) -> None:
        if not (self.step > 0 and self.beta > 0 and self.localisation >= 0 and self.batch_size > 0):
            raise InputError("SGLD's step, beta and batch size must be positive, and localisation 0 or more")
        if self.draws < 8:
            raise InputError(f"SGLD needs at least 8 draws, not {self.draws}")


def langevin_exponent(
    landscape: Landscape,
    gradient: Callable[[Floats], Floats],
    settings: SGLD,
    seconds: float,
    rng: np.random.Generator,
) -> Exponent:
    """beta · mean energy over the second half of the draws. `gradient` may be noisy."""
    check_seconds(seconds)
    deadline, optimum = time.monotonic() + seconds, landscape.optimum
    w = np.tile(optimum, (CHAINS, 1))
    burn_in, stride = settings.draws // 2, max(1, settings.draws // (2 * _RECORDS))
    records = []
    with np.errstate(all="ignore"):
        for draw in range(settings.draws):
            if time.monotonic() > deadline:
                return Exponent(None, None, "no estimate, since time ran out; allow more seconds")
            force = settings.beta * gradient(w) + settings.localisation * (w - optimum)
            moved = w - settings.step / 2 * force + math.sqrt(settings.step) * rng.standard_normal(w.shape)
            if not np.isfinite(moved).all():
                return Exponent(None, None, "no estimate, since the chains diverged; try a smaller step")
            w = np.where(landscape.prior.supports(moved), moved, w)
            if draw >= burn_in and draw % stride == 0:
                records.append(settings.beta * landscape.energy(w)[0])
    values = np.array(records)
    if not (r_hat := split_r_hat(values)) <= MAX_R_HAT:
        return Exponent(
            None,
            None,
            f"no estimate, since the chains disagree (R-hat {r_hat:.2f}); try a larger step, or more draws",
        )
    if values.mean() > 0.75 * len(optimum) + 0.5:
        return Exponent(
            None,
            None,
            "no estimate, since the reading is far above half the number of weights; try a smaller step",
        )
    error = float(values.mean(axis=0).std(ddof=1)) / math.sqrt(CHAINS)
    return Exponent(float(values.mean()), error, "by SGLD; the error leaves out the bias of its settings")


def split_r_hat(values: Floats) -> float:
    """Gelman and Rubin's ratio of total to within-chain spread, on half chains. Takes (draws, chains)."""
    half = len(values) // 2
    halves = np.hstack([values[:half], values[half : 2 * half]])
    within, between = float(halves.var(axis=0, ddof=1).mean()), float(halves.mean(axis=0).var(ddof=1))
    if within == 0:
        return 1.0 if between == 0 else math.inf
    return math.sqrt((half - 1) / half + between / within)
