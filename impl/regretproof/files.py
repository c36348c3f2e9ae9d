"""Reads users' text files, and writes results whole or not at all."""

import codecs
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from regretproof.errors import InputError

MAX_DATA_BYTES = 256 * 2**20
_INPUT_ENDINGS = (".thm", ".toml", ".py", ".tex", ".csv", ".json", ".onnx")
_START_BYTES = 1000
# How earlier output begins, by which it is known under any name.
_STARTS = {".xml": rb"(<\?xml[^>]*>\s*)?<testsuite", ".html": rb"(?i)<!DOCTYPE html"}


def read_text(path: str | Path, max_bytes: int = MAX_DATA_BYTES, fallback: str | None = None) -> str:
    """The file's text with LF line ends. `-` is standard input. `fallback` is an encoding of single bytes."""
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
        if fallback is None or b"\0" in raw:
            line = raw.count(b"\n", 0, error.start) + 1
            raise InputError("is not UTF-8 text; save it as UTF-8", path, line) from None
        text = raw.decode(fallback)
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
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)


def _is_own_stream(path: Path) -> bool:
    """Whether it is standard output or error, as /dev/stdout is even where that leads to a file."""
    return path.is_symlink() and any(os.path.samestat(path.stat(), os.fstat(stream)) for stream in (1, 2))


def _is_written_through(path: Path) -> bool:
    return path.exists() and not path.is_dir() and (not path.is_file() or _is_own_stream(path))


def _holds_other_kind(file: Path, ending: str) -> bool:
    with file.open("rb") as stream:
        start = stream.read(_START_BYTES).removeprefix(codecs.BOM_UTF8).strip()
    if not start or re.match(_STARTS.get(ending, rb"(?!)"), start):
        return False
    # Many kinds of file end in .xml, so there the name says too little.
    return file.suffix.lower() != ending or (ending == ".xml" and start.startswith(b"<"))


def check_output(path: Path, ending: str) -> None:
    """Refuses a place where output would replace a file of another kind. `ending` is such as ".xml"."""
    with writing(path):
        if _is_written_through(path):
            return
        file = Path(os.path.realpath(path))
        is_named_as_input = file.suffix.lower() in _INPUT_ENDINGS and file.suffix.lower() != ending
        if file.is_dir() or is_named_as_input or (file.exists() and _holds_other_kind(file, ending)):
            cause = "the output would overwrite a file of another kind, or pass for one"
            raise InputError(f"{cause}; give it a new name, such as result{ending}", path)


def write_output(path: Path, content: bytes, ending: str) -> None:
    """Writes where the user asked, through any link or pipe. Call `check_output` before the work, too."""
    check_output(path, ending)
    with writing(path):
        if _is_written_through(path):
            with path.open("ab") as stream:
                stream.write(content)
        else:
            write_whole(Path(os.path.realpath(path)), content)


def cache_folder(name: str) -> Path | None:
    """A folder for results that can be computed again, or None where it cannot be written."""
    folder = Path(os.environ.get("REGRETPROOF_CACHE") or user_cache_path("regretproof"), name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
