"""What a check finds about one theorem. Every form of output is drawn from `remarks` and `lines`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from regretproof.checking.notebook import Row, Typeset
from regretproof.checking.stack import with_deep_stack
from regretproof.checking.steps import StepResult, Verdict
from regretproof.errors import file_name
from regretproof.evaluation.witnesses.witness import Witness
from regretproof.language.text import show
from regretproof.logic.statements import Claim

_WIDTH = len("undefined")
_SPLIT_IT = (
    "split the open step into smaller ones, or `use` a lemma that `regretproof lemmas WORDS` finds;"
    " --explain shows what was tried"
)
_NO_EXAMPLE = (
    "no values are known that meet the hypotheses, so they may contradict each other;"
    " give some in an `example` line, or write `example none` to vouch for them"
)
_BUILT_INS = {"I": "the identity matrix", "pi": "3.14159...", "dim": "the length of every vector"}
_EXAMPLE_WAIVED = "no values are known that meet the hypotheses; `example none` vouches for them"


def where_written(claim: Claim) -> str:
    return (
        f"line {claim.origin.line} of the theory {claim.origin.theory}"
        if claim.origin
        else f"line {claim.line}"
    )


class Note(NamedTuple):
    """Something to say about one line of a theorem or of its proof. A fault makes the check fail."""

    file: Path
    line: int
    text: str
    is_fault: bool = False

    def __str__(self) -> str:
        return f"{file_name(self.file)}:{self.line}: {self.text}"

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"file": str(self.file)}


@dataclass(frozen=True)
class Opinion:
    """How many obligations another library confirmed, could not decide, and found false."""

    confirmed: int = 0
    unknown: int = 0
    disagrees: int = 0

    def __str__(self) -> str:
        return ", ".join(f"{count} {word}" for word, count in vars(self).items() if count)


# Each kind of obligation, with the library that repeats it and the words for one of them.
REPEATED = {
    "solver": ("cvc5", "a step that the kernel accepted"),
    "algebra": ("SymPy", "an identity that the kernel accepted"),
    "derivatives": ("SymPy", "a derivative that the kernel took"),
    "continuity": ("SymPy", "a function that the kernel took to be continuous"),
    "enclosures": ("mpmath", "the kernel's bounds on a constant"),
    "counterexamples": ("mpmath", "a counterexample"),
}


@dataclass(frozen=True, repr=False)
class TheoremResult(Typeset):
    """True if it passes. The lines of `steps` are in `proof_file`; all others are in `file`."""

    name: str
    file: Path
    line: int
    proof_file: Path
    is_erratum: bool
    summary: str
    variables: tuple[str, ...]  # as `fix` lines
    definitions: tuple[str, ...]  # as lines of a .thm file
    hypotheses: tuple[Claim, ...]
    conclusion: Claim
    example_none: bool  # whether the author vouches for the hypotheses in place of an example
    verdict: Verdict
    steps: tuple[StepResult, ...]
    counterexample: Witness | None = None
    example: Witness | None = None
    failed_examples: tuple[int, ...] = ()  # the lines of written examples that were not confirmed
    unused_hypotheses: tuple[Claim, ...] = ()
    assumes_conclusion: bool = False
    notes: tuple[Note, ...] = ()
    second_opinions: Mapping[str, Opinion] | None = None  # by the kinds in REPEATED
    needs_example: bool = True  # of values that meet the hypotheses
    is_translated: bool = False  # if so, its author has not seen the statement, which is always shown
    bounded_only: tuple[str, ...] = ()  # the random variables, which the statement takes to be bounded
    built_ins: tuple[str, ...] = ()  # those of I, pi and dim that it uses

    @property
    def ok(self) -> bool:
        """Whether the check passes: a theorem is proved, an erratum is refuted, and nothing else is amiss."""
        return self.verdict == ("refuted" if self.is_erratum else "proved") and not self.is_in_doubt

    @property
    def second_opinion(self) -> Opinion | None:
        """On the obligations of all kinds together."""
        if self.second_opinions is None:
            return None
        return Opinion(*map(sum, zip(*map(astuple, self.second_opinions.values()), strict=True)))

    def _opinions(self) -> Iterator[tuple[str, str, Opinion]]:
        """Each kind of obligation that was met, with its library and its opinion."""
        for kind, opinion in (self.second_opinions or {}).items():
            if opinion != Opinion():
                yield kind, REPEATED[kind][0], opinion

    @property
    def is_in_doubt(self) -> bool:
        """Whether it would fail with any verdict."""
        return any(note.is_fault for note in self.cautions)

    def __bool__(self) -> bool:
        return self.ok

    @property
    def cautions(self) -> Iterator[Note]:
        """What decides how far the verdict can be trusted."""
        yield from self.notes
        for line in self.failed_examples:
            yield Note(self.file, line, "this example breaks a hypothesis, or is too large to evaluate", True)
        lacks_example = self.needs_example and not self.example and not self.failed_examples
        if self.verdict == "proved" and self.hypotheses and lacks_example:
            text = _EXAMPLE_WAIVED if self.example_none else _NO_EXAMPLE
            yield Note(self.file, self.line, text, not self.example_none)
        if self.assumes_conclusion:
            yield Note(
                self.file,
                self.conclusion.line,
                "the conclusion is merely assumed: it is one of the hypotheses",
            )
        if self.bounded_only and self.verdict in ("proved", "vacuous"):
            text = f"this covers only bounded random variables: {', '.join(self.bounded_only)}"
            yield Note(self.file, self.line, text)
        if self.built_ins:
            meanings = ", ".join(f"{name} ({_BUILT_INS[name]})" for name in self.built_ins)
            yield Note(self.file, self.line, f"this theorem uses the built-in {meanings}")
        for kind, library, opinion in self._opinions():
            if opinion.disagrees:
                yield Note(self.file, self.line, f"{library} disagrees with {REPEATED[kind][1]}", True)

    def _general_remarks(self) -> Iterator[Note]:
        """All that is not about one step."""
        witness, fails = self.counterexample, not self.ok
        if witness and witness.line:
            yield Note(self.file, witness.line, f"this hypothesis can be undefined: {witness}", fails)
        elif self.verdict == "refuted" and all(step.term is not self.conclusion.term for step in self.steps):
            yield Note(self.file, self.conclusion.line, f"the conclusion is refuted: {witness}", fails)
        if self.is_erratum and self.verdict != "refuted":
            yield Note(self.file, self.line, f"an erratum must be refuted, but this is {self.verdict}", True)
        yield from self.cautions
        for claim in self.unused_hypotheses:
            yield Note(self.file, claim.line, f"the proof never uses {show(claim.term)}")

    @with_deep_stack
    def remarks(self) -> list[Note]:
        """What an editor or a CI service should show beside the lines. A failure has a fault among them."""
        steps = () if self.ok or self.verdict == "vacuous" else self.steps
        found = [
            Note(self.proof_file, step.line, "; ".join([step.verdict, *step.details()]), True)
            for step in steps
            if step.verdict != "proved"
        ]
        found += self._general_remarks()
        for _, library, opinion in self._opinions():
            text = f"{library} could not decide {opinion.unknown} of {sum(astuple(opinion))} calculations"
            found += [Note(self.file, self.line, text)] if opinion.unknown else []
        is_explained = self.ok or any(remark.is_fault for remark in found)
        return found if is_explained else [*found, Note(self.file, self.line, self.verdict, True)]

    def _place(self, file: Path, line: int) -> str:
        return f"line {line}" if file == self.file else f"{file_name(file)}:{line}"

    def _statement_lines(self) -> Iterator[str]:
        """The statement as it was read."""
        yield from (*self.variables, *self.definitions)
        yield from (f"assume {show(claim.term)}" for claim in self.hypotheses)
        yield f"show {show(self.conclusion.term)}"

    def _proof_lines(self) -> Iterator[str]:
        if self.hypotheses and self.example:
            yield f"example: {self.example}"
        if len(self.steps) > 1:
            yield f"all {len(self.steps)} steps are proved"

    def _step_lines(self) -> Iterator[str]:
        yield from self.definitions
        for step in self.steps:
            head = f"{'  ' * step.level}{self._place(self.proof_file, step.line)}: {step.verdict}"
            yield head if step.verdict == "proved" else f"{head}: {step.text}"
            explanation = step.explanation.lines() if step.explanation else []
            yield from (f"{'  ' * step.level}    {detail}" for detail in (*step.details(), *explanation))

    def _advice(self) -> Iterator[str]:
        """For an open theorem, where its lines do not give any."""
        if any(step.verdict == "refuted" for step in self.steps):
            yield "no counterexample to the conclusion was found: mend the refuted step"
        elif any(step.verdict == "open" and not step.needs for step in self.steps) and not self.notes:
            yield _SPLIT_IT

    @with_deep_stack
    def lines(self) -> list[str]:
        """The text under the verdict."""
        body = list(self._statement_lines()) if self.verdict == "proved" or self.is_translated else []
        if self.verdict != "vacuous":
            body += self._proof_lines() if self.verdict == "proved" else self._step_lines()
        return body + self._closing_lines()

    def _closing_lines(self) -> list[str]:
        body = [f"{self._place(note.file, note.line)}: {note.text}" for note in self._general_remarks()]
        if self.verdict == "open" and not self.is_erratum:
            body += self._advice()
        return body + [f"{library} ({kind}): {opinion}" for kind, library, opinion in self._opinions()]

    def _head(self) -> str:
        kind = ", an erratum" if self.is_erratum else ""
        head = f"{self.name}{kind} ({file_name(self.file)}:{self.line})"
        if not self.ok and self.verdict == ("refuted" if self.is_erratum else "proved"):
            head += ", but it fails"
        return head

    def text(self, styled: Callable[[Verdict, bool], str]) -> str:
        lines = (f"{'':{_WIDTH}} {line}" for line in self.lines())
        verdict = styled(self.verdict, self.ok) + " " * (_WIDTH - len(self.verdict))
        return "\n".join([f"{verdict} {self._head()}", *lines])

    def __repr__(self) -> str:
        return self.text(lambda verdict, ok: verdict)

    def rows(self) -> Iterator[Row]:
        yield self.verdict, self._head()
        yield from (("", line) for line in (*self.variables, *self.definitions))
        yield from (("assume", claim.term) for claim in self.hypotheses)
        yield "show", self.conclusion.term
        if self.verdict == "proved":
            yield from (("", line) for line in self._proof_lines())
        elif self.verdict != "vacuous":
            for step in self.steps:
                if self.steps[1:] or step.term is not self.conclusion.term:
                    yield f"{self._place(self.proof_file, step.line)}: {step.verdict}", step.term
                yield from (("", detail) for detail in step.details())
        yield from (("", line) for line in self._closing_lines())

    @with_deep_stack
    def to_json(self) -> dict[str, Any]:
        def written(claim: Claim) -> dict[str, Any]:
            return {
                "line": claim.line,
                "text": show(claim.term),
                "theory": claim.origin and claim.origin.theory,
            }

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
            "variables": list(self.variables),
            "definitions": list(self.definitions),
            "hypotheses": list(map(written, self.hypotheses)),
            "conclusion": written(self.conclusion),
            "example": self.example and self.example.to_json(),
            "example_none": self.example_none,
            "failed_examples": list(self.failed_examples),
            "unused_hypotheses": list(map(written, self.unused_hypotheses)),
            "assumes_conclusion": self.assumes_conclusion,
            "bounded_only": list(self.bounded_only),
            "built_ins": list(self.built_ins),
            "notes": [note.to_json() for note in self.notes],
            "remarks": [note.to_json() for note in self.remarks()],
            "second_opinion": self.second_opinion and vars(self.second_opinion),
            "second_opinions": self.second_opinions
            and {
                kind: {"by": REPEATED[kind][0], **vars(each)} for kind, each in self.second_opinions.items()
            },
        }
