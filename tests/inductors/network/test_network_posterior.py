import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq
from regretproof.errors import InputError
from regretproof.inductors.network import MLP, Box, Formula, GaussianPrior, Problem, UniformPrior
from regretproof.inductors.network.likelihood import Observations
from regretproof.inductors.network.posterior import RigorousInductor
from regretproof.inductors.network.taylor import Taylor
from regretproof.inductors.reference.network import PolynomialInductor

LINE = Box([-1], [1])


def exact(fraction):
    return arb(fmpq(fraction.numerator, fraction.denominator))


@pytest.mark.parametrize("max_cells", [3, 40, 3000])
@pytest.mark.parametrize(
    ("text", "names"), [("(1 + a*x)/2", "a"), ("(1 + a*b*x)/2", "ab"), ("(a*a + (1 + b*c*x))/3", "abc")]
)
def test_enclosures_contain_exact_integration(text, names, max_cells):
    problem = Problem(Formula(text, names, "x", probability=True), [0] * len(names), UniformPrior(2), LINE)
    rigorous, reference = RigorousInductor(problem, max_cells=max_cells), PolynomialInductor(problem)
    evidence = Fraction(1)
    for x, label in [(1, 1), (1, 1), (0.5, 0), (-1, 0), (1, 1), (0.3, 1), (1, 0), (1, 0), (-0.7, 1)]:
        truth = reference.predict([x])
        assert all(ball.contains(exact(p)) for ball, p in zip(rigorous.predict([x]), truth, strict=True))
        evidence *= truth[label]
        for inductor in (rigorous, reference):
            inductor.update([x], label)
    lower, upper = rigorous.loss()
    assert lower <= -exact(evidence).log_base(2) <= upper
    assert max_cells < 3000 or upper - lower < (0.05 if len(names) == 3 else 0.002)


@pytest.mark.parametrize(
    ("model", "prior"),
    [
        (MLP([1, 1]), UniformPrior(8)),
        (MLP([1, 1, 1], biases=False), GaussianPrior(1)),
        (Formula(["a*x", "b", "0"], "ab", "x"), GaussianPrior(2)),
    ],
)
def test_the_loss_after_a_shift_agrees_with_quadrature(model, prior):
    inductor = RigorousInductor(Problem(model, [0, 0], prior, LINE), precision=0.005)
    x, counts = np.array([[1.0], [-0.5]]), np.zeros((2, model.n_labels))
    gaussian = isinstance(prior, GaussianPrior)
    nodes, masses = np.polynomial.legendre.leggauss(300)
    nodes, masses = (
        (nodes * 9 * prior.std, masses * 9 * np.exp(-40.5 * nodes**2) / math.sqrt(math.tau))
        if gaussian
        else (4 * nodes, masses / 2)
    )
    logs = model.log_probabilities(np.stack(np.meshgrid(nodes, nodes), -1).reshape(-1, 2), x)
    for i, label, repeats in [(0, 1, 20), (1, 0, 10), (0, 0, 25), (1, 1, 5)]:
        counts[i, label] += repeats
        for _ in range(repeats):
            inductor.update(x[i], label)
        lower, upper = inductor.loss()
        truth = -math.log2(np.outer(masses, masses).ravel() @ np.exp((logs * counts).sum((1, 2))))
        assert lower <= truth <= upper <= lower + 0.005


def test_a_posterior_far_out_in_a_normal_prior():
    """The evidence is the mean of sigmoid(w - 40)**20, nearly exp(20 * w - 800), with its mass at w = 20."""
    inductor = RigorousInductor(Problem(Formula("w - 40", "w", "x"), [0], GaussianPrior(1), LINE))
    for _ in range(20):
        inductor.update([0], 1)
    assert inductor.loss() == pytest.approx([600 / math.log(2)] * 2, abs=2e-3)


def test_predictions_are_narrow_before_any_data_and_at_a_far_input():
    inductor = RigorousInductor(Problem(MLP([1, 1]), [0, 0], UniformPrior(8), LINE))
    assert all(p.contains(0.5) and p.rad() < 1e-3 for p in inductor.predict([1]))
    inductor.update([0], 1)
    assert all(p.rad() < 1e-3 for p in inductor.predict([10]))


def test_an_impossible_label_costs_without_limit():
    problem = Problem(Formula("x*w*w", "w", "x", probability=True), [0], UniformPrior(2), LINE)
    inductor = RigorousInductor(problem, max_cells=100)
    inductor.update([0], 1)
    assert inductor.loss().upper == math.inf


@pytest.mark.parametrize(("x", "label"), [([1, 2], 0), ([1], 2), ([math.nan], 0)])
def test_a_bad_round_is_refused(x, label):
    with pytest.raises(InputError):
        RigorousInductor(Problem(MLP([1, 1]), [0, 0], UniformPrior(2), LINE)).update(x, label)


@pytest.mark.parametrize(
    ("text", "kind"),
    [("w * x - y * y", "logit"), ("relu(w + x) * y", "logit"), ("(1 + w * x * y) / 2", "probability")],
)
def test_grouped_rounds_are_enclosed_at_every_level(text, kind):
    rng, model = np.random.default_rng(0), Formula(text, "w", "xy", probability=kind == "probability")
    x = rng.uniform(-1, 1, (3000, 2)) ** 3
    labels, e = rng.integers(2, size=len(x)), np.linspace(-1, 1, 5)
    logs = model.log_probabilities(0.3 + 0.1 * e[:, None], x)[:, np.arange(len(x)), labels].sum(1)
    observations = Observations(model, Counter(zip(map(tuple, x.tolist()), labels.tolist(), strict=True)))
    for level in range(3):
        sums = observations.log_likelihood([Taylor.axis(0, np.array([0.2]), np.array([0.4]))], 1, level)
        mid, error, _, ceiling, _, _, slope, bend = sums.rows[:, 0]
        assert (abs(mid + slope * e + bend * e**2 - logs) <= error).all() and logs.max() <= ceiling
    assert observations.size(2) < 600 and error < 3


def test_a_long_stream_is_enclosed_tightly():
    rng = np.random.default_rng(0)
    x = rng.normal(size=20_000)
    labels = x + rng.logistic(size=len(x)) > 0
    inductor = RigorousInductor(Problem(Formula("w * x", "w", "x"), [1], GaussianPrior(1), Box([-9], [9])))
    inductor.update_all(x[:, None], labels)
    w = np.linspace(0.8, 1.2, 101)
    logs = -np.logaddexp(0, -np.outer(w, x * (2 * labels - 1))).sum(1)
    evidence = np.logaddexp.reduce(logs - w**2 / 2) + math.log(0.004 / math.sqrt(2 * math.pi))
    for (lower, upper), truth in ((inductor.loss(), evidence), (inductor.reference_loss(), logs[50])):
        assert lower <= -truth / math.log(2) <= upper < lower + 1e-3
