import json
import math
from itertools import islice
from pathlib import Path

import mpmath
import numpy as np
import pytest
from regretproof.errors import InputError
from regretproof.inductors.network import MLP, Box, Formula, GaussianPrior, Points, Problem, UniformPrior
from regretproof.inductors.network.certified import (
    best_eps,
    certify,
    dead_units,
    inscribed,
    slabs,
    subdivision,
    symmetry,
)
from threadpoolctl import threadpool_limits

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
CASES = json.loads(Path(__file__).with_name("volumes.json").read_text())
LINE = Box([-1], [1])
PATIENCE = 600  # Seconds. These runs end on precision.


@pytest.fixture(autouse=True, scope="module")
def one_blas_thread():
    """As in `certify`, for the tests that drive an engine directly."""
    with threadpool_limits(1, "blas"):
        yield


def problem_of(text, weights, inputs=LINE, prior=None, probability=False):
    model = Formula(text, list(weights), "xyzu"[: inputs.n_inputs], probability=probability)
    return Problem(model, list(weights.values()), prior or UniformPrior(8), inputs)


def after(steps, enclosures):
    """What a run of so many steps knows, whatever the clock says."""
    seen = list(islice(enclosures, steps))
    return max(e.lower for e in seen), min(e.upper for e in seen)


def share_inside(problem, w, eps):
    """An oracle that knows only the definition. A box of inputs is searched on a grid."""
    inputs = problem.inputs
    x = inputs.values if isinstance(inputs, Points) else np.linspace(inputs.low, inputs.high, 41)
    logs = problem.model.log_probabilities(np.vstack([problem.weights, w]), x)
    return (np.abs(logs[1:] - logs[0]).max((1, 2)) <= eps * math.log(2)).mean()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_known_volumes_are_enclosed(case):
    model = case["model"]
    inputs = Box(*zip(model["box"]["x"])) if "box" in model else Points([[x] for x in model["points"]["x"]])
    text, prior = model.get("logit") or model["probability"], UniformPrior(model["prior_width"])
    problem = problem_of(text, model["weights"], inputs, prior, "probability" in model)
    lower, upper = certify(problem, float(case["eps"]), PATIENCE, precision=1e-5)
    assert lower <= float(case["bits"]) <= upper <= lower + 1e-5


def band(logit, eps):
    p, r = 1 / (1 + mpmath.exp(-logit)), mpmath.mpf(2) ** eps
    return [mpmath.log(q / (1 - q)) for q in (max(p / r, 1 - r * (1 - p)), min(r * p, 1 - (1 - p) / r))]


def linear_problem(dimension):
    """Logistic regression on as many points as weights, where W_ε is a parallelepiped."""
    rng = np.random.default_rng(dimension)
    x, w = (
        np.eye(dimension) + rng.uniform(-0.3, 0.3, (dimension, dimension)) / dimension**0.5,
        rng.uniform(-1, 1, dimension),
    )
    volume = mpmath.fprod(high - low for low, high in (band(z, 0.1) for z in x @ w)) / abs(np.linalg.det(x))
    return Problem(
        MLP([dimension, 1], biases=False), w, UniformPrior(8), Points(x)
    ), 3 * dimension - mpmath.log(volume, 2)


@pytest.mark.parametrize(("dimension", "width"), [(3, 0.001), (4, 0.01), (5, 0.2), (6, 3), (30, 60)])
def test_a_parallelepiped_is_enclosed(dimension, width):
    problem, bits = linear_problem(dimension)
    lower, upper = certify(problem, 0.1, PATIENCE, precision=width)
    assert lower <= bits <= upper <= lower + width


def test_slabs_are_exact_for_a_parallelepiped():
    problem, bits = linear_problem(40)
    assert bits - 1e-6 <= slabs.enclosure(problem, 0.1).lower <= bits


@pytest.mark.parametrize("weight", [0, 1.3, -9])
def test_a_gaussian_prior_is_enclosed(weight):
    low, high = band(weight, 0.1)
    problem = problem_of(
        "a*x + b*y", {"a": weight, "b": weight}, Points([[1, 0], [0, 1]]), GaussianPrior(1.5)
    )
    lower, upper = certify(problem, 0.1, PATIENCE, precision=1e-4)
    assert (
        lower <= -2 * mpmath.log(mpmath.ncdf(high / 1.5) - mpmath.ncdf(low / 1.5), 2) <= upper <= lower + 1e-4
    )


@pytest.mark.parametrize(
    "problem",
    [
        problem_of("a*tanh(b*x + c)", {"a": 0.5, "b": 0.4, "c": 0.2}, prior=GaussianPrior(1)),
        problem_of("a*relu(b*x + c) + d", {"a": 0.3, "b": 1, "c": 0, "d": 0.2}, prior=UniformPrior(3)),
        problem_of("tanh(a*a*x + b*b)*2 - abs(b)", {"a": 0.7, "b": 0.3}, prior=UniformPrior(4)),
        problem_of("a/(2 + b*x) + sqrt(2 + a)", {"a": 0.2, "b": 0.5}, prior=UniformPrior(3)),
        problem_of(["a*x", "b*x + c", "0"], {"a": 0.5, "b": -0.3, "c": 0}, prior=UniformPrior(3)),
        problem_of(["a*b*x", "c"], {"a": 0.5, "b": -0.3, "c": 0}, prior=GaussianPrior(0.5)),
        problem_of("sigmoid(a*x)*(1 + b)/2", {"a": 0.5, "b": 0.5}, prior=UniformPrior(2), probability=True),
        Problem(MLP([1, 2, 1], biases=False), [1, 0.2, 0.3, -0.5], UniformPrior(3), Points([[0.5], [2]])),
    ],
)
def test_enclosures_agree_with_counting(problem):
    draws = 30_000
    share = share_inside(
        problem, problem.prior.sample(np.random.default_rng(0), (draws, len(problem.weights))), 0.6
    )
    noise = 4 * math.sqrt((1 - share) / (share * draws)) / math.log(2)
    lower, upper = certify(problem, 0.6, PATIENCE, precision=0.05)
    assert lower - noise <= -math.log2(share) <= upper + noise
    assert after(12, inscribed.enclosures(problem, 0.6))[1] >= lower
    assert slabs.enclosure(problem, 0.6).lower <= -math.log2(share) + noise


def test_a_tanh_unit_with_four_weights_on_a_box():
    problem = problem_of("a*tanh(b*x + c) + d", {"a": 1.5, "b": 2, "c": 0.5, "d": -0.3})
    lower, upper = after(80, subdivision.Subdivision(problem, 0.1).enclosures())
    assert upper - lower < 0.05


def test_logistic_regression_with_five_weights_on_a_box():
    problem = Problem(MLP([4, 1]), [1, -0.5, 0.7, -1, 0.3], UniformPrior(8), Box([-1] * 4, [1] * 4))
    lower, upper = certify(problem, 0.1, PATIENCE, precision=6)
    assert upper - lower <= 6


def test_forgetting_cells_keeps_the_enclosure_true(monkeypatch):
    monkeypatch.setattr(subdivision, "_MAX_PAIRS", 20)
    lower, upper = after(
        60, subdivision.Subdivision(problem_of("a*tanh(b*x)", {"a": 0, "b": 0}), 0.1).enclosures()
    )
    assert lower <= 3.9530989278701898 <= upper < lower + 2


def test_a_longer_run_only_narrows():
    problem = problem_of("a*tanh(b*x + c)", {"a": 1, "b": 1, "c": 0.5})
    short, long = certify(problem, 0.1, 0), certify(problem, 0.1, PATIENCE, precision=0.1)
    assert short.lower <= long.lower <= long.upper <= short.upper < math.inf


def test_no_tolerance_gives_no_upper_bound():
    lower, upper = certify(problem_of("w*x", {"w": 1}, Points([[1]])), 0, PATIENCE)
    assert lower > 25 and upper == math.inf


def test_a_weight_that_changes_nothing_is_free():
    assert certify(problem_of("x", {"w": 1}), 0.1, PATIENCE) == pytest.approx((0, 0), abs=1e-6)


@pytest.mark.parametrize(
    ("eps", "seconds"), [(-0.1, 1), (math.nan, 1), (math.inf, 1), (0.1, -1), (0.1, math.nan)]
)
def test_bad_numbers_are_refused(eps, seconds):
    cause = "seconds must be a finite number" if eps == 0.1 else "eps must be a number of bits from 0 to"
    with pytest.raises(InputError, match=cause):
        certify(problem_of("w*x", {"w": 1}), eps, seconds)


def wide_formula(units):
    names = [f"{letter}{i}" for i in range(units) for letter in "abc"]
    return Formula(" + ".join(f"a{i}*tanh(b{i}*x + c{i})" for i in range(units)) + " + d", [*names, "d"], "x")


@pytest.mark.parametrize("model", [wide_formula(16), MLP([1, 16, 1]), MLP([1, 333, 1]), wide_formula(3333)])
def test_a_wide_network_costs_under_half_of_a_lipschitz_cube(model):
    problem = Problem(model, np.random.default_rng(0).uniform(-1, 1, model.n_weights), UniformPrior(8), LINE)
    # The smallest Lipschitz constant that any cube could use is the gradient's size at w*.
    lipschitz = np.abs(model.pullback(problem.weights[None], np.ones((1, 1)))[1](np.ones(1))).sum()
    cube = model.n_weights * math.log2(4 * lipschitz / (0.1 * math.log(2)))
    assert after(12, inscribed.enclosures(problem, 0.1))[1] < cube * (0.5 if model.n_weights > 49 else 0.55)


@pytest.mark.parametrize(
    ("model", "inputs"),
    [
        (MLP([1, 4, 1]), LINE),
        (MLP([1, 3, 3, 3], "relu"), LINE),
        (MLP([20, 2, 2], "sigmoid"), Points(np.random.default_rng(0).normal(size=(200, 20)))),
        (MLP([20, 3]), Points(np.random.default_rng(0).normal(size=(200, 20)))),
    ],
)
def test_the_promised_share_of_the_box_is_inside(model, inputs, monkeypatch):
    rng, promises, original = np.random.default_rng(1), [], inscribed.ToleranceUsed.certify
    problem = Problem(model, rng.uniform(-1, 1, model.n_weights), UniformPrior(8), inputs)

    def record(usage):
        scale, log_share = original(usage)
        promises.append((scale * usage._radii, math.exp(log_share)))
        return scale, log_share

    monkeypatch.setattr(inscribed.ToleranceUsed, "certify", record)
    monkeypatch.setattr(inscribed, "_CHUNK_ENTRIES", 5000)
    after(60, inscribed.enclosures(problem, 0.1))
    for radii, share in promises[::-3][:3]:
        w = problem.weights + radii * rng.uniform(-1, 1, (1000, model.n_weights))
        assert share_inside(problem, w, 0.1) >= share - 3 * math.sqrt(share * (1 - share) / 1000)


@pytest.mark.parametrize(
    ("text", "copies"),
    [
        ("a*tanh(b*x) + c*tanh(d*x)", 8),
        ("a*relu(b*x) + c*relu(d*x)", 2),
        ("a*tanh(b*x) + c*tanh(d*x + 1)", 2),
        ("a*tanh(b*x) + c*tanh(d*x) + a", 2),
        ("a*x + b*x + c*x + 2*d*x", 6),
        ("exp(a*tanh(b*x)) * (c + d)", 1),
    ],
)
def test_copies_of_a_small_box(text, copies):
    units = symmetry.interchangeable_units(Formula(text, "abcd", "x"))
    assert math.exp(symmetry.log_copies(units, np.arange(1.0, 5), np.full(4, 0.1))) == pytest.approx(copies)
    assert math.exp(symmetry.log_copies(units, np.zeros(4), np.full(4, 0.1))) == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "mirrored"),
    [("a*b*x + c", [1]), ("a*b*c*x", [1, 2]), ("a*relu(b*x) + c**2", [2]), ("a*sigmoid(b*x + c)", [])],
)
def test_mirrored_weights(text, mirrored):
    assert symmetry.mirrored_weights(Formula(text, "abc", "x")) == mirrored


def test_with_no_time_each_bound_still_gets_its_own_tolerance():
    bounds = [lambda c, eps: c + 1e6 * eps, lambda c, eps: c + 10 * eps]
    (long, short), _ = best_eps(problem_of("w*x", {"w": 1}), bounds, 0)
    assert long.eps < 1e-5 < 0.05 < short.eps and short.bound < long.bound < math.inf


def test_the_best_tolerance_for_a_coin():
    """C = -log2(1 - 2**-ε), so C + Nε is least at ε = log2(1 + 1/N)."""
    problem = problem_of("(1 + w)/2", {"w": 0}, prior=UniformPrior(2), probability=True)
    (choice,), curve = best_eps(problem, [lambda c, eps: c + 1000 * eps], PATIENCE)
    least = math.log2(1001) + 1000 * math.log2(1.001)
    assert least <= choice.bound <= least + 0.03
    assert choice.eps == pytest.approx(math.log2(1.001), rel=0.2) and curve[choice.eps] == choice.complexity


def test_many_points_are_bounded_by_a_few_and_by_their_box():
    x = np.random.default_rng(0).uniform(-1, 1, (300_000, 1))
    ends = Points([x.min(0), x.max(0)])
    many = certify(problem_of("a*b*x", {"a": 1, "b": 1}, Points(x)), 0.1, PATIENCE, precision=0.05)
    two = certify(problem_of("a*b*x", {"a": 1, "b": 1}, ends), 0.1, PATIENCE)
    assert two.upper - 0.06 < many.lower <= two.upper and two.lower <= many.upper < two.lower + 0.06


def test_a_tolerance_below_the_rounding_errors_leaves_no_negative_band():
    outputs = inscribed.Ball(np.zeros((1, 3)), np.zeros((1, 3)))
    assert inscribed._scores(MLP([1, 3]), outputs, 1e-200)[1].tolist() == [0]


@pytest.mark.parametrize(
    ("formula", "weights", "low", "bits"),
    [
        ("a * relu(b * x)", [1, -1], 0, 1),
        ("x + tanh(a * max(0, b * x))", [0, 1], 0, 1),
        ("a * relu(b * x + c)", [1, -1, -2], -1, 2),
        ("a * b * relu(x - 2)", [1, 1], 0, 0),
        ("a * relu(b * x)", [1, 1], 0, math.inf),
        ("a * relu(b * x)", [1, -1], -0.01, math.inf),
        ("a * relu(b * x) + c", [1, -1, 0], 0, math.inf),
        ("relu(1 + a * relu(b * x))", [-4e-9, 3], 0, math.inf),
    ],
)
def test_c_at_0_is_finite_just_where_a_region_gives_one_function(formula, weights, low, bits):
    problem = Problem(Formula(formula, "abc"[: len(weights)], "x"), weights, UniformPrior(8), Box([low], [1]))
    with np.errstate(all="ignore"):
        upper = min((each.upper for each in dead_units.enclosures(problem)), default=math.inf)
    assert bits <= upper <= bits + 0.01
    if bits < math.inf:
        assert certify(problem, 0, 600, precision=0.5).upper < bits + 0.5
