"""Goes inside all the sums over one range at once, and spreads what is left over among the points."""

from regretproof.logic.terms import ARRAYS, INT, ZERO, Term, ite, le, make
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.polynomials import Poly, Stuck, leading_quotient, polynomial, split_off
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import difference, indicator
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import normal_poly
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.saturation.sum_pointwise_facts import split_over, totalled, views
from regretproof.prover.signs.side_conditions import by_lemma
from regretproof.prover.strategies.distribute_remainder import distributions


def at_each_point(goal: Goal, domain: Domain, body: Term, telescoped: Fact | None) -> Fact | None:
    """The body is not negative at any point, and nor is what the goal has beyond the body's total."""
    context = goal.context
    inner, point = domain.open(context)
    total = domain.over(point, body)
    if telescoped:
        total = total + telescoped.left - telescoped.right
    relations = [("le", "lt"), ("lt", "le")] if goal.claim.op == "lt" else [(goal.claim.op,) * 2]
    for inside, outside in relations:
        pointwise, left_over = make(inside, ZERO, body), make(outside, ZERO, goal.poly.term - total)
        if inner.is_plausible(pointwise) and context.is_plausible(left_over):
            remainder = goal.prove(context, left_over)
            found = remainder and goal.prove(inner, pointwise)
            if found and (
                done := goal.using(
                    totalled(context, domain, inner, point, found), remainder, *filter(None, [telescoped])
                )
            ):
                return done
    return None


def termwise(goal: Goal) -> Fact | None:
    """A bound on a sum of terms that are not negative bounds each, as a probability is at most 1."""
    context = goal.context
    sequences = {symbol for symbol in goal.claim.symbols if symbol.domain or symbol.result in ARRAYS}
    board = goal.board
    stated = atoms_in(*(claim for constraint, claim in board.sources.items() if board.is_assumed(constraint)))
    sums = [atom for atom in stated if atom.op == "sum" and not sequences.isdisjoint(atom.symbols)]
    totals = (total.args for total in Limit.STATED_TOTALS.first(sums))
    informed = context.knowing(
        *filter(None, (by_lemma(context, "terms_le_sum", a=a, b=b, f=f) for a, b, f in totals))
    )
    return None if informed is context else goal.prove(informed, goal.claim)


def _equal_part(bound: Poly, count: Poly) -> Term:
    """The quotient if the count divides the bound, and else that of their leading terms."""
    exact = polynomial(bound.term / count.term)
    return (exact if set(exact.atoms) <= set(bound.atoms) else leading_quotient(bound, count)).term


def filtered(goal: Goal) -> Fact | None:
    """Bounds each term that passes a filter by the same amount, and so the sum by a count.

    The sum is read as written, since the normal form drops a filter such as `i != k`.
    """
    context, written = goal.context, polynomial(difference(goal.claim))
    for total in (atom for atom in written.atoms if atom.op == "sum" and atom.args[2].args[0].op == "ite"):
        weight, rest = split_off(written, total)
        domain, point = Domain("sum", total.args[:2]), context.fresh(INT)
        passes = body_at(total, point()).args[0]
        count = normal_poly(context, domain.over(point, indicator(passes)))[0]
        if goal.claim.op == "le" and weight and weight.is_constant and count:
            bound = normal_poly(context, rest.scaled(-1 / weight[()]).term)[0]
            even = domain.over(point, ite(passes, _equal_part(bound, count), ZERO))
            step = le(total, even) if weight[()] < 0 else le(even, total)
            if found := context.is_plausible(step) and goal.using(goal.prove(context, step)):
                return found
    return None


def inside(goal: Goal) -> Fact | None:
    context = goal.context
    domains = dict.fromkeys(domain for atom in goal.poly.atoms for domain in views(context, atom))
    tried: set[tuple[Domain, Term]] = set()
    for domain, last in ((domain, last) for last in (False, True) for domain in Limit.DOMAINS.first(domains)):
        _, point = domain.open(context)
        try:
            body, rest = split_over(context, goal.poly, domain, point, last)
            for share, telescoped in distributions(goal, domain, point, body, rest) if body else ():
                whole = body.term if share is ZERO else body.term + share
                if (domain, whole) not in tried:
                    tried.add((domain, whole))
                    if found := at_each_point(goal, domain, whole, telescoped):
                        return found
        except Stuck:
            continue
    return None
