"""Values as JSON, and back. A number or a formula is text in the syntax of a .thm file.

A function of an index is a list whose last entry repeats, as in an `example`. A function of another argument,
or of a few large indices, is an object from arguments to values, with "else" for the rest. A vector is a
list and a matrix a list of rows, whose last entries repeat too.
"""

import ast
from collections.abc import Iterable, Mapping, Sequence
from decimal import Context
from fractions import Fraction
from functools import partial, reduce
from pathlib import Path
from typing import Any

from flint import fmpz

from regretproof.evaluation.outcomes import BadValue
from regretproof.language.examples import written_value
from regretproof.language.expressions import Scope
from regretproof.language.lists import entries_of, entry_at, listed, matrix_of, vector_of
from regretproof.language.source import Line
from regretproof.language.syntax import POINT, POINT_NUMBER
from regretproof.language.text import show
from regretproof.logic.substitution import call, function_of, inputs_of
from regretproof.logic.terms import (
    HISTORY,
    INT,
    MAT,
    NIL,
    PARAMETER,
    REAL,
    VEC,
    Sort,
    Symbol,
    Term,
    eq,
    ite,
    make,
)

Written = Any  # text, or lists and objects of it
_LINE = Line(Path("witness"), 1, 0, "example", "")
_SHORT = 6  # a longer list is cut where it starts to repeat
_MAX_GAP = 100  # entries of a list that nothing reads


def numeral(value: int | Fraction) -> str:
    """Exact: a decimal, unless the fraction is shorter or a familiar one."""
    above, below = str(fmpz(value.numerator)), str(fmpz(value.denominator))  # `str` of an int has a limit
    fraction = above if below == "1" else f"{above}/{below}"
    places = value.denominator.bit_length()
    is_familiar = len(above) <= 12 if below == "1" else value.denominator <= 16 and abs(value.numerator) < 100
    if is_familiar or 10**places % value.denominator:
        return fraction
    exact = Context(len(above) + places)
    decimal = f"{exact.normalize(exact.divide(value.numerator, value.denominator)):g}".replace("e+", "e")
    return min(decimal, fraction, key=len)


def history_of(labels: Iterable[Term]) -> Term:
    return reduce(partial(make, "ext"), labels, NIL)


def _index(variable: Symbol) -> Term:
    return POINT_NUMBER(variable()) if variable.result is PARAMETER else variable()


def _depth(written: Written) -> int:
    """Of its nested lists, if they hold only numbers."""
    if not isinstance(written, list):
        return 0 if isinstance(written, str) and not written.startswith("lambda") else _MAX_GAP
    return 1 + max(map(_depth, written), default=_MAX_GAP)


def _body(written: Written, inputs: list[Symbol], result: Sort) -> Term:
    if result is VEC and _depth(written) == 1:
        return vector_of([_body(entry, [], REAL) for entry in written])
    if result is MAT and _depth(written) == 2 and all(isinstance(row, list) for row in written):
        return matrix_of([[_body(entry, [], REAL) for entry in row] for row in written])
    if isinstance(written, dict) and inputs and "else" in written:
        cases = dict(written)
        term = _body(cases.pop("else"), inputs[1:], result)
        for argument, value in cases.items():
            is_there = eq(inputs[0](), _body(argument, [], inputs[0].result))
            term = ite(is_there, _body(value, inputs[1:], result), term)
        return term
    if isinstance(written, list) and inputs:
        return entry_at(_index(inputs[0]), [_body(item, inputs[1:], result) for item in written or [None]])
    if isinstance(written, list) and result is HISTORY:
        return history_of(_body(label, [], INT) for label in written)
    if not isinstance(written, str):
        raise BadValue("a value is not text, or has not the shape of its sort")
    scope, tree = Scope(_LINE, "", {}, reads_lists=True).parsed(written, _LINE)
    if isinstance(tree, ast.Lambda):
        symbol = Symbol("value", result, tuple(v.result for v in inputs))
        is_whole = not 0 < len(scope.parameters(tree)) < len(inputs)
        function = scope.function(tree, symbol) if is_whole else written_value(scope, tree, symbol)
        return call(function, *(variable() for variable in inputs))
    return POINT(scope.typed(tree, INT)) if result is PARAMETER else scope.typed(tree, result)


def read(written: Written, symbol: Symbol) -> Term:
    inputs = inputs_of(symbol)
    return function_of(inputs, _body(written, inputs, symbol.result))


def write(value: Term) -> Written:
    """A closed term or lambda."""
    if rows := listed(value):
        texts = [list(map(show, row)) for row in rows]
        return texts if value.sort is MAT else texts[0]
    if not value.inputs:
        return show(value.args[0] if value.data == POINT else value)
    inputs = [Symbol(f"#input{place}", sort) for place, sort in enumerate(value.inputs)]
    variable = inputs[0]
    body = call(value, *(v() for v in inputs))
    if body.symbols.isdisjoint(inputs):
        return write(body)
    if variable.result in (INT, PARAMETER):
        entries = entries_of(body, _index(variable))
        if not any(variable in entry.symbols for entry in entries):
            return [write(function_of(inputs[1:], entry)) for entry in entries]
    elif variable not in body.symbols:
        return {"else": write(function_of(inputs[1:], body))}
    return show(value)


def tabulate(entries: Mapping[tuple[Any, ...], Written], domain: Sequence[Sort], other: str) -> Written:
    """Arguments are integers or else text. A missing entry is that of `other`, or a neighbour's."""
    if not domain:
        return entries[()]
    rows: dict[Any, dict[tuple[Any, ...], Written]] = {}
    for arguments, value in entries.items():
        rows.setdefault(arguments[0], {})[arguments[1:]] = value
    inner = {argument: tabulate(row, domain[1:], other) for argument, row in rows.items()}
    if domain[0].carrier in (INT, PARAMETER) and min(inner) >= 0 and max(inner) < len(inner) + _MAX_GAP:
        items = [inner[min(inner)]]
        for index in range(1, max(inner) + 1):
            items.append(inner.get(index, items[-1]))
        while len(items) > _SHORT + 1 and items[-1] == items[-2] == items[-3]:
            items.pop()
        return items
    rest = inner.get(other) or inner[max(inner)]
    return {**{str(argument): value for argument, value in inner.items() if value != rest}, "else": rest}


def without_repeats(entries: list[Written]) -> list[Written]:
    """A long vector, or a long column of rows, is cut where it starts to repeat."""
    end = len(entries)
    while len(entries) > _SHORT and end > 1 and entries[end - 1] == entries[end - 2]:
        end -= 1
    return entries[:end]


def as_text(written: Written) -> str:
    if isinstance(written, list):
        goes_on = len(written) > _SHORT and written[-1] == written[-2]
        return f"[{', '.join(map(as_text, written))}{', ...' if goes_on else ''}]"
    if isinstance(written, dict):
        return f"{{{', '.join(f'{argument}: {as_text(value)}' for argument, value in written.items())}}}"
    return str(written)
