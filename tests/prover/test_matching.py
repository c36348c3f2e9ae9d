from regretproof.logic.substitution import function_of, substitute
from regretproof.logic.terms import INT, REAL, ZERO, Symbol, make, number
from regretproof.prover.matching import Fit, matches

x, y, u, v = (Symbol(name, REAL) for name in "xyuv")
i, k, t = (Symbol(name, INT) for name in "ikt")
f, p = (Symbol(name, REAL, (INT,)) for name in "fp")


def total(body):
    return make("sum", ZERO, k(), function_of([i], body))


def test_an_unknown_has_one_value_even_if_the_term_uses_its_name():
    unknowns = frozenset([x, y])
    assert matches(x() * y() + x(), y() * x() + y(), unknowns) == [{x: y(), y: x()}]
    assert matches(x() * y() + x(), y() * x() + x(), unknowns) == []


def test_a_function_takes_the_bound_variable_and_a_number_does_not():
    pattern, target = total(x() * f(i())), total(u() * (p(i() + 1) + i()))
    (values,) = matches(pattern, target, frozenset([x, f]))
    assert substitute(pattern, values) is target
    assert matches(pattern, total(p(i()) * u()), frozenset([x, f])) == []


def test_an_index_is_solved_for_only_if_that_is_asked():
    assert matches(t() + 1, k(), frozenset([t])) == []
    assert matches(t() + 1, k(), frozenset([t]), Fit.LINEAR) == [{t: k() - 1}]
    assert matches(t() * 2, k(), frozenset([t]), Fit.LINEAR) == []  # k / 2 may not be whole


def test_a_numeral_fits_a_negation():
    assert matches(make("exp", -x()), make("exp", number(-3)), frozenset([x])) == [{x: number(3)}]


def test_a_loose_match_ignores_a_constant_factor_and_the_order():
    found = matches(total(f(i()) * p(i())), total(p(i()) * u() * i()), frozenset([f]), Fit.LOOSE)
    assert found == [{f: function_of([i], i())}]
