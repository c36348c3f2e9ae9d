"""Cuts a display into rows, and each row into runs of mathematics, each with the text that trails it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from regretproof.latex.displays import signs
from regretproof.latex.displays.items import Item
from regretproof.latex.displays.prose import Prose, prose_of, starts_prose
from regretproof.latex.tokens import Token

# What sets a run off from the one before. `list` is "and" or a comma with \qquad; `comma` has less space.
Break = Literal["row", "column", "list", "comma", "space"]
_PRINTED = ("atom", "relation", "text", "forall", "implication", "comma", "stop")
_END_OF_PROOF = ("\\square", "\\blacksquare", "\\Box")
_NUMBER = re.compile(r"\((\d[\d.]*|(\*|\\ast|\\star|\\dagger)+)\)")
_OPERATORS = ("+", "-", "\\cdot", "\\times", "/", "−")


@dataclass
class Run:
    after: Break
    column: int
    items: list[Item] = field(default_factory=list)
    trailer: list[Item] = field(default_factory=list)
    is_closed: bool = False  # By a comma or a full stop.
    is_left_of_tab: bool = True
    is_indented: bool = False
    has_column_of_text: bool = False  # Whether its trailer stands in a column of its own.

    @property
    def has_relation(self) -> bool:
        return any(item.kind == "relation" for item in self.items)

    @property
    def is_dots(self) -> bool:
        return len(self.items) == 1 and self.items[0].tokens[0].text in (
            "\\vdots",
            "\\cdots",
            "\\ldots",
            "\\dots",
        )

    @property
    def tokens(self) -> list[Token]:
        return [token for item in self.items for token in item.tokens]


@dataclass
class Row:
    runs: list[Run]
    labels: list[str]
    tags: list[Prose]
    intertext: list[Prose]  # What stands above it.


def is_operator(item: Item) -> bool:
    return printed_sign(item) in _OPERATORS


def printed_sign(item: Item) -> str:
    """The only sign in the item that prints, as the + of `{+}`; else ""."""
    texts = [token.text for token in item.tokens[:6] if token.text not in ("{", "}", " ")]
    return texts[0] if len(texts) == 1 and item.kind == "atom" else ""


def is_bracketed_condition(item: Item) -> bool:
    return item.tokens[0].text == "(" and any(each.text in signs.RELATIONS for each in item.tokens)


def _is_number(item: Item) -> bool:
    """Whether it looks like an equation's number that was set by hand, as `(2)` or `(*)`."""
    texts = (token.text for token in item.tokens[:12] if token.text not in signs.SIZES and token.text != " ")
    return bool(_NUMBER.fullmatch("".join(texts)))


def _is_blank(item: Item) -> bool:
    """As `\\left.`, which opens the row after a break inside brackets."""
    texts = [token.text for token in item.tokens[:4] if token.text != " "]
    return texts == ["{", "}"] or (len(texts) == 2 and texts[0] in signs.SIZES and texts[1] == ".")


class _Cutter:
    def __init__(self, items: Sequence[Item]) -> None:
        self.runs = [Run("row", 0)]
        self._between: list[Item] = []  # Spaces, tabs and punctuation since the last thing that was printed.
        last = max((place for place, item in enumerate(items) if item.kind in _PRINTED), default=0)
        for place, item in enumerate(items):
            is_full_stop = item.kind == "text" and "".join(each.text for each in item.inside).strip() in ".,;"
            if is_full_stop:
                has_mark = any(each.text != " " for each in item.inside)
                self._between.append(Item("stop" if has_mark else "space", item.inside, width=1))
            elif item.kind in ("space", "tab", "column", "comma", "stop") or self._ends_prefix(item):
                self._between.append(item)
            elif printed_sign(item) in _END_OF_PROOF and self._break() and place == last:
                continue
            elif place == last and self._may_be_number(item):
                if not self._break():  # It may still be a factor.
                    self._start("space").items.append(item)
            elif not (_is_blank(item) and (self._between or not self.runs[-1].items)):
                self._place(item, items[place + 1 : place + 20])
                self._between = []
        self.runs[-1].is_closed = any(item.kind in ("comma", "stop") for item in self._between)

    def _may_be_number(self, item: Item) -> bool:
        run, is_apart = self.runs[-1], any(each.width or each.kind != "space" for each in self._between)
        return (
            is_apart and run.has_relation and not run.trailer and self._is_complete(run) and _is_number(item)
        )

    def _ends_prefix(self, item: Item) -> bool:
        """The colon of `\\forall x: ...`."""
        if printed_sign(item) in signs.COLONS and self.runs[-1].trailer and not self.runs[-1].items:
            item.kind = "column"
        return item.kind == "column"

    def _break(self) -> Break | None:
        kinds = [item.kind for item in self._between]
        width = sum(item.width for item in self._between)
        if "column" in kinds:
            return "column"
        if "comma" in kinds or "stop" in kinds:
            is_wide = width >= signs.QUAD or "tab" in kinds
            return "list" if width >= signs.QQUAD else "comma" if is_wide else None
        return "space" if width >= signs.QUAD else None

    def _start(self, after: Break) -> Run:
        last = self.runs[-1]
        last.is_closed = any(item.kind in ("comma", "stop") for item in self._between)
        columns = sum(item.kind == "column" and item.tokens[0].text == "&" for item in self._between)
        self.runs.append(Run(after, last.column + columns))
        return self.runs[-1]

    def _place(self, item: Item, ahead: Sequence[Item]) -> None:
        run, gap = self.runs[-1], self._break()
        is_set_off = gap is not None or any(each.kind == "comma" for each in self._between)
        if gap is None and is_set_off and not run.trailer and _starts_range(ahead) and run.has_relation:
            gap = "comma"
        is_prose = starts_prose(item, is_set_off) and (
            bool(run.items or run.trailer) or not _is_left_side(item, ahead)
        )
        if is_prose and prose_of(item.tokens).words.lower() == "and" and (gap or not run.trailer):
            self._start("list")
        elif not run.items and not run.trailer:
            run.column += sum(each.kind == "column" for each in self._between)
            run.is_left_of_tab = [each.kind for each in self._between if each.kind in ("tab", "column")][
                -1:
            ] != ["tab"]
            run.is_indented = any(each.width >= signs.QUAD for each in self._between)
            (run.trailer if is_prose else run.items).append(item)
        elif run.trailer:
            self._after_text(item, gap, is_prose)
        elif is_prose or (
            item.kind == "text" and gap and self._is_complete(run) and _stands_alone(item, ahead)
        ):
            run.trailer.append(item)
            run.has_column_of_text = gap == "column"
        elif gap in ("list", "comma") or (gap and self._is_complete(run) and self._starts_anew(item, gap)):
            self._start(gap).items.append(item)
        else:
            run.items += [*(each for each in self._between if each.kind not in ("tab", "column")), item]

    def _after_text(self, item: Item, gap: Break | None, is_prose: bool) -> None:
        run = self.runs[-1]
        ends_in_word = run.trailer[-1].kind in ("text", "forall")
        is_reason = is_prose and gap and prose_of(item.tokens).is_reason
        is_after_prefix = gap == "space" and not run.items and not ends_in_word and item.kind != "relation"
        if (
            is_reason
            or (gap in ("list", "comma", "column") and not ends_in_word)
            or (is_after_prefix and not is_prose)
        ):
            run = self._start(gap or "space")
            (run.trailer if is_prose else run.items).append(item)
        elif item.kind == "relation" and _is_plain_reason(run.trailer):
            self._start("space").items.append(item)
        else:
            run.trailer += [*(each for each in self._between if each.kind not in ("tab", "column")), item]

    @staticmethod
    def _is_complete(run: Run) -> bool:
        return run.items[-1].kind != "relation" and not is_operator(run.items[-1])

    @staticmethod
    def _starts_anew(item: Item, gap: Break) -> bool:
        return gap == "column" or not (item.kind == "relation" or is_operator(item))


def _tokens(items: Sequence[Item]) -> list[Token]:
    return [token for item in items for token in item.tokens]


def _starts_range(ahead: Sequence[Item]) -> bool:
    """Whether what follows a letter makes it `i = 1, \\dots, n` or `i \\in [n]`."""
    texts = [item.tokens[0].text for item in ahead if item.kind != "space"]
    return texts[:1] == ["\\in"] or (texts[:3:2] == ["=", ","] and any("dots" in text for text in texts))


def _is_plain_reason(trailer: Sequence[Item]) -> bool:
    """Whether it is a few words with no formula, so that a relation after it belongs to the chain."""
    return len(trailer) < 10 and (prose := prose_of(_tokens(trailer))).is_reason and not prose.formulas


def _is_left_side(item: Item, ahead: Sequence[Item]) -> bool:
    """Whether it is a phrase that names a quantity, as in `\\text{total loss} = ...`."""
    following = [each for each in ahead if each.kind not in ("space", "tab")]
    if item.kind != "text" or not following or following[0].kind != "relation":
        return False
    prose = prose_of(item.tokens)
    return not (prose.is_reason or prose.may_restrict or prose.formulas or prose.words.lower() == "and")


def _stands_alone(item: Item, ahead: Sequence[Item]) -> bool:
    """Whether a word that is set off is text, and not the name that starts another chain."""
    following = [each for each in ahead if each.kind not in ("space", "tab")]
    is_used = following and (following[0].kind == "relation" or following[0].tokens[0].text in "_^(")
    return item.tokens[0].text in signs.TEXTS and not is_used


def trailing_prose(run: Run) -> Prose | None:
    return prose_of(_tokens(run.trailer)) if run.trailer else None


def _end_leading_condition(row: Sequence[Item]) -> None:
    """In `\\forall x \\in K, f(x) \\ge 0`, the only sign of where the claim starts is the last comma."""
    kinds = [item.kind for item in row if item.kind not in ("space", "tab", "label")]
    has_break = sum(item.width for item in row) >= signs.QUAD or any(
        printed_sign(each) in signs.COLONS for each in row
    )
    if kinds[:1] == ["forall"] and not has_break and "column" not in kinds:
        last_sign = max((place for place, item in enumerate(row) if item.meaning), default=0)
        commas = [place for place, item in enumerate(row[:last_sign]) if item.kind == "comma"]
        if commas and sum(item.kind == "relation" for item in row[: commas[-1]]) <= 1:
            row[commas[-1]].kind = "column"


def rows_of(items: Sequence[Item]) -> Iterator[Row]:
    row: list[Item] = []
    _end_leading_condition(list(takewhile(lambda item: item.kind != "row", items)))
    for item in [*items, Item("row", [])]:
        if item.kind != "row":
            row.append(item)
            continue
        runs = _Cutter([each for each in row if each.kind not in ("label", "tag", "intertext")]).runs
        yield Row(
            [run for run in runs if run.items or run.trailer],
            ["".join(token.text for token in each.inside).strip() for each in row if each.kind == "label"],
            [prose_of(each.inside, True) for each in row if each.kind == "tag"],
            [prose_of(each.inside, True) for each in row if each.kind == "intertext"],
        )
        row = []
