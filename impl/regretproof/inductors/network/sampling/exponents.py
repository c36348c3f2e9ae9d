"""Estimates the exponent with which prior(energy <= eps) vanishes: λ for the mean KL, λ′ for the worst gap.

If the volume goes as eps^λ, then beta · (mean energy) tends to λ as the temperature 1 / beta falls.
"""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from regretproof.inductors.network.models import Floats
from regretproof.inductors.network.problem import UniformPrior, check_seconds
from regretproof.inductors.network.sampling.ladders import defect, is_trapped, typical_energy
from regretproof.inductors.network.sampling.landscape import Landscape, OutOfTime, cutoff_after
from regretproof.inductors.network.sampling.population import Effort, Population

SETTLING_MOVES = 2
MEASURED_MOVES = 4
SHORT_MOVES = 6
WINDOW = 3
DEPTHS = 10.0 ** -np.arange(2, 9)
LOCAL = "local to w*: the exponent of the whole prior may be lower"


@dataclass(frozen=True)
class Exponent:
    """An estimate with its standard error, or None for both and the reason in `note`.

    `trace` holds (temperature, exponent there) for each temperature at which the chains agreed.
    """

    value: float | None
    error: float | None
    note: str
    trace: tuple[tuple[float, float], ...] = ()

    def __str__(self) -> str:
        return self.note if self.value is None else f"{self.value:.3f} ± {self.error:.3f}; {self.note}"


@dataclass(frozen=True)
class _Reading:
    beta: float
    islands: Floats


@dataclass(frozen=True)
class _Descent:
    readings: list[_Reading]
    obstacle: str
    start: float


_TRAPPED = "the sampler is trapped in local minima; try another seed"
_DISAGREE = "independent runs of the sampler disagree; allow more seconds"
_COARSE = "too few inputs from the box X were tried; allow more seconds, or give X as points"
_LATE = "time ran out; allow more seconds"


def exponent(landscape: Landscape, order: int, seconds: float, seed: int) -> Exponent:
    """`order` is the power with which the energy grows in a regular model, whose exponent is D / order."""
    check_seconds(seconds)
    deadline, cutoff, rng = time.monotonic() + seconds, cutoff_after(seconds), np.random.default_rng(seed)
    dimension = len(landscape.optimum)
    size = min(16, max(2, 128 // dimension))
    effort = Effort(max(16, 2 * size), 12, size, max_leaps=min(128, 8 + 4 * dimension))
    best: Exponent | None = None
    local = False
    while True:
        started = time.monotonic()
        try:
            descent = _descend(Population(landscape, effort, rng, cutoff, deadline), order, local)
        except OutOfTime:
            return best or Exponent(None, None, f"no estimate, since {_LATE}")
        latest = _conclude(descent, dimension / order)
        if local and latest.value is not None:
            latest = replace(latest, note=f"{latest.note}; {LOCAL}")
        if best is None or len(latest.trace) >= len(best.trace):
            best = latest
        if latest.value is not None and not descent.obstacle and _is_precise(descent.readings[-WINDOW:]):
            return latest
        if descent.obstacle == _TRAPPED and not local:
            local = True
        elif 2 * (time.monotonic() - started) > deadline - time.monotonic():
            return best
        elif descent.obstacle == _COARSE and landscape.refined:
            landscape = landscape.refined()
        else:
            effort = effort.increased(dimension, particles=2, leaps=2 if descent.obstacle else 1)


def _descend(population: Population, order: int, local: bool) -> _Descent:
    """Read the exponent at ever lower energies, until something makes a reading unsafe."""
    start = typical_energy(population) or 1.0
    # A smooth factor on the prior leaves the exponent alone. This one keeps many weights from drifting
    # into badly scaled versions of w*, where chains crawl; with few weights it is too weak to hide a region.
    population.pull = len(population.centre) / 2
    depths = min(1.0, start / max(1.0, population.pull)) * DEPTHS ** (order / 2)
    if local:
        population.beta = 1 / depths[0]
    population.place(np.tile(population.centre, (len(population.z), 1)) if local else population.z)
    if isinstance(population.landscape.prior, UniformPrior):
        # Next to a wall z is large, and a pull towards it would pin the weight there.
        population.centre = np.clip(population.centre, -2, 2)
    for _ in range(30 if local else 8):
        population.travel()
        population.refresh()
    readings: list[_Reading] = []
    for depth in depths.tolist():
        while population.beta < 1 / depth:
            if is_trapped(population) or population.late:
                return _Descent(readings, _TRAPPED if is_trapped(population) else _LATE, start)
            # With many weights the importance weights allow only tiny steps; there the moves do the work.
            population.cool(limit=max(2 * population.beta, 2 / start), least=population.beta / 2)
            population.refresh()
            population.refresh()
        samples = [_sample(population) for _ in range(SETTLING_MOVES + MEASURED_MOVES)]
        if population.late:
            return _Descent(readings, _LATE, start)
        islands = np.mean(samples[SETTLING_MOVES:], axis=0)
        value = float(np.median(islands))
        if defect(population) > 0.2 * value + 0.01:
            return _Descent(readings, _COARSE, start)
        # beta · energy has a variance of about λ, which says how far islands that mix may differ.
        expected = math.sqrt((value + 0.05) / (population.effort.island_size * MEASURED_MOVES))
        kept = ~_laggards(islands)
        if kept.mean() < 2 / 3 or islands[kept].std(ddof=1) > 2 * expected + 0.02 * value:
            return _Descent(readings, _DISAGREE, start)
        readings.append(_Reading(population.beta, islands))
    return _Descent(readings, "", start)


def _sample(population: Population) -> Floats:
    """Each island's mean of beta · energy over one long move and several short ones."""
    population.travel()
    total = np.zeros(population.effort.islands)
    for _ in range(SHORT_MOVES):
        population.refresh()
        total += population.by_island(population.energy).mean(axis=1)
    return population.beta * total / SHORT_MOVES


def _laggards(islands: Floats) -> np.ndarray:
    """Islands far above the rest. Mass falls as beta^-exponent, so theirs is negligible."""
    excess = islands - np.median(islands)
    return np.asarray(excess > 5 * np.median(np.abs(excess)))


def _mean_and_error(islands: Floats) -> tuple[float, float]:
    kept = islands[~_laggards(islands)]
    return float(kept.mean()), float(kept.std(ddof=1)) * math.sqrt(len(islands)) / len(kept)


def _pooled(readings: list[_Reading]) -> tuple[float, float]:
    return _mean_and_error(np.mean([reading.islands for reading in readings], axis=0))


def _is_precise(readings: list[_Reading]) -> bool:
    value, error = _pooled(readings)
    return error <= max(0.008 * value, 0.01)


def _conclude(descent: _Descent, regular: float) -> Exponent:
    trace = tuple((1 / reading.beta, _mean_and_error(reading.islands)[0]) for reading in descent.readings)
    if len(trace) < WINDOW:
        return Exponent(None, None, f"no estimate, since {descent.obstacle}", trace)
    window = descent.readings[-WINDOW:]
    value, error = _pooled(window)
    drift, drift_error = _mean_and_error(window[-1].islands - window[0].islands)
    if abs(drift) > 3 * drift_error + 0.02 * value + 0.01:
        change = f"from {trace[-WINDOW][1]:.3g} to {trace[-1][1]:.3g}"
        return Exponent(
            None,
            None,
            f"no estimate, since the reading still moves {change} as ε falls; see the trace",
            trace,
        )
    # A factor ln(1/ε) in the volume lowers the reading by 1 / ln(beta), too slowly for the drift to show.
    hidden = min(1 / math.log(window[1].beta * descent.start), max(0.0, regular - value), value)
    clear_drift = math.sqrt(max(0.0, drift**2 - drift_error**2))
    note = f"measured down to a temperature of {trace[-1][0]:.0e}"
    return Exponent(value, math.hypot(error, hidden / 2, clear_drift / 2), note, trace)
