"""What a check finds."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from regretproof.checking.stack import with_deep_stack
from regretproof.language.text import show
from regretproof.logic.statements import Claim
from regretproof.logic.terms import Term
from regretproof.refuter.witness import Witness

Verdict = Literal["proved", "refuted", "undefined", "vacuous", "open"]
StepKind = Literal["have", "show", "link"]


class InternalError(Exception):
    """The kernel and the evaluator contradict each other, so one of them has a bug."""


@dataclass(frozen=True)
class StepResult:
    """A `have`, a `show` or a link of a chain. True if it is proved."""

    line: int
    kind: StepKind
    level: int  # how many `have`s it is nested in
    term: Term = field(repr=False)  # as written
    verdict: Verdict
    counterexample: Witness | None = None
    lemmas: tuple[str, ...] = ()  # that its kernel proof applies
    axioms: tuple[str, ...] = ()  # that its kernel proof rests on, also through lemmas
    needs: tuple[str, ...] = ()  # conditions that were missing
    tested: str = ""  # how hard a counterexample was looked for

    @property
    def text(self) -> str:
        return show(self.term)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def to_json(self) -> dict[str, Any]:
        return {
            "line": self.line,
            "verdict": self.verdict,
            "counterexample": self.counterexample and self.counterexample.to_json(),
            "kind": self.kind,
            "level": self.level,
            "text": self.text,
            "lemmas": list(self.lemmas),
            "axioms": list(self.axioms),
            "needs": list(self.needs),
            "tested": self.tested or None,
        }


@dataclass(frozen=True)
class Note:
    """A remark on one line of a theorem or of its proof."""

    file: Path
    line: int
    text: str


@dataclass(frozen=True)
class Opinion:
    """How many of a proof's obligations cvc5 confirmed, could not decide, and found false."""

    confirmed: int = 0
    unknown: int = 0
    disagrees: int = 0


@dataclass(frozen=True, repr=False)
class TheoremResult:
    """True if it passes. The lines of `steps` are in `proof_file`; all others are in `file`."""

    name: str
    file: Path
    line: int
    proof_file: Path
    is_erratum: bool
    summary: str
    hypotheses: tuple[Claim, ...]
    conclusion: Claim
    verdict: Verdict
    steps: tuple[StepResult, ...]
    counterexample: Witness | None = None
    example: Witness | None = None
    failed_examples: tuple[int, ...] = ()  # the lines of written examples that were not confirmed
    unused_hypotheses: tuple[Claim, ...] = ()
    assumes_conclusion: bool = False
    notes: tuple[Note, ...] = ()
    second_opinion: Opinion | None = None

    @property
    def ok(self) -> bool:
        """Whether the check passes: a theorem is proved, an erratum is refuted, and nothing else is amiss."""
        is_disputed = self.second_opinion is not None and self.second_opinion.disagrees > 0
        expected = "refuted" if self.is_erratum else "proved"
        return self.verdict == expected and not self.failed_examples and not is_disputed

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        from regretproof.checking.text import theorem_lines

        return "\n".join(theorem_lines(self))

    @with_deep_stack
    def to_json(self) -> dict[str, Any]:
        def written(claim: Claim) -> dict[str, Any]:
            return {"line": claim.line, "text": show(claim.term)}

        return {
            "name": self.name,
            "file": str(self.file),
            "line": self.line,
            "verdict": self.verdict,
            "counterexample": self.counterexample and self.counterexample.to_json(),
            "steps": [step.to_json() for step in self.steps],
            "ok": self.ok,
            "kind": "erratum" if self.is_erratum else "theorem",
            "summary": self.summary,
            "proof_file": str(self.proof_file),
            "hypotheses": list(map(written, self.hypotheses)),
            "conclusion": written(self.conclusion),
            "example": self.example and self.example.to_json(),
            "failed_examples": list(self.failed_examples),
            "unused_hypotheses": list(map(written, self.unused_hypotheses)),
            "assumes_conclusion": self.assumes_conclusion,
            "notes": [{"file": str(note.file), "line": note.line, "text": note.text} for note in self.notes],
            "second_opinion": self.second_opinion and vars(self.second_opinion),
        }


@dataclass(frozen=True, repr=False)
class Report:
    """The results in the order of the files. `report["name"]` finds one; the report is true if all pass."""

    theorems: tuple[TheoremResult, ...]

    @property
    def ok(self) -> bool:
        return all(theorem.ok for theorem in self.theorems)

    def __bool__(self) -> bool:
        return self.ok

    def __iter__(self) -> Iterator[TheoremResult]:
        return iter(self.theorems)

    def __contains__(self, name: object) -> bool:
        return any(name in (theorem.name, theorem) for theorem in self.theorems)

    def __getitem__(self, name: str) -> TheoremResult:
        found = [theorem for theorem in self.theorems if theorem.name == name]
        if len(found) > 1:
            raise KeyError(f"{name} is stated in both {found[0].file} and {found[1].file}")
        if not found:
            raise KeyError(name)
        return found[0]

    def counts(self) -> Counter[Verdict]:
        return Counter(theorem.verdict for theorem in self.theorems)

    @with_deep_stack
    def to_json(self) -> dict[str, Any]:
        return {"theorems": [theorem.to_json() for theorem in self.theorems], "ok": self.ok}

    def __repr__(self) -> str:
        from regretproof.checking.text import report_text

        return report_text(self)
