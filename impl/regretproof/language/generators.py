"""Reads `sum`, `all` and the other forms that bind a variable with `for`."""

import ast
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from regretproof.language.expansion import applied, arity
from regretproof.language.functions import declared_inputs, first_reading
from regretproof.language.reading import Closure, Reading
from regretproof.language.signs import appearance
from regretproof.language.vocabulary import SORT_NAMES
from regretproof.logic.building import BUILDER
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import (
    ARRAYS,
    BOOL,
    DIM,
    HISTORY,
    INT,
    NAT,
    NIL,
    ONE,
    PARAMETER,
    REAL,
    VEC,
    ZERO,
    Sort,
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

_EXTREMES = {"min": "least", "inf": "least", "max": "greatest", "sup": "greatest"}  # over a range
_RANGE, _MEMBERS = "range(n) or range(a, b)", "a set, a sort or a range"
_INTERVAL = "; for an interval, write `for x in real if a <= x <= b`"
_DOMAINS = {
    "E": "W",
    "bounded": "W",
    "expect": "paths(mu, A, n)",
    "all": "paths from nil only",
    "sum": f"{_RANGE}, or with one `for` over nat",
    "converges": "nat, with one `for`",
    "integral": "interval(a, b) or interval(a, inf)",
    "min": f"{_RANGE}: write inf for a set or a sort",
    "max": f"{_RANGE}: write sup for a set or a sort",
    **dict.fromkeys(("sup", "inf", "argmin", "argmax"), _MEMBERS),
}


class Domain(NamedTuple):
    """What `for x in D` says."""

    scope: Reading  # with x
    variable: Symbol
    kind: str  # "range", "paths", "interval", "sort" or "set"
    arguments: list[Term]  # of a set, the claim that x is a member


def domain(scope: Reading, clause: ast.comprehension) -> Domain:
    if not isinstance(clause.target, ast.Name) or clause.is_async:
        raise scope.error(clause.target, "write one variable after each `for`")
    target = clause.target.id
    match clause.iter:
        case ast.Call(ast.Name("range"), [_] | [_, _] as ends, []) if not scope.declares("range"):
            bounds = [ZERO, *(scope.typed(end, INT) for end in ends)][-2:]
            inner, variable = scope.bind(target, INT)
            inner = replace(inner, integers=inner.integers.with_variable(variable, bounds[0]))
            return Domain(inner, variable, "range", bounds)
        case ast.Call(ast.Name("paths"), [source, alphabet, steps, *start], []) if len(start) < 2:
            origin = scope.typed(start[0], HISTORY) if start else NIL
            arguments = [scope.labels(source), scope.typed(alphabet, INT), scope.typed(steps, INT), origin]
            return Domain(*scope.bind(target, HISTORY), "paths", arguments)
        case ast.Call(ast.Name("interval"), [first, last], []) if not scope.declares("interval"):
            is_endless = isinstance(last, ast.Name) and last.id == "inf" and not scope.declares("inf")
            bounds = [scope.typed(end, REAL) for end in ([first] if is_endless else [first, last])]
            return Domain(*scope.bind(target, REAL), "interval", bounds)
        case ast.Name(name) if name in SORT_NAMES and not scope.declares(name):
            return Domain(*scope.bind(target, SORT_NAMES[name]), "sort", [])
        case members if arity(scope, members) == 1:
            sorts = declared_inputs(scope, members) or (VEC, REAL)
            return first_reading(scope, sorts, lambda sort: _set(scope, target, sort, members))
    kinds = "range(n), range(a, b), a sort, a set, interval(a, b) or paths(mu, A, n)"
    cause = f"`for` cannot run over `{scope.text(clause.iter)}`"
    raise scope.error(clause.iter, f"{cause}: a generator runs over {kinds}")


def is_member(scope: Reading, value: Term, members: ast.expr, written_in: Reading) -> Term:
    """The set is read in the scope in which it is written, where a variable of the generator is not seen."""
    claim = (
        applied(scope, Closure(members, written_in, 1), [value]) if arity(written_in, members) == 1 else None
    )
    if claim is None or claim.sort is not BOOL:
        advice = "declare one as in `fix K: vec -> bool`, and write a range as 0 <= k < N"
        raise written_in.error(members, f"`{written_in.text(members)}` is not a set: {advice}")
    return claim


def _set(scope: Reading, target: str, sort: Sort, members: ast.expr) -> Domain:
    inner, variable = scope.bind(target, sort)
    return Domain(inner, variable, "set", [is_member(inner, variable(), members, scope)])


def _membership(variable: Symbol, kind: str, arguments: list[Term]) -> list[Term]:
    if kind == "paths":
        source, alphabet, steps, _ = arguments
        return [
            conjunction(eq(make("len", variable()), steps), make("possible", source, alphabet, variable()))
        ]
    if kind == "range":
        return [in_range(variable(), *arguments)]
    return [le(ZERO, variable()), *arguments] if variable.result is NAT else arguments


def _guarded(name: str, conditions: list[Term], body: Term) -> Term:
    if not conditions:
        return body
    condition = conjunction(*conditions)
    if name in ("all", "any"):
        return implies(condition, body) if name == "all" else conjunction(condition, body)
    return ite(condition, body, ONE if name == "prod" else BUILDER.zero(body.sort))


def _refuse_look_alike(scope: Reading, variable: Symbol, parts: list[Term], node: ast.expr) -> None:
    """Where the variable is never used, but a name that looks the same is, they were meant to be one."""
    used = {symbol for part in parts for symbol in part.symbols}
    if variable not in used:
        name = variable.name.partition("#")[0]
        for other in (symbol.name.partition("#")[0] for symbol in sorted(used)):
            if other != name and appearance(other) == appearance(name):
                raise scope.error(node, f"{name!a} and {other!a} look like one name: use one of them")


def _element(scope: Reading, name: str, element: ast.expr) -> Term:
    term = scope.term(element)
    if term.sort in ARRAYS and name in ("sum", "E", "bounded"):
        return term
    return scope.as_sort(term, element, BOOL if name in ("all", "any") else REAL)


def _parts(
    scope: Reading, name: str, element: ast.expr, clauses: Sequence[ast.comprehension], is_inner: bool = False
) -> tuple[Domain, list[Term], Term]:
    """The first `for`, its filters, and the rest of the generator."""
    found = inner, variable, kind, _ = domain(scope, clauses[0])
    conditions = [inner.typed(condition, BOOL) for condition in clauses[0].ifs]
    body = (
        generator(inner, name, element, clauses[1:], True) if clauses[1:] else _element(inner, name, element)
    )
    _refuse_look_alike(scope, variable, [*conditions, body], clauses[0].target)
    if variable.result is PARAMETER:
        for node, part in zip([*clauses[0].ifs, element], [*conditions, body], strict=True):
            scope.refuse_unwritten_outcome(part, node, scope.text(clauses[0].target))
    if name in _EXTREMES and clauses[1:]:
        # As in Python, only the whole collection must have a member.
        has_member = generator(inner, "any", ast.Constant(True), clauses[1:])
        conditions += [has_member] if variable in has_member.symbols else []
    is_series = name in ("sum", "converges") and variable.result is NAT and kind == "sort"
    if is_series and body.sort in ARRAYS:
        raise scope.error(element, "a series adds numbers: write it for each entry")
    if is_series and (is_inner or clauses[1:]):
        raise scope.error(clauses[0].iter, "a series has one `for`: nest one sum in another")
    return found, conditions, body


def _wrong_domain(scope: Reading, name: str, kind: str, clause: ast.comprehension) -> Exception:
    wanted = _MEMBERS if name in ("all", "any") and kind == "interval" else _DOMAINS.get(name, _RANGE)
    advice = _INTERVAL if kind == "interval" and wanted == _MEMBERS else ""
    return scope.error(clause.iter, f"{name} runs over {wanted}{advice}")


def generator(
    scope: Reading, name: str, element: ast.expr, clauses: Sequence[ast.comprehension], is_inner: bool = False
) -> Term:
    if name in ("vector", "matrix"):
        return _by_entries(scope, name, element, clauses)
    (_, variable, kind, arguments), conditions, body = _parts(scope, name, element, clauses, is_inner)

    def bound(term: Term) -> Term:
        return function_of([variable], term, named=True)

    match name, kind:
        case "all" | "any", _ if kind != "interval" and (kind != "paths" or arguments[3] is NIL):
            body = _guarded(name, conditions, body)
            for claim in reversed(_membership(variable, kind, arguments)):
                body = _guarded(name, [claim], body)
            return make("forall" if name == "all" else "exists", bound(body))
        case _, "range" if name in _EXTREMES:
            return make(_EXTREMES[name], *arguments, bound(conjunction(*conditions)), bound(body))
        case "sup" | "inf", "sort" | "set":
            members = conjunction(*_membership(variable, kind, arguments), *conditions)
            return make(name, bound(body), bound(members))
    function = bound(_guarded(name, conditions, body))
    match name, kind:
        case "sum" | "prod", "range":
            return make("total" if body.sort in ARRAYS else name, *arguments, function)
        case "sum" | "converges", "sort" if variable.result is NAT:
            return make("series" if name == "sum" else name, function)
        case "E", "sort" if variable.result is PARAMETER:
            return make("mean" if body.sort in ARRAYS else "integral", function)
        case "bounded", "sort" if variable.result is PARAMETER:
            return BUILDER.is_bounded(function)
        case "integral", "interval":
            return make("riemann" if arguments[1:] else "improper", *arguments, function)
        case "expect", "paths":
            return make(name, *arguments, function)
    raise _wrong_domain(scope, name, kind, clauses[0])


def _by_entries(scope: Reading, name: str, element: ast.expr, clauses: Sequence[ast.comprehension]) -> Term:
    indices = "ij"[: 1 + (name == "matrix")]
    inner, variables = scope, []
    for clause in clauses:
        inner, variable, kind, ends = domain(inner, clause)
        variables.append(variable)
        if len(clauses) != len(indices) or kind != "range" or ends != [ZERO, DIM] or clause.ifs:
            usage = f"{name}(... {' '.join(f'for {index} in range(dim)' for index in indices)})"
            note = (
                ", which needs the built-in dim: rename yours"
                if scope.declares("dim")
                else ", with no filter"
            )
            raise scope.error(clause.iter, f"write {usage}{note}")
    body = inner.typed(element, REAL)
    for variable, clause in zip(variables, clauses, strict=True):
        _refuse_look_alike(scope, variable, [body], clause.target)
    return make(name, function_of(variables, body, named=True))


def membership(scope: Reading, member: ast.expr, members: ast.expr) -> Term:
    """`x in K`, or `x in argmin(...)`."""
    match members:
        case ast.Call(ast.Name("argmin" | "argmax" as name), arguments, keywords) if not scope.declares(name):
            match arguments, keywords:
                case [ast.GeneratorExp(element, [clause]) | ast.ListComp(element, [clause])], []:
                    return _optimum(scope, name, member, element, clause)
            raise scope.error(members, f"write x in {name}(f(y) for y in K), with one `for`")
        case ast.Call(ast.Name("range")) if not scope.declares("range"):
            raise scope.error(members, "`in` belongs in a generator: write a range as 0 <= k < N")
    value, inputs = scope.term(member), declared_inputs(scope, members)
    return is_member(scope, scope.as_sort(value, member, inputs[0]) if inputs else value, members, scope)


def _optimum(
    scope: Reading, name: str, member: ast.expr, element: ast.expr, clause: ast.comprehension
) -> Term:
    (_, variable, kind, arguments), conditions, body = _parts(scope, name, element, [clause])
    if kind not in ("range", "sort", "set"):
        raise _wrong_domain(scope, name, kind, clause)
    members = conjunction(*_membership(variable, kind, arguments), *conditions)
    functions = (function_of([variable], part, named=True) for part in (body, members))
    return make(name, scope.typed(member, variable.result), *functions)
