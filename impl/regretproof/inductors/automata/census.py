"""Exact votes from the leaves' counts, for the rounds that floating point cannot decide.

A leaf's predictors weigh the product, over states, of the sum of reward^count over symbols. So a vote is a
polynomial in the reward, with few terms and exponents as large as the input is long.
"""

import math
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from regretproof.inductors.automata import leaves
from regretproof.inductors.automata.leaves import ACTIVE, COUNTS, SET, USED, Layout
from regretproof.inductors.automata.walk import Walk
from regretproof.inductors.buffers import Buffer, borrowed
from regretproof.inductors.lazy_jit import LazyLoop
from regretproof.inductors.reference.predictor import pool_size

Polynomial = dict[int, int]  # exponent -> coefficient


class Terms(NamedTuple):
    """A sparse polynomial. `places[key]` says where a key is listed, if it is; so nothing needs clearing."""

    keys: Buffer
    coefficients: Buffer
    places: Buffer


def borrowed_terms(terms: Terms) -> Terms:
    return Terms(borrowed(terms.keys), borrowed(terms.coefficients), borrowed(terms.places))


def add_term(terms: Terms, size: int, key: int, coefficient: int) -> int:
    place = terms.places[key]
    if place < size and terms.keys[place] == key:
        terms.coefficients[place] += coefficient
        return size
    terms.places[key], terms.keys[size], terms.coefficients[size] = size, key, coefficient
    return size + 1


def expand(
    layout: Layout,
    words: Buffer,
    first: int,
    end: int,
    most_used: int,
    most_set: int,
    symbols: Buffer,
    votes: Terms,
    product: Terms,
    spare: Terms,
) -> int:
    """List the block's votes for the symbols, keyed by `exponent * len(symbols) + the symbol's place`.

    Each is divided by the choices that no leaf has made: those beyond `most_used` states and `most_set`
    transitions. Returns the number of terms.
    """
    states, alphabet, bits, span, groups = layout
    words = borrowed(words)
    votes, product, spare = borrowed_terms(votes), borrowed_terms(product), borrowed_terms(spare)
    listed, mask = 0, (1 << bits) - 1
    for leaf in range(first, end):
        used, copies = words[USED][leaf], 1
        for state in range(most_used):
            copies *= states - state if state < used else alphabet
        for _ in range(words[SET][leaf], most_set):
            copies *= states
        size = add_term(product, 0, 0, copies)
        for position in range(0, used * bits, bits):
            if position != words[ACTIVE][leaf]:
                grown, (group, shift) = 0, divmod(position, span)
                for a in range(alphabet):
                    count = words[COUNTS + a * groups + group][leaf] >> shift & mask
                    for k in range(size):
                        grown = add_term(spare, grown, product.keys[k] + count, product.coefficients[k])
                product, spare, size = spare, product, grown
        group, shift = divmod(words[ACTIVE][leaf], span)
        for place in range(len(symbols)):
            count = words[COUNTS + symbols[place] * groups + group][leaf] >> shift & mask
            for k in range(size):
                key = (product.keys[k] + count) * len(symbols) + place
                listed = add_term(votes, listed, key, product.coefficients[k])
    return listed


_EXPAND = LazyLoop(expand, leaves)


class Census:
    """Counts exact votes in rounds up to `rounds`."""

    def __init__(self, layout: Layout, reward: Fraction, rounds: int) -> None:
        self.layout, self.reward = layout, reward
        lengths = (rounds + 1) * layout.alphabet, rounds + 1, rounds + 1
        self._arrays = [Terms(*np.zeros((3, length), np.int64)) for length in lengths]
        self._log_reward = math.log1p(reward - 1)
        self._log_pool = math.log(pool_size(layout.states, layout.alphabet))

    def count(self, walk: Walk, votes: dict[int, Polynomial]) -> None:
        """Add the running block's vote for each symbol to that symbol's polynomial."""
        states, alphabet = self.layout[:2]
        first, end = walk.running()
        most_used, most_set = walk.words[USED : SET + 1, first:end].max(axis=1).tolist()
        arguments = self.layout, walk.words, first, end, most_used, most_set, np.array(list(votes))
        cost = 30 + (end - first) * most_used * alphabet
        fits_a_word = states ** (most_set + 1) * alphabet**most_used < 2**63
        if fits_a_word and _EXPAND.is_compiled(cost):
            size = _EXPAND.run_compiled(*arguments, *self._arrays)
            keys, coefficients = (column[:size].tolist() for column in self._arrays[0][:2])
        else:
            _EXPAND.spent += cost
            terms = [Terms(defaultdict(int), defaultdict(int), defaultdict(int)) for _ in self._arrays]
            _EXPAND.run_interpreted(*arguments, *terms)
            keys, coefficients = (column.values() for column in terms[0][:2])
        polynomials = list(votes.values())
        unmade = states ** (states * alphabet - most_set) * alphabet ** (states - most_used)
        for key, coefficient in zip(keys, coefficients, strict=True):
            exponent, place = divmod(key, len(polynomials))
            polynomials[place][exponent] = polynomials[place].get(exponent, 0) + unmade * coefficient

    def value(self, vote: Polynomial) -> Fraction:
        return sum(
            (coefficient * self.reward**exponent for exponent, coefficient in vote.items()), Fraction(0)
        )

    def winner(self, votes: dict[int, Polynomial]) -> int:
        """The first of the symbols that has the most weight."""
        leader, *rivals = votes
        for rival in rivals:
            if self._exceeds(votes[rival], votes[leader]):
                leader = rival
        return leader

    def _exceeds(self, vote: Polynomial, other: Polynomial) -> bool:
        """Horner's rule on the difference, which stops once the remaining terms cannot change its sign."""
        numerator, denominator, previous = 0, 1, 0  # so far: numerator / denominator * reward^previous
        for exponent in sorted(vote.keys() | other.keys(), reverse=True):
            if numerator:
                gap = previous - exponent
                # The remaining coefficients count predictors, so they add up to the pool's size at most.
                if (
                    math.log(abs(numerator)) - math.log(denominator) + gap * self._log_reward
                    > self._log_pool + 1
                ):
                    break
                numerator *= self.reward.numerator**gap
                denominator *= self.reward.denominator**gap
            else:
                denominator = 1
            numerator += (vote.get(exponent, 0) - other.get(exponent, 0)) * denominator
            previous = exponent
        return numerator > 0
