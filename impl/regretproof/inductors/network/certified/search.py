"""Runs the engines against the clock."""

import math
import time
from collections.abc import Iterator
from itertools import islice, zip_longest

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from regretproof.errors import InputError
from regretproof.inductors.long_jobs import Report
from regretproof.inductors.network.balls import Enclosure
from regretproof.inductors.network.certified import dead_units, inscribed, slabs, subdivision
from regretproof.inductors.network.problem import Box, Points, Problem, check_eps, check_seconds

MAX_WEIGHTS = 200_000
_MANY_POINTS, _DIRECTIONS = 1000, 32
_TINY_EPS = 1e-6  # Below it, weights that give exactly f(w*) may be all that can be certified.
_UNKNOWN = Enclosure(0.0, math.inf)


def certify(
    problem: Problem,
    eps: float,
    seconds: float = 10.0,
    *,
    precision: float = 1e-3,
    report: Report = lambda done, total: None,
) -> Enclosure:
    """Encloses C(w*, ε, f) in bits. Stops after `seconds`, or once the enclosure is `precision` bits wide.

    The steps do not depend on the clock, so a longer run gives an enclosure inside that of a shorter one.
    """
    check_eps(eps)
    check_seconds(seconds)
    if problem.model.n_weights > MAX_WEIGHTS:
        raise InputError(f"the model has more weights than the limit of {MAX_WEIGHTS:,}")
    if not precision >= 0:
        raise InputError(f"precision must be 0 or more, not {precision}")
    start, last = time.monotonic(), None
    lower, upper = _UNKNOWN
    # The matrix products are small. On a busy machine, BLAS threads wait for each other many times as long.
    with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
        for enclosure in _steps(problem, float(eps)):
            lower, upper = max(lower, enclosure.lower), min(upper, enclosure.upper)
            now = time.monotonic()
            report(now - start, seconds)
            # The next step is likely to take as long as this one did.
            if upper - lower <= precision or now + (now - (last or now)) >= start + seconds:
                break
            last = now
    return Enclosure(lower, upper)


def _steps(problem: Problem, eps: float) -> Iterator[Enclosure]:
    boxes, weights = inscribed.enclosures(problem, eps), problem.model.n_weights
    # Even the shortest run gives this much.
    yield Enclosure(slabs.enclosure(problem, eps).lower, next(boxes, _UNKNOWN).upper)
    if eps < _TINY_EPS:
        yield from dead_units.enclosures(problem)
    stand_ins = _stand_ins(problem, eps)
    yield from islice(stand_ins, 8 * weights**2)
    if subdivision.applies(problem):
        # The more weights, the longer subdivision takes to match the inscribed box.
        yield from islice(boxes, 4 + weights**2 // 2)
        yield from subdivision.Subdivision(problem, eps).enclosures()
    else:
        yield from boxes
        yield from stand_ins


def _stand_ins(problem: Problem, eps: float) -> Iterator[Enclosure]:
    """C grows with X. So for many points, a few outer ones bound it below, and the box around all above."""
    if not isinstance(problem.inputs, Points) or len(x := problem.inputs.values) < _MANY_POINTS:
        return
    hull = problem.with_inputs(Box(x.min(0), x.max(0)))
    if not subdivision.applies(hull):
        return
    rng = np.random.default_rng(0)
    directions = rng.normal(size=(_DIRECTIONS, x.shape[1])) / (np.ptp(x, axis=0) + 1e-100)
    chosen = [
        *((x @ direction).argmax() for direction in directions),
        *rng.integers(len(x), size=_DIRECTIONS),
    ]
    few = problem.with_inputs(Points(x[chosen]))
    runs = (subdivision.Subdivision(each, eps).enclosures() for each in (few, hull))
    for of_few, of_hull in zip_longest(*runs, fillvalue=_UNKNOWN):
        yield Enclosure(of_few.lower, of_hull.upper)
