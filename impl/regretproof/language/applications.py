"""Reads a name with its arguments, and what follows a value: the index of an entry, or an outcome."""

import ast
from typing import NamedTuple

from regretproof.language.expansion import applied, argument, use_of
from regretproof.language.folders import is_bundled
from regretproof.language.forms import built_in
from regretproof.language.randomness import OUTCOME, at_outcome, is_random
from regretproof.language.reading import Closure, Reading
from regretproof.language.vocabulary import BUILT_IN, FUNCTIONS, GUARDED
from regretproof.logic.terms import HISTORY, INT, MAT, PARAMETER, VEC, Term, make

_ENTRIES = {VEC: ("entry", 1), MAT: ("matrix_entry", 2)}


class _Given(NamedTuple):
    node: ast.expr
    is_index: bool  # whether it stands in square brackets


def _is_history(scope: Reading, node: ast.expr) -> bool:
    """Whether an index after it asks for a label."""
    match node:
        case ast.Name(name) if name in scope.arguments:
            value = scope.arguments[name]
            return isinstance(value, Term) and value.sort is HISTORY
        case ast.Name(name) if name in scope.names:
            return scope.names[name].result is HISTORY and not scope.names[name].domain
        case ast.Call(ast.Name("ext")):
            return not scope.declares("ext")
    return isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice)


def _is_built_in_call(scope: Reading, node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Name(name)):
            return not scope.declares(name)
    return False


def application(scope: Reading, node: ast.expr) -> Term:
    """`f(a, b)`, `f[a, b]` and `f[a][b]` are the same."""
    if isinstance(node, ast.Subscript) and _is_history(scope, node.value):
        return make("at", scope.typed(node.value, HISTORY), scope.typed(node.slice, INT))
    given: list[_Given] = []
    head = node
    # Only a declared function takes its arguments in turns: max(x, 0)(y + 1) is meant as a product.
    while isinstance(head, ast.Subscript | ast.Call) and not _is_built_in_call(scope, head):
        if isinstance(head, ast.Subscript):
            indices = head.slice.elts if isinstance(head.slice, ast.Tuple) else [head.slice]
            given, head = [*(_Given(index, True) for index in indices), *given], head.value
        elif head.keywords:
            raise scope.error(head, f"`{scope.text(head)}` is not part of the language")
        else:
            given, head = [*(_Given(each, False) for each in head.args), *given], head.func
    match head:
        case ast.Name(name) if scope.declares(name):
            return _declared(scope, node, name, given)
        case ast.Name(name) if given and not any(not row.arguments for row in FUNCTIONS.get(name, ())):
            return _in_square_brackets(scope, node, name, [each.node for each in given])
        case ast.Name(name):
            value = _built_in(scope, head, name, [], [])
        case ast.Call(ast.Name(name), arguments, keywords):
            value = _built_in(scope, head, name, arguments, keywords)
        case ast.Attribute(attr=name) if name != "T":
            raise scope.error(node, f"`{scope.text(head)}` is not part of the language: write {name} alone")
        case _:
            value = scope.term(head)
    found = _followed(scope, node, value, given)
    if found is None or (not given and head is not node):
        raise scope.error(node, f"`{scope.text(head)}` is not a function; a product needs its *")
    return found


def _built_in(
    scope: Reading, node: ast.expr, name: str, given: list[ast.expr], keywords: list[ast.keyword]
) -> Term:
    is_generator = bool(given) and isinstance(given[0], ast.GeneratorExp | ast.ListComp)
    if not is_generator:
        scope.calls.setdefault(name, []).append((scope.line, len(given)))
    return built_in(scope, node, name, given, keywords)


def _in_square_brackets(scope: Reading, node: ast.expr, name: str, given: list[ast.expr]) -> Term:
    """`E[X]` is a mean, but `E[t]` and `norm[t]` are entries of sequences that were never declared."""
    is_call = name in GUARDED or name not in BUILT_IN or isinstance(given[0], ast.GeneratorExp)
    if not is_call and not (name in ("E", "P", "Var") and _is_of_chance(scope, given[0])):
        advice = f"declare it with `fix` first, or write {name}(...) for the built-in one"
        raise scope.error(node, f"unknown name {name}: {advice}")
    return _built_in(scope, node, name, given, [])


def _is_of_chance(scope: Reading, node: ast.expr) -> bool:
    names = (part.id for part in ast.walk(node) if isinstance(part, ast.Name))
    return any(scope.names.get(name) in scope.random for name in names)


def _declared(scope: Reading, node: ast.expr, name: str, given: list[_Given]) -> Term:
    held, symbol = scope.arguments.get(name), scope.names.get(name)
    if held is not None:
        wanted = held.arity if isinstance(held, Closure) else 0
    else:
        wanted = len(scope.inputs(symbol) if symbol else scope.defs[name].parameters)
    nodes = [each.node for each in given[:wanted]]
    if len(nodes) < wanted:
        raise scope.miscounted(node, name, len(given), wanted)
    is_local = held is not None or (symbol and symbol.name != name)
    is_own_def = name in scope.defs and (not symbol or not is_bundled(scope.defs[name].line.file))
    if not is_local and (name in GUARDED or is_own_def):
        scope.calls.setdefault(name, []).append((scope.line, wanted))
    if held is not None:
        value = held if isinstance(held, Term) else applied(scope, held, [argument(scope, n) for n in nodes])
    elif symbol:
        value = symbol(*map(scope.typed, nodes, symbol.domain), *[OUTCOME()] * (symbol in scope.random))
    else:
        scope.def_uses.made.append((scope.line, scope.defs[name]))
        value = use_of(scope, node, scope.defs[name], [argument(scope, each) for each in nodes])
    found = _followed(scope, node, value, given[wanted:])
    if found is None:
        raise scope.miscounted(node, name, len(given), wanted)
    return found


def _followed(scope: Reading, node: ast.expr, value: Term, given: list[_Given]) -> Term | None:
    """The value at these indices and outcome. None if it takes no such thing."""
    if not given:
        return value
    has_entries = value.sort in _ENTRIES and given[0].is_index
    first = scope.term(given[0].node) if has_entries or is_random(value) else None
    if first and first.sort is PARAMETER and is_random(value):
        return _followed(scope, node, at_outcome(value, first), given[1:])
    if not first or not has_entries:
        return None
    op, count = _ENTRIES[value.sort]
    if len(given) < count or not given[count - 1].is_index:
        advice = "write A[i, j], or vector(A[i, j] for j in range(dim)) for a row"
        raise scope.error(node, f"in `{scope.text(node)}`, an entry of a matrix has two indices: {advice}")
    others = (scope.typed(index.node, INT) for index in given[1:count])
    entry = make(op, value, scope.as_sort(first, given[0].node, INT), *others)
    return _followed(scope, node, entry, given[count:])
