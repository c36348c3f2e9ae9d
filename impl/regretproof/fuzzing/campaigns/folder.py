"""A campaign's folder: its plan, and a file for each job that finished on one version of the learner."""

import json
import os
import secrets
from pathlib import Path
from typing import Annotated, Any

import msgspec

from regretproof.files import write_whole, writing
from regretproof.fuzzing import stored
from regretproof.fuzzing.campaigns.jobs import Finished, Job
from regretproof.fuzzing.learners import chosen_seed
from regretproof.fuzzing.results import Result, Verdict

_KIND = "a campaign's file"


class Plan(msgspec.Struct, frozen=True):
    """How the campaign was first cut into jobs."""

    seed: Annotated[int, msgspec.Meta(ge=0)]
    workers: Annotated[int, msgspec.Meta(ge=1)]


class _JobFile(msgspec.Struct):
    result: dict[str, Any]
    sources: dict[str, str] = {}


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def plan(self, seed: int | None, workers: int) -> Plan:
        """The first run's plan is never replaced, since its jobs could not be found without it."""
        own, file = Plan(chosen_seed(seed), workers), self.path / "campaign.json"
        if not file.exists():
            self._write(file, msgspec.structs.asdict(own))
        with stored.reading(file, _KIND):
            first = stored.read(file, Plan)
        return first if seed in (None, first.seed) else own

    def finished(self, jobs: list[Job]) -> dict[str, list[Finished]]:
        """What is stored for each of these jobs, by its key."""
        found: dict[str, list[Finished]] = {job.key: [] for job in jobs}
        for file in sorted(self.path.glob("job-*.json")):
            if (key := file.stem.split("-")[1]) in found:
                with stored.reading(file, _KIND):
                    content = stored.read(file, _JobFile)
                    found[key].append(Finished(Result.from_json(content.result), content.sources))
        return found

    def keep(self, job: Job, finished: Finished) -> None:
        """Two runs at once may finish one timed job differently, so each verdict has its own file."""
        result, sources = finished
        verdict = "" if result.verdict is Verdict.NOT_FOUND else f"-{result.verdict}"
        version = stored.digest(
            json.dumps([sources, result.witness and result.witness.to_json()], sort_keys=True), 8
        )
        content = {"job": job.to_json(), "result": result.to_json(), "sources": sources}
        self._write(self.path / f"job-{job.key}-{version}{verdict}.json", content)

    def _write(self, file: Path, content: dict[str, Any]) -> None:
        with writing(self.path):
            _write_once(file, stored.encoded(**content))


def _write_once(file: Path, content: bytes) -> None:
    """Whole, and only if no other run has written the file."""
    draft = file.with_name(f".writing-{secrets.token_hex(8)}")
    write_whole(draft, content)
    try:
        os.link(draft, file)
    except OSError:  # it is there already, or the file system has no links
        if not file.exists():
            draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
