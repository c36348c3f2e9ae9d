"""One pass over a term at one precision. This is the reference for what a term means."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce

from flint import arb

from regretproof.evaluation.numbers import Arithmetic, Number, known_sign
from regretproof.evaluation.outcomes import BadValue, TooLong, Undecided, Undefined
from regretproof.evaluation.quantifiers import quantify
from regretproof.evaluation.shapes import as_lambdas, equation_at, loose_indices
from regretproof.evaluation.values import Generic, Table, Value, as_value, entry, whole
from regretproof.logic.statements import Definition, Recursion, Statement
from regretproof.logic.terms import HISTORY, INT, NAT, PARAMETER, REAL, Symbol, Term

Scope = tuple[Value, ...]  # the values of the bound variables, innermost first
_SIGNS = {"lt": (-1,), "le": (-1, 0), "gt": (1,), "ge": (0, 1), "eq": (0,), "ne": (-1, 1)}
_BINDERS = {"sum", "prod", "least", "greatest", "integral", "bounded", "expect", "forall", "exists"}
_MAX_DEPTH = 12  # of calls of a `rec` on Python's stack


class _Deferred(Exception):
    """A call of a `rec` that is to be made first, from the bottom of the stack."""


def _known(value: Value) -> Value:
    if value is None:
        raise Undecided("a condition is undecided")
    return value


def _key(values: Sequence[Value]) -> tuple[Value, ...]:
    """Equal balls need not be equal numbers, so a ball gives a key that is never met again."""
    return tuple([object() if type(value) is arb else value for value in values])


class Walk:
    """A truth value of None means defined, but not decided."""

    def __init__(
        self,
        statement: Statement,
        values: Mapping[Symbol, Value],
        prior: Sequence[Value],
        arithmetic: Arithmetic,
    ) -> None:
        self.statement, self.values, self.prior, self.arithmetic = statement, values, prior, arithmetic
        self.work = 0
        self._memo: dict[tuple[Term | Symbol, tuple[Value, ...]], Value] = {}
        self._undefined_calls: dict[tuple[Symbol, tuple[Value, ...]], Undefined] = {}
        self._depth = 0

    def spend(self, steps: int) -> None:
        self.work -= max(steps, 0)
        if self.work < 0:
            raise TooLong("the evaluation takes too many steps")

    def value(self, term: Term, scope: Scope = ()) -> Value:
        op = term.op
        if op == "bound":
            return scope[term.data[0]]
        if op == "number":
            return term.data.numerator if term.sort is INT else term.data
        self.work -= 1
        try:
            if op == "apply":
                return self.apply(term.data, tuple([self.value(arg, scope) for arg in term.args]))
            if op in _BINDERS:
                used = loose_indices(term)
                if scope and len(used) == len(scope):
                    return self._binder(term, scope)
                key = term, _key([scope[index] for index in used])
                if key not in self._memo:
                    self._memo[key] = self._binder(term, scope)
                return self._memo[key]
            if op == "ite":
                return self.value(term.args[1 if _known(self.value(term.args[0], scope)) else 2], scope)
            if op in ("and", "or", "implies"):
                return self._connective(term, scope)
            if op == "witness":
                raise TooLong("a choice has no value")
            if op == "possible":
                return self._possible(term, scope)
            return self.operate(op, [self.value(arg, scope) for arg in term.args])
        except Undefined as error:
            error.term = error.term or term
            raise

    def call(self, function: Term, scope: Scope, *arguments: Value) -> Value:
        if not arguments:
            return self.value(function, scope)
        try:
            return self.call(function.args[0], (arguments[0], *scope), *arguments[1:])
        except Undefined as error:
            error.leave(function, arguments[0])
            raise

    def operate(self, op: str, args: list[Value]) -> Value:
        if op in _SIGNS:
            return self.relation(op, *args)
        if op in ("add", "sub") and len(args) == 2 and isinstance(args[0], Generic):
            return args[0].shifted(args[1] if op == "add" else self.arithmetic.neg(args[1]))
        if op in ("add", "mul"):
            return reduce(getattr(self.arithmetic, op), args) if args else int(op == "mul")
        if op == "not":
            return None if args[0] is None else not args[0]
        if any(isinstance(arg, Generic) for arg in args):
            raise TooLong("an operation on a generic point")
        match op, args:
            case "nil", _:
                return ()
            case "len", [history]:
                return len(history)
            case "ext", [history, label]:
                if whole(label) < 0:
                    raise Undefined("a negative label")
                return (*history, label)
            case "at" | "take", [history, index]:
                if not 0 <= whole(index) < len(history) + (op == "take"):
                    raise Undefined("an index outside the history")
                return history[index] if op == "at" else history[:index]
        return getattr(self.arithmetic, op)(*args)

    def relation(self, op: str, left: Value, right: Value) -> bool | None:
        if isinstance(left, Generic) or isinstance(right, Generic):
            point, other, turn = (left, right, 1) if isinstance(left, Generic) else (right, left, -1)
            if op in ("eq", "ne"):
                point.differs_from(other)
                return op == "ne"
            return turn * point.compare(other) in _SIGNS[op]
        if left is None or right is None:
            return None
        order = int(left != right) if isinstance(left, tuple) else self.arithmetic.compare(left, right)
        return None if order is None else order in _SIGNS[op]

    def _connective(self, term: Term, scope: Scope) -> bool | None:
        decisive, unsure = term.op != "and", False
        for place, arg in enumerate(term.args):
            try:
                truth = self.value(arg, scope)
            except Undefined:
                if unsure:
                    raise Undecided("an undefined term follows an undecided condition") from None
                raise
            if truth is None:
                unsure = True
            elif (truth != (term.op == "implies" and not place)) == decisive:
                return decisive
        return None if unsure else not decisive

    def span(self, low: Value, high: Value) -> range:
        self.spend(whole(high) - whole(low))
        return range(low, high)

    def branches(
        self, source: Term, scope: Scope, alphabet: Value, history: Value
    ) -> Iterator[tuple[Value, Number]]:
        """The histories that are one label longer and have a weight other than 0, with that weight."""
        if isinstance(history, Generic):
            raise TooLong("an operation on a generic point")
        for label in self.span(0, alphabet):
            self.spend(len(history) // 16)
            weight = self.call(source, scope, history, label)
            if known_sign(weight):
                yield (*history, label), weight

    def _possible(self, term: Term, scope: Scope) -> bool:
        alphabet, history = whole(self.value(term.args[1], scope)), self.value(term.args[2], scope)
        return all(
            history[n] < alphabet and known_sign(self.call(term.args[0], scope, history[:n], history[n]))
            for n in self.span(0, self.operate("len", [history]))
        )

    def _binder(self, term: Term, scope: Scope) -> Value:
        op, body, arithmetic = term.op, term.args[-1], self.arithmetic
        if op in ("forall", "exists"):
            return quantify(self, term, scope)
        if op in ("integral", "bounded"):
            heights = [self.call(body, scope, point) for point in self.points()]
            return op == "bounded" or reduce(arithmetic.add, map(arithmetic.mul, self.weights(), heights))
        if op == "expect":
            alphabet, steps, start = (self.value(arg, scope) for arg in term.args[1:4])
            if whole(steps) < 0:
                raise Undefined("an expectation over a negative number of steps")
            level: list[tuple[Value, Number]] = [(start, 1)]
            for _ in self.span(0, steps):
                level = [
                    (longer, arithmetic.mul(mass, weight))
                    for history, mass in level
                    for longer, weight in self.branches(term.args[0], scope, alphabet, history)
                ]
            parts = [arithmetic.mul(mass, self.call(body, scope, history)) for history, mass in level]
            return reduce(arithmetic.add, parts or [0])
        span = self.span(self.value(term.args[0], scope), self.value(term.args[1], scope))
        if op in ("sum", "prod"):
            items = (self.call(body, scope, index) for index in span)
            neutral: Number = int(op == "prod")
            return reduce(arithmetic.add if op == "sum" else arithmetic.mul, items, neutral)
        members = [self.call(body, scope, i) for i in span if _known(self.call(term.args[2], scope, i))]
        if not members:
            raise Undefined(f"the {'minimum' if op == 'least' else 'maximum'} of nothing")
        return reduce(arithmetic.min if op == "least" else arithmetic.max, members)

    def points(self) -> range:
        if not self.prior:
            raise BadValue("no prior is given for W")
        return self.span(0, len(self.prior))

    def weights(self) -> list[Number]:
        return [self.read(weight, Symbol("the prior", REAL), ()) for weight in self.prior]

    def apply(self, symbol: Symbol, arguments: tuple[Value, ...]) -> Value:
        for sort, argument in zip(symbol.domain, arguments, strict=True):
            if sort.carrier is INT and not isinstance(argument, Generic):
                whole(argument)
            if sort is NAT and self.relation("lt", argument, 0):
                raise Undefined(f"a negative argument of {symbol.name}")
            _known(argument)
        key = symbol, _key(arguments)
        if key not in self._memo:
            self.spend(1)
            definition = self.statement.defined.get(symbol)
            if symbol in self.values:
                self._memo[key] = self._given(symbol, arguments)
            elif isinstance(definition, Recursion) and key[1] == arguments:
                self._recur(definition, arguments)
            elif definition:
                self._memo[key] = self.unfold(definition, arguments)
            else:
                raise BadValue(f"{symbol.name} has no value")
        return self._memo[key]

    def unfold(self, definition: Definition | Recursion, arguments: tuple[Value, ...]) -> Value:
        """The value by one step of the definition."""
        if isinstance(definition, Definition):
            return self.call(as_lambdas(definition)[0], (), *arguments)
        if isinstance(arguments[definition.position], Generic):
            raise TooLong("a recursion at a generic point")
        function, arguments = equation_at(definition, arguments)
        result = self.call(function, (), *arguments)
        if definition.symbol.result is NAT and _known(self.relation("lt", result, 0)):
            raise Undefined(f"a negative value of {definition.symbol.name}, which is a nat")
        return result

    def _recur(self, recursion: Recursion, arguments: tuple[Value, ...]) -> None:
        if error := self._undefined_calls.get((recursion.symbol, arguments)):
            raise error
        if self._depth >= _MAX_DEPTH:
            raise _Deferred(recursion, arguments)
        waiting = [(recursion, arguments)]
        self._depth += 1
        try:
            while waiting:
                recursion, arguments = waiting[-1]
                try:
                    self._memo[recursion.symbol, arguments] = self.unfold(recursion, arguments)
                    waiting.pop()
                except _Deferred as deferred:
                    if self._depth > 1:
                        raise
                    waiting.append((deferred.args[0], deferred.args[1]))
                except Undefined as error:
                    if len(waiting) == 1:
                        raise
                    # Only the caller knows whether the call is certainly reached, so it is raised there.
                    self._undefined_calls[recursion.symbol, arguments] = error
                    waiting.pop()
        finally:
            self._depth -= 1

    def _given(self, symbol: Symbol, arguments: tuple[Value, ...]) -> Value:
        result = self.read(self.values[symbol], symbol, arguments)
        if isinstance(result, Generic):
            return result
        if symbol.result.carrier is INT and isinstance(result, Fraction):
            raise BadValue(f"{symbol.name} is given {result}, which is not an integer")
        if symbol.result is NAT and self.relation("lt", result, 0):
            raise BadValue(f"{symbol.name} is a nat, but is given {result}")
        if symbol.result is PARAMETER and result not in self.points():
            raise BadValue(f"W has no point {result}")
        if symbol.result is HISTORY and min(result, default=0) < 0:
            raise BadValue(f"{symbol.name} is given a negative label")
        return result

    def read(self, given: Value, symbol: Symbol, arguments: tuple[Value, ...]) -> Value:
        while arguments and isinstance(given, list):
            given, arguments = entry(given, arguments[0]), arguments[1:]
        if isinstance(given, Table):
            given, arguments = given.at(arguments), ()
        elif callable(given):
            if any(isinstance(argument, Generic) for argument in arguments):
                raise TooLong(f"{symbol.name} is a Python function, which cannot be read at every argument")
            given, arguments = given(*arguments), ()
        if isinstance(given, Term):
            try:
                return self.call(given, (), *arguments[: len(given.inputs)])
            except Undefined as error:
                raise BadValue(f"the value of {symbol.name} is undefined: {error.reason}") from None
        return as_value(given, symbol)
