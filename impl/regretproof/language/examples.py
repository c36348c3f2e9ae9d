"""Reads an `example` line."""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import replace

from regretproof.language.def_uses import DefUses, definitions_of_after
from regretproof.language.reading import Reading
from regretproof.language.source import Line
from regretproof.language.syntax import POINT, POINT_NUMBER, Example
from regretproof.logic.substitution import function_of, substitute
from regretproof.logic.terms import (
    HISTORY,
    INT,
    NAT,
    NIL,
    PARAMETER,
    REAL,
    Symbol,
    Term,
    ite,
    lt,
    make,
    number,
)


def read_example(line: Line, outer: Reading, declared: Iterable[Symbol]) -> Example:
    bracketed = line.rest if line.rest.startswith("(") else f"({line.rest})"
    scope, tree = replace(outer, names={}, def_uses=DefUses()).parsed(f"example{bracketed}", line)
    variables = {variable.name: variable for variable in declared}
    values, prior = {}, []
    for name, value in scope.assignments(tree, "`example NAME = VALUE, ...`").items():
        if name in variables:
            values[variables[name]] = _closed(_written_value(scope, value, variables[name]))
        elif name == "E" and isinstance(value, ast.List):
            prior = [_closed(scope.typed(weight, REAL)) for weight in value.elts]
        else:
            raise scope.error(value, f"{name} is not a variable that `fix` declares")
    return Example(values, tuple(prior), line.number)


def _closed(value: Term) -> Term:
    """With nothing left of any `def` that it uses."""
    lets = definitions_of_after([value])
    return substitute(value, {let.symbol: function_of(let.parameters, let.body) for let in lets})


def entry_at(index: Term, entries: Sequence[Term], first: int = 0) -> Term:
    """The entry at the index; past the end, the last."""
    if len(entries) == 1:
        return entries[0]
    half = len(entries) // 2
    left, right = entry_at(index, entries[:half], first), entry_at(index, entries[half:], first + half)
    return ite(lt(index, number(first + half)), left, right)


def _written_value(scope: Reading, tree: ast.expr, symbol: Symbol) -> Term:
    """A function is written as nested lists and lambdas; a bare value stands for a constant function."""
    inputs = [Symbol(f"#{place}", sort) for place, sort in enumerate(symbol.domain)]

    def value(scope: Reading, node: ast.expr, left: list[Symbol]) -> Term:
        match node:
            case ast.Lambda(_, body) if len(scope.parameters(node)) <= len(left):
                names = dict(zip(scope.parameters(node), left, strict=False))
                return value(replace(scope, names={**scope.names, **names}), body, left[len(names) :])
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
