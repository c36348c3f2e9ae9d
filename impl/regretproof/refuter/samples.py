"""A sample: values for a statement's symbols, each made when it is first needed, by the rules of a plan."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random
from typing import Any, NamedTuple

from regretproof.evaluation.shapes import as_lambdas, equation_at
from regretproof.language.syntax import POINT, POINT_NUMBER
from regretproof.logic.statements import Definition, Recursion
from regretproof.logic.terms import BOOL, HISTORY, INT, NAT, PARAMETER, REAL, Sort, Symbol, Term
from regretproof.refuter.clauses import Rule
from regretproof.refuter.floats import DOMAIN_ERRORS, Cells, Code, Key, Scope, compiled, cost
from regretproof.refuter.genes import EXTENT, Bounds, Genome, patterned_gene, random_gene, whole_end
from regretproof.refuter.plans import Plan
from regretproof.refuter.targets import RAW

POINTS, WEIGHT = ("#points",), "#weight"  # of W
_SHORT_HISTORIES = [labels for length in range(3) for labels in product(range(2), repeat=length)]
OTHER_HISTORY = (2,)  # holds the value at every history that is not short
_REALS = ((0.3, -1.7, 0.0, 1.0, -300.0, 500.0), (0.31, 2.5, -1.0, 400.0), (0.4, -2.0))
_CELL_COST, _TRIES = 45, 12
_MAX_BITS = 20_000  # of a defined integer, which repeated squaring would grow without end


class _Circular(Exception):
    """A rule needs a value that is being made."""


class _Recipe(NamedTuple):
    symbol: Symbol
    naturals: list[int]  # the places in a key that must not be negative
    folded: list[int]  # the places at which many arguments share one value
    equations: list[tuple[Code, Code, Rule]]
    bounds: list[tuple[Code, Code, Rule]]
    checks: list[tuple[Code, Code, Rule]]
    definition: Definition | Recursion | None
    bodies: list[Code]
    work: int


@cache
def _recipe(plan: Plan, symbol: Symbol, noisy: bool) -> _Recipe:
    rules = [(compiled(r.guard, noisy), compiled(r.bound, noisy), r) for r in plan.rules.get(symbol, ())]
    definition = plan.statement.defined.get(symbol)
    functions = as_lambdas(definition) if definition else ()
    endless = () if symbol in plan.formulas else plan.outline.endless.get(symbol, ())
    terms = [*functions[-1:], *(term for _, _, rule in rules for term in (rule.guard, rule.bound))]
    return _Recipe(
        symbol,
        [place for place, sort in enumerate(symbol.domain, 1) if sort is NAT],
        [
            place + 1
            for place, sort in enumerate(symbol.domain)
            if (sort is REAL and not definition and symbol not in plan.formulas)
            or (place in endless and sort not in (PARAMETER, BOOL))
        ],
        [rule for rule in rules if rule[2].op == "eq"],
        [rule for rule in rules if rule[2].op not in ("eq", "check")],
        [rule for rule in rules if rule[2].op == "check"],
        definition,
        [compiled(function, noisy) for function in functions],
        (_CELL_COST // 3 if definition else _CELL_COST) + sum(cost(_body(term)) + 2 for term in terms),
    )


def _body(term: Term) -> Term:
    return _body(term.args[0]) if term.inputs else term


def real_key(value: float) -> float:
    """Arguments that differ only by rounding are one argument."""
    return float(f"{value:.12g}")


class Sample(Cells):
    """Adds to its genome the genes that it draws. With a `stride`, it copies them from so far back."""

    def __init__(self, genome: Genome, random: Random, limit: int, noisy: bool = False) -> None:
        super().__init__(limit, noisy)
        self.genome, self.random = genome, random
        self.stride = 0
        self.free: dict[Key, Any] = {}  # the genes that count, and the values that they gave
        self.sources: dict[Key, Rule] = {}  # for a value that equals a rule's bound
        self.locals: Mapping[str, Symbol] = {}  # the variables of an opened claim
        self.exact: dict[Key, int | Fraction] = {}  # values that a witness takes in place of the floats
        self._making: set[Key] = set()
        self._prior: list[float] = []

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

    def prior(self) -> Sequence[float]:
        if not self._prior:
            example = self.genome.plan.example
            if example and example.prior:
                self._prior = [compiled(weight, False)(self, ()) for weight in example.prior]
            else:
                count = self._setting(POINTS, self.random.randint(1, min(self.genome.style.size + 1, 5)), 1)
                self.spend(_CELL_COST * count)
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

    def _folded(self, key: Key, recipe: _Recipe) -> Key:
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
        plan = self.genome.plan
        return self._folded(key, _recipe(plan, plan.symbols.get(key[0]) or self.locals[key[0]], self.noisy))

    def __missing__(self, key: Key) -> Any:
        plan = self.genome.plan
        symbol = plan.symbols.get(key[0]) or self.locals[key[0]]
        recipe = _recipe(plan, symbol, self.noisy)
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

    def _defined(self, key: Key, recipe: _Recipe) -> Any:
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

    def _made(self, key: Key, recipe: _Recipe) -> Any:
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

    def _bounds(self, recipe: _Recipe, scope: Scope) -> Bounds:
        sort, floor, ceiling = recipe.symbol.result, None, None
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

    def _chosen(self, key: Key, recipe: _Recipe, bounds: Bounds) -> Any:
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
                value = gene % len(self.prior())
            elif sort is INT or sort is NAT:
                value = int(max(min(gene, bounds.high), bounds.low))
            if not recipe.checks or self._passes(recipe, key[:0:-1], value):
                break
        genome.genes[name], self.free[name] = gene, value
        if source:
            self.sources[key] = source
        return value

    def _passes(self, recipe: _Recipe, scope: Scope, value: Any) -> bool:
        self.spend(recipe.work // 2)
        try:
            return all(
                not guard(self, scope) or check(self, (value, *scope)) for guard, check, _ in recipe.checks
            )
        except (*DOMAIN_ERRORS, _Circular):
            return True
