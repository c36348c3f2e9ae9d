"""An exact count of all programs of one length, by what they predict on a set of inputs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational, Real

import numpy as np
from numpy.typing import NDArray

from regretproof.errors import InputError
from regretproof.inductors.long_jobs import Report
from regretproof.inductors.programs.behaviours import NEVER_HALTS, InputTree, Ints
from regretproof.inductors.programs.cost import plan_within_limits
from regretproof.inductors.programs.engine import Problem, count_behaviours
from regretproof.inductors.programs.machine import TapeMachine, distinct_inputs, probability

DEFAULT_BITS = 24


@dataclass(frozen=True)
class Behaviour:
    """All programs of `bits` bits that make the same predictions on the inputs.

    `complexity` is C: the length of the shortest of them that reads no further, and `program` is that one.
    If they all ask for more bits, it is None, and `program` is the first of them.
    """

    program: str
    complexity: int | None
    prior_mass: Fraction
    bits: int


class Census:
    """Counts all programs of `bits` bits by behaviour. `counts[b]` programs have behaviour b.

    `rows` is how many predictions the caller will make, for the estimate of the cost. With `unbounded`, a run
    that the limits cut short, and that might have printed more, has an output that ends in `…`.
    """

    def __init__(
        self,
        inputs: Iterable[str],
        bits: int = DEFAULT_BITS,
        machine: TapeMachine | None = None,
        *,
        rows: int = 0,
        unbounded: bool = False,
        threads: int | None = None,
        force: bool = False,
        report: Report | None = None,
    ) -> None:
        self.inputs = distinct_inputs(inputs)
        if not self.inputs:
            raise InputError("there are no inputs to run the programs on")
        self.machine = machine or TapeMachine.fitting(self.inputs)
        plan = plan_within_limits(
            self.machine, bits, len(self.inputs), rows, unbounded=unbounded, threads=threads, force=force
        )
        self.bits = int(bits)
        for x in self.inputs:
            self.machine.check_input(x)
        self._tree = InputTree(self.inputs, self.machine.cells)
        self._found = count_behaviours(Problem(self.machine, self.bits, self._tree, unbounded), plan, report)
        self.counts, self.outputs = self._found.counts, self._found.outputs

    def column(self, x: str) -> Ints:
        """Each behaviour's output on the input, as an index of `outputs`."""
        if x not in self.inputs:
            raise InputError(f"the programs were not run on the input {x!r}")
        return self._found.column(self._tree, x)

    def complexities(self) -> NDArray[np.float64]:
        """Each behaviour's C, or infinity."""
        return np.where(self._found.lengths == NEVER_HALTS, np.inf, self._found.lengths)

    def behaviour(self, index: int) -> Behaviour:
        return self._union(np.array([index]))

    def find(self, targets: Mapping[str, Fraction | int]) -> Behaviour | None:
        """The programs that give label 1 just these probabilities, whatever they do on the other inputs."""
        places = {probability(output): place for place, output in enumerate(self.outputs)}
        matches = np.ones(len(self.counts), bool)
        for x, target in targets.items():
            matches &= self.column(x) == places.get(_exact(target), -1)
        return self._union(np.flatnonzero(matches)) if matches.any() else None

    def _union(self, indices: Ints) -> Behaviour:
        length, program = min(
            zip(self._found.lengths[indices].tolist(), self._found.programs[indices].tolist(), strict=True)
        )
        return Behaviour(
            program=f"{program:0{self.bits}b}"[: min(length, self.bits)],
            complexity=None if length == NEVER_HALTS else length,
            prior_mass=Fraction(int(self.counts[indices].sum()), 2**self.bits),
            bits=self.bits,
        )


def _exact(target: Fraction | int) -> Fraction:
    # The float 1/3 is not a third, and looking for it would report that no program gives a third.
    if not isinstance(target, Real) or not 0 <= target <= 1:
        raise InputError(f"a probability must be a number from 0 to 1, not {target!r:.40}")
    if not isinstance(target, Rational) and target not in (0, 0.5, 1):
        raise InputError(f"give the probability {target} exactly, as a Fraction")
    return Fraction(target)


def shortest_program(
    targets: Mapping[str, Fraction | int],
    max_bits: int = 30,
    machine: TapeMachine | None = None,
    *,
    threads: int | None = None,
    force: bool = False,
) -> Behaviour | None:
    """C(μ*, M) for the μ* that gives label 1 these probabilities, or None if it is above `max_bits`.

    The search is exhaustive, over ever longer programs. The result's `bits` is the length at which it ended.
    """
    machine = machine or TapeMachine.fitting(targets)
    plan_within_limits(machine, max_bits, len(targets), 0, unbounded=False, threads=threads, force=force)
    for bits in [*range(12, max_bits, 3), max_bits]:
        found = Census(targets, bits, machine, threads=threads, force=force).find(targets)
        if found and found.complexity is not None:
            return found
    return None
