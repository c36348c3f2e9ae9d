"""Runs the evidence of each claim, and rules on the claim."""

import pickle
import re
import shlex
from collections.abc import Callable, Collection, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from regretproof.audit.citations import BUNDLED, Citations
from regretproof.audit.evidence import Finding, Kind, Source
from regretproof.audit.ledger import Claim, Ledger, Status, read_ledgers
from regretproof.audit.results import Audit, Evidence, Paper, Ruling
from regretproof.checking.results import Note, TheoremResult
from regretproof.checking.run import Options, check_entries, load
from regretproof.checking.stack import with_deep_stack
from regretproof.checking.workers import Workers, cores
from regretproof.errors import InputError
from regretproof.language.folders import SPEC, files_under, is_from_latex
from regretproof.language.syntax import Entry
from regretproof.schemas import suggestion

Progress = Callable[[float, float], None]
_CLAIMS = re.compile(rb"""(?im)^\W*(\[\[[\s"']*claim|\[\s*claim\s*]|claim\s*=\s*\[\s*{)""")


def _holds_claims(file: Path) -> bool:
    """Also where the ledger has a fault or is UTF-16, which must be reported and not passed over."""
    return _CLAIMS.search(file.read_bytes().replace(b"\0", b"").replace(b"\r", b"\n")) is not None


def ledger_files(paths: Sequence[Path]) -> list[Path]:
    """The .toml files named, and those in the folders named that hold a claim."""
    files: list[Path] = []
    for path in paths:
        if path.is_dir():
            try:
                files += filter(_holds_claims, files_under(path, ".toml"))
            except OSError as error:
                raise InputError(f"cannot be read: {error.strerror}", error.filename) from None
        elif path.suffix.lower() == ".toml":
            files.append(path)
    return list({file.resolve(): file for file in files}.values())


def _holds_theorems(folder: Path) -> bool:
    return not all(map(is_from_latex, files_under(folder, ".thm")))


def _uncited(citations: Citations, ledgers: Sequence[Ledger]) -> list[Ledger]:
    """Each theorem that no ledger cites is a claim of its own, under the name of its file."""
    cited = {source.name for ledger in ledgers for claim in ledger.claims for source in claim.sources}
    claims: dict[Path, list[Claim]] = {}
    for name, entry in citations.own.items():
        if name not in cited:
            claim = Claim(
                f"{entry.file.stem}/{entry.name}",
                entry.summary or entry.name,
                Status.FALSE if entry.is_erratum else Status.HOLDS,
                (citations.source_of(name, entry),),
                where=f"line {entry.line}",
                is_statement=True,
            )
            claims.setdefault(entry.file, []).append(claim)
    return [Ledger(str(file), tuple(found)) for file, found in claims.items()]


def _read(paths: Sequence[Path]) -> tuple[list[Ledger], dict[Source, Entry]]:
    files = ledger_files(paths or [SPEC])
    theorem_paths = [path for path in paths if path.is_dir() or path.suffix.lower() != ".toml"]
    if files:  # a folder may hold only a ledger
        theorem_paths = [p for p in theorem_paths if not p.is_dir() or _holds_theorems(p)]
    citations = Citations(load(theorem_paths) if theorem_paths else [])
    ledgers = read_ledgers(files, citations.resolve)
    return ledgers + _uncited(citations, ledgers), citations.entries


def _chosen(ledgers: list[Ledger], wanted: Collection[str]) -> list[Ledger]:
    """A claim is chosen by its id, or by the part of it before the slash."""

    def names(claim: Claim) -> set[str]:
        return {claim.id, claim.id.partition("/")[0]}

    known = sorted({name for ledger in ledgers for claim in ledger.claims for name in names(claim)})
    for name in wanted:
        if name not in known:
            raise InputError(f"no claim has the id {name}{suggestion(name, known)}")
    kept = [[c for c in ledger.claims if not wanted or not names(c).isdisjoint(wanted)] for ledger in ledgers]
    # A summary speaks for all of a paper's claims, so it is dropped if any is left out.
    return [
        replace(
            old,
            claims=tuple(claims),
            summary=old.summary if all(c.own or c in claims for c in old.claims) else "",
        )
        for old, claims in zip(ledgers, kept, strict=True)
        if claims
    ]


def _shows_its_verdict(result: TheoremResult) -> bool:
    """A check lets a line pass that only repeats a hypothesis. That is no evidence for a claim."""
    return not result.is_in_doubt and not result.assumes_conclusion


def _theorem_finding(source: Source, result: TheoremResult) -> Finding:
    def told(notes: Iterable[Note]) -> list[str]:
        return [f"{note.file.name}:{note.line}: {note.text}" for note in notes]

    if result.ok and _shows_its_verdict(result):
        summary = f"Refuted by {result.counterexample}." if result.is_erratum else "Proved for all values."
        cautions = told(result.cautions)
        if source.name.startswith(BUNDLED):
            cautions.append(f"{result.name} is a theorem that comes with regretproof, and not one of yours")
        return Finding(True, summary, cautions=tuple(cautions))
    faults = told(remark for remark in result.remarks() if remark.is_fault) or told(result.cautions)
    return Finding(False, f"The verdict is {result.verdict} ({'; '.join(faults)}).")


def _experiments(
    sources: Sequence[Source], jobs: int
) -> Generator[tuple[Source, Finding | None], None, None]:
    from regretproof.audit.experiments import perform

    workers = Workers(perform, pickle.dumps(perform), jobs)
    workers.add(sorted(sources, key=lambda source: source.kind is not Kind.FUZZ))  # the longest first
    return workers.results()


def _gathered(
    sources: Sequence[Source], entries: Mapping[Source, Entry], options: Options, progress: Progress
) -> dict[Source, Evidence]:
    stated = [source for source in sources if source in entries]
    report = check_entries(
        [entries[source] for source in stated],
        options,
        lambda done, total: progress(done / total * len(stated), len(sources)),
    )
    found = {
        source: Evidence(source, _theorem_finding(source, result), entries[source], result)
        for source, result in zip(stated, report.theorems, strict=True)
    }
    if others := [source for source in sources if source not in entries]:
        with closing(_experiments(others, options.jobs or cores())) as findings:
            for source, finding in findings:
                found[source] = Evidence(
                    source,
                    finding or Finding(False, "The process that ran it died, perhaps for lack of memory."),
                )
                progress(len(found), len(sources))
    return found


def _status(claim: Claim, evidence: Sequence[Evidence]) -> Status:
    if claim.is_statement and (theorem := evidence[0].theorem) is not None:
        if theorem.verdict == "refuted":
            return Status.FALSE
        return Status.HOLDS if theorem.verdict == "proved" and _shows_its_verdict(theorem) else Status.OPEN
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
        source for ledger in ledgers for claim in ledger.claims for source in claim.sources
    )
    found = _gathered(list(sources), entries, options or Options(), progress or (lambda done, total: None))

    def ruling(claim: Claim) -> Ruling:
        evidence = tuple(found[source] for source in claim.sources)
        command = shlex.join(["regretproof", "audit", *map(str, files), "--claim", claim.id])
        return Ruling(claim, _status(claim, evidence), evidence, command)

    return Audit(tuple(Paper(ledger, tuple(map(ruling, ledger.claims))) for ledger in ledgers))
