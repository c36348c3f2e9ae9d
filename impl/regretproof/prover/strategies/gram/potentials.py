"""Finds the potential of an iteration, such as norm(x[t] - u)**2 / (2 * eta) for gradient descent.

Its coefficients are unknowns of one program with two parts. In one step, the potential must fall by enough
to pay for the goal's sums. Over all steps, its whole fall must be within what is left of the goal.
"""

from collections.abc import Sequence
from itertools import combinations_with_replacement, product

from regretproof.logic.substitution import function_of, replace, substitute
from regretproof.logic.terms import INT, VEC, ZERO, Symbol, Term, make, subterms
from regretproof.prover.algebra.polynomials import Poly, monomial_term, polynomial, total
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import has_vectors
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import normal_poly
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.saturation.loop import gathered_about, gathered_for
from regretproof.prover.saturation.norms import atomic_vectors
from regretproof.prover.saturation.sum_pointwise_facts import split_over
from regretproof.prover.signs.side_conditions import by_lemma
from regretproof.prover.strategies import induction, inside
from regretproof.prover.strategies.gram.questions import Part, Question, has_norm, stated
from regretproof.prover.strategies.iterates import iterates_in, times_in


def _domains(goal: Goal) -> list[Domain]:
    """The ranges of the goal's sums, or else the steps up to an iterate that it has."""
    iterates, atoms = iterates_in(goal.context), goal.poly.atoms
    if (
        goal.normal_form is None
        or goal.claim.op != "le"
        or not iterates
        or goal.context.keeps_squares
        or induction.is_step(goal)
    ):
        return []
    if sums := [atom for atom in atoms if atom.op == "sum" and has_vectors(atom)]:
        return list(dict.fromkeys(Domain("sum", atom.args[:2]) for atom in sums))
    known = times_in([goal.claim, *(fact.claim for fact in goal.context.ground)], iterates)
    start = next((time for time in known if time.op == "number"), ZERO)
    return [Domain("sum", (start, time)) for time in times_in([goal.claim], iterates) if time.symbols]


def has_iterates(goal: Goal) -> bool:
    return bool(_domains(goal))


def _candidates(board: Blackboard, domain: Domain, point: Symbol) -> tuple[list[Term], list[Term]]:
    """The inner products of the iterates, and the other atoms that read them at an end, such as f(x[t])."""
    iterates = iterates_in(board.context)
    moving = [iterate(point()) for iterate in iterates]
    vectors = [*atomic_vectors(board), *(t for t in subterms(*board.written) if t.sort is VEC and not t.args)]
    fixed = [v for v in dict.fromkeys(vectors) if v.op == "apply" and not v.args]
    products = [
        make("inner", *pair) for pair in (*combinations_with_replacement(moving, 2), *product(moving, fixed))
    ]
    moved = {iterate(end): iterate(point()) for iterate in iterates for end in domain.arguments}
    atoms = (atom for atom in (*board.goal.atoms, *board.by_atom) if atom.op == "apply")
    return products, [
        each for each in dict.fromkeys(replace(atom, moved) for atom in atoms) if point in each.symbols
    ]


def _part(
    context: Context, written: Sequence[Term], goal: Poly, others: Sequence[Poly], times: Sequence[Term]
) -> Part:
    """With the facts on the iterates at these times."""
    board, iterates = gathered_about(context, written, goal, others), iterates_in(context)
    facts = (fact for fact in stated(board) if set(times).issuperset(times_in(fact.poly.atoms, iterates)))
    return Part(board, goal, [fact for fact in facts if not has_norm(fact.poly)], others=others)


def _potential(
    context: Context, claim: Term, poly: Poly, domain: Domain, terms: Sequence[Term]
) -> Term | None:
    """A combination of the terms, and of multiples of the time."""
    inner, point = domain.open(context)
    body, rest = split_over(context, poly, domain, point)
    low, high = domain.arguments

    def link(term: Term) -> tuple[Poly, Poly]:
        first, last, following = (substitute(term, {point: time}) for time in (low, high, point() + 1))
        return normal_poly(inner, following - term)[0], normal_poly(context, first - last)[0]

    each, whole = ([link(term)[side] for term in terms] for side in (0, 1))
    bodies = [body_at(t, point()) for t in subterms(claim) if not t.loose and Domain.of(t) == domain]
    ahead = [substitute(term, {point: point() + 1}) for term in terms]
    step = _part(inner, [*bodies, *terms, *ahead], body, each, [point(), polynomial(point() + 1).term])
    ends = _part(context, [claim], rest, whole, [polynomial(end).term for end in (low, high)])
    grows = any(term.op == "mul" for term in terms)
    question = Question([step, ends], [*domain.length.atoms, *([point()] if grows else [])])
    steady = (m for m in question.unknowns(step.polys) if all(point not in a.symbols for a, _ in m))
    terms = [*terms, *(point() * monomial_term(monomial) for monomial in steady)]
    for member, _ in question.answers(question.program(links=list(map(link, terms)))):
        weights = (question.parameters.term(member.value(place)) for place in range(len(terms)))
        return total(
            [weight * term for weight, term in zip(weights, terms, strict=True) if weight is not ZERO]
        )
    return None


@remembered()
def _found(context: Context, claim: Term, normal_form: Term, domain: Domain) -> Term | None:
    point = context.fresh(INT)
    products, values = _candidates(gathered_for(context, claim), domain, point)
    plain = [*products, *values]
    growing = [[*plain, *(point() * term for term in terms)] for terms in (values, plain) if terms]
    found = (
        _potential(context, claim, polynomial(normal_form), domain, terms) for terms in (plain, *growing)
    )
    return next(filter(None, found), None)


def by_potential(goal: Goal) -> Fact | None:
    context = goal.context
    for domain in Limit.DOMAINS.first(_domains(goal)):
        point, potential = context.fresh(INT), _found(context, goal.claim, goal.poly.term, domain)
        whole = potential and by_lemma(
            context, "sum_telescope", **domain.values, f=function_of([point], potential)
        )
        if potential and whole:
            body = split_over(context, goal.poly, domain, point)[0].term
            fall = potential - substitute(potential, {point: point() + 1})
            if found := inside.at_each_point(goal, domain, body + fall, whole):
                return found
    return None
