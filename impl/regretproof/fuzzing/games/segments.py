"""Segments, of which a few expand to a long stream of expert advice.

A segment is written in terms of merit, the probability that an expert gives to the side that wins, so the
same segment serves every expert game.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regretproof.evaluation.prefixes import Floats, Integers
from regretproof.fuzzing.streams import CONTRARY

SIDES = ("ones", "zeros", "alternate", "random", "contrary")
_DISTINCT_ROWS = 64


class Segment(NamedTuple):
    kind: str
    rounds: int
    good: float = 0.75
    bad: float = 0.25
    leader: int = 0  # counted round the pool, so -1 is the last expert
    period: int = 1
    sides: str = "ones"
    blur: float = 0  # how far a label that may be any number lies from the side that wins


_Block = tuple[Floats, Integers]
_Rng = np.random.Generator


def _standing_out(segment: Segment, experts: int, count: int = 1) -> Floats:
    """Row j has the j-th expert after the leader good, and all others bad."""
    chosen = (segment.leader + np.arange(count))[:, None] % experts
    return np.where(np.arange(experts) == chosen, segment.good, segment.bad).astype(float)


def _lead(segment: Segment, experts: int, rng: _Rng) -> _Block:
    return _standing_out(segment, experts), np.zeros(segment.rounds, np.intp)


def _lag(segment: Segment, experts: int, rng: _Rng) -> _Block:
    return _lead(segment._replace(good=segment.bad, bad=segment.good), experts, rng)


def _agree(segment: Segment, experts: int, rng: _Rng) -> _Block:
    return _lead(segment._replace(bad=segment.good), experts, rng)


def _rotate(segment: Segment, experts: int, rng: _Rng) -> _Block:
    count = min(experts, _DISTINCT_ROWS)
    return _standing_out(segment, experts, count), np.arange(segment.rounds) // segment.period % count


def _rotate_loser(segment: Segment, experts: int, rng: _Rng) -> _Block:
    return _rotate(segment._replace(good=segment.bad, bad=segment.good), experts, rng)


def _attrition(segment: Segment, experts: int, rng: _Rng) -> _Block:
    """In each period more experts turn bad and stay so, until only the leader is good."""
    count = max(1, min(experts - 1, _DISTINCT_ROWS))
    gone = np.arange(1, count + 1)[:, None] * (experts - 1) // count
    is_gone = (segment.leader - 1 - np.arange(experts)) % experts < gone
    rows = np.where(is_gone, segment.bad, segment.good).astype(float)
    return rows, np.minimum(np.arange(segment.rounds) // segment.period, count - 1)


def _sparse(segment: Segment, experts: int, rng: _Rng) -> _Block:
    """Evidence once in each period, and agreement in between."""
    rows = np.vstack([_standing_out(segment, experts), np.full(experts, segment.good)])
    return rows, np.minimum(np.arange(segment.rounds) % (segment.period + 1), 1)


def _noise(segment: Segment, experts: int, rng: _Rng) -> _Block:
    rows = segment.bad + (segment.good - segment.bad) * rng.random(
        (min(segment.rounds, _DISTINCT_ROWS), experts)
    )
    return rows, rng.integers(len(rows), size=segment.rounds)


def _coins(segment: Segment, experts: int, rng: _Rng) -> _Block:
    """Each expert is good or bad by chance, and the leader is good more often."""
    chance = _standing_out(segment._replace(good=0.8, bad=0.45), experts)
    rows = np.where(rng.random((_DISTINCT_ROWS, experts)) < chance, segment.good, segment.bad)
    return rows.astype(float), rng.integers(len(rows), size=segment.rounds)


def _split(segment: Segment, experts: int, rng: _Rng) -> _Block:
    """Just over half of the weight is wrong, for a learner that divides by 2**(4/period) after an error."""
    errors = np.zeros(experts)
    rows = np.full((min(segment.rounds, _DISTINCT_ROWS), experts), float(segment.good))
    spared = np.arange(experts) == segment.leader % experts
    for row in rows:
        weights = 2.0 ** (4 / segment.period * (errors.min() - errors))
        order = np.lexsort((errors, spared))
        running = np.cumsum(weights[order])
        count = int(np.searchsorted(running, running[-1] / 2 * (1 + 1e-9))) + 1
        wrong = order[:count] if count < experts else order[-1:]
        row[wrong] = segment.bad
        errors[wrong] += 1
    return rows, np.arange(segment.rounds) % len(rows)


KINDS: dict[str, Callable[[Segment, int, _Rng], _Block]] = {
    "lead": _lead, "lag": _lag, "agree": _agree, "rotate": _rotate, "rotate-loser": _rotate_loser,
    "sparse": _sparse, "noise": _noise, "coins": _coins, "split": _split, "attrition": _attrition,
}  # fmt: skip


def sides_of(segment: Segment, rng: _Rng) -> Floats:
    if segment.sides == "alternate":
        return np.resize([0.0, 1.0], segment.rounds)
    if segment.sides == "random":
        return rng.integers(2, size=segment.rounds).astype(float)
    return np.full(segment.rounds, {"ones": 1.0, "zeros": 0.0, "contrary": CONTRARY}[segment.sides])
