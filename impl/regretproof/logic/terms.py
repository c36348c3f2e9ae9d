"""Well-sorted terms. Equal terms are one object, and bound variables are de Bruijn indices."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast
from weakref import WeakValueDictionary

from regretproof.logic.operators import ANY, NARROWEST, OPERATORS, Operator
from regretproof.logic.sorts import BOOL as BOOL
from regretproof.logic.sorts import HISTORY as HISTORY
from regretproof.logic.sorts import INT as INT
from regretproof.logic.sorts import MAT as MAT
from regretproof.logic.sorts import NAT as NAT
from regretproof.logic.sorts import PARAMETER as PARAMETER
from regretproof.logic.sorts import REAL as REAL
from regretproof.logic.sorts import VEC as VEC
from regretproof.logic.sorts import Sort as Sort

ARRAYS = frozenset((VEC, MAT))


class Symbol(NamedTuple):
    """A variable or an uninterpreted function."""

    name: str
    result: Sort
    domain: tuple[Sort, ...] = ()

    def __call__(self, *arguments: Term) -> Term:
        return make("apply", *arguments, data=self)


class SortError(Exception):
    """An operation was given arguments of the wrong sort or number."""


class Term:
    """Built by `make` alone. `data` is a number's value, an application's symbol, a bound variable's
    (index, sort), or a lambda's (sort, name)."""

    __slots__ = ("__weakref__", "args", "data", "inputs", "loose", "op", "size", "sort", "symbols")
    op: str
    args: tuple[Term, ...]
    data: Any
    sort: Sort  # of a lambda, the sort of its innermost body
    inputs: tuple[Sort, ...]  # empty except for a lambda
    loose: int  # how many enclosing lambdas the term needs; 0 for a closed term
    size: int  # nodes, counted as a tree
    symbols: frozenset[Symbol]

    def __reduce__(self) -> tuple[object, ...]:
        return _interned, (self.op, self.args, self.data)

    def __repr__(self) -> str:
        head = self.data.name if self.op == "apply" else self.op if self.args else str(self.data or self.op)
        return f"{head}({', '.join(map(repr, self.args))})" if self.args else head

    def __add__(self, other: Term | int | Fraction) -> Term:
        return make("plus" if self.sort in ARRAYS else "add", self, _term(other))

    def __sub__(self, other: Term | int | Fraction) -> Term:
        return self + -_term(other)

    def __neg__(self) -> Term:
        return number(-self.data) if self.op == "number" else number(-1) * self

    def __mul__(self, other: Term | int | Fraction) -> Term:
        other = _term(other)
        if self.sort in ARRAYS:
            return make("scale", other, self)
        return make("scale" if other.sort in ARRAYS else "mul", self, other)

    def __truediv__(self, other: Term | int | Fraction) -> Term:
        return (ONE / other) * self if self.sort in ARRAYS else make("div", self, _term(other))

    def __matmul__(self, other: Term) -> Term:
        return make("matvec" if other.sort is VEC else "matmul", self, other)

    def __pow__(self, other: Term | int | Fraction) -> Term:
        return make("pow", self, _term(other))


_Shape = Sort | tuple[Sort, ...]


def _fits(shape: _Shape, term: Term) -> bool:
    if isinstance(shape, tuple):
        return term.inputs == shape[:-1] and shape[-1].accepts(term.sort)
    return not term.inputs and (term.sort is shape or shape.accepts(term.sort))


def _parts(shape: object) -> tuple[object, ...]:
    return shape if isinstance(shape, tuple) else (shape,)


_GENERIC = {name for name, row in OPERATORS.items() if any(ANY in _parts(each) for each in row.arguments)}


def any_sort(row: Operator, args: tuple[Term, ...]) -> Sort:
    """The sort that ANY stands for: that of a lambda's variable, or else one that holds all such values."""
    values = []
    for shape, arg in zip(row.arguments, args, strict=False):
        *inputs, result = _parts(shape)
        if inputs == [ANY] and arg.inputs:
            return arg.inputs[0]
        if result is ANY:
            values.append(arg.sort)
    sort = REAL if REAL in values or not values else values[0]
    if not all(map(sort.accepts, values)):
        raise SortError(f"cannot mix {' and '.join(values)}")
    return sort


def shape_at(shape: Any, sort: Sort) -> _Shape:
    """With the sort in the place of ANY."""
    if isinstance(shape, tuple):
        return tuple(sort if part is ANY else part for part in shape)
    return sort if shape is ANY else cast(Sort, shape)


def _signature(row: Operator, args: tuple[Term, ...]) -> tuple[tuple[_Shape, ...], Sort]:
    shapes, result = row.arguments, row.result
    if shapes[-1:] == (...,):
        shapes = shapes[:1] * len(args)
        if row.name in _GENERIC:
            shapes = tuple(shape_at(shapes[0], arg.sort) for arg in args)
    elif row.name in _GENERIC:
        sort = any_sort(row, args)
        if row.sorts and sort not in row.sorts:
            raise SortError(f"expected {' or '.join(row.sorts)}, not {sort}")
        shapes = tuple(shape_at(each, sort) for each in shapes)
        result = sort if result is ANY else result
    if result is NARROWEST:
        result = REAL if any(arg.sort is REAL for arg in args) else INT
    return shapes, cast(Sort, result)


def _sort_of(op: str, args: tuple[Term, ...], data: Any) -> Sort:
    match op, args:
        case _ if op in OPERATORS:
            shapes, result = _signature(OPERATORS[op], args)
        case "apply", _:
            shapes, result = data.domain, data.result.carrier
        case "number", () if isinstance(data, Fraction):
            return INT if data.denominator == 1 else REAL
        case "bound", () if data[0] >= 0:
            return Sort(data[1]).carrier
        case "lambda", (body,):
            return body.sort
        case _:
            raise SortError(f"{op} cannot take ({', '.join(arg.sort for arg in args)})")
    if len(shapes) != len(args) or not all(map(_fits, shapes, args)):
        wanted = ", ".join(shape if isinstance(shape, Sort) else shape[-1] for shape in shapes)
        raise SortError(f"expected ({wanted}), not ({', '.join(arg.sort for arg in args)})")
    return result


_Key = tuple[str, tuple[Term, ...], Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])
# Every living term is in one of the two tables. An older one lives only while something else refers to it.
_TERMS: dict[_Key, Term] = {}
_OLDER: WeakValueDictionary[_Key, Term] = WeakValueDictionary()
_CACHES: list[Any] = []
MAX_RECENT_TERMS = 300_000
MAX_IDLE_TERMS = 20_000  # fewer, since emptying the caches costs little between two jobs
_NO_SYMBOLS: frozenset[Symbol] = frozenset()


def term_cache(function: _Function) -> _Function:
    """`functools.cache` for a pure function of terms. It may be emptied at any time, to let terms go."""
    _CACHES.append(cache(function))
    return cast(_Function, _CACHES[-1])


def _release() -> None:
    for key, term in _TERMS.copy().items():  # one by one, as another thread may be making terms
        _OLDER[key] = term
        _TERMS.pop(key, None)
    for cached in _CACHES:
        cached.cache_clear()


def release_idle_terms() -> None:
    """For a long-running process, between two jobs. A finished search leaves its terms in cycles."""
    if len(_TERMS) > MAX_IDLE_TERMS:
        _release()
        gc.collect()


def _new(op: str, args: tuple[Term, ...], data: Any) -> Term:
    term = Term()
    term.op, term.args, term.data, term.sort = op, args, data, _sort_of(op, args, data)
    loose, size, symbols = 0, 1, frozenset((data,)) if op == "apply" else _NO_SYMBOLS
    for arg in args:
        loose, size = max(loose, arg.loose), size + arg.size
        if not arg.symbols <= symbols:
            symbols = arg.symbols if symbols <= arg.symbols else symbols | arg.symbols
    term.size, term.symbols = size, symbols
    term.inputs = (data[0].carrier, *args[0].inputs) if op == "lambda" else ()
    term.loose = data[0] + 1 if op == "bound" else max(loose - 1, 0) if op == "lambda" else loose
    return term


def _interned(op: str, args: tuple[Term, ...], data: Any) -> Term:
    key = op, args, data
    term = _TERMS.get(key)
    if term is None:
        if len(_TERMS) >= MAX_RECENT_TERMS:
            _release()
        term = _TERMS[key] = _OLDER.get(key) or _new(op, args, data)
    return term


def make(op: str, *args: Term, data: Any = None) -> Term:
    return _TERMS.get((op, args, data)) or _interned(op, args, data)


def number(value: int | Fraction) -> Term:
    return _TERMS.get(("number", (), value)) or _interned("number", (), Fraction(value))


def _term(value: Term | int | Fraction) -> Term:
    return value if isinstance(value, Term) else number(value)


def subterms(*terms: Term) -> Iterator[Term]:
    """Each distinct subterm once, outermost first, also under lambdas."""
    seen, waiting = set(), list(reversed(terms))
    while waiting:
        term = waiting.pop()
        if term not in seen:
            seen.add(term)
            yield term
            waiting += reversed(term.args)


ZERO, ONE, TRUE, FALSE, NIL = number(0), number(1), make("and"), make("or"), make("nil")
DIM = make("dim")


def le(left: Term, right: Term) -> Term:
    return make("le", left, right)


def lt(left: Term, right: Term) -> Term:
    return make("lt", left, right)


def eq(left: Term, right: Term) -> Term:
    return make("eq", left, right)


def negation(claim: Term) -> Term:
    return make("not", claim)


def nonzero(term: Term) -> Term:
    return negation(eq(term, ZERO))


def conjunction(*claims: Term) -> Term:
    return claims[0] if len(claims) == 1 else make("and", *claims)


def implies(premise: Term, conclusion: Term) -> Term:
    return make("implies", premise, conclusion)


def ite(condition: Term, then: Term, otherwise: Term) -> Term:
    return make("ite", condition, then, otherwise)


def in_range(index: Term, low: Term, high: Term) -> Term:
    return make("and", le(low, index), lt(index, high))
