"""Many searches as jobs, on local processes or on Dask, with every finished result kept in a folder."""

import math
import time
from collections.abc import Sequence
from concurrent.futures import as_completed
from dataclasses import replace
from functools import partial
from pathlib import Path

from regretproof.fuzzing.campaigns import executors
from regretproof.fuzzing.campaigns.folder import Folder
from regretproof.fuzzing.campaigns.jobs import Finished, Job, bundled, merged, split
from regretproof.fuzzing.learners import chosen_seed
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
    began: float | None = None,
) -> list[Result]:
    """One result for each search. A job whose result in the folder still stands is not run again.

    `began` is the `time.monotonic()` from which searches in this process count their seconds, or else now.
    """
    if workers == 1 and not scheduler and not folder:
        return _in_turn(searches, chosen_seed(seed), witnesses, progress, began or time.monotonic())
    for search in searches:
        if witnesses and (failure := _still_failing(search, witnesses)):
            return [failure]
    store = Folder(folder) if folder else None
    with executors.on_dask(scheduler, workers) if scheduler else executors.locally(workers) as pool:
        plan = store.plan(seed, pool.width) if store else None
        seed, width = (plan.seed, plan.workers) if plan else (chosen_seed(seed), pool.width)
        groups = [split(search, seed, math.ceil(width / len(searches))) for search in searches]
        results: dict[str, Result] = {}
        for jobs in groups:
            if store and any((kept := store.finished(jobs)).values()):
                # The workers are asked, since it is their copy of the learner that counts.
                results |= pool.executor.submit(pool.run, partial(jobs[0].standing, kept)).result()
        # Stopping early would make a budget of examples depend on which job is quickest.
        ends_at_failure = len(searches) == 1 and not searches[0].budget.examples
        has_failed = ends_at_failure and any(result.witness for result in results.values())
        waiting = [job for jobs in groups for job in jobs if job.key not in results and not has_failed]
        running = {
            pool.executor.submit(pool.run, job.run_watched if store else job.run): job for job in waiting
        }
        for done, future in enumerate(as_completed(running), 1):
            job, finished = running[future], future.result()
            results[job.key] = result = finished.result if isinstance(finished, Finished) else finished
            if store:
                store.keep(job, finished)
            else:  # so that an interrupt cannot lose it
                _save(job, result, witnesses)
            progress(done, len(waiting))
            if ends_at_failure and result.witness:
                break
    totals = [merged([results[job.key] for job in jobs if job.key in results], seed) for jobs in groups]
    for search, total in zip(searches, totals, strict=True):
        _save(search, total, witnesses)
    return totals


def _in_turn(
    searches: Sequence[Job], seed: int, witnesses: Path | None, progress: Progress, began: float
) -> list[Result]:
    """In this process, with no search cut up."""
    results: list[Result] = []

    def report(done: float, total: float) -> None:
        progress(len(results) + done / total, len(searches))

    end = began + sum(search.budget.time for search in searches)
    for search in searches:
        budget = search.budget
        if results and budget.seconds:  # The later searches make up for the time that the earlier overran.
            began = time.monotonic()
            share = (end - began) / (len(searches) - len(results))
            budget = replace(budget, seconds=max(share, budget.seconds / 10))
        results.append(replace(search, seed=seed, budget=budget).run(witnesses, report, began))
    return results


def _save(job: Job, result: Result, witnesses: Path | None) -> None:
    if witnesses and job.bound:
        save(result, job.bound, witnesses)


def _still_failing(search: Job, witnesses: Path) -> Result | None:
    """Saved witnesses are replayed here, since the workers may not see their folder."""
    if search.bound is None or next(saved(search.target, search.bound, witnesses), None) is None:
        return None
    result = replace(search, budget=Budget(examples=1), seed=0).run(witnesses)
    return result if result.witness else None
