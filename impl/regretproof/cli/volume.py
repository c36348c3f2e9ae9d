"""`regretproof volume`: C(w*, ε, f) for a model, and the bounds that follow from it."""

import math
import time
from functools import partial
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
    estimated,
    network_bound,
    pac_bayes_text,
    print_notes,
    with_nulls,
)
from regretproof.errors import InputError

_THEOREMS = {"regret": "bushnaq_2_1", "realisable": "realisable_2_1"}
_BOUND_TITLES = {"regret": "bound (2.1)", "realisable": "bound if labels come from f(w*)"}


def command(
    model: Annotated[Path, typer.Argument(metavar="MODEL.toml", help=MODEL_HELP)],
    eps: Annotated[
        float,
        typer.Option(
            help="Weights count as close to w* if no log-probability differs by more bits than this."
        ),
    ] = 0.1,
    seconds: Annotated[
        float | None,
        typer.Option(help="The time limit of the whole command. By default each part has 10 or 15 seconds."),
    ] = None,
    precision: Annotated[
        float, typer.Option(help="Stop once the certified interval for C is this many bits wide.")
    ] = 1e-3,
    horizon: Annotated[
        int | None,
        typer.Option(help="Also bound the regret over this many rounds, with the best eps that is found."),
    ] = None,
    curves: Annotated[
        bool,
        typer.Option(
            "--curves",
            help="Also estimate C from eps/8 to 8 eps, beside -log2 V of singular learning theory.",
        ),
    ] = False,
    exponents: Annotated[
        bool,
        typer.Option(
            "--lambda",
            help="Also estimate lambda and lambda', the rates at which -log2 V and C grow as eps falls.",
        ),
    ] = False,
    sgld: Annotated[
        bool, typer.Option("--sgld", help="Also estimate lambda by stochastic gradient Langevin dynamics.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw C and the bounds against eps in this .png, .svg or .pdf file.")
    ] = None,
    label: LabelOption = None,
    seed: SeedOption = 0,
    json: JsonFlag = False,
) -> None:
    """Certify a network's complexity, and bound its regret.

    The complexity C is -log2 of the prior mass of the weights that predict almost as the reference
    weights w* do, on every input in X. Over N rounds, Bayesian learning loses at most C + N * eps bits more
    than the network f(w*) does. This is Bushnaq's bound (2.1).
    """
    began = time.monotonic()
    from regretproof.cli.reports.figures import Deadline
    from regretproof.cli.reports.volume import VolumeQuery
    from regretproof.inductors.network.loading.model_file import load_with_notes

    deadline = Deadline.of_command(seconds, began)
    check_picture_name(plot)
    curves = curves or (plot is not None and horizon is None)
    query = VolumeQuery(
        eps=eps,
        precision=precision,
        seed=seed,
        horizon=horizon,
        curves=curves,
        exponents=exponents,
        sgld=sgld,
    )
    bounds = {name: partial(network_bound, theorem=theorem) for name, theorem in _THEOREMS.items()}
    problem, left_out, assumed = load_with_notes(model, label)
    result = with_nulls(query.answer(problem, bounds, deadline))
    result |= {"left_out": left_out, "assumed": assumed}
    if json:
        print_json(result)
    else:
        _show(result)
    if plot:
        _plot(result, plot)


def _show(result: Result) -> None:
    print_notes(result)
    c = result["complexity"]
    print(f"{counted(result['weights'], 'weight')} counted; eps = {result['eps']:g}; all figures in bits\n")
    print("Certified")
    print(f"  C is in {interval(c['lower'], c['upper'], 4)}")
    if horizon := result.get("horizon"):
        print(f"  Regret to f(w*) for N = {horizon['rounds']:,}")
        print(f"    PAC-Bayes bound: {pac_bayes_text(horizon['pac_bayes'], 4)}")
        for name, title in _BOUND_TITLES.items():
            bound, complexity = (rounded(horizon[name][key], 4, up=True) for key in ("bound", "complexity"))
            print(f"    {title}: {bound}, at eps = {horizon[name]['eps']:g} with C <= {complexity}")
    print("\nEstimated, not proved")
    print(f"  C: {estimate_beside(c)}")
    for name, title in (("complexity", "C"), ("volume", "-log2 V")):
        for row in result.get("curves", {}).get(name, ()):
            text = estimated(row["bits"], row["error"], row["note"], row["upper"])
            print(f"  {title} at eps = {row['eps']:g}: {text}")
    titles = {"lambda": "lambda", "lambda_prime": "lambda'", "lambda_sgld": "lambda by SGLD"}
    for name, row in result.get("exponents", {}).items():
        print(f"  {titles[name]}: {estimated(row['value'], row['error'], row['note'])}")


def _plot(result: Result, path: Path) -> None:
    from regretproof import plots

    certified, curves = result.get("horizon", {}).get("curve", []), result.get("curves", {})
    sources = [
        *((title, certified, name) for name, title in _BOUND_TITLES.items()),
        ("C, certified upper bound", certified, "upper"),
        ("C, certified lower bound", certified, "lower"),
        ("C, estimated", curves.get("complexity", []), "bits"),
        ("-log2 V, estimated", curves.get("volume", []), "bits"),
    ]
    # A bound climbs steeply away from its best eps, and would flatten the other curves.
    top = 2 * max((row["upper"] or 0 for row in certified), default=math.inf) + 2
    lines = {
        title: ([row["eps"] for row in known], [row[key] for row in known])
        for title, rows, key in sources
        if (known := [row for row in rows if row[key] is not None and row[key] <= top])
    }
    if not lines:
        raise InputError(
            "there is nothing to plot, since the sampler gave no estimate; raise --seconds, or try --horizon",
            path,
        )
    plots.save(plots.line_plot(lines, "ε (bits)", "bits", log_x=True), path)
