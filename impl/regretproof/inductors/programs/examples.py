"""(input, label) pairs, from a caller or from a text or CSV file."""

import re
from collections.abc import Iterable, Mapping
from operator import itemgetter
from pathlib import Path

from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.inductors.programs.machine import check_bits
from regretproof.tables import Row, check_widths, split_header, split_rows

Example = tuple[str, int | None]  # an example without a label is predicted, and teaches nothing

MAX_FILE_BYTES = 32 * 2**20
EMPTY_INPUT = "-"
_NUMERAL = re.compile(r"([01])(\.0*)?(e[+-]?0+)?")  # as spreadsheets and numpy write a bit
_TRUTHS = {"false": "0", "true": "1"}
_LABELS = {"0": 0, "1": 1, "?": None, "": None}
_ROW_NAMES = {"", "id", "index", "row"}
_LABEL_HEADINGS = {"label", "target", "output", "class"}


def checked_example(x: str, label: int | None) -> Example:
    if label not in (0, 1, None):
        raise InputError(f"the label of {x!r:.40} must be 0, 1 or None, not {label!r:.40}")
    return check_bits(x, "an input"), None if label is None else int(label)


def checked_examples(examples: Iterable[Example]) -> list[Example]:
    if isinstance(examples, str | Mapping):
        raise InputError("the examples must be pairs of an input and a label, as read_examples gives them")
    return [checked_example(x, label) for x, label in examples]


def read_examples(path: str | Path) -> list[Example]:
    """Each row is an input, in one cell or in several, and then its label: 0, 1, or ? for one to predict."""
    rows = split_rows(read_text(path, MAX_FILE_BYTES), path)
    header, rows = split_header(rows, _has_data, {"input", *_ROW_NAMES, *_LABEL_HEADINGS})
    if not rows:
        raise InputError("has no examples; write each as an input and a label, such as 0110,1", path)
    width = len(rows[0].cells)
    check_widths(rows, width, path)
    headings = [cell.lower() for cell in header.cells] if header and len(header.cells) == width else []
    inputs, label = _columns(headings, rows)
    if not inputs:
        raise InputError("needs an input and then a label, such as 0110,1", path, rows[0].line)
    wanted, examples = itemgetter(*inputs, label), []
    parsed: dict[tuple[str, ...], Example] = {}  # a long file repeats its rows
    for row in rows:
        if (cells := wanted(row.cells)) not in parsed:
            parsed[cells] = _example(cells, path, row.line)
        examples.append(parsed[cells])
    return examples


def parse_input(text: str, file: object = None, line: int | None = None) -> str:
    bits = "" if text == EMPTY_INPUT else "".join(text.split())
    if others := bits.strip("01"):
        raise InputError(f"the input {text!r:.40} has {others[0]!r}, which is not 0 or 1", file, line)
    return bits


def _plain(cell: str) -> str:
    """0 or 1 for each way to write one bit; any other cell as it is."""
    numeral = _NUMERAL.fullmatch(cell.lower())
    return numeral[1] if numeral else _TRUTHS.get(cell.lower(), cell)


def _has_data(row: Row) -> bool:
    """Titles and headings have no cell of bits, and are not all numbers. A bad first row is not a heading."""
    cells = [_plain(cell) for cell in row.cells if cell]
    return all(map(str.isdigit, cells)) or any(cell in _LABELS or not cell.strip("01") for cell in cells)


def _columns(headings: list[str], rows: list[Row]) -> tuple[list[int], int]:
    """The input's columns, and the label's."""
    columns = list(range(len(rows[0].cells)))
    # A column without a heading is a data frame's index or a spreadsheet's margin.
    if sum(map(bool, headings)) >= 2:
        columns = [column for column in columns if headings[column] not in _ROW_NAMES] or columns
    while len(columns) > 2 and not any(headings) and not any(row.cells[columns[-1]] for row in rows):
        columns.pop()
    names = {column: headings[column] for column in columns} if headings else {}
    named = [column for column, name in names.items() if name in _LABEL_HEADINGS]
    label = named[-1] if named else columns[0] if _starts_with_y(list(names.values())) else columns[-1]
    inputs = [column for column in columns if column != label]
    return [column for column in inputs if names.get(column) == "input"] or inputs, label


def _starts_with_y(names: list[str]) -> bool:
    """As in y,x or y,x1,x2."""
    return names[:1] == ["y"] and all(name.startswith("x") for name in names[1:])


def _example(cells: tuple[str, ...], file: object, line: int) -> Example:
    *parts, label = cells
    if len(parts) > 1:
        if "" in parts[: Row(line, tuple(parts)).width]:
            raise InputError("has an empty cell in the middle of its input", file, line)
        parts = list(map(_plain, parts))
    x = "".join(parse_input(part, file, line) for part in parts)
    if _plain(label) not in _LABELS:
        raise InputError(f"the label {label!r:.40} is not 0, 1 or ?", file, line)
    return x, _LABELS[_plain(label)]
