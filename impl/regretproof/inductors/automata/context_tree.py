"""Context tree weighting (Willems, Shtarkov and Tjalkens), as a baseline for the vote."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_MAX_CONTEXTS = 256


def usual_depth(alphabet: int) -> int:
    """Eight binary symbols of context, and about as many bits of it for a larger alphabet."""
    return max(2, *(depth for depth in range(9) if alphabet**depth <= _MAX_CONTEXTS))


def context_tree_shares(symbols: Sequence[int], alphabet: int, depth: int) -> NDArray[np.float64]:
    """The probability of each symbol in each round. The sequence is taken to follow a run of symbol 0."""
    sequence = np.asarray(symbols, np.min_scalar_type(alphabet))
    rounds = np.arange(len(sequence))
    padded = np.concatenate([np.zeros(depth, sequence.dtype), sequence])
    contexts = [np.zeros(len(sequence), np.min_scalar_type(alphabet ** (depth + 1)))]
    for back in range(1, depth + 1):
        contexts.append(contexts[-1] * alphabet + padded[depth - back : -back])
    shares = np.empty((alphabet, len(sequence)))
    for length in reversed(range(depth + 1)):
        # Sorted by context, what a node has seen so far is a running sum from the start of its stretch.
        order = contexts[length].argsort(kind="stable")
        context, seen = contexts[length][order], sequence[order]
        starts = np.maximum.accumulate(np.where(np.r_[True, context[1:] != context[:-1]], rounds, 0))
        counts = _sums_before(seen == np.arange(alphabet)[:, None], starts)
        mixed = (counts + 0.5) / (rounds - starts + alphabet / 2)  # the Krichevsky-Trofimov estimate
        if length < depth:
            deeper = shares.take(order, axis=1)
            log_odds = _sums_before(np.log(mixed[seen, rounds] / deeper[seen, rounds]), starts)
            mixed = deeper + (mixed - deeper) * (1 + np.tanh(log_odds / 2)) / 2
        for row, values in zip(shares, mixed, strict=True):
            row[order] = values
    return shares.T


def _sums_before(values: NDArray[np.generic], starts: NDArray[np.intp]) -> NDArray[np.float64]:
    totals = values.astype(float).cumsum(-1)
    totals -= values
    totals -= totals.take(starts, axis=-1)
    return totals
