"""The rows of vectors, and of the linear operations that matrices share with them."""

from regretproof.logic.operators.rows import (
    ANY,
    CALL,
    GENERATOR,
    INFIX,
    PREFIX,
    SPECIAL,
    TOTAL,
    Binder,
    Condition,
    Notation,
    Operator,
    Over,
)
from regretproof.logic.sorts import INT, MAT, REAL, VEC

_BOTH = (VEC, MAT)
_OUTSIDE = "an index outside range(dim)"

# fmt: off
_PRIMITIVE = (
    Operator("dim", (), INT, Notation(CALL, "dim", r"\dim"), TOTAL),
    Operator(
        "entry", (VEC, INT), REAL, Notation(SPECIAL, "[", "_"),
        (Condition(lambda t, a, i: t.is_index(i), _OUTSIDE),),
    ),
    Operator(
        "vector", ((INT, REAL),), VEC, Notation(GENERATOR, "vector", r"\operatorname{vector}"), TOTAL,
        binder=Binder(Over.ENTRIES, None),
    ),
    Operator(
        "matrix_entry", (MAT, INT, INT), REAL, Notation(SPECIAL, "[", "_"),
        (
            Condition(lambda t, A, i, j: t.is_index(i), _OUTSIDE),
            Condition(lambda t, A, i, j: t.is_index(j), _OUTSIDE),
        ),
    ),
    Operator(
        "matrix", ((INT, INT, REAL),), MAT, Notation(GENERATOR, "matrix", r"\operatorname{matrix}"), TOTAL,
        binder=Binder(Over.ENTRIES, None),
    ),
)

_LINEAR = (
    Operator(
        "zero_vector", (), VEC, Notation(SPECIAL, "0", "0"), TOTAL,
        defined_as=lambda t: t.by_entries(VEC, lambda at: t.zero(REAL)),
    ),
    Operator(
        "zero_matrix", (), MAT, Notation(SPECIAL, "0", "0"), TOTAL,
        defined_as=lambda t: t.by_entries(MAT, lambda at: t.zero(REAL)),
    ),
    Operator(
        "plus", (ANY, ANY), ANY, Notation(INFIX, "+", "+"), TOTAL, sorts=_BOTH,
        defined_as=lambda t, a, b: t.by_entries(a.sort, lambda at: at(a) + at(b)),
    ),
    Operator(
        "scale", (REAL, ANY), ANY, Notation(INFIX, "*", r"\cdot"), TOTAL, sorts=_BOTH,
        defined_as=lambda t, c, a: t.by_entries(a.sort, lambda at: c * at(a)),
    ),
    Operator(
        "total", (INT, INT, (INT, ANY)), ANY, Notation(GENERATOR, "sum", r"\sum"), TOTAL, sorts=_BOTH,
        defined_as=lambda t, a, b, f: t.by_entries(
            f.sort, lambda at: t.sum(a, b, t.function(INT, lambda k: at(t.call(f, k))))
        ),
        binder=Binder(Over.RANGE, "plus"),
    ),
    Operator(
        "minus", (ANY, ANY), ANY, Notation(INFIX, "-", "-"), TOTAL, sorts=_BOTH,
        means=lambda t, a, b: a - b,
    ),
    Operator("opposite", (ANY,), ANY, Notation(PREFIX, "-", "-"), TOTAL, sorts=_BOTH, means=lambda t, a: -a),
    Operator(
        "times", (ANY, REAL), ANY, Notation(INFIX, "*", r"\cdot"), TOTAL, sorts=_BOTH,
        means=lambda t, a, c: c * a,
    ),
    Operator(
        "over", (ANY, REAL), ANY, Notation(INFIX, "/", r"\frac"),
        (Condition(lambda t, a, c: t.not_(t.eq(c, 0)), "division by zero"),), sorts=_BOTH,
        means=lambda t, a, c: a / c,
    ),
)

_EUCLIDEAN = (
    Operator(
        "inner", (VEC, VEC), REAL, Notation(CALL, "inner", r"\langle", r"\rangle"), TOTAL,
        defined_as=lambda t, a, b: t.over_entries(lambda i: t.entry(a, i) * t.entry(b, i)),
    ),
    Operator(
        "norm", (VEC,), REAL, Notation(CALL, "norm", r"\|", r"\|"), TOTAL,
        defined_as=lambda t, a: t.sqrt(t.inner(a, a)),
    ),
)
# fmt: on

ROWS = (*_PRIMITIVE, *_LINEAR, *_EUCLIDEAN)
