"""What the samplers explore: an energy over the weights, under a prior.

Chains move in unbounded coordinates z, so that they never meet a wall of the prior:
w = width/2 · tanh(z) for a uniform prior, and w = std · z for a Gaussian one.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regretproof.inductors.network.models import Floats
from regretproof.inductors.network.problem import GaussianPrior, UniformPrior

Energy = Callable[[Floats], tuple[Floats, Floats]]
"""Takes weights (batch, D); returns values (batch,), none negative, and gradients (batch, D)."""

# Stands for an infinite or undefined energy, and still gives 0 when multiplied by 0.
FORBIDDEN = 1e100


class OutOfTime(Exception):
    """Ends a run in the middle of a step, where one step alone would overrun the time limit."""


def cutoff_after(seconds: float) -> float:
    """When to give up on a run of so many seconds. The grace lets ordinary steps finish and be counted."""
    return time.monotonic() + 1.05 * seconds + 0.25


@dataclass(frozen=True)
class Landscape:
    """An energy, its prior, and the weights w* at which the energy is 0.

    Where the energy stands in for one over a whole box of inputs, `refined` gives one that uses more of them.
    `batch` is how many weight vectors the energy should be given at once.
    """

    energy: Energy
    prior: UniformPrior | GaussianPrior
    optimum: Floats
    refined: Callable[[], "Landscape"] | None = None
    batch: int = 2**62

    def coordinates(self, weights: Floats) -> Floats:
        if isinstance(self.prior, GaussianPrior):
            return weights / self.prior.std
        return np.arctanh(np.clip(weights / (self.prior.width / 2), -1 + 1e-16, 1 - 1e-16))

    def weights(self, z: Floats) -> Floats:
        if isinstance(self.prior, GaussianPrior):
            return self.prior.std * z
        return self.prior.width / 2 * np.tanh(z)

    def surprise(self, z: Floats) -> Floats:
        """-ln of the prior's density at z."""
        if isinstance(self.prior, GaussianPrior):
            return np.asarray((z * z + math.log(2 * math.pi)).sum(axis=1) / 2)
        return np.asarray((2 * np.logaddexp(z, -z) - math.log(2)).sum(axis=1))

    @np.errstate(all="ignore")
    def evaluate(self, z: Floats, cutoff: float = math.inf) -> tuple[Floats, Floats, Floats]:
        """The energy, its gradient in z, and the gradient of `surprise`."""
        weights, values, gradients = self.weights(z), np.empty(len(z)), np.empty(z.shape)
        for start in range(0, len(z), self.batch):
            if time.monotonic() > cutoff:
                raise OutOfTime
            rows = slice(start, start + self.batch)
            values[rows], gradients[rows] = self.energy(weights[rows])
        if isinstance(self.prior, GaussianPrior):
            gradients, prior_force = gradients * self.prior.std, z.copy()
        else:
            unit = weights * (2 / self.prior.width)
            gradients, prior_force = gradients * (1 - unit * unit) * (self.prior.width / 2), 2 * unit
        if not values.max() + np.vdot(gradients, gradients) < FORBIDDEN:
            values = np.where(values < FORBIDDEN, values, FORBIDDEN)
            gradients[(values == FORBIDDEN) | ~(np.abs(gradients).max(axis=1) < FORBIDDEN)] = 0
        return values, gradients, prior_force
