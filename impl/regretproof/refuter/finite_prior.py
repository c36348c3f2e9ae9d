"""The part of a sample that is its W: the outcomes, their weights, and what is revealed of them."""

from collections.abc import Sequence
from random import Random
from typing import Any

from regretproof.evaluation.floats import FLOATS, Key
from regretproof.evaluation.probability import Rows, cells_at
from regretproof.logic.terms import Symbol
from regretproof.refuter.chance import Mix
from regretproof.refuter.choices import Choices
from regretproof.refuter.compiled_rules import CELL_COST
from regretproof.refuter.plans.probability import trees
from regretproof.refuter.violation import Measured

POINTS, WEIGHT = ("#points",), "#weight"
_MAX_POINTS = 5
_WEIGHTS = Mix({1.0: 3, 2.0: 1, 3.0: 1, 0.1: 1, 0.0: 1})


class FinitePrior(Measured):
    def __init__(self, choices: Choices, random: Random, limit: int) -> None:
        super().__init__(limit)
        self.choices, self.plan, self.random = choices, choices.plan, random
        self.free: dict[Key, Any] = {}  # the values that no equation settles
        self._weights: list[float] = []
        self.tree: trees.Tree | None = None  # if the outcomes are the leaves of one
        self.rows: Rows | None = None  # of the filtration, once something has asked for them

    def _setting(self, key: Key, drawn: Any, least: Any) -> Any:
        wanted: Any = self.choices.wanted.setdefault(key, drawn)
        self.free[key] = value = max(wanted, least)
        return value

    def weights(self) -> Sequence[float]:
        if not self._weights:
            if self.plan.example and self.plan.example.prior:
                self._weights = [FLOATS.code(weight)(self, ()) for weight in self.plan.example.prior]
            elif self.plan.laws.layout:
                sizes = [n for name in self.plan.outline.sizes if type(n := self.free.get((name,))) is int]
                wishes = self.plan.laws.layout, max(sizes, default=0), self.plan.laws.odds
                self.tree, self._weights = trees.drawn_tree(*wishes, self._setting, self.random)
                self.spend(CELL_COST * self.tree.size)
            else:
                count = self._setting(
                    POINTS, self.random.randint(1, min(self.choices.scale.size + 1, _MAX_POINTS)), 1
                )
                self.spend(CELL_COST * count)
                drawn = [1.0, *(_WEIGHTS.pick(self.random) for _ in range(count - 1))]
                weights = [self._setting((WEIGHT, w), weight, 0.0) for w, weight in enumerate(drawn)]
                total = sum(weights)
                self._weights = [weight / total for weight in weights]
        return self._weights

    def revealed(self) -> Rows:
        if self.rows is None:
            weights = self.weights()
            if self.plan.example and self.plan.example.given:
                self.rows = self.plan.example.given
            else:
                time = min((FLOATS.code(time)(self, ()) for time in self.plan.laws.times), default=0)
                steps = self.tree.steps() if self.tree else trees.steps_among(weights)
                self.rows = trees.drawn_rows(
                    steps, time, bool(self.tree and self.tree.is_textbook), self._setting, self.random
                )
        return self.rows

    def _of_outcomes(self, symbol: Symbol, args: Key) -> int:
        count = len(self.weights())
        if symbol is trees.COUNT:
            return count
        if symbol is trees.BRANCH:
            return self.tree.branch(*args) if self.tree else int(args[0])
        if symbol is trees.FIRST:
            return cells_at(self, args[0])[args[1]][0]
        return (
            (self.tree.alike if symbol is trees.ALIKE else self.tree.moved)(*args) if self.tree else args[1]
        )
