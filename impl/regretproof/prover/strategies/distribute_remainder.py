"""Ways to spread what is outside a sum over its points."""

from collections.abc import Iterator

from regretproof.logic.substitution import function_of, replace
from regretproof.logic.terms import REAL, ZERO, Symbol, Term, subterms
from regretproof.prover.algebra.constraints import Constraint
from regretproof.prover.algebra.polynomials import Poly, inverse, leading_quotient, polynomial, times
from regretproof.prover.facts import Fact
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.domains import Domain
from regretproof.prover.operator_kinds import MEANS
from regretproof.prover.saturation.sum_pointwise_facts import split_over
from regretproof.prover.signs.arithmetic import NULL, POSITIVE, direction
from regretproof.prover.signs.of_terms import sign
from regretproof.prover.signs.side_conditions import by_lemma
from regretproof.prover.strategies.multipliers import Direction, combination

# A term to add at each point, and for one that telescopes, the equation that gives its total.
_Share = tuple[Term, Fact | None]


def _at_index(poly: Poly, index: Term, point: Term) -> Term | None:
    """The part of the polynomial that reads a sequence at the index, moved to the point."""
    moved = {
        term: term.data(*(point if arg is index else arg for arg in term.args))
        for term in subterms(poly.term)
        if term.op == "apply" and index in term.args
    }
    part = Poly(pair for pair in poly if any(term in moved for atom, _ in pair[0] for term in subterms(atom)))
    return replace(part.term, moved) if part else None


def _potentials(goal: Goal, domain: Domain, point: Symbol, rest: Poly) -> Iterator[_Share]:
    """What the goal or a hypothesis says of the first or last value may be a potential that telescopes."""
    low, high = domain.arguments
    stated = [
        constraint.poly.scaled(-1)
        for constraint in goal.board.sources
        if len(constraint.poly) <= Limit.MEDIUM_FACT.most
    ]
    candidates = [_at_index(rest, low, point()), _at_index(rest.scaled(-1), high, point())]
    for poly in stated:
        shared = next(
            ((m, a) for m, a in poly if m and any(times(n, inverse(m)) for n, _ in rest if set(m) <= set(n))),
            None,
        )
        for monomial, value in rest if shared else ():
            if shared and set(shared[0]) <= set(monomial):
                scaled = poly.scaled(-value / shared[1], times(monomial, inverse(shared[0])))
                candidates.append(_at_index(scaled, low, point()))
    for potential in dict.fromkeys(filter(None, candidates)):
        yield from _telescoping(goal, domain, point, potential)


def _telescoping(goal: Goal, domain: Domain, point: Symbol, potential: Term) -> Iterator[_Share]:
    low, high = domain.arguments
    if fact := by_lemma(goal.context, "sum_telescope", a=low, b=high, f=function_of([point], potential)):
        yield potential - replace(potential, {point(): point() + 1}), fact


def _by_parts(goal: Goal, domain: Domain, point: Symbol, body: Poly) -> Iterator[_Share]:
    """Summation by parts: the terms that read a sequence one step ahead move back by one."""
    calls = [term for term in subterms(*body.atoms) if term.op == "apply" and point() + 1 in term.args]
    if calls and all(replace(call, {point() + 1: point()}) in body.atoms for call in calls):
        ahead = Poly(pair for pair in body if any(atom in calls for atom, _ in pair[0]))
        yield from _telescoping(goal, domain, point, replace(ahead.term, {point(): point() - 1}))


def _spread(domain: Domain, rest: Poly) -> tuple[Poly, Poly]:
    """What is a multiple of the range's length, as a part for each point, and what is then left."""
    if domain.op != "sum" or domain.length.is_constant:
        return Poly(), rest
    each = leading_quotient(rest, domain.length)
    return each, rest - each * domain.length


def _totals(goal: Goal, domain: Domain, point: Symbol) -> Iterator[tuple[Constraint, Poly, Poly]]:
    """The short facts on a total over the domain, each as the total's body and the value beside it."""
    for constraint in list(goal.board.constraints.values()):
        if constraint not in goal.board.derived and len(constraint.poly) <= Limit.SMALL_FACT.most:
            body, value = split_over(goal.context, constraint.poly, domain, point)
            each, value = _spread(domain, value) if body and len(value) > 1 else (Poly(), value)
            if body:
                yield constraint, body + each, value


def _weights(goal: Goal, domain: Domain, point: Symbol, body: Poly, rest: Poly) -> Iterator[Term]:
    """A hypothesis on a sum, such as that probabilities add up to 1, turns the remainder into a sum."""
    found: list[Term] = []
    directions: list[Direction] = []
    units: list[Term] = []  # bodies whose total is 1
    for constraint, weight, value in _totals(goal, domain, point):
        is_equation = constraint.relation == "eq"
        if len(value) == 1:
            units += [weight.scaled(-1 / value[()]).term] if value.is_constant and is_equation else []
            found.append(-(leading_quotient(rest, value) * weight).term)
            if not any(sign(goal.context, atom).signs & NULL for atom in value.atoms):
                found.append(-(rest.term * weight.term / value.term))
        elif not value and goal.board.is_assumed(constraint):
            directions.append(Direction(weight.term, is_equation))
    distinct = dict.fromkeys(polynomial(term).term for term in found)
    weights = Limit.WEIGHTS.first(term for term in distinct if term is not ZERO)
    yield from weights
    directions += [
        Direction(other - units[0], True) for other in dict.fromkeys(units) if other is not units[0]
    ]
    if directions:
        yield from _with_multipliers(goal, domain, body, weights[0] if weights else ZERO, directions)


def _with_multipliers(
    goal: Goal, domain: Domain, body: Poly, share: Term, directions: list[Direction]
) -> Iterator[Term]:
    """A multiplier may be a number, or linear in the goal's parameters."""
    inner, _ = domain.open(goal.context)
    reals = (symbol() for symbol in sorted(goal.claim.symbols) if symbol.result is REAL and not symbol.domain)
    scaled = [
        Direction(c * each.term, each.is_free)
        for c in Limit.PARAMETERS.first(reals)
        for each in directions
        if each.is_free or direction(sign(goal.context, c).signs) > 0
    ]
    if taken := combination(inner, body.term + share, *directions, *scaled):
        yield polynomial(share - taken).term
    else:
        # The samples know only the nearest facts, so they may rule out even a hypothesis as it stands.
        yield from (polynomial(share - each.term).term for each in Limit.WEIGHTS.first(directions))


def distributions(goal: Goal, domain: Domain, point: Symbol, body: Poly, rest: Poly) -> Iterator[_Share]:
    if domain.op != "sum":
        yield from ((share, None) for share in (ZERO, rest.term))
        yield from ((share, None) for share in _weights(goal, domain, point, body, rest))
        # A mean keeps constants, so what a multiple of a hypothesis leaves over can go inside too.
        for _, weight, value in _totals(goal, domain, point) if domain.op in MEANS else ():
            if not value.is_constant and (multiple := leading_quotient(rest, value)):
                yield (rest - multiple * (weight + value)).term, None
        return
    each, unspread = _spread(domain, rest)
    yield each.term, None
    yield ZERO, None
    for potential, fact in _potentials(goal, domain, point, rest):
        yield potential + each.term, fact
    yield from _by_parts(goal, domain, point, body)
    if each:
        yield from (
            (share + each.term, None) for share in _weights(goal, domain, point, body + each, unspread)
        )
    yield from ((share, None) for share in _weights(goal, domain, point, body, rest))
    if rest and sign(goal.context, length := domain.length.term).signs is POSITIVE:
        yield rest.term / length, None
