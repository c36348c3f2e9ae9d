"""Puts an estimate of C beside its certified enclosure, and shares the time between the two."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from regretproof.inductors.network.balls import Enclosure
from regretproof.inductors.network.models import Floats
from regretproof.inductors.network.pac_bayes import least_seconds
from regretproof.inductors.network.problem import Points, Problem, check_seconds
from regretproof.inductors.network.sampling import Estimate, estimate_complexity

Result = dict[str, Any]
Bound = Callable[..., float]  # From C and ε, and the keywords `rounds` and `comparator_loss`.
SECONDS_PER_PART, SECONDS_FOR_PAC_BAYES = 10.0, 15.0
_NARROW = 0.1  # Bits. The middle of such an enclosure is closer than a sampler would get.
_SAMPLER_SHARE = 0.15
_CLOSING_SHARE = 0.04  # Of a command's time, for the last step of its last part, and for its output.
# The sampler's first round takes about a second for so many weights times inputs.
_SAMPLER_RATE, _BOX_ROWS = 20_000, 64


class Deadline:
    def __init__(self, seconds: float) -> None:
        check_seconds(seconds)
        self._end = time.monotonic() + seconds

    @classmethod
    def of_command(cls, seconds: float | None, began: float) -> "Deadline | None":
        """For `--seconds`, which counts from the time at which the command began."""
        if seconds is None:
            return None
        check_seconds(seconds)
        return cls(max((1 - _CLOSING_SHARE) * seconds - (time.monotonic() - began), 0.0))

    @property
    def left(self) -> float:
        return max(self._end - time.monotonic(), 0.0)

    def share(self, fraction: float) -> "Deadline":
        return Deadline(fraction * self.left)


def too_long_for_q(problem: Problem, x: Floats, seconds: float) -> Result:
    """A note, if the PAC-Bayes bound on these inputs would overrun its time. A short job always runs."""
    if (needed := least_seconds(problem.model, x)) <= max(seconds, 0.5):
        return {}
    cause = f"a better one needs about {math.ceil(needed):,} s of its own on so many inputs"
    return {"note": f"{cause}, so raise --seconds or leave it out"}


def best_q(found: Result, bound_2_1: float) -> Result:
    """(2.1) is the PAC-Bayes bound for one Q, so it stands in where no better one was found."""
    if "bound" in found and found["bound"] <= bound_2_1:
        return found
    return {"bound": bound_2_1, "distribution": "prior on W_eps"} | ({} if "bound" in found else found)


def as_keys(estimate: Estimate) -> Result:
    return {
        "estimate": estimate.bits,
        "estimate_error": estimate.error,
        "estimate_upper": estimate.upper,
        "estimate_note": estimate.note,
    }


def seconds_to_certify(problem: Problem, seconds: float) -> float:
    """Leaves the sampler a share of the time, if that is enough for it."""
    reserve = _SAMPLER_SHARE * seconds
    return seconds - reserve if _seconds_to_sample(problem) < reserve else seconds


def _seconds_to_sample(problem: Problem) -> float:
    rows = len(problem.inputs.values) if isinstance(problem.inputs, Points) else _BOX_ROWS
    return rows * problem.model.n_weights / _SAMPLER_RATE


def estimate_within(
    certified: Enclosure, problem: Problem, eps: float, seconds: float, seed: int
) -> Estimate:
    """An estimate of C that agrees with the enclosure. Its `upper` is at most the certified one."""
    lower, upper = certified
    if upper - lower <= _NARROW:
        return Estimate(
            (lower + upper) / 2, (upper - lower) / 2, upper, "the middle of the certified enclosure"
        )
    if eps == 0:
        return Estimate(upper=upper, note="no estimate, since the sampler needs an eps above 0")
    if (needed := _seconds_to_sample(problem)) > seconds:
        note = f"no estimate, for lack of time; try --seconds {int(2 * needed / _SAMPLER_SHARE) + 1}"
        return Estimate(upper=upper, note=note)
    [found] = estimate_complexity(problem, [eps], seconds=seconds, seed=seed)
    if not isinstance(problem.inputs, Points):  # The sampler may miss the worst input of a box.
        found = replace(found, upper=None)
    return reconciled(found, certified)


def reconciled(found: Estimate, certified: Enclosure) -> Estimate:
    """A sampler that contradicts a proof is wrong, however well its runs agree with each other."""
    lower, upper = certified
    limit = found.upper if found.upper is not None and lower <= found.upper < upper else upper
    if found.bits is None or found.error is None:
        return replace(found, upper=limit)
    nearest = min(max(found.bits, lower), upper)
    if abs(found.bits - nearest) > 3 * found.error:
        return Estimate(
            upper=upper,
            note="no estimate, since the sampler contradicts the certified figures; allow more seconds",
        )
    return replace(found, bits=nearest, upper=limit)
