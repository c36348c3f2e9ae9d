"""`regretproof run programs`: bounded Solomonoff induction on the user's examples."""

from pathlib import Path
from typing import Annotated, Any

import typer

from regretproof.cli.display import (
    JsonFlag,
    LabelOption,
    check_picture_name,
    counted,
    interval,
    print_json,
    print_left_out,
    print_table,
)
from regretproof.errors import InputError

Json = dict[str, Any]
SHOWN_ROWS = 20


def command(
    data: Annotated[
        str,
        typer.Argument(
            help="A table whose rows are an input and a label, such as 0110,1, or - for standard input."
        ),
    ],
    label: LabelOption = None,
    bits: Annotated[
        int, typer.Option(help="The length of every program. Each further bit nearly doubles the time.")
    ] = 24,
    steps: Annotated[
        int | None,
        typer.Option(help="The most steps that a program may take. The default is 4 times the cells."),
    ] = None,
    cells: Annotated[
        int | None,
        typer.Option(help="The length of the tape. The default is 16 cells, or more if an input needs them."),
    ] = None,
    predict: Annotated[
        list[str] | None,
        typer.Option(help="Predict the label of this input after the last row. You can repeat this option."),
    ] = None,
    top: Annotated[int, typer.Option(min=0, max=1000, help="Show this many of the likeliest programs.")] = 5,
    unbounded: Annotated[
        bool,
        typer.Option(
            "--unbounded", help="Also bound what the predictions would be with no limit on steps or cells."
        ),
    ] = False,
    interpret: Annotated[
        bool,
        typer.Option(
            "--interpret", help="Also run the best program through an interpreter on a second machine."
        ),
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the loss and its bound in this .png, .svg or .pdf file.")
    ] = None,
    threads: Annotated[
        int | None, typer.Option(help="The number of threads. The default is one for each core.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Run even if it may take hours or exhaust memory.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Predict labels by mixing all programs of a given length.

    This is bounded Solomonoff induction. Each label is predicted from the rows before it by Bayes' rule.
    The bound on the loss is a program's own loss plus its complexity C, which is its length in bits.
    """
    from regretproof.cli.reports.programs import summarise
    from regretproof.readers.examples import parse_input, read_examples_with_notes

    check_picture_name(plot)
    questions = [(parse_input(x, "--predict"), None) for x in predict or []]
    examples, left_out = read_examples_with_notes(data, label)
    result = summarise(
        examples + questions,
        bits,
        steps,
        cells,
        top=top,
        unbounded=unbounded,
        interpret=interpret,
        threads=threads,
        force=force,
    )
    result["left_out"] = left_out
    (print_json if as_json else _show)(result)
    if plot:
        _plot(result, plot)
    if result.get("second_machine") and not result["second_machine"]["same_output"]:
        raise typer.Exit(1)


def _plot(result: Json, path: Path) -> None:
    from regretproof import plots

    rows = [n for n, label in enumerate(result["labels"]) if label is not None]
    if result["bounds"] is None or not rows:
        raise InputError(
            "there is nothing to plot, since a plot needs a row with a label and a program that halts", path
        )
    losses, bounds = ([result[key][n] for n in rows] for key in ("losses", "bounds"))
    plots.save(plots.loss_plot(losses, bounds, "bits"), path)


def _show(result: Json) -> None:
    print_left_out(result["left_out"])
    memory = result["peak_memory_bytes"]
    print(
        f"With {result['steps']} steps and {result['cells']} cells, the 2^{result['bits']} programs behave "
        f"in {counted(result['behaviours'], 'way')} on these inputs.\n"
        f"The run took {result['seconds']:.1f} s" + (f" and {memory / 2**20:,.0f} MiB." if memory else ".")
    )
    _show_predictions(result)
    if result["likeliest"]:
        print("\nThese behaviours are the likeliest, each with its complexity C and shortest program:")
        print_table(
            ["posterior", "loss", "C", "2^-C", "prior mass", "program"],
            [
                [f"{each['posterior']:.4f}", f"{each['loss']:.2f}", *_prior(each), each["code"] or "(empty)"]
                for each in result["likeliest"]
            ],
        )
    if fit := result["exact_fit"]:
        length, least, mass = _prior(fit)
        beside = (
            f"; C = {length}, and 2^-C = {least}"
            if fit["complexity"] is not None
            else ", but each of them asks for more bits"
        )
        print(f"\nPrograms that are sure of every label have prior mass {mass}{beside}.")
    if not (best := result["comparator"]):
        print(f"\nThe loss is {result['loss']:.3f} bits.")
        print("There is no bound, since every program asks for more bits.")
        _show_baseline(result)
        return
    print(
        f"\nThe best bound, chosen in hindsight, comes from the program {best['code']} "
        f"(C = {best['complexity']}, loss {best['loss']:.3f}):"
    )
    print("\n".join("    " + line for line in best["pseudocode"].splitlines()))
    print(f"\nThe loss is {result['loss']:.3f} bits, and its bound is {result['bound']:.3f} bits.")
    _show_baseline(result)
    if second := result.get("second_machine"):
        print(
            f"\nOn the register machine, after a {second['prefix_bits']}-bit interpreter, it gives "
            f"{'the same' if second['same_output'] else 'DIFFERENT'} output "
            f"in {second['slowdown']:.1f} times the steps.\n"
            f"With programs of at least {second['least_bits']} bits, {second['steps']:,} steps and "
            f"{second['space']:,} bits of space, "
            f"that machine's mixture has the bound {second['bound']:.3f} bits."
        )


def _show_baseline(result: Json) -> None:
    if result["accuracy"] is not None:
        remark = ", so the bound is vacuous" if result["vacuous"] and result["comparator"] else ""
        print(f"Guessing loses {counted(result['guessing'], 'bit')}{remark}.")
        print(f"The accuracy is {result['accuracy']:.1%}.")


def _show_predictions(result: Json) -> None:
    levels, count = result.get("unbounded", []), len(result["labels"])
    rows = []
    for n, label in enumerate(result["labels"]):
        if label is None or not SHOWN_ROWS // 2 <= n < count - SHOWN_ROWS // 2:
            losses = [f"{result['losses'][n]:.3f}", f"{result['bounds'][n]:.3f}" if result["bounds"] else "-"]
            cells = [str(n + 1), result["inputs"][n] or "-", "?" if label is None else str(label)]
            cells += [f"{result['predictions'][n]:.4f}", *(["", ""] if label is None else losses)]
            ranges = (level["predictions"][n] for level in levels)
            rows.append(cells + [interval(lower, upper, 6) for lower, upper in ranges])
        elif rows[-1]:
            rows.append([])
    print("\nP(1) with no limits lies in each interval, found with t steps and s cells:" if levels else "")
    limits = [f"t={level['steps']}, s={level['cells']}" for level in levels]
    print_table(["row", "input", "label", "P(1)", "loss", "bound", *limits], rows)
    if hidden := count - sum(map(bool, rows)):
        print(f"The table leaves out {counted(hidden, 'row')} in the middle; --json gives them all.")


def _prior(described: Json) -> list[str]:
    length, mass = described["complexity"], f"{2 ** -described['prior_bits']:.2e}"
    return ["-", "-", mass] if length is None else [str(length), f"{2**-length:.2e}", mass]
