"""The function f(y | x, w), as a formula or as a multilayer perceptron, and its values in floats."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from itertools import pairwise
from operator import add
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from regretproof.errors import InputError
from regretproof.inductors.network.functions import FUNCTIONS
from regretproof.language.formula import Builder, Program, read_formulas

Floats: TypeAlias = NDArray[np.float64]
Pullback: TypeAlias = Callable[[Floats], Floats]
ACTIVATIONS = ("relu", "sigmoid", "tanh", "identity")


def run(
    program: Program,
    variables: Sequence[Any],
    number: Callable[[Any], Any],
    apply: Callable[[str, Any], Any],
) -> list[Any]:
    """The value of every step, in any arithmetic whose values have + and *."""
    values: list[Any] = []
    for operation, operands, value in program.steps:
        if operation == "variable":
            values.append(variables[int(value)])
        elif operation == "number":
            values.append(number(value))
        elif operation == "sum":
            values.append(reduce(add, [values[operand] for operand in operands]))
        elif operation == "product":
            values.append(values[operands[0]] * values[operands[1]])
        else:
            values.append(apply(operation, values[operands[0]]))
    return values


class Model(ABC):
    """Maps weights w of shape (batch, D) and inputs x of shape (n, inputs) to outputs (batch, n, outputs).

    One output is the logit of label 1, or its probability if `gives_probability`. Several are softmax logits.
    """

    n_weights: int
    n_inputs: int
    n_outputs: int
    gives_probability = False

    @property
    def n_labels(self) -> int:
        return max(2, self.n_outputs)

    @property
    @abstractmethod
    def program(self) -> Program:
        """The outputs as a program whose variables are the weights, then the inputs."""

    @abstractmethod
    def pullback(self, w: Floats, x: Floats) -> tuple[Floats, Pullback]:
        """The outputs, and a map from c to the gradient in w of sum(c * outputs), of shape (batch, D)."""

    def outputs(self, w: Floats, x: Floats) -> Floats:
        return self.pullback(w, x)[0]

    def log_probabilities(self, w: Floats, x: Floats) -> Floats:
        """ln f(y | x, w), of shape (batch, n, labels)."""
        return self._link(self.outputs(w, x)).transpose(1, 2, 0)

    @np.errstate(all="ignore")
    def log_likelihood(self, w: Floats, x: Floats, counts: Floats) -> tuple[Floats, Floats]:
        """sum(counts[i, y] * ln f(y | x[i], w)) for each w, and its gradient in w."""
        outputs, pull = self.pullback(w, x)
        logs = self._link(outputs)
        counts = _labels_first(counts.reshape(-1, *counts.shape[-2:]))
        if self.gives_probability:
            ratios = np.where(counts > 0, counts * np.exp(-logs), 0.0)
            slopes = ratios[1:] - ratios[:1]
        else:
            slopes = counts[-self.n_outputs :] - counts.sum(0) * np.exp(logs[-self.n_outputs :])
        if not np.isfinite(logs).all():
            logs = np.where(counts > 0, logs, 0.0)
        return (counts * logs).sum(0).sum(1), pull(slopes.transpose(1, 2, 0))

    @np.errstate(all="ignore")
    def _link(self, outputs: Floats) -> Floats:
        """Log-probabilities, of shape (labels, batch, n)."""
        z = _labels_first(outputs)
        if self.gives_probability:
            return np.concatenate([np.log1p(-z), np.log(z)])
        if self.n_outputs == 1:
            logs: Floats = np.minimum(np.concatenate([-z, z]), 0)
            logs -= np.log1p(np.exp(-np.abs(z)))
            return logs
        shifted: Floats = z - z.max(0)
        shifted -= np.log(np.exp(shifted).sum(0))
        return shifted


def _labels_first(values: Floats) -> Floats:
    """numpy is several times slower along a short last axis."""
    return np.ascontiguousarray(values.transpose(2, 0, 1))


class Formula(Model):
    """A model given as text: one logit, several softmax logits, or the probability of label 1."""

    def __init__(
        self,
        text: str | Sequence[str],
        weights: Sequence[str],
        inputs: Sequence[str],
        *,
        probability: bool = False,
    ) -> None:
        texts = [text] if isinstance(text, str) else text
        if shared := set(weights) & set(inputs):
            raise InputError(f"{min(shared)!r} is both a weight and an input")
        if not texts or (probability and len(texts) > 1):
            raise InputError("give one probability, or one or more logits")
        functions = [name for name, function in FUNCTIONS.items() if function.in_formulas]
        self._program = read_formulas(texts, [*weights, *inputs], functions)
        self.n_weights, self.n_inputs, self.n_outputs = len(weights), len(inputs), len(texts)
        self.gives_probability = probability

    @property
    def program(self) -> Program:
        return self._program

    @np.errstate(all="ignore")
    def pullback(self, w: Floats, x: Floats) -> tuple[Floats, Pullback]:
        steps, results = self.program.steps, self.program.results
        variables = [*w.T[:, :, None], *x.T[:, None, :]]
        values = run(self.program, variables, np.float64, lambda name, t: FUNCTIONS[name].value(t))
        outputs = np.empty((len(w), len(x), self.n_outputs))
        for column, result in enumerate(results):
            outputs[..., column] = values[result]

        @np.errstate(all="ignore")
        def pull(cotangent: Floats) -> Floats:
            gradient = np.zeros(w.shape)
            slopes: dict[int, Floats] = {}

            def push(position: int, slope: Floats) -> None:
                slopes[position] = slopes[position] + slope if position in slopes else slope

            for column, result in enumerate(results):
                push(result, np.broadcast_to(cotangent, outputs.shape)[..., column])
            for position in reversed(range(len(steps))):
                if (slope := slopes.pop(position, None)) is None:
                    continue
                operation, operands, value = steps[position]
                if operation == "variable" and value < self.n_weights:
                    gradient[:, int(value)] = slope.sum(1)
                elif operation == "sum":
                    for operand in operands:
                        push(operand, slope)
                elif operation == "product":
                    push(operands[0], slope * values[operands[1]])
                    push(operands[1], slope * values[operands[0]])
                elif operands:
                    push(
                        operands[0],
                        slope * FUNCTIONS[operation].derivative(values[operands[0]], values[position]),
                    )
            return gradient

        return outputs, pull


class MLP(Model):
    """A perceptron with layers of the given sizes, inputs first, whose last layer gives logits.

    w holds each layer in turn: its (fan in, fan out) matrix row by row, then its biases if it has any.
    The first layer reads x * scaling[0] + scaling[1]. That is fixed, and no part of w.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        activation: str | Sequence[str] = "tanh",
        biases: bool | Sequence[bool] = True,
        scaling: tuple[Floats, Floats] | None = None,
    ) -> None:
        self.scaling = scaling
        hidden = [activation] * (len(sizes) - 2) if isinstance(activation, str) else list(activation)
        self.sizes, self.activations = tuple(sizes), (*hidden, "identity")
        self.biases = (biases,) * (len(sizes) - 1) if isinstance(biases, bool) else tuple(biases)
        if not len(self.activations) == len(self.biases) == len(sizes) - 1 or min(sizes) < 1:
            raise InputError("an MLP needs two or more positive sizes, and an activation for each hidden one")
        if unknown := set(hidden) - set(ACTIVATIONS):
            raise InputError(f"unknown activation {min(unknown)!r}; use one of {', '.join(ACTIVATIONS)}")
        self._shapes = [
            (m + 1 if bias else m, n) for (m, n), bias in zip(pairwise(sizes), self.biases, strict=True)
        ]
        self.n_weights = sum(map(math.prod, self._shapes))
        self.n_inputs, self.n_outputs = sizes[0], sizes[-1]

    def layers(self, w: NDArray[Any]) -> list[NDArray[Any]]:
        """Views of w's last axis, one matrix a layer; a layer's biases are its extra last row."""
        blocks, start = [], 0
        for rows, columns in self._shapes:
            blocks.append(w[..., start : start + rows * columns].reshape(*w.shape[:-1], rows, columns))
            start += rows * columns
        return blocks

    @cached_property
    def program(self) -> Program:
        builder = Builder()
        variables = [builder.add("variable", value=i) for i in range(self.n_weights + self.n_inputs)]
        units = variables[self.n_weights :]
        for i, pair in enumerate(zip(*self.scaling, strict=True) if self.scaling else ()):
            factor, shift = (builder.add("number", value=Fraction(number)) for number in pair)
            units[i] = builder.add("sum", builder.add("product", units[i], factor), shift)
        for block, activation in zip(self.layers(np.array(variables)), self.activations, strict=True):
            sums = []
            for column in block.T.tolist():
                terms = [builder.add("product", w, unit) for w, unit in zip(column, units, strict=False)]
                sums.append(builder.add("sum", *terms, *column[len(units) :]))
            units = sums if activation == "identity" else [builder.add(activation, unit) for unit in sums]
        return builder.program(units)

    @np.errstate(all="ignore")
    def pullback(self, w: Floats, x: Floats) -> tuple[Floats, Pullback]:
        blocks = self.layers(w)
        units, sums = [x * self.scaling[0] + self.scaling[1] if self.scaling else x], []
        for block, fan_in, activation in zip(blocks, self.sizes, self.activations, strict=False):
            total = units[-1] @ block[:, :fan_in]
            if block.shape[1] > fan_in:
                total += block[:, fan_in:]
            sums.append(total)
            units.append(FUNCTIONS[activation].value(total))

        def pull(cotangent: Floats) -> Floats:
            gradient = np.empty(w.shape)
            slope = np.broadcast_to(cotangent, units[-1].shape)
            for layer, block in reversed(list(enumerate(self.layers(gradient)))):
                fan_in = self.sizes[layer]
                slope = slope * FUNCTIONS[self.activations[layer]].derivative(sums[layer], units[layer + 1])
                block[:, :fan_in] = units[layer].swapaxes(-1, -2) @ slope
                block[:, fan_in:] = slope.sum(1, keepdims=True)
                if layer:
                    slope = slope @ blocks[layer][:, :fan_in].swapaxes(1, 2)
            return gradient

        return units[-1], pull
