"""The values of the operators on vectors and matrices."""

from collections.abc import Callable
from typing import Any

from regretproof.evaluation.linear import elimination, tensors
from regretproof.evaluation.linear.tensors import Entry, Space, Tensor, Vector, matrix_of
from regretproof.evaluation.scalar import Arithmetic, Code, Rule, Scope, definite, pointwise
from regretproof.evaluation.shapes import cost
from regretproof.logic.terms import ARRAYS, VEC, Sort, Term

# These only add and multiply entries, or take a norm, so they serve entries that are unknowns too.
FORMULAS: dict[str, Callable[..., Any]] = {
    "dim": lambda space: space.dim,
    "entry": lambda space, a, i: a[definite(i)],
    "matrix_entry": lambda space, a, i, j: a.at(definite(i), definite(j)),
    "zero_vector": tensors.zero_vector,
    "zero_matrix": tensors.zero_matrix,
    "identity": tensors.identity,
    "plus": tensors.plus,
    "minus": tensors.minus,
    "scale": tensors.scale,
    "inner": tensors.inner,
    "norm": tensors.norm,
    "matvec": tensors.matvec,
    "matmul": tensors.matmul,
    "transpose": tensors.transpose,
    "outer": tensors.outer,
    "trace": tensors.trace,
}
_BY_ELIMINATION: dict[str, Callable[..., Any]] = {
    "det": elimination.det,
    "inv": elimination.inv,
    "psd": elimination.psd,
    "pd": elimination.pd,
    "eigmin": elimination.eigmin,
    "eigmax": elimination.eigmax,
}


def total(space: Space, sort: Sort, members: list[Tensor]) -> Any:
    if members:
        return tensors.plus(space, *members)
    return tensors.zero_vector(space) if sort is VEC else tensors.zero_matrix(space)


def by_entries(sort: Sort, indices: Callable[[], range], entry_at: Callable[..., Entry]) -> Tensor:
    """`entry_at` takes the indices as a scope holds them: the last first."""
    if sort is VEC:
        return Vector(map(entry_at, indices()))
    return matrix_of([entry_at(j, i) for j in indices()] for i in indices())


def _entries(arithmetic: Arithmetic, term: Term, args: list[Code]) -> Code:
    (body,), each = args, cost(term.args[0].args[0]) + 2
    return lambda c, s: by_entries(term.sort, lambda: c.span(0, c.dim, each), lambda *at: body(c, at + s))


def _total(arithmetic: Arithmetic, term: Term, args: list[Code]) -> Code:
    (low, high, body), each = args, cost(term.args[-1].args[0]) + 2
    return lambda c, s: total(c, term.sort, [body(c, (i, *s)) for i in c.span(low(c, s), high(c, s), each)])


def _mean(arithmetic: Arithmetic, term: Term, args: list[Code]) -> Code:
    (body,), each = args, cost(term.args[0].args[0]) + 2

    def mean(state: Any, scope: Scope) -> Any:
        weights = state.weights()
        points = state.span(0, len(weights), each)
        return total(
            state, term.sort, [tensors.scale(state, weights[w], body(state, (w, *scope))) for w in points]
        )

    return mean


def _bounded(arithmetic: Arithmetic, term: Term, args: list[Code]) -> Code:
    """W is finite here, so a function that has values is bounded."""
    each = cost(term.args[0].args[0]) + 2

    def bounded(state: Any, scope: Scope) -> bool:
        for point in state.span(0, len(state.weights()), each):
            args[0](state, (point, *scope))
        return True

    return bounded


def _inner(arithmetic: Arithmetic, term: Term, args: list[Code]) -> Code:
    first, second = args
    if first is second:
        return lambda c, s: tensors.inner(c, a := first(c, s), a)
    return lambda c, s: tensors.inner(c, first(c, s), second(c, s))


def _differ(space: Space, a: Tensor, b: Tensor) -> bool | None:
    truth = tensors.are_equal(space, a, b)
    return None if truth is None else not truth


def _on_tensors(rule: Rule) -> Rule:
    return lambda arithmetic, term, args: (
        rule(arithmetic, term, args) if term.args[0].sort in ARRAYS else None
    )


RULES: dict[str, Rule] = {
    **{op: pointwise(function) for op, function in (FORMULAS | _BY_ELIMINATION).items()},
    "eq": _on_tensors(pointwise(tensors.are_equal)),
    "ne": _on_tensors(pointwise(_differ)),
    "inner": _inner,
    "vector": _entries,
    "matrix": _entries,
    "total": _total,
    "mean": _mean,
    "bounded_entries": _bounded,
}
