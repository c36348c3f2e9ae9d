"""Lists and searches what a proof can `use` without an import."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from regretproof.language import bundled
from regretproof.language.syntax import Entry
from regretproof.language.text import statement_lines


@dataclass(frozen=True)
class Listing:
    name: str
    topic: str
    summary: str
    statement: list[str]  # its lines, as in a .thm file


def _listing(entry: Entry) -> Listing:
    topic = "axioms" if entry.file == bundled.AXIOM_FILE else re.sub(r"^\d+_", "", entry.file.stem)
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
