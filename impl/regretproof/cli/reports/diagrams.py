"""A predictor as a state diagram, in text or as a figure, and plots of mistakes."""

import cmath
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from regretproof.cli.reports.automata import Summary
from regretproof.inductors.reference.predictor import Predictor

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RADIUS = 0.36  # of a state, where neighbours are 2 apart
PLOTTED_ROUNDS = 500


def _arrows(predictor: Predictor, alphabet: Sequence[str], state: int) -> dict[int, str]:
    """For each target, the symbols that lead there."""
    row = predictor.transitions[state]
    return {
        target: ",".join(name for name, other in zip(alphabet, row, strict=True) if other == target)
        for target in row
    }


def diagram_text(predictor: Predictor, alphabet: Sequence[str]) -> str:
    lines = []
    for state, prediction in enumerate(predictor.predictions):
        entry = "start ->" if state == predictor.start else ""
        arrows = (f"--{names}--> s{target}" for target, names in _arrows(predictor, alphabet, state).items())
        lines.append(f"{entry:8} (s{state}: predicts {alphabet[prediction]})  {'  '.join(arrows)}")
    return "\n".join(lines)


def diagram_figure(predictor: Predictor, alphabet: Sequence[str]) -> "Figure":
    """The states on a circle, each with its prediction. The start state is shaded."""
    from matplotlib.figure import Figure
    from matplotlib.patches import Circle, FancyArrowPatch

    count = len(predictor.predictions)
    ring = 1 / math.sin(math.pi / count) if count > 1 else 0
    outward = [-cmath.exp(-2j * math.pi * state / count) for state in range(count)]
    reach = ring + 1.5
    figure = Figure(figsize=(min(1.5 * reach, 16),) * 2)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.set_axis_off()

    def write(place: complex, text: str, **style: Any) -> None:
        axes.text(place.real, place.imag, text, ha="center", va="center", parse_math=False, **style)

    def arrow(tail: complex, head: complex, bend: float, names: str) -> None:
        ends = (tail.real, tail.imag), (head.real, head.imag)
        curve = f"arc3,rad={bend}"
        axes.add_patch(
            FancyArrowPatch(*ends, connectionstyle=curve, arrowstyle="-|>", mutation_scale=14, color="0.2")
        )
        middle = (tail + head) / 2 - 0.5j * bend * (head - tail)
        write(middle, names, color="C0", bbox={"color": "white", "pad": 1})

    for state, direction in enumerate(outward):
        centre, shade = ring * direction, "0.85" if state == predictor.start else "white"
        axes.add_patch(Circle((centre.real, centre.imag), RADIUS, facecolor=shade, edgecolor="0.2"))
        write(centre + 0.17j, f"s{state}", fontsize=7, color="0.3")
        write(centre - 0.08j, alphabet[predictor.predictions[state]], fontweight="bold")
        for target, names in _arrows(predictor, alphabet, state).items():
            if target == state:
                rim = RADIUS * direction
                arrow(centre + rim * cmath.exp(-0.6j), centre + rim * cmath.exp(0.6j), 2.8, names)
            else:
                other = ring * outward[target]
                rim = RADIUS * (other - centre) / abs(other - centre)
                arrow(centre + rim * cmath.exp(-0.3j), other - rim * cmath.exp(0.3j), 0.15, names)
    return figure


def mistakes_figure(summary: Summary) -> "Figure":
    """The vote's mistakes beside their bound, or else the curve of least errors."""
    from regretproof.plots import line_plot

    if summary.vote is None:
        curve = [point.states for point in summary.curve], [float(point.errors) for point in summary.curve]
        return line_plot({"best predictor": curve}, "states", "errors a period")
    symbols = summary.data.symbols
    rounds = np.unique(np.linspace(1, len(symbols), PLOTTED_ROUNDS).astype(int))
    own = np.cumsum(summary.vote.predictions != symbols)[rounds - 1].tolist()
    rival = np.cumsum(summary.vote.best.errors(symbols))[rounds - 1].tolist()
    curves = {"bound": list(map(summary.bound, rival)), "weighted majority": own, "best predictor": rival}
    return line_plot({name: (rounds.tolist(), ys) for name, ys in curves.items()}, "round", "mistakes")
