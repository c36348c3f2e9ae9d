"""Writes one theorem as `.thm` text, with the place in the paper of each row."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from regretproof.errors import InputError, file_name
from regretproof.language.reader import read_entries
from regretproof.language.source import split_blocks
from regretproof.language.syntax import Entry
from regretproof.latex.names import renamed
from regretproof.latex.paper import Declaration, Link, Setting
from regretproof.latex.tokens import Token

INDENT = "    "


class Row(NamedTuple):
    text: str
    place: Token
    link: Link | None = None


def place_seen_from(place: Token, file: object) -> str:
    return f"line {place.line}" if place.file == str(file) else f"{file_name(place.file)}:{place.line}"


@dataclass
class Text:
    name: str
    rows: list[Row]

    def __str__(self) -> str:
        return "".join(f"{row.text}\n" for row in self.rows)

    def row(self, line: int | None) -> Row:
        return self.rows[line - 1] if line and line <= len(self.rows) else self.rows[0]

    def in_paper(self, message: str, file: object) -> str:
        """With each line that it mentions as a line of the paper."""
        return re.sub(
            r"\bline (\d+)", lambda line: place_seen_from(self.row(int(line[1])).place, file), message
        )

    def entry(self, lemmas: Mapping[str, Entry]) -> Entry:
        """An `InputError` names the place in the paper."""
        try:
            return read_entries([split_blocks(str(self), Path(f"<{self.name}>"))], lemmas)[0]
        except InputError as error:
            place = self.row(error.line).place
            raise InputError(self.in_paper(error.cause, place.file), place.file, place.line) from None


def needed(declarations: Iterable[Declaration]) -> list[Declaration]:
    """With all that they rest on, in the order of the paper."""
    found = list(dict.fromkeys(declarations))
    seen = set(found)
    for declaration in found:
        fresh = [other for other in declaration.meant.values() if other not in seen]
        seen.update(fresh)
        found += fresh
    return sorted(found, key=lambda each: each.order)


def _names(declarations: Sequence[Declaration], setting: Setting) -> dict[Declaration, str]:
    """A name that an inner scope has taken over is `x_outer` in the lines that mean the old one."""
    taken, names = {each.name for each in declarations} | setting.visible.keys(), {}
    for declaration in declarations:
        if (name := declaration.name) and setting.visible.get(name) is not declaration:
            while name in taken:
                name += "_outer"
            taken.add(name)
            names[declaration] = name
    return names


def _rows(declaration: Declaration, names: Mapping[Declaration, str]) -> list[Row]:
    text, place = declaration.text, declaration.place
    meant = {**declaration.meant, declaration.name: declaration}
    if changes := {name: names[other] for name, other in meant.items() if other in names}:
        text = renamed(text, changes, keeps_keywords=declaration.keyword == "use")
    return [Row(INDENT + row, place._replace(line=place.line + n)) for n, row in enumerate(text.split("\n"))]


def _with_fixes_joined(rows: Sequence[Row]) -> list[Row]:
    joined: list[Row] = []
    for row in rows:
        last = joined[-1] if joined else row._replace(text="")
        names, _, sort = row.text.partition(":")
        if last.place == row.place and names.startswith(f"{INDENT}fix ") and last.text.endswith(f":{sort}"):
            joined[-1] = last._replace(text=f"{last.text.partition(':')[0]}, {names.split()[1]}:{sort}")
        else:
            joined.append(row)
    return joined


def theorem(
    name: str, place: Token, setting: Setting, uses: Iterable[str], steps: Sequence[Row | Declaration]
) -> Text:
    """`uses` are the names that the steps need. A name that no line needs is left out."""
    written = [step for step in steps if isinstance(step, Declaration)]
    visible = (setting.visible[each] for each in uses if each in setting.visible)
    declarations = needed([*setting.lines, *visible, *written])
    names = _names(declarations, setting)
    rows = [row for each in declarations if each not in written for row in _rows(each, names)]
    rows = [Row(f"theorem {name}:", place), *_with_fixes_joined(rows)]
    for step in steps:
        rows += (
            _rows(step, names) if isinstance(step, Declaration) else [step._replace(text=INDENT + step.text)]
        )
    return Text(name, rows)
