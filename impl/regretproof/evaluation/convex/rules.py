"""The values of the operators on functions and sets."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

from regretproof.evaluation.convex import classes
from regretproof.evaluation.convex.cells import Cell
from regretproof.evaluation.convex.diameters import farthest_pair, is_distance
from regretproof.evaluation.convex.expansion import form_of, gradient_by_chain_rule
from regretproof.evaluation.convex.forms import Form, Forms, NotSimple
from regretproof.evaluation.convex.hinges import Pieces, pieces_of
from regretproof.evaluation.convex.minima import (
    EMPTY,
    UNBOUNDED,
    Absent,
    Least,
    infimum,
    least_of,
    nearest,
)
from regretproof.evaluation.convex.regions import cells_of
from regretproof.evaluation.linear import tensors
from regretproof.evaluation.linear.elimination import order_of
from regretproof.evaluation.linear.tensors import Vector
from regretproof.evaluation.outcomes import TooLong, Undefined
from regretproof.evaluation.scalar import Arithmetic, Code, OwnConditions, Rule, Scope, known
from regretproof.evaluation.shapes import loose_indices
from regretproof.evaluation.values import Value
from regretproof.logic.building import BUILDER
from regretproof.logic.operators import OPERATORS, UnknownOperator
from regretproof.logic.terms import REAL, VEC, Term


class Use:
    """One evaluation of a term. Its arguments are asked for by their places."""

    def __init__(self, arithmetic: Arithmetic, term: Term, state: Any, scope: Scope) -> None:
        self.arithmetic, self.term, self.state, self.scope = arithmetic, term, state, scope
        self.values = [None if arg.inputs else arithmetic.code(arg)(state, scope) for arg in term.args]
        self.sort = next(arg.inputs[0] for arg in term.args if arg.inputs)

    def form(self, place: int) -> Form:
        return form_of(self.arithmetic, self.state, self.term.args[place], self.scope)

    def pieces(self, place: int) -> Pieces:
        return pieces_of(self.arithmetic, self.state, self.term.args[place], self.scope)

    def cells(self, place: int) -> list[Cell]:
        return cells_of(self.arithmetic, self.state, self.term.args[place], self.scope)

    def point(self, place: int) -> Vector:
        value = self.values[place]
        return value if isinstance(value, Vector) else Vector([value])

    def of_sort(self, point: Vector) -> Value:
        return point if self.sort is VEC else point[0]

    def at(self, place: int, value: Value) -> Value:
        return self.arithmetic.code(self.term.args[place])(self.state, (value, *self.scope))

    def holds(self, place: int, point: Vector) -> bool:
        return bool(known(self.at(place, self.of_sort(point))))

    def undefined(self, condition: int = 0) -> Undefined:
        return Undefined(OPERATORS[self.term.op].conditions[condition].failure, self.term)


def _valued(find: Callable[[Use], Value]) -> Rule:
    return lambda arithmetic, term, args: lambda c, s: find(Use(arithmetic, term, c, s))


def _or_by_definition(decide: Callable[[Use], bool | None]) -> Rule:
    """For a definition with no `any`, which can be tried at some points, or put to Z3."""

    def rule(arithmetic: Arithmetic, term: Term, args: list[Code]) -> Code:
        defined = arithmetic.unsure(arithmetic.by_definition(term))

        def decided(state: Any, scope: Scope) -> Value:
            with suppress(NotSimple):
                if (truth := decide(Use(arithmetic, term, state, scope))) is not None:
                    return truth
            return defined(state, scope)

        return decided

    return rule


def _convex_set(use: Use) -> bool | None:
    cells = use.cells(0)
    for p, q, middle in classes.points_between(use.state, cells):
        if use.holds(0, p) and use.holds(0, q) and not use.holds(0, middle):
            return False
    return True if len(cells) <= 1 else None


def _closed(use: Use) -> bool | None:
    others = [cell for cell in use.cells(0) if not cell.is_closed]
    if any(not use.holds(0, point) for cell in others for point in classes.far_points(use.state, cell)):
        return False
    return None if others else True


def _convex(use: Use) -> bool | None:
    return use.pieces(0).are(lambda form: classes.is_convex(use.state, form, use.cells(1)))


def _lipschitz(use: Use) -> bool | None:
    return use.pieces(0).are(lambda form: classes.is_lipschitz(use.state, form, use.values[1], use.cells(2)))


def _smooth(use: Use) -> bool | None:
    return use.pieces(0).are(lambda form: classes.is_smooth(use.state, form, use.values[1]))


def _continuous(use: Use) -> bool:
    use.pieces(0), use.cells(1)
    return True


def _gradient(use: Use) -> Vector | None:
    try:
        return classes.gradient(use.state, use.pieces(0).at(use.state, use.point(1)), use.point(1))
    except NotSimple:
        return gradient_by_chain_rule(use.arithmetic, use.state, use.term.args[0], use.scope, use.point(1))


def _grad(use: Use) -> Value:
    if (found := _gradient(use)) is None:
        raise use.undefined()
    return use.of_sort(found)


def _is_gradient(use: Use) -> bool | None:
    found = _gradient(use)
    return found is not None and tensors.are_equal(use.state, found, use.point(2))


def _minimised_alike(use: Use, pieces: Pieces, point: Vector, cells: Sequence[Cell]) -> Form:
    """A form that is least at the point exactly if the function is, also when both are tilted."""
    if pieces.hinges and not (
        len(cells) == 1 and pieces.are(lambda f: classes.is_convex(use.state, f, cells))
    ):
        raise NotSimple("a function with a hinge, or its set, is not known to be convex")
    return pieces.at(use.state, point)


def _subgradient(use: Use) -> bool | None:
    form = _minimised_alike(use, use.pieces(0), use.point(1), [Cell(len(use.point(1)))])
    forms = Forms(use.state, form.size)
    tilted = forms.sub(form, forms.dot(use.point(2), forms.point()))
    return classes.is_minimiser(use.state, tilted, [Cell(form.size)], use.point(1))


def _argmin(use: Use) -> bool | None:
    pieces, cells = use.pieces(1), use.cells(2)
    form = _minimised_alike(use, pieces, use.point(0), cells)
    return use.holds(2, use.point(0)) and classes.is_minimiser(use.state, form, cells, use.point(0))


def _nearest_points(use: Use) -> list[Vector]:
    """Some may be equal. A nearest point of the set is that of the closure of some cell."""
    state, x, cells = use.state, use.point(1), use.cells(0)
    points = [point for cell in cells if (point := nearest(state, cell, x))]
    if points[1:]:
        gaps = [tensors.minus(state, point, x) for point in points]
        found = [
            Least(tensors.inner(state, gap, gap), point) for gap, point in zip(gaps, points, strict=True)
        ]
        best: Any = least_of(state, found)
        points = [each.point for each in found if each is best or not order_of(state, each.value, best.value)]
    return points if all(cell.is_closed for cell in cells) else [p for p in points if use.holds(0, p)]


def _projection(use: Use) -> Vector | None:
    points = _nearest_points(use)
    is_alone = all(known(tensors.are_equal(use.state, points[0], other)) for other in points[1:])
    return points[0] if points and is_alone else None


def _proj(use: Use) -> Value:
    if (found := _projection(use)) is None:
        raise use.undefined()
    return use.of_sort(found)


def _is_nearest(use: Use) -> bool:
    return any(known(tensors.are_equal(use.state, use.point(2), point)) for point in _nearest_points(use))


def _extreme(use: Use, sign: int, listed: Callable[[Any, Scope], Sequence[Value]]) -> Value:
    """The infimum with a sign of 1, and the supremum with -1; or why there is none."""
    numbers = use.state.numbers
    inner = use.term.args[0].args[0]
    if (
        use.sort in (VEC, REAL)
        and sign < 0
        and inner.op == "sup"
        and is_distance(inner.args[0].args[0], use.sort)
    ):
        p, q = farthest_pair(use.arithmetic, use.state, use.term.args[1], inner.args[1], use.scope)
        return use.arithmetic.code(inner.args[0])(use.state, (q, p, *use.scope))
    if use.sort in (VEC, REAL):
        forms = Forms(use.state, use.form(0).size)
        least = infimum(use.state, forms.of(forms.mul(sign, use.form(0))), use.cells(1))
        return least if isinstance(least, Absent) else numbers.mul(sign, least.value)
    heights = [use.at(0, value) for value in listed(use.state, use.scope) if known(use.at(1, value))]
    return reduce(numbers.min if sign > 0 else numbers.max, heights) if heights else EMPTY


def _extreme_rule(sign: int, finish: Callable[[Use, Value], Value]) -> Rule:
    def rule(arithmetic: Arithmetic, term: Term, args: list[Code]) -> Code:
        t, (f, members) = BUILDER, term.args
        # A claim that reads the function at every member, and cannot be made at a point that is not concrete.
        visit = t.every(
            f.inputs[0], lambda y: t.implies(t.call(members, y), t.le(t.call(f, y), t.call(f, y)))
        )
        listed = arithmetic.all_that_differ(visit)
        return lambda c, s: finish(use := Use(arithmetic, term, c, s), _extreme(use, sign, listed))

    return rule


def _finite(use: Use, value: Value) -> Value:
    if isinstance(value, Absent):
        raise use.undefined(0 if value is EMPTY else 1)
    return value


def _some_minimiser(arithmetic: Arithmetic, term: Term, args: list[Code]) -> Code:
    """No verdict can rest on a choice. But the search may make one, to meet a hypothesis."""
    claim = term.args[0].args[0]
    if claim.op != "argmin" or loose_indices(claim.args[0]) != (0,) or term.sort not in (VEC, REAL):
        raise UnknownOperator(term.op)
    _, f, members = claim.args
    if claim.args[0].op != "bound" or 0 in (*loose_indices(f), *loose_indices(members)):
        raise UnknownOperator(term.op)

    def chosen(state: Any, scope: Scope) -> Value:
        if not state.makes_choices:
            raise TooLong("a choice has no value")
        inner = (None, *scope)
        least = infimum(
            state, form_of(arithmetic, state, f, inner), cells_of(arithmetic, state, members, inner)
        )
        if isinstance(least, Absent):
            raise Undefined("no minimiser", term)
        return least.point if term.sort is VEC else least.point[0]

    return chosen


RULES: dict[str, Rule] = {
    "convex_set": _or_by_definition(_convex_set),
    "closed": _valued(_closed),
    "convex": _or_by_definition(_convex),
    "lipschitz": _or_by_definition(_lipschitz),
    "continuous": _valued(_continuous),
    "smooth": _valued(_smooth),
    "is_gradient": _valued(_is_gradient),
    "differentiable_at": _valued(lambda use: _gradient(use) is not None),
    "grad": OwnConditions(_valued(_grad)),
    "subgradient": _or_by_definition(_subgradient),
    "argmin": _or_by_definition(_argmin),
    "bounded_above": _extreme_rule(-1, lambda use, value: value is not UNBOUNDED),
    "sup": OwnConditions(_extreme_rule(-1, _finite)),
    "inf": OwnConditions(_extreme_rule(1, _finite)),
    "is_nearest": _or_by_definition(_is_nearest),
    "has_projection": _valued(lambda use: _projection(use) is not None),
    "proj": OwnConditions(_valued(_proj)),
    "witness": _some_minimiser,
}
