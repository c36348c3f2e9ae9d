"""`regretproof check`."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regretproof.cli.display import JobsOption, JsonFlag, NoCacheFlag, coloured, print_json, progress
from regretproof.errors import InputError

if TYPE_CHECKING:
    from regretproof.checking.results import TheoremResult


def _watch(paths: list[Path], check: Callable[[], bool]) -> None:
    from regretproof.checking.watch import changes

    with suppress(KeyboardInterrupt):
        for _ in changes(paths):
            try:
                check()
            except InputError as error:
                typer.echo(f"error: {error}", err=True)
            sys.stdout.flush()
            typer.echo("Waiting for a change. Press Ctrl-C to stop.\n", err=True)


def command(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            help="The .thm files, LaTeX papers or folders to check. Write - to read standard input."
            " If you give no path, the proofs that come with regretproof are checked."
        ),
    ] = None,
    as_json: JsonFlag = False,
    no_cache: NoCacheFlag = False,
    jobs: JobsOption = None,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the verdicts to FILE as JUnit XML.")
    ] = None,
    github: Annotated[
        bool | None,
        typer.Option(
            help="Mark each failing line in a GitHub pull request. This is on by default in GitHub Actions."
        ),
    ] = None,
    smtlib: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Write the solver's part of each proof to FOLDER, as SMT-LIB scripts for another solver.",
        ),
    ] = None,
    second_opinion: Annotated[
        bool,
        typer.Option(
            "--second-opinion",
            help="Have cvc5, SymPy and mpmath repeat the calculations that each verdict rests on."
            " This needs the cvc5 extra.",
        ),
    ] = False,
    explain: Annotated[
        bool,
        typer.Option(
            "--explain", help="For each line that stays open, show what the search tried and what stopped it."
        ),
    ] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Check again whenever a file is saved.")] = False,
) -> None:
    """Prove or refute each line of a .thm file, and each displayed step of a LaTeX paper.

    The exit status is 0 if everything passes, 1 if something does not, and 2 if there is an error in
    the command or in a file.
    """
    from regretproof.checking import ci
    from regretproof.checking.run import Options, check_sources
    from regretproof.files import check_output, write_output

    options = Options(not no_cache, jobs, second_opinion, smtlib, explain)
    annotates = os.environ.get("GITHUB_ACTIONS") == "true" if github is None else github
    if watch and (not paths or Path("-") in paths):
        raise InputError("--watch needs the files or folders to watch")
    if junit:
        check_output(junit, ".xml")
    if not paths:
        typer.echo("Checking the bundled proofs. To check your own, run `regretproof check .`", err=True)
    passed: dict[str, TheoremResult] = {}

    def annotate(lines: Iterable[str]) -> None:
        for line in lines if annotates else ():
            typer.echo(line, err=as_json)

    def check() -> bool:
        try:
            with progress("Checking") as advance:
                report = check_sources(paths or [], options, advance, passed)
        except InputError as error:
            annotate([ci.annotation("error", error.file, error.line, "regretproof", error.cause)])
            if junit:
                write_output(junit, ci.junit_of_error(error), ".xml")
            raise
        if as_json:
            print_json(report.to_json())
        else:
            typer.echo(report.text(coloured))
        annotate(ci.annotations(report))
        if junit:
            write_output(junit, ci.junit(report), ".xml")
        return report.ok

    if watch:
        _watch(paths or [], check)
    elif not check():
        raise typer.Exit(1)
