"""The rules `differentiate` and `elementary` ask for all that they need."""

import math

import pytest
from logic.total_model import value_of
from regretproof.checking import second_opinion
from regretproof.logic import kernel
from regretproof.logic.building import BUILDER as t
from regretproof.logic.notation import plain
from regretproof.logic.substitution import call
from regretproof.logic.terms import INT, NAT, REAL, TRUE, VEC, SortError, Symbol, number

n, r, f = Symbol("n", NAT), Symbol("r", REAL), Symbol("f", REAL, (REAL,))
ONE, EVERYWHERE = number(1), plain(t.function(REAL, lambda x: TRUE))


def function(formula, sort=REAL):
    return plain(t.function(sort, lambda x: formula(x)))


def continuity_holds_at(formula, x, values):
    has_values = kernel.elementary(function(formula), EVERYWHERE).claim.args[0].args[0]
    return value_of(call(has_values.args[0], number(x)), values)


@pytest.mark.parametrize(
    ("formula", "values", "inside", "outside"),
    [
        (lambda x: ONE / x, {}, -1, 0),
        (lambda x: t.ln(x), {}, 1, 0),
        (lambda x: t.sqrt(x), {}, 0, -1),
        (lambda x: x**-2, {}, -1, 0),
        (lambda x: x ** n(), {n: -1}, -1, 0),  # to the kernel, a `nat` may be any integer
        (lambda x: x ** r(), {r: 0.5}, 0, -1),
        (lambda x: x ** r(), {r: -0.5}, 1, 0),
        (lambda x: x**x, {}, 1, 0),
        (lambda x: (x - 1) ** x, {}, 2, -1),
        (lambda x: t.max(t.abs(t.exp(ONE / (x - 2))), x), {}, 0, 2),
    ],
)
def test_continuity_is_claimed_only_inside_the_domain(formula, values, inside, outside):
    assert continuity_holds_at(formula, inside, values)
    assert not continuity_holds_at(formula, outside, values)


def test_zero_to_a_varying_power_is_nowhere_claimed_to_be_continuous():
    assert not any(continuity_holds_at(lambda x: number(0) ** x, x, {}) for x in (0, 1))


@pytest.mark.parametrize(
    "part",
    [
        t.floor,
        f,
        lambda x: t.ite(t.le(x, 0), 0, 1),
        lambda x: t.sum(0, t.floor(x), function(lambda k: k, INT)),
    ],
)
def test_what_is_not_elementary_must_be_shown_to_be_continuous(part):
    premises = kernel.elementary(function(lambda x: t.exp(part(x)) + x), EVERYWHERE).claim.args[0]
    assert premises.args[1:] == (t.continuous(function(part), EVERYWHERE),)


def test_continuity_needs_a_set_of_the_same_sort():
    with pytest.raises(SortError):
        kernel.elementary(function(t.norm, VEC), EVERYWHERE)


@pytest.mark.parametrize(
    ("formula", "values", "x", "slope"),
    [
        (lambda x: x ** n(), {n: 3}, -2, 12),
        (lambda x: x ** n(), {n: 1}, 0, 1),
        (lambda x: x ** n(), {n: 0}, 0, 0),
        (lambda x: x ** n(), {n: -1}, 0, None),
        (lambda x: x ** r(), {r: 1}, 0, None),
        (lambda x: x**x, {}, 2, 4 * (1 + math.log(2))),
        (lambda x: t.sqrt(x), {}, 0, None),
        (lambda x: t.ln(x * x), {}, -1, -2),
    ],
)
def test_a_derivative_is_right_where_its_conditions_hold(formula, values, x, slope):
    conditions, claim = call(kernel.differentiate(function(formula)).claim.args[0], number(x)).args
    assert bool(value_of(conditions, values)) is (slope is not None)
    assert slope is None or math.isclose(value_of(claim.args[2], values), slope, abs_tol=1e-9)


@pytest.mark.parametrize(
    "formula", [t.abs, t.floor, lambda x: t.min(x, 0), lambda x: Symbol("g", REAL, (REAL, REAL))(x, x)]
)
def test_what_may_have_a_kink_has_no_derivative(formula):
    with pytest.raises(kernel.KernelError):
        kernel.differentiate(function(formula))


def test_the_chain_rule_needs_the_outer_function_to_be_differentiable():
    conditions, _ = call(kernel.differentiate(function(lambda x: f(x * 2))).claim.args[0], ONE).args
    assert conditions.args == (t.differentiable_at(function(f), ONE * 2),)


def test_the_second_opinion_repeats_both_rules_and_notices_a_wrong_claim():
    right, other = function(lambda x: x * f(x * x) / t.ln(x)), function(lambda x: x * f(x) + x ** n())
    assert second_opinion._gradient(right, kernel.differentiate(right).claim) is True
    assert second_opinion._gradient(other, kernel.differentiate(other).claim) is True
    assert (
        second_opinion._gradient(function(lambda x: f(x * 2)), kernel.differentiate(function(f)).claim)
        is False
    )
    assert second_opinion._continuity(right, kernel.elementary(right, EVERYWHERE).claim) is True
    for wrong in (function(t.floor), function(t.ln), function(f)):
        assert (
            second_opinion._continuity(wrong, kernel.elementary(function(t.exp), EVERYWHERE).claim) is False
        )
