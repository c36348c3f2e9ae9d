"""The best K-state predictor for a sequence, and for a word repeated for ever (Macleod, Fig. 2)."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from regretproof.inductors.automata import tree_loop
from regretproof.inductors.automata.leaves import SET
from regretproof.inductors.automata.schedule import (
    HOPELESS,
    Leader,
    Supervision,
    check_cost,
    estimate,
    follow,
    walk_tree,
)
from regretproof.inductors.automata.tree_loop import Race
from regretproof.inductors.automata.walk import Block, Integers, as_symbols, leaf_predictor, plan_layout
from regretproof.inductors.long_jobs import Report
from regretproof.inductors.reference.predictor import Predictor, checked_pool

NARROW_BEAM, WIDE_BEAM = 64, 16384
BEAM_WORDS = 1 << 22
WORTH_PLANNING = 2e7  # leaf-rounds


def best_predictor(
    symbols: Sequence[int] | Integers,
    states: int,
    alphabet: int = 2,
    *,
    force: bool = False,
    report: Report | None = None,
) -> tuple[Predictor, int]:
    """A predictor with at most this many states and the fewest mistakes, and their number.

    Branch and bound: a leaf must still make at least the mistakes of the best predictor for the rest of the
    input. So the input's suffixes are solved first, shortest first, where that pays.
    """
    states, alphabet = checked_pool(states, alphabet)
    sequence, supervision = as_symbols(symbols, alphabet), Supervision(force, report)
    length = len(sequence)
    root = Block.root(plan_layout(states, alphabet, length), weight=0.0)
    ahead = np.zeros(length + 1, np.int64)
    guesses = {0: _beam(root, sequence, NARROW_BEAM)}
    rules = _rules(guesses[0].mistakes - 1 - ahead)
    work = estimate(root, sequence, rules).work
    if work > HOPELESS:
        supervision.check_time(root.layout, rules, work)
    if work > WORTH_PLANNING:
        # Long suffixes cost as much as the whole input, and a long input gains little from short ones.
        starts = range(length * 3 // 10, length, max(3, length // 25)) if length <= 4 * states**2 else ()
        width = min(WIDE_BEAM, BEAM_WORDS // (len(root.words) * states))
        guesses = {start: _beam(root, sequence[start:], width) for start in (*reversed(starts), 0)}
        for start in reversed(starts):
            ahead[: start + 1] = guesses[start].mistakes
        rules = _rules(guesses[0].mistakes - 1 - ahead)
        check_cost(root, sequence, lambda: rules, supervision, times=3 if starts else 1)
        ahead[:] = 0
    for start, leader in guesses.items():
        if leader.mistakes > ahead[start]:
            _race(root, sequence[start:], _rules(leader.mistakes - 1 - ahead[start:]), leader, supervision)
        ahead[: start + 1] = leader.mistakes
    return leaf_predictor(root.layout, leader.column), leader.mistakes


@dataclass(frozen=True)
class CurvePoint:
    """No predictor with this many states makes fewer `errors` a period in the long run than this one."""

    states: int
    errors: Fraction
    predictor: Predictor


def error_curve(
    word: Sequence[int] | Integers,
    max_states: int,
    alphabet: int = 2,
    *,
    force: bool = False,
    report: Report | None = None,
) -> list[CurvePoint]:
    """The least errors a period on the word repeated for ever, for 1 to `max_states` states."""
    max_states, alphabet = checked_pool(max_states, alphabet)
    given, supervision = as_symbols(word, alphabet), Supervision(force)
    plan_layout(max_states, alphabet, len(given))  # refuses a size past the limits before any work
    period = _shortest_period(given)
    guesses: list[CurvePoint] = []
    for states in range(1, min(max_states, len(period)) + 1):
        guesses.append(_guess_cycle(period, states, alphabet, guesses[-1:], supervision))
    curve: list[CurvePoint] = []
    for states in range(1, max_states + 1):
        known = min(curve[-1:] + guesses[states - 1 : states], key=lambda point: point.errors)
        point = CurvePoint(states, known.errors, known.predictor)
        for phase in range(len(period) if point.errors else 0):
            while point.errors and (better := _better_cycle(period, phase, point, alphabet, supervision)):
                point = better
            if report:
                report((states - 1) * len(period) + phase, max_states * len(period))
        curve.append(point)
    return [
        CurvePoint(point.states, point.errors * len(given) / len(period), point.predictor) for point in curve
    ]


def _shortest_period(word: Integers) -> Integers:
    text = "".join(map(chr, word.tolist()))
    return word[: (text + text).find(text, 1)]


def _guess_cycle(
    period: Integers, states: int, alphabet: int, earlier: list[CurvePoint], supervision: Supervision
) -> CurvePoint:
    """A good predictor, found quickly. Refuses if improving on it would take too long."""
    root = Block.root(plan_layout(states, alphabet, len(period)), weight=0.0)
    leader = _beam(root, period, NARROW_BEAM, closed=True)
    if leader.column.size:
        earlier = [
            *earlier,
            CurvePoint(states, Fraction(leader.mistakes), leaf_predictor(root.layout, leader.column)),
        ]
    guess = min(earlier, key=lambda point: point.errors)
    phases = range(0, len(period), max(1, len(period) // 4))
    rules = _rules(_below_rate(guess.errors, len(period), periods=1))
    for phase in phases:
        check_cost(root, np.roll(period, -phase), lambda: rules, supervision, times=len(period) / 2)
    return guess


def _better_cycle(
    period: Integers, phase: int, known: CurvePoint, alphabet: int, supervision: Supervision
) -> CurvePoint | None:
    """A predictor with fewer errors than the known one, whose cycle starts well at this phase of the word.

    On a periodic input a predictor falls into a cycle of at most K periods. By the cycle lemma the cycle has
    a point from which its errors never run ahead of their mean rate; call the state there the start state.
    """
    for periods in range(1, known.states + 1):
        symbols = np.tile(np.roll(period, -phase), periods)
        root, leader = Block.root(plan_layout(known.states, alphabet, len(symbols)), weight=0.0), Leader()
        rules = _rules(_below_rate(known.errors, len(period), periods), closed=True)
        if not _race(root, symbols, rules, leader, supervision):
            break
        if leader.column.size:
            found = leaf_predictor(root.layout, leader.column)
            for symbol in period[phase:].tolist():
                found.update(None, symbol)
            at_phase_zero = Predictor(found.transitions, found.predictions, start=found.active)
            return CurvePoint(known.states, Fraction(leader.mistakes, periods), at_phase_zero)
    return None


def _below_rate(errors: Fraction, length: int, periods: int) -> Integers:
    """For each time, the most mistakes that are fewer than `errors` in every `length` symbols."""
    return (errors.numerator * np.arange(periods * length + 1) - 1) // (errors.denominator * length)


def _rules(allowed: Integers, closed: bool = False) -> Race:
    leads = np.arange(-len(allowed), len(allowed) + 1)
    return Race((leads < 0).astype(np.float64), allowed, closed)


def _race(root: Block, symbols: Integers, rules: Race, leader: Leader, supervision: Supervision) -> bool:
    """Show the leader the leaves that keep within their allowance. True if any did, closed or not."""
    survived = False
    for walk in walk_tree(root, symbols, lambda: rules, supervision):
        leader.consider(walk)
        survived |= bool(walk.status[tree_loop.SURVIVORS])
    return survived


def _beam(root: Block, symbols: Integers, width: int, closed: bool = False) -> Leader:
    """A good leaf, found by following only those with few mistakes and few transitions used up."""

    def most_promising(block: Block) -> Block:
        return block[np.argpartition(block.words[SET] / 2 - block.weight, width // 2)[: width // 2]]

    leader, unlimited = Leader(), _rules(np.full(len(symbols) + 1, len(symbols)), closed)
    leader.consider(follow(root, symbols, unlimited, most_promising, width))
    return leader
