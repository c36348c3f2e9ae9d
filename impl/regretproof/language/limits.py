"""The sizes past which a .thm file is refused."""

import ast
from collections.abc import Iterable
from fractions import Fraction
from math import log10
from typing import NamedTuple

from regretproof.logic.statements import Definition, Recursion
from regretproof.logic.terms import Symbol, Term, term_cache

MAX_NESTING = 200
MAX_UNFOLDED_NESTING = 1_000  # Python 3.12 and 3.13 allow few nested calls through a cache
MAX_DIGITS = 10_000
MAX_NODES = 200_000
MAX_EXPANSIONS = 10_000
MAX_NAMES = 1_000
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


@term_cache
def _literal(term: Term) -> Fraction | None:
    """The value of arithmetic on numerals, whose parts are already known to be within the limit."""
    if term.op == "number":
        return Fraction(term.data)
    if term.op not in ("add", "sub", "neg", "mul", "div", "pow", "ipow") or term.symbols:
        return None
    match term.op, [_literal(arg) for arg in term.args]:
        case "neg", [Fraction() as a]:
            return -a
        case "add" | "sub" | "mul", [Fraction() as a, Fraction() as b]:
            return a * b if term.op == "mul" else a + b if term.op == "add" else a - b
        case "div", [Fraction() as a, Fraction() as b] if b:
            return a / b
        case "pow" | "ipow", [Fraction() as a, Fraction() as b] if a and b.denominator == 1:
            return a**b.numerator
    return None


def is_too_large(term: Term) -> bool:
    """Whether a power or product of numerals has too many digits."""
    match [_literal(arg) for arg in term.args]:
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
