"""The opening of a search: fixed shapes of stream, at growing lengths and pool sizes.

Cheap streams come first. Each is weighed by its cost and its rank, so that no length or size waits long.
"""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from regretproof.fuzzing.games import Game, Hedge, Perceptron
from regretproof.fuzzing.games.experts import ExpertGame
from regretproof.fuzzing.geometry import LAYOUTS, ORDERS, Geometry, points
from regretproof.fuzzing.programs import Segment, expand, finale
from regretproof.fuzzing.streams import Stream

# Just past the sizes at which blocked or capped code changes its ways.
POOLS = (2, 3, 9, 33, 130, 1000, 5, 17, 258, 65)
LENGTHS = (4, 40, 300, 1500, 4500, 17_000, 100_000)
MAX_STAKES = 2**21

Shape = Callable[[int, int, int], list[Segment]]  # from the rounds and two experts

SHAPES: tuple[Shape, ...] = (
    # A long lead, then a longer comeback: weights that underflow, stick or are floored.
    lambda n, a, b: [Segment("lead", n // 4, 0.95, 0.05, a), Segment("lead", n - n // 4, 0.95, 0.05, b)],
    lambda n, a, b: [Segment("lead", n // 8, 1.0, 1e-3, a), Segment("lead", n - n // 8, 1.0, 0.5, b)],
    # No evidence for a long time: sums that overflow or underflow, and windows that forget.
    lambda n, a, b: [Segment("lead", 2, 0.9, 0.1, b), Segment("agree", n, 0.5)],
    lambda n, a, b: [Segment("coins", n, 0.9, 0.1, b)],
    lambda n, a, b: [Segment("split", n, 1.0, 1e-9, b)],
    lambda n, a, b: [Segment("agree", n // 3, 1e-3), Segment("lead", n - n // 3, 0.9, 0.1, b)],
    lambda n, a, b: [Segment("rotate", n, 0.99, 0.01, a, sides="contrary")],
    lambda n, a, b: [Segment("lead", n, 0.75, 0.25, b)],
    lambda n, a, b: [Segment("noise", n, 1.0, 0.0, blur=0.25)],
    lambda n, a, b: [Segment("lead", n, 0.6, 0.99, b, blur=0.4)],
    lambda n, a, b: [Segment("split", n, 0.9, 0.1, b, period=12)],
    lambda n, a, b: [Segment("split", n, 0.6, 0.3, b, period=4)],
    lambda n, a, b: [Segment("lead", 1, 1.0, 0.5, a), Segment("rotate", n, 1.0, 1e-9, a + 1)],
    lambda n, a, b: [Segment("sparse", n, 0.9, 0.01, b, period=1 + n // 40)],
    lambda n, a, b: [Segment("lead", n // 2, 0.5, 1e-30, a), Segment("lead", n, 0.5, 1e-30, b)],
    lambda n, a, b: [Segment("rotate-loser", n, 0.9, 0.1, a, period=1 + n // 30)],
    lambda n, a, b: [Segment("lead", n, 0.51, 0.49, b)],
    lambda n, a, b: [Segment("agree", n, 1.0), Segment("rotate", 30, 0.9, 0.1, a, sides="contrary")],
    lambda n, a, b: [Segment("lead", n, 0.9, 0.1, a, sides="contrary")],
)
_GEOMETRIES = sorted(product(LAYOUTS, ORDERS), key=lambda pair: ORDERS.index(pair[1]))


def longest_stream(game: Game, experts: int, rounds: int) -> int:
    """Hedge's record holds a stake for each expert in each round."""
    return max(1, min(rounds, MAX_STAKES // experts)) if isinstance(game, Hedge) else rounds


def openings(game: Game, pools: tuple[int, int], rounds: int, rng: np.random.Generator) -> Iterator[Stream]:
    """Without end: each pass repeats the shapes with other experts, labels and lengths."""
    linear = isinstance(game, Perceptron)
    sizes = dict.fromkeys(int(np.clip(size, *pools)) for size in (*[1] * linear, *POOLS, *pools))
    plan = sorted(
        ((400 + length * (0.7 + size / 6)) ** 0.63 * (1 + 0.75 * rank) * (1 + place), rank, size, length)
        for place, size in enumerate(sizes)
        for length in {min(length, longest_stream(game, size, rounds)) for length in (*LENGTHS, rounds)}
        for rank in range(len(_GEOMETRIES if linear else SHAPES))
    )
    while True:
        for _, rank, size, length in plan:
            varied = length + int(rng.integers(1 + length // 8))
            if linear:
                scale, reach = rng.choice([0, 0, -3, -3, 3, -8, 12]), rng.choice([1, 1, 2, 4, 10])
                geometry = Geometry(*_GEOMETRIES[rank], varied, int(scale), int(reach))
                yield points(geometry, size, bool(game.parameters["intercept"]), rng)
            else:
                assert isinstance(game, ExpertGame)
                yield expand(
                    game,
                    size,
                    _program(game, SHAPES[rank], min(varied, max(1, rounds - 100)), size, rng),
                    rng,
                )


def _program(
    game: ExpertGame, shape: Shape, rounds: int, experts: int, rng: np.random.Generator
) -> list[Segment]:
    winner = int(rng.choice([0, experts - 1, experts - 1, int(rng.integers(experts))]))
    other = winner + 1 + int(rng.integers(max(1, experts - 1)))
    sides = str(rng.choice(["ones", "ones", "zeros", "zeros", "random"]))
    segments = [*shape(rounds, other, winner), finale(game, experts, winner)]
    return [segment._replace(sides=sides) if segment.sides == "ones" else segment for segment in segments]
