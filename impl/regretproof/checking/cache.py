"""Keeps what earlier runs found. Evidence, a proof or a witness, is checked again by whoever reads it.

That a search found nothing cannot be checked. Such a note counts only under a seal, whose key is kept
outside the cache, so that no change to the cache can change a verdict.
"""

import hashlib
import hmac
import json
import os
import shutil
import tempfile
import weakref
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import z3
from platformdirs import user_state_path

from regretproof.files import cache_folder, write_whole
from regretproof.language import bundled
from regretproof.language.syntax import Entry
from regretproof.logic.statements import Definition
from regretproof.logic.terms import Term, term_cache

_ENGINE_FOLDERS = ("logic", "language", "evaluation", "prover", "refuter", "checking")
_MAX_BYTES = 256 * 2**20
_OLD_NOTES_KEPT = 1000  # for a run that was cut short, and for undoing an edit


def _hash(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=16).hexdigest()


@term_cache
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
        parts += [list(example.values), *example.values.values(), *example.prior, example.dim, example.given]
    return digest(*parts, *(hypothesis.term for hypothesis in scope.hypotheses))


@dataclass
class Notes:
    """On one theorem. The values are JSON."""

    name: str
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

    def prune(self) -> None:
        for notes in (self.evidence, self.sealed):
            for key in [key for key in notes if key not in self.wanted][:-_OLD_NOTES_KEPT]:
                del notes[key]


@dataclass
class Cache:
    """A folder of notes, through which the processes of one run also share what they find."""

    folder: Path | None = None  # with none, nothing is kept
    engine: str = ""
    key: bytes = b""

    @classmethod
    def opened(cls, is_kept: bool) -> "Cache":
        """If it is not kept, or cannot be, it lasts as long as this object."""
        if is_kept and (folder := cache_folder("proofs")):
            return cls(folder, _engine(), _key())
        try:
            passing = cls(Path(tempfile.mkdtemp(prefix="regretproof-")), key=os.urandom(32))
        except OSError:
            return cls()
        weakref.finalize(passing, shutil.rmtree, str(passing.folder), ignore_errors=True)
        return passing

    def notes(self, entry: Entry) -> Notes:
        return self._read(_setting(entry))

    def _seal(self, name: str, sealed: object) -> str:
        return hmac.new(self.key, json.dumps([name, self.engine, sealed]).encode(), "sha256").hexdigest()

    def _read(self, name: str) -> Notes:
        with suppress(OSError, ValueError, RecursionError, MemoryError, zlib.error):
            content = (self.folder / name).read_bytes() if self.folder else b""
            match json.loads(zlib.decompressobj().decompress(content, _MAX_BYTES)):
                case [self.engine, dict(evidence), dict(sealed), seal]:
                    return Notes(name, evidence, sealed if seal == self._seal(name, sealed) else {})
        return Notes(name)

    def save(self, notes: Notes, *, prune: bool = False) -> None:
        """Only after a whole examination is it known which notes are no longer wanted."""
        if self.folder and notes.is_changed:
            stored = self._read(notes.name)  # another process may be at work on the same theorem
            notes.evidence, notes.sealed = stored.evidence | notes.evidence, stored.sealed | notes.sealed
            notes.is_changed = False
            if prune:
                notes.prune()
            text = json.dumps(
                [self.engine, notes.evidence, notes.sealed, self._seal(notes.name, notes.sealed)]
            )
            with suppress(OSError):
                write_whole(self.folder / notes.name, zlib.compress(text.encode(), 1))
