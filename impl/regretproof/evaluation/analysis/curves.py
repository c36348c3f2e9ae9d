"""A function of one number, with the values of all else written in, so that it can be read over a range."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from numbers import Real
from typing import Protocol

from regretproof.evaluation.convex.expansion import Expansion, Place
from regretproof.evaluation.convex.forms import Forms, Polynomial
from regretproof.evaluation.linear.tensors import Space
from regretproof.evaluation.numbers import sign
from regretproof.evaluation.outcomes import TooLong, Undecided, Undefined
from regretproof.evaluation.scalar import Arithmetic, Scope, definite, known
from regretproof.evaluation.shapes import as_lambdas, loose_indices
from regretproof.evaluation.values import Generic, Value
from regretproof.logic.notation import written_out
from regretproof.logic.operators import NEUTRAL, OPERATORS
from regretproof.logic.statements import Definition, Statement
from regretproof.logic.terms import ARRAYS, BOOL, NAT, REAL, Symbol, Term


class Pass(Space, Protocol):
    """What integrals and series need of a rigorous evaluation in progress."""

    arithmetic: Arithmetic
    statement: Statement
    values: Mapping[Symbol, Value]
    work: int

    def spend(self, steps: int) -> None: ...

    def span(self, low: Value, high: Value) -> range: ...

    def value(self, term: Term, scope: Scope) -> Value: ...

    def read(self, given: Value, symbol: Symbol, arguments: tuple[Value, ...]) -> Value: ...


@dataclass(frozen=True, eq=False)
class Curve:
    """An operation on curves and plain values. A comparison has one argument, which it compares with 0."""

    op: str
    args: tuple[Value, ...] = ()


X = Curve("x")
_PLAIN = ("div", "pow", "exp", "ln", "sqrt", "abs", "min", "max", "floor", "factorial", "not")
_TOTAL = ("x", "add", "mul", "exp", "abs", "min", "max", "floor", "ite", "le", "lt", "eq", "and", "or", "not")
_MAX_MEMBERS = 200  # of a sum or a product that is written out


def gap(left: Value, right: Value) -> Curve:
    return Curve("add", (left, Curve("mul", (-1, right))))


def is_power_of_zero(node: Curve) -> bool:
    return node.op == "pow" and not isinstance(node.args[0], Curve) and sign(node.args[0]) == 0


def nodes(curve: Value) -> Iterator[Curve]:
    """Each distinct operation once, the innermost first."""
    seen: set[Curve] = set()

    def visit(node: Value) -> Iterator[Curve]:
        if isinstance(node, Curve) and node not in seen:
            seen.add(node)
            for arg in node.args:
                yield from visit(arg)
            yield node

    return visit(curve)


def has_value_everywhere(curve: Value) -> bool:
    """True only if none of its operations can fail."""
    return all(
        node.op in _TOTAL or (node.op == "div" and _is_never_zero(node.args[1])) for node in nodes(curve)
    )


def _is_never_zero(curve: Value) -> bool:
    return curve.op == "exp" if isinstance(curve, Curve) else bool(sign(curve))


def curve_of(walk: Pass, function: Term, scope: Scope) -> Value:
    """Only a call at a point shows that a term is certainly reached, so this never raises `Undefined`."""
    if any(isinstance(value, Generic) for value in scope):
        raise TooLong("a function is read at a generic point")
    try:
        return _curve(walk, function, (X, *scope))
    except Undefined:
        raise Undecided("a part of a function has no value") from None


def _varies(term: Term, scope: Scope) -> bool:
    return any(isinstance(scope[index], Curve) for index in loose_indices(term))


def _polynomial(polynomial: Polynomial) -> Value:
    return _joined("add", [_joined("mul", [factor, *[X] * len(key)]) for key, factor in polynomial.items()])


def _along_a_line(walk: Pass, term: Term, scope: Scope) -> Value:
    """A number that is made from vectors or gradients, if it is a quadratic in x plus kinks."""
    varying = [index for index in loose_indices(term) if isinstance(scope[index], Curve)]
    if any(scope[index] is not X for index in varying):
        raise TooLong("a vector cannot be read over a range")
    forms = Forms(walk, 1)
    place = Place(tuple(forms.point()[0] if x is X else x for x in scope), sum(1 << n for n in varying))
    form = forms.of(Expansion(walk.arithmetic, walk, forms).value(term, place))
    parts = [_polynomial(form.terms)]
    for weight, pieces, is_root in form.kinks:
        height = _joined("max", list(map(_polynomial, pieces)))
        parts.append(Curve("mul", (weight, Curve("sqrt", (height,)) if is_root else height)))
    return _joined("add", parts)


def _curve(walk: Pass, term: Term, scope: Scope) -> Value:
    while term.inputs:
        term = term.args[0]
    if not _varies(term, scope):
        return known(walk.value(term, scope))
    walk.spend(3)
    op, args = "pow" if term.op == "ipow" else term.op, term.args
    if op == "bound":
        return scope[term.data[0]]
    if term.sort is REAL and (op == "grad" or any(a.sort in ARRAYS and _varies(a, scope) for a in args)):
        return _along_a_line(walk, term, scope)
    if meaning := written_out(op, *args):
        return _curve(walk, meaning, scope)
    if op in ("sum", "prod"):
        low, high = (definite(_curve(walk, end, scope)) for end in args[:2])
        if high - low > _MAX_MEMBERS:
            raise TooLong("a function has too many terms")
        members = [_curve(walk, args[2], (index, *scope)) for index in range(low, high)]
        return _joined("add" if op == "sum" else "mul", members)
    if op == "ite" and not isinstance(condition := _curve(walk, args[0], scope), Curve):
        return _curve(walk, args[1] if condition else args[2], scope)
    if any(arg.inputs for arg in args):
        raise TooLong(f"{op} cannot be read over a range")
    parts = tuple(_curve(walk, arg, scope) for arg in args)
    if op == "apply":
        return _application(walk, term.data, parts)
    if term.op == "ipow":
        return _natural(parts[1], Curve(op, parts))
    if op in NEUTRAL:
        return _joined(op, list(parts))
    if op == "implies":
        return Curve("or", (Curve("not", parts[:1]), parts[1]))
    if OPERATORS[op].orders and REAL.accepts(args[0].sort):
        return Curve(op, (gap(*parts),))
    if op in (*_PLAIN, "ite"):
        return Curve(op, parts)
    raise TooLong(f"{op} cannot be read over a range")


def _joined(op: str, parts: list[Value]) -> Value:
    return reduce(lambda a, b: Curve(op, (a, b)), parts) if parts else NEUTRAL[op]


def _natural(number: Value, result: Value) -> Curve:
    """The result, where the number is not negative. Elsewhere nothing can be read from it."""
    return Curve("ite", (Curve("le", (gap(0, number),)), result, Curve("unreadable")))


def _application(walk: Pass, symbol: Symbol, args: tuple[Value, ...]) -> Value:
    definition = walk.statement.defined.get(symbol)
    if symbol in walk.values:
        result = _given(walk, walk.values[symbol], symbol, args)
    elif isinstance(definition, Definition):
        result = _curve(walk, as_lambdas(definition)[0], args[::-1])
    else:
        raise TooLong(f"{symbol.name} cannot be read over a range")
    for sort, number in zip((*symbol.domain, symbol.result), (*args, result), strict=True):
        result = _natural(number, result) if sort is NAT else result
    for arg in args:  # it needs a value also where the function ignores it
        if isinstance(arg, Curve) and arg is not X:
            zero = Curve("mul", (0, arg))
            result = _natural(zero, result) if symbol.result is BOOL else Curve("add", (result, zero))
    return result


def _given(walk: Pass, given: Value, symbol: Symbol, args: tuple[Value, ...]) -> Value:
    if not any(isinstance(arg, Curve) for arg in args):
        return walk.read(given, symbol, args)
    if isinstance(given, Term):
        return _curve(walk, given, args[: len(given.inputs)][::-1])
    if isinstance(given, list) and isinstance(args[0], Curve):  # only its last entry is ever needed
        is_past = Curve("le", (gap(len(given) - 1, args[0]),))
        return Curve("ite", (is_past, _given(walk, given[-1], symbol, args[1:]), Curve("unreadable")))
    if isinstance(given, list):
        return _given(walk, given[min(max(definite(args[0]), 0), len(given) - 1)], symbol, args[1:])
    if not isinstance(given, Real):
        raise TooLong(f"{symbol.name} cannot be read over a range")
    return walk.read(given, symbol, ())


# The sign that a curve keeps over the range in question, or None. It raises `Undecided` unless the curve is
# defined there.
SignOver = Callable[[Value], int | None]


def _truth(condition: Value, sign_over: SignOver) -> bool | None:
    if not isinstance(condition, Curve):
        return bool(condition)
    op, args = condition.op, condition.args
    if op in ("and", "or"):
        first = _truth(args[0], sign_over)
        if first is None or first == (op == "or"):
            return first
        return _truth(args[1], sign_over)
    if op == "not":
        truth = _truth(args[0], sign_over)
        return None if truth is None else not truth
    if op == "ite":
        truth = _truth(args[0], sign_over)
        return None if truth is None else _truth(args[1] if truth else args[2], sign_over)
    found = sign_over(settled(args[0], sign_over)) if op in ("le", "lt", "eq") else None
    return None if found is None else found in OPERATORS[op].orders


def settled(curve: Value, sign_over: SignOver) -> Value:
    """The curve with no conditional, and with no `abs`, `min` or `max` that takes one side throughout."""
    done: dict[Curve, Value] = {}

    def visit(node: Value) -> Value:
        if not isinstance(node, Curve) or node is X:
            return node
        if node not in done:
            done[node] = rebuilt(node)
        return done[node]

    def rebuilt(node: Curve) -> Value:
        if node.op == "unreadable":
            raise Undecided("a function cannot be read here")
        if node.op == "ite":
            return visit(node.args[1] if known(_truth(node.args[0], sign_over)) else node.args[2])
        args = tuple(map(visit, node.args))
        if node.op == "abs" and (side := sign_over(args[0])) is not None:
            return Curve("mul", (side, args[0]))
        if node.op in ("min", "max") and (side := sign_over(gap(*args))) is not None:
            return args[0] if (side > 0) == (node.op == "max") else args[1]
        return 0 if is_power_of_zero(node) and sign_over(args[1]) == 1 else Curve(node.op, args)

    return visit(curve)
