"""Holds Bushnaq's Conjecture 1 against a mixture of programs that interpret a network."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st

from regretproof.fuzzing.drawing import between
from regretproof.fuzzing.results import Outcome
from regretproof.fuzzing.streams import Stream
from regretproof.fuzzing.subjects.expectations import in_expectation, normalised
from regretproof.fuzzing.subjects.records import Record
from regretproof.fuzzing.subjects.subject import Setup, Subject, weights
from regretproof.inductors.reference.mixture import BayesMixture, Distribution

_INPUTS = range(3)
_TOLERANCES = st.sampled_from(["1/10", "1/2", "1"])
_SOURCES = st.lists(weights(2), min_size=len(_INPUTS), max_size=len(_INPUTS))


class _Tabulated:
    """The uniform mixture of programs that are given by their outputs: `out[p][z]` on input z."""

    def __init__(self, out: Sequence[Sequence[Distribution]]) -> None:
        self.out, self.mixture = out, BayesMixture([Fraction(1, len(out))] * len(out))

    def predict(self, z: int) -> list[Fraction]:
        return self.mixture.predict([program[z] for program in self.out])

    def update(self, z: int, label: int) -> None:
        self.mixture.update([program[z] for program in self.out], label)


class Interpreted(Subject):
    """Programs of 3 bits. After a 0, two bits name a cell of two weights, and the first of those is run."""

    name, theorems, examples, longest = "interpreted-network", ("conjecture_1",), 12, 3

    def setups(self) -> st.SearchStrategy[Setup]:
        def tables(eighths: st.SearchStrategy[int], count: int) -> st.SearchStrategy[Any]:
            row = st.lists(eighths, min_size=len(_INPUTS), max_size=len(_INPUTS))
            return st.lists(row, min_size=count, max_size=count)

        fields = {"network": tables(between(1, 7), 8), "others": tables(between(0, 8), 4)}
        return st.fixed_dictionaries(
            {**fields, "best": between(0, 7), "eps": _TOLERANCES, "source": _SOURCES}
        )

    def sizes(self, setup: Setup) -> tuple[int, int]:
        return len(_INPUTS), 2

    def judge(self, stream: Stream) -> Outcome:
        setup = stream.setup
        network, others = (
            [[normalised([8 - ones, ones]) for ones in row] for row in setup[name]]
            for name in ("network", "others")
        )
        out, best, eps = network[::2] + others, setup["best"], Fraction(setup["eps"])
        f = [[[member[z][y] for member in network] for y in range(2)] for z in _INPUTS]
        columns, points = [column for row in f for column in row], range(len(network))
        worst = max(p[w] / p[w - w % 2] for p in columns for w in points)
        close = [
            all((p[best] / p[w]) ** eps.denominator <= 2**eps.numerator for p in columns) for w in points
        ]
        values = {
            "A": 2, "T": 3, "K": 1, "B": 2, "interpreter": 0, "best": best, "f": f, "out": out,
            "eps": eps, "error": Fraction(math.ceil(16 * math.log2(worst)), 16),
            "mu": [*map(normalised, setup["source"])],
            "close": close,
            "in_cell": [[w // 2 == cell for w in points] for cell in range(4)],
        }  # fmt: skip
        record = Record(self.theorems[0], values, [Fraction(1, len(points))] * len(points))
        return in_expectation(record, lambda: _Tabulated(out), _INPUTS, stream)
