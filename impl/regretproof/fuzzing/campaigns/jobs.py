"""A search as a job that can be sent to a worker, cut into smaller jobs, and merged again."""

import json
import math
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from regretproof.errors import InputError
from regretproof.fuzzing import stored
from regretproof.fuzzing.bounds import Bound
from regretproof.fuzzing.learners import PATIENCE, chosen_seed, replay, search
from regretproof.fuzzing.player import Player
from regretproof.fuzzing.results import Result, Verdict
from regretproof.fuzzing.search import Budget, Progress
from regretproof.fuzzing.shipping import OWN_FOLDER, is_users, module_files
from regretproof.fuzzing.sources import Sources, digest_of
from regretproof.fuzzing.streams import Domain
from regretproof.fuzzing.targets import load
from regretproof.language.bundled import SPEC

MAX_JOB_SECONDS = 60
MAX_JOB_EXAMPLES = 2_000
MAX_JOBS = 100_000


class Finished(NamedTuple):
    result: Result
    sources: Sources  # all that the result rests on


@dataclass(frozen=True)
class Job:
    """One search. A target without a bound is a bundled inductor."""

    target: str
    bound: Bound | None
    budget: Budget
    seed: int | None = None
    domain: Domain = Domain()  # noqa: RUF009
    patience: float = PATIENCE

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "bound": self.bound and self.bound.to_json()}

    @cached_property
    def key(self) -> str:
        return stored.digest(json.dumps(self.to_json(), sort_keys=True), 16)

    def run(
        self, witnesses: Path | None = None, progress: Progress | None = None, began: float | None = None
    ) -> Result:
        """`began` is the `time.monotonic()` from which the budget counts, or else now."""
        return self._run(witnesses, progress, began or time.monotonic(), is_watched=False).result

    def run_watched(self) -> Finished:
        began, before = time.monotonic(), self._own_sources()
        result, sources = self._run(None, None, began, is_watched=True)
        return Finished(result, before | sources)

    def _run(
        self, witnesses: Path | None, progress: Progress | None, began: float, is_watched: bool
    ) -> Finished:
        if self.bound is None:
            from regretproof.fuzzing.bundled import fuzz_inductor

            return Finished(
                fuzz_inductor(
                    self.target, **asdict(self.budget), seed=self.seed, progress=progress, began=began
                ),
                {},
            )
        with Player(self.target, self.patience, is_watched) as player:
            seed = chosen_seed(self.seed)
            result = search(player, self.bound, self.budget, seed, self.domain, witnesses, progress, began)
            return Finished(result, player.sources)

    def _own_sources(self) -> Sources:
        """Python, this program with its statements, and the user's theorem."""
        files = sorted([*Path(OWN_FOLDER).rglob("*.py"), *SPEC.rglob("*.thm")])
        sources = {
            "python": sys.version.split()[0],
            "regretproof": stored.digest("".join(digest_of(str(file)) for file in files), 16),
        }
        if self.bound:
            statement = self.bound.theorem().statement
            parts = statement.variables, statement.definitions, statement.hypotheses, statement.conclusion
            sources["bound"] = stored.digest(repr(parts), 16)
            if self.bound.has_own_game:
                load(str(self.bound.game))
                files = sorted(Path(file) for file in {*module_files().values()} if is_users(file))
                sources["game"] = stored.digest("".join(digest_of(str(file)) for file in files), 16)
        return sources

    def standing(self, kept: Mapping[str, Sequence[Finished]]) -> dict[str, Result]:
        """Of the stored results for jobs like this one, those that hold for the learner as it is now."""
        present = needed = self._own_sources()
        if self.bound:
            keys = {key for versions in kept.values() for each in versions for key in each.sources} - {
                *needed
            }
            with Player(self.target, self.patience, is_watched=True) as player:
                needed = needed | player.sources
                present = player.present_sources(keys) | needed
        standing = {}
        for key, versions in kept.items():
            for result, sources in sorted(versions, key=lambda each: each.result.witness is None):
                is_current = needed.items() <= sources.items() <= present.items()
                if is_current and result.verdict is not Verdict.INCONCLUSIVE:
                    standing[key] = result
                    break
                if not is_current and (failure := self._failing_again(result)):
                    standing[key] = failure
                    break
        return standing

    def _failing_again(self, result: Result) -> Result | None:
        if self.bound is None or result.witness is None:
            return None
        again = replay(self.target, self.bound, result.witness, patience=self.patience)
        counts = {name: getattr(result, name) for name in ("seed", "rounds_played", "streams", "longest")}
        return replace(again, **counts) if again.witness else None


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

    def rank(result: Result) -> tuple[float, bool, bool, int]:
        # An unsettled crossing outweighs any pass, and one job that was long enough outweighs the short.
        is_short = result.verdict is Verdict.INCONCLUSIVE
        is_unsettled = is_short and result.undecided > 0
        return (
            len(result.witness) if result.witness else math.inf,
            not is_unsettled,
            is_short,
            -result.longest,
        )

    lead = min(results, key=rank)
    if lead.witness is None and (given := [result.allowance for result in results if result.allowance]):
        lead = replace(lead, allowance=max(given, key=lambda allowance: allowance.amount))
    totals: dict[str, Any] = {
        name: sum(getattr(result, name) for result in results)
        for name in ("rounds_played", "streams", "undecided")
    }
    slacks = [result.least_slack for result in results if result.least_slack is not None]
    longest = max(result.longest for result in results)
    return replace(lead, seed=seed, longest=longest, least_slack=min(slacks, default=None), **totals)


def bundled(name: str | None, theorem: str | None, budget: Budget, workers: int) -> list[Job]:
    """Searches for one bundled inductor or all, which then share the seconds."""
    from regretproof.fuzzing.bundled import chosen_inductors

    names = chosen_inductors(name, theorem)
    seconds = budget.seconds and budget.seconds / math.ceil(len(names) / workers)
    return [Job(name, None, replace(budget, seconds=seconds)) for name in names]
