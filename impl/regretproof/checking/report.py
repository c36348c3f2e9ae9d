"""The results of one check."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from regretproof.checking.notebook import Row, Typeset
from regretproof.checking.results import Note, TheoremResult
from regretproof.checking.stack import with_deep_stack
from regretproof.checking.steps import Verdict

_FAILURES_NAMED = 10


@dataclass(frozen=True, repr=False)
class Report(Typeset):
    """The results in the order of the files. `report["name"]` finds one; the report is true if all pass."""

    theorems: tuple[TheoremResult, ...]
    notes: tuple[Note, ...] = ()  # on no one theorem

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

    def summary(self) -> str:
        counts = ", ".join(f"{count} {verdict}" for verdict, count in self.counts().most_common())
        failed, total = [theorem.name for theorem in self if not theorem.ok], len(self.theorems)
        if not failed:
            return f"{counts}: all as expected"
        names = ", ".join(failed[:_FAILURES_NAMED])
        if len(failed) > _FAILURES_NAMED:
            names += f" and {len(failed) - _FAILURES_NAMED} more"
        return f"{counts}: {len(failed)} of {total} failed" + (f" ({names})" if len(failed) < total else "")

    @with_deep_stack
    def text(self, styled: Callable[[Verdict, bool], str] = lambda verdict, ok: verdict) -> str:
        """`styled` writes a verdict, and is told whether it passes."""
        texts = (theorem.text(styled) for theorem in self)
        return "\n".join([*map(str, self.notes), *texts, self.summary()])

    def rows(self) -> Iterator[Row]:
        for theorem in self:
            yield from theorem.rows()
        yield "", self.summary()

    def __repr__(self) -> str:
        return self.text()
