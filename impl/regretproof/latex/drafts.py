"""Drafts the `%@` lines that a paper lacks. No hypothesis is ever proposed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from regretproof.latex import formulas
from regretproof.latex.contexts import Context
from regretproof.latex.displays.signs import DEFINES, IS_DEFINED
from regretproof.latex.displays.written import WrittenChain
from regretproof.latex.sides import for_formulas
from regretproof.latex.tokens import Token, Unread


@dataclass
class _Draft:
    place: Token  # Of the scope's first display.
    sides: list[list[Token]] = field(default_factory=list)
    defined: set[str] = field(default_factory=set)
    sorts: dict[str, str] = field(default_factory=dict)


def _line(names: Sequence[str], sort: str) -> str:
    if names[0] == "log":
        return f"%@ log = {sort}"
    return (
        f"%@ {names[0]} in {sort}" if names[0].startswith("index ") else f"%@ fix {', '.join(names)}: {sort}"
    )


class Drafts:
    def __init__(self) -> None:
        self._drafts: dict[Context, _Draft] = {}

    def add(self, place: Token, chains: Sequence[WrittenChain], context: Context) -> None:
        draft = self._drafts.setdefault(context, _Draft(place))
        for chain in chains:
            with suppress(Unread):
                sides = [for_formulas(side.tokens) for side in chain.sides]
                draft.sides += sides
                for n, sign in enumerate(chain.signs):
                    if sign.meaning in (DEFINES, IS_DEFINED):
                        draft.defined.add(formulas.head_name(sides[n + (sign.meaning == IS_DEFINED)]) or "")

    def _inherited(self, context: Context, draft: _Draft) -> Iterator[_Draft]:
        """The drafts that will hold where this one stands."""
        around: Context | None = context
        while around:
            for other in (around, around.proves):
                if other in self._drafts and self._drafts[other] is not draft and self._drafts[other].sorts:
                    yield self._drafts[other]
            around = around.outer

    def lines(self) -> Iterator[tuple[Token, str]]:
        for context, draft in self._drafts.items():
            known, defined = dict[str, str](), set(draft.defined)
            for other in reversed(list(self._inherited(context, draft))):
                known |= other.sorts
                defined |= other.defined
            draft.sorts = formulas.draft_sorts(draft.sides, context.scope.copy())
            groups: dict[tuple[str, str], list[str]] = {}
            for name, sort in draft.sorts.items():
                if name not in defined and not (name in known and sort in (known[name], "?")):
                    is_alone = sort == "?" or name == "log" or name.startswith("index ")
                    groups.setdefault((sort, name if is_alone else ""), []).append(name)
            lines = [_line(names, sort) for (sort, _), names in groups.items()]
            yield from ((draft.place, line) for line in sorted(lines, key=lambda line: "%@ fix" not in line))
