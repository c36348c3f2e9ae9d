"""`regretproof audit`."""

import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regretproof.cli.display import JobsOption, JsonFlag, NoCacheFlag, coloured, print_json, progress
from regretproof.errors import InputError

if TYPE_CHECKING:
    from regretproof.audit.results import Audit, Evidence, Paper, Ruling
    from regretproof.checking.run import Options

_COLOURS = {"holds": "green", "repaired": "yellow", "false": "red", "open": "blue", "not-checkable": "dim"}
_PIPED_WIDTH = 200
_LEAST_WIDTHS = {"evidence": 110, "title": 150}  # a narrower table leaves out the column
_OWN = "The audit's own theorems"
_KEY = (
    "A repaired claim is false as printed, and true after a change. It is a slip if\n"
    "the fault is only one of notation or wording.\n"
    "The scope says whether a claim was proved for all sizes, proved in part, or only\n"
    "checked on small cases.\n"
    "The least slack is the closest that any test run came to the claim's bound. It is\n"
    "negative if the bound was broken.\n"
    "--claim ID shows one claim's evidence, and --html FILE writes a full report.\n"
)


def _heading(paper: "Paper") -> str:
    return ": ".join(filter(None, [paper.ledger.author, paper.ledger.title]))


def _print_table(heading: str, rulings: list["Ruling"]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH)
    title = Text(heading, "bold")
    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("claim", overflow="fold")
    table.add_column("status", no_wrap=True)
    table.add_column("scope", no_wrap=True)
    table.add_column("least slack", justify="right")
    optional = [name for name, width in _LEAST_WIDTHS.items() if console.width >= width]
    for name in optional:
        table.add_column(name)
    for ruling in rulings:
        status = Text(f"{ruling.status} (slip)" if ruling.is_slip else ruling.status, _COLOURS[ruling.status])
        slack = "" if ruling.least_slack is None else f"{ruling.least_slack:.3g}"
        scope = Text((ruling.scope or "").replace("-", " ")) if ruling.ok else Text("FAILED", "bold red")
        more = {"evidence": Text(ruling.kinds), "title": Text(ruling.claim.title, "dim")}
        table.add_row(Text(ruling.claim.id), status, scope, slack, *(more[name] for name in optional))
    with console.capture() as drawn:
        console.print(table)
    typer.echo("\n".join(line.rstrip() for line in drawn.get().splitlines()))


def _print_evidence(item: "Evidence", is_detailed: bool) -> None:
    typer.echo(f"  {'ok' if item.finding.ok else 'FAILED'} {item.source.name}: {item.finding.summary}")
    details = item.theorem.lines() if item.theorem is not None and is_detailed else []
    for line in (*details, *(f"caution: {text}" for text in item.finding.cautions)):
        typer.echo(f"      {line}")
    if table := item.finding.table:
        rows = [table.header, *table.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            typer.echo("      " + "  ".join(map(str.ljust, row, widths)).rstrip())


def _print_ruling(ruling: "Ruling", is_detailed: bool) -> None:
    """Unless detailed, only the evidence that failed or calls for caution."""
    claim = ruling.claim
    typer.secho(f"{claim.id}: {claim.title}", bold=True)
    texts = {
        "where": claim.where,
        "claim": claim.says,
        "reading": claim.reading,
        "repair": claim.repair,
        "not proved": claim.unproved,
        "why": claim.why,
        "note": claim.note,
    }
    for label, text in texts.items():
        if text and is_detailed:
            typer.echo(f"  {label}: {text}")
    for heading, items in (("", ruling.direct), ("  A stricter reading would fail:\n", ruling.stricter)):
        shown = [item for item in items if is_detailed or not item.finding.ok or item.finding.cautions]
        typer.echo(heading if shown else "", nl=False)
        for item in shown:
            _print_evidence(item, is_detailed)
    typer.echo()


def _print_tally(heading: str, rulings: list["Ruling"]) -> None:
    from regretproof.audit.results import Tally

    tally = Tally.of(rulings)
    counts = ", ".join(f"{count} {status}" for status, count in tally.counts.items() if count)
    if counts:
        typer.echo(f"{heading}: {counts}.")
    if tally.reach:
        typer.echo(f"  True or repaired: {tally.reach}.")


def _print_text(result: "Audit", is_detailed: bool) -> None:
    """The conclusions come last, where a terminal leaves them in view."""
    for paper in result.papers:
        if paper.theirs:
            _print_table(_heading(paper), paper.theirs)
    if result.own:
        _print_table(_OWN, result.own)
    if not is_detailed:
        typer.secho(_KEY, dim=True)
    for paper in result.papers:
        if paper.summary:
            typer.secho(_heading(paper), bold=True)
            typer.echo(textwrap.fill(paper.summary, 80, initial_indent="  ", subsequent_indent="  ") + "\n")
    for ruling in result.rulings:
        if is_detailed or not ruling.ok or ruling.cautions:
            _print_ruling(ruling, is_detailed)
    for ledger in (paper.ledger for paper in result.papers if paper.ledger.written_by):
        typer.echo(f"The ledger on {ledger.author or ledger.title} was written by {ledger.written_by}.")
    _print_tally("Claims", result.theirs)
    _print_tally(_OWN, result.own)
    failures = sum(not item.finding.ok for item in result.evidence)
    verdict = f"{failures} failed" if failures else "none failed"
    typer.echo(f"Pieces of evidence: {len(result.evidence)} ran, {verdict}.")


def _is_latex(paths: list[Path]) -> bool:
    """Whether a paper is named, or the folders hold papers and nothing else to audit."""
    from regretproof.audit.run import ledger_files
    from regretproof.latex.tex.files import is_tex, papers_and_others

    return any(map(is_tex, paths)) or not (papers_and_others(paths)[1] or ledger_files(paths))


def _audit_latex(paths: list[Path], options: "Options", html: Path | None, as_json: bool) -> bool:
    from regretproof.checking.papers.results import PaperReport
    from regretproof.checking.run import check_sources
    from regretproof.files import write_output

    with progress("Auditing") as advance:
        report = check_sources(paths, options, advance)
    assert isinstance(report, PaperReport)
    if as_json:
        print_json(report.to_json())
    else:
        typer.echo(report.text(coloured))
    if html:
        from regretproof.audit.report import paper_page

        write_output(html, paper_page(report, ", ".join(map(str, paths))).encode(errors="replace"), ".html")
        typer.echo(f"The report is in {html}.", err=as_json)
    return report.ok


def command(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            help="The ledgers (.toml files that list a paper's claims), .thm files, folders or LaTeX paper"
            " to audit. If you give no path, the two papers that come with regretproof are audited."
        ),
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a full report to FILE, as one web page.")
    ] = None,
    claim: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID",
            help="Audit only this claim or paper, and show its evidence. You may repeat this option.",
        ),
    ] = None,
    as_json: JsonFlag = False,
    no_cache: NoCacheFlag = False,
    jobs: JobsOption = None,
) -> None:
    """Check the evidence for each claim of a paper, and report which claims hold.

    The exit status is 0 if all the evidence is confirmed, 1 if some is not, and 2 if there is an error
    in the command or in a file.
    """
    from regretproof.audit.run import audit
    from regretproof.checking.run import Options
    from regretproof.files import check_output, write_output

    if html:
        check_output(html, ".html")
    options = Options(cache=not no_cache, jobs=jobs)
    if paths and _is_latex(paths):
        if claim or any(path.suffix.lower() == ".toml" for path in paths):
            raise InputError("a .tex paper is audited as a whole, with no ledger and no --claim")
        raise typer.Exit(0 if _audit_latex(paths, options, html, as_json) else 1)
    with progress("Auditing") as advance:
        result = audit(paths or [], claim or [], options, advance)
    if as_json:
        print_json(result.to_json())
    else:
        _print_text(result, bool(claim))
    if html:
        from regretproof.audit.report import page

        write_output(html, page(result).encode(), ".html")
        typer.echo(f"The report is in {html}.", err=as_json)
    raise typer.Exit(0 if result.ok else 1)
