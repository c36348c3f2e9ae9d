"""Holds Bushnaq's Conjecture 1 against a mixture of programs that interpret a network."""

import math
from fractions import Fraction
from itertools import product

from hypothesis import strategies as st

from regretproof.fuzzing.drawing import between
from regretproof.fuzzing.games.inductors.base import InductorGame, Setup, weights
from regretproof.fuzzing.games.inductors.expectations import in_expectation, normalised
from regretproof.fuzzing.games.inductors.records import Mismatch, Record
from regretproof.fuzzing.results import Outcome
from regretproof.fuzzing.streams import Stream
from regretproof.inductors.programs import BoundedSolomonoff, Run, TapeMachine
from regretproof.inductors.programs.network_interpreter import NetworkInterpreter
from regretproof.inductors.programs.relu_network import ReluNetwork

_INPUTS = [[Fraction(0)], [Fraction(1, 2)], [Fraction(1)]]
_TOLERANCES = st.sampled_from(["1/10", "1/2", "1"])
_SOURCES = st.lists(weights(2), min_size=len(_INPUTS), max_size=len(_INPUTS))
_TAIL_BITS = 4


class _WithInterpreter:
    """A machine on which the interpreter costs one bit, so that every program can be run.

    After a 0, the register machine runs the interpreter on the rest. After a 1, the tape machine runs it.
    """

    def __init__(self, interpreter: NetworkInterpreter) -> None:
        self.interpreter = interpreter
        self._runs: dict[tuple[str, str], Run] = {}

    def run(self, program: str, x: str) -> Run:
        if (program, x) not in self._runs:
            machine = self.interpreter if program[0] == "0" else TapeMachine()
            self._runs[program, x] = machine.run(program[1:], x)
        return self._runs[program, x]


class Interpreted(InductorGame):
    """The prior on weights has two points in each cell: its middle, and one that is moved by `shift`."""

    name, theorems, examples, longest = "interpreted-network", ("conjecture_1",), 8, 3

    def __init__(self) -> None:
        super().__init__()
        interpreters = NetworkInterpreter(ReluNetwork(1, (1,)), 1), NetworkInterpreter(ReluNetwork(1), 2)
        self.machines = [*map(_WithInterpreter, interpreters)]

    def setups(self) -> st.SearchStrategy[Setup]:
        return st.fixed_dictionaries(
            {
                "network": between(0, len(self.machines) - 1),
                "shift": st.lists(between(-7, 7), min_size=_TAIL_BITS, max_size=_TAIL_BITS),
                "best": between(0, 2 * 2**_TAIL_BITS - 1),
                "eps": _TOLERANCES,
                "source": _SOURCES,
            }
        )

    def counts(self, setup: Setup) -> tuple[int, int]:
        return len(_INPUTS), 2

    def judge(self, stream: Stream) -> Outcome:
        setup = stream.setup
        machine, best, eps = self.machines[setup["network"]], setup["best"], Fraction(setup["eps"])
        interpreter, bits = machine.interpreter, 1 + _TAIL_BITS
        points = _points(interpreter, setup["shift"])
        cells = [int(interpreter.tail(point), 2) for point in points]
        ones = [[interpreter.network.probability(point, x) for point in points] for x in _INPUTS]
        f = [[[1 - p for p in row], row] for row in ones]
        inputs = [*map(interpreter.encode, _INPUTS)]
        advice = [*map(BoundedSolomonoff(machine, bits).advice, inputs)]
        out = [[list(table[p]) for table in advice] for p in range(2**bits)]

        places = list(product(range(len(inputs)), range(2)))
        worst = max(f[z][y][w] / out[cell][z][y] for w, cell in enumerate(cells) for z, y in places)
        if math.log2(worst) > interpreter.error:
            raise Mismatch(f"the interpreter is off by {math.log2(worst):.3g} bits, more than it states")
        close = [
            all((f[z][y][best] / f[z][y][w]) ** eps.denominator <= 2**eps.numerator for z, y in places)
            for w in range(len(points))
        ]
        values = {
            "A": 2, "T": bits, "K": 1, "B": _TAIL_BITS, "interpreter": 0, "best": best, "f": f, "out": out,
            "eps": eps, "error": Fraction(math.floor(16 * math.log2(worst)) + 1, 16),
            "mu": [*map(normalised, setup["source"])],
            "close": close,
            "in_cell": [[own == cell for own in cells] for cell in range(2**_TAIL_BITS)],
        }  # fmt: skip
        record = Record(self.theorems[0], values, [Fraction(1, len(points))] * len(points))
        return in_expectation(record, lambda: BoundedSolomonoff(machine, bits), inputs, stream)


def _points(interpreter: NetworkInterpreter, shift: list[int]) -> list[list[Fraction]]:
    """The middle of each cell, and the point that lies `shift` eighths of the way from there to its sides."""
    network, cells = interpreter.network, 2**interpreter.weight_bits
    half = Fraction(network.radius, cells)
    return [
        [half * (odd + Fraction(eighths, 8)) for odd, eighths in zip(middle, moved, strict=False)]
        for middle in product(range(1 - cells, cells, 2), repeat=network.size)
        for moved in ([0] * network.size, shift)
    ]
