"""What `volume` and `run network` share: options, the bound from spec/, and how figures are shown."""

import math
from fractions import Fraction
from typing import Annotated, Any

import typer

from regretproof.cli.display import print_left_out, rounded

Result = dict[str, Any]
MODEL_HELP = (
    "A TOML file that gives the network, its reference weights w*, the prior and the set X of inputs."
)
SeedOption = Annotated[int, typer.Option(min=0, help="The seed of the random estimates.")]


def network_bound(
    complexity: float, eps: float, rounds: int, comparator_loss: float = 0, theorem: str = "bushnaq_2_1"
) -> float:
    """A bound on the loss in bits, or with no `comparator_loss` on the regret. An eps of 0.1 is one tenth."""
    from regretproof.stated import bound

    return bound(
        theorem, complexity=complexity, eps=Fraction(str(eps)), N=rounds, comparator_loss=comparator_loss
    )


def with_nulls(value: Any) -> Any:
    """The value with None for each infinity, which JSON lacks."""
    if isinstance(value, dict):
        return {key: with_nulls(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(with_nulls, value)]
    return None if value == math.inf else value


def print_notes(result: Result) -> None:
    print_left_out(result["left_out"])
    for note in result["assumed"]:
        print(f"Assumed: {note}.")


def pac_bayes_text(figures: Result, places: int) -> str:
    bound = rounded(figures["bound"], places, up=True)
    if figures.get("divergence") is None:
        why = figures.get("note", "no better distribution on the weights was found")
        return f"{bound}, which is the bound (2.1); {why}"
    divergence = rounded(figures["divergence"], places, up=True)
    return f"{bound}, of which {divergence} is the divergence of a {figures['distribution']} Q from the prior"


def estimated(value: float | None, error: float | None, note: str, upper: float | None = None) -> str:
    figure = "" if value is None else f"{value:.3f} +- {error:.2g}"
    limit = "" if upper is None else f"at most {rounded(upper, 4, up=True)} with 99% confidence"
    return "; ".join(filter(None, (figure, limit, note)))


def estimate_beside(figures: Result, certified: float | None = None) -> str:
    """The estimate among these figures. Its upper limit is left out if it is a certified one."""
    upper = (
        None if figures["estimate_upper"] in (figures.get("upper"), certified) else figures["estimate_upper"]
    )
    return estimated(figures["estimate"], figures["estimate_error"], figures["estimate_note"], upper)
