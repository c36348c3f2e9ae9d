"""Finds the terms that the hypotheses leave only two values, such as a random sign."""

from collections.abc import Iterator
from typing import NamedTuple

from regretproof.logic.smtlib import Theory
from regretproof.logic.terms import ONE, Term, eq, make, number
from regretproof.prover.facts import Fact, by_z3


class TwoValues(NamedTuple):
    """The fact is `term == first or term == second`."""

    term: Term
    first: Term
    second: Term
    fact: Fact


def _either(fact: Fact, term: Term, first: Term, second: Term) -> TwoValues:
    claim = make("or", eq(term, first), eq(term, second))
    return TwoValues(term, first, second, by_z3(claim, [fact], Theory.POLYNOMIAL))


def two_values(fact: Fact) -> Iterator[TwoValues]:
    """From `x == a or x == b`, `abs(x) == c`, `x**2 == c**2` or `x**2 == 1`."""
    claim = fact.claim
    match claim.op, [(part.op, *part.args) for part in claim.args]:
        case "or", [("eq", Term() as x, Term() as a), ("eq", other, Term() as b)] if other is x:
            yield TwoValues(x, a, b, fact)
    for side, size in (claim.args, claim.args[::-1]) if claim.op == "eq" else ():
        if side.op == "abs":
            yield _either(fact, side.args[0], -size, size)
        elif _root(side) and (root := ONE if size is ONE else _root(size)):
            yield _either(fact, side.args[0], -root, root)


def _root(term: Term) -> Term | None:
    return term.args[0] if term.op == "pow" and term.args[1] is number(2) else None
