"""The one reader of users' tables: their rows, their header, their numbers and their label."""

import csv
import gc
import io
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from itertools import chain, pairwise
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regretproof.errors import InputError
from regretproof.files import MAX_DATA_BYTES, read_text

MAX_LINES = 5_000_000
SEPARATORS = ",;\t|"
# A heading of an earlier group outranks those of a later one.
LABEL_HEADINGS: tuple[tuple[str, ...], ...] = (
    ("label",),
    ("labels", "target", "outcome", "truth", "y_true", "class", "output"),
    ("y",),
)
_LABEL_NAMES = set(chain(*LABEL_HEADINGS))
INDEX_HEADINGS = ("", "id", "index", "row", "unnamed: 0")
_COUNTER_HEADINGS = ("round", "t", "step", "time")
_REMARK_HEADINGS = ("name", "note", "notes", "comment", "comments", "remark", "remarks", "description")
_TOTALS = ("total", "totals", "sum", "mean", "average")
_TRUTHS = {"true": "1", "false": "0", "yes": "1", "no": "0"}
_MISSING = ("", "?", "nan", "na", "n/a", "#n/a", "null", "none")
_ROWS_ABOVE_DATA = 100
_COMMENT = re.compile(r"#+(\s+|$)|```.*")  # or a Markdown fence, but not a spreadsheet's #N/A
_LETTER = re.compile(r"[^\W\d]_?\d*")
_NAMES_ALONE = re.compile(r"[^\W\d]\w*([,;\t|][^\W\d]\w*)+")  # a header that does not fit the rows
_DATE_OR_TIME = re.compile(r"\d[-/. ]\w+[-/. ]\d|\d:\d\d")
_MAY_BE_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,.'\xa0\u202f])\d{3}(\1\d{3})*(?!\1)[.,]\d+")  # as in 1,250.5

Column = int | str  # A heading, or a place counted from 1.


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


@dataclass
class Table:
    """Columns of cells, which methods name by their place from 0. `left_out` says what was not read."""

    file: object
    columns: list[tuple[str, ...]]
    lines: Sequence[int]  # Where each row is in the file.
    headings: tuple[str, ...] = ()
    header_line: int | None = None  # Also set where a comment may be a header.
    left_out: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """The headings in lower case."""
        return [heading.casefold() for heading in self.headings]

    @property
    def has_names(self) -> bool:
        """False also where the headings are the numbers that pandas gives to columns."""
        return bool(self.headings) and self.header_line is not None

    def title(self, place: int) -> str:
        """What to call the column in a message."""
        heading = self.headings[place] if self.headings else ""
        return f"column {heading[:40]!r}" if heading else f"column {place + 1}"

    def find(self, column: Column) -> int:
        """The column with this heading, in any letter case, or else with this number."""
        name = str(column).strip()
        places = _places(self.headings, [name]) or _places(self.names, [name.casefold()])
        if len(places) > 1:
            raise InputError(f"has more than one column named {name!r}", self.file, self.header_line)
        if places and isinstance(column, str):
            return places[0]
        if name.isdecimal() and len(name) < 10 and 1 <= int(name) <= len(self.columns):
            return int(name) - 1
        cause = f"has no column named {name!r}; its columns are {self._listed()}"
        raise InputError(cause, self.file, self.header_line)

    def label(
        self,
        chosen: Column | None,
        could_be_labels: Callable[[Collection[str]], bool],
        *,
        inputs: Collection[int] = (),
        headings: Sequence[Collection[str]] = LABEL_HEADINGS,
    ) -> int:
        """The label's column: the chosen one, or the one whose heading says so, or the last.

        Below other headings, the last column is the label only if no other one could be.
        """
        if chosen is not None:
            return self.find(chosen)
        places = [place for place in range(len(self.columns)) if not self.numbers_rows(place)]
        last = len(self.columns) - 1
        # Between other columns, y may be a coordinate.
        ys = [p for p in _places(self.names, ["y"]) if p in places[:1] + places[-1:] and p not in inputs]
        for group in headings:
            named = [p for p in _places(self.names, group) if p not in inputs and self.names[p] != "y"]
            if "y" in group:
                named += ys
            elif named and "label" not in group:  # An output may be a prediction of y.
                named += [p for p in ys if could_be_labels(set(self.columns[p]))]
            if len(named) == 1:
                return named[0]
            if named:
                break
        else:
            if self.header_line is None:
                return last
            possible = [place for place in places if could_be_labels(set(self.columns[place]))]
            if possible == [last] and last not in inputs:
                return last
        cause = f"it is not certain which column holds the labels; pass --label with one of {self._listed()}"
        raise InputError(cause, self.file, self.header_line)

    def numbers_rows(self, place: int) -> bool:
        """Whether the column is an index or a counter, by its heading and by its values."""
        name = self.names[place] if self.headings and len(self.columns) > 1 else None
        cells = self.columns[place]
        if name in INDEX_HEADINGS and (name or place == 0):
            are_bits = len(cells) > 2 and set(cells) <= {"0", "1"}
            return not are_bits and not any(value % 1 > 0 for value in map(number, cells))
        if name in _COUNTER_HEADINGS and (place == 0 or len(cells) > 2):
            return cells[0].isdecimal() and all(b - a == 1 for a, b in pairwise(map(number, cells)))
        return False

    def inputs(
        self, taken: Collection[int], could_be_inputs: Callable[[Collection[str]], bool] = lambda cells: True
    ) -> list[int]:
        """The other columns that hold data. Row numbers, times and remarks are left out."""
        kept = []
        for place in range(len(self.columns)):
            if place in taken:
                continue
            if self.numbers_rows(place) or (
                self._is_clock(place) and not could_be_inputs(self.columns[place])
            ):
                self.leave_out([place], "which numbers the rows")
            elif self.headings and self._holds_remarks(place):
                self.leave_out([place], "which holds no numbers")
            else:
                kept.append(place)
        return kept

    def leave_out(self, places: Iterable[int], reason: str) -> None:
        for place in places:
            cells = self.columns[place]
            if cells[-1].casefold().rstrip(":") in _TOTALS and cells.count(cells[-1]) == 1:
                cause = f"the row {cells[-1]!r} seems to sum up the others; delete it, or start it with #"
                raise InputError(cause, self.file, self.lines[-1])
            self.left_out.append(f"{self.title(place)}, {reason}")

    def numbers(self, places: Sequence[int]) -> NDArray[np.float64]:
        """One row of finite numbers for each row of the table."""
        cells = list(chain.from_iterable(self.columns[place] for place in places))
        try:
            values, unclear = np.fromiter(map(float, cells), float, len(cells)), set()
        except ValueError:
            distinct = set(cells)
            unclear = _may_be_thousands(distinct)
            read = {cell: math.nan if cell in unclear else number(cell) for cell in distinct}
            values = np.fromiter(map(read.__getitem__, cells), float, len(cells))
        values = np.ascontiguousarray(values.reshape(len(places), len(self.lines)).T)
        for row, column in np.argwhere(~np.isfinite(values))[:1]:
            cell = self.columns[places[column]][row]
            cause = f"must be a finite number, not {cell[:40]!r}"
            if cell in unclear:
                cause = f"has {cell}, which could be read in two ways; use a decimal point and no grouping"
            raise InputError(f"{self.title(places[column])} {cause}", self.file, self.lines[row])
        return values

    def _listed(self) -> str:
        count = len(self.columns)
        return f"{', '.join(map(repr, self.headings)):.200}" if self.headings else f"1 to {count}"

    def _is_clock(self, place: int) -> bool:
        is_named = bool(self.headings) and self.names[place] in _COUNTER_HEADINGS
        return is_named and all(a < b for a, b in pairwise(map(number, self.columns[place])))

    def _holds_remarks(self, place: int) -> bool:
        """Dates or words. A cell such as tensor(0.5) or #VALUE! is a spoilt number, and no remark."""
        cells = self.columns[place]
        if self.names[place] in _REMARK_HEADINGS and not all(map(_is_value, cells)):
            return True
        if any(map(_is_value, filter(_is_given, cells))):
            return False
        words = set(filter(_is_given, cells))
        if not words or any(re.search(r"\d|^#", word) and not _DATE_OR_TIME.search(word) for word in words):
            return False
        if len(words) == 2 and not any(map(_DATE_OR_TIME.search, words)):
            first, second = sorted(words)
            cause = (
                f"holds only {first[:20]!r} and {second[:20]!r}; write them as numbers, or delete the column"
            )
            raise InputError(f"{self.title(place)} {cause}", self.file, self.header_line)
        return True


def decimal(cell: str) -> Decimal:
    """Exactly the number that was typed, as in 0.9, 0,9, 90% or TRUE. It is NaN for any other text."""
    text = _TRUTHS.get(cell.casefold(), cell).replace("−", "-")
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    text = text.replace(",", ".")
    try:
        value = Decimal(text[:-1].rstrip() + "e-2" if text.endswith("%") else text)
    except InvalidOperation:
        return Decimal("NaN")
    return Decimal("NaN") if value.is_nan() else value


def number(cell: str) -> float:
    """The float that is nearest to `decimal(cell)`."""
    try:
        return float(cell)
    except ValueError:
        return float(decimal(cell))


def _may_be_thousands(cells: set[str]) -> set[str]:
    """The cells such as 1,500 whose mark may group digits, to judge by the marks in the other cells."""
    doubtful = set(filter(_MAY_BE_THOUSANDS.fullmatch, cells))
    has_comma, has_point = (any(mark in cell for cell in cells - doubtful) for mark in ",.")
    if has_comma and not has_point:
        return {cell for cell in doubtful if "." in cell}
    return {cell for cell in doubtful if "," in cell or has_comma}


def _places(names: Sequence[str], wanted: Collection[str]) -> list[int]:
    return [place for place, name in enumerate(names) if name in wanted]


def _is_given(cell: str) -> bool:
    return cell.casefold() not in _MISSING


def _is_value(cell: str) -> bool:
    """Whether this is a number, or stands for a missing one."""
    return not math.isnan(number(cell)) or (bool(cell) and not _is_given(cell))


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


@without_collecting()
def read_table(
    path: str | Path,
    known: Iterable[Column | None] = (),
    *,
    max_bytes: int = MAX_DATA_BYTES,
) -> Table:
    """`known` are headings that the caller looks for. They help to tell the header from a title."""
    return as_table(split_rows(read_text(path, max_bytes), path), path, known)


def split_rows(text: str, file: object) -> list[Row]:
    """The rows that are not empty, split at the commonest separator or else at white space."""
    check_text(text, file)
    # Excel names its separator in a first line of its own.
    text = re.sub(r'(?i)\A"?sep=."?[^\w\n]*(?=\n)', "", text)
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


def check_text(text: str, file: object) -> None:
    if "\0" in text:  # as in UTF-16 without a byte order mark
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError("has a null character, so it is not UTF-8 text; save it as UTF-8", file, line)
    if text.count("\n") > MAX_LINES:
        raise InputError(f"has more than the limit of {MAX_LINES:,} lines", file)


def _separator(text: str) -> str | None:
    """The sign on the most lines. A comma loses a tie, since it may be a decimal mark."""
    lines = [line.strip(" ") for line in text.lstrip().split("\n", 200)[:200]]
    lines = [line for line in lines if line.strip() and not _COMMENT.match(line)]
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


def as_table(rows: list[Row], file: object, known: Iterable[Column | None] = ()) -> Table:
    """The data in these rows, without titles and comments, and its header if it has one."""
    wanted = {name.casefold() for name in known if isinstance(name, str) and not name.isdecimal()}
    wanted |= _LABEL_NAMES
    body = [row for row in rows if row.cells[0][:1] not in ("#", "`") or not _COMMENT.match(row.cells[0])]
    header, start = _find_header(body, wanted, file)
    data, notes = body[start:], [*_notes_on(body[:start], header)]
    if not data:
        raise InputError("has no rows of data", file)
    # A last column may be mostly empty, as that of labels to be predicted is.
    width, header_line = max(data[0].width, usual_width(data[::-1])), header.line if header else None
    if not header and (above := [row for row in rows[:_ROWS_ABOVE_DATA] if row.line < data[0].line]):
        header = _header_in_comment(above[-1], width, wanted) or _short_header(above[-1], wanted)
        header_line = above[-1].line if header or _may_place_label(above[-1], width, wanted) else None
    headings = tuple(cell.lstrip("#").strip() for cell in header.cells) if header else ()
    if header:
        if len(headings) == width - 1 and _are_row_names([row.cells[0] for row in data]):
            headings = ("", *headings)  # as R writes them
        if len(headings) < width:
            raise InputError(f"has {header.width} headings above rows of {width} cells", file, header.line)
        width = max(width, header.width)
    elif len(data[0].cells) != len(data[-1].cells):
        width = usual_width(data[::-1])
    check_widths(data, width, file)
    lines, cells = [*map(itemgetter(0), data)], [*map(itemgetter(1), data)]
    columns = [tuple(map(itemgetter(place), cells)) for place in range(width)]
    used = [place for place in range(width) if any(columns[place]) or any(headings[place : place + 1])]
    if not header:  # Only margins may be empty.
        used = list(range(used[0], used[-1] + 1))
    headings = tuple(headings[place] for place in used) if header else ()
    if header and _count_from_0([heading for heading in headings if heading]):
        header_line = None  # pandas's numbers say nothing of the label.
    return Table(file, [columns[p] for p in used], lines, headings, header_line, notes)


def _notes_on(above: list[Row], header: Row | None) -> Iterator[str]:
    """A title in words is plainly no data, and nor is a Markdown table's rule. Any other row may be."""
    for row in above:
        text = "".join(row.cells)
        if header and row.line > header.line and text.strip("-:="):
            yield f"line {row.line}, below the header"
        elif row is not header and len(re.findall(r"\d", text)) >= max(
            1, 2 * len(re.findall(r"[^\W\d]", text))
        ):
            yield f"line {row.line}, as a title"


def _find_header(rows: list[Row], wanted: set[str], file: object) -> tuple[Row | None, int]:
    """The header, if there is one, and the number of rows above the data."""
    top, width = rows[:_ROWS_ABOVE_DATA], usual_width(rows)
    values = [[_is_value(cell) for cell in row.cells if cell] for row in top]
    is_full = [row.width >= width for row in top]
    is_data = [all(each) or (any(each) and full) for each, full in zip(values, is_full, strict=True)]
    end = next((n for n in range(len(top)) if all(values[n]) and is_full[n]), len(top))
    if end < len(top) and _numbers_columns(top[end:], file):
        return top[end], end + 1
    # A title may mention a heading too, so the fullest row with the most of them is taken.
    ranks = {n: (is_full[n], _known_headings(top[n:], wanted)) for n in range(end)}
    named = [n for n in ranks if ranks[n][1] and _fits_above(top[n], top[min(end, len(top) - 1)], width)]
    if named:
        first = max(named, key=ranks.__getitem__) + 1
        # In a table of words, nothing but the header shows where the data starts.
        has_numbers = 2 * is_data[first:].count(True) >= max(1, len(top) - first - 1)
        return top[first - 1], is_data.index(True, first) if has_numbers else first
    if not any(is_data):
        return None, is_full.index(True) if top else 0
    start = is_data.index(True)
    if full := [row for row in top[:start] if width <= row.width <= len(top[start].cells)]:
        # Headings differ from one another, where units often do not.
        return max(reversed(full), key=lambda row: len(set(row.cells[: row.width]))), start
    is_from_r = len(top) - start > 2 and _count_from_0(["0", *(row.cells[0] for row in top[start:])])
    return top[start - 1] if start and is_from_r and len(
        top[start - 1].cells
    ) == width - 1 > 1 else None, start


def _fits_above(header: Row, row: Row, width: int) -> bool:
    """R gives no heading to its row names, and a row may lack its last cell."""
    return min(2, width) <= len(header.cells) and width - 1 <= header.width <= len(row.cells) + 1


def _known_headings(rows: list[Row], wanted: set[str]) -> int:
    """How many the first row has. A word such as y that recurs in its column is a value."""
    first, *below = rows
    others = [row for row in below if row.cells != first.cells or len(row.cells) == 1]
    places = _places([cell.casefold().lstrip("#") for cell in first.cells], wanted)
    return len([p for p in places if all(row.cells[p : p + 1] != first.cells[p : p + 1] for row in others)])


def _count_from_0(cells: Sequence[str]) -> bool:
    return all(cell == str(place) for place, cell in enumerate(cells))


def _numbers_columns(rows: list[Row], file: object) -> bool:
    """Whether the first row is 0, 1, 2 and so on, as pandas heads columns that have no names."""
    first, below = rows[0].cells[: rows[0].width], rows[1:]
    if first[0] == "" and _count_from_0(first[1:]):
        return len({row.cells[0] for row in below} - {""}) == len(below) > 0
    if not _count_from_0(first):
        return False
    # What writes a whole number as 1.0 would not have written this row as data.
    writes_points = any(cell.endswith(".0") for row in below for cell in row.cells)
    if writes_points and all("." in row.cells[0] for row in below):
        return True
    if len(first) > 2 and any("." in cell for row in below[:1] for cell in row.cells):
        cause = "this row may be a header or data; name the columns, or write 0.0 for 0"
        raise InputError(cause, file, rows[0].line)
    return False


def _header_in_comment(row: Row, width: int, wanted: set[str]) -> Row | None:
    """A header as numpy writes it. Where only spaces divide it, it must not read as prose."""
    first, *others = row.cells[: row.width]
    if not _COMMENT.match(first):
        return None
    name = _COMMENT.sub("", first, count=1)
    words = [name, *others] if name else others
    are_names = [word.casefold() in wanted or bool(_LETTER.fullmatch(word)) for word in words]
    if name:
        is_header = any(are_names) or not any(" " in word or _is_value(word) for word in words)
    else:
        is_header = all(are_names) and len({word.casefold() for word in words} & _LABEL_NAMES) < 2
        words = ["", *words] if len(words) == width - 1 and len(words) > 1 else words  # a column headed #
    return Row(row.line, tuple(words)) if is_header and len(words) == width else None


def _short_header(row: Row, wanted: set[str]) -> Row | None:
    """One that names the label is no title, even where decimal commas have made the rows wider."""
    names = {cell.casefold() for cell in row.cells[: row.width]}
    is_header = row.width > 1 and names & wanted and not any(" " in name or "#" in name for name in names)
    return row if is_header else None


def _may_place_label(row: Row, width: int, wanted: set[str]) -> bool:
    """Whether a title or comment may say that the label is not the last column."""
    if _NAMES_ALONE.fullmatch(",".join(row.cells[: row.width])):
        return True
    words = re.findall(r"\w+", " ".join(row.cells).casefold())
    if _LABEL_NAMES & set(words[:-1]) and "first" in words:
        return True
    names = [word for word in words if word in wanted or re.fullmatch(r"[^\W\d]+[_\d]\w*", word)]
    return (
        width - len(words) in (0, 1) and bool(names) and words[-1] not in _LABEL_NAMES and "is" not in words
    )


def _are_row_names(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) and not any(value % 1 > 0 for value in map(number, cells))
