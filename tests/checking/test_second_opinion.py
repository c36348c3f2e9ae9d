"""Each library's check passes on the real thing, and fails the theorem once a fault is planted under it."""

import json
from dataclasses import replace
from fractions import Fraction

import pytest
from regretproof.checking import ci, second_opinion
from regretproof.checking.results import Opinion
from regretproof.checking.run import load
from regretproof.evaluation.witnesses.witness import Witness
from regretproof.logic import kernel
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import ONE, REAL, ZERO, Symbol, make, number
from regretproof.refuter.search import Search
from regretproof.symbolic.identities import is_identity

X = Symbol("x", REAL)
x, y = X(), Symbol("y", REAL)()


def test_sympy_tells_identities_from_others():
    assert is_identity((x**2 - y**2) / (x - y), x + y) is True
    assert is_identity((x**2 - y**2) / (x - y), x - y) is False
    assert is_identity(make("exp", x) * make("exp", -x), ONE) is False  # no identity of rational functions
    wide = make("add", *(Symbol(f"x{k}", REAL)() for k in range(30)))
    assert is_identity(wide**20, (wide + 1) ** 20) is None


@pytest.mark.parametrize(
    "body",
    [make("ln", x**2 + 1) / x, x**y * make("sqrt", x), make("exp", x * make("abs", y)), number(2) ** x],
)
def test_sympy_repeats_derivatives(body, monkeypatch):
    def answer():
        step = kernel.mean_value(function_of([X], body), ZERO, y)
        return second_opinion._derivative(step.inputs[0], step.claim)

    assert answer() is True
    derivative = kernel.derivative
    monkeypatch.setattr(kernel, "derivative", lambda *given: derivative(*given) * Fraction(1001, 1000))
    assert answer() is False


@pytest.mark.parametrize("op", ["exp", "ln", "sqrt"])
@pytest.mark.parametrize("at", [Fraction(1), Fraction(1, 9), Fraction(700, 3)])
def test_mpmath_repeats_enclosures(op, at, monkeypatch):
    term = make(op, number(at))
    assert second_opinion._enclosure(kernel.enclose(term).claim) is True
    _, high = kernel.enclosure(term)
    monkeypatch.setattr(kernel, "enclosure", lambda _: (high + Fraction(1, 2**80), high + 1))
    assert second_opinion._enclosure(kernel.enclose(term).claim) is False


@pytest.mark.parametrize(
    ("lines", "false", "true"),
    [
        ("fix x: real; assume x > 0; show ln(x) <= tanh(x)", {"x": "3"}, {"x": "2"}),
        ("fix x: real; assume x > 0; show x >= 1", {"x": "1/2"}, {"x": "-1"}),
        ("fix x: real; show floor(exp(x)) % 2 == 0", {"x": "2"}, {"x": "1"}),
        (
            "fix p: nat -> real; assume all(p[i] > 0 for i in nat); show p[0] > 1",
            {"p": ["1", "2"]},
            {"p": ["1", "2", "0"]},
        ),
        (
            "fix p: nat -> real; show any(p[i] > 1 for i in range(2))",
            {"p": ["0", "1", "2"]},
            {"p": ["0", "2"]},
        ),
        ("fix n: nat; show max(i * (4 - i) for i in range(n) if i != 2) < 3", {"n": "4"}, {"n": "1"}),
        (
            "fix n: nat; rec f(k: nat);  f(0) = 1;  f(k + 1) = (k + 1) * f(k); show f(n) <= 2**n",
            {"n": "4"},
            {"n": "3"},
        ),
        ("fix f: W -> real bounded; show E(f(w) for w in W) <= 1", {"f": ["0", "2"]}, {"f": ["2", "0"]}),
        (
            "fix c: H, nat -> real; show expect(h[1] for h in paths(c, 2, 2)) < 1/2",
            {"c": "1/2"},
            {"c": "1/3"},
        ),
    ],
)
def test_mpmath_tells_counterexamples_from_other_values(lines, false, true):
    (entry,) = load(["\n  ".join(["theorem t:", *lines.split("; ")])])
    for values, answer in ((false, True), (true, False)):
        witness = Witness(values, ["1/3", "2/3"] if "W" in lines else [])
        claim = entry.statement.conclusion.term
        assert second_opinion._counterexample(entry.scope, claim, witness, is_undefined=False) is answer


def test_a_wrong_counterexample_fails_an_erratum_in_every_form_of_output(checked, monkeypatch):
    text = "erratum e:\n fix x: real\n show exp(x) <= 3\n"
    assert checked(text, second_opinion=True)["e"].second_opinions["counterexamples"] == Opinion(confirmed=1)
    refute = Search.refute

    def wrongly(*given):
        found = refute(*given)
        return replace(found, witness=replace(found.witness, values={"x": "1"}))

    monkeypatch.setattr(Search, "refute", wrongly)
    report = checked(text, second_opinion=True, cache=False)
    (written,) = report.to_json()["theorems"]
    assert not report and not written["ok"] and written["second_opinion"]["disagrees"] == 1
    assert written["second_opinions"]["counterexamples"] == {"by": "mpmath", **vars(Opinion(disagrees=1))}
    forms = [repr(report), ci.junit(report).decode(), "".join(ci.annotations(report)), json.dumps(written)]
    assert all("mpmath disagrees with a counterexample" in form for form in [*forms, report._repr_html_()])


def test_the_steps_of_a_proof_reach_each_library(theorem):
    lines = "fix x: real", "assume x >= 0", "show exp(x) >= 1 + x + x**2 / 2 + x**3 / 7 and ln(3) < 1.0987"
    result = theorem(*lines, second_opinion=True)
    assert result.ok and result.second_opinion.disagrees == 0
    assert all(
        result.second_opinions[kind].confirmed for kind in ("solver", "algebra", "derivatives", "enclosures")
    )
