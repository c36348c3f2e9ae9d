"""Tells from a theorem's text, without reading it, which terms it could be about."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from regretproof.language.source import SUMMARY, Block
from regretproof.logic.algebra import is_arithmetic
from regretproof.logic.notation import plain
from regretproof.logic.operators import OPERATORS, Operator, scalars
from regretproof.logic.substitution import as_function
from regretproof.logic.terms import BOOL, REAL, Sort, SortError, Symbol, make, shape_at, subterms

_CALLED = re.compile(r"(\w+)\(")
_SIGNS = {"**": "pow", " if ": "ite", "//": "floor", "%": "floor", "[:": "take"}
_GRAMMAR = {"range", "paths", "interval", "all", "any", "implies", "always"}
_DECLARED = re.compile(r"\b(?:fix|let) ([\w, ]+)")
_PREDICATE = re.compile(r"\bshow (\w+)\(")
_ARRAYS = re.compile(r"\b(vec|mat|dim)\b")
_SCALAR = frozenset(row.name for row in scalars.ROWS)
_UNTELLING = {"apply", "lambda", "forall"}
_LINEAR = frozenset(("plus", "scale", "zero_vector", "zero_matrix"))
_OF_ARRAYS = {"total", "mean", "given_mean", "bounded_entries", "entry", "matrix_entry"}
# A word that several operators share means these only beside a sign.
_NEEDED_SIGNS = {"given=": ("given", "given_mean"), " in nat": ("series",)}
# Operators that are not written as a call.
_MARKS = {
    "@": ("matvec", "matmul"),
    r"\.T\b": ("transpose",),
    r"\bI\b": ("identity",),
    r"\bdim\b": ("dim",),
    r"\bpi\b": ("pi",),
    r"\[": ("entry", "matrix_entry"),
    "given=": ("given",),
}


class Cues(NamedTuple):
    tags: tuple[str, ...]
    # A term that the theorem is about has one of these operators. If there are none, it may be any term.
    operators: frozenset[str] = frozenset()


def _meant(row: Operator, sort: Sort) -> set[str]:
    """The operators that an abbreviation stands for, other than arithmetic and logic."""
    shapes = (shape_at(shape, sort) for shape in row.arguments if shape is not ...)
    symbols = (Symbol("x", *((s[-1], s[:-1]) if isinstance(s, tuple) else (s, ()))) for s in shapes)
    try:
        meaning = plain(make(row.name, *map(as_function, symbols)))
    except SortError:
        return set()
    return {term.op for term in subterms(meaning) if term.args and not is_arithmetic(term)} - _UNTELLING


@cache
def _operators(word: str) -> frozenset[str]:
    """Those that the kernel may see where the word is called."""
    found = set()
    for row in (row for row in OPERATORS.values() if row.notation.text == word):
        if not row.means:
            found.add(row.name)
        elif row.result is not BOOL or row.name not in _SCALAR:
            found |= _meant(row, (*row.sorts, REAL)[0])
    return frozenset(found)


def _groups(text: str, declarations: str) -> list[frozenset[str]]:
    """For each function that the text calls, the operators that it may be; none for a definition."""
    declared = re.findall(r"\w+", " ".join(_DECLARED.findall(declarations)))
    has_arrays = bool(_ARRAYS.search(f"{declarations} {text}"))
    groups = [_operators(word) for word in set(_CALLED.findall(text)) - _GRAMMAR - set(declared)]
    absent = {op for sign, ops in _NEEDED_SIGNS.items() if sign not in text for op in ops}
    if not has_arrays:
        # On reals, `inner` is a product and `norm` is `abs`.
        groups = [frozenset({"abs"}) if "norm" in ops else ops for ops in groups if "inner" not in ops]
        absent |= _OF_ARRAYS
    groups = [ops - absent or ops for ops in groups]
    marked = (ops for sign, ops in _MARKS.items() if re.search(sign, text))
    return groups + [frozenset(ops) for ops in marked if has_arrays or _OF_ARRAYS.isdisjoint(ops)]


def cues(blocks: Sequence[Block]) -> Cues:
    tags = tuple(tag for block in blocks for tag in block.tags)
    lines = [line for block in blocks for line in block.lines] if tags else []
    skipped = ("fix", "have", "use", SUMMARY, *(() if "forward" in tags else ["assume"]))
    text = " ".join(line.text for line in lines if line.keyword not in skipped)
    declarations = " ".join(line.text for line in lines if line.keyword in ("fix", "let"))
    head = _PREDICATE.search(text) if tags == ("intro",) else None
    if head and (ops := _operators(head[1])) and all(OPERATORS[op].result is BOOL for op in ops):
        return Cues(tags, ops)
    words = _groups(text, declarations)
    if not all(words) or any(line.keyword == "include" for line in lines):
        return Cues(tags)  # a definition may stand for anything
    if _ARRAYS.search(declarations):
        # An order between matrices is written as one between numbers.
        orders = {"psd", "pd"} if "mat" in declarations and re.search("[<>]", text) else set()
        return Cues(tags, (frozenset[str]().union(*words) - _SCALAR or _LINEAR) | orders)
    if any(ops.isdisjoint(_SCALAR) for ops in words):
        return Cues(tags, frozenset[str]().union(*(ops for ops in words if ops.isdisjoint(_SCALAR))))
    # A theorem on a sum of logs is of no use where there are only logs.
    binders = [ops for ops in words if all(OPERATORS[op].binder for op in ops)]
    signs = (op for sign, op in _SIGNS.items() if sign in text and not binders)
    # The words min and max may name a binder too.
    extremes = (op for ops in words for op in ops if OPERATORS[op].binder)
    return Cues(tags, frozenset(signs).union(extremes, *(binders or words)))
