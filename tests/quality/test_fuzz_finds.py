"""Is the fault found, is the witness small, and is a correct learner left alone?"""

import pytest
from fuzzing import known_learners, other_learners
from regretproof.fuzzing import Domain, Stream, fuzz, replay, river
from regretproof.fuzzing.arena import LearnerArena
from regretproof.fuzzing.bundled import fuzz_inductor
from regretproof.inductors.automata import Network, all_predictors

# The most rounds that a witness may have.
SMALL = {
    "label_flipped": 2,
    "stale": 2,
    "float32": 40,  # it is shown only advice that float32 holds, so a weight needs some rounds to underflow
    "tempered_0.95": 2,
    "forget_0.999": 3,
    "wm_beta_0.9": 4,
}
SMALL |= {"last_ignored_gt8": 1, "window_512": 530, "wm_overflow": 1040}


@pytest.fixture
def unshrunk(monkeypatch):
    monkeypatch.setattr(LearnerArena, "shrinking_effort", 0)


def search(learner, bound=None, examples=400, **options):
    return fuzz(learner, bound or learner.family, examples=examples, seed=0, witnesses=None, **options)


@pytest.mark.parametrize("name", known_learners.FAULTY)
def test_a_known_fault_is_found_and_an_independent_checker_agrees(name, monkeypatch):
    monkeypatch.setattr(LearnerArena, "shrinking_effort", 100_000 * (name in SMALL))
    learner = known_learners.FAULTY[name]
    result = search(learner)
    assert result.verdict in ("violated", "crashed")
    assert known_learners.check(learner, result.witness.experts, result.witness)[0]
    assert len(result.witness) <= SMALL.get(name, 20_000)


@pytest.mark.parametrize(
    "name",
    ["CapsEachLoss", "Halving", "SquaredSlow", "HedgeGreedy", "HedgeSlow", "PerceptronStartsAtOne"],
)
def test_faults_in_every_game_are_found(name, unshrunk):
    assert search(other_learners.FAULTY[name]).verdict == "violated"


@pytest.mark.parametrize("name", [*known_learners.CORRECT, *other_learners.CORRECT])
def test_a_correct_learner_is_not_accused(name):
    learner = {**known_learners.CORRECT, **other_learners.CORRECT}[name]
    domain = Domain(experts=(1, 9), max_rounds=20 if "fraction" in name else 150)
    result = search(learner, examples=80, domain=domain)
    assert (result.verdict, result.undecided) == ("not-found", 0) and result.least_slack >= 0


def test_rounding_that_grows_with_the_loss_is_allowed():
    stream = Stream.of([(20_000, [1e-300, 3e-300], 1), (20_000, [3e-300, 1e-300], 1), (3, [1, 0], 1)])
    assert replay(known_learners.BayesLogSumExp, "log-loss", stream).ok


@pytest.mark.parametrize(
    ("learner", "bound", "verdict"),
    [
        (river.EWA, "squared-loss", "violated"),
        (river.Exp3, "exp3", "crashed"),
        (river.EWALearnPredict, "squared-loss", "violated"),
        (river.EWANormalised, "squared-loss", "violated"),
        (river.PassiveAggressive, "perceptron", "violated"),
    ],
)
def test_rivers_faults_are_found(learner, bound, verdict, unshrunk):
    assert search(learner, bound, domain=Domain(experts=(2, 2), max_rounds=20_000)).verdict == verdict


def test_rivers_perceptron_passes():
    assert search(river.Perceptron, "perceptron", 100, domain=Domain(max_rounds=200)).ok


def test_definition_7_breaks_the_mistake_bound():
    result = fuzz_inductor("definition-7-network", seed=0)
    word, network, mistakes = [label for _, label in result.witness], Network(2), 0
    for symbol in word:
        mistakes += network.predict() != symbol
        network.update(None, symbol)
    best = min(sum(predictor.errors(word)) for predictor in all_predictors(2))
    assert result.ok and len(word) <= 39 and 4**mistakes > 3**mistakes * 128 * 2**best
