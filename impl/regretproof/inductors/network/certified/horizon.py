"""The tolerance ε that makes a bound least for a horizon."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from regretproof.inductors.long_jobs import Report
from regretproof.inductors.network.balls import Enclosure
from regretproof.inductors.network.certified.search import certify
from regretproof.inductors.network.problem import Problem, check_seconds

Bound = Callable[[float, float], float]  # From C and ε; increasing in both.
_RUNGS = range(-96, 17)  # ε is about 2**(rung / 4).
_PRECISION = 0.02
_SEARCH_SHARE = 0.7
_RUNS_PER_BOUND = 5


class Choice(NamedTuple):
    """`bound` is the bound at `eps` with the certified upper end of C, so it holds."""

    eps: float
    complexity: Enclosure
    bound: float


def best_eps(
    problem: Problem,
    bounds: Sequence[Bound],
    seconds: float = 10.0,
    *,
    report: Report = lambda done, total: None,
) -> tuple[list[Choice], dict[float, Enclosure]]:
    """The best ε found for each bound, and C at every ε that was tried.

    Each search starts where a regular model would have its best ε, and walks downhill in shrinking steps.
    """
    check_seconds(seconds)
    start, curve = time.monotonic(), dict[int, Enclosure]()
    trial = _SEARCH_SHARE * seconds / len(bounds) / _RUNS_PER_BOUND

    def measure(rung: int, limit: float) -> None:
        found = certify(problem, _eps(rung), max(limit, 0), precision=_PRECISION)
        lower, upper = curve.get(rung, found)
        curve[rung] = Enclosure(max(lower, found.lower), min(upper, found.upper))
        report(time.monotonic() - start, seconds)

    def value(bound: Bound, rung: int, share: float) -> float:
        """The bound at a rung, which is measured unless that share of the time has passed."""
        left = start + share * seconds - time.monotonic()
        if rung in _RUNGS and rung not in curve and left > 0:
            measure(rung, min(left, trial))
        return bound(curve[rung].upper, _eps(rung)) if rung in curve else math.inf

    def best_rung(bound: Bound) -> int:
        return min(curve, key=lambda rung: value(bound, rung, 0))

    for index, bound in enumerate(bounds, 1):
        share = _SEARCH_SHARE * index / len(bounds)
        regular = {r: bound(problem.model.n_weights * (_RUNGS[-1] - r) / 4, _eps(r)) for r in _RUNGS}
        rung = min(regular, key=regular.__getitem__)
        if rung not in curve:
            measure(rung, trial)
        best = value(bound, rung, share)
        for stride in (-4, 4, -2, 2, -1, 1):
            while (found := value(bound, rung + stride, share)) < best:
                rung, best = rung + stride, found
    # The rest of the time goes to narrowing C at the chosen rungs, and then to filling in the curve.
    for index, rung in enumerate(map(best_rung, bounds)):
        left = start + seconds - time.monotonic()
        if curve[rung].upper - curve[rung].lower > _PRECISION and left > 0:
            measure(rung, left / (len(bounds) - index))
    for rung in range(min(curve) // 4 * 4 - 4, max(curve) + 8, 4):
        value(bounds[0], rung, 1)
    choices = [Choice(_eps(r), curve[r], value(b, r, 0)) for b in bounds for r in [best_rung(b)]]
    return choices, {_eps(rung): curve[rung] for rung in sorted(curve)}


def _eps(rung: int) -> float:
    """Two digits, so that the ε which is shown is the one that was used."""
    return float(f"{2 ** (rung / 4):.2g}")
