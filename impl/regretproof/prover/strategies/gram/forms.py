"""The bilinear forms whose squares a certificate may use."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from regretproof.logic.terms import ONE, VEC, ZERO, Symbol, Term, le, make, subterms
from regretproof.prover.algebra.polynomials import factors_of, monomial_term, times
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import operators_in
from regretproof.prover.limits import Limit
from regretproof.prover.normal.combinations import coefficients
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.operator_kinds import LINEAR_BINDERS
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


def _by_matrices(board: Blackboard) -> Iterator[Form]:
    """`inner(a, A @ b)`, for each matrix that is stated or seen to be semidefinite."""
    context, vectors = board.context, atomic_vectors(board)
    applied = [term.args[0] for term in subterms(*vectors) if term.op == "matvec" and not term.loose]
    stated = [claim.args[0] for claim in board.stated if claim.op in ("psd", "pd")] if applied else []
    plain = [vector for vector in vectors if vector.op != "matvec"]
    for matrix in Limit.GRAM_FORMS.first(dict.fromkeys([*stated, *(A for A in applied if A.op != "inv")])):
        if evident(context, make("psd", matrix)):
            inverse = make("inv", matrix)
            basis = dict.fromkeys([*vectors, *(inverse @ vector for vector in plain if inverse in applied)])
            yield _evident_form(list(basis), partial(_weighted, matrix))


def _weighted(matrix: Term, a: Term, b: Term) -> Term:
    return make("inner", a, matrix @ b)


def _totalled(domain: Domain, point: Symbol, weight: Term, a: Term, b: Term) -> Term:
    return domain.over(point, weight * make("inner", a, b))


def _by_totals(board: Blackboard) -> Iterator[Form]:
    """`sum(p[i] * inner(a[i], b[i]))` and `E(inner(X, Y))`, for each domain and weight in sight."""
    bases: dict[tuple[Domain, Symbol, Term], dict[Term, None]] = {}
    for atom in dict.fromkeys([*board.goal.atoms, *board.by_atom]):
        if atom.op in LINEAR_BINDERS and "inner" in operators_in(atom) and (domain := Domain.of(atom)):
            point = board.context.fresh(atom.args[-1].inputs[0])
            factors = factors_of(body_at(atom, point()))
            for product in (factor for factor, power in factors if factor.op == "inner" and power == 1):
                weight = monomial_term(times(factors, ((product, -1),)))
                bases.setdefault((domain, point, weight), {}).update(dict.fromkeys(product.args))
    for (domain, point, weight), basis in Limit.GRAM_FORMS.first(bases.items()):
        if evident(domain.open(board.context)[0], le(ZERO, weight)):
            yield _evident_form(list(basis), partial(_totalled, domain, point, weight))


# Each gives the forms of one kind that the facts on a board are about.
FORMS: list[Callable[[Blackboard], Iterable[Form]]] = [_euclidean, _by_matrices, _by_totals]
