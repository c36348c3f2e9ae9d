"""Reads a multilayer perceptron from an ONNX file. The optional onnx package loads on first use."""

from pathlib import Path

from regretproof.errors import InputError, missing_extra
from regretproof.inductors.network.models import MLP, Floats


def read_onnx(path: str | Path) -> tuple[MLP, Floats]:
    """The network and its weights w*."""
    model, weights, _ = read_onnx_with_notes(path)
    return model, weights


def read_onnx_with_notes(path: str | Path) -> tuple[MLP, Floats, list[str]]:
    """The same, and what had to be assumed."""
    try:
        from regretproof.inductors.network.loading.onnx_chain import read_chain
        from regretproof.inductors.network.loading.onnx_check import check_reading
        from regretproof.inductors.network.loading.onnx_graph import FAULTS, read_graph
    except ImportError:
        raise missing_extra("onnx", "reading an ONNX model") from None
    try:
        graph = read_graph(Path(path))
        network = read_chain(graph)
        check_reading(graph, network)
    except InputError as error:
        raise InputError(error.cause, path) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None
    except FAULTS as error:
        raise InputError(f"is not a valid ONNX model: {error}", path) from None
    note = f"{Path(path).name} has no final Sigmoid or Softmax, so its outputs are taken as logits"
    return network.model, network.weights, [] if network.link else [note]
