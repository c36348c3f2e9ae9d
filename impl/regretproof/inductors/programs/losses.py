"""The log loss of each behaviour and of their mixture, in bits, for a block of examples at a time.

A loss is held in two parts, along an array's first axis. The first is a multiple of GRAIN, so that its sums
are exact in any order. The second is so small that its rounding errors do not matter, even in a million rows.
"""

from fractions import Fraction
from functools import lru_cache
from math import inf, log2

import numpy as np
from numpy.typing import NDArray

from regretproof.inductors.programs.behaviours import Ints
from regretproof.inductors.programs.census import Census
from regretproof.inductors.programs.examples import Example
from regretproof.inductors.programs.machine import probability

Floats = NDArray[np.float64]

GRAIN = 2.0**-20
NEGLIGIBLE_BITS = 1000  # a behaviour this far behind the leader counts as 0, since underflow is slow
BLOCK_CELLS, CACHED_OUTPUTS = 2**19, 2**22
UNLABELLED = 2


class Losses:
    def __init__(self, census: Census, examples: list[Example]) -> None:
        self.distinct = list(dict.fromkeys(examples))
        self.prior_costs = census.bits - np.log2(census.counts)
        places = {example: place for place, example in enumerate(self.distinct)}
        self._places = np.fromiter(map(places.__getitem__, examples), np.int64)
        self._labels = np.array([UNLABELLED if label is None else label for _, label in self.distinct])
        self._column = lru_cache(CACHED_OUTPUTS // len(census.counts))(census.column)
        ones = [probability(output) for output in census.outputs]
        self._ones = np.array([float(one) for one in ones])
        # Taken from the exact values, since a float cannot tell 1 - 2^-60 from 1.
        costs = np.array([[_bits(1 - one), _bits(one), 0.0] for one in ones]).T
        fine = np.fmod(costs, GRAIN, out=np.zeros_like(costs), where=costs < inf)
        self._costs = np.array([costs - fine, fine])

    def of(self, behaviour: int) -> Floats:
        """Its total after each example."""
        steps = self._look_up(np.arange(len(self.distinct)), np.array([behaviour]))[1]
        return np.asarray(steps[:, self._places, 0].cumsum(axis=1).sum(axis=0))

    def mix(self) -> tuple[Floats, Floats, Floats]:
        """The mixture's prediction before and total after each example, and each behaviour's last total."""
        predictions, losses = np.empty((2, len(self._places)))
        alive, own = np.arange(len(self.prior_costs)), np.zeros((2, len(self.prior_costs)))
        block = slice(0, 0)
        while block.stop < len(self._places):
            block = slice(block.stop, block.stop + max(1, BLOCK_CELLS // len(alive)))
            present, rows, repeats = np.unique(self._places[block], return_inverse=True, return_counts=True)
            outputs, steps = self._look_up(present, alive)
            after, prior = own + np.einsum("e,peb->pb", repeats.astype(float), steps), self.prior_costs[alive]
            # Losses never fall, so the others are negligible throughout the block.
            near = prior + own[0] < (prior + after.sum(axis=0)).min() + NEGLIGIBLE_BITS
            running = np.concatenate([own[:, None, near], steps[:, :, near][:, rows]], axis=1).cumsum(axis=1)
            posteriors, totals = normalise(prior[near] + running.sum(axis=0))
            predictions[block] = (posteriors[:-1] * self._ones[outputs[:, near]][rows]).sum(axis=1)
            losses[block] = totals[1:]
            alive, own = alive[after[0] < inf], after[:, after[0] < inf]
        losses[np.cumsum(self._labels[self._places] != UNLABELLED) == 0] = 0
        last = np.full(len(self.prior_costs), inf)
        last[alive] = own.sum(axis=0)
        return np.minimum(predictions, 1), losses, last

    def _look_up(self, places: Ints, behaviours: Ints) -> tuple[Ints, Floats]:
        """The output and the loss of each of the behaviours on each of these distinct examples."""
        outputs = np.array([self._column(self.distinct[place][0])[behaviours] for place in places.tolist()])
        flat = outputs + len(self._ones) * self._labels[places, None]
        return outputs, self._costs.reshape(2, -1).take(flat, axis=1)


def normalise(costs: Floats) -> tuple[Floats, Floats]:
    """Weights 2^-cost over their sum, and that sum's cost, which is finite: some program prints nothing."""
    least = costs.min(axis=-1, keepdims=True)
    weights = np.exp2(least - costs, out=np.zeros_like(costs), where=costs < least + NEGLIGIBLE_BITS)
    total = weights.sum(axis=-1, keepdims=True)
    return weights / total, (least - np.log2(total))[..., 0]


def _bits(chance: Fraction) -> float:
    return log2(chance.denominator) - log2(chance.numerator) if chance else inf
