"""A list in an example or a witness, as a term. Past the end of a list, its last entry repeats."""

from collections.abc import Sequence

from regretproof.logic.substitution import call, function_of
from regretproof.logic.terms import INT, Symbol, Term, ite, lt, make, number

_ROW, _COLUMN = Symbol("#row", INT), Symbol("#column", INT)


def entry_at(index: Term, entries: Sequence[Term], first: int = 0) -> Term:
    if len(entries) == 1:
        return entries[0]
    half = len(entries) // 2
    left, right = entry_at(index, entries[:half], first), entry_at(index, entries[half:], first + half)
    return ite(lt(index, number(first + half)), left, right)


def entries_of(term: Term, index: Term, first: int = 0) -> list[Term]:
    """The inverse of `entry_at`."""
    if term.op == "ite" and term.args[0].op == "lt" and term.args[0].args[0] is index:
        low = entries_of(term.args[1], index, first)
        if term.args[0].args[1] is number(first + len(low)):
            return low + entries_of(term.args[2], index, first + len(low))
    return [term]


def vector_of(entries: Sequence[Term]) -> Term:
    return make("vector", function_of([_ROW], entry_at(_ROW(), entries), named=True))


def matrix_of(rows: Sequence[Sequence[Term]]) -> Term:
    body = entry_at(_ROW(), [entry_at(_COLUMN(), row) for row in rows])
    return make("matrix", function_of([_ROW, _COLUMN], body, named=True))


def listed(term: Term) -> list[list[Term]] | None:
    """The rows of a matrix, or the one of a vector, if it was made from lists."""
    if term.op not in ("vector", "matrix") or term.args[0].data[1] != _ROW.name:
        return None
    rows = entries_of(call(term.args[0], *(_ROW(), _COLUMN())[: len(term.args[0].inputs)]), _ROW())
    return [rows] if term.op == "vector" else [entries_of(row, _COLUMN()) for row in rows]
