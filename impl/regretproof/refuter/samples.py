"""A sample: values for a statement's symbols, each made when it is first needed, by the rules of a plan."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import product
from random import Random
from typing import Any

from regretproof.evaluation.floats import DOMAIN_ERRORS, FLOATS, Floats, Key
from regretproof.evaluation.scalar import Scope
from regretproof.evaluation.shapes import equation_at
from regretproof.language.syntax import POINT, POINT_NUMBER
from regretproof.logic.statements import Recursion
from regretproof.logic.terms import HISTORY, INT, NAT, PARAMETER, REAL, Sort, Symbol
from regretproof.refuter.clauses import Rule
from regretproof.refuter.genes import EXTENT, Bounds, Genome, patterned_gene, random_gene, whole_end
from regretproof.refuter.recipes import CELL_COST, Recipe, recipe_for
from regretproof.refuter.targets import RAW
from regretproof.refuter.violation import Measured

POINTS, WEIGHT = ("#points",), "#weight"  # of W
_SHORT_HISTORIES = [labels for length in range(3) for labels in product(range(2), repeat=length)]
OTHER_HISTORY = (2,)  # holds the value at every history that is not short
_REALS = ((0.3, -1.7, 0.0, 1.0, -300.0, 500.0), (0.31, 2.5, -1.0, 400.0), (0.4, -2.0))
_TRIES = 12
_UNBOUNDED = Bounds(-math.inf, math.inf, None, None)
_MAX_BITS = 20_000  # of a defined integer, which repeated squaring would grow without end


class _Circular(Exception):
    """A rule needs a value that is being made."""


def real_key(value: float) -> float:
    """Arguments that differ only by rounding are one argument."""
    return float(f"{value:.12g}")


class Sample(Measured):
    """Adds to its genome the genes that it draws. With a `stride`, it copies them from so far back."""

    def __init__(self, genome: Genome, random: Random, limit: int, floats: Floats = FLOATS) -> None:
        super().__init__(limit)
        self.floats = floats
        self.genome, self.random = genome, random
        self.stride = 0
        self.free: dict[Key, Any] = {}  # the genes that count, and the values that they gave
        self.sources: dict[Key, Rule] = {}  # for a value that equals a rule's bound
        self.locals: Mapping[str, Symbol] = {}  # the variables of an opened claim
        self.exact: dict[Key, int | Fraction] = {}  # values that a witness takes in place of the floats
        self._making: set[Key] = set()
        self._prior: list[float] = []
        self._recipes: dict[str, Recipe] = genome.plan.recipes.setdefault(floats, {})

    def fork(self, random: Random, limit: int, variables: Mapping[str, Symbol] | None = None) -> Sample:
        """The same values, to which more can be added without changing this sample.

        `variables` are those of an opened claim.
        """
        twin = Sample(self.varied({}), random, limit)
        twin.update(self)
        twin.locals = variables or {}
        twin.free, twin.sources, twin.memo = dict(self.free), dict(self.sources), dict(self.memo)
        return twin

    def varied(self, changes: dict[Key, Any]) -> Genome:
        plan, style, habits, genes = self.genome
        return Genome(plan, style, dict(habits), genes | changes)

    def _setting(self, key: Key, drawn: Any, least: Any) -> Any:
        self.free[key] = value = max(self.genome.genes.setdefault(key, drawn), least)
        return value

    def weights(self) -> Sequence[float]:
        if not self._prior:
            example = self.genome.plan.example
            if example and example.prior:
                self._prior = [FLOATS.code(weight)(self, ()) for weight in example.prior]
            else:
                count = self._setting(POINTS, self.random.randint(1, min(self.genome.style.size + 1, 5)), 1)
                self.spend(CELL_COST * count)
                drawn = [self.random.choice((1, 1, 1, 2, 3, 0.1, 0)) if w else 1 for w in range(count)]
                weights = [self._setting((WEIGHT, w), float(drawn[w]), 0.0) for w in range(count)]
                self._prior = [weight / sum(weights) for weight in weights]
        return self._prior

    def extent(self) -> int:
        return int(
            self.free.get(EXTENT)
            or self._setting(EXTENT, self.random.randint(1, self.genome.style.size + 1), 1)
        )

    def points(self, sort: Sort, depth: int) -> Sequence[Any]:
        if sort is INT:
            return range(
                -1, (self.extent() if self.genome.plan.outline.endless else self.genome.style.size) + 2
            )
        if sort is HISTORY:
            return [*_SHORT_HISTORIES, OTHER_HISTORY]
        named = [value for key, value in self.items() if len(key) == 1 and isinstance(value, float)]
        return [*_REALS[min(depth, 2)], *named[: 0 if depth else 3]]

    def _folded(self, key: Key, recipe: Recipe) -> Key:
        parts = list(key)
        for place in recipe.folded:
            sort = recipe.symbol.domain[place - 1]
            if sort is HISTORY:
                parts[place] = key[place] if key[place] in _SHORT_HISTORIES else OTHER_HISTORY
            else:
                parts[place] = (
                    real_key(key[place]) if sort is REAL else max(0, min(key[place], self.extent()))
                )
        return tuple(parts)

    def shared(self, key: Key) -> Key:
        """The key under which the value for this one is kept."""
        return self._folded(key, self._recipe(key[0]))

    def _recipe(self, name: str) -> Recipe:
        plan = self.genome.plan
        if name not in plan.symbols:
            return recipe_for(plan, self.locals[name], self.floats)
        if name not in self._recipes:
            self._recipes[name] = recipe_for(plan, plan.symbols[name], self.floats)
        return self._recipes[name]

    def __missing__(self, key: Key) -> Any:
        recipe = self._recipes.get(key[0]) or self._recipe(key[0])
        symbol = recipe.symbol
        self.spend(recipe.work)
        for place in recipe.naturals:
            if key[place] < 0:
                raise ValueError
        if recipe.definition:
            value = self._defined(key, recipe)
            if type(value) is int and value.bit_length() > _MAX_BITS:
                raise OverflowError
        elif recipe.folded and (shared := self._folded(key, recipe)) != key:
            return self[shared]
        elif symbol is POINT or symbol is POINT_NUMBER:
            return key[1]
        elif key in self._making:
            raise _Circular(key)
        else:
            self._making.add(key)
            try:
                value = self._made(key, recipe)
            finally:
                self._making.discard(key)
        self[key] = value
        return value

    def _defined(self, key: Key, recipe: Recipe) -> Any:
        definition = recipe.definition
        if not isinstance(definition, Recursion):
            return recipe.bodies[0](self, key[:0:-1])
        place, counter = definition.position + 1, key[definition.position + 1]
        args = equation_at(definition, key[1:])[1]
        if not definition.label and counter > 12 and (key[0], *args) not in self and definition.calls:
            self.spend(counter)
            for earlier in range(8, counter, 8):  # keeps Python's stack shallow
                self[(*key[:place], earlier, *key[place + 1 :])]
        value = recipe.bodies[bool(counter)](self, args[::-1])
        if recipe.symbol.result is NAT and value < 0:
            raise ValueError
        return value

    def _made(self, key: Key, recipe: Recipe) -> Any:
        sort, scope = recipe.symbol.result, key[:0:-1]
        for guard, bound, rule in recipe.equations:
            try:
                if guard(self, scope):
                    value, self.sources[key] = bound(self, scope), rule
                    return max(round(value), 0) if sort is NAT else round(value) if sort is INT else value
            except DOMAIN_ERRORS:
                continue
            except _Circular as circle:
                if circle.args[0] != key:
                    raise
        bounds, neutral = self._bounds(recipe, scope), self.genome.plan.neutral.get(key[0])
        if neutral is not None and not (bounds.floor or bounds.ceiling):
            return neutral
        return self._chosen(key, recipe, bounds)

    def _bounds(self, recipe: Recipe, scope: Scope) -> Bounds:
        sort, floor, ceiling = recipe.symbol.result, None, None
        if not recipe.bounds and sort is not NAT:
            return _UNBOUNDED
        low, high = 0 if sort is NAT else -math.inf, math.inf
        for guard, bound, rule in recipe.bounds:
            try:
                if not guard(self, scope):
                    continue
                end = bound(self, scope) if sort is REAL else whole_end(bound(self, scope), rule.op)
            except (*DOMAIN_ERRORS, _Circular):
                continue
            if rule.op[0] == "g":
                if end > low or (end == low and rule.op == "gt"):
                    low, floor = end, rule
            elif end < high or (end == high and rule.op == "lt"):
                high, ceiling = end, rule
        return Bounds(low, high, floor, ceiling)

    def _chosen(self, key: Key, recipe: Recipe, bounds: Bounds) -> Any:
        """The value that the key's gene gives. A gene that fails a check is drawn again."""
        genome, sort = self.genome, recipe.symbol.result
        name = (key[0].rstrip(RAW), *key[1:]) if key[0][-1] == RAW else key
        gene = genome.genes.get(name)
        if gene is None and len(key) > 1 and key[0] not in genome.plan.neutral:
            gene = patterned_gene(self.random, genome, name, sort is REAL, self.stride)
        for attempt in range(_TRIES):
            if gene is None or attempt:
                gene = random_gene(self.random, genome, recipe.symbol, bounds, self.free)
            value, source = gene, None
            if sort is REAL:
                value, source = bounds.clip(gene, genome.style.digits)
            elif sort is PARAMETER:
                value = gene % len(self.weights())
            elif sort is INT or sort is NAT:
                value = int(max(min(gene, bounds.high), bounds.low))
            if not recipe.checks or self._passes(recipe, key[:0:-1], value):
                break
        genome.genes[name], self.free[name] = gene, value
        if source:
            self.sources[key] = source
        return value

    def _passes(self, recipe: Recipe, scope: Scope, value: Any) -> bool:
        self.spend(recipe.work // 2)
        try:
            return all(
                not guard(self, scope) or check(self, (value, *scope)) for guard, check, _ in recipe.checks
            )
        except (*DOMAIN_ERRORS, _Circular):
            return True
