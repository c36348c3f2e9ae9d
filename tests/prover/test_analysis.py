"""What the search does with limits, series, integrals and binomials, and what it must not prove."""

from random import Random

import pytest
import regretproof
from regretproof.checking.cache import Cache
from regretproof.checking.proving import Attempt, Proofs
from regretproof.checking.run import load
from regretproof.evaluation.evaluator import Evaluator
from regretproof.prover import search

DECLARED = """
    fix a, b, gamma: real
    fix n: nat
    fix r: nat -> real
    fix f: real -> real
"""
REWARDS = "0 <= gamma < 1 and all(0 <= r[t] <= 1 for t in nat)"
STEPS = {
    "limit": ("True", "tends_to(lambda k: ln(k + 2) - ln(k + 1) + (2 * k + 1) / (k + 1), 2)"),
    "slow_convergence": ("True", "converges(1 / (k * ln(k + 1)**2) for k in nat if k >= 1)"),
    "bellman": (
        REWARDS,
        "sum(gamma**t * r[t] for t in nat) == r[0] + gamma * sum(gamma**t * r[t + 1] for t in nat)",
    ),
    "bounds_on_terms": (REWARDS, "sum(gamma**t * r[t] for t in nat) <= 1 / (1 - gamma)"),
    "partial_sums": (
        "all(0 <= r[t + 1] <= r[t] for t in nat)",
        "sum(r[t] - r[t + 1] for t in nat) <= r[0]",
    ),
    "integral_test": ("True", "sum(1 / k**3 for k in nat if k >= 1) <= 1.21"),
    "exponential_series": ("True", "sum(a**k / factorial(k) for k in nat if k >= 2) == exp(a) - 1 - a"),
    "corner": ("0 <= a <= 1", "integral(abs(x - a) for x in interval(0, 1)) == (a**2 + (1 - a)**2) / 2"),
    "swapped_ends": ("0 < b < a", "integral(1 / x for x in interval(a, b)) == ln(b / a)"),
    "triangle": (
        "a <= b and continuous(f)",
        "abs(integral(f(x) for x in interval(a, b))) <= integral(abs(f(x)) for x in interval(a, b))",
    ),
    "gradient": ("a > 0", "grad(lambda x: x * ln(x), a) == 1 + ln(a)"),
    "binomial_theorem": ("True", "sum(binomial(n, k) for k in range(n + 1)) == 2**n"),
    "constants": ("True", "3.14159 < pi < 3.1416 and ln(2 * pi) < 1.838"),
}


def theorem(name, hypothesis, claim):
    return f"theorem {name}:{DECLARED}    assume {hypothesis}\n    show {claim}\n"


@pytest.fixture
def brief_search(monkeypatch):
    """A search that fails would take seconds."""
    found = search._found
    monkeypatch.setattr(
        search, "_found", lambda session, attempt, _, folded: found(session, attempt, 1500, folded)
    )


@pytest.fixture(scope="module")
def report():
    return regretproof.check("\n".join(theorem(name, *step) for name, step in STEPS.items()), jobs=1)


@pytest.mark.parametrize("name", STEPS)
def test_a_step_is_proved_with_no_hints(report, name):
    assert report[name].ok


@pytest.mark.parametrize(
    ("hypothesis", "claim"),
    [
        ("True", "converges(1 / (k + 1) for k in nat)"),
        ("True", "converges(1 / (k * ln(k)) for k in nat if k >= 2)"),
        ("-1 <= gamma < 1", "converges(gamma**k for k in nat)"),
        ("0 <= gamma <= 1", "converges(gamma**k for k in nat)"),
        ("a >= 1", "integrable_from(lambda x: x**-a, 1)"),
        ("all(abs(r[k]) <= 1 for k in nat)", "converges(r[k] / (k + 1) for k in nat)"),
        ("True", "integrable(f, 0, 1)"),
    ],
)
def test_what_may_have_no_value_is_not_proved_to_have_one(hypothesis, claim, brief_search):
    (entry,) = load([theorem("divergent", hypothesis, claim)])
    certificate = Attempt(Proofs(Cache()), entry, lambda line: False).run()
    assert not certificate.proves(entry.scope.conclusion.term)


def test_no_random_series_is_both_proved_to_converge_and_found_to_diverge(report, brief_search):
    """`report` leaves the proofs of the lemmas in the cache, since so brief a search cannot find them."""
    random, proofs, seen = Random(1), Proofs(Cache.opened(True)), set()
    parts = ["(k + 1)", "(k + 2)**2", "sqrt(k + 1)", "ln(k + 2)", "2**k", "exp(sqrt(k))", "(k**2 + 1)", "3"]
    for _ in range(12):
        top, first, second = random.choices(parts, k=3)
        (entry,) = load([f"theorem t:\n    show converges({top} / ({first} * {second}) for k in nat)\n"])
        claim = entry.scope.conclusion.term
        is_proved = Attempt(proofs, entry, lambda line: False).run().proves(claim)
        seen.add((is_proved, Evaluator(entry.scope, {}, work=50_000).truth(claim)))
    assert (True, False) not in seen and {(True, True), (False, False)} <= seen


def test_a_divergent_series_is_not_even_equal_to_itself():
    (result,) = regretproof.check("theorem t:\n    show sum(2**k for k in nat) == sum(2**k for k in nat)\n")
    assert result.verdict == "undefined"
