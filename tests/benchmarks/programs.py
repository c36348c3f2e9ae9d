"""Times the count of all programs against running each one: python tests/benchmarks/programs.py [BITS]"""

import json
import os
import subprocess
import sys
import time
from random import Random

from regretproof.inductors.programs import Census, Interpreter, TapeMachine, assemble

BITS = int(sys.argv[1]) if len(sys.argv) > 1 else 32
MACHINE = TapeMachine(steps=64, cells=16)


def distinct_inputs(count, longest):
    random, inputs = Random(2024), set()
    while len(inputs) < count:
        inputs.add("".join(random.choices("01", k=random.randint(1, longest))))
    return sorted(inputs)


def cpu_seconds(job):
    started = time.process_time()
    job()
    return time.process_time() - started


def whole_command(bits, inputs, noise=0.0):
    random = Random(7)
    data = "".join(f"{x},{(x.count('1') + (random.random() < noise)) % 2}\n" for x in inputs)
    command = [sys.executable, "-m", "regretproof", "run", "programs", "-", "--bits", str(bits), "--json"]
    before = os.times()
    result = json.loads(
        subprocess.run(command, input=data, capture_output=True, text=True, check=True).stdout
    )
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(
        f"command, T = {bits}, {len(inputs):,} rows: {after.elapsed - before.elapsed:.2f} s wall, "
        f"{cpu:.2f} s CPU, "
        f"{result['peak_memory_bytes'] / 2**20:.0f} MiB, {result['behaviours']:,} behaviours"
    )


def main():
    inputs = distinct_inputs(16, 7)
    Census(inputs, 24, MACHINE)  # compiles
    random = Random(0)
    sample = [f"{random.getrandbits(BITS):0{BITS}b}" for _ in range(20_000)]
    plain = len(sample) / cpu_seconds(lambda: [MACHINE.run(program, x) for program in sample for x in inputs])
    seconds = cpu_seconds(lambda: Census(inputs, BITS, MACHINE, threads=1))
    print(f"plain Python, on a sample: {plain:,.0f} programs a CPU second")
    print(
        f"engine, one thread, T = {BITS}: {seconds:.2f} s CPU, {2**BITS / seconds / plain:,.0f} times as fast"
    )
    for bits in (12, 24, BITS):
        whole_command(bits, inputs)
    whole_command(24, distinct_inputs(1000, 14))
    for rows in (10**5, 10**6):
        whole_command(24, random.choices(distinct_inputs(200, 7), k=rows), noise=0.1)

    interpreter, parity = Interpreter.of(MACHINE), assemble("[>^>].]")
    steps = [sum(machine.run(parity, x).steps for x in inputs) for machine in (interpreter, MACHINE)]
    print(
        f"interpreter: {len(interpreter.prefix)} bits; parity takes {steps[0] / steps[1]:.1f} times the steps"
    )


if __name__ == "__main__":
    main()
