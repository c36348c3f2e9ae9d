"""Digests of all that a learner is made of: the modules that it imports, and the files that it reads."""

import hashlib
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec, source_from_cache
from typing import Any

from regretproof.fuzzing.shipping import is_installed, is_users, module_files

Sources = dict[str, str]  # from `module:NAME` or `file:PATH` to a digest
_MISSING = "missing"
_CHANGING = ("/proc/", "/sys/", "/dev/")


def digest_of(file: str | None) -> str:
    with suppress(OSError, ValueError):
        if file and os.path.isfile(file):
            with open(file, "rb") as content:
                return hashlib.file_digest(content, "sha256").hexdigest()[:16]
    return _MISSING


def _file_of(name: str) -> str | None:
    """Where a module would be found. A stored file gave the name, so nothing is imported."""
    top, *inner = name.split(".")
    try:
        spec = find_spec(top)
    except (ValueError, ImportError):
        return None
    for part in inner:
        places = spec and spec.submodule_search_locations
        spec = PathFinder.find_spec(part, list(places)) if places else None
    return spec.origin if spec else None


def present(keys: Iterable[str]) -> Sources:
    """The digests that these sources have now."""
    loaded, digests = module_files(), {}
    for key in keys:
        kind, _, name = key.partition(":")
        digests[key] = digest_of(name if kind == "file" else loaded.get(name) or _file_of(name))
    return digests


class Watch:
    """Notes what this process loads from now on."""

    def __init__(self) -> None:
        self._reported: set[str] = set()
        self._read: set[str] = set()
        self._written: set[str] = set()
        self._counts = (0, 0)
        self._folder = os.path.join(os.getcwd(), "")
        sys.addaudithook(self._note)

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            is_written = arguments[2] & (os.O_WRONLY | os.O_RDWR)
            (self._written if is_written else self._read).add(os.path.abspath(os.fsdecode(arguments[0])))

    def news(self) -> Sources:
        """The sources that have not been reported yet. Asked often, it sees each file as it was loaded."""
        if self._counts == (len(sys.modules), len(self._read)):
            return {}
        loaded = {
            name: file
            for name, file in module_files().items()
            # A module that is listed under a second name cannot be found again by that name.
            if (is_users(file) or is_installed(file)) and sys.modules[name].__name__ == name
        }
        read = {_source_of(file) for file in self._read - self._written} - {*loaded.values()}
        keys = {f"module:{name}" for name in loaded}
        # A path inside the project stays relative, since the project may be copied or moved.
        keys |= {
            f"file:{file.removeprefix(self._folder)}"
            for file in read
            if is_users(file) and not file.startswith(_CHANGING)
        }
        news = present(keys - self._reported)
        self._reported |= keys
        self._counts = len(sys.modules), len(self._read)
        return news


def _source_of(file: str) -> str:
    with suppress(ValueError):
        return source_from_cache(file) if file.endswith(".pyc") else file
    return file
