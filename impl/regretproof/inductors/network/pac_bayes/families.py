"""The shapes that Q can have under each prior. A deviation is given as a share of the widest allowed."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from flint import arb

from regretproof.inductors.network.balls import round_up
from regretproof.inductors.network.pac_bayes.intervals import Interval
from regretproof.inductors.network.pac_bayes.layers import Array
from regretproof.inductors.network.problem import GaussianPrior, UniformPrior


def _typed(number: float, like: Array) -> Array:
    """The decimal that the user typed, in the arithmetic of `like`."""
    return Interval.rounded(number, number) if isinstance(like, Interval) else type(like).of(number)


@dataclass(frozen=True)
class Normal:
    """Narrower than the normal prior, so that its density against the prior is bounded."""

    std: float
    name = "normal"
    inflation = 1.0
    largest_mean = math.inf

    def deviation(self, mean: Array, share: Array) -> Array:
        return share * _typed(self.std, share)

    def divergence(self, mean: Array, share: Array) -> Array:
        """In nats."""
        distance = (mean * _typed(self.std, share).apply("reciprocal")).apply("square")
        return ((share.apply("square") + distance - 1.0) * 0.5 - share.apply("ln")).sum(0)


@dataclass(frozen=True)
class Confined:
    """Within `reach` deviations of its mean, and so inside the uniform prior.

    `entropy` is at most that of a weight whose deviation is 1. A bound on a loss under the uncut Q holds for
    this one once it is multiplied by `inflation`.
    """

    name: str
    width: float
    reach: float
    entropy: float
    inflation: float

    @property
    def largest_mean(self) -> float:
        return self.width / 2 * (1 - 1e-6)

    def deviation(self, mean: Array, share: Array) -> Array:
        room = _typed(self.width, share) * 0.5 - mean.apply("abs")
        return share * room * _typed(self.reach, share).apply("reciprocal")

    def divergence(self, mean: Array, share: Array) -> Array:
        costs = _typed(self.width, share).apply("ln") - self.deviation(mean, share).apply("ln") - self.entropy
        return costs.sum(0)


Family = Normal | Confined


def family(prior: GaussianPrior | UniformPrior, weights: int, *, normal: bool) -> Family:
    """Under a uniform prior, Q is uniform too, or if it must be `normal` it has its tails cut off."""
    if isinstance(prior, GaussianPrior):
        return Normal(prior.std)
    if not normal:
        return Confined("uniform", prior.width, math.sqrt(3), -round_up(-arb(12).log() / 2), 1.0)
    # Nearer cuts make every weight cheaper, and inflate the loss by about exp(lost).
    lost = min(0.5, 0.02 + weights / 1000)
    reach = -NormalDist().inv_cdf(lost / 2 / weights)
    cut, root = arb(reach, 1e-9), (2 * arb.pi()).sqrt()
    kept = (cut / arb(2).sqrt()).erf()
    entropy = (root * kept).log() + 0.5 - cut * (-cut * cut / 2).exp() / (root * kept)
    return Confined("truncated normal", prior.width, reach, -round_up(-entropy), round_up(kept**-weights))
