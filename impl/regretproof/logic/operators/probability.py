"""The rows of random variables, which are functions on W, and of what is known of them at a time."""

from typing import Any

from regretproof.logic.operators.rows import (
    ANY,
    SPECIAL,
    TOTAL,
    Binder,
    Condition,
    Notation,
    Operator,
    Over,
    named,
)
from regretproof.logic.sorts import BOOL, INT, MAT, PARAMETER, REAL, VEC

_NUMBER, _EVENT, _VARIABLE = (PARAMETER, REAL), (PARAMETER, BOOL), (PARAMETER, ANY)
_ARRAYS, _RANDOM = (VEC, MAT), (REAL, INT, BOOL, VEC, MAT)
_UNBOUNDED = "the mean of a variable that is not bounded"
_TIME = Condition(lambda t, time, *_: t.le(0, time), "a negative time")
_BOUNDED = Condition(lambda t, *args: t.is_bounded(args[-1]), _UNBOUNDED)
_E, _P, _VAR = (
    Notation(SPECIAL, "E", r"\mathbb{E}"),
    Notation(SPECIAL, "P", r"\mathbb{P}"),
    Notation(SPECIAL, "Var", r"\operatorname{Var}"),
)
_INDEPENDENT = Notation(SPECIAL, "independent", r"\operatorname{independent}")


def _entry(t: Any, at: Any, X: Any) -> Any:
    return t.each_outcome(lambda w: at(t.call(X, w)))


def _bounded_entries(t: Any, X: Any) -> Any:
    if X.sort is VEC:
        return t.each_index(lambda i: t.bounded(_entry(t, lambda x: t.entry(x, i), X)))
    return t.each_index(
        lambda i: t.each_index(lambda j: t.bounded(_entry(t, lambda A: t.matrix_entry(A, i, j), X)))
    )


def _same(t: Any, X: Any, w: Any, v: Any) -> Any:
    return t.eq(t.call(X, w), t.call(X, v))


def _listed_independent(t: Any, *variables: Any) -> Any:
    def alike(i: Any, w: Any, v: Any) -> Any:
        return t.and_(*(t.implies(t.eq(i, k), _same(t, X, w, v)) for k, X in enumerate(variables)))

    return t.independent(0, len(variables), t.function(INT, PARAMETER, PARAMETER, alike))


# fmt: off
_FILTRATION = (
    Operator("shown", (INT, PARAMETER), REAL, Notation(SPECIAL, "shown", r"\operatorname{shown}"), TOTAL),
    Operator(
        "agree", (PARAMETER, PARAMETER, INT), BOOL, named("agree"), TOTAL,
        defined_as=lambda b, w, v, t: b.every(
            INT, lambda s: b.implies(b.in_range(s, b.zero(INT), t + 1), b.eq(b.shown(s, w), b.shown(s, v)))
        ),
    ),
    Operator(
        "known", (INT, _VARIABLE), BOOL, Notation(SPECIAL, "known", r"\operatorname{known}"), (_TIME,),
        sorts=_RANDOM, binder=Binder(Over.OUTCOMES, None),
        defined_as=lambda b, t, X: b.every(
            PARAMETER, PARAMETER, lambda w, v: b.implies(b.agree(w, v, t), _same(b, X, w, v))
        ),
    ),
    # The mean over the outcomes that agree with this one at this time.
    Operator(
        "given", (INT, PARAMETER, _NUMBER), REAL, _E, (_TIME, _BOUNDED), binder=Binder(Over.OUTCOMES, "add")
    ),
)

_BY_ENTRIES = (
    Operator(
        "bounded_entries", (_VARIABLE,), BOOL, Notation(SPECIAL, "bounded", r"\text{bounded}"), TOTAL,
        sorts=_ARRAYS, binder=Binder(Over.OUTCOMES, None), defined_as=_bounded_entries,
    ),
    Operator(
        "mean", (_VARIABLE,), ANY, _E, (_BOUNDED,), sorts=_ARRAYS, binder=Binder(Over.OUTCOMES, "plus"),
        defined_as=lambda t, X: t.by_entries(X.sort, lambda at: t.integral(_entry(t, at, X))),
    ),
    Operator(
        "given_mean", (INT, PARAMETER, _VARIABLE), ANY, _E, (_TIME, _BOUNDED),
        sorts=_ARRAYS, binder=Binder(Over.OUTCOMES, "plus"),
        defined_as=lambda b, t, w, X: b.by_entries(X.sort, lambda at: b.given(t, w, _entry(b, at, X))),
    ),
)

_ABBREVIATIONS = (
    Operator(
        "always", (_EVENT,), BOOL, Notation(SPECIAL, "always", r"\operatorname{always}"), TOTAL,
        means=lambda t, A: t.forall(A),
    ),
    # `E(X, given=t)` with its outcome written, for lemmas. Before time 0 it is `E(X)`.
    Operator(
        "mean_at", (INT, PARAMETER, _NUMBER), REAL, named("mean_at"), (_BOUNDED,),
        binder=Binder(Over.OUTCOMES, None), means=lambda t, time, w, X: t.given(time, w, X),
    ),
    Operator(
        "vector_mean_at", (INT, PARAMETER, (PARAMETER, VEC)), VEC, named("vector_mean_at"), (_BOUNDED,),
        binder=Binder(Over.OUTCOMES, None), means=lambda t, time, w, X: t.given_mean(time, w, X),
    ),
    Operator("probability", (_EVENT,), REAL, _P, TOTAL, means=lambda t, A: t.integral(t.indicator(A))),
    Operator(
        "given_probability", (INT, PARAMETER, _EVENT), REAL, _P, TOTAL,
        means=lambda t, time, w, A: t.given(time, w, t.indicator(A)),
    ),
    Operator(
        "variance", (_NUMBER,), REAL, _VAR, TOTAL,
        means=lambda t, X: t.integral(t.each_outcome(lambda w: (t.call(X, w) - t.integral(X)) ** 2)),
    ),
    Operator(
        "given_variance", (INT, PARAMETER, _NUMBER), REAL, _VAR, TOTAL,
        means=lambda t, time, w, X: t.given(
            time, w, t.each_outcome(lambda v: (t.call(X, v) - t.given(time, v, X)) ** 2)
        ),
    ),
)

_INDEPENDENCE = (
    # The function says whether a member has the same value at two outcomes, so members may differ in sort.
    Operator(
        "independent", (INT, INT, (INT, PARAMETER, PARAMETER, BOOL)), BOOL, _INDEPENDENT, TOTAL,
        binder=Binder(Over.MEMBERS, None),
    ),
    Operator(
        "independent_family", (INT, INT, (INT, PARAMETER, ANY)), BOOL, _INDEPENDENT,
        (
            Condition(
                lambda t, a, b, X: t.every(
                    INT, lambda i: t.implies(t.in_range(i, a, b), t.is_bounded(t.call(X, i)))
                ),
                "the independence of a variable that is not bounded",
            ),
        ),
        sorts=_RANDOM, binder=Binder(Over.MEMBERS, None),
        means=lambda t, a, b, X: t.independent(
            a, b, t.function(INT, PARAMETER, PARAMETER, lambda i, w, v: _same(t, t.call(X, i), w, v))
        ),
    ),
    Operator(
        "independent_list", (_VARIABLE, ...), BOOL, _INDEPENDENT,
        (
            Condition(
                lambda t, *variables: t.and_(*map(t.is_bounded, variables)),
                "the independence of a variable that is not bounded",
            ),
        ),
        means=_listed_independent,
    ),
)
# fmt: on

ROWS = (*_FILTRATION, *_BY_ENTRIES, *_ABBREVIATIONS, *_INDEPENDENCE)
