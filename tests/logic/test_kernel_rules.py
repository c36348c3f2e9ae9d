import copy
import pickle
from types import SimpleNamespace

import pytest
from regretproof.logic import kernel
from regretproof.logic.kernel import KernelError, Theorem, assume
from regretproof.logic.substitution import call, forall, function_of, substitute
from regretproof.logic.terms import (
    BOOL,
    FALSE,
    INT,
    NAT,
    ONE,
    REAL,
    TRUE,
    ZERO,
    SortError,
    Symbol,
    conjunction,
    eq,
    implies,
    le,
    lt,
    make,
    nonzero,
    number,
)

x, y, n, i = Symbol("x", REAL)(), Symbol("y", REAL)(), Symbol("n", NAT)(), Symbol("i", INT)()
p, q, f = Symbol("p", BOOL)(), Symbol("q", BOOL)(), Symbol("f", REAL, (REAL,))
LOOSE = make("bound", data=(0, REAL))
EVERY_INTEGER = forall([i.data], le(i, i * i))
FORGED = SimpleNamespace(claim=p, hypotheses=frozenset())


def of_x(body):
    return function_of([x.data], body)


def total(body):
    return make("sum", ZERO, n, function_of([i.data], body))


REFUSED = {
    "axiom": [("choice",)],
    "assume": [(x,), (le(LOOSE, x),), (of_x(le(x, y)),), (FORGED,)],
    "discharge": [(x, assume(p)), (le(LOOSE, x), assume(p)), (q, FORGED)],
    "modus_ponens": [
        (assume(implies(p, q)), assume(q)),
        (assume(make("or", p, q)), assume(p)),
        (assume(implies(p, q)), FORGED),
    ],
    "generalise": [
        (x.data, assume(le(ZERO, x))),
        (x.data, assume(le(ZERO, total(x)))),
        (f, kernel.congruence(f(x), ())),
    ],
    "specialise": [
        (assume(EVERY_INTEGER), ONE / 2),
        (assume(EVERY_INTEGER), p),
        (assume(EVERY_INTEGER), make("bound", data=(0, INT))),
        (assume(make("exists", EVERY_INTEGER.args[0])), ONE),
        (assume(make("forall", make("lambda", le(make("bound", data=(0, INT)), n), data=(REAL, "")))), ONE),
    ],
    "choose": [
        (p,),
        (make("exists", EVERY_INTEGER.args[0]),),
        (make("forall", make("lambda", le(make("bound", data=(1, REAL)), x), data=(REAL, ""))),),
    ],
    "instantiate": [
        (assume(le(i, i * i)), ((i.data, x),)),
        (assume(le(ZERO, total(x))), ((x.data, LOOSE),)),
        (assume(le(ZERO, f(x))), ((f, y),)),
        (assume(le(ZERO, f(x))), ((f, function_of([i.data], i)),)),
    ],
    "congruence": [(x, (assume(le(x, y)),)), (total(x), (assume(eq(n, y)),)), (x, [assume(eq(x, y))])],
    "transitivity": [(assume(eq(x, y)), assume(eq(x, n))), (assume(le(x, y)), assume(eq(y, n)))],
    "algebra": [
        (x * x, x),
        (ZERO / 0, ZERO),
        (x / (y - y), x / (y - y)),
        (ZERO**-1, ZERO),
        (p, p),
        (f(x + 0), f(x)),
    ],
    "decide": [
        (le(ZERO, n), (), "linear"),
        (le(x, x * x), (), "polynomial"),
        (eq(x / x, ONE), (), "polynomial"),
        (eq(x / 0, ZERO), (), "polynomial"),
        (eq(LOOSE, LOOSE), (), "linear"),
        (x, (), "linear"),
        (p, (FORGED,), "linear"),
        # Read once for the query, an iterator would have no hypotheses left to pass on.
        (FALSE, iter([assume(FALSE)]), "linear"),
    ],
    "enclose": [
        (make("ln", ZERO),),
        (make("sqrt", -ONE),),
        (make("exp", x),),
        (make("exp", number(10**9)),),
        (f(ONE),),
    ],
    "definition": [("det_definition",), ("induction",)],
    "differentiate": [(of_x(make("abs", x)),), (of_x(total(x)),), (function_of([i.data], i),), (x,)],
    "elementary": [(of_x(x), of_x(x)), (function_of([i.data], i), of_x(p)), (x, of_x(p))],
    "mean_value": [
        *((of_x(body), ZERO, ONE) for body in (make("abs", x), make("floor", x), f(x), total(x))),
        (function_of([i.data], i), ZERO, ONE),
        (of_x(x), LOOSE, ONE),
    ],
}


@pytest.mark.parametrize("rule", kernel.RULES)
def test_each_rule_refuses_what_it_does_not_cover(rule):
    for inputs in REFUSED[rule]:
        with pytest.raises((KernelError, SortError)):
            kernel.RULES[rule](*inputs)


def resting_on(hypothesis, claim):
    """The claim, under a hypothesis that no rule may lose."""
    both = conjunction(hypothesis, claim)
    return kernel.decide(claim, (assume(both),), "linear"), both


def test_hypotheses_are_kept():
    (first, one), (second, two) = resting_on(p, eq(x, y)), resting_on(q, eq(y, n))
    rule, three = resting_on(q, implies(eq(x, y), p))
    for theorem, claim, hypotheses in [
        (kernel.transitivity(first, second), eq(x, n), {one, two}),
        (kernel.congruence(total(x * y), (first, second)), eq(total(x * y), total(y * n)), {one, two}),
        (kernel.modus_ponens(rule, first), p, {one, three}),
        (kernel.decide(le(x, n), (first, second), "linear"), le(x, n), {one, two}),
        (kernel.discharge(q, first), implies(q, eq(x, y)), {one}),
        (kernel.discharge(one, first), implies(one, eq(x, y)), set()),
        (kernel.generalise(i.data, first), forall([i.data], eq(x, y)), {one}),
        (kernel.specialise(assume(EVERY_INTEGER), n), le(n, n * n), {EVERY_INTEGER}),
        (kernel.instantiate(first, ((x.data, y), (y.data, x))), eq(y, x), {conjunction(p, eq(y, x))}),
        (kernel.algebra(x / x, y**-1 * y), eq(x / x, y**-1 * y), {nonzero(x), nonzero(y)}),
    ]:
        assert (theorem.claim, theorem.hypotheses) == (claim, hypotheses)


def test_choose_asks_for_the_claim_at_its_own_counterexample():
    worst = make("witness", function_of([i.data], make("not", le(i, i * i))))
    assert kernel.choose(EVERY_INTEGER).claim is implies(le(worst, worst * worst), EVERY_INTEGER)


def test_the_mean_value_rule_asks_for_a_derivative_on_the_closed_interval():
    taken = Symbol("#", REAL)()
    claim = kernel.mean_value(of_x(make("ln", x + taken)), x, y).claim
    (order, smooth), nowhere = claim.args[0].args, claim.args[1].args[0]
    assert order is lt(x, y)
    assert call(smooth.args[0], n) is implies(
        conjunction(le(x, n), le(n, y)), make("and", lt(ZERO, n + taken))
    )
    rise = make("ln", y + taken) - make("ln", x + taken)
    attained = conjunction(lt(x, n), lt(n, y), eq(rise, (ONE + 0) / (n + taken) * (y - x)))
    assert claim.args[1].op == "not" and call(nowhere.args[0], n) is make("not", attained)


@pytest.mark.parametrize(
    "forge",
    [
        lambda theorem: Theorem(),
        lambda theorem: Theorem.__new__(Theorem),
        lambda theorem: type("Forged", (Theorem,), {}),
        lambda theorem: setattr(theorem, "hypotheses", frozenset()),
        lambda theorem: delattr(theorem, "claim"),
        copy.copy,
        copy.deepcopy,
        pickle.dumps,
    ],
)
def test_no_theorem_without_a_rule(forge):
    with pytest.raises(KernelError):
        forge(assume(TRUE))


def test_substitution_captures_nothing():
    j = Symbol("j", INT)()
    assert substitute(total(i * x), {x.data: i}) is make("sum", ZERO, n, function_of([j.data], j * i))
    # The argument of f lands under the binder of its value.
    inner = make("sum", ZERO, n, function_of([j.data], j * i))
    assert substitute(total(f(i)), {f: of_x(total(i * x))}) is total(inner)


@pytest.mark.parametrize(
    "build",
    [
        lambda: make("bound", data=(-1, INT)),
        lambda: make("ipow", x, n),
        lambda: make("sum", ZERO, x, function_of([i.data], i)),
        lambda: make("sum", ZERO, n, of_x(x)),
        lambda: eq(p, x),
        lambda: eq(of_x(x), of_x(x)),
        lambda: p + 1,
        lambda: f(x, y),
    ],
)
def test_no_term_is_ill_sorted(build):
    with pytest.raises(SortError):
        build()
