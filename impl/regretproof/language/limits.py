"""The sizes past which a .thm file is refused."""

import ast
from collections.abc import Iterable
from fractions import Fraction
from math import log10
from typing import NamedTuple

from regretproof.language.numerals import value_of
from regretproof.logic.statements import Definition, Recursion
from regretproof.logic.terms import Symbol, Term

MAX_NESTING = 200
MAX_UNFOLDED_NESTING = 1_000  # Python 3.12 and 3.13 allow few nested calls through a cache
MAX_DIGITS = 10_000
MAX_NODES = 200_000
MAX_EXPANSIONS = 10_000
MAX_NAMES = 1_000
MAX_RETRIES = 1_000
TOO_DEEP = f"this line is nested deeper than the limit of {MAX_NESTING}"
TOO_DEEP_UNFOLDED = (
    f"written out in full, this line is nested deeper than the limit of {MAX_UNFOLDED_NESTING:,}"
)
TOO_LONG = f"written out in full, this line is over the limit of {MAX_NODES:,} terms"


def is_too_deep(tree: ast.AST) -> bool:
    level = [tree]
    for _ in range(MAX_NESTING + 1):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
        if not level:
            return False
    return True


def _digits(value: Fraction) -> float:
    return log10(max(abs(value.numerator), value.denominator))


def is_too_large(term: Term) -> bool:
    """Whether a power or product of numerals has too many digits. Its parts are known not to."""
    match [value_of(arg) for arg in term.args]:
        case [Fraction() as a, Fraction() as b] if term.op == "pow":
            return Fraction(_digits(a)) * abs(b) > MAX_DIGITS
        case [Fraction() as a, Fraction() as b]:
            return _digits(a) + _digits(b) > MAX_DIGITS
    return False


class _Extent(NamedTuple):
    size: int
    depth: int


class _Exceeded(Exception):
    """Holds the cause."""


def unfolding_fault(term: Term, definitions: Iterable[Definition | Recursion]) -> str | None:
    """The limit that the term breaks once each `let` is written out, if it breaks one."""
    lets = {item.symbol: item for item in definitions if isinstance(item, Definition)}
    known: dict[object, _Extent] = {}

    def extent(node: Term, parameters: tuple[tuple[Symbol, _Extent], ...], level: int) -> _Extent:
        if level > 2 * MAX_UNFOLDED_NESTING:
            raise _Exceeded(TOO_DEEP_UNFOLDED)
        if (node, parameters) not in known:
            parts = [extent(arg, parameters, level + 1) for arg in node.args]
            if node.op == "apply" and node.data in lets:
                let = lets[node.data]
                found = extent(let.body, tuple(zip(let.parameters, parts, strict=True)), level + 1)
            else:
                depth = max((part.depth for part in parts), default=0)
                found = dict(parameters).get(node.data, _Extent(1 + sum(p.size for p in parts), 1 + depth))
            if max(found.size, len(known)) > MAX_NODES:
                raise _Exceeded(TOO_LONG)
            if found.depth > MAX_UNFOLDED_NESTING:
                raise _Exceeded(TOO_DEEP_UNFOLDED)
            known[node, parameters] = found
        return known[node, parameters]

    try:
        if not term.symbols.isdisjoint(lets):
            extent(term, (), 0)
    except _Exceeded as error:
        return str(error)
    return None
