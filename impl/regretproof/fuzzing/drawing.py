"""Draws examples from a Hypothesis strategy, and climbs a score.

Hypothesis's own engine mixes in the constants of whatever modules are loaded, so one seed would give other
streams in a test, at the command line and on a cluster. `fuzz_one_input` depends on the given bytes alone.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import hypothesis
import numpy as np
from hypothesis.strategies import SearchStrategy, sampled_from

Example = TypeVar("Example")

_BYTES = 4096
_MUTATED_BYTES = 3


def between(low: int, high: int) -> SearchStrategy[int]:
    """In place of `integers`: with Hypothesis 6.130, `fuzz_one_input` covers only a range from 0."""
    return sampled_from(range(low, high + 1))


def draw(
    strategy: SearchStrategy[Example], score: Callable[[Example], float], rng: np.random.Generator, count: int
) -> None:
    """Scores this many examples: the simplest, random ones, and for the last third the best with a change."""
    examples: list[Example] = []

    @hypothesis.settings(
        hypothesis.settings.get_profile("default"), database=None, verbosity=hypothesis.Verbosity.quiet
    )
    @hypothesis.given(strategy)
    def collect(example: Example) -> None:
        examples.append(example)

    handle: Any = vars(collect)["hypothesis"]
    best: bytes | None = None
    best_score = -math.inf
    for place in range(count):
        buffer = bytearray(rng.bytes(_BYTES) if place else _BYTES)
        if best and 3 * place >= 2 * count:
            kept = bytearray(best)
            for changed in rng.integers(len(best), size=_MUTATED_BYTES):
                kept[changed] = buffer[changed]
            buffer[: len(kept)] = kept
        examples.clear()
        used = handle.fuzz_one_input(buffer)
        if examples:
            value = score(examples[0])
            if best is None or value >= best_score:
                best, best_score = used, value
    if best is None:  # the search would never end
        raise RuntimeError(f"Hypothesis {hypothesis.__version__} drew no example from {strategy}")
