import json
import shlex
import shutil
from pathlib import Path

import pytest
from regretproof.cli import app
from regretproof.errors import InputError
from typer.testing import CliRunner

LEARNERS = Path(__file__).parents[1] / "fuzzing" / "known_learners.py"


@pytest.fixture(autouse=True)
def learners(tmp_path, monkeypatch):
    shutil.copy(LEARNERS, tmp_path / "mine.py")
    monkeypatch.chdir(tmp_path)


def call(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


def test_a_violation_is_reported_saved_and_replayed(cli, tmp_path):
    with (tmp_path / "mine.py").open("a") as file:
        file.write("\nprint('a learner that talks')\n")
    run = cli("fuzz", "mine.py:Stale", "--bound", "log-loss", "--seconds", 60, "--seed", 1, "--json")
    [result] = json.loads(run.stdout)["results"]
    assert (run.returncode, result["verdict"], result["witness"]["experts"]) == (1, "violated", 2)
    assert [set(phase) for phase in result["witness"]["phases"]] == [{"repeat", "advice", "label"}]
    again = call("replay", result["witness_file"], "--plot", "loss.svg")
    assert again.exit_code == 1 and "loss <= expert_loss - log2(prior[k])" in again.output
    assert "<svg" in (tmp_path / "loss.svg").read_text()
    assert call("replay", result["witness_file"], "mine:Bayes").exit_code == 0


def test_only_the_users_own_witness_names_a_target(tmp_path):
    (tmp_path / "it's.py").write_text("open('ran', 'w').close()\nfrom mine import Stale")
    phases = [{"repeat": 2, "advice": [0, 1], "label": 1}]
    stored = {"format": 1, "target": "it's.py:Stale", "bound": {"name": "log-loss"}}
    own = tmp_path / ".regretproof" / "witnesses"
    own.mkdir(parents=True)
    (tmp_path / "sent.json").write_text(json.dumps({**stored, "witness": {"experts": 2, "phases": phases}}))
    (own / "link.json").symlink_to(tmp_path / "sent.json")
    for file in ("sent.json", own / "link.json", own / ".." / ".." / "sent.json"):
        with pytest.raises(InputError, match="not imported") as refusal:
            call("replay", file)
    assert call("replay", "sent.json", "mine:Bayes").exit_code == 0 and not (tmp_path / "ran").exists()
    assert call(*shlex.split(refusal.value.cause.splitlines()[-1])[1:]).exit_code == 1
    assert call("replay", shutil.copy("sent.json", own)).exit_code == 1


def test_a_pass_says_only_that_nothing_was_found():
    run = call(
        "fuzz", "mine:WM", "--bound", "weighted-majority", "--examples", 5, "--set", "A=3", "--experts", 4
    )
    assert run.exit_code == 0 and "not found in" in run.output and "least slack" in run.output


def test_the_bundled_inductors_run_without_a_target():
    run = call("fuzz", "--bound", "macleod_4", "--examples", 1, "--seed", 1, "--json")
    verdicts = [result["verdict"] for result in json.loads(run.stdout)["results"]]
    assert (run.exit_code, verdicts) == (0, ["not-found", "not-found", "violated", "not-found"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent:Bayes --bound log-loss", "absent: cannot be imported"),
        ("absent.py:Bayes --bound log-loss", "no such file"),
        ("mine:Absent --bound log-loss", "no class or function named 'Absent'"),
        ("mine:LN2 --bound log-loss", "not a function or a class"),
        ("mine:mean --bound log-loss", r"cannot be called as factory\(n_experts\)"),
        ("mine:f32 --bound log-loss", "no predict or update method"),
        ("mine:Bayes", "--bound"),
        ("mine.py --bound log-loss", "mine.py:factory"),
        ("mine:Bayes --bound regret", "no bound 'regret'"),
        ("mine:Bayes --bound log-loss --seconds nan", "positive"),
        ("mine:Bayes --bound log-loss --advice-range 0,2", "no advice 2"),
        ("mine:Bayes --bound log-loss --experts 3,2", "smaller one first"),
        ("mine:Bayes --bound log-loss --set prior=0,0", "positive"),
        ("mine:WM --bound weighted-majority --set lam=1", "assumes lam > 1"),
        ("mine:WM --bound weighted-majority --set lam=1e999999999", "must be a number"),
        ("mine:WM --bound weighted-majority --set A=2.5", "whole number"),
        ("--set lam=3", "only to a learner of your own"),
    ],
)
def test_a_wrong_call_is_an_input_error(arguments, message):
    with pytest.raises(InputError, match=message):
        call("fuzz", *arguments.split())
