"""Waits for .thm files to change."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from regretproof.errors import InputError
from regretproof.language.folders import thm_files

_POLL_SECONDS = 0.2


def _state(paths: Sequence[Path]) -> dict[Path, tuple[int, int]]:
    state = {}
    for path in paths:
        # An editor may take a file away for a moment while it saves.
        with suppress(InputError, OSError):
            for file in thm_files([path]):
                status = file.stat()
                state[file] = status.st_mtime_ns, status.st_size
    return state


def changes(paths: Sequence[Path]) -> Iterator[None]:
    """Yields at once, and again whenever a file was saved, added or removed since."""
    while True:
        seen = _state(paths)
        yield
        while _state(paths) == seen:
            time.sleep(_POLL_SECONDS)
