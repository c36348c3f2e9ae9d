"""What a check finds about one line of a proof."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from regretproof.evaluation.witnesses.witness import Witness
from regretproof.language.text import show
from regretproof.logic.terms import Term
from regretproof.prover.explanation import Explanation

Verdict = Literal["proved", "refuted", "undefined", "vacuous", "open", "unread"]
StepKind = Literal["have", "show", "link"]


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
    explanation: Explanation | None = None  # of an open line, if it was asked for

    @property
    def text(self) -> str:
        return show(self.term)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def details(self) -> Iterator[str]:
        if self.counterexample and not self.counterexample.line:
            yield f"counterexample: {self.counterexample}"
        yield from (f"needs {condition}" for condition in self.needs)
        if self.tested.startswith("no case"):
            yield f"not tested: {self.tested}"
        elif self.tested:
            yield f"no counterexample in {self.tested}"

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
            "explanation": self.explanation and self.explanation.to_json(),
        }
