"""Tells from a theorem's text, without reading it, which terms it could be about."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from regretproof.language.source import SUMMARY, Block
from regretproof.logic.algebra import is_arithmetic
from regretproof.logic.notation import plain
from regretproof.logic.operators import CALL, GENERATOR, OPERATORS, scalars
from regretproof.logic.terms import BOOL, REAL, Symbol, make, subterms

_CALLED = re.compile(r"(\w+)\(")
_SIGNS = {"**": "pow", " if ": "ite", "//": "floor", "%": "floor", "[:": "take"}
_GRAMMAR = {"range", "paths", "all", "any", "implies"}


class Cues(NamedTuple):
    tags: tuple[str, ...]
    # A term that the theorem is about has one of these operators. If there are none, it may be any term.
    operators: frozenset[str] = frozenset()


@cache
def _operators(word: str) -> frozenset[str]:
    """Those that the kernel sees where the word is called, other than arithmetic."""
    found = set()
    for row in OPERATORS.values():
        if row.notation.text == word and row.notation.form in (CALL, GENERATOR) and not row.means:
            found.add(row.name)
        elif row.notation.text == word and row.result is not BOOL and row.means and row in scalars.ROWS:
            meaning = plain(make(row.name, *(Symbol("x", REAL)() for _ in row.arguments)))
            found |= {term.op for term in subterms(meaning) if term.args and not is_arithmetic(term)}
    return frozenset(found)


def cues(blocks: Sequence[Block]) -> Cues:
    tags = tuple(tag for block in blocks for tag in block.tags)
    lines = [line for block in blocks for line in block.lines] if tags else []
    skipped = ("fix", "have", "use", SUMMARY, *(() if "forward" in tags else ["assume"]))
    text = " ".join(line.text for line in lines if line.keyword not in skipped)
    declared = {
        word for line in lines if line.keyword in ("fix", "let") for word in re.findall(r"\w+", line.text)
    }
    words = [
        _operators(word)
        for word in set(_CALLED.findall(text)) - _GRAMMAR
        if _operators(word) or word not in declared
    ]
    if not all(words) or any(line.keyword == "include" for line in lines):
        return Cues(tags)  # a definition may stand for anything
    # A theorem on a sum of logs is of no use where there are only logs.
    binders = [ops for ops in words if all(OPERATORS[op].binder for op in ops)]
    signs = (op for sign, op in _SIGNS.items() if sign in text and not binders)
    # The words min and max may name a binder too.
    extremes = (op for ops in words for op in ops if OPERATORS[op].binder)
    return Cues(tags, frozenset(signs).union(extremes, *(binders or words)))
