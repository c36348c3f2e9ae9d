import bisect
from fractions import Fraction
from functools import partial
from random import Random

import pytest
import z3
from logic.random_texts import BINDERS, EXACT, VARIABLES, drawn, theorem
from logic.total_model import random_values, value_of
from regretproof.logic import kernel, smtlib, solver
from regretproof.logic.kernel import KernelError
from regretproof.logic.smtlib import Theory
from regretproof.logic.terms import BOOL, INT, REAL, Symbol, eq, lt, make, negation, number, subterms
from regretproof.prover.solving import needed


def shown(text):
    statement = theorem(*VARIABLES, "fix g, h: H", "fix v, w: W", f"show {text}").statement
    return statement.meaning(statement.conclusion.term)


def pinned(term, values):
    value = value_of(term, values)
    return (term if value else negation(term)) if term.sort is BOOL else eq(term, number(value))


def is_unsatisfiable(formulas, theory, effort=100_000):
    return solver.is_unsatisfiable(smtlib.script(formulas, theory), theory, effort)


def follows(text, theory):
    return is_unsatisfiable([negation(shown(text))], theory)


@pytest.mark.parametrize("theory", Theory)
def test_what_holds_in_the_model_is_satisfiable(theory):
    """Every subterm is pinned to its value, so one misread operation or one false sharing is a conflict."""
    random = Random(4)
    for _ in range(80):
        terms = [shown(drawn(random, BINDERS, "C", 3)) for _ in range(3)]
        values = random_values(make("and", *terms).symbols, random)
        closed = [term for term in subterms(*terms) if not term.loose and not term.inputs]
        assert not is_unsatisfiable([pinned(term, values) for term in closed], theory), terms


def test_the_solver_computes_what_the_model_does():
    random, compared = Random(5), 0
    for _ in range(100):
        term = shown(f"{drawn(random, EXACT, 'R', 3)} == 0").args[0]
        values = random_values(term.symbols, random)
        for node in subterms(term):
            is_defined = node.op not in ("div", "pow") or value_of(node.args[node.op == "div"], values)
            if node.op not in ("apply", "ipow") and is_defined:
                facts = [*(pinned(arg, values) for arg in node.args), negation(pinned(node, values))]
                assert any(is_unsatisfiable(facts, theory) for theory in Theory), node
                compared += 1
    assert compared > 500


@pytest.mark.parametrize("theory", Theory)
@pytest.mark.parametrize(
    "text",
    [
        *("x <= 0 or x >= 1", "m / 2 != 1/2", "floor(x) == x", "floor(-1/2) == 0", "(-1) // 2 == 0"),
        *("x / x == 1", "0 / x == 0", "x / 0 == y / 0", "0**-1 == 0", "x**-1 * x == 1", "0**0 == 0"),
        *("g == h", "v == w", "N >= 0", "2**m >= 1", "(x**2)**(1/2) == x", "min(m, 1/2) != 1/2"),
        "sum(x for i in range(N)) == prod(x for i in range(N))",
        "sum(i for i in range(N)) == sum(k for i in range(N))",
        "sum(i for i in range(N) for j in range(k)) == sum(j for i in range(N) for j in range(k))",
        "sum(k for i in range(N)) < 0 or sum(x for i in range(N)) != 1/2",
        "all(t * t >= t for t in int) == all(t * t >= t for t in real)",
    ],
)
def test_what_fails_in_some_model_does_not_follow(text, theory):
    assert not follows(text, theory)


@pytest.mark.parametrize(
    ("text", "theory"),
    [
        ("m <= 0 or m >= 1", Theory.LINEAR),
        ("x != y or sum(x * i for i in range(N)) == sum(y * j for j in range(N))", Theory.LINEAR),
        ("x == 0 or x**-2 > 0", Theory.POLYNOMIAL),
        ("x**0 == 1 == 0**0", Theory.LINEAR),
        ("x < 10**5000 or x > 1 / 10**5000", Theory.POLYNOMIAL),
    ],
)
def test_what_follows(text, theory):
    assert follows(text, theory)


def test_no_name_reaches_the_solver():
    name = Symbol("x) (assert false", REAL)()
    assert "assert false" not in kernel.query(lt(name, number(0)), (), "linear")


@pytest.mark.parametrize("theory", Theory)
@pytest.mark.parametrize("broken", ["(assert (> unknown 0))", "(assert (and true", "(assert 1)", ")"])
def test_a_parse_error_is_no_answer(theory, broken):
    with pytest.raises(z3.Z3Exception):
        solver.is_unsatisfiable(f"(assert false)\n{broken}", theory)
    assert not solver.is_unsatisfiable("(assert true)", theory)


def test_queries_in_one_context_share_nothing():
    text = "(declare-fun f0 () {})\n(assert (< 0 f0 1))"
    assert solver.is_unsatisfiable(text.format("Int"), Theory.LINEAR)
    assert not solver.is_unsatisfiable(text.format("Real"), Theory.LINEAR)


@pytest.mark.parametrize("theory", Theory)
def test_a_search_that_is_cut_short_is_no_proof(theory):
    claim = shown(
        "not (x * x + y * y == 25 and x * y == 12 and 3 * m + 5 * k == 2 * x + 1 and m < 0 < x < y)"
    )
    for effort in {round(1.2**power) for power in range(45)}:
        assert not is_unsatisfiable([negation(claim)], theory, effort)


def test_unknown_is_no_proof(monkeypatch):
    monkeypatch.setattr(z3.Solver, "check", lambda self: z3.unknown)
    monkeypatch.setattr(z3, "Z3_eval_smtlib2_string", lambda *_: "unknown\n")
    fresh = Symbol("n", INT)() + Fraction(1, 987_654_321)
    for theory in Theory:
        with pytest.raises(KernelError):
            kernel.decide(eq(fresh, fresh), (), theory)


def test_an_interrupted_query_leaves_no_assertion():
    def talk(reply):
        reply("(assert false)")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solver.conversation(talk, 100)
    assert not solver.is_unsatisfiable("(assert (= 1 1))", Theory.LINEAR)


def test_what_a_query_costs_does_not_depend_on_those_before_it():
    claim = shown("not (3 * m + 5 * k == 2 * x + 1 and m < 0 < x < y < 1 and 0 < k < 2 and abs(y - m) < 1)")
    text = kernel.query(claim, (), "linear")

    def least_effort():
        solver._refuted.clear()
        return bisect.bisect(
            range(100, 5000), False, key=partial(solver.is_unsatisfiable, text, Theory.LINEAR)
        )

    before = least_effort()
    for bound in range(30):
        assert follows(f"implies(abs(x - m) < 1 and y > x + {bound}, y > m - 1)", Theory.LINEAR)
    assert least_effort() == before and 0 < before < 4900


def test_the_premises_that_a_goal_needs_are_the_earliest_that_suffice():
    premises = [shown(text) for text in ("m > 9", "x > y", "y > 1", "x > 2", "x > 3")]
    assert needed(shown("x > 0"), premises) == [1, 2] and needed(shown("x > 0"), premises[::-1]) == [0]
    assert needed(shown("x > 9"), premises) is None and needed(shown("x >= x"), premises) == []
