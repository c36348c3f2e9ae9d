"""Evaluates terms a second time, in Python's fractions and mpmath's intervals.

It shares no code with the evaluator or with Arb, and speed is no aim.
"""

import math
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import Any

from mpmath.ctx_iv import MPIntervalContext

from regretproof.language.syntax import POINT, POINT_NUMBER
from regretproof.logic.binders import Paths, Range, binding
from regretproof.logic.definedness import conditions
from regretproof.logic.notation import plain
from regretproof.logic.operators import NEUTRAL, OPERATORS
from regretproof.logic.statements import Recursion, Statement
from regretproof.logic.substitution import call, substitute
from regretproof.logic.terms import (
    BOOL,
    FALSE,
    HISTORY,
    INT,
    NAT,
    NIL,
    PARAMETER,
    TRUE,
    Symbol,
    Term,
    make,
    number,
    subterms,
)
from regretproof.symbolic import quadrature

# A Fraction, an interval, a bool, a tuple of labels, or the number of a point of W.
Value = Any

_BITS = 2048
_MAX_EXACT_BITS = 50_000
_MAX_EXPONENT = 2**64
_MAX_STEPS = 200_000
_COMPARISONS = ("lt", "le", "eq")
_REALS = MPIntervalContext()
_REALS.prec = _BITS


class Unknown(Exception):
    """The intervals are too wide, or the work is too long."""


class NoValue(Exception):
    """A term is undefined."""


def _require(is_defined: bool) -> None:
    if not is_defined:
        raise NoValue


def _interval(value: Value) -> Value:
    return _REALS.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else value


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _arithmetic(operation: Any, a: Value, b: Value) -> Value:
    if isinstance(a, Fraction) and isinstance(b, Fraction) and _bits(a) + _bits(b) <= _MAX_EXACT_BITS:
        return operation(a, b)
    return _narrowed(operation(_interval(a), _interval(b)))


def _narrowed(interval: Value) -> Value:
    """A small integer, if the interval holds nothing else."""
    is_integer = interval.a == interval.b and abs(interval.a) < _MAX_EXPONENT and interval == int(interval)
    return Fraction(int(interval)) if is_integer else interval


def _sign(value: Value) -> int:
    low, high = (value, value) if isinstance(value, Fraction) else (value.a, value.b)
    if low > 0 or high < 0:
        return 1 if low > 0 else -1
    if low == high:
        return 0
    raise Unknown


def _order(a: Value, b: Value) -> int:
    return _sign(_arithmetic(operator.sub, a, b))


def _whole(value: Value) -> int:
    if not isinstance(value, Fraction):
        raise Unknown
    return int(value)


def _small(value: Value) -> int:
    if _whole(value) > _MAX_EXACT_BITS:
        raise Unknown
    return _whole(value)


def _floor(value: Value) -> Fraction:
    if isinstance(value, Fraction):
        return Fraction(math.floor(value))
    if not abs(value).b < _MAX_EXPONENT:
        raise Unknown
    near = Fraction(int(value.a))
    below = near - 1 if _order(value, near) < 0 else near
    if _order(value, below + 1) >= 0:
        raise Unknown
    return below


def _function(name: str, value: Value) -> Value:
    if name == "sqrt" and isinstance(value, Fraction):
        root = Fraction(math.isqrt(value.numerator), math.isqrt(value.denominator))
        if root * root == value:
            return root
    if not hasattr(_REALS, name) or (name == "exp" and not abs(_interval(value)).b < _MAX_EXPONENT):
        raise Unknown
    return _narrowed(getattr(_REALS, name)(_interval(value)))


def _power(base: Value, exponent: Value) -> Value:
    if isinstance(exponent, Fraction) and exponent.denominator == 1 and abs(exponent) < _MAX_EXPONENT:
        is_small = isinstance(base, Fraction) and _bits(base) * abs(exponent) <= _MAX_EXACT_BITS
        return base ** int(exponent) if is_small else _narrowed(_interval(base) ** int(exponent))
    if _sign(base) < 0:
        raise Unknown
    if _sign(base) == 0:
        return Fraction(0 if _sign(exponent) else 1)
    return _function("exp", _arithmetic(operator.mul, exponent, _function("log", base)))


def _extreme(sign: int, a: Value, b: Value) -> Value:
    """The larger for a sign of 1 and the smaller for -1, also where the two cannot be told apart."""
    try:
        return a if _order(a, b) == sign else b
    except Unknown:
        a, b = _interval(a), _interval(b)
        return _REALS.mpf([min(a.a, b.a), max(a.b, b.b)])


_OPERATIONS: dict[str, Any] = {
    "add": lambda a, b: _arithmetic(operator.add, a, b),
    "mul": lambda a, b: _arithmetic(operator.mul, a, b),
    "div": lambda a, b: _arithmetic(operator.truediv, a, b),
    "pow": _power,
    "ipow": _power,
    "abs": abs,
    "min": lambda a, b: _extreme(-1, a, b),
    "max": lambda a, b: _extreme(1, a, b),
    "floor": _floor,
    "pi": lambda: +_REALS.pi,
    "factorial": lambda n: Fraction(math.factorial(_small(n))),
    "binomial": lambda n, k: Fraction(math.comb(_small(n), _whole(k)) if _whole(k) >= 0 else 0),
    "not": operator.not_,
    "nil": tuple,
    "len": lambda h: Fraction(len(h)),
    "ext": lambda h, label: (*h, label),
    "at": lambda h, n: h[_whole(n)],
    "take": lambda h, n: h[: _whole(n)],
}


def _history(labels: Iterable[Value]) -> Term:
    return reduce(lambda h, label: make("ext", h, number(_whole(label))), labels, NIL)


class Intervals:
    """`values` has a closed term or lambda for each variable, and `prior` the weights of the points of W."""

    def __init__(
        self, statement: Statement, values: Mapping[Symbol, Term], prior: Sequence[Term] = ()
    ) -> None:
        self._statement, self._prior = statement, [plain(weight) for weight in prior] or [number(1)]
        self._values = {symbol: plain(value) for symbol, value in values.items()}
        self._known: dict[Term, Value] = {}
        self._steps = 0
        self.revealed: Sequence[Sequence[int]] = ()  # what each point of W shows at each time

    def holds(self, claim: Term) -> bool:
        """Raises `Unknown` or `NoValue`."""
        try:
            return bool(self._value(self._statement.meaning(claim)))
        except RecursionError:
            raise Unknown from None

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS:
            raise Unknown

    def _value(self, term: Term) -> Value:
        if term.op == "number":
            return term.data
        if term not in self._known:
            self._spend(1)
            self._known[term] = self._computed(term)
        return self._known[term]

    def _computed(self, term: Term) -> Value:
        op, args = term.op, term.args
        match op:
            case "apply":
                return self._application(term.data, args)
            case "and" | "or":
                return self._first(op == "or", args)
            case "implies":
                return self._first(True, [make("not", args[0]), args[1]])
            case "ite":
                return self._value(args[1] if self._value(args[0]) else args[2])
            case _ if OPERATORS[op].binder:
                return self._bound(term)
        values = list(map(self._value, args))
        if op in _COMPARISONS:
            if isinstance(values[0], bool | tuple):
                return values[0] == values[1]
            return (0 if args[0] is args[1] else _order(*values)) in OPERATORS[op].orders
        _require(all(self._value(plain(claim)) for claim, _ in conditions(op, args)))
        if op in NEUTRAL:
            return reduce(_OPERATIONS[op], values, Fraction(NEUTRAL[op]))
        if op in _OPERATIONS:
            return _OPERATIONS[op](*values)
        return _function(OPERATORS[op].ball or op, *values)

    def _first(self, decisive: bool, parts: Sequence[Term]) -> bool:
        """Stops at the first part that has the decisive value, even after one that is unknown."""
        is_open = False
        for part in parts:
            try:
                if bool(self._value(part)) == decisive:
                    return decisive
            except Unknown:
                is_open = True
            except NoValue:
                raise (Unknown if is_open else NoValue) from None
        if is_open:
            raise Unknown
        return not decisive

    def _argument(self, term: Term) -> Term:
        """The plainest term of that value, so that a recursion's arguments do not grow."""
        value = self._value(term)
        if term.sort is HISTORY:
            return _history(value)
        return number(value) if isinstance(value, Fraction) and term.sort is not PARAMETER else term

    def _application(self, symbol: Symbol, args: Sequence[Term]) -> Value:
        if symbol in (POINT, POINT_NUMBER):
            return self._value(args[0])
        given = list(map(self._argument, args))
        _require(
            all(_sign(self._value(a)) >= 0 for a, s in zip(given, symbol.domain, strict=True) if s is NAT)
        )
        if given != list(args):
            return self._value(symbol(*given))
        if symbol in self._values:
            return self._value(call(self._values[symbol], *given))
        recursion = self._statement.defined.get(symbol)
        if not isinstance(recursion, Recursion):
            raise Unknown
        values, body = dict(zip(recursion.parameters, given, strict=True)), recursion.step
        counter, at = recursion.parameters[recursion.position], given[recursion.position]
        if not self._value(at):
            body = recursion.base
        elif recursion.label:
            values[counter], values[recursion.label] = at.args
        else:
            values[counter] = number(_whole(self._value(at)) - 1)
        return self._value(substitute(self._statement.meaning(body), values))

    def _range(self, low: Term, high: Term) -> list[Term]:
        start, end = _whole(self._value(low)), _whole(self._value(high))
        self._spend(max(end - start, 0))
        return list(map(number, range(start, end)))

    def _paths(self, paths: Paths) -> list[tuple[Term, Term]]:
        """Each history of a weight other than 0, with that weight."""
        level = [(paths.start, number(1))]
        for _ in self._range(number(0), paths.steps):
            level = [
                (make("ext", history, label), mass * weight)
                for history, mass in level
                for label in self._range(number(0), paths.alphabet)
                if _sign(self._value(weight := call(paths.source, history, label)))
            ]
        return level

    def _points(self) -> list[tuple[Term, Term]]:
        return [(POINT(number(place)), weight) for place, weight in enumerate(self._prior)]

    def _bound(self, term: Term) -> Value:
        op, args, body = term.op, term.args, term.args[-1]
        match op:
            case "sum" | "prod":
                members = (call(body, index) for index in self._range(*args[:2]))
                return self._value(make("add" if op == "sum" else "mul", *members))
            case "least" | "greatest":
                kept = [index for index in self._range(*args[:2]) if self._value(call(args[2], index))]
                _require(bool(kept))
                join = _OPERATIONS["min" if op == "least" else "max"]
                return reduce(join, (self._value(call(body, index)) for index in kept))
            case "integral" | "bounded" | "expect":
                _require(op != "expect" or _sign(self._value(args[2])) >= 0)
                weighted = self._paths(Paths(*args[:4])) if op == "expect" else self._points()
                mean = self._value(make("add", *(weight * call(body, at) for at, weight in weighted)))
                return True if op == "bounded" else mean
            case "riemann" | "improper" | "series" | "converges":
                return self._estimated(term)
            case "given" | "known":
                return self._at_time(term)
            case "independent":
                return self._independent(*args)
            case "possible":
                labels, size = self._value(args[2]), self._value(args[1])
                return all(
                    _order(label, size) < 0
                    and _sign(self._value(call(args[0], _history(labels[:place]), number(label)))) != 0
                    for place, label in enumerate(labels)
                )
            case "forall":
                cases, is_complete = self._cases(term)
                holds = self._every(call(body, case) for case in cases)
                if is_complete or not holds:
                    return holds
        raise Unknown

    def _agreeing(self, outcome: Term, time: Term) -> list[tuple[Term, Term]]:
        rows = self.revealed[: max(_whole(self._value(time)) + 1, 0)]
        shown = [[row[place] for row in rows] for place in range(len(self._prior))]
        own = shown[_whole(self._value(outcome))]
        return [pair for pair, theirs in zip(self._points(), shown, strict=True) if theirs == own]

    def _at_time(self, term: Term) -> Value:
        """A negative time is left open, as only the text says whether it is allowed."""
        time, body = term.args[0], term.args[-1]
        if _sign(self._value(time)) < 0:
            raise Unknown
        if term.op == "known":
            pairs = ((w, v) for w, _ in self._points() for v, _ in self._agreeing(w, time))
            return self._every(make("eq", call(body, w), call(body, v)) for w, v in pairs)
        cell = self._agreeing(term.args[1], time)
        total = make("add", *(weight * call(body, at) for at, weight in cell))
        return self._value(total / make("add", *(weight for _, weight in cell)))

    def _independent(self, low: Term, high: Term, alike: Term) -> bool:
        """At each outcome, the chance that all members take its values is the product of their chances."""

        def chance(outcome: Term, members: Sequence[Term]) -> Term:
            kept = (
                p for at, p in self._points() if self._every(call(alike, i, outcome, at) for i in members)
            )
            return make("add", *kept)

        members = self._range(low, high)
        return self._every(
            make("eq", chance(w, members), make("mul", *(chance(w, [i]) for i in members)))
            for w, _ in self._points()
        )

    def _estimated(self, term: Term) -> Value:
        *ends, body = term.args

        def at(x: Fraction) -> Value:
            return self._value(call(body, number(x)))

        for edge in ends:
            self._value(call(body, edge))
        if term.op != "riemann" and quadrature.diverges(at):
            _require(term.op == "converges")
            return False
        start, end = (*map(self._value, ends), None, None)[:2]
        found = quadrature.integral(at, start, end) if ends else quadrature.series(at)
        if found is None or not abs(found[1]) <= abs(found[0]) + 1e-9:
            raise Unknown
        return True if term.op == "converges" else _REALS.mpf([found[0] - found[1], found[0] + found[1]])

    def _every(self, instances: Iterable[Term]) -> bool:
        """Unlike `and`, a quantifier needs all its instances to be defined."""
        truths: set[bool | None] = set()
        for instance in instances:
            try:
                truths.add(self._value(instance))
            except Unknown:
                self._spend(1)
                truths.add(None)
        if None in truths and False not in truths:
            raise Unknown
        return False not in truths

    def _cases(self, claim: Term) -> tuple[list[Term], bool]:
        """Values for the variable of an `all`, and whether they stand for all others."""
        is_any = claim.args[0].args[0].op == "not"
        variable, domain, _, _ = binding(make("not", claim) if is_any else claim)
        if isinstance(domain, Range) and domain.high:
            return self._range(domain.low, domain.high), True
        if isinstance(domain, Paths):
            return [history for history, _ in self._paths(domain)], True
        if variable.sort in (BOOL, PARAMETER):
            return [TRUE, FALSE] if variable.sort is BOOL else [point for point, _ in self._points()], True
        instance = substitute(call(claim.args[0], variable), self._values)
        if variable.sort is HISTORY:
            return [NIL, make("ext", NIL, number(0))], variable.data not in instance.symbols
        # A table only compares its argument with numbers, so one value stands for all between two of them.
        marks = list(self._compared_with(variable, instance))
        ends = sorted({Fraction(0), *(mark for mark in marks if mark is not None)})
        if variable.sort is INT:
            points = {Fraction(math.floor(end) + step) for end in ends for step in (-1, 0, 1)}
        else:
            points = {ends[0] - 1, *ends, *((a + b) / 2 for a, b in pairwise(ends)), ends[-1] + 1}
        return list(map(number, sorted(points))), None not in marks

    def _compared_with(self, variable: Term, claim: Term) -> Iterator[Fraction | None]:
        """For each use of the variable, the number that it is compared with; None for any other use."""
        for use in (term for term in subterms(claim) if variable in term.args):
            other = use.args[0] if use.args[-1] is variable else use.args[-1]
            mark = None
            if use.op in _COMPARISONS and not other.loose and variable.data not in other.symbols:
                with suppress(Unknown, NoValue):
                    mark = self._value(other)
            yield mark if isinstance(mark, Fraction) else None
