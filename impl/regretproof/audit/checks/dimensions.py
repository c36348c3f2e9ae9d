"""How many quantities the votes of Macleod's pool depend on, against the number that Theorem 1 allows.

Take histories made of blocks, each a word repeated 2 + 6k times. With at most 3 states, a predictor is on a
cycle after two repeats and back at the same state after six more. So each k multiplies each weight by a fixed
power of 2, and leaves the states alone. If d quantities gave all later shares of the vote by rational rules,
the Jacobian of those shares in the k's could not have a rank above d.
"""

from dataclasses import dataclass

import numpy as np
from flint import nmod_mat
from numpy.typing import NDArray

from regretproof.audit.checks.registry import check
from regretproof.audit.checks.words import Word, words_up_to
from regretproof.audit.evidence import Finding, Kind, Table
from regretproof.inductors.automata import all_predictors

Integers = NDArray[np.int64]
# A whole matrix's rank is at least its rank modulo a prime. Sums of products modulo this one fit in 64 bits.
_PRIME = 1_000_003


@dataclass(frozen=True)
class _Pool:
    """The states of all predictors, numbered through the whole pool."""

    moves: Integers  # by symbol and state
    predictions: Integers
    starts: Integers

    @classmethod
    def of(cls, states: int) -> "_Pool":
        pool = list(all_predictors(states))
        first = states * np.arange(len(pool))
        moves = np.array([p.transitions for p in pool]) + first[:, None, None]
        starts = first + np.array([p.start for p in pool], np.int64)
        return cls(moves.reshape(-1, 2).T.copy(), np.ravel([p.predictions for p in pool]), starts)

    def read(self, active: Integers, symbols: Word) -> tuple[Integers, Integers]:
        """Each predictor's state after the symbols, and how often it was right."""
        right = np.zeros_like(active)
        for symbol in symbols:
            right += self.predictions[active] == symbol
            active = self.moves[symbol][active]
        return active, right


def _rank(states: int, blocks: list[Word], futures: list[Word]) -> int:
    pool = _Pool.of(states)
    active, rewards, loops = pool.starts, np.zeros_like(pool.starts), []
    for block in blocks:
        active, right = pool.read(active, block * 2)
        rewards += right
        loops.append(pool.read(active, block * 6)[1])
    powers = np.array([pow(2, n, _PRIME) for n in range(rewards.max() + len(futures[-1]) + 1)])
    slopes = []  # of each later share by the logarithm of each weight, times the square of the total weight
    for future in futures:
        later, right = pool.read(active, future)
        weights, says = powers[rewards + right], pool.predictions[later]
        slopes.append(weights * ((says * weights.sum() - weights @ says) % _PRIME) % _PRIME)
    return int(nmod_mat((np.array(slopes) @ np.array(loops).T % _PRIME).tolist(), _PRIME).rank())


@check(Kind.COUNTEREXAMPLE)
def votes_need_seven_dimensions() -> Finding:
    futures = words_up_to(5)
    blocks = futures[1:41]
    rows = [(k, k**2 + k, k**k + k, _rank(k, blocks, futures)) for k in (2, 3)]
    return Finding(
        all(rank > allowed for *_, allowed, rank in rows),
        f"Over histories of {len(blocks)} repeated blocks, the Jacobian of the next {len(futures)} shares "
        "of the vote has a rank above both counts, in exact arithmetic.",
        Table.of(("states K", "K² + K, Definition 6", "Kᴷ + K, Theorem 1", "rank, at least"), rows),
    )
