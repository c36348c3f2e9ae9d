"""Many searches as jobs, on local processes or on Dask, with every finished result kept in a folder."""

import json
import math
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from regretproof.errors import InputError
from regretproof.fuzzing.bounds import Bound
from regretproof.fuzzing.campaigns import runners
from regretproof.fuzzing.campaigns.folder import Folder
from regretproof.fuzzing.campaigns.jobs import Job, bundled, merged, split
from regretproof.fuzzing.learners import NothingTested, chosen_seed
from regretproof.fuzzing.results import Result
from regretproof.fuzzing.search import Budget, Progress
from regretproof.fuzzing.witnesses import save, saved

__all__ = ["Job", "bundled", "campaign"]


def campaign(
    searches: Sequence[Job],
    *,
    seed: int | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    folder: Path | None = None,
    witnesses: Path | None = None,
    progress: Progress = lambda done, total: None,
) -> list[Result]:
    """One result for each search. Jobs whose results are in the folder are not run again."""
    if workers == 1 and not scheduler and not folder:
        return _in_turn(searches, chosen_seed(seed), witnesses, progress)
    for search in searches:
        if witnesses and search.bound and (failure := _still_failing(search, search.bound, witnesses)):
            return [failure]
    with ExitStack() as stack:
        client = scheduler and stack.enter_context(runners.connect(scheduler))
        width = max(workers, sum(client.nthreads().values())) if client else workers
        store = Folder(folder) if folder else None
        seed, width = store.plan(searches, seed, width)[:2] if store else (chosen_seed(seed), width)
        groups = [split(search, seed, math.ceil(width / len(searches))) for search in searches]
        results = {job.to_text(): store.result(job) if store else None for group in groups for job in group}
        # Stopping early would make a budget of examples depend on which job is quickest.
        ends_at_failure = len(searches) == 1 and not searches[0].budget.examples
        failed = ends_at_failure and any(result and result.witness for result in results.values())
        waiting = [text for text, result in results.items() if result is None and not failed]
        replies = runners.on_dask(client, waiting) if client else runners.locally(waiting, workers)
        for done, (text, reply) in enumerate(stack.enter_context(closing(replies)), 1):
            job, finished = Job.from_text(text), _result_of(reply)
            results[text] = finished
            if store:
                store.keep(job, finished)
            else:  # so that an interrupt cannot lose it
                _save(job, finished, witnesses)
            progress(done, len(waiting))
            if ends_at_failure and finished.witness:
                break
    totals = [
        merged([result for job in group if (result := results[job.to_text()])], seed) for group in groups
    ]
    for search, total in zip(searches, totals, strict=True):
        _save(search, total, witnesses)
    return totals


def _in_turn(searches: Sequence[Job], seed: int, witnesses: Path | None, progress: Progress) -> list[Result]:
    """In this process, with no search cut up."""
    results: list[Result] = []

    def report(done: float, total: float) -> None:
        progress(len(results) + done / total, len(searches))

    for search in searches:
        results.append(replace(search, seed=seed).run(witnesses, report))
    return results


def _save(job: Job, result: Result, witnesses: Path | None) -> None:
    if witnesses and job.bound:
        save(result, job.bound, witnesses)


def _still_failing(search: Job, bound: Bound, witnesses: Path) -> Result | None:
    """Saved witnesses are replayed here, since the workers may not see their folder."""
    if next(saved(search.target, bound, witnesses), None) is None:
        return None
    try:
        result = replace(search, budget=Budget(examples=1), seed=0).run(witnesses)
    except NothingTested:
        return None
    return None if result.ok else result


def _result_of(reply: str) -> Result:
    stored = json.loads(reply)
    if "error" in stored:
        raise InputError(*stored["error"])
    return Result.from_json(stored)
