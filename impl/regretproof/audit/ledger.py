"""Reads a claim ledger: a TOML list of a paper's claims, and the evidence for each."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct, structs

from regretproof.audit.evidence import Source
from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.schemas import parse_toml, validated

FORMAT = 1
MAX_BYTES = 2**20
_ID = re.compile(r"\w[\w.\-]*(/\w[\w.\-]*)?")
_WEB_ADDRESS = re.compile(r"(?i)https?://\S+")
_Model = TypeVar("_Model", bound=Struct)
# What a name means in this ledger. It raises `InputError` if it means nothing, or may mean two things.
Resolver = Callable[[str, Path], Source]


class Status(StrEnum):
    HOLDS = "holds"
    REPAIRED = "repaired"
    FALSE = "false"
    OPEN = "open"
    NOT_CHECKABLE = "not-checkable"

    @property
    def is_settled(self) -> bool:
        return self not in (Status.OPEN, Status.NOT_CHECKABLE)


@dataclass(frozen=True)
class Claim:
    """`status` is what the ledger expects. A `slip` is a fault of notation or wording, not of substance.

    `reading` says how the paper's words are taken. `stricter` shows that a stricter reading would fail, which
    is not held against the author. `unproved` names the part of the claim that its theorems do not cover.
    An `own` claim is the auditor's, and not the paper's.
    """

    id: str
    title: str
    status: Status
    evidence: tuple[Source, ...] = ()
    where: str = ""
    says: str = ""
    repair: str = ""
    why: str = ""
    note: str = ""
    slip: bool = False
    headline: bool = False
    reading: str = ""
    stricter: tuple[Source, ...] = ()
    unproved: str = ""
    own: bool = False
    is_statement: bool = False  # the claim is its one theorem, so that theorem's verdict decides it

    @property
    def sources(self) -> tuple[Source, ...]:
        return self.evidence + self.stricter


@dataclass(frozen=True)
class Ledger:
    title: str
    claims: tuple[Claim, ...]
    author: str = ""
    summary: str = ""
    url: str = ""
    written_by: str = ""


class _WrittenClaim(Struct, forbid_unknown_fields=True):
    id: str
    title: str
    status: str
    evidence: tuple[str, ...] = ()
    where: str = ""
    says: str = ""
    repair: str = ""
    why: str = ""
    note: str = ""
    slip: bool = False
    headline: bool = False
    reading: str = ""
    stricter: tuple[str, ...] = ()
    unproved: str = ""
    own: bool = False


class _WrittenLedger(Struct, forbid_unknown_fields=True):
    format: int = FORMAT
    id: str = ""
    title: str = ""
    author: str = ""
    summary: str = ""
    url: str = ""
    written_by: str = ""
    claim: Any = ()


def _as_typed(table: dict[str, Any], model: type[_Model]) -> _Model:
    """Letter case in a field's name, and line breaks in its text, mean nothing."""
    fields = {key.lower(): " ".join(v.split()) if isinstance(v, str) else v for key, v in table.items()}
    if len(fields) < len(table):
        raise InputError("two fields differ only in letter case")
    return validated(fields, model, None)


def _check_support(claim: Claim) -> None:
    """A status needs evidence that could establish it, so a ledger cannot simply assert one."""
    refuted = any(source.refutes for source in claim.evidence)
    supported = any(not source.refutes for source in claim.evidence)
    status = claim.status
    if status in (Status.HOLDS, Status.REPAIRED) and not supported:
        raise InputError(f"the status {status} needs a theorem or other supporting evidence")
    if status in (Status.REPAIRED, Status.FALSE) and not refuted:
        raise InputError(f"the status {status} needs an erratum or other counterexample as evidence")
    if status is Status.HOLDS and refuted:
        raise InputError("a claim that holds cannot cite a counterexample")
    if status is Status.REPAIRED and not claim.repair:
        raise InputError("a repaired claim needs `repair`, which says what is true instead")
    if not status.is_settled and not claim.why:
        raise InputError(f"the status {status} needs `why`, which says what stands in the way")
    if claim.slip and status is not Status.REPAIRED:
        raise InputError("only a repaired claim can be a slip")
    if claim.stricter and not claim.reading:
        raise InputError("`stricter` needs `reading`, which says how the claim is read instead")
    if both := [source.name for source in claim.stricter if source in claim.evidence]:
        raise InputError(f"{both[0]} is under both `evidence` and `stricter`")


def _claim(table: dict[str, Any], prefix: str, source: Callable[[str], Source]) -> Claim:
    written = _as_typed(table, _WrittenClaim)
    if not written.title:
        raise InputError("this claim has no title")
    if not _ID.fullmatch(written.id):
        raise InputError("an id is made of letters, digits, dots and hyphens, with at most one /")
    if written.status.lower() not in list(Status):
        raise InputError(f"a status is one of {', '.join(Status)}, not {written.status}")
    meant: dict[str, Any] = {
        "id": written.id if "/" in written.id else f"{prefix}/{written.id}",
        "status": Status(written.status.lower()),
        "evidence": tuple(dict.fromkeys(map(source, written.evidence))),
        "stricter": tuple(dict.fromkeys(map(source, written.stricter))),
    }
    claim = Claim(**structs.asdict(written) | meant)
    _check_support(claim)
    return claim


def _read_ledger(path: Path, resolve: Resolver, taken: set[str]) -> Ledger:
    text = read_text(path, MAX_BYTES)
    content, line, claims = parse_toml(text, path), None, []
    # tomllib keeps no positions, so a claim's line is that of its [[claim]].
    starts = (n for n, line in enumerate(text.split("\n"), 1) if re.match(r"(?i)\s*\[\[\s*claim", line))
    try:
        written = _as_typed(content, _WrittenLedger)
        if written.format != FORMAT:
            raise InputError(f"has format {written.format}; this version reads format {FORMAT}")
        if written.url and not _WEB_ADDRESS.fullmatch(written.url):
            raise InputError("url must be a web address that starts with https:// or http://")
        if not written.claim:
            raise InputError("holds no [[claim]]")
        if not isinstance(written.claim, list) or not all(isinstance(c, dict) for c in written.claim):
            raise InputError("each claim must start with a line that is written [[claim]]")
        for table in written.claim:
            line = next(starts, None)
            claims.append(_claim(table, written.id or path.stem, lambda name: resolve(name, path)))
            if claims[-1].id in taken:
                raise InputError(f"the id {claims[-1].id} is used twice")
            taken.add(claims[-1].id)
    except InputError as error:
        raise InputError(error.cause, error.file or path, error.line or line) from None
    title = written.title or path.stem
    return Ledger(title, tuple(claims), written.author, written.summary, written.url, written.written_by)


def read_ledgers(paths: Iterable[Path], resolve: Resolver) -> list[Ledger]:
    taken: set[str] = set()
    return [_read_ledger(path, resolve, taken) for path in paths]
