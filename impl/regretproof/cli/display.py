"""What the commands share: JSON output, rounded figures, names of pictures and progress bars."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from pathlib import Path
from typing import Annotated

import typer

from regretproof.errors import InputError
from regretproof.files import check_output

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
NoCacheFlag = Annotated[
    bool, typer.Option("--no-cache", help="Prove everything afresh, without reading or writing the cache.")
]
LabelOption = Annotated[
    str | None,
    typer.Option("--label", metavar="COLUMN", help="The table's column of labels, by heading or by number."),
]
JobsOption = Annotated[
    int | None,
    typer.Option(
        "--jobs", "-j", min=1, metavar="N", help="Use at most N processes. The default is one for each core."
    ),
]


def coloured(verdict: str, ok: bool) -> str:
    return typer.style(
        verdict, "green" if ok else "yellow" if verdict in ("open", "unread") else "red", bold=True
    )


def print_json(result: object) -> None:
    print(json.dumps(result, allow_nan=False))


def rounded(bound: float | None, places: int, *, up: bool) -> str:
    """Rounded outward, so that the printed figure is a bound too. None stands for infinity."""
    if bound is None or bound == math.inf:
        return "inf"
    context = Context(400, ROUND_CEILING if up else ROUND_FLOOR)
    return str(Decimal(bound).quantize(Decimal(10) ** -places, context=context))


def interval(lower: float, upper: float | None, places: int) -> str:
    return f"[{rounded(lower, places, up=False)}, {rounded(upper, places, up=True)}]"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def print_left_out(notes: Iterable[str]) -> None:
    """Says what a table held that was not read."""
    for note in notes:
        print(f"Left out: {note}.")


def print_table(headings: list[str], rows: list[list[str]]) -> None:
    widths = [max(len(row[i]) for row in [headings, *rows] if i < len(row)) for i in range(len(headings))]
    for row in [headings, *rows]:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=False)).rstrip())


def check_picture_name(path: Path | None) -> None:
    """Refuses before the work, and not after it, a picture that could not be written."""
    if path and path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError("a picture's name must end in .png, .svg or .pdf", path)
    if path and not path.parent.is_dir():
        raise InputError("cannot write the picture: there is no such folder", path)
    if path:
        check_output(path, path.suffix.lower())


@contextmanager
def progress(title: str) -> Iterator[Callable[[float, float], None]]:
    """Yields `report(done, total)`, which draws a bar on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
