"""The leaves of the lazy tree, and the loops that run over a block of them.

A leaf stands for all predictors that agree, up to the names of states, on the transitions used so far. It
records where each of those leads and how often each state has read each symbol. It branches when it first
needs a transition.

A leaf is a column of 63-bit words, each with a bit field for several states. Reading the active state's
field is then a shift, which the processor does for several leaves at once.

The same text runs interpreted on small jobs and compiled on large ones.
"""

from typing import NamedTuple

from regretproof.inductors.buffers import Buffer

WORD = (1 << 63) - 1  # masking with this also tells the compiler that a number is not negative
OVERRUN = 4  # columns are copied this many at a time, so the arrays need that many to spare
NEGLIGIBLE = 1e-200  # a lighter leaf counts as 0 until it is weighed again, which avoids subnormal numbers

# The first rows of a column: where the active state's field starts, the states in use, the transitions set.
# Then come `groups` words of counts for each symbol, and as many of targets (0 if unset, else ACTIVE + 1).
ACTIVE, USED, SET, COUNTS = range(4)


class Layout(NamedTuple):
    states: int
    alphabet: int
    bits: int  # of one field
    span: int  # the bits of a word that hold fields
    groups: int  # the words that one field for each state takes


def read(layout: Layout, words: Buffer, row: int, first: int, end: int, out: Buffer) -> None:
    """Each leaf's field for its active state, from the group of words that starts at `row`."""
    active, mask = words[ACTIVE][first:end], (1 << layout.bits) - 1
    for group in range(layout.groups):
        fields, start, keep = words[row + group][first:end], group * layout.span, WORD if group else 0
        for i in range(len(active)):
            shift = (active[i] - start) & WORD
            out[i] = out[i] & keep | (fields[i] & WORD) >> (shift if shift < 63 else 63) & mask


def move(
    layout: Layout, words: Buffer, symbol: int, first: int, end: int, target: Buffer, outcome: Buffer
) -> None:
    """Count the symbol and go to the target. A leaf that has none stays, and its outcome is complemented."""
    active, fields = words[ACTIVE][first:end], (1 << layout.span) - 1
    for group in range(layout.groups):
        counts, start = words[COUNTS + symbol * layout.groups + group][first:end], group * layout.span
        for i in range(len(active)):
            shift = (active[i] - start) & WORD
            counts[i] += 1 << (shift if shift < 63 else 63) & fields
    for i in range(len(active)):
        stays = -1 if target[i] == 0 else 0
        active[i] = target[i] - 1 + (active[i] + 1 & stays)
        outcome[i] ^= stays


def read_and_move(
    layout: Layout, words: Buffer, symbol: int, first: int, end: int, middle: int, outcome: Buffer
) -> None:
    """`read`, `find_leads` and `move` in one loop, for two symbols and one group."""
    active, mask = words[ACTIVE][first:end], (1 << layout.bits) - 1
    own, other = words[COUNTS + symbol][first:end], words[COUNTS + 1 - symbol][first:end]
    targets = words[COUNTS + 2 + symbol][first:end]
    for i in range(len(active)):
        shift = active[i] & 63
        lead = middle + ((own[i] & WORD) >> shift & mask) - ((other[i] & WORD) >> shift & mask)
        target = (targets[i] & WORD) >> shift & mask
        own[i] += 1 << shift
        active[i] = target - 1 if target else shift
        outcome[i] = lead if target else ~lead


def find_leads(seen: Buffer, symbol: int, size: int, middle: int, most: Buffer, outcome: Buffer) -> None:
    """How far the symbol's count is ahead of its strongest rival's, plus `middle`; and the largest count."""
    own = seen[symbol]
    for i in range(size):
        most[i] = 0
    for a in range(len(seen)):
        counts = seen[a]
        for i in range(size if a != symbol else 0):
            most[i] = counts[i] if counts[i] > most[i] else most[i]
    for i in range(size):
        outcome[i] = middle + own[i] - most[i]
        most[i] = own[i] if own[i] > most[i] else most[i]


def look_up(outcome: Buffer, size: int, by_lead: Buffer, values: Buffer, unset: Buffer) -> int:
    """Each leaf's entry of the table. Lists the leaves that met an unset transition, and returns how many."""
    waiting = 0
    for i in range(size):
        lead = outcome[i]
        if lead < 0:
            lead = ~lead
            unset[waiting & WORD] = i
            waiting += 1
        values[i] = by_lead[lead]
    return waiting


def branch(
    layout: Layout, words: Buffer, weight: Buffer, leaf: int, end: int, symbol: int, share: bool
) -> int:
    """Send the unset transition to each state in use, and to one that stands for all the others."""
    states, used, active = layout.states, words[USED][leaf], words[ACTIVE][leaf]
    group, shift = divmod(active, layout.span) if active >= layout.span else (0, active)
    targets = words[COUNTS + (layout.alphabet + symbol) * layout.groups + group]
    part = weight[leaf] / states if share else weight[leaf]
    words[SET][leaf] += 1
    added = min(used, states - 1)
    for start in range(end, end + added, OVERRUN):
        for row in range(len(words)):
            word = words[row][leaf & WORD]
            for i in range(OVERRUN):
                words[row][(start & WORD >> 1) + i] = word
    for target in range(added + 1):
        child = (end + target - 1 if target else leaf) & WORD
        targets[child] += target * layout.bits + 1 << shift
        words[ACTIVE][child] = target * layout.bits
        words[USED][child] = used + 1 if target == used else used
        weight[child] = part * (states - used) if share and target == used else part
    return end + added


def drop(words: Buffer, weight: Buffer, first: int, end: int, cut: float) -> tuple[int, float]:
    """Remove the leaves lighter than `cut`. Returns the new end, and at least their weight over `cut`."""
    lost, light, leaf, block = 0.0, 0, end, weight[first:end]
    for i in range(len(block)):  # counting is much faster than looking at each, and often finds none
        light += 1 if block[i] < cut else 0
    while light:
        leaf -= 1
        mass = weight[leaf & WORD]
        if mass < cut:
            light -= 1
            lost += 1.0 if mass < 0 else (mass + NEGLIGIBLE) / cut
            end -= 1
            for row in range(len(words)):
                words[row][leaf & WORD] = words[row][end & WORD]
            weight[leaf & WORD] = weight[end & WORD]
    return end, lost


def vote_on_two(share: Buffer, weight: Buffer, penalty: float) -> tuple[float, float]:
    """`vote_on_many` where the symbol's shares say it all. Returns the weight that got it right and wrong."""
    hits = misses = 0.0
    for i in range(len(weight)):
        hit = weight[i] * share[i]
        miss = weight[i] - hit
        weight[i] = hit + penalty * miss
        hits += hit
        misses += miss
    return hits, misses


def vote_on_many(
    seen: Buffer, most: Buffer, weight: Buffer, symbol: int, powers: Buffer, unit: Buffer, tally: Buffer
) -> None:
    """Count the votes. If a symbol is given, charge each leaf for the part of it that gets it wrong."""
    penalty = powers[1]
    for i in range(len(weight)):
        unit[i] = 0.0
    for a in range(len(seen)):
        counts = seen[a]
        for i in range(len(weight)):
            unit[i] += powers[(most[i] - counts[i]) & WORD]
    for i in range(len(weight)):
        unit[i] = weight[i] / unit[i]
    for a in range(len(seen)):
        counts, total = seen[a], 0.0
        for i in range(len(weight)):
            vote = unit[i] * powers[(most[i] - counts[i]) & WORD]
            total += vote
            if a == symbol:
                weight[i] = vote + penalty * (weight[i] - vote)
        tally[a] = total


def survey(layout: Layout, words: Buffer, leaf: int, powers: Buffer | None) -> tuple[int, float]:
    """The mistakes of the leaf's best predictor, and the weight of all its predictions over that one's."""
    mistakes, mass, mask, group, shift = 0, 1.0, (1 << layout.bits) - 1, 0, 0
    for _ in range(words[USED][leaf]):
        most, total = 0, 0.0
        for a in range(layout.alphabet):
            count = words[COUNTS + a * layout.groups + group][leaf] >> shift & mask
            mistakes += count
            most = count if count > most else most
        mistakes -= most
        if powers is not None:
            for a in range(layout.alphabet):
                total += powers[most - (words[COUNTS + a * layout.groups + group][leaf] >> shift & mask)]
            mass *= total
        shift += layout.bits
        if shift == layout.span:
            group, shift = group + 1, 0
    return mistakes, mass
