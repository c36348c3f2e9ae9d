"""What an audit finds."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from regretproof.audit.evidence import Finding, Source
from regretproof.audit.ledger import Claim, Ledger, Status
from regretproof.checking.results import TheoremResult
from regretproof.language.syntax import Entry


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
    """`status` is what the evidence established, which is not the claim's own where some of it failed."""

    claim: Claim
    status: Status
    evidence: tuple[Evidence, ...]
    command: str  # which repeats this ruling alone

    @property
    def ok(self) -> bool:
        return all(item.finding.ok for item in self.evidence)

    @property
    def is_slip(self) -> bool:
        return self.claim.slip and self.ok

    @property
    def cautions(self) -> list[str]:
        return [caution for item in self.evidence for caution in item.finding.cautions]

    @property
    def least_slack(self) -> float | None:
        return min((e.finding.slack for e in self.evidence if e.finding.slack is not None), default=None)

    @property
    def kinds(self) -> str:
        counts = Counter(item.source.kind for item in self.evidence)
        return ", ".join(kind if count == 1 else f"{kind} ×{count}" for kind, count in counts.items())

    def to_json(self) -> dict[str, Any]:
        return {
            **{name: value for name, value in vars(self.claim).items() if name != "is_statement"},
            "status": self.status,
            "expected": self.claim.status,
            "ok": self.ok,
            "least_slack": self.least_slack,
            "command": self.command,
            "evidence": [item.to_json() for item in self.evidence],
        }


@dataclass(frozen=True)
class Paper:
    ledger: Ledger
    rulings: tuple[Ruling, ...]

    @property
    def summary(self) -> str:
        """The ledger's, which stands only if all of its evidence does."""
        return self.ledger.summary if all(ruling.ok for ruling in self.rulings) else ""


@dataclass(frozen=True)
class Audit:
    papers: tuple[Paper, ...]

    @property
    def rulings(self) -> list[Ruling]:
        return [ruling for paper in self.papers for ruling in paper.rulings]

    @property
    def ok(self) -> bool:
        return all(ruling.ok for ruling in self.rulings)

    @property
    def evidence(self) -> list[Evidence]:
        """Each piece once, however many claims cite it."""
        return list({item.source: item for ruling in self.rulings for item in ruling.evidence}.values())

    def counts(self) -> dict[Status, int]:
        return {status: sum(ruling.status is status for ruling in self.rulings) for status in Status}

    def to_json(self) -> dict[str, Any]:
        return {
            "claims": [ruling.to_json() for ruling in self.rulings],
            "counts": self.counts(),
            "ok": self.ok,
        }
