"""Reads a multilayer perceptron from an ONNX file. The optional onnx package loads on first use."""

from pathlib import Path

from regretproof.errors import InputError, missing_extra
from regretproof.inductors.network.models import MLP, Floats


def read_onnx(path: str | Path) -> tuple[MLP, Floats]:
    """The network and its weights w*."""
    try:
        from regretproof.inductors.network.onnx_chain import read_chain
        from regretproof.inductors.network.onnx_graph import FAULTS, read_graph
    except ImportError:
        raise missing_extra("onnx", "reading an ONNX model") from None
    try:
        return read_chain(read_graph(Path(path)))
    except InputError as error:
        raise InputError(error.cause, path) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None
    except FAULTS as error:
        raise InputError(f"is not a valid ONNX model: {error}", path) from None
