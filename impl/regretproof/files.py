"""Reads users' text files, and writes results whole or not at all."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from regretproof.errors import InputError

MAX_DATA_BYTES = 256 * 2**20


def read_text(path: str | Path, max_bytes: int = MAX_DATA_BYTES) -> str:
    """The file's text with LF line ends. `-` is standard input."""
    try:
        if str(path) == "-":
            raw = sys.stdin.buffer.read(max_bytes + 1)
        else:
            with open(path, "rb") as stream:
                raw = stream.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None
    if len(raw) > max_bytes:
        raise InputError(f"is larger than the limit of {max_bytes:,} bytes", path)
    try:
        text = raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError("is not UTF-8 text; save it as UTF-8", path, line) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Reports a failure to write this file or folder as the user's to mend."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from None


def write_whole(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that an interrupt or a second run never leaves half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(content)
        os.replace(draft, path)


def cache_folder(name: str) -> Path | None:
    """A folder for results that can be computed again, or None where it cannot be written."""
    folder = Path(os.environ.get("REGRETPROOF_CACHE") or user_cache_path("regretproof"), name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
