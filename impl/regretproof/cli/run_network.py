"""`regretproof run network`: Bayesian learning over a model's weights on the user's stream, beside (2.1)."""

import time
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from regretproof.cli.display import (
    JsonFlag,
    LabelOption,
    check_picture_name,
    counted,
    interval,
    print_json,
    rounded,
)
from regretproof.cli.networks import (
    MODEL_HELP,
    Result,
    SeedOption,
    estimate_beside,
    network_bound,
    pac_bayes_text,
    print_notes,
    with_nulls,
)
from regretproof.errors import InputError


class Method(StrEnum):
    auto = "auto"
    rigorous = "rigorous"
    sampled = "sampled"


def command(
    data: Annotated[
        str,
        typer.Argument(
            metavar="DATA",
            help="A table with one row of inputs and a label for each round, or - for standard input.",
        ),
    ],
    model: Annotated[Path, typer.Option(metavar="MODEL.toml", help=MODEL_HELP)],
    eps: Annotated[
        float | None,
        typer.Option(help="The tolerance eps in the bound, in bits. By default the best is searched for."),
    ] = None,
    label: LabelOption = None,
    method: Annotated[
        Method,
        typer.Option(help="Whether the loss is certified or sampled. auto certifies it for up to 3 weights."),
    ] = Method.auto,
    own_inputs: Annotated[
        bool,
        typer.Option(
            "--own-inputs", help="Use the inputs in DATA as the set X, in place of the model file's."
        ),
    ] = False,
    seconds: Annotated[
        float | None,
        typer.Option(
            help="The time limit of the whole command, except for --predictions. "
            "By default each certified figure has 10 or 15 seconds."
        ),
    ] = None,
    particles: Annotated[
        int, typer.Option(help="The number of samples of the weights. More are slower and more accurate.")
    ] = 512,
    predictions: Annotated[
        bool, typer.Option("--predictions", help="Also print the probability of each label in each round.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the regret and its bound in this .png, .svg or .pdf file.")
    ] = None,
    seed: SeedOption = 0,
    json: JsonFlag = False,
) -> None:
    """Predict labels by Bayesian learning over a network's weights.

    The total log loss is shown beside two bounds: Bushnaq's bound (2.1), and the PAC-Bayes bound.
    """
    began = time.monotonic()
    from regretproof.cli.reports.figures import Deadline
    from regretproof.cli.reports.stream import StreamQuery, read_stream
    from regretproof.inductors.network.loading.model_file import load_with_notes

    deadline = Deadline.of_command(seconds, began)
    check_picture_name(plot)
    query = StreamQuery(
        eps=eps, method=method, particles=particles, seed=seed, predictions=predictions, by_round=bool(plot)
    )
    problem, of_model, assumed = load_with_notes(model, label)
    stream, left_out = read_stream(data, problem, label, own_inputs=own_inputs)
    result, losses = map(with_nulls, query.answer(stream, network_bound, deadline))
    result |= {"left_out": left_out + of_model, "assumed": assumed}
    if json:
        print_json(result)
    else:
        _show(result)
    if plot:
        _plot(result, losses, stream.reference_losses().tolist(), plot)
    if result["verdict"] == "violated":
        raise typer.Exit(1)


def _describe(figures: Result, certified: float | None = None) -> str:
    parts = []
    if "lower" in figures:
        parts.append(f"in {interval(figures['lower'], figures['upper'], 3)}, certified")
    if "estimate" in figures:
        text = estimate_beside(figures, certified)
        parts.append(text if figures["estimate"] is None else f"estimate: {text}")
    return f"\n{'':17}".join(parts)


def _show(result: Result) -> None:
    print_notes(result)
    for done, shares in enumerate(result.get("predictions", ()), 1):
        print(done, *(f"{share:.4f}" for share in shares))
    if result.get("prediction_error", 0) > 0.001:
        print(
            f"Each probability is certified only to within {rounded(result['prediction_error'], 3, up=True)}."
        )
    sizes = f"{counted(result['rounds'], 'round')}, {counted(result['weights'], 'weight')}"
    print(f"{sizes} counted; all figures in bits\n")
    lines = {
        "loss": _describe(result["loss"], result["pac_bayes"]["bound"]),
        "loss of f(w*)": "inf" if result["reference_loss"] is None else f"{result['reference_loss']:.3f}",
        "eps": f"{result['eps']:g}",
        "C": _describe(result["complexity"]),
        "bound (2.1)": rounded(result["bound"], 3, up=True),
        "PAC-Bayes bound": pac_bayes_text(result["pac_bayes"], 3),
        "guessing": f"{result['guessing']:.3f}",
        "accuracy": f"{result['reference_accuracy']:.1%} for f(w*)",
        "verdict": result["verdict"],
    }
    if "likely_bound" in result:
        lines["bound (2.1)"] += f"; {rounded(result['likely_bound'], 3, up=True)} with probability 0.99"
    for name, figures in (("bound (2.1)", result), ("PAC-Bayes bound", result["pac_bayes"])):
        if figures["vacuous"]:
            lines[name] += "; vacuous, since guessing does as well"
    if "accuracy" in result:
        lines["accuracy"] = f"{result['accuracy']:.1%}, and {lines['accuracy']}"
    if result["verdict"] == "undecided":
        lines["verdict"] += ": both bounds are proved, but these figures are too loose to confirm (2.1) here"
    for name, text in lines.items():
        print(f"{name:17}{text}")


def _plot(result: Result, losses: dict[int, Result], references: Sequence[float], path: Path) -> None:
    """Draws regret, since the loss of f(w*) would dwarf the gap between the two sides."""
    from regretproof import plots

    if result["reference_loss"] is None:
        raise InputError("there is no regret to plot: f(w*) gives a label probability 0", path)
    curves = {}
    for title, key in (
        ("certified upper", "upper"),
        ("estimated", "estimate"),
        ("99% upper", "estimate_upper"),
    ):
        if known := [done for done, loss in losses.items() if loss.get(key) is not None]:
            curves[f"regret, {title}"] = known, [losses[done][key] - references[done - 1] for done in known]
        complexity = result["complexity"].get(key)
        if key != "estimate" and complexity is not None and (key == "upper" or "likely_bound" in result):
            bounds = [network_bound(complexity, result["eps"], done) for done in losses]
            curves[f"bound (2.1), {title} C"] = list(losses), bounds
    plots.save(plots.line_plot(curves, "round", "bits above the loss of f(w*)"), path)
