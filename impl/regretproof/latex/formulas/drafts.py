"""Drafts the declarations that some formulas lack, from how they use each name."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from regretproof.latex.formulas.arguments import is_transposition
from regretproof.latex.formulas.atoms import (
    GROUPING,
    NORM,
    ROUND,
    Atom,
    Row,
    is_large,
    is_sign,
    rows_within,
    split,
    texts,
)
from regretproof.latex.formulas.commands import FONTS
from regretproof.latex.formulas.conditions import holds_relation
from regretproof.latex.formulas.expressions import Reader
from regretproof.latex.formulas.functions import function_name
from regretproof.latex.formulas.reading import Attempt
from regretproof.latex.formulas.sides import prepared
from regretproof.latex.formulas.symbols import variable_name
from regretproof.latex.formulas.uses import UNSETTLED, Name, Uses, is_built_in
from regretproof.latex.scope import Scope
from regretproof.latex.tokens import Token, Unread

_MATRIX_LETTERS = ("A", "B", "H", "M", "Q", "V", r"\Sigma")
_RANDOM_LETTERS = ("U", "V", "W", "X", "Y", "Z")
_ROUNDS = 3  # How far what is known of one name passes on to others.


def _places(row: Row) -> Iterator[tuple[Atom, Row]]:
    """Every atom, with those that follow it in its row."""
    for atom, after in _heads(row):
        yield atom, after
        for within in rows_within(atom):
            yield from _places(within)


def _first_term(row: Row) -> Row:
    return row[:1] + split(row[1:], "+", "-")[0]


def _is_transposed(atom: Atom, after: Row) -> bool:
    upper = [row for place, row in atom.scripts if place == "^"]
    may_be = (
        bool(after) and after[0].kind != "sign" and atom.text != "e" and atom.kind in ("letter", "brackets")
    )
    return any(is_transposition(row) or (may_be and texts(row) == ["T"]) for row in upper)


def _last_factor(uses: Uses, term: Row) -> Atom | None:
    """What makes the term a vector, if it is one: `g` in `\\eta g(x)`, the brackets in `\\eta (x - y)`."""
    factors = split(term, "/")[0]
    if not factors or any(_is_transposed(*each) or each[0].text == r"\nabla" for each in _heads(factors)):
        return None
    if factors[1:] and factors[-1].text == ROUND and factors[-2].is_symbol:
        name = uses.names.get(uses.name(factors[-2]) or "")
        if not name or all(use.brackets for use in name.uses):
            return factors[-2] if factors[-2].text.isalpha() else None
    return factors[-1]


def _heads(row: Row) -> Iterator[tuple[Atom, Row]]:
    return ((atom, row[place + 1 :]) for place, atom in enumerate(row))


def _note_vector(uses: Uses, row: Row) -> None:
    for term in split(row, "+", "-"):
        if last := _last_factor(uses, term):
            if last.text in GROUPING:
                _note_vector(uses, last.parts[0])
            uses.note(last, "mat" if last.text in _MATRIX_LETTERS else "vec")
            for atom in term:
                if atom.text in _MATRIX_LETTERS:
                    uses.note(atom, "mat")


def _is_vector(uses: Uses, row: Row) -> bool:
    """By a term that is one vector with numbers before it. A subscript may make it an entry."""
    for term in split(row, "+", "-"):
        last = _last_factor(uses, term)
        if last and sum("vec" in uses.sorts(atom) for atom in term) == 1 and "vec" in uses.sorts(last):
            name = uses.names.get(uses.name(last) or "")
            if not last.script("_") or (name and len({use.indices for use in name.uses}) == 1):
                return True
    return False


def _note_arrays(uses: Uses, row: Row) -> None:
    """By the forms that take nothing else, by bold type, and by what they are added to."""
    for atom, after in _places((Atom("brackets", ROUND, (row,)),)):
        if atom.text in (NORM, r"\langle \rangle"):
            for item in split(atom.parts[0], ","):
                _note_vector(uses, item)
        elif atom.text in GROUPING and _is_vector(uses, atom.parts[0]):
            _note_vector(uses, atom.parts[0])
        if not is_large(atom) and _is_transposed(atom, after):
            _note_vector(
                uses, (atom._replace(scripts=tuple(each for each in atom.scripts if each[0] == "_")),)
            )
            _note_vector(uses, split(after, "+", "-")[0])
        if is_sign(atom, (r"\nabla",)) and after[1:] and (name := uses.name(after[0])) in uses.names:
            uses.names[name].point = "vec"
        if after and after[0].text == ROUND and uses.names.get(uses.name(atom) or "", Name()).point:
            _note_vector(uses, after[0].parts[0])
        if function_name(atom) in ("det", "trace", "eigmin", "eigmax"):
            for each, _ in _places(tuple(first._replace(scripts=()) for first in after[:1])):
                if each.text in _MATRIX_LETTERS:
                    uses.note(each, "mat")
        if atom.kind == "letter" and FONTS.get(atom.font) == "bf":
            uses.note(atom, "mat" if atom.text.lstrip("\\")[0].isupper() else "vec")


def _letters(row: Row) -> Iterator[Atom]:
    """Those that are no subscripts."""
    for atom, after in _heads(row):
        if atom.kind == "letter" and not is_built_in(atom, after) and atom.text != "e":
            yield atom
        for within in (
            *atom.parts,
            *(script for at, script in atom.scripts if at == "^" and not is_large(atom)),
        ):
            yield from _letters(within)


def _note_random(uses: Uses, row: Row, is_last: bool) -> None:
    """Something under each mean is random. If no use says what, its letters are unsettled."""
    for atom, after in _places(row):
        if (
            (function := function_name(atom)) not in ("E", "P", "Var")
            or not after
            or not is_built_in(atom, after)
        ):
            continue
        body = split(after[0].parts[0], "|")[0] if after[0].text in GROUPING else _first_term(after)
        letters = [
            each
            for each in _letters(body)
            if "nat" not in uses.sorts(each) and each.text not in uses.counters
        ]
        is_event = function == "P" and not holds_relation(body)
        for letter in letters:
            if is_event or letter.text in _RANDOM_LETTERS or len({each.text for each in letters}) == 1:
                uses.note(letter, "random")
            if is_event:
                uses.note(letter, "bool")
        if is_last and not any("random" in uses.sorts(each) for each in letters):
            for letter in letters:
                uses.note(letter, UNSETTLED)


def _argument_sort(uses: Uses, row: Row) -> str:
    if _is_vector(uses, row):
        return "vec"
    return "nat" if variable_name(row) in uses.counters else UNSETTLED


def _declarations(uses: Uses, name: str, found: Name) -> dict[str, str]:
    results = found.sorts - {"random"}
    counts = sorted({use.indices for use in found.uses if use.indices})
    # A further subscript of a vector is an entry.
    if results & {"vec", "mat"}:
        counts = counts[:1] if found.is_array_with_index or all(use.indices for use in found.uses) else []
    if not found.uses or UNSETTLED in results or len(results) > 1 or counts[1:]:
        return {name: UNSETTLED}
    result = "real" if found.point else next(iter(results), "real")
    result = f"random {result}" if "random" in found.sorts else result
    arguments = ["nat"] * sum(counts)
    brackets = [use.brackets for use in found.uses if use.indices == sum(counts)]
    if all(brackets) and not (results & {"nat", "mat"} and not counts):
        options = [[_argument_sort(uses, item) for item in items] for items in brackets]
        settled = (
            [found.point] if found.point else next((each for each in options if UNSETTLED not in each), None)
        )
        is_call = all(len(item) == 1 for items in brackets for item in items)
        if settled is None or (not found.point and "vec" in settled and not is_call):
            return {name: UNSETTLED}
        arguments += settled
    sort = f"{', '.join(arguments)} -> {result}" if arguments else result
    if not counts or all(use.indices for use in found.uses):
        return {name: sort}
    return {name: UNSETTLED} if "nat" in results else {name: sort, f"{name}_bare": result}


def draft_sorts(sides: Sequence[Sequence[Token]], scope: Scope) -> dict[str, str]:
    """Each undeclared name with its sort, or "?". So are "index i" and "log", if they are missing."""
    rows = []
    for tokens in sides:
        with suppress(Unread):
            rows.append(prepared(tokens, scope))
    uses = Uses(Reader(scope, Attempt()), rows)
    for row in rows:
        with suppress(Unread):
            uses.walk(row)
    for last in range(1 - _ROUNDS, 1):
        for row in rows:
            with suppress(Unread):
                _note_arrays(uses, row)
                _note_random(uses, row, is_last=not last)
    drafted: dict[str, str] = {}
    for name, found in uses.names.items():
        if f"index {name}" not in uses.names or any(use.indices for use in found.uses):
            try:
                drafted |= _declarations(uses, name, found)
            except Unread:
                drafted[name] = UNSETTLED
    return drafted
