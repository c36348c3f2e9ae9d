"""Reads a graph as a multilayer perceptron, by following the data from the input to the output.

Only the matrices and biases on that path count as weights. Exporters add other constants, which do not, and
store equal tensors once, which count wherever they are used. The data's shape is followed too, since it
decides what a bias is added to and what a softmax runs over.
"""

import math
from dataclasses import dataclass

import numpy as np

from regretproof.errors import InputError
from regretproof.inductors.network.loading.onnx_graph import (
    BOTH_LABELS,
    FLOATS,
    RESHAPES,
    Graph,
    Node,
    Tensor,
    fold,
)
from regretproof.inductors.network.models import MLP, Floats
from regretproof.inductors.network.problem import finite

_MAX_INPUT_SIZE = 2**24
_ACTIVATIONS = {"Relu": "relu", "Sigmoid": "sigmoid", "Tanh": "tanh"}
_SCALINGS = ("Add", "Div", "Mul", "Scaler", "Sub")
_LAYERS = ("Gemm", "LinearClassifier", "MatMul")
_LINKS = ("LogSoftmax", "Sigmoid", "Softmax")
_OTHERS = ("Cast", "Concat", "Dropout", "Gather", "Normalizer", "Shape", "ZipMap", BOTH_LABELS)
_SUPPORTED = {*_ACTIVATIONS, *_SCALINGS, *_LAYERS, *_LINKS, *RESHAPES, *_OTHERS}
_SCALING = "the scaling of the inputs"


@dataclass
class _Layer:
    matrix: Floats
    bias: Floats | None = None
    activation: str = "identity"

    @property
    def units(self) -> int:
        return int(self.matrix.shape[1])


@dataclass
class Network:
    """`link` is the operator that turns logits into probabilities, if the graph has one."""

    model: MLP
    weights: Floats
    link: str
    input_shape: tuple[int, ...]
    output: str


def read_chain(graph: Graph) -> Network:
    if unknown := [node.operator for node in graph.nodes if node.operator not in _SUPPORTED]:
        raise InputError(
            f"unsupported ONNX operator {unknown[0][:60]}; "
            "supported are dense layers with Tanh, Relu or Sigmoid, and a final Sigmoid or Softmax"
        )
    chain = _Chain(graph)
    for node in graph.nodes:
        chain.read(node)
    network = chain.network()
    if not network.link:
        _check_are_logits(graph, network)
    return network


def _check_are_logits(graph: Graph, network: Network) -> None:
    """scikit-learn's classifiers end in probabilities, so its other outputs are no logits."""
    last = network.model.layers(network.weights)[-1]
    is_score_twice = last.shape[1] == 2 and last.any() and (last[:, 0] == -last[:, 1]).all()
    is_from_sklearn = graph.source.producer_name.casefold() in ("skl2onnx", "onnxmltools")
    if is_from_sklearn or is_score_twice or network.output == "variable":
        raise InputError(
            "gives a regressor's values or raw scores, which are no probabilities; "
            "export a classifier that has predict_proba, without raw_scores"
        )


def _blank(shape: tuple[int, ...]) -> Tensor:
    """Stands for the data, and takes no memory."""
    return np.broadcast_to(0.0, shape)


class _Chain:
    def __init__(self, graph: Graph) -> None:
        self._constants, self._opset, self._tensor = graph.constants, graph.opset, graph.input
        self._unread = [node for node in graph.nodes if node.operator in _LAYERS]
        if not self._unread:
            raise InputError("has no dense layer")
        *others, last = graph.input_shape or [0, 0]
        shape = (*(size or 1 for size in others), last or len(self._layer(self._unread[0]).matrix))
        if math.prod(shape) > _MAX_INPUT_SIZE:
            raise InputError(f"its input has more values than the limit of {_MAX_INPUT_SIZE:,}")
        self._shapes = {graph.input: shape}
        self._factor, self._shift = np.ones(math.prod(shape)), np.zeros(math.prod(shape))
        self._layers: list[_Layer] = []
        self._link = ""
        self._input_shape, self._is_float = shape, graph.input_type in FLOATS

    def network(self) -> Network:
        layers, inputs = self._layers, len(self._layers[0].matrix)
        scaling = finite([self._factor, self._shift], _SCALING).reshape(2, -1, inputs)
        if (scaling != scaling[:, :1]).any():
            raise InputError("scales each row of its input differently")
        factor, shift = scaling[:, 0]
        model = MLP(
            [inputs, *(layer.units for layer in layers)],
            [layer.activation for layer in layers[:-1]],
            [layer.bias is not None for layer in layers],
            (factor, shift) if (factor != 1).any() or shift.any() else None,
        )
        parts = [part.ravel() for layer in layers for part in (layer.matrix, layer.bias) if part is not None]
        return Network(model, np.concatenate(parts), self._link, self._input_shape, self._tensor)

    def read(self, node: Node) -> None:
        if node.operator == "Shape":
            sizes = self._shapes.get(node.inputs[0]) or self._constants[node.inputs[0]].shape
            ends = slice(node.attributes.get("start"), node.attributes.get("end"))
            self._constants[node.output] = np.array(sizes[ends])
        elif not fold(node, self._constants):
            if [name for name in node.inputs if name not in self._constants] != [self._tensor]:
                raise InputError(f"is not a plain chain of layers: it branches at {node.operator}")
            shape = self._apply(node, self._shapes[self._tensor])
            if shape is None:
                late = "after the probabilities" if self._link else "after the last layer"
                place = "at this place in a network" if self._unread else late
                raise InputError(f"unsupported ONNX operator {node.operator} {place}")
            self._tensor, self._shapes[node.output] = node.output, shape

    def _apply(self, node: Node, shape: tuple[int, ...]) -> tuple[int, ...] | None:
        """The data's shape after the node, or None if the node has no place here."""
        operator, settings = node.operator, node.attributes
        others = [self._constants[name] for name in node.inputs if name != self._tensor]
        if node.inputs[0] != self._tensor and operator not in ("Add", "Mul"):
            return None
        if operator in RESHAPES:
            return RESHAPES[operator](_blank(shape), *others, **settings).shape
        if operator == "Cast":
            self._is_float = settings["to"] in FLOATS
            return shape if self._is_float else None
        if not self._is_float:
            raise InputError(
                f"its {operator} works on integers, where it rounds or overflows; export it for floats"
            )
        if operator == "Dropout":
            if any(value.dtype == bool and value.any() for value in others):
                raise InputError("its Dropout is in training mode; export the network in evaluation mode")
            return shape
        if operator in _LAYERS:
            return self._add_layer(node, shape)
        if not self._layers:
            return self._rescale(node, others, shape) if operator in _SCALINGS else None
        top = self._layers[-1]
        if self._link:
            return self._present(node, shape)
        if top.activation != "identity":
            return None
        if operator == "Add" and top.bias is None:
            top.bias = self._bias(node.inputs[1 if node.inputs[0] == self._tensor else 0], top.units)
            fits = top.units == 1 or shape[-1] == top.units
            return np.broadcast_shapes(shape, top.bias.shape) if fits else None
        if self._unread and operator in _ACTIVATIONS:
            top.activation = _ACTIVATIONS[operator]
            return shape
        if not self._unread and operator in _LINKS:
            return shape if self._end(operator, settings.get("axis"), shape) else None
        return None

    def _rescale(self, node: Node, others: list[Tensor], shape: tuple[int, ...]) -> tuple[int, ...]:
        factor: Floats = np.ones(1)
        shift: Floats = np.zeros(1)
        if node.operator == "Scaler":
            factor = finite(node.attributes.get("scale", 1), "the scaler's scales")
            shift = -finite(node.attributes.get("offset", 0), "the scaler's offsets") * factor
        elif node.operator in ("Add", "Sub"):
            shift = finite(others[0], _SCALING) * (1 if node.operator == "Add" else -1)
        elif node.operator == "Mul":
            factor = finite(others[0], _SCALING)
        elif others[0].all():
            factor = 1 / finite(others[0], _SCALING)
        else:
            raise InputError("divides its input by zero")
        result = np.broadcast_shapes(shape, factor.shape, shift.shape)
        if math.prod(result) != math.prod(shape):
            raise InputError(f"its {node.operator} does not fit the shape of the input")
        factor, shift = (np.broadcast_to(part, result).ravel() for part in (factor, shift))
        self._factor, self._shift = self._factor * factor, self._shift * factor + shift
        return result

    def _add_layer(self, node: Node, shape: tuple[int, ...]) -> tuple[int, ...]:
        layer = self._layer(self._unread.pop(0))
        if {shape[-1], *(top.units for top in self._layers[-1:])} != {len(layer.matrix)}:
            raise InputError("has layers whose sizes do not fit together")
        self._layers.append(layer)
        if node.operator == "LinearClassifier":
            link = {b"LOGISTIC": "Sigmoid", b"SOFTMAX": "Softmax"}.get(
                node.attributes.get("post_transform", b"")
            )
            shape = (math.prod(shape[:-1]), layer.units)
            if self._unread or not link or not self._end(link, 1, shape):
                raise InputError("its LinearClassifier is no binary or multinomial logistic regression")
            return shape
        return shape[:-1] if self._constants[node.inputs[1]].ndim == 1 else (*shape[:-1], layer.units)

    def _layer(self, node: Node) -> _Layer:
        settings = node.attributes
        if node.operator == "LinearClassifier":
            bias = finite(settings["intercepts"], "the weights")
            return _Layer(finite(settings["coefficients"], "the weights").reshape(len(bias), -1).T, bias)
        matrix = self._weights(node.inputs[1]) if node.inputs[1] in self._constants else np.empty(())
        has_bias = len(node.inputs) > 2
        scaled = settings.get("alpha", 1) != 1 or (has_bias and settings.get("beta", 1) != 1)
        if scaled or settings.get("transA") or matrix.ndim not in (1, 2):
            raise InputError(f"its {node.operator} is not a plain product with a matrix")
        matrix = matrix.T if settings.get("transB") else matrix.reshape(len(matrix), -1)
        return _Layer(matrix, self._bias(node.inputs[2], matrix.shape[1]) if has_bias else None)

    def _weights(self, name: str) -> Floats:
        return finite(self._constants[name], f"the weights in {name[:60]!r}")

    def _bias(self, name: str, units: int) -> Floats:
        bias = self._weights(name)
        if not bias.size == math.prod(bias.shape[-1:]) == units:
            raise InputError(f"the bias {name[:60]!r} has the shape {bias.shape}, for {units} units")
        return bias

    def _end(self, link: str, axis: int | None, shape: tuple[int, ...]) -> bool:
        """Takes the step from logits to probabilities, if it is the one that an MLP has."""
        top, self._link = self._layers[-1], link
        if link != "Sigmoid":
            # Before version 13, a softmax ran over its axis and all later ones together.
            axis = (-1 if self._opset >= 13 else 1) if axis is None else axis
            if not 1 < math.prod(shape[axis:]) == top.units or (
                self._opset >= 13 and shape[axis] != top.units
            ):
                raise InputError(f"its {link} is not over the classes")
            return True
        # scikit-learn writes a binary model's one logit twice, first negated.
        rows = top.matrix if top.bias is None else np.vstack([top.matrix, top.bias.ravel()])
        if top.units == 2 and (rows[:, 0] == -rows[:, 1]).all():
            top.matrix, top.bias = top.matrix[:, 1:], None if top.bias is None else rows[-1, 1:]
            self._link = "Softmax"
        elif top.units > 1:
            self._link = ""
        return bool(self._link)

    def _present(self, node: Node, shape: tuple[int, ...]) -> tuple[int, ...] | None:
        """What may follow the probabilities, since it changes none of them."""
        if node.operator == BOTH_LABELS and self._link == "Sigmoid" and shape[1:] == (1,):
            self._link = "Softmax"
            return shape[0], 2
        sums_to_one = self._link == "Softmax" and shape[1:] == (max(2, self._layers[-1].units),)
        normalises = node.operator == "Normalizer" and node.attributes.get("norm") == b"L1"
        return shape if node.operator == "ZipMap" or (normalises and sums_to_one) else None
