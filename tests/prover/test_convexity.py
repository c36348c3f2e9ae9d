"""Each mechanism of convexity on a small claim, and the traps with the refuter switched off."""

import pytest
import regretproof
from regretproof.evaluation.witnesses.witness import Finding
from regretproof.prover import search
from regretproof.refuter.search import Search

DECLARATIONS = (
    "fix x, y, z, u, g: vec; fix v: nat -> vec; fix f, h: vec -> real; fix F: nat, vec -> real"
    "; fix K: vec -> bool; fix eta, mu, L, D, s: real; fix T: nat"
)
SET = "assume convex(K) and closed(K) and u in K"
MECHANISMS = {
    "tangent": "assume convex(f) and differentiable(f); show f(x) - f(u) <= inner(grad(f, x), x - u)",
    "descent": "assume L > 0 and smooth(f, L) and 0 < eta <= 1 / L"
    "; show f(x - eta * grad(f, x)) <= f(x) - eta / 2 * norm(grad(f, x))**2",
    "self-bounding": "assume smooth(f, L) and z in argmin(f(w) for w in vec)"
    "; show norm(grad(f, x))**2 <= 2 * L * (f(x) - f(z))",
    "gradient dominance": "assume mu > 0 and strongly_convex(f, mu) and differentiable(f)"
    "; show f(x) - f(u) <= norm(grad(f, x))**2 / (2 * mu)",
    "interpolation": "assume L > 0 and convex(f) and smooth(f, L)"
    "; show inner(grad(f, x) - grad(f, y), x - y) >= norm(grad(f, x) - grad(f, y))**2 / L",
    "obtuse angle": f"{SET}; show inner(x - proj(K, x), u - proj(K, x)) <= 0",
    "projected subgradient": f"{SET} and eta > 0 and subgradient(f, x, g) and y == proj(K, x - eta * g)"
    "; show f(x) - f(u) <= (norm(x - u)**2 - norm(y - u)**2) / (2 * eta) + eta / 2 * norm(g)**2",
    "Frank-Wolfe": "assume convex(f) and smooth(f, L) and u in K and norm(y - x) <= D and 0 <= s <= 1"
    "; assume y in argmin(inner(grad(f, x), w) for w in K)"
    "; show f(x + s * (y - x)) - f(u) <= (1 - s) * (f(x) - f(u)) + L * s**2 * D**2 / 2",
    "average": "assume convex(f) and T >= 1"
    "; show f(sum(v[t] for t in range(T)) / T) <= sum(f(v[t]) for t in range(T)) / T",
    "mixture of three": "assume convex(f); show f((x + y + z) / 3) <= (f(x) + f(y) + f(z)) / 3",
    "inside a sum": "assume all(convex(F[t]) and subgradient(F[t], v[t], g) for t in range(T))"
    "; show sum(F[t](v[t]) - F[t](u) for t in range(T)) <= sum(inner(g, v[t] - u) for t in range(T))",
    "modulus of a sum": "assume convex(h) and y in argmin(h(w) + norm(w - x)**2 / 2 for w in vec)"
    "; show subgradient(h, y, x - y)",
    "gradient of a lambda": "assume differentiable(f)"
    "; show grad(lambda w: f(w) + mu / 2 * norm(w - u)**2, x) == grad(f, x) + mu * (x - u)",
    "hinge loss": "show convex(lambda w: max(0, 1 - s * inner(w, x)))",
    "ball": "assume norm(u) <= D; show norm(proj(lambda w: norm(w) <= D, x) - u) <= norm(x - u)",
    "stays in the set": f"{SET} and v[0] in K and all(v[t + 1] == (v[t] + u) / 2 for t in range(T))"
    "; show v[T] in K",
    "suprema": "assume u in K and all(f(w) <= D and h(w) <= D for w in K)"
    "; show sup(f(w) + h(w) for w in K) <= sup(f(w) for w in K) + sup(h(w) for w in K)",
    "near an infimum": "assume u in K and s > 0 and all(f(w) >= 0 for w in K)"
    "; show any(f(w) < inf(f(p) for p in K) + s for w in K)",
    "dual norm": "assume D >= 0; show sup(abs(inner(w, g)) for w in vec if norm(w) <= D) == D * norm(g)",
    "bounded by its parts": "assume u in K and all(abs(f(w)) <= D and abs(h(w)) <= L for w in vec)"
    "; show abs(f(u + x) - h(u)) <= sup(abs(f(w + x) - h(w)) for w in K)",
    "distinct points": "assume x != y; show norm(y - x) > 0",
    "equal arguments": "assume T >= 1; show f(sum(v[t] for t in range(1, T)) + v[T])"
    " == f(sum(v[t] for t in range(1, T + 1)))",
    "iterates fill a set": "assume all(v[t + 1] in argmin(F[t](w) for w in K) for t in nat)"
    "; show any(w in K for w in vec)",
    "curve": "show convex(lambda a: a * ln(a), lambda a: a > 0)",
}
TRAPS = {
    "kink": "assume convex(f); show f(x) + inner(grad(f, x), y - x) <= f(y)",
    "smooth is not convex": "assume smooth(f, L); show f(x) + inner(grad(f, x), y - x) <= f(y)",
    "outside the set": "assume convex(K) and closed(K) and x in K; show norm(proj(K, y) - u) <= norm(y - u)",
    "open set": "assume convex(K) and u in K; show proj(K, x) in K",
    "unbounded": "assume u in K; show f(u) <= sup(f(w) for w in K)",
    "convex only on the set": "assume convex(f, K); show f((x + y) / 2) <= (f(x) + f(y)) / 2",
}


def verdict(lines):
    text = "\n    ".join(["theorem t:", *f"{DECLARATIONS}; {lines}".split("; ")])
    return regretproof.check(text, jobs=1)["t"].verdict


@pytest.mark.parametrize("name", MECHANISMS)
def test_is_proved_without_hints(name):
    assert verdict(MECHANISMS[name]) == "proved"


@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_stays_open_without_the_refuter(name, monkeypatch):
    monkeypatch.setattr(Search, "refute", lambda *_, **__: Finding(None, None, "no case"))
    monkeypatch.setattr(Search, "plausible", lambda *_: True)
    # The rounds in which the classes are applied; the deeper ones would only take long.
    monkeypatch.setattr(search, "_SCHEDULE", [(reach, 1500) for reach, _ in search._SCHEDULE[:3]])
    assert verdict(TRAPS[name]) == "open"
