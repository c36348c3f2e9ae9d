"""The command line. A command's module imports its engine inside the command, so that --help is quick."""

import gc
import inspect
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

import typer

from regretproof.cli import (
    audit,
    check,
    fuzz,
    lemmas,
    read,
    replay,
    run_automata,
    run_network,
    run_programs,
    volume,
)
from regretproof.errors import InputError, InternalError


def _group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def _add(group: typer.Typer, name: str, command: Callable[..., None]) -> None:
    """A list of commands cuts each description short, unless it is given as `short_help`."""
    summary = (inspect.getdoc(command) or "").partition("\n\n")[0]
    group.command(name, short_help=" ".join(summary.split()))(command)


app = _group("Prove, refute and fuzz the bounds of learning theory.")
for module in (check, read, lemmas, audit, fuzz, replay, volume):
    _add(app, module.__name__.rpartition(".")[2], module.command)

_RUN = "Run one of the bundled learners on your data, and show its loss beside its bound."
run = _group(_RUN)
_add(run, "automata", run_automata.command)
_add(run, "programs", run_programs.command)
_add(run, "network", run_network.command)
app.add_typer(run, name="run", short_help=_RUN)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"regretproof {version('regretproof')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    pass


def _run() -> None:
    try:
        try:
            app(prog_name="regretproof")
        finally:
            sys.stdout.flush()  # so that a full disk is noticed here
    except OSError as error:
        # Python would try again, as it exits, to write what standard output refused.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # a reader such as `head` has seen enough
            sys.exit(1)
        raise InputError(f"the command could not go on: {error.strerror or error}", error.filename) from None


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Greek name on a console that has no Greek
    try:
        _run()
    except InternalError as error:
        sys.exit(f"internal error: {error}")
    except InputError as error:
        with suppress(OSError):
            print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # spares a last collection, which walks over every term that was made
