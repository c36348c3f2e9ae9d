"""The bilinear forms whose squares a certificate may use."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from regretproof.logic.terms import ONE, VEC, ZERO, Term, le, make
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact
from regretproof.prover.normal.combinations import coefficients
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.saturation.norms import atomic_vectors
from regretproof.prover.signs.side_conditions import evident


class Form(NamedTuple):
    """It is symmetric, and never negative at one vector twice."""

    basis: Sequence[Term]
    product: Callable[[Term, Term], Term]
    square: Callable[[Context, Term], Fact | None]  # `0 <= product(v, v)`
    solved: Sequence[Term] = ()  # the vectors that equations give in terms of the others


def _evident_form(basis: Sequence[Term], product: Callable[[Term, Term], Term]) -> Form:
    return Form(basis, product, lambda context, v: evident(context, le(ZERO, product(v, v))))


def of_numbers(numbers: Sequence[Term]) -> Form:
    return _evident_form([*numbers, ONE], Term.__mul__)


def _euclidean(board: Blackboard) -> Iterator[Form]:
    solved: list[Term] = []
    for claim in (claim for claim in board.clauses if claim.op == "eq" and claim.args[0].sort is VEC):
        left, right = map(coefficients, claim.args)
        plain = (atom for atom, factor in (left | right).items() if factor.op == "number")
        solved += [atom for atom in plain if atom not in solved and (atom in left) != (atom in right)][:1]
    yield _evident_form(atomic_vectors(board), lambda a, b: make("inner", a, b))._replace(solved=solved)


# Each gives the forms of one kind that the facts on a board are about.
FORMS: list[Callable[[Blackboard], Iterable[Form]]] = [_euclidean]
