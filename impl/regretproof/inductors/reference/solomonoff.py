"""Bounded Solomonoff induction as Bushnaq defines it: run every program, and mix them by Bayes' rule.

Its bound on every stream is `program_mixture_bound`, in spec/mixture.thm. In expectation they are
`bushnaq_1_1` to `bushnaq_1_3`, in spec/bushnaq.thm. The proofs are in the same files of proofs/.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import product
from typing import TYPE_CHECKING

from regretproof.inductors.arguments import symbol_of, whole
from regretproof.inductors.reference.mixture import BayesMixture

if TYPE_CHECKING:
    from regretproof.inductors.programs.machine import Machine, Run

MAX_REFERENCE_BITS = 20


class BoundedSolomonoff:
    """The uniform mixture of all programs of `bits` bits. Inputs are strings of 0s and 1s."""

    def __init__(self, machine: Machine, bits: int) -> None:
        bits = whole("the reference's bits", bits, 0, MAX_REFERENCE_BITS)
        self.machine = machine
        self.programs = ["".join(program) for program in product("01", repeat=bits)]
        self.mixture = BayesMixture([Fraction(1, 2**bits)] * 2**bits)
        self._runs: dict[str, list[Run]] = {}

    def runs(self, x: str) -> list[Run]:
        """Each program's run on the input, in the order of `programs`."""
        if x not in self._runs:
            self._runs[x] = [self.machine.run(program, x) for program in self.programs]
        return self._runs[x]

    def advice(self, x: str) -> list[tuple[Fraction, Fraction]]:
        """Each program's probabilities for the labels 0 and 1."""
        return [(1 - p, p) for p in (run.probability for run in self.runs(x))]

    def predict(self, x: str) -> list[Fraction]:
        return self.mixture.predict(self.advice(x))

    def update(self, x: str, label: int) -> None:
        label = symbol_of(label, 2)
        self.mixture.update(self.advice(x), label)
