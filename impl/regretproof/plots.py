"""Line plots, as files or as SVG text."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from regretproof.errors import InputError
from regretproof.files import write_output

Curve = tuple[Sequence[float], Sequence[float]]


def line_plot(curves: Mapping[str, Curve], x_label: str, y_label: str, *, log_x: bool = False) -> Figure:
    """One labelled line for each (xs, ys) curve."""
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, (xs, ys) in curves.items():
        axes.plot(xs, ys, label=name)
    axes.set(xlabel=x_label, ylabel=y_label, xscale="log" if log_x else "linear")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return figure


def loss_plot(loss: Sequence[float], bound: Sequence[float], unit: str) -> Figure:
    """Cumulative loss beside its bound; entry t is the value after round t + 1."""
    rounds = range(1, len(loss) + 1)
    return line_plot({"loss": (rounds, loss), "bound": (rounds, bound)}, "round", unit)


def save(figure: Figure, path: Path) -> None:
    """Write the figure in the format that the file's ending names."""
    picture, ending = io.BytesIO(), path.suffix.lower()
    try:
        figure.savefig(picture, format=ending.removeprefix("."))
    except ValueError as error:
        raise InputError(f"cannot write the plot: {error}", path) from None
    write_output(path, picture.getvalue(), ending)


def svg_text(figure: Figure) -> str:
    """The figure as an SVG document that repeats exactly from run to run."""
    text = io.StringIO()
    with rc_context({"svg.hashsalt": "regretproof"}):
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()
