import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from distributed import LocalCluster
from regretproof.fuzzing import Bound, Domain, Result, Stream, Verdict, witnesses
from regretproof.fuzzing.campaigns import Job, campaign, jobs
from regretproof.fuzzing.campaigns.folder import Folder
from regretproof.fuzzing.campaigns.jobs import Finished
from regretproof.fuzzing.search import Budget

LEARNERS = Path(__file__).with_name("known_learners.py")
SMALL = Domain(experts=(2, 3), max_rounds=40)
# Only the second job to start waits, until the gate is opened.
GATED = """
import os, runpy, time
Bayes = runpy.run_path({learners!r})["Bayes"]
Plain, first = Bayes, [True]
def Bayes(n):
    if first and first.pop():
        with open({log!r}, "a") as log:
            log.write("started\\n")
        if len(open({log!r}).readlines()) == 2:
            while not os.path.exists({gate!r}):
                time.sleep(0.05)
    return Plain(n)
"""


def search(learner, examples):
    return Job(learner, Bound("log-loss"), Budget(examples=examples), domain=SMALL, patience=100)


@pytest.fixture
def gated(tmp_path):
    log, path = tmp_path / "log", tmp_path / "gated.py"
    log.touch()
    path.write_text(GATED.format(learners=str(LEARNERS), log=str(log), gate=str(tmp_path / "gate")))
    return f"{path}:Bayes", lambda: len(log.read_text().split())


def wait_for(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


def test_a_seed_repeats_exactly_in_another_process_and_no_seed_is_new():
    # More than the opening shapes, so that Hypothesis draws some.

    job = search(f"{LEARNERS}:Bayes", 130)
    [here], [apart] = campaign([job], seed=3), campaign([job], seed=3, workers=2)
    assert here.to_json() == apart.to_json() and here.streams == 130
    first, second = (campaign([search(job.target, 5)])[0] for _ in range(2))
    assert first.seed != second.seed


def test_jobs_share_out_the_budget():
    by_examples = jobs.split(search("a:b", 4001), 7, workers=8)
    assert sum(job.budget.examples for job in by_examples) == 4001 and len(by_examples) == 3
    by_time = jobs.split(Job("a:b", Bound("hedge"), Budget(seconds=90)), 7, workers=3)
    assert [job.budget.seconds for job in by_time] == [45] * 6 and len({job.seed for job in by_time}) == 6


def test_a_failure_ends_a_campaign_and_is_saved(tmp_path):
    job = Job(f"{LEARNERS}:Stale", Bound("log-loss"), Budget(seconds=36_000))
    [result] = campaign([job], seed=0, workers=2, witnesses=tmp_path)
    [again] = campaign([job], seed=1, workers=2, witnesses=tmp_path)
    assert result.verdict == "violated" and (again.streams, again.witness_file) == (0, result.witness_file)


def test_an_interrupt_loses_no_finished_job(tmp_path, gated):
    target, started = gated
    code = "import regretproof.cli as cli, regretproof.fuzzing.campaigns.jobs as c\n"
    code += "c.MAX_JOB_EXAMPLES = 4; cli.main()"
    arguments = ["fuzz", target, "--bound", "log-loss", "--examples", "8", "--campaign", "night", "--json"]
    arguments += ["--patience", "100"]
    command = [sys.executable, "-c", code, *arguments]
    with subprocess.Popen(
        command, cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as first:
        wait_for(lambda: started() == 2 and any(tmp_path.glob("night/job-*")))
        first.send_signal(signal.SIGINT)
    resumed = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert first.returncode != 0 and started() == 3
    assert json.loads(resumed.stdout)["results"][0]["streams"] == 8


def test_an_interrupt_loses_no_failure_that_a_job_has_found(tmp_path, monkeypatch):
    def interrupt(done, total):
        raise KeyboardInterrupt

    monkeypatch.setattr(jobs, "MAX_JOB_EXAMPLES", 4)
    with pytest.raises(KeyboardInterrupt):
        campaign([search(f"{LEARNERS}:Stale", 8)], seed=0, workers=2, witnesses=tmp_path, progress=interrupt)
    [file] = tmp_path.iterdir()
    assert len(witnesses.read(file).stream) <= 2


def test_an_interrupt_while_a_witness_is_saved_again_leaves_it_whole(tmp_path, monkeypatch):
    def half_written(path, content):
        path.write_text("{")
        raise KeyboardInterrupt

    result = Result("a:b", "hedge", witness=Stream.of([(3, [0, 1], 0)]))
    witnesses.save(result, Bound("hedge"), tmp_path)
    monkeypatch.setattr(Path, "write_bytes", half_written)
    with pytest.raises(KeyboardInterrupt):
        witnesses.save(result, Bound("hedge"), tmp_path)
    assert [len(stream) for stream in witnesses.saved("a:b", Bound("hedge"), tmp_path)] == [3]


def test_runs_at_once_share_one_plan_and_keep_every_failure(tmp_path):
    job, folder = search("a:b", 5), Folder(tmp_path / "night")

    def run(number):
        plan = folder.plan(None, number)
        found = Result("a:b", "log-loss", verdict=Verdict.VIOLATED, witness=Stream.of([(number, [0], 1)]))
        witnesses.save(found, job.bound, tmp_path)
        folder.keep(job, Finished(found if number == 3 else Result("a:b", "log-loss"), {}))
        return plan

    with ThreadPoolExecutor(8) as pool:
        [plan] = set(pool.map(run, range(1, 9)))
    assert folder.plan(plan.seed + 1, 1).seed == plan.seed + 1
    assert folder.plan(None, 99) == plan
    assert sorted(map(len, witnesses.saved("a:b", job.bound, tmp_path))) == [*range(1, 9)]
    assert sorted(kept.result.verdict for kept in folder.finished([job])[job.key]) == [
        "not-found",
        "violated",
    ]


LAZY = """
import runpy
Bayes = runpy.run_path({learners!r})["Bayes"]
class Learner(Bayes):
    def predict(self, advice):
        from package import outer
        return super().predict(advice) * outer.SCALE * float(open("scale.txt").read())
"""


def test_a_stored_pass_stands_only_while_nothing_that_the_learner_loads_has_changed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("package").mkdir()
    Path("lazy.py").write_text(LAZY.format(learners=str(LEARNERS)))
    Path("package/outer.py").write_text("from package.inner import SCALE")
    Path("package/inner.py").write_text("SCALE = 1")
    Path("scale.txt").write_text("1")
    job = search("lazy.py:Learner", 2)
    assert campaign([job], seed=0, folder=Path("night"))[0].ok
    [file] = Path("night").glob("job-*")
    job, stored = jobs.split(job, 0, 1)[0], file.read_bytes()
    kept = Folder(Path("night")).finished([job])
    assert job.key in job.standing(kept)
    assert not job.standing({job.key: [kept[job.key][0]._replace(sources={})]})
    Path("scale.txt").write_text("0")
    assert not job.standing(kept)
    Path("scale.txt").write_text("1")
    Path("package/inner.py").write_text("SCALE = 9")
    assert campaign([job], folder=Path("night"))[0].witness and file.read_bytes() == stored


def test_an_unsettled_job_outweighs_a_pass_and_a_pass_outweighs_a_short_job():
    passed, short, unsettled = (
        Result("a:b", "hedge", verdict=verdict, undecided=undecided)
        for verdict, undecided in [("not-found", 0), (Verdict.INCONCLUSIVE, 0), (Verdict.INCONCLUSIVE, 1)]
    )
    assert jobs.merged([short, passed], 0).verdict == "not-found"
    assert jobs.merged([passed, unsettled, short], 0).verdict == "inconclusive"


@pytest.mark.filterwarnings("ignore")
def test_a_killed_dask_worker_loses_no_result(tmp_path, gated, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_JOB_EXAMPLES", 4)
    target, started = gated
    options = {"seed": 5, "folder": tmp_path / "night"}
    with LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path),
    ) as cluster:

        def kill_the_worker(done, total):
            if done == 1:
                wait_for(lambda: started() == 2)
                os.kill(cluster.workers[0].pid, signal.SIGKILL)

        [result] = campaign(
            [search(target, 8)], scheduler=cluster.scheduler_address, progress=kill_the_worker, **options
        )
    starts = started()
    assert result.streams == 8 and starts >= 3
    assert campaign([search(target, 8)], **options)[0].to_json() == result.to_json() and started() == starts
