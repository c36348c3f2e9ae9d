import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from regretproof.errors import InputError
from regretproof.inductors.network import MLP, Formula, Points, Problem, UniformPrior
from regretproof.inductors.reference.network import GridInductor, PolynomialInductor


def polynomial(text, weights, points=(1,), width=2):
    model = Formula(text, list(weights), "x", probability=True)
    return PolynomialInductor(
        Problem(model, list(weights.values()), UniformPrior(width), Points([[x] for x in points]))
    )


def test_a_uniform_coin_follows_the_rule_of_succession():
    inductor = polynomial("(1 + w*x)/2", {"w": 0})
    labels = [1, 1, 0, 1, 1, 1, 0]
    for n, label in enumerate(labels):
        assert inductor.predict([1])[1] == Fraction(sum(labels[:n]) + 1, n + 2)
        inductor.update([1], label)


def test_two_weights_integrate_as_quadrature_does():
    inductor = polynomial("1/2 + (a*b*relu(x) + a**2)/5", {"a": 0.5, "b": 0})
    inductor.update([0.5], 1)
    inductor.update([1], 0)

    def f(a, b, x):
        return 0.5 + (a * b * x + a * a) / 5

    def mass(g):
        return mpmath.fp.quad(lambda a, b: f(a, b, 0.5) * (1 - f(a, b, 1)) * g(a, b), [-1, 1], [-1, 1])

    assert float(inductor.predict([1])[1]) == pytest.approx(
        mass(lambda a, b: f(a, b, 1)) / mass(lambda a, b: 1)
    )
    assert inductor.reference([1]) == [Fraction(9, 20), Fraction(11, 20)]


def test_complexity_of_a_fair_coin():
    lower, upper = polynomial("(1 + w*x)/2", {"w": 0}).complexity(0.1)
    assert lower <= -mpmath.log(1 - mpmath.mpf(2) ** -0.1, 2) <= upper < lower + 1e-6


def test_a_label_of_probability_zero_leaves_the_posterior():
    inductor = polynomial("x*w*w", {"w": 0.5})
    inductor.update([0], 1)
    assert inductor.predict([1])[1] == Fraction(1, 3)


def test_a_model_that_is_no_polynomial_is_refused():
    with pytest.raises(InputError, match="sigmoid"):
        polynomial("sigmoid(w*x)", {"w": 0}).predict([1])


@pytest.mark.parametrize("model", [MLP([1, 1, 1]), MLP([1, 1, 3], "relu", False)])
def test_the_grid_agrees_with_floats(model):
    x = np.array([[-1.0], [0.5], [2.0]])
    problem = Problem(model, [1, 0, 1, 0], UniformPrior(4), Points(x))
    inductor = GridInductor(problem, [-1, 0, 1])
    logs = model.log_probabilities(np.array(inductor.grid, dtype=float), x)
    posterior = np.ones(len(logs))
    for i, label in [(0, 1), (2, 0), (1, 1), (2, 1)]:
        expected = posterior @ np.exp(logs[:, i]) / posterior.sum()
        assert [float(p) for p in inductor.predict(x[i])] == pytest.approx(expected)
        inductor.update(x[i], label)
        posterior *= np.exp(logs[:, i, label])
    distances = np.abs(logs - model.log_probabilities(problem.weights[None], x)).max((1, 2)) / math.log(2)
    assert inductor.complexity(0.7) == pytest.approx([-math.log2((distances <= 0.7).mean())] * 2)
    assert inductor.complexity(0).upper <= math.log2(81) + 1e-12
