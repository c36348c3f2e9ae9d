"""Weighted majority over all K-state predictors, on a whole sequence at once."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.typing import NDArray

from regretproof.errors import InputError
from regretproof.inductors.arguments import Reward, exact_reward
from regretproof.inductors.automata import tree_loop
from regretproof.inductors.automata.ballot import (
    ballot_bytes,
    blank_ballot,
    contenders,
    rounding_error,
    with_room,
)
from regretproof.inductors.automata.schedule import (
    HOPELESS,
    SMALL_SAMPLE,
    Leader,
    Supervision,
    estimate,
    follow,
    walk_tree,
)
from regretproof.inductors.automata.ties import Ties
from regretproof.inductors.automata.tree_loop import Ballot
from regretproof.inductors.automata.walk import (
    BLOCK,
    Block,
    Floats,
    Integers,
    as_symbols,
    leaf_predictor,
    plan_layout,
)
from regretproof.inductors.long_jobs import Report
from regretproof.inductors.reference.predictor import Predictor, checked_pool, pool_size

MIN_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class Vote:
    """`shares[t, a]` is symbol a's share of the weight before symbol t is read, to within `error`.

    Unless `pruned`, the predictions are exact and `best` is a best predictor of the pool. Otherwise `best` is
    the best that was not pruned, and the predictions are exact except in the `undecided` rounds.
    """

    shares: Floats
    error: float
    predictions: Integers
    mistakes: int
    best: Predictor
    best_mistakes: int
    pruned: bool
    undecided: tuple[int, ...]
    predictors: int  # in the pool
    reward: Fraction


def vote(
    symbols: Sequence[int] | Integers,
    states: int,
    reward: Reward = 2,
    alphabet: int = 2,
    *,
    tolerance: float = 0,
    force: bool = False,
    report: Report | None = None,
) -> Vote:
    """The vote of all predictors with this many states. A tie goes to the first symbol.

    A `tolerance` lets light predictors be pruned, as long as no share can be off by more than that. `force`
    lifts the limits on time and memory, and `report(done, total)` is told of progress.
    """
    (states, alphabet), reward = checked_pool(states, alphabet), exact_reward(reward)
    if tolerance != 0 and not MIN_TOLERANCE <= tolerance < 1:
        raise InputError(f"the tolerance must be 0, or from {MIN_TOLERANCE:g} to under 1, not {tolerance}")
    advice = f"use fewer states, try a {'larger ' if tolerance else ''}tolerance"
    sequence, supervision = as_symbols(symbols, alphabet), Supervision(force, report, advice)
    root = Block.root(plan_layout(states, alphabet, len(sequence)), weight=1.0)
    supervision.check_memory(6 * ballot_bytes(root.layout, len(sequence)))
    ballot = blank_ballot(root.layout, reward, len(sequence))
    if tolerance:
        ballot = ballot._replace(log_floor=_choose_floor(root, sequence, ballot, tolerance, supervision))
    count = _count(root, sequence, ballot, supervision)
    while count.error.max() > tolerance and count.pruned.any():
        ballot = ballot._replace(log_floor=ballot.log_floor - 1 - 2 * math.log(count.error.max() / tolerance))
        count = _count(root, sequence, ballot, supervision)

    possible = contenders(count.shares, count.error)
    close, predictions = possible.sum(axis=1) > 1, count.shares.argmax(axis=1)
    possible &= (close & ~count.pruned)[:, None]
    ties = Ties(root, sequence, ballot._replace(log_floor=-math.inf), possible)
    ties.check_cost(count.work / len(sequence), supervision)
    ties.settle(reward, predictions, report)
    return Vote(
        shares=count.shares,
        error=float(count.error.max()),
        predictions=predictions,
        mistakes=int((predictions != sequence).sum()),
        best=leaf_predictor(root.layout, count.leader.column),
        best_mistakes=count.leader.mistakes,
        pruned=bool(count.pruned.any()),
        undecided=tuple(np.flatnonzero(close & count.pruned).tolist()),
        predictors=pool_size(states, alphabet),
        reward=reward,
    )


@dataclass(frozen=True)
class _Count:
    shares: Floats
    error: Floats
    pruned: NDArray[np.bool_]  # whether any weight is missing in each round
    leader: Leader
    work: int


def _count(root: Block, symbols: Integers, ballot: Ballot, supervision: Supervision) -> _Count:
    rounds, leader = len(symbols), Leader()
    votes, scales, dropped = (
        np.zeros((rounds, root.layout.alphabet)),
        np.full(rounds, tree_loop.NEVER),
        np.zeros(rounds),
    )
    blocks = work = 0
    with np.errstate(under="ignore", over="ignore", divide="ignore"):
        for walk in walk_tree(root, symbols, partial(with_room, ballot, rounds), supervision):
            part = walk.rules
            assert isinstance(part, Ballot)
            common = np.minimum(scales, part.scales)
            votes *= np.exp((common - scales) * ballot.log_reward)[:, None]
            votes += (
                part.votes.reshape(votes.shape) * np.exp((common - part.scales) * ballot.log_reward)[:, None]
            )
            scales = common
            dropped[1:] += part.dropped[:-1]
            blocks, work = blocks + int(walk.status[tree_loop.BLOCKS]), work + walk.work
            leader.consider(walk)
        totals, dropped = votes.sum(axis=1), dropped.cumsum()
        error = rounding_error(root.layout, totals, BLOCK + 2 * blocks, work)
        if dropped[-1]:
            # Weights never grow, so the pruned predictors weigh at most what they did when they were pruned.
            log_odds = np.log(dropped) + ballot.log_floor + scales * ballot.log_reward - np.log(totals)
            error += 1.001 / (1 + np.exp(-log_odds))
    if not leader.column.size:
        error[-1], dropped[-1] = 1, 1
    return _Count(
        votes / np.where(totals > 0, totals, 1)[:, None], np.minimum(error, 1), dropped > 0, leader, work
    )


def _choose_floor(
    root: Block, symbols: Integers, ballot: Ballot, tolerance: float, supervision: Supervision
) -> float:
    """The highest floor at which a sample of the tree loses well under the tolerance, if that saves work."""
    rounds, chance = len(symbols), random.Random(0)

    def resample(block: Block) -> Block:
        # A leaf that survives against the odds carries the weight of those that did not.
        unit = block.weight.sum() / (BLOCK // 2)
        kept = np.diff(np.floor(block.weight.cumsum() / unit + chance.random()), prepend=0) > 0
        return replace(block[kept], weight=np.maximum(block.weight[kept], unit))

    size = max(SMALL_SAMPLE, min(BLOCK, 10**7 // rounds))
    pilot = with_room(ballot, rounds)
    follow(root, symbols, pilot, resample)
    log_total = (
        math.log(pilot.votes[-root.layout.alphabet :].sum()) - int(pilot.scales[-1]) * ballot.log_reward
    )
    log_affordable = log_total + math.log(tolerance / 4)
    whole = estimate(root, symbols, with_room(ballot, rounds), size).work
    log_floor = log_affordable
    while True:
        rules = with_room(ballot._replace(log_floor=log_floor), rounds)
        sample = estimate(root, symbols, rules, size)
        supervision.check_time(root.layout, rules, sample.work)
        if sample.work > whole / 2 or sample.work > HOPELESS:
            return -math.inf
        excess = math.log(max(sample.dropped, 1)) + log_floor - log_affordable
        if excess <= 0:
            return log_floor
        log_floor -= max(excess, 0.5)
