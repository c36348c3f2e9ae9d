"""A bound on the expected loss of a network of any depth, or of a formula, from two moments of each unit.

Only the means and variances of Q's weights enter, so Q may have any shape.
"""

from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from regretproof.inductors.network.functions import FUNCTIONS
from regretproof.inductors.network.models import MLP, Floats, Model
from regretproof.inductors.network.pac_bayes.intervals import Interval
from regretproof.inductors.network.pac_bayes.layers import (
    Array,
    Layer,
    Weights,
    label_contrasts,
    layers,
    normal_units,
    scaled_inputs,
)
from regretproof.inductors.network.pac_bayes.traced import Traced


class Spread(NamedTuple):
    """A random quantity centre + d, where |E d| <= bias and E d**2 <= square."""

    centre: Array  # An `Interval` even in the search, if Q's means are fixed.
    bias: Array
    square: Array


def applies(model: Model) -> bool:
    """A formula may multiply only independent parts, and apply only activations to what the weights move."""
    if isinstance(model, MLP):
        return True
    supports = _supports(model)
    for (operation, operands, _), support in zip(model.program.steps, supports, strict=True):
        if operation == "product" and supports[operands[0]] & supports[operands[1]]:
            return False
        if (
            support
            and operation not in ("variable", "sum", "product")
            and not FUNCTIONS[operation].step_bounds
        ):
            return False
    return not model.gives_probability


def expected_loss(model: Model, q: Weights, x: Array, labels: np.ndarray, *, quadrature: bool) -> Array:
    """Of each round, in nats. `quadrature` integrates the first layer, and needs a normal Q.

    The loss is at most the sum of softplus(z[k] - z[label]) over the other labels. Softplus departs from its
    tangent at c by at most d**2 * tanh(c / 2) / (4 * c), as Jaakkola and Jordan showed.
    """
    centre, bias, square = outputs(model, q, x, label_contrasts(model, labels), quadrature=quadrature)
    size = centre.apply("abs")
    curvature = ((size * 0.5).apply("tanh") * size.apply("reciprocal") * 0.25).minimum(0.125)
    losses = centre.apply("softplus") + centre.apply("sigmoid") * bias + curvature * square
    return (losses * np.where(np.arange(model.n_labels)[:, None] == labels, 0.0, 1.0)).sum(0)


def expected_excess(model: Model, q: Weights, x: Interval) -> Array:
    """Bounds, of shape (output, cell), whose largest is the most that Q loses over its mean for any label.

    By Hoeffding's lemma, the softmax's normaliser departs from its tangent by at most range(d)**2 / 8.
    """
    _, bias, square = outputs(model, q, x, np.eye(model.n_outputs)[:, None], quadrature=False)
    return bias + square * 0.125 if model.n_outputs == 1 else bias * 2.0 + square.sum(0) * 0.25


def outputs(model: Model, q: Weights, x: Array, contrasts: Floats, *, quadrature: bool) -> Spread:
    """The combinations `contrasts[k, round]` of the outputs, of shape (k, round)."""
    if not isinstance(model, MLP):
        return _formula_outputs(model, q, x, contrasts)
    x, (*hidden, last) = scaled_inputs(model, x), layers(model, q, contrasts)
    zero = type(q.variance).of(np.zeros((x.value if isinstance(x, Traced) else x.low).shape))
    units, ceiling = Spread(x, zero, zero), np.inf
    for depth, layer in enumerate(hidden):
        if depth == 0 and quadrature:
            normal = normal_units(layer, x)
            variance = normal.variance()
            units = Spread(normal.mean, variance * 0.0, variance)
        else:
            units = _through(layer.activation, _dense(units, ceiling, layer, independent=depth <= 1))
        ceiling = FUNCTIONS[layer.activation].ceiling
    return _dense(units, ceiling, last, independent=len(hidden) <= 1, is_last=True)


def _sizes(centre: Array, like: Array) -> tuple[Array, Array]:
    """The least and the most that |centre| can be, in the arithmetic of `like`."""
    size = centre.apply("abs")
    if isinstance(size, Traced):
        return size, size
    return type(like).of(np.maximum(size.low, 0)), type(like).of(size.high)


def _mean_square(value: Spread) -> Array:
    size = _sizes(value.centre, value.square)[1]
    return size * (size + value.bias * 2.0) + value.square


def _dense(
    units: Spread, ceiling: float, layer: Layer, *, independent: bool, is_last: bool = False
) -> Spread:
    """Given the units, the weights' noise has mean 0. Dependent units add up by Minkowski's inequality."""

    def dot(values: Array, matrix: Array) -> Array:
        return (matrix * values).sum(2) if is_last else values @ matrix

    gains = _sizes(layer.matrix.mean, units.square)[1]
    bias = dot(units.bias, gains)
    if independent:
        passed = dot(units.square, gains.apply("square")) + bias.apply("square")
    else:
        passed = dot(units.square.apply("sqrt"), gains).apply("square")
    noise = dot(_mean_square(units).minimum(ceiling * ceiling), layer.matrix.variance) + layer.bias.variance
    return Spread(dot(units.centre, layer.matrix.mean) + layer.bias.mean, bias, passed + noise)


def _through(name: str, value: Spread) -> Spread:
    step_bounds = FUNCTIONS[name].step_bounds
    assert step_bounds
    slope, secant, departure = step_bounds(_sizes(value.centre, value.square)[0])
    square = (value.square * secant * secant).minimum(4 * FUNCTIONS[name].ceiling ** 2)
    bias = (value.bias * slope + value.square * departure).minimum(square.apply("sqrt"))
    return Spread(value.centre.apply(name), bias, square)


def _supports(model: Model) -> list[int]:
    """For each step, the weights that it depends on, as bits."""
    supports: list[int] = []
    for operation, operands, value in model.program.steps:
        own = 1 << int(value) if operation == "variable" and value < model.n_weights else 0
        supports.append(reduce(int.__or__, [supports[operand] for operand in operands], own))
    return supports


def _formula_outputs(model: Model, q: Weights, x: Array, contrasts: Floats) -> Spread:
    supports, values, zero = _supports(model), list[Spread](), type(q.variance).of(0.0)
    for position, (operation, operands, value) in enumerate(model.program.steps):
        parts = [values[operand] for operand in operands]
        if operation == "variable" and supports[position]:
            values.append(Spread(q.mean[int(value)], zero, q.variance[int(value)]))
        elif operation == "variable":
            values.append(Spread(x[:, int(value) - model.n_weights], zero, zero))
        elif operation == "number":
            number = float(value)
            values.append(
                Spread(
                    Traced(number) if isinstance(x, Traced) else Interval.rounded(number, number), zero, zero
                )
            )
        elif operation == "sum":
            values.append(_sum(parts, [supports[operand] for operand in operands]))
        elif operation == "product":
            values.append(_product(*parts))
        elif supports[position]:
            values.append(_through(operation, parts[0]))
        else:
            values.append(Spread(parts[0].centre.apply(operation), zero, zero))
    rounds = np.ones(len(x.value if isinstance(x, Traced) else x.low))
    results = [(values[result], contrasts[..., k] * rounds) for k, result in enumerate(model.program.results)]
    terms = [Spread(z.centre * signs, z.bias * abs(signs), z.square * abs(signs)) for z, signs in results]
    return _sum(terms, [supports[result] for result in model.program.results])


def _sum(terms: list[Spread], supports: list[int]) -> Spread:
    (_, bias, square), seen = terms[0], supports[0]
    for term, support in zip(terms[1:], supports[1:], strict=True):
        cross = (square * term.square).apply("sqrt") if seen & support else bias * term.bias
        bias, square, seen = bias + term.bias, square + term.square + cross * 2.0, seen | support
    return Spread(reduce(add, [term.centre for term in terms]), bias, square)


def _product(a: Spread, b: Spread) -> Spread:
    """For independent factors, the change is a's change times all of b, plus a's centre times b's change."""
    size_a, size_b = (_sizes(factor.centre, factor.square)[1] for factor in (a, b))
    cross = size_a * a.bias * (size_b * b.bias + b.square)
    square = a.square * _mean_square(b) + size_a * size_a * b.square + cross * 2.0
    return Spread(a.centre * b.centre, size_a * b.bias + a.bias * (size_b + b.bias), square)
