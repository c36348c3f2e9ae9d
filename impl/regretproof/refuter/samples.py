"""A sample: values for a statement's symbols, each made when it is first needed, by the rules of a plan."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import Any

from regretproof.evaluation.floats import DOMAIN_ERRORS, FLOATS, Floats, Key
from regretproof.evaluation.outcomes import TooLong, Undefined
from regretproof.evaluation.scalar import Scope
from regretproof.evaluation.shapes import equation_at
from regretproof.language.syntax import POINT, POINT_NUMBER
from regretproof.logic.statements import Recursion
from regretproof.logic.terms import ARRAYS, INT, NAT, PARAMETER, REAL, Sort, Symbol
from regretproof.refuter.choices import EXTENT, Choices, Wanted
from regretproof.refuter.compiled_rules import CompiledRules, compiled_rules
from regretproof.refuter.finite_prior import POINTS, WEIGHT, FinitePrior
from regretproof.refuter.plans.clauses import Rule
from regretproof.refuter.plans.entries import entries_of, owner
from regretproof.refuter.plans.probability import trees
from regretproof.refuter.plans.targets import RAW
from regretproof.refuter.plans.templates import LEADING
from regretproof.refuter.sorts import VALUES
from regretproof.refuter.sorts.values import Bounds, Role, Values

_SETTINGS = {POINTS[0]: INT, EXTENT[0]: INT, WEIGHT: REAL, **trees.SETTINGS}
_NAMED_PROBES = 3  # real variables at whose values a claim about all reals is tried too
_FAR_INDEX = 24  # at which a formula is tried too, as it need not settle where a table does
_REPEATS = 0.05  # the chance that a real value is the one before it again
_TRIES = 12  # of a value that must pass a check
_MAX_BITS = 20_000  # of a defined integer, which repeated squaring would grow without end
_STACK_STEPS = 8  # of a recursion, between the values that are made first to keep Python's stack shallow
_NO_VALUE = (*DOMAIN_ERRORS, TooLong)  # a rule that fails so is passed over


class _Circular(Exception):
    """A rule needs a value that is being made."""


class Sample(FinitePrior):
    """Adds to its choices the values that it draws. With a `stride`, it copies them from so far back."""

    makes_choices = True

    def __init__(
        self,
        choices: Choices,
        random: Random,
        limit: int,
        variables: Mapping[str, Symbol],
        floats: Floats = FLOATS,
    ) -> None:
        """`variables` are those of an opened claim."""
        super().__init__(choices, random, limit)
        self.locals, self.floats, self.stride = variables, floats, 0
        self.sources: dict[Key, Rule] = {}  # for a value that equals a rule's bound
        self.exact: dict[Key, int | Fraction] = {}  # values that a witness takes in place of the floats
        self._making: set[Key] = set()
        self._compiled: dict[str, CompiledRules] = self.plan.compiled.setdefault(floats, {})

    def fork(self, random: Random, limit: int, variables: Mapping[str, Symbol]) -> Sample:
        """The same values, to which more can be added without changing this sample."""
        twin = Sample(self.varied({}), random, limit, variables)
        twin.update(self)
        twin.tree, twin.rows, twin._weights = self.tree, self.rows, self._weights
        twin.free, twin.sources, twin.memo = dict(self.free), dict(self.sources), dict(self.memo)
        return twin

    def varied(self, changes: Wanted) -> Choices:
        plan, scale, patterns, wanted = self.choices
        return Choices(plan, scale, dict(patterns), wanted | changes)

    def settle(self) -> None:
        """Values that have not counted so far will be plain ones."""
        plan, scale, _, wanted = self.choices
        self.choices = Choices(plan, scale._replace(entries=0), {}, {key: wanted[key] for key in self.free})

    def formula(self, symbol: Symbol) -> Any:
        return self.plan.statement.defined.get(symbol) or self.plan.formula(symbol)

    def values_of(self, key: Key) -> Values:
        return VALUES[_SETTINGS[key[0]]] if key[0] in _SETTINGS else self._rules(key[0]).values

    def _extent(self, sort: Sort) -> int:
        if sort.carrier is not INT or not self.plan.outline.endless:
            return self.choices.scale.size
        return int(
            self.free.get(EXTENT)
            or self._setting(EXTENT, self.random.randint(1, self.choices.scale.size + 1), 1)
        )

    def points(self, sort: Sort, depth: int) -> Sequence[Any]:
        points = VALUES[sort].standing_for_all(self.dim if sort in ARRAYS else self._extent(sort), depth)
        if sort is INT and self.plan.policy.has_formula_sequences:
            return [*points, _FAR_INDEX]
        if sort is not REAL or depth:
            return points
        named = [value for key, value in self.items() if len(key) == 1 and isinstance(value, float)]
        return [*points, *named[:_NAMED_PROBES]]

    def shared(self, key: Key) -> Key:
        """The key under which the value for this one is kept."""
        rules, parts = self._rules(key[0]), list(key)
        for place in rules.folded:
            sort = rules.symbol.domain[place - 1]
            parts[place] = VALUES[sort].shared(key[place], self._extent(sort))
        return tuple(parts)

    def _rules(self, name: str) -> CompiledRules:
        if name not in self._compiled:
            if name not in self.plan.symbols:
                local = self.locals[owner(name)]
                return compiled_rules(
                    self.plan, local if local.name == name else entries_of(local), self.floats
                )
            self._compiled[name] = compiled_rules(self.plan, self.plan.symbols[name], self.floats)
        return self._compiled[name]

    def __missing__(self, key: Key) -> Any:
        rules = self._compiled.get(key[0]) or self._rules(key[0])
        self.spend(rules.work)
        for place in rules.naturals:
            if key[place] < 0:
                raise Undefined("a negative argument")
        if rules.definition:
            value = self._defined(key, rules)
            if type(value) is int and value.bit_length() > _MAX_BITS:
                raise OverflowError
        elif rules.folded and (shared := self.shared(key)) != key:
            return self[shared]
        elif rules.symbol is POINT or rules.symbol is POINT_NUMBER:
            return key[1]
        elif rules.symbol in trees.SYMBOLS:
            value = self._of_outcomes(rules.symbol, key[1:])
        elif key in self._making:
            raise _Circular(key)
        else:
            self._making.add(key)
            try:
                value = self._made(key, rules)
            finally:
                self._making.discard(key)
        self[key] = value
        return value

    def _defined(self, key: Key, rules: CompiledRules) -> Any:
        definition = rules.definition
        if not isinstance(definition, Recursion):
            return rules.bodies[0](self, key[:0:-1])
        place, counter = definition.position + 1, key[definition.position + 1]
        args, (base, step) = equation_at(definition, key[1:])[1], rules.bodies
        if (
            not definition.label
            and counter > _STACK_STEPS
            and (key[0], *args) not in self
            and definition.calls
        ):
            self.spend(counter)
            for earlier in range(_STACK_STEPS, counter, _STACK_STEPS):
                self[(*key[:place], earlier, *key[place + 1 :])]
        value = (step if counter else base)(self, args[::-1])
        if rules.symbol.result is NAT and value < 0:
            raise Undefined("a negative value")
        return value

    def _made(self, key: Key, rules: CompiledRules) -> Any:
        scope = key[:0:-1]
        for guard, bound, rule in rules.equations:
            try:
                if guard(self, scope):
                    value, self.sources[key] = bound(self, scope), rule
                    return rules.values.at_bound(value, "eq")
            except _NO_VALUE:
                continue
            except _Circular as circle:
                if circle.args[0] != key:
                    raise
        bounds = self._bounds(rules, scope) if rules.bounds else rules.values.own_bounds
        if rules.symbol.result is PARAMETER:
            bounds = Bounds(0, len(self.weights()) - 1)
        if key[0] in self.plan.neutral and not (bounds.floor or bounds.ceiling):
            return self.plan.neutral[key[0]]
        return self._chosen(key, rules, bounds)

    def _bounds(self, rules: CompiledRules, scope: Scope) -> Bounds:
        low, high, floor, ceiling = rules.values.own_bounds
        for guard, bound, rule in rules.bounds:
            try:
                if not guard(self, scope):
                    continue
                end = rules.values.at_bound(bound(self, scope), rule.op)
            except (*_NO_VALUE, _Circular):
                continue
            if rule.op in ("ge", "gt"):
                if end > low or (end == low and rule.op == "gt"):
                    low, floor = end, rule
            elif end < high or (end == high and rule.op == "lt"):
                high, ceiling = end, rule
        return Bounds(low, high, floor, ceiling)

    def _chosen(self, key: Key, rules: CompiledRules, bounds: Bounds) -> Any:
        """The wanted value, within the bounds. One that fails a check is drawn again."""
        choices = self.choices
        name = (key[0].rstrip(RAW), *key[1:]) if key[0][-1] == RAW else key
        wanted = choices.wanted.get(name)
        is_patterned = len(key) > 1 and key[0] not in self.plan.neutral and choices.scale.entries is None
        if wanted is None and is_patterned:
            wanted = choices.continued(self.random, name, rules.symbol.result is REAL, self.stride)
        if wanted is None and choices.scale.entries is not None:
            wanted = self._plain(rules, choices.scale.entries)
        for attempt in range(_TRIES):
            if wanted is None or attempt:
                wanted = self._drawn(name[0], rules, bounds)
            value, source = rules.values.fitted(wanted, bounds, choices.scale.digits)
            if not rules.checks or self._passes(rules, key[:0:-1], value):
                break
        choices.wanted[name], self.free[name] = wanted, value
        if source:
            self.sources[key] = source
        return value

    def _plain(self, rules: CompiledRules, entries: int) -> float | None:
        """The number that is wanted where nothing is drawn; None for a size, and for what is no number."""
        symbol = rules.symbol
        if rules.role is Role.SIZE or not REAL.accepts(symbol.result.carrier):
            return None
        is_entry = symbol.domain and not (symbol in self.plan.coefficients and symbol.name.endswith(LEADING))
        value = self.plan.neutral.get(symbol.name, entries if is_entry else 1)
        return float(value) if symbol.result is REAL else value

    def _drawn(self, name: str, rules: CompiledRules, bounds: Bounds) -> Any:
        random, (_, scale, patterns, _) = self.random, self.choices
        if name in self.plan.neutral:  # the amount of an adjustment: none, or as much as is allowed
            neutral = float(self.plan.neutral[name])
            return random.choice((neutral, neutral, math.inf, -math.inf))
        if self.free and rules.symbol.result is REAL and random.random() < _REPEATS:
            last = next(reversed(self.free.values()))
            if type(last) is float:
                return last
        role = patterns[name].role if name in patterns else Role.ROUND if scale.is_round else Role.FREE
        return rules.values.drawn(random, scale, rules.role or role, bounds)

    def _passes(self, rules: CompiledRules, scope: Scope, value: Any) -> bool:
        self.spend(rules.work // 2)
        try:
            return all(
                not guard(self, scope) or check(self, (value, *scope)) for guard, check, _ in rules.checks
            )
        except (*_NO_VALUE, _Circular):
            return True
