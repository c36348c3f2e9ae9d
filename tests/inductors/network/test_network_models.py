import numpy as np
import pytest
from regretproof.errors import InputError
from regretproof.inductors.network import MLP, Formula
from regretproof.inductors.network.functions import FUNCTIONS
from regretproof.inductors.network.models import run

MODELS = [
    Formula("a*tanh(b*x + c) - sigmoid(a*y)/(2 + b**2) + max(a, c*x)", "abc", "xy"),
    Formula(["a*x", "exp(b)*y", "sqrt(1 + c*c) * log2(2 + abs(a))"], "abc", "xy"),
    Formula("sigmoid(a*x + relu(b)*y + c)", "abc", "xy", probability=True),
    MLP([2, 3, 1]),
    MLP([2, 3, 2, 4], ["relu", "sigmoid"], [True, False, True]),
]


@pytest.mark.parametrize("model", MODELS)
def test_gradient_matches_finite_differences(model):
    rng = np.random.default_rng(0)
    w, x = rng.normal(size=(3, model.n_weights)), rng.normal(size=(5, 2))
    counts, direction = rng.random((5, model.n_labels)), rng.normal(size=w.shape)
    value, gradient = model.log_likelihood(w, x, counts)
    above, below = (model.log_likelihood(w + h * direction, x, counts)[0] for h in (1e-6, -1e-6))
    assert (gradient * direction).sum(1) == pytest.approx((above - below) / 2e-6, abs=1e-6)
    assert value == pytest.approx((counts * model.log_probabilities(w, x)).sum((1, 2)))
    assert np.exp(model.log_probabilities(w, x)).sum(-1) == pytest.approx(1)


@pytest.mark.parametrize("model", MODELS[3:])
def test_an_mlp_and_its_program_agree(model):
    rng = np.random.default_rng(1)
    w, x = rng.normal(size=model.n_weights), rng.normal(size=2)
    values = run(model.program, [*w, *x], float, lambda name, t: FUNCTIONS[name].value(t))
    assert [values[i] for i in model.program.results] == pytest.approx(model.outputs(w[None], x[None])[0, 0])


def test_a_large_logit_keeps_its_small_probability():
    logs = Formula("w", "w", "").log_probabilities(np.array([[800.0]]), np.zeros((1, 0)))
    assert logs.tolist() == [[[-800.0, 0.0]]]


def test_an_unknown_activation_is_named():
    with pytest.raises(InputError, match="'gelu'"):
        MLP([1, 2, 1], "gelu")
