"""Reads examples for the programs' mixture: strings of bits, each with its label."""

import warnings
from collections.abc import Collection
from pathlib import Path

from regretproof.errors import InputError
from regretproof.tables.cells import number
from regretproof.tables.columns import Column
from regretproof.tables.reader import read_table

MAX_BYTES = 32 * 2**20
EMPTY_INPUT = "-"
_UNKNOWN = ("?", "")

Examples = list[tuple[str, int | None]]


def read_examples(path: str | Path, label: Column | None = None) -> Examples:
    """Each row is an input, in one cell or in several, and a label: 0, 1, or ? for one to predict."""
    examples, left_out = read_examples_with_notes(path, label)
    for note in left_out:
        warnings.warn(f"left out: in {path}, {note}", stacklevel=2)
    return examples


def read_examples_with_notes(path: str | Path, label: Column | None) -> tuple[Examples, list[str]]:
    """The examples, and what was left out of the file."""
    table = read_table(path, ["input", label], max_bytes=MAX_BYTES)
    whole = [table.find("input")] if "input" in table.names else []
    place = table.label(label, _are_labels, inputs=whole)
    if whole and whole != [place]:
        inputs = whole
        table.leave_out(sorted({*range(len(table.columns))} - {place, *whole}), "since 'input' is the input")
    else:
        inputs = table.inputs([place], lambda cells: not "".join(cells).strip("01"))
    if not inputs:
        raise InputError("needs an input and then a label, such as 0110,1", path, table.lines[0])
    rows = list(zip(*(table.columns[column] for column in (*inputs, place)), strict=True))
    parsed: dict[tuple[str, ...], tuple[str, int | None]] = {}  # a long file repeats its rows
    for cells, line in zip(rows, table.lines, strict=True):
        if cells not in parsed:
            parsed[cells] = _input(cells[:-1], path, line), _label(cells[-1], path, line)
    return [parsed[cells] for cells in rows], table.left_out


def parse_input(text: str, file: object = None, line: int | None = None) -> str:
    bits = "" if text == EMPTY_INPUT else "".join(text.split())
    if others := bits.strip("01"):
        raise InputError(f"the input {text!r:.40} has {others[0]!r}, which is not 0 or 1", file, line)
    return bits


def _as_bit(cell: str) -> str:
    """0 or 1 for each way to write one bit, such as 1.0 or TRUE. Other cells stay as they are."""
    return cell if cell.isdecimal() else {0.0: "0", 1.0: "1"}.get(number(cell), cell)


def _are_labels(cells: Collection[str]) -> bool:
    return all(_as_bit(cell) in ("0", "1", *_UNKNOWN) for cell in cells)


def _input(cells: tuple[str, ...], file: object, line: int) -> str:
    if len(cells) == 1:  # 1.0 may be what a spreadsheet made of 001
        return parse_input(_as_bit(cells[0]) if cells[0].isalpha() else cells[0], file, line)
    if "" in cells and any(cells[cells.index("") :]):
        raise InputError("has an empty cell in the middle of its input", file, line)
    return "".join(parse_input(_as_bit(cell), file, line) for cell in cells)


def _label(cell: str, file: object, line: int) -> int | None:
    if not _are_labels([cell]):
        cause = f"the label {cell!r:.40} is not 0, 1 or ?; if the labels are in another column, pass --label"
        raise InputError(cause, file, line)
    return None if cell in _UNKNOWN else int(_as_bit(cell))
