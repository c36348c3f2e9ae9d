"""A user's own recorded stream, from a CSV file."""

import math
import re
from pathlib import Path

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats
from regretproof.files import read_text
from regretproof.fuzzing.games import Game, Hedge
from regretproof.fuzzing.streams import MAX_ROUNDS, Stream
from regretproof.tables import Row, check_widths, split_header, split_rows, usual_width

_LABELS = ("label", "labels", "target", "outcome", "truth", "y_true")
_COUNTERS = ("", "round", "t", "step", "time", "index", "id", "unnamed: 0")
_TRUTHS = {"true": 1.0, "false": 0.0}
_MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none")
_DATE_OR_TIME = re.compile(r"\d[-/. ]\w+[-/. ]\d|\d:\d\d")
_SPOILT_NUMBER = re.compile(r"\d|^#")  # such as 90%, 1/2, tensor(0.5) or a spreadsheet's #VALUE!
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read_csv(path: Path, game: Game) -> Stream:
    """One round a row. The label is in the column that is named so, or else in the last; Hedge has none."""
    text, labelled = read_text(path), not isinstance(game, Hedge)
    if text.count("\n") > 3 * MAX_ROUNDS:  # before the rows are split, which takes much memory
        raise InputError(f"has more than the limit of {MAX_ROUNDS:,} rounds", path)
    rows = split_rows(text, path)
    width = usual_width(rows)
    header, rows = split_header(rows, lambda row: _is_data(row, width), {*_LABELS, *_COUNTERS})
    if not rows or width <= labelled:
        raise InputError(f"needs rows of numbers: one for each expert{', and the label' * labelled}", path)
    if len(rows) > MAX_ROUNDS:
        raise InputError(f"has more than the limit of {MAX_ROUNDS:,} rounds", path)
    check_widths(rows, width, path)
    names = [cell.casefold() for cell in header.cells[: min(header.width, width)]] if header else []
    columns = list(range(width))
    # Without a named label, a column of words may be the label, so it cannot be passed over.
    if len(names) == width and (not labelled or set(names) & {*_LABELS}):
        columns = [c for c in columns if names[c] in _LABELS or not _is_remark(rows, c)] or columns
        names, width = [names[column] for column in columns], len(columns)
    table = _table(rows, columns, path)
    if len(names) == width - 1 > 1 and len(table) > 2 and _counts_rounds(table[:, :1], game):
        names = ["", *names]  # R leaves out the heading of its row numbers
    if len(names) == width > 1 + labelled and (counter := _counter(names, table, game)) is not None:
        table, names = np.delete(table, counter, axis=1), names[:counter] + names[counter + 1 :]
    advice, labels = table, np.zeros(len(table))
    if labelled:
        column = _label_column(names)
        advice, labels = np.delete(table, column, axis=1), table[:, column]
    for name, accepted in (
        ("advice", game.accepts_advice(advice).all(axis=1)),
        ("label", game.accepts_labels(labels)),
    ):
        if not accepted.all():
            hint = "; it is read from the column headed label, or else the last" * (name == "label")
            line = rows[accepted.argmin()].line
            raise InputError(f"the {name} does not fit the {game.name} game{hint}", path, line)
    return Stream(advice, np.arange(len(advice)), labels)


def _counter(names: list[str], table: Floats, game: Game) -> int | None:
    """The column that numbers the rounds. A first one with no heading is a data frame's index."""
    if not names[0]:
        return 0
    # In a row or two, a label or an expert's advice may rise by chance.
    named = (c for c, name in enumerate(names) if name in _COUNTERS and (c == 0 or len(table) > 2))
    return next((c for c in named if _counts_rounds(table[:, [c]], game)), None)


def _counts_rounds(column: Floats, game: Game) -> bool:
    """Whole numbers that rise: one by one, or in any way if they cannot be advice."""
    steps = np.diff(column, axis=0)
    if (column % 1).any() or (steps <= 0).any():
        return False
    return bool((steps == 1).all() or not game.accepts_advice(column).all())


def _label_column(names: list[str]) -> int:
    """A `y` after the first column may be a coordinate."""
    named = [names.index(name) for name in _LABELS if name in names]
    return named[0] if named else 0 if names[:1] == ["y"] else -1


def _is_data(row: Row, width: int) -> bool:
    """Not a header (no numbers, or it names the label), nor a title (words, and another width)."""
    if any(cell.casefold() in (*_LABELS, "y") for cell in row.cells):
        return False
    if row.cells[:width] == ("", *map(str, range(width - 1))):  # pandas numbers unnamed columns
        return False
    numeric = [math.isfinite(_number(cell)) for cell in row.cells if cell]
    return all(numeric) or (any(numeric) and row.width == width)


def _is_remark(rows: list[Row], column: int) -> bool:
    """Words or dates, and never a number."""
    cells = (row.cells[column] for row in rows)
    has_number = any(
        not math.isnan(_number(cell)) or (_SPOILT_NUMBER.search(cell) and not _DATE_OR_TIME.search(cell))
        for cell in cells
    )
    return not has_number and any(row.cells[column].casefold() not in _MISSING for row in rows)


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return _TRUTHS.get(cell.casefold(), math.nan)


def _table(rows: list[Row], columns: list[int], path: Path) -> Floats:
    try:
        table = np.fromiter((float(cells[c]) for _, cells in rows for c in columns), float)
        if np.isfinite(table).all():
            return table.reshape(len(rows), -1)
    except ValueError:
        pass
    return np.array([[_checked(cells[c], path, line) for c in columns] for line, cells in rows])


def _checked(cell: str, path: Path, line: int) -> float:
    if _MAY_BE_THOUSANDS.fullmatch(cell):
        raise InputError(f"{cell} could be read in two ways; use a decimal point, or no comma", path, line)
    if not math.isfinite(value := _number(cell)):
        raise InputError(f"{cell[:40]!r} is not a finite number", path, line)
    return value
