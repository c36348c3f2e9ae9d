"""A learner runs in a new interpreter, wherever its class was made."""

import functools
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from fuzzing import known_learners
from fuzzing.known_learners import Bayes
from regretproof.errors import InputError
from regretproof.fuzzing import Stream, replay

STREAM = Stream.of([(9, [0.9, 0.1], 1), (1, [0, 1], 1)])
UNGUARDED = """
import functools, os, sys
from regretproof.fuzzing import Stream, replay
print("ran")
del os.fork
sys.was_here = True

@functools.cache
def half(): return 0.5

class Coin:
    def __init__(self, n): assert not hasattr(sys, "was_here")
    def predict(self, advice): return print("noise") or half()
    def update(self, advice, label): pass

print(replay(Coin, "log-loss", Stream.of([(9, [0.9, 0.1], 1)])).verdict)
"""


def test_a_script_needs_no_guard_and_no_fork(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED)
    (tmp_path / "temporary").mkdir()
    environment = {**os.environ, "TMPDIR": str(tmp_path / "temporary")}
    run = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, env=environment
    )
    assert (run.stdout, run.stderr) == ("ran\nviolated\n", "") and not [*(tmp_path / "temporary").iterdir()]


def test_the_learner_is_the_one_that_the_test_has_now(monkeypatch):
    assert replay(lambda n: Bayes(n), "log-loss", STREAM).ok
    monkeypatch.setattr(known_learners, "mean", lambda weights, advice: 0.5)
    assert replay(lambda n: Bayes(n), "log-loss", STREAM).verdict == "violated"


def test_a_file_is_read_anew_in_each_call(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("from helper import Bayes")
    source = Path(known_learners.__file__).read_text()
    for text, verdict in ((source, "not-found"), (source.replace("a * b", "a + b"), "invalid")):
        Path("helper.py").write_text(text)
        assert replay("mine.py:Bayes", "log-loss", STREAM).verdict == verdict


def test_a_lock_and_a_partial_travel_and_a_generator_is_refused():
    lock, numbers = threading.Lock(), (n for n in range(3))
    assert replay(
        functools.partial(lambda n, lock: lock.acquire() and Bayes(n), lock=lock), "log-loss", STREAM
    ).ok
    with pytest.raises(InputError, match=r"cannot be sent.*file\.py:factory"):
        replay(lambda n: numbers and Bayes(n), "log-loss", STREAM)
