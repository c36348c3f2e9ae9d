"""The `.thm` name of a letter with its font, accents, labels and marks."""

import keyword
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from regretproof.latex.formulas.atoms import Atom, Row, Script, is_numeral, is_sign, sign, split, texts
from regretproof.latex.formulas.commands import ACCENTS, FONTS, MARKS

ALIAS = "alias"  # The font of a name that a `%@ read` line gives.


class Symbol(NamedTuple):
    name: str
    spelling: tuple[str, ...]  # What tells apart two ways to write one name.
    scripts: tuple[Script, ...]  # Those that are no part of the name.
    label: Row = ()


def _bare(atom: Atom) -> str:
    return "lam" if atom.text == r"\lambda" else atom.text.lstrip("\\")


def stem(atom: Atom, with_font: bool = True) -> str:
    suffixes = [FONTS.get(atom.font, "") if with_font else "", *(ACCENTS[each] for each in atom.accents)]
    name = "_".join([_bare(atom), *filter(None, suffixes)])
    return f"{name}_" if keyword.iskeyword(name) else name


def _unmarked(scripts: tuple[Script, ...]) -> tuple[list[tuple[str, str]], tuple[Script, ...]]:
    """The marks, each with its place, and the scripts without them."""
    marks: list[tuple[str, str]] = []
    others: list[Script] = []
    for place, row in scripts:
        while row and is_sign(row[0], MARKS) and not row[0].scripts:
            if row[0].text in "+-" and row[1:]:
                break
            marks.append((place, row[0].text))
            row = row[2:] if texts(row[1:2]) == [","] else row[1:]
        others += [(place, row)] if row else []
    return marks, tuple(others)


def _label_text(row: Row) -> str:
    is_plain = all(atom.is_symbol or atom.text.isdigit() for atom in row) or texts(row) == [r"\infty"]
    is_plain &= all(texts(row))
    if not is_plain or not row:
        return ""
    return "".join(_bare(atom) if atom.kind != "letter" else stem(atom) for atom in row)


def _rejoined(items: list[Row]) -> Row:
    return tuple(atom for item in items for atom in (sign(","), *item))[1:]


def is_upright(label: Row) -> bool:
    """Whether it can be nothing but a label."""
    if len(label) != 1 or label[0].font == ALIAS or label[0].kind == "numeral":
        return False
    return label[0].kind != "letter" or label[0].font == r"\mathrm"


@lru_cache(maxsize=4096)
def symbols(atom: Atom) -> Sequence[Symbol]:
    """Each name that the atom may be. The first has no label; a label is a script, as in `L_{\\max}`."""
    marks, scripts = _unmarked(atom.scripts)
    ending = "".join(f"_{MARKS[mark]}" for _, mark in marks)
    font = "" if atom.kind == "word" and atom.font == r"\mathrm" else atom.font
    spelling = (font, *atom.accents, *(place + mark for place, mark in marks))
    stems = dict.fromkeys([stem(atom, atom.kind != "word"), stem(atom)])
    found = [Symbol(each + ending, spelling, scripts) for each in stems]
    for at, (place, row) in enumerate(scripts):
        items = split(row, ",")
        for which in sorted({0, len(items) - 1}):
            if label := _label_text(items[which]):
                rest = _rejoined(items[:which] + items[which + 1 :])
                others = (*scripts[:at], *([(place, rest)] if rest else []), *scripts[at + 1 :])
                found += [
                    Symbol(f"{each}_{label}{ending}", (*spelling, place), others, items[which])
                    for each in stems
                ]
    return found


@lru_cache(maxsize=4096)
def usual_symbol(atom: Atom) -> Symbol:
    """The name to declare, where none of them is: an upright word is a label, and nothing else is."""
    plain, *others = symbols(atom)
    labelled = (each for each in others if is_upright(each.label) and texts(each.label) != ["T"])
    return next(labelled, plain)


def numbered_symbol(atom: Atom) -> Symbol:
    """As `usual_symbol`, but `c_1` is one name."""
    usual = usual_symbol(atom)
    numbered = (each for each in symbols(atom) if each.spelling[-1] == "_" and is_numeral(each.label))
    return usual if usual.label else next(numbered, usual)


def variable_name(row: Row) -> str | None:
    """The name, if the row is one symbol that could be a variable: `i`, `i'` or `i_1`."""
    if len(row) != 1 or not row[0].is_symbol or not (row[0].kind == "letter" or row[0].font):
        return None
    symbol = numbered_symbol(row[0])
    return None if symbol.scripts else symbol.name
