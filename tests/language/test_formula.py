import math

import numpy as np
import pytest
from regretproof.errors import InputError
from regretproof.inductors.network import Formula
from regretproof.language.formula import read_formulas


def value(text, a=2.0, b=3.0):
    return Formula(text, "ab", "").outputs(np.array([[a, b]]), np.zeros((1, 0))).item()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a - b - 1", -2),
        ("12 / a / b", 2),
        ("-a**2", -4),
        ("a**-2", 0.25),
        ("a**b**2", 512),
        ("(-a)**5 + b**0", -31),
        ("a**1.5", 8**0.5),
        ("2**a * -b", -12),
        (".5e1 + 1. + +a", 8),
        ("max(a, b, 1) - min(b, a, 7)", 1),
        ("log2(8) * abs(-a) + relu(-b) + ln(exp(b))", 9),
        ("tanh(a)\n + sigmoid(0)", math.tanh(2) + 0.5),
    ],
)
def test_precedence_and_functions(text, expected):
    assert value(text) == pytest.approx(expected)


def test_a_declared_name_shadows_a_function():
    assert read_formulas(["exp"], ["exp"], ["exp"]).steps[0].operation == "variable"


def test_pasted_signs_are_read_as_meant():
    assert read_formulas(["a·b − a÷b"], "ab", []) == read_formulas(["a*b - a/b"], "ab", [])


def test_a_long_sum_needs_no_recursion():
    assert value(" + ".join(["a*b"] * 20_000)) == 120_000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a * c", "unknown name 'c'"),
        ("sin(a)", "unknown function 'sin'"),
        ("__import__('os').getcwd()", "unknown function '__import__'"),
        ("a.real", "has '.' where an operator"),
        ("a ^ 2", r"write \*\* for a power"),
        ("2 a", "has 'a' where an operator"),
        ("a +", "ends where a number"),
        ("", "ends where a number"),
        ("tanh(a", r"ends where '\)'"),
        ("tanh(a, b)", r"has ',' where '\)'"),
        ("a if b else 0", "has 'if'"),
        ("1e999999999", "out of range"),
        ("a ** 1000000", "exponent above"),
        ("(" * 200 + "a" + ")" * 200, "nested deeper"),
        ("-" * 200 + "a", "nested deeper"),
    ],
)
def test_what_is_no_formula_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read_formulas([text], "ab", ["tanh"])
