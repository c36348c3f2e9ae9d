"""A binder as it is written: `body for variable in domain if filters`."""

from typing import NamedTuple, assert_never

from regretproof.logic.building import BUILDER
from regretproof.logic.operators import NEUTRAL, OPERATORS, Binder, Over, UnknownOperator
from regretproof.logic.substitution import call
from regretproof.logic.terms import (
    ARRAYS,
    DIM,
    INT,
    NIL,
    TRUE,
    ZERO,
    Sort,
    Symbol,
    Term,
    make,
    negation,
    number,
)


class Range(NamedTuple):
    """The integers from `low` up to, and without, `high`. `nat` is Range(ZERO, None)."""

    low: Term
    high: Term | None


class Interval(NamedTuple):
    """The reals from `start` to `end`, or on for ever."""

    start: Term
    end: Term | None


class Paths(NamedTuple):
    """The histories of weight other than 0 that continue `start` by so many labels."""

    source: Term
    alphabet: Term
    steps: Term
    start: Term


Domain = Range | Interval | Paths | Sort


class Binding(NamedTuple):
    """The domain does not use the variable. The body counts only where the filters hold."""

    variable: Term
    domain: Domain
    filters: tuple[Term, ...]
    body: Term


def binder_of(term: Term) -> Binder:
    binder = OPERATORS[term.op].binder if term.op in OPERATORS else None
    if binder is None:
        raise UnknownOperator(f"{term.op} has no rule for its variable")
    return binder


def binding(term: Term, variable: Term | None = None) -> Binding:
    """The parts of a binder, at a variable that it does not use; by default, a new one.

    The kernel's form of `any`, which is `not all(not ...)`, is read as `any` too.
    """
    if term.op == "not" and term.args[0].op == "forall":
        predicate = term.args[0].args[0]
        body = predicate.args[0]
        opposite = body.args[0] if body.op == "not" else negation(body)
        term = make("exists", make("lambda", opposite, data=predicate.data))
    binder, args = binder_of(term), term.args
    if binder.over is Over.PREFIXES or binder.over is Over.NEAR or not args[-1].inputs:
        raise UnknownOperator(f"{term.op} is not written with `for`")
    variable = variable or _new_variable(term)
    body = call(args[-1], variable)
    domain: Domain
    match binder.over:
        case Over.SORT:
            return _guarded(variable, body, "implies" if binder.join == "and" else "and")
        case Over.RANGE | Over.MEMBERS:
            domain = Range(*args[:2])
        case Over.ENTRIES:
            domain = Range(ZERO, DIM)
        case Over.NATURALS:
            domain = Range(ZERO, None)
        case Over.INTERVAL:
            domain = Interval(args[0], args[1] if args[2:] else None)
        case Over.PRIOR | Over.OUTCOMES:
            domain = variable.sort
        case Over.PATHS:
            domain = Paths(*args[:4])
        case _:
            assert_never(binder.over)
    if binder.if_empty:
        filters = (call(kept, variable) for kept in args[2:-1])
        return Binding(variable, domain, tuple(kept for kept in filters if kept is not TRUE), body)
    if body.op == "ite" and body.args[2] is _filtered_out(binder, body.sort):
        return Binding(variable, domain, body.args[:1], body.args[1])
    return Binding(variable, domain, (), body)


def _filtered_out(binder: Binder, sort: Sort) -> Term:
    """What a filter leaves of a term that it does not keep."""
    return BUILDER.zero(sort) if sort in ARRAYS else number(NEUTRAL[binder.join or "add"])


def _new_variable(term: Term) -> Term:
    taken, name = {symbol.name for symbol in term.symbols}, "#bound"
    while name in taken:
        name += "'"
    return Symbol(name, term.args[-1].inputs[0])()


def _guarded(variable: Term, body: Term, joint: str) -> Binding:
    """`all` has its domain and then its filter as premises, and `any` has them as conjuncts."""
    domain: Domain = variable.sort
    if body.op == joint and len(body.args) == 2 and (found := _domain_in(body.args[0], variable)):
        domain, body = found, body.args[1]
    if body.op == joint and len(body.args) == 2:
        return Binding(variable, domain, body.args[:1], body.args[1])
    return Binding(variable, domain, (), body)


def _domain_in(guard: Term, variable: Term) -> Range | Paths | None:
    """The domain to which the guard says that the variable belongs, if it says just that."""
    parts = guard.args if guard.op == "and" else (guard,)
    domain: Range | Paths | None = None
    match [(part.op, *part.args) for part in parts]:
        case [("le", Term() as low, first)] if first is variable and variable.sort is low.sort is INT:
            domain = Range(low, None)
        case [("le", Term() as low, first), ("lt", second, Term() as high)] if first is second is variable:
            domain = Range(low, high) if variable.sort is low.sort is high.sort is INT else None
        case [("eq", Term() as length, Term() as steps), ("possible", Term() as mu, Term() as size, history)]:
            is_member = history is variable and length is make("len", variable) and steps.sort is INT
            domain = Paths(mu, size, steps, NIL) if is_member else None
    return None if domain is None or any(end and variable.data in end.symbols for end in domain) else domain
