"""Writes a function or a set of points in coordinates, with the exact values of its coefficients."""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce

from regretproof.evaluation.closed_forms import ClosedForm
from regretproof.evaluation.convex.cells import Cell
from regretproof.evaluation.convex.forms import NotSimple, Polynomial
from regretproof.evaluation.convex.hinges import Pieces, pieces_of
from regretproof.evaluation.convex.regions import cells_of
from regretproof.evaluation.linear.tensors import Matrix, Vector
from regretproof.evaluation.numbers import RATIONAL, Numbers, sign
from regretproof.evaluation.outcomes import Undecided
from regretproof.evaluation.values import Value
from regretproof.evaluation.walk import RIGOROUS, Walk
from regretproof.language.lists import listed, matrix_of, vector_of
from regretproof.language.numerals import tidied
from regretproof.logic.substitution import function_of, transform
from regretproof.logic.terms import (
    ARRAYS,
    BOOL,
    REAL,
    VEC,
    ZERO,
    Symbol,
    Term,
    conjunction,
    eq,
    le,
    lt,
    make,
    number,
)


def constant(value: Value) -> Term:
    if isinstance(value, Vector):
        return vector_of(list(map(constant, value)))
    if isinstance(value, Matrix):
        return matrix_of([list(map(constant, row)) for row in value.dense()])
    if isinstance(value, ClosedForm):
        return value.as_term()
    if not isinstance(value, RATIONAL):
        raise Undecided("a value has no short closed form")
    return number(value)


def _times(factor: Term, term: Term) -> Term:
    """From the left, so that it is written with no brackets."""
    return reduce(Term.__mul__, term.args if term.op == "mul" else [term], factor)


def _sum(parts: Sequence[tuple[Value, Term | None]]) -> Term:
    """Of each factor times its term; None stands for 1."""
    total = None
    for factor, term in parts:
        if sign(factor) == 0:
            continue
        is_taken = total is not None and isinstance(factor, RATIONAL) and factor < 0
        size = constant(-factor if is_taken else factor)
        part = size if term is None else term if size is number(1) else _times(size, term)
        total = part if total is None else make("sub" if is_taken else "add", total, part)
    return total or ZERO


class _InCoordinates:
    def __init__(self, point: Term) -> None:
        self.point = point

    def _entry(self, i: int) -> Term:
        return make("entry", self.point, number(i)) if self.point.sort is VEC else self.point

    def _monomial(self, key: tuple[int, ...]) -> Term | None:
        factors = list(map(self._entry, key))
        return None if not key else factors[0] ** 2 if key[1:] == key[:1] else reduce(Term.__mul__, factors)

    def _terms(self, polynomial: Polynomial) -> list[tuple[Value, Term | None]]:
        return [
            (polynomial[key], self._monomial(key)) for key in sorted(polynomial, key=lambda k: (-len(k), k))
        ]

    def function(self, function: Pieces, numbers: Numbers) -> Term:
        form = function.forms[0]
        kinks: list[tuple[Value, Term | None]] = []
        for hinge in function.hinges:  # a template has at most one, whose slope is 1 along the first axis
            change = numbers.sub(*(each.terms.get((0, 0), 0) for each in function.forms[::-1]))
            kinks.append((change, make("max", _sum(self._terms(hinge)), ZERO) ** 2))
        for weight, pieces, is_root in form.kinks:
            first, *others = (_sum(self._terms(piece)) for piece in pieces)
            if is_root:
                kinks.append((weight, make("sqrt", first)))
            elif len(pieces) == 2 and pieces[1] == {
                key: -c for key, c in pieces[0].items() if isinstance(c, RATIONAL)
            }:
                kinks.append((weight, make("abs", first)))
            else:
                kinks.append((weight, reduce(lambda a, b: make("max", a, b), others, first)))
        return _sum([*kinks, *self._terms(form.terms)])

    def cell(self, cell: Cell) -> Term:
        compare, parts = le if cell.is_closed else lt, []
        for i in range(cell.size):
            low, high = (constant(ends[i]) if i in ends else None for ends in (cell.lows, cell.highs))
            sides = [compare(*pair) for pair in ((low, self._entry(i)), (self._entry(i), high)) if all(pair)]
            parts += (
                [eq(self._entry(i), low) if low and low is high else conjunction(*sides)] if sides else []
            )
        parts += [compare(_sum(self._terms(cut)), ZERO) for cut in cell.cuts]
        if cell.ellipsoid:
            centre, radius, _ = cell.ellipsoid
            away = make("minus", self.point, constant(centre)) if any(map(sign, centre)) else self.point
            parts.append(compare(make("norm", away), constant(radius)))
        return conjunction(*parts)


def formula_at(walk: Walk, points: Sequence[Symbol], body: Term) -> Term:
    """A template's body, which has no variables but the points, with every other part worked out."""
    if len(points) == 1:
        function, writer = function_of(points, body), _InCoordinates(points[0]())
        with suppress(NotSimple):
            if body.sort is BOOL:
                options = list(dict.fromkeys(map(writer.cell, cells_of(RIGOROUS, walk, function, ()))))
                return options[0] if len(options) == 1 else make("or", *options)
            if body.sort is REAL:
                return writer.function(pieces_of(RIGOROUS, walk, function, ()), walk.numbers)

    def visit(node: Term, _: int) -> Term | None:
        is_fixed = not (node.loose or node.inputs) and node.symbols and node.symbols.isdisjoint(points)
        return constant(walk.value(node)) if is_fixed and node.sort in (REAL, *ARRAYS) else None

    return _without_zeros(tidied(transform(body, visit)))


def _is_zero(term: Term) -> bool:
    rows = listed(term)
    return term is ZERO or bool(rows and all(entry is ZERO for row in rows for entry in row))


def _without_zeros(term: Term) -> Term:
    args = list(map(_without_zeros, term.args))
    if term.op in ("plus", "add") and len(args) == 2 and any(map(_is_zero, args)):
        return args[1] if _is_zero(args[0]) else args[0]
    if term.op == "scale" and args[0] is number(1):
        return args[1]
    return ZERO if term.op == "inner" and any(map(_is_zero, args)) else make(term.op, *args, data=term.data)
