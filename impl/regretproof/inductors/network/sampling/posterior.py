"""The Bayesian inductor with its continuous prior, by sequential Monte Carlo."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike, NDArray

from regretproof.errors import InputError
from regretproof.inductors.network.models import Floats
from regretproof.inductors.network.problem import Problem, checked_rounds
from regretproof.inductors.network.sampling.energies import batch_size
from regretproof.inductors.network.sampling.evidence import Estimate, summarise
from regretproof.inductors.network.sampling.landscape import FORBIDDEN, Landscape, OutOfTime
from regretproof.inductors.network.sampling.population import (
    Effort,
    Population,
    effective_share,
    largest_step,
    log_mean_exp,
)

ISLANDS = 16
RENEW_BELOW_SHARE = 0.5
_MAX_COORDINATES = 2**25
_BLOCK_SHARE = 1 / 32  # Of the rounds so far. So few more change the posterior little.
_BLOCK_ENTRIES = 2**21


class SampledInductor:
    """Predicts with the posterior over the weights. Its w* plays no part.

    Particles carry weights from round to round. When those grow uneven, the particles are resampled and
    moved under all the data so far, which happens about sqrt(D) · ln(N) times in N rounds.
    It stops learning `seconds` after it was made, and then gives no loss.
    """

    def __init__(
        self, problem: Problem, particles: int = 512, seed: int = 0, seconds: float = math.inf
    ) -> None:
        if not 2 * ISLANDS <= particles <= 2**20:
            raise InputError(
                f"the number of particles must be from {2 * ISLANDS} to {2**20}, not {particles}"
            )
        if particles * problem.model.n_weights > _MAX_COORDINATES:
            raise InputError(f"particles times weights is above the limit of {_MAX_COORDINATES:,}")
        self._problem, self._model = problem, problem.model
        self._counts: dict[tuple[float, ...], list[float]] = {}
        self._given = self._learnt = 0
        size, dimension = particles // ISLANDS, problem.model.n_weights
        effort = Effort(max(32, 2 * size), ISLANDS, size, max_leaps=min(4 + dimension, max(16, size)))
        flat = Landscape(lambda w: (np.zeros(len(w)), np.zeros(w.shape)), problem.prior, problem.weights)
        self._population = Population(flat, effort, np.random.default_rng(seed))
        self._population.beta, self._population.cutoff = 1.0, time.monotonic() + seconds
        self._weights = flat.weights(self._population.z)
        self._log_weights = np.zeros(len(self._weights))

    def predict(self, x: Sequence[float], /) -> list[float]:
        """The probability of each label."""
        population, (inputs, _) = self._population, checked_rounds(self._model, [x], [0])
        logs = population.by_island(self._log_weights) + population.log_mass[:, None]
        advice = np.exp(self._log_probabilities(inputs)[population.effort.scouts :, 0])
        mixture = np.exp(logs - logs.max()).ravel() @ advice
        return list(map(float, mixture / mixture.sum()))

    def update(self, x: Sequence[float], label: int, /) -> None:
        self.update_all([x], [label])

    def update_all(self, x: ArrayLike, labels: ArrayLike, /) -> None:
        """One round for each row of x."""
        x, labels = checked_rounds(self._model, x, labels)
        self._given += len(x)
        largest = _BLOCK_ENTRIES // (len(self._weights) * self._model.n_weights)
        with suppress(OutOfTime):
            while len(x) and time.monotonic() < self._population.cutoff:
                size = max(1, min(len(x), largest, int(_BLOCK_SHARE * self._learnt)))
                self._learn(x[:size], labels[:size])
                x, labels, self._learnt = x[size:], labels[size:], self._learnt + size

    def loss(self) -> Estimate:
        """The total log loss so far, in bits: -log2 of the labels' probability under the prior."""
        if self._learnt < self._given:
            return Estimate(
                note=f"no estimate, since time ran out after {self._learnt:,} rounds; allow more seconds"
            )
        population = self._population
        logs = population.log_mass + log_mean_exp(population.by_island(self._log_weights))
        return summarise(np.where(logs > -1e-9 * FORBIDDEN, logs, -np.inf))

    def _learn(self, x: Floats, labels: NDArray[np.intp]) -> None:
        """Surprising labels are learnt in fractions, with moves between them."""
        scouts, remaining = self._population.scouts, 1.0
        while remaining > 0:
            logs = np.maximum(self._log_probabilities(x)[:, np.arange(len(x)), labels].sum(1), -FORBIDDEN)
            share = self._bearable(scouts(logs), remaining)
            self._log_weights += share * logs
            for point, label in zip(x.tolist(), labels.tolist(), strict=True):
                self._counts.setdefault(tuple(point), [0.0] * self._model.n_labels)[label] += share
            remaining -= share
            if remaining > 0 or effective_share(scouts(self._log_weights)) < RENEW_BELOW_SHARE:
                self._renew()

    def _log_probabilities(self, x: Floats) -> Floats:
        logs = self._model.log_probabilities(self._weights, x)
        if np.isnan(logs).any():
            point = x[np.isnan(logs).any((0, 2)).argmax()].tolist()
            raise InputError(f"at the input {point}, some weights in the prior give no probability")
        return logs

    @staticmethod
    def _bearable(logs: Floats, remaining: float) -> float:
        """How much of a label the particles can take at once. Fractions do not soften a probability of 0."""
        possible = logs[logs > -FORBIDDEN]
        if not possible.size:
            return remaining
        return max(min(remaining, 1e-6), largest_step(lambda step: step * possible, remaining))

    def _renew(self) -> None:
        population, model = self._population, self._model
        x, counts = np.array(list(self._counts)), np.array(list(self._counts.values()))

        def surprise(w: Floats) -> tuple[Floats, Floats]:
            value, gradient = model.log_likelihood(w, x, counts)
            return -value, -gradient

        batch = batch_size(model, len(x))
        population.landscape = Landscape(surprise, self._problem.prior, self._problem.weights, batch=batch)
        population.place(population.z)
        population.resample(self._log_weights)
        population.travel()
        population.refresh()
        self._weights = population.landscape.weights(population.z)
        self._log_weights = np.zeros(len(self._weights))
