"""Reads the parts of a display: a side of a link, a trailing condition, the left side of a definition."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from regretproof.latex.formulas.arguments import subscript_items
from regretproof.latex.formulas.atoms import (
    ROUND,
    SQUARE,
    Misfit,
    Row,
    every_atom,
    inside,
    is_sign,
    rows_within,
    show,
    split,
)
from regretproof.latex.formulas.commands import LARGE, RELATIONS
from regretproof.latex.formulas.expressions import Reader
from regretproof.latex.formulas.implied import with_variables
from regretproof.latex.formulas.layout import lay_out
from regretproof.latex.formulas.patterns import with_patterns
from regretproof.latex.formulas.reading import Attempt, Outcome, Usage, explore
from regretproof.latex.formulas.symbols import (
    ALIAS,
    Symbol,
    numbered_symbol,
    symbols,
    usual_symbol,
    variable_name,
)
from regretproof.latex.formulas.values import SUM, Value, joined
from regretproof.latex.formulas.variables import Variables
from regretproof.latex.formulas.words import with_words
from regretproof.latex.scope import Condition, Head, Scope, Side
from regretproof.latex.tokens import Token, Unread

_MAX_WIDER = 16
_WIDER = "put brackets around what each sum runs over"
_LEADING_WORDS = (r"\forall", "for", "all", "any", "every", "each", "if", "when", "whenever")


def prepared(tokens: Sequence[Token], scope: Scope) -> Row:
    row = with_words(with_patterns(lay_out(tokens), scope.patterns), scope)
    has_sums = any(token.text in LARGE for token in tokens)
    return with_variables(row, scope) if has_sums else row


def _keep_usages(scope: Scope, attempts: Sequence[Attempt]) -> None:
    """Only what every reading agrees on."""
    for name, usage in attempts[0].usages.items():
        if all(attempt.usages.get(name) == usage for attempt in attempts):
            scope.spellings[name] = usage


def _widenings(outcomes: Sequence[Outcome[Value]]) -> Iterator[Attempt]:
    """Each sum by itself to each length, and all of them to their ends."""
    for _, attempt in outcomes:
        widths = dict(enumerate(attempt.widths))
        if sum(map(bool, attempt.widths)) > 1:
            yield Attempt(attempt.taken, widths)
        for place, width in widths.items():
            yield from (Attempt(attempt.taken, {place: more}) for more in range(width, 0, -1))


def read_side(tokens: Sequence[Token], scope: Scope, elsewhere: frozenset[str] = frozenset()) -> Side:
    """`elsewhere` holds the names that are free in the link's other side."""
    row = prepared(tokens, scope)
    if not row:
        raise Unread("a side is empty")

    def read(attempt: Attempt) -> Value:
        value = Reader(scope, attempt, elsewhere, row).expression(row)
        if value.sort == "row":
            raise Misfit(f"`{show(row)}` is a transposed vector", "transpose both sides")
        return value

    outcomes = explore(read)
    found = [outcome.result for outcome in outcomes]
    readings = tuple(dict.fromkeys(value.at(SUM) for value in found))
    wider: dict[str, None] = {}
    for attempt in islice(_widenings(outcomes), _MAX_WIDER):
        with suppress(Unread):
            wider[read(attempt).at(SUM)] = None
    _keep_usages(scope, [outcome.attempt for outcome in outcomes])
    advice = {each: None for outcome in outcomes for each in outcome.attempt.advice} if readings[1:] else {}
    sorts = {value.sort for value in found}
    if len(sorts) > 1 and sorts - {"nat", "int", "real"}:
        raise Unread(f"it may be {' or '.join(f'`{each}`' for each in readings)}", "; ".join(advice))
    sort = next((each for each in ("real", "int") if each in sorts), found[0].sort)
    others = tuple(each for each in wider if each not in readings)
    return Side(
        readings,
        f"random {sort}" if any(value.random for value in found) else sort,
        frozenset[str]().union(*(value.free for value in found)),
        others,
        "; ".join(advice) or (_WIDER if others else ""),
    )


def read_condition(
    tokens: Sequence[Token], scope: Scope, sides: Sequence[Sequence[Token]] = (), rebinds: Container[str] = ()
) -> Condition:
    """What trails a chain. Its `sides` show the sort of a variable that is not declared.

    It binds the variables in `rebinds` even if they are declared.
    """
    row = tuple(atom for atom in prepared(tokens, scope) if not is_sign(atom, (r"\forall",)))
    while row and is_sign(row[0], _LEADING_WORDS):
        row = row[1:]
    if not row:
        raise Unread("a condition is missing")

    def read(attempt: Attempt) -> Condition:
        reader = Reader(scope, attempt)
        if split(row, "or", r"\vee", r"\wedge")[1:]:
            return Condition((), reader.condition(row).text)
        variables = Variables(reader, "trailing", rebinds).read(row)
        for side in sides if variables.is_guessed else ():
            _refuse_misfit(side, scope, variables)
        binders = tuple((name, domain.domain.text) for name, domain in variables.domains.items())
        tests = [test for test in variables.tests if test.text != "True"]
        return Condition(binders, joined("and", tests).text if tests else None)

    outcomes = explore(read)
    if len({outcome.result for outcome in outcomes}) > 1:
        raise Unread(
            f"the condition `{show(row)}` has several readings", "; ".join(outcomes[0].attempt.advice)
        )
    _keep_usages(scope, [outcome.attempt for outcome in outcomes])
    return outcomes[0].result


def argument_names(sides: Sequence[Sequence[Token]], scope: Scope) -> frozenset[str]:
    """The letters in the subscripts of names, and in the brackets after functions."""
    found: list[Row] = []
    for side in sides:
        with suppress(Unread):
            found += _arguments(prepared(side, scope), scope)
    atoms = (atom for row in found for atom in every_atom(row) if atom.is_symbol)
    return frozenset(
        each.name + ending for atom in atoms for each in symbols(atom) for ending in ("", "_bare")
    )


def _arguments(row: Row, scope: Scope) -> Iterator[Row]:
    for place, atom in enumerate(row):
        names = [scope.names.get(each.name) for each in symbols(atom)] if atom.is_symbol else []
        if atom.kind == "pattern":
            yield from rows_within(atom)
        elif any(each and (each.arguments or each.result.endswith(("vec", "mat"))) for each in names):
            yield from rows_within(atom)
            yield from (each.parts[0] for each in row[place + 1 : place + 2] if each.text in (ROUND, SQUARE))
        else:
            yield from (each for within in rows_within(atom) for each in _arguments(within, scope))


def _refuse_misfit(side: Sequence[Token], scope: Scope, variables: Variables) -> None:
    try:
        row = prepared(side, scope)
        explore(lambda attempt: Reader(scope, attempt, bound=variables.reading.bound).expression(row))
    except Misfit:
        raise
    except Unread:
        return


def may_hide_relation(tokens: Sequence[Token]) -> bool:
    row = lay_out(tokens)
    commands = {atom.text for atom in every_atom(row) if atom.kind == "command"}
    has_unknown_sign = any(atom.kind == "sign" and not atom.text.isascii() for atom in every_atom(row))
    return (
        has_unknown_sign
        or _holds_relation(row)
        or not commands <= {r"\frac", r"\sqrt", r"\binom", r"\partial"}
    )


def _holds_relation(row: Row) -> bool:
    return any(is_sign(atom, RELATIONS) or any(map(_holds_relation, atom.parts)) for atom in row)


def head_name(tokens: Sequence[Token]) -> str | None:
    """The name with which a side starts."""
    with suppress(Unread):
        if (row := lay_out(tokens)) and row[0].is_symbol:
            return usual_symbol(row[0]).name
    return None


def _slots(symbol: Symbol, brackets: Row) -> list[tuple[str, Row]]:
    slots: list[tuple[str, Row]] = []
    for place, script in sorted(symbol.scripts, key=lambda each: each[0] == "^"):
        if place == "_":
            *_, items = subscript_items(script)
        elif (within := inside(script, ROUND)) is not None:
            place, items = "^()", split(within, ",")
        else:
            items = split(script, ",")
        slots += [(place, item) for item in items]
    for atom in brackets:
        if (within := inside((atom,), ROUND)) is None:
            raise Unread(f"`{show(brackets)}` follows the name that is defined")
        slots += [("()", item) for item in split(within, ",", ";")]
    return slots


def _parameter_sort(scope: Scope, place: str, name: str) -> str:
    if declared := scope.names.get(f"{name}_bare") or scope.names.get(name):
        return declared.result.removeprefix("random ")
    return "real" if place == "()" else "nat"


def read_head(tokens: Sequence[Token], scope: Scope) -> Head:
    """The name that a definition defines, with its parameters."""
    row = prepared(tokens, scope)
    advice = "define it with `%@ let`, and pass over the display with `%@ skip`"
    if not row or not row[0].is_symbol or not (row[0].kind == "letter" or row[0].font):
        raise Unread(f"`{show(row)}` is not a name with parameters", advice)
    symbol = numbered_symbol(row[0])
    slots = _slots(symbol, row[1:])
    names = [variable_name(item) for _, item in slots]
    if not all(names) or len(set(names)) < len(names):
        advice = "if it states an update rule, put `%@ assume` above it"
        raise Unread(f"each subscript or argument of `{show(row)}` must be a letter of its own", advice)
    reader = Reader(scope, Attempt())
    parameters = [
        (reader.variable_for(name), _parameter_sort(scope, place, name))
        for (place, _), name in zip(slots, filter(None, names), strict=True)
    ]
    defined = symbol.name if slots else reader.variable_for(symbol.name)
    if symbol.spelling[0] != ALIAS:
        scope.spellings[defined] = Usage(symbol.spelling, tuple(place for place, _ in slots), show(row))
    return Head(defined, tuple(parameters))
