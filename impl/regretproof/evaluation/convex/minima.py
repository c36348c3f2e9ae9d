"""The least value of a form on the closure of a cell."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cmp_to_key, partial
from itertools import combinations, pairwise
from typing import NamedTuple

from regretproof.evaluation.convex.cells import Cell, Ellipsoid, common_curvature, nearest_by_formula
from regretproof.evaluation.convex.forms import (
    Form,
    Forms,
    Kink,
    NotSimple,
    Polynomial,
    degree,
    hessian,
    polynomial_at,
    polynomial_gradient,
    slope,
    value_at,
)
from regretproof.evaluation.linear import tensors
from regretproof.evaluation.linear.elimination import least_sign, order_of, solution
from regretproof.evaluation.linear.tensors import Entry, Space, Vector


class Absent(Enum):
    EMPTY = auto()
    UNBOUNDED = auto()


EMPTY, UNBOUNDED = Absent


class Least(NamedTuple):
    value: Entry
    point: Vector


def least_of(space: Space, candidates: Iterable[Least | Absent]) -> Least | Absent:
    """Of equal values, the first."""
    best: Least | Absent = EMPTY
    for each in candidates:
        if each is UNBOUNDED:
            return each
        if isinstance(each, Least) and (
            isinstance(best, Absent) or order_of(space, each.value, best.value) < 0
        ):
            best = each
    return best


def infimum(space: Space, form: Form, cells: Sequence[Cell]) -> Least | Absent:
    return least_of(space, (minimum(space, form, cell) for cell in cells))


def minimum(space: Space, form: Form, cell: Cell) -> Least | Absent:
    point = _minimiser(space, form, cell)
    return point if isinstance(point, Absent) else Least(value_at(space, form, point), point)


def nearest(space: Space, cell: Cell, x: Sequence[Entry]) -> Vector | None:
    """None if the cell is empty."""
    if point := nearest_by_formula(space, cell, x):
        return point
    forms = Forms(space, cell.size)
    away = list(map(forms.sub, forms.point(), x))
    found = _minimiser(space, forms.dot(away, away), cell)
    return None if isinstance(found, Absent) else found


def _point(least: Least | Absent) -> Vector | Absent:
    return least if isinstance(least, Absent) else least.point


def _minimiser(space: Space, form: Form, cell: Cell) -> Vector | Absent:
    forms = Forms(space, form.size)
    if root := form.lone_root:
        return _minimiser(space, forms.of(forms.mul(root.weight, Form(form.size, root.pieces[0]))), cell)
    if form.has_root:
        raise NotSimple("a norm is added to another function")
    if cell.is_box and (lines := _separated(form)) is not None:
        found = [_on_line(space, line, cell, i) for i, line in enumerate(lines)]
        return UNBOUNDED if any(x is None for x in found) else Vector(found)
    if concave := [kink for kink in form.kinks if order_of(space, kink.weight) < 0]:
        convex = [kink for kink in form.kinks if order_of(space, kink.weight) > 0]
        options = forms.selections(Form(form.size, form.terms, concave))
        return _point(
            least_of(space, (minimum(space, Form(form.size, each, convex), cell) for each in options))
        )
    if cell.ellipsoid:
        return _in_ellipsoid(space, form, cell, cell.ellipsoid)
    return _in_polyhedron(space, form, cell)


def _separated(form: Form) -> list[Form] | None:
    """A form of one number for each coordinate, if the form is their sum and a constant."""
    terms: list[Polynomial] = [{} for _ in range(form.size)]
    kinks: list[list[Kink]] = [[] for _ in range(form.size)]
    for key, c in form.terms.items():
        if len(set(key)) > 1:
            return None
        if key:
            terms[key[0]][(0,) * len(key)] = c
    for kink in form.kinks:
        first, *others = {i for piece in kink.pieces for i in slope(piece)}
        if others:
            return None
        pieces = tuple({(0,) * len(key): c for key, c in piece.items()} for piece in kink.pieces)
        kinks[first].append(Kink(kink.weight, pieces))
    return [Form(1, *parts) for parts in zip(terms, kinks, strict=True)]


def _slope_at(space: Space, line: Form, x: Entry) -> Entry:
    """Without that of the square. No kink is at x."""
    by_value = cmp_to_key(partial(order_of, space))
    active = (max(k.pieces, key=lambda piece: by_value(polynomial_at(space, piece, [x]))) for k in line.kinks)
    slopes = [piece.get((0,), 0) for piece in (line.terms, *active)]
    return space.numbers.dot([1, *(kink.weight for kink in line.kinks)], slopes)


def _on_line(space: Space, line: Form, cell: Cell, i: int) -> Entry | None:
    """None if the form has no lower bound. A least value is at an end, a kink, or a parabola's vertex."""
    numbers, square = space.numbers, line.terms.get((0, 0), 0)
    crossings = [
        numbers.div(numbers.sub(q.get((), 0), p.get((), 0)), numbers.sub(p.get((0,), 0), q.get((0,), 0)))
        for kink in line.kinks
        for p, q in combinations(kink.pieces, 2)
    ]
    marks = sorted(crossings, key=cmp_to_key(partial(order_of, space))) or [0]
    middles = [numbers.div(numbers.add(a, b), 2) for a, b in pairwise(marks)]
    slopes = [
        _slope_at(space, line, x) for x in (numbers.sub(marks[0], 1), *middles, numbers.add(marks[-1], 1))
    ]
    bend = order_of(space, square)
    for ends, rise in ((cell.lows, numbers.neg(slopes[0])), (cell.highs, slopes[-1])):
        if i not in ends and (bend or order_of(space, rise)) < 0:
            return None
    vertices = [numbers.div(each, numbers.mul(-2, square)) for each in slopes] if bend > 0 else []
    if vertices and not line.kinks:
        return cell.clamped(space, i, vertices[0])
    ends_here = [ends[i] for ends in (cell.lows, cell.highs) if i in ends]
    points = [Vector([cell.clamped(space, i, x)]) for x in (*marks, *vertices, *ends_here)]
    best = least_of(space, (Least(value_at(space, line, point), point) for point in points))
    return None if isinstance(best, Absent) else best.point[0]


def _in_ellipsoid(space: Space, form: Form, cell: Cell, ellipsoid: Ellipsoid) -> Vector | Absent:
    numbers, (centre, radius, shape) = space.numbers, ellipsoid
    bend = common_curvature(space, hessian(space, form.terms, form.size))
    if cell.is_solid and not form.kinks and bend is not None and not (shape and degree(form.terms) == 2):
        gradient = polynomial_gradient(space, form.terms, centre)
        way = (solution(space, shape.rows, gradient) if shape else None) or gradient
        length = numbers.sqrt(tensors.inner(space, gradient, way))
        if not order_of(space, length):  # every point of the rim is as good as another
            return (
                centre
                if order_of(space, bend) >= 0
                else Vector([numbers.add(centre[0], radius), *centre[1:]])
            )
        step = numbers.div(radius, length)
        step = numbers.min(step, numbers.div(1, bend)) if order_of(space, bend) > 0 else step
        return Vector(tensors.minus(space, centre, tensors.scale(space, step, way)))
    free = _minimiser(space, form, replace(cell, ellipsoid=None))
    if isinstance(free, Vector):
        away = tensors.minus(space, free, centre)
        square = tensors.inner(space, away, tensors.matvec(space, shape, away) if shape else away)
        if order_of(space, square, numbers.mul(radius, radius)) <= 0:
            return free
    raise NotSimple("a least value on the rim of an ellipsoid")


def _stationary(
    space: Space, objective: Polynomial, size: int, sides: list[Polynomial]
) -> Iterator[tuple[Vector, bool]]:
    """A stationary point of each face that has one, and whether no multiplier there is negative."""
    numbers, curvature, linear = space.numbers, hessian(space, objective, size), slope(objective)
    for count in range(min(size, len(sides)) + 1):
        for tight in combinations(sides, count):
            normals = [slope(side) for side in tight]
            rows = [
                row | {size + n: normal[i] for n, normal in enumerate(normals) if i in normal}
                for i, row in enumerate(curvature.rows)
            ]
            right = [*(linear.get(i, 0) for i in range(size)), *(side.get((), 0) for side in tight)]
            space.charge(4 * len(right))
            found = solution(space, rows + normals, list(map(numbers.neg, right)))
            loose = (side for side in sides if not any(side is each for each in tight))
            if found and all(order_of(space, polynomial_at(space, side, found)) <= 0 for side in loose):
                yield found, all(order_of(space, multiplier) >= 0 for multiplier in found[size:])


def _in_polyhedron(space: Space, form: Form, cell: Cell) -> Vector | Absent:
    """Each kink, whose weight is positive, becomes one more coordinate that lies above its pieces."""
    size, sides = form.size, cell.half_spaces(space)
    objective = form.terms | {(size + n,): kink.weight for n, kink in enumerate(form.kinks)}
    above = [piece | {(size + n,): -1} for n, kink in enumerate(form.kinks) for piece in kink.pieces]
    found = _stationary(space, objective, size + len(form.kinks), above + sides)
    if least_sign(space, hessian(space, form.terms, size)) >= 0:
        # A convex quadratic that is bounded below on a polyhedron has a least value, and multipliers there.
        if best := next((point for point, is_optimal in found if is_optimal), None):
            return Vector(best[:size])
        return UNBOUNDED if cell.is_solid or next(_stationary(space, {}, size, sides), None) else EMPTY
    if len(sides) <= 1:
        return UNBOUNDED
    if not len(cell.lows) == len(cell.highs) == size:
        raise NotSimple("a function that is not convex, on a set that may not be bounded")
    points = (Vector(point[:size]) for point, _ in found)
    return _point(least_of(space, (Least(value_at(space, form, point), point) for point in points)))
