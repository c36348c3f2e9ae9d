"""The rules that prove one goal by a certificate."""

from collections.abc import Hashable, Sequence
from itertools import combinations_with_replacement

from regretproof.logic.terms import VEC, Term, subterms
from regretproof.prover.algebra.constraints import Constraint
from regretproof.prover.algebra.polynomials import Poly
from regretproof.prover.context import Table
from regretproof.prover.facts import Fact
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.combinations import is_combination
from regretproof.prover.saturation.products import product_of
from regretproof.prover.strategies.gram.forms import Form, of_numbers
from regretproof.prover.strategies.gram.proofs import Proof
from regretproof.prover.strategies.gram.questions import (
    Part,
    Question,
    connected,
    has_norm,
    is_product,
    stated,
)

_FAILED: Table[Hashable, None] = Table()


def _attempt(goal: Goal, facts: Sequence[Constraint], forms: Sequence[Form] = ()) -> Fact | None:
    failed, facts = _FAILED.of(goal.context), connected([goal.poly], facts)
    key = goal.claim.op, goal.poly.ray, *(fact.key for fact in facts), len(forms)
    if key in failed:
        return None
    part = Part(goal.board, goal.poly, facts, forms=forms)
    question = Question([part])
    proof = Proof(goal, question.facts[0], part.forms, question.parameters)
    if found := proof.after_equations():
        return found
    answers = question.answers(question.program(is_strict=goal.claim.op == "lt"))
    found = next(filter(None, (proof.by(member, point) for member, point in answers)), None)
    if found is None and not proof.subgoals:
        failed[key] = None
    return found


def _vectors(poly: Poly) -> set[Term]:
    return {term for term in subterms(*poly.atoms) if term.sort is VEC and not is_combination(term)}


def has_inner_products(goal: Goal) -> bool:
    context = goal.context
    if (
        goal.normal_form is None
        or goal.claim.op == "eq"
        or "inner" in context.unfolded
        or context.keeps_squares
    ):
        return False
    return any(map(is_product, (*goal.poly.atoms, *goal.board.by_atom)))


def by_squares(goal: Goal) -> Fact | None:
    """With the facts that have no norm, other than the squares of norms."""
    divides = any(power < 0 and is_product(atom) for monomial, _ in goal.poly for atom, power in monomial)
    if has_norm(goal.poly) and not divides:
        return None
    facts = [fact for fact in stated(goal.board) if divides or not has_norm(fact.poly)]
    # With few facts there is often no weight to choose.
    own = _vectors(goal.poly)
    near = connected([goal.poly], [fact for fact in facts if _vectors(fact.poly) <= own])
    return (_attempt(goal, near) if len(near) <= Limit.NEAR_FACTS.most else None) or _attempt(goal, facts)


def by_squares_of_norms(goal: Goal) -> Fact | None:
    """Norms are numbers too, so squares of them are completed, and bounds on them are multiplied."""
    if found := by_squares(goal):
        return found
    facts = connected([goal.poly], stated(goal.board))
    atoms = dict.fromkeys(atom for poly in (goal.poly, *(fact.poly for fact in facts)) for atom in poly.atoms)
    norms = Limit.NORMS.first(atom for atom in atoms if atom.op == "norm")
    if not norms:
        return None
    linear = (fact for fact in facts if has_norm(fact.poly) and not any(map(is_product, fact.poly.atoms)))
    pairs = combinations_with_replacement(Limit.MULTIPLIED_NORMS.first(linear), 2)
    products = [product_of(goal.board, a, b) for a, b in pairs if a is not b or len(a.poly) > 1]
    return _attempt(goal, [*facts, *products], [of_numbers(norms)])


def compares_norms(goal: Goal) -> bool:
    """Whether the goal is about lengths and not about their squares."""
    if goal.normal_form is None or not has_norm(goal.poly) or any(map(is_product, goal.poly.atoms)):
        return False
    return all(sum(n for atom, n in monomial if atom.op == "norm") <= 1 for monomial, _ in goal.poly)
