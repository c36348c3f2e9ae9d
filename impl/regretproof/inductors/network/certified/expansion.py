"""A model's change over the weights w* + radii * u, |u| <= 1, as a linear part and a bounded rest.

Exactly, the change is the gradient at w* times the step, plus each operation's own departure from its tangent
times its adjoint at w*. An operation's input moves by at most its `spread` times an average of the |u[i]|,
so the rest is at most sum(q[i] * u[i]**2) + constant. All bounds hold for every input of a cell.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regretproof.inductors.network.elementary import ROUNDING, TINY
from regretproof.inductors.network.functions import Arc
from regretproof.inductors.network.models import MLP, Floats, Model
from regretproof.language.formula import Program


def slack(terms: int) -> float:
    """A bound on the relative error of a sum of so many products, in any order, and a few operations more."""
    return ROUNDING + terms * 2.0**-52


class Ball(NamedTuple):
    mid: Floats
    radius: Floats

    @classmethod
    def between(cls, low: Floats, high: Floats) -> "Ball":
        return cls((low + high) / 2, (high - low) / 2 + ROUNDING * (np.abs(low) + np.abs(high)))

    @property
    def size(self) -> Floats:
        return np.abs(self.mid) + self.radius

    def part(self, index: object) -> "Ball":
        return Ball(self.mid[index], self.radius[index])  # type: ignore[call-overload]

    def times(self, other: "Ball", product: Callable[..., Floats] = np.multiply, terms: int = 1) -> "Ball":
        """`product` is bilinear, and adds up at most `terms` products."""
        error, size = slack(terms), other.size
        radius = product(self.radius, size) + product(np.abs(self.mid), other.radius + error * size)
        return Ball(product(self.mid, other.mid), radius * (1 + error) + TINY)


class Outer(NamedTuple):
    """For each cell c and score s, left[c, j] * right[c, s, k] at weight start + j * width + k."""

    start: int
    left: Floats
    right: Floats


class Terms(NamedTuple):
    """Each field is a sum of lists of `Outer`s; within a list, no weight occurs twice. Radii are left out."""

    gradient: list[Outer]
    gradient_error: list[list[Outer]]
    q: list[list[Outer]]
    constant: Floats


class Expansion(NamedTuple):
    """Arrays are (cell, output). `terms` takes the coefficients (cell, score, output) of linear scores."""

    outputs: Ball  # At w*.
    spread: Floats  # How far the weights can move an output.
    drift: Floats  # The inputs move it by at most this times their change, in units of the cell's radii.
    terms: Callable[[Ball], Terms]


class _Departure:
    """A function's value and slope at w*, its steepest slope nearby, and its departure from the tangent.

    If the input moves by m * spread, the departure is at most rate * spread * m**2 + constant.
    """

    def __init__(self, function: str, t: Ball, spread: Floats) -> None:
        radius = t.radius + ROUNDING * t.size + TINY
        reach = (radius + spread) * (1 + ROUNDING)
        here, near = (
            Arc(function, t.mid - radius, t.mid + radius),
            Arc(function, t.mid - reach, t.mid + reach),
        )
        self.value, self.slope = Ball.between(*here.values), Ball.between(*here.slopes)
        self.steepest = np.maximum(-near.slopes[0], near.slopes[1]) * (1 + ROUNDING)
        turn = (near.slopes[1] - near.slopes[0]) * (1 + ROUNDING)
        # The departure is at most turn * spread * max(0, m - start), and m <= a * m**2 + 1 / (4 * a).
        gap = np.maximum(np.abs(t.mid) - radius, 0) if near.has_kink else 0.0
        start = gap / (spread + TINY) * (1 - ROUNDING)
        a = np.where(start > 0.5, np.maximum(1 - start, 0), np.minimum(0.875, 0.25 / start))
        self.rate = turn * a
        self.constant = turn * spread * np.where(start > 0.5, 0.0, np.maximum(0.25 / a - start, 0) + ROUNDING)
        if not near.has_kink:
            rate = (
                np.maximum(-near.second_derivative[0], near.second_derivative[1]) * spread * (0.5 + ROUNDING)
            )
            smooth = rate < 1.7 * turn
            self.rate, self.constant = np.where(smooth, rate, self.rate), np.where(smooth, 0.0, self.constant)


class Layered:
    """Expands an MLP with matrix products."""

    def __init__(self, model: MLP) -> None:
        self._model, self.width = model, sum(model.sizes)

    def expand(self, centre: Ball, radii: Floats, inputs: Ball) -> Expansion:
        model = self._model
        if model.scaling:
            factor, shift = model.scaling
            mid, radius = inputs.times(Ball(factor, ROUNDING * np.abs(factor)))
            inputs = Ball(mid + shift, radius + ROUNDING * (np.abs(mid) + np.abs(shift)))
        units, moves = inputs, np.stack([np.zeros_like(inputs.radius), inputs.radius])
        layers = []
        for mid, error, step, activation in zip(
            *map(model.layers, (*centre, radii)), model.activations, strict=True
        ):
            bias = [(0, 0), (0, len(mid) - units.mid.shape[1])]
            units = Ball(np.pad(units.mid, bias, constant_values=1), np.pad(units.radius, bias))
            moves, matrix, growth = (
                np.pad(moves, [(0, 0), *bias]),
                Ball(mid, error),
                1 + slack(max(mid.shape)),
            )
            gains, sizes = (matrix.size + step) * growth, (units.size + moves[0]) * growth
            sums, moved = units.times(matrix, np.matmul, len(mid)), moves @ gains + TINY
            moved[0] += sizes @ step
            departure = None if activation == "identity" else _Departure(activation, sums, moved[0])
            layers.append((units, moves[0] * growth, sizes, matrix, step * growth, gains, departure))
            units, moves = (departure.value, moved * departure.steepest) if departure else (sums, moved)

        def terms(adjoint: Ball) -> Terms:
            found = Terms([], [[], []], [[], []], np.zeros(adjoint.mid.shape[:2]))
            share, start = np.zeros_like(adjoint.mid), len(radii)
            for fan_in, layer in zip(model.sizes[-2::-1], layers[::-1], strict=True):
                units, spread, sizes, matrix, step, gains, departure = layer
                if departure:
                    size = adjoint.size
                    found.constant[...] += (size @ departure.constant[..., None])[..., 0]
                    share = share * departure.steepest[:, None] + size * departure.rate[:, None]
                    adjoint = adjoint.times(departure.slope.part(np.s_[:, None]))
                start, size = start - step.size, adjoint.size
                found.gradient.append(Outer(start, units.mid, adjoint.mid))
                found.gradient_error[0].append(Outer(start, units.radius, size))
                found.gradient_error[1].append(Outer(start, np.abs(units.mid), adjoint.radius))
                found.q[0].append(Outer(start, sizes, share))
                if start:
                    found.q[1].append(Outer(start, spread / 2, size))
                    share = _times_transpose(share, gains[:fan_in]) + _times_transpose(
                        size, step[:fan_in] / 2
                    )
                    adjoint = adjoint.times(matrix.part(np.s_[:fan_in]), _times_transpose, step.shape[1])
            return found

        return Expansion(units, moves[0], moves[1], terms)


def _times_transpose(rows: Floats, matrix: Floats) -> Floats:
    return (rows.reshape(-1, rows.shape[-1]) @ matrix.T).reshape(*rows.shape[:-1], -1)


class _Level(NamedTuple):
    """Steps of one kind that do not depend on one another. `operands` has one row for each place."""

    operation: str
    steps: np.ndarray
    operands: np.ndarray
    distinct: bool  # Does no step occur twice among the operands?


class Levelled:
    """Expands a formula, with one array operation for all like steps at the same depth."""

    def __init__(self, model: Model) -> None:
        self._program, self.width = model.program, len(model.program.steps)
        self._levels = _levels(model.program)
        leaves = [(i, step) for i, step in enumerate(model.program.steps) if not step.operands]
        variables = {i: int(step.value) for i, step in leaves if step.operation == "variable"}
        self._variables = np.array([list(variables), list(variables.values())], np.intp)
        self._numbers = {i: float(step.value) for i, step in leaves if step.operation == "number"}
        # Every addition of the backward pass may round, and no path has more of them than the program.
        self._growth = 1 + slack(2 * sum(len(step.operands) for step in model.program.steps))

    def expand(self, centre: Ball, radii: Floats, inputs: Ball) -> Expansion:
        cells, (places, sources), growth = len(inputs.mid), self._variables, self._growth
        values, moves = Ball(*np.zeros((2, self.width, cells))), np.zeros((2, self.width, cells))
        still, fixed = np.zeros_like(inputs.mid), np.zeros_like(radii)
        parts = zip((*centre, radii, fixed), (*inputs, still, inputs.radius), strict=True)
        for array, (of_weights, of_inputs) in zip((*values, *moves), parts, strict=True):
            array[places] = np.vstack([np.repeat(of_weights[:, None], cells, 1), of_inputs.T])[sources]
        for place, number in self._numbers.items():
            values.mid[place], values.radius[place] = number, ROUNDING * abs(number) + TINY

        # For each level and operand: its slope at w*, its steepest slope, and its rate as in `_Departure`.
        links: list[tuple[Ball, Floats, Floats, Floats] | None] = []
        for operation, steps, operands, _ in self._levels:
            given, moved = values.part(operands), moves[:, operands]
            if operation in ("sum", "negative"):
                sign, error = -1 if operation == "negative" else 1, slack(len(operands))
                value = Ball(sign * given.mid.sum(0), given.radius.sum(0) + error * given.size.sum(0))
                links.append(None)
            elif operation == "product":
                value, other = given.part(0).times(given.part(1)), given.part(np.s_[::-1])
                links.append((other, other.size + moved[0, ::-1], moved[0, ::-1] / 2, np.zeros((1, 1))))
            else:
                departure = _Departure(operation, given, moved[0])
                value = departure.value.part(0)
                links.append((departure.slope, departure.steepest, departure.rate, departure.constant[0]))
            values.mid[steps], values.radius[steps] = value
            moves[:, steps] = (moved * links[-1][1] if links[-1] else moved).sum(1) * growth + TINY

        def terms(coefficients: Ball) -> Terms:
            mid, radius, share = arrays = np.zeros((3, self.width, *coefficients.mid.shape[1::-1]))
            np.add.at(mid, results, coefficients.mid.T)
            np.add.at(radius, results, (coefficients.radius + (growth - 1) * coefficients.size).T)
            constant = np.zeros(mid.shape[1:])
            for (operation, steps, operands, distinct), link in zip(
                self._levels[::-1], links[::-1], strict=True
            ):
                adjoint = Ball(mid[steps], radius[steps])
                if link:
                    slope, steepest, rate, departure = link
                    sent, size = adjoint.times(slope.part(np.s_[:, :, None])), adjoint.size
                    passed = share[steps] * steepest[:, :, None] + size * rate[:, :, None]
                    constant += (size * departure[:, None]).sum(0)
                else:
                    sent = Ball(-adjoint.mid, adjoint.radius) if operation == "negative" else adjoint
                    passed = share[steps]
                flows = (sent.mid, sent.radius + (growth - 1) * sent.size, passed * growth**2)
                for array, flow in zip(arrays, flows, strict=True):
                    if distinct:
                        array[operands] += flow
                    else:
                        np.add.at(array, operands, flow)
            found, is_weight = np.zeros((3, *mid.shape[:0:-1], len(radii))), sources < len(radii)
            found[..., sources[is_weight]] = arrays[:, places[is_weight]].transpose(0, 3, 2, 1)
            gradient, error, q = ([Outer(0, np.ones((cells, 1)), part)] for part in found)
            return Terms(gradient, [error], [q], constant.T)

        results = list(self._program.results)
        outputs = Ball(values.mid[results].T, values.radius[results].T)
        return Expansion(outputs, moves[0, results].T, moves[1, results].T, terms)


def _levels(program: Program) -> list[_Level]:
    depths: list[int] = []
    groups: dict[tuple[int, str, int], list[int]] = defaultdict(list)
    for position, (operation, operands, _) in enumerate(program.steps):
        depths.append(1 + max((depths[operand] for operand in operands), default=0))
        if operands:
            groups[depths[-1], operation, len(operands)].append(position)
    levels = []
    for (_, operation, _), steps in sorted(groups.items()):
        table = np.array([program.steps[step].operands for step in steps]).T
        levels.append(_Level(operation, np.array(steps), table, len(np.unique(table)) == table.size))
    return levels
