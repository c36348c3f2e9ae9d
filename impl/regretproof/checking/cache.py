"""Keeps what earlier runs found. Evidence, a proof or a witness, is checked again by whoever reads it.

That a search found nothing cannot be checked. Such a note counts only under a seal, whose key is kept
outside the cache, so that no change to the cache can change a verdict.
"""

import hashlib
import hmac
import json
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import z3
from platformdirs import user_state_path

from regretproof.checking.stack import interrupted
from regretproof.files import cache_folder, write_whole
from regretproof.language import bundled
from regretproof.language.syntax import Entry
from regretproof.logic.statements import Definition
from regretproof.logic.terms import Term

_ENGINE_FOLDERS = ("logic", "language", "evaluation", "prover", "refuter", "checking")
_MAX_BYTES = 256 * 2**20
_OLD_NOTES_KEPT = 1000  # for a run that was cut short, and for undoing an edit


def _hash(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=16).hexdigest()


@cache
def _term_digest(term: Term) -> str:
    return digest(term.op, term.data, *term.args)


def digest(*parts: object) -> str:
    """A name for terms and plain values that is the same in every run."""
    return _hash(repr([_term_digest(part) if isinstance(part, Term) else part for part in parts]).encode())


@cache
def _engine() -> str:
    """Changes with any code or lemma on which a search depends."""
    sources = [file for name in _ENGINE_FOLDERS for file in (Path(__file__).parents[1] / name).rglob("*.py")]
    files = sorted([*sources, *bundled.LIBRARY.rglob("*.thm")])
    return _hash(b"\0".join([z3.get_full_version().encode(), *(file.read_bytes() for file in files)]))


@cache
def _key() -> bytes:
    """If it cannot be kept, it lasts for this run."""
    file, key = user_state_path("regretproof") / "seal", os.urandom(32)
    with suppress(OSError):
        if not file.exists() or file.stat().st_size != len(key):
            write_whole(file, key)
        return file.read_bytes()
    return key


def _setting(entry: Entry) -> str:
    """What all notes on a theorem depend on. An edit to its proof leaves this as it is."""
    scope = entry.scope
    parts: list[object] = [entry.name, entry.file.name, scope.variables, sorted(scope.bounded)]
    for item in scope.definitions:
        bodies = [item.body] if isinstance(item, Definition) else item.equations()
        parts += [item.symbol, item.parameters, *bodies]
    for example in entry.examples:
        parts += [list(example.values), *example.values.values(), *example.prior]
    return digest(*parts, *(hypothesis.term for hypothesis in scope.hypotheses))


@dataclass
class Notes:
    """On one theorem. The values are JSON."""

    evidence: dict[str, Any] = field(default_factory=dict)
    sealed: dict[str, Any] = field(default_factory=dict)
    wanted: set[str] = field(default_factory=set)  # the keys that this run asked for
    is_changed: bool = False

    @property
    def count(self) -> int:
        return len(self.evidence) + len(self.sealed)

    def get(self, key: str) -> tuple[Any, bool]:
        """The note or None, and whether it is sealed."""
        self.wanted.add(key)
        return self.sealed.get(key, self.evidence.get(key)), key in self.sealed

    def put(self, key: str, value: Any, *, is_evidence: bool) -> None:
        self.sealed.pop(key, None)
        (self.evidence if is_evidence else self.sealed)[key] = value
        self.is_changed = True

    def absorb(self, other: "Notes") -> None:
        self.evidence, self.sealed = other.evidence | self.evidence, other.sealed | self.sealed
        self.wanted |= other.wanted

    def pruned(self) -> list[dict[str, Any]]:
        def kept(notes: dict[str, Any]) -> dict[str, Any]:
            old = [key for key in notes if key not in self.wanted][-_OLD_NOTES_KEPT:]
            return {key: notes[key] for key in (*old, *(key for key in notes if key in self.wanted))}

        return [kept(self.evidence), kept(self.sealed)]


class Cache:
    """Notes in memory, and on disk too if `is_kept` and there is a folder that can be written."""

    def __init__(self, is_kept: bool) -> None:
        self._folder = cache_folder("proofs") if is_kept else None
        self._notes: dict[str, Notes] = {}
        self._saved: dict[str, Notes] = {}
        # Both are read before any worker is forked, so that all agree on them.
        self._engine, self._key = (_engine(), _key()) if self._folder else ("", b"")

    def notes(self, entry: Entry) -> Notes:
        return self._named(_setting(entry))

    def _named(self, name: str) -> Notes:
        if name not in self._notes:
            self._notes[name] = self._read(name)
        return self._notes[name]

    def _seal(self, name: str, sealed: object) -> str:
        return hmac.new(self._key, json.dumps([name, self._engine, sealed]).encode(), "sha256").hexdigest()

    def _read(self, name: str) -> Notes:
        with suppress(OSError, ValueError, RecursionError, MemoryError, zlib.error):
            content = (self._folder / name).read_bytes() if self._folder else b""
            match json.loads(zlib.decompressobj().decompress(content, _MAX_BYTES)):
                case [self._engine, dict(evidence), dict(sealed), seal]:
                    return Notes(evidence, sealed if seal == self._seal(name, sealed) else {})
        return Notes()

    def save(self, entry: Entry) -> None:
        notes = self._named(name := _setting(entry))
        if notes.is_changed:
            notes.is_changed, self._saved[name] = False, notes
            if self._folder and not interrupted.is_set():
                notes.absorb(self._read(name))  # another process may be at work on the same theorem
                evidence, sealed = notes.pruned()
                text = json.dumps([self._engine, evidence, sealed, self._seal(name, sealed)])
                with suppress(OSError):
                    write_whole(self._folder / name, zlib.compress(text.encode(), 1))

    def news(self) -> dict[str, Notes]:
        """What was saved since the last call, for a worker to send to its parent."""
        saved, self._saved = self._saved, {}
        return saved

    def merge(self, news: dict[str, Notes]) -> None:
        for name, notes in news.items():
            ours = self._notes.setdefault(name, notes)
            if ours is not notes:
                notes.absorb(ours)
                ours.evidence, ours.sealed, ours.wanted = notes.evidence, notes.sealed, notes.wanted
                ours.is_changed = True
