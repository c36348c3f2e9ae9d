"""A vector or a matrix as a real function of its indices, so that the rules for numbers can be put to it."""

from collections.abc import Callable, Collection

from regretproof.evaluation.shapes import without_root
from regretproof.language.syntax import DIM
from regretproof.logic.building import BUILDER
from regretproof.logic.substitution import call, function_of, inputs_of
from regretproof.logic.terms import (
    ARRAYS,
    INT,
    MAT,
    REAL,
    TRUE,
    VEC,
    ZERO,
    Sort,
    Symbol,
    Term,
    ite,
    make,
    term_cache,
)
from regretproof.refuter.plans.clauses import Rule

AXIS = "[]"  # ends a symbol's name once for each of its last arguments that is a coordinate


def index_sorts(sort: Sort) -> tuple[Sort, ...]:
    return (INT, INT) if sort is MAT else (INT,)


def entries_of(symbol: Symbol) -> Symbol:
    return Symbol(
        symbol.name + AXIS * len(index_sorts(symbol.result)),
        REAL,
        (*symbol.domain, *index_sorts(symbol.result)),
    )


def owner(name: str) -> str:
    """The name of the symbol whose entries these are."""
    return name.removesuffix(AXIS).removesuffix(AXIS)


def axes(name: str) -> int:
    return (len(name) - len(owner(name))) // len(AXIS)


def _entry(tensor: Term, *indices: Term) -> Term:
    return make("entry" if tensor.sort is VEC else "matrix_entry", tensor, *indices)


@term_cache
def from_entries(symbol: Symbol) -> Rule:
    """For the values that no equation gives."""
    inputs, indices = inputs_of(symbol), inputs_of(entries_of(symbol))[len(symbol.domain) :]
    entry = entries_of(symbol)(*(variable() for variable in (*inputs, *indices)))
    value = make("vector" if symbol.result is VEC else "matrix", function_of(indices, entry))
    return Rule("eq", function_of(inputs, TRUE), function_of(inputs, value))


def for_entries(symbol: Symbol, equation: Rule) -> Rule:
    """What an equation for the symbol says of its entries."""
    inputs, count = inputs_of(entries_of(symbol)), len(symbol.domain)
    args = [variable() for variable in inputs]
    guard, value = (call(term, *args[:count]) for term in (equation.guard, equation.bound))
    return Rule("eq", function_of(inputs, guard), function_of(inputs, _entry(value, *args[count:])))


class Coordinates:
    """Writes terms with sums over the entries of these symbols, as far as the operations are linear."""

    def __init__(self, symbols: Collection[Symbol]) -> None:
        self.symbols = symbols

    def of(self, term: Term) -> Term:
        """The term is closed, and no vector or matrix."""
        match term.op, term.args:
            case "dim", _:
                return DIM()
            case "entry" | "matrix_entry", (tensor, *indices):
                return self.at(tensor, *map(self.of, indices))
            case "inner", (a, b):
                return self._sum(lambda i: self.at(a, i) ** 2 if a is b else self.at(a, i) * self.at(b, i))
            case "norm", (a,):
                return make("sqrt", self.of(make("inner", a, a)))
            case "pow", _ if square := without_root(term):
                return self.of(square)
            case "trace", (a,):
                return self._sum(lambda i: self.at(a, i, i))
            case "lambda", _:
                return BUILDER.function(term.inputs[0], lambda x: self.of(call(term, x)))
        if any(ARRAYS.intersection((arg.sort, *arg.inputs)) for arg in term.args):
            return term
        return make(term.op, *map(self.of, term.args), data=term.data)

    def _sum(self, term_at: Callable[[Term], Term]) -> Term:
        return make("sum", ZERO, DIM(), BUILDER.function(INT, term_at))

    def at(self, tensor: Term, *at: Term) -> Term:
        match tensor.op, tensor.args:
            case "apply", args if tensor.data in self.symbols:
                return entries_of(tensor.data)(*args, *at)
            case "zero_vector" | "zero_matrix", _:
                return ZERO
            case "plus", (a, b):
                return self.at(a, *at) + self.at(b, *at)
            case "scale", (factor, a):
                return self.of(factor) * self.at(a, *at)
            case "ite", (condition, a, b):
                return ite(condition, self.at(a, *at), self.at(b, *at))
            case "vector" | "matrix", (function,):
                return self.of(call(function, *at))
            case "total", (low, high, f):
                return make("sum", low, high, BUILDER.function(INT, lambda k: self.at(call(f, k), *at)))
            case "mean", (f,):
                return make("integral", BUILDER.each_outcome(lambda w: self.at(call(f, w), *at)))
            case "given_mean", (time, outcome, f):
                entries = BUILDER.each_outcome(lambda w: self.at(call(f, w), *at))
                return make("given", time, outcome, entries)
            case "transpose", (a,):
                return self.at(a, *at[::-1])
            case "outer", (a, b):
                return self.at(a, at[0]) * self.at(b, at[1])
            case "matvec" | "matmul", (a, b):
                return self._sum(lambda k: self.at(a, at[0], k) * self.at(b, k, *at[1:]))
        return _entry(tensor, *at)
