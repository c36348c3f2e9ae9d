"""The axioms of conditional means and of independence."""

from collections.abc import Callable

from regretproof.logic.building import BUILDER as t
from regretproof.logic.substitution import as_function
from regretproof.logic.terms import BOOL, INT, PARAMETER, REAL, VEC, Symbol, Term, eq, le, negation

a, b, earlier, time = (Symbol(name, INT)() for name in "abst")
c, w = Symbol("c", REAL)(), Symbol("w", PARAMETER)()
first, second = (Symbol(name, REAL, (PARAMETER,)) for name in "fg")
f, g = as_function(first), as_function(second)


def _conditional_means() -> dict[str, Term]:
    def at_w(function: Term) -> Term:
        return t.given(time, w, function)

    mean = t.each_outcome(lambda v: t.given(time, v, f))
    is_below = t.every(PARAMETER, lambda v: t.provided(t.agree(w, v, time), le(first(v), second(v))))
    combined = t.each_outcome(lambda v: c * first(v) + second(v))
    return {
        "given_const": eq(at_w(t.each_outcome(lambda v: c)), c),
        "given_linear": t.provided(t.bounded(f), t.bounded(g), eq(at_w(combined), c * at_w(f) + at_w(g))),
        "given_bounded": t.provided(t.bounded(f), t.bounded(mean)),
        "given_mono": t.provided(t.bounded(f), t.bounded(g), is_below, le(at_w(f), at_w(g))),
        "given_known": t.provided(t.bounded(f), t.known(time, mean)),
        "given_total": t.provided(t.bounded(f), eq(t.integral(mean), t.integral(f))),
        "given_tower": t.provided(
            t.bounded(f), le(earlier, time), eq(t.given(earlier, w, mean), t.given(earlier, w, f))
        ),
    }


def _independent_split() -> Term:
    alike, group = Symbol("alike", BOOL, (INT, PARAMETER, PARAMETER)), Symbol("S", BOOL, (INT,))

    def is_determined(function: Symbol, is_member: Callable[[Term], Term]) -> Term:
        def all_alike(u: Term, v: Term) -> Term:
            return t.every(INT, lambda i: t.provided(t.in_range(i, a, b), is_member(i), alike(i, u, v)))

        return t.every(
            PARAMETER, PARAMETER, lambda u, v: t.provided(all_alike(u, v), eq(function(u), function(v)))
        )

    return t.provided(
        t.independent(a, b, as_function(alike)),
        t.bounded(f),
        t.bounded(g),
        is_determined(first, lambda i: group(i)),
        is_determined(second, lambda i: negation(group(i))),
        eq(t.integral(t.each_outcome(lambda v: first(v) * second(v))), t.integral(f) * t.integral(g)),
    )


def _bounded_continuous() -> Term:
    X, K, h = Symbol("X", VEC, (PARAMETER,)), Symbol("K", BOOL, (VEC,)), Symbol("f", REAL, (VEC,))
    return t.provided(
        t.bounded_entries(as_function(X)),
        t.closed(as_function(K)),
        t.continuous(as_function(h), as_function(K)),
        t.every(PARAMETER, lambda v: K(X(v))),
        t.bounded(t.each_outcome(lambda v: h(X(v)))),
    )


AXIOMS = {
    "bounded_above": t.provided(
        t.bounded(f), t.some(REAL, lambda top: t.every(PARAMETER, lambda v: le(first(v), top)))
    ),
    "bounded_continuous": _bounded_continuous(),
    **_conditional_means(),
    "independent_split": _independent_split(),
}
