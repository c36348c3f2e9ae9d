"""The ways to write a goal as a weighted sum of facts plus quadratic forms, before any sign is asked for.

They are the solutions of linear equations, whose numbers are rationals or functions of the parameters.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from regretproof.prover.squares.ratios import Point, Ratio

Number = Any  # an fmpq or a Ratio
Matrix = list[list[Number]]


class Entry(NamedTuple):
    """Of the matrix of one quadratic form, on or above its diagonal."""

    block: int
    row: int
    column: int


Variable = int | Entry  # an int is the weight of the fact in that place
Affine = dict[Variable | None, Number]  # in the free variables; None has the constant term
Column = Mapping[Any, Number]  # the coefficient of each unknown


def entry(block: int, row: int, column: int) -> Entry:
    return Entry(block, min(row, column), max(row, column))


def mixed(parts: Iterable[tuple[Number, Affine]]) -> Affine:
    """The sum of these multiples."""
    found: Affine = {}
    for weight, affine in parts:
        for variable, value in affine.items():
            found[variable] = found[variable] + weight * value if variable in found else weight * value
    return {variable: value for variable, value in found.items() if value}


@dataclass(frozen=True)
class Program:
    """Asks for values of the variables at which their columns add up to the goal."""

    goal: Column
    columns: Mapping[Variable, Column]
    relations: Sequence[str]  # of each fact to zero; the weight of an equation may be negative
    sizes: Sequence[int]  # of the matrices, which must be positive semidefinite
    is_strict: bool  # whether a strict fact must have a positive weight
    one: Number

    def at(self, point: Point) -> Program:
        def valued(column: Column) -> Column:
            return {unknown: found for unknown, value in column.items() if (found := value.at(point))}

        columns = {variable: valued(column) for variable, column in self.columns.items()}
        return replace(self, goal=valued(self.goal), columns=columns, one=self.one.at(point))

    def solutions(self) -> Family | None:
        equations: dict[Hashable, Affine] = defaultdict(dict)
        for variable, column in self.columns.items():
            for unknown, value in column.items():
                equations[unknown][variable] = value
        for unknown, value in self.goal.items():
            equations[unknown][None] = -value
        everything = Family(self, {variable: {variable: self.one} for variable in self.columns})
        return everything.where(sorted(equations.values(), key=len))


def _ease(variable: Variable | None, value: Number) -> tuple[bool, int]:
    """An equation is solved for an entry if it has one, so that the weights of the facts stay free."""
    return not isinstance(variable, Entry), value.size if isinstance(value, Ratio) else 0


@dataclass(frozen=True)
class Family:
    program: Program
    values: Mapping[Variable, Affine]

    @property
    def free(self) -> list[Variable]:
        return [variable for variable, value in self.values.items() if variable in value]

    @property
    def weights(self) -> dict[int, Affine]:
        """Those that must not be negative, and are not zero throughout."""
        relations = enumerate(self.program.relations)
        return {j: self.values[j] for j, relation in relations if relation != "eq" and self.values[j]}

    @property
    def strictness(self) -> Affine:
        """The sum of the weights of the strict facts."""
        program = self.program
        return mixed(
            (program.one, value) for j, value in self.weights.items() if program.relations[j] == "lt"
        )

    def signed(self) -> list[Affine]:
        """The weights and the diagonal entries, none of which may be negative."""
        diagonal = (value for v, value in self.values.items() if isinstance(v, Entry) and v.row == v.column)
        return [*self.weights.values(), *diagonal]

    def at(self, point: Point) -> Family:
        values = {v: {key: each.at(point) for key, each in value.items()} for v, value in self.values.items()}
        return Family(replace(self.program, one=self.program.one.at(point)), values)

    def _solved(self, equations: Iterable[Affine]) -> Family | None:
        values, one = dict(self.values), self.program.one
        for equation in equations:
            left = mixed((a, {None: one} if v is None else values[v]) for v, a in equation.items())
            if not left:
                continue
            pivot = min((v for v in left if v is not None), key=lambda v: _ease(v, left[v]), default=None)
            if pivot is None:
                return None
            for variable, value in values.items():
                if pivot in value:
                    values[variable] = mixed([(one, value), (-value[pivot] / left[pivot], left)])
        return Family(self.program, values)

    def _beside_zeros(self) -> Iterator[Affine]:
        """A semidefinite matrix with a zero on its diagonal has only zeros in that row."""
        for block, size in enumerate(self.program.sizes):
            for row in (row for row in range(size) if not self.values[Entry(block, row, row)]):
                yield from filter(None, (self.values[entry(block, row, column)] for column in range(size)))

    def where(self, equations: Iterable[Affine]) -> Family | None:
        """The members at which these are zero, less some that are plainly no certificates."""
        family = self._solved(equations)
        while family and (forced := list(family._beside_zeros())):
            family = family._solved(forced)
        return family if family and (family.strictness or not self.program.is_strict) else None

    def value(self, variable: Variable) -> Number:
        """In a family with one member."""
        return self.values[variable].get(None) or self.program.one * 0

    def matrix(self, block: int) -> Matrix:
        places = range(self.program.sizes[block])
        return [[self.value(entry(block, row, column)) for column in places] for row in places]

    def is_certificate(self) -> bool:
        """Of one member, in rationals."""
        if any(self.value(j) < 0 for j in self.weights):
            return False
        found = (squares(self.matrix(block)) for block in range(len(self.program.sizes)))
        is_strict = self.strictness.get(None, 0) > 0
        return (is_strict or not self.program.is_strict) and all(
            each is not None and all(weight > 0 for weight, _ in each) for each in found
        )

    def sampled(self, points: Iterable[Point]) -> Iterator[tuple[Point, Family]]:
        """At each of the points that is no pole."""
        for point in points:
            try:
                yield point, self.at(point)
            except ZeroDivisionError:
                continue

    def holds_at(self, points: Iterable[Point]) -> bool:
        return all(there.is_certificate() for _, there in self.sampled(points))


Square = tuple[Number, list[Number]]  # a weight, and the coefficients of what is squared


def squares(matrix: Matrix, cost: Callable[[Square], Any] | None = None) -> list[Square] | None:
    """Completes squares, the cheapest first: the LDL decomposition. None if that meets a zero pivot."""
    found: list[Square] = []
    while any(map(any, matrix)):
        options = ((row[k], [value / row[k] for value in row]) for k, row in enumerate(matrix) if row[k])
        square = min(options, key=cost, default=None) if cost else next(options, None)
        if square is None:
            return None
        found.append(square)
        weight, vector = square
        matrix = [
            [value - weight * a * b if b else value for value, b in zip(row, vector, strict=True)]
            if a
            else row
            for row, a in zip(matrix, vector, strict=True)
        ]
    return found
