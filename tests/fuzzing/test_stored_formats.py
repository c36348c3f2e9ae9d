"""The witness and the campaign in format_1/ were written by version 0.1.0. Never write them again."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest
from regretproof.audit.citations import Citations
from regretproof.audit.ledger import read_ledgers
from regretproof.fuzzing import Bound, fuzz, replay, witnesses
from regretproof.fuzzing.campaigns import Job, campaign
from regretproof.fuzzing.search import Budget

TARGET, BOUND = "learner.py:Stubborn", Bound("log-loss", {"prior": "any"}, slack=0.125)


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "stored"))


def test_a_witness_opens_whole_and_is_replayed_first():
    [file] = Path("witnesses").iterdir()
    stored = witnesses.read(file)
    assert (stored.target, stored.bound) == (TARGET, BOUND)
    assert stored.stream.to_json() == json.loads(file.read_text())["witness"]
    assert replay(TARGET, BOUND, file).verdict == "violated"
    result = fuzz(TARGET, BOUND, examples=1, witnesses="witnesses")
    assert (result.verdict, result.streams, result.witness_file) == ("violated", 0, file)


def test_a_stored_failure_stands_while_its_witness_fails():
    files = {file: file.read_bytes() for file in Path("campaign").iterdir()}
    stored = [json.loads(file.read_text())["result"] for file in Path("campaign").glob("job-*")]
    [result] = campaign([Job(TARGET, BOUND, Budget(examples=2001))], folder=Path("campaign"))
    assert (result.seed, result.rounds_played) == (7, sum(job["rounds_played"] for job in stored))
    assert result.to_json()["witness"] in [job["witness"] for job in stored]
    assert files == {file: file.read_bytes() for file in Path("campaign").iterdir()}


def test_a_ledger_opens_whole():
    written = tomllib.loads(Path("paper.toml").read_text())
    [ledger] = read_ledgers([Path("paper.toml")], Citations([]).resolve)
    assert all(getattr(ledger, name) == written[name] for name in ("title", "author", "summary"))
    for claim, fields, name in zip(ledger.claims, written["claim"], ("old/1", "other/2"), strict=True):
        assert [source.name for source in claim.evidence] == fields.pop("evidence", [])
        assert vars(claim).items() >= (fields | {"id": name}).items()
