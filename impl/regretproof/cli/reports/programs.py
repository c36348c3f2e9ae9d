"""Everything that `run programs` reports, as the JSON object of docs/programs.md."""

import sys
import time
from dataclasses import replace
from math import log2
from pathlib import Path
from typing import Any

from regretproof.cli.display import progress
from regretproof.inductors.programs.census import Behaviour, Census
from regretproof.inductors.programs.cost import plan_within_limits
from regretproof.inductors.programs.examples import Example
from regretproof.inductors.programs.induction import Candidate, Induction, induce
from regretproof.inductors.programs.interpreter import Interpreter
from regretproof.inductors.programs.listing import pseudocode, source
from regretproof.inductors.programs.machine import TapeMachine
from regretproof.inductors.programs.unbounded import unbounded_predictions
from regretproof.stated import bound

Json = dict[str, Any]

WIDENINGS = (1, 2, 4)  # of the limits, for `unbounded`


def summarise(
    examples: list[Example],
    bits: int,
    steps: int | None,
    cells: int | None,
    *,
    top: int,
    unbounded: bool,
    interpret: bool,
    threads: int | None,
    force: bool,
) -> Json:
    started, inputs = time.perf_counter(), {x for x, _ in examples}
    machine = TapeMachine.fitting(inputs, steps, cells)
    wider = [replace(machine, steps=k * machine.steps, cells=k * machine.cells) for k in WIDENINGS]
    effort: Json = {"threads": threads, "force": force}
    if unbounded:  # refuses the dearest part before any work
        plan_within_limits(wider[-1], bits, len(inputs), len(examples), unbounded=True, **effort)
    with progress("Counting programs") as report:
        run = induce(examples, bits, machine, top=top, report=report, **effort)
    result = _describe_run(examples, run)
    for limits in wider if unbounded else ():
        with progress(f"Bounding with {limits.steps} steps") as report:
            ranges = unbounded_predictions(examples, bits, limits, report=report, **effort)
        level = {"steps": limits.steps, "cells": limits.cells, "predictions": ranges}
        result.setdefault("unbounded", []).append(level)
    if interpret:
        result["second_machine"] = run.comparator and _second_machine(run.comparator, run.census)
    return result | {"seconds": time.perf_counter() - started, "peak_memory_bytes": _peak_memory()}


def _describe_run(examples: list[Example], run: Induction) -> Json:
    census, best, bounds = run.census, run.comparator, None
    if best and best.behaviour.complexity is not None:
        # The theorem bounds the regret, so one evaluation serves every row.
        regret = bound("program_mixture_bound", C=best.behaviour.complexity, comparator_loss=0)
        bounds = [loss + regret for loss in run.comparator_losses]
    # A tie goes to label 0.
    hits = [
        (p > 0.5) == (y == 1) for p, (_, y) in zip(run.predictions, examples, strict=True) if y is not None
    ]
    return {
        "bits": census.bits,
        "steps": census.machine.steps,
        "cells": census.machine.cells,
        "behaviours": len(census.counts),
        "inputs": [x for x, _ in examples],
        "labels": [label for _, label in examples],
        "predictions": run.predictions,
        "losses": run.losses,
        "bounds": bounds,
        "loss": run.losses[-1],
        "bound": bounds and bounds[-1],
        "accuracy": hits.count(True) / len(hits) if hits else None,
        "guessing": len(hits),
        "vacuous": not bounds or bounds[-1] >= len(hits),
        "comparator": best and _describe(best.behaviour, census) | {"loss": best.loss},
        "likeliest": [
            _describe(each.behaviour, census) | {"loss": each.loss, "posterior": each.posterior}
            for each in run.likeliest
        ],
        "exact_fit": run.exact_fit and _describe(run.exact_fit, census),
    }


def _describe(behaviour: Behaviour, census: Census) -> Json:
    text = source(census.machine, behaviour.program, census.inputs)
    return {
        "program": behaviour.program,
        "code": text,
        "pseudocode": pseudocode(text),
        "complexity": behaviour.complexity,
        "prior_mass": str(behaviour.prior_mass),
        "prior_bits": log2(1 / behaviour.prior_mass),
    }


def _second_machine(comparator: Candidate, census: Census) -> Json:
    interpreter, program = Interpreter.of(census.machine), comparator.behaviour.program
    pairs = [(census.machine.run(program, x), interpreter.run(program, x)) for x in census.inputs]
    direct_steps = sum(direct.steps for direct, _ in pairs)
    return {
        "prefix_bits": len(interpreter.prefix),
        "same_output": all(direct.output == hosted.output for direct, hosted in pairs),
        "slowdown": sum(hosted.steps for _, hosted in pairs) / max(1, direct_steps),
        "least_bits": len(interpreter.prefix) + len(program),
        "steps": interpreter.host.steps,
        "space": interpreter.host.space,
        "bound": bound(
            "bushnaq_1_3", C=len(program), K=len(interpreter.prefix), comparator_loss=comparator.loss
        ),
    }


def _peak_memory() -> int | None:
    # Linux's getrusage would count the memory of the process that started this one.
    if sys.platform == "linux":
        return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
