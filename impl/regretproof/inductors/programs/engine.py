"""Shares the programs among threads, each with tables of a fixed size, and adds up their counts."""

from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np

from regretproof.inductors.lazy_jit import compiled
from regretproof.inductors.long_jobs import CORES, Report
from regretproof.inductors.programs import diagram_loop
from regretproof.inductors.programs.behaviours import Behaviours, InputTree, harvest, merge
from regretproof.inductors.programs.machine import TapeMachine


@dataclass(frozen=True)
class Plan:
    """How to do a count. No choice here changes the result."""

    compiled: bool
    threads: int
    prefix_bits: int  # a task is all programs with one prefix
    node_bits: int  # the tables have 2^node_bits and 2^memo_bits slots
    memo_bits: int

    @classmethod
    def sized(cls, bits: int, *, compiled: bool, threads: int | None) -> "Plan":
        prefix_bits = min(20, max(0, bits - 21))
        threads = min(threads or CORES, 1 << prefix_bits)
        return cls(compiled, threads, prefix_bits, min(23, 4 + bits * 3 // 5), min(19, max(4, bits - 12)))


@dataclass(frozen=True)
class Problem:
    machine: TapeMachine
    bits: int
    tree: InputTree
    unbounded: bool


def _empty_job(problem: Problem, plan: Plan, node_bits: int) -> diagram_loop.Job:
    machine, tree = problem.machine, problem.tree
    words = -(-machine.cells // diagram_loop.WORD_CELLS)
    groups = [
        (start * words, differs_at, tree.halves.get(group, 0))
        for group, ((start, _), differs_at) in enumerate(zip(tree.spans, tree.differs_at, strict=True))
    ]
    tapes = b"".join(tape.to_bytes(words * diagram_loop.WORD_CELLS // 8, "little") for tape in tree.tapes)
    slots, entries = 1 << node_bits, 1 << max(0, plan.memo_bits - (words // 16).bit_length())
    nodes = np.zeros(3 * slots, np.int32)
    nodes[:2] = diagram_loop.CHUNK, slots * 5 // 8
    width, depth = diagram_loop.TAPE + words, problem.bits + min(len(tree.inputs), machine.cells) + 2
    arrays: dict[str, Any] = {
        "groups": np.array(groups, np.int64).ravel(),
        "tapes": np.frombuffer(tapes, "<u4").astype(np.int64),
        "nodes": nodes,
        "memo": np.zeros(entries * (width + 1), np.int64),
        "joins": np.zeros(entries * 4, np.int64),
        "states": np.zeros(depth * width, np.int64),
        "records": np.zeros(depth * diagram_loop.RECORD, np.int64),
        "pending": np.zeros(5 * diagram_loop.OUTPUT, np.int64),
        "marked": np.zeros(words, np.int64),
    }
    # Plain Python reads a memoryview faster than an array, and gets integers that cannot overflow.
    views = {name: array if plan.compiled else array.data for name, array in arrays.items()}
    limits = (problem.bits, machine.steps, machine.cells, words, problem.unbounded, slots - 1, entries - 1)
    return diagram_loop.Job(*limits, **views)


def count_behaviours(problem: Problem, plan: Plan, report: Report | None = None) -> Behaviours:
    explore = compiled(diagram_loop.explore, inline=True) if plan.compiled else diagram_loop.explore
    tasks = 1 << plan.prefix_bits
    waiting = list(range(tasks))
    found: list[Behaviours] = []
    lock = Lock()

    def collect(job: diagram_loop.Job, finished: list[tuple[int, int]]) -> None:
        if finished:
            more = harvest(
                np.asarray(job.nodes), np.array(finished), plan.prefix_bits, problem.bits, problem.tree
            )
            finished.clear()
            with lock:
                found[:] = [merge([*found, more], problem.tree)]

    def work() -> None:
        node_bits, finished = plan.node_bits, list[tuple[int, int]]()
        job = _empty_job(problem, plan, node_bits)
        while True:
            try:
                prefix = waiting.pop() << problem.bits - plan.prefix_bits
            except IndexError:
                return collect(job, finished)
            edge = explore(job, prefix, plan.prefix_bits)
            # A full table is emptied, which costs only some sharing. It grows if one task alone filled it.
            while job.nodes[1] == 0:
                node_bits += 0 if finished else 2
                collect(job, finished)
                job = _empty_job(problem, plan, node_bits)
                edge = explore(job, prefix, plan.prefix_bits)
            finished.append((prefix, edge))
            if report:
                report(tasks - len(waiting), tasks)

    with ThreadPoolExecutor(plan.threads) as pool:
        try:
            for future in wait([pool.submit(work) for _ in range(plan.threads)], None, FIRST_EXCEPTION).done:
                future.result()
        finally:
            waiting.clear()  # so that an interrupt or an error stops every thread
    return found[0]
