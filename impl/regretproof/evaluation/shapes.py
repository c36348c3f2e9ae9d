"""What the shape of a term says about how to evaluate it."""

from typing import Any, NamedTuple

from regretproof.logic.statements import Definition, Recursion
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import HISTORY, INT, Term, term_cache

MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}


@term_cache
def loose_indices(term: Term) -> tuple[int, ...]:
    """The de Bruijn indices of the enclosing variables that the term uses."""
    if not term.loose:
        return ()
    if term.op == "bound":
        return (term.data[0],)
    shift = term.op == "lambda"
    return tuple(sorted({i - shift for arg in term.args for i in loose_indices(arg) if i >= shift}))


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
    """A quantifier's range. Each end is (a term under the lambda that ignores its variable, a shift)."""

    lows: tuple[tuple[Term, int], ...]
    highs: tuple[tuple[Term, int], ...]  # the first value past the range
    paths: tuple[Term, Term] | None  # for a history, whose length is what is limited: its source and alphabet


@term_cache
def limits(quantifier: Term) -> Limits:
    """Read from the leading guards only, so that every instance outside the range is defined."""
    lows: list[tuple[Term, int]] = []
    highs: list[tuple[Term, int]] = []
    is_history = quantifier.args[0].inputs[0] is HISTORY

    def is_variable(term: Term) -> bool:
        term = term.args[0] if term.op == "len" else term
        return term.op == "bound" and term.data[0] == 0

    for guard in _guards(quantifier.args[0].args[0], quantifier.op == "forall"):
        if guard.op == "possible" and is_variable(guard.args[2]) and highs:
            source, alphabet, _ = guard.args
            if 0 not in (*loose_indices(source), *loose_indices(alphabet)):
                return Limits(tuple(lows), tuple(highs), (source, alphabet))
        if guard.op not in ("lt", "le", "gt", "ge", "eq") or (highs and (lows or is_history)):
            break
        op, (left, right) = guard.op, guard.args
        if not is_variable(left):
            op, left, right = MIRRORED[op], right, left
        if not is_variable(left) or 0 in loose_indices(right) or not left.sort is right.sort is INT:
            break
        if op in ("gt", "ge", "eq"):
            lows.append((right, int(op == "gt")))
        if op in ("lt", "le", "eq"):
            highs.append((right, int(op != "lt")))
    return Limits(tuple(lows), tuple(highs), None)
