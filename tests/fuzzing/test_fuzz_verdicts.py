"""A pass is earned, and an accusation is right, whatever the shape of the theorem."""

import math
from pathlib import Path

import numpy as np
import pytest
from fuzzing.known_learners import Bayes, BayesLogSumExp, Underflow
from hypothesis import given, settings
from hypothesis import strategies as st
from regretproof.errors import InputError
from regretproof.fuzzing import Bound, Domain, Stream, assert_bound, fuzz, replay

HEAD = "fix T, M, k: nat\nfix advice: nat, nat -> real\nfix label: nat -> int\nfix prediction: nat -> real\n"
LETS = """
let p(t: nat) = prediction[t] if label[t] == 1 else 1 - prediction[t]
let a(t: nat) = advice[t, k] if label[t] == 1 else 1 - advice[t, k]
let loss = -sum(ln(p(t)) for t in range(T))
let best = -sum(ln(a(t)) for t in range(T))
"""
REGRET = "show loss <= best + ln(M)"
STEADY = Stream.of([(100, [0.9, 0.1], 1)])
COMEBACK = Stream.of([(400, [0.9, 0.1], 1), (800, [0.1, 0.9], 1), (2, [0, 1], 1)])


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def theorem(body, head=f"{HEAD}assume k < M{LETS}"):
    Path("t.thm").write_text("theorem t:\n" + "".join(f"    {line}\n" for line in (head + body).split("\n")))
    return "t.thm"


def answering(answer):
    """A learner whose answer is this function of the Bayes mixture's and of the round."""

    class Learner(Bayes):
        def predict(self, advice):
            return answer(super().predict(advice), self.t)

    return Learner


Coin = answering(lambda p, t: 0.5)


@pytest.mark.parametrize("learner", [Coin, answering(lambda p, t: np.float32(0.5))])
@pytest.mark.parametrize(
    "hypothesis", ["0.1 <= advice[t, k] <= 0.9", "1 - advice[t, k] >= 0.1", "advice[t, 1] * 3 == 0.3"]
)
def test_a_typed_decimal_is_that_decimal(hypothesis, learner):
    result = replay(learner, theorem(f"assume all({hypothesis} for t in range(T))\n{REGRET}"), STEADY)
    assert (result.verdict, result.crossing.round) == ("violated", 2)


def test_a_crossing_that_is_dismissed_hides_no_other():
    # In floats the first expert seems to meet the hypothesis, and so does the second up to round 9.
    hypothesis = "assume k == 1 and T > 9 or advice[0, k] * (1 + 1e-14) <= advice[0, k]\n"
    crossing = replay(Coin, theorem(hypothesis + REGRET), Stream.of([(99, [0.9, 0.8], 1)])).crossing
    assert (crossing.round, crossing.values["k"]) == (10, 1)


def test_crossings_that_are_all_dismissed_leave_no_doubt():
    hypothesis = "assume k == 1 or all(advice[t, k] * (1 + 1e-14) <= advice[t, k] for t in range(T))\n"
    result = replay(Coin, theorem(hypothesis + REGRET), Stream.of([(5000, [0.9, 0.1], 1)]))
    assert (result.verdict, result.undecided) == ("not-found", 0)


@pytest.mark.parametrize(
    "claim",
    [
        "-ln(prod(p(t) for t in range(T))) <= -ln(prod(a(t) for t in range(T))) + ln(M)",
        "prod(p(t) for t in range(T)) - prod(a(t) for t in range(T)) / M >= 0",
        "exp(loss) - M * exp(best) <= 0",
        "1e-30 * loss <= 1e-30 * (best + ln(M))",
        "1e9 * loss <= 1e9 * (best + ln(M))",
        "(loss - best) / T <= ln(M) / T",
        "sum(ln(a(t) / p(t)) / T for t in range(T)) <= ln(M) / T",
    ],
)
def test_the_verdict_does_not_depend_on_how_the_bound_is_written(claim):
    bound = theorem(f"show {claim}")
    assert replay(Underflow, bound, COMEBACK).crossing.round == 801
    assert replay(BayesLogSumExp, bound, COMEBACK).ok


def test_a_loss_that_floats_make_infinite_is_checked_exactly():
    claim = "show loss <= -sum(ln(1 - abs(label[t] - advice[t, k])) for t in range(T)) + ln(M)"
    stream = Stream.of([(1, [1e-20, 1e-20], 1)])
    assert replay(answering(lambda p, t: 1e-40), theorem(claim), stream).verdict == "violated"
    assert replay(Bayes, theorem(claim), stream).verdict != "violated"


@pytest.mark.parametrize("own_bound", [True, False])
@pytest.mark.parametrize(
    ("answer", "advice", "label"),
    [(0.0, 1e-16, 1), (0.0, 1e-310, 1), (1e-18, 1e-16, 1), (1.0, 1 - 1e-15, 0), (np.float32(0), 1e-30, 1)],
)
def test_a_loss_that_floats_could_have_avoided_is_not_excused(answer, advice, label, own_bound):
    bound = "log-loss" if own_bound else theorem(REGRET)
    stream = Stream.of([(1, [advice, advice], label)])
    assert replay(answering(lambda p, t: answer), bound, stream).verdict == "violated"


def test_a_large_allowance_excuses_no_infinite_loss():
    stream = Stream.of([(9000, [0.5, 0.5], 1), (1, [1, 0.5], 0)])
    assert (
        "infinite"
        in replay(answering(lambda p, t: 1 if t == 9000 else p), Bound("log-loss", slack=1), stream).reason
    )


@pytest.mark.parametrize("own_bound", [True, False])
def test_an_infinite_loss_that_floats_cannot_avoid_is_excused(own_bound):
    stream = Stream.of([(9, [1, 1e-9], 1), (1, [1, 0], 0), (90, [0.5, 1e-9], 1)])
    assert replay(Bayes, "log-loss" if own_bound else theorem(REGRET), stream).ok


def test_the_allowance_never_counts_against_the_learner_and_is_stated():
    head = "fix T: nat\nfix label, prediction: nat -> real\n"
    bound = theorem("show sum(1 for t in range(T) if label[t] > prediction[t]) >= T", head)
    assert replay(Coin, bound, Stream.of([(40, [0], math.nextafter(0.5, 1))])).ok
    single = replay(answering(lambda p, t: np.float32(p)), "log-loss", STEADY).allowance
    assert 0.01 < single.amount < 0.1 and "float32, since the learner answers" in single.reason


def test_a_strict_bound_is_broken_by_equality():
    bound = theorem("show sum(1 for t in range(T) if prediction[t] < 0.7) < 3")
    assert replay(Coin, bound, STEADY).crossing.round == 3


def test_a_hypothesis_that_names_the_prediction_is_kept():
    mixed = theorem(f"assume all(advice[t, k] < 0.6 and prediction[t] < 0.6 for t in range(T))\n{REGRET}")
    assert replay(Coin, mixed, STEADY).ok
    result = replay(answering(lambda p, t: 0.5 if t < 50 else 0.99), mixed, Stream.of([(99, [0.5, 0.5], 0)]))
    assert (result.verdict, result.rounds_played) == ("not-found", 50) and "learner breaks" in result.reason
    assert replay(answering(lambda p, t: math.nan), mixed, STEADY).verdict == "invalid"


def test_a_crossing_that_cannot_be_settled_is_inconclusive():
    bound = theorem(f"assume all(prediction[t] * 3 == 1 for t in range(T))\n{REGRET}")
    with pytest.raises(AssertionError, match=r"(?s)inconclusive.*only up to rounding"):
        assert_bound(answering(lambda p, t: 1 / 3), bound, stream=STEADY)


def test_a_crash_counts_if_the_bound_applies_later():
    learner = answering(lambda p, t: p if t < 3 else 1 / 0)
    result = replay(learner, theorem(f"assume T >= 50\n{REGRET}"), STEADY)
    assert (result.verdict, len(result.witness)) == ("crashed", 50)


@pytest.mark.parametrize("hypothesis", ["T <= 1", "T <= 4", "M > 5000"])
def test_hypotheses_that_hold_only_on_tiny_streams_are_inconclusive(hypothesis):
    bound = theorem(f"assume {hypothesis}\n{REGRET}")
    result = fuzz(Bayes, bound, examples=20, seed=0, domain=Domain((2, 3), 300))
    assert (result.verdict, result.ok) == ("inconclusive", False) and "--max-rounds" in result.reason
    assert replay(Bayes, bound, STEADY).verdict == "inconclusive"


def test_a_short_bound_passes_on_the_short_streams_that_were_asked_for():
    bound = theorem(f"assume T <= 4\n{REGRET}")
    assert fuzz(Bayes, bound, examples=20, seed=0, domain=Domain((2, 3), 4)).ok


@settings(max_examples=2)
@given(st.sampled_from([0, 0.5]))
def test_a_property_test_passes_over_a_stream_that_tests_nothing(advice):
    assert_bound(Bayes, "log-loss", stream=Stream.of([(1, [advice, advice], 1)]))


def test_a_prefix_has_its_own_separator():
    class Wrong:
        predict, update = lambda self, x: -1, lambda self, x, label: None

    stream = Stream.of([(2, [1], 1), (1, [1], -1)])
    assert replay(lambda n: Wrong(), "perceptron", stream).crossing.round == 2


@pytest.mark.parametrize(
    ("head", "claim", "choices"),
    [
        (
            "fix label, prediction: nat -> int",
            "label[T - 1] <= prediction[0]",
            "majority or --game perceptron",
        ),
        (
            "fix label, prediction: nat -> real",
            "ln(prediction[T - 1]) <= label[0]",
            "log-loss or --game squared",
        ),
        ("fix y, prediction: nat -> real", "prediction[T - 1] <= y[0]", "no game gives"),
    ],
)
def test_an_unclear_game_is_asked_for(head, claim, choices):
    with pytest.raises(InputError, match=choices):
        replay(Coin, theorem(f"show {claim}", f"fix T: nat\n{head}\n"), STEADY)


def test_a_search_keeps_to_the_range_that_the_hypotheses_name():
    bound = theorem(f"assume all(0.71 < advice[t, i] < 0.73 for t in range(T) for i in range(M))\n{REGRET}")
    assert fuzz(Coin, bound, examples=5, seed=0, witnesses=None).verdict == "violated"
