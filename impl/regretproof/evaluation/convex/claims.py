"""A claim about every point of a set, where the worst point can be worked out."""

from contextlib import suppress
from typing import Any, NamedTuple

from regretproof.evaluation.convex import classes
from regretproof.evaluation.convex.cells import Cell
from regretproof.evaluation.convex.diameters import farthest_pair, is_distance
from regretproof.evaluation.convex.expansion import form_of, memo_key
from regretproof.evaluation.convex.forms import Form, NotSimple
from regretproof.evaluation.convex.hinges import pieces_of
from regretproof.evaluation.convex.minima import EMPTY, Least, infimum, nearest
from regretproof.evaluation.convex.regions import cells_of
from regretproof.evaluation.linear.elimination import order_of
from regretproof.evaluation.linear.tensors import Vector
from regretproof.evaluation.scalar import Arithmetic, Code, Rule, Scope
from regretproof.evaluation.shapes import conjuncts, loose_indices
from regretproof.evaluation.values import Value
from regretproof.logic.building import BUILDER
from regretproof.logic.terms import BOOL, REAL, VEC, Term, conjunction, make, subterms, term_cache

_GEOMETRIC = {"grad", "proj", "differentiable_at"}
_INWARDS = 1e-6


class Parts(NamedTuple):
    """Lambdas over the quantifier's variable."""

    members: Term
    margins: list[tuple[Term, bool]] | None  # the claim is that none is negative, or with True, that or 0
    claim: Term  # the body, without the guards


def is_geometric(quantifier: Term) -> bool:
    """Whether it runs through vectors, or through reals as members of a set or points of a gradient."""
    sort = quantifier.args[0].inputs[0]
    return sort is VEC or (
        sort is REAL
        and any(
            part.op in _GEOMETRIC or (part.op == "apply" and part.sort is BOOL and REAL in part.data.domain)
            for part in subterms(quantifier)
        )
    )


def says_differentiable(quantifier: Term) -> bool:
    body = quantifier.args[0].args[0]
    return (
        body.op == "differentiable_at"
        and body.args[1].op == "bound"
        and body.args[1].data[0] == 0
        and 0 not in loose_indices(body.args[0])
    )


def _margins(claim: Term) -> list[tuple[Term, bool]] | None:
    match claim.op, claim.args:
        case "le" | "lt" | "eq", (left, right) if left.op == "abs" and claim.op != "eq":
            return [(right - side, claim.op == "lt") for side in (left.args[0], -left.args[0])]
        case "le" | "lt", (left, right):
            return [(right - left, claim.op == "lt")]
        case "ge" | "gt", (left, right):
            return _margins(make("le" if claim.op == "ge" else "lt", right, left))
        case "eq", (left, right) if REAL.accepts(left.sort):
            return [(right - left, False), (left - right, False)]
        case "eq", (left, right) if left.sort is VEC:
            return [(-BUILDER.inner(left - right, left - right), False)]
    return None


@term_cache
def parts_of(quantifier: Term) -> Parts:
    (function,), guards = quantifier.args, []
    body = function.args[0]
    while body.op == "implies" and quantifier.op == "forall":
        guards.append(body.args[0])
        body = body.args[1]

    def bound(term: Term) -> Term:
        return make("lambda", term, data=function.data)

    if quantifier.op == "exists":
        return Parts(bound(next(iter(conjuncts(body)), body)), None, body)
    found = [_margins(part) for part in conjuncts(body)]
    margins = [(bound(margin), is_strict) for each in found for margin, is_strict in each or ()]
    return Parts(bound(conjunction(*guards)), margins if all(found) else None, body)


@term_cache
def _on_diameter(quantifier: Term) -> Parts | None:
    """The parts of the inner quantifier, if the claim bounds the distance between any two members."""
    sort, inner = quantifier.args[0].inputs[0], parts_of(quantifier).claim
    if not (quantifier.op == inner.op == "forall" and inner.args[0].inputs[0] is sort):
        return None
    bound = parts_of(inner).claim
    is_bound = bound.op in ("le", "lt") and is_distance(bound.args[0], sort)
    return parts_of(inner) if is_bound and {0, 1}.isdisjoint(loose_indices(bound.args[1])) else None


def _holds_everywhere(arithmetic: Arithmetic, state: Any, quantifier: Term, scope: Scope) -> bool | None:
    function, (members, margins, _) = quantifier.args[0], parts_of(quantifier)
    body = function.args[0]
    if says_differentiable(quantifier):
        pieces = pieces_of(arithmetic, state, body.args[0], (None, *scope))
        return pieces.are(lambda form: classes.is_differentiable(state, form))
    if inner := _on_diameter(quantifier):
        p, q = farthest_pair(arithmetic, state, members, inner.members, scope)
        truth: bool | None = arithmetic.code(inner.claim)(state, (q, p, *scope))
        return truth
    if margins is None:
        outside = cells_of(arithmetic, state, function, scope, holds=False)
        return all(infimum(state, Form(cell.size, {}), [cell]) is EMPTY for cell in outside)
    cells = cells_of(arithmetic, state, members, scope)
    for form, is_strict in [(form_of(arithmetic, state, each, scope), strict) for each, strict in margins]:
        least = infimum(state, form, cells)
        sign = order_of(state, least.value) if isinstance(least, Least) else 1 if least is EMPTY else -1
        if sign < 0 or (is_strict and not sign):
            return False if sign < 0 or all(cell.is_closed for cell in cells) else None
    return True


def _every_point(arithmetic: Arithmetic, term: Term, args: list[Code]) -> Code | None:
    if not is_geometric(term):
        return None
    otherwise = arithmetic.endless(term)

    def decided(state: Any, scope: Scope) -> Value:
        with suppress(NotSimple):
            if (truth := _holds_everywhere(arithmetic, state, term, scope)) is not None:
                return truth
        return otherwise(state, scope)

    return decided


def _members(state: Any, cell: Cell, others: list[Vector]) -> list[Vector]:
    """Far ones, and one that need not be. Where the cell lacks its boundary, they are moved off it."""
    if cell.is_everything:
        return others
    points = [*classes.far_points(state, cell), *filter(None, [nearest(state, cell, others[0])])]
    middle = [sum(column) / len(points) for column in zip(*points, strict=True)]
    if not cell.is_closed:
        points = [Vector(x + _INWARDS * (m - x) for x, m in zip(p, middle, strict=True)) for p in points]
    return list(dict.fromkeys(points))


def telling_points(
    arithmetic: Arithmetic,
    state: Any,
    quantifier: Term,
    scope: Scope,
    others: list[Vector],
    is_outermost: bool,
) -> list[Vector]:
    """Where floats try the claim: at its worst points, or else at some members of its set.

    The worst are worked out only for the outermost point, as it is dear.
    """
    members, margins, _ = parts_of(quantifier)
    if inner := _on_diameter(quantifier):
        with suppress(NotSimple):
            end = farthest_pair(arithmetic, state, members, inner.members, scope)[0]
            return [end if isinstance(end, Vector) else Vector([end])]
    try:
        cells = cells_of(arithmetic, state, members, scope)
    except NotSimple:
        return others
    if is_outermost and margins and all(cell.is_closed for cell in cells):
        with suppress(NotSimple):
            worst = [infimum(state, form_of(arithmetic, state, each, scope), cells) for each, _ in margins]
            if all(isinstance(each, Least) for each in worst):
                return [each.point for each in worst if isinstance(each, Least)]
    key = memo_key(arithmetic, state, f"members near {others[0]}", members, scope)
    if key not in state.memo:
        state.memo[key] = others
        with suppress(NotSimple):
            state.memo[key] = [point for cell in cells for point in _members(state, cell, others)]
    found: list[Vector] = state.memo[key]
    return found


RULES: dict[str, Rule] = {"forall": _every_point}
