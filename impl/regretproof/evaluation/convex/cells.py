"""A convex set: a box, cut by half-spaces and by at most one ellipsoid."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from regretproof.evaluation.convex.forms import NotSimple, Polynomial, degree, hessian, polynomial_at, slope
from regretproof.evaluation.linear.elimination import least_sign, order_of, solution
from regretproof.evaluation.linear.tensors import Entry, Matrix, Space, Vector, scale


class Constraint(NamedTuple):
    """The polynomial is at most 0, or below it."""

    polynomial: Polynomial
    is_strict: bool


class Ellipsoid(NamedTuple):
    """The points x with norm(x - centre, shape) <= radius. With no shape, it is a ball."""

    centre: Vector
    radius: Entry
    shape: Matrix | None


@dataclass
class Cell:
    """The fields give its closure. A cell that lacks some of its boundary is always solid."""

    size: int
    lows: dict[int, Entry] = field(default_factory=dict)
    highs: dict[int, Entry] = field(default_factory=dict)
    cuts: list[Polynomial] = field(default_factory=list)  # each is affine, not constant, and at most 0
    ellipsoid: Ellipsoid | None = None
    is_closed: bool = True
    is_solid: bool = True  # it is known to hold a ball

    @property
    def is_box(self) -> bool:
        return not (self.cuts or self.ellipsoid)

    @property
    def has_sides(self) -> bool:
        return bool(self.lows or self.highs)

    @property
    def is_everything(self) -> bool:
        return self.is_box and not self.has_sides

    def half_spaces(self, space: Space) -> list[Polynomial]:
        sides: list[Polynomial] = [{(i,): -1, (): low} for i, low in self.lows.items()]
        return sides + [{(i,): 1, (): space.numbers.neg(high)} for i, high in self.highs.items()] + self.cuts

    def confine(self, space: Space, i: int, end: Entry, is_high: bool) -> None:
        ends, tighter = (self.highs, space.numbers.min) if is_high else (self.lows, space.numbers.max)
        ends[i] = tighter(ends[i], end) if i in ends else end

    def clamped(self, space: Space, i: int, x: Entry) -> Entry:
        x = space.numbers.max(x, self.lows[i]) if i in self.lows else x
        return space.numbers.min(x, self.highs[i]) if i in self.highs else x


def common_curvature(space: Space, curvature: Matrix) -> Entry | None:
    """c, if the matrix is c * I."""
    first = curvature.at(0, 0)
    is_scalar = all(
        row.keys() <= {i} and (row.get(i, 0) is first or space.numbers.compare(row.get(i, 0), first) == 0)
        for i, row in enumerate(curvature.rows)
    )
    return first if is_scalar else None


def _add_quadratic(space: Space, cell: Cell, polynomial: Polynomial) -> bool:
    """False if no point meets it."""
    numbers, curvature, linear = space.numbers, hessian(space, polynomial, cell.size), slope(polynomial)
    centre = solution(space, curvature.rows, [numbers.neg(linear.get(i, 0)) for i in range(cell.size)])
    if centre is None or cell.ellipsoid or least_sign(space, curvature) <= 0:
        raise NotSimple("a set with a curved side is no ellipsoid")
    room = numbers.mul(-2, polynomial_at(space, polynomial, centre))
    if (sign := order_of(space, room)) < 0:
        return False
    common = common_curvature(space, curvature)
    radius = numbers.sqrt(room if common is None else numbers.div(room, common))
    if sign and cell.size > 1:
        cell.ellipsoid = Ellipsoid(centre, radius, curvature if common is None else None)
        return True
    for i, middle in enumerate(centre):
        cell.confine(space, i, numbers.sub(middle, radius), is_high=False)
        cell.confine(space, i, numbers.add(middle, radius), is_high=True)
    return True


def cell_of(space: Space, size: int, constraints: Sequence[Constraint]) -> Cell | None:
    """None if it is plainly empty."""
    numbers, cell = space.numbers, Cell(size)
    left_out = []  # the ends of sides that are strict
    for given, is_strict in constraints:
        polynomial = {key: c for key, c in given.items() if not key or order_of(space, c)}
        constant, linear = polynomial.get((), 0), slope(polynomial)
        if not degree(polynomial):
            if order_of(space, constant) > (-1 if is_strict else 0):
                return None
            continue
        cell.is_closed &= not is_strict
        if degree(polynomial) == 2:
            if not _add_quadratic(space, cell, polynomial):
                return None
        elif len(linear) > 1:
            cell.cuts.append(polynomial)
        else:
            ((i, factor),) = linear.items()
            cell.confine(
                space, i, end := numbers.div(numbers.neg(constant), factor), order_of(space, factor) > 0
            )
            left_out += (
                [(cell.lows if order_of(space, factor) > 0 else cell.highs, i, end)] if is_strict else []
            )
    widths = {order_of(space, cell.highs[i], low) for i, low in cell.lows.items() if i in cell.highs}
    if -1 in widths or any(i in ends and not order_of(space, ends[i], end) for ends, i, end in left_out):
        return None
    cell.is_solid = 0 not in widths and cell.has_sides + len(cell.cuts) + bool(cell.ellipsoid) <= 1
    if not (cell.is_closed or cell.is_solid):
        raise NotSimple("a set that is not closed may be empty")
    return cell


def nearest_by_formula(space: Space, cell: Cell, x: Sequence[Entry]) -> Vector | None:
    """For a box, a ball or a half-space. It compares nothing, so x may be an unknown."""
    numbers = space.numbers
    space.charge(3 * len(x))
    if cell.is_box:
        return Vector(cell.clamped(space, i, entry) for i, entry in enumerate(x))
    if not cell.is_solid or (cell.ellipsoid and cell.ellipsoid.shape):
        return None
    if cell.ellipsoid:
        centre, radius, _ = cell.ellipsoid
        away = Vector(map(numbers.sub, x, centre))
        factor = numbers.div(radius, numbers.max(radius, numbers.sqrt(numbers.dot(away, away))))
        return Vector(map(numbers.add, centre, scale(space, factor, away)))
    normal = [cell.cuts[0].get((i,), 0) for i in range(cell.size)]
    excess = numbers.max(polynomial_at(space, cell.cuts[0], x), 0)
    step = numbers.div(excess, numbers.dot(normal, normal))
    return Vector(numbers.sub(entry, numbers.mul(step, n)) for entry, n in zip(x, normal, strict=True))
