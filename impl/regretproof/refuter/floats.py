"""The fast engine: a term as a closure over floats. It only guides the search."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from regretproof.evaluation.shapes import limits, loose_indices
from regretproof.logic.terms import BOOL, INT, PARAMETER, REAL, Sort, Term, term_cache

Scope = tuple[Any, ...]  # the values of the bound variables, innermost first
Key = tuple[Any, ...]  # a symbol's name, then its arguments
Code = Callable[["Cells", Scope], Any]

# How a term that may be undefined shows, and how one that floats cannot judge does.
DOMAIN_ERRORS = (ZeroDivisionError, ValueError)
RANGE_ERRORS = (OverflowError, RecursionError)
TIE = 1e-13  # numbers this close, relative to their size, count as equal
_JITTER = [1 + 2e-14 * math.sin(step * step + 1) for step in range(61)]


class OutOfWork(OverflowError):
    """The case is too large to evaluate, though its numbers may be of any size."""


class Cells(dict[Key, Any]):
    """The values of symbols at the arguments met so far. Work is counted in nodes evaluated."""

    def __init__(self, limit: int, noisy: bool) -> None:
        self.limit, self.noisy = limit, noisy
        self.work = self.roundings = 0
        self.memo: dict[object, Any] = {}
        self.guessed = False  # whether a quantifier was taken as settled by some of its values

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > self.limit:
            self.work -= work
            raise OutOfWork

    def prior(self) -> Sequence[float]:
        raise NotImplementedError

    def points(self, sort: Sort, depth: int) -> Sequence[Any]:
        """The values that stand for an infinite sort, under so many real variables."""
        raise NotImplementedError


def _not_underflowed(value: float) -> float:
    if -1e-290 < value < 1e-290:
        raise OverflowError
    return value


def _require(condition: bool, value: Any) -> Any:
    if not condition:
        raise ValueError
    return value


def _integer_power(base: int, exponent: int) -> int:
    if (abs(base).bit_length() - 1) * exponent > 1000:
        raise OverflowError
    return int(base ** _require(exponent >= 0, exponent))


def _order(left: float, right: float) -> float:
    """left - right, and 0 for a tie."""
    scale = abs(left) + abs(right)
    if not scale < math.inf:
        raise OverflowError
    return left - right if abs(left - right) > TIE * scale else 0.0


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{op: getattr(operator, op) for op in ("neg", "mod", "lt", "le", "gt", "ge", "eq", "ne")},
    **{op: getattr(math, op) for op in ("log2", "sqrt", "tanh")},
    "ln": math.log, "abs": abs, "min": min, "max": max, "len": len, "not": operator.not_, "nil": tuple,
    "ipow": _integer_power,
    "floor": lambda x: math.floor(x + min(TIE * abs(x), 1e-3)),
    "ceil": lambda x: math.ceil(x - min(TIE * abs(x), 1e-3)),
    "floordiv": lambda a, b: int(a // b),
    "exp": lambda x: _not_underflowed(math.exp(x)),
    "pow": lambda a, b: _not_underflowed(math.pow(a, b)) if a else math.pow(a, b),
    "ext": lambda history, label: _require(label >= 0, (*history, label)),
    "at": lambda history, n: history[_require(0 <= n < len(history), n)],
    "take": lambda history, n: history[: _require(0 <= n <= len(history), n)],
}  # fmt: skip


@term_cache
def compiled(term: Term, noisy: bool) -> Code:
    """A lambda's code is that of its body. `noisy` exaggerates rounding, to show what depends on it."""
    if term.op == "lambda":
        return compiled(term.args[0], noisy)
    code = _binder(term, noisy) if any(arg.inputs for arg in term.args) else _operation(term, noisy)
    if not noisy or term.sort is not REAL or term.op in ("number", "bound", "ite", "neg", "abs"):
        return code
    is_given = term.op == "apply"

    def jittered(cells: Cells, scope: Scope) -> float:
        value: float = code(cells, scope)
        cells.roundings += 1
        return value if is_given and value * 64 % 1 == 0 else value * _JITTER[cells.roundings % len(_JITTER)]

    return jittered


def _application(term: Term, args: list[Code]) -> Code:
    name = term.data.name
    if not args:
        key = (name,)
        return lambda c, s: c[key]
    if len(args) == 1 and term.args[0].op == "bound":
        index = term.args[0].data[0]
        return lambda c, s: c[name, s[index]]
    if len(args) == 2:
        first, second = args
        return lambda c, s: c[name, first(c, s), second(c, s)]
    return lambda c, s: c[(name, *[arg(c, s) for arg in args])]


def _operation(term: Term, noisy: bool) -> Code:
    args = [compiled(arg, noisy) for arg in term.args]
    match term.op, args:
        case "number", _:
            numerator, denominator = term.data.as_integer_ratio()
            if max(abs(numerator), denominator).bit_length() > 1000:
                return lambda c, s: _not_underflowed(0)
            value = numerator if denominator == 1 else numerator / denominator
            return lambda c, s: value
        case "bound", _:
            index = term.data[0]
            return lambda c, s: s[index]
        case "apply", _:
            return _application(term, args)
        case "add", [a, b]:
            return lambda c, s: a(c, s) + b(c, s)
        case "sub", [a, b]:
            return lambda c, s: a(c, s) - b(c, s)
        case "mul", [a, b]:
            return lambda c, s: a(c, s) * b(c, s)
        case "div", [a, b]:
            return lambda c, s: a(c, s) / b(c, s)
        case "and", [a, b]:
            return lambda c, s: a(c, s) and b(c, s)
        case "implies", [a, b]:
            return lambda c, s: not a(c, s) or b(c, s)
        case "ite", [condition, a, b]:
            return lambda c, s: a(c, s) if condition(c, s) else b(c, s)
        case "add" | "mul" | "and" | "or", _:
            joins: dict[str, Callable[..., Any]] = {"add": sum, "mul": math.prod, "and": all, "or": any}
            join = joins[term.op]
            return lambda c, s: join(arg(c, s) for arg in args)
    function = _FUNCTIONS[term.op]
    match args:
        case [a]:
            return lambda c, s: function(a(c, s))
        case [a, b] if term.sort is BOOL and any(arg.sort is REAL for arg in term.args):
            return lambda c, s: function(_order(a(c, s), b(c, s)), 0)
        case [a, b]:
            return lambda c, s: function(a(c, s), b(c, s))
    return lambda c, s: function()


@term_cache
def cost(term: Term) -> int:
    """The work of one evaluation, apart from the bodies of binders."""
    return 1 if term.inputs else 1 + sum(map(cost, term.args))


def _branches(source: Code, cells: Cells, scope: Scope, alphabet: int, history: Scope) -> list[Any]:
    cells.spend(20 * max(alphabet, 1))
    weights = [source(cells, (label, history, *scope)) for label in range(alphabet)]
    return [((*history, label), weight) for label, weight in enumerate(weights) if weight]


@term_cache
def instances(quantifier: Term, noisy: bool) -> Callable[[Cells, Scope], tuple[Sequence[Any], bool]]:
    """The values at which to evaluate a quantifier's body, and whether they are all that count."""
    sort, each = quantifier.args[0].inputs[0], cost(quantifier.args[0].args[0]) + 3
    ends = limits(quantifier)
    lows, highs = ([(compiled(end, noisy), shift) for end, shift in side] for side in ends[:2])

    def values(cells: Cells, scope: Scope) -> tuple[Sequence[Any], bool]:
        inner = (None, *scope)
        low = max([end(cells, inner) + shift for end, shift in lows]) if lows else None
        high = min([end(cells, inner) + shift for end, shift in highs]) if highs else None
        found: Sequence[Any]
        is_complete = True
        if sort is INT and low is not None and high is not None:
            found = range(low, high)
        elif sort in (BOOL, PARAMETER):
            found = (False, True) if sort is BOOL else range(len(cells.prior()))
        elif ends.paths and high is not None:
            source, alphabet = (compiled(part, noisy) for part in ends.paths)
            found = histories = [()]
            for history in histories:
                if len(history) + 1 < high:
                    longer = _branches(source, cells, inner, alphabet(cells, inner), history)
                    histories += [branch for branch, _ in longer]
        else:
            found, is_complete = cells.points(sort, sum(type(value) is float for value in scope)), False
            if sort is INT and low is not None:
                found = [low + n for n in found if n >= 0]
            elif sort is INT and high is not None:
                found = [high - 1 - n for n in found if n >= 0]
        cells.spend(each * len(found) + 10)
        return found, is_complete

    return values


def _binder(term: Term, noisy: bool) -> Code:
    code, used = _loop(term, noisy), loose_indices(term)

    def remembered(cells: Cells, scope: Scope) -> Any:
        if scope and len(used) == len(scope):
            return code(cells, scope)
        key = (term, *[scope[index] for index in used]) if used else term
        value = cells.memo.get(key)
        if value is None:
            value = cells.memo[key] = code(cells, scope)
        return value

    return remembered


def _loop(term: Term, noisy: bool) -> Code:
    op, args = term.op, [compiled(arg, noisy) for arg in term.args]
    body, each = args[-1], cost(term.args[-1].args[0]) + 2 if term.args[-1].inputs else 0

    def span(cells: Cells, scope: Scope) -> range:
        indices = range(args[0](cells, scope), args[1](cells, scope))
        cells.spend(each * len(indices) + 10)
        return indices

    def quantified(cells: Cells, scope: Scope) -> bool:
        values, is_complete = instances(term, noisy)(cells, scope)
        decisive = op == "exists"
        is_decided = decisive in [body(cells, (value, *scope)) for value in values]
        cells.guessed |= not (is_complete or is_decided)
        return is_decided == decisive

    def product(cells: Cells, scope: Scope) -> Any:
        factors = [body(cells, (i, *scope)) for i in span(cells, scope)]
        if term.sort is INT and len(factors) > 1000:
            factors = list(map(float, factors))
        return _not_underflowed(math.prod(factors)) if all(factors) else 0

    def integral(cells: Cells, scope: Scope) -> float:
        cells.spend(each * len(cells.prior()) + 10)
        return math.fsum([weight * body(cells, (w, *scope)) for w, weight in enumerate(cells.prior())])

    def expectation(cells: Cells, scope: Scope) -> float:
        alphabet, steps, start = (arg(cells, scope) for arg in args[1:4])
        level = [(start, 1.0)]
        for _ in range(_require(steps >= 0, steps)):
            cells.spend(each * len(level) + 1)
            level = [
                (longer, mass * weight)
                for history, mass in level
                for longer, weight in _branches(args[0], cells, scope, alphabet, history)
            ]
        return math.fsum([mass * body(cells, (history, *scope)) for history, mass in level])

    def possible(cells: Cells, scope: Scope) -> bool:
        alphabet, history = args[1](cells, scope), args[2](cells, scope)
        return all(y < alphabet and args[0](cells, (y, history[:n], *scope)) for n, y in enumerate(history))

    if op == "sum":
        return lambda c, s: sum([body(c, (i, *s)) for i in span(c, s)])
    if op in ("least", "greatest"):
        pick = min if op == "least" else max
        return lambda c, s: pick([body(c, (i, *s)) for i in span(c, s) if args[2](c, (i, *s))])
    if op == "bounded":
        return lambda c, s: math.isfinite(integral(c, s))
    loops = {"prod": product, "integral": integral, "expect": expectation, "possible": possible}
    return loops.get(op, quantified)
