"""Walks a population through temperatures, and keeps what each one says about volumes."""

import math
from dataclasses import dataclass

import numpy as np

from regretproof.inductors.network.models import Floats
from regretproof.inductors.network.sampling.population import Population, largest_step, log_mean_exp

AUDITED_SCOUTS = 32


@dataclass(frozen=True)
class Rung:
    """The population at one temperature."""

    beta: float
    energies: Floats
    log_mass: Floats
    scout_log_mass: float
    scout_energy: float
    defect: float


def defect(population: Population) -> float:
    """How far ln(mass) would shift, in nats, if the energy looked at many more inputs of the box."""
    landscape = population.landscape
    if landscape.refined is None:
        return 0.0
    chosen = np.linspace(0, population.effort.scouts - 1, AUDITED_SCOUTS).astype(int)
    finer = landscape.refined().refined
    assert finer is not None
    change = finer().evaluate(population.z[chosen], population.cutoff)[0] - population.energy[chosen]
    shifts = np.clip(population.beta * change, -1e3, 1e3)
    return float(min(np.abs(shifts).mean(), abs(shifts.mean()) + shifts.var() / 2))


def typical_energy(population: Population) -> float:
    return float(np.quantile(population.scouts(population.energy), 0.6))


def is_trapped(population: Population) -> bool:
    """Whether the scouts sit in a local minimum: near an energy of 0, beta · energy stays below about D."""
    return population.beta * typical_energy(population) > 2 * len(population.centre) + 20


def _rung(population: Population) -> Rung:
    return Rung(
        population.beta,
        population.by_island(population.energy).copy(),
        population.log_mass,
        population.scout_log_mass,
        typical_energy(population),
        defect(population),
    )


def descend(population: Population, floor: float) -> list[Rung]:
    """Cool from the prior until the energy is under `floor`. Every region of the prior has its chance."""
    rungs = [_rung(population)]
    while typical_energy(population) > floor and not is_trapped(population) and not population.late:
        population.cool(limit=max(4 * population.beta, 4 / typical_energy(population)))
        rungs.append(_rung(population))
    return rungs


def expand(population: Population, floor: float, ceiling: float) -> list[Rung]:
    """Grow from w* at an energy of about `floor`, then warm up to `ceiling`. No minimum can trap this."""
    _gather(population, floor)
    while population.pull > 0:
        if population.late:
            return []
        if typical_energy(population) > floor:
            population.cool(limit=max(population.beta, 1 / floor))
        else:
            limit = population.pull if population.pull < 0.1 else population.pull / 3
            population.shift(pull=-_relaxation(population, population.spread(population.z), limit))
    rungs = [_rung(population)]
    while typical_energy(population) < ceiling and population.beta * ceiling > 0.5:
        if population.late:
            break
        population.shift(beta=-_relaxation(population, population.energy, population.beta / 3))
        rungs.append(_rung(population))
    return rungs


def _relaxation(population: Population, penalty: Floats, limit: float) -> float:
    return largest_step(lambda step: step * population.scouts(penalty), limit)


def _gather(population: Population, floor: float) -> None:
    """Draw the particles from a Gaussian around w*, so narrow that its mass is known and its energy low."""
    dimension = len(population.centre)
    population.pull = 10.0 * dimension
    while True:
        noise = population.rng.standard_normal(population.z.shape)
        population.place(population.centre + noise / math.sqrt(population.pull))
        if typical_energy(population) <= floor or population.pull > 1e28:
            break
        population.pull *= 4
    log_width = dimension / 2 * math.log(2 * math.pi / population.pull)
    population.resample(log_width - population.landscape.surprise(population.z))


def log_volumes(rungs: list[Rung], thresholds: Floats) -> Floats:
    """Each island's unbiased estimate of prior(energy <= threshold), as ln, of shape (thresholds, islands).

    Multiple importance sampling over all rungs. The scouts' masses set the shares, so that no bias enters.
    """
    betas = np.array([rung.beta for rung in rungs])
    scout_masses = np.array([rung.scout_log_mass for rung in rungs])
    totals = np.full((len(thresholds), len(rungs[0].log_mass)), -np.inf)
    for rung in rungs:
        density = log_mean_exp(-rung.energies[..., None] * betas - scout_masses) + math.log(len(rungs))
        inside = rung.energies <= thresholds[:, None, None]
        share = log_mean_exp(np.where(inside, -density, -np.inf))
        totals = np.logaddexp(totals, rung.log_mass - rung.scout_log_mass + share)
    return totals
