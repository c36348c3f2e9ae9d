"""Entries of vectors and matrices, and the definitions that give them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from regretproof.logic.definitions import definition_of
from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import DIM, INT, MAT, VEC, ZERO, Sort, Term, eq, in_range, make
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, chain, rewritten, same
from regretproof.prover.signs.side_conditions import by_lemma, evident


class Space(NamedTuple):
    zero: Term
    entry: str  # the operator that takes an entry
    builder: str  # the operator that takes all entries; its axioms are named after it
    indices: str  # as those axioms name them, and so for the two sides of an equation
    sides: str
    suffix: str  # of the names of the lemmas that both sorts have


SPACES = {
    VEC: Space(make("zero_vector"), "entry", "vector", "i", "ab", ""),
    MAT: Space(make("zero_matrix"), "matrix_entry", "matrix", "ij", "AB", "_mat"),
}
ENTRIES = tuple(space.entry for space in SPACES.values())


def by_definition(context: Context, term: Term) -> Fact | None:
    """`term == what it is defined as`, if its row has an equation."""
    row = OPERATORS.get(term.op)
    found = definition_of(term) if row and row.defined_as else None
    return found and context.library.named[found[0]].at(found[1], partial(evident, context))


def by_shared_lemma(
    context: Context, sort: Sort, name: str, *given: Fact | None, **values: Term
) -> Fact | None:
    """A lemma that is stated for both vectors and matrices."""
    return by_lemma(context, name + SPACES[sort].suffix, *given, **values)


def read_off(context: Context, term: Term) -> Fact | None:
    """An entry of an operation that is defined by its entries, in those of the operation's arguments."""
    array, *indices = term.args
    space = SPACES[array.sort]
    built = same(array) if array.op == space.builder else by_definition(context, array)
    if built is None or built.right.op != space.builder:
        return None
    values = dict(zip(space.indices, indices, strict=True))
    found = by_lemma(context, f"{space.builder}_at", f=built.right.args[0], **values)
    return found and chain(rewritten(term, [built, *map(same, indices)]), found)


Reader = Callable[[Term], Term]


def by_entries(
    context: Context, left: Term, right: Term, prove: Callable[[Context, Reader], Fact | None]
) -> Fact | None:
    """`left == right`, if `prove` equates them at any place. It is given a reader of that place."""
    space, inner, indices = SPACES[left.sort], context, []
    for _ in space.indices:
        indices.append(inner.fresh(INT)())
        inner = inner.fixing(indices[-1].data).assuming(in_range(indices[-1], ZERO, DIM))
    found = prove(inner, lambda array: make(space.entry, array, *indices))
    sides = dict(zip(space.sides, (left, right), strict=True))
    whole = found and by_lemma(context, f"{space.builder}_equal", inner.closed(found, context), **sides)
    return whole if whole and whole.claim is eq(left, right) else None
