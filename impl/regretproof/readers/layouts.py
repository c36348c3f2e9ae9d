"""Finds the symbols in a file, which may be prose, a string, a list or a table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from regretproof.errors import InputError
from regretproof.tables.cells import number
from regretproof.tables.columns import LABEL_HEADINGS, Column
from regretproof.tables.reader import as_table
from regretproof.tables.rows import Row, check_widths, usual_width

# A column headed symbol has as strong a claim as one headed label.
HEADINGS = (
    (*LABEL_HEADINGS[0], "symbol", "symbols"),
    *LABEL_HEADINGS[1:],
    ("sequence", "bit", "bits", "value", "data"),
)
LONGEST_WORD = 16
_KNOWN = {name for group in HEADINGS for name in group}
_COMMON_WORDS = {"the", "and", "of", "to", "is", "was", "it", "that", "this", "you"}
_MAX_TITLES = 20
_SAMPLE = 5000  # rows from each end, or characters of prose
_NARROWEST_GRID = 4  # Fewer columns without a header may be a table as well as a wrapped list.
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]*([eE][+-]?[0-9]+)?)?")
_HEADER = re.compile(rf'(?im)^(\S*[,;\t|])?"?({"|".join(sorted(_KNOWN))})"?(?(1)([,;\t|]\S*)?|[,;\t|]\S+)$')
_END_OF_SENTENCE = re.compile(r"[^\W\d][.!?]\W*(\s+[A-Z]|$)")
_WORD = re.compile(r"\W*([^\W\d]+(?:['’—-]+[^\W\d]+)*)\W*")


@dataclass
class Cells:
    """The texts that hold the symbols, the line of each, and its sequence if the file names that."""

    texts: Sequence[str]
    lines: Sequence[int]
    layout: Literal["prose", "records", "list", "column"]
    left_out: list[str] = field(default_factory=list)
    groups: Sequence[str] = ()


def kind(text: str) -> Literal["number", "sign", "word", "letter"]:
    if _NUMBER.fullmatch(text):
        return "number"
    return "sign" if not text[:1].isalpha() else "word" if len(text) > 1 else "letter"


def is_string(cell: str) -> bool:
    """Whether it is too long for its few characters to be a word, as a line of DNA is."""
    return len(cell) > LONGEST_WORD and len(cell) >= 3 * len(set(cell)) and " " not in cell


def is_prose(text: str) -> bool:
    """Whether these are sentences, and not a list of recurring words, a table, or data below a title."""
    lines = [line.strip() for line in text[-_SAMPLE:].split("\n") if line.strip()]
    later = lines[len(lines) // 2 :]
    tokens = " ".join(later).split()
    if not tokens or not any(" " in line for line in lines):
        return False
    if _HEADER.search("\n".join(text[:_SAMPLE].split("\n")[:_MAX_TITLES])):
        return False
    words = [found[1] for token in tokens if (found := _WORD.fullmatch(token))]
    long_words = [word for word in words if 1 < len(word) < 3 * len(set(word))]
    if 3 * len(words) < 2 * len(tokens) or 2 * len(long_words) < len(tokens):
        return False
    # A list has a separator after each item, so its items recur even where they are phrases.
    items = [item.strip() for item in re.split(r"[,;\t|\n]", "\n".join(lines)) if item.strip()]
    if max(len(item.split()) for item in items) <= 3 and len(set(items)) < len(items):
        return False
    every = " ".join(lines).split()
    # A few words on every line are a table's columns.
    if len(lines) > 2 and len({len(line.split()) for line in lines}) == 1 and len(every) <= 4 * len(lines):
        return False
    if _END_OF_SENTENCE.search(lines[-1]) and len(set(every)) > 1:
        return True
    if all(" " not in item for item in items[len(items) // 2 :]) and len(items) >= len(every) / 2:
        return False
    # A list draws on a few words again and again.
    distinct = {word.casefold() for word in words}
    if len(distinct) == len(words) or len(distinct) > 12 or (len(distinct) > 4 and distinct & _COMMON_WORDS):
        return True
    return len(distinct) > 3 and 2 * len(distinct) > len(words)


def find_cells(
    rows: list[Row],
    declared: list[str] | None,
    label: Column | None,
    group: Column | None,
    file: object,
    *,
    joined: bool,
) -> Cells:
    """One column of a table, or else every cell below the titles. `joined` rows are one sequence."""
    start = 0 if label is not None else _Titles(rows, declared, file).count()
    header, body = rows[start - 1] if start else None, rows[start:]
    if not body:
        raise InputError("has a header and no symbols", file, rows[-1].line)
    widths = usual_width(body), len(body[0].cells), len(body[-1].cells)
    has_header = header and header.width > 1 and (header.width in widths or header.width == widths[0] - 1 > 1)
    if label is not None or group is not None or has_header:
        cells = _column(rows, declared, label, group, file)
    else:
        if joined:
            _check_is_no_table(body, declared, file)
        titles = [
            f"line {row.line}, as a title" for row in rows[:start] if row.cells[0].casefold() not in _KNOWN
        ]
        texts = [cell for row in body for cell in row.cells[: row.width]]
        cells = Cells(texts, [row.line for row in body for _ in range(row.width)], "list", titles)
    first, last = cells.texts[0], cells.texts[-1]
    is_first_alone = cells.lines[0] == rows[0].line and cells.lines.count(cells.lines[0]) == 1
    recurs = kind(last) == "word" and not is_string(last) and cells.texts.count(last) > 1
    if is_first_alone and recurs and not declared and cells.texts.count(first) == 1:
        cause = f"may be a header or a symbol; pass --label {first!r:.40}, or list all symbols in --alphabet"
        raise InputError(f"{first!r:.40} {cause}", file, cells.lines[0])
    return cells


def _check_is_no_table(rows: list[Row], declared: list[str] | None, file: object) -> None:
    """Refuses to read a few even columns row by row, unless the symbols are known."""
    width, widths = usual_width(rows), Counter(row.width for row in rows[:_SAMPLE])
    is_ragged = 2 * max(widths.values()) <= widths.total() and max(widths) >= _NARROWEST_GRID
    if is_narrow := width < _NARROWEST_GRID and not is_ragged:
        check_widths(rows, width, file)
    counts_rows = len(rows) > 2 and all(
        number(b.cells[0]) - number(a.cells[0]) == 1 for a, b in pairwise(rows)
    )
    if width > 1 and len(rows) > 1 and not declared and (is_narrow or counts_rows):
        cause = "choose one with --label, or give --alphabet to read row by row, or pass --lines"
        raise InputError(f"has {width} columns; {cause}", file, rows[0].line)


def _column(
    rows: list[Row], declared: list[str] | None, label: Column | None, group: Column | None, file: object
) -> Cells:
    table = as_table(rows, file, [label, group, *_KNOWN])
    if label is None and not table.has_names:
        raise InputError(f"has {len(table.columns)} columns; choose one with --label", file, table.lines[0])
    taken = [] if group is None else [table.find(group)]
    grouping = {*table.columns[taken[0]]} if taken else None
    place = table.label(
        label,
        lambda cells: set(cells) <= set(declared) if declared else cells != grouping,
        inputs=taken,
        headings=HEADINGS,
    )
    table.leave_out(
        sorted({*range(len(table.columns))} - {place, *taken}), f"since {table.title(place)} is read"
    )
    return Cells(
        table.columns[place], table.lines, "column", table.left_out, table.columns[taken[0]] if taken else ()
    )


class _Titles:
    """Tells titles and a header from the symbols below them, which may be words too."""

    def __init__(self, rows: list[Row], declared: list[str] | None, file: object) -> None:
        self.rows = rows[:_SAMPLE] + rows[_SAMPLE:][-_SAMPLE:]
        self.declared, self.file = declared, file
        self.uses = Counter(cell for row in self.rows for cell in row.cells if cell)

    def count(self) -> int:
        """The number of rows above the data."""
        start = 0
        for place, row in enumerate(self.rows[:_MAX_TITLES]):
            if self._is_header(place):
                if row.width > 1:
                    return place + 1
                start = place + 1
        while start < min(_MAX_TITLES, len(self.rows) - 1) and self._is_title(start):
            start += 1
        return start

    def _is_header(self, place: int) -> bool:
        """Whether the row has a known heading, above a table as wide or alone above any data."""
        row, below = self.rows[place], self.rows[place + 1 :]
        names = [cell for cell in row.cells if cell.casefold() in _KNOWN and self.uses[cell] == 1]
        if not names or set(names) & set(self.declared or ()):
            return False
        if row.width > 1:
            return len(below[0].cells) - len(row.cells) in (0, 1) if below else row.width < _NARROWEST_GRID
        # A lone letter such as y is a symbol, and so is a word in the middle of others that recur.
        above = [cell for other in self.rows[:place] for cell in other.cells]
        return len(names[0]) > 1 and all(self.uses[cell] < 2 for cell in above)

    def _is_title(self, place: int) -> bool:
        """Whether the row is words, and the data, judged by its later half, is something else."""
        row, later = self.rows[place], self.rows[max(place + 1, len(self.rows) // 2) :]
        text, cells = " ".join(row.cells).strip(), row.cells[: row.width]
        is_one_run = len(text) > LONGEST_WORD and text.isalnum()
        is_words = 2 * sum(map(str.isalpha, text)) > sum(map(str.isdigit, text)) and not is_one_run
        if not is_words or kind(cells[0]) == "number":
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
