"""What the two bounds on Q's expected loss share. They are written once, for `Traced` and for `Interval`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from regretproof.inductors.network.models import MLP, Floats, Model
from regretproof.inductors.network.pac_bayes.intervals import Interval
from regretproof.inductors.network.pac_bayes.normal_units import IntervalUnits, TracedUnits
from regretproof.inductors.network.pac_bayes.traced import Traced

Array = Any  # A `Traced` in the search, and an `Interval` in the certificate.


class Weights(NamedTuple):
    """Independent weights."""

    mean: Array
    variance: Array

    def part(self, index: Any) -> "Weights":
        return Weights(self.mean[index], self.variance[index])


class Layer(NamedTuple):
    matrix: Weights
    bias: Weights
    activation: str


def layers(model: MLP, q: Weights, contrasts: Floats) -> Iterator[Layer]:
    """The last layer gives the combinations `contrasts[k, round]` of the outputs, whose entries are 0 or ±1.

    Its matrix is of shape (k, round, fan in), and the others are of shape (fan in, fan out).
    """
    blocks = model.layers(np.arange(model.n_weights))
    for block, fan_in, activation in zip(blocks, model.sizes, model.activations, strict=False):
        is_last, index = block is blocks[-1], block.T if block is blocks[-1] else block
        whole = q.part(index)
        if is_last:
            pairs = zip(whole, (contrasts, np.abs(contrasts)), strict=True)
            whole = Weights(*(type(values).of(signs) @ values for values, signs in pairs))
        matrix = whole.part(np.s_[..., :fan_in] if is_last else np.s_[:fan_in])
        if len(block) > fan_in:
            yield Layer(matrix, whole.part(np.s_[..., fan_in] if is_last else fan_in), activation)
        else:
            yield Layer(matrix, Weights(0.0, 0.0), activation)


def label_contrasts(model: Model, pivots: np.ndarray) -> Floats:
    """Each label's logit less that of the round's pivot. With one output, the logit of label 0 is 0."""
    logits = np.eye(model.n_labels)[:, -model.n_outputs :]
    return np.asarray(logits[:, None] - logits[pivots])


def scaled_inputs(model: Model, x: Array) -> Array:
    if not isinstance(model, MLP) or not model.scaling:
        return x
    factor, shift = (
        Interval.rounded(each, each) if isinstance(x, Interval) else each for each in model.scaling
    )
    return x * factor + shift


def normal_units(layer: Layer, x: Array) -> TracedUnits | IntervalUnits:
    """The first layer's units, where its weights are normal."""
    mean = x @ layer.matrix.mean + layer.bias.mean
    deviation = (x.apply("square") @ layer.matrix.variance + layer.bias.variance).apply("sqrt")
    return (TracedUnits if isinstance(x, Traced) else IntervalUnits)(layer.activation, mean, deviation)
