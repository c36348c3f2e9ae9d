"""The builder `t` that the formulas of the table of operators are given."""

from collections.abc import Callable
from itertools import count
from typing import Any

from regretproof.logic.substitution import abstracted, call
from regretproof.logic.terms import (
    ARRAYS,
    BOOL,
    DIM,
    INT,
    MAT,
    ONE,
    PARAMETER,
    VEC,
    ZERO,
    Sort,
    Symbol,
    Term,
    conjunction,
    implies,
    in_range,
    ite,
    le,
    make,
    negation,
    number,
)

_SERIAL = count()  # a variable's name is used once, so it is in no argument


class Builder:
    """Any other attribute applies the operator of its name."""

    def __getattr__(self, name: str) -> Callable[..., Term]:
        op = name.removesuffix("_")
        return lambda *args: make(op, *(arg if isinstance(arg, Term) else number(arg) for arg in args))

    def complement(self, predicate: Term) -> Term:
        return make("lambda", negation(predicate.args[0]), data=predicate.data)

    def call(self, function: Term, *arguments: Term) -> Term:
        return call(function, *arguments)

    def _bound(self, parts: tuple[Any, ...], wrap: Callable[[Term], Term]) -> Term:
        *sorts, formula = parts
        variables = [Symbol(f"#new{next(_SERIAL)}", sort) for sort in sorts]
        body: Term = formula(*(variable() for variable in variables))
        for variable, name in reversed(list(zip(variables, formula.__code__.co_varnames, strict=False))):
            body = wrap(abstracted(variable, body, name))
        return body

    def function(self, *parts: Any) -> Term:
        """`t.function(INT, REAL, lambda i, x: ...)`. So for `every` and `some`."""
        return self._bound(parts, lambda function: function)

    def every(self, *parts: Any) -> Term:
        return self._bound(parts, lambda predicate: make("forall", predicate))

    def some(self, *parts: Any) -> Term:
        return self._bound(parts, lambda predicate: negation(make("forall", self.complement(predicate))))

    def provided(self, *parts: Term) -> Term:
        """The last holds if the others do."""
        return implies(conjunction(*parts[:-1]), parts[-1])

    def in_range(self, index: Term, low: Term, high: Term) -> Term:
        return in_range(index, low, high)

    def is_index(self, index: Term) -> Term:
        return in_range(index, ZERO, DIM)

    def each_index(self, claim: Callable[[Term], Term]) -> Term:
        return self.every(INT, lambda i: implies(self.is_index(i), claim(i)))

    def between(self, x: Term, start: Term, end: Term) -> Term:
        return conjunction(le(make("min", start, end), x), le(x, make("max", start, end)))

    def over_entries(self, term_at: Callable[[Term], Term]) -> Term:
        return make("sum", ZERO, DIM, self.function(INT, term_at))

    def by_entries(self, sort: Sort, formula: Callable[[Callable[[Term], Term]], Term]) -> Term:
        """The vector or matrix with these entries. The formula is given a function that takes an entry."""
        if sort is VEC:
            return make("vector", self.function(INT, lambda i: formula(lambda a: make("entry", a, i))))
        entries = self.function(INT, INT, lambda i, j: formula(lambda a: make("matrix_entry", a, i, j)))
        return make("matrix", entries)

    def zero(self, sort: Sort) -> Term:
        return make("zero_vector") if sort is VEC else make("zero_matrix") if sort is MAT else ZERO

    def dot(self, a: Term, b: Term) -> Term:
        return make("inner", a, b) if a.sort is VEC else a * b

    def length(self, a: Term) -> Term:
        return make("norm" if a.sort is VEC else "abs", a)

    def indicator(self, event: Term) -> Term:
        return make("lambda", ite(event.args[0], ONE, ZERO), data=event.data)

    def is_bounded(self, variable: Term) -> Term:
        """Of a function on W, of any sort that can be random."""
        if variable.sort in ARRAYS:
            return make("bounded_entries", variable)
        return make("bounded", self.indicator(variable) if variable.sort is BOOL else variable)

    def each_outcome(self, term_at: Callable[[Term], Term]) -> Term:
        return self.function(PARAMETER, term_at)


BUILDER = Builder()
