"""Each mechanism for vectors on a small claim, and on a near miss with the refuter switched off."""

import pytest
import regretproof
from regretproof.evaluation.witnesses.witness import Finding
from regretproof.refuter.search import Search

DECLARATIONS = (
    "fix x, y, u, g: vec; fix v, d: nat -> vec; fix f: vec -> real; fix eta, L, G: real; fix T: nat"
)
DESCENT = (
    "assume L > 0 and convex(f) and smooth(f, L) and u in argmin(f(z) for z in vec)"
    "; assume all(v[t + 1] == v[t] - grad(f, v[t]) / L for t in range({}))"
)
STEPS = "assume all(v[t + 1] == v[t] - eta * d[t] and norm(d[t]) <= G for t in range(T))"
COCOERCIVE = "assume L > 0 and inner(g, x - u) >= norm(g)**2 / L"
MECHANISMS = {
    "one normal form": "show f(x - eta * (g - y)) == f(eta * y + (x + (-eta) * g))",
    "factor out of a norm": "show norm(eta * y - eta * x) == abs(eta) * norm(x - y)",
    "sum of vectors": "show sum(2 * v[t] - x for t in range(T)) == 2 * sum(v[t] for t in range(T)) - T * x",
    "conditional": "show inner(x if eta > 0 else y, g) <= max(inner(x, g), inner(y, g))",
    "recurrence": "rec w(t: nat): vec;   w(0) = x;   w(t + 1) = w(t) - g; show w(T) == x - T * g",
    "equation that is not unfolded": "assume x + y == g - u; show norm(x + u)**2 == norm(g - y)**2",
    "no distance": "assume norm(x - y) <= 0; show x == y",
    "first entry": "show x[0] <= norm(x)",
    "coordinates": "assume all(abs(x[i]) <= G for i in range(dim)); show norm(x) <= sqrt(dim) * G",
    "Cauchy-Schwarz": "assume norm(g) <= G and max(norm(x), norm(u)) <= L; show inner(g, x - u) <= 2 * G * L",
    "triangle": "show norm(x - u) <= norm(x - y) + norm(y - g) + norm(g - u)",
    "norm of a sum": f"{STEPS}; show norm(v[T] - v[0])**2 <= (eta * T * G)**2",
    "squares": "assume eta > 0; show norm(x + y)**2 <= (1 + eta) * norm(x)**2 + (1 + 1 / eta) * norm(y)**2",
    "symbolic weight": f"{COCOERCIVE} and 0 <= eta <= 2 / L; show norm(x - eta * g - u) <= norm(x - u)",
    "strict": f"{COCOERCIVE} and 0 < eta < 2 / L and g != 0; show norm(x - eta * g - u) < norm(x - u)",
    "tight rate": f"{DESCENT.format(2)}; show f(v[2]) - f(u) <= L * norm(v[0] - u)**2 / 10",
    "potential": f"{DESCENT.format('T')} and T >= 1; show f(v[T]) - f(u) <= L * norm(v[0] - u)**2 / (2 * T)",
    "squares by a matrix": "fix V: mat; assume psd(V)"
    "; show norm(x + y, V)**2 <= 2 * norm(x, V)**2 + 2 * norm(y, V)**2",
    "squares in a sum": "assume sum(inner(v[t], v[t] - eta * d[t]) for t in range(T)) <= 0"
    "; show sum(norm(v[t])**2 for t in range(T)) <= eta**2 * sum(norm(d[t])**2 for t in range(T))",
    "definition": "assume all(f(z) >= f(x) + inner(g, z - x) for z in vec); show subgradient(f, x, g)",
}
NEAR_MISSES = {
    "step too long": f"{COCOERCIVE} and 0 <= eta <= 2.001 / L; show norm(x - eta * g - u) <= norm(x - u)",
    "strict at zero": f"{COCOERCIVE} and 0 < eta < 2 / L; show norm(x - eta * g - u) < norm(x - u)",
}


def verdict(lines):
    text = "\n    ".join(["theorem t:", *f"{DECLARATIONS}; {lines}".split("; ")])
    return regretproof.check(text, jobs=1)["t"].verdict


@pytest.mark.parametrize("name", MECHANISMS)
def test_is_proved_without_hints(name):
    assert verdict(MECHANISMS[name]) == "proved"


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_false_claim_stays_open_without_the_refuter(name, monkeypatch):
    monkeypatch.setattr(Search, "refute", lambda *_, **__: Finding(None, None, "no case"))
    monkeypatch.setattr(Search, "plausible", lambda *_: True)
    assert verdict(NEAR_MISSES[name]) == "open"
