"""Looks for weights and inputs at which a model's formula has no value."""

import numpy as np

from regretproof.errors import InputError
from regretproof.inductors.network.models import Formula
from regretproof.inductors.network.problem import Box, Problem, UniformPrior


def check_formula(problem: Problem) -> None:
    """Refuses a formula that is seen to be undefined, or no probability, somewhere on the prior and X."""
    if not isinstance(problem.model, Formula):
        return
    rng, inputs = np.random.default_rng(0), problem.inputs
    draws = max(1, min(200, 20_000 // len(problem.model.program.steps)))
    w = problem.prior.sample(rng, (draws, problem.model.n_weights))
    # Most formulas go wrong first where the weights are largest.
    far = (
        problem.prior.width * (0.5 - 1e-9)
        if isinstance(problem.prior, UniformPrior)
        else 6 * problem.prior.std
    )
    w = np.vstack([problem.weights, w, np.sign(w) * far])
    if isinstance(inputs, Box):
        x = np.vstack([inputs.low, inputs.high, (inputs.low + inputs.high) / 2, inputs.sample(rng, 30)])
    else:
        extremes = np.concatenate([inputs.values.argmin(0), inputs.values.argmax(0)])[:100]
        x = np.vstack([inputs.values[:: len(inputs.values) // 100 + 1], inputs.values[extremes]])
    outputs = problem.model.outputs(w, x)
    bad = np.isnan(outputs)
    bad[0] |= np.isinf(outputs[0])
    if problem.model.gives_probability:
        bad |= np.abs(outputs - 0.5) > 0.5 + 1e-12
    if bad.any():
        i, j, k = np.argwhere(bad)[0]
        values = [*zip(problem.input_names, x[j], strict=True), *zip(problem.weight_names, w[i], strict=True)]
        place = ", ".join(f"{name} = {value:g}" for name, value in values[:8])
        value = outputs[i, j, k]
        fault = f"gives {value:g}, which is no probability," if np.isfinite(value) else "is undefined"
        raise InputError(f"the formula {fault} at {place}")
