"""Estimates a tree's work from a sample, refuses what is too large, and runs the rest on every core."""

import math
import random
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from threading import Event

import numpy as np

from regretproof.errors import InputError
from regretproof.inductors.automata import tree_loop
from regretproof.inductors.automata.ballot import ballot_bytes
from regretproof.inductors.automata.leaves import SET, USED, Layout
from regretproof.inductors.automata.tree_loop import Ballot, Race
from regretproof.inductors.automata.walk import BLOCK, Block, Floats, Integers, Walk
from regretproof.inductors.long_jobs import CORES, Report

MAX_SECONDS = 20 * 60
MAX_BYTES = 4 * 2**30
SMALL_SAMPLE, LARGE_SAMPLE = 192, 8192
HOPELESS = 1e24  # leaf-rounds past which an estimate stops counting


@dataclass(frozen=True)
class Supervision:
    """`force` lifts the limits on time and memory. `report(done, total)` is told of progress."""

    force: bool = False
    report: Report | None = None
    advice: str = "use fewer states"

    def check_time(self, layout: Layout, rules: Ballot | Race, work: float) -> None:
        # Nanoseconds a leaf-round, as measured on one core of a 3 GHz machine.
        fused = (layout.alphabet, layout.groups) == (2, 1)
        cost = 1.8 if fused else 1 + layout.alphabet * (1.2 + 0.6 * layout.groups)
        if isinstance(rules, Race):
            cost += 4
        elif rules.log_floor > -math.inf:
            cost += 1
        seconds = work * cost * 1e-9 / CORES
        if seconds > MAX_SECONDS and not self.force:
            hedge = "over" if work > HOPELESS else "about"
            raise InputError(
                f"{layout.states} states on this data would take {hedge} {_duration(seconds)}; "
                f"{self.advice}, or pass --force to run it anyway"
            )

    def check_memory(self, size: float) -> None:
        if size > MAX_BYTES and not self.force:
            raise InputError(
                f"this would take about {size / 2**30:,.0f} GiB of memory; "
                "use fewer states or symbols, or pass --force to run it anyway"
            )


def _duration(seconds: float) -> str:
    for unit, length in (("years", 365 * 86400), ("days", 86400), ("hours", 3600)):
        if seconds >= 2 * length:
            return f"{float(f'{seconds / length:.2g}'):,g} {unit}"
    return f"{seconds / 60:.0f} minutes"


@dataclass(frozen=True)
class Estimate:
    work: float  # leaf-rounds
    dropped: float  # by a ballot, in units of its floor


def estimate(start: Block, symbols: Integers, rules: Ballot | Race, sample: int = SMALL_SAMPLE) -> Estimate:
    """Knuth's estimate of a tree's size: follow a random sample of leaves, each standing for many."""
    chance, is_race = random.Random(0), isinstance(rules, Race)
    # One more row, which children inherit like the others, holds how many leaves each one stands for.
    start = replace(start, words=np.vstack([start.words, np.ones(len(start)).view(np.int64)]))
    pauses = np.zeros(len(symbols) + 1, np.bool_)
    pauses[:: -1 - len(symbols) // (128 if is_race else 4)] = True  # to follow the mean as it drifts
    walk = Walk(start, symbols, rules, limit=sample, split=False, pauses=pauses)
    work, dropped, mean, done = 0.0, 0.0, 1.0, 0
    while True:
        reason = walk.run(expected=0 if is_race else sample * (len(symbols) - walk.field(tree_loop.TIME)))
        block = start[:0] if reason == tree_loop.FINISHED else walk.top()
        stands_for = block.words[-1].view(np.float64)
        before, mean = mean, float(stands_for.mean()) if len(block) else mean
        work, done = work + math.sqrt(before * mean) * (walk.work - done), walk.work
        if isinstance(rules, Ballot):
            dropped += mean * rules.dropped.sum()
            rules.dropped[:] = 0
        if reason == tree_loop.FINISHED or work > HOPELESS:
            return Estimate(work, dropped)
        if reason == tree_loop.OVERFLOWED:
            promise = stands_for * _promise(block, rules)
            odds = np.minimum(1, promise * (sample * 3 / 8 / promise.sum()))
            kept = np.frombuffer(chance.randbytes(4 * len(block)), np.uint32) < odds * 2**32
            stands_for /= odds
            mean = float(stands_for[kept].sum() / max(1, kept.sum()))
            walk.restart(block[kept])


def _promise(block: Block, rules: Ballot | Race) -> Floats:
    """Roughly in proportion to the size of each leaf's subtree. Sampling by it lowers the variance."""
    if isinstance(rules, Race):
        return np.asarray(3 ** (block.weight - block.weight.max()).clip(-30))
    if rules.log_floor > -math.inf:
        return np.ones(len(block))  # the pruned weight is scaled by the mean, so all must stand for as many
    defined = block.words[SET]
    can_grow = defined < block.words[USED] * block.layout.alphabet
    return np.asarray(np.where(can_grow, 3.0 ** (defined.max() - defined).clip(max=30), 1))


def check_cost(
    start: Block,
    symbols: Integers,
    new_rules: Callable[[], Ballot | Race],
    supervision: Supervision,
    times: float = 1,
) -> float:
    """Estimate the work, and refuse if doing it this many times would take too long."""
    rules = new_rules()
    work = estimate(start, symbols, rules).work
    supervision.check_time(start.layout, rules, times * work)
    # A small sample tends to miss the rare leaves with large subtrees.
    sample = int(min(LARGE_SAMPLE, times * work / len(symbols) / 200))
    if sample > 4 * SMALL_SAMPLE:
        work = estimate(start, symbols, new_rules(), sample).work
        supervision.check_time(start.layout, rules, times * work)
    return work


def follow(
    start: Block, symbols: Integers, rules: Ballot | Race, thin: Callable[[Block], Block], limit: int = BLOCK
) -> Walk:
    """A beam search: whenever the leaves outgrow a block, go on with those that `thin` keeps."""
    walk = Walk(start, symbols, rules, limit=limit, split=False)
    while walk.run() != tree_loop.FINISHED:
        walk.restart(thin(walk.top()))
    return walk


def walk_tree(
    root: Block, symbols: Integers, new_rules: Callable[[], Ballot | Race], supervision: Supervision
) -> Iterator[Walk]:
    """Walks that together cover the tree, each with rules of its own, in the same order every time."""
    trunk = Walk(root, symbols, new_rules(), limit=BLOCK // 2, split=False)
    if _run_trunk(trunk, supervision) == tree_loop.FINISHED:
        yield trunk
        return
    start, rounds = trunk.top(), len(symbols) - trunk.top().time
    work = check_cost(start, symbols, new_rules, supervision)
    yield trunk
    # A task should outlast a thread's start, and have enough leaves to fill a block.
    tasks = max(1, int(min(work / 1e6, work / rounds / 512, 16 * CORES + work / 1e9, len(start))))
    yield from _run_tasks([start[k::tasks] for k in range(tasks)], symbols, new_rules, work, supervision)


def _run_trunk(trunk: Walk, supervision: Supervision) -> int:
    """A small tree is all trunk."""
    rounds, shrinks = len(trunk.symbols), isinstance(trunk.rules, Race) or trunk.rules.log_floor > -math.inf
    while True:
        block = trunk.top()
        reason = trunk.advance((tree_loop.PASS_COST + (0 if shrinks else len(block))) * (rounds - block.time))
        if reason != tree_loop.OUT_OF_BUDGET:
            return reason
        if supervision.report:
            supervision.report(block.time, rounds)


def _run_tasks(
    starts: list[Block],
    symbols: Integers,
    new_rules: Callable[[], Ballot | Race],
    work: float,
    supervision: Supervision,
) -> Iterator[Walk]:
    stop, waiting, rank, done = Event(), deque(starts), tree_loop.NEVER, 0
    running: deque[tuple[Walk, Future[None]]] = deque()
    at_once = max(1, min(2 * CORES, MAX_BYTES // 2 // ballot_bytes(starts[0].layout, len(symbols))))

    def run(walk: Walk) -> None:
        while not stop.is_set() and walk.advance(work - done - walk.work) == tree_loop.OUT_OF_BUDGET:
            pass

    with ThreadPoolExecutor(CORES) as pool:
        try:
            while waiting or running:
                # A task knows the best leaf of those a fixed distance before it, whatever the timing.
                while waiting and len(running) < at_once:
                    walk = Walk(waiting.popleft(), symbols, new_rules(), rank=rank)
                    running.append((walk, pool.submit(run, walk)))
                while wait([running[0][1]], timeout=0.1).not_done:
                    if supervision.report:
                        so_far = done + sum(walk.work for walk, _ in running)
                        share_done = 1 - (len(waiting) + len(running)) / len(starts)
                        total = done / share_done if share_done > 0.2 else work
                        supervision.report(so_far, max(total, 1.01 * so_far))
                walk, future = running.popleft()
                future.result()
                rank, done = min(rank, int(walk.status[tree_loop.RANK])), done + walk.work
                yield walk
        finally:
            stop.set()


class Leader:
    """The best leaf of the walks shown to it; of equals, the first."""

    def __init__(self) -> None:
        self.rank, self.column = tree_loop.NEVER, np.zeros(0, np.int64)

    def consider(self, walk: Walk) -> None:
        if walk.status[tree_loop.RANK] < self.rank:
            self.rank, self.column = int(walk.status[tree_loop.RANK]), walk.best

    @property
    def mistakes(self) -> int:
        return self.rank // tree_loop.RANKS
