"""Runs the evidence of each claim, and rules on the claim."""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from regretproof.audit.evidence import Finding, Kind, Source
from regretproof.audit.ledger import MAX_BYTES, Claim, Ledger, Status, read_ledgers, suggestion
from regretproof.audit.results import Audit, Evidence, Paper, Ruling
from regretproof.checking.results import TheoremResult
from regretproof.checking.run import Options, check_entries, load
from regretproof.checking.stack import with_deep_stack
from regretproof.checking.text import remarks
from regretproof.checking.workers import cores, shared_out
from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.language import bundled
from regretproof.language.syntax import Entry

Progress = Callable[[float, float], None]
_STATUSES = {"proved": Status.HOLDS, "refuted": Status.FALSE}
_CLAIM_HEADER = re.compile(rb"(?im)^\W*\[\[\s*claim")
_EXPERIMENT = re.compile(r"(check|fuzz):")


def _ledger_files(paths: Sequence[Path]) -> list[Path]:
    """The .toml files named, and those in the folders named that hold a claim."""
    files = []
    for path in paths:
        if path.is_dir():
            found = (file for file in sorted(path.rglob("*.[tT][oO][mM][lL]")) if file.is_file())
            try:
                files += [file for file in found if _CLAIM_HEADER.search(file.read_bytes())]
            except OSError as error:
                raise InputError(f"cannot be read: {error.strerror}", error.filename) from None
        elif path.suffix.lower() == ".toml":
            files.append(path)
    return list({file.resolve(): file for file in files}.values())


def _named(entries: Sequence[Entry]) -> dict[str, Entry]:
    """A name that several files state is cited as FILE:NAME."""
    counts = Counter(entry.name for entry in entries)
    return {e.name if counts[e.name] == 1 else f"{e.file}:{e.name}": e for e in entries}


def _source(name: str, entry: Entry) -> Source:
    return Source(name, Kind.COUNTEREXAMPLE if entry.is_erratum else Kind.PROOF, entry.is_erratum)


def _uncited(own: Mapping[str, Entry], ledgers: Sequence[Ledger]) -> list[Ledger]:
    """Each theorem that no ledger cites is a claim of its own, under the name of its file."""
    cited = {source.name for ledger in ledgers for claim in ledger.claims for source in claim.evidence}
    claims: dict[Path, list[Claim]] = {}
    for name, entry in own.items():
        if name not in cited:
            claim = Claim(
                f"{entry.file.stem}/{entry.name}",
                entry.summary or entry.name,
                Status.FALSE if entry.is_erratum else Status.HOLDS,
                (_source(name, entry),),
                where=f"line {entry.line}",
                is_statement=True,
            )
            claims.setdefault(entry.file, []).append(claim)
    return [Ledger(str(file), tuple(found)) for file, found in claims.items()]


def _read(paths: Sequence[Path]) -> tuple[list[Ledger], dict[str, Entry]]:
    files = _ledger_files(paths or [bundled.SPEC])
    theorem_paths = [path for path in paths if path.is_dir() or path.suffix.lower() != ".toml"]
    if files:  # a folder may hold only a ledger
        theorem_paths = [p for p in theorem_paths if not p.is_dir() or any(p.rglob("*.[tT][hH][mM]"))]
    own = _named(load(theorem_paths)) if theorem_paths else {}
    if not files:
        return _uncited(own, []), own
    hidden = {entry.name for entry in own.values()}
    standard = bundled.library() | bundled.specification()
    entries = {name: entry for name, entry in standard.items() if name not in hidden} | own
    sources = {name: _source(name, entry) for name, entry in entries.items()}
    if any(_EXPERIMENT.search(read_text(file, MAX_BYTES)) for file in files):
        from regretproof.audit import experiments  # loads the inductors, which is slow

        sources |= experiments.sources()
    ledgers = read_ledgers(files, sources)
    return ledgers + _uncited(own, ledgers), entries


def _chosen(ledgers: list[Ledger], wanted: Collection[str]) -> list[Ledger]:
    """A claim is chosen by its id, or by the part of it before the slash."""

    def names(claim: Claim) -> set[str]:
        return {claim.id, claim.id.partition("/")[0]}

    known = sorted({name for ledger in ledgers for claim in ledger.claims for name in names(claim)})
    for name in wanted:
        if name not in known:
            raise InputError(f"no claim has the id {name}{suggestion(name, known)}")
    kept = [[c for c in ledger.claims if not wanted or not names(c).isdisjoint(wanted)] for ledger in ledgers]
    # A summary speaks for all of a ledger's claims, so it is dropped if any is left out.
    return [
        replace(old, claims=tuple(claims), summary=old.summary if len(claims) == len(old.claims) else "")
        for old, claims in zip(ledgers, kept, strict=True)
        if claims
    ]


def _theorem_finding(result: TheoremResult) -> Finding:
    if not result.ok:
        faults = [f"line {remark.line}: {remark.text}" for remark in remarks(result) if remark.is_fault]
        return Finding(False, f"The verdict is {result.verdict}{f' ({faults[0]})' if faults else ''}.")
    if result.is_erratum:
        return Finding(True, f"Refuted by {result.counterexample}.")
    return Finding(True, "Proved for all values.")


def _gathered(
    sources: Sequence[Source], entries: Mapping[str, Entry], options: Options, progress: Progress
) -> dict[Source, Evidence]:
    stated = [source for source in sources if source.name in entries]
    # Fuzz runs take longest, so they start first.
    others = sorted((s for s in sources if s.name not in entries), key=lambda s: s.kind is not Kind.FUZZ)
    report = check_entries(
        [entries[source.name] for source in stated],
        options,
        lambda done, total: progress(done / total * len(stated), len(sources)),
    )
    found = {
        source: Evidence(source, _theorem_finding(result), entries[source.name], result)
        for source, result in zip(stated, report.theorems, strict=True)
    }
    if others:
        from regretproof.audit.experiments import perform

        for place, finding in shared_out(lambda n: perform(others[n]), len(others), options.jobs or cores()):
            found[others[place]] = Evidence(others[place], finding or Finding(False, "Its process died."))
            progress(len(found), len(sources))
    return found


def _status(claim: Claim, evidence: Sequence[Evidence]) -> Status:
    if claim.is_statement and (theorem := evidence[0].theorem) is not None:
        return _STATUSES.get(theorem.verdict, Status.OPEN)
    return claim.status if all(item.finding.ok for item in evidence) else Status.OPEN


@with_deep_stack
def audit(
    paths: Sequence[Path | str] | Path | str = (),
    claims: Collection[str] | str = (),
    options: Options | None = None,
    progress: Progress | None = None,
) -> Audit:
    """The claims of these ledgers, .thm files and folders; with no path, those of the two bundled papers."""
    files = [Path(paths)] if isinstance(paths, Path | str) else [*map(Path, paths)]
    ledgers, entries = _read(files)
    ledgers = _chosen(ledgers, [claims] if isinstance(claims, str) else claims)
    sources = dict.fromkeys(
        source for ledger in ledgers for claim in ledger.claims for source in claim.evidence
    )
    found = _gathered(list(sources), entries, options or Options(), progress or (lambda done, total: None))

    def ruling(claim: Claim) -> Ruling:
        evidence = tuple(found[source] for source in claim.evidence)
        command = shlex.join(["regretproof", "audit", *map(str, files), "--claim", claim.id])
        return Ruling(claim, _status(claim, evidence), evidence, command)

    return Audit(tuple(Paper(ledger, tuple(map(ruling, ledger.claims))) for ledger in ledgers))
