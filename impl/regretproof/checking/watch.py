"""Waits for .thm files and papers to change."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from regretproof.errors import InputError
from regretproof.language.folders import thm_files
from regretproof.latex.tex.files import files_of, papers_and_others

_POLL_SECONDS = 0.2


def _state(paths: Sequence[Path]) -> dict[Path, tuple[int, int]]:
    state = {}
    for path in paths:
        # An editor may take a file away for a moment while it saves.
        with suppress(InputError, OSError):
            papers, others = papers_and_others([path])
            for file in (*thm_files(others), *(part for paper in papers for part in files_of(paper))):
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
