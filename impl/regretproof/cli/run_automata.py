"""`regretproof run automata`: weighted majority over all K-state predictors, on the user's symbols."""

import os
from decimal import ROUND_CEILING, Context, Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regretproof.cli.display import JsonFlag, check_picture_name, print_json, progress, rounded
from regretproof.errors import InputError

if TYPE_CHECKING:
    from regretproof.inductors.automata import Vote
    from regretproof.inductors.automata.data import Data
    from regretproof.inductors.automata.summary import Summary

SHOWN_ROUNDS, SHOWN_SYMBOLS = 10, 8


def command(
    data: Annotated[
        str,
        typer.Argument(metavar="DATA", help="A file with a string, a list or a table; - is standard input."),
    ],
    states: Annotated[int, typer.Option(help="K, the states of each predictor.")] = 3,
    reward: Annotated[str, typer.Option(help="The factor for a right prediction, such as 2 or 3/2.")] = "2",
    alphabet: Annotated[
        str | None, typer.Option(help="The symbols, as 01 or rain,sun. [default: those in the data]")
    ] = None,
    column: Annotated[str | None, typer.Option(help="The table's column, by name or number.")] = None,
    best: Annotated[bool, typer.Option("--best", help="Add the best single predictor.")] = False,
    best_only: Annotated[
        bool, typer.Option("--best-only", help="Skip the vote; this reaches more states.")
    ] = False,
    curve: Annotated[
        bool,
        typer.Option(
            "--curve", help="Read the data as one period; give the least errors a period for 1 to K states."
        ),
    ] = False,
    tolerance: Annotated[float, typer.Option(help="Prune, with at most this error in each share.")] = 0,
    plot: Annotated[
        Path | None, typer.Option(help="Plot mistakes and bound, or the curve, to this file.")
    ] = None,
    diagram: Annotated[Path | None, typer.Option(help="Draw the best predictor to this file.")] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Run even if it would take too long or too much memory.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Weighted majority over all K-state predictors."""
    from regretproof.inductors.arguments import exact_reward
    from regretproof.inductors.automata import pictures, read_symbols
    from regretproof.inductors.automata.summary import summarise
    from regretproof.stated import bound

    if sum((curve, best_only, bool(tolerance))) > 1:
        raise InputError("--curve, --best-only and --tolerance exclude each other")
    if best_only and plot:
        raise InputError("--plot shows the vote or the curve, so it does not go with --best-only")
    if data.isalnum() and not os.path.exists(data):
        raise InputError("no such file; to give the symbols directly, pipe them in and pass - as DATA", data)
    check_picture_name(plot)
    check_picture_name(diagram)
    factor, read = exact_reward(reward), read_symbols(data, alphabet, column)
    with progress(f"{states}-state predictors") as report:
        summary = summarise(
            read,
            states,
            "curve" if curve else "best" if best_only else "vote",
            reward=factor,
            tolerance=tolerance,
            with_best=best or diagram is not None,
            force=force,
            bound=bound,
            report=report,
        )
    if as_json:
        print_json(summary.as_json())
    else:
        _print_text(summary)
        if summary.best:
            print(f"\n{pictures.diagram_text(summary.best, read.alphabet)}")
    if plot or diagram:
        from regretproof.plots import save

        if plot:
            save(pictures.mistakes_figure(summary), plot)
        if diagram and summary.best:
            save(pictures.diagram_figure(summary.best, read.alphabet), diagram)
    if summary.breaks_bound():
        raise typer.Exit(1)


def _print_text(summary: "Summary") -> None:
    read = summary.data
    lines = {"symbols": f"{len(read.symbols):,}, over the alphabet {' '.join(read.alphabet)}"}
    if len(read.alphabet) == 1:
        lines["symbols"] += " (name other symbols with --alphabet)"
    if outcome := summary.vote:
        _print_rounds(outcome, read)
        pool = format(Decimal(outcome.predictors), "," if outcome.predictors < 10**19 else ".2e")
        lines["predictors"] = f"{pool} with {summary.states} states, reward {outcome.reward}"
        doubt = f" (give or take {len(outcome.undecided)} undecided)" if outcome.undecided else ""
        lines["mistakes"] = f"{outcome.mistakes:,}{doubt}"
        lines["bound"] = f"{Decimal(rounded(summary.bound(outcome.best_mistakes), 2, up=True)):,}"
        if outcome.pruned:
            error = Context(2, ROUND_CEILING).create_decimal(outcome.error)
            lines["pruned"] = f"each share is within {error:g}"
            lines["best not pruned"] = f"{outcome.best_mistakes:,} mistakes"
    if summary.best_mistakes is not None:
        lines["best predictor"] = f"{summary.best_mistakes:,} mistakes"
    for name, value in lines.items():
        print(f"{name:17}{value}")
    if summary.curve:
        print("\nstates  least errors a period")
        for point in summary.curve:
            print(f"{point.states:6}  {point.errors}")


def _print_rounds(outcome: "Vote", read: "Data") -> None:
    """The last few rounds."""
    names, rounds = read.alphabet, len(read.symbols)
    table = [["round", *(f"share of {name}" for name in names[:SHOWN_SYMBOLS]), "predicted", "read"]]
    for t in range(max(0, rounds - SHOWN_ROUNDS), rounds):
        shares = (f"{share:.6f}" for share in outcome.shares[t, :SHOWN_SYMBOLS])
        table.append([f"{t + 1:,}", *shares, names[outcome.predictions[t]], names[read.symbols[t]]])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        print("  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)))
    print()
