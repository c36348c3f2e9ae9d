from fractions import Fraction

from hypothesis import assume, given
from hypothesis import strategies as st
from regretproof.logic.algebra import identical
from regretproof.logic.terms import ONE, REAL, Symbol, number
from regretproof.prover.algebra.polynomials import Stuck, factorised, monomial_term, numeral, polynomial

x, y, z = (Symbol(name, REAL)() for name in "xyz")
terms = st.recursive(
    st.sampled_from([x, y, z, ONE, number(2), number(Fraction(-1, 3))]),
    lambda inner: st.builds(
        lambda a, b, join: join(a, b),
        inner,
        inner,
        st.sampled_from([lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b, lambda a, b: a / b]),
    ),
    max_leaves=8,
)


@given(terms)
def test_expanding_and_factorising_keep_the_value(term):
    try:
        expanded, (content, factors) = polynomial(term).term, factorised(term)
    except Stuck:
        assume(False)
    assert identical(term, expanded)
    assert identical(term, numeral(content) * monomial_term(factors))


def test_equal_polynomials_are_one_term():
    assert polynomial((x + y) ** 2 - y * y).term is polynomial(x * (y * 2 + x)).term


def test_a_denominator_cancels_against_its_multiple():
    assert polynomial((x * x - 1) / (x + 1)).term is polynomial(x - 1).term
