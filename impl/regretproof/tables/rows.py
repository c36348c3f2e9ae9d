"""Divides the text of a table into rows of cells."""

import csv
import gc
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from regretproof.errors import InputError

MAX_LINES = 5_000_000
SEPARATORS = ",;\t|"
# Plain lines must be most of a table's head, so that the head has the usual width of the whole.
_HEAD_LINES, _FREE_LINES = 500, 200
_EXCEL_SEPARATOR = re.compile(r'(?i)\A"?sep=."?[^\w\n]*(?=\n)')  # a first line of its own
COMMENT = re.compile(r"#+(\s+|$)|```.*")  # or a Markdown fence, but not a spreadsheet's #N/A


class Row(NamedTuple):
    """One row that is not empty, with its cells trimmed."""

    line: int
    cells: tuple[str, ...]

    @property
    def width(self) -> int:
        """The number of cells, without the empty ones with which spreadsheets pad a row."""
        width = len(self.cells)
        while width and not self.cells[width - 1]:
            width -= 1
        return width


@contextmanager
def without_collecting() -> Iterator[None]:
    """The garbage collector would walk over the rows again and again as they are made, and find nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def split_rows(text: str, file: object) -> list[Row]:
    """The rows that are not empty, split at the commonest separator or else at white space."""
    check_text(text, file)
    text = _EXCEL_SEPARATOR.sub("", text)
    separator = _separator(text)
    if separator is None and '"' not in text:
        lines = enumerate(map(str.split, text.split("\n")), 1)
        return [Row(n, tuple(cells)) for n, cells in lines if cells]
    # Only a quotation mark that is never closed can join this last line to a cell.
    reader = csv.reader(io.StringIO(text + "\n\0"), delimiter=separator or " ", skipinitialspace=True)
    try:
        rows = [Row(reader.line_num, cells) for raw in reader if any(cells := tuple(map(str.strip, raw)))]
    except csv.Error as error:
        raise InputError(f"is not a table: {error}", file, reader.line_num) from None
    if (last := rows.pop()).cells != ("\0",):
        line = last.line - last.cells[-1].count("\n")
        raise InputError("has a quotation mark that is never closed", file, line)
    return rows if separator else [Row(row.line, tuple(filter(None, row.cells))) for row in rows]


def split_plain_body(text: str, file: object) -> tuple[list[Row], list[list[str]]] | None:
    """The first rows and the columns below them, at a fraction of the cost of making every row.

    None unless the table is long, and its lower lines all have equally many cells that need no trimming.
    """
    check_text(text, file)
    *lines, body = text.split("\n", _HEAD_LINES)
    if len(lines) < _HEAD_LINES or not (body := body.rstrip("\n")):
        return None
    head = "\n".join(lines)
    separator = _separator(_EXCEL_SEPARATOR.sub("", head)) or " "
    width, cell = lines[-1].count(separator) + 1, rf'[^\s"#`{separator}]++'
    line = rf"{cell}(?:[{separator}]{cell}){{{width - 1}}}"
    if not all(
        re.fullmatch(rf"{line}(?:\n{line})*+", part) for part in ("\n".join(lines[_FREE_LINES:]), body)
    ):
        return None
    cells = body.replace("\n", separator).split(separator)
    return split_rows(head, file), [cells[place::width] for place in range(width)]


def check_text(text: str, file: object) -> None:
    if "\0" in text:  # as in UTF-16 without a byte order mark
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError("has a null character, so it is not UTF-8 text; save it as UTF-8", file, line)
    if text.count("\n") > MAX_LINES:
        raise InputError(f"has more than the limit of {MAX_LINES:,} lines", file)


def _separator(text: str) -> str | None:
    """The sign on the most lines. A comma loses a tie, since it may be a decimal mark."""
    lines = [line.strip(" ") for line in text.lstrip().split("\n", 200)[:200]]
    lines = [line for line in lines if line.strip() and not COMMENT.match(line)]
    count, _, sign = max((sum(sign in line for line in lines), sign != ",", sign) for sign in SEPARATORS)
    # A sign on only a few lines, above rows that white space divides, is part of a title.
    below = lines[len(lines) // 2 :]
    is_prose = 2 * count <= len(lines) and all(sign not in line for line in below) and " " in "".join(below)
    return sign if count and not is_prose else None


def usual_width(rows: list[Row]) -> int:
    """The commonest width, or 0 with no rows. Later rows win a tie, since titles come first."""
    widths = Counter(row.width for row in reversed(rows[:500] + rows[500:][-500:]))
    return max(widths, key=widths.__getitem__, default=0)


def check_widths(rows: list[Row], width: int, file: object) -> None:
    """Refuses a row with fewer cells than this, or with more that are not empty."""
    for row in rows:
        if len(row.cells) != width and not row.width <= width < len(row.cells):
            cells = "1 cell" if row.width == 1 else f"{row.width} cells"
            raise InputError(f"has {cells} where the other rows have {width}", file, row.line)
