"""Sets up a vote for the compiled loop, and bounds the rounding error of its result."""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from regretproof.errors import InputError
from regretproof.inductors.automata.leaves import NEGLIGIBLE, Layout
from regretproof.inductors.automata.tree_loop import NEVER, Ballot
from regretproof.inductors.automata.walk import Floats

MAX_REWARD = 10**15
MAX_EPOCH = 256


def blank_ballot(layout: Layout, reward: Fraction, length: int) -> Ballot:
    """The tables for counts up to `length`. `with_room` adds the arrays that a walk writes to."""
    if reward > MAX_REWARD:
        raise InputError(f"the reward must be at most {MAX_REWARD:.0e}")
    states, alphabet, log_reward = layout.states, layout.alphabet, math.log1p(reward - 1)
    with np.errstate(under="ignore"):
        powers = np.exp(-log_reward * np.arange(length + 2))
        by_set = float(states) ** -np.arange(states * alphabet + 1)
        by_lead = np.concatenate([powers[:0:-1] / (1 + powers[:0:-1]), 1 / (1 + powers)])
    by_used = np.array([math.perm(states, used) / (states * alphabet**used) for used in range(states + 1)])
    # Within an epoch a weight falls by a factor of 1e60 at most.
    epoch = int(138 / max(log_reward, 138 / MAX_EPOCH))
    return Ballot(
        by_lead, powers, log_reward, -math.inf, by_used, by_set, epoch, None, None, None, np.zeros(alphabet)
    )


def with_room(ballot: Ballot, rounds: int) -> Ballot:
    alphabet = len(ballot.tally)
    return ballot._replace(
        votes=np.zeros(rounds * alphabet),
        scales=np.full(rounds, NEVER),
        dropped=np.zeros(rounds),
        tally=np.zeros(alphabet),
    )


def ballot_bytes(layout: Layout, rounds: int) -> int:
    return 8 * rounds * (layout.alphabet + 2)


def rounding_error(layout: Layout, totals: Floats, summands: int, leaves: float) -> Floats:
    """A bound on the error of each share, given the rounds' total votes and the length of the longest sum.

    Every quantity is a sum or product of non-negative terms. A weight is at most an epoch of updates away
    from integer counts, each update costs under 256 roundings (exp(-x) magnifies the error of x), and
    weighing costs under 4,096 besides one for each count. A leaf counted as 0 loses at most NEGLIGIBLE.
    """
    roundings = MAX_EPOCH * (256 + layout.alphabet) + 4096 + layout.states * layout.alphabet + summands
    return 2.0**-51 * roundings + NEGLIGIBLE * leaves / np.maximum(totals, NEGLIGIBLE)


def contenders(shares: Floats, error: Floats) -> NDArray[np.bool_]:
    """For each round and symbol, whether the symbol may be the one with the most weight."""
    return np.asarray(shares >= shares.max(axis=-1, keepdims=True) - 2 * error[..., None])
