"""The prior on boxes of weights, in units in which it is uniform on (-1/2, 1/2) or standard normal."""

from functools import cache

import numpy as np
from flint import arb

from regretproof.inductors.network.elementary import ROUNDING, TINY, Range, exp, outward
from regretproof.inductors.network.models import Floats
from regretproof.inductors.network.problem import GaussianPrior, Problem, UniformPrior
from regretproof.inductors.network.taylor import Taylor

_STEPS = 128
_FARTHEST = 22
_DENSITY_ERROR = 2.0**-36


class UniformMass:
    """A weight is `scale` times a coordinate within ±`extent`. At most the mass `beyond` lies outside."""

    def __init__(self, prior: UniformPrior) -> None:
        self.scale, self.extent, self.beyond = prior.width, 0.5, 0.0

    def of(self, low: Floats, high: Floats) -> Range:
        """The mass of the box in each column, but for a few roundings that the caller allows for."""
        volume = (high - low).prod(0)
        return volume, volume

    def coordinate(self, axis: int, low: Floats, high: Floats) -> Taylor:
        """The coordinate as an increasing function of e[axis], such that the prior is uniform in e."""
        return Taylor.axis(axis, low, high)


class GaussianMass:
    """The same for a normal prior."""

    def __init__(self, prior: GaussianPrior, weights: Floats) -> None:
        self.scale = prior.std
        self.extent = min(float(np.ceil(np.linalg.norm(weights) / prior.std)) + 10, _FARTHEST)
        self.beyond = 2.001 * len(weights) * float(_tails()[int(self.extent * _STEPS)])

    def of(self, low: Floats, high: Floats) -> Range:
        least, most = _between(low, high)
        return least.prod(0), most.prod(0) + TINY

    def coordinate(self, axis: int, low: Floats, high: Floats) -> Taylor:
        # t' = mass / (2 * density) and t'' = t * t'**2, and t meets its chord at both ends.
        line, (least, most), (nearest, farthest) = (
            Taylor.axis(axis, low, high),
            _between(low, high),
            _distances(low, high),
        )
        slowest = (least / (2 * _density(nearest))) ** 2 * (1 - _DENSITY_ERROR)
        fastest = (most / (2 * _density(farthest))) ** 2 * (1 + _DENSITY_ERROR)
        bottom, top = outward(
            np.minimum(low * slowest, low * fastest), np.maximum(high * slowest, high * fastest)
        )
        curvature, gap, half = (bottom + top) / 4, (top - bottom) / 4, line.terms[axis,]
        fits = gap < half
        curvature, gap = np.where(fits, curvature, 0.0), np.where(fits, gap, half)
        error = line.error + gap + ROUNDING * (np.abs(curvature) + gap)
        return Taylor(
            line.mid - curvature,
            {(axis,): np.where(fits, half, 0.0), (axis, axis): curvature},
            error,
            {axis: 3 * gap},
        )


def prior_mass(problem: Problem) -> UniformMass | GaussianMass:
    prior = problem.prior
    return UniformMass(prior) if isinstance(prior, UniformPrior) else GaussianMass(prior, problem.weights)


def _between(low: Floats, high: Floats) -> Range:
    """The normal mass of each interval."""
    nearest, farthest = _distances(low, high)
    (near, near_error), (far, far_error) = _tail(np.minimum(abs(low), abs(high))), _tail(farthest)
    mass, error = np.where(nearest > 0, near, 1 - near) - far, near_error + far_error
    # A narrow interval loses its digits in that difference, but its density hardly varies.
    least = np.maximum(mass - error, (high - low) * _density(farthest) * (1 - _DENSITY_ERROR))
    return least, np.minimum(mass + error, (high - low) * _density(nearest) * (1 + _DENSITY_ERROR))


def _distances(low: Floats, high: Floats) -> Range:
    return np.maximum(np.maximum(low, -high), 0), np.maximum(-low, high)


def _density(t: Floats) -> Floats:
    return exp(-t * t / 2)[0] * 0.3989422804014327


@cache
def _tails() -> Floats:
    root = arb(2).sqrt()
    return np.array([float((arb(k) / _STEPS / root).erfc() / 2) for k in range(_FARTHEST * _STEPS + 1)])


def _tail(t: Floats) -> tuple[Floats, Floats]:
    """The normal mass above t >= 0, and a bound on its error: Simpson's rule from the nearest table entry."""
    index = np.rint(t * _STEPS).astype(np.intp)
    node, entry = index / _STEPS, _tails()[index]
    at_node = _density(node)
    value = entry - (t - node) / 6 * (at_node + 4 * _density((node + t) / 2) + _density(t))
    # The density's fourth derivative is at most (t*t + 4)**2 times itself, and neither doubles within a step.
    remainder = (0.5 / _STEPS) ** 5 / 2880 * (t * t + 4) ** 2 * 2 * at_node
    return value, remainder + entry * _DENSITY_ERROR
