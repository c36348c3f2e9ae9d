"""What holds for every game: its reference keeps its bound, and its quick screen agrees with its theorem."""

import json
from pathlib import Path

import numpy as np
import pytest
from fuzzing import game_learners
from fuzzing.game_learners import FAULTY, REFERENCES
from fuzzing.known_learners import WM, Bayes
from fuzzing.other_learners import Hedge, Perceptron, Squared
from hypothesis import given, settings, target
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from regretproof import stated
from regretproof.errors import InputError
from regretproof.evaluation.evaluator import Evaluator
from regretproof.fuzzing import Bound, Domain, Game, Result, Stream, fuzz, replay
from regretproof.fuzzing.arena import LearnerArena
from regretproof.fuzzing.contract import Contract
from regretproof.fuzzing.crossings import Point
from regretproof.fuzzing.games import GAMES
from regretproof.fuzzing.strategies import adversaries, streams

LEARNERS = {
    "log-loss": Bayes,
    "weighted-majority": WM,
    "squared-loss": Squared,
    "hedge": Hedge,
    "perceptron": Perceptron,
    **REFERENCES,
}
PATHWISE = [name for name, game in GAMES.items() if not game.in_expectation]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def short(bound, rounds=24):
    return Domain((2, 4) if GAMES[bound].sizes[0] else None, rounds)


def play(game, learner, row, label):
    """One round in this process, with no engine."""
    row = [*map(int, row)] if game.rows.step else row
    answer = game.ask(learner, row)
    label = game.worst_label(row, answer) if np.isnan(label) else label
    game.tell(learner, row, label if game.labels and not game.labels.step else int(label))
    return answer, label


def slack(bound, stream, answers):
    """At the last round, by the theorem alone. None where it says nothing, or floats gave up on a label."""
    contract = Contract(Bound(bound), {})
    game, stream = contract.game, contract.game.frozen(stream)
    values = contract.values(game.record(stream) | game.comparator(stream)) | game.score(
        stream, np.array(answers, float)
    )
    rooms = []
    for k in range(stream.experts if "k" in game.recorded else 1):
        point = Point(contract.inequality, values | {"T": len(stream), "k": k}, as_decimals=False)
        if all(point.truth(part).name == "HOLDS" for part in contract.to_confirm):
            left, right = point.sides()
            rooms += [right - left] if left < np.inf else []
    return min(rooms, default=None)


@pytest.mark.parametrize("bound", PATHWISE)
def test_a_reference_keeps_its_bound_and_the_screen_finds_the_best_comparator(bound):
    @settings(max_examples=8)
    @given(
        streams(
            bound,
            Domain(short(bound).experts, 24, (0.01, 0.99) if "loss" in bound or "share" in bound else None),
        )
    )
    def check(stream):
        game = GAMES[bound]({})
        learner = game.start(LEARNERS[bound], stream)
        answers, labels = zip(*(play(game, learner, row, label) for row, label in stream), strict=True)
        room = slack(bound, Stream(stream.rows, stream.index, np.array(labels, float)), answers)
        target(-room, label="excess")
        curve = replay(LEARNERS[bound], bound, stream).curve
        assert room >= -1e-9 and curve.bound[-1] - curve.loss[-1] == pytest.approx(room, abs=1e-7)

    check()


@pytest.mark.parametrize("bound", ["weighted-majority", "kt", "ctw", "adagrad", "fixed-share"])
def test_a_reference_keeps_its_bound_against_moves_that_react_to_it(bound):
    game = GAMES[bound]({})
    size, values = min(game.sizes[1], 3), [0, 1] if game.rows.step else [0.125, 0.5, 0.875]

    class Match(RuleBasedStateMachine):
        @initialize()
        def start(self):
            self.learner = game.start(LEARNERS[bound], Stream.of([(1, [0] * size, 0)]))
            self.phases, self.answers = [], []

        @rule(
            row=st.lists(st.sampled_from(values), min_size=size, max_size=size),
            label=st.sampled_from([np.nan, 0]),
        )
        def move(self, row, label):
            answer, label = play(game, self.learner, row, label)
            self.phases.append((1, row, label))
            self.answers.append(answer)

        @invariant()
        def keeps_its_bound(self):
            assert not self.phases or slack(bound, Stream.of(self.phases), self.answers) >= -1e-9

    run_state_machine_as_test(Match, settings=settings(max_examples=2, stateful_step_count=8))


@pytest.mark.parametrize(
    ("bound", "name", "values"),
    [
        ("kt", "prediction", {"A": 2}),
        ("ctw", "prediction", {"depth": 2}),
        ("gradient-descent", "x", {"eta": 0.1}),
        ("adagrad", "x", {}),
        ("fixed-share", "prediction", {"alpha": 0.01}),
        ("exp3-pathwise", "prediction", {"gamma": 0.1}),
    ],
)
def test_a_reference_is_the_algorithm_that_its_theorem_defines(bound, name, values):
    game, rng = GAMES[bound]({}), np.random.default_rng(0)
    labels = rng.integers(2, size=9) if game.labels else np.zeros(9)
    stream = Stream(rng.random((9, min(2, game.sizes[1]))), np.arange(9), labels.astype(float))
    learner = game.start(REFERENCES[bound], stream)
    last = [play(game, learner, row, label)[0] for row, label in stream][-1]
    record = {
        key: getattr(value, "distinct", value) for key, value in game.record(stream).items() if key != "prior"
    }
    record = {
        key: value.tolist() if isinstance(value, np.ndarray) else value for key, value in record.items()
    }
    evaluator = Evaluator(stated.theorem(game.theorem).statement, {**record, **values})
    defined = evaluator.value(name, 8, 1) if np.ndim(last) else evaluator.value(name, 8)
    assert float(defined) == pytest.approx(last[1] if np.ndim(last) else last)


@pytest.mark.parametrize("bound", GAMES)
def test_every_adversary_plays_by_the_rules_and_accuses_no_reference(bound):
    assert len(adversaries(bound)) >= 2
    result = fuzz(LEARNERS[bound], bound, examples=50, seed=0, domain=short(bound, 60), witnesses=None)
    assert (result.verdict, result.undecided) == ("not-found", 0)


@pytest.mark.parametrize(
    "name", ["Laplace kt", "ShallowCTW ctw", "Momentum gradient-descent", "InitialAccumulator adagrad",
             "SharesTooLittle fixed-share", "HalfTheRate exp3-pathwise", "RewardsAsLosses exp3"],
)  # fmt: skip
def test_a_fault_is_found_shrunk_saved_and_replayed(name, monkeypatch):
    monkeypatch.setattr(LearnerArena, "shrinking_effort", 20_000)
    learner, bound = FAULTY[name]
    result = fuzz(learner, bound, examples=200, seed=0, domain=short(bound, 400))
    assert result.verdict == replay(learner, bound, result.witness_file).verdict == "violated"
    assert replay(REFERENCES[bound], bound, result.witness_file).ok
    assert Result.from_json(json.loads(json.dumps(result.to_json()))).to_json() == result.to_json()


@pytest.mark.parametrize(
    ("bound", "text"),
    [
        ("kt", "symbol\n0\n1\n1\n"),
        ("gradient-descent", "a,b\n1,-1\n0.5,0\n-1,1\n"),
        ("exp3", "a,b\n1,0\n0.5,0\n0,1\n"),
        ("exp3-pathwise", "a,b,label\n1,0,0\n0.5,0,1\n0,1,1\n"),
        ("ucb1", "a,b\n0.2,0.7\n0.2,0.7\n0.2,0.7\n"),
    ],
)
def test_a_table_is_replayed_and_a_value_outside_the_game_is_refused_with_the_range(bound, text):
    Path("run.csv").write_text(text)
    result = replay(REFERENCES[bound], bound, "run.csv")
    assert (result.verdict, result.rounds_played) == ("not-found", 3)
    Path("run.csv").write_text(text + text.split("\n")[1].replace(text.split("\n")[1].split(",")[0], "7", 1))
    with pytest.raises(InputError, match=r"run\.csv:5.*(0 or 1|from -?[01] to 1)"):
        replay(REFERENCES[bound], bound, "run.csv", label="symbol" if bound == "kt" else None)


class Unlucky(game_learners.Exp3):
    """Its regret is far above the bound in one run of ten, and 0 in the rest."""

    def __init__(self, n):
        self.runs = type(self).runs = getattr(type(self), "runs", -1) + 1

    def probabilities(self):
        return [0, 1] if self.runs % 10 else [1, 0]

    def update(self, arm, reward):
        pass


def test_one_run_above_a_bound_in_expectation_is_no_violation_and_a_mean_above_it_is():
    stream = Stream.of([(60, [0, 1], 0)])
    assert replay(Unlucky, "exp3", stream).ok
    result = replay(game_learners.RewardsAsLosses, "exp3", stream)
    assert (result.verdict, result.crossing.test.level) == (
        "violated",
        1e-9,
    ) and "sequential" in result.reason


def test_a_fixed_seed_is_no_evidence():
    class Planned:
        """Its "random" numbers are bad in the first 40 rounds, and in no others."""

        def __init__(self, n):
            self.t = 0

        def choose(self):
            return int(self.t >= 40)

        def update(self, arm, reward):
            self.t += 1

    stream = Stream.of([(40, [0, 1], 0)])
    assert replay(Planned, "exp3", stream).ok
    assert replay(type("Stuck", (Planned,), {"choose": lambda self: 0}), "exp3", stream).verdict == "violated"


@pytest.mark.parametrize("arm", [2, -1, 0.5, None, "0"])
def test_an_arm_that_does_not_exist_is_invalid(arm):
    learner = type("Learner", (game_learners.UCB1,), {"choose": lambda self: arm})
    assert replay(learner, "ucb1", Stream.of([(3, [0, 1], 0)])).verdict == "invalid"


def test_a_game_of_ones_own_needs_its_methods():
    Path("t.thm").write_text(
        "theorem t:\n    fix T: nat\n    fix prediction: nat -> real\n    show prediction[0] <= T\n"
    )
    for game, message in ((type("Idle", (Game,), {}), "needs the method ask"), (int, "not a subclass")):
        with pytest.raises(InputError, match=message):
            fuzz(Bayes, Bound("t.thm", game=game))


class Shares(Game):
    """The learner is a number, and pays that times the first share."""

    sizes = (1, 3)

    def moves(self, size):
        return st.permutations([0.2, 0.3, 0.5])

    def ask(self, learner, row):
        return learner

    def tell(self, learner, row, label):
        pass


def paying_at_most_3(game):
    Path("t.thm").write_text(
        "theorem t:\n    fix T: nat\n    fix prediction: nat -> real\n    fix move: nat, nat -> real\n"
        "    show sum(prediction[t] * move[t, 0] for t in range(T)) <= 3\n"
    )
    return Bound("t.thm", game=game)


def test_shrinking_keeps_to_the_moves_of_a_game():
    result = fuzz(lambda size: 1.0, paying_at_most_3(Shares), examples=20, seed=0, witnesses=None)
    assert result.verdict == "violated"
    assert all(sorted(row) == [0.2, 0.3, 0.5] for row, _ in result.witness)


def test_shrinking_plays_no_stream_that_the_game_refuses():
    class FreeAtFirst(Shares):
        def misfit(self, stream):
            return "the first round is free" if stream.rows[stream.index[0], 0] else None

    stream = Stream.of([(5, [0], 0), (20, [1], 0)])
    result = replay(lambda size: 1.0, paying_at_most_3(FreeAtFirst), stream, shrink=True)
    assert [row for row, _ in result.witness] == [[0], [1], [1], [1], [1]]


def test_a_table_of_one_column_holds_the_symbols():
    Path("s.csv").write_text("symbol\n0\n2\n")
    with pytest.raises(InputError, match=r"s\.csv:3.*0 or 1"):
        replay(REFERENCES["kt"], "kt", Path("s.csv"))


def test_experts_who_drop_out_one_by_one_expose_a_vote_that_counts_equals_once():
    class CountsEqualsOnce:
        def __init__(self, experts):
            self.mistakes = np.zeros(experts)

        def predict(self, advice):
            weights = 0.5 ** (self.mistakes - self.mistakes.min())
            return int(sum(w * (2 * vote - 1) for w, vote in set(zip(weights, advice, strict=True))) > 0)

        def update(self, advice, label):
            self.mistakes += np.array(advice) != label

    result = fuzz(
        CountsEqualsOnce,
        "weighted-majority",
        examples=150,
        seed=0,
        domain=Domain((33, 33), 60),
        witnesses=None,
    )
    assert result.verdict == "violated"
