"""Failing streams as files."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from regretproof.files import write_whole
from regretproof.fuzzing import stored
from regretproof.fuzzing.bounds import Bound
from regretproof.fuzzing.results import Result
from regretproof.fuzzing.streams import Stream

FOLDER = Path(".regretproof", "witnesses")


@dataclass(frozen=True)
class Witness:
    """Reading one imports nothing. Its target, and a game of the user's, name code."""

    target: str
    bound: Bound
    stream: Stream


class _File(msgspec.Struct):
    target: str
    bound: dict[str, Any]
    witness: dict[str, Any]


def _digest(content: object) -> str:
    return stored.digest(json.dumps(content, sort_keys=True), 8)


def _stem(target: str, bound: Bound) -> str:
    readable = re.sub(
        r"\W+", "-", f"{target.rpartition(':')[2]} {bound.name.rpartition(':')[2]}", flags=re.ASCII
    )
    return f"{readable.strip('-')[-60:]}-{_digest([target, bound.to_json()])}"


def save(result: Result, bound: Bound, folder: Path) -> None:
    """Sets `result.witness_file`. A folder that cannot be written costs the file, never the result."""
    if result.witness is None:
        return
    stream = result.witness.to_json()
    path = folder / f"{_stem(result.target, bound)}-{_digest(stream)}.json"
    content = stored.encoded(
        target=result.target, bound=bound.to_json(), verdict=result.verdict, witness=stream
    )
    try:
        write_whole(path, content)
        result.witness_file = path
    except OSError as error:
        print(f"warning: the witness was not saved in {folder}: {error.strerror}", file=sys.stderr)


def read(path: Path) -> Witness:
    with stored.reading(path, "a witness"):
        file = stored.read(path, _File)
        return Witness(file.target, Bound(**file.bound), Stream.from_json(file.witness))


def saved(target: str, bound: Bound, folder: Path) -> Iterator[Stream]:
    for path in sorted(folder.glob(f"{_stem(target, bound)}-*.json")):
        yield read(path).stream


def is_witness(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def is_own(path: Path, folder: Path) -> bool:
    """Whether the file itself, and not only a link to it, is in the user's own folder of witnesses."""
    return path.resolve().parent == folder.resolve()
