"""A game's adversaries as Hypothesis strategies, and the order in which a search tries their sizes."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle

import numpy as np
from hypothesis.strategies import SearchStrategy

from regretproof.fuzzing.admission import Admission
from regretproof.fuzzing.drawing import Choices, chosen
from regretproof.fuzzing.streams import Stream

# Just past the sizes at which blocked or capped code changes its ways.
SIZES = (2, 3, 9, 33, 130, 1000, 5, 17, 258, 65)
LENGTHS = (4, 40, 300, 1500, 4500, 17_000, 100_000)
_FEW_ADVERSARIES, _SHORT = 15, 4500


def _weight(size: int, length: int) -> float:
    return math.pow(400 + length * (0.7 + size / 6), 0.63)


class Adversaries:
    def __init__(self, admission: Admission) -> None:
        self.admission, self._adversaries = admission, admission.game.adversaries()
        self.names = list(self._adversaries)
        fewest, most = admission.sizes
        ladder = (1, *SIZES) if admission.game.sizes[0] == 1 else SIZES
        self._sizes = [*dict.fromkeys(int(np.clip(size, fewest, most)) for size in (*ladder, fewest, most))]

    def _stream(self, name: str, size: int, rounds: int, choose: Choices) -> Stream:
        return self.admission.admit(self._adversaries[name](choose, size, rounds), choose)

    def in_turn(self) -> Iterator[SearchStrategy[Stream]]:
        """Each adversary at each size and length, without end. Cheap streams come first, and each is weighed
        by its cost and its rank, so that no length or size waits long."""
        most = self.admission.domain.max_rounds
        # A draw may be unlucky, so short streams are drawn again, more often with few adversaries.
        visits = max(2, _FEW_ADVERSARIES // len(self.names))
        plan = sorted(
            (_weight(size, length) * (1 + 0.75 * rank) * (1 + place) * (1 + visit), name, size, length)
            for place, size in enumerate(self._sizes)
            for length in {min(length, self.admission.longest(size)) for length in (*LENGTHS, most)}
            for rank, name in enumerate(self.names)
            for visit in range(visits if length <= _SHORT else 1)
        )
        for _, name, size, length in cycle(plan):
            yield chosen(partial(self._about, name, size, length))

    def _about(self, name: str, size: int, length: int, choose: Choices) -> Stream:
        """A stream is cut at the longest length, so room is left for its ending."""
        longest = self.admission.longest(size)
        rounds = min(length + choose.number(0, length // 8), max(longest - 100, (longest + 1) // 2))
        return self._stream(name, size, rounds, choose)

    def at_any_size(self, names: Sequence[str], affordable: int) -> SearchStrategy[Stream]:
        """A wide stream gets fewer rounds, so that all cost about as much."""
        fewest, most = self.admission.sizes

        def stream(choose: Choices) -> Stream:
            near = choose.one_in(3)
            size = (
                choose.number(fewest, min(most, fewest + 12))
                if near
                else choose.among(self._sizes[:2] * 2 + self._sizes)
            )
            rounds = choose.length(min(max(1, affordable * 8 // (6 + size)), self.admission.longest(size)))
            return self._stream(choose.among(names), size, rounds, choose)

        return chosen(stream)
