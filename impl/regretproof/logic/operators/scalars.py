"""The rows of numbers, conditions and histories, and of the binders over them."""

import math
import operator
from typing import Any

from regretproof.logic.operators.rows import (
    ANY,
    CALL,
    GENERATOR,
    INFIX,
    NARROWEST,
    PREFIX,
    SPECIAL,
    TOTAL,
    Binder,
    Condition,
    Derivative,
    Inverse,
    Notation,
    Operator,
    Over,
)
from regretproof.logic.sorts import BOOL, HISTORY, INT, PARAMETER, REAL

_DIVISOR = (Condition(lambda t, a, b: t.not_(t.eq(b, 0)), "division by zero", is_native=True),)
_POSITIVE = (
    Condition(lambda t, x: t.lt(0, x), "logarithm of a number that is not positive", is_native=True),
)
_ONE, _TWO, _RANGE = (REAL,), (REAL, REAL), (INT, INT)
_SOURCE = (HISTORY, INT, REAL)


def _product_rule(t: Any, _: Any, factors: Any, slopes: Any) -> Any:
    return t.add(*(t.mul(*factors[:i], slope, *factors[i + 1 :]) for i, slope in enumerate(slopes)))


# fmt: off
_ARITHMETIC = (
    Operator(
        "add", (REAL, ...), NARROWEST, Notation(INFIX, "+", "+"), TOTAL,
        derivative=Derivative(lambda t, y, x, dx: t.add(*dx)),
        exact="add", floats=operator.add, array="add", solver=lambda z, a, b: a + b,
    ),
    Operator(
        "mul", (REAL, ...), NARROWEST, Notation(INFIX, "*", r"\cdot"), TOTAL,
        derivative=Derivative(_product_rule),
        exact="mul", floats=operator.mul, array="multiply", solver=lambda z, a, b: a * b,
    ),
    Operator(
        "sub", _TWO, NARROWEST, Notation(INFIX, "-", "-"), TOTAL,
        means=lambda t, a, b: a - b,
        exact="sub", floats=operator.sub, array="subtract",
    ),
    Operator(
        "neg", _ONE, NARROWEST, Notation(PREFIX, "-", "-"), TOTAL,
        means=lambda t, a: -a,
        exact="neg", floats=operator.neg, array="negative",
    ),
    Operator(
        "div", _TWO, REAL, Notation(INFIX, "/", r"\frac"), _DIVISOR,
        derivative=Derivative(
            lambda t, y, x, dx: (dx[0] - y * dx[1]) / x[1], smooth=lambda t, a, b: t.not_(t.eq(b, 0))
        ),
        exact="div", floats=operator.truediv, array="divide", solver=lambda z, a, b: a / b,
    ),
    Operator(
        "floordiv", _TWO, INT, Notation(INFIX, "//", ""), _DIVISOR,
        means=lambda t, a, b: t.floor(a / b),
        exact="floordiv", floats=lambda a, b: int(a // b), array="floor_divide",
    ),
    Operator(
        "mod", _TWO, NARROWEST, Notation(INFIX, "%", r"\text{mod}"), _DIVISOR,
        means=lambda t, a, b: a - b * t.floor(a / b),
        exact="mod", floats=operator.mod, array="mod",
    ),
    Operator(
        "pow", _TWO, REAL, Notation(INFIX, "**", "^"),
        (
            Condition(
                lambda t, a, b: t.or_(t.le(0, a), t.eq(t.floor(b), b)),
                "a negative number to a power that is not whole", is_native=True,
            ),
            Condition(
                lambda t, a, b: t.or_(t.le(0, b), t.not_(t.eq(a, 0))),
                "zero to a negative power", is_native=True,
            ),
        ),
        derivative=Derivative(
            lambda t, y, x, dx: y * (dx[1] * t.ln(x[0]) + x[1] * dx[0] / x[0]),
            smooth=lambda t, a, b: t.lt(0, a),
        ),
        exact="pow", floats=math.pow, array="float_power",
    ),
    Operator(
        "ipow", (INT, INT), INT, Notation(INFIX, "**", "^"),
        (Condition(lambda t, a, b: t.le(0, b), "integer power with a negative exponent"),),
        exact="pow", floats=operator.pow, array="float_power",
    ),
    Operator(
        "abs", _ONE, NARROWEST, Notation(CALL, "abs", "|", "|"), TOTAL,
        inverse=Inverse(lambda t, y: y, is_even=True),
        exact="abs", floats=abs, array="abs", solver=lambda z, a: z.If(a >= 0, a, -a),
    ),
    Operator(
        "min", _TWO, NARROWEST, Notation(CALL, "min", r"\min"), TOTAL,
        exact="min", floats=min, array="minimum", solver=lambda z, a, b: z.If(a <= b, a, b),
    ),
    Operator(
        "max", _TWO, NARROWEST, Notation(CALL, "max", r"\max"), TOTAL,
        exact="max", floats=max, array="maximum", solver=lambda z, a, b: z.If(a >= b, a, b),
    ),
    Operator(
        "floor", _ONE, INT, Notation(CALL, "floor", r"\lfloor", r"\rfloor"), TOTAL,
        exact="floor", floats=math.floor, array="floor", solver=lambda z, a: z.ToInt(a),
    ),
    Operator(
        "ceil", _ONE, INT, Notation(CALL, "ceil", r"\lceil", r"\rceil"), TOTAL,
        means=lambda t, a: -t.floor(-a),
        floats=math.ceil, array="ceil",
    ),
)

_FUNCTIONS = (
    Operator(
        "exp", _ONE, REAL, Notation(CALL, "exp", r"\exp"), TOTAL,
        derivative=Derivative(lambda t, y, x, dx: y * dx[0]),
        inverse=Inverse(lambda t, y: t.ln(y)),
        exact="exp", ball="exp", floats=math.exp, array="exp",
    ),
    Operator(
        "ln", _ONE, REAL, Notation(CALL, "ln", r"\ln"), _POSITIVE,
        derivative=Derivative(lambda t, y, x, dx: dx[0] / x[0], smooth=lambda t, x: t.lt(0, x)),
        inverse=Inverse(lambda t, y: t.exp(y)),
        exact="ln", ball="log", floats=math.log, array="log",
    ),
    Operator(
        "sqrt", _ONE, REAL, Notation(CALL, "sqrt", r"\sqrt"),
        (Condition(lambda t, x: t.le(0, x), "square root of a negative number", is_native=True),),
        derivative=Derivative(lambda t, y, x, dx: dx[0] / (y * 2), smooth=lambda t, x: t.lt(0, x)),
        inverse=Inverse(lambda t, y: y**2, is_reached=lambda t, y: t.le(0, y)),
        exact="sqrt", ball="sqrt", floats=math.sqrt, array="sqrt",
    ),
    Operator(
        "log2", _ONE, REAL, Notation(CALL, "log2", r"\log_2"), _POSITIVE,
        means=lambda t, x: t.ln(x) / t.ln(2),
        exact="log2", floats=math.log2, array="log2",
    ),
    Operator(
        "tanh", _ONE, REAL, Notation(CALL, "tanh", r"\tanh"), TOTAL,
        means=lambda t, x: (t.exp(x * 2) - 1) / (t.exp(x * 2) + 1),
        inverse=Inverse(lambda t, y: t.ln((y + 1) / (-y + 1)) / 2),
        floats=math.tanh, array="tanh",
    ),
    Operator(
        "sinh", _ONE, REAL, Notation(CALL, "sinh", r"\sinh"), TOTAL,
        means=lambda t, x: (t.exp(x) - t.exp(-x)) / 2,
        inverse=Inverse(lambda t, y: t.ln(y + t.sqrt(y**2 + 1))),
        floats=math.sinh, array="sinh",
    ),
    Operator(
        "cosh", _ONE, REAL, Notation(CALL, "cosh", r"\cosh"), TOTAL,
        means=lambda t, x: (t.exp(x) + t.exp(-x)) / 2,
        inverse=Inverse(lambda t, y: t.ln(y + t.sqrt(y**2 - 1)), is_even=True),
        floats=math.cosh, array="cosh",
    ),
    Operator(
        "sigmoid", _ONE, REAL, Notation(CALL, "sigmoid", r"\operatorname{sigmoid}"), TOTAL,
        means=lambda t, x: t.div(1, t.add(1, t.exp(-x))),
        inverse=Inverse(lambda t, y: t.ln(y / (-y + 1))),
    ),
)

_COMPARISONS = (
    Operator(
        "lt", _TWO, BOOL, Notation(INFIX, "<", "<"), TOTAL,
        orders=(-1,), floats=operator.lt, array="less", solver=lambda z, a, b: a < b,
    ),
    Operator(
        "le", _TWO, BOOL, Notation(INFIX, "<=", r"\le"), TOTAL,
        orders=(-1, 0), floats=operator.le, array="less_equal", solver=lambda z, a, b: a <= b,
    ),
    Operator(
        "eq", (ANY, ANY), BOOL, Notation(INFIX, "==", "="), TOTAL,
        orders=(0,), floats=operator.eq, array="equal", solver=lambda z, a, b: a == b,
    ),
    Operator(
        "gt", _TWO, BOOL, Notation(INFIX, ">", ">"), TOTAL,
        means=lambda t, a, b: t.lt(b, a),
        orders=(1,), floats=operator.gt, array="greater",
    ),
    Operator(
        "ge", _TWO, BOOL, Notation(INFIX, ">=", r"\ge"), TOTAL,
        means=lambda t, a, b: t.le(b, a),
        orders=(0, 1), floats=operator.ge, array="greater_equal",
    ),
    Operator(
        "ne", (ANY, ANY), BOOL, Notation(INFIX, "!=", r"\ne"), TOTAL,
        means=lambda t, a, b: t.not_(t.eq(a, b)),
        orders=(-1, 1), floats=operator.ne, array="not_equal",
    ),
)

_CONNECTIVES = (
    Operator(
        "not", (BOOL,), BOOL, Notation(PREFIX, "not", r"\lnot"), TOTAL,
        array="logical_not", solver=lambda z, p: z.Not(p),
    ),
    Operator(
        "and", (BOOL, ...), BOOL, Notation(INFIX, "and", r"\land"), TOTAL,
        is_lazy=True, array="logical_and", solver=lambda z, p, q: z.And(p, q),
    ),
    Operator(
        "or", (BOOL, ...), BOOL, Notation(INFIX, "or", r"\lor"), TOTAL,
        is_lazy=True, array="logical_or", solver=lambda z, p, q: z.Or(p, q),
    ),
    Operator(
        "implies", (BOOL, BOOL), BOOL, Notation(CALL, "implies", r"\Rightarrow"), TOTAL,
        is_lazy=True, solver=lambda z, p, q: z.Implies(p, q),
    ),
    Operator(
        "ite", (BOOL, ANY, ANY), ANY, Notation(SPECIAL, "if", r"\text{if}"), TOTAL,
        is_lazy=True, array="where", solver=lambda z, p, a, b: z.If(p, a, b),
    ),
)

_HISTORIES = (
    Operator(
        "nil", (), HISTORY, Notation(CALL, "nil", r"\text{nil}"), TOTAL,
        exact=tuple, floats=tuple,
    ),
    Operator(
        "len", (HISTORY,), INT, Notation(CALL, "len", r"\text{len}"), TOTAL,
        exact=len, floats=len, solver=lambda z, h: z.Length(h),
    ),
    Operator(
        "ext", (HISTORY, INT), HISTORY, Notation(CALL, "ext", r"\text{ext}"),
        (Condition(lambda t, h, y: t.le(0, y), "a negative label"),),
        exact=lambda h, y: (*h, y), floats=lambda h, y: (*h, y),
        solver=lambda z, h, y: z.Concat(h, z.Unit(y)),
    ),
    Operator(
        "at", (HISTORY, INT), INT, Notation(SPECIAL, "[", "_"),
        (Condition(lambda t, h, n: t.and_(t.le(0, n), t.lt(n, t.len(h))), "an index outside the history"),),
        # Z3's sequences may hold negative numbers. To assume otherwise would hide where `ext` is undefined.
        exact=operator.getitem, floats=operator.getitem, solver=lambda z, h, n: z.Abs(h[n]),
    ),
    Operator(
        "take", (HISTORY, INT), HISTORY, Notation(SPECIAL, "[:", "_<"),
        (
            Condition(lambda t, h, n: t.le(0, n), "an index outside the history"),
            Condition(lambda t, h, n: t.le(n, t.len(h)), "an index outside the history"),
        ),
        exact=lambda h, n: h[:n], floats=lambda h, n: h[:n],
        solver=lambda z, h, n: z.SubSeq(h, z.IntVal(0, h.ctx), n),
    ),
)

_BINDERS = (
    Operator(
        "sum", (*_RANGE, (INT, REAL)), NARROWEST, Notation(GENERATOR, "sum", r"\sum"), TOTAL,
        binder=Binder(Over.RANGE, "add"),
    ),
    Operator(
        "prod", (*_RANGE, (INT, REAL)), NARROWEST, Notation(GENERATOR, "prod", r"\prod"), TOTAL,
        binder=Binder(Over.RANGE, "mul"),
    ),
    Operator(
        "least", (*_RANGE, (INT, BOOL), (INT, REAL)), NARROWEST,
        Notation(GENERATOR, "min", r"\min"), TOTAL,
        binder=Binder(Over.RANGE, "min", if_empty="the minimum of nothing"),
    ),
    Operator(
        "greatest", (*_RANGE, (INT, BOOL), (INT, REAL)), NARROWEST,
        Notation(GENERATOR, "max", r"\max"), TOTAL,
        binder=Binder(Over.RANGE, "max", if_empty="the maximum of nothing"),
    ),
    Operator(
        "forall", ((ANY, BOOL),), BOOL, Notation(GENERATOR, "all", r"\forall"), TOTAL,
        binder=Binder(Over.SORT, "and"),
    ),
    Operator(
        "exists", ((ANY, BOOL),), BOOL, Notation(GENERATOR, "any", r"\exists"), TOTAL,
        means=lambda t, p: t.not_(t.forall(t.complement(p))),
        binder=Binder(Over.SORT, "or"),
    ),
    Operator(
        "witness", ((ANY, BOOL),), ANY, Notation(GENERATOR, "some", r"\text{some}"), TOTAL,
        binder=Binder(Over.SORT, None),
    ),
    Operator(
        "integral", ((PARAMETER, REAL),), REAL, Notation(GENERATOR, "E", r"\mathbb{E}"),
        (Condition(lambda t, f: t.bounded(f), "the integral of a function that is not bounded"),),
        binder=Binder(Over.PRIOR, "add"),
    ),
    Operator(
        "bounded", ((PARAMETER, REAL),), BOOL, Notation(GENERATOR, "bounded", r"\text{bounded}"), TOTAL,
        binder=Binder(Over.PRIOR, None),
    ),
    Operator(
        "expect", (_SOURCE, INT, INT, HISTORY, (HISTORY, REAL)), REAL,
        Notation(GENERATOR, "expect", r"\mathbb{E}"),
        (Condition(lambda t, mu, A, n, h, f: t.le(0, n), "an expectation over a negative number of steps"),),
        binder=Binder(Over.PATHS, "add"),
    ),
    Operator(
        "possible", (_SOURCE, INT, HISTORY), BOOL, Notation(SPECIAL, "possible", r"\text{possible}"), TOTAL,
        binder=Binder(Over.PREFIXES, "and"),
    ),
)
# fmt: on

ROWS = (*_ARITHMETIC, *_FUNCTIONS, *_COMPARISONS, *_CONNECTIVES, *_HISTORIES, *_BINDERS)
