"""Finds an author's private notation, as `%@ read` lines describe it, and reads each match."""

import ast
import re
from collections.abc import Sequence
from functools import lru_cache

from regretproof.latex.formulas.atoms import (
    Atom,
    Row,
    Script,
    ends_operand,
    every_atom,
    is_sign,
    rows_within,
    show,
)
from regretproof.latex.formulas.commands import INFIX
from regretproof.latex.formulas.conditions import holds_relation
from regretproof.latex.formulas.layout import lay_out
from regretproof.latex.formulas.meanings import (
    HOLE,
    MAX_HOLES,
    given_count,
    meaning_value,
    own_variables,
    parsed,
)
from regretproof.latex.formulas.names import applied, partial
from regretproof.latex.formulas.reading import Cursor, Reading
from regretproof.latex.formulas.statements import mentions
from regretproof.latex.formulas.symbols import ALIAS, Symbol, variable_name
from regretproof.latex.formulas.values import Value
from regretproof.latex.scope import Pattern
from regretproof.latex.tokens import Unread

Holes = dict[str, Row]


def _size(row: Row) -> int:
    return sum((atom.kind != "hole") + len(atom.accents) + sum(map(_size, rows_within(atom))) for atom in row)


@lru_cache(maxsize=1024)
def notation(pattern: Pattern) -> Row:
    """The pattern's atoms. Raises `Unread` if it could match nothing, or anything."""
    row = lay_out(pattern.tokens)
    parsed(pattern.meaning)
    holes = {atom.text for atom in every_atom(row) if atom.kind == "hole"}
    if missing := {hole[0] for hole in HOLE.finditer(pattern.meaning)} - holes:
        raise Unread(f"the pattern `{show(row)}` has no `{min(missing)}`")
    if not _size(row):
        raise Unread("a pattern needs more than holes")
    return row


def _filled(holes: Holes, name: str, row: Row) -> Holes | None:
    return {**holes, name: row} if holes.get(name, row) == row else None


def _font(atom: Atom) -> str:
    return r"\mathrm" if atom.kind == "word" and not atom.font else atom.font


def _match_atom(wanted: Atom, atom: Atom, holes: Holes) -> tuple[Holes, tuple[Script, ...]] | None:
    """The holes, and the scripts that the pattern does not name."""
    is_hole = wanted.kind == "hole"
    looks = [(each.kind, each.text, _font(each), each.accents, len(each.parts)) for each in (wanted, atom)]
    if not is_hole and looks[0] != looks[1]:
        return None
    found: Holes | None = holes
    spare = list(atom.scripts)
    for place, row in wanted.scripts:
        matches = ((each, _match_row(row, each[1], found or {})) for each in spare if each[0] == place)
        script, found = next(((each, match) for each, match in matches if match is not None), (None, None))
        if script is None:
            return None
        spare.remove(script)
    for part, other in zip(wanted.parts, atom.parts, strict=False):
        found = None if found is None else _match_row(part, other, found)
    if found is not None and is_hole:
        lower = tuple(each for each in spare if each[0] == "_" and atom.is_symbol)
        found = _filled(found, wanted.text, (atom._replace(scripts=lower),))
        spare = [each for each in spare if each not in lower]
    return None if found is None else (found, tuple(spare))


def _match_row(wanted: Row, row: Row, holes: Holes) -> Holes | None:
    if not wanted or not row:
        return None if wanted or row else holes
    first = wanted[0]
    if first.kind != "hole" or first.scripts:
        match = _match_atom(first, row[0], holes)
        return _match_row(wanted[1:], row[1:], match[0]) if match and not match[1] else None
    for end in range(1, len(row) + 1):
        if is_sign(row[end - 1], (",", ";")) and wanted[1:]:
            break
        filled = _filled(holes, first.text, row[:end]) if wanted[1:] or end == len(row) else None
        if filled is not None and (found := _match_row(wanted[1:], row[end:], filled)) is not None:
            return found
    return None


def _match_at(wanted: Row, row: Row, start: int) -> tuple[Holes, int, tuple[Script, ...]] | None:
    """The holes, the end of the match, and the scripts after it. A hole at an edge takes one atom."""
    opens, closes = (atom.kind == "hole" and not atom.scripts for atom in (wanted[0], wanted[-1]))
    middle = wanted[opens:-1]
    first = _filled({}, wanted[0].text, row[start : start + 1]) if opens else {}
    stretches = any(atom.kind == "hole" and not atom.scripts for atom in middle)
    if wanted[0].kind != "hole" and wanted[0].text != row[start].text:
        return None
    for last in range(start + len(wanted) - 1, len(row) if stretches else min(len(row), start + len(wanted))):
        holes = _match_row(middle, row[start + opens : last], first or {})
        if holes is None:
            continue
        match: tuple[Holes, tuple[Script, ...]] | None
        if closes:
            filled = _filled(holes, wanted[-1].text, (row[last],))
            match = None if filled is None else (filled, ())
        else:
            match = _match_atom(wanted[-1], row[last], holes)
        if match:
            is_open_before = opens and start > 0 and ends_operand(row[start - 1])
            is_open_after = closes and row[last + 1 :] and not is_sign(row[last + 1], INFIX - {"/", r"\cdot"})
            if is_open_before or (is_open_after and row[last].kind != "brackets"):
                reason = f"it is not clear how much of `{show(row)}` the pattern `{show(wanted)}` takes"
                raise Unread(reason, "put brackets around its argument")
            return match[0], last + 1, match[1]
    return None


def with_patterns(row: Row, patterns: Sequence[Pattern]) -> Row:
    """Each match becomes one atom. The longest pattern wins, and of two such the later."""
    laid_out = [(notation(pattern), pattern.meaning.strip()) for pattern in reversed(patterns)]
    return _rewritten(row, sorted(laid_out, key=lambda each: -_size(each[0]))) if patterns else row


def _rewritten(row: Row, patterns: Sequence[tuple[Row, str]]) -> Row:
    result: list[Atom] = []
    place = 0
    while place < len(row):
        atom, end = row[place], place + 1
        for wanted, meaning in patterns:
            if match := _match_at(wanted, row, place):
                holes, end, scripts = match
                if meaning.isidentifier():
                    atom = Atom("word", meaning, (), scripts, ALIAS, apart=atom.apart)
                else:
                    parts = [holes.get(f"#{number}", ()) for number in range(1, MAX_HOLES + 1)]
                    letters = " ".join(
                        variable_name((each._replace(scripts=()),)) or "" for each in every_atom(wanted)
                    )
                    while parts and not parts[-1]:
                        parts.pop()
                    atom = Atom("pattern", meaning, tuple(parts), scripts, side=letters, apart=atom.apart)
                break
        parts_now = tuple(_rewritten(part, patterns) for part in atom.parts)
        scripts_now = tuple((at, _rewritten(script, patterns)) for at, script in atom.scripts)
        result.append(atom._replace(parts=parts_now, scripts=scripts_now))
        place = end
    return tuple(result)


def _hole(reading: Reading, row: Row) -> Value:
    """An expression, a condition, or a function such as `p` or `p_t`."""
    is_bare = reading.declares(f"{variable_name(row)}_bare")
    if len(row) == 1 and not is_bare and (function := partial(reading, row[0])):
        return function[0]._replace(sort=f"-> {function[0].sort}")
    if holds_relation(row):
        return reading.condition(row)
    if (value := reading.expression(row)).sort == "row":
        raise Unread(f"`{show(row)}` is a transposed vector, which a `%@ read` line cannot take")
    return value


def matched(reading: Reading, atom: Atom, cursor: Cursor) -> tuple[Value, tuple[Script, ...]]:
    """The value of a match, and the scripts that apply to it."""
    tree, inner = parsed(atom.text), reading
    rows = {f"_{hole[1]}": atom.parts[int(hole[1]) - 1] for hole in HOLE.finditer(atom.text)}
    for variable, sort in own_variables(tree).items():
        name = variable_name(rows[variable]) if variable in rows else variable
        if name is None:
            raise Unread(f"`{show(rows[variable])}` stands where `{atom.text}` needs a variable")
        is_meant = variable in rows or name in atom.side.split() or not reading.declares(name)
        # An index has no meaning of its own, unless the text takes a hole's entries by it.
        is_index = (
            name not in reading.bound and (declared := reading.declared(name)) and declared.kind == "index"
        )
        is_meant |= bool(is_index) and not re.search(r"#\d\s*[(\[]", atom.text)
        if not is_meant and any(mentions(row, name) for row in rows.values()):
            reason = f"`{name}` is both a name of the formula and a variable of `{atom.text}`"
            raise Unread(reason, "give the variable another name in the `%@ read` line")
        inner = inner.bind(name, sort)
    value = meaning_value(reading, atom.text, {name: _hole(inner, row) for name, row in rows.items()})
    head, count = given_count(tree)
    declared = reading.declared(head.id) if isinstance(head, ast.Name) else None
    if declared and count < len(declared.arguments):
        symbol = Symbol(re.sub(r"\W.*", "", atom.text), (ALIAS,), atom.scripts)
        return applied(reading, symbol, value, declared.arguments[count:], atom, cursor)
    return value, atom.scripts
