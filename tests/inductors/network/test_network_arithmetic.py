"""Each rigorous bound is checked against mpmath, or against the model's own values at random points."""

import mpmath
import numpy as np
import pytest
from flint import arb
from hypothesis import given
from hypothesis import strategies as st
from regretproof.inductors.network import MLP, Formula, GaussianPrior, taylor
from regretproof.inductors.network.certified import gradients, tolerance_used
from regretproof.inductors.network.certified.expansion import Ball, Layered, Levelled
from regretproof.inductors.network.certified.masses import GaussianMass
from regretproof.inductors.network.functions import FUNCTIONS, Arc
from regretproof.inductors.network.taylor import Taylor

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
EXACT = {
    "identity": lambda t: t,
    "negative": lambda t: -t,
    "abs": abs,
    "exp": mpmath.exp,
    "ln": mpmath.ln,
    "reciprocal": lambda t: 1 / t,
    "relu": lambda t: max(t, 0),
    "sigmoid": lambda t: 1 / (1 + mpmath.exp(-t)),
    "softplus": lambda t: mpmath.log1p(mpmath.exp(t)),
    "sqrt": mpmath.sqrt,
    "square": lambda t: t * t,
    "tanh": mpmath.tanh,
}
formulas = st.recursive(
    st.sampled_from(["a", "b", "x", "0.3", "a*x", "(b*x + a)"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner)
        | st.builds("{}({})".format, st.sampled_from(["tanh", "relu", "sigmoid", "abs", "exp", "-"]), inner)
        | st.builds("{}(1 + ({})**2)".format, st.sampled_from(["ln", "sqrt"]), inner)
    ),
    max_leaves=6,
)


@pytest.mark.parametrize("name", sorted(FUNCTIONS))
@mpmath.workdps(60)
def test_values_are_within_their_error(name):
    rng = np.random.default_rng(0)
    t = np.concatenate([rng.normal(size=150) * 10 ** rng.uniform(-12, 2.3, 150), [699.9, -699.9, -1e4]])
    t = np.abs(t) if name in ("ln", "sqrt") else t
    for point, value, error in zip(t, *FUNCTIONS[name].with_error(t), strict=True):
        assert abs(EXACT[name](mpmath.mpf(point)) - value) <= error <= 1e-10 * (1 + abs(value))


@pytest.mark.parametrize("name", sorted(FUNCTIONS))
@mpmath.workdps(40)
def test_an_arc_bounds_three_derivatives(name):
    rng = np.random.default_rng(1)
    low = rng.uniform(0.01 if name in ("ln", "sqrt", "reciprocal") else -3, 3, 25)
    high = low + 10 ** rng.uniform(-4, 0.7, 25)
    arc = Arc(name, low, high)
    for i, t in enumerate(rng.uniform(low, high)):
        derivatives = mpmath.diffs(EXACT[name], t, 3)
        ranges = (
            arc.values,
            arc.slopes,
            arc.second_derivative,
            (-arc.third_derivative(), arc.third_derivative()),
        )
        for derivative, (least, most) in zip(derivatives, ranges, strict=True):
            assert least[i] - 1e-25 <= derivative <= most[i] + 1e-25


@pytest.mark.parametrize("name", sorted(FUNCTIONS))
def test_every_form_of_a_function_is_that_function(name):
    function, exact = FUNCTIONS[name], EXACT[name]
    for t in (0.7, 2.5) if name in ("ln", "sqrt") else (0.7, -2.5):
        value = function.value(np.float64(t))
        assert [value, float(function.ball(arb(t)))] == pytest.approx([float(exact(t))] * 2)
        assert float(function.derivative(t, value)) == pytest.approx(float(mpmath.diff(exact, t)))
        if function.parity != "none":
            assert function.value(np.float64(-t)) == (value if function.parity == "even" else -value)


def test_an_unknown_function_has_no_arc():
    with pytest.raises(KeyError):
        Arc("gelu", np.zeros(1), np.ones(1))


@pytest.mark.parametrize("name", ["ln", "sqrt", "reciprocal"])
def test_a_range_that_leaves_the_domain_has_no_bound(name):
    assert not np.isfinite(Taylor.axis(0, np.array([-1.0]), np.array([2.0])).apply(name).magnitude).any()


@given(formulas, st.integers(0, 99))
def test_a_taylor_model_contains_the_function(text, seed):
    rng, model = np.random.default_rng(seed), Formula(text, "ab", "x")
    centre, radius = rng.normal(size=(3, 400)), 10 ** rng.uniform(-3, 0.3, (3, 400))
    e = np.clip(rng.uniform(-1.5, 1.5, (3, 400)), -1, 1)
    (form,) = taylor.outputs(
        model, [Taylor.axis(i, *(centre[i] + s * radius[i] for s in (-1, 1))) for i in range(3)]
    )
    guess = form.mid + sum(value * e[list(key)].prod(0) for key, value in form.terms.items())
    truth = Formula(text, "abx", "").outputs((centre + radius * e).T, np.zeros((1, 0)))[:, 0, 0]
    assert not (np.abs(truth - guess) > form.error).any()


@pytest.mark.parametrize("name", ["abs", "relu", "tanh", "exp"])
def test_a_taylor_model_holds_wherever_the_kink_falls(name):
    centre, e = np.linspace(-1.2, 1.2, 241)[:, None], np.linspace(-1, 1, 401)
    form = Taylor.axis(0, centre - 1, centre + 1).apply(name)
    misses = np.abs(
        FUNCTIONS[name].with_error(centre + e)[0] - form.mid - form.terms[0,] * e - form.terms[0, 0] * e * e
    )
    assert (misses <= form.error).all() and (misses / form.error).max() > 0.3


def test_a_taylor_model_is_of_third_order():
    def error(h):
        axes = [Taylor.axis(i, np.array(0.4 - h), np.array(0.4 + h)) for i in range(3)]
        return taylor.outputs(Formula("a*tanh(b*x + a)", "ab", "x"), axes)[0].error

    assert error(0.01) / error(0.001) == pytest.approx(1000, rel=0.1)


@mpmath.workdps(150)
def test_the_normal_prior_of_intervals():
    rng, prior = np.random.default_rng(2), GaussianMass(GaussianPrior(1), np.zeros(1))
    low = np.append(rng.uniform(-4, 4, 40), rng.uniform(-21, 17, 20))
    high = low + 10 ** rng.uniform(-9, 0.6, 60)
    (least, most), line = prior.of(low[None], high[None]), prior.coordinate(0, low, high)
    for i, e in enumerate(rng.uniform(-1, 1, 60)):
        start, mass = mpmath.ncdf(low[i]), mpmath.ncdf(high[i]) - mpmath.ncdf(low[i])
        assert least[i] <= mass <= most[i] <= least[i] * 1.001
        place = line.mid[i] + e * line.terms[0,][i] + e * e * line.terms[0, 0][i]
        assert (
            mpmath.ncdf(place - line.error[i])
            <= start + mass * (e + 1) / 2
            <= mpmath.ncdf(place + line.error[i])
        )


def check_expansion(model, expander, seed):
    rng, d = np.random.default_rng(seed), model.n_weights
    centre, radii = rng.normal(size=d), 10 ** rng.uniform(-2, 0) * rng.random(d)
    cells = Ball(rng.normal(size=(6, model.n_inputs)), 0.1 * rng.random((6, model.n_inputs)) * (seed % 2))
    scores = rng.normal(size=(6, 1, model.n_outputs))
    expansion = expander.expand(Ball(centre, 0 * centre), radii, cells)
    terms = expansion.terms(Ball(scores, 0 * scores))
    x = cells.mid + cells.radius * rng.uniform(-1, 1, cells.mid.shape)
    for u in np.clip(rng.uniform(-1.5, 1.5, (20, d)), -1, 1):
        step = radii * u
        moved, reference = model.outputs(np.array([centre + step, centre]), x)
        assert not (np.abs(moved - reference) > expansion.spread + 1e-12).any()
        drifted = model.outputs((centre + step)[None], cells.mid)[0]
        assert not (np.abs(moved - drifted) > expansion.drift + 1e-12).any()
        rest = ((moved - reference)[:, None] * scores).sum(2) - gradients.dot(terms.gradient, step)
        allowed = terms.constant + sum(gradients.dot(parts, radii * u * u) for parts in terms.q)
        allowed += sum(gradients.dot(parts, np.abs(step)) for parts in terms.gradient_error)
        assert not (np.abs(rest) > allowed + 1e-12).any()
    return allowed


@given(formulas, st.integers(0, 99))
def test_the_expansion_of_a_formula_holds(text, seed):
    model = Formula(text, "ab", "x")
    check_expansion(model, Levelled(model), seed)


@pytest.mark.parametrize("activation", ["tanh", "relu", "sigmoid"])
@pytest.mark.parametrize("sizes", [[1, 1, 1], [1, 1, 1, 1], [2, 3, 2, 3]])
def test_the_expansion_of_an_mlp_holds(sizes, activation):
    for seed in range(6):
        model = MLP(
            sizes, activation, seed != 2, (np.full(sizes[0], 2.0), np.ones(sizes[0])) if seed > 3 else None
        )
        for expander in (Layered, Levelled):
            assert np.isfinite(check_expansion(model, expander(model), seed)).all()


@pytest.mark.parametrize("s", [0.01, 0.3, 1, 2, 3, 5, 10, 40])
def test_the_sub_gaussian_constants(s):
    assert mpmath.quad(lambda u: mpmath.exp(s * (u * u - 1 / 3)), [0, 1]) <= mpmath.exp(
        tolerance_used._SQUARE_VARIANCE * s * s / 2
    )
    assert mpmath.sinh(s) / s <= mpmath.exp(tolerance_used._VARIANCE * s * s / 2)
