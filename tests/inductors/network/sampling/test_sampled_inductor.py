import math

import numpy as np
import pytest
from regretproof.errors import InputError
from regretproof.inductors.network import MLP, Box, Formula, GaussianPrior, Problem, UniformPrior
from regretproof.inductors.network.sampling import SampledInductor
from scipy import special


def coin(probability="(1 + w) / 2"):
    return Problem(Formula(probability, ["w"], ["x"], probability=True), [0], UniformPrior(2), Box([0], [1]))


def test_a_uniform_coin_follows_laplaces_rule():
    inductor, ones = SampledInductor(coin(), particles=2048), 0
    for seen, label in enumerate([1, 1, 1, 0] * 25):
        assert inductor.predict([0])[1] == pytest.approx((ones + 1) / (seen + 2), abs=0.02)
        inductor.update([0], label)
        ones += label
    loss = inductor.loss()
    assert abs(loss.bits - math.log2(101 * math.comb(100, 25))) < 3.5 * loss.error < 0.4


def test_a_posterior_with_two_modes_and_a_shift_matches_quadrature():
    rng = np.random.default_rng(0)
    x = np.concatenate([rng.uniform(0, 0.2, 100), rng.uniform(-30, -3, 50)])
    labels = rng.random(150) < special.expit(2 * np.tanh(x))
    problem = Problem(Formula("a*tanh(b*x)", ["a", "b"], ["x"]), [2, 1], UniformPrior(8), Box([-30], [1]))
    inductor = SampledInductor(problem)
    inductor.update_all(x[:, None], labels)
    grid = (np.arange(200) + 0.5) / 25 - 4
    logits = grid[:, None, None] * np.tanh(grid[:, None] * x) * (2 * labels - 1)
    truth = -(special.logsumexp(special.log_expit(logits).sum(axis=2)) - 2 * math.log(200)) / math.log(2)
    loss = inductor.loss()
    assert abs(loss.bits - truth) < 3.5 * loss.error < 1 and truth < loss.upper


def test_three_labels_start_equally_likely_and_are_learnt():
    inductor = SampledInductor(Problem(MLP([1, 3]), np.zeros(6), GaussianPrior(2), Box([-1], [1])), 2048)
    assert inductor.predict([1]) == pytest.approx([1 / 3] * 3, abs=0.03)
    for _ in range(20):
        inductor.update([1], 2)
    assert inductor.predict([1])[2] > 0.9


def test_labels_of_probability_zero():
    inductor = SampledInductor(coin("x * relu(w)"), particles=2048)
    inductor.update([1], 1)
    assert inductor.loss().bits == pytest.approx(2, abs=0.15)
    inductor.update([0], 1)
    assert (inductor.loss().bits, inductor.loss().upper) == (None, None)


@pytest.mark.parametrize(
    ("model", "x", "label", "cause"),
    [
        ("w", [0], 1, "no probability"),
        ("w*w", [0], 2, "label"),
        ("w*w", [0, 1], 1, "needs 1"),
        ("w*w", [math.nan], 1, "NaN"),
    ],
)
def test_bad_rounds_are_named(model, x, label, cause):
    with pytest.raises(InputError, match=cause):
        SampledInductor(coin(model)).update(x, label)
