import math

import mpmath
import numpy as np
import pytest
from regretproof.inductors.network import MLP, Box, Formula, GaussianPrior, Points, Problem, UniformPrior
from regretproof.inductors.network.functions import FUNCTIONS
from regretproof.inductors.network.pac_bayes import (
    certify_loss,
    certify_regret,
    families,
    moments,
    search,
    shallow,
)
from regretproof.inductors.network.pac_bayes.intervals import Interval
from regretproof.inductors.network.pac_bayes.layers import Weights
from regretproof.inductors.network.pac_bayes.normal_units import IntervalUnits
from regretproof.inductors.network.pac_bayes.traced import Traced
from regretproof.inductors.network.posterior import RigorousInductor
from scipy import stats
from sklearn.datasets import load_iris
from sklearn.neural_network import MLPClassifier

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
MODELS = [
    MLP([2, 3]),
    MLP([2, 2, 1], "tanh", [True, False]),
    MLP([2, 3, 3], "relu", scaling=(np.array([2.0, 0.5]), np.array([0.0, 1]))),
    MLP([2, 2, 2], "sigmoid"),
    MLP([2, 3, 2, 2, 3], ["tanh", "relu", "sigmoid"]),
    Formula("a * tanh(b * x + c) - d * abs(c + y / 2) + exp(x)", "abcd", "xy"),
    Formula(["a * x", "relu(a + b) * sigmoid(c * y)", "-c"], "abc", "xy"),
]


@pytest.mark.parametrize("activation", ["tanh", "sigmoid", "relu", "identity"])
def test_the_integrals_over_a_unit_are_enclosed_tightly(activation):
    rng, z = np.random.default_rng(0), np.linspace(-30, 30, 60_001)[:, None]
    mean, deviation = rng.normal(0, 2, 30), 10 ** rng.uniform(-4, 0.2, 30)
    d, s = rng.normal(size=30), rng.uniform(0, 0.1, 30)
    h, shares = FUNCTIONS[activation].value(mean + deviation * z), stats.norm.pdf(z) / 1000
    units = IntervalUnits(activation, Interval.of(mean[None]), Interval.of(deviation[None]))
    average = (h * shares).sum(0)
    noise = 1e-7 * deviation if activation == "relu" else 1e-14  # The sum's own error, at a kink.
    assert (units.mean.low - noise <= average).all() and (average <= units.mean.high + noise).all()
    for found, exact in (
        (units.variance(), ((h - average) ** 2 * shares).sum(0)),
        (
            units.log_moment(Interval.of(d[None, None]), Interval.of(s[None, None])),
            np.log((np.exp(d * h + s * h * h / 2) * shares).sum(0)),
        ),
    ):
        assert (exact - noise <= found.high).all() and (found.high <= exact + 0.03 * deviation + 1e-9).all()


@pytest.mark.parametrize("name", [name for name, function in FUNCTIONS.items() if function.step_bounds])
def test_a_function_keeps_its_bounds_on_a_step(name):
    function, c, d = FUNCTIONS[name], np.linspace(-15, 15, 300)[:, None], np.linspace(-40, 40, 1600)
    slope, secant, departure = (
        Interval.of(each).high + 1e-11 for each in function.step_bounds(Interval.of(abs(c)))
    )
    change, tangent = function.value(c + d) - function.value(c), function.derivative(c, function.value(c)) * d
    assert (abs(tangent) <= slope * abs(d)).all() and (abs(change) <= secant * abs(d)).all()
    assert (abs(change - tangent) <= departure * d * d).all()


def sampled_losses(model, mean, deviation, x, rng):
    """The mean loss of each label at each input, less four standard errors, from mirrored pairs of draws."""
    noise = deviation * rng.normal(size=(1500, len(mean)))
    losses = -(model.log_probabilities(mean + noise, x) + model.log_probabilities(mean - noise, x)) / 2
    return (losses.mean(0) - 4 * losses.std(0) / math.sqrt(1500)).T


@pytest.mark.parametrize("model", MODELS)
def test_no_random_q_loses_more_than_its_bounds(model):
    rng = np.random.default_rng(1)
    for scale in (0.01, 0.1, 0.5, 1.5):
        mean, deviation = rng.normal(0, 1.5, model.n_weights), scale * rng.random(model.n_weights)
        x, labels = rng.normal(size=(12, 2)), rng.integers(model.n_labels, size=12)
        q, points = Weights(Interval.of(mean), Interval.of(deviation**2)), Interval.of(x)
        losses = sampled_losses(model, mean, deviation, x, rng)
        for quadrature in (False, True):
            found = moments.expected_loss(model, q, points, labels, quadrature=quadrature)
            assert (losses[labels, range(12)] <= found.high).all()
        excess = losses + model.log_probabilities(mean[None], x)[0].T
        assert (
            excess.max(0) <= moments.expected_excess(model, q, Interval(x - 0.1, x + 0.3)).high.max(0)
        ).all()
        if isinstance(model, MLP) and len(model.sizes) <= 3:
            found = shallow.expected_losses(model, q, points, labels).high
            assert (losses <= found).all() and (scale > 0.01 or (found < losses + 0.005).all())


@pytest.mark.parametrize("model", MODELS)
def test_the_searchs_gradient_is_right(model):
    rng = np.random.default_rng(2)
    state, direction = rng.random((2, 2, model.n_weights)) + 0.1
    x, labels = Traced(rng.normal(size=(5, 2))), rng.integers(model.n_labels, size=5)

    def total(*q):
        loss = moments.expected_loss(model, Weights(*q), x, labels, quadrature=True).sum(0)
        is_shallow = isinstance(model, MLP) and len(model.sizes) <= 3
        return (
            loss + shallow.expected_losses(model, Weights(*q), x, labels).sum(0).sum(0)
            if is_shallow
            else loss
        )

    variables = [*map(Traced.variable, state)]
    above, below = (total(*map(Traced, state + h * direction)).value for h in (1e-7, -1e-7))
    slope = (np.array(total(*variables).gradients(*variables)) * direction).sum()
    assert slope == pytest.approx((above - below) / 2e-7, rel=1e-4)


@pytest.mark.parametrize("normal", [False, True])
@pytest.mark.parametrize("prior", [GaussianPrior(2), UniformPrior(8)])
def test_the_divergence_is_that_of_its_q(prior, normal):
    shape, mean, share = families.family(prior, 1, normal=normal), Interval.of([1.5]), Interval.of([0.7])
    deviation = shape.deviation(mean, share).high[0]
    reach = getattr(shape, "reach", 30)
    laws = {"normal": stats.norm(), "uniform": stats.uniform(-reach, 2 * reach)}
    law = laws.get(shape.name, stats.truncnorm(-reach, reach))
    of_prior = stats.norm(0, 2) if shape.name == "normal" else stats.uniform(-4, 8)
    exact = mpmath.fp.quad(
        lambda z: law.pdf(z) * (law.logpdf(z) - math.log(deviation) - of_prior.logpdf(1.5 + deviation * z)),
        [-min(reach, 9) + 1e-12, 0, min(reach, 9) - 1e-12],
    )
    assert shape.divergence(mean, share).high == pytest.approx(exact, abs=1e-6)
    assert shape.inflation >= (1 / (1 - 2 * stats.norm.sf(reach)) if shape.name == "truncated normal" else 1)


@pytest.mark.parametrize("prior", [GaussianPrior(1.5), UniformPrior(6)])
@pytest.mark.parametrize(
    "model", [MLP([1, 1]), MLP([1, 1, 1], "relu", False), Formula("a * tanh(b * x)", "ab", "x")]
)
def test_exact_losses_keep_both_bounds(model, prior, monkeypatch):
    monkeypatch.setattr(search, "_MOST_STEPS", 60)
    rng = np.random.default_rng(3)
    x = rng.choice([-1, 0.5, 1], (40, 1))
    problem = Problem(model, [1, 0.5], prior, Points(x))
    inputs = (problem.inputs, Box([-1], [1]))
    regrets = [certify_regret(problem.with_inputs(each), 40, 600) for each in inputs]
    for labels in (x[:, 0] > 0, rng.random(40) < 0.5):
        learner = RigorousInductor(problem, precision=0.05)
        learner.update_all(x, labels)
        loss, found = learner.loss(), certify_loss(problem, x, labels, 600)
        assert loss.lower <= found.divergence + found.loss < loss.upper + 10
        assert all(loss.lower - learner.reference_loss().upper <= q.divergence + 40 * q.loss for q in regrets)


def test_a_trained_network_beats_guessing():
    x, labels = load_iris(return_X_y=True)
    x = (x - x.mean(0)) / x.std(0)
    net = MLPClassifier([6], activation="tanh", solver="lbfgs", alpha=1, random_state=0).fit(x, labels)
    weights = np.concatenate(
        [np.vstack(pair).ravel() for pair in zip(net.coefs_, net.intercepts_, strict=True)]
    )
    problem = Problem(MLP([4, 6, 3]), weights, GaussianPrior(1), Points(x))
    of_stream, of_horizon = certify_loss(problem, x, labels, 600), certify_regret(problem, 150, 600)
    assert of_stream.divergence + of_stream.loss < 100 < 150 * math.log2(3)
    assert of_horizon.divergence + 150 * of_horizon.loss < 140
