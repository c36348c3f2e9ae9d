"""What a count of all programs will cost, so that a hopeless one is refused before it starts."""

from regretproof.errors import InputError
from regretproof.inductors.arguments import whole
from regretproof.inductors.lazy_jit import is_loaded
from regretproof.inductors.programs import diagram_loop
from regretproof.inductors.programs.engine import Plan
from regretproof.inductors.programs.machine import TapeMachine

MAX_BITS = 60  # a program must fit in a machine word
MAX_STEPS, MAX_CELLS, MAX_THREADS = 10**9, 10**6, 1024
PATIENT_SECONDS, PATIENT_BYTES = 3600, 4 * 2**30
# Plain Python is about 100 times slower, but below this it finishes before numba would have loaded.
COMPILE_ABOVE_SECONDS = 0.004


def plan_within_limits(
    machine: TapeMachine,
    bits: int,
    inputs: int,
    rows: int,
    *,
    unbounded: bool,
    threads: int | None,
    force: bool,
) -> Plan:
    bits = whole("a program's bits", bits, 0, MAX_BITS)
    whole("steps", machine.steps, 0, MAX_STEPS)
    whole("cells", machine.cells, 1, MAX_CELLS)
    threads = None if threads is None else whole("threads", threads, 1, MAX_THREADS)
    # A fit to measured runs, good to a factor of about three.
    groups = 1 + 0.7 * inputs**0.5 + 0.08 * inputs
    search = 0.14 * 1.9 ** (bits - 27) * groups * (1 + machine.steps / 1500 + machine.cells / 100)
    compiled = search > COMPILE_ABOVE_SECONDS or is_loaded(diagram_loop.explore)
    plan = Plan.sized(bits, compiled=compiled, threads=threads)
    behaviours, outputs = 12_000 * 1.68 ** (bits - 27), 250 * inputs * 1.52 ** (bits - 27)
    tables = plan.threads * (12 * 2**plan.node_bits + 200 * 2**plan.memo_bits + inputs * machine.cells / 2)
    seconds = search / plan.threads + (1.5e-6 if unbounded else 3e-8) * rows * behaviours
    memory = tables + behaviours * (600 + 2 * inputs) + outputs * (2 * machine.steps + 1000)
    if not force and (seconds > PATIENT_SECONDS or memory > PATIENT_BYTES):
        raise InputError(
            f"all {bits}-bit programs on {inputs:,} distinct inputs would take about {seconds / 3600:,.1f} "
            f"hours and {memory / 2**30:,.1f} GiB. Use fewer bits, steps or inputs, or pass --force "
            "(in Python, force=True)"
        )
    return plan
