"""What the shape of a term says about how to evaluate it."""

from typing import Any, NamedTuple

from regretproof.logic.binders import Paths, Range, binder_of, binding
from regretproof.logic.building import BUILDER
from regretproof.logic.definedness import conditions
from regretproof.logic.notation import written_out
from regretproof.logic.operators import MIRRORED, OPERATORS, Binder, Over, UnknownOperator
from regretproof.logic.statements import Definition, Recursion
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import (
    BOOL,
    HISTORY,
    INT,
    PARAMETER,
    Symbol,
    Term,
    conjunction,
    make,
    number,
    term_cache,
)


@term_cache
def loose_indices(term: Term) -> tuple[int, ...]:
    """The de Bruijn indices of the enclosing variables that the term uses."""
    if not term.loose:
        return ()
    if term.op == "bound":
        return (term.data[0],)
    shift = 1 if term.op == "lambda" else 0
    return tuple(sorted({i - shift for arg in term.args for i in loose_indices(arg) if i >= shift}))


@term_cache
def cost(term: Term) -> int:
    """The nodes in one evaluation, apart from the bodies of binders."""
    return 1 if term.inputs else 1 + sum(map(cost, term.args))


def _arguments(term: Term) -> list[Term]:
    """Variables for the term's arguments, in a scope of just their values. A numeral stands for itself."""
    return [
        arg if arg.op == "number" else make("bound", data=(n, arg.sort)) for n, arg in enumerate(term.args)
    ]


@term_cache
def conditions_on_arguments(term: Term) -> list[tuple[Term, str]]:
    """The `conditions` of the term's operator, in a scope that holds the values of its arguments."""
    return conditions(term.op, _arguments(term))


def meaning_of(op: str, *args: Term) -> Term:
    """What the operator abbreviates at these arguments, or is defined as."""
    if meaning := written_out(op, *args):
        return meaning
    if defined_as := OPERATORS[op].defined_as:
        definition: Term = defined_as(BUILDER, *args)
        return definition
    raise UnknownOperator(f"{op} has no value of this kind, and no formula stands for it")


@term_cache
def meaning_on_arguments(term: Term) -> Term:
    """The `meaning_of` the term's operator, in a scope that holds the values of its arguments."""
    return meaning_of(term.op, *_arguments(term))


def loop_of(term: Term) -> Binder | None:
    """The term's binder, if that alone says what the value is: a loop that joins numbers or truths."""
    if not OPERATORS[term.op].binder:
        return None
    binder, count = binder_of(term), len(term.args)
    is_loop = {
        Over.RANGE: binder.join in ("add", "mul", "min", "max") and term.args[-1].inputs == (INT,),
        Over.SORT: binder.join in ("and", "or") and count == 1,
        Over.PRIOR: binder.join in ("add", None) and count == 1,
        Over.PATHS: True,
        Over.PREFIXES: True,
    }
    return binder if is_loop.get(binder.over) else None


@term_cache
def as_lambdas(definition: Definition | Recursion) -> tuple[Term, ...]:
    """A `let` as one lambda; a `rec` as its base and its step, which takes a new label last."""
    if isinstance(definition, Definition):
        return (function_of(definition.parameters, definition.body, named=True),)
    inputs = (*definition.parameters, *([definition.label] if definition.label else []))
    return (
        function_of(definition.parameters, definition.base, named=True),
        function_of(inputs, definition.step, named=True),
    )


def equation_at(recursion: Recursion, arguments: tuple[Any, ...]) -> tuple[Term, tuple[Any, ...]]:
    """The base or the step, whichever gives the value at these arguments, and what it is applied to."""
    (base, step), place = as_lambdas(recursion), recursion.position
    counter = arguments[place]
    if not counter:
        return base, arguments
    earlier, label = (counter[:-1], counter[-1:]) if recursion.label else (counter - 1, ())
    return step, (*arguments[:place], earlier, *arguments[place + 1 :], *label)


@term_cache
def row_of(function: Term) -> tuple[Symbol, int] | None:
    """If the lambda only passes its variable to a symbol: that symbol, and the variable's place."""
    body = function.args[0]
    places = [place for place, arg in enumerate(body.args) if 0 in loose_indices(arg)]
    if body.op == "apply" and len(places) == 1 and body.args[places[0]].op == "bound":
        return body.data, places[0]
    return None


def without_root(term: Term) -> Term | None:
    """For the square of a norm, the inner product, which is exact where the norm is not."""
    is_square = term.op == "pow" and term.args[0].op == "norm" and term.args[1] is number(2)
    return make("inner", *term.args[0].args * 2) if is_square else None


def conjuncts(claim: Term) -> list[Term]:
    return [part for arg in claim.args for part in conjuncts(arg)] if claim.op == "and" else [claim]


def _guards(body: Term, universal: bool) -> list[Term]:
    """Conditions, in the order of evaluation, without which an instance counts for nothing."""
    if body.op == "not":
        return _guards(body.args[0], not universal)
    if not universal:
        return conjuncts(body)
    return [*conjuncts(body.args[0]), *_guards(body.args[1], True)] if body.op == "implies" else []


class Limits(NamedTuple):
    """The ends of a quantifier's range, which do not use its variable."""

    lows: tuple[Term, ...]
    highs: tuple[Term, ...]  # the first value past the range
    paths: tuple[Term, Term] | None  # for a history, whose length is what is limited: its source and alphabet


@term_cache
def limits(quantifier: Term) -> Limits:
    """The domain, narrowed by the leading guards only, so that every instance outside it is defined."""
    variable, domain, filters, body = binding(quantifier)
    match domain:
        case Paths(source, alphabet, steps, _):
            return Limits((steps,), (steps + 1,), (source, alphabet))
        case Range(low, Term() as high):
            return Limits((low,), (high,), None)
    lows = [domain.low] if isinstance(domain, Range) else []
    highs: list[Term] = []
    measure = make("len", variable) if domain is HISTORY else variable
    for guard in (*conjuncts(conjunction(*filters)), *_guards(body, quantifier.op == "forall")):
        if guard.op == "possible" and guard.args[2] is variable and highs:
            source, alphabet, _ = guard.args
            if variable.data not in source.symbols | alphabet.symbols:
                return Limits(tuple(lows), tuple(highs), (source, alphabet))
        if guard.op not in ("lt", "le", "gt", "ge", "eq") or (highs and (lows or domain is HISTORY)):
            break
        op, (left, right) = guard.op, guard.args
        if left is not measure:
            op, left, right = MIRRORED[op], right, left
        if left is not measure or variable.data in right.symbols or not left.sort is right.sort is INT:
            break
        if op in ("gt", "ge", "eq"):
            lows.append(right + 1 if op == "gt" else right)
        if op in ("lt", "le", "eq"):
            highs.append(right if op == "lt" else right + 1)
    return Limits(tuple(lows), tuple(highs), None)


def is_endless(quantifier: Term) -> bool:
    lows, highs, paths = limits(quantifier)
    sort = quantifier.args[0].inputs[0]
    return not (sort in (BOOL, PARAMETER) or paths or (sort is INT and lows and highs))
