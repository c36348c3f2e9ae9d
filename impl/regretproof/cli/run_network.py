"""`regretproof run network`: Bayesian learning over a model's weights on the user's stream, beside (2.1)."""

import math
from collections import Counter
from dataclasses import asdict
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from regretproof.cli.display import JsonFlag, check_picture_name, interval, print_json, progress, rounded
from regretproof.cli.volume import network_bound
from regretproof.errors import InputError

if TYPE_CHECKING:
    from regretproof.inductors.network import Problem
    from regretproof.inductors.network.balls import Enclosure
    from regretproof.inductors.network.models import Floats
    from regretproof.inductors.network.posterior import RigorousInductor
    from regretproof.inductors.network.sampling import SampledInductor

Result = dict[str, Any]
RIGOROUS_WEIGHTS = 3
PLOTTED_ROUNDS = 30
_CELL_ROUNDS_A_SECOND = 10**6


class Method(StrEnum):
    auto = "auto"
    rigorous = "rigorous"
    sampled = "sampled"


def command(
    data: Annotated[
        str, typer.Argument(metavar="DATA", help="A table of inputs, then labels; - is standard input.")
    ],
    model: Annotated[Path, typer.Option(metavar="MODEL.toml", help="The model, w*, the prior and X.")],
    eps: Annotated[
        float | None, typer.Option(help="The bound's tolerance.  [default: the best found]")
    ] = None,
    label: Annotated[str, typer.Option(help="The name of the column of labels.")] = "label",
    method: Annotated[Method, typer.Option(help="auto is rigorous up to 3 weights.")] = Method.auto,
    own_inputs: Annotated[
        bool, typer.Option("--own-inputs", help="Take the stream's inputs as X, not the model file's.")
    ] = False,
    seconds: Annotated[
        float, typer.Option(help="The time limit for C; also sizes the rigorous integration.")
    ] = 10,
    particles: Annotated[int, typer.Option(help="The sampled method's effort.")] = 512,
    predictions: Annotated[bool, typer.Option("--predictions", help="Give each round's prediction.")] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw loss and bound to a .png, .svg or .pdf file.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the estimates.")] = 0,
    json: JsonFlag = False,
) -> None:
    """Bayesian learning over a network's weights, with its continuous prior."""
    from regretproof.inductors.network import load_problem
    from regretproof.inductors.network.posterior import RigorousInductor
    from regretproof.inductors.network.problem import check_eps, check_seconds
    from regretproof.inductors.network.sampling import SampledInductor

    check_eps(eps or 0)
    check_seconds(seconds)
    check_picture_name(plot)
    problem, x, labels = _read_stream(data, load_problem(model), label, own_inputs)
    few = problem.model.n_weights <= RIGOROUS_WEIGHTS
    rigorous = method is Method.rigorous or (method is Method.auto and few)
    result: Result = {
        "rounds": len(labels),
        "weights": problem.model.n_weights,
        "method": Method.rigorous if rigorous else Method.sampled,
    }
    references = _reference_losses(problem, x, labels)
    marks = {math.ceil(len(labels) * (k / PLOTTED_ROUNDS) ** 2) for k in range(1, PLOTTED_ROUNDS)}
    learn = partial(_learn, x=x, labels=labels, marks=marks if plot else set())
    if rigorous:
        cells = int(min(20_000, max(500, seconds * _CELL_ROUNDS_A_SECOND / len(set(map(tuple, x.tolist()))))))
        losses, advice = learn(RigorousInductor(problem, max_cells=cells), predict=predictions)
        width = losses[len(labels)]["upper"] - losses[len(labels)]["lower"]
        if method is Method.auto and width > 1:
            estimates, advice = learn(SampledInductor(problem, particles, seed), predict=predictions)
            losses = {done: loss | estimates[done] for done, loss in losses.items()}
    else:
        losses, advice = learn(SampledInductor(problem, particles, seed), predict=predictions)
    result |= _judge(problem, x, labels, losses[len(labels)], references[-1], eps, seconds, seed)
    if predictions:
        result["predictions"] = advice
    if json:
        print_json(_finite(result))
    else:
        _show(result)
    if plot:
        _plot(result, losses, references, plot)
    if result["verdict"] == "violated":
        raise typer.Exit(1)


def _read_stream(
    data: str, problem: "Problem", column: str, own_inputs: bool
) -> tuple["Problem", "Floats", list[int]]:
    """The problem with the X that the bound will use, and the stream's inputs and labels."""
    import numpy as np

    from regretproof.inductors.network import Points, Problem
    from regretproof.inductors.network.tables import read_table

    if column.casefold() in map(str.casefold, problem.input_names):
        raise InputError(f"{column!r} is an input of the model; name the column of labels with --label")
    table = read_table(data, problem.input_names or problem.model.n_inputs, column)
    x, labels = table.values[:, :-1], table.values[:, -1]

    def refuse(index: int, cause: str) -> InputError:
        return InputError(f"in round {index + 1}, {cause}", data, table.lines[index])

    if not (valid := np.isin(labels, range(problem.model.n_labels))).all():
        first, last = int(valid.argmin()), problem.model.n_labels - 1
        raise refuse(first, f"the label must be a whole number from 0 to {last}, not {labels[first]:g}")
    if own_inputs:
        names = problem.weight_names, problem.input_names
        problem = Problem(problem.model, problem.weights, problem.prior, Points(np.unique(x, axis=0)), *names)
    elif not (inside := problem.inputs.contains(x)).all():
        first = int(inside.argmin())
        cause = f"the input {x[first].tolist()} is outside X, where (2.1) says nothing"
        raise refuse(first, f"{cause}; widen X in the model file, or pass --own-inputs")
    return problem, x, labels.astype(int).tolist()


def _reference_losses(problem: "Problem", x: "Floats", labels: list[int]) -> list[float]:
    """The loss of f(w*) after each round, in floats."""
    import numpy as np

    from regretproof.inductors.network.sampling.energies import reference_logs

    return list((-reference_logs(problem, x)[np.arange(len(x)), labels] / math.log(2)).cumsum().tolist())


def _learn(
    inductor: "RigorousInductor | SampledInductor",
    x: "Floats",
    labels: list[int],
    marks: set[int],
    predict: bool,
) -> tuple[dict[int, Result], list[list[float]]]:
    """The total loss after each marked round and the last, and the predictions if they are wanted."""
    losses, advice = {}, []
    with progress("Learning") as report:
        for done, (point, label) in enumerate(zip(x.tolist(), labels, strict=True), 1):
            if predict:
                advice.append([float(share) for share in inductor.predict(point)])
            inductor.update(point, label)
            if done in marks or done == len(labels):
                loss = inductor.loss()
                losses[done] = loss._asdict() if isinstance(loss, tuple) else _estimated(asdict(loss))
            report(done, len(labels))
    return losses, advice


def _estimated(estimate: Result) -> Result:
    """The keys of `regretproof volume`, in which `lower` and `upper` alone are certified."""
    return {"estimate": estimate["bits"]} | {
        f"estimate_{key}": estimate[key] for key in ("error", "upper", "note")
    }


def _judge(
    problem: "Problem",
    x: "Floats",
    labels: list[int],
    loss: Result,
    reference: float,
    eps: float | None,
    seconds: float,
    seed: int,
) -> Result:
    """Both sides of (2.1), and a verdict that rests on certified figures alone."""
    from regretproof.inductors.network.certified import best_eps, certify
    from regretproof.inductors.network.sampling import estimate_complexity

    bound = partial(network_bound, rounds=len(labels))
    with progress("Certifying C") as report:
        if eps is None:
            [(eps, certified, _)], _ = best_eps(problem, [bound], seconds / 2, report=report)
        else:
            certified = certify(problem, eps, seconds / 2, report=report)
    complexity: Result = certified._asdict()
    result = {"loss": loss, "reference_loss": reference, "eps": eps, "complexity": complexity}
    result |= {"bound": bound(certified.upper, eps, comparator_loss=reference), "verdict": "undecided"}
    if eps > 0 and certified.upper - certified.lower > 1:
        [estimate] = estimate_complexity(problem, [eps], seconds=seconds / 2, error=0.2, seed=seed)
        complexity |= _estimated(asdict(estimate))
        if estimate.upper is not None and estimate.upper < certified.upper:
            result["likely_bound"] = bound(estimate.upper, eps, comparator_loss=reference)
    if "lower" in loss:
        least, most = _certified_reference(problem, x, labels)
        result["bound"] = bound(certified.upper, eps, comparator_loss=most)
        if loss["lower"] > result["bound"]:
            result["verdict"] = "violated"
        elif loss["upper"] <= bound(certified.lower, eps, comparator_loss=least) * (1 - 1e-12):
            result["verdict"] = "holds"
    return result


def _certified_reference(problem: "Problem", x: "Floats", labels: list[int]) -> "Enclosure":
    from flint import arb

    from regretproof.inductors.network.balls import Enclosure, ball, probabilities

    weights, likelihood = [ball(weight) for weight in problem.weights.tolist()], arb(1)
    for (point, label), count in Counter(zip(map(tuple, x.tolist()), labels, strict=True)).items():
        likelihood *= probabilities(problem.model, weights, point)[label] ** count
    return Enclosure.of_mass(likelihood.lower(), likelihood.upper())


def _finite(value: Any) -> Any:
    """The value with null for each infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _describe(figures: Result) -> str:
    from regretproof.inductors.network.sampling import Estimate

    parts = []
    if "lower" in figures:
        parts.append(f"in {interval(figures['lower'], figures['upper'], 3)}, certified")
    if "estimate" in figures:
        fields = (figures["estimate" + key] for key in ("", "_error", "_upper", "_note"))
        parts.append(f"estimate: {Estimate(*fields)}")
    return f"\n{'':15}".join(parts)


def _show(result: Result) -> None:
    for done, shares in enumerate(result.get("predictions", ()), 1):
        print(done, *(f"{share:.4f}" for share in shares))
    print(f"{result['rounds']:,} rounds, {result['weights']:,} weights counted; all figures in bits\n")
    lines = {
        "loss": _describe(result["loss"]),
        "loss of f(w*)": f"{result['reference_loss']:.3f}",
        "eps": f"{result['eps']:g}",
        "C": _describe(result["complexity"]),
        "bound (2.1)": rounded(result["bound"], 3, up=True),
        "verdict": result["verdict"],
    }
    if "likely_bound" in result:
        lines["bound (2.1)"] += f"; {rounded(result['likely_bound'], 3, up=True)} with probability 0.99"
    if result["verdict"] == "undecided":
        sampled = result["method"] is Method.sampled
        lines["verdict"] += ": an estimate proves nothing" if sampled else ": the enclosures are too wide"
    for name, text in lines.items():
        print(f"{name:15}{text}")


def _plot(result: Result, losses: dict[int, Result], references: list[float], path: Path) -> None:
    """Draws regret, since the loss of f(w*) would dwarf the gap between the two sides."""
    from regretproof import plots

    if not math.isfinite(references[-1]):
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
        if key != "estimate" and complexity is not None and complexity < math.inf:
            bounds = [network_bound(complexity, result["eps"], done) for done in losses]
            curves[f"bound (2.1), {title} C"] = list(losses), bounds
    plots.save(plots.line_plot(curves, "round", "bits above the loss of f(w*)"), path)
