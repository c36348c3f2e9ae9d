"""The rows of sets and functions on vectors or on the reals. With no set written, `K` holds everywhere."""

from typing import Any

from regretproof.logic.operators.rows import (
    ANY,
    CALL,
    SPECIAL,
    TOTAL,
    Binder,
    Condition,
    Notation,
    Operator,
    Over,
    named,
)
from regretproof.logic.sorts import BOOL, HISTORY, INT, MAT, PARAMETER, REAL, VEC

_SET, _FUNCTION = (ANY, BOOL), (ANY, REAL)
_SPACES = (VEC, REAL)
_ALL_SORTS = (*_SPACES, INT, MAT, PARAMETER, HISTORY, BOOL)


def _each_member(t: Any, K: Any, claim: Any) -> Any:
    return t.every(K.inputs[0], lambda y: t.implies(t.call(K, y), claim(y)))


def _each_positive(t: Any, claim: Any) -> Any:
    return t.every(REAL, lambda eps: t.implies(t.lt(0, eps), claim(eps)))


def _near_enough(t: Any, x: Any, space: Any, claim: Any) -> Any:
    def within(delta: Any) -> Any:
        return t.every(space, lambda y: t.implies(t.lt(t.length(y - x), delta), claim(y)))

    return t.some(REAL, lambda delta: t.and_(t.lt(0, delta), within(delta)))


def _on_segments(t: Any, K: Any, claim: Any) -> Any:
    def at(x: Any, y: Any, s: Any) -> Any:
        between = s * x + t.add(1, -s) * y
        return t.provided(t.call(K, x), t.call(K, y), t.le(0, s), t.le(s, 1), claim(x, y, s, between))

    return t.every(K.inputs[0], K.inputs[0], REAL, at)


def _closed(t: Any, K: Any) -> Any:
    def has_member_within(x: Any, eps: Any) -> Any:
        return t.some(x.sort, lambda y: t.and_(t.call(K, y), t.lt(t.length(y - x), eps)))

    return t.every(
        K.inputs[0],
        lambda x: t.implies(_each_positive(t, lambda eps: has_member_within(x, eps)), t.call(K, x)),
    )


def _convex(t: Any, f: Any, K: Any) -> Any:
    return _on_segments(
        t, K, lambda x, y, s, z: t.le(t.call(f, z), s * t.call(f, x) + t.add(1, -s) * t.call(f, y))
    )


def _lipschitz(t: Any, f: Any, G: Any, K: Any) -> Any:
    def at(x: Any, y: Any) -> Any:
        change = t.abs(t.call(f, x) - t.call(f, y))
        return t.provided(t.call(K, x), t.call(K, y), t.le(change, G * t.length(x - y)))

    return t.every(f.inputs[0], f.inputs[0], at)


def _continuous(t: Any, f: Any, K: Any) -> Any:
    def within(x: Any, eps: Any) -> Any:
        return _near_enough(
            t, x, x.sort, lambda y: t.implies(t.call(K, y), t.lt(t.abs(t.call(f, y) - t.call(f, x)), eps))
        )

    return t.every(
        f.inputs[0], lambda x: t.implies(t.call(K, x), _each_positive(t, lambda eps: within(x, eps)))
    )


def _above_tangent(t: Any, f: Any, x: Any, g: Any, y: Any) -> Any:
    return t.call(f, y) - t.call(f, x) - t.dot(g, y - x)


def _is_gradient(t: Any, f: Any, x: Any, g: Any) -> Any:
    def within(eps: Any) -> Any:
        return _near_enough(
            t, x, f.inputs[0], lambda y: t.le(t.abs(_above_tangent(t, f, x, g, y)), eps * t.length(y - x))
        )

    return _each_positive(t, within)


def _smooth(t: Any, f: Any, L: Any) -> Any:
    def fits(x: Any, g: Any) -> Any:
        return t.every(
            x.sort, lambda y: t.le(t.abs(_above_tangent(t, f, x, g, y)), L / 2 * t.length(y - x) ** 2)
        )

    return t.every(f.inputs[0], lambda x: t.some(x.sort, lambda g: fits(x, g)))


def _has_projection(t: Any, K: Any, x: Any) -> Any:
    def is_alone(p: Any) -> Any:
        return t.every(p.sort, lambda q: t.implies(t.is_nearest(K, x, q), t.eq(q, p)))

    return t.some(K.inputs[0], lambda p: t.and_(t.is_nearest(K, x, p), is_alone(p)))


def _is_above(t: Any, bound: Any, f: Any, K: Any) -> Any:
    return _each_member(t, K, lambda y: t.le(t.call(f, y), bound))


def _is_supremum(t: Any, value: Any, f: Any, K: Any) -> Any:
    is_least = t.every(REAL, lambda b: t.implies(_is_above(t, b, f, K), t.le(value, b)))
    return t.and_(_is_above(t, value, f, K), is_least)


def _negated(t: Any, f: Any) -> Any:
    return t.function(f.inputs[0], lambda y: -t.call(f, y))


_HAS_MEMBER = Condition(
    lambda t, f, K: t.some(K.inputs[0], lambda y: t.call(K, y)), "the supremum or infimum of nothing"
)

# fmt: off
_CLASSES = (
    Operator(
        "convex_set", (_SET,), BOOL, named("convex"), TOTAL, sorts=_SPACES,
        defined_as=lambda t, K: _on_segments(t, K, lambda x, y, s, z: t.call(K, z)),
    ),
    Operator("closed", (_SET,), BOOL, named("closed"), TOTAL, sorts=_SPACES, defined_as=_closed),
    Operator("convex", (_FUNCTION, _SET), BOOL, named("convex"), TOTAL, sorts=_SPACES, defined_as=_convex),
    Operator(
        "strongly_convex", (_FUNCTION, REAL, _SET), BOOL, named("strongly_convex"), TOTAL, sorts=_SPACES,
        defined_as=lambda t, f, mu, K: t.convex(
            t.function(f.inputs[0], lambda x: t.call(f, x) - mu / 2 * t.length(x) ** 2), K
        ),
    ),
    Operator(
        "lipschitz", (_FUNCTION, REAL, _SET), BOOL, named("lipschitz"), TOTAL, sorts=_SPACES,
        defined_as=_lipschitz,
    ),
    Operator(
        "continuous", (_FUNCTION, _SET), BOOL, named("continuous"), TOTAL, sorts=_SPACES,
        defined_as=_continuous,
    ),
    Operator("smooth", (_FUNCTION, REAL), BOOL, named("smooth"), TOTAL, sorts=_SPACES, defined_as=_smooth),
)

_GRADIENTS = (
    Operator(
        "is_gradient", (_FUNCTION, ANY, ANY), BOOL, named("is_gradient"), TOTAL, sorts=_SPACES,
        defined_as=_is_gradient, binder=Binder(Over.NEAR, None),
    ),
    Operator(
        "differentiable_at", (_FUNCTION, ANY), BOOL, named("differentiable_at"), TOTAL, sorts=_SPACES,
        defined_as=lambda t, f, x: t.some(f.inputs[0], lambda g: t.is_gradient(f, x, g)),
        binder=Binder(Over.NEAR, None),
    ),
    Operator(
        "differentiable", (_FUNCTION,), BOOL, named("differentiable"), TOTAL, sorts=_SPACES,
        means=lambda t, f: t.every(f.inputs[0], lambda x: t.differentiable_at(f, x)),
    ),
    Operator(
        "grad", (_FUNCTION, ANY), ANY, Notation(CALL, "grad", r"\nabla"),
        (Condition(lambda t, f, x: t.differentiable_at(f, x), "a gradient that does not exist"),),
        sorts=_SPACES, such_that=lambda t, g, f, x: t.is_gradient(f, x, g), binder=Binder(Over.NEAR, None),
    ),
    Operator(
        "subgradient", (_FUNCTION, ANY, ANY), BOOL, named("subgradient"), TOTAL, sorts=_SPACES,
        defined_as=lambda t, f, x, g: t.every(
            f.inputs[0], lambda y: t.le(t.call(f, x) + t.dot(g, y - x), t.call(f, y))
        ),
    ),
)

_OPTIMA = (
    Operator(
        "argmin", (ANY, _FUNCTION, _SET), BOOL, Notation(SPECIAL, "argmin", r"\operatorname*{argmin}"), TOTAL,
        sorts=_ALL_SORTS,
        defined_as=lambda t, x, f, K: t.and_(
            t.call(K, x), _each_member(t, K, lambda y: t.le(t.call(f, x), t.call(f, y)))
        ),
    ),
    Operator(
        "argmax", (ANY, _FUNCTION, _SET), BOOL, Notation(SPECIAL, "argmax", r"\operatorname*{argmax}"), TOTAL,
        sorts=_ALL_SORTS, means=lambda t, x, f, K: t.argmin(x, _negated(t, f), K),
    ),
    Operator(
        "bounded_above", (_FUNCTION, _SET), BOOL, named("bounded_above"), TOTAL, sorts=_ALL_SORTS,
        defined_as=lambda t, f, K: t.some(REAL, lambda b: _is_above(t, b, f, K)),
    ),
    Operator(
        "sup", (_FUNCTION, _SET), REAL, Notation(SPECIAL, "sup", r"\sup"),
        (_HAS_MEMBER, Condition(lambda t, f, K: t.bounded_above(f, K), "a supremum that is infinite")),
        sorts=_ALL_SORTS, such_that=_is_supremum,
    ),
    Operator(
        "inf", (_FUNCTION, _SET), REAL, Notation(SPECIAL, "inf", r"\inf"),
        (
            _HAS_MEMBER,
            Condition(lambda t, f, K: t.bounded_above(_negated(t, f), K), "an infimum that is infinite"),
        ),
        sorts=_ALL_SORTS, defined_as=lambda t, f, K: -t.sup(_negated(t, f), K),
    ),
    Operator(
        "is_nearest", (_SET, ANY, ANY), BOOL, named("is_nearest"), TOTAL, sorts=_SPACES,
        defined_as=lambda t, K, x, p: t.and_(
            t.call(K, p), _each_member(t, K, lambda y: t.le(t.length(x - p), t.length(x - y)))
        ),
    ),
    Operator(
        "has_projection", (_SET, ANY), BOOL, named("has_projection"), TOTAL, sorts=_SPACES,
        defined_as=_has_projection,
    ),
    Operator(
        "proj", (_SET, ANY), ANY, Notation(CALL, "proj", r"\Pi"),
        (Condition(lambda t, K, x: t.has_projection(K, x), "a projection with no single nearest point"),),
        sorts=_SPACES, such_that=lambda t, p, K, x: t.is_nearest(K, x, p),
    ),
)
# fmt: on

ROWS = (*_CLASSES, *_GRADIENTS, *_OPTIMA)
