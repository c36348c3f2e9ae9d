"""Orders in which an adversary may play a few moves. Each gives, for every round, the number of a move."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from regretproof.evaluation.prefixes import Integers

if TYPE_CHECKING:
    from regretproof.fuzzing.drawing import Choices

Order = Callable[["Choices", int, int], Integers]  # from the numbers of moves and of rounds


def constant(choose: "Choices", moves: int, rounds: int) -> Integers:
    return np.full(rounds, choose.among([0, moves - 1]), np.intp)


def phases(choose: "Choices", moves: int, rounds: int) -> Integers:
    """A few long runs of uneven length."""
    shares = np.array([choose.among([1, 2, 4, 1, 16, 100]) for _ in range(choose.number(2, 4))])
    return np.repeat(np.arange(len(shares)) % moves, -(-rounds * shares // shares.sum()))[:rounds]


def periodic(choose: "Choices", moves: int, rounds: int) -> Integers:
    """Short runs of uneven length, over and over."""
    longest = choose.among([3, 8, 3, max(2, rounds // 4)])
    runs = [choose.length(longest) for _ in range(choose.number(2, 5))]
    return np.resize(np.repeat(np.arange(len(runs)) % moves, runs), rounds)


def random(choose: "Choices", moves: int, rounds: int) -> Integers:
    rng = choose.generator()
    return rng.choice(moves, rounds, p=rng.dirichlet(np.full(moves, choose.among([50, 1, 0.3]))))


def rare(choose: "Choices", moves: int, rounds: int) -> Integers:
    """One move, with another now and then, or only near the start or the end."""
    order, gap = np.zeros(rounds, np.intp), 1 + choose.length(rounds)
    some = choose.among([slice(gap - 1, None, gap), slice(-1 - gap % 8, None), slice(1 + gap % 8)])
    order[some] = moves - 1
    return order


def doubling(choose: "Choices", moves: int, rounds: int) -> Integers:
    """Each run is longer than the one before by a fixed factor."""
    runs = np.log(np.arange(1, rounds + 1)) / np.log(choose.among([2, 3, 1.3, 8]))
    return np.asarray(runs.astype(np.intp) % moves)


def sweep(choose: "Choices", moves: int, rounds: int) -> Integers:
    """Through the moves in order, up or down, once or several times."""
    return (np.arange(rounds) * moves * choose.among([1, 1, 2, 9]) // rounds % moves)[
        :: choose.among([1, -1])
    ]


def shifting(choose: "Choices", moves: int, rounds: int) -> Integers:
    """Several of the other orders in turn."""
    regimes = phases(choose, 4, rounds)
    kinds = [constant, periodic, random, rare, doubling]
    parts = [choose.among(kinds)(choose, moves, count) for count in np.bincount(regimes).tolist() if count]
    return np.concatenate([(part + choose.number(0, moves - 1)) % moves for part in parts])


ORDERS: dict[str, Order] = {
    order.__name__: order for order in (phases, periodic, constant, random, shifting, rare, doubling, sweep)
}
