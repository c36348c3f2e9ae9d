"""The axioms of vectors and matrices."""

from regretproof.logic.building import BUILDER as t
from regretproof.logic.substitution import as_function
from regretproof.logic.terms import DIM, INT, MAT, ONE, REAL, VEC, ZERO, Symbol, eq, le, negation, nonzero

i, j = (Symbol(name, INT)() for name in "ij")
a, b = (Symbol(name, VEC)() for name in "ab")
A, B = (Symbol(name, MAT)() for name in "AB")
f, F = Symbol("f", REAL, (INT,)), Symbol("f", REAL, (INT, INT))
identity = t.identity()

AXIOMS = {
    "dim_positive": le(ONE, DIM),
    "vector_at": t.provided(t.is_index(i), eq(t.entry(t.vector(as_function(f)), i), f(i))),
    "vector_equal": t.provided(t.each_index(lambda i: eq(t.entry(a, i), t.entry(b, i))), eq(a, b)),
    "matrix_at": t.provided(
        t.is_index(i), t.is_index(j), eq(t.matrix_entry(t.matrix(as_function(F)), i, j), F(i, j))
    ),
    "matrix_equal": t.provided(
        t.each_index(lambda i: t.each_index(lambda j: eq(t.matrix_entry(A, i, j), t.matrix_entry(B, i, j)))),
        eq(A, B),
    ),
    "det_product": eq(t.det(A @ B), t.det(A) * t.det(B)),
    "det_rank_one": eq(t.det(identity + t.outer(a, b)), ONE + t.inner(a, b)),
    "det_inverse": t.provided(
        nonzero(t.det(A)), t.and_(eq(A @ t.inv(A), identity), eq(t.inv(A) @ A, identity))
    ),
    "spectral": t.provided(
        eq(A, t.transpose(A)),
        t.some(
            MAT,
            lambda U: t.and_(
                eq(t.transpose(U) @ U, identity),
                t.each_index(
                    lambda i: t.each_index(
                        lambda j: t.provided(
                            negation(eq(i, j)), eq(t.matrix_entry(t.transpose(U) @ A @ U, i, j), ZERO)
                        )
                    )
                ),
            ),
        ),
    ),
}
