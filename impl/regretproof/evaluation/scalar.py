"""What a term means, written once for every kind of number. A term is compiled to a closure.

This settles the order of evaluation, what is undefined, and the values through which a variable runs.
An `Arithmetic` supplies the numbers. A truth value of None means defined, but not decided.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from regretproof.evaluation.outcomes import TooLong, Undecided, Undefined
from regretproof.evaluation.shapes import (
    conditions_on_arguments,
    cost,
    limits,
    loop_of,
    loose_indices,
    meaning_of,
    meaning_on_arguments,
    without_root,
)
from regretproof.evaluation.values import Value
from regretproof.logic.binders import binder_of
from regretproof.logic.definedness import conditions
from regretproof.logic.operators import NEUTRAL, OPERATORS, Binder, Condition, Over, UnknownOperator
from regretproof.logic.terms import BOOL, INT, PARAMETER, Term, subterms, term_cache

Scope = tuple[Value, ...]  # the values of the bound variables, innermost first
Code = Callable[[Any, Scope], Value]  # takes the arithmetic's own kind of State
Join = Callable[[Any, list[Value]], Value]
# Gives an operator a value of its own: the term's code, from its arguments'. It is run only where the
# conditions in the operator's row hold. With None, the operator is evaluated as if it had no rule.
Rule = Callable[["Arithmetic", Term, list[Code]], Code | None]
_BRANCH_COST = 20


class State(Protocol):
    """One evaluation in progress."""

    memo: dict[Hashable, Value]

    def spend(self, steps: int) -> None: ...

    def span(self, low: Value, high: Value, each: int) -> range:
        """The range, paid for as a loop whose body has `each` nodes."""

    def weights(self) -> Sequence[Value]:
        """Of the points of W."""


def known(truth: Value) -> Value:
    if truth is None:
        raise Undecided("a condition is undecided")
    return truth


def definite(value: Value) -> Value:
    """An integer or a history, and no ball or generic point that stands for one."""
    if not isinstance(value, int | tuple):
        raise Undecided("an integer or a history is not known exactly")
    return value


def all_or_any(decisive: bool, truths: Sequence[bool | None]) -> bool | None:
    """`all` is settled by a False, and `any` by a True."""
    return decisive if decisive in truths else None if None in truths else not decisive


def pointwise(function: Callable[..., Value]) -> Rule:
    """The rule of an operator that takes no lambda. `function` takes the state and the arguments' values."""

    def rule(arithmetic: "Arithmetic", term: Term, args: list[Code]) -> Code:
        match args:
            case [a]:
                return lambda c, s: function(c, a(c, s))
            case [a, b]:
                return lambda c, s: function(c, a(c, s), b(c, s))
        return lambda c, s: function(c, *[arg(c, s) for arg in args])

    return rule


@dataclass(frozen=True)
class OwnConditions:
    """A rule that raises `Undefined` by itself, so that the conditions in its row need not be evaluated."""

    rule: Rule

    def __call__(self, arithmetic: "Arithmetic", term: Term, args: list[Code]) -> Code | None:
        return self.rule(arithmetic, term, args)


class Arithmetic(ABC):
    rules: Mapping[str, Rule]  # by the name of the operator

    @abstractmethod
    def number(self, term: Term) -> Code: ...

    @abstractmethod
    def application(self, term: Term, args: list[Code]) -> Code: ...

    @abstractmethod
    def operation(self, term: Term, args: list[Code]) -> Code | None:
        """For arguments that meet the conditions. None if the operator's row has no value of this kind."""

    @abstractmethod
    def join(self, op: str) -> Join:
        """The operator on any number of values."""

    @abstractmethod
    def is_zero(self, value: Value) -> bool: ...

    @abstractmethod
    def key(self, values: list[Value]) -> tuple[Hashable, ...]:
        """Equal only if the values are."""

    @abstractmethod
    def endless(self, quantifier: Term) -> Code:
        """A quantifier over infinitely many values."""

    @abstractmethod
    def all_that_differ(self, quantifier: Term) -> Callable[[Any, Scope], Sequence[Value]]:
        """Finitely many values, such that the body takes the same steps at any other as at one of them."""

    def checks(self, condition: Condition) -> bool:
        """False if the operation fails by itself where the condition does."""
        return True

    def unsure(self, code: Code) -> Code:
        """For a claim that is only tried at some points, where that is all the arithmetic can do."""
        return code

    def finished(self, term: Term, code: Code) -> Code:
        return code

    @term_cache
    def code(self, term: Term) -> Code:
        """A lambda's code is that of its body, and expects the arguments in the scope."""
        try:
            return self.finished(term, self._node(term, list(map(self.code, term.args))))
        except UnknownOperator:
            return _no_value

    @term_cache
    def can_evaluate(self, term: Term) -> bool:
        """False if some part of the term is undecided whatever the values are."""
        return all(self.code(part) is not _no_value for part in subterms(term))

    def _needed(self, term: Term) -> Code:
        """The code of a formula from an operator's row, without which the operator has no value."""
        if not self.can_evaluate(term):
            raise UnknownOperator(term.op)
        return self.code(term)

    def _node(self, term: Term, args: list[Code]) -> Code:
        match term.op:
            case "number":
                return self.number(term)
            case "bound":
                return _variable(term.data[0])
            case "lambda":
                return args[0]
            case "apply":
                return self.application(term, args)
            case "not":
                return _negation(args[0])
        if square := without_root(term):
            return self.code(square)
        row = OPERATORS[term.op]
        if row.is_lazy:
            return _lazy(term.op, args)
        if isinstance(self.rules.get(term.op), OwnConditions) and (code := self._by_rule(term, args)):
            return self._remembered(term, code)
        if any(arg.inputs for arg in term.args):
            return self._remembered(term, self._checked_binder(term, self._binder(term, args)))
        if term.op in NEUTRAL and len(args) != 2:
            join = self.join(term.op)
            return lambda c, s: join(c, [arg(c, s) for arg in args])
        return self._checked_operation(term, args)

    def _by_rule(self, term: Term, args: list[Code]) -> Code | None:
        return self.rules[term.op](self, term, args) if term.op in self.rules else None

    def _value(self, term: Term, args: list[Code]) -> Code:
        if code := self._by_rule(term, args) or self.operation(term, args):
            return code
        meaning = self._needed(meaning_on_arguments(term))
        return lambda c, s: meaning(c, tuple([arg(c, s) for arg in args]))

    def _checked_operation(self, term: Term, args: list[Code]) -> Code:
        claims = conditions_on_arguments(term) if any(map(self.checks, OPERATORS[term.op].conditions)) else ()
        if not claims:
            return self._value(term, args)
        checks = [(self._needed(claim), failure) for claim, failure in claims]
        operate = self._value(term, list(map(_variable, range(len(args)))))

        def checked(state: State, scope: Scope) -> Value:
            values = tuple([arg(state, scope) for arg in args])
            for holds, failure in checks:
                if not known(holds(state, values)):
                    raise Undefined(failure, term)
            return operate(state, values)

        return checked

    def _checked_binder(self, term: Term, loop: Code) -> Code:
        # W is finite here, so a function that has values is bounded.
        claims = [
            each
            for each in conditions(term.op, term.args)
            if each[0].op not in ("bounded", "bounded_entries")
        ]
        checks = [(self._needed(claim), failure) for claim, failure in claims]

        def checked(state: State, scope: Scope) -> Value:
            for holds, failure in checks:
                if not known(holds(state, scope)):
                    raise Undefined(failure, term)
            return loop(state, scope)

        return checked if checks else loop

    def _remembered(self, term: Term, loop: Code) -> Code:
        """A loop that ignores some enclosing variable is run once for all its values."""
        used, key_of = loose_indices(term), self.key

        def remembered(state: State, scope: Scope) -> Value:
            if scope and len(used) == len(scope):
                return loop(state, scope)
            key = (term, key_of([scope[index] for index in used])) if used else term
            value = state.memo.get(key)
            if value is None:
                value = state.memo[key] = loop(state, scope)
            return value

        return remembered

    def _binder(self, term: Term, args: list[Code]) -> Code:
        if code := self._by_rule(term, args):
            return code
        binder = loop_of(term)
        return self._loop(term, args, binder) if binder else self.by_definition(term)

    def by_definition(self, term: Term) -> Code:
        """For a term with a lambda among its arguments."""
        meaning = self._needed(meaning_of(term.op, *term.args))
        is_exact = not OPERATORS[term.op].binder or bool(OPERATORS[term.op].means)
        plain = [self.code(arg) for arg in term.args if not arg.inputs]

        def defined(state: State, scope: Scope) -> Value:
            for arg in plain:
                arg(state, scope)  # it must have a value, even if the definition does not reach it
            try:
                return meaning(state, scope)
            except Undefined:
                if is_exact:
                    raise
                raise Undecided("the definition may reach further than the operator does") from None

        return defined

    def _loop(self, term: Term, args: list[Code], binder: Binder) -> Code:
        match binder.over:
            case Over.RANGE if binder.join:
                return self._over_range(term, args, self.join(binder.join))
            case Over.SORT if binder.join:
                return self._quantifier(term, args[0], decisive=not NEUTRAL[binder.join])
            case Over.PRIOR:
                return self._over_prior(term, args[0], binder.join)
            case Over.PATHS:
                return self._expectation(term, args)
            case Over.PREFIXES:
                return self._possible(*args)
        raise UnknownOperator(term.op)

    def _over_range(self, term: Term, args: list[Code], join: Join) -> Code:
        (low, high, *filters, body), each, if_empty = args, _each(term), binder_of(term).if_empty
        if not filters and not if_empty:
            return lambda c, s: join(c, [body(c, (i, *s)) for i in c.span(low(c, s), high(c, s), each)])
        kept = _lazy("and", filters)

        def filtered(state: State, scope: Scope) -> Value:
            span = state.span(low(state, scope), high(state, scope), each)
            members = [body(state, (i, *scope)) for i in span if known(kept(state, (i, *scope)))]
            if if_empty and not members:
                raise Undefined(if_empty, term)
            return join(state, members)

        return filtered

    def _over_prior(self, term: Term, body: Code, op: str | None) -> Code:
        each, total, times = _each(term), self.join(op or "add"), self.join("mul")

        def integral(state: State, scope: Scope) -> Value:
            weights = state.weights()
            heights = [body(state, (point, *scope)) for point in state.span(0, len(weights), each)]
            if op is None:
                return True
            return total(state, [times(state, [*pair]) for pair in zip(weights, heights, strict=True)])

        return integral

    def _branches(
        self, state: State, source: Code, scope: Scope, alphabet: Value, history: Value
    ) -> list[tuple[Value, Value]]:
        """The histories that are one label longer and have a weight other than 0, with that weight."""
        labels = state.span(0, alphabet, _BRANCH_COST)
        state.spend(len(labels) * (len(definite(history)) // 16))
        weights = [source(state, (label, history, *scope)) for label in labels]
        return [((*history, y), weight) for y, weight in enumerate(weights) if not self.is_zero(weight)]

    def _expectation(self, term: Term, args: list[Code]) -> Code:
        (source, *plain, body), each, total, times = args, _each(term), self.join("add"), self.join("mul")

        def expectation(state: State, scope: Scope) -> Value:
            alphabet, steps, start = (arg(state, scope) for arg in plain)
            level = [(start, 1)]
            for _ in state.span(0, steps, 1):
                state.span(0, len(level), each)
                level = [
                    (longer, times(state, [mass, weight]))
                    for history, mass in level
                    for longer, weight in self._branches(state, source, scope, alphabet, history)
                ]
            return total(state, [times(state, [mass, body(state, (h, *scope))]) for h, mass in level])

        return expectation

    def _possible(self, source: Code, alphabet: Code, history: Code) -> Code:
        def possible(state: State, scope: Scope) -> bool:
            size, h = definite(alphabet(state, scope)), definite(history(state, scope))
            return all(
                h[n] < size and not self.is_zero(source(state, (h[n], h[:n], *scope)))
                for n in state.span(0, len(h), 1)
            )

        return possible

    def _quantifier(self, term: Term, body: Code, decisive: bool) -> Code:
        domain, endless = self.domain(term), self.endless(term)

        def quantified(state: State, scope: Scope) -> Value:
            values = domain(state, scope)
            if values is None:
                return endless(state, scope)
            return all_or_any(decisive, [body(state, (value, *scope)) for value in values])

        return quantified

    @term_cache
    def ends(self, quantifier: Term) -> Callable[[Any, Scope], tuple[int | None, int | None]]:
        """The first value in a quantifier's range and the first past it, where the guards give them."""
        lows, highs = (list(map(self.code, side)) for side in limits(quantifier)[:2])
        return lambda c, s: (
            max([definite(end(c, s)) for end in lows]) if lows else None,
            min([definite(end(c, s)) for end in highs]) if highs else None,
        )

    @term_cache
    def domain(self, quantifier: Term) -> Callable[[Any, Scope], Sequence[Value] | None]:
        """The only values at which a quantifier's body can count or be undefined, or else None."""
        sort, each = quantifier.args[0].inputs[0], _each(quantifier)
        lows, highs, paths = limits(quantifier)
        if sort is BOOL:
            return lambda c, s: [bool(place) for place in c.span(0, 2, each)]
        if sort is PARAMETER:
            return lambda c, s: c.span(0, len(c.weights()), each)
        if sort is INT and len(lows) == len(highs) == 1:
            low, high = self.code(lows[0]), self.code(highs[0])
            return lambda c, s: c.span(low(c, s), high(c, s), each)
        ends = self.ends(quantifier)
        if sort is INT and lows and highs:
            return lambda c, s: c.span(*ends(c, s), each)
        if paths is None:
            return lambda c, s: None
        source, alphabet = map(self.code, paths)

        def possible_histories(state: State, scope: Scope) -> list[Value] | None:
            shortest, too_long = (end or 0 for end in ends(state, scope))
            if too_long <= max(shortest, 0):
                return []
            histories: list[Value] = [()]
            try:
                size = alphabet(state, scope)
                for history in histories:
                    if len(history) + 1 < too_long:
                        histories += [h for h, _ in self._branches(state, source, scope, size, history)]
            except Undefined:
                return None
            state.span(0, len(histories), each)
            return histories

        return possible_histories


def _each(binder: Term) -> int:
    return cost(binder.args[-1].args[0]) + 2


def _variable(index: int) -> Code:
    return lambda c, s: s[index]


def _no_value(state: State, scope: Scope) -> Value:
    raise TooLong("an operator has no value in this arithmetic")


def _negation(claim: Code) -> Code:
    def negation(state: State, scope: Scope) -> bool | None:
        truth = claim(state, scope)
        return None if truth is None else not truth

    return negation


def _after_undecided(second: Code, decisive: bool, state: State, scope: Scope) -> bool | None:
    try:
        return all_or_any(decisive, [None, second(state, scope)])
    except Undefined:
        raise Undecided("an undefined term follows an undecided condition") from None


def _connective(first: Code, second: Code, goes_on: bool, decisive: bool) -> Code:
    """The second part is evaluated if the first is `goes_on`. Otherwise the value is `decisive`."""

    def connective(state: State, scope: Scope) -> Value:
        truth = first(state, scope)
        if truth is None:
            return _after_undecided(second, decisive, state, scope)
        return second(state, scope) if truth == goes_on else decisive

    return connective


def _lazy(op: str, args: list[Code]) -> Code:
    match op, args:
        case "ite", [condition, then, otherwise]:
            return lambda c, s: then(c, s) if known(condition(c, s)) else otherwise(c, s)
        case "implies", [premise, conclusion]:
            return _connective(premise, conclusion, goes_on=True, decisive=True)
        case "and" | "or", []:
            return lambda c, s: NEUTRAL[op]
        case "and" | "or", [only]:
            return only
        case "and" | "or", _:
            first, second = _lazy(op, args[: len(args) // 2]), _lazy(op, args[len(args) // 2 :])
            return _connective(first, second, goes_on=op == "and", decisive=op == "or")
    raise UnknownOperator(op)
