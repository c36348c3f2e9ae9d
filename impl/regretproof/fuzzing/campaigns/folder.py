"""A campaign's folder: its plan, and one file for each finished job."""

import hashlib
import json
import os
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from regretproof.errors import InputError
from regretproof.files import read_text, write_whole, writing
from regretproof.fuzzing.campaigns.jobs import Job
from regretproof.fuzzing.learners import chosen_seed
from regretproof.fuzzing.results import Result

FORMAT = 1
_Read = TypeVar("_Read")


class Plan(NamedTuple):
    """How the campaign was first cut into jobs, and a digest of each of the user's files at that time."""

    seed: int
    workers: int
    sources: dict[str, str]


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def plan(self, searches: Sequence[Job], seed: int | None, workers: int) -> Plan:
        """The first run's plan is never replaced, since its jobs could not be found without it."""
        own, file = Plan(chosen_seed(seed), workers, _sources(searches)), self.path / "campaign.json"
        if not file.exists():
            self._write(file, own._asdict(), _write_once)
        stored = _read(
            file, lambda plan: Plan(int(plan["seed"]), int(plan["workers"]), {**plan.get("sources", {})})
        )
        for source, digest in own.sources.items():
            if stored.sources.get(source, digest) != digest:
                raise InputError(
                    f"has changed since the campaign in {self.path} began; use a new folder", source
                )
        return stored if seed in (None, stored.seed) else own

    def result(self, job: Job) -> Result | None:
        file = self._file(job)
        return _read(file, lambda stored: Result.from_json(stored["result"])) if file.exists() else None

    def keep(self, job: Job, result: Result) -> None:
        # Two runs at once may finish the same timed job, and only one of them find the failure.
        write = write_whole if result.witness else _write_once
        self._write(self._file(job), {"job": json.loads(job.to_text()), "result": result.to_json()}, write)

    def _file(self, job: Job) -> Path:
        return self.path / f"job-{_digest(job.to_text().encode())}.json"

    def _write(self, file: Path, content: dict[str, Any], write: Callable[[Path, bytes], None]) -> None:
        with writing(self.path):
            write(file, json.dumps({"format": FORMAT, **content}).encode())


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


def _read(file: Path, reader: Callable[[Any], _Read]) -> _Read:
    try:
        stored = json.loads(read_text(file))
        if stored["format"] != FORMAT:
            raise InputError(f"has format {stored['format']!r}, and this version reads format {FORMAT}")
        return reader(stored)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"is not a campaign's file: {error!r:.200}", file) from None
    except InputError as error:
        raise InputError(error.cause, file, error.line) from None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _sources(searches: Sequence[Job]) -> dict[str, str]:
    """The files that the targets and the bounds name. What those import is not followed."""
    digests = {}
    for search in searches:
        if search.bound:
            place = search.target.rpartition(":")[0]
            learner = place if place.endswith(".py") else place.replace(".", "/") + ".py"
            for file in filter(None, (learner, search.bound.file)):
                with suppress(OSError):  # an installed module, or a file that only the workers have
                    digests[file] = _digest(Path(file).read_bytes())
    return digests
