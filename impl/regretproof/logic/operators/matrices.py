"""The rows of square matrices."""

from typing import Any

from regretproof.logic.operators.rows import CALL, INFIX, SPECIAL, TOTAL, Condition, Notation, Operator, named
from regretproof.logic.sorts import BOOL, INT, MAT, REAL, VEC

_SYMMETRIC = (
    Condition(lambda t, A: t.eq(A, t.transpose(A)), "an eigenvalue of a matrix that is not symmetric"),
)


def _matrix(t: Any, entry: Any) -> Any:
    return t.matrix(t.function(INT, INT, entry))


def _is_greatest_below(t: Any, value: Any, A: Any) -> Any:
    def is_below(c: Any) -> Any:
        return t.psd(A - c * t.identity())

    return t.and_(is_below(value), t.every(REAL, lambda c: t.implies(is_below(c), t.le(c, value))))


# fmt: off
_ALGEBRA = (
    Operator(
        "identity", (), MAT, Notation(CALL, "I", "I"), TOTAL,
        defined_as=lambda t: _matrix(t, lambda i, j: t.ite(t.eq(i, j), 1, 0)),
    ),
    Operator(
        "matvec", (MAT, VEC), VEC, Notation(INFIX, "@", ""), TOTAL,
        defined_as=lambda t, A, x: t.vector(
            t.function(INT, lambda i: t.over_entries(lambda j: t.matrix_entry(A, i, j) * t.entry(x, j)))
        ),
    ),
    Operator(
        "matmul", (MAT, MAT), MAT, Notation(INFIX, "@", ""), TOTAL,
        defined_as=lambda t, A, B: _matrix(
            t, lambda i, j: t.over_entries(lambda k: t.matrix_entry(A, i, k) * t.matrix_entry(B, k, j))
        ),
    ),
    Operator(
        "transpose", (MAT,), MAT, Notation(SPECIAL, ".T", r"^\top"), TOTAL,
        defined_as=lambda t, A: _matrix(t, lambda i, j: t.matrix_entry(A, j, i)),
    ),
    Operator(
        "outer", (VEC, VEC), MAT, named("outer"), TOTAL,
        defined_as=lambda t, a, b: _matrix(t, lambda i, j: t.entry(a, i) * t.entry(b, j)),
    ),
    Operator(
        "trace", (MAT,), REAL, Notation(CALL, "trace", r"\operatorname{tr}"), TOTAL,
        defined_as=lambda t, A: t.over_entries(lambda i: t.matrix_entry(A, i, i)),
    ),
    Operator("det", (MAT,), REAL, Notation(CALL, "det", r"\det"), TOTAL),
    Operator(
        "inv", (MAT,), MAT, named("inv"),
        (Condition(lambda t, A: t.not_(t.eq(t.det(A), 0)), "the inverse of a singular matrix"),),
    ),
)

_ORDER = (
    Operator(
        "psd", (MAT,), BOOL, named("psd"), TOTAL,
        defined_as=lambda t, A: t.and_(
            t.eq(A, t.transpose(A)), t.every(VEC, lambda v: t.le(0, t.inner(v, A @ v)))
        ),
    ),
    Operator(
        "pd", (MAT,), BOOL, named("pd"), TOTAL,
        defined_as=lambda t, A: t.and_(
            t.eq(A, t.transpose(A)),
            t.every(VEC, lambda v: t.implies(t.not_(t.eq(v, t.zero_vector())), t.lt(0, t.inner(v, A @ v)))),
        ),
    ),
    Operator(
        "matrix_le", (MAT, MAT), BOOL, Notation(INFIX, "<=", r"\preceq"), TOTAL,
        means=lambda t, A, B: t.psd(B - A),
    ),
    Operator(
        "matrix_lt", (MAT, MAT), BOOL, Notation(INFIX, "<", r"\prec"), TOTAL,
        means=lambda t, A, B: t.pd(B - A),
    ),
    Operator(
        "matrix_ge", (MAT, MAT), BOOL, Notation(INFIX, ">=", r"\succeq"), TOTAL,
        means=lambda t, A, B: t.psd(A - B),
    ),
    Operator(
        "matrix_gt", (MAT, MAT), BOOL, Notation(INFIX, ">", r"\succ"), TOTAL,
        means=lambda t, A, B: t.pd(A - B),
    ),
    Operator(
        "weighted_norm", (VEC, MAT), REAL, Notation(CALL, "norm", r"\|", r"\|"),
        (Condition(lambda t, x, A: t.psd(A), "a norm by a matrix that is not positive semidefinite"),),
        means=lambda t, x, A: t.sqrt(t.inner(x, A @ x)),
    ),
    Operator(
        "eigmin", (MAT,), REAL, Notation(CALL, "eigmin", r"\lambda_{\min}"), _SYMMETRIC,
        such_that=_is_greatest_below,
    ),
    Operator(
        "eigmax", (MAT,), REAL, Notation(CALL, "eigmax", r"\lambda_{\max}"), _SYMMETRIC,
        defined_as=lambda t, A: -t.eigmin(-A),
    ),
)
# fmt: on

ROWS = (*_ALGEBRA, *_ORDER)
