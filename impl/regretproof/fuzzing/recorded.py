"""A user's own recorded stream, from a CSV file."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats
from regretproof.fuzzing.games import Game
from regretproof.fuzzing.streams import MAX_ROUNDS, Stream
from regretproof.tables.cells import number
from regretproof.tables.columns import Column
from regretproof.tables.reader import read_table


def read_csv(path: Path, game: Game, label: Column | None = None) -> tuple[Stream, list[str]]:
    """The stream, one round a row, and what was left out of the file. Some games have no label."""
    table = read_table(path, [label])
    if len(table.lines) > MAX_ROUNDS:
        raise InputError(f"has more than the limit of {MAX_ROUNDS:,} rounds", path)
    if (allowed := game.labels) and label is None and len(table.columns) == 1:
        labelled = [0]
    elif allowed:
        labelled = [table.label(label, lambda cells: bool(allowed.holds(_floats(cells)).all()))]
    elif label is None and "label" not in table.names:
        labelled = []
    else:
        raise InputError(f"the {game.name} game has no label: each column holds a {game.row_name}", path)
    experts = table.inputs(labelled, lambda cells: bool(game.rows.holds(_floats(cells)).all()))
    if not experts and game.sizes[0]:
        raise InputError(
            f"needs at least one column of numbers for the {game.row_name}", path, table.lines[0]
        )
    values = table.numbers(experts + labelled)
    advice = np.ascontiguousarray(values[:, : len(experts)])
    labels = values[:, -1].copy() if labelled else np.zeros(len(values))
    for row in np.flatnonzero(~allowed.holds(labels))[:1] if allowed else ():
        hint = f"it is read from {table.title(labelled[0])}, and --label chooses another"
        raise InputError(
            f"the label does not fit the {game.name} game, where it is {allowed}; {hint}",
            path,
            table.lines[row],
        )
    for row, expert in np.argwhere(~game.rows.holds(advice))[:1]:
        cause = f"the {game.row_name} in {table.title(experts[expert])} does not fit the {game.name} game"
        raise InputError(f"{cause}, where it is {game.rows}", path, table.lines[row])
    return Stream(advice, np.arange(len(advice)), labels), table.left_out


def _floats(cells: Collection[str]) -> Floats:
    return np.fromiter(map(number, cells), float, len(cells))
