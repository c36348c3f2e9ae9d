"""An integral or a series gets an enclosure of its value, or is undefined, or is undecided."""

import math
from contextlib import suppress
from fractions import Fraction
from random import Random

import mpmath
import pytest
from flint import arb
from regretproof.checking.run import load
from regretproof.evaluation.evaluator import Evaluator
from regretproof.evaluation.floats import FLOATS, Cells
from regretproof.evaluation.numbers import ball
from regretproof.evaluation.outcomes import Undecided, Undefined
from regretproof.symbolic.intervals import Intervals

PI, ZETA_3 = mpmath.pi, mpmath.zeta(3)


def statement(claim):
    (entry,) = load([f"theorem t:\n    fix r: nat -> real\n    show {claim}\n"])
    return entry.statement


def value(text, **values):
    read = statement(f"{text} == 0")
    return Evaluator(read, values, work=100_000).value(read.conclusion.term.args[0])


def holds(enclosure, number):
    return ball(enclosure).overlaps(arb(float(number), 1e-14 * abs(float(number))))


def test_a_root_is_integrated_with_its_branch_cut_in_mind():
    """Without `analytic=`, Arb gives 4.66941 +/- 1e-14."""
    found = value("integral(sqrt(x) for x in interval(1, 4))")
    assert found.contains(arb(14) / 3) or found.overlaps(arb(14) / 3)
    assert found.rad() < 1e-15


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("integral(ln(x) for x in interval(4, 1))", 3 - 4 * math.log(4)),
        ("integral(x**(1/3) for x in interval(1, 8))", 45 / 4),
        ("integral(x**0.3 for x in interval(0, 1))", 1 / 1.3),
        ("integral(sqrt(1 - x**2) for x in interval(-1, 1))", PI / 2),
        ("integral(abs(x**2 - 2) for x in interval(0, 2))", (8 * math.sqrt(2) - 4) / 3),
        ("integral(min(1, 3 * exp(-x)) for x in interval(0, inf))", 1 + math.log(3)),
        ("integral(exp(-x**2) for x in interval(0, inf))", math.sqrt(math.pi) / 2),
        ("integral(1 / (1 + x**2) for x in interval(0, inf))", PI / 2),
        ("integral(1 / (x * ln(x)**2) for x in interval(2, inf))", 1 / math.log(2)),
        ("sum(1 / k**3 for k in nat if k >= 1)", ZETA_3),
        ("sum(1 / k**2 for k in nat if k > 100)", mpmath.zeta(2, 101)),
        ("sum(1 / (k + 1) - 1 / (k + 2) for k in nat)", 1),
        ("sum(ln(1 + 1 / (k + 1)**2) for k in nat)", mpmath.log(mpmath.sinh(PI) / PI)),
        ("sum((-1/2)**k / (k + 1) for k in nat)", 2 * math.log(1.5)),
        ("sum(2**k / factorial(k) for k in nat)", math.exp(2)),
    ],
)
def test_the_enclosure_is_narrow_and_holds_the_value_and_floats_are_near(text, expected):
    found, cells = value(text), Cells(50_000)
    assert holds(found, expected) and ball(found).rad() < 1e-5
    rough = FLOATS.code(statement(f"{text} == 0").conclusion.term.args[0])(cells, ())
    assert math.isclose(rough, expected, rel_tol=0.05 if cells.guessed else 1e-7)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("integral(abs(x) for x in interval(-1, 2))", Fraction(5, 2)),
        ("integral(1 if x <= 1/3 else 0 for x in interval(0, 1))", Fraction(1, 3)),
        ("integral(1 / x for x in interval(2, 2))", 0),
        ("integral(3 for x in interval(1, 3))", 6),
        ("integral(x * exp(-2 * x) for x in interval(0, inf))", Fraction(1, 4)),
        ("sum((k + 1) * 0.999**k for k in nat)", 10**6),
        ("sum(0**k for k in nat)", 1),
        ("sum(r[k] / 2**k for k in nat)", 8),
        ("binomial(5, 2) + binomial(2, 5) + binomial(2, -1) + factorial(4)", 34),
    ],
)
def test_a_closed_form_is_exact(text, expected):
    assert value(text, r=[5, 0, 6]) == expected


@pytest.mark.parametrize(
    "text",
    [
        "sum(2**k for k in nat)",
        "sum((-1)**k for k in nat)",
        "sum(1 / (k + 1) for k in nat)",
        "sum(1 / (k * ln(k)) for k in nat if k >= 2)",
        "sum(1 / (k + 1) for k in nat) - sum(1 / (k + 2) for k in nat)",
        "sum(1 / (k - 70)**2 for k in nat)",
        "sum(r[k - 1] / 2**k for k in nat)",
        "integral(1 / sqrt(x) for x in interval(1, inf))",
        "integral(1 / x for x in interval(-1, 2))",
        "integral(1 / (3 * x - 1)**2 for x in interval(0, 1))",
        "integral(ln(x) for x in interval(0, 1))",
        "factorial(-1)",
    ],
)
def test_what_has_no_value_is_undefined(text):
    with pytest.raises(Undefined):
        value(text, r=1)


@pytest.mark.parametrize(
    "text",
    [
        "sum((-1)**k / (k + 1) for k in nat)",  # it converges
        "integral(1 / (x**2 - 2) for x in interval(0, 2))",  # it has a pole that no fraction reaches
        "integral(1 if 1 <= x <= 2 else 0 for x in interval(0, 3))",  # neither continuous nor monotone
        "integral(0**x - x for x in interval(0, 1)) + integral(0**x + x for x in interval(0, 1))",
        "integral(floor(x) / x**3 for x in interval(1, inf))",
    ],
)
def test_what_is_not_certain_is_undecided(text):
    with pytest.raises(Undecided):
        value(text)


def random_formula(random, depth):
    """It is positive for x >= 0."""
    if not depth:
        return random.choice(["(x + 1)", "(2 * x + 3)", "(x**2 + 1)", "3"])
    a, b = random_formula(random, depth - 1), random_formula(random, depth - 1)
    forms = [f"({a} + {b})", f"({a} * {b})", f"({a} / {b})", f"sqrt({a})", f"ln(1 + {a})", f"exp(-{a})"]
    return random.choice([*forms, f"(1 / {a}**2)", f"{a}**(-3/2)"])


def test_the_tails_of_random_formulas_agree_with_mpmath():
    random, compared = Random(0), 0
    for _ in range(40):
        formula = f"{random_formula(random, 2)} * {random.choice(['exp(-x / 4)', '1 / (x + 2)**3'])}"
        function = eval(f"lambda x: {formula}", {"sqrt": mpmath.sqrt, "ln": mpmath.log, "exp": mpmath.exp})
        with suppress(Undecided, Undefined):
            found = ball(value(f"integral({formula} for x in interval(0, inf))"))
            expected, error = mpmath.quad(function, [0, 1, 10, 100, mpmath.inf], error=True)
            assert found.overlaps(arb(float(expected), float(100 * error + 1e-9 * expected))), formula
            compared += 1
    assert compared >= 25


@pytest.mark.parametrize(
    ("claim", "truth"),
    [
        ("1.6449 < sum(1 / k**2 for k in nat if k >= 1) < 1.645", True),
        ("integral(sqrt(x) for x in interval(1, 4)) > 4.667", False),
        ("integral(exp(-x**2) for x in interval(0, inf)) < sqrt(pi) / 2 + 1e-6", True),
        ("converges(1 / (k + 1) for k in nat) or binomial(6, 3) != factorial(5) / 6", False),
    ],
)
def test_the_second_evaluator_agrees(claim, truth):
    read = statement(claim)
    assert (
        Intervals(read, {}).holds(read.conclusion.term)
        is truth
        is Evaluator(read, {}).truth(read.conclusion.term)
    )
