"""The rows of limits, series, integrals and counting."""

import math
from typing import Any

from regretproof.logic.operators.rows import (
    CALL,
    GENERATOR,
    TOTAL,
    Binder,
    Condition,
    Notation,
    Operator,
    Over,
    named,
)
from regretproof.logic.sorts import BOOL, INT, REAL

_SEQUENCE, _FUNCTION = (INT, REAL), (REAL, REAL)
_NATURAL = Condition(lambda t, n, *_: t.le(0, n), "the factorial of a negative number")
_INTEGRAL = Notation(GENERATOR, "integral", r"\int")
_NOT_INTEGRABLE = "the integral of a function that is neither continuous nor monotone"


def _approaches(t: Any, F: Any, L: Any) -> Any:
    def within(e: Any) -> Any:
        return t.eventually(t.function(REAL, lambda x: t.le(t.abs(t.call(F, x) - L), e)))

    return t.every(REAL, lambda e: t.implies(t.lt(0, e), within(e)))


def _sums_to(t: Any, L: Any, f: Any) -> Any:
    return t.approaches(t.function(REAL, lambda x: t.sum(0, t.floor(x), f)), L)


def _integrates_to(t: Any, L: Any, a: Any, f: Any) -> Any:
    return t.approaches(t.function(REAL, lambda b: t.riemann(a, t.max(a, b), f)), L)


def _integrable_from(t: Any, f: Any, a: Any) -> Any:
    return t.and_(
        t.every(REAL, lambda b: t.implies(t.le(a, b), t.integrable(f, a, b))),
        t.some(REAL, lambda L: _integrates_to(t, L, a, f)),
    )


def _integrable(t: Any, f: Any, a: Any, b: Any) -> Any:
    def in_order(claim: Any) -> Any:
        return t.every(
            REAL,
            REAL,
            lambda x, y: t.provided(t.le(t.min(a, b), x), t.le(x, y), t.le(y, t.max(a, b)), claim(x, y)),
        )

    return t.or_(
        t.continuous(f, t.function(REAL, lambda x: t.between(x, a, b))),
        in_order(lambda x, y: t.le(t.call(f, x), t.call(f, y))),
        in_order(lambda x, y: t.le(t.call(f, y), t.call(f, x))),
    )


def _binomial(t: Any, n: Any, k: Any) -> Any:
    ways = t.floor(t.factorial(n) / (t.factorial(k) * t.factorial(n - k)))
    return t.ite(t.and_(t.le(0, k), t.le(k, n)), ways, 0)


# fmt: off
_SERIES = (
    Operator(
        "eventually", ((REAL, BOOL),), BOOL, named("eventually"), TOTAL,
        defined_as=lambda t, P: t.some(
            REAL, lambda b: t.every(REAL, lambda x: t.implies(t.le(b, x), t.call(P, x)))
        ),
    ),
    Operator("approaches", (_FUNCTION, REAL), BOOL, named("approaches"), TOTAL, defined_as=_approaches),
    Operator(
        "tends_to", (_SEQUENCE, REAL), BOOL, named("tends_to"), TOTAL,
        binder=Binder(Over.NATURALS, None),
        defined_as=lambda t, f, L: t.approaches(t.function(REAL, lambda x: t.call(f, t.floor(x))), L),
    ),
    Operator(
        "converges", (_SEQUENCE,), BOOL, Notation(GENERATOR, "converges", r"\operatorname{converges}"), TOTAL,
        binder=Binder(Over.NATURALS, None),
        defined_as=lambda t, f: t.some(REAL, lambda L: _sums_to(t, L, f)),
    ),
    Operator(
        "series", (_SEQUENCE,), REAL, Notation(GENERATOR, "sum", r"\sum"),
        (Condition(lambda t, f: t.converges(f), "a series that does not converge"),),
        binder=Binder(Over.NATURALS, None), such_that=_sums_to,
    ),
)

_INTEGRALS = (
    Operator(
        "integrable", (_FUNCTION, REAL, REAL), BOOL,
        named("integrable"), TOTAL,
        binder=Binder(Over.INTERVAL, None), defined_as=_integrable,
    ),
    Operator(
        "riemann", (REAL, REAL, _FUNCTION), REAL, _INTEGRAL,
        (Condition(lambda t, a, b, f: t.integrable(f, a, b), _NOT_INTEGRABLE),),
        binder=Binder(Over.INTERVAL, None),
    ),
    Operator(
        "integrable_from", (_FUNCTION, REAL), BOOL, named("integrable_from"), TOTAL,
        binder=Binder(Over.INTERVAL, None), defined_as=_integrable_from,
    ),
    Operator(
        "improper", (REAL, _FUNCTION), REAL, _INTEGRAL,
        (Condition(lambda t, a, f: t.integrable_from(f, a), "an integral that does not converge"),),
        binder=Binder(Over.INTERVAL, None), such_that=_integrates_to,
    ),
)

_COUNTING = (
    Operator(
        "factorial", (INT,), INT, named("factorial"), (_NATURAL,),
        defined_as=lambda t, n: t.prod(1, n + 1, t.function(INT, lambda k: k)),
    ),
    Operator(
        "binomial", (INT, INT), INT, Notation(CALL, "binomial", r"\binom"), (_NATURAL,), defined_as=_binomial
    ),
    Operator(
        "pi", (), REAL, Notation(CALL, "pi", r"\pi"), TOTAL, ball="pi", floats=lambda: math.pi,
        defined_as=lambda t: t.sqrt(
            t.mul(6, t.series(t.function(INT, lambda k: t.ite(t.le(1, k), t.div(1, k**2), 0))))
        ),
    ),
)
# fmt: on

ROWS = (*_SERIES, *_INTEGRALS, *_COUNTING)
