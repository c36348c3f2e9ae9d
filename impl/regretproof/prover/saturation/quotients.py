"""Facts on `//` and `%` by an unknown, in a form that linear arithmetic can use."""

from collections.abc import Iterator
from itertools import combinations

from regretproof.logic.terms import ZERO, Term
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.polynomials import (
    Stuck,
    inverse,
    monomial_term,
    over_one_denominator,
    polynomial,
    times,
)
from regretproof.prover.facts import Fact
from regretproof.prover.limits import Limit
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.signs.side_conditions import by_lemma


def _fractions(board: Blackboard) -> Iterator[tuple[Term, Term]]:
    """The top and the bottom of each floor of a quotient in sight."""
    for atom in atoms_in(*board.written, *board.atoms, *board.stated):
        if atom.op == "floor":
            try:
                top, outer = over_one_denominator(polynomial(atom.args[0]))
            except Stuck:
                continue
            bottom = inverse(tuple(pair for pair in outer if pair[1] < 0))
            if bottom:
                yield top.scaled(1, times(outer, bottom)).term, monomial_term(bottom)


def quotient_facts(board: Blackboard) -> Iterator[Fact | None]:
    fractions = Limit.QUOTIENTS.first(dict.fromkeys(_fractions(board)))
    for top, bottom in fractions:
        yield by_lemma(board.context, "quotient_bounds", x=top, m=bottom)
        yield by_lemma(board.context, "quotients_in_order", x=top, y=ZERO, m=bottom)
    for (x, m), (y, other) in combinations(fractions, 2):
        if m is other:
            yield by_lemma(board.context, "quotients_in_order", x=x, y=y, m=m)
