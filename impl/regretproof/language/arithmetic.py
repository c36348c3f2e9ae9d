"""Chooses the operation that a sign means between vectors or matrices, or says what to write instead."""

from collections.abc import Sequence

from regretproof.logic.building import BUILDER
from regretproof.logic.terms import ARRAYS, BOOL, MAT, ONE, REAL, VEC, ZERO, SortError, Term, ite, make

_LINEAR = {"add": "plus", "sub": "minus"}
_PRODUCTS = {
    (VEC, VEC): "write inner(a, b) or outer(a, b) for a product of vectors",
    (MAT, VEC): "write A @ x for a matrix times a vector",
    (VEC, MAT): "a vector is a column: write A.T @ x, or inner(x, A @ y)",
    (MAT, MAT): "write A @ B for a product of matrices",
}
_POWERS = {
    VEC: "a vector has no powers: write norm(x)**2, or vector(x[i]**2 for i in range(dim))",
    MAT: "a matrix has no powers: write A @ A or inv(A)",
}
_CALLED = {VEC: "a vector", MAT: "a matrix"}


def _counted(term: Term) -> Term:
    return ite(term, ONE, ZERO) if term.sort is BOOL else term


def of_one_sort(terms: Sequence[Term]) -> list[Term]:
    """Beside a vector or a matrix, the numeral 0 is one too."""
    sort = next((term.sort for term in terms if term.sort in ARRAYS), REAL)
    return [BUILDER.zero(sort) if term is ZERO else term for term in terms]


def _alike(left: Term, right: Term) -> list[Term]:
    sides = of_one_sort([left, right])
    if sides[0].sort is not sides[1].sort:
        one, other = (_CALLED.get(side.sort, "a number") for side in sides)
        advice = {"a matrix": "; write c * I for c times the identity", "a vector": "; write norm(x) or x[i]"}
        array = one if other == "a number" else other if one == "a number" else ""
        raise SortError(f"cannot mix {one} and {other}{advice.get(array, '')}")
    return sides


def array_operation(op: str, left: Term, right: Term) -> Term:
    """At least one side is a vector or a matrix. `op` is the operation that the sign means for numbers."""
    left, right = _counted(left), _counted(right)
    if op in _LINEAR:
        return make(_LINEAR[op], *_alike(left, right))
    if op == "mul" and (left.sort, right.sort) in _PRODUCTS:
        raise SortError(_PRODUCTS[left.sort, right.sort])
    if op == "mul":
        return make("times" if left.sort in ARRAYS else "scale", left, right)
    if op == "div" and right.sort not in ARRAYS:
        return make("over", left, right)
    if op == "div":
        raise SortError("only a number can divide: write inv(A), or norm(x)")
    if op == "pow" and left.sort in ARRAYS:
        raise SortError(_POWERS[left.sort])
    raise SortError(
        "this sign takes numbers: write vector(... for i in range(dim)) to apply it to each entry"
    )


def matrix_product(left: Term, right: Term) -> Term:
    if left is ZERO and right.sort in ARRAYS:
        left = BUILDER.zero(MAT)
    if left.sort is MAT and right is ZERO:
        right = BUILDER.zero(VEC)
    if left.sort is MAT and right.sort in ARRAYS:
        return left @ right
    raise SortError(_PRODUCTS.get((left.sort, right.sort), "write * for a product with a number"))


def transposed(matrix: Term) -> Term:
    if matrix.sort is VEC:
        raise SortError("a vector has no transpose: write inner(x, y), inner(x, A @ y) or outer(x, y)")
    if matrix.sort is not MAT:
        raise SortError("only a matrix has a transpose")
    return make("transpose", matrix)


def comparison(op: str, left: Term, right: Term) -> Term:
    if left.sort in ARRAYS or right.sort in ARRAYS:
        left, right = _alike(left, right)
    if op in ("eq", "ne") and left.sort is right.sort:
        return make(op, left, right)
    if left.sort is VEC:
        advice = "write all(a[i] <= b[i] for i in range(dim)), or compare their norms"
        raise SortError(f"vectors have no order: {advice}")
    return make(f"matrix_{op}" if left.sort is MAT else op, _counted(left), _counted(right))
