"""Estimates -log2 prior(energy <= eps) for many eps at once, with more effort until it is precise enough."""

import itertools
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from regretproof.errors import InputError
from regretproof.inductors.network.problem import check_eps, check_seconds
from regretproof.inductors.network.sampling.evidence import NOT_MIXED, RISK, Estimate, summarise
from regretproof.inductors.network.sampling.ladders import Rung, descend, expand, log_volumes
from regretproof.inductors.network.sampling.landscape import Landscape, OutOfTime, cutoff_after
from regretproof.inductors.network.sampling.population import Effort, Population

SMALLEST_EPS = 1e-12
LOCAL = "counts only the region that chains reach from w*; the true figure may be lower"
UNRESOLVED = "too few inputs from the box X were tried; allow more seconds, or give X as points"
NO_TIME = "no estimate, since time ran out; allow more seconds"
NOT_REACHED = (
    "no estimate, since the sampler did not get down to this ε in time; allow more seconds, or raise ε"
)


@dataclass(frozen=True, kw_only=True)
class VolumeEstimate(Estimate):
    """-log2 of the volume at one ε."""

    eps: float


def volume_curve(
    landscape: Landscape, eps: Sequence[float], seconds: float, error: float, seed: int
) -> list[VolumeEstimate]:
    for value in eps:
        check_eps(value)
    check_seconds(seconds)
    if not error > 0:
        raise InputError(f"the error must be positive, not {error}")
    best = [VolumeEstimate(eps=float(value), note=NO_TIME) for value in eps]
    with suppress(OutOfTime):
        for found in _improvements(landscape, eps, seconds, error, seed) if len(eps) else ():
            best = found
    return best


def _improvements(
    landscape: Landscape, eps: Sequence[float], seconds: float, error: float, seed: int
) -> Iterator[list[VolumeEstimate]]:
    deadline, cutoff, rng = time.monotonic() + seconds, cutoff_after(seconds), np.random.default_rng(seed)
    floor, dimension = max(float(min(eps)), SMALLEST_EPS), len(landscape.optimum)
    size = min(64, max(4, 128 // dimension))
    effort = Effort(max(32, 2 * size), 16, size, max_leaps=min(32, 2 + dimension))
    risks = (RISK / (run * (run + 1)) for run in itertools.count(1))
    best = [VolumeEstimate(eps=float(value), note=NOT_REACHED) for value in eps]
    from_prior = True
    while True:
        started = time.monotonic()
        rungs: list[Rung] = []
        latest = best
        if from_prior:
            # Until there is a bound, most of the time stays for the run from w*, which is sure to give one.
            reserve = (deadline - started) * 2 / 3 if any(point.upper is None for point in best) else 0
            rungs = descend(Population(landscape, effort, rng, cutoff, deadline - reserve), floor)
            latest = _read(rungs, best, next(risks), "")
            best = list(map(_merge, best, latest))
            yield best
        if not from_prior or any(point.note in (NOT_MIXED, NOT_REACHED) for point in latest):
            if local := expand(Population(landscape, effort, rng, cutoff, deadline), floor, max(floor, *eps)):
                found = _read(local, best, next(risks), LOCAL)
                best, rungs = list(map(_merge, best, found)), rungs + local
                yield best
                latest = latest if from_prior else found
                from_prior = from_prior and not all(map(_is_hopeless, latest, found))
            elif not from_prior:
                return
        precise = all(point.error is not None and point.error <= error for point in best)
        if precise and not (from_prior and any(point.note for point in best)):
            return
        affordable = (deadline - time.monotonic()) / (time.monotonic() - started)
        if affordable < 3:
            return
        worst = max(point.error if point.error is not None else math.inf for point in latest)
        if (
            landscape.refined
            and max(_defect(rungs, point.eps) for point in best) > max(error, min(worst, 1)) / 2
        ):
            landscape = landscape.refined()
        elif worst * math.sqrt(effort.islands) < 1:
            # Each island is sound, so more of them is the cheapest precision, and it tightens the bound.
            effort = effort.widened(dimension, min(max(1.5, 1.3 * (worst / error) ** 2), 0.7 * affordable))
        else:
            effort = effort.increased(dimension, particles=2, leaps=1.5)


def _is_hopeless(from_prior: VolumeEstimate, local: VolumeEstimate) -> bool:
    """Whether cooling from the prior lags so far behind that the time is better spent around w*."""
    return local.upper is not None and (from_prior.upper is None or from_prior.upper > local.upper + 20)


def _defect(rungs: list[Rung], eps: float) -> float:
    """The bits that the box's resolution may cost, from the rungs nearest to eps."""
    nearest = sorted(rungs, key=lambda rung: abs(math.log((rung.scout_energy + 1e-99) / (eps + 1e-99))))
    return float(np.mean([rung.defect for rung in nearest[:3]])) / math.log(2)


def _read(rungs: list[Rung], points: list[VolumeEstimate], risk: float, note: str) -> list[VolumeEstimate]:
    thresholds = np.array([point.eps for point in points])
    estimates = []
    for eps, logs in zip(thresholds.tolist(), log_volumes(rungs, thresholds), strict=True):
        found, defect = summarise(logs, risk), _defect(rungs, eps)
        # Below the least ε that is sampled, a stray hit is rounding and not a region.
        if found.upper is None or (eps < SMALLEST_EPS and found.bits is None):
            estimates.append(VolumeEstimate(eps=eps, note=NOT_REACHED))
        elif defect > max(1.0, 0.05 * found.upper):
            estimates.append(VolumeEstimate(eps=eps, note=UNRESOLVED))
        else:
            error = None if found.error is None else math.hypot(found.error, defect)
            upper = found.upper + 2 * defect
            estimates.append(VolumeEstimate(found.bits, error, upper, found.note or note, eps=eps))
    return estimates


def _merge(old: VolumeEstimate, new: VolumeEstimate) -> VolumeEstimate:
    """The lower bound of the two, and the better estimate that this bound does not contradict."""
    upper = min((point.upper for point in (old, new) if point.upper is not None), default=None)
    if new.note == UNRESOLVED or upper is None:
        return old if new.note == NOT_REACHED else new
    credible = [
        point
        for point in (new, old)
        if point.bits is not None and point.error is not None and point.bits - 2 * point.error <= upper
    ]
    if not credible:
        return VolumeEstimate(eps=new.eps, upper=upper, note=NOT_MIXED)
    return replace(min(credible, key=lambda point: point.note == LOCAL), upper=upper)
