"""Draws examples from Hypothesis strategies quickly, and climbs a score.

Hypothesis's own engine mixes in the constants of whatever modules are loaded, so one seed would give other
streams in a test, at the command line and on a cluster. `fuzz_one_input` depends on the given bytes alone.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

import hypothesis
import numpy as np
from hypothesis import strategies as st

from regretproof.errors import InputError

Example = TypeVar("Example")

_BYTES = 4096
_MUTATED_BYTES = 3
_TRIES = 100


@cache
def between(low: int, high: int) -> st.SearchStrategy[int]:
    """In place of `integers`: with Hypothesis 6.130, `fuzz_one_input` covers only a range from 0."""
    return st.integers(0, high - low).map(lambda offset: low + offset) if low else st.integers(0, high)


class Choices:
    """What an adversary draws from Hypothesis. A failing example shrinks towards the first of each choice."""

    def __init__(self, draw: st.DrawFn) -> None:
        self.draw = draw

    def number(self, low: int, high: int) -> int:
        return self.draw(between(low, high))

    def among(self, options: Sequence[Example]) -> Example:
        return options[self.number(0, len(options) - 1)]

    def one_in(self, count: int) -> bool:
        return self.number(1, count) == count

    def length(self, most: int) -> int:
        """From 1 to `most`, evenly on a log scale."""
        return max(1, round(math.pow(most, self.number(0, 24) / 24)))

    def generator(self) -> np.random.Generator:
        """For the bulk of a stream, since Hypothesis cannot hold a long list."""
        return np.random.default_rng(self.number(0, 2**16 - 1))


@st.composite
def chosen(draw: st.DrawFn, build: Callable[[Choices], Example]) -> Example:
    return build(Choices(draw))


class Drawer:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._strategy: st.SearchStrategy[Any] = st.nothing()
        self._drawn: list[Any] = []
        quiet = hypothesis.Verbosity.quiet

        @hypothesis.settings(hypothesis.settings.get_profile("default"), database=None, verbosity=quiet)
        @hypothesis.given(chosen(lambda choose: choose.draw(self._strategy)))
        def collect(example: object) -> None:
            self._drawn.append(example)

        self._decode: Callable[[bytes], bytes | None] = vars(collect)["hypothesis"].fuzz_one_input

    def _example(self, strategy: st.SearchStrategy[Example], start: bytes) -> tuple[Example, bytes]:
        """The example whose bytes begin so, or else a random one, and the bytes that it used."""
        self._strategy = strategy
        for _ in range(_TRIES):
            self._drawn.clear()
            used = self._decode(start + self._rng.bytes(_BYTES))
            if self._drawn:
                return self._drawn[0], used or b""
            start = b""
        raise InputError(f"Hypothesis drew no stream in {_TRIES} tries; let the game's moves filter less")

    def one(self, strategy: st.SearchStrategy[Example]) -> Example:
        return self._example(strategy, b"")[0]

    def climb(
        self, strategy: st.SearchStrategy[Example], score: Callable[[Example], float], count: int
    ) -> None:
        """Scores the simplest example, random ones, and for the last third the best with a change."""
        best, best_score = b"", -math.inf
        for place in range(count):
            start = bytearray(0 if place else _BYTES)
            if best and 3 * place >= 2 * count:
                start = bytearray(best)
                for changed in self._rng.integers(len(best), size=_MUTATED_BYTES):
                    start[changed] = self._rng.integers(256)
            example, used = self._example(strategy, bytes(start))
            if (value := score(example)) >= best_score:
                best, best_score = used, value
