"""A search as a job that can be sent as text, cut into smaller jobs, and merged again."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from regretproof.errors import InputError
from regretproof.fuzzing.bounds import Bound
from regretproof.fuzzing.learners import PATIENCE, fuzz
from regretproof.fuzzing.results import Result
from regretproof.fuzzing.search import Budget, Progress
from regretproof.fuzzing.streams import Domain

MAX_JOB_SECONDS = 60
MAX_JOB_EXAMPLES = 2_000
MAX_JOBS = 100_000


@dataclass(frozen=True)
class Job:
    """One search. A target without a bound is a bundled inductor."""

    target: str
    bound: Bound | None
    budget: Budget
    seed: int | None = None
    domain: Domain = Domain()  # noqa: RUF009
    patience: float = PATIENCE

    def run(self, witnesses: Path | None = None, progress: Progress | None = None) -> Result:
        limits: dict[str, Any] = {**asdict(self.budget), "seed": self.seed, "progress": progress}
        if self.bound:
            return fuzz(
                self.target,
                self.bound,
                domain=self.domain,
                witnesses=witnesses,
                patience=self.patience,
                **limits,
            )
        from regretproof.fuzzing.subjects import fuzz_subject

        return fuzz_subject(self.target, **limits)

    def to_text(self) -> str:
        return json.dumps({**asdict(self), "bound": self.bound and self.bound.to_json()}, sort_keys=True)

    @classmethod
    def from_text(cls, text: str) -> "Job":
        job = json.loads(text)
        bound, budget, domain = (
            job["bound"] and Bound(**job["bound"]),
            Budget(**job["budget"]),
            Domain(**job["domain"]),
        )
        return cls(**{**job, "bound": bound, "budget": budget, "domain": domain})


def split(search: Job, seed: int, workers: int) -> list[Job]:
    """Seconds are spent on every worker. Examples are shared out, in a way that ignores the workers."""
    seconds, examples = search.budget.seconds, search.budget.examples
    if examples:
        count = math.ceil(examples / MAX_JOB_EXAMPLES)
    elif seconds or search.bound:
        turns = math.ceil(search.budget.time / MAX_JOB_SECONDS)
        count, seconds = turns * workers, search.budget.time / turns
    else:
        count = 1
    if count > MAX_JOBS:
        raise InputError(f"the budget needs {count:,} jobs, and a campaign has at most {MAX_JOBS:,}")
    seeds = [seed, *np.random.SeedSequence(seed).generate_state(count - 1).tolist()]
    shares = [examples and (examples + place) // count for place in range(count)]
    return [
        replace(search, budget=Budget(seconds, share), seed=own)
        for share, own in zip(shares, seeds, strict=True)
    ]


def merged(results: Sequence[Result], seed: int) -> Result:
    """The failure with the shortest witness, if there is one, and the totals."""
    lead = min(
        results, key=lambda result: (len(result.witness) if result.witness else math.inf, -result.longest)
    )
    totals: dict[str, Any] = {
        name: sum(getattr(result, name) for result in results)
        for name in ("rounds_played", "streams", "undecided")
    }
    slacks = [result.least_slack for result in results if result.least_slack is not None]
    longest = max(result.longest for result in results)
    return replace(lead, seed=seed, longest=longest, least_slack=min(slacks, default=None), **totals)


def bundled(name: str | None, theorem: str | None, budget: Budget, workers: int) -> list[Job]:
    """Searches for one bundled inductor or all, which then share the seconds."""
    from regretproof.fuzzing.subjects import chosen_subjects

    names = chosen_subjects(name, theorem)
    seconds = budget.seconds and budget.seconds / math.ceil(len(names) / workers)
    return [Job(name, None, replace(budget, seconds=seconds)) for name in names]
