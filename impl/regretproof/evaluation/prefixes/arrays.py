"""The value of terms as float arrays, with an axis for each variable that ranges over something.

The last axis is the horizon, the one before it the comparator, and each binder adds one in front. A sum up
to the horizon is then one running total.
"""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import wide
from regretproof.evaluation.shapes import (
    conditions_on_arguments,
    conjuncts,
    limits,
    loop_of,
    meaning_on_arguments,
)
from regretproof.logic.operators import NEUTRAL, OPERATORS, Over, UnknownOperator
from regretproof.logic.statements import Definition, Recursion, Statement
from regretproof.logic.terms import BOOL, HISTORY, INT, PARAMETER, REAL, ZERO, Symbol, Term, subterms

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

CHUNK_CELLS = 2**21
MAX_CELLS = 2**26
_NO_HISTORIES = "a bound on label histories cannot be evaluated on one recorded run"
_ONLY_RANGES = "on a recorded run, every sum, all and any must be over a range"

# How far rounding may have moved a computed number: beside itself, and beside the terms of its sum.
_TIE, _CANCELLED = 1e-11, 2.0**-50
_NEUTRAL = {"add": 0.0, "mul": 1.0, "and": True, "or": False, "min": np.inf, "max": -np.inf}


def _function(op: str) -> Any:
    """The operator's function in NumPy, if it has one."""
    name = OPERATORS[op].array
    return name and getattr(np, name)


@dataclass(frozen=True, eq=False)
class Rows:
    """A table whose row t is `distinct[index[t]]`, so that a long run of few kinds of row stays small."""

    distinct: Floats
    index: Integers


def reach(statement: Statement, term: Term, given: frozenset[str] = frozenset()) -> set[Term]:
    """The subterms on which a term's value depends. A definition whose name is `given` is not followed."""
    found: set[Term] = set()
    waiting, followed = [term], set[Symbol]()
    while waiting:
        part = waiting.pop()
        found.update(subterms(part))
        for symbol in part.symbols - followed:
            followed.add(symbol)
            if symbol.name not in given and (rule := statement.defined.get(symbol)):
                waiting += [rule.body] if isinstance(rule, Definition) else [rule.base, rule.step]
    return found


def mentions(statement: Statement, term: Term, given: frozenset[str] = frozenset()) -> set[str]:
    return {part.data.name for part in reach(statement, term, given) if part.op == "apply"}


@dataclass(frozen=True)
class _Scope:
    bound: tuple[Any, ...] = ()  # by de Bruijn index
    local: Mapping[Symbol, Any] = field(default_factory=dict)
    axes: int = 2
    cells: int = 1

    def under(self, points: Integers) -> "_Scope":
        variable = points.reshape((-1,) + (1,) * self.axes)
        return _Scope((variable, *self.bound), self.local, self.axes + 1, self.cells * max(1, len(points)))


TOP = _Scope()


class ArrayWalk:
    """A value that plain floats cannot hold is `wide`, unless the caller knows that they are enough."""

    def __init__(
        self, statement: Statement, values: dict[str, Any], prior: Floats, rounds: int, plain: bool = False
    ) -> None:
        self.statement, self.values, self.prior, self.rounds = statement, values, prior, rounds
        self.apply: Callable[..., Any] = operator.call if plain else wide.apply
        self.width = 1
        self.constants: dict[Term, Any] = {}
        self.tables: dict[Symbol, Any] = {}

    def rebind(self, name: str, value: Integers) -> None:
        """Give a variable a new value, and forget what depended on the old one."""
        stale = name in self.values
        self.values[name] = value
        if stale:
            self.tables = {}
            self.constants = {
                term: known
                for term, known in self.constants.items()
                if name not in mentions(self.statement, term, frozenset(self.values))
            }

    def value(self, term: Term, scope: _Scope) -> Any:
        if term.op == "number":
            return wide.of(term.data)
        if term.op == "bound":
            return scope.bound[term.data[0]]
        if term.loose or not term.symbols.isdisjoint(scope.local):
            return self._compute(term, scope)
        if term not in self.constants:
            self.constants[term] = self._compute(term, TOP)
        return self.constants[term]

    def log2(self, term: Term, scope: _Scope) -> Any:
        """The log2 of a product of positive terms, more quickly than from its wide value; else NaN."""
        rule = self.statement.defined.get(term.data) if term.op == "apply" else None
        if isinstance(rule, Definition) and term.data.name not in self.values:
            return self.log2(rule.body, self._entered(rule, term, scope))
        match term.op:
            case "mul":
                return sum(self.log2(factor, scope) for factor in term.args)
            case "div":
                return self.log2(term.args[0], scope) - self.log2(term.args[1], scope)
            case "pow" | "ipow":
                return self.log2(term.args[0], scope) * wide.narrowed(self.value(term.args[1], scope))
            case "exp":
                return wide.narrowed(self.value(term.args[0], scope)) / np.log(2)
            case "prod":
                low, high, factor = term.args
                return self._fold("add", low, high, lambda inner: self.log2(factor.args[0], inner), scope)
        return self.apply(np.log2, self.value(term, scope))

    def _compute(self, term: Term, scope: _Scope) -> Any:
        op, args = term.op, term.args
        if op == "apply":
            return self._apply(term, scope)
        if any(arg.inputs for arg in args):
            return self._binder(term, scope)
        if op == "ne":
            return np.logical_not(self._compare("eq", args, scope))
        if OPERATORS[op].orders:
            return self._compare(op, args, scope)
        values = [self.value(arg, scope) for arg in args]
        if op == "implies":
            return np.logical_or(np.logical_not(values[0]), values[1])
        if op in NEUTRAL:
            return reduce(partial(self.apply, _function(op)), values) if values else _NEUTRAL[op]
        return self._operation(term, values, scope)

    def _operation(self, term: Term, values: list[Any], scope: _Scope) -> Any:
        """Where a term is undefined, its value is not finite. That of ln(0) and of 1 / 0 is their limit."""
        row, function = OPERATORS[term.op], _function(term.op)
        if HISTORY in (row.result, *row.arguments):
            raise InputError(_NO_HISTORIES)
        if not all(part.sort in (BOOL, INT, REAL, PARAMETER) for part in (term, *term.args)):
            raise _not_on_a_run(term)
        if not (function or row.means or row.defined_as):
            raise _not_on_a_run(term)
        result = self.apply(function, *values) if function else np.nan
        # A function with no wide form is given the nearest floats, and may then overflow or lose its digits.
        if not function or (row.means and row.result is REAL and wide.is_strained(function, result, *values)):
            result = self.value(meaning_on_arguments(term), replace(scope, bound=tuple(values)))
        if not all(condition.is_native for condition in row.conditions):
            for claim, _ in conditions_on_arguments(term):
                result = np.where(self.value(claim, replace(scope, bound=tuple(values))), result, np.nan)
        return result

    def _compare(self, op: str, sides: tuple[Term, ...], scope: _Scope) -> Any:
        """Computed numbers that differ only by rounding count as equal, as 1 - 0.9 and 0.1 are."""
        a, b = (self.value(side, scope) for side in sides)
        holds, is_strict = self.apply(_function(op), a, b), op in ("lt", "gt")
        is_rounded = any(side.sort is REAL and self._is_computed(side) for side in sides)
        if not is_rounded or (is_strict and ZERO in sides):
            return holds
        tied = abs(wide.narrowed(self.apply(np.divide, a, b)) - 1) <= _TIE
        if is_strict:
            return holds & ~tied
        if firsts := [side.args[0] for side in sides if side.op in ("add", "sub")]:
            size = self.apply(np.multiply, self.apply(np.abs, self.value(firsts[0], scope)), _CANCELLED)
            tied = tied | self.apply(np.less, self.apply(np.abs, self.apply(np.subtract, a, b)), size)
        return holds | tied

    def _is_computed(self, term: Term) -> bool:
        return term.op != "number" and (term.op != "apply" or term.data.name not in self.values)

    def _entered(self, rule: Definition, term: Term, scope: _Scope) -> _Scope:
        arguments = (self.value(arg, scope) for arg in term.args)
        return replace(scope, bound=(), local=dict(zip(rule.parameters, arguments, strict=True)))

    def _apply(self, term: Term, scope: _Scope) -> Any:
        symbol = term.data
        if symbol in scope.local and not term.args:
            return scope.local[symbol]
        rule = self.statement.defined.get(symbol)
        if symbol.name not in self.values and isinstance(rule, Definition):
            return self.value(rule.body, self._entered(rule, term, scope))
        indices = [self.value(arg, scope) for arg in term.args]
        if symbol.name in self.values or not isinstance(rule, Recursion):
            return _look_up(self.values[symbol.name], indices)
        if symbol in scope.local:  # inside its own step
            return _look_up(scope.local[symbol], indices[: rule.position] + indices[rule.position + 1 :])
        if symbol not in self.tables:
            self.tables[symbol] = self._tabulate(rule)
        return _look_up(_Layer(self.tables[symbol]), [indices.pop(rule.position), *indices])

    def _tabulate(self, rule: Recursion) -> Any:
        """Axes: the counter, the other parameters (each as wide as the pool), the comparator, the horizon."""
        counter = rule.parameters[rule.position]
        scope, others = TOP, [parameter for parameter in rule.parameters if parameter != counter]
        for parameter in reversed(others):
            scope = scope.under(np.arange(len(self.prior) if parameter.result is PARAMETER else self.width))
            scope = replace(scope, bound=(), local={**scope.local, parameter: scope.bound[0]})
        shape = np.broadcast_shapes((1, 1), *(np.shape(value) for value in scope.local.values()))
        layers = [self.value(rule.base, scope) + np.zeros(shape)]
        _check_size((self.rounds + 1) * layers[0].size)
        for n in range(self.rounds):
            local = {**scope.local, counter: n, rule.symbol: _Layer(layers[-1])}
            if not others:
                local[rule.symbol] = layers[-1]
            layers.append(self.value(rule.step, replace(scope, local=local)) + np.zeros(shape))
        return np.stack(np.broadcast_arrays(*layers))

    def _binder(self, term: Term, scope: _Scope) -> Any:
        binder, body = loop_of(term), term.args[-1].args[0] if term.args[-1].inputs else term
        if binder is None:
            raise _not_on_a_run(term)
        if binder.over in (Over.PATHS, Over.PREFIXES):
            raise InputError(_NO_HISTORIES)
        if (join := binder.join) is None:
            raise InputError(_ONLY_RANGES)
        if term.args[-1].inputs == (PARAMETER,):
            inner = scope.under(np.arange(len(self.prior)))
            cells = _spread(self.value(body, inner), inner)
            if binder.over is Over.PRIOR:
                cells = self.apply(np.multiply, cells, self.prior[inner.bound[0]])
            return wide.total(_function(join), cells)
        if binder.over is Over.SORT:
            (low, high), filters, body = _range_of(term), [], body.args[1]
        elif binder.over is Over.RANGE:
            low, high, *filters, _ = term.args
        else:
            raise UnknownOperator(term.op)

        def element(inner: _Scope) -> Any:
            cells = self.value(body, inner)
            for kept in filters:
                cells = np.where(self.value(kept.args[0], inner), cells, _NEUTRAL[join])
            return cells

        return self._fold(join, low, high, element, scope)

    def _fold(self, op: str, low: Term, high: Term, element: Callable[[_Scope], Any], scope: _Scope) -> Any:
        combine, neutral = _function(op), _NEUTRAL[op]
        start, stop = (_whole(self.value(end, scope)) for end in (low, high))
        first, last = int(start.min(initial=2**62)), int(stop.max(initial=-(2**62)))
        total = neutral
        step = max(1, CHUNK_CELLS // scope.cells)
        for begin in range(first, last, step):
            inner = scope.under(np.arange(begin, min(begin + step, last)))
            points = inner.bound[0]
            cells = _spread(element(inner), inner)
            if start.ndim or stop.ndim:
                _check_size((last - first) * np.broadcast(start, cells[0]).size)
            if start.ndim:
                cells = np.where(points >= start, cells, neutral)
            if stop.ndim:
                running = np.concatenate([np.full_like(cells[:1], neutral), wide.accumulate(combine, cells)])
                counts = np.clip(stop - begin, 0, len(points))
                part = np.take_along_axis(running, counts[(None,) * (running.ndim - counts.ndim)], axis=0)[0]
            else:
                part = wide.total(combine, cells)
            total = self.apply(combine, total, part)
        return total


@dataclass(frozen=True)
class _Layer:
    """A table of a recursion's values, whose last two axes are the comparator and the horizon."""

    cells: Any


def _range_of(binder: Term) -> tuple[Term, Term]:
    """The ends of the range of an `all` or `any` whose body is that range, then a claim."""
    match limits(binder), binder.args[0].args[0].args:
        case ((low,), (high,), None), (guard, _) if len(conjuncts(guard)) == 2:
            return low, high
    raise InputError(_ONLY_RANGES)


def _not_on_a_run(term: Term) -> InputError:
    name = OPERATORS[term.op].notation.text
    return InputError(f"`{name}` cannot be evaluated on a recorded run: write it with sums over ranges")


def _whole(value: Any) -> Integers:
    return np.asarray(wide.narrowed(value)).astype(np.intp, copy=False)


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(
            f"the bound needs a table of over {MAX_CELLS:,} numbers; use fewer rounds or experts"
        )


def _spread(cells: Any, scope: _Scope) -> Any:
    """With an entry for each point of the innermost binder, also if none depends on it."""
    if np.ndim(cells) == scope.axes and len(cells) == len(scope.bound[0]):
        return cells
    return np.broadcast_arrays(cells, scope.bound[0])[0]


def _look_up(table: Any, indices: list[Any]) -> Any:
    """The table's entries; NaN where an index lies outside it."""
    if not indices:
        return table
    if isinstance(table, _Layer):
        comparators, horizons = table.cells.shape[-2:]
        return _look_up(table.cells, [*indices, np.arange(comparators)[:, None], np.arange(horizons)])
    shape = (len(table.index), table.distinct.shape[1]) if isinstance(table, Rows) else table.shape
    places = [*map(_whole, indices)]
    _check_size(np.broadcast(*places).size)
    if any(place.min() < 0 or place.max() >= size for place, size in zip(places, shape, strict=True)):
        inside = reduce(
            np.logical_and, [(p >= 0) & (p < size) for p, size in zip(places, shape, strict=True)]
        )
        return np.where(inside, _look_up(table, [np.where(inside, place, 0) for place in places]), np.nan)
    if isinstance(table, Rows):
        return table.distinct.take(table.index[places[0]] * shape[1] + places[1])
    return table[tuple(places)]
