"""Reads users' tables."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection
from typing import NamedTuple

from regretproof.errors import InputError

MAX_TABLE_LINES = 5_000_000
SEPARATORS = ",;\t|"
_COMMENT = re.compile(r"#+(\s+|$)|```.*")  # or a Markdown fence, but not a spreadsheet's #N/A
_LETTER = re.compile(r"[^\W\d]_?\d*")


class Row(NamedTuple):
    """One non-empty row of a table, with its cells trimmed."""

    line: int
    cells: tuple[str, ...]

    @property
    def width(self) -> int:
        """The number of cells, without the empty ones with which spreadsheets pad a row."""
        width = len(self.cells)
        while width and not self.cells[width - 1]:
            width -= 1
        return width


def split_rows(text: str, file: object) -> list[Row]:
    """The non-empty rows of a table, split at its commonest separator or else at white space."""
    if "\0" in text:  # as in UTF-16 without a byte order mark
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError("has a null character, so it is not UTF-8 text; save it as UTF-8", file, line)
    if text.count("\n") > MAX_TABLE_LINES:
        raise InputError(f"has more than the limit of {MAX_TABLE_LINES:,} lines", file)
    # Excel names its separator in a first line of its own.
    text = re.sub(r'(?i)\A"?sep=."?[^\w\n]*(?=\n)', "", text)
    separator = _separator(text)
    if separator is None and '"' not in text:
        lines = enumerate(map(str.split, text.split("\n")), 1)
        return [Row(n, tuple(cells)) for n, cells in lines if cells]
    reader = csv.reader(io.StringIO(text), delimiter=separator or " ", skipinitialspace=True)
    try:
        rows = [Row(reader.line_num, cells) for raw in reader if any(cells := tuple(map(str.strip, raw)))]
    except csv.Error as error:
        raise InputError(f"is not a table: {error}", file, reader.line_num) from None
    return rows if separator else [Row(row.line, tuple(filter(None, row.cells))) for row in rows]


def _separator(text: str) -> str | None:
    """The sign on the most lines. A comma loses a tie, since it may be a decimal mark."""
    lines = [line.strip(" ") for line in text.lstrip().split("\n", 200)[:200] if line.strip()]
    count, _, sign = max((sum(sign in line for line in lines), sign != ",", sign) for sign in SEPARATORS)
    # A sign on only a few lines, above rows that white space divides, is part of a title.
    below = lines[len(lines) // 2 :]
    is_prose = 2 * count <= len(lines) and all(sign not in line for line in below) and " " in "".join(below)
    return sign if count and not is_prose else None


def split_header(
    rows: list[Row], is_data: Callable[[Row], bool], known: Collection[str]
) -> tuple[Row | None, list[Row]]:
    """The last row above the first that `is_data`, and the rows from there on. Titles and comments go.

    With no other row above the data, a comment with a name for each column is the header, as numpy writes it.
    Where only spaces divide it, it may be prose, so each name must be `known` or a letter such as x or x1.
    """
    body = [row for row in rows if not _COMMENT.match(row.cells[0])]
    start = next((place for place, row in enumerate(body) if is_data(row)), len(body))
    if start or not body or body[0] is rows[0]:
        return body[start - 1] if start else None, body[start:]
    line, (first, *others) = rows[rows.index(body[0]) - 1]
    if name := _COMMENT.sub("", first, count=1):
        header = Row(line, (name, *others))
    elif all(word.casefold() in known or _LETTER.fullmatch(word) for word in others):
        header = Row(line, tuple(others))
    else:
        return None, body
    return header if body[0].width <= header.width <= len(body[0].cells) else None, body


def usual_width(rows: list[Row]) -> int:
    """The commonest width, or 0 with no rows. Later rows win a tie, since titles come first."""
    widths = Counter(row.width for row in reversed(rows[:500] + rows[500:][-500:]))
    return max(widths, key=widths.__getitem__, default=0)


def check_widths(rows: list[Row], width: int, file: object) -> None:
    """Refuses a row with fewer cells than this, or with more that are not empty."""
    for row in rows:
        if len(row.cells) != width and not row.width <= width < len(row.cells):
            raise InputError(f"has {row.width} cells where the other rows have {width}", file, row.line)
