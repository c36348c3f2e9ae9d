"""Sequential Monte Carlo on independent islands of particles, moved by self-tuned Hamiltonian Monte Carlo.

The target is prior(z) · exp(-beta · energy - pull · |z - z*|² / 2). Each island estimates its total mass.
A further island holds the scouts: every temperature, step size and metric is chosen from them alone, and they
enter no result. So the other islands follow a schedule that is fixed for them, and their estimates are
independent and unbiased however badly the chains mix.
"""

import itertools
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from regretproof.inductors.network.models import Floats
from regretproof.inductors.network.sampling.landscape import Landscape
from regretproof.inductors.network.sampling.tuning import Kernel, kernels

KEPT_SHARE = 0.7
MAX_COORDINATES = 2**21


def log_mean_exp(logs: Floats) -> Floats:
    """ln of the mean of exp(logs) along the last axis."""
    top = np.nan_to_num(logs.max(axis=-1, keepdims=True), neginf=0.0)
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.exp(logs - top).mean(axis=-1)) + top[..., 0])


def effective_share(log_weights: Floats) -> float:
    """The effective sample size as a share of the sample."""
    weights = np.exp(log_weights - log_weights.max())
    return float(weights.mean() ** 2 / (weights * weights).mean())


def largest_step(log_weights: Callable[[float], Floats], limit: float) -> float:
    """The largest step up to `limit` whose weights keep enough of the sample, to within 5%."""
    if effective_share(log_weights(limit)) >= KEPT_SHARE:
        return limit
    low, high = math.log(limit) - 80, math.log(limit)
    while high - low > 0.05:
        middle = (low + high) / 2
        if effective_share(log_weights(math.exp(middle))) >= KEPT_SHARE:
            low = middle
        else:
            high = middle
    return math.exp(low)


@dataclass(frozen=True)
class Effort:
    """How many particles there are, and how far each may travel in one move."""

    scouts: int
    islands: int
    island_size: int
    max_leaps: int

    def increased(self, dimension: int, particles: int, leaps: float) -> "Effort":
        """The effort times these factors, in bounded memory."""
        if self.islands * self.island_size * (dimension + 32) > MAX_COORDINATES:
            particles, leaps = 1, leaps * particles
        size = particles * self.island_size
        return Effort(particles * self.scouts, self.islands, size, math.ceil(self.max_leaps * leaps))

    def widened(self, dimension: int, factor: float) -> "Effort":
        """More islands of the same size, in bounded memory."""
        most = 2 * MAX_COORDINATES // (self.island_size * (dimension + 32))
        return replace(self, islands=max(self.islands, math.ceil(min(most, factor * self.islands))))


def _systematic_copies(log_weights: Floats, rng: np.random.Generator) -> NDArray[np.intp]:
    """How often resampling each row copies each particle."""
    rows, size = log_weights.shape
    totals = np.exp(log_weights - log_weights.max(axis=1, keepdims=True)).cumsum(axis=1)
    edges = np.floor(totals / totals[:, -1:] * size + rng.random((rows, 1)))
    return np.asarray(np.diff(np.minimum(edges, size), axis=1, prepend=0), dtype=np.intp).ravel()


class Population:
    """Equally weighted particles, first drawn from the prior. In every array the scouts come first.

    They stop moving at `deadline`. After `cutoff`, any work raises OutOfTime.
    """

    def __init__(
        self,
        landscape: Landscape,
        effort: Effort,
        rng: np.random.Generator,
        cutoff: float = math.inf,
        deadline: float = math.inf,
    ) -> None:
        self.landscape, self.effort, self.rng = landscape, effort, rng
        self.cutoff, self.deadline = cutoff, deadline
        self.beta = self.pull = self.scout_log_mass = 0.0
        self.log_mass = np.zeros(effort.islands)
        self.centre = landscape.coordinates(landscape.optimum)
        long, self._short = kernels(len(self.centre), effort.scouts, effort.max_leaps)
        self._long = itertools.cycle(long)
        count = effort.scouts + effort.islands * effort.island_size
        self.place(landscape.coordinates(landscape.prior.sample(rng, (count, len(self.centre)))))

    @property
    def late(self) -> bool:
        return time.monotonic() > self.deadline

    def place(self, z: Floats) -> None:
        self.z = z
        self.energy, self._gradient, self._prior_force = self.landscape.evaluate(z, self.cutoff)
        self._survey()

    def scouts(self, values: Floats) -> Floats:
        return values[: self.effort.scouts]

    def by_island(self, values: Floats) -> Floats:
        return values[self.effort.scouts :].reshape(self.effort.islands, -1)

    def spread(self, z: Floats) -> Floats:
        """Half the squared distance from z*, which `pull` multiplies."""
        return np.asarray(((z - self.centre) ** 2).sum(axis=1) / 2)

    def resample(self, log_weights: Floats) -> None:
        """Fold the weights into each island's mass, and resample within the island."""
        self._survey()
        scouts, islands = self.scouts(log_weights), self.by_island(log_weights)
        self.scout_log_mass += float(log_mean_exp(scouts))
        self.log_mass = self.log_mass + log_mean_exp(islands)
        copies = np.concatenate([_systematic_copies(logs, self.rng) for logs in (scouts[None], islands)])
        parents = np.repeat(np.arange(len(self.z)), copies)
        self.z, self.energy = self.z[parents], self.energy[parents]
        self._gradient, self._prior_force = self._gradient[parents], self._prior_force[parents]

    def cool(self, limit: float, least: float = 0.0) -> None:
        """Raise beta by `least` or by as much as the weights allow, up to `limit`, and move."""
        energy = self.scouts(self.energy)
        step = min(limit, max(least, largest_step(lambda step: -step * energy, limit)))
        self.shift(beta=step)

    def shift(self, beta: float = 0.0, pull: float = 0.0) -> None:
        """Add to beta and to pull, and let the particles follow."""
        self.beta += beta
        self.pull += pull
        self.resample(-beta * self.energy - (pull * self.spread(self.z) if pull else 0))
        self.travel()
        self.refresh()

    def travel(self) -> None:
        """A long move, which also explores the flat directions."""
        self._move(next(self._long))

    def refresh(self) -> None:
        """A short move, which renews the energy."""
        self._move(self._short)

    def _survey(self) -> None:
        """Note the scouts' positions and forces, for tuning. Copies made by resampling would mislead it."""
        state = [self.scouts(part).copy() for part in (self.z, self._gradient, self._prior_force)]
        self._surveyed = state[0], self._force(*state)

    def _move(self, kernel: Kernel) -> None:
        """One Metropolis-corrected Hamiltonian trajectory for each particle."""
        force = self._force(self.z, self._gradient, self._prior_force)
        metric, leaps = kernel.plan(*self._surveyed)
        stretch = np.matmul if metric.ndim == 2 else np.multiply
        # Curvature differs from place to place in a singular model, so step sizes do too.
        step = kernel.step * np.exp(-self.rng.exponential(0.5, (len(self.z), 1)))
        momentum = self.rng.standard_normal(self.z.shape)
        before = self._potential(self.z, self.energy) + (momentum * momentum).sum(axis=1) / 2
        z = self.z
        with np.errstate(all="ignore"):
            momentum -= step / 2 * stretch(force, metric)
            for leap in range(1, leaps + 1):
                if self.late:
                    return
                z = z + stretch(step * momentum, metric)
                energy, gradient, prior_force = self.landscape.evaluate(z, self.cutoff)
                force = self._force(z, gradient, prior_force)
                momentum -= (step if leap < leaps else step / 2) * stretch(force, metric)
            after = self._potential(z, energy) + (momentum * momentum).sum(axis=1) / 2
            accepted = self.rng.exponential(size=len(z)) > after - before
        self.z[accepted], self.energy[accepted] = z[accepted], energy[accepted]
        self._gradient[accepted], self._prior_force[accepted] = gradient[accepted], prior_force[accepted]
        acceptance = float(self.scouts(accepted).mean())
        kernel.learn(acceptance)
        if kernel is self._short and acceptance > 0.4:
            self._survey()

    def _potential(self, z: Floats, energy: Floats) -> Floats:
        potential = self.landscape.surprise(z) + self.beta * energy
        return potential + self.pull * self.spread(z) if self.pull else potential

    def _force(self, z: Floats, gradient: Floats, prior_force: Floats) -> Floats:
        force = self.beta * gradient + prior_force
        return force + self.pull * (z - self.centre) if self.pull else force
