"""Reads inputs, and perhaps their labels, from a CSV file."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.inductors.network.models import Floats
from regretproof.inductors.network.problem import MAX_MAGNITUDE
from regretproof.tables import Row, split_header, split_rows, usual_width

LABEL = "label"
_TITLE_ROWS = 100
_WORDS = {"false": "0", "true": "1"}
_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}(,\d{3})+")


class Table(NamedTuple):
    names: tuple[str, ...]  # Of the inputs, where the file or the caller gives them.
    values: Floats  # The inputs, then the labels if they were asked for.
    lines: list[int]  # Where each row is in the file.


def read_table(path: str | Path, inputs: tuple[str, ...] | int, label: str | None = None) -> Table:
    """`inputs` are the names of the columns, or how many there are. `label` names a further column.

    A header is optional; with none, the columns must be just these, in order. Names match in any letter case.
    """
    names = inputs if isinstance(inputs, tuple) else ()
    count = inputs if isinstance(inputs, int) else len(inputs)
    header, data = _split(split_rows(read_text(path), path), [*names, *filter(None, [label])])
    if not data:
        raise InputError("has no rows of numbers", path)
    positions = [*range(count + bool(label))]
    if header:
        positions = [_position(header, name, path) for name in names] or _in_order(header, count, label, path)
        names = names or tuple(header.cells[position] for position in positions)
        positions += [_position(header, label, path)] if label else []
        _check_widths(data, header.width, max(positions, default=-1), path)
    elif data[0].width != len(positions):
        cause = f"has {data[0].width} columns where {len(positions)} are expected"
        raise InputError(cause, path, data[0].line)
    else:
        _check_widths(data, len(positions), len(positions) - 1, path)
        _check_for_numbered_columns(data, path)
    titles = [*(names or (f"column {position + 1}" for position in positions[:count])), label or ""]
    return Table(names, _values(data, positions, titles, path), [row.line for row in data])


def _split(rows: list[Row], wanted: list[str]) -> tuple[Row | None, list[Row]]:
    """The header is a row with every wanted name, or else the last row above the numbers."""
    names, width = {name.casefold() for name in wanted}, usual_width(rows)
    with_names = [row for row in rows[:_TITLE_ROWS] if names and names <= {*map(str.casefold, row.cells)}]
    # A title may mention the names too.
    named = max(with_names, key=lambda row: row.width == width, default=None)

    def is_data(row: Row) -> bool:
        if named:
            return row.line > named.line
        numeric = [_number(cell, decimal_comma=True) is not None for cell in row.cells if cell]
        return any(numeric) and (all(numeric) or row.width == width)

    header, data = split_header(rows, is_data, {*names, LABEL})
    is_title = (
        header and not named and header.width != width and not names & {*map(str.casefold, header.cells)}
    )
    return None if is_title else header, data


def _in_order(header: Row, count: int, label: str | None, path: object) -> list[int]:
    """The columns other than labels and row numbers. A stream may also name them x0, x1 and so on."""
    cells = [cell.casefold() for cell in header.cells[: header.width]]
    if label and {f"x{i}" for i in range(count)} <= set(cells):
        return [_position(header, f"x{i}", path) for i in range(count)]
    skipped = _position(header, label, path) if label else cells.index(LABEL) if LABEL in cells else None
    positions = [i for i, cell in enumerate(cells) if i != skipped and (i or cell)]
    if len(positions) != count:
        raise InputError(
            f"has {len(positions)} columns of inputs where {count} are expected", path, header.line
        )
    return positions


def _position(header: Row, name: str, path: object) -> int:
    exact = [i for i, cell in enumerate(header.cells) if cell == name]
    matches = exact or [i for i, cell in enumerate(header.cells) if cell.casefold() == name.casefold()]
    if len(matches) != 1:
        raise InputError(
            f"has {'more than one' if matches else 'no'} column named {name!r}", path, header.line
        )
    return matches[0]


def _check_widths(data: list[Row], width: int, last_needed: int, path: object) -> None:
    for row in data:
        if len(row.cells) != width and (row.width > width or len(row.cells) <= last_needed):
            raise InputError(f"has {row.width} values where {width} are expected", path, row.line)


def _check_for_numbered_columns(data: list[Row], path: object) -> None:
    """pandas names columns 0, 1, 2, ... by default, which would pass for a point."""
    first = tuple(filter(None, data[0].cells))
    numbered = len(first) > 2 and first == tuple(map(str, range(len(first))))
    if numbered and any("." in cell for row in data[1:2] for cell in row.cells):
        cause = "this row may be a header or an input; name the columns, or write 0.0 for 0"
        raise InputError(cause, path, data[0].line)


def _values(data: list[Row], positions: list[int], titles: Sequence[str], path: object) -> Floats:
    cells = [row.cells[position] for row in data for position in positions]
    try:
        values = np.array([*map(float, cells)])
    except ValueError:
        # A comma is a decimal mark if no cell has a point, and some cell cannot be read as 1,234 is.
        commas = [cell for cell in cells if "," in cell]
        decimal_comma = not all(map(_GROUPED.fullmatch, commas)) and not any("." in cell for cell in cells)
        values = np.array([_number(cell, decimal_comma) for cell in cells], float)  # None becomes NaN.
    if (bad := np.flatnonzero(~(np.abs(values) <= MAX_MAGNITUDE))).size:
        (row, column), cell = divmod(int(bad[0]), len(positions)), cells[bad[0]][:40]
        hint = "; use a decimal point and no grouping" if re.search(r"\d,\d", cell) else ""
        raise InputError(
            f"{titles[column]} must be a finite number, not {cell!r}{hint}", path, data[row].line
        )
    return values.reshape(len(data), len(positions))


def _number(cell: str, decimal_comma: bool) -> float | None:
    text = _WORDS.get(cell.casefold(), cell).replace("−", "-")
    try:
        return float(text.replace(",", ".") if decimal_comma else text)
    except ValueError:
        return None
