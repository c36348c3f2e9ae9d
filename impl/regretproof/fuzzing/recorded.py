"""A user's own recorded stream, from a CSV file."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats
from regretproof.fuzzing.games import Game, Hedge
from regretproof.fuzzing.streams import MAX_ROUNDS, Stream
from regretproof.tables import Column, number, read_table


def read_csv(path: Path, game: Game, label: Column | None = None) -> tuple[Stream, list[str]]:
    """The stream, one round a row, and what was left out of the file. Hedge has no label."""
    table = read_table(path, [label])
    if len(table.lines) > MAX_ROUNDS:
        raise InputError(f"has more than the limit of {MAX_ROUNDS:,} rounds", path)
    if not isinstance(game, Hedge):
        labelled = [table.label(label, lambda cells: bool(game.accepts_labels(_floats(cells)).all()))]
    elif label is None and "label" not in table.names:
        labelled = []
    else:
        raise InputError("the hedge game has no label: each column holds one expert's costs", path)
    experts = table.inputs(labelled, lambda cells: bool(game.accepts_advice(_floats(cells)).all()))
    if not experts:
        raise InputError("needs a column of numbers for each expert", path, table.lines[0])
    values = table.numbers(experts + labelled)
    advice = np.ascontiguousarray(values[:, : len(experts)])
    labels = values[:, -1].copy() if labelled else np.zeros(len(values))
    for row in np.flatnonzero(~game.accepts_labels(labels))[:1]:
        hint = f"it is read from {table.title(labelled[0])}, and --label chooses another"
        raise InputError(f"the label does not fit the {game.name} game; {hint}", path, table.lines[row])
    for row, expert in np.argwhere(~game.accepts_advice(advice))[:1]:
        cause = f"the advice in {table.title(experts[expert])} does not fit the {game.name} game"
        raise InputError(cause, path, table.lines[row])
    return Stream(advice, np.arange(len(advice)), labels), table.left_out


def _floats(cells: Collection[str]) -> Floats:
    return np.fromiter(map(number, cells), float, len(cells))
