"""What a check finds about a paper. A chain is reported as a theorem, and a link as its step."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from regretproof.checking.notebook import Row
from regretproof.checking.report import Report
from regretproof.checking.results import Note, TheoremResult
from regretproof.checking.stack import with_deep_stack
from regretproof.checking.steps import StepResult, Verdict
from regretproof.errors import file_name
from regretproof.language.text import show
from regretproof.latex.paper import Link
from regretproof.logic.statements import Statement
from regretproof.logic.terms import TRUE, Term

_ALWAYS_COUNTED = ("proved", "refuted", "open", "unread")
_INDENT = "    "
_SPLIT_IT = "split it into smaller steps, or add a `%@ have` or `%@ use` line; --explain shows what was tried"


@dataclass(frozen=True)
class LinkResult(StepResult):
    column: int = 0
    source: str = ""  # the paper's own text
    reason: str = ""  # why it is unread, or what else decided its verdict
    readings: tuple[Term, ...] = field(default=(), repr=False)  # all that were checked

    @property
    def text(self) -> str:
        """The reading; empty if the link is unread."""
        return "" if self.verdict == "unread" else show(self.term)

    def details(self) -> Iterator[str]:
        yield from super().details()
        yield from filter(None, [self.reason])

    def to_json(self) -> dict[str, Any]:
        more = {"column": self.column, "source": self.source, "reason": self.reason or None}
        return super().to_json() | {"text": self.text or None, **more}


@dataclass(frozen=True, repr=False)
class ChainResult(TheoremResult):
    """Its `notes` hold all its cautions, at the paper's lines."""

    steps: tuple[LinkResult, ...]
    hypothesis_files: tuple[Path, ...] = ()
    statement: Statement | None = None  # its variables and definitions, for a page

    @property
    def cautions(self) -> Iterator[Note]:
        return iter(self.notes)

    def _general_remarks(self) -> Iterator[Note]:
        return self.cautions

    @with_deep_stack
    def remarks(self) -> list[Note]:
        failed = (step for step in self.steps if not step)
        texts = ((step, [f"{step.verdict}: {step.text or step.source}", *step.details()]) for step in failed)
        general = replace(self, steps=(), verdict="proved")
        return [
            *(Note(self.file, step.line, "; ".join(parts), True) for step, parts in texts),
            *TheoremResult.remarks(general),
        ]

    def hypothesis_places(self) -> list[str]:
        pairs = zip(self.hypothesis_files, self.hypotheses, strict=True)
        return [self._place(file, claim.line) for file, claim in pairs]

    def _under(self, step: LinkResult) -> Iterator[str]:
        yield from step.details()
        if step.verdict in ("refuted", "undefined"):
            yield from self.definitions
            places = zip(self.hypotheses, self.hypothesis_places(), strict=True)
            yield from (f"assume {show(claim.term)}  ({place})" for claim, place in places)
            yield from () if self.hypotheses else ["no hypothesis is in force; `%@ assume` states one"]
        elif step.explanation:
            yield from step.explanation.lines()
        elif step.verdict == "open" and not step.needs and not step.reason:
            yield _SPLIT_IT

    def _lines(self, styled: Callable[[Verdict, bool], str]) -> Iterator[str]:
        for step in self.steps:
            verdict = styled(step.verdict, bool(step))
            yield f"{file_name(self.file)}:{step.line}: {verdict}: {step.text or step.source}"
            yield from (_INDENT + line for line in self._under(step))
        yield from map(str, self.notes)
        yield from (f"{_INDENT}{library} ({kind}): {opinion}" for kind, library, opinion in self._opinions())

    @with_deep_stack
    def lines(self) -> list[str]:
        return list(self._lines(lambda verdict, ok: verdict))

    @with_deep_stack
    def text(self, styled: Callable[[Verdict, bool], str]) -> str:
        return "\n".join(self._lines(styled))

    def rows(self) -> Iterator[Row]:
        for step in self.steps:
            yield (
                f"{file_name(self.file)}:{step.line}: {step.verdict}",
                step.term if step.text else step.source,
            )
            yield from (("", line) for line in self._under(step))
        yield from (("", str(note)) for note in self.notes)

    @with_deep_stack
    def to_json(self) -> dict[str, Any]:
        result = super().to_json()
        for hypothesis, file in zip(result["hypotheses"], self.hypothesis_files, strict=True):
            hypothesis["file"] = str(file)
        if self.conclusion.term is TRUE:
            result["conclusion"]["text"] = None
        return result


@dataclass(frozen=True, repr=False)
class PaperReport(Report):
    """With at least one paper among what was checked."""

    skipped: tuple[Link, ...] = ()

    @property
    def chains(self) -> list[ChainResult]:
        return [theorem for theorem in self if isinstance(theorem, ChainResult)]

    @property
    def others(self) -> tuple[TheoremResult, ...]:
        """The theorems of .thm files."""
        return tuple(theorem for theorem in self if not isinstance(theorem, ChainResult))

    def link_counts(self) -> dict[str, int]:
        counts = Counter[str](
            step.verdict for chain in self.chains for step in chain.steps if step.kind == "link"
        )
        return {
            **{verdict: counts[verdict] for verdict in _ALWAYS_COUNTED},
            **counts,
            "skipped": len(self.skipped),
        }

    def summary(self) -> str:
        line = ", ".join(f"{count} {verdict}" for verdict, count in self.link_counts().items())
        others = (chain for chain in self.chains if all(step or step.kind != "link" for step in chain.steps))
        if failed := [chain.name for chain in others if not chain.ok]:
            line += f"; the check also fails at {', '.join(failed[:3])}{' and more' if failed[3:] else ''}"
        return f"In .thm files, {Report(self.others).summary()}\nIn LaTeX, {line}" if self.others else line

    @with_deep_stack
    def to_json(self) -> dict[str, Any]:
        skipped = [
            {"file": link.place.file, "line": link.place.line, "column": link.place.column}
            | {"source": link.source, "reason": link.reason}
            for link in self.skipped
        ]
        return super().to_json() | {"skipped": skipped, "notes": [note.to_json() for note in self.notes]}
