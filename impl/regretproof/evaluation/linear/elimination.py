"""Gaussian elimination: determinants, inverses, linear systems, and the signs of a symmetric matrix."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from regretproof.evaluation.linear.tensors import (
    Entry,
    Matrix,
    Row,
    Space,
    Vector,
    add_multiple,
    are_equal,
    transpose,
)
from regretproof.evaluation.outcomes import Undecided


def order_of(space: Space, a: Entry, b: Entry = 0) -> int:
    """The sign of a - b."""
    order: int | None = space.numbers.compare(a, b)
    if order is None:
        raise Undecided("two numbers cannot be told apart")
    return order


def _subtract(space: Space, row: Row, factor: Entry, other: Row) -> None:
    """Exact entries grow as rows are combined, and the work with them."""
    space.charge(2 * len(other) * (space.numbers.effort(factor) - 1))
    add_multiple(space, row, space.numbers.neg(factor), other)


class _Reduced(NamedTuple):
    """Each pivot's row is scaled to 1 there, and is kept without it. No other row has that column."""

    rows: dict[int, Row]  # by the column of the pivot
    factors: list[Entry]  # of the determinant, if every column has a pivot
    rest: list[Row]  # they have no entry in the matrix's own columns


def _reduced(space: Space, rows: Sequence[Row]) -> _Reduced:
    """The rows of a square matrix, with further columns that are only carried along."""
    numbers, rest = space.numbers, [dict(row) for row in rows]
    found = _Reduced({}, [], rest)
    for column in range(len(rows)):
        space.charge(len(rows) // 16 + 1)
        holders = [place for place, row in enumerate(rest) if column in row]
        place = numbers.pivot({place: rest[place][column] for place in holders})
        if place is None:
            for holder in holders:
                del rest[holder][column]
            continue
        pivot = rest[place].pop(column)
        row = {j: numbers.div(x, pivot) for j, x in rest.pop(place).items()}
        for other in (*rest, *found.rows.values()):
            if column in other:
                _subtract(space, other, other.pop(column), row)
        found.rows[column] = row
        found.factors.append(numbers.neg(pivot) if place % 2 else pivot)
    return found


def det(space: Space, a: Matrix) -> Entry:
    found = _reduced(space, a.rows)
    return 0 if found.rest else reduce(space.numbers.mul, found.factors)


def inv(space: Space, a: Matrix) -> Matrix:
    size = len(a.rows)
    found = _reduced(space, [{**row, size + i: 1} for i, row in enumerate(a.rows)])
    if found.rest:
        raise Undecided("a matrix is singular within rounding")
    return Matrix({j - size: x for j, x in found.rows[i].items()} for i in range(size))


def solution(space: Space, rows: Sequence[Row], right: Sequence[Entry]) -> Vector | None:
    """Of a square system, with 0 for each unknown that is free. None if it has none."""
    size = len(rows)
    found = _reduced(space, [{**row, size: x} for row, x in zip(rows, right, strict=True)])
    if any(order_of(space, row[size]) for row in found.rest):
        return None
    return Vector(found.rows[i][size] if i in found.rows else 0 for i in range(size))


def least_sign(space: Space, a: Matrix) -> int:
    """The sign of the least eigenvalue of a symmetric matrix, from the pivots of its LDL^T."""
    numbers, least = space.numbers, 1
    rows = [{j: x for j, x in row.items() if j >= i} for i, row in enumerate(a.rows)]
    space.charge(a.size)
    for i, row in enumerate(rows):
        pivot = row.pop(i, 0)
        sign = order_of(space, pivot)
        if sign < 0 or (not sign and any(order_of(space, x) for x in row.values())):
            return -1
        least = min(least, sign)
        for k, x in row.items() if sign else ():
            later = {j: y for j, y in row.items() if j >= k}
            _subtract(space, rows[k], numbers.div(x, pivot), later)
    return least


def is_symmetric(space: Space, a: Matrix) -> bool | None:
    return are_equal(space, a, transpose(space, a))


def _is_positive(space: Space, a: Matrix, least: int) -> bool | None:
    return is_symmetric(space, a) and least_sign(space, a) >= least


def psd(space: Space, a: Matrix) -> bool | None:
    return _is_positive(space, a, 0)


def pd(space: Space, a: Matrix) -> bool | None:
    return _is_positive(space, a, 1)


def eigenvalues(space: Space, a: Matrix) -> list[Entry]:
    """Of a symmetric matrix, in no order. One that is repeated may be listed once."""
    coupled = sorted({k for i, row in enumerate(a.rows) for j in row if j != i for k in (i, j)})
    space.charge(a.size + 4 * len(coupled) ** 3)
    alone = [a.at(i, i) for i in sorted(set(range(len(a.rows))).difference(coupled))]
    return alone + (
        space.numbers.spectrum([[a.at(i, j) for j in coupled] for i in coupled]) if coupled else []
    )


def eigmin(space: Space, a: Matrix) -> Entry:
    return reduce(space.numbers.min, eigenvalues(space, a))


def eigmax(space: Space, a: Matrix) -> Entry:
    return reduce(space.numbers.max, eigenvalues(space, a))
