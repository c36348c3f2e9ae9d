from fractions import Fraction

import pytest
from regretproof.checking.cache import Cache
from regretproof.checking.proving import Attempt, Proofs
from regretproof.checking.run import load
from regretproof.checking.stack import with_deep_stack
from regretproof.evaluation.evaluator import interval
from regretproof.logic.substitution import substitute
from regretproof.logic.terms import INT, ONE, REAL, ZERO, Symbol, make, number
from regretproof.symbolic import suggestions

N, X = Symbol("n", INT), Symbol("x", REAL)
n, x, two = N(), X(), number(2)
_PROOFS = Proofs(Cache.opened(False))


def at(term, index):
    low, high = interval(substitute(term, {N: number(index)}))
    assert low == high
    return low


@with_deep_stack
def rules_that_prove(lines):
    (entry,) = load(["\n  ".join(["theorem t:", *lines.split("; ")])])
    attempt = Attempt(_PROOFS, entry, lambda line: False)
    return set(attempt.derivation.trace.uses) if attempt.run().proves(entry.scope.conclusion.term) else set()


@pytest.mark.parametrize(
    "member", [n / two**n, n**4, ONE / ((n + 1) * (n + 8)), n * number(3) ** n + two**n - n]
)
def test_an_antidifference_telescopes(member):
    found = suggestions.antidifference(member, N)
    assert all(at(found, k + 1) - at(found, k) == at(member, k) for k in range(5))


@pytest.mark.parametrize("member", [(n + 1) / (n + 3), (n + 1) * (n + 3) * 2 / (n + 2) ** 2])
def test_an_antiquotient_telescopes(member):
    found = suggestions.antiquotient(member, N)
    assert all(at(found, k + 1) / at(found, k) == at(member, k) for k in range(5))


@pytest.mark.parametrize(
    ("factor", "offset"),
    [(ONE / 2, n), (two, two**n + 1), ((n + 1) / (n + 2), ONE), ((n + 1) / (n + 3), ZERO)],
)
def test_a_solved_recurrence_has_its_values(factor, offset):
    found, value = suggestions.solved_recurrence(factor, offset, number(7), N), Fraction(7)
    for k in range(5):
        assert at(found, k) == value
        value = at(factor, k) * value + at(offset, k)


def test_large_questions_are_not_asked(monkeypatch):
    asked = []
    monkeypatch.setattr(suggestions, "gosper_term", lambda *given: asked.append(given))
    monkeypatch.setattr(suggestions.sympy, "solve", lambda *given, **_: asked.append(given))
    for member in (ONE / (n * (n + 10**6)), n**60, ((n + 1) ** 5 + 1) ** 5, two ** (n * 10**9)):
        assert suggestions.antidifference(member, N) is None
    for term in (make("exp", x * 10**6) + make("exp", x) - 3, x**1000 + x - 1):
        assert suggestions.roots(term, X) == ()
    assert not asked


@pytest.mark.parametrize(
    ("rule", "lines"),
    [
        ("closed form", "fix n: nat; show sum(1 / (4 * i**2 - 1) for i in range(1, n + 1)) < 1/2"),
        (
            "solve a recurrence",
            "fix n: nat; rec x(t: nat);  x(0) = 0;  x(t + 1) = x(t) + (t + 1) / 2**t; show x(n) <= 4",
        ),
        ("solve for an example", "fix a: real; assume a > 0; show any(x**2 + x == a for x in real)"),
        (
            "best value of a parameter",
            "fix p, t: real; assume t > 0 and all(p <= exp(2 * s**2 - s * t) for s in real if s > 0);"
            " show p <= exp(-t**2 / 8)",
        ),
    ],
)
def test_a_suggestion_leads_to_a_proof(rule, lines):
    assert rule in rules_that_prove(lines)


def test_a_wrong_suggestion_proves_nothing(monkeypatch):
    monkeypatch.setattr(suggestions, "roots", lambda term, x: (ONE,))
    assert not rules_that_prove("fix a: real; assume a > 0; show any(x**2 + x == a for x in real)")
