"""`regretproof run automata`: weighted majority over all K-state predictors, on the user's symbols."""

import os
from decimal import ROUND_CEILING, Context, Decimal
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from regretproof.cli.display import (
    JsonFlag,
    check_picture_name,
    counted,
    print_json,
    print_left_out,
    print_table,
    progress,
    rounded,
)
from regretproof.errors import InputError

if TYPE_CHECKING:
    from regretproof.cli.reports.automata import Summary
    from regretproof.inductors.automata import Vote
    from regretproof.readers.symbols import Data

SHOWN_ROUNDS, SHOWN_SYMBOLS = 10, 8


class Split(StrEnum):
    characters = "characters"
    words = "words"


def command(
    data: Annotated[
        list[str],
        typer.Argument(
            metavar="DATA",
            help="One or more files that hold text, a list or a table, or - for standard input.",
        ),
    ],
    states: Annotated[
        int | None,
        typer.Option(help="The number of states of each predictor. The default is 3, or fewer for prose."),
    ] = None,
    reward: Annotated[
        str,
        typer.Option(help="A right prediction multiplies a predictor's weight by this, such as 2 or 3/2."),
    ] = "2",
    alphabet: Annotated[
        str | None,
        typer.Option(
            help="The possible symbols, as in 01 or rain,sun. By default they are those in the data."
        ),
    ] = None,
    label: Annotated[
        str | None,
        typer.Option(
            "--label",
            "--column",
            metavar="COLUMN",
            help="The table's column of symbols, by heading or by number.",
        ),
    ] = None,
    split: Annotated[
        Split | None,
        typer.Option(
            help="Whether each character or each word is a symbol. A table's cell counts as a word."
        ),
    ] = None,
    lines: Annotated[bool, typer.Option("--lines", help="Read each line as a sequence of its own.")] = False,
    group: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Read one sequence for each value of this column.")
    ] = None,
    best: Annotated[
        bool, typer.Option("--best", help="Also show a predictor that makes the fewest mistakes.")
    ] = False,
    best_only: Annotated[
        bool,
        typer.Option("--best-only", help="Find the best predictor without the vote, which is much quicker."),
    ] = False,
    curve: Annotated[
        bool,
        typer.Option(
            "--curve",
            help="Repeat the data forever, and give the fewest errors per period for 1 state and up.",
        ),
    ] = False,
    tolerance: Annotated[
        float,
        typer.Option(help="Drop light predictors to save time, with at most this error in each share."),
    ] = 0,
    plot: Annotated[
        Path | None,
        typer.Option(
            help="Draw the mistakes and their bound, or the curve, in this .png, .svg or .pdf file."
        ),
    ] = None,
    diagram: Annotated[
        Path | None, typer.Option(help="Draw the best predictor in this .png, .svg or .pdf file.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Run even if it would take too long or too much memory.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Predict a sequence by a vote of all finite-state predictors.

    This is weighted majority over every predictor with the given number of states. Its mistakes are shown
    beside Macleod's bound (4), and the exit status is 1 if they exceed it.
    """
    from regretproof.cli.reports import diagrams
    from regretproof.cli.reports.automata import summarise, totals, usual_states
    from regretproof.inductors.arguments import exact_reward
    from regretproof.readers.symbols import read_sequences

    if [curve, best_only, tolerance != 0].count(True) > 1:
        raise InputError("--curve, --best-only and --tolerance exclude each other")
    if best_only and plot:
        raise InputError("--plot shows the vote or the curve, so it does not go with --best-only")
    if data[0].isalnum() and not os.path.exists(data[0]):
        raise InputError(
            "no such file; to give the symbols directly, pipe them in and pass - as DATA", data[0]
        )
    check_picture_name(plot)
    check_picture_name(diagram)
    if plot and diagram and plot.resolve() == diagram.resolve():
        raise InputError("--diagram would overwrite --plot; give each its own name", plot)
    factor = exact_reward(reward)
    sequences = read_sequences(data, alphabet, label, split=split and split.value, lines=lines, group=group)
    if len(sequences) > 1 and (plot or diagram):
        raise InputError(f"--plot and --diagram show one sequence, and the data has {len(sequences):,}")
    states = usual_states(sequences) if states is None else states
    with progress(f"{states}-state predictors") as report:
        summaries = [
            summarise(
                sequence,
                states,
                "curve" if curve else "best" if best_only else "vote",
                reward=factor,
                tolerance=tolerance,
                with_best=best or diagram is not None,
                force=force,
                report=report,
            )
            for sequence in sequences
        ]
    first = summaries[0]
    if not as_json:
        _print_text(summaries, totals(summaries))
    elif len(summaries) == 1 and not lines and group is None:
        print_json(first.as_json())
    else:
        each = [{"name": summary.data.name} | summary.as_json() for summary in summaries]
        print_json(totals(summaries) | {"sequences": each})
    if plot or diagram:
        from regretproof.plots import save

        if plot:
            save(diagrams.mistakes_figure(first), plot)
        if diagram and first.best:
            save(diagrams.diagram_figure(first.best, first.data.alphabet), diagram)
    if any(summary.breaks_bound() for summary in summaries):
        raise typer.Exit(1)


def _print_text(summaries: list["Summary"], total: dict[str, Any]) -> None:
    from regretproof.cli.reports.diagrams import diagram_text

    first = summaries[0]
    print_left_out(total["left_out"])
    if len(summaries) > 1:
        _print_sequences(summaries)
    elif first.vote:
        _print_rounds(first.vote, first.data)
    for name, value in (_describe_data(summaries, total) | _describe_figures(summaries, total)).items():
        print(f"{name:17}{value}")
    for summary in summaries:
        if len(summaries) > 1 and (summary.curve or summary.best):
            print(f"\n{summary.data.name}")
        if summary.curve:
            print("\nstates  least errors a period")
            for point in summary.curve:
                print(f"{point.states:6}  {point.errors}")
        if summary.best:
            print(f"\n{diagram_text(summary.best, summary.data.alphabet)}")


def _describe_data(summaries: list["Summary"], total: dict[str, Any]) -> dict[str, str]:
    names = " ".join(map(_shown, total["alphabet"]))
    lines = {"symbols": f"{total['symbols']:,}, over the alphabet {names}"}
    if len(total["alphabet"]) == 1:
        lines["symbols"] += " (name other symbols with --alphabet)"
    joined = sum(summary.data.joined_lines for summary in summaries)
    if len(summaries) > 1:
        lines["sequences"] = f"{len(summaries):,}, each learnt from scratch; the figures are their sums"
        if joined:
            lines["lines"] = f"{joined:,}, joined within their sequences"
    elif joined:
        lines["lines"] = f"{joined:,}, joined into one sequence; --lines reads each as its own"
    return lines


def _describe_figures(summaries: list["Summary"], total: dict[str, Any]) -> dict[str, str]:
    lines, votes = {}, [summary.vote for summary in summaries if summary.vote]
    if votes:
        pool = format(Decimal(votes[0].predictors), "," if votes[0].predictors < 10**19 else ".2e")
        lines["predictors"] = f"{pool} with {counted(total['states'], 'state')}, reward {votes[0].reward}"
        undecided = sum(len(outcome.undecided) for outcome in votes)
        doubt = f" (give or take {undecided} undecided)" if undecided else ""
        lines["mistakes"] = f"{total['mistakes']:,}{doubt}"
        lines["accuracy"] = f"{total['accuracy']:.1%}"
        lines["bound"] = f"{Decimal(rounded(total['bound'], 2, up=True)):,}"
        if total["vacuous"]:
            lines["bound"] += ", which is vacuous: guessing does as well"
    if "guessing" in total:
        lines["guessing"] = f"{total['guessing']:,.1f} mistakes on average"
    if votes:
        lines["CTW"] = f"{counted(total['ctw_mistakes'], 'mistake')} by context tree weighting, as a baseline"
    if any(outcome.pruned for outcome in votes):
        error = Context(2, ROUND_CEILING).create_decimal(max(outcome.error for outcome in votes))
        lines["pruned"] = f"each share is within {error:g}"
        mistakes = sum(outcome.best_mistakes for outcome in votes)
        lines["best not pruned"] = f"{counted(mistakes, 'mistake')}, chosen in hindsight"
    if "best_mistakes" in total:
        lines["best predictor"] = f"{counted(total['best_mistakes'], 'mistake')}, chosen in hindsight"
    return lines


def _shown(symbol: str) -> str:
    return "␣" if symbol == " " else symbol


def _print_sequences(summaries: list["Summary"]) -> None:
    titles = {"symbols": "symbols", "mistakes": "mistakes", "ctw_mistakes": "CTW", "best_mistakes": "best"}
    keys = [key for key in titles if all(key in summary.figures for summary in summaries)]
    rows = [[each.data.name, *(f"{each.figures[key]:,}" for key in keys)] for each in summaries]
    print_table(["sequence", *map(titles.__getitem__, keys)], rows)
    print()


def _print_rounds(outcome: "Vote", read: "Data") -> None:
    """The last few rounds."""
    names, rounds = [*map(_shown, read.alphabet)], len(read.symbols)
    table = [["round", *(f"share of {name}" for name in names[:SHOWN_SYMBOLS]), "predicted", "read"]]
    for t in range(max(0, rounds - SHOWN_ROUNDS), rounds):
        shares = (f"{share:.6f}" for share in outcome.shares[t, :SHOWN_SYMBOLS])
        table.append([f"{t + 1:,}", *shares, names[outcome.predictions[t]], names[read.symbols[t]]])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        print("  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)))
    print()
