"""Equations that hold matrices, and what the order between matrices says of the terms in sight."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, permutations, product

from regretproof.logic.substitution import forall
from regretproof.logic.terms import MAT, VEC, ZERO, Term, eq, le, make, subterms
from regretproof.prover.algebra.polynomials import split_off
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, chain, detached, flipped, rewritten
from regretproof.prover.formulas import operators_in
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.combinations import coefficients
from regretproof.prover.normal.core import equal, normal
from regretproof.prover.signs.definite import order_sides
from regretproof.prover.signs.known_facts import hypotheses_about
from regretproof.prover.signs.side_conditions import by_lemma, evident
from regretproof.prover.strategies.unfolding import has_entries

_OF_MATRICES = frozenset(("matvec", "trace", "det", "eigmin", "eigmax", "psd", "pd"))
_EXTREME_LEMMAS = {"eigmin": "le_eigmin", "eigmax": "eigmax_le"}
# For each claim, a lemma that adds a known order to a rest, with what it asks of the rest.
_ADDED_ORDERS = {"psd": [("psd_of_parts", "psd")], "pd": [("pd_of_first_part", "psd"), ("pd_of_rest", "pd")]}


def is_matrix_equation(goal: Goal) -> bool:
    return goal.claim.op == "eq" and goal.claim.args[0].sort is MAT and not has_entries(goal)


def by_action(goal: Goal) -> Fact | None:
    """Matrices are equal if they move every vector alike."""
    context, (A, B) = goal.context, goal.claim.args
    if "eq_of_matvec" not in context.library.named:
        return None
    v = context.fresh(VEC)
    alike = goal.prove(context, forall([v], eq(A @ v(), B @ v())))
    return alike and by_lemma(context, "eq_of_matvec", alike, A=A, B=B)


def has_inverse(goal: Goal) -> bool:
    return goal.claim.op == "eq" and goal.claim.args[0].sort is VEC and "inv" in operators_in(goal.claim)


def multiplied_through(goal: Goal) -> Fact | None:
    """Clears an inverse from an equation between vectors."""
    context, (x, y) = goal.context, goal.claim.args
    left, right = normal(context, x), normal(context, y)
    for inverse in _closed([left.right, right.right], "inv"):
        A = inverse.args[0]
        if "inv" in operators_in(normal(context, A @ (left.right - right.right)).right):
            continue
        cleared = goal.prove(context, eq(A @ left.right, A @ right.right))
        found = cleared and by_lemma(context, "eq_of_matvec_eq", cleared, A=A, x=left.right, y=right.right)
        if found:
            return chain(left, found, flipped(right))
    return None


def _closed(claims: Sequence[Term], op: str) -> list[Term]:
    return [term for term in subterms(*claims) if term.op == op and not term.loose]


def _stated_orders(context: Context, claims: Sequence[Term]) -> list[Fact]:
    letters = (term for term in _closed(claims, "apply") if term.sort is MAT and term.args)
    facts = [*context.ground, *(fact for letter in letters for fact in hypotheses_about(context, letter))]
    return [fact for fact in facts if fact.claim.op in ("psd", "pd") and fact.claim.args[0].op == "plus"]


def is_order(goal: Goal) -> bool:
    return goal.claim.op in ("psd", "pd")


def by_stated_orders(goal: Goal) -> Fact | None:
    """Takes a multiple of a known order out of the matrix, until what is left is plainly definite."""
    context, op, (matrix,) = goal.context, goal.claim.op, goal.claim.args
    equation = normal(context, matrix)
    restated, own = rewritten(goal.claim, [equation]), coefficients(equation.right)
    if found := evident(context, restated.right):
        return detached(flipped(restated), found)
    for order in _Sight(context, [goal.claim]).orders(_stated_orders(context, [goal.claim])):
        gap = order.claim.args[0]
        parts = coefficients(normal(context, gap).right)
        for atom in [atom for atom in parts if atom in own and atom.op != "identity"][:1]:
            c = normal(context, own[atom] / parts[atom]).right
            rest = normal(context, matrix - c * gap).right
            with context.session.pending(order.claim) as is_new:
                for name, needed in _ADDED_ORDERS[op] if is_new and evident(context, le(ZERO, c)) else ():
                    left = goal.prove(context, make(needed, rest))
                    split = left and equal(context, matrix, c * gap + rest)
                    found = split and by_lemma(
                        context.knowing(order), name, left, split, M=matrix, c=c, A=gap, B=rest
                    )
                    if found:
                        return found
    return None


def by_order_for_eigenvalue(goal: Goal) -> Fact | None:
    """A bound below the least eigenvalue, or above the greatest, is an order between matrices."""
    for atom in (atom for atom in goal.poly.atoms if goal.claim.op == "le" and atom.op in _EXTREME_LEMMAS):
        (weight, rest), is_least = split_off(goal.poly, atom), atom.op == "eigmin"
        if weight.atoms or atom in rest.atoms or not weight or (weight[()] > 0) != is_least:
            continue
        (A,), c = atom.args, rest.scaled(-1 / weight[()]).term
        level = c * make("identity")
        if order := goal.prove(goal.context, make("psd", A - level if is_least else level - A)):
            bound = by_lemma(goal.context.knowing(order), _EXTREME_LEMMAS[atom.op], A=A, c=c)
            if found := goal.using(bound):
                return found
    return None


def _is_multiple_of_identity(matrix: Term) -> bool:
    return matrix.op == "scale" and matrix.args[1].op == "identity"


class _Sight:
    """The terms of some claims, by what they are."""

    def __init__(self, context: Context, claims: Sequence[Term]) -> None:
        self.context, self.terms = context, partial(_closed, claims)
        self.operators = frozenset[str]().union(*map(operators_in, claims))
        # Each is a matrix A and a vector x, of inner(x, A @ x).
        self.forms = Limit.FORMS.first(
            term.args[1].args
            for term in self.terms("inner")
            if term.args[1].op == "matvec" and term.args[1].args[1] is term.args[0]
        )
        sides = (side for op in ("inner", "norm") for term in self.terms(op) for side in term.args)
        plain = (side for side in sides if side.op != "matvec")
        self.vectors = Limit.FORMS.first(dict.fromkeys([*(x for _, x in self.forms), *plain]))

    def lemma(self, name: str, *given: Fact, **values: Term) -> Fact | None:
        return by_lemma(self.context.knowing(*given), name, **values)

    def orders(self, stated: Sequence[Fact]) -> list[Fact]:
        """With those that eigenvalues and inverses bring."""
        extremes = [
            *(self.lemma("eigmin_le", A=term.args[0]) for term in self.terms("eigmin")),
            *(self.lemma("le_eigmax", A=term.args[0]) for term in self.terms("eigmax")),
        ]
        found = [*stated, *filter(None, extremes)]
        for order in found[:] if "inv" in self.operators else ():
            if (sides := order_sides(order.claim)) and (
                turned := self.lemma("inv_le_inv", order, A=sides[0], B=sides[1])
            ):
                found.append(turned)
        return found

    def from_order(self, order: Fact) -> Iterator[Fact | None]:
        gap, lemma = order.claim.args[0], partial(self.lemma, "psd_form", order)
        yield from (lemma(A=gap, x=x) for x in self.vectors)
        if "trace" in self.operators:
            yield self.lemma("trace_nonneg", order, A=gap)
            words = (term.args[0] for term in self.terms("trace") if term.args[0].op == "matmul")
            for letter in dict.fromkeys(letter for word in words for letter in word.args):
                yield self.lemma("trace_matmul_nonneg", order, A=letter, B=gap)
        if sides := order_sides(order.claim):
            A, B = sides
            if "det" in self.operators:
                yield self.lemma("det_le_det", order, A=A, B=B)
            if _is_multiple_of_identity(A) and make("eigmin", B) in self.terms("eigmin"):
                yield self.lemma("le_eigmin", order, A=B, c=A.args[0])
            if _is_multiple_of_identity(B):
                if make("eigmax", A) in self.terms("eigmax"):
                    yield self.lemma("eigmax_le", order, A=A, c=B.args[0])
                moved = (term.args[1] for term in self.terms("matvec") if term.args[0] is A)
                for x in Limit.FORMS.first(x for x in moved if x.op != "matvec"):
                    yield self.lemma("square_form_le", order, A=A, c=B.args[0], x=x)

    def from_forms(self) -> Iterator[Fact | None]:
        """Cauchy-Schwarz and Young, for two forms of one matrix, or of a matrix and its inverse."""
        for (A, x), (B, y) in combinations(self.forms, 2):
            if A is B:
                yield from (self.lemma(name, A=A, x=x, y=y) for name in ("psd_inner_le", "psd_inner_sq_le"))
        for (inverse, x), (A, y) in permutations(self.forms, 2):
            if inverse is make("inv", A):
                names = "inner_le_dual_norms", "inner_sq_le_dual_forms", "two_inner_le_forms"
                yield from (self.lemma(name, A=A, x=x, y=y) for name in names)

    def from_inverses(self) -> Iterator[Fact | None]:
        """The normal form multiplies a sum out, and then no longer sees that its inverse cancels it."""
        solved = [term for term in self.terms("matvec") if term.args[0].op == "inv"]
        solved = Limit.FORMS.first(term for term in solved if term.args[0].args[0].op in ("plus", "total"))
        for term, z in product(solved, [*self.vectors, *solved]):
            yield self.lemma("inner_inv_cancel", A=term.args[0].args[0], x=term.args[1], z=z)

    def from_determinants(self) -> Iterator[Fact | None]:
        matrices = Limit.FORMS.first(term.args[0] for term in self.terms("det"))
        if not self.operators.isdisjoint(("trace", "dim")):
            name = "ln_det_le_ln_trace" if "ln" in self.operators else "det_le_mean_eigenvalue_pow"
            yield from (self.lemma(name, A=A) for A in matrices)
        if {"trace", "ln", "inv"} <= self.operators:
            yield from (self.lemma("ln_det_le_tangent", A=A, B=B) for A, B in permutations(matrices, 2))


def matrix_facts(context: Context, claims: Sequence[Term]) -> Iterator[Fact | None]:
    is_about_matrices = any(not _OF_MATRICES.isdisjoint(operators_in(claim)) for claim in claims)
    if not is_about_matrices:
        return
    sight = _Sight(context, claims)
    for order in sight.orders(_stated_orders(context, claims)):
        yield from sight.from_order(order)
    yield from (*sight.from_forms(), *sight.from_inverses(), *sight.from_determinants())
