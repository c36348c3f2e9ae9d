"""A finite W whose outcomes are the leaves of a tree: a few draws, which are revealed one at a time."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from itertools import product
from math import prod
from random import Random
from typing import Any, NamedTuple

from regretproof.evaluation.floats import Key
from regretproof.evaluation.probability import Rows
from regretproof.logic.terms import INT, PARAMETER, REAL, Symbol
from regretproof.refuter.chance import Mix

# What rules may ask of W. The first three take a number and an outcome, and give an outcome.
FIRST = Symbol("#first", PARAMETER, (INT, PARAMETER))  # that agrees with it at this time
ALIKE = Symbol("#alike", PARAMETER, (INT, PARAMETER))  # the first at which this source has the same value
MOVED = Symbol("#moved", PARAMETER, (INT, PARAMETER))  # at which source 0 has the value of this source
COUNT = Symbol("#outcomes", INT)
SYMBOLS = (FIRST, ALIKE, MOVED, COUNT)

DEPTH, WIDTH, START, ODDS = ("#depth",), ("#width",), ("#start",), "#odds"
SETTINGS = {DEPTH[0]: INT, WIDTH[0]: INT, START[0]: INT, ODDS: REAL}
Setting = Callable[[Key, Any, Any], Any]  # takes the key, a value just drawn, and the least that will do

_MAX_DEPTH, _MAX_START = 3, 6
_WIDEST = {0: 2, 1: 5, 2: 3, 3: 2}  # by the depth
_DEPTHS, _WIDTHS = Mix({1: 3, 2: 4, 3: 2}), Mix({2: 6, 3: 2, 4: 1})
_STARTS = Mix({2: 8, 1: 2, 3: 1})  # 1 more than the time of the first draw; with 0, nothing is ever revealed
_IS_FAIR = Mix({True: 1, False: 1})
_ODDS = Mix({1.0: 3, 0.5: 3, 0.25: 2, 0.1: 1, 2.0: 1})  # of a branch against the first
_LEAST_ODDS = 1e-6


class Layout(Enum):
    """How the draws depend on each other. A source is a function of the draws, independent of the others."""

    BRANCHING = auto()  # each node has its own odds
    PRODUCT = auto()  # each draw is a source
    IDENTICAL = auto()  # and all have the same odds
    PARITY = auto()  # the draws are fair bits, and each parity of some is a source: independent only in pairs


def steps_among(weights: Sequence[float]) -> list[tuple[int, ...]]:
    """For outcomes that are in no tree: pairs are told apart, and then all. None may have the weight 0."""
    sizes = [size for size in (2, 1) if size < len(weights) and all(weights)]
    return [tuple(w // size for w in range(len(weights))) for size in sizes]


def drawn_rows(steps: list[tuple[int, ...]], setting: Setting, random: Random) -> Rows:
    """A filtration that shows nothing before these steps."""
    start = min(setting(START, _STARTS.pick(random), 0), _MAX_START) if steps else 0
    return (*[(0,) * len(steps[0])] * (start - 1), *steps) if start else ()


class Tree(NamedTuple):
    """An outcome's digits, in the base `width`, are its draws."""

    layout: Layout
    depth: int
    width: int

    @property
    def count(self) -> int:
        return int(self.width**self.depth)

    def _stride(self, draw: int) -> int:
        return int(self.width ** (self.depth - 1 - draw))

    def _digit(self, draw: int, outcome: int) -> int:
        return outcome // self._stride(draw) % self.width if 0 <= draw < self.depth else 0

    def steps(self) -> list[tuple[int, ...]]:
        return [tuple(w // self._stride(draw) for w in range(self.count)) for draw in range(self.depth)]

    def weights(self, odds: Callable[[Key], Any]) -> list[Any]:
        """In the arithmetic of the odds."""

        def chance(digits: tuple[int, ...], draw: int) -> Any:
            node = {Layout.BRANCHING: (draw, *digits[:draw]), Layout.PRODUCT: (draw,)}.get(self.layout, ())
            branches = [
                odds((ODDS, node, digit) if self._is_free(digit) else ()) for digit in range(self.width)
            ]
            return branches[digits[draw]] / sum(branches)

        leaves = product(range(self.width), repeat=self.depth)
        return [
            prod((chance(digits, draw) for draw in range(self.depth)), start=odds(())) for digits in leaves
        ]

    def _is_free(self, digit: int) -> bool:
        return digit > 0 and self.layout is not Layout.PARITY

    def alike(self, source: int, outcome: int) -> int:
        """Past the last source, every outcome is alike."""
        if self.layout is not Layout.PARITY:
            return self._digit(source, outcome) and self._digit(source, outcome) * self._stride(source)
        draws = [
            draw for draw in range(self.depth) if 0 <= source < self.count - 1 and source + 1 >> draw & 1
        ]
        parity = sum(self._digit(draw, outcome) for draw in draws) % 2
        return parity and self._stride(draws[-1])

    def moved(self, source: int, outcome: int) -> int:
        return self._digit(source, outcome) and self._digit(source, outcome) * self._stride(0)


def drawn_tree(layout: Layout, setting: Setting, random: Random) -> tuple[Tree, list[float]]:
    depth = min(setting(DEPTH, _DEPTHS.pick(random), 0), _MAX_DEPTH)
    width = 2 if layout is Layout.PARITY else min(setting(WIDTH, _WIDTHS.pick(random), 2), _WIDEST[depth])
    tree, is_fair = Tree(layout, depth, width), _IS_FAIR.pick(random)
    return tree, tree.weights(
        lambda key: setting(key, 1.0 if is_fair else _ODDS.pick(random), _LEAST_ODDS) if key else 1.0
    )
