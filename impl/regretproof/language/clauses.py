"""The `for` clauses of a term, as they are printed."""

from typing import NamedTuple

from regretproof.language.def_uses import template
from regretproof.language.randomness import OUTCOME
from regretproof.language.signs import names_in
from regretproof.logic.binders import Domain, Range, binding
from regretproof.logic.substitution import call
from regretproof.logic.terms import (
    BOOL,
    DIM,
    INT,
    NAT,
    REAL,
    TRUE,
    VEC,
    ZERO,
    Symbol,
    Term,
    conjunction,
    implies,
    le,
)

_USUAL_NAMES = {"int": "ijkmn", "W": "wvu", "H": "hg", "mat": "ABC"}


class Row(NamedTuple):
    """A function with its first arguments, as `f[t]`."""

    symbol: Symbol
    arguments: tuple[Term, ...]


class Clause(NamedTuple):
    """`body for variable in domain if filters`. A row is a set."""

    variable: Term
    domain: Domain | Row
    filters: tuple[Term, ...]
    body: Term


def display_name(symbol: Symbol) -> str:
    """The name as it was written, without the mark that tells local variables apart."""
    return template(symbol) or symbol.name.partition("#")[0] or "i"


def variable_for(function: Term, *beside: Term) -> Term:
    """One for the lambda, named unlike all that it could be confused with."""
    sort, written = function.data
    symbols = {symbol for term in (function, *beside) for symbol in term.symbols}
    taken = {*map(display_name, symbols), *names_in(" ".join(template(each) or "" for each in symbols))}
    usual = _USUAL_NAMES.get(sort, "xyz")
    names = [written.partition("#")[0], *usual, *(f"{usual[0]}{count}" for count in range(len(taken) + 1))]
    return Symbol(next(name for name in names if name.isidentifier() and name not in taken), sort)()


def written_arguments(application: Term) -> tuple[Term, ...]:
    return application.args[:-1] if application.args[-1:] == (OUTCOME(),) else application.args


def row_at(term: Term, *last: Term) -> Row | None:
    """The row that the term applies to these arguments, if it does just that."""
    if term.op != "apply" or template(term.data):
        return None
    args = written_arguments(term)
    first = args[: len(args) - len(last)]
    is_apart = all(each.data not in arg.symbols for arg in first for each in last)
    return Row(term.data, first) if args[len(first) :] == last and is_apart else None


def _set_with(claim: Term, variable: Term) -> Row | None:
    return row_at(claim, variable) if claim.sort is BOOL else None


def as_written(term: Term) -> Clause:
    """A binder's parts, with a domain that can stand after `in`."""
    variable, domain, filters, body = binding(term, variable_for(term.args[-1], term))
    found: Domain | Row = domain
    joint = {"forall": "implies", "exists": "and"}.get(term.op)
    if isinstance(domain, Range) and domain.high is None:
        if domain.low is ZERO:
            found = NAT
        else:
            for condition in filters:
                body = implies(condition, body) if term.op == "forall" else conjunction(condition, body)
            filters, found = (le(domain.low, variable),), INT
    elif joint and domain is VEC and filters and (members := _set_with(filters[0], variable)):
        found, filters = members, ()
        if body.op == joint and len(body.args) == 2:
            filters, body = body.args[:1], body.args[1]
    if term.op in ("exists", "witness"):
        filters, body = (), conjunction(*filters, body)
    return Clause(variable, found, filters, body)


def clauses(op: str, first: Clause) -> list[Clause]:
    """The binder's own, and those of the binders of its kind that stand directly inside it."""
    nested = [first]
    while nested[-1].body.op == op and op in ("forall", "exists", "sum", "total", "prod"):
        if nested[-1].body.args[-1].data[1].startswith(OUTCOME.name):
            break
        nested.append(as_written(nested[-1].body))
    return nested


def over_entries(term: Term) -> list[Clause]:
    """Of `vector` or `matrix`."""
    found: list[Clause] = []
    function = term.args[0]
    while function.op == "lambda":
        variable = variable_for(function, *(clause.variable for clause in found))
        function = call(function, variable)
        found.append(Clause(variable, Range(ZERO, DIM), (), function))
    return found


def _domain_of(claim: Term, variable: Term, may_be_range: bool) -> Domain | Row | None:
    if variable.sort in (VEC, REAL):
        return _set_with(claim, variable)
    if variable.sort is not INT:
        return None
    if may_be_range and claim.op == "and" and [part.op for part in claim.args] == ["le", "lt"]:
        (low, first), (second, high) = (part.args for part in claim.args)
        is_range = all(end.sort is INT and variable.data not in end.symbols for end in (low, high))
        return Range(low, high) if is_range and first is second is variable else None
    return NAT if claim is le(ZERO, variable) else None


def over_members(term: Term) -> Clause:
    """Of `sup`, `argmin` and their like, whose last arguments are a function and a set."""
    *member, function, members = term.args
    variable = variable_for(function, members)
    body, claim = call(function, variable), call(members, variable)
    for first, *filters in [(claim,), *([claim.args] if claim.op == "and" and claim.args[1:] else [])]:
        if domain := _domain_of(first, variable, may_be_range=bool(member)):
            return Clause(variable, domain, tuple(filters), body)
    return Clause(variable, variable.sort, () if claim is TRUE else (claim,), body)
