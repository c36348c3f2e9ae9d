"""What it costs the register machine to simulate the tape machine (Claim 3) or a network (Conjecture 1)."""

import math
import random
from bisect import bisect_left
from dataclasses import replace
from fractions import Fraction

from regretproof.audit.checks.registry import check
from regretproof.audit.evidence import Finding, Kind, Table
from regretproof.inductors.programs import Interpreter, TapeMachine, assemble
from regretproof.inductors.programs.network_interpreter import NetworkInterpreter
from regretproof.inductors.programs.relu_network import ReluNetwork

_INPUT = "1"
# Each runs until a limit stops it: in a loop, in a loop within a loop, and while passing over one.
_ENDLESS = ("[^.]", "[[+]+^.]", "[+[[]]+.]")
_FILLS_THE_TAPE = "[>[+]+^.]"


@check(Kind.COMPUTATION)
def simulation_time_is_linear() -> Finding:
    limits, rows, verdicts = (16, 128, 1024), [], []
    for code in _ENDLESS:
        steps = []
        for t in limits:
            machine = TapeMachine(steps=t)
            own, simulated = (m.run(assemble(code), _INPUT) for m in (machine, Interpreter.of(machine)))
            verdicts.append((own.stop, simulated.stop, simulated.output) == ("time", "halted", own.output))
            steps.append(simulated.steps)
        verdicts += [count <= 34 * t + 200 for count, t in zip(steps, limits, strict=True)]
        rows.append((code, *steps))
    return Finding(
        all(verdicts),
        "The register machine simulates t steps of these tape programs in at most 34 t + 200 of its own.",
        Table.of(("program", *(f"t = {t}" for t in limits)), rows),
    )


def _least_space(interpreter: Interpreter, program: str) -> int:
    def suffices(space: int) -> bool:
        narrow = replace(interpreter, host=replace(interpreter.host, space=space))
        return narrow.run(program, _INPUT).stop == "halted"

    return bisect_left(range(interpreter.host.space), True, key=suffices)


@check(Kind.COMPUTATION)
def simulation_space_is_linear() -> Finding:
    program, rows, verdicts = assemble(_FILLS_THE_TAPE), [], []
    for s in (8, 32, 128):
        machine = TapeMachine(steps=16 * s, cells=s)
        interpreter, own = Interpreter.of(machine), machine.run(program, _INPUT)
        space = _least_space(interpreter, program)
        verdicts.append(own.stop == "space" and interpreter.run(program, _INPUT).output == own.output)
        verdicts.append(space <= s + len(program) + 2 * machine.steps.bit_length())
        rows.append((s, machine.steps, space))
    return Finding(
        all(verdicts),
        f"The program {_FILLS_THE_TAPE} fills all s cells. The register machine needs at most s bits for the "
        f"tape, {len(program)} for the program, and twice the digits of t for its counters.",
        Table.of(("cells s", "time limit t", "least bits that suffice"), rows),
    )


@check(Kind.COMPUTATION)
def interpreter_matches_the_network() -> Finding:
    rng, draws, rows, verdicts = random.Random(0), 6, [], []
    for hidden, bits in (((), 8), ((3,), 4), ((3,), 8), ((3,), 12), ((2, 2), 12)):
        network = ReluNetwork(2, hidden)
        interpreter, ratios, steps = NetworkInterpreter(network, bits), [], 0
        for _ in range(draws):
            weights = [Fraction(rng.randint(-1400, 1998), 999) for _ in range(network.size)]
            x = [Fraction(rng.randint(0, 999), 999) for _ in range(network.inputs)]
            run = interpreter.run(interpreter.tail(weights), interpreter.encode(x))
            true, steps = network.probability(weights, x), max(steps, run.steps)
            ratios += [true / run.probability, (1 - true) / (1 - run.probability)]
            verdicts.append(
                run.stop == "halted" and run.bits_read == len(interpreter.prefix) + interpreter.tail_bits
            )
        error = math.log2(max(ratios))
        verdicts.append(error <= interpreter.error)
        shape = "-".join(map(str, (network.inputs, *hidden, 1)))
        sizes = (len(interpreter.prefix), interpreter.tail_bits, steps)
        rows.append(
            (shape, bits, *(f"{n:,}" for n in sizes), f"{error:.2g}", f"{float(interpreter.error):.2g}")
        )
    return Finding(
        all(verdicts),
        "A fixed-point evaluator in the register machine's code reads a ReLU network's weights from the "
        f"program's tail. On {draws} random weights and inputs a row, it halts there and keeps within its "
        "stated error ε̃, in bits.",
        Table.of(
            ("layers", "bits per weight", "interpreter K", "tail B", "steps", "largest error", "ε̃"), rows
        ),
    )
