"""Reads a network's inputs from a table, with their labels or without."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from regretproof.errors import InputError
from regretproof.tables.cells import number
from regretproof.tables.columns import INDEX_HEADINGS, Column, Table
from regretproof.tables.reader import read_table

Inputs = tuple[str, ...] | int  # The names of a formula's inputs, or how many a network has.
Floats = NDArray[np.float64]


def read_points(
    path: str | Path, inputs: Inputs, label: Column | None
) -> tuple[Floats, tuple[str, ...], Table]:
    """The points, the names of their inputs, and the table. A column of labels is left out."""
    table = _read(path, inputs, label)
    places = _by_name(table, inputs)
    if places is None:
        labels = []
        if _data_columns(table) > _count(inputs) or "label" in table.names:
            # A label that is not certain stays, and is counted among too many inputs.
            with suppress(InputError):
                if label is not None or table.headings:
                    labels = [table.label(label, lambda cells: False)]
        table.leave_out(labels, "which holds the labels")
        places = _in_order(table, inputs, labels)
    else:
        _leave_out_others(table, places)
    headings = tuple(table.headings[place] for place in places) if table.headings else ()
    return table.numbers(places), inputs if isinstance(inputs, tuple) else headings, table


def read_rounds(
    path: str | Path, inputs: Inputs, n_labels: int, label: Column | None
) -> tuple[Floats, NDArray[np.intp], Table]:
    """The inputs, their labels, and the table."""

    def are_labels(cells: Collection[str]) -> bool:
        return all(number(cell) in range(n_labels) for cell in cells)

    table = _read(path, inputs, label)
    if isinstance(inputs, int) and set(numbered := tuple(f"x{i}" for i in range(inputs))) <= set(table.names):
        inputs = numbered
    places = _by_name(table, inputs)
    place = table.label(label, are_labels, inputs=places or ())
    if places is None:
        places = _in_order(table, inputs, [place])
    elif place in places:
        cause = f"{table.title(place)} is an input, so it cannot hold the labels; pass another to --label"
        raise InputError(cause, path, table.header_line)
    else:
        _leave_out_others(table, [*places, place])
    values = table.numbers([*places, place])
    x, labels = values[:, :-1], values[:, -1]
    for row in np.flatnonzero(~np.isin(labels, range(n_labels)))[:1]:
        cause = f"the label must be a whole number from 0 to {n_labels - 1}, not {labels[row]:g}"
        hint = f"it is read from {table.title(place)}, and --label chooses another"
        raise InputError(f"in round {row + 1}, {cause}; {hint}", path, table.lines[row])
    return x, labels.astype(np.intp), table


def _read(path: str | Path, inputs: Inputs, label: Column | None) -> Table:
    return read_table(path, [label, *inputs] if isinstance(inputs, tuple) else [label])


def _count(inputs: Inputs) -> int:
    return inputs if isinstance(inputs, int) else len(inputs)


def _data_columns(table: Table) -> int:
    return sum(not table.numbers_rows(place) for place in range(len(table.columns)))


def _by_name(table: Table, inputs: Inputs) -> list[int] | None:
    """None where the inputs have no names, or the table has none."""
    if isinstance(inputs, int) or not table.has_names:
        return None
    return [table.find(name) for name in inputs]


def _in_order(table: Table, inputs: Inputs, taken: list[int]) -> list[int]:
    places = [place for place in range(len(table.columns)) if place not in taken]
    # An input may be a time that counts up, but not an index.
    if len(places) != _count(inputs) or set(table.names) & set(INDEX_HEADINGS):
        places = table.inputs(taken)
    if len(places) != _count(inputs):
        cause = f"has {len(places)} columns of inputs where {_count(inputs)} are expected"
        hint = (
            "; if one holds labels, name it with --label"
            if len(places) > _count(inputs) and not taken
            else ""
        )
        raise InputError(cause + hint, table.file, table.header_line or table.lines[0])
    return places


def _leave_out_others(table: Table, used: list[int]) -> None:
    table.leave_out(sorted({*range(len(table.columns))} - {*used}), "which is no input of the model")
