"""Reads an `example` line."""

import ast
from collections.abc import Iterable
from dataclasses import replace

from regretproof.language.def_uses import DefUses, definitions_of_after
from regretproof.language.lists import entry_at, listed
from regretproof.language.numerals import value_of
from regretproof.language.reading import Reading
from regretproof.language.source import Line
from regretproof.language.syntax import POINT, POINT_NUMBER, Example
from regretproof.logic.substitution import function_of, substitute
from regretproof.logic.terms import (
    HISTORY,
    INT,
    MAT,
    NAT,
    NIL,
    PARAMETER,
    REAL,
    VEC,
    Symbol,
    Term,
    make,
    subterms,
)


def read_example(line: Line, outer: Reading, declared: Iterable[Symbol]) -> Example:
    bracketed = line.rest if line.rest.startswith("(") else f"({line.rest})"
    scope, tree = replace(outer, names={}, def_uses=DefUses(), reads_lists=True).parsed(
        f"example{bracketed}", line
    )
    variables = {variable.name: variable for variable in declared}
    values, prior, dim, given = {}, [], None, []
    for name, value in scope.assignments(tree, "`example NAME = VALUE, ...`").items():
        if name in variables:
            values[variables[name]] = _closed(written_value(scope, value, variables[name]))
        elif name == "E" and isinstance(value, ast.List):
            prior = [_closed(scope.typed(weight, REAL)) for weight in value.elts]
        elif name == "dim":
            dim = _whole_number(scope, value, "dim is a whole number from 1 on, as in dim = 2", least=1)
        elif name == "given":
            given = _filtration(scope, value)
        else:
            raise scope.error(value, f"{name} is not a variable that `fix` declares")
    if given and {len(row) for row in given} != {len(prior)}:
        raise line.error("each row of `given` has one entry for each weight of `E = [...]`")
    arrays = filter(None, map(listed, subterms(*values.values())))
    longest = max((max(len(rows), *map(len, rows)) for rows in arrays), default=None)
    if dim and longest and longest > dim:
        raise line.error(f"dim is {dim}, but a vector or matrix here has {longest} entries")
    return Example(values, tuple(prior), line.number, dim or longest, tuple(given))


def _whole_number(scope: Reading, node: ast.expr, usage: str, least: int | None = None) -> int:
    value = value_of(scope.term(node))
    if value is None or value.denominator != 1 or (least is not None and value < least):
        raise scope.error(node, usage)
    return int(value)


def _filtration(scope: Reading, node: ast.expr) -> list[tuple[int, ...]]:
    usage = "`given` has a row of whole numbers for each time, as in given = [[0, 0], [0, 1]]"
    rows = [row.elts for row in node.elts if isinstance(row, ast.List)] if isinstance(node, ast.List) else []
    if not isinstance(node, ast.List) or not rows or len(rows) < len(node.elts):
        raise scope.error(node, usage)
    return [tuple(_whole_number(scope, shown, usage) for shown in row) for row in rows]


def _closed(value: Term) -> Term:
    """With nothing left of any `def` that it uses."""
    lets = definitions_of_after([value])
    return substitute(value, {let.symbol: function_of(let.parameters, let.body) for let in lets})


def _depth(node: ast.expr) -> int:
    """Of its nested lists."""
    return 1 + max(map(_depth, node.elts), default=0) if isinstance(node, ast.List) else 0


def written_value(scope: Reading, tree: ast.expr, symbol: Symbol) -> Term:
    """A function is written as nested lists and lambdas; a bare value stands for a constant function."""
    inputs = [Symbol(f"#{place}", sort) for place, sort in enumerate(symbol.domain)]
    rank = {VEC: 1, MAT: 2}.get(symbol.result)  # lists of this depth are one value

    def value(scope: Reading, node: ast.expr, left: list[Symbol]) -> Term:
        match node:
            case ast.Lambda(_, body) if len(scope.parameters(node)) <= len(left):
                names = dict(zip(scope.parameters(node), left, strict=False))
                return value(replace(scope, names={**scope.names, **names}), body, left[len(names) :])
            case ast.List() if _depth(node) == rank:
                return scope.typed(node, symbol.result)
            case ast.List(items) if left and left[0].result in (NAT, INT, PARAMETER):
                index = POINT_NUMBER(left[0]()) if left[0].result is PARAMETER else left[0]()
                return entry_at(
                    index, [value(scope, item, left[1:]) for item in items or [ast.Constant(False)]]
                )
            case ast.List(labels) if not left and symbol.result is HISTORY:
                history = NIL
                for label in labels:
                    history = make("ext", history, scope.typed(label, INT))
                return history
            case ast.List() | ast.Lambda():
                raise scope.error(node, f"this value does not have the shape of {symbol.name}")
        return (
            POINT(scope.typed(node, INT)) if symbol.result is PARAMETER else scope.typed(node, symbol.result)
        )

    return function_of(inputs, value(scope, tree, inputs))
