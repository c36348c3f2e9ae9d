"""The axioms of completeness and compactness, and of Riemann's integral."""

from regretproof.logic.building import BUILDER as t
from regretproof.logic.substitution import as_function
from regretproof.logic.terms import BOOL, REAL, VEC, Symbol, Term, eq, le

a, b, c = (Symbol(name, REAL)() for name in "abc")


def _completeness() -> dict[str, Term]:
    P, K = Symbol("P", BOOL, (REAL,)), Symbol("K", BOOL, (VEC,))
    f, u = as_function(Symbol("f", REAL, (VEC,))), Symbol("u", VEC)()

    def is_above(bound: Term) -> Term:
        return t.every(REAL, lambda x: t.provided(P(x), le(x, bound)))

    def is_least_above(bound: Term) -> Term:
        return t.and_(is_above(bound), t.every(REAL, lambda y: t.provided(is_above(y), le(bound, y))))

    return {
        "supremum": t.provided(P(a), is_above(b), t.some(REAL, is_least_above)),
        "minimum_attained": t.provided(
            t.continuous(f, as_function(K)),
            t.closed(as_function(K)),
            t.every(VEC, lambda x: t.provided(K(x), le(t.norm(x), b))),
            K(u),
            t.some(VEC, lambda x: t.argmin(x, f, as_function(K))),
        ),
    }


def _intervals() -> dict[str, Term]:
    first, second = (Symbol(name, REAL, (REAL,)) for name in "fg")
    f, g, combined = (
        as_function(first),
        as_function(second),
        t.function(REAL, lambda x: c * first(x) + second(x)),
    )
    is_below = t.every(REAL, lambda x: t.provided(le(a, x), le(x, b), le(first(x), second(x))))
    F = Symbol("F", REAL, (REAL,))
    is_slope = t.every(
        REAL, lambda x: t.provided(t.lt(a, x), t.lt(x, b), t.is_gradient(as_function(F), x, first(x)))
    )
    return {
        "fundamental": t.provided(
            le(a, b),
            t.integrable(f, a, b),
            t.continuous(as_function(F), t.function(REAL, lambda x: t.between(x, a, b))),
            is_slope,
            eq(t.riemann(a, b, f), F(b) - F(a)),
        ),
        "interval_linear": t.provided(
            *(t.integrable(each, a, b) for each in (f, g, combined)),
            eq(t.riemann(a, b, combined), c * t.riemann(a, b, f) + t.riemann(a, b, g)),
        ),
        "interval_mono": t.provided(
            le(a, b),
            t.integrable(f, a, b),
            t.integrable(g, a, b),
            is_below,
            le(t.riemann(a, b, f), t.riemann(a, b, g)),
        ),
        "interval_split": t.provided(
            *(t.integrable(f, *ends) for ends in ((a, b), (b, c), (a, c))),
            eq(t.riemann(a, b, f) + t.riemann(b, c, f), t.riemann(a, c, f)),
        ),
    }


AXIOMS = {**_completeness(), **_intervals()}
