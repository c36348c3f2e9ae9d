"""Each mechanism of the search for random variables, and the traps that it must not fall into."""

from pathlib import Path

import pytest
import regretproof
from regretproof.evaluation.witnesses.witness import Finding
from regretproof.refuter.search import Search

DECLARATIONS = (
    "fix n, t: nat; fix c, d: real; fix X, Y: random real; fix A, B: random bool; fix tau: random nat"
    "; fix Z: nat -> random real; fix U, V: random vec; fix u: vec; fix f: real -> real"
)
STOPS = "assume all(known(tau <= s, s) for s in nat)"
FAIR = "assume all(known(Z[s], s + 1) and E(Z[s], given=s) == 0 for s in nat)"
MECHANISMS = {
    "pulling out": "assume known(X, t); show E(exp(X) * Y, given=t + 1) == exp(X) * E(Y, given=t + 1)",
    "tower": "assume known(X, t); show E(X * E(Y, given=t)) == E(X * Y)",
    "stated conditional mean": "assume known(X, t) and E(Y - X, given=t) == 0; show E(X * Y) == E(X**2)",
    "bounded conditional mean": "assume known(A, t) and E(Y, given=t) <= c; show E(A * Y) <= c * P(A)",
    "known by its parts": f"{FAIR}; show known(any(Z[s] > c for s in range(t)), t)",
    "stopping time": f"{STOPS}; show known(tau == t, t) and known(min(t, tau), t)",
    "recursion": f"{FAIR}; rec S(s: nat): random real;   S(0) = 0;   S(s + 1) = S(s) + Z[s]"
    "; show E(S(t) * Z[t]) == 0",
    "functions of independent variables": "assume independent(X, A); show E(X**2 * A) == E(X**2) * P(A)",
    "uncorrelated terms": f"{FAIR}; show E(sum(Z[s] for s in range(n))**2)"
    " == sum(E(Z[s]**2) for s in range(n))",
    "mean of vectors": "show E(c * U + u) == c * E(U) + u",
    "random index": "show E(Z[tau]**2) >= 0",
    "root that reaches 0": "assume X >= 0; show E(sqrt(X)) <= sqrt(E(X))",
    "two good events": "assume P(A) >= 1 - c and P(B) >= 1 - d; show P(A and B) >= 1 - c - d",
    "best rate": "assume c > 0 and all(E(exp(r * X)) <= exp(r**2 / 2) for r in real)"
    "; show P(abs(X) >= c) <= 2 * exp(-c**2 / 2)",
    "tangent": "assume X >= 1; show 1 / E(X) <= E(1 / X)",
    "optional stopping": f"{STOPS}; {FAIR}; assume tau <= n; show E(sum(Z[s] for s in range(tau))) == 0",
    "sign by its size": "assume abs(X) == 1 and E(X) == 0; show E(exp(c * X)) <= exp(c**2 / 2)",
    "sign by its values": "assume X == 1 or X == -1; assume P(X == 1) == 1 / 2 and independent(X, Y)"
    "; show E(abs(X * Y + 1)) == (E(abs(Y + 1)) + E(abs(1 - Y))) / 2",
    "tail sum": "show E(tau) == sum(P(tau > k) for k in nat)",
    "chosen level": "assume c > 0 and all(P(Z[s] >= r) <= 1 / r for s in range(n) for r in real if r > 0)"
    "; show P(all(Z[s] < c for s in range(n))) >= 1 - n / c",
    "rare event": "assume 0 <= c and X <= 1 and P(X > c) <= d; show E(X) <= c + d",
    "likely event": "assume known(X, t) and P(Y <= c, given=t) >= 1 / 2"
    "; show P(X > 2 * c) <= 2 * P(X - Y > c)",
    "product of signed factors": "assume abs(X) <= 1 and abs(Y) <= 1 and E(X * Y) == 0"
    "; show E(exp(c * X * Y)) <= exp(c**2 / 2)",
    "covariance": "show (E(X * Y) - E(X) * E(Y))**2 <= Var(X) * Var(Y)",
}
# Each is false, or has a term that need not have a value, though no finite space of outcomes may show it.
NOT_DERIVED = {
    "integrability": "assume X > 0; show E(ln(X)) == E(ln(X))",
    "integrability of a quotient": "assume X > 0; show E(1 / X) >= 0",
    "measurability of a function": "show E(f(X)**2) >= 0",
    "measurability without a horizon": "show P(any(Z[s] > 0 for s in nat)) >= 0",
    "known too late": "assume known(X, t + 1); show known(X, t)",
    "a time that looks ahead": f"{STOPS}; show known(tau == t + 1, t)",
}
REFUTED = {
    "one tail for two": "assume all(P(X >= r) <= exp(-r**2) for r in real if r >= 0)"
    "; show P(X <= -2) <= 1 / 2",
    "signs of an unknown size": "assume c > 0 and X**2 == c**2 and E(X) == 0; show E(exp(X)) <= exp(c / 2)",
    "almost surely": "assume P(A) == 1; show A",
    "scope of the outcome": "show implies(X >= 0, E(X) >= 0)",
    "a member twice": "assume independent(Z[s] for s in range(2)); show E(Z[0] * Z[0]) == E(Z[0]) * E(Z[0])",
}


def verdict(lines):
    text = "\n    ".join(["theorem t:", *f"{DECLARATIONS}; {lines}".split("; ")])
    return regretproof.check(text, jobs=1)["t"].verdict


@pytest.fixture
def without_refuter(monkeypatch):
    monkeypatch.setattr(Search, "refute", lambda *_, **__: Finding(None, None, "no case"))
    monkeypatch.setattr(Search, "example", lambda *_: None)


def test_the_usual_steps_are_proved_without_hints():
    report = regretproof.check(Path(__file__).with_name("probability_steps.txt").read_text(), jobs=1)
    assert [result.name for result in report.theorems if not result.ok] == []


@pytest.mark.parametrize("name", MECHANISMS)
def test_is_proved_without_hints(name, without_refuter):
    assert verdict(MECHANISMS[name]) == "proved"


@pytest.mark.parametrize("name", NOT_DERIVED)
def test_the_prover_does_not_derive(name, without_refuter):
    assert verdict(NOT_DERIVED[name]) == "open"


@pytest.mark.parametrize("name", REFUTED)
def test_is_refuted(name):
    assert verdict(REFUTED[name]) == "refuted"


def test_always_puts_the_outcome_in_its_own_scope():
    assert verdict("show implies(always(X >= 0), E(X) >= 0)") == "proved"
