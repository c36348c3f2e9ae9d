"""Reads a table: finds its header, and what stands above that."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from pathlib import Path

from regretproof.errors import InputError
from regretproof.files import MAX_DATA_BYTES, read_text
from regretproof.tables.cells import is_value, number
from regretproof.tables.columns import LABEL_HEADINGS, Column, Table, places_of
from regretproof.tables.rows import (
    COMMENT,
    Row,
    check_widths,
    split_plain_body,
    split_rows,
    usual_width,
    without_collecting,
)

_LABEL_NAMES = set(chain(*LABEL_HEADINGS))
_ROWS_ABOVE_DATA = 100
_LETTER = re.compile(r"[^\W\d]_?\d*")
_NAMES_ALONE = re.compile(r"[^\W\d]\w*([,;\t|][^\W\d]\w*)+")  # a header that does not fit the rows


@without_collecting()
def read_table(
    path: str | Path,
    known: Iterable[Column | None] = (),
    *,
    max_bytes: int = MAX_DATA_BYTES,
) -> Table:
    """`known` are headings that the caller looks for. They help to tell the header from a title."""
    text, known = read_text(path, max_bytes), [*known]
    return _long_table(text, path, known) or as_table(split_rows(text, path), path, known)


def _long_table(text: str, file: object, known: list[Column | None]) -> Table | None:
    """Reads the layout from the first rows alone. None where the rows below them could change it."""
    if not (parts := split_plain_body(text, file)):
        return None
    head, body = parts
    table = as_table(head, file, known)
    if len(table.columns) != len(body):
        return None
    table.columns = [(*top, *rest) for top, rest in zip(table.columns, body, strict=True)]
    table.lines = [*table.lines, *range(head[-1].line + 1, head[-1].line + 1 + len(body[0]))]
    return table if table.headings[:1] != ("",) or _are_row_names(table.columns[0]) else None


def as_table(rows: list[Row], file: object, known: Iterable[Column | None] = ()) -> Table:
    """The data in these rows, without titles and comments, and its header if it has one."""
    wanted = {name.casefold() for name in known if isinstance(name, str) and not name.isdecimal()}
    wanted |= _LABEL_NAMES
    body = [row for row in rows if row.cells[0][:1] not in ("#", "`") or not COMMENT.match(row.cells[0])]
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
    values = [[is_value(cell) for cell in row.cells if cell] for row in top]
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
    places = places_of([cell.casefold().lstrip("#") for cell in first.cells], wanted)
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
        cause = "this row may be a header or data; name the columns, or if it is data write 0.0 for 0"
        raise InputError(cause, file, rows[0].line)
    return False


def _header_in_comment(row: Row, width: int, wanted: set[str]) -> Row | None:
    """A header as numpy writes it. Where only spaces divide it, it must not read as prose."""
    first, *others = row.cells[: row.width]
    if not COMMENT.match(first):
        return None
    name = COMMENT.sub("", first, count=1)
    words = [name, *others] if name else others
    are_names = [word.casefold() in wanted or bool(_LETTER.fullmatch(word)) for word in words]
    if name:
        is_header = any(are_names) or not any(" " in word or is_value(word) for word in words)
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


def _are_row_names(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells) and not any(value % 1 > 0 for value in map(number, cells))
