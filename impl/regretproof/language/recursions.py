"""Reads the equations of a `rec`."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from regretproof.language.printer import display_name
from regretproof.language.randomness import OUTCOME, is_random
from regretproof.language.reading import Reading
from regretproof.language.source import Line
from regretproof.logic.statements import DefinitionError, Recursion
from regretproof.logic.terms import NAT, Sort, Symbol, Term

EQUALS = re.compile(r"(?<![<>=!])(?::=|==?)")


class _Case(NamedTuple):
    is_step: bool
    position: int  # of the argument that recurs
    label: Symbol | None
    value: Term


def read_recursion(
    line: Line, equations: Sequence[Line], scope: Reading, symbol: Symbol, names: Sequence[str]
) -> Recursion:
    variables = tuple(
        Symbol(f"{names[place]}#{place}", sort) for place, sort in enumerate(scope.inputs(symbol))
    )
    parameters = (*variables, OUTCOME) if symbol in scope.random else variables
    scope.def_uses.recurring = symbol
    cases = [_equation(equation, scope, symbol, variables) for equation in equations]
    scope.def_uses.recurring = None
    match sorted(cases, key=lambda case: case.is_step):
        case [_Case(False, position, _, base), _Case(True, same, label, step)] if position == same:
            try:
                return Recursion(symbol, parameters, position, label, base, step, line.number)
            except DefinitionError as error:
                raise line.error(re.sub(r"#\d+", "", str(error))) from None
    name = symbol.name
    raise line.error(f"rec needs two equations: {name}(0, ...) = ... and {name}(n + 1, ...) = ...")


def _patterns(left: ast.expr, name: str) -> list[ast.expr]:
    match left:
        case ast.Call(ast.Name(head), patterns) | ast.Subscript(ast.Name(head), ast.Tuple(patterns)):
            return patterns if head == name else []
        case ast.Subscript(ast.Name(head), pattern) if head == name:
            return [pattern]
    return []


def _equation(line: Line, outer: Reading, symbol: Symbol, variables: tuple[Symbol, ...]) -> _Case:
    left, _, value = EQUALS.sub("\0", line.text, 1).partition("\0")
    patterns = _patterns(outer.parsed(left, line)[1], symbol.name)
    if len(patterns) != len(variables) or not value.strip():
        raise line.error(f"write {symbol.name} with its {len(variables)} arguments, then = and its value")
    names: list[tuple[str, Symbol]] = []
    found: list[tuple[bool, int, Symbol | None]] = []
    for place, (pattern, variable) in enumerate(zip(patterns, variables, strict=True)):
        match pattern, variable.result:
            case ast.Name("nil" as name) | ast.Call(ast.Name("ext" as name)), _ if outer.declares(name):
                raise line.error(f"a recursion on histories needs the built-in {name}: rename yours")
            case (ast.Constant(0), Sort.NAT) | (ast.Name("nil"), Sort.HISTORY):
                found.append((False, place, None))
            case ast.BinOp(ast.Name(name), ast.Add(), ast.Constant(1)), Sort.NAT:
                names.append((name, variable))
                found.append((True, place, None))
            case ast.Call(ast.Name("ext"), [ast.Name(name), ast.Name(label)]), Sort.HISTORY:
                names += [(name, variable), (label, Symbol(f"{label}#{len(variables)}", NAT))]
                found.append((True, place, names[-1][1]))
            case ast.Name(name), _:
                names.append((name, variable))
            case _:
                raise line.error(
                    "on the left of this equation, each argument must be a name, 0, n + 1, nil or ext(h, y)"
                )
    if len(found) != 1 or len(dict(names)) < len(names):
        raise line.error("exactly one argument must be 0, n + 1, nil or ext(h, y), and the names must differ")
    scope, tree = outer.parsed(value, line)
    scope = replace(scope, names={**scope.names, **dict(names)}, depth=len(variables) + 1)
    term = scope.typed(tree, symbol.result)
    if is_random(term) and symbol not in scope.random:
        raise line.error(f"this value is random: give {symbol.name} the sort `random {symbol.result}`")
    _refuse_other_names(line, variables, dict(names), scope.def_uses.names_in(term))
    return _Case(*found[0], term)


def _refuse_other_names(
    line: Line, head: Sequence[Symbol], bound: Mapping[str, Symbol], used: set[str]
) -> None:
    """In an equation, a name from the `rec` line may not stand for anything else."""
    for place, parameter in enumerate(head, 1):
        name = display_name(parameter)
        if name in used:
            cause = f"{name} is the theorem's here, but argument {place} in the `rec` line"
            raise line.error(f"{cause}: rename that argument, or write it on the left of this equation")
        if bound.get(name, parameter) != parameter:
            raise line.error(f"{name} is argument {place} in the `rec` line: keep it there, or rename it")
