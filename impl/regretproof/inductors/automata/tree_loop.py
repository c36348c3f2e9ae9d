"""Runs the lazy tree over the symbols, a block of leaves at a time.

A block fits the processor's cache. The blocks that wait form a stack, so that memory stays small however
large the tree is.
"""

from math import exp
from typing import NamedTuple

from regretproof.inductors.automata.leaves import (
    ACTIVE,
    COUNTS,
    NEGLIGIBLE,
    OVERRUN,
    SET,
    USED,
    WORD,
    Layout,
    branch,
    drop,
    find_leads,
    look_up,
    move,
    read,
    read_and_move,
    survey,
    vote_on_many,
    vote_on_two,
)
from regretproof.inductors.buffers import Buffer, borrowed

PEEK = -1  # in place of a symbol: count the votes and do not move
NEVER = 1 << 60
RANKS = 64  # a leaf's rank is `mistakes * RANKS + states in use`; the lower the better
PASS_COST = 16  # what a round costs a block besides its leaves, in leaves

FIRST, TIME, SCALE, AGE, FRAME = range(5)  # a block on the stack; its weights are in units of reward^-SCALE
DEPTH, END, WORK, COST, BLOCKS, SURVIVORS, RANK, STATUS = range(8)
FINISHED, OUT_OF_BUDGET, OUT_OF_ROOM, OVERFLOWED, PAUSED = range(5)


class Arena(NamedTuple):
    words: Buffer
    weight: Buffer  # in a race, minus the leaf's least mistakes
    frames: Buffer
    status: Buffer
    best: Buffer  # the column of the best leaf that reached the end
    # Scratch, with an entry for each leaf of the running block:
    outcome: Buffer
    spare: Buffer
    values: Buffer


class Ballot(NamedTuple):
    """A vote. A mistake divides a weight by the reward, so that weights never grow."""

    by_lead: Buffer  # the share of one of two symbols in a state; a lead of 0 is in the middle
    powers: Buffer  # reward^-k
    log_reward: float
    log_floor: float  # leaves lighter than exp(log_floor) are pruned
    by_used: Buffer  # the two factors of `prior`
    by_set: Buffer
    epoch: int  # rounds until a block's weights are computed afresh from its counts
    votes: Buffer  # votes[t * alphabet + a], in units of reward^-scales[t]
    scales: Buffer
    dropped: Buffer  # the weight pruned after each round, in units of exp(log_floor)
    tally: Buffer  # scratch: one block's votes


class Race(NamedTuple):
    """A search for the leaf with the fewest mistakes."""

    by_lead: Buffer  # 1 for a negative lead: then the state's best prediction gains no hit
    allowed: Buffer  # a leaf with more mistakes than allowed[t] after t symbols is dropped
    closed: bool  # whether the leaf must end in its start state


def borrowed_arena(arena: Arena) -> Arena:
    return Arena(
        borrowed(arena.words),
        borrowed(arena.weight),
        borrowed(arena.frames),
        borrowed(arena.status),
        borrowed(arena.best),
        borrowed(arena.outcome),
        borrowed(arena.spare),
        borrowed(arena.values),
    )


def prior(words: Buffer, leaf: int, ballot: Ballot) -> float:
    """The part of the pool that has the leaf's transitions and any one choice of predictions."""
    used, defined = words[USED][leaf & WORD] & WORD, words[SET][leaf & WORD] & WORD
    return float(ballot.by_used[used] * ballot.by_set[defined])


def weigh(layout: Layout, words: Buffer, weight: Buffer, first: int, end: int, ballot: Ballot) -> int:
    """Compute the weights from the counts, so that rounding errors never pile up. Returns their scale."""
    scale = NEVER
    for leaf in range(first, end):
        scale = min(scale, survey(layout, words, leaf, None)[0])
    for leaf in range(first, end):
        mistakes, mass = survey(layout, words, leaf, ballot.powers)
        mass *= prior(words, leaf, ballot) * ballot.powers[mistakes - scale]
        # A negative weight marks a leaf that is under the floor, even where the floor underflows.
        under = -mistakes * ballot.log_reward < ballot.log_floor
        weight[leaf] = -1.0 if under else mass if mass > NEGLIGIBLE else 0.0
    return scale


def add_tally(ballot: Ballot, t: int, scale: int) -> None:
    """Add one block's votes to round t, in the larger of their two units."""
    votes, tally, gap = ballot.votes, ballot.tally, scale - ballot.scales[t]
    factor = exp(-abs(gap) * ballot.log_reward) if gap else 1.0
    for a in range(len(tally)):
        place = t * len(tally) + a
        votes[place] = votes[place] * factor + tally[a] if gap < 0 else votes[place] + tally[a] * factor
    if gap < 0:
        ballot.scales[t] = scale


def keep_best(
    layout: Layout, arena: Arena, first: int, end: int, least: float, closed: bool, ballot: Ballot | None
) -> None:
    """Look closely only at the leaves that weigh at least what one with the fewest mistakes so far would."""
    words, weight, status = arena.words, arena.weight, arena.status
    for leaf in range(first, end):
        enough = least if ballot is None else least * prior(words, leaf, ballot) * 0.999 - NEGLIGIBLE
        if weight[leaf & WORD] >= enough and not (closed and words[ACTIVE][leaf]):
            rank = survey(layout, words, leaf, None)[0] * RANKS + words[USED][leaf]
            if rank < status[RANK]:
                status[RANK] = rank
                for row in range(len(words)):
                    arena.best[row] = words[row][leaf]


def explore(
    layout: Layout,
    arena: Arena,
    symbols: Buffer,
    pauses: Buffer,
    block: int,
    split: bool,
    budget: int,
    seen: Buffer | None,
    ballot: Ballot | None,
    race: Race | None,
) -> int:
    """Run the blocks on the stack to the end of the symbols, or say why it stopped; a new call goes on.

    It pauses whenever a block has read t symbols and `pauses[t]` is set. `seen` is scratch for the counts of
    each symbol, and None selects the loop for two symbols and one group. Branches on None cost nothing: each
    combination is compiled apart.
    """
    arena, counts = borrowed_arena(arena), borrowed(seen)
    words, weight, frames, status, _, outcome, spare, values = arena
    alphabet, groups = layout.alphabet, layout.groups
    if ballot is not None:
        by_lead = ballot.by_lead
    if race is not None:
        by_lead = race.by_lead
    middle, affordable = len(by_lead) // 2, status[COST] + budget
    while status[DEPTH]:
        top = (status[DEPTH] - 1) * FRAME
        first, t, scale, end = frames[top + FIRST], frames[top + TIME], frames[top + SCALE], status[END]
        size, fewest = end - first, status[RANK] // RANKS
        if t == len(symbols) or not size:
            if ballot is not None:
                least = exp((scale - fewest) * ballot.log_reward) if scale < fewest else 1.0
                keep_best(layout, arena, first, end, least, race is not None, ballot)
            if race is not None:
                keep_best(layout, arena, first, end, -1.0 * fewest, race.closed, ballot)
            status[SURVIVORS] += size
            status[BLOCKS] += 1
            status[DEPTH] -= 1
            status[END] = first
            continue
        if status[COST] >= affordable:
            return OUT_OF_BUDGET
        if size > block and not split:
            return OVERFLOWED
        if top + 2 * FRAME > len(frames) or end + min(size, block) * layout.states + OVERRUN > len(weight):
            return OUT_OF_ROOM
        if size > block:
            for k in range(FRAME):
                frames[top + FRAME + k] = frames[top + k]
            frames[top + FRAME + FIRST] = end - block // 2
            status[DEPTH] += 1
            continue

        symbol, running, cut = symbols[t], weight[first:end], 0.0
        status[COST] += size + PASS_COST
        status[WORK] += size
        if seen is None:
            read_and_move(layout, words, symbol, first, end, middle, outcome)
        else:
            for a in range(alphabet):
                read(layout, words, COUNTS + a * groups, first, end, counts[a])
            find_leads(counts, max(symbol, 0), size, middle, spare, outcome)
            if ballot is not None and (alphabet != 2 or symbol == PEEK):
                vote_on_many(counts, spare, running, symbol, ballot.powers, values, ballot.tally)
            if symbol == PEEK:
                return PAUSED
            read(layout, words, COUNTS + (alphabet + symbol) * groups, first, end, spare)
            move(layout, words, symbol, first, end, spare, outcome)
        waiting = look_up(outcome, size, by_lead, values, spare)
        if ballot is not None:
            if alphabet == 2:
                ballot.tally[symbol], ballot.tally[1 - symbol] = vote_on_two(
                    values, running, ballot.powers[1]
                )
            add_tally(ballot, t, scale)
        if race is not None:
            for i in range(size):
                running[i] -= values[i]
            # Once a leaf has reached the end, only better ones are of interest.
            cut = -1.0 * (race.allowed[t + 1] + min(0, fewest - 1 - race.allowed[len(symbols)]))
        for k in range(waiting):
            if race is None or running[spare[k]] >= cut:
                end = branch(layout, words, weight, first + spare[k], end, symbol, race is None)
        if race is not None:
            end = drop(words, weight, first, end, cut)[0]
        if ballot is not None:
            frames[top + AGE] += 1
            if frames[top + AGE] >= ballot.epoch:
                scale = weigh(layout, words, weight, first, end, ballot)
                frames[top + SCALE], frames[top + AGE] = scale, 0
            if ballot.log_floor > -NEVER:
                cut = exp(min(ballot.log_floor + scale * ballot.log_reward, 50.0))
                end, lost = drop(words, weight, first, end, cut if cut > 1e-150 else 0.0)
                ballot.dropped[t] += lost
        frames[top + TIME], status[END] = t + 1, end
        if pauses[t + 1] and end > first:
            return PAUSED
    return FINISHED
