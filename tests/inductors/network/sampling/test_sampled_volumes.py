import math

import numpy as np
import pytest
from regretproof.errors import InputError
from regretproof.inductors.network import MLP, Box, Formula, GaussianPrior, Points, Problem, UniformPrior
from regretproof.inductors.network.sampling import estimate_complexity, estimate_volume, evidence, volumes
from regretproof.inductors.network.sampling.energies import divergence_landscape, gap_landscape
from regretproof.inductors.network.sampling.ladders import descend, expand, log_volumes
from regretproof.inductors.network.sampling.population import Effort, Population
from scipy import integrate, optimize, special

WIDE = UniformPrior(8)
PATIENT = {"seconds": 1e4, "error": 0.15}


def problem(logit, weights, inputs, prior=WIDE):
    return Problem(Formula(logit, list(weights), ["x"]), list(weights.values()), prior, inputs)


def band(eps):
    """The largest |logit| whose probabilities are within eps bits of 1/2."""
    return math.log(2 ** (eps + 1) - 1)


def agrees(estimate, truth):
    return abs(estimate.bits - truth) <= 3.5 * estimate.error and truth <= estimate.upper <= truth + 1.5


@pytest.mark.parametrize(
    ("case", "bits"),
    [
        (problem("w*x", {"w": 1}, Box([-1], [1])), 5.398014642),
        (problem("w*x+b", {"w": 4, "b": 0.5}, Box([0], [1]), UniformPrior(16)), 13.088231375),
        (problem("a*b*x", {"a": 0, "b": 0}, Box([-1], [1])), 4.366801252),
        (problem("a*b*x", {"a": 1, "b": 1}, Points([[1]])), 5.925366853),
        (problem("a*relu(b*x)", {"a": 1, "b": -1}, Box([0], [1])), 0.931716135),
    ],
    ids=["regular", "interior input binds", "singular", "two components", "dead relu"],
)
def test_complexity_of_known_cases(case, bits):
    [estimate] = estimate_complexity(case, [0.1], **PATIENT)
    assert agrees(estimate, bits)
    assert estimate.error <= 0.15 and estimate.note == ""


def test_one_run_gives_a_curve_under_a_gaussian_prior():
    eps = [1.0, 1e-4, 0.01]
    curve = estimate_complexity(problem("w*x", {"w": 0}, Points([[1]]), GaussianPrior(3)), eps, **PATIENT)
    assert [point.eps for point in curve] == eps
    assert all(agrees(point, -math.log2(math.erf(band(point.eps) / 3 / 2**0.5))) for point in curve)


def test_volume_averages_the_divergence_over_a_box():
    def divergence(w):
        return integrate.quad(lambda x: math.log2(math.cosh(w * x / 2)), 0, 2)[0] / 2

    for point in estimate_volume(problem("w*x", {"w": 0}, Box([0], [2])), [0.1, 1e-4], **PATIENT):
        edge = optimize.brentq(lambda w, eps=point.eps: divergence(w) - eps, 0, 4)
        assert agrees(point, -math.log2(edge / 4))


def test_a_coarse_grid_of_inputs_is_noticed_and_refined():
    spike = problem("w * relu(1 - 30 * abs(x - 0.4))", {"w": 0}, Box([0], [1]))
    [estimate] = estimate_complexity(spike, [0.1], **PATIENT)
    assert agrees(estimate, -math.log2(band(0.1) / 4))


@pytest.mark.parametrize("as_formula", [False, True])
def test_each_particle_finds_its_worst_corner(as_formula):
    w, x = [f"w{i}" for i in range(12)], [f"x{i}" for i in range(12)]
    text = "+".join(f"{a}*{b}" for a, b in zip(w, x, strict=True))
    model = Formula(text, w, x) if as_formula else MLP([12, 1], biases=False)
    weights = np.random.default_rng(0).normal(0, 0.1, (20, 12))
    gaps, gradients = gap_landscape(Problem(model, [0] * 12, WIDE, Box([-1] * 12, [1] * 12))).energy(weights)
    reach = np.abs(weights).sum(axis=1)
    assert gaps == pytest.approx(np.log2((1 + np.exp(reach)) / 2))
    assert gradients == pytest.approx(np.sign(weights) * special.expit(reach)[:, None] / math.log(2))


@pytest.mark.parametrize("build", [gap_landscape, divergence_landscape])
def test_gradients_of_a_softmax_network_match_differences(build):
    rng, model = np.random.default_rng(1), MLP([2, 3, 3])
    landscape = build(Problem(model, rng.normal(size=model.n_weights), GaussianPrior(2), Box([0, 1], [1, 1])))
    z, direction = rng.normal(size=(2, 5, model.n_weights))
    change = landscape.evaluate(z + 1e-6 * direction)[0] - landscape.evaluate(z - 1e-6 * direction)[0]
    assert (landscape.evaluate(z)[1] * direction).sum(axis=1) == pytest.approx(change / 2e-6, rel=1e-4)


@pytest.mark.parametrize("walk", [lambda p: descend(p, 0.1), lambda p: expand(p, 0.1, 0.1)])
def test_volume_is_unbiased_even_with_feeble_islands(walk):
    cube = Problem(MLP([2, 1], biases=False), [0, 0], WIDE, Points(np.eye(2)))
    population = Population(gap_landscape(cube), Effort(32, 6000, 3, max_leaps=2), np.random.default_rng(0))
    ratios = np.exp(log_volumes(walk(population), np.array([0.1]))[0]) / (band(0.1) / 4) ** 2
    error = ratios.std() / math.sqrt(len(ratios))
    assert abs(ratios.mean() - 1) < 3.5 * error < 0.3


def test_a_needle_that_cooling_cannot_find_is_measured_from_the_optimum():
    needle = problem("x * tanh(1e9 * abs(w - 1))", {"w": 1}, Points([[1]]))
    [estimate] = estimate_complexity(needle, [0.1], **PATIENT)
    assert agrees(estimate, -math.log2(2e-9 * math.atanh(band(0.1)) / 8))
    assert "from w*" in estimate.note


def test_eps_zero_has_a_volume_only_where_a_unit_is_dead():
    [dead] = estimate_complexity(problem("a*relu(b*x)", {"a": 1, "b": -1}, Box([0], [1])), [0], **PATIENT)
    assert agrees(dead, 1)
    [live] = estimate_complexity(problem("w*x", {"w": 1}, Points([[1]])), [0], seconds=0.3)
    assert (live.bits, live.upper) == (None, None)


def test_no_time_gives_no_number():
    large = Problem(MLP([10, 20, 1]), np.ones(241), WIDE, Points(np.eye(10)))
    [estimate] = estimate_complexity(large, [0.01], seconds=1e-9)
    assert estimate.bits is None and "no estimate" in str(estimate)


def test_the_bound_keeps_its_promise_for_heavy_tails_and_the_error_is_withheld():
    rng = np.random.default_rng(0)
    for spread in (0.1, 1, 5):
        runs = rng.normal(-(spread**2) / 2, spread, (300, 16))
        assert np.mean([evidence.lower_bound(logs, 0.05) > 0 for logs in runs]) <= 0.05
    assert np.mean([evidence.standard_error(logs) is None for logs in runs]) > 0.97
    assert evidence.lower_bound(np.zeros(16), 0.01) > -0.4


@pytest.mark.parametrize(
    ("eps", "options", "cause"),
    [([-1], {}, "eps"), ([math.nan], {}, "eps"), ([1], {"seconds": -1}, "seconds")],
)
def test_bad_arguments_are_named(eps, options, cause):
    with pytest.raises(InputError, match=cause):
        estimate_complexity(problem("w*x", {"w": 0}, Points([[1]])), eps, **options)


def test_a_step_that_would_overrun_is_abandoned(monkeypatch):
    monkeypatch.setattr(volumes, "cutoff_after", lambda seconds: 0.0)
    [point] = estimate_complexity(Problem(MLP([1, 1]), [0, 0], WIDE, Points([[1]])), [0.1])
    assert (point.bits, point.upper, point.note) == (
        None,
        None,
        "no estimate, since time ran out; allow more seconds",
    )
