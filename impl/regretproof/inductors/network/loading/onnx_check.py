"""Holds the network that was read to onnx's own evaluator, so that a misreading is refused."""

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

from regretproof.errors import InputError
from regretproof.inductors.network.loading.onnx_chain import Network
from regretproof.inductors.network.loading.onnx_graph import SHORT_FLOATS, Graph, tensor_values
from regretproof.inductors.network.models import MLP, Floats

_SPREADS = (0.01, 0.1, 1.0, 1.0, 5.0)  # of the probes, after the network has scaled them
_FLOAT32_ERROR = 2.0**-20


def check_reading(graph: Graph, network: Network) -> None:
    model, rng = network.model, np.random.default_rng(0)
    factor, shift = model.scaling or (np.ones(model.n_inputs), np.zeros(model.n_inputs))
    input_type = onnx.TensorProto.FLOAT if graph.input_type in SHORT_FLOATS else graph.input_type
    try:
        evaluator = ReferenceEvaluator(_part_in_float32(graph, network.output))
        for spread in _SPREADS:
            scaled = rng.normal(0, spread, network.input_shape)
            x = (scaled.reshape(-1, model.n_inputs) - shift) / np.where(factor == 0, 1, factor)
            with np.errstate(all="ignore"):
                x = x.astype(onnx.helper.tensor_dtype_to_np_dtype(input_type))
                [expected] = evaluator.run([network.output], {graph.input: x.reshape(scaled.shape)})
            _compare(network, x.astype(float), np.asarray(expected, float).reshape(len(x), -1))
    except InputError:
        raise
    except Exception as error:  # The evaluator raises every kind.
        raise InputError(f"onnx's own evaluator cannot run it: {error!s:.200}") from None


def _compare(network: Network, x: Floats, expected: Floats) -> None:
    model, w = network.model, network.weights[None]
    if not network.link:
        found = model.outputs(w, x)[0]
    else:
        found = np.exp(model.log_probabilities(w, x)[0])[:, -expected.shape[1] :]
        expected = np.exp(expected) if network.link == "LogSoftmax" else expected
    # The evaluator's rounding grows with the sizes of the terms that it adds up.
    scaling = None if model.scaling is None else (abs(model.scaling[0]), abs(model.scaling[1]))
    sizes = MLP(model.sizes, "identity", model.biases, scaling).outputs(abs(w), abs(x) + 1e-3)[0]
    allowed = _FLOAT32_ERROR * len(model.sizes) * (sizes.max(1, keepdims=True) + abs(w).max() + 1)
    if found.shape != expected.shape or (abs(found - expected) > allowed).any():
        raise InputError("computes something other than the plain network that its layers suggest")


def _part_in_float32(graph: Graph, output: str) -> onnx.ModelProto:
    """The nodes that lead to the output. Shorter floats would round too much to compare."""
    source, needed, nodes = graph.source.graph, {output}, []
    for node in reversed(source.node):
        if needed.intersection(node.output):
            needed.update(node.input)
            nodes.append(node)
    ends = [[onnx.helper.make_empty_tensor_value_info(name)] for name in (graph.input, output)]
    part = onnx.helper.make_graph(nodes[::-1], "part", ends[0], ends[1], source.initializer)
    for node in part.node:
        if node.op_type == "ZipMap":  # It only names the classes, and the evaluator lacks it.
            node.CopyFrom(onnx.helper.make_node("Identity", node.input, node.output))
    for attribute in (attribute for node in part.node for attribute in node.attribute):
        if attribute.name == "to" and attribute.i in SHORT_FLOATS:
            attribute.i = onnx.TensorProto.FLOAT
    for tensor in (*part.initializer, *(attribute.t for node in part.node for attribute in node.attribute)):
        if tensor.data_type in SHORT_FLOATS:
            tensor.CopyFrom(
                onnx.numpy_helper.from_array(tensor_values(tensor).astype(np.float32), tensor.name)
            )
    opsets = {entry.domain: entry.version for entry in graph.source.opset_import} | {"": graph.opset}
    return onnx.helper.make_model(
        part, opset_imports=[onnx.helper.make_opsetid(*each) for each in opsets.items()]
    )
