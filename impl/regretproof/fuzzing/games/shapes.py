"""The adversaries of the expert games: shapes of stream, and twists that any of them may be given."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from regretproof.fuzzing.games.segments import KINDS, SIDES, Segment

if TYPE_CHECKING:
    from regretproof.fuzzing.drawing import Choices

# From the choices, the rounds, an expert who is to lose, and one who is to win.
Shape = Callable[["Choices", int, int, int], list[Segment]]

GOOD = (0.75, 1.0, 0.9, 0.5, 0.6, 0.99, 1 - 1e-9, 0.01, 1e-20)
BAD = (0.25, 0.1, 0.5, 0.49, 0.01, 1e-4, 1e-9, 1e-40, 1e-300, 0.0)


def _duel(choose: "Choices", n: int, a: int, b: int) -> list[Segment]:
    """A lead of any steepness, and a comeback that may fall short. Either expert may be right in the end."""
    good, bad = choose.among([(1.0, 1e-300), (0.9, 0.1), (1.0, 1e-30), (0.5, 1e-4), (0.6, 0.4)])
    lead = round(n / (1 + choose.among([0.75, 0.95, 1.1, 0.5, 0.2, 3])))
    first, second = (b, a) if 2 * lead > n else (a, b)
    return [Segment("lead", lead, good, bad, first), Segment("lead", n - lead, good, bad, second)]


def _bursts(choose: "Choices", n: int, a: int, b: int) -> list[Segment]:
    """Short contests, with long calms between them in which a learner may forget."""
    count = min(choose.among([10, 6, 20, 50]), 1 + n // 8)
    kind, length = choose.among([("lead", 1), ("lead", 2)] * 3 + [("split", 3)])
    burst = Segment(kind, length, 1.0, choose.among([1e-9, 0.1]), b)
    return [burst, Segment("agree", n // count, choose.among([1.0, 0.9, 0.5]))] * count


def _close(choose: "Choices", n: int, a: int, b: int) -> list[Segment]:
    """Experts who nearly agree, around any value."""
    level, gap = choose.among([0.5, 0.1, 0.9, 1e-3]), choose.among([0.04, 0.01, 0.1, 1e-3, 1e-5, 1e-8])
    return [Segment("lead", n, level * (1 + gap), level * (1 - gap), b)]


def _free(choose: "Choices", n: int, a: int, b: int) -> list[Segment]:
    """Any few segments."""
    return [
        Segment(
            choose.among([*KINDS]),
            choose.length(n),
            choose.among(GOOD),
            choose.among(BAD),
            choose.among([b, a, a + 1]),
            choose.length(64),
            choose.among(SIDES),
            choose.among([0, 0, 0.125, 0.375, 0.5]),
        )
        for _ in range(choose.number(1, 4))
    ]


SHAPES: dict[str, Shape] = {
    # A long lead, then a longer comeback: weights that underflow, stick or are floored.
    "comeback": lambda _, n, a, b: [
        Segment("lead", n // 4, 0.95, 0.05, a),
        Segment("lead", n - n // 4, 0.95, 0.05, b),
    ],
    "duel": _duel,
    "slow-comeback": lambda _, n, a, b: [
        Segment("lead", n // 8, 1.0, 1e-3, a),
        Segment("lead", n - n // 8, 1.0, 0.5, b),
    ],
    # No evidence for a long time: sums that overflow or underflow, and windows that forget.
    "calm": lambda _, n, a, b: [Segment("lead", 2, 0.9, 0.1, b), Segment("agree", n, 0.5)],
    "coins": lambda _, n, a, b: [Segment("coins", n, 0.9, 0.1, b)],
    "split": lambda _, n, a, b: [Segment("split", n, 1.0, 1e-9, b)],
    "bursts": _bursts,
    "close": _close,
    "all-wrong": lambda _, n, a, b: [
        Segment("agree", n // 3, 1e-3),
        Segment("lead", n - n // 3, 0.9, 0.1, b),
    ],
    "contrary": lambda _, n, a, b: [Segment("rotate", n, 0.99, 0.01, a, sides="contrary")],
    "lead": lambda _, n, a, b: [Segment("lead", n, 0.75, 0.25, b)],
    "noise": lambda _, n, a, b: [Segment("noise", n, 1.0, 0.0, blur=0.25)],
    "blurred": lambda _, n, a, b: [Segment("lead", n, 0.6, 0.99, b, blur=0.4)],
    "slow-split": lambda choose, n, a, b: [Segment("split", n, 0.9, 0.1, b, choose.among([6, 8, 12, 5, 20]))],
    "mild-split": lambda _, n, a, b: [Segment("split", n, 0.6, 0.3, b, period=4)],
    "turns": lambda _, n, a, b: [Segment("lead", 1, 1.0, 0.5, a), Segment("rotate", n, 1.0, 1e-9, a + 1)],
    "sparse": lambda choose, n, a, b: [
        Segment("sparse", n, 0.9, 0.01, b, period=1 + n // choose.among([40, 10]))
    ],
    "steep": lambda _, n, a, b: [Segment("lead", n // 2, 0.5, 1e-30, a), Segment("lead", n, 0.5, 1e-30, b)],
    "losers": lambda _, n, a, b: [Segment("rotate-loser", n, 0.9, 0.1, a, period=1 + n // 30)],
    "ambush": lambda _, n, a, b: [
        Segment("agree", n, 1.0),
        Segment("rotate", 30, 0.9, 0.1, a, sides="contrary"),
    ],
    "contrary-lead": lambda _, n, a, b: [Segment("lead", n, 0.9, 0.1, a, sides="contrary")],
    "attrition": lambda choose, n, a, b: [
        Segment("attrition", n, 1.0, choose.among([0.0, 0.1]), b, choose.length(1 + n // 64))
    ],
    "free": _free,
}


def cloned(choose: "Choices", experts: int) -> np.ndarray:
    """For each expert, the one of a smaller pool whose advice it gives. Some have many copies."""
    originals = choose.number(2, min(experts - 1, 6))
    rng = choose.generator()
    copies = rng.choice(originals, experts - originals, p=rng.dirichlet(np.full(originals, 0.5)))
    return rng.permutation(np.concatenate([np.arange(originals), copies]))
