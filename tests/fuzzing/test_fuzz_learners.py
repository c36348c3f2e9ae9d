import functools
import json
import math
import os
import signal
import time
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from fuzzing.known_learners import WM, Bayes, Clipped, Stale, Tempered, WMWrongBeta
from fuzzing.other_learners import BayesNumpy, BayesSingle, Hedge, Squared
from hypothesis import given, settings
from regretproof import stated
from regretproof.errors import InputError
from regretproof.fuzzing import Bound, Domain, Result, Stream, assert_bound, describe, fuzz, replay
from regretproof.fuzzing.recorded import read_csv
from regretproof.fuzzing.report import pasted_test
from regretproof.fuzzing.search import Budget, Search
from regretproof.fuzzing.strategies import streams
from regretproof.inductors.reference.majority import WeightedMajority

SHORT = Domain(max_rounds=200, experts=(2, 9))


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def search(learner, bound, examples=30, domain=SHORT, **options):
    return fuzz(
        learner, bound, **{"examples": examples, "seed": 0, "domain": domain, "witnesses": None, **options}
    )


def misbehaving(action, base=Bayes):
    """Does this in its third prediction."""

    class Learner(base):
        def predict(self, advice):
            return action() if self.t == 2 else super().predict(advice)

    return Learner


@pytest.mark.parametrize("output", [math.nan, math.inf, 1.001, -0.001, None, "0.5", [0.5, 0.5], 1j])
def test_an_output_that_is_no_probability_is_invalid(output):
    result = replay(misbehaving(lambda: output), "log-loss", Stream.of([(9, [0.5, 0.5], 1)]))
    assert (result.verdict, len(result.witness)) == ("invalid", 3)


@pytest.mark.parametrize("stakes", [[0.6, 0.6], [1.5, -0.5], [1.0], 0.5, [math.nan, 1]])
def test_stakes_must_be_a_distribution(stakes):
    learner = type("Learner", (Hedge,), {"predict": lambda self: stakes})
    assert replay(learner, "hedge", Stream.of([(3, [0, 1], 0)])).verdict == "invalid"


@pytest.mark.parametrize(
    ("action", "reason"),
    [(lambda: 1 / 0, "ZeroDivisionError"), (lambda: os._exit(7), "status 7"), (exit, "SystemExit")],
)
def test_a_crash_comes_with_its_stream(action, reason):
    result = search(misbehaving(action), "log-loss")
    assert (result.verdict, len(result.witness), result.witness.experts) == ("crashed", 3, 2)
    assert reason in result.reason


@pytest.mark.parametrize(
    "wrap", [lambda p: np.array([p]), lambda p: np.array([[p]]), lambda p: [p], Fraction]
)
def test_one_number_may_come_in_an_array(wrap):
    assert replay(misbehaving(lambda: wrap(0.5)), "log-loss", Stream.of([(9, [0.5, 0.5], 1)])).ok


def test_a_learner_for_another_game_is_a_wrong_call():
    with pytest.raises(InputError, match=r"predict\(advice\) in the log-loss game"):
        search(Hedge, "log-loss")


def test_a_failure_that_does_not_recur_says_so():
    class Shared(Bayes):
        pools = {}  # noqa: RUF012

        def __init__(self, n):
            self.__dict__ = self.pools.setdefault(n, vars(Bayes(n)))

    assert "did not recur" in search(Shared, "log-loss").reason
    assert search(Stale, "log-loss").reason == ""


def test_a_pause_of_the_whole_run_is_no_hang():
    def pause():
        os.kill(fuzzer, signal.SIGSTOP)
        time.sleep(1.3)
        os.kill(fuzzer, signal.SIGCONT)
        time.sleep(0.05)
        return 0.5

    if not (child := os.fork()):
        fuzzer, kept = os.getpid(), False
        try:
            kept = replay(misbehaving(pause), "log-loss", Stream.of([(4, [0.5, 0.5], 1)]), patience=1).ok
        finally:
            os._exit(not kept)
    assert os.waitpid(child, 0)[1] == 0


def test_a_hang_is_a_crash():
    result = search(misbehaving(lambda: time.sleep(600)), "log-loss", patience=1)
    assert (result.verdict, len(result.witness)) == ("crashed", 3) and "hangs" in result.reason


def test_a_slow_learner_is_stopped_within_a_stream():
    class Slow(Bayes):
        def update(self, advice, label):
            time.sleep(0.3)
            super().update(advice, label)

    result = search(Slow, "log-loss", examples=None, seconds=0.2)
    assert result.verdict == "inconclusive" and "--seconds" in result.reason and result.rounds_played < 9


def test_a_slow_start_is_no_hang_and_does_not_spend_the_search():
    start = functools.cache(lambda: time.sleep(0.9))
    result = search(lambda n: start() or Bayes(n), "log-loss", examples=None, seconds=0.6, patience=0.5)
    assert result.ok and result.streams > 1


def test_nothing_is_asked_after_every_expert_is_ruled_out():
    result = replay(misbehaving(lambda: 1 / 0), "log-loss", Stream.of([(1, [0, 1], 1), (5, [1, 0], 1)]))
    assert (result.verdict, result.rounds_played) == ("not-found", 1)


def test_a_violation_in_the_middle_of_a_stream_is_seen():
    class Cautious(Bayes):
        def predict(self, advice):
            return 0.5

    result = replay(Cautious, "log-loss", Stream.of([(2, [1, 1], 1), (50, [0.01, 0.01], 1)]))
    assert (result.crossing.round, result.crossing.left, result.crossing.right) == (2, pytest.approx(2), 1)


@pytest.mark.parametrize("experts", [3, 7, 10, 49, 1000])
def test_the_bound_applies_to_pools_whose_prior_does_not_sum_to_one_in_floats(experts):
    stream = Stream.of([(2, [0] * (experts - 1) + [1], 1)])
    assert replay(Stale, "log-loss", stream).crossing.values["k"] == experts - 1


def test_the_learner_may_change_its_advice():
    class Greedy(Bayes):
        def predict(self, advice):
            prediction = super().predict(advice)
            advice.clear()
            return prediction

    assert search(Greedy, "log-loss").ok


def test_a_prior_is_the_one_given():
    skewed = Bound("log-loss", {"prior": [7, 1, 0]})
    with np.errstate(divide="ignore"):
        assert search(lambda n: BayesNumpy(n, [7 / 8, 1 / 8, 0]), skewed).ok
    assert search(Bayes, skewed).verdict == "violated"


def test_any_prior_is_handed_to_the_factory():
    bound = Bound("log-loss", {"prior": "any"})
    assert search(BayesNumpy, bound).ok
    result = search(lambda n, prior: BayesNumpy(n), bound)
    assert result.verdict == "violated" and sum(result.witness.setup["prior"]) == pytest.approx(1)


def test_weighted_majority_takes_any_reward_and_alphabet():
    bound = Bound("weighted-majority", {"lam": "10/9", "A": 5})
    assert search(lambda n: WeightedMajority(n, Fraction(10, 9), 5), bound).ok
    assert search(WMWrongBeta, bound).ok

    class Binary(WM):
        def predict(self, advice):
            return super().predict(advice) % 2

    assert search(Binary, bound).verdict == "violated"


def test_a_mistake_bound_met_with_equality_is_kept():
    class Wrong(WM):
        def predict(self, advice):
            return 0

    # With lam = 3 and two experts, 1.5**1 <= 2 < 1.5**2.
    result = replay(Wrong, Bound("weighted-majority", {"lam": 3}), Stream.of([(5, [0, 1], 1)]))
    assert result.crossing.round == 2
    axes = Stream.of([(1, [1, 0], 1), (1, [0, 1], 1)])
    assert replay(type("Learner", (Wrong,), {"update": lambda *_: None}), "perceptron", axes).ok


def test_precision_and_slack_are_declared():
    assert search(BayesSingle, Bound("log-loss", precision="float32"), 60).ok
    assert search(Tempered, Bound("log-loss", precision="float32")).verdict == "violated"
    assert search(Clipped, Bound("log-loss", slack=2e-7)).ok


def test_float32_is_known_by_its_numbers_too():
    result = search(BayesSingle, "log-loss", 60)
    assert result.ok and result.settings == {"precision": "float32"}

    class SixteenBits(Bayes):
        def predict(self, advice):
            return round(super().predict(advice) * 2**16) / 2**16

    class SingleAtFirst(Bayes):
        def predict(self, advice):
            answer = super().predict(advice)
            return answer if self.t else float(np.float32(answer))

    for learner in (Clipped, SixteenBits, SingleAtFirst):
        result = search(learner, "log-loss")
        assert (result.verdict, result.settings) == ("violated", {})


def test_answers_in_float32_set_the_precision():
    def single(base):
        return type("Single", (base,), {"predict": lambda self, a: np.float32(base.predict(self, a))})

    result = search(single(BayesSingle), "log-loss", 60)
    assert result.ok and result.settings == {"precision": "float32"}
    assert search(single(Tempered), "log-loss").verdict == "violated"


def test_a_range_of_advice_excludes_1_in_float32_too():
    class Inside(BayesSingle):
        def predict(self, advice):
            assert np.float32(min(advice)) > 0 and np.float32(max(advice)) < 1
            return super().predict(advice)

    domain = Domain((2, 3), 50, (1e-50, 1 - 1e-9))
    assert search(Inside, Bound("log-loss", precision="float32"), domain=domain).ok


@pytest.mark.parametrize(
    ("limits", "accepts"),
    [
        ({"advice_range": (0.2, 0.7)}, lambda p: 0.2 <= p <= 0.7),
        ({"advice_values": (0.3, 0.6)}, lambda p: p in (0.3, 0.6)),
    ],
)
def test_search_and_shrinking_stay_in_the_domain(limits, accepts):
    def strict(base):
        class Strict(base):
            def predict(self, advice):
                assert all(map(accepts, advice)) and 4 <= len(advice) <= 5 and self.t < 60
                return super().predict(advice)

        return Strict

    domain = Domain(experts=(4, 5), max_rounds=60, **limits)
    assert search(strict(Bayes), "log-loss", 90, domain).ok
    assert search(strict(Tempered), "log-loss", 90, domain).verdict == "violated"


def own_theorem(tmp_path, conclusion, more=""):
    path = tmp_path / "own.thm"
    path.write_text(
        "theorem mine:\n    fix T, M, k: nat\n    fix c: real\n    fix advice: nat, nat -> real\n"
        f"    fix label, prediction: nat -> real\n    assume k < M and c > 0\n{more}"
        "    let regret = sum((prediction[t] - label[t])**2 - (advice[t, k] - label[t])**2\n"
        "                     for t in range(T))\n"
        f"    show {conclusion}\n"
    )
    return f"{path}:mine"


def test_a_users_theorem_is_the_bound(tmp_path):
    name = own_theorem(tmp_path, "regret <= c * ln(M)")
    assert search(Squared, Bound(name, {"c": 2})).ok
    assert search(Squared, Bound(name, {"c": 0.5})).crossing.inequality == "regret <= c * ln(M)"


def test_a_theorems_own_rate_is_not_replaced_by_the_games(tmp_path):
    def bound(rate):
        return Bound(own_theorem(tmp_path, "regret <= c * ln(M) * eta", f"    let eta = {rate}\n"), {"c": 1})

    result = search(Squared, bound(2))
    assert result.ok and result.settings == {"c": "1"}
    assert search(Squared, Bound(bound("1/100").name, {"c": 4})).verdict == "violated"


def test_advice_at_the_end_of_its_range_meets_a_hypothesis_in_decimals(tmp_path):
    more = "    assume all(0.3 <= advice[t, k] <= 0.4 for t in range(T))\n"
    bound = Bound(own_theorem(tmp_path, "regret <= c", more), {"c": 1e-3})
    result = search(Squared, bound, domain=Domain((2, 2), 200, (0.3, 0.4)))
    assert (result.verdict, result.undecided) == ("violated", 0)


def test_a_theorem_about_whole_costs_says_nothing_of_others(tmp_path):
    (tmp_path / "whole.thm").write_text(
        "theorem whole:\n    fix T, M: nat\n    fix cost: nat, nat -> nat\n"
        "    fix prediction: nat, nat -> real\n    show sum(prediction[t, 0] * cost[t, 0] for t in range(T))"
        " <= sum(cost[t, 0]**2 for t in range(T))\n"
    )
    result = replay(Hedge, "whole.thm", Stream.of([(2, [0, 1], 0), (5, [0.25, 1], 0)]))
    assert (result.verdict, result.rounds_played) == ("not-found", 2)


def test_a_fault_is_seen_when_the_right_side_holds_the_prediction(tmp_path):
    bound = Bound(own_theorem(tmp_path, "regret <= c + sum(prediction[t] for t in range(T))"), {"c": 9})
    for action, verdict in ((lambda: math.nan, "invalid"), (lambda: 1 / 0, "crashed")):
        assert replay(misbehaving(action), bound, Stream.of([(5, [0.5, 0.5], 1)])).verdict == verdict


@pytest.mark.parametrize(
    ("conclusion", "more", "parameters", "message"),
    [
        ("regret <= c", "", {}, "own.thm:1: .*--set c=VALUE"),
        ("regret <= c", "", {"c": -1}, "assumes c > 0"),
        ("regret <= c", "", {"c": 1, "d": 1}, "no parameter 'd'"),
        ("regret <= c", "", {"c": "1,2"}, "one number"),
        ("regret <= c + n", "    fix n: nat\n", {"c": 1, "n": -3}, "from 0 up"),
        ("regret == c", "", {"c": 1}, "one inequality"),
        ("T <= c", "", {"c": 1}, "depend on .* prediction"),
    ],
)
def test_a_theorem_that_cannot_be_played_is_refused(tmp_path, conclusion, more, parameters, message):
    with pytest.raises(InputError, match=message):
        search(Squared, Bound(own_theorem(tmp_path, conclusion, more), parameters), 5)


def test_equal_experts_need_only_one_comparator():
    spelt_out = f"{stated.theorem('log_loss').file}:log_loss"
    stream = Stream.of([(3, [0.5, 0.9, 0.5, 0.9, 0.1], 1), (4, [0.5, 0.2, 0.5, 0.2, 0.3], 1)])
    first, second = (
        replay(Bayes, Bound(name, {"prior": [1, 2, 5, 1, 1]}), stream) for name in ("log-loss", spelt_out)
    )
    assert first.curve.bound == second.curve.bound and first.least_slack == pytest.approx(second.least_slack)


@pytest.mark.parametrize(
    ("learner", "bound"),
    [(Bayes, "log-loss"), (WM, "weighted-majority"), (Squared, "squared-loss"), (Hedge, "hedge")],
)
def test_a_game_keeps_the_hypotheses_that_are_not_screened(learner, bound):
    theorem = stated.theorem(bound.replace("-", "_"))
    own, spelt_out = (search(learner, name, 25) for name in (bound, f"{theorem.file}:{theorem.name}"))
    assert (own.rounds_played, own.least_slack) == (
        spelt_out.rounds_played,
        pytest.approx(spelt_out.least_slack),
    )


def test_a_saved_witness_is_replayed_first(tmp_path):
    first = fuzz(Tempered, "log-loss", examples=50, seed=1)
    assert json.loads(first.witness_file.read_text())["format"] == 1
    again = fuzz(Tempered, "log-loss", examples=50, seed=2)
    assert again.streams == 0 and again.witness.phases() == first.witness.phases()
    assert replay(Bayes, "log-loss", first.witness_file).ok
    assert Result.from_json(json.loads(json.dumps(first.to_json()))).to_json() == first.to_json()
    assert [path.name for path in tmp_path.iterdir()] == [".regretproof"]


def test_a_saved_witness_is_replayed_whole_however_short_the_search():
    class Late(Bayes):
        def predict(self, advice):
            time.sleep(0.01)
            return super().predict(advice) if self.t < 5 else math.nan

    assert len(fuzz(Late, "log-loss", examples=40, seed=0, domain=Domain((2, 2), 6)).witness) == 6
    assert fuzz(Late, "log-loss", seconds=0.001).verdict == "invalid"


def test_a_folder_that_cannot_be_written_does_not_cost_the_result(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert search(Stale, "log-loss", witnesses=tmp_path / "file" / "inside").verdict == "violated"
    assert "not saved" in capsys.readouterr().err


def test_the_pasted_test_fails_until_the_learner_is_repaired():
    bound = Bound("log-loss", {"prior": "1,3"}, slack=1e-9)
    source, space = pasted_test(search(Stale, bound), bound), {}
    exec(source, space)
    with pytest.raises(AssertionError, match="violated at round"):
        space["test_keeps_its_bound"]()
    space["Repaired"] = lambda n: BayesNumpy(n, [0.25, 0.75])
    exec(source.replace("'fuzzing.known_learners:Stale'", "Repaired"), space)
    space["test_keeps_its_bound"]()


@settings(max_examples=8)
@given(streams("weighted-majority", SHORT))
def test_exported_streams_serve_a_users_own_test(stream):
    assert len(stream) <= 200 and len(list(stream)) == len(stream)
    assert_bound(WM, "weighted-majority", stream=stream)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Domain(experts=3), "a pair"),
        (lambda: Stream.of([([0.5, 0.5], 1)]), "must be a triple"),
        (lambda: replay(Bayes, "log-loss", [([0.5, 0.5], 1)]), "Stream.of"),
        (lambda: replay(Hedge, "hedge", Stream.of([(10**6, [0] * 100, 0)])), "the answers may hold"),
        (lambda: search(Bayes, "log-loss", seed=1.5), "whole number"),
        (lambda: search(Bayes(2), "log-loss"), "cannot be called as factory"),
    ],
)
def test_a_wrong_argument_says_what_to_give(call, message):
    with pytest.raises(InputError, match=message):
        call()


WITNESS = '{"format": 1, "target": "a:b", "bound": {"name": "log-loss"}, "witness": {"experts": %s}}'
PHASE = '{"repeat": 1, "advice": [1], "label": 1}'


def test_a_crash_behind_a_decorator_is_no_wrong_call():
    def learn(self, advice, label, rate):
        raise ZeroDivisionError

    class Decorated(Bayes):
        @functools.wraps(learn)
        def update(self, advice, label):
            learn(self, advice, label, 0.5)

    assert replay(Decorated, "log-loss", Stream.of([(1, [0.5, 0.5], 1)])).verdict == "crashed"


@pytest.mark.parametrize("top", ["time size label", "My points"])
def test_a_feature_that_rises_is_not_taken_for_the_round(tmp_path, top):
    (tmp_path / "run.csv").write_text(f"{top}\n1 5 1\n2 3 -1\n7 1 1\n")
    bound = Bound("perceptron")
    stream, _ = read_csv(tmp_path / "run.csv", bound.game_for(bound.theorem(), {}))
    assert stream.rows.tolist() == [[1, 5], [2, 3], [7, 1]]


CLEAN = "a,b,label\n0.75,0.25,1\n0.75,0.25,1\n0.5,1,0\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Run 3 of 2026\n\n" + CLEAN.upper().replace(",", ";") + ";;\n",
        CLEAN.replace(",", "\t").partition("\n")[2],
        ",a,b,label\n0,0.75,0.25,1\n1,0.75,0.25,1\n2,0.5,1,0\n",
        "round;a;b;y\n1;0,75;0,25;1\n2;0,75;0,25;1\n3;0,5;1;0\n",
        "a b label\n1 0.75 0.25 1\n2 0.75 0.25 1\n3 0.5 1 0\n",
        "# y a b\n1 0.75 0.25\n1 0.75 0.25\n# a note\n0 0.5 1\n",
        "a,Outcome,b\n0.75,1,0.25\n0.75,1,0.25\n0.5,0,1\n",
        ",0,1,2\n0,0.75,0.25,1\n1,0.75,0.25,1\n2,0.5,1,0\n",
        "day,a,b,label,note\n2027-01-01,0.75,0.25,True,x\n2027-01-02,0.75,0.25,TRUE,\nlater,0.5,1,false,y\n",
        "# outcome is last\n0.75 0.25 1\n0.75 0.25 1\n0.5 1 0\n",
        "time,a,b,label\n10,0.75,0.25,1\n25,0.75,0.25,1\n70,0.5,1,0\n",
        "a,b,label,round\n0.75,0.25,1,1\n0.75,0.25,1,2\n0.5,1,0,3\n",
        "Label,1,2\n1,0.75,0.25\n1,0.75,0.25\n0,0.5,1\n",
    ],
)
def test_a_csv_file_as_people_save_it(tmp_path, text):
    (tmp_path / "run.csv").write_bytes(text.encode())
    expected = replay(Bayes, "log-loss", Stream.of([(2, [0.75, 0.25], 1), (1, [0.5, 1], 0)]))
    assert replay(Bayes, "log-loss", "run.csv").to_json() | {"left_out": []} == expected.to_json()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("run.csv", CLEAN.replace("0.5,1,0", "0.5,2,0"), "run.csv:4: the advice"),
        (
            "run.csv",
            CLEAN.replace("0.5,1,0", "0.5,x,0"),
            "run.csv:4: column 'b' must be a finite number, not 'x'",
        ),
        ("run.csv", CLEAN.replace("0.5,1,0", "0.5,1"), "run.csv:4: has 2 cells"),
        ("run.csv", "0.5,0.5,1\n0.5,1\n0.5,0.5,1\n", "run.csv:2: has 2 cells"),
        ("run.csv", "1,500;0.5;1\n", "two ways"),
        ("run.csv", "a,b,won\n0,1,yes\n1,0,no\n", "run.csv:1: it is not certain .* --label"),
        ("run.csv", "a,b,label\ntensor(0.5),0.5,1\n", "run.csv:2: .* not 'tensor"),
        ("run.csv", "a,b,label\n#VALUE!,0.5,1\n", "not '#VALUE!'"),
        ("run.csv", "a,b,label\n", "no rows of data"),
        ("w.json", WITNESS % '0, "phases": [{"repeat": 1, "advice": [], "label": 0}]', "at least one number"),
        ("w.json", WITNESS % '1, "phases": [{"repeat": 1, "advice": [[1]], "label": 0}]', r"advice\[0\]"),
        (
            "w.json",
            WITNESS % f'1, "phases": [{PHASE}], "setup": {{"prior": [-1]}}',
            "w.json: the weights of a prior",
        ),
        ("w.json", WITNESS % f'1, "phases": [{PHASE}], "setup": {{"prior": 3}}', "prior does not fit"),
        (
            "w.json",
            '{"format": 1, "target": "", "bound": {"name": null}, "witness": {}}',
            "w.json: the name of a bound",
        ),
        (
            "w.json",
            '{"format": 1, "target": "", "bound": {"name": "hedge", "slack": "0"}, "witness": {}}',
            "the slack",
        ),
        ("w.json", '{"format": 2}', "reads format 1"),
        ("w.json", '{"format": 1}', "has no target"),
        ("w.json", "[1,\n", "w.json:2: is not JSON"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        replay(Bayes, "log-loss", name)


@pytest.mark.parametrize(("start_up", "end"), [(0, 9), (2, 9), (5, 11)])
def test_start_up_takes_at_most_a_third_of_the_seconds(start_up, end):
    arena = SimpleNamespace(start_up_seconds=start_up)
    assert Search(arena, Result("learner", "log-loss"), Budget(seconds=9), began=100).deadline == 100 + end


def test_a_result_is_described_as_the_command_reports_it():
    result = search(Bayes, "log-loss", examples=2)
    assert f"against log-loss: not found in {result.rounds_played:,} rounds" in describe(result)
