"""A paper's reading as one `.thm` file, with what is unread or missing in its comments."""

from collections.abc import Iterator
from pathlib import Path

from regretproof.errors import file_name
from regretproof.latex.paper import Chain, Paper
from regretproof.latex.reader import read_paper
from regretproof.latex.texts import Text
from regretproof.latex.theorems import Part, Theorems, readable_name
from regretproof.latex.tokens import Token


def _comment(place: Token, text: str = "") -> str:
    words = f"{file_name(place.file)}:{place.line}" + (f": {text}" if text else "")
    return "# " + "".join(sign if sign.isprintable() else " " for sign in words)


def _rows(text: Text) -> Iterator[str]:
    for row in text.rows:
        yield f"{row.text}  {_comment(row.link.place)}" if row.link else row.text
    yield ""


def _remarks(chain: Chain) -> Iterator[str]:
    for link in chain.links:
        if not link.readings:
            yield _comment(link.place, f"unread: {link.source}")
            yield _comment(link.place, link.reason)
        elif link.updates:
            yield _comment(link.place, f"unread unless proved: {link.readings[0]}")
            yield _comment(
                link.place, "this may state the algorithm; if so, put `%@ assume` above its display"
            )
        elif not link.is_plain:
            yield _comment(link.place, f"ambiguous: {link.source}")
            yield from (_comment(link.place, f"may read as {reading}") for reading in link.readings)
            yield _comment(link.place, link.reason)
        elif link.hedge:
            yield _comment(link.place, f"a counterexample would not count, since {link.hedge}")
        elif link.follows:
            yield _comment(
                link.place,
                f"a counterexample would not count until the rule of {link.follows[0].updates} is assumed",
            )


def _missing(paper: Paper) -> Iterator[str]:
    yield from (_comment(place, text) for text, place in paper.passed_over.items())
    if paper.missing:
        yield "# These lines are missing. Put each above the line that it names, replace each ?,"
        yield "# and add the paper's hypotheses as `%@ assume` lines."
        yield from (_comment(place, line) for place, line in paper.missing)


def listing(file: Path) -> str:
    paper = read_paper(file, with_drafts=True)
    theorems = Theorems(paper, readable_name)

    def plain(chains: list[Chain]) -> list[Part]:
        return [part for part in theorems.claims(chains) if part.role == "plain"]

    rests_on = {chain: plain(chain.hints + chain.facts) for chain in paper.chains}
    used = {part for parts in rests_on.values() for part in parts}
    rows: list[str] = []
    for chain in paper.chains:
        rows += _remarks(chain)
        for part in plain([chain]):
            rows += _rows(theorems.text(part, rests_on[chain]))
            rows += _rows(theorems.text_for_all(part)) if chain.clauses and part in used else ()
        rows += [""] * bool(rows[-1])
    rows += (_comment(link.place, f"skipped, since {link.reason}: {link.source}") for link in paper.skipped)
    rows += [""] * bool(paper.skipped)
    rows += () if rows else ["# The paper has no display with a relation sign."]
    return "\n".join([*rows, *_missing(paper)]).rstrip() + "\n"
