from regretproof.logic.terms import REAL, Symbol, make
from regretproof.symbolic.suggestions import roots


def test_an_equation_that_sympy_would_rewrite_for_ever_gets_no_root():
    x, a, b = (Symbol(name, REAL)() for name in "xab")
    power = make("exp", a * (make("ln", x - 1) - make("ln", x)))
    assert roots(x * power + a * power - power - x * b + b, x.data) == ()
    assert roots(make("exp", x) - a, x.data) == (make("ln", a),)
