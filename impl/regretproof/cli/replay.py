"""`regretproof replay`."""

from pathlib import Path
from typing import Annotated

import typer

from regretproof.cli import fuzz
from regretproof.cli.display import JsonFlag, LabelOption, check_picture_name
from regretproof.errors import InputError


def command(
    file: Annotated[
        Path,
        typer.Argument(help="A witness (.json) that fuzz saved, or a table with one row for each round."),
    ],
    target: Annotated[
        str | None,
        typer.Argument(
            help="The learner, as file.py:Name or module:Name. "
            "You can leave it out for a file in your own folder of witnesses."
        ),
    ] = None,
    bound_name: fuzz.BoundName = None,
    settings: fuzz.Settings = None,
    game: fuzz.GameName = None,
    precision: fuzz.Precision = None,
    slack: fuzz.Slack = None,
    label: LabelOption = None,
    shrink: Annotated[
        bool,
        typer.Option("--shrink", help="If the learner fails, look for a shorter stream on which it fails."),
    ] = False,
    patience: fuzz.Patience = 5.0,
    witnesses: fuzz.Witnesses = fuzz.WITNESSES,
    plot: fuzz.Plot = None,
    as_json: JsonFlag = False,
) -> None:
    """Check a learner's bound on one saved or recorded stream.

    The bound is checked after every round. The exit status is 0 if it holds, and 1 if the learner fails or
    the check is inconclusive.
    """
    from regretproof.fuzzing import replay
    from regretproof.fuzzing import witnesses as store

    check_picture_name(plot)
    stored = store.read(file) if store.is_witness(file) else None
    bound = fuzz.chosen_bound(bound_name, settings, game, precision, slack, stored.bound if stored else None)
    if stored and not store.is_own(file, witnesses) and (target is None or (bound.has_own_game and not game)):
        named_game = bound.game if game or bound.has_own_game else None
        options = {"bound": bound_name, "game": named_game, "precision": precision, "slack": slack}
        given = [f"--{name}={value}" for name, value in options.items() if value is not None]
        raise _asking(file, target or stored.target, [*given, *(f"--set={each}" for each in settings or ())])
    target = target or (stored.target if stored else None)
    if target is None:
        raise InputError(
            "a recorded stream needs a target, which is the learner to play it to; "
            "run regretproof replay FILE file.py:factory --bound NAME"
        )
    result = replay(target, bound, file, label=label, shrink=shrink, patience=patience)
    fuzz.show([result], bound, plot, as_json)


def _asking(file: Path, target: str, options: list[str]) -> InputError:
    from regretproof.fuzzing.report import replay_command

    # A stranger's text must not steer the terminal.
    shown, *options = (word if word.isprintable() else ascii(word) for word in (target, *options))
    return InputError(
        "is not in your own folder of witnesses, so the code that it names is not imported. "
        f"If you trust that code, run\n  {replay_command([str(file), shown], options)}",
        file,
    )
