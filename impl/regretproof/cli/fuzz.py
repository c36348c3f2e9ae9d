"""`regretproof fuzz`, and the options and display that `regretproof replay` shares with it."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from regretproof.cli.display import JsonFlag, check_picture_name, print_json, progress
from regretproof.errors import InputError

if TYPE_CHECKING:
    from regretproof.fuzzing import Bound, Result


def _option(*names: str, help: str, metavar: str | None = None, **more: Any) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, show_default=False, **more)


BoundName = Annotated[
    str | None,
    _option(
        "--bound",
        help=(
            "The bound that the learner should keep: log-loss, weighted-majority, squared-loss, hedge, "
            "perceptron, fixed-share, kt, ctw, gradient-descent, adagrad, exp3, exp3-pathwise, ucb1, "
            "or a theorem of your own as FILE.thm:NAME."
        ),
        metavar="NAME",
    ),
]
Settings = Annotated[
    list[str] | None,
    _option(
        "--set",
        help="Set a parameter of the bound, as in eta=1/4 or prior=2,1,1. You can repeat this option.",
        metavar="NAME=VALUE",
    ),
]
GameName = Annotated[
    str | None,
    _option(
        "--game",
        help="The game that your theorem is about, or a game of your own as file.py:Name.",
        metavar="NAME",
    ),
]
Precision = Annotated[
    str | None,
    _option(
        "--precision",
        help="The floats in which the learner computes: float64 (the default) or float32.",
        metavar="TYPE",
    ),
]
Slack = Annotated[
    float | None,
    _option("--slack", help="Allow this much more loss in each round, for a learner that rounds a lot."),
]
Patience = Annotated[
    float, typer.Option(help="Report a hang if one call of the learner takes more seconds than this.")
]
WITNESSES = Path(".regretproof/witnesses")
Witnesses = Annotated[Path, typer.Option(help="The folder in which failing streams (witnesses) are saved.")]
Plot = Annotated[
    Path | None,
    _option("--plot", help="Draw the loss and the bound in this .png, .svg or .pdf file.", metavar="FILE"),
]


def command(
    target: Annotated[
        str | None,
        typer.Argument(
            help="The class or function that makes your learner, as file.py:Name or module:Name. "
            "It may also name a bundled inductor. With no target, all the bundled inductors are fuzzed."
        ),
    ] = None,
    bound_name: BoundName = None,
    seconds: Annotated[
        float | None, _option(help="Search for this many seconds. A learner of your own gets 10 by default.")
    ] = None,
    examples: Annotated[
        int | None,
        _option(help="Play this many streams. With no --seconds, the same seed then gives the same run."),
    ] = None,
    seed: Annotated[
        int | None, _option(help="The seed of the search. By default a new one is drawn and shown.")
    ] = None,
    settings: Settings = None,
    game: GameName = None,
    precision: Precision = None,
    slack: Slack = None,
    experts: Annotated[
        str | None,
        _option(help="Play only these numbers of experts, dimensions or arms.", metavar="N|MIN,MAX"),
    ] = None,
    max_rounds: Annotated[
        int | None, _option(help="Play no stream longer than this. The default is 100,000 rounds.")
    ] = None,
    advice_range: Annotated[
        str | None, _option(help="Keep advice, gradients or rewards in this range.", metavar="LOW,HIGH")
    ] = None,
    advice_values: Annotated[
        str | None,
        _option(
            help="Use only these values, as in 0,0.5,1, for advice, gradients or rewards.", metavar="VALUES"
        ),
    ] = None,
    patience: Patience = 5.0,
    witnesses: Witnesses = WITNESSES,
    plot: Plot = None,
    jobs: Annotated[int, typer.Option(min=1, max=1024, help="Search in this many processes at once.")] = 1,
    scheduler: Annotated[
        str | None,
        _option(help="Search on the Dask cluster whose scheduler has this address.", metavar="ADDRESS"),
    ] = None,
    folder: Annotated[
        Path | None,
        _option(
            "--campaign",
            help="Save progress in this folder, so that an interrupted search can resume.",
            metavar="FOLDER",
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Search for a stream on which a learner breaks its bound.

    A stream is the sequence of rounds that the learner is shown. The exit status is 0 if no failure is
    found, and 1 if the learner fails or the search is inconclusive. For example:

    regretproof fuzz learner.py:Mixture --bound log-loss
    """
    began = time.monotonic()
    from regretproof.fuzzing import Domain, campaigns
    from regretproof.fuzzing.search import Budget

    check_picture_name(plot)
    budget = Budget(seconds, examples)
    limits: dict[str, Any] = {
        "experts": _numbers(experts, "--experts", int, pair=True),
        "max_rounds": max_rounds,
        "advice_range": _numbers(advice_range, "--advice-range", float, pair=True),
        "advice_values": _numbers(advice_values, "--advice-values", float),
    }
    limits = {name: value for name, value in limits.items() if value is not None}
    if target is not None and ":" in target:
        bound = chosen_bound(bound_name, settings, game, precision, slack)
        searches = [campaigns.Job(target, bound, budget, domain=Domain(**limits), patience=patience)]
    else:
        if limits or settings or game or precision or slack is not None:
            raise InputError(
                "the options that set up a bound or limit the streams apply only to a learner of your own; "
                "name it as file.py:factory or module:factory"
            )
        bound, searches = None, campaigns.bundled(target, bound_name, budget, jobs)
    if plot and len(searches) > 1:
        raise InputError("--plot draws one learner, so name a target")
    with progress("Fuzzing") as report:
        results = campaigns.campaign(
            searches,
            seed=seed,
            workers=jobs,
            scheduler=scheduler,
            folder=folder,
            witnesses=witnesses,
            progress=report,
            began=began,
        )
    show(results, bound, plot, as_json)


def _numbers(text: str | None, option: str, kind: type, *, pair: bool = False) -> tuple[Any, ...] | None:
    if text is None:
        return None
    try:
        numbers = tuple(map(kind, text.split(",")))
    except ValueError:
        raise InputError(f"{option} takes numbers with commas between them, not {text!r}") from None
    if pair and len(numbers) > 2:
        raise InputError(f"{option} takes at most two numbers, not {text!r}")
    return (numbers[0], numbers[-1]) if pair else numbers


def chosen_bound(
    name: str | None,
    settings: Sequence[str] | None,
    game: str | None,
    precision: str | None,
    slack: float | None,
    stored: "Bound | None" = None,
) -> "Bound":
    """The options override what a witness has stored."""
    from dataclasses import replace

    from regretproof.fuzzing import Bound

    bound = stored if stored and name in (None, stored.name) else name and Bound(name)
    if not bound:
        raise InputError("name the learner's bound with --bound, such as --bound log-loss")
    parameters = dict(bound.parameters)
    for setting in settings or ():
        variable, sign, value = setting.partition("=")
        if not sign:
            raise InputError(f"--set takes NAME=VALUE, not {setting!r}")
        parameters[variable.strip()] = value.strip()
    given: dict[str, Any] = {"game": game, "precision": precision, "slack": slack, "parameters": parameters}
    return replace(bound, **{field: value for field, value in given.items() if value is not None})


def show(results: Sequence["Result"], bound: "Bound | None", plot: Path | None, as_json: bool) -> None:
    """Prints the results, and exits with status 1 if any is not as expected."""
    from regretproof.fuzzing.report import describe

    if as_json:
        print_json({"results": [result.to_json() for result in results]})
    else:
        print("\n".join(describe(result, bound) for result in results))
    if plot and (curve := results[0].curve):
        from regretproof import plots

        lines = {"loss": (curve.rounds, curve.loss), "bound": (curve.rounds, curve.bound)}
        plots.save(plots.line_plot(lines, "round", curve.unit), plot)
    if not all(result.ok for result in results):
        raise typer.Exit(1)
