"""Statements on vectors, probability and series that look true, and what a verdict says that it covers."""

import pytest
from regretproof.evaluation.witnesses.witness import Finding
from regretproof.prover import search
from regretproof.refuter.search import Search

TRAPS = {
    "integrability": ("open", "fix X: random real; assume X > 0; show E(ln(X)) == E(ln(X))"),
    "any function": ("open", "fix X: random real; fix f: real -> real; show E(f(X)) == E(f(X))"),
    "an event with no horizon": (
        "open",
        "fix M: nat -> random real; show P(any(M[t] > 1 for t in nat)) <= 1",
    ),
    "almost surely": ("refuted", "fix X: random real; assume P(X >= 0) == 1; show X >= 0"),
    "at each outcome": ("refuted", "fix X: random real; show implies(X >= 0, E(X) >= 0)"),
    "at all outcomes": ("proved", "fix X: random real; show implies(always(X >= 0), E(X) >= 0)"),
    "no dimension 0": ("proved", "show dim >= 1"),
    "every dimension": ("refuted", "show dim <= 5"),
    "singular": ("undefined", "fix A: mat; assume psd(A); show inv(A) == inv(A)"),
    "partial order": ("refuted", "fix A, B: mat; assume not A <= B; show A > B"),
    "only the difference is symmetric": ("refuted", "fix A, B: mat; assume A <= B; show A == A.T"),
    "kink": ("undefined", "fix x: vec; show 0 * grad(lambda y: norm(y), x) == 0"),
    "divergent series": ("undefined", "show sum(1 / (k + 1) for k in nat) >= 0"),
    "divergent integral": ("undefined", "show 0 * integral(1 / x for x in interval(1, inf)) == 0"),
    "split series": (
        "undefined",
        "fix a, b: nat -> real; assume converges(a[k] + b[k] for k in nat)"
        "; show sum(a[k] + b[k] for k in nat) == sum(a[k] for k in nat) + sum(b[k] for k in nat)",
    ),
}


@pytest.fixture(autouse=True)
def brief_search(monkeypatch, short_refuter):
    prove = search.prove
    monkeypatch.setattr(search, "prove", lambda context, claim, *_: prove(context, claim, 300))


@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_gets_its_verdict(theorem, name):
    expected, lines = TRAPS[name]
    assert theorem(*lines.split("; ")).verdict == expected


@pytest.mark.parametrize("name", [name for name, (verdict, _) in TRAPS.items() if verdict == "undefined"])
def test_what_has_no_value_is_not_proved_even_without_the_refuter(theorem, monkeypatch, name):
    for method in ("refute", "confirm"):
        monkeypatch.setattr(Search, method, lambda *_, **__: Finding(None))
    monkeypatch.setattr(Search, "plausible", lambda *_: True)
    assert theorem(*TRAPS[name][1].split("; ")).verdict == "open"


def test_a_proof_says_what_it_takes_to_be_bounded_and_built_in(checked):
    report = checked(
        "theorem t:\n    fix X: random real\n    fix V: nat -> random vec\n    show X * dim == dim * X\n"
    )
    assert "this covers only bounded random variables: X, V" in str(report)
    assert "uses the built-in dim" in str(report)
    assert report["t"].to_json()["bounded_only"] == ["X", "V"]
