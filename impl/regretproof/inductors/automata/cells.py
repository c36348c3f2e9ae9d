"""Finds the cells of a file that hold symbols: one column of a table, or else all below the title."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from regretproof.errors import InputError
from regretproof.tables import Row, check_widths, usual_width

COLUMN_NAMES = ("symbol", "symbols", "label", "labels", "sequence", "bit", "bits", "value", "data", "y")
MAX_HEADINGS = 20
SAMPLED_ROWS = 5000  # from each end, to tell headings from data
LONGEST_WORD = 16
NARROWEST_GRID = 4  # fewer columns without a header may be a table as well as a wrapped list

_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]*([eE][+-]?[0-9]+)?)?")


class Cells(NamedTuple):
    texts: list[str]
    lines: list[int]
    are_a_column: bool


def kind(text: str) -> Literal["number", "sign", "word", "letter"]:
    if _NUMBER.fullmatch(text):
        return "number"
    return "sign" if not text[:1].isalpha() else "word" if len(text) > 1 else "letter"


def symbol_cells(rows: list[Row], declared: list[str] | None, column: str | None, file: object) -> Cells:
    start = _Headings(rows, declared, file).count(column)
    header, body = rows[start - 1] if start else None, rows[start:]
    if not body:
        raise InputError("has a header and no symbols", file, rows[-1].line)
    width = usual_width(body)
    place = _column_place(header, body, column, file)
    if place is not None:
        check_widths(body, max(width, place + 1, header.width if header else 0), file)
        return Cells([row.cells[place] for row in body], [row.line for row in body], True)
    if width < NARROWEST_GRID and not _is_ragged(body):
        check_widths(body, width, file)
        if width > 1 and len(body) > 1 and declared is None:
            cause = f"has {width} columns; choose one with --column, or give --alphabet to read row by row"
            raise InputError(cause, file, body[0].line)
    texts = [cell for row in body for cell in row.cells[: row.width]]
    lines = [row.line for row in body for _ in range(row.width)]
    return Cells(texts, lines, False)


def _is_ragged(rows: list[Row]) -> bool:
    """Whether these are lines of running text: no width is the rule, and some are wide."""
    widths = Counter(row.width for row in rows[:SAMPLED_ROWS])
    return 2 * max(widths.values()) <= widths.total() and max(widths) >= NARROWEST_GRID


def _column_place(header: Row | None, body: list[Row], column: str | None, file: object) -> int | None:
    """None if the rows are no table with a header, and no column is asked for."""
    names = [name.casefold() for name in header.cells[: header.width]] if header else []
    if column is not None:
        numbers = [str(number + 1) for number in range(min(usual_width(body), 10_000))]
        for choices in (names, numbers):
            if column.casefold() in choices:
                return choices.index(column.casefold())
        raise InputError(
            f"has no column {column!r}; give a name from its header, or 1 to {len(numbers)}", file
        )
    widths = usual_width(body), len(body[0].cells), len(body[-1].cells)
    if not header or len(names) < 2 or len(names) not in widths:
        return None
    for name in COLUMN_NAMES:
        if name in names and len(body) > 1:  # one row may be a list under a title
            return names.index(name)
    listed = ", ".join(map(repr, header.cells[: header.width]))
    raise InputError(f"has the columns {listed:.200}; choose one with --column", file, header.line)


class _Headings:
    """Tells the title and the header from the symbols below them."""

    def __init__(self, rows: list[Row], declared: list[str] | None, file: object) -> None:
        self.rows = rows[:SAMPLED_ROWS] + rows[SAMPLED_ROWS:][-SAMPLED_ROWS:]
        self.declared, self.file = declared, file
        self.uses = Counter(cell for row in self.rows for cell in row.cells if cell)

    def count(self, column: str | None) -> int:
        """The number of rows above the data."""
        wanted = COLUMN_NAMES if column is None or column.isdigit() else (column.casefold(),)
        start = 0
        for place, row in enumerate(self.rows[:MAX_HEADINGS]):
            if self._is_header(place, wanted):
                if row.width > 1:
                    return place + 1
                start = place + 1
        while start < min(MAX_HEADINGS, len(self.rows) - 1) and self._is_heading(start):
            start += 1
        if not start and not self.declared and self._may_name_words():
            name = self.rows[0].cells[0][:40]
            cause = f"{name!r} may be a header or a symbol; pass --column {name!r}, or list all in --alphabet"
            raise InputError(cause, self.file, self.rows[0].line)
        return start

    def _is_header(self, place: int, wanted: tuple[str, ...]) -> bool:
        """Whether the row has a wanted name, above a table as wide or alone above any data."""
        row, below = self.rows[place], self.rows[place + 1 :]
        names = [cell for cell in row.cells if cell.casefold() in wanted and self.uses[cell] == 1]
        if not names or set(names) & set(self.declared or ()):
            return False
        if row.width > 1:
            return len(row.cells) == len(below[0].cells) if below else row.width < NARROWEST_GRID
        # A lone letter such as y is a symbol, and so is a word in the middle of others that recur.
        above = [cell for other in self.rows[:place] for cell in other.cells]
        return (len(names[0]) > 1 or wanted != COLUMN_NAMES) and all(self.uses[cell] < 2 for cell in above)

    def _is_heading(self, place: int) -> bool:
        """Whether the row is prose, and the data, judged by its later half, is something else."""
        row, later = self.rows[place], self.rows[max(place + 1, len(self.rows) // 2) :]
        text, cells = " ".join(row.cells).strip(), row.cells[: row.width]
        if not _is_prose(text) or kind(cells[0]) == "number":
            return False
        is_like_data = any(self.uses[cell] > 1 or kind(cell) == "number" for cell in cells)
        if is_like_data and len(row.cells) == len(later[-1].cells):
            return False
        if "number" in map(kind, later[-1].cells):
            return True
        data = self.declared or [cell for other in later for cell in other.cells if cell]
        is_foreign = len(set(text) - set("".join(data)) - {" "}) > 2
        if all(len(cell) == 1 for cell in data) or (not self.declared and is_string(max(data, key=len))):
            is_alone = not self.declared and len(self.rows) == place + 2 and len("".join(data)) == 1
            return is_foreign and not is_alone and any(len(cell) > 1 for cell in cells)
        if self.declared:
            return not set(cells) & set(self.declared)
        if " " not in text or not is_foreign or any(self.uses[cell] > 1 for cell in cells):
            return False
        if row.width > 1 and usual_width(later) not in (1, row.width):
            cause = "may be a title or symbols; start a title with #, or list the symbols with --alphabet"
            raise InputError(f"{text!r:.40} {cause}", self.file, row.line)
        return True

    def _may_name_words(self) -> bool:
        """Whether a word that never returns stands above a column of words that do."""
        first, last = self.rows[0], self.rows[-1].cells[0]
        repeats = self.uses[last] > 1 and kind(last) == "word" and not is_string(last)
        return repeats and first.width == 1 and self.uses[first.cells[0]] == 1


def is_string(cell: str) -> bool:
    """Whether it is too long for its few characters to be a word, as a line of DNA is."""
    return len(cell) > LONGEST_WORD and len(cell) >= 3 * len(set(cell)) and " " not in cell


def _is_prose(text: str) -> bool:
    is_one_run = len(text) > LONGEST_WORD and text.isalnum()
    return 2 * sum(map(str.isalpha, text)) > sum(map(str.isdigit, text)) and not is_one_run
