"""Writes a goal as a weighted sum of facts and squares, where both are linear in inner products.

The atoms of a goal are *unknowns*, such as inner(x, g) and f(x), or *parameters*, such as a step size, which
multiply them. The weights are rational functions of the parameters.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

from flint import fmpq

from regretproof.logic.terms import ARRAYS, ONE, ZERO, Term, le, make, subterms, term_cache
from regretproof.prover.algebra.constraints import Constraint
from regretproof.prover.algebra.polynomials import UNIT, Monomial, Poly, polynomial
from regretproof.prover.context import Context, Table
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import operators_in
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import normal_poly
from regretproof.prover.saturation.blackboard import Blackboard, signed
from regretproof.prover.saturation.norms import atomic_vectors
from regretproof.prover.saturation.products import product_of
from regretproof.prover.signs.of_terms import sign
from regretproof.prover.signs.side_conditions import evident
from regretproof.prover.squares.families import Column, Entry, Program, Variable
from regretproof.prover.squares.finding import certificates
from regretproof.prover.squares.parameters import Parameters, leaves
from regretproof.prover.squares.ratios import Ratio
from regretproof.prover.strategies.certificates import Form, Proof

_FAILED: Table[Hashable, None] = Table()
# A constraint on whole numbers would be tightened to 0 <= 0.
_ONE_IS_POSITIVE = Constraint(UNIT.scaled(fmpq(1, 2)), "lt", tuple)


def _euclidean(board: Blackboard) -> Iterator[Form]:
    def product(a: Term, b: Term) -> Term:
        return make("inner", a, b)

    yield Form(atomic_vectors(board), product, lambda context, v: evident(context, le(ZERO, product(v, v))))


# Each gives the semidefinite forms of one kind that the facts on a board are about.
FORMS: list[Callable[[Blackboard], Iterable[Form]]] = [_euclidean]


@term_cache
def _has_vectors(atom: Term) -> bool:
    return any(term.sort in ARRAYS for term in subterms(atom))


def _has_norm(poly: Poly) -> bool:
    return any(atom.op == "norm" for atom in poly.atoms)


def _is_product(atom: Term) -> bool:
    return atom.op not in ("add", "sqrt", "norm", "apply") and "inner" in operators_in(atom)


def _parameters(polys: Iterable[Poly]) -> list[Term]:
    """What divides or multiplies an inner product, and the plain numbers that multiply any other unknown."""
    found: list[Term] = []
    for monomial in dict.fromkeys(monomial for poly in polys for monomial, _ in poly):
        if any(_has_vectors(atom) for atom, _ in monomial):
            has_product = any(_is_product(atom) for atom, _ in monomial)
            found += [
                atom
                for atom, power in monomial
                if power < 0 or not _has_vectors(atom) or (has_product and not _is_product(atom))
            ]
    return leaves(found)


def _connected(goal: Poly, facts: Sequence[Constraint]) -> list[Constraint]:
    """The facts that a chain of shared unknowns leads to. Inner products are tied by their vectors."""
    parameters = set(_parameters([goal, *(fact.poly for fact in facts)]))

    def ties(poly: Poly) -> set[Term]:
        unknowns = (atom for atom in leaves(poly.atoms) if atom not in parameters or _has_vectors(atom))
        return {ONE if _is_product(atom) or atom.op == "norm" else atom for atom in unknowns}

    reached, links = ties(goal), {fact: ties(fact.poly) for fact in facts}
    while new := [each for each in links.values() if each & reached and not each <= reached]:
        reached = reached.union(*new)
    return [fact for fact in facts if links[fact] & reached]


class _Question(NamedTuple):
    goal: Goal
    facts: list[Constraint]
    forms: list[Form]
    entries: dict[Entry, Poly]
    parameters: Parameters

    def split(self, poly: Poly) -> Column:
        """The coefficient of each product of unknowns."""
        found: dict[Hashable, Ratio] = {}
        for monomial, value in poly:
            known = tuple(pair for pair in monomial if self.parameters.has(pair[0]))
            unknown = tuple(pair for pair in monomial if pair not in known)
            part = self.parameters.of_monomial(known) * value
            found[unknown] = found[unknown] + part if unknown in found else part
        return {unknown: ratio for unknown, ratio in found.items() if ratio}

    def signs(self) -> Iterator[Constraint | None]:
        """Those of the unknowns that no square has, and that 1 is positive."""
        polys = (self.goal.poly, *(fact.poly for fact in self.facts))
        squared = {unknown for poly in self.entries.values() for unknown in self.split(poly)}
        stated = {fact.key for fact in self.facts}
        unknown: Monomial
        for unknown in dict.fromkeys(each for poly in polys for each in self.split(poly)):  # type: ignore[assignment]
            if unknown and unknown not in squared:
                found = signed(Poly.single(unknown), self.goal.board.sign_of(unknown))
                yield found if found and found.key not in stated else None
        yield _ONE_IS_POSITIVE

    def program(self) -> Program:
        columns: dict[Variable, Column] = {j: self.split(fact.poly) for j, fact in enumerate(self.facts)}
        for place, poly in self.entries.items():
            columns[place] = self.split(poly.scaled(fmpq(1 if place.row == place.column else 2)))
        relations, sizes = [fact.relation for fact in self.facts], [len(form.basis) for form in self.forms]
        is_strict = self.goal.claim.op == "lt"
        return Program(self.split(self.goal.poly), columns, relations, sizes, is_strict, self.parameters.one)

    def conditions(self) -> list[Ratio]:
        """What is known of the parameters alone."""
        context, parameters = self.goal.context, self.parameters
        signs = (signed(polynomial(atom), sign(context, atom)) for atom in parameters.everything)
        known = (*self.goal.board.constraints.values(), *filter(None, signs))
        polys = (each.poly for each in known if each.relation != "eq" and each not in self.goal.board.derived)
        return [parameters.ratio(poly) for poly in polys if all(map(parameters.has, poly.atoms))]


def _entries(context: Context, forms: Sequence[Form]) -> dict[Entry, Poly]:
    return {
        Entry(block, k, m): normal_poly(context, form.product(a, b))[0]
        for block, form in enumerate(forms)
        for (k, a), (m, b) in combinations_with_replacement(enumerate(form.basis), 2)
    }


def _narrowed(context: Context, form: Form, atoms: set[Term]) -> Form:
    """Without the vectors whose squares are not in sight, since a certificate cannot use them."""
    squares = ((vector, normal_poly(context, form.product(vector, vector))[0]) for vector in form.basis)
    basis = (vector for vector, poly in squares if poly.is_constant or not atoms.isdisjoint(poly.atoms))
    return form._replace(basis=Limit.GRAM_VECTORS.first(basis))


def _attempt(goal: Goal, facts: Sequence[Constraint], scalars: Sequence[Form] = ()) -> Fact | None:
    context = goal.context
    facts = Limit.GRAM_FACTS.first(_connected(goal.poly, facts))
    key = goal.claim.op, goal.poly.ray, *(fact.key for fact in facts), len(scalars)
    if key in _FAILED.of(context):
        return None
    polys = [goal.poly, *(fact.poly for fact in facts)]
    atoms = set(leaves(atom for poly in polys for atom in poly.atoms))
    forms = [*(_narrowed(context, form, atoms) for find in FORMS for form in find(goal.board)), *scalars]
    entries = _entries(context, forms)
    variables = _parameters([*polys, *entries.values()])
    if not Limit.GRAM_PARAMETERS.allows(len(variables)):
        return None
    squares = {
        root: normal_poly(context, root * root)[0] for root in variables if root.op in ("sqrt", "norm")
    }
    question = _Question(goal, facts, forms, entries, Parameters(variables, squares))
    facts += filter(None, list(question.signs()))
    proof = Proof(goal, facts, forms, question.parameters)
    if found := proof.after_equations():
        return found
    points = question.parameters.samples(question.conditions())
    members = certificates(question.program(), question.parameters, points, context.session.spend)
    found = next(filter(None, (proof.by(member, points) for member in members)), None)
    if found is None:
        _FAILED.of(context)[key] = None
    return found


def _stated(board: Blackboard) -> list[Constraint]:
    """Products of facts are left out, and so are facts that only say that a square is not negative."""

    def is_square(fact: Constraint) -> bool:
        claim = board.sources.get(fact) or make(fact.relation, ZERO, fact.poly.term)
        low, high = claim.args
        return claim.op == "le" and low is ZERO and high.op == "inner" and high.args[0] is high.args[1]

    return [fact for fact in board.constraints.values() if fact not in board.derived and not is_square(fact)]


def has_inner_products(goal: Goal) -> bool:
    if goal.normal_form is None or goal.claim.op == "eq" or "inner" in goal.context.unfolded:
        return False
    return any(map(_is_product, (*goal.poly.atoms, *goal.board.by_atom)))


def by_squares(goal: Goal) -> Fact | None:
    """With the facts that have no norm, other than the squares of norms."""
    divides = any(power < 0 and _is_product(atom) for monomial, _ in goal.poly for atom, power in monomial)
    if _has_norm(goal.poly) and not divides:
        return None
    return _attempt(goal, [fact for fact in _stated(goal.board) if divides or not _has_norm(fact.poly)])


def by_squares_of_norms(goal: Goal) -> Fact | None:
    """Norms are numbers too, so squares of them are completed, and bounds on them are multiplied."""
    board = goal.board
    facts = _connected(goal.poly, _stated(board))
    polys = (goal.poly, *(fact.poly for fact in facts))
    norms = Limit.NORMS.first(
        dict.fromkeys(atom for poly in polys for atom in poly.atoms if atom.op == "norm")
    )
    if not norms:
        return by_squares(goal)
    linear = (fact for fact in facts if _has_norm(fact.poly) and not any(map(_is_product, fact.poly.atoms)))
    pairs = combinations_with_replacement(Limit.MULTIPLIED_NORMS.first(linear), 2)
    products = [product_of(board, a, b) for a, b in pairs if a is not b or len(a.poly) > 1]
    numbers = Form([*norms, ONE], Term.__mul__, lambda context, v: evident(context, le(ZERO, v * v)))
    return _attempt(goal, [*facts, *products], [numbers])


def compares_norms(goal: Goal) -> bool:
    """Whether the goal is about lengths and not about their squares."""
    if goal.normal_form is None or not _has_norm(goal.poly) or any(map(_is_product, goal.poly.atoms)):
        return False
    return all(sum(n for atom, n in monomial if atom.op == "norm") <= 1 for monomial, _ in goal.poly)
