"""Proofs by epsilon and delta take a witness from one `any`, and give one to another."""

import regretproof

LIMITS_ADD = """
def near(f, eps, d) = all(abs(f(x)) <= eps for x in real if abs(x) < d)
def vanishes(f) = all(any(near(f, eps, d) for d in real if 0 < d) for eps in real if 0 < eps)

theorem limits_add:
    fix f, g: real -> real
    let h(x: real) = f(x) + g(x)
    assume vanishes(f) and vanishes(g)
    show all(any(near(h, eps, d) for d in real if 0 < d) for eps in real if 0 < eps):
        have any(near(f, eps / 2, d) for d in real if 0 < d)
        have any(near(g, eps / 2, d) for d in real if 0 < d)
        have all(any(near(h, eps, d) for d in real if 0 < d)
                 for a in real for b in real
                 if 0 < a and 0 < b and near(f, eps / 2, a) and near(g, eps / 2, b)):
            have near(h, eps, min(a, b))
"""


def test_limits_add():
    (theorem,) = regretproof.check(LIMITS_ADD)
    assert theorem.verdict == "proved"


def test_nothing_follows_from_a_witness_that_is_not_known_to_exist():
    (theorem,) = regretproof.check(
        """
theorem no_witness:
    fix y: real
    fix P: real -> bool
    assume all(y < 0 for d in real if P(d))
    show y < 0
"""
    )
    assert theorem.verdict != "proved"
