"""One rigorous pass over a term at one precision: exact numbers while they are cheap, and otherwise balls."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import count

from flint import arb

from regretproof.evaluation import probability
from regretproof.evaluation.analysis import rules as analysis
from regretproof.evaluation.convex import claims
from regretproof.evaluation.convex import rules as convex
from regretproof.evaluation.linear import rules as linear
from regretproof.evaluation.linear.tensors import Matrix, Vector, matrix_of
from regretproof.evaluation.numbers import Number, Numbers, ball, known_sign
from regretproof.evaluation.outcomes import BadValue, TooLong, Undecided, Undefined
from regretproof.evaluation.scalar import Arithmetic, Code, Join, Rule, Scope, all_or_any, definite, known
from regretproof.evaluation.shapes import as_lambdas, equation_at, loop_of
from regretproof.evaluation.values import Generic, Table, Value, as_value, entry
from regretproof.language.syntax import DIM, SHOWN
from regretproof.logic.binders import Range, binder_of, binding
from regretproof.logic.operators import NEUTRAL, OPERATORS
from regretproof.logic.statements import Definition, Recursion, Statement
from regretproof.logic.terms import ARRAYS, HISTORY, INT, NAT, PARAMETER, REAL, VEC, Symbol, Term, make

_LONG_LOOP = 200
_MAX_DEPTH = 12  # of calls of a `rec` on Python's stack


class _Deferred(Exception):
    """A call of a `rec` that is to be made first, from the bottom of the stack."""


def _function(op: str) -> Callable[..., Value] | None:
    """The operator's rigorous value. It takes the `Numbers` first."""
    exact, method = OPERATORS[op].exact, OPERATORS[op].ball
    if isinstance(exact, str):
        function: Callable[..., Value] = getattr(Numbers, exact)
        return function
    if exact:
        return lambda _, *values: exact(*map(definite, values))
    if method:
        return lambda _, *values: getattr(arb, method)(*map(ball, values))
    return None


_RULES: dict[str, Rule] = {
    **linear.RULES,
    **probability.RULES,
    **convex.RULES,
    **claims.RULES,
    **analysis.RIGOROUS_RULES,
}


class Rigorous(Arithmetic):
    rules = _RULES

    def number(self, term: Term) -> Code:
        value = term.data.numerator if term.sort is INT else term.data
        return lambda c, s: value

    def application(self, term: Term, args: list[Code]) -> Code:
        def applied(walk: Walk, scope: Scope) -> Value:
            walk.work -= 1
            try:
                return walk.apply(term.data, tuple([arg(walk, scope) for arg in args]))
            except Undefined as error:
                error.term = error.term or term
                raise

        return applied

    def operation(self, term: Term, args: list[Code]) -> Code | None:
        op, function = term.op, _function(term.op)
        if OPERATORS[op].orders:
            left, right = args
            return lambda c, s: c.relation(op, left(c, s), right(c, s))
        if function is None:
            return None

        def operated(walk: Walk, scope: Scope) -> Value:
            walk.work -= 1
            return function(walk.numbers, *[arg(walk, scope) for arg in args])

        def binary(walk: Walk, scope: Scope) -> Value:
            walk.work -= 1
            a, b = args[0](walk, scope), args[1](walk, scope)
            if type(a) is Generic and op in ("add", "sub"):
                return a.shifted(b if op == "add" else walk.numbers.neg(b))
            return function(walk.numbers, a, b)

        return binary if len(args) == 2 else operated

    def join(self, op: str) -> Join:
        function = getattr(Numbers, str(OPERATORS[op].exact))
        return lambda c, values: reduce(partial(function, c.numbers), values) if values else NEUTRAL[op]

    def is_zero(self, value: Value) -> bool:
        return not known_sign(value)

    def key(self, values: Sequence[Value]) -> tuple[Hashable, ...]:
        """Equal balls need not be equal numbers, so a ball gives a key that is never met again."""
        return tuple(
            [object() if type(x) is arb or (type(x) is Vector and arb in map(type, x)) else x for x in values]
        )

    def endless(self, quantifier: Term) -> Code:
        return lambda c, s: c.decide_endless(c, quantifier, s)

    def all_that_differ(self, quantifier: Term) -> Callable[[Walk, Scope], Sequence[Value]]:
        return lambda c, s: _representatives(c, quantifier, s)

    def finished(self, term: Term, code: Code) -> Code:
        if term.op != "lambda":
            is_loop = term.args and term.args[-1].inputs and loop_of(term)
            return self._shortened(term, code) if is_loop else code

        def named(walk: Walk, scope: Scope) -> Value:
            """An undefined term learns the names and values of the variables that enclose it."""
            try:
                return code(walk, scope)
            except Undefined as error:
                error.leave(term, scope[len(term.inputs) - 1])
                raise

        return named

    def _shortened(self, term: Term, loop: Code) -> Code:
        """A long loop stops where its body becomes constant, as it does past the end of every list."""
        _, domain, filters, _ = binding(term)
        op = binder_of(term).join
        if (
            not isinstance(domain, Range)
            or domain.high is None
            or op is None
            or (filters and op in ("min", "max"))
        ):
            return loop
        function = term.args[-1]
        if op in ("and", "or"):  # the range is the first part of the body
            function = make("lambda", function.args[0].args[1], data=function.data)
        low, high = self.code(domain.low), self.code(domain.high)

        def shortened(walk: Walk, scope: Scope) -> Value:
            first, end = definite(low(walk, scope)), definite(high(walk, scope))
            if end - first < _LONG_LOOP:
                return loop(walk, scope)
            point = Generic(direction=1)
            try:
                last = walk.call(function, scope, point)
            except (Undecided, Undefined):
                return loop(walk, scope)
            cut = max([first - 1, *point.thresholds, *point.exceptions]) + 1
            if cut >= end or isinstance(last, Generic):
                return loop(walk, scope)
            values = [walk.call(function, scope, index) for index in walk.span(first, cut)]
            if op in ("and", "or"):
                return all_or_any(op == "or", [*values, last])
            repeat = {"add": walk.numbers.mul, "mul": walk.numbers.pow}.get(op)
            return self.join(op)(walk, [*values, repeat(last, end - cut) if repeat else last])

        return self._remembered(term, shortened)


RIGOROUS = Rigorous()


def _representatives(walk: Walk, quantifier: Term, scope: Scope) -> Sequence[Value]:
    function = quantifier.args[0]
    sort = function.inputs[0]
    if sort in ARRAYS:
        raise TooLong("no generic point stands for a vector")
    if (values := RIGOROUS.domain(quantifier)(walk, scope)) is not None:
        return values
    low, high = RIGOROUS.ends(quantifier)(walk, scope) if sort is INT else (None, None)
    exceptions: set[Value] = set()
    thresholds = {end for end in (low, high) if end is not None} or {0}
    open_sides = [direction for direction, end in ((1, high), (-1, low)) if end is None]
    for direction in open_sides if sort is INT else [0]:
        try:
            walk.call(function, scope, Generic(direction, exceptions, thresholds))
        except Undefined:
            continue  # a concrete value past the others shows it again
    if sort is not INT:
        others = ((0,) * n if sort is HISTORY else n for n in count())
        return [*sorted(exceptions), next(other for other in others if other not in exceptions)]
    marks = thresholds | exceptions
    near = walk.span(min(thresholds) - 1, max(thresholds) + 2)
    return sorted({*near, *exceptions, min(marks) - 1, max(marks) + 1})


class Walk:
    """The state of the pass, and the values of the symbols."""

    arithmetic: Arithmetic = RIGOROUS
    makes_choices = False  # true only in the search

    def __init__(
        self,
        statement: Statement,
        values: Mapping[Symbol, Value],
        prior: Sequence[Value],
        numbers: Numbers,
        decide_endless: Callable[[Walk, Term, Scope], bool | None],
    ) -> None:
        self.statement, self.values, self.prior, self.numbers = statement, values, prior, numbers
        self.decide_endless = decide_endless
        self.work = 0
        self.memo: dict[Hashable, Value] = {}
        self._undefined_calls: dict[tuple[Symbol, tuple[Value, ...]], Undefined] = {}
        self._depth = 0

    def spend(self, steps: int) -> None:
        self.work -= max(steps, 0)
        if self.work < 0:
            raise TooLong("the evaluation takes too many steps")

    charge = spend

    @property
    def dim(self) -> int:
        dim: int = definite(self.apply(DIM, ()))
        if dim < 1:
            raise BadValue("dim is at least 1")
        return dim

    def formula(self, symbol: Symbol) -> Value:
        """What gives all the symbol's values, such as a lambda or a definition."""
        return self.values[symbol] if symbol in self.values else self.statement.defined.get(symbol)

    def is_negative(self, index: Value) -> bool:
        return bool(known(self.relation("lt", index, 0)))

    def span(self, low: Value, high: Value, each: int = 0) -> range:
        """The nodes of a loop's body pay for themselves."""
        self.spend(definite(high) - definite(low))
        return range(low, high)

    def value(self, term: Term, scope: Scope = ()) -> Value:
        return RIGOROUS.code(term)(self, scope)

    def call(self, function: Term, scope: Scope, *arguments: Value) -> Value:
        return RIGOROUS.code(function)(self, (*arguments[::-1], *scope))

    def relation(self, op: str, left: Value, right: Value) -> bool | None:
        self.work -= 1
        orders = OPERATORS[op].orders
        if isinstance(left, Generic) or isinstance(right, Generic):
            point, other, turn = (left, right, 1) if isinstance(left, Generic) else (right, left, -1)
            if op in ("eq", "ne"):
                point.differs_from(other)
                return op == "ne"
            return turn * point.compare(other) in orders
        if left is None or right is None:
            return None
        if isinstance(left, tuple):
            return (0 if left == right else 1) in orders
        order = self.numbers.compare(left, right)
        return None if order is None else order in orders

    def points(self) -> range:
        if not self.prior:
            raise BadValue("no prior is given for W")
        return self.span(0, len(self.prior))

    def weights(self) -> list[Number]:
        if "weights" not in self.memo:
            self.memo["weights"] = [
                self.read(self.prior[w], Symbol("the prior", REAL), ()) for w in self.points()
            ]
        weights: list[Number] = self.memo["weights"]
        return weights

    def revealed(self) -> probability.Rows:
        rows = tuple(map(tuple, self.values.get(SHOWN, ())))
        if any(len(row) != len(self.prior) for row in rows):
            raise BadValue("a row of `given` has not one entry for each point of W")
        return rows

    def apply(self, symbol: Symbol, arguments: tuple[Value, ...]) -> Value:
        for sort, argument in zip(symbol.domain, arguments, strict=True):
            if sort.carrier is INT and not isinstance(argument, Generic):
                definite(argument)
            if sort is NAT and self.relation("lt", argument, 0):
                raise Undefined(f"a negative argument of {symbol.name}")
            known(argument)
        key = symbol, RIGOROUS.key(arguments)
        if key not in self.memo:
            self.spend(1)
            definition = self.statement.defined.get(symbol)
            if symbol in self.values:
                self.memo[key] = self._given(symbol, arguments)
            elif isinstance(definition, Recursion) and key[1] == arguments:
                self._recur(definition, arguments)
            elif definition:
                self.memo[key] = self.unfold(definition, arguments)
            else:
                raise BadValue(f"{symbol.name} has no value")
        return self.memo[key]

    def unfold(self, definition: Definition | Recursion, arguments: tuple[Value, ...]) -> Value:
        """The value by one step of the definition."""
        if isinstance(definition, Definition):
            return self.call(as_lambdas(definition)[0], (), *arguments)
        if isinstance(arguments[definition.position], Generic):
            raise TooLong("a recursion at a generic point")
        function, arguments = equation_at(definition, arguments)
        result = self.call(function, (), *arguments)
        if definition.symbol.result is NAT and known(self.relation("lt", result, 0)):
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
                    self.memo[recursion.symbol, arguments] = self.unfold(recursion, arguments)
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
        if symbol.result in ARRAYS and not isinstance(given, Vector | Matrix):
            return self._tensor(given, symbol)
        return as_value(given, symbol)

    def _tensor(self, given: Value, symbol: Symbol) -> Vector | Matrix:
        """From lists, whose last entries repeat."""
        number, indices = Symbol(symbol.name, REAL), self.span(0, self.dim)
        if symbol.result is VEC:
            return Vector(self.read(given, number, (i,)) for i in indices)
        return matrix_of([self.read(given, number, (i, j)) for j in self.span(0, self.dim)] for i in indices)
