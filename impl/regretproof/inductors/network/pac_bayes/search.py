"""Looks for the Q with the least bound, by Adam on batches of rows. Nothing here needs to be right."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regretproof.inductors.long_jobs import Report
from regretproof.inductors.network.models import Floats
from regretproof.inductors.network.pac_bayes.families import Family
from regretproof.inductors.network.pac_bayes.layers import Array, Weights
from regretproof.inductors.network.pac_bayes.traced import Traced

_WIDEST = -1e-6  # ln of the largest share
_MOST_STEPS = 1500
_RATE = 0.1


class Candidate(NamedTuple):
    """Q's means, and each deviation as a share of the widest."""

    mean: Floats
    share: Floats


@dataclass(frozen=True)
class Objective:
    """The divergence plus, for a stream, sum(counts * losses), or for a horizon, rounds * max(losses)."""

    family: Family
    losses: Callable[[Weights, np.ndarray], Array]  # From Q and some rows; its last axis runs over them.
    rows: int
    batch: int
    counts: Floats | None = None
    rounds: int = 0
    moves_means: bool = True

    def weights(self, mean: Array, share: Array) -> Weights:
        return Weights(mean, self.family.deviation(mean, share).apply("square"))


def search(objective: Objective, start: Floats, seconds: float, report: Report) -> Candidate:
    """It takes a fixed number of steps, and so repeats exactly, unless time is short."""
    began, batches, family = time.monotonic(), _Batches(objective), objective.family
    steps = min(_MOST_STEPS, 150 + 10 * len(start))
    state = np.array(
        [start, np.full(len(start), _first_log_share(objective, start, began + max(seconds / 2, 0.5)))]
    )
    first, second = np.zeros(state.shape), np.zeros(state.shape)
    for step in range(1, steps + 1):
        elapsed = time.monotonic() - began
        if elapsed >= seconds:
            break
        done = max(step / steps, elapsed / seconds)
        report(done, 1)
        mean, log_share = map(Traced.variable, state)
        total = batches.total(mean, log_share.apply("exp"), done)
        gradient = np.nan_to_num(total.gradients(mean, log_share), posinf=0, neginf=0)
        first += 0.1 * (gradient - first)
        second += 0.02 * (gradient**2 - second)
        move = np.nan_to_num(first / (1 - 0.9**step) / np.sqrt(second / (1 - 0.98**step)))
        move *= _RATE * min(1, step / 20) * (1.01 + math.cos(math.pi * done)) / 2
        state[1] = np.minimum(state[1] - move[1], _WIDEST)
        if objective.moves_means:
            deviation = family.deviation(Traced(state[0]), Traced(np.exp(state[1]))).value
            # A worst case moves in proportion to the means, but only with the square of the deviations.
            scale = (
                deviation * np.exp(state[1]) ** 0.5
                if objective.rounds
                else deviation + 0.2 * np.abs(state[0])
            )
            state[0] = np.clip(state[0] - move[0] * scale, -family.largest_mean, family.largest_mean)
    return Candidate(state[0], np.exp(state[1]))


def _first_log_share(objective: Objective, start: Floats, deadline: float) -> float:
    """The best single share for all weights, to within a factor of e."""
    best, least = -1, math.inf
    for log_share in range(-1, -100, -1):
        share = Traced(np.full(len(start), math.exp(log_share)))
        total = float(_Batches(objective).total(Traced(start), share, 1).value)
        divergence = float(objective.family.divergence(Traced(start), share).value)
        if divergence > least or (least < math.inf and time.monotonic() > deadline):
            break
        if total < least:
            best, least = log_share, total
    return best


class _Batches:
    """Estimates the objective from the rows that weighed most when last seen, and from the others in turn."""

    def __init__(self, objective: Objective) -> None:
        self._objective, self._rng = objective, np.random.default_rng(0)
        self._waiting = np.arange(0)
        self._latest = np.zeros(objective.rows)

    def total(self, mean: Traced, share: Traced, done: float) -> Traced:
        objective, (rows, factors) = self._objective, self._choose()
        losses: Traced = objective.losses(objective.weights(mean, share), rows)
        divergence: Traced = objective.family.divergence(mean, share)
        if objective.counts is not None:
            self._latest[rows] = losses.value * objective.counts[rows]
            loss = (losses * Traced(factors * objective.counts[rows] * objective.family.inflation)).sum(0)
            # At full price from the start, the divergence would switch off units that are worth having.
            return divergence * min(1.0, 0.1 + 2.5 * done) + loss
        self._latest[rows] = losses.value.max(0)
        worst = max(float(losses.value.max()), 1e-300)
        # A softened maximum, which sharpens as the search goes on.
        shares = np.exp((losses.value - worst) / (worst * 0.2 * 0.1**done))
        return divergence + (losses * Traced(shares / shares.sum() * objective.rounds)).sum(0).sum(0)

    def _choose(self) -> tuple[np.ndarray, Floats]:
        """Some rows, and how many rows each stands for."""
        count, half = self._objective.rows, self._objective.batch // 2
        if count <= 2 * half:
            return np.arange(count), np.ones(count)
        if len(self._waiting) < half:
            self._waiting = self._rng.permutation(count)
        heavy = np.argpartition(-self._latest, half)[:half]
        others, self._waiting = np.setdiff1d(self._waiting[:half], heavy), self._waiting[half:]
        factor = (count - half) / max(1, len(others))
        return np.r_[heavy, others], np.r_[np.ones(half), np.full(len(others), factor)]
