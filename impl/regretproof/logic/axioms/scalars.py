"""The axioms of ranges, real functions, the prior and histories."""

from collections.abc import Callable

from regretproof.logic.substitution import as_function, forall, function_of
from regretproof.logic.terms import (
    BOOL,
    HISTORY,
    INT,
    NIL,
    ONE,
    PARAMETER,
    REAL,
    TRUE,
    ZERO,
    Symbol,
    Term,
    conjunction,
    eq,
    implies,
    in_range,
    ite,
    le,
    lt,
    make,
    negation,
    nonzero,
)

a, b, k, n, label, A = (Symbol(name, INT)() for name in ("a", "b", "k", "n", "label", "A"))
x, y, c = (Symbol(name, REAL)() for name in "xyc")
h, w = Symbol("h", HISTORY)(), Symbol("w", PARAMETER)()


def _given(*parts: Term) -> Term:
    return implies(conjunction(*parts[:-1]), parts[-1])


def _op(name: str) -> Callable[..., Term]:
    return lambda *args: make(name, *args)


exp, ln, sqrt, ext, length, at, take = map(_op, ("exp", "ln", "sqrt", "ext", "len", "at", "take"))


def _over_ranges() -> dict[str, Term]:
    P, f = Symbol("P", BOOL, (INT,)), Symbol("f", REAL, (INT,))
    terms = as_function(f)
    step = forall([n.data], _given(le(a, n), P(n), P(n + 1)))
    axioms = {"induction": _given(P(a), step, le(a, k), P(k))}
    for op, neutral, join in (("sum", ZERO, "add"), ("prod", ONE, "mul")):
        whole = make(op, a, b, terms)
        axioms[f"{op}_empty"] = _given(le(b, a), eq(whole, neutral))
        axioms[f"{op}_step"] = _given(le(a, b), eq(make(op, a, b + 1, terms), make(join, whole, f(b))))
    for op in ("least", "greatest"):
        best = make(op, a, b, as_function(P), terms)
        missed = forall([n.data], negation(conjunction(in_range(n, a, b), P(n), eq(f(n), best))))
        bound = le(best, f(k)) if op == "least" else le(f(k), best)
        axioms[f"{op}_bound"] = _given(in_range(k, a, b), P(k), bound)
        axioms[f"{op}_attained"] = _given(in_range(k, a, b), P(k), negation(missed))
    return axioms


def _real_functions() -> dict[str, Term]:
    return {
        "exp_add": eq(exp(x + y), exp(x) * exp(y)),
        "exp_tangent": le(ONE + x, exp(x)),
        "exp_ln": _given(lt(ZERO, x), eq(exp(ln(x)), x)),
        "sqrt_square": _given(le(ZERO, x), conjunction(le(ZERO, sqrt(x)), eq(sqrt(x) * sqrt(x), x))),
        "pow_step": _given(le(ZERO, n), eq(x ** (n + 1), x**n * x)),
        "pow_zero": _given(eq(y, ZERO), eq(x**y, ONE)),
        "pow_negative": _given(nonzero(x), eq(x**-n * x**n, ONE)),
        "pow_exp": _given(lt(ZERO, x), eq(x**y, exp(y * ln(x)))),
        "zero_pow": _given(eq(x, ZERO), lt(ZERO, y), eq(x**y, ZERO)),
        "integer_pow": _given(le(ZERO, n), eq(make("ipow", a, n), a**n)),
    }


def _prior() -> dict[str, Term]:
    """E is the integral against a probability measure on W. `bounded` means bounded and measurable."""
    f, g = (Symbol(name, REAL, (PARAMETER,))(w) for name in "fg")

    def E(body: Term) -> Term:
        return make("integral", function_of([w.data], body))

    def bounded(body: Term) -> Term:
        return make("bounded", function_of([w.data], body))

    def everywhere(claim: Term) -> Term:
        return forall([w.data], claim)

    both = bounded(f), bounded(g)
    signs = everywhere(conjunction(le(ZERO, f), lt(ZERO, g)))
    return {
        "integral_const": eq(E(c), c),
        "integral_linear": _given(*both, eq(E(c * f + g), c * E(f) + E(g))),
        "integral_mono": _given(*both, everywhere(le(f, g)), le(E(f), E(g))),
        "integral_weighted_pos": _given(*both, signs, lt(ZERO, E(f)), lt(ZERO, E(f * g))),
        "bounded_const": bounded(c),
        "bounded_add": _given(*both, bounded(f + g)),
        "bounded_mul": _given(*both, bounded(f * g)),
        "bounded_compare": _given(*both, bounded(ite(le(f, g), ONE, ZERO))),
        "bounded_exp": _given(bounded(f), bounded(exp(f))),
        "bounded_ln": _given(bounded(f), lt(ZERO, c), everywhere(le(c, f)), bounded(ln(f))),
        "bounded_congr": _given(bounded(f), everywhere(eq(f, g)), bounded(g)),
    }


def _histories() -> dict[str, Term]:
    """A history is a finite list of natural numbers. Past its end, `at` and `take` see zeros."""
    P, F = Symbol("P", BOOL, (HISTORY,)), Symbol("F", REAL, (HISTORY,))
    mu = Symbol("mu", REAL, (HISTORY, INT))
    longer, is_label = ext(h, label), le(ZERO, label)

    def expect(steps: Term, start: Term) -> Term:
        return make("expect", as_function(mu), A, steps, start, as_function(F))

    def possible(history: Term) -> Term:
        return make("possible", as_function(mu), A, history)

    branches = make("sum", ZERO, A, function_of([label.data], mu(h, label) * expect(k, longer)))
    step = forall([h.data, label.data], _given(is_label, P(h), P(longer)))
    return {
        "history_induction": _given(P(NIL), step, P(h)),
        "len_nil": eq(length(NIL), ZERO),
        "len_ext": eq(length(longer), length(h) + 1),
        "at_nil": eq(at(NIL, n), ZERO),
        "at_ext": _given(is_label, eq(at(longer, n), ite(eq(n, length(h)), label, at(h, n)))),
        "take_zero": eq(take(h, ZERO), NIL),
        "take_step": _given(le(ZERO, n), eq(take(h, n + 1), ext(take(h, n), at(h, n)))),
        "expect_zero": eq(expect(ZERO, h), F(h)),
        "expect_step": _given(le(ZERO, k), eq(expect(k + 1, h), branches)),
        "possible_nil": possible(NIL),
        "possible_ext": _given(
            is_label, eq(possible(longer), conjunction(possible(h), lt(label, A), nonzero(mu(h, label))))
        ),
    }


AXIOMS = {**_over_ranges(), **_real_functions(), **_prior(), **_histories()}


def _increases(f: Callable[..., Term]) -> Term:
    return conjunction(
        implies(lt(x, y), lt(f(x), f(y))),
        implies(lt(y, x), lt(f(y), f(x))),
        implies(eq(x, y), eq(f(x), f(y))),
    )


def _steps_by_one() -> Term:
    z = Symbol("z", REAL)()
    up, down = _given(eq(z, y + 1), eq(c**z, x**y * x)), _given(eq(y, z + 1), eq(x**y, c**z * c))
    return _given(lt(ZERO, x), eq(c, x), conjunction(up, down))


def _known_of_ranges() -> dict[Term, tuple[Term, ...]]:
    f = Symbol("f", REAL, (INT,))
    total, product = (make(op, a, b, as_function(f)) for op in ("sum", "prod"))
    extremes = [make(op, a, b, function_of([n.data], TRUE), as_function(f)) for op in ("least", "greatest")]

    def every(claim: Term) -> Term:
        return forall([n.data], implies(in_range(n, a, b), claim))

    def some(claim: Term) -> Term:
        return _given(lt(a, b), negation(every(negation(claim))))

    is_geometric = every(eq(f(n + 1) * f(a), f(a + 1) * f(n)))
    return {
        total: (
            AXIOMS["sum_empty"],
            some(le((b - a) * f(n), total)),
            some(le(total, (b - a) * f(n))),
            _given(le(a, b), is_geometric, eq((f(a) - f(a + 1)) * total, f(a) * (f(a) - f(b)))),
        ),
        product: (
            _given(every(lt(ZERO, f(n))), lt(ZERO, product)),
            _given(every(le(ONE, f(n))), le(ONE, product)),
            _given(
                every(conjunction(le(ZERO, f(n)), le(f(n), ONE))),
                conjunction(le(ZERO, product), le(product, ONE)),
            ),
        ),
        **{extreme: (some(eq(f(n), extreme)),) for extreme in extremes},
    }


# What the evaluator tells Z3 of an operation that Z3 cannot express. Each fact is an axiom or follows from
# them, and the tests derive it through the kernel. One that has the operation twice is told of pairs of uses.
KNOWN_OF = {
    exp(x): (AXIOMS["exp_tangent"], lt(ZERO, exp(x)), le(exp(x) * (ONE - x), ONE), _increases(exp)),
    ln(x): (
        _given(lt(ZERO, x), conjunction(le(ln(x), x - 1), le(x - 1, ln(x) * x))),
        _given(lt(ZERO, x), lt(ZERO, y), _increases(ln)),
    ),
    sqrt(x): (AXIOMS["sqrt_square"],),
    x**y: (AXIOMS["pow_exp"], AXIOMS["zero_pow"], AXIOMS["pow_zero"], _steps_by_one()),
    make("ipow", a, n): (AXIOMS["integer_pow"],),
    **_known_of_ranges(),
}
