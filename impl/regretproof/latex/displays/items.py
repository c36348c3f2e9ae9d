"""Finds what stands at the outer level of a display: relation signs, breaks, text, and all else as atoms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from regretproof.latex.displays import signs
from regretproof.latex.displays.angles import with_angle_brackets
from regretproof.latex.displays.cleaning import LENGTH, cleaned
from regretproof.latex.tex.environments import ROWS
from regretproof.latex.tokens import Token, spell

Kind = Literal[
    "atom", "relation", "text", "space", "comma", "stop", "forall", "implication",
    "tab", "column", "row", "label", "tag", "intertext",
]  # fmt: skip
_LAYOUT = {"&", "\\\\", "\\cr", "\\label", "\\tag", "\\intertext", "\\shortintertext"}
_PUNCTUATION: dict[str, Kind] = {",": "comma", ".": "stop", ";": "stop", "\\forall": "forall", "∀": "forall"}
_STACKS = ("\\stackrel", "\\overset", "\\underset")


@dataclass
class Item:
    kind: Kind
    tokens: list[Token]
    sign: Token | None = None  # Of a relation.
    meaning: str | None = None  # Of a relation that is known.
    inside: list[Token] = field(
        default_factory=list
    )  # A relation's mark, or the argument of a text or label.
    width: int = 0  # Of a space.


def _group_ends(tokens: Sequence[Token]) -> dict[int, int]:
    """Where each pair of braces and each environment ends."""
    ends: dict[int, int] = {}
    opened: list[int] = []
    for place, token in enumerate(tokens):
        if token.text == "{" or token.text.startswith("\\begin{"):
            opened.append(place)
        elif opened and (token.text == "}" or token.text.startswith("\\end{")):
            ends[opened.pop()] = place
    return ends


def _bare(tokens: Sequence[Token]) -> list[Token]:
    """Without spaces, braces and what only sets the class of a sign."""
    ignored = ("{", "}", "\\mathop", "\\mathbin", "\\limits", "\\nolimits")
    return [token for token in tokens if token.text not in ignored and token.text not in signs.SPACES]


def _relation(tokens: Sequence[Token]) -> tuple[Token, str | None] | None:
    """The sign and its meaning, if the tokens are one relation and nothing else."""
    match _bare(tokens[:40]):
        case [sign] if sign.text in signs.RELATIONS or sign.text in signs.OTHER_RELATIONS:
            return sign, signs.RELATIONS.get(sign.text)
        case [colon, sign] if colon.text in signs.COLONS and sign.text == "=":
            return colon, signs.DEFINES
        case [sign, colon] if colon.text in signs.COLONS and sign.text == "=":
            return sign, signs.IS_DEFINED
        case [slash, sign] if slash.text == "\\not":
            return slash, "!=" if sign.text == "=" else None
    return None


class _Scanner:
    def __init__(self, tokens: Sequence[Token], environment: str) -> None:
        self.items: list[Item] = []
        self._tokens, self._ends = tokens, _group_ends(tokens)
        self._place, self._skipped = 0, set[int]()
        self._tables = [(environment, 0)]  # Each open table, with the number of its tabs in this row.
        while self._place < len(tokens):
            self._scan()

    def _text(self, place: int) -> str:
        return self._tokens[place].text if place < len(self._tokens) else ""

    def _next(self, place: int) -> int:
        while self._text(place) == " ":
            place += 1
        return place

    def _argument(self) -> list[Token]:
        start = self._next(self._place)
        self._place = self._ends.get(start, start) + 1
        return list(
            self._tokens[start + 1 : self._place - 1]
            if start in self._ends
            else self._tokens[start : self._place]
        )

    def _skip_option(self, pattern: re.Pattern[str]) -> None:
        start = self._next(self._place)
        for end in range(start, start + 20) if self._text(start) == "[" else ():
            if self._text(end) == "]" and pattern.fullmatch(spell(self._tokens[start + 1 : end])):
                self._place = end + 1
                return

    def _add(self, kind: Kind, start: int, **more: object) -> None:
        self.items.append(Item(kind, list(self._tokens[start : self._place]), **more))  # type: ignore[arg-type]

    def _scan(self) -> None:
        start, text = self._place, self._text(self._place)
        self._place += 1
        if start in self._skipped:
            if text != "}":
                self._tables.pop()
        elif text in signs.SPACES:
            self._add("space", start, width=signs.SPACES[text])
        elif text in _LAYOUT:
            self._layout(text, start)
        elif text in signs.SIZES:  # What follows is a bracket, even if it is `<` or `.`.
            self._place = self._next(self._place) + 1
            self._add("atom", start)
        elif text in ("^", "_"):
            self._argument()
            self._add("atom", start)
        elif text in signs.TEXTS or text in signs.NAMES or text in signs.REFERENCES:
            self._place += self._text(self._place) == "*"
            self._add("text", start, inside=self._argument())
        elif not (self._scan_relation(text, start) or self._unwrap(text, start)):
            self._place = self._ends.get(start, start) + 1
            is_decimal = text == "." and self._text(start + 1).isdigit()
            kind = "implication" if text in signs.IMPLICATIONS else _PUNCTUATION.get(text, "atom")
            self._add("atom" if is_decimal else kind, start)

    def _layout(self, text: str, start: int) -> None:
        table, tabs = self._tables[-1]
        if text == "&":
            self._tables[-1] = table, tabs + 1
            is_new_column = tabs >= 2 if table in ("eqnarray", "IEEEeqnarray", "array") else tabs % 2 == 1
            self._add("column" if is_new_column else "tab", start)
        elif text in ("\\\\", "\\cr"):
            self._tables[-1] = table, 0
            self._place += self._text(self._place) == "*"
            self._skip_option(LENGTH)
            self._add("row", start)
        else:
            self._place += self._text(self._place) == "*"
            kind: Kind = "label" if text == "\\label" else "tag" if text == "\\tag" else "intertext"
            if kind == "intertext":
                self._tables[-1] = table, 0
                self._add("row", start)
            self._add(kind, start, inside=self._argument())

    def _unwrap(self, text: str, start: int) -> bool:
        """Looks into a table of rows, and into braces that hold nothing or all of the display."""
        if (end := self._ends.get(start)) is None:
            return False
        name = text.removeprefix("\\begin{").rstrip("*}")
        before = [item for item in self.items[-8:] if item.kind != "space"]
        if text == "{" and end == start + 1:
            is_unwrapped = self._text(self._next(end + 1)) not in ("^", "_") and not (
                before and before[-1].tokens[-1].text[0] in "\\}" and before[-1].kind == "atom"
            )
        elif text == "{" or name == "array":
            rest = self._tokens[end + 1 : end + 40]
            is_last = (
                not _bare([each for each in rest if each.text not in ",."]) or _bare(rest)[0].text in _LAYOUT
            )
            is_unwrapped = is_last and all(item.kind == "label" for item in before)
            is_unwrapped &= all(each.text != "\\over" for each in self._tokens[start:end])
        else:
            is_unwrapped = name in ROWS and not (
                before and before[-1].tokens[-1].text in ("\\{", "\\lbrace", ".")
            )
        if is_unwrapped:
            self._skipped.add(end)
        if is_unwrapped and text != "{":
            self._tables.append((name, 0))
            self._skip_option(re.compile("[tbc]"))
            if name in ("array", "alignedat"):
                self._argument()
        return is_unwrapped

    def _scan_relation(self, text: str, start: int) -> bool:
        mark: list[Token] = []
        if text in _STACKS:
            mark, found = self._argument(), _relation(self._argument())
        elif text in ("\\mathop", "\\underbrace", "\\overbrace"):
            found = _relation(self._argument())
        elif text == "\\buildrel":
            while self._text(self._place) not in ("\\over", ""):
                mark.append(self._tokens[self._place])
                self._place += 1
            self._place += 1
            found = _relation(self._argument())
        elif text == "{":
            self._place = start
            found = _relation(self._argument()) if self._ends.get(start, start) - start < 20 else None
        else:
            after = self._next(start + 1)
            self._place = self._ends.get(after, after) + 1
            may_pair = text in ("=", "\\not", *signs.COLONS)
            if not (found := _relation(self._tokens[start : self._place]) if may_pair else None):
                self._place, found = start + 1, _relation(self._tokens[start : start + 1])
        if found is None:
            self._place = start + 1
            return False
        if text == "\\xrightarrow":
            self._skip_option(re.compile(".*"))
            self._argument()
        while self._text(after := self._next(self._place)) in ("\\limits", "\\nolimits", "^", "_"):
            self._place = after + 1
            mark += self._argument() if self._text(after) in "^_" else []
        self._add("relation", start, sign=found[0], meaning=found[1], inside=mark)
        return True


def _bracket(item: Item) -> int:
    """1 for an opening bracket and -1 for a closing one."""
    tokens = item.tokens[1:2] if len(item.tokens) == 3 and item.tokens[0].text == "{" else item.tokens
    first, last = tokens[0].text, tokens[-1].text
    if item.kind != "atom" or (tokens[1:] and first not in signs.SIZES):
        return 0
    if first in signs.SIZES and last not in signs.OPENERS | signs.CLOSERS | {"."}:
        is_left, is_right = (
            first.endswith(("left", "l")) or last == "<",
            first.endswith(("right", "r")) or last == ">",
        )
        return is_left - is_right
    return (last in signs.OPENERS) - (last in signs.CLOSERS)


def _with_brackets_joined(items: Sequence[Item]) -> list[Item]:
    """Brackets pair across rows. One that has no partner stays a single atom, and spoils only its side."""
    ends: dict[int, int] = {}
    opened: list[int] = []
    for place, item in enumerate(items):
        if (side := _bracket(item)) > 0:
            opened.append(place)
        elif side < 0 and opened:
            ends[opened.pop()] = place
    joined: list[Item] = []
    place = 0
    while place < len(items):
        group = items[place : ends.get(place, place) + 1]
        place += len(group)
        if group[1:]:
            joined += (item for item in group if item.kind in ("label", "tag"))
            printed = (item for item in group if item.kind not in ("label", "tag", "tab", "column", "row"))
            group = [Item("atom", [token for item in printed for token in item.tokens])]
        joined += group
    return joined


def items_of(tokens: Sequence[Token], environment: str, notations: Sequence[str] = ()) -> list[Item]:
    """A text with which one of the `notations` starts is part of a formula."""
    items = _Scanner(with_angle_brackets(cleaned(tokens)), environment).items
    for item in (item for item in items if item.kind == "text" and notations):
        if any(notation.startswith(spell(item.tokens)) for notation in notations):
            item.kind = "atom"
    return _with_brackets_joined(items)
