import json
import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from regretproof.errors import InputError
from regretproof.inductors.automata import (
    ClassMajority,
    OnlineMajority,
    all_predictors,
    schedule,
    ties,
    vote,
    voting,
)

CASES = json.loads(Path(__file__).with_name("cases.json").read_text())
REWARDS = st.sampled_from([2, 10, Fraction(3, 2), 10**15, 1 + Fraction(1, 10**20)])


@st.composite
def jobs(draw):
    states, alphabet = draw(st.sampled_from([(1, 1), (1, 2), (1, 4), (2, 2), (2, 2), (2, 3)]))
    word = draw(st.lists(st.integers(0, alphabet - 1), min_size=1, max_size=7))
    return word * draw(st.integers(1, 3)), states, draw(REWARDS), alphabet


def noise(length, alphabet=2, seed=0):
    return np.random.default_rng(seed).integers(alphabet, size=length)


def replay(voter, symbols):
    """The voter's exact shares and prediction before each symbol."""
    shares, predictions = [], []
    for symbol in symbols:
        shares.append(voter.shares())
        predictions.append(voter.predict())
        voter.update(None, int(symbol))
    return shares, predictions


def assert_agrees(outcome, shares, predictions):
    assert abs(outcome.shares - np.array(shares, float)).max() <= outcome.error < 1e-9
    assert outcome.predictions.tolist() == predictions


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['states']}-{case['input'][:12]}")
def test_the_recorded_cases(case):
    symbols = [int(symbol) for symbol in case["input"]]
    outcome = vote(symbols, case["states"], Fraction(case["reward"]), case["alphabet"])
    expected = np.array([[float(Fraction(share)) for share in row] for row in case["vote_shares"]])
    assert abs(outcome.shares - expected).max() < 1e-9
    assert outcome.best_mistakes == sum(outcome.best.errors(symbols)) == case["best_mistakes"]


@settings(max_examples=40)
@given(jobs())
def test_the_engines_agree_with_the_reference(tier, job):
    symbols, states, reward, alphabet = job
    reference, online = ClassMajority(states, reward, alphabet), OnlineMajority(states, reward, alphabet)
    shares, predictions = replay(reference, symbols)
    outcome = vote(*job)
    assert_agrees(outcome, shares, predictions)
    assert outcome.mistakes == sum(map(int.__ne__, predictions, symbols))
    assert replay(online, symbols) == (shares, predictions)
    assert online.votes() == reference.votes()
    assert online.float_shares() == pytest.approx(reference.shares(), abs=1e-12)
    fewest = min(sum(predictor.errors(symbols)) for predictor in all_predictors(states, alphabet))
    assert outcome.best_mistakes == online.best()[1] == sum(online.best()[0].errors(symbols)) == fewest


def test_three_states_agree_with_the_reference(tier):
    symbols = [0, 0, 0, 1, 1, 1, 0, 1]
    assert_agrees(vote(symbols, 3, Fraction(5, 3)), *replay(ClassMajority(3, Fraction(5, 3)), symbols))


@pytest.mark.parametrize(
    ("word", "reward"), [([0, 0, 1, 1], 2), ([1, 1, 0, 0], Fraction(3, 2)), ([1, 0, 0], 10**15)]
)
def test_margins_far_below_rounding_are_decided_exactly(tier, word, reward):
    symbols = word * 70
    assert_agrees(vote(symbols, 2, reward), *replay(ClassMajority(2, reward), symbols))


@pytest.mark.parametrize(("states", "alphabet", "length"), [(5, 2, 22), (3, 3, 25), (3, 9, 10), (30, 2, 9)])
def test_ties_are_settled_across_blocks(monkeypatch, states, alphabet, length):
    """With a reward this near 1 floating point decides nothing, and the exact walk is split many times."""
    monkeypatch.setattr(ties, "BLOCK_WORDS", 4096)
    symbols, reward = noise(length, alphabet), 1 + Fraction(1, 10**14)
    expected = replay(OnlineMajority(states, reward, alphabet), symbols)
    assert_agrees(vote(symbols, states, reward, alphabet), *expected)


@pytest.mark.parametrize(("states", "alphabet", "reward", "length"), [(4, 2, 2, 40_000), (3, 3, 1000, 3000)])
def test_blocks_and_threads_agree_with_one_block(states, alphabet, reward, length):
    symbols, online = noise(length, alphabet), OnlineMajority(states, reward, alphabet)
    outcome = vote(symbols, states, reward, alphabet)
    for t, symbol in enumerate(symbols[:3000].tolist()):
        if t % 97 == 0:
            assert outcome.shares[t] == pytest.approx(online.float_shares(), abs=1e-10)
        online.update(None, symbol)
    assert sum(outcome.best.errors(symbols.tolist())) == outcome.best_mistakes


def test_a_million_symbols_lose_no_accuracy():
    """The oracle runs each labelled transition table over the input and weighs it from integer counts."""
    symbols = np.append(noise(1000), np.zeros(998_000, int))
    symbols = np.append(symbols, noise(1000, seed=1))
    outcome = vote(symbols, 3, Fraction(1_000_001, 1_000_000))
    tables = np.indices((3,) * 6).reshape(3, 2, -1)
    each, state, counts = np.arange(3**6), np.zeros(3**6, int), np.zeros((3, 2, 3**6), int)
    # Within the zeros every table settles into a cycle whose length divides 6.
    for symbol, times in [
        *((s, 1) for s in symbols[:1008]),
        *[(0, 166_332)] * 6,
        *((s, 1) for s in symbols[-1000:-1]),
    ]:
        counts[state, symbol, each] += times
        state = tables[state, symbol, each]
    assert counts.sum() == 3**6 * 999_999
    weights = np.exp(counts * np.log1p(1e-6))
    totals = weights.sum(axis=1)
    expected = (totals.prod(axis=0) * weights[state, 0, each] / totals[state, each]).sum() / totals.prod(
        axis=0
    ).sum()
    assert outcome.shares[-1, 0] == pytest.approx(expected, abs=1e-12)


def test_a_million_equal_symbols_do_not_overflow():
    outcome = vote(np.ones(10**6, int), 3)
    assert (outcome.mistakes, outcome.best_mistakes) == (1, 0)
    assert outcome.shares[-1].tolist() == [0, 1]


def test_the_online_form_keeps_the_bound_against_an_adversary():
    online, symbols = OnlineMajority(3), []
    for _ in range(600):
        symbols.append(1 - online.predict())
        online.update(None, symbols[-1])
    assert vote(symbols, 3).mistakes == 600
    assert Fraction(4, 3) ** 600 <= 17_496 * 2 ** online.best()[1]


@pytest.mark.parametrize(
    ("states", "length", "flips", "reward"), [(7, 90, 0, 2), (5, 900, 0.02, 2), (5, 200, 0.03, 1000)]
)
def test_pruning_keeps_within_its_certified_error(states, length, flips, reward):
    chance = random.Random(1)
    symbols = [(t % 3 == 2) ^ (chance.random() < flips) for t in range(length)]
    whole, pruned = vote(symbols, states, reward), vote(symbols, states, reward, tolerance=0.01)
    assert pruned.pruned
    assert not whole.pruned
    assert 0 < abs(whole.shares - pruned.shares).max() <= pruned.error <= 0.01
    assert set(np.flatnonzero(whole.predictions != pruned.predictions)) <= set(pruned.undecided)


@pytest.mark.parametrize("log_floor", [-1.0, -9.0, -14.0])
def test_a_floor_that_is_too_high_is_lowered(monkeypatch, log_floor):
    monkeypatch.setattr(voting, "_choose_floor", lambda *arguments: log_floor)
    whole, pruned = vote([0, 0, 1] * 20, 4), vote([0, 0, 1] * 20, 4, tolerance=0.001)
    assert abs(whole.shares - pruned.shares).max() <= pruned.error <= 0.001


def test_a_long_job_is_refused_unless_forced(monkeypatch):
    with pytest.raises(InputError, match=r"would take about .* years"):
        vote(noise(100), 13)
    monkeypatch.setattr(schedule, "MAX_SECONDS", 0)
    with pytest.raises(InputError, match="--force"):
        vote(noise(30), 5)
    assert vote(noise(30), 5, force=True).shares.shape == (30, 2)


def test_too_many_exact_rounds_are_refused(monkeypatch):
    monkeypatch.setattr(schedule, "MAX_SECONDS", 1)
    with pytest.raises(InputError, match="exact arithmetic"):
        vote(noise(60), 6, 1 + Fraction(1, 10**20))


def test_an_update_past_the_memory_limit_changes_nothing(monkeypatch):
    online = OnlineMajority(3)
    online.update(None, 0)
    before = online.votes()
    monkeypatch.setattr(schedule, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="memory"):
        online.update(None, 1)
    assert online.votes() == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([], 2), "no symbols"),
        (([0, 2], 2), "from 0 to 1"),
        (([-1], 2), "from 0 to 1"),
        (("0110", 2), "whole numbers"),
        (([0.5], 2), "whole numbers"),
        (([0], 0), "states must be a whole number of at least 1"),
        (([0], 2.5), "whole number"),
        (([0], 2, float("nan")), "greater than 1"),
        (([0], 64), "limit of 63"),
        (([0], 60, 2, 60), "limit is 1,024"),
        (([0], 2, 1), "greater than 1"),
        (([0], 2, 10**16), "at most"),
        (([0], 2, 2, 257), "limit of 256"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        vote(*arguments)
