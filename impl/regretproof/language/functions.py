"""Reads an argument that is a function or a set: a name, a row such as `f[t]`, or a lambda."""

import ast
from collections.abc import Callable, Sequence
from typing import TypeVar

from regretproof.errors import InputError
from regretproof.language.expansion import applied, arity
from regretproof.language.limits import MAX_RETRIES
from regretproof.language.randomness import OUTCOME
from regretproof.language.reading import Closure, Reading
from regretproof.logic.substitution import as_function, function_of
from regretproof.logic.terms import PARAMETER, Sort, Symbol, Term

_Read = TypeVar("_Read")


def declared_inputs(scope: Reading, node: ast.expr) -> tuple[Sort, ...] | None:
    """The sorts of the arguments that it still takes, if a declaration gives them."""
    match node:
        case ast.Name(name) if isinstance(value := scope.arguments.get(name), Closure):
            return declared_inputs(value.scope, value.node)
        case ast.Name(name) if name in scope.names and name not in scope.arguments:
            return scope.inputs(scope.names[name])
        case ast.Call(head) | ast.Subscript(head) if inputs := declared_inputs(scope, head):
            return inputs[len(inputs) - arity(scope, node) :]
    return None


def takes(scope: Reading, node: ast.expr, inputs: Sequence[Sort]) -> bool:
    """Whether it has that many arguments. A last one in W may be left unwritten."""
    return arity(scope, node) in (len(inputs), len(inputs) - (inputs[-1] is PARAMETER))


def opened(scope: Reading, node: ast.expr, inputs: Sequence[Sort]) -> tuple[list[Symbol], Term]:
    """A variable for each input, and the value there of a function that `takes` them."""
    count, inner, variables = arity(scope, node), scope, []
    names = scope.parameters(node) if isinstance(node, ast.Lambda) else [""] * count
    for name, sort in zip(names, inputs, strict=False):
        inner, variable = inner.bind(name, sort)
        variables.append(variable)
    if isinstance(node, ast.Lambda):
        body = inner.term(node.body)
    elif count:
        body = applied(inner, Closure(node, scope, count), [variable() for variable in variables])
    else:
        body = scope.term(node)
    if count < len(inputs):
        return [*variables, OUTCOME], body
    if PARAMETER in inputs:
        scope.refuse_unwritten_outcome(body, node, names[inputs.index(PARAMETER)] or "w")
    return variables, body


def closed(scope: Reading, node: ast.expr, parts: tuple[list[Symbol], Term], result: Sort) -> Term:
    value = node.body if isinstance(node, ast.Lambda) else node
    return function_of(parts[0], scope.as_sort(parts[1], value, result), named=True)


def function_for(scope: Reading, node: ast.expr, symbol: Symbol) -> Term:
    """A value for the symbol: an expression, or for a function a lambda or another function."""
    if not symbol.domain:
        return scope.typed(node, symbol.result)
    named = (
        scope.names.get(node.id) if isinstance(node, ast.Name) and node.id not in scope.arguments else None
    )
    value = as_function(named) if named else None
    if value and value.inputs == as_function(symbol).inputs and symbol.result.accepts(value.sort):
        return value
    is_lifted = named and (named in scope.random or symbol.domain[-1] is PARAMETER)
    if (is_lifted or not named) and takes(scope, node, symbol.domain):
        return closed(scope, node, opened(scope, node, symbol.domain), symbol.result)
    wanted = f"{', '.join(symbol.domain)} -> {symbol.result}"
    raise scope.error(node, f"{symbol.name} needs a lambda or a function of sort {wanted}")


def first_reading(scope: Reading, sorts: Sequence[Sort], read: Callable[[Sort], _Read]) -> _Read:
    """A lambda does not say the sort of its variable, which is the first one that its text fits."""
    errors: dict[str, tuple[Sort, InputError]] = {}
    for sort in sorts:
        if errors:
            scope.def_uses.retries[scope.line] += 1
        if scope.def_uses.retries[scope.line] > MAX_RETRIES:
            raise scope.line.error("its lambdas are too many or too deep to find their sorts: use `let`")
        try:
            return read(sort)
        except InputError as error:
            errors.setdefault(error.cause, (sort, error))
    (one, first), *others = errors.values()
    if not others or first.cause.startswith("read for"):
        raise first
    two, second = others[0]
    raise InputError(f"read for {one}, {first.cause}; read for {two}, {second.cause}", first.file, first.line)
