"""The vectorised screen against the rigorous evaluator, one prefix and comparator at a time."""

import math

import numpy as np
import pytest
from regretproof.errors import InputError
from regretproof.evaluation import prefixes
from regretproof.evaluation.evaluator import Evaluator
from regretproof.evaluation.prefixes import Inequality, Rows
from regretproof.language.reader import read_files

ROUNDS, EXPERTS = 7, 3
HEAD = "fix T, M, k: nat\nfix a: nat, nat -> real\nfix p: nat -> real\nassume k < M\n"
BODIES = [
    "show sum(p[t]**2 for t in range(T)) <= sum(a[t, k] for t in range(T) if p[t] > 1/2) + ln(k + M)",
    "show sum(p[t] for t in range(T)) <= min(sum(a[t, i] for t in range(T)) for i in range(M)) + sqrt(T)",
    "show max(abs(p[t] - a[t, k]) for t in range(T)) <= sum(sum(p[s] for s in range(t)) for t in range(T))",
    "show sum(p[t] / (T - t) for t in range(T)) >= sum(a[t, k] for t in range(T // 2, T))",
    "show sum(sum(p[s] * a[t, k] for s in range(t, T)) for t in range(T)) < T % 3",
    "assume all(a[t, k] > 1/4 for t in range(T)) or any(p[t] > 0.9 for t in range(T))\n"
    "show p[T - 1] <= a[0, k]",
    "assume any(p[t] > 0.9 for t in range(T) if t > 1) and T < 1e400\nshow p[0] <= a[0, k]",
    "rec r(t: nat): real\n    r(0) = k\n    r(t + 1) = r(t) / 2 + p[t] - a[t, k]\nshow r(T) <= 1",
    "rec w(i: nat, t: nat): real\n    w(i, 0) = 1\n"
    "    w(i, t + 1) = w(i, t) * a[t, i] / sum(w(j, t) for j in range(M))\n"
    "show sum(w(k, t) * p[t] for t in range(T)) <= w(0, T)",
    "let n = sum(1 for t in range(T) if p[t] > 1/4)\n"
    "show 3**n / 2 <= M * prod(1 + a[t, k] for t in range(T))",
    "show sum(sigmoid(p[t] - a[t, k]) for t in range(T)) <= ln(cosh(1000 * T)) + sinh(p[0])",
    "assume sum(1 / 10 for i in range(10)) == 1\nshow exp(p[0] * T) <= 2**T * (k + 1)",
]


def inequality(tmp_path, body):
    path = tmp_path / "t.thm"
    path.write_text("theorem t:\n" + "".join(f"    {line}\n" for line in (HEAD + body).split("\n")))
    statement = read_files([path], {})[0].statement
    return Inequality(statement, [claim.term for claim in statement.hypotheses], "T", "k", frozenset())


@pytest.mark.parametrize("chunk", [2, 2**21])
@pytest.mark.parametrize("body", BODIES)
def test_sides_are_those_of_the_tightest_comparator(tmp_path, monkeypatch, body, chunk):
    monkeypatch.setattr(prefixes.arrays, "CHUNK_CELLS", chunk)
    rng, claim = np.random.default_rng(1), inequality(tmp_path, body)
    rows, index, p = rng.random((4, EXPERTS)), rng.integers(4, size=ROUNDS), rng.random(ROUNDS)
    sides = claim.sides(
        {"M": EXPERTS, "a": Rows(rows, index), "p": p}, claim.horizons(ROUNDS), np.arange(EXPERTS)
    )
    scale = math.log2 if claim.logarithmic else float
    for horizon in range(1, ROUNDS + 1):
        pairs = []
        for k in range(EXPERTS):
            values = {"T": horizon, "M": EXPERTS, "k": k, "a": rows[index].tolist(), "p": p.tolist()}
            evaluator = Evaluator(claim.statement, values)
            if evaluator.admissible():
                pairs.append([scale(float(evaluator.value(side))) for side in (claim.left, claim.right)])
        assert sides.applies[horizon - 1] == bool(pairs)
        if pairs:
            tightest = min(pairs, key=lambda pair: pair[1] - pair[0])
            assert [sides.left[horizon - 1], sides.right[horizon - 1]] == pytest.approx(tightest)


TINY = "let q = prod(p[t] * 1e-200 for t in range(T))\nlet r = prod(a[t, k] * 1e-200 for t in range(T))\n"


@pytest.mark.parametrize(
    "body",
    [
        "show -ln(q) <= -ln(r)",
        "show ln(sqrt(q) + 3 * r) <= log2(max(q, r) - min(q, r) / 2)",
        "assume r > 0 and q * 1e-900 < r\nshow abs(-q) / (q + r) <= ln(exp(5000 * T) + 1 / r) / 1e4",
        "show ln((-q)**2) <= ln(sum(prod(a[t, i]**900 for t in range(T)) for i in range(M)))",
        "rec w(t: nat): real\n    w(0) = 1\n    w(t + 1) = w(t) * p[t] * 1e200\nshow ln(w(T)) <= ceil(r)",
        "assume 1 - 0.9 >= 0.1 and 0.1 + 0.2 - 0.3 <= 0 and not 0.1 * 3 * p[0] > 0.3 * p[0]\nshow p[0] <= T",
    ],
)
def test_no_underflow_overflow_or_rounded_tie_misleads_the_screen(tmp_path, monkeypatch, body):
    test_sides_are_those_of_the_tightest_comparator(tmp_path, monkeypatch, TINY + body, 2**21)


@pytest.mark.parametrize(
    ("claim", "holds"), [("q - 2 * q >= 0", False), ("q + q >= q", True), ("q <= -q", False)]
)
def test_the_room_keeps_its_sign_however_small(tmp_path, claim, holds):
    claim = inequality(tmp_path, f"{TINY}show {claim}")
    room = claim.sides({"M": 1, "p": np.ones(9)}, claim.horizons(9), np.arange(1)).room
    assert (room > 0).all() if holds else (room < 0).all()


def test_exponential_sides_do_not_overflow(tmp_path):
    claim = inequality(tmp_path, "show 3**T <= M * 4**T")
    sides = claim.sides({"M": 2}, claim.horizons(5000), np.arange(2))
    assert (sides.left[-1], sides.right[-1]) == pytest.approx((5000 * math.log2(3), 10_001))


def test_a_summand_that_depends_on_the_horizon_is_sampled(tmp_path):
    claim = inequality(tmp_path, "show sum(p[t] / T for t in range(T)) <= 1")
    sides = claim.sides({"M": 1, "p": np.full(20_000, 0.25)}, claim.horizons(20_000), np.arange(1))
    assert len(sides.horizons) <= prefixes.SAMPLED_HORIZONS and sides.horizons[-1] == 20_000
    assert sides.left == pytest.approx(0.25)


def test_a_condition_that_only_looks_like_a_range_is_refused(tmp_path):
    claim = inequality(tmp_path, "assume all(n < 5 for n in int if 0 <= k and k < 3)\nshow T <= 1")
    with pytest.raises(InputError, match="over a range"):
        claim.sides({"M": 1}, claim.horizons(3), np.arange(1))


def test_a_quadratic_table_is_refused(tmp_path):
    claim = inequality(tmp_path, "show sum(sum(p[s] * p[t] for s in range(t)) for t in range(T)) <= 1")
    sides = claim.sides({"M": 1, "p": np.ones(300)}, claim.horizons(300), np.arange(1))
    assert sides.left[-1] == 300 * 299 / 2
    with pytest.raises(InputError, match="fewer rounds"):
        claim.sides({"M": 1, "p": np.ones(100_000)}, claim.horizons(100_000), np.arange(1))
