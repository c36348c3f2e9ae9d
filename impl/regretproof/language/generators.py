"""Reads `sum`, `all` and the other forms that bind a variable with `for`."""

import ast
from dataclasses import replace
from typing import NamedTuple

from regretproof.language.reading import Reading
from regretproof.language.signs import appearance
from regretproof.language.vocabulary import BINDERS, SORT_NAMES
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import (
    BOOL,
    HISTORY,
    INT,
    NAT,
    NIL,
    ONE,
    PARAMETER,
    REAL,
    TRUE,
    ZERO,
    Symbol,
    Term,
    conjunction,
    eq,
    implies,
    in_range,
    ite,
    le,
    make,
)


class Domain(NamedTuple):
    """What `for x in D` says."""

    scope: Reading  # with x
    variable: Symbol
    kind: str  # "range", "paths" or "sort"
    arguments: list[Term]


def domain(scope: Reading, clause: ast.comprehension) -> Domain:
    if not isinstance(clause.target, ast.Name) or clause.is_async:
        raise scope.error(clause.target, "write one variable after each `for`")
    match clause.iter:
        case ast.Call(ast.Name("range"), [_] | [_, _] as ends, []) if not scope.declares("range"):
            bounds = [ZERO, *(scope.typed(end, INT) for end in ends)][-2:]
            inner, variable = scope.bind(clause.target.id, INT)
            inner = replace(inner, integers=inner.integers.with_variable(variable, bounds[0]))
            return Domain(inner, variable, "range", bounds)
        case ast.Call(ast.Name("paths"), [source, alphabet, steps, *start], []) if len(start) < 2:
            origin = scope.typed(start[0], HISTORY) if start else NIL
            arguments = [scope.labels(source), scope.typed(alphabet, INT), scope.typed(steps, INT), origin]
            return Domain(*scope.bind(clause.target.id, HISTORY), "paths", arguments)
        case ast.Name(name) if name in SORT_NAMES and not scope.declares(name):
            return Domain(*scope.bind(clause.target.id, SORT_NAMES[name]), "sort", [])
    raise scope.error(clause.iter, "a generator runs over range(n), range(a, b), paths(mu, A, n) or a sort")


def _membership(variable: Symbol, kind: str, arguments: list[Term]) -> list[Term]:
    if kind == "paths":
        source, alphabet, steps, _ = arguments
        return [
            conjunction(eq(make("len", variable()), steps), make("possible", source, alphabet, variable()))
        ]
    if kind == "range":
        return [in_range(variable(), *arguments)]
    return [le(ZERO, variable())] if variable.result is NAT else []


def _guarded(op: str, conditions: list[Term], body: Term) -> Term:
    if not conditions:
        return body
    condition = conjunction(*conditions)
    if op in ("all", "any"):
        return implies(condition, body) if op == "all" else conjunction(condition, body)
    return ite(condition, body, ONE if op == "prod" else ZERO)


def _refuse_look_alike(scope: Reading, variable: Symbol, parts: list[Term], node: ast.expr) -> None:
    """Where the variable is never used, but a name that looks the same is, they were meant to be one."""
    used = {symbol for part in parts for symbol in part.symbols}
    if variable not in used:
        name = variable.name.partition("#")[0]
        for other in (symbol.name.partition("#")[0] for symbol in sorted(used)):
            if other != name and appearance(other) == appearance(name):
                raise scope.error(node, f"{name!a} and {other!a} look like one name: use one of them")


def generator(scope: Reading, name: str, element: ast.expr, clauses: list[ast.comprehension]) -> Term:
    inner, variable, kind, arguments = domain(scope, clauses[0])
    conditions = [inner.typed(condition, BOOL) for condition in clauses[0].ifs]
    if clauses[1:]:
        body = generator(inner, name, element, clauses[1:])
    else:
        body = inner.typed(element, BOOL if name in ("all", "any") else REAL)
    _refuse_look_alike(scope, variable, [*conditions, body], clauses[0].target)

    def bound(term: Term) -> Term:
        return function_of([variable], term, named=True)

    match name, kind:
        case "all" | "any", _ if kind != "paths" or arguments[3] is NIL:
            membership = _membership(variable, kind, arguments)
            body = _guarded(name, membership, _guarded(name, conditions, body))
            return make(BINDERS[name], bound(body))
        case "sum" | "prod", "range":
            return make(name, *arguments, bound(_guarded(name, conditions, body)))
        case "min" | "max", "range":
            has_member = generator(inner, "any", ast.Constant(True), clauses[1:]) if clauses[1:] else TRUE
            if variable in has_member.symbols:
                # As in Python, only the whole collection must have a member.
                conditions.append(has_member)
            return make(BINDERS[name], *arguments, bound(conjunction(*conditions)), bound(body))
        case "E" | "bounded", "sort" if variable.result is PARAMETER:
            return make(BINDERS[name], bound(_guarded(name, conditions, body)))
        case "expect", "paths":
            return make(name, *arguments, bound(_guarded(name, conditions, body)))
    wanted = {"E": "W", "bounded": "W", "expect": "paths(mu, A, n)", "all": "paths from nil only"}
    raise scope.error(clauses[0].iter, f"{name} runs over {wanted.get(name, 'range(n) or range(a, b)')}")
