"""`regretproof check`."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regretproof.cli.display import JobsOption, JsonFlag, NoCacheFlag, print_json, progress
from regretproof.errors import InputError

if TYPE_CHECKING:
    from regretproof.checking.results import Report, TheoremResult

_COLOURS = {"proved": "green", "refuted": "red", "undefined": "red", "vacuous": "red", "open": "yellow"}


def _print_text(report: "Report") -> None:
    from regretproof.checking.text import summary, theorem_lines

    for theorem in report.theorems:
        text = "\n".join(theorem_lines(theorem))
        verdict = typer.style(
            theorem.verdict, "green" if theorem.ok else _COLOURS[theorem.verdict], bold=True
        )
        typer.echo(verdict + text.removeprefix(theorem.verdict))
    typer.echo(summary(report))


def _write_junit(report: "Report", file: Path) -> None:
    from regretproof.checking.ci import junit
    from regretproof.files import write_whole

    try:
        write_whole(file, junit(report))
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", file) from None


def command(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help=".thm files or folders; - is standard input. With none, the bundled proofs."),
    ] = None,
    as_json: JsonFlag = False,
    no_cache: NoCacheFlag = False,
    jobs: JobsOption = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
    github: Annotated[
        bool | None, typer.Option(help="Print GitHub annotations. On by default in GitHub Actions.")
    ] = None,
    smtlib: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write the obligations as SMT-LIB.")
    ] = None,
    second_opinion: Annotated[
        bool,
        typer.Option("--second-opinion", help="Replay the obligations in cvc5, and fail if it disagrees."),
    ] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Check again whenever a file is saved.")] = False,
) -> None:
    """Prove or refute each line of the theorems in .thm files."""
    from regretproof.checking.results import InternalError
    from regretproof.checking.run import Checker, Options, load

    options = Options(not no_cache, jobs, second_opinion, smtlib)
    annotates = os.environ.get("GITHUB_ACTIONS") == "true" if github is None else github
    if watch and (not paths or Path("-") in paths):
        raise InputError("--watch needs the files or folders to watch")
    if junit and junit.suffix.lower() == ".thm":
        raise InputError("--junit would overwrite this; give it a name such as report.xml", junit)
    passed: dict[str, TheoremResult] = {}

    def check() -> bool:
        try:
            entries = load(paths or [])
        except InputError as error:
            if annotates:
                from regretproof.checking.ci import annotation

                typer.echo(
                    annotation("error", error.file, error.line, "regretproof", error.cause), err=as_json
                )
            raise
        with progress("Checking") as advance:
            try:
                report = Checker(entries, options, advance).report_again(passed)
            except InternalError as error:
                sys.exit(f"internal error: {error}")
        if as_json:
            print_json(report.to_json())
        else:
            _print_text(report)
        if annotates:
            from regretproof.checking.ci import annotations

            for line in annotations(report):
                typer.echo(line, err=as_json)
        if junit:
            _write_junit(report, junit)
        return report.ok

    if not watch:
        raise typer.Exit(0 if check() else 1)
    from regretproof.checking.watch import changes

    with suppress(KeyboardInterrupt):
        for _ in changes(paths or []):
            try:
                check()
            except InputError as error:
                typer.echo(f"error: {error}", err=True)
            sys.stdout.flush()
            typer.echo("Waiting for a change; Ctrl-C stops.\n", err=True)
