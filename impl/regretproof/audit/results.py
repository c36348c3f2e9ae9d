"""What an audit finds."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from regretproof.audit.evidence import Finding, Kind, Source
from regretproof.audit.ledger import Claim, Ledger, Status
from regretproof.checking.results import TheoremResult
from regretproof.language.syntax import Entry


class Scope(StrEnum):
    """How far the evidence for a true claim reaches."""

    ALL_SIZES = "all-sizes"
    IN_PART = "in-part"
    SMALL_CASES = "small-cases"

    @property
    def phrase(self) -> str:
        return _PHRASES[self]


_PHRASES = {
    Scope.ALL_SIZES: "proved for all sizes",
    Scope.IN_PART: "proved in part",
    Scope.SMALL_CASES: "checked on small cases",
}


@dataclass(frozen=True)
class Evidence:
    """A source, and what it showed. One from a .thm file also has its entry and the checker's result."""

    source: Source
    finding: Finding
    entry: Entry | None = None
    theorem: TheoremResult | None = None

    def to_json(self) -> dict[str, Any]:
        finding, theorem = self.finding, self.theorem
        witness = None if theorem is None else theorem.counterexample
        return {
            "kind": self.source.kind,
            "name": self.source.name,
            "ok": finding.ok,
            "refutes": self.source.refutes,
            "summary": finding.summary,
            "cautions": list(finding.cautions),
            "least_slack": finding.slack,
            "table": finding.table and asdict(finding.table),
            "verdict": None if theorem is None else theorem.verdict,
            "counterexample": witness and witness.to_json(),
            "theorem": None if theorem is None else theorem.to_json(),
        }


@dataclass(frozen=True)
class Ruling:
    """`status` is what the evidence established, which is not the claim's own where some of it failed.

    `evidence` is all that was run for the claim: what bears on it, and then what bears on a stricter reading.
    """

    claim: Claim
    status: Status
    evidence: tuple[Evidence, ...]
    command: str  # which repeats this ruling alone

    @property
    def ok(self) -> bool:
        return all(item.finding.ok for item in self.evidence)

    @property
    def direct(self) -> list[Evidence]:
        """What bears on the claim as it is read. A false claim starts with its counterexamples."""
        items = [item for item in self.evidence if item.source in self.claim.evidence]
        return sorted(items, key=lambda item: self.status is Status.FALSE and not item.source.refutes)

    @property
    def stricter(self) -> list[Evidence]:
        return [item for item in self.evidence if item.source in self.claim.stricter]

    @property
    def scope(self) -> Scope | None:
        """Of a claim that holds, or of its repair."""
        if self.status not in (Status.HOLDS, Status.REPAIRED):
            return None
        if not self.claim.is_statement and all(
            source.kind is not Kind.PROOF for source in self.claim.evidence
        ):
            return Scope.SMALL_CASES
        return Scope.IN_PART if self.claim.unproved else Scope.ALL_SIZES

    @property
    def is_slip(self) -> bool:
        return self.claim.slip and self.ok

    @property
    def cautions(self) -> list[str]:
        return [caution for item in self.evidence for caution in item.finding.cautions]

    @property
    def least_slack(self) -> float | None:
        return min((e.finding.slack for e in self.direct if e.finding.slack is not None), default=None)

    @property
    def kinds(self) -> str:
        counts = Counter(item.source.kind for item in self.direct)
        return ", ".join(kind if count == 1 else f"{kind} ×{count}" for kind, count in counts.items())

    def to_json(self) -> dict[str, Any]:
        return {
            **{name: value for name, value in vars(self.claim).items() if name != "is_statement"},
            "status": self.status,
            "expected": self.claim.status,
            "scope": self.scope,
            "ok": self.ok,
            "least_slack": self.least_slack,
            "command": self.command,
            "evidence": [item.to_json() for item in self.direct],
            "stricter": [item.to_json() for item in self.stricter],
        }


@dataclass(frozen=True)
class Tally:
    """How many claims have each status, and how many of the true or repaired ones have each scope."""

    counts: dict[Status, int]
    scopes: dict[Scope, int]

    @classmethod
    def of(cls, rulings: Iterable[Ruling]) -> "Tally":
        found = Counter(label for ruling in rulings for label in (ruling.status, ruling.scope))
        return cls({status: found[status] for status in Status}, {scope: found[scope] for scope in Scope})

    @property
    def reach(self) -> str:
        return ", ".join(f"{count} {scope.phrase}" for scope, count in self.scopes.items() if count)


@dataclass(frozen=True)
class Paper:
    ledger: Ledger
    rulings: tuple[Ruling, ...]

    @property
    def summary(self) -> str:
        """The ledger's, which stands only if all of its evidence does."""
        return self.ledger.summary if all(ruling.ok for ruling in self.rulings) else ""

    @property
    def theirs(self) -> list[Ruling]:
        return [ruling for ruling in self.rulings if not ruling.claim.own]

    def to_json(self) -> dict[str, Any]:
        told = {name: getattr(self.ledger, name) for name in ("title", "author", "url", "written_by")}
        ids = [ruling.claim.id for ruling in self.theirs]
        return {**told, "summary": self.summary, "claims": ids, **asdict(Tally.of(self.theirs))}


@dataclass(frozen=True)
class Audit:
    papers: tuple[Paper, ...]

    @property
    def rulings(self) -> list[Ruling]:
        return [ruling for paper in self.papers for ruling in paper.rulings]

    @property
    def theirs(self) -> list[Ruling]:
        """The papers' claims."""
        return [ruling for paper in self.papers for ruling in paper.theirs]

    @property
    def own(self) -> list[Ruling]:
        """The auditor's own theorems."""
        return [ruling for ruling in self.rulings if ruling.claim.own]

    @property
    def ok(self) -> bool:
        return all(ruling.ok for ruling in self.rulings)

    @property
    def evidence(self) -> list[Evidence]:
        """Each piece once, however many claims cite it."""
        return list({item.source: item for ruling in self.rulings for item in ruling.evidence}.values())

    def counts(self) -> dict[Status, int]:
        return Tally.of(self.rulings).counts

    def to_json(self) -> dict[str, Any]:
        return {
            "claims": [ruling.to_json() for ruling in self.rulings],
            "counts": self.counts(),
            "papers": [paper.to_json() for paper in self.papers],
            "own": {"claims": [ruling.claim.id for ruling in self.own], **asdict(Tally.of(self.own))},
            "ok": self.ok,
        }
