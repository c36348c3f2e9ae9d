"""A finite W whose outcomes are the leaves of a tree: a few draws, which are revealed one at a time."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from fractions import Fraction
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
BRANCH = Symbol("#branch", INT, (PARAMETER,))  # takes every value below the width as any one draw does
SYMBOLS = (FIRST, ALIKE, MOVED, COUNT, BRANCH)

DEPTH, WIDTH, START, ODDS = ("#depth",), ("#width",), ("#start",), "#odds"
SETTINGS = {DEPTH[0]: INT, WIDTH[0]: INT, START[0]: INT, ODDS: REAL}
Setting = Callable[[Key, Any, Any], Any]  # takes the key, a value just drawn, and the least that will do
Odds = Mapping[int | None, Sequence[Fraction]]  # the weights of a draw's branches; under None, of any draw's

_MAX_DEPTH, _MAX_START = 3, 8
_WIDEST = {0: 2, 1: 5, 2: 3, 3: 2}  # by the depth
_DEPTHS, _WIDTHS = Mix({1: 5, 2: 4, 3: 1}), Mix({2: 6, 3: 2, 4: 1})
_DELAYS = Mix({1: 8, 0: 3, -1: 1, 2: 1})  # of the first draw, after the earliest time that a mean is given
_FOLLOWS_SIZE = Mix({DEPTH: 3, WIDTH: 2, None: 3})
_IS_TEXTBOOK, _IS_FAIR = Mix({True: 1, False: 2}), Mix({True: 1, False: 3})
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


def drawn_rows(
    steps: list[tuple[int, ...]], time: int, is_textbook: bool, setting: Setting, random: Random
) -> Rows:
    """A filtration that shows nothing before these steps. They begin at START - 1, or with 0 never."""
    delay = 1 if is_textbook else _DELAYS.pick(random)
    start = min(setting(START, max(time + 1 + delay, 1), 0), _MAX_START) if steps else 0
    return (*[(0,) * len(steps[0])] * (start - 1), *steps) if start else ()


class Tree(NamedTuple):
    """An outcome's digits, in the base `width`, are its draws."""

    layout: Layout
    depth: int
    width: int
    is_textbook: bool  # a fair draw for each member of a range, each revealed just after its time

    @property
    def size(self) -> int:
        return int(self.width**self.depth)

    def _stride(self, draw: int) -> int:
        return int(self.width ** (self.depth - 1 - draw))

    def _digit(self, draw: int, outcome: int) -> int:
        return outcome // self._stride(draw) % self.width if 0 <= draw < self.depth else 0

    def steps(self) -> list[tuple[int, ...]]:
        return [tuple(w // self._stride(draw) for w in range(self.size)) for draw in range(self.depth)]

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
            draw
            for draw in range(self.depth)
            if 0 <= source < self.size - 1 and self.size - 1 - source >> draw & 1
        ]
        parity = sum(self._digit(draw, outcome) for draw in draws) % 2
        return parity and self._stride(draws[-1])

    def branch(self, outcome: int) -> int:
        return sum(self._digit(draw, outcome) for draw in range(self.depth)) % self.width

    def moved(self, source: int, outcome: int) -> int:
        return self._digit(source, outcome) and self._digit(source, outcome) * self._stride(0)


def drawn_tree(
    layout: Layout, size: int, named: Odds, setting: Setting, random: Random
) -> tuple[Tree, list[float]]:
    """With its weights. `size` is that of the longest range so far, whose members may each want a draw."""
    wanted = {DEPTH: _DEPTHS.pick(random), WIDTH: _WIDTHS.pick(random)}
    is_textbook = _IS_TEXTBOOK.pick(random)
    if (follower := DEPTH if is_textbook else _FOLLOWS_SIZE.pick(random)) and size > 1:
        wanted = {DEPTH: 1, WIDTH: 2, follower: size}
    if named:
        wanted[WIDTH] = max(map(len, named.values()))
        wanted[DEPTH] = max(wanted[DEPTH], *(draw + 1 for draw in named if draw), 1)
    depth = min(setting(DEPTH, wanted[DEPTH], 0), _MAX_DEPTH)
    width = 2 if layout is Layout.PARITY else min(setting(WIDTH, wanted[WIDTH], 2), _WIDEST[depth])
    tree, is_fair = Tree(layout, depth, width, is_textbook), is_textbook or _IS_FAIR.pick(random)

    def odds(key: Key) -> float:
        if not key:
            return 1.0
        _, node, digit = key
        weights = named.get(node[0] if node else 0) or named.get(None, ())
        drawn = 1.0 if is_fair else _ODDS.pick(random)
        drawn = float(weights[digit] / weights[0]) if digit < len(weights) else drawn
        return float(setting(key, drawn, _LEAST_ODDS))

    return tree, tree.weights(odds)
