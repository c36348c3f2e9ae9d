"""How much of each score's band a box of weights uses, and which share of the box is then in W_ε."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from flint import arb

from regretproof.inductors.network.certified.expansion import Ball, Expansion, Terms, slack
from regretproof.inductors.network.certified.gradients import dot, dots, norm, per_weight
from regretproof.inductors.network.elementary import TINY
from regretproof.inductors.network.models import Floats

# The bounds on the rests, on the linear parts and on the directions may each fail on this share of the box.
_RISK = 0.25
# E exp(s * (u**2 - 1/3)) <= exp(s**2 / 20) and E exp(s * u) <= exp(s**2 / 6), for u uniform on [-1, 1].
_SQUARE_VARIANCE, _VARIANCE = 1 / 10, 1 / 3
_EVEN_SHARE = 0.1
_NET_SHARE = 0.02  # Of the band, for the step from a fine net of inputs to all of them.
_DIRECTION_COUNTS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96)
# Covers the few float operations between the rigorous bounds and the verdict, logarithms of counts included.
_MARGIN = 1 + 2.0**-20


class Sums(NamedTuple):
    """What the bounds need of an expansion, in units of the band. Arrays are (cell, score)."""

    band: Floats
    worst: Floats  # The largest change on the whole box.
    drift: Floats
    constant: Floats
    q_total: Floats
    q_norm: Floats
    length: Floats  # Of the gradient in u.
    error: Floats  # Of that gradient.
    along: Floats  # The size of its part along each direction, as a third axis.

    @classmethod
    def of(
        cls, expansion: Expansion, scores: Ball, terms: Terms, band: Floats, radii: Floats, directions: Floats
    ) -> "Sums":
        band = band[:, None] / (_MARGIN + 4 * slack(len(radii)))
        values = (
            np.einsum("csk,ck->cs", scores.size, expansion.spread),
            expansion.drift.max(1, keepdims=True),
            terms.constant,
            sum(dot(parts, radii) for parts in terms.q),
            *(norm(sums, radii) for sums in (terms.q, [terms.gradient], terms.gradient_error)),
        )
        along = np.abs(dots(terms.gradient, directions * radii)).transpose(1, 2, 0)
        return cls(*[band, *(value / band for value in values), along / band[..., None]])


def _deviations(variance: float, log_events: Floats | float) -> Floats:
    """With unit norm, so many sums stay below this on all but _RISK of the cube."""
    return np.sqrt(2 * variance * (log_events - math.log(_RISK)))


def _tails(base: Floats, norms: Floats, variance: float, log_events: Floats | float) -> Floats:
    """Multiples of their norms that these sums all stay below, but for _RISK, with so many events for each.

    Any split of the risk is valid. This one gives more of it to the sums with the heaviest use.
    """
    log_shares = np.full(base.shape, -math.log(base.size))
    for _ in range(3):
        usage = base + norms * _deviations(variance, log_events - log_shares)
        wanted = log_events - (np.maximum(0.95 * usage.max() - base, 0) / norms) ** 2 / (2 * variance)
        shares = np.nan_to_num(np.exp(wanted - wanted.max()))
        shares = shares / (shares.sum() + TINY) + _EVEN_SHARE / base.size
        log_shares = np.log(shares / shares.sum())
    return _deviations(variance, log_events - log_shares)


class _Plan(NamedTuple):
    gain: float  # ln(share of K * scale**D)
    scale: float
    leftover: Floats  # The gradient's length outside the directions that are used.
    tails: Floats
    usage: Floats
    narrowing: Floats  # For each direction that is used.


class ToleranceUsed:
    """`points` is the number of inputs in X, or None for a box with so many `inputs`."""

    def __init__(
        self,
        parts: Sequence[Sums],
        radii: Floats,
        directions: Floats,
        skew: float,
        points: int | None,
        inputs: int,
    ) -> None:
        self._sums = sums = Sums(*map(np.concatenate, zip(*parts, strict=True)))
        self._radii, self._directions, self._skew = radii, directions, skew
        # On a box the events are for a fine net. Between its points two functions drift, twice in a softmax.
        self._budget = 1.0 if points else 1 - _NET_SHARE
        log_net = inputs * np.log(4 * sums.drift / _NET_SHARE + 1)
        self._log_events = math.log(2) + (math.log(-(-points // len(sums.worst))) if points else log_net)
        mean = sums.q_total / 3 + sums.constant
        likely = mean + sums.q_norm * _tails(mean, sums.q_norm, _SQUARE_VARIANCE, 0.0)
        self._rest = np.minimum(sums.q_total + sums.constant, likely)
        self.usable = bool(np.isfinite(sums.worst + self._rest + sums.error + sums.length + log_net).all())

    def _plans(self, bending: int) -> Iterator[_Plan]:
        """For several numbers of directions, the radii's best scale if the rest grows as scale**bending."""
        sums, dimension, budget = self._sums, len(self._radii), self._budget
        strengths = sums.along.max((0, 1)) + TINY
        explained, slabs, done = np.zeros_like(self._rest), np.zeros_like(self._rest), 0
        for k in sorted({min(k, len(strengths)) for k in _DIRECTION_COUNTS}):
            explained += (sums.along[..., done:k] ** 2).sum(2)
            # The load if each direction is held to ±1 / strength.
            slabs += sums.along[..., done:k] @ (1 / strengths[done:k])
            done = k
            leftover = np.sqrt(np.maximum(sums.length**2 * (1 + self._skew) - explained, 0))
            tails = _tails(self._rest, leftover + sums.error, _VARIANCE, self._log_events)
            linear = tails * (leftover + sums.error)
            if bending == 1:
                room = budget / (linear + self._rest)
            else:
                room = 2 * budget / (linear + np.sqrt(linear**2 + 4 * budget * self._rest))
            # With no directions, a score may instead be held in its band on the whole box.
            largest = float(np.min(room if k else np.maximum(room, budget / sums.worst)))
            scale = min(largest * dimension / (dimension + k / bending), 4.0 ** (bending - 1))
            usage = scale * linear + scale**bending * self._rest
            allowance = np.min((budget - usage) / (scale * slabs + TINY))
            span = _deviations(_VARIANCE, math.log(2 * k + 1)) * (1 + self._skew) * _MARGIN
            narrowing = np.minimum(allowance / (strengths[:k] * span), 1)
            gain = dimension * np.log(scale) + np.log(narrowing).sum()
            yield _Plan(float(np.nan_to_num(gain, nan=-np.inf)), scale, leftover, tails, usage, narrowing)

    def certify(self) -> tuple[float, arb]:
        """A scale of at most 1 for the radii, and ln of a share of that box that is surely in W_ε."""
        plan = max(self._plans(1), key=attrgetter("gain"))
        if plan.scale * self._sums.worst.max() <= 1:
            return plan.scale, arb(0)
        share = arb(1 - (3 if len(plan.narrowing) else 2) * _RISK)
        return plan.scale, sum((arb(factor).log() for factor in plan.narrowing), share.log())

    @cached_property
    def _steering(self) -> tuple[_Plan, Floats]:
        """The plan to aim for, and what q, the gradient's error, its length and its sum cost in each load."""
        sums, plan = self._sums, max(self._plans(2), key=attrgetter("gain"))
        scale = plan.scale
        whole = (scale * sums.worst < plan.usage) & (len(plan.narrowing) == 0)
        usage = np.where(whole, scale * sums.worst, plan.usage)
        stress = (usage / usage.max()) ** 16 / sums.band
        linear = stress * ~whole * scale * plan.tails / sums.band
        quadratic = 2 * stress * ~whole * scale**2 * self._rest / (sums.q_total + TINY)
        factors = [
            quadratic,
            linear / sums.error,
            linear * plan.leftover / sums.length**2,
            stress * whole * scale,
        ]
        return plan, np.array(factors)

    def cost(self, terms: Terms, cells: slice) -> Floats:
        """How much the heaviest use among these cells grow with the logarithm of each radius."""
        quadratic, error, length, whole = self._steering[1][:, cells]
        cost = per_weight(terms.q, quadratic, self._radii, 1)
        cost += per_weight(terms.gradient_error, error, self._radii, 2)
        cost += per_weight([terms.gradient], length, self._radii, 2)
        if whole.any():
            cost += per_weight([terms.gradient, *terms.gradient_error], whole, self._radii, 1)
        return cost

    def advice(self, cost: Floats, free: np.ndarray) -> Floats:
        """Factors for the radii that bring each weight's cost closer to its gain in volume."""
        plan = self._steering[0]
        gain = 1.02 - (self._directions[np.flatnonzero(plan.narrowing < 1)] ** 2).sum(0)
        price = cost.sum() / max(gain[free].sum(), 1)
        factors: Floats = plan.scale * np.clip((gain * price / (cost + TINY)) ** 0.25, 0.5, 2.5)
        return np.nan_to_num(factors, nan=0.5)
