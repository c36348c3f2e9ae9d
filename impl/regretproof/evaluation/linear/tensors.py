"""The values of the sorts `vec` and `mat`, and their arithmetic."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

Entry = Any  # a number of the space's kind
Row: TypeAlias = dict[int, Entry]  # by column, without the entries that are plainly 0


class Space(Protocol):
    """Where a value is worked out."""

    @property
    def numbers(self) -> Any:
        """Has the methods of `Numbers`, for entries of its own kind."""

    @property
    def dim(self) -> int: ...

    def charge(self, operations: int) -> None:
        """Pays for so many operations on entries."""


class Vector(tuple[Entry, ...]):
    __slots__ = ()


class Matrix:
    """Sparse, so that a multiple of the identity is cheap in any dimension."""

    __slots__ = ("rows",)

    def __init__(self, rows: Iterable[Mapping[int, Entry]]) -> None:
        self.rows: list[Row] = [{j: x for j, x in row.items() if not is_nought(x)} for row in rows]

    def at(self, i: int, j: int) -> Entry:
        return self.rows[i].get(j, 0)

    def dense(self) -> list[list[Entry]]:
        return [[row.get(j, 0) for j in range(len(self.rows))] for row in self.rows]

    @property
    def size(self) -> int:
        return len(self.rows) + sum(map(len, self.rows))


Tensor: TypeAlias = Vector | Matrix


def is_nought(entry: Entry) -> bool:
    return type(entry) in (int, float) and not entry


def matrix_of(rows: Iterable[Iterable[Entry]]) -> Matrix:
    return Matrix(dict(enumerate(row)) for row in rows)


def entries(tensor: Tensor) -> Iterable[Entry]:
    """Some that are 0 may be left out."""
    return tensor if isinstance(tensor, Vector) else (x for row in tensor.rows for x in row.values())


def paired(a: Tensor, b: Tensor) -> Iterator[tuple[Entry, Entry]]:
    """The entries at each place, unless both are plainly 0."""
    if isinstance(a, Matrix) and isinstance(b, Matrix):
        return ((p.get(j, 0), q.get(j, 0)) for p, q in zip(a.rows, b.rows, strict=True) for j in p | q)
    return zip(entries(a), entries(b), strict=True)


def combined(function: Callable[[Entry, Entry], Entry], a: Any, b: Any) -> Tensor:
    """Entry by entry. The function gives 0 at two zeros."""
    if isinstance(a, Vector):
        return Vector(map(function, a, b))
    pairs = zip(a.rows, b.rows, strict=True)
    return Matrix({j: function(p.get(j, 0), q.get(j, 0)) for j in p | q} for p, q in pairs)


def _size(tensor: Tensor) -> int:
    return len(tensor) if isinstance(tensor, Vector) else 2 * tensor.size


def zero_vector(space: Space) -> Vector:
    space.charge(space.dim // 8)
    return Vector((0,) * space.dim)


def zero_matrix(space: Space) -> Matrix:
    space.charge(space.dim)
    return Matrix([{}] * space.dim)


def identity(space: Space) -> Matrix:
    space.charge(space.dim)
    return Matrix({i: 1} for i in range(space.dim))


def plus(space: Space, first: Tensor, *others: Tensor) -> Any:
    for other in others:
        space.charge(_size(other))
        first = combined(space.numbers.add, first, other)
    return first


def minus(space: Space, a: Tensor, b: Tensor) -> Any:
    space.charge(_size(b))
    return combined(space.numbers.sub, a, b)


def scale(space: Space, factor: Entry, a: Tensor) -> Any:
    space.charge(_size(a))
    mul = space.numbers.mul
    if isinstance(a, Vector):
        return Vector([mul(factor, x) for x in a])
    return Matrix({j: mul(factor, x) for j, x in row.items()} for row in a.rows)


def inner(space: Space, a: Sequence[Entry], b: Sequence[Entry]) -> Entry:
    space.charge(len(a))
    return space.numbers.dot(a, b)


def norm(space: Space, a: Sequence[Entry]) -> Entry:
    return space.numbers.abs(a[0]) if len(a) == 1 else space.numbers.sqrt(inner(space, a, a))


def matvec(space: Space, a: Matrix, x: Sequence[Entry]) -> Vector:
    space.charge(a.size)
    return Vector([space.numbers.dot(row.values(), [x[j] for j in row]) for row in a.rows])


def add_multiple(space: Space, row: Row, factor: Entry, other: Row) -> None:
    """Changes `row`."""
    space.charge(2 * len(other))
    add, mul = space.numbers.add, space.numbers.mul
    for j, x in other.items():
        row[j] = add(row[j], mul(factor, x)) if j in row else mul(factor, x)


def matmul(space: Space, a: Matrix, b: Matrix) -> Matrix:
    rows: list[Row] = [{} for _ in a.rows]
    for row, factors in zip(rows, a.rows, strict=True):
        for k, factor in factors.items():
            add_multiple(space, row, factor, b.rows[k])
    return Matrix(rows)


def transpose(space: Space, a: Matrix) -> Matrix:
    space.charge(a.size)
    columns: list[Row] = [{} for _ in a.rows]
    for i, row in enumerate(a.rows):
        for j, x in row.items():
            columns[j][i] = x
    return Matrix(columns)


def outer(space: Space, a: Vector, b: Vector) -> Matrix:
    left, right = Matrix([dict(enumerate(a)), dict(enumerate(b))]).rows
    space.charge(len(a) + len(left) * len(right))
    mul = space.numbers.mul
    return Matrix({j: mul(x, y) for j, y in right.items()} if i in left else {} for i, x in enumerate(a))


def trace(space: Space, a: Matrix) -> Entry:
    space.charge(len(a.rows))
    return space.numbers.total([a.at(i, i) for i in range(len(a.rows))])


def are_equal(space: Space, a: Tensor, b: Tensor) -> bool | None:
    space.charge(_size(a))
    orders = {space.numbers.compare(x, y) for x, y in paired(a, b)}
    return False if orders & {1, -1} else None if None in orders else True
