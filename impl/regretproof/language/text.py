"""Prints a term or a statement in the syntax of a .thm file."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from regretproof.logic.statements import Definition, Statement
from regretproof.logic.substitution import call
from regretproof.logic.terms import INT, NAT, NIL, ONE, TRUE, ZERO, Symbol, Term, make, number

_CONDITIONAL, _OR, _AND, _NOT, _RELATION, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(10)
_INFIX = {
    "or": (" or ", _OR), "and": (" and ", _AND),
    "lt": (" < ", _RELATION), "le": (" <= ", _RELATION), "gt": (" > ", _RELATION), "ge": (" >= ", _RELATION),
    "eq": (" == ", _RELATION), "ne": (" != ", _RELATION), "add": (" + ", _SUM), "sub": (" - ", _SUM),
    "mul": (" * ", _PRODUCT), "div": (" / ", _PRODUCT),
    "floordiv": (" // ", _PRODUCT), "mod": (" % ", _PRODUCT),
}  # fmt: skip
_BINDERS = {
    "sum": "sum", "prod": "prod", "least": "min", "greatest": "max", "forall": "all", "exists": "any",
    "integral": "E", "bounded": "bounded", "expect": "expect", "witness": "some",
}  # fmt: skip


def display_name(symbol: Symbol) -> str:
    """The name as it was written, without the mark that tells local variables apart."""
    return symbol.name.partition("#")[0] or "i"


def opened(function: Term, *beside: Term) -> tuple[Term, Term]:
    """A variable for the lambda, named unlike all that it could be confused with, and the body at it."""
    sort, written = function.data
    taken = {display_name(symbol) for term in (function, *beside) for symbol in term.symbols}
    usual = {"int": "ijkmn", "W": "wvu", "H": "hg"}.get(sort, "xyz")
    names = [written.partition("#")[0], *usual, *(f"{usual[0]}{count}" for count in range(len(taken) + 1))]
    variable = Symbol(next(name for name in names if name and name not in taken), sort)()
    return variable, call(function, variable)


def generator(term: Term) -> tuple[Term, Term, tuple[Term, Term] | str, list[Term]]:
    """A binder as it is written: its element, its variable, that variable's domain, and its filters."""
    variable, body = opened(term.args[-1], term)
    domain: tuple[Term, Term] | str = variable.sort.value
    filters: list[Term] = []
    if term.op in ("forall", "exists"):
        joint = "implies" if term.op == "forall" else "and"
        guard = body.args[0] if body.op == joint and len(body.args) == 2 else TRUE
        if guard is make("le", ZERO, ZERO if variable.sort is not INT else variable):
            domain, body = NAT.value, body.args[1]
        elif guard.op == "and" and [part.op for part in guard.args] == ["le", "lt"]:
            (low, first), (second, high) = (part.args for part in guard.args)
            if (
                first is second is variable
                and variable.sort is INT
                and variable.data not in (low + high).symbols
            ):
                domain, body = (low, high), body.args[1]
        if body.op == "implies" == joint:
            filters, body = [body.args[0]], body.args[1]
    elif term.op in ("least", "greatest"):
        filters = [condition for condition in [call(term.args[2], variable)] if condition is not TRUE]
    elif body.op == "ite" and body.args[2] is (ONE if term.op == "prod" else ZERO):
        filters, body = [body.args[0]], body.args[1]
    if term.op in ("sum", "prod", "least", "greatest"):
        domain = term.args[0], term.args[1]
    return body, variable, domain, filters


def _binder(term: Term) -> str:
    body, variable, domain, filters = generator(term)
    if term.op == "expect":
        domain = f"paths({', '.join(map(show, term.args[: 3 if term.args[3] is NIL else 4]))})"
    elif not isinstance(domain, str):
        domain = f"range({', '.join(map(show, domain[domain[0] is ZERO :]))})"
    conditions = "".join(f" if {_within(condition, _OR)}" for condition in filters)
    return f"{_BINDERS[term.op]}({show(body)} for {show(variable)} in {domain}{conditions})"


def _lambda(term: Term) -> str:
    variables: list[Term] = []
    while term.op == "lambda":
        variable, term = opened(term, *variables)
        variables.append(variable)
    if term.op == "apply" and list(term.args) == variables:
        return display_name(term.data)
    return f"lambda {', '.join(map(show, variables))}: {show(term)}"


def _opposite(term: Term) -> Term | None:
    """x, for a term that reads as -x."""
    if term.op == "number" and term.data < 0:
        return -term
    if term.op == "mul" and len(term.args) > 1 and term.args[0].op == "number" and term.args[0].data < 0:
        factors = term.args[1:] if term.args[0] is number(-1) else (-term.args[0], *term.args[1:])
        return factors[0] if len(factors) == 1 else make("mul", *factors)
    return None


def _is_rising(parts: tuple[Term, ...]) -> bool:
    """Whether the comparisons read as one, as in `0 <= k < N`."""
    return all(part.op in ("lt", "le") for part in parts) and all(
        one.args[1] is other.args[0] for one, other in pairwise(parts)
    )


def _ranked(term: Term) -> tuple[str, int]:
    op, args = term.op, term.args
    if (opposite := _opposite(term) or (args[0] if op == "neg" else None)) is not None:
        return f"-{_within(opposite, _SIGN if op == 'neg' else _PRODUCT)}", _SIGN if op == "neg" else _PRODUCT
    match op:
        case "number":
            return str(term.data), _ATOM if Fraction(term.data).denominator == 1 else _PRODUCT
        case "and" | "or" | "add" | "mul" if len(args) < 2:
            empty = {"and": "True", "or": "False", "add": "0", "mul": "1"}[op]
            return _ranked(args[0]) if args else (empty, _ATOM)
        case "add":
            signed = [("+", arg) if (minus := _opposite(arg)) is None else ("-", minus) for arg in args[1:]]
            return _within(args[0], _SUM) + "".join(
                f" {s} {_within(arg, _PRODUCT)}" for s, arg in signed
            ), _SUM
        case "and" if _is_rising(args):
            links = (_INFIX[arg.op][0] + _within(arg.args[1], _SUM) for arg in args)
            return _within(args[0].args[0], _SUM) + "".join(links), _RELATION
        case _ if op in _INFIX:
            sign, rank = _INFIX[op]
            first = _within(args[0], rank + (rank <= _RELATION))
            return sign.join([first, *(_within(arg, rank + 1) for arg in args[1:])]), rank
        case "pow" | "ipow":
            return f"{_within(args[0], _ATOM)}**{_within(args[1], _ATOM)}", _POWER
        case "not":
            return (
                _ranked(make("ne", *args[0].args))
                if args[0].op == "eq"
                else (f"not {_within(args[0], _NOT)}", _NOT)
            )
        case "ite":
            return f"{_within(args[1], _OR)} if {_within(args[0], _OR)} else {show(args[2])}", _CONDITIONAL
        case "at" | "take":
            return f"{_within(args[0], _ATOM)}[{':' * (op == 'take')}{show(args[1])}]", _ATOM
        case "lambda":
            return _lambda(term), _CONDITIONAL
        case _ if op in _BINDERS:
            return _binder(term), _ATOM
    name = display_name(term.data) if op == "apply" else op
    brackets = "[]" if op == "apply" and all(sort.carrier is INT for sort in term.data.domain) else "()"
    return f"{name}{brackets[0]}{', '.join(map(show, args))}{brackets[1]}" if args else name, _ATOM


def _within(term: Term, rank: int) -> str:
    text, own = _ranked(term)
    return text if own >= rank else f"({text})"


def show(term: Term) -> str:
    return _ranked(term)[0]


def _result(symbol: Symbol, statement: Statement) -> str:
    return f"{symbol.result} bounded" if symbol in statement.bounded else str(symbol.result)


def _sort(symbol: Symbol, statement: Statement) -> str:
    inputs = f"{', '.join(symbol.domain)} -> " if symbol.domain else ""
    return f"{inputs}{_result(symbol, statement)}"


def variable_lines(statement: Statement) -> Iterator[str]:
    sorts: dict[str, list[str]] = {}
    for variable in statement.variables:
        sorts.setdefault(_sort(variable, statement), []).append(variable.name)
    yield from (f"fix {', '.join(names)}: {sort}" for sort, names in sorts.items())


def statement_lines(statement: Statement) -> Iterator[str]:
    yield from variable_lines(statement)
    for item in statement.definitions:
        parameters = ", ".join(f"{display_name(each)}: {each.result}" for each in item.parameters)
        head = f"{item.symbol.name}({parameters})" if parameters else item.symbol.name
        if isinstance(item, Definition):
            yield f"let {head} = {show(item.body)}"
            continue
        yield f"rec {head}: {_result(item.symbol, statement)}"
        counter = item.parameters[item.position]
        places = (NIL, make("ext", counter(), item.label())) if item.label else (ZERO, counter() + 1)
        for place, value in zip(places, (item.base, item.step), strict=True):
            left = item.symbol(*(place if each == counter else each() for each in item.parameters))
            yield f"    {show(left)} = {show(value)}"
    yield from (f"assume {show(claim.term)}" for claim in statement.hypotheses if claim.term is not TRUE)
    yield f"show {show(statement.conclusion.term)}"
