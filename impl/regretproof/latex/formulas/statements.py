"""Cuts a list of conditions into its statements, and finds where a variable is free. It needs no sorts."""

import re
from collections.abc import Callable
from typing import NamedTuple

from regretproof.latex.formulas.atoms import (
    CURLY,
    ROUND,
    SQUARE,
    Atom,
    Row,
    inside,
    is_large,
    is_sign,
    rows_within,
    sign,
    split,
    texts,
)
from regretproof.latex.formulas.commands import RELATIONS
from regretproof.latex.formulas.symbols import stem, symbols, variable_name

SUCH_THAT = (":", "|", "with", "where")
BELOW, ABOVE = ("<", r"\le"), (">", r"\ge")
_MIRRORED = dict(zip(BELOW + ABOVE, ABOVE + BELOW, strict=True))
_INTERVALS = (SQUARE, ROUND, "( ]", "[ )")
_FOR = re.compile(r"\bfor\s+(\w+)")


class Statement(NamedTuple):
    """Sides with relations between them. One side alone is a variable or a named condition."""

    sides: tuple[Row, ...]
    signs: tuple[str, ...] = ()

    @property
    def row(self) -> Row:
        links = zip(self.signs, self.sides[1:], strict=True)
        return self.sides[0] + tuple(atom for relation, side in links for atom in (sign(relation), *side))

    @property
    def mirrored(self) -> "Statement":
        """`b > a` for `a < b`."""
        return Statement(self.sides[::-1], tuple(_MIRRORED[each] for each in reversed(self.signs)))


def chain(row: Row) -> Statement:
    signs = tuple(atom.text for atom in row if is_sign(atom, RELATIONS) and not atom.scripts)
    return Statement(tuple(split(row, *RELATIONS)), signs)


def is_infinite(row: Row) -> bool:
    return texts(row) in ([r"\infty"], ["+", r"\infty"], ["-", r"\infty"])


def unfolded(statement: Statement) -> Statement:
    """`x \\in [a, b)` as `a \\le x < b`, and without ends at infinity."""
    sides, signs = statement
    if signs == (r"\in",) and len(ends := split(inside(sides[1], *_INTERVALS) or (), ",")) == 2:
        signs = tuple(r"\le" if bracket in "[]" else "<" for bracket in sides[1][0].text.split())
        sides = (ends[0], sides[0], ends[1])
    if signs[1:] and signs[-1] in BELOW and is_infinite(sides[-1]) and sides[-1][0].text != "-":
        sides, signs = sides[:-1], signs[:-1]
        if not signs[1:]:
            return Statement(sides, signs).mirrored if signs[0] in BELOW else Statement(sides, signs)
    if signs[1:] and signs[0] in BELOW and texts(sides[0]) == ["-", r"\infty"]:
        sides, signs = sides[1:], signs[1:]
    return Statement(sides, signs)


def _listed(pieces: list[Statement]) -> list[Statement]:
    """`i = 1, \\dots, n` as `i \\in \\{1, \\dots, n\\}`."""
    result: list[Statement] = []
    while pieces:
        first, *pieces = pieces
        count = next((place for place, piece in enumerate(pieces) if piece.signs), len(pieces))
        if first.signs == ("=",):
            items = [first.sides[1], *(piece.sides[0] for piece in pieces[:count])]
            dotted = [place for place, item in enumerate(items) if r"\dots" in texts(item)]
            if dotted:
                items = items[: dotted[0] + 1 + (items[dotted[0]][-1].text == r"\dots")]
            if dotted or (items[1:] and all("".join(texts(item)).isdigit() for item in items)):
                row = tuple(atom for item in items for atom in (sign(","), *item))[1:]
                first = Statement((first.sides[0], (Atom("brackets", CURLY, (row,)),)), (r"\in",))
                pieces = pieces[len(items) - 1 :]
        result.append(first)
    return result


def statements(row: Row, stands_alone: Callable[[Row], bool] = lambda _: False) -> list[Statement]:
    """`a, b > 0` and `0 < a, b < 1` each speak of both `a` and `b`."""
    result: list[Statement] = []
    waiting: list[Row] = []
    for sides, signs in _listed([chain(piece) for piece in split(row, ",", ";") if piece]):
        if not signs and not stands_alone(sides[0]):
            waiting.append(sides[0])
            continue
        shares = bool(signs) and all(
            len(each) == len(sides[0]) == 1
            and not any(mentions(side, variable_name(each) or "") for side in sides)
            for each in waiting
        )
        if shares and result and _opens_range(result[-1]) and _is_below(signs) and len(sides[0]) == 1:
            (low, first), below = result.pop()
            result += [
                Statement((low, each, sides[1]), below + signs) for each in (first, *waiting, sides[0])
            ]
        else:
            result += [
                Statement((each, *sides[1:]), signs) if shares else Statement((each,)) for each in waiting
            ]
            result.append(Statement(sides, signs))
        waiting = []
    return result + [Statement((each,)) for each in waiting]


def _is_below(signs: tuple[str, ...]) -> bool:
    return len(signs) == 1 and signs[0] in BELOW


def _opens_range(statement: Statement) -> bool:
    sides, signs = statement
    is_numeral = all(atom.kind == "numeral" or atom.text == "-" for atom in sides[0])
    return _is_below(signs) and is_numeral and len(sides[1]) == 1


def binds(row: Row, place: int, name: str) -> bool:
    """Whether the operator at this place takes the name as its variable."""
    atom, letter = row[place], name.removesuffix("_bare")
    if is_sign(atom, (r"\int",)):
        pairs = zip(row[place:], row[place + 1 :], strict=False)
        return any(d.text == "d" and variable_name((after,)) == letter for d, after in pairs)
    if not is_large(atom):
        return False
    lower = next((script for at, script in atom.scripts if at == "_"), ())
    if lower[1:] and all(each.kind == "letter" for each in lower):
        return any(variable_name((each,)) == letter for each in lower)
    for order, (sides, signs) in enumerate(statements(split(lower, *SUCH_THAT)[0])):
        firsts = sides[:1] if order == 0 or signs in ((), ("=",), (r"\in",)) else ()
        if any(variable_name(side) == letter for side in sides[1:-1] or firsts):
            return True
    return False


def _is_mention(atom: Atom, name: str) -> bool:
    if atom.kind == "pattern":
        return name in re.findall(r"\w+", atom.text) and name not in _FOR.findall(atom.text)
    if not atom.is_symbol or not name.startswith(stem(atom, with_font=False).partition("_")[0]):
        return False
    if name.endswith("_bare"):
        has_arguments = any(place == "_" or inside(row, ROUND) for place, row in atom.scripts)
        return not has_arguments and symbols(atom)[0].name == name.removesuffix("_bare")
    return any(symbol.name == name for symbol in symbols(atom))


def last_mention(row: Row, name: str, start: int = 0) -> int:
    """The last place from `start` on where the name is free, or -1."""
    found = -1
    for place in range(start, len(row)):
        atom = row[place]
        if binds(row, place, name):
            return place if any(mentions(script, name) for at, script in atom.scripts if at == "^") else found
        is_own = atom.kind == "pattern" and name in _FOR.findall(atom.text)
        if _is_mention(atom, name) or (
            not is_own and any(mentions(each, name) for each in rows_within(atom))
        ):
            found = place
    return found


def mentions(row: Row, name: str) -> bool:
    return last_mention(row, name) >= 0
