import numpy as np
import pytest
from regretproof.errors import InputError
from regretproof.inductors.network import MLP, Box, Formula, GaussianPrior, Points, Problem, UniformPrior
from regretproof.inductors.network.sampling import (
    SGLD,
    Exponent,
    estimate_lambda,
    estimate_lambda_prime,
    learning_coefficient,
    ranks,
    sgld_lambda,
)

WIDE = UniformPrior(8)
LINE = Problem(Formula("w*x+b", ["w", "b"], ["x"]), [1, -0.5], WIDE, Points([[-1], [1]]))


def test_reduced_rank_regression():
    """6 inputs, 4 hidden units, 6 outputs and a true rank of 3 give λ = 15 (Aoyagi and Watanabe), not 24."""
    optimum = np.concatenate([np.diag([1.0, 1, 1, 0]) @ np.eye(4, 6), np.diag([1.0, 1, 1, 0]) @ np.eye(4, 6)])
    truth = np.diag([1.0, 1, 1, 0, 0, 0])

    def loss(w):
        a, b = w.reshape(-1, 2, 4, 6).swapaxes(0, 1)
        residual = b.mT @ a - truth
        gradient = 2 * np.stack([b @ residual, a @ residual.mT], axis=1)
        return (residual**2).sum(axis=(1, 2)), gradient.reshape(w.shape)

    assert learning_coefficient(loss, optimum.ravel(), WIDE, seconds=1e4).value == pytest.approx(15, rel=0.03)


def test_a_flat_minimum_with_an_offset():
    def loss(w):
        return 3 + (w ** np.array([2, 4])).sum(axis=1), np.array([2, 4]) * w ** np.array([1, 3])

    found = learning_coefficient(loss, [0, 0], GaussianPrior(1), seconds=1e4)
    assert found.value == pytest.approx(3 / 4, abs=0.03)


def test_lambda_prime_is_twice_lambda_in_a_regular_model_with_badly_scaled_inputs():
    skewed = Problem(LINE.model, [0.01, -1], WIDE, Points([[100], [103]]))
    assert estimate_lambda(skewed, seconds=1e4).value == pytest.approx(1, abs=0.04)
    assert estimate_lambda_prime(skewed, seconds=1e4).value == pytest.approx(2, abs=0.08)


def test_a_dead_unit_far_from_the_optimum_sets_the_exponent():
    unit = Problem(Formula("a*relu(b*x)", ["a", "b"], ["x"]), [0, 3], WIDE, Box([0], [1]))
    assert estimate_lambda_prime(unit, seconds=1e4).value < 0.01


def test_a_trap_gives_a_local_exponent_and_says_so():
    def loss(w):
        well = np.exp(-(((w - 1) * 1e5) ** 2))
        return 1 - well[:, 0], 2e10 * (w - 1) * well

    found = learning_coefficient(loss, [1], WIDE, seconds=1e4)
    assert found.value == pytest.approx(0.5, abs=0.05) and "local" in found.note


def test_no_time_gives_no_number():
    found = estimate_lambda(Problem(MLP([3, 3, 1]), np.ones(16), WIDE, Points(np.eye(3))), seconds=1e-9)
    assert found.value is None and str(found).startswith("no estimate, since time ran out")


@pytest.mark.parametrize(("dead_units", "least", "most"), [(0, 22, 22), (1, 19.5, 22)])
def test_ranks_bracket_lambda_where_chains_give_no_figure(dead_units, least, most):
    """Of 51 weights, 7 shift all three logits alike. A unit with no output hides its 5 inputs."""
    rng, model = np.random.default_rng(0), MLP([4, 6, 3])
    weights = rng.normal(size=51)
    model.layers(weights)[1][:dead_units] = 0
    problem = Problem(model, weights, GaussianPrior(1), Points(rng.normal(size=(150, 4))))
    found = ranks.reconciled(Exponent(None, None, ""), ranks.count_ranks(problem, 1, 0))
    assert (found.value - found.error, found.value + found.error) == (least - 0.5, most + 0.5)


def test_sgld_is_right_when_tuned_and_says_when_it_has_not_mixed():
    assert sgld_lambda(LINE, SGLD(draws=2000)).value == pytest.approx(1, abs=0.15)
    timid = sgld_lambda(LINE, SGLD(step=1e-7, draws=400))
    assert timid.value is None and "R-hat" in timid.note
    assert sgld_lambda(LINE, SGLD(step=0.06, draws=400)).value is None


@pytest.mark.parametrize(
    ("loss", "optimum", "cause"),
    [
        (lambda w: (w[:, 0] ** 2, 2 * w), [1], "not least"),
        (lambda w: (w[:, 0] ** 2, 2 * w), [9], "inside the prior"),
        (lambda w: (w**2, 2 * w), [0], "shape"),
    ],
)
def test_a_wrong_loss_is_named(loss, optimum, cause):
    with pytest.raises(InputError, match=cause):
        learning_coefficient(loss, optimum, WIDE)
