"""Decides whether a form or a union of cells is in a class. None leaves the question to its definition."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, product

from regretproof.evaluation.convex.cells import Cell
from regretproof.evaluation.convex.forms import (
    Form,
    Forms,
    NotSimple,
    Polynomial,
    degree,
    hessian,
    polynomial_at,
    polynomial_gradient,
    value_at,
)
from regretproof.evaluation.convex.minima import UNBOUNDED, Least, infimum, minimum, nearest
from regretproof.evaluation.linear import tensors
from regretproof.evaluation.linear.elimination import eigenvalues, eigmax, least_sign, order_of
from regretproof.evaluation.linear.tensors import Entry, Matrix, Space, Vector

_FAR = 400
_CORNERS_UP_TO = 3  # coordinates, whose signs are varied in every way


def _kink_signs(space: Space, form: Form) -> set[int]:
    return {order_of(space, kink.weight) for kink in form.kinks}


def is_convex(space: Space, form: Form, cells: Sequence[Cell]) -> bool | None:
    if least_sign(space, hessian(space, form.terms, form.size)) >= 0:
        return True if _kink_signs(space, form) <= {1} else None
    # Far enough out, the quadratic outweighs every kink.
    return False if any(cell.is_everything if form.kinks else cell.is_solid for cell in cells) else None


def is_differentiable(space: Space, form: Form) -> bool | None:
    """Kinks that all bend the same way cannot cancel."""
    if not form.kinks:
        return True
    return None if form.has_root or len(_kink_signs(space, form)) > 1 else False


def is_smooth(space: Space, form: Form, constant: Entry) -> bool | None:
    if form.kinks:
        return is_differentiable(space, form)
    curvature, bound = hessian(space, form.terms, form.size), Matrix({i: constant} for i in range(form.size))
    return all(
        least_sign(space, side(space, bound, curvature)) >= 0 for side in (tensors.plus, tensors.minus)
    )


def gradient(space: Space, form: Form, point: Vector) -> Vector | None:
    """None at a kink."""
    numbers, found = space.numbers, polynomial_gradient(space, form.terms, point)
    bends = set()
    for weight, pieces, is_root in form.kinks:
        heights = [polynomial_at(space, piece, point) for piece in pieces]
        top = 0
        for place in range(1, len(pieces)):
            top = place if order_of(space, heights[place], heights[top]) > 0 else top
        others = [0] if is_root else heights[:top] + heights[top + 1 :]
        if any(order_of(space, heights[top], other) <= 0 for other in others):
            bends.add(order_of(space, weight))
            continue
        factor = numbers.div(weight, numbers.mul(2, numbers.sqrt(heights[0]))) if is_root else weight
        found = tensors.plus(
            space, found, tensors.scale(space, factor, polynomial_gradient(space, pieces[top], point))
        )
    if len(bends) > 1:
        raise NotSimple("kinks may cancel")
    return None if bends else found


def _steepest(space: Space, polynomial: Polynomial, cell: Cell) -> tuple[Entry | None, bool]:
    """A bound on the length of the gradient, or None if there is none, and whether no smaller one holds."""
    numbers, forms = space.numbers, Forms(space, cell.size)
    if degree(polynomial) < 2:
        return tensors.norm(space, polynomial_gradient(space, polynomial, [0] * cell.size)), True
    curvature = hessian(space, polynomial, cell.size)
    slopes = [
        Form(cell.size, {(j,): c for j, c in row.items()} | {(): polynomial.get((i,), 0)})
        for i, row in enumerate(curvature.rows)
    ]
    try:
        least = minimum(space, forms.of(forms.neg(forms.dot(slopes, slopes))), cell)
    except NotSimple:
        if not cell.ellipsoid or cell.ellipsoid.shape:
            raise
        middle = tensors.norm(space, polynomial_gradient(space, polynomial, cell.ellipsoid.centre))
        stretch = reduce(numbers.max, map(numbers.abs, eigenvalues(space, curvature)))
        return numbers.add(middle, numbers.mul(stretch, cell.ellipsoid.radius)), False
    if isinstance(least, Least):
        return numbers.sqrt(numbers.abs(least.value)), True
    return (None, True) if least is UNBOUNDED else (0, False)


def is_lipschitz(space: Space, form: Form, constant: Entry, cells: Sequence[Cell]) -> bool | None:
    numbers, cell = space.numbers, cells[0] if len(cells) == 1 else Cell(form.size)
    flat = Form(form.size, form.terms, [kink for kink in form.kinks if not kink.is_root])
    room = constant
    for weight, (square, *_), _ in (kink for kink in form.kinks if kink.is_root):
        stretch = numbers.sqrt(numbers.div(eigmax(space, hessian(space, square, form.size)), 2))
        room = numbers.sub(room, numbers.mul(numbers.abs(weight), stretch))
    # Whether each way to pick the pieces gives the function on some ball inside the set.
    is_single = len(form.kinks) == 1 and len(form.kinks[0].pieces) == 2 and cell.is_everything
    is_reached = len(cells) == 1 and cell.is_solid and (is_single or not form.kinks)
    for polynomial in Forms(space, form.size).selections(flat):
        bound, is_least = _steepest(space, polynomial, cell)
        if bound is None or order_of(space, bound, room) > 0:
            return False if is_reached and is_least else None
    return True


def is_minimiser(space: Space, form: Form, cells: Sequence[Cell], point: Vector) -> bool | None:
    """The point is in some cell."""
    if len(cells) == 1 and is_convex(space, form, cells) and (slopes := gradient(space, form, point)):
        form = Form(form.size, {(i,): c for i, c in enumerate(slopes)})  # the tangent has the same answer
    least = infimum(space, form, cells)
    return isinstance(least, Least) and order_of(space, value_at(space, form, point), least.value) <= 0


def far_points(space: Space, cell: Cell) -> Iterator[Vector]:
    """Points of the closure: a box's corners, ends of a ball's diameters, and far points of the others."""
    centre = cell.ellipsoid.centre if cell.ellipsoid else [0] * cell.size
    for signs in product((1, -1), repeat=min(cell.size, _CORNERS_UP_TO)):
        far = [space.numbers.add(x, _FAR * signs[i % len(signs)]) for i, x in enumerate(centre)]
        if point := nearest(space, cell, far):
            yield point


def points_between(space: Space, cells: Sequence[Cell]) -> Iterator[tuple[Vector, Vector, Vector]]:
    """For each two cells, a point of the closure of each, near the other, and their midpoint."""
    for first, second in combinations(cells, 2):
        for far in far_points(space, first):
            if (q := nearest(space, second, far)) and (p := nearest(space, first, q)):
                yield (
                    p,
                    q,
                    Vector(space.numbers.div(space.numbers.add(*pair), 2) for pair in zip(p, q, strict=True)),
                )
