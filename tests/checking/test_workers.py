import os
import pickle
import subprocess
import sys

import pytest
from regretproof.checking.workers import Workers

THEOREMS = """
theorem false:
    fix x: real
    show x * x >= x
theorem lemma:
    fix x: real
    let twice = 2 * x
    show twice * twice >= 0
theorem user:
    fix z: real
    use lemma(x=z)
    use false(x=z)
    use exp_tangent(x=z)
    show 4 * z * z >= 0
theorem user_of_user:
    fix z: real
    use user
    show 4 * z * z + 1 > 0
theorem circle:
    use circle
    show 1 == 1
theorem chain:
    fix x: real
    calc x * x
""" + "".join(f"        <= x * x + {step}\n" for step in (1, 2, 3, 4, 2, 5, 6, 7, 8, 9))


@pytest.fixture
def only_in_workers(monkeypatch):
    """This process takes no task while another could, however slowly that one starts. Nothing can fork."""
    taken = Workers._taken
    monkeypatch.setattr(
        Workers, "_taken", lambda self, wait: taken(self, wait) if wait or self._jobs < 2 else None
    )
    monkeypatch.delattr(os, "fork")


def test_other_processes_give_the_same_report(checked, only_in_workers):
    report = checked(THEOREMS, jobs=2, cache=False)
    assert [each.verdict for each in report] == ["refuted", "proved", "proved", "proved", "open", "open"]
    assert report.to_json() == checked(THEOREMS, cache=False).to_json()


def test_a_worker_that_dies_costs_only_its_task(only_in_workers):
    workers = Workers(eval, pickle.dumps(eval), 2)
    workers.add(["1", "__import__('os')._exit(9)", "3"])
    assert [result for _, result in workers.results()] == [1, None, 3]


def test_where_no_process_can_start_this_one_does_the_work(monkeypatch):
    monkeypatch.setattr(sys, "executable", "no-such-python")
    workers = Workers(eval, pickle.dumps(eval), 2)
    workers.add([f"__import__('time').sleep(0.2) or {number}" for number in range(3)])
    assert [result for _, result in workers.results()] == [0, 1, 2]


def test_a_worker_runs_neither_the_users_script_nor_files_beside_it(tmp_path):
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper" / "loky.py").write_text("print('imported')")
    (tmp_path / "script.py").write_text(
        "import pickle, os\n"
        "from regretproof.checking.workers import Workers\n"
        "print('once')\n"
        "taken = Workers._taken\n"
        "Workers._taken = lambda self, wait: taken(self, wait) if wait else None\n"
        "workers = Workers(eval, pickle.dumps(eval), 2)\n"
        "workers.add(['os.getpid()'])\n"
        "print([pid != os.getpid() for _, pid in workers.results()])\n"
    )
    command = [sys.executable, tmp_path / "script.py"]
    done = subprocess.run(command, cwd=tmp_path / "paper", capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("once\n[True]\n", "")


def test_a_worker_ends_though_its_parent_died_while_it_started():
    script = (
        "import os, pickle\n"
        "from regretproof.checking.workers import Workers\n"
        "Workers._finishes = lambda *_: os._exit(0)\n"
        "Workers._next = lambda self: None\n"
        "workers = Workers(eval, pickle.dumps(eval), 2)\n"
        "workers.add(['1'])\n"
        "list(workers.results())\n"
    )
    # The pipes stay open, and this waits, as long as any process that inherited them lives.
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and "Traceback" not in done.stderr
