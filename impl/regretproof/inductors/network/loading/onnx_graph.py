"""Reads an ONNX file into plain nodes, and keeps those that lead to the scores or probabilities."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from numpy.typing import NDArray

from regretproof.errors import InputError

MAX_BYTES = 256 * 2**20
# Stands for Concat(1 - p, p). No ONNX operator has a space in its name.
BOTH_LABELS = "Sub and Concat"
FAULTS = (DecodeError, onnx.checker.ValidationError, ValueError, TypeError, LookupError)
SHORT_FLOATS = (onnx.TensorProto.FLOAT16, onnx.TensorProto.BFLOAT16)
FLOATS = (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE, *SHORT_FLOATS)
_WHOLE_TYPES = ("BOOL", "INT8", "INT16", "INT32", "INT64", "UINT8", "UINT16", "UINT32", "UINT64")
# Before version 7, these broadcast or drop out by other rules.
_OLDEST_OPSET, _CHANGED = 7, ("Add", "Div", "Dropout", "Gemm", "Mul", "Sub")
_MAX_RANK = 64
_LABEL_PICKERS = ("ArgMax", "Binarizer")

Tensor = NDArray[Any]


@dataclass
class Node:
    operator: str
    inputs: list[str]
    output: str
    attributes: dict[str, Any]


@dataclass
class Graph:
    """`nodes` are in the order in which they can be computed. A size of 0 in `input_shape` is left open."""

    nodes: list[Node]
    constants: dict[str, Tensor]
    input: str
    input_shape: list[int]
    input_type: int
    opset: int
    source: onnx.ModelProto


def tensor_values(tensor: onnx.TensorProto) -> Tensor:
    if tensor.data_type != onnx.TensorProto.BFLOAT16:
        _check_type(tensor.data_type)
        return onnx.numpy_helper.to_array(tensor)
    # Each release of onnx hands these over differently. They are the upper halves of float32s.
    halves = np.frombuffer(tensor.raw_data, "<u2") if tensor.raw_data else np.array(tensor.int32_data)
    return (halves.astype(np.uint32) << 16).view(np.float32).reshape(tensor.dims)


def _check_type(data_type: int) -> None:
    name = onnx.TensorProto.DataType.Name(data_type)
    if data_type not in FLOATS and name not in (*_WHOLE_TYPES, "STRING"):
        raise InputError(
            f"holds numbers of the type {name}; export it in float16, bfloat16, float32 or float64"
        )


def _cast(t: Tensor, to: int, **_: object) -> Tensor:
    _check_type(to)
    if to != onnx.TensorProto.BFLOAT16:
        return t.astype(onnx.helper.tensor_dtype_to_np_dtype(to))
    if (t.astype(np.float32).view(np.uint32) & 0xFFFF).any():
        raise InputError("rounds its weights to bfloat16 as it runs; export it with the weights that it uses")
    return t.astype(np.float32)


def _reshape(t: Tensor, shape: Tensor, allowzero: int = 0) -> Tensor:
    return t.reshape([size if size or allowzero else t.shape[i] for i, size in enumerate(shape.tolist())])


def _join_sizes(*parts: Tensor, axis: int) -> Tensor:
    if sum(part.size for part in parts) > _MAX_RANK:
        raise InputError("unsupported ONNX operator Concat on weights")
    return np.concatenate(parts, axis)


def _pick_sizes(t: Tensor, indices: Tensor, axis: int = 0) -> Tensor:
    if max(t.size, indices.size) > _MAX_RANK or t.ndim > 1:
        raise InputError("unsupported ONNX operator Gather on weights")
    return np.asarray(t.take(indices, axis))


# These keep a tensor's values and their order. Attributes arrive as keywords.
RESHAPES: dict[str, Callable[..., Tensor]] = {
    "Flatten": lambda t, axis=1: t.reshape(math.prod(t.shape[:axis]), -1),
    "Identity": lambda t: t,
    "Reshape": _reshape,
    "Squeeze": lambda t, axes=None: t.squeeze(None if axes is None else tuple(np.ravel(axes))),
    "Unsqueeze": lambda t, axes: np.expand_dims(t, tuple(np.ravel(axes))),
}
_FOLDS: dict[str, Callable[..., Tensor]] = RESHAPES | {
    "Cast": _cast,
    "Concat": _join_sizes,
    "Constant": lambda **value: np.array(*value.values()),
    "Gather": _pick_sizes,
    "Transpose": lambda t, perm=None: t.transpose(perm),
}


def fold(node: Node, constants: dict[str, Tensor]) -> bool:
    """If the node only rearranges constants, adds its result to them."""
    if known := node.operator in _FOLDS and all(name in constants for name in node.inputs):
        constants[node.output] = _FOLDS[node.operator](*map(constants.get, node.inputs), **node.attributes)
    return known


def read_graph(path: Path) -> Graph:
    model = _load(path)
    constants = {tensor.name: tensor_values(tensor) for tensor in model.graph.initializer}
    inputs = [value for value in model.graph.input if value.name not in constants]
    if len(inputs) != 1:
        raise InputError(f"has {len(inputs)} input tensors, where a network has one")
    nodes = [node for node in map(_node, model.graph.node) if not fold(node, constants)]
    producers = {node.output: node for node in nodes}
    nodes = [_as_one_node(node, producers, constants) for node in nodes]
    needed, kept = _scores(model, nodes), []
    for node in reversed(nodes):
        if node.output in needed:
            needed.update(node.inputs)
            kept.append(node)
    shape = [max(size.dim_value, 0) for size in inputs[0].type.tensor_type.shape.dim]
    opset = max((entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx")), default=1)
    if opset < _OLDEST_OPSET and any(node.operator in _CHANGED for node in kept):
        raise InputError(f"uses version {opset} of ONNX's operators; export it with {_OLDEST_OPSET} or later")
    input_type = inputs[0].type.tensor_type.elem_type
    _check_type(input_type)
    return Graph(kept[::-1], constants, inputs[0].name, shape, input_type, opset, model)


def _load(path: Path) -> onnx.ModelProto:
    def check_size(files: set[Path]) -> None:
        if sum(file.stat().st_size for file in files) > MAX_BYTES:
            raise InputError(f"is larger than the limit of {MAX_BYTES:,} bytes")

    check_size({path})
    model = onnx.load(path, format="protobuf", load_external_data=False)
    tensors = [*model.graph.initializer, *(a.t for node in model.graph.node for a in node.attribute)]
    names = {entry.value for tensor in tensors for entry in tensor.external_data if entry.key == "location"}
    if missing := [name for name in names if not (path.parent / name).is_file()]:
        raise InputError(f"keeps its weights in {min(missing)[:100]!r}, which is not beside it")
    check_size({path, *(path.parent / name for name in names)})
    onnx.load_external_data_for_model(model, str(path.parent))
    return model


def _node(node: onnx.NodeProto) -> Node:
    values = {attribute.name: onnx.helper.get_attribute_value(attribute) for attribute in node.attribute}
    attributes = {
        name: tensor_values(value) if isinstance(value, onnx.TensorProto) else value
        for name, value in values.items()
    }
    standard = node.domain in ("", "ai.onnx", "ai.onnx.ml")
    operator = node.op_type if standard else f"{node.domain}.{node.op_type}"
    output = node.output[1 if operator == "LinearClassifier" else 0]  # Its first output is the label.
    return Node(operator, [name for name in node.input if name], output, attributes)


def _scores(model: onnx.ModelProto, nodes: list[Node]) -> set[str]:
    """The graph's outputs, leaving out chosen labels. Where those are all, what they are chosen from."""
    labels = {node.output[0] for node in model.graph.node if node.op_type == "LinearClassifier"}
    for node in nodes:
        if node.operator in _LABEL_PICKERS or labels.intersection(node.inputs):
            labels.add(node.output)
    chosen_from = {node.inputs[0] for node in nodes if node.operator in _LABEL_PICKERS}
    chosen_from |= {node.output for node in nodes if node.operator == "LinearClassifier"}
    return {value.name for value in model.graph.output} - labels or chosen_from


def _as_one_node(node: Node, producers: dict[str, Node], constants: dict[str, Tensor]) -> Node:
    """Recognises the two groups of nodes with which scikit-learn's exporter finishes its probabilities."""

    def is_one_of(value: object, *numbers: int) -> bool:
        return np.ravel(np.asarray(value)).tolist() in [[number] for number in numbers]

    match node.operator, node.inputs, [producers.get(name) for name in node.inputs]:
        case "Concat", [_, p], [Node("Sub", [one, same]), _] if same == p:
            if is_one_of(constants.get(one), 1) and is_one_of(node.attributes["axis"], 1, -1):
                return Node(BOTH_LABELS, [p], node.output, {})
        case "Div", [p, _], [_, Node("ReduceSum", [sizes, *axes], _, settings)]:
            over_classes = is_one_of(constants.get(axes[0]) if axes else settings.get("axes"), 1, -1)
            if (
                over_classes
                and settings.get("keepdims", 1)
                and producers.get(sizes) == Node("Abs", [p], sizes, {})
            ):
                return Node("Normalizer", [p], node.output, {"norm": b"L1"})
    return node
