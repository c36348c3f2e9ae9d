"""Each mechanism of the search on a small claim, and on a near miss with the refuter switched off."""

import pytest
import regretproof
from regretproof.evaluation.witnesses.witness import Finding
from regretproof.refuter.search import Search

DECLARATIONS = (
    "fix n, k: nat; fix x, y: real; fix p, q: nat -> real; fix arm: nat -> nat; fix f: real -> real"
)
POSITIVE = "assume all(p[i] > 0 and q[i] > 0 for i in range(n))"
COIN = "fix coin: H, nat -> real; assume all(coin(h, 0) == 1/2 and coin(h, 1) == 1/2 for h in H)"
FAMILY = "fix g: nat, W -> real bounded"
MECHANISMS = {
    "quotient in a hypothesis": "assume x > 0 and y >= 1 / x + 1; show y + 1 > 1 / x",
    "laws of logs": "assume x > 0 and y > 0; show ln(x**2 / sqrt(y)) == 2 * ln(x) - ln(y) / 2",
    "integer power": "assume k < 2**n; show k + 1 <= 2**n",
    "index shift": "show sum(p[i + 1] for i in range(n)) == sum(p[i] for i in range(1, n + 1))",
    "reversal": "show sum(p[n - 1 - i] for i in range(n)) == sum(p[i] for i in range(n))",
    "single term": "assume arm[k] < n; show sum(p[i] for i in range(n) if i == arm[k]) == p[arm[k]]",
    "minimum": "assume n > 0; show n * min(p[i] for i in range(n)) <= sum(p[i] for i in range(n))",
    "product": f"{POSITIVE}; show prod(p[i] / q[i] for i in range(n)) * prod(q[i] for i in range(n))"
    " == prod(p[i] for i in range(n))",
    "recurrence": "assume all(p[i + 1] <= p[i] / 2 for i in range(n)); show p[n] <= p[0] / 2**n",
    "monotone sequence": "assume k <= n and all(p[i + 1] <= p[i] for i in range(n)); show p[n] <= p[k]",
    "critical point": "assume x > 0; show x * ln(x) >= -1 / exp(1)",
    "constant": "show 1.313 < ln(1 + exp(1)) < 1.314",
    "convexity at a midpoint": "assume all(f(c * u + (1 - c) * v) <= c * f(u) + (1 - c) * f(v)"
    " for u in real for v in real for c in real if 0 <= c <= 1); show 2 * f((x + y) / 2) <= f(x) + f(y)",
    "quantified guard": "assume all(q[i] > 0 for i in nat if all(p[i + j] > 0 for j in range(n)))"
    "; assume all(p[i] > 0 for i in nat); show q[k] > 0",
    "fourth power of a root": "assume x >= 0; show sqrt(x)**4 == x**2",
    "even power": "show x**(2 * k) >= 0",
    "fact at an exponent": "assume all(x**i <= y for i in nat); show x**k <= y",
    "nested powers": "show (((((x**64)**64)**64)**64)**64)**64 >= 0",
    "factor over a denominator": "show exp(y) * (exp(x) + exp(-x)) / 2 <= exp(y) * exp(x**2 / 2)",
    "remainder by an unknown": "assume k >= 1; show 0 <= n % k <= k - 1 and ceil(n / k) == (n + k - 1) // k",
    "rounding up": "assume x <= n; show ceil(x) <= n",
    "few values": "assume k < 2 and p[0] == 1 and p[1] == 2; show p[k]**2 <= 4",
    "geometric series": "show sum((3 / 4)**i for i in range(n)) < 4",
    "Young": "assume x >= 0 and y >= 0 and p[0] > 1 and q[0] > 1 and 1 / p[0] + 1 / q[0] == 1"
    "; show x * y <= x**p[0] / p[0] + y**q[0] / q[0]",
    "Cauchy-Schwarz with a filter": f"{POSITIVE}; show sum(p[i] * q[i] for i in range(n) if q[i] > x)**2"
    " <= sum(p[i] * q[i]**2 for i in range(n)) * sum(p[i] for i in range(n) if q[i] > x)",
    "averaging": "assume n > 0 and sum(p[i] for i in range(n)) == 1"
    "; show any(p[i] >= 1 / n for i in range(n))",
    "multiplier from a linear programme": f"{POSITIVE}; assume sum(p[i] - q[i] for i in range(n)) == 0"
    "; show sum(p[i]**5 / q[i]**4 - q[i] for i in range(n)) >= 0",
    "tuned rate": "assume x > 0 and y > 0 and all(p[0] <= x / c + y * c for c in real if c > 0)"
    "; show p[0] <= 2 * sqrt(x * y)",
    "convexity at a third": "assume all(f(c * u + (1 - c) * v) <= c * f(u) + (1 - c) * f(v)"
    " for u in real for v in real for c in real if 0 <= c <= 1)"
    "; show 3 * f((x + 2 * y) / 3) <= f(x) + 2 * f(y)",
    "every pair of states": "fix j: nat; rec g(m: nat, a: nat, b: nat): real;   g(0, a, b) = a + b"
    ";   g(m + 1, a, b) = g(m, b, a + 1); show g(n, k, j) == n + k + j",
    "reversed product": "show prod(p[n - 1 - i] for i in range(n)) == prod(p[i] for i in range(n))",
    "member other than k": "assume n >= 2; show any(i != k for i in range(n))",
    "any member for a max": "assume n > 0 and x > 0"
    "; show exp(x * max(p[i] for i in range(n))) <= sum(exp(x * p[i]) for i in range(n))",
    "all terms but one": f"{POSITIVE} and k < n"
    "; show sum(1 / (n + p[i]) for i in range(n) if i != k) <= 1 - 1 / n",
    "telescoping hypothesis": "assume all(0 <= f(p[i]) <= x for i in range(n + 1))"
    "; assume all(f(p[i]) <= q[i] + f(p[i + 1]) for i in range(n)); show -sum(q[i] for i in range(n)) <= x",
    "summation by parts": "show sum(i * ((p[i] - x)**2 - (p[i + 1] - x)**2) - (p[i] - x)**2"
    " for i in range(1, n + 1)) <= 0",
    "sign of a bound": "assume n > 0 and all(abs(p[i]) <= x for i in range(n))"
    "; show x * exp(y) >= x * (1 + y)",
    "bound on a parameter": "assume all(0 < p[i] <= 1 - x for i in range(n))"
    "; show all(sqrt(1 - x) >= 0 for i in range(n))",
    "rec on a stated range": "assume 0 < x < 1 and all(0 <= p[i] <= 1 for i in range(n)); rec g(m: nat): real"
    ";   g(0) = 1;   g(m + 1) = g(m) * (1 - x * p[m]); show ln(g(n)) <= g(n)",
    "rec of flags": "rec odd(m: nat): bool;   odd(0) = False;   odd(m + 1) = not odd(m)"
    "; show odd(n) == (n % 2 == 1)",
    "named quantities": "let Z(t: nat) = 1 + sum(exp(p[t] * q[i]) for i in range(k))"
    "; let F(t: nat) = sum(p[t] * q[i]**2 for i in range(k)) / Z(t)"
    "; assume all(Z(t + 1) == Z(t) * (1 - F(t)) for t in nat)"
    "; show all(Z(t) <= Z(0) * exp(-sum(F(s) for s in range(t))) for t in nat) by induction",
    "likelihood under a prior": "fix g: nat, W -> real bounded; fix S: W -> bool"
    "; assume all(g(i, w) > 0 for i in nat for w in W); let like(w: W) = prod(g(i, w) for i in range(n))"
    "; assume all(like(w) >= x for w in W if S(w))"
    "; show E(like(w) for w in W if S(w)) >= x * E(1 for w in W if S(w))",
    "log under a prior": "fix g: W -> real bounded; assume x > 0 and all(g(w) >= x for w in W)"
    "; show E(ln(g(w)) for w in W) <= ln(E(g(w) for w in W))",
    "martingale": f"{COIN}; rec S(h: H): real;   S(nil) = 0;   S(ext(h, z)) = S(h) + (2 * z - 1) * p[len(h)]"
    "; show all(expect(S(h) for h in paths(coin, 2, m)) == 0 for m in nat) by induction",
    "sum of expectations": f"{COIN}"
    "; show sum(expect(sum(h[t] == z for t in range(n)) for h in paths(coin, 2, n)) for z in range(2)) == n",
    "max of a rising function": f"{POSITIVE} and n > 0 and x > 0"
    "; show max(y - log2(p[i] / x) for i in range(n)) == y - log2(min(p[i] for i in range(n)) / x)",
    "max at a stated member": "assume n > 0 and p[0] == 0; show max(x * p[i]**3 for i in range(n)) >= 0",
    "max beside a sum": "fix a: nat, nat -> real; assume k > 0 and all(sum(a[j, i] for i in range(n)) == 1"
    " for j in range(k)); show sum(max(a[j, i] for j in range(k)) for i in range(n)) >= 1",
    "integrable max": f"{FAMILY}; assume n > 0"
    "; show E(g(0, w) for w in W) <= E(max(g(i, w) for i in range(n)) for w in W)",
    "integrable all": f"{FAMILY}; show E(all(g(i, w) < x for i in range(n)) for w in W) <= 1",
    "union bound under a prior": f"{FAMILY}; show E(any(g(i, w) > x for i in range(n)) for w in W)"
    " <= sum(E(g(i, w) > x for w in W) for i in range(n))",
    "root under a prior": f"{FAMILY}; assume all(g(0, w) >= 0 for w in W)"
    "; assume bounded(sqrt(g(0, w)) for w in W)"
    "; show E(sqrt(g(0, w)) for w in W) <= sqrt(E(g(0, w) for w in W))",
    "telescoping along a history": "fix h: H; fix V: H -> real"
    "; show exp(sum(V(h[:i + 1]) - V(h[:i]) for i in range(len(h)))) == exp(V(h) - V(nil))",
    "Massart": "fix a: nat, nat -> real; let coin(h: H, z: nat) = 1/2; assume k > 0 and x >= 0"
    "; assume all(sum(a[j, i]**2 for i in range(n)) <= x for j in range(k))"
    "; show expect(max(sum(a[j, i] * (2 * h[i] - 1) for i in range(n)) for j in range(k))"
    " for h in paths(coin, 2, n)) <= sqrt(2 * x * ln(k))",
    "log of a conditional": f"{POSITIVE} and k < n; show sum(ln(p[i] if i == k else 1) for i in range(n))"
    " == ln(p[k])",
    "entropy under a filter": f"{POSITIVE} and sum(p[i] for i in range(n) if q[i] > x) == 1"
    "; show -sum(p[i] * log2(p[i]) for i in range(n) if q[i] > x) <= log2(sum(q[i] > x for i in range(n)))",
    "factor by factor": "assume 0 < x < 1 and 0 < y < 1 and n > 0"
    "; show sqrt(1 - y**n) * (1 - x)**2 / (1 - x**n)**2 <= 1",
    "every comparator": "fix g: nat, real -> real; assume all(sum(g(i, p[j]) for i in range(j))"
    " <= sum(g(i, z) for i in range(j)) for j in range(n + 1) for z in real)"
    "; show sum(g(i, p[i + 1]) for i in range(n)) <= sum(g(i, x) for i in range(n))",
}
NEAR_MISSES = {
    "factor of a max": "assume n > 0"
    "; show max(x * p[i] for i in range(n)) == x * max(p[i] for i in range(n))",
    "sign of a factor": "assume x <= y; show x * f(0) <= y * f(0)",
    "empty range": f"{POSITIVE}; show sum(p[i] for i in range(n)) > 0",
    "root of a square": "show sqrt(x**2) == x",
    "odd power": "show x**(2 * k + 1) >= 0",
    "bound on an empty range": "assume all(abs(p[i]) <= x for i in range(n)); show x >= 0",
}


def verdict(lines):
    text = "\n    ".join(["theorem t:", *f"{DECLARATIONS}; {lines}".split("; ")])
    return regretproof.check(text, jobs=1)["t"].verdict


@pytest.mark.parametrize("name", MECHANISMS)
def test_is_proved_without_hints(name):
    assert verdict(MECHANISMS[name]) == "proved"


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_false_claim_stays_open_without_the_refuter(name, monkeypatch, tmp_path):
    monkeypatch.setenv("REGRETPROOF_CACHE", str(tmp_path))
    monkeypatch.setattr(Search, "refute", lambda *_, **__: Finding(None, None, "no case"))
    monkeypatch.setattr(Search, "plausible", lambda *_: True)
    assert verdict(NEAR_MISSES[name]) == "open"


def test_repeated_squaring_does_not_fill_the_memory():
    assert verdict("rec g(m: nat): nat;   g(0) = 2;   g(m + 1) = g(m) * g(m); show g(100) > 0") == "proved"
