"""The axioms and definitions of vectors, analysis and probability hold in an independent model."""

import math
from itertools import islice, product
from random import Random

import numpy as np
import pytest
from logic.continuum_model import Model, grid
from logic.test_axioms import parts
from regretproof.logic import kernel
from regretproof.logic.axioms import AXIOMS, scalars
from regretproof.logic.definitions import DEFINITIONS, defining_claim
from regretproof.logic.terms import (
    BOOL,
    INT,
    MAT,
    PARAMETER,
    REAL,
    VEC,
    conjunction,
    implies,
    make,
    negation,
)

VECTORS = [np.array(v, float) for v in ([0, 0], [1, 0], [1, 2], [-1, 2])]
MATRICES = [
    np.array(A, float)
    for A in ([[1, 2], [2, 4]], [[2, 1], [1, 2]], [[2, 1], [1, 1]], [[1, 2], [2, 1]], [[0, 1], [0, 3]])
]
SETS = [lambda x: 0 <= x <= 2, lambda x: 0 < x < 2, lambda x: x <= 1, lambda x: x >= 0, lambda x: False]
PLANE = {
    (INT,): [-1, 0, 1, 2],
    (REAL,): [-1, 0, 2],
    (VEC,): VECTORS,
    (MAT,): MATRICES,
    (PARAMETER,): range(4),
    (INT, REAL): [lambda i: i + 1, lambda i: 3 - i * i],
    (INT, BOOL): [lambda i: i == 0, lambda i: True],
    (INT, VEC): [lambda i: VECTORS[i % 4]],
    (INT, MAT): [lambda i: MATRICES[i % 5]],
    (INT, INT, REAL): [lambda i, j: 1 + i - 3 * j],
    (REAL, BOOL): SETS,
    (REAL, REAL): [lambda x: x * x, lambda x: 2 * x - 1, math.exp, lambda x: -1],
    (PARAMETER, REAL): [lambda w: w % 2, lambda w: 3 * (w // 2), lambda w: w * w, lambda w: 2],
    (PARAMETER, VEC): [VECTORS.__getitem__],
    (PARAMETER, MAT): [MATRICES.__getitem__],
    (INT, PARAMETER, PARAMETER, BOOL): [
        lambda i, w, v: w % 2 == v % 2,
        lambda i, w, v: w % 2 == v % 2 if i else w // 2 == v // 2,
    ],
}


def on_line(functions):
    return [lambda x, f=f: f(x[0]) for f in functions]


def has_slope(f, x, slope):
    return all(math.isclose((f(x + h) - f(x)) / h, slope, abs_tol=1e-4) for h in (-1e-6, 1e-6))


def has_no_jump(f, K):
    return all(abs(f(x + h) - f(x)) < 1e-4 for x in range(-3, 4) for h in (-1e-6, 1e-6) if K(x) and K(x + h))


def setting(name):
    """The values to try for each sort of symbol, and the model for each choice of them."""
    if name == "spectral":
        return PLANE, lambda values: Model(windows={MAT: [np.linalg.eigh(*values.values())[1]]})
    if name == "minimum_attained":
        line = {
            (VEC,): [np.ones(1)],
            (REAL,): [2],
            (VEC, BOOL): on_line(SETS),
            (VEC, REAL): on_line([lambda x: x, lambda x: x or 3]),
        }
        return line, lambda values: Model(dim=1)
    if name == "bounded_continuous":
        # W stands for the naturals, and a function is bounded if it is still small far out.
        points = [0, 1, 10**6]
        line = {
            (PARAMETER, VEC): [lambda w: np.array([w]), lambda w: np.array([1 / (w + 1)])],
            (VEC, BOOL): on_line(
                [lambda x: 0 < x <= 1, lambda x: 0 <= x <= 1, lambda x: x >= 1, lambda x: True]
            ),
            (VEC, REAL): on_line([lambda x: x, lambda x: x and 1 / x]),
        }
        own = {"bounded": lambda f: all(abs(f(w)) < 1000 for w in points)}
        return line, lambda values: Model(dim=1, windows={PARAMETER: points}, own=own)
    if name == "fundamental":
        functions = [lambda x: 2 * x, lambda x: x * x, lambda x: x * x if x > 0 else -1]
        own = {"integrable": lambda *_: True, "is_gradient": has_slope, "continuous": has_no_jump}
        return {(REAL,): [-1, 0, 2], (REAL, REAL): functions}, lambda _: Model(
            windows={REAL: grid(2)}, own=own
        )
    if name == "bounded_above":
        own = {"bounded": lambda f: f(10**6) < 1000}
        unbounded = {(PARAMETER, REAL): [lambda w: w % 2, lambda w: w]}
        return unbounded, lambda values: Model(windows={PARAMETER: [0, 1, 10**6]}, own=own)
    if name == "independent_split":
        return PLANE | {(INT,): [0, 2]}, lambda values: Model()
    return PLANE, lambda values: Model(own={"integrable": lambda *_: True})  # all of PLANE's functions are


def truths(name, claim, trials=300):
    samples, model = setting(name)
    symbols = sorted(claim.symbols)
    choices = list(product(*(samples[(*symbol.domain, symbol.result)] for symbol in symbols)))
    Random(0).shuffle(choices)
    for choice in islice(choices, trials):
        values = dict(zip(symbols, choice, strict=True))
        yield bool(model(values).value(claim, values))


NAMES = [name for name in AXIOMS if name not in scalars.AXIOMS]


@pytest.mark.parametrize("name", NAMES)
def test_an_axiom_holds_and_its_opposite_does_not(name):
    assert all(truths(name, AXIOMS[name], 60))
    guards, conclusion = parts(AXIOMS[name])
    assert not all(truths(name, implies(conjunction(*guards), negation(conclusion))))


@pytest.mark.parametrize("name", NAMES)
def test_the_model_notices_a_dropped_condition(name):
    guards, conclusion = parts(AXIOMS[name])
    for place, guard in enumerate(guards):
        # Every function that these models try is bounded and can be integrated.
        if guard.op not in ("bounded", "integrable") or name == "bounded_above":
            weaker = implies(make("and", *guards[:place], *guards[place + 1 :]), conclusion)
            assert not all(truths(name, weaker))


@pytest.mark.parametrize(
    "name", [name for name, each in DEFINITIONS.items() if each.row.name in Model().operations]
)
def test_a_definition_gives_the_usual_value(name):
    claim = kernel.definition(name).claim
    if name.startswith("eig"):
        symmetric = {"A": MATRICES[0]}, {"A": MATRICES[1]}, {"A": MATRICES[3]}
        assert all(
            Model().value(claim.args[1] if "min" in name else claim, by_name(claim, A)) for A in symmetric
        )
    else:
        assert all(truths(name, claim, 40))


def by_name(claim, values):
    return {symbol: values[symbol.name] for symbol in claim.symbols if symbol.name in values}


def square(x):
    return x * x


def everywhere(x):
    return True


def unit(x):
    return 0 <= x <= 1


@pytest.mark.parametrize(
    ("name", "holds", "fails"),
    [
        ("convex_set", {"K": unit}, {"K": lambda x: abs(x) >= 1}),
        ("closed", {"K": unit}, {"K": lambda x: 0 < x <= 1}),
        ("convex", {"f": lambda x: x**3, "K": unit}, {"K": lambda x: x <= 0}),
        ("strongly_convex", {"f": square, "mu": 2, "K": unit}, {"mu": 2.1}),
        ("lipschitz", {"f": square, "G": 2, "K": unit}, {"G": 1.4}),
        ("continuous", {"f": math.floor, "K": lambda x: 0 <= x < 1}, {"K": unit}),
        ("is_gradient", {"f": square, "x": 1, "g": 2}, {"g": 0}),
        ("differentiable_at", {"f": abs, "x": 1}, {"x": 0}),
        ("smooth", {"f": lambda x: -x * x / 2, "L": 1}, {"L": 0.9}),
        ("subgradient", {"f": abs, "x": 0, "g": -1}, {"g": 1.1}),
        ("argmin", {"x": 1, "f": lambda x: -x, "K": unit}, {"x": 2}),
        ("bounded_above", {"f": square, "K": unit}, {"K": everywhere}),
        ("is_nearest", {"K": unit, "x": 3, "p": 1}, {"p": 0}),
        ("has_projection", {"K": lambda x: abs(x) >= 1, "x": 2}, {"x": 0}),
        ("known", {"t": 1, "X": lambda w: w // 2}, {"t": 0}),
        ("eventually", {"P": lambda x: x > 2}, {"P": lambda x: x % 1 == 0}),
        ("approaches", {"F": lambda x: 2 + math.exp(-x), "L": 2}, {"L": 4}),
        ("tends_to", {"f": lambda n: 2 + 0.5**n, "L": 2}, {"L": 4}),
        ("converges", {"f": lambda k: 0.5**k}, {"f": lambda k: 2 * (-1) ** k}),
        ("integrable", {"f": math.floor, "a": 2, "b": 0}, {"f": lambda x: 2 * (x == 1)}),
        ("integrable_from", {"f": lambda x: 2 * math.exp(-x), "a": 0}, {"f": lambda x: 4}),
    ],
)
def test_a_defined_condition_holds_just_where_it_should(name, holds, fails):
    on_reals = f"{name}_definition_real"
    claim = defining_claim(on_reals if on_reals in DEFINITIONS else f"{name}_definition").args[1]
    model = Model()
    assert model.value(claim, by_name(claim, holds))
    assert not model.value(claim, by_name(claim, holds | fails))


@pytest.mark.parametrize(
    ("name", "values", "value"),
    [
        ("sup_definition_real", {"f": lambda x: x, "K": lambda x: x < 1}, 1),
        ("grad_definition_real", {"f": square, "x": -1}, -2),
        ("proj_definition_real", {"K": unit, "x": -2}, 0),
        ("series_definition", {"f": lambda k: 0.5**k}, 2),
        ("improper_definition", {"f": lambda x: 3 * math.exp(-x), "a": 0}, 3),
    ],
)
def test_a_chosen_value_is_the_usual_one(name, values, value):
    claim, operator = defining_claim(name), DEFINITIONS[name].row.name
    for guess in (value, value + 2, value - 2):
        model = Model(own={operator: lambda *_, guess=guess: guess})
        assert bool(model.value(claim.args[1], by_name(claim, values))) is (guess == value)


def test_every_definition_rests_on_the_rows_above_it():
    assert all(not kernel.definition(name).hypotheses for name in DEFINITIONS)
    with pytest.raises(kernel.KernelError):
        kernel.definition("det_definition")
