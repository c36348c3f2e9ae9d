import math
from fractions import Fraction
from random import Random

import pytest
from regretproof.inductors.automata.context_tree import context_tree_shares


def weighted(rounds, alphabet, depth):
    """The probability of the (context, symbol) pairs, by the recursion that defines it."""
    own, seen = Fraction(1), []
    for _, symbol in rounds:
        own *= Fraction(2 * seen.count(symbol) + 1, 2 * len(seen) + alphabet)
        seen.append(symbol)
    if not depth:
        return own
    parts = ([(past[1:], y) for past, y in rounds if past[0] == last] for last in range(alphabet))
    return (own + math.prod(weighted(part, alphabet, depth - 1) for part in parts)) / 2


@pytest.mark.parametrize(("alphabet", "depth"), [(2, 8), (3, 2), (17, 2)])
def test_the_shares_multiply_to_the_weighted_probability(alphabet, depth):
    symbols = [0, 1, 1] * 10 + Random(0).choices(range(alphabet), k=20)
    rounds = [(symbols[:t][::-1] + [0] * depth, symbol) for t, symbol in enumerate(symbols)]
    shares = context_tree_shares(symbols, alphabet, depth)
    assert shares.sum(axis=1) == pytest.approx(1)
    assert shares[range(50), symbols].prod() / weighted(rounds, alphabet, depth) == pytest.approx(1)
