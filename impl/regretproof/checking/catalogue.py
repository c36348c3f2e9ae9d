"""Lists and searches what a proof can `use` without an import."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from regretproof.language import bundled
from regretproof.language.syntax import Entry
from regretproof.language.text import display_name, show
from regretproof.logic.statements import Definition, Statement
from regretproof.logic.terms import NIL, TRUE, ZERO, Symbol, make


@dataclass(frozen=True)
class Listing:
    name: str
    topic: str
    summary: str
    statement: list[str]  # its lines, as in a .thm file


def _sort(symbol: Symbol, statement: Statement) -> str:
    inputs = f"{', '.join(symbol.domain)} -> " if symbol.domain else ""
    return f"{inputs}{symbol.result}{' bounded' * (symbol in statement.bounded)}"


def statement_lines(statement: Statement) -> Iterator[str]:
    sorts: dict[str, list[str]] = {}
    for variable in statement.variables:
        sorts.setdefault(_sort(variable, statement), []).append(variable.name)
    yield from (f"fix {', '.join(names)}: {sort}" for sort, names in sorts.items())
    for item in statement.definitions:
        parameters = ", ".join(f"{display_name(each)}: {each.result}" for each in item.parameters)
        head = f"{item.symbol.name}({parameters})" if parameters else item.symbol.name
        if isinstance(item, Definition):
            yield f"let {head} = {show(item.body)}"
            continue
        yield f"rec {head}: {item.symbol.result}{' bounded' * (item.symbol in statement.bounded)}"
        counter = item.parameters[item.position]
        places = (NIL, make("ext", counter(), item.label())) if item.label else (ZERO, counter() + 1)
        for place, value in zip(places, (item.base, item.step), strict=True):
            left = item.symbol(*(place if each == counter else each() for each in item.parameters))
            yield f"    {show(left)} = {show(value)}"
    yield from (f"assume {show(claim.term)}" for claim in statement.hypotheses if claim.term is not TRUE)
    yield f"show {show(statement.conclusion.term)}"


def _listing(entry: Entry) -> Listing:
    topic = re.sub(r"^\d+_", "", entry.file.stem)
    return Listing(entry.name, topic, entry.summary, list(statement_lines(entry.statement)))


def _folded(text: str) -> str:
    return re.sub(r"[\s_–-]+", " ", text.casefold())


def search(words: Sequence[str]) -> list[Listing]:
    """Those that hold every word, with the matches by name first."""
    entries = bundled.Usable()
    listings = [_listing(entry) for entry in entries.values() if not entry.is_erratum]
    wanted = _folded(" ".join(words)).split()

    def holds(*texts: str) -> bool:
        text = _folded(" ".join(texts))
        return all(word in text for word in wanted)

    found = [each for each in listings if holds(each.name, each.topic, each.summary, *each.statement)]
    return sorted(found, key=lambda each: not holds(each.name))
