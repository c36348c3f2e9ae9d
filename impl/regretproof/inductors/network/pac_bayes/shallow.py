"""A tight bound on the expected loss of a network with at most one hidden layer, under a normal Q.

By Jensen's inequality, E ln sum(exp(z[k] - z[pivot])) is at most the logarithm of the sum of the means. The
hidden units are independent, so each mean is a product of one-dimensional integrals. Where a rare tail makes
one huge, or for a ReLU infinite, the certificate takes the bound from moments.
"""

import numpy as np

from regretproof.inductors.network.models import MLP
from regretproof.inductors.network.pac_bayes import moments
from regretproof.inductors.network.pac_bayes.intervals import Interval
from regretproof.inductors.network.pac_bayes.layers import (
    Array,
    Weights,
    label_contrasts,
    layers,
    normal_units,
    scaled_inputs,
)


def expected_losses(model: MLP, q: Weights, inputs: Array, pivots: np.ndarray) -> Array:
    """In nats, of shape (label, round). Any label may be a round's pivot, and a likely one does best."""
    x = scaled_inputs(model, inputs)
    *hidden, (matrix, bias, _) = layers(model, q, label_contrasts(model, pivots))
    if hidden:
        units = normal_units(hidden[0], x)
        means, logs = units.mean, units.log_moment(*matrix)
    else:
        means, logs = x, matrix.mean * x + matrix.variance * x.apply("square") * 0.5
    pivot_loss = (logs.sum(2) + bias.mean + bias.variance * 0.5).log_sum_exp(0)
    if isinstance(pivot_loss, Interval) and hidden:
        pivot_loss = pivot_loss.minimum(moments.expected_loss(model, q, inputs, pivots, quadrature=True))
    return pivot_loss - ((matrix.mean * means).sum(2) + bias.mean)
