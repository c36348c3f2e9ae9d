from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings, target
from regretproof.fuzzing.bundled import fuzz_inductor, streams_of
from regretproof.fuzzing.games.inductors import INDUCTORS, engines, pac_bayes
from regretproof.inductors.network.balls import Enclosure
from regretproof.inductors.network.posterior import RigorousInductor
from regretproof.inductors.programs import BoundedSolomonoff
from regretproof.inductors.programs.network_interpreter import NetworkInterpreter
from regretproof.inductors.reference import automata
from regretproof.inductors.reference.majority import WeightedMajority
from regretproof.inductors.reference.mixture import BayesMixture
from regretproof.inductors.reference.network import GridInductor, PolynomialInductor


@pytest.mark.parametrize("name", [name for name in INDUCTORS if INDUCTORS[name].expected == "not-found"])
def test_each_inductor_keeps_its_statement(name):
    result = fuzz_inductor(name, seed=0, examples=max(2, INDUCTORS[name].examples // 6))
    assert result.verdict == "not-found" and result.rounds_played and result.undecided < result.streams
    assert all(
        loss <= bound + 1e-9 for loss, bound in zip(result.curve.loss, result.curve.bound, strict=True)
    )


@pytest.mark.parametrize(
    "name", ["bayes-mixture", "weighted-majority", "bounded-solomonoff", "network-grid", "automata-classes"]
)
def test_each_reference_keeps_its_bound_in_plain_hypothesis(name):
    game = INDUCTORS[name]()

    @settings(max_examples=4)
    @given(streams_of(game))
    def check(stream):
        outcome = game.outcome(stream)
        target(-min(outcome.slack, 1e9), label="excess")
        assert not outcome.failed and not outcome.unsettled

    check()


def forgets(update):
    return lambda self, x, label: None


def learns_twice(update):
    return lambda self, x, label: (update(self, x, label), update(self, x, label))


def unnormalised(predict):
    return lambda self, x: [p * Fraction(1001, 1000) for p in predict(self, x)]


def without_divergence(certify):
    return lambda *arguments: replace(certify(*arguments), divergence=0.0)


def too_simple(complexity):
    return lambda *arguments, **options: Enclosure(0.0, 0.0)


@pytest.mark.parametrize(
    ("name", "owner", "method", "plant"),
    [
        ("bayes-mixture", BayesMixture, "update", learns_twice),
        ("bayes-mixture", BayesMixture, "predict", unnormalised),
        ("bounded-solomonoff", BoundedSolomonoff, "update", forgets),
        (
            "bounded-solomonoff",
            BoundedSolomonoff,
            "advice",
            lambda advice: lambda self, x: advice(self, x)[::-1],
        ),
        ("bounded-solomonoff-realisable", BoundedSolomonoff, "update", learns_twice),
        ("bounded-solomonoff-misspecified", BoundedSolomonoff, "update", forgets),
        ("network-grid", GridInductor, "update", learns_twice),
        ("network-grid", GridInductor, "complexity", too_simple),
        ("network-grid-in-expectation", GridInductor, "update", forgets),
        ("network-grid-one-sided", GridInductor, "update", forgets),
        ("network-grid-realisable", GridInductor, "update", learns_twice),
        ("network-grid-realisable", GridInductor, "complexity", too_simple),
        ("network-polynomial", PolynomialInductor, "update", learns_twice),
        ("network-polynomial", PolynomialInductor, "complexity", too_simple),
        ("network-continuous", RigorousInductor, "update", learns_twice),
        ("weighted-majority", WeightedMajority, "update", learns_twice),
        ("weighted-majority", WeightedMajority, "predict", lambda predict: lambda self, advice: advice[0]),
        ("automata-brute-force", WeightedMajority, "update", forgets),
        ("network-pac-bayes", pac_bayes, "certify_loss", without_divergence),
        ("interpreted-network", BoundedSolomonoff, "update", forgets),
        (
            "interpreted-network",
            NetworkInterpreter,
            "run",
            lambda run: lambda self, _, x: run(self, "0000", x),
        ),
        ("automata-engine", engines, "vote", lambda vote: lambda word, k, r, a: vote(word, k - 1, r, a)),
        ("automata-engine", engines, "pool_size", lambda size: lambda states, alphabet: 1),
        ("programs-engine", engines, "induce", lambda run: lambda rows, bits, m, **_: run(rows, bits - 3, m)),
        (
            "automata-classes",
            automata.PredictionClass,
            "update",
            lambda update: lambda self, y, r: update(self, y, r + 1),
        ),
    ],
)
def test_a_planted_bug_is_caught(monkeypatch, name, owner, method, plant):
    monkeypatch.setattr(owner, method, plant(getattr(owner, method)))
    monkeypatch.setattr(INDUCTORS[name], "shrinking_effort", 0)
    result = fuzz_inductor(name, seed=0)
    assert result.verdict in ("violated", "invalid") and (result.reason or result.crossing)


def test_a_ball_too_wide_to_tell_is_no_violation(monkeypatch):
    monkeypatch.setattr(PolynomialInductor, "complexity", lambda *_, **__: Enclosure(-100.0, 50.0))
    result = fuzz_inductor("network-polynomial", seed=0, examples=3)
    assert (result.verdict, result.undecided, result.least_slack) == ("inconclusive", 3, None)
