"""Bounds that the hypotheses give. They are only guessed here, and proved where they are used."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from regretproof.logic.terms import INT, ONE, PARAMETER, REAL, ZERO, Term, le, make
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.constraints import ring_identity
from regretproof.prover.algebra.polynomials import (
    Monomial,
    Poly,
    Stuck,
    divides,
    expanded,
    factorised,
    inverse,
    monomial_term,
    polynomial,
    split_off,
    times,
)
from regretproof.prover.consequences import parts_of
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact, by_z3
from regretproof.prover.formulas import difference, is_comparison, operators_in
from regretproof.prover.instances import instance, shape_of
from regretproof.prover.limits import Limit
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.normal.core import normal_poly
from regretproof.prover.operator_kinds import MEANS
from regretproof.prover.signs.arithmetic import direction
from regretproof.prover.signs.known_facts import description, instances_for
from regretproof.prover.signs.of_terms import sign
from regretproof.prover.signs.side_conditions import evident
from regretproof.prover.signs.two_values import two_values


class Bound(NamedTuple):
    """Most bounds are too weak for the goal, so each is proved only once it has been found to serve."""

    value: Term
    proof: Callable[[], Fact | None]


def has_mean(term: Term) -> bool:
    return not operators_in(term).isdisjoint(MEANS)


def is_chance(term: Term) -> bool:
    return term.op in MEANS and (body := term.args[-1].args[0]).op == "ite" and body.args[1:] == (ONE, ZERO)


def _chances_at_indices(context: Context, term: Term) -> Iterator[Fact]:
    """The bad event of a round matters to a term of that round, which need not mention it."""
    indices = [
        variable() for variable in context.variables if variable.result is INT and variable in term.symbols
    ]
    for rule in context.quantified if indices else ():
        shape = shape_of(rule.claim)
        if [v.result for v in shape.variables] == [INT] and any(map(is_chance, atoms_in(shape.body))):
            yield from parts_of(instance(rule, indices[-1:], partial(evident, context)))


def facts_on_means(over: Averaging, term: Term) -> list[Fact]:
    """The hypotheses that have a mean in them: at this outcome, and at the term's indices."""
    context = over.context
    plain = (
        rule
        for rule in context.quantified
        if [v.result for v in shape_of(rule.claim).variables] == [PARAMETER]
    )
    there = (
        instance(rule, [over.outcome], partial(evident, context)) for rule in plain if has_mean(rule.claim)
    )
    near = facts_near(context, term, spare=[over.outcome])
    facts = (*near, *context.ground, *there, *_chances_at_indices(context, term))
    return list({fact.claim: fact for fact in facts if has_mean(fact.claim)}.values())


def facts_near(context: Context, *terms: Term, spare: Sequence[Term] = ()) -> list[Fact]:
    """The hypotheses on the variables of the terms, with the quantified ones at the terms' indices."""
    symbols = frozenset().union(*(term.symbols for term in terms))
    instances = (part for fact in instances_for(context, terms, spare) for part in parts_of(fact))
    return [fact for fact in (*context.ground, *instances) if not symbols.isdisjoint(fact.claim.symbols)]


def solved_for(fact: Fact, is_wanted: Callable[[Term], bool]) -> Iterator[tuple[Term, int, Bound]]:
    """The one wanted atom of a comparison as it is written, 1 or -1 for above or below, and its bound."""
    claim = fact.claim
    gap = polynomial(difference(claim), False) if is_comparison(claim) else Poly()
    wanted = list(filter(is_wanted, gap.atoms))
    weight, rest = split_off(gap, wanted[0]) if len(wanted) == 1 else (Poly(), gap)
    if weight and weight.is_constant and wanted[0] not in rest.atoms:
        value = rest.scaled(-1 / weight[()]).term
        reasons = (fact, ring_identity(difference(claim), gap.term))
        for way in (1, -1) if claim.op == "eq" else (1 if weight[()] < 0 else -1,):
            yield wanted[0], way, Bound(value, partial(by_z3, le(*(wanted[0], value)[::way]), reasons))


def _comparisons(fact: Fact) -> list[Term]:
    """The claim, or the range that it leaves if it lists the values of a term."""
    claim = fact.claim
    for term, low, high, _ in two_values(fact) if claim.op == "eq" else ():
        return [claim, le(low, term), le(term, high)]
    if claim.op == "or" and claim.args and all(part.op == "eq" for part in claim.args):
        terms, values = zip(*(part.args for part in claim.args), strict=True)
        if len(set(terms)) == 1 and all(value.op == "number" for value in values):
            ordered = sorted(values, key=lambda value: value.data)
            return [le(ordered[0], terms[0]), le(terms[0], ordered[-1])]
    return [claim] if is_comparison(claim) else []


@remembered(())
def _gaps(context: Context, *atoms: Term) -> Sequence[Poly]:
    """Polynomials that are not negative, by the hypotheses and the sign rules for these atoms."""
    outcomes = [atom.args[1] for atom in atoms if atom.op == "given"]
    facts = facts_near(context, *atoms, spare=outcomes)
    facts += [fact for atom in atoms for fact in description(context, atom)]
    gaps = []
    for claim in dict.fromkeys(each for fact in facts for each in _comparisons(fact)):
        try:
            gap = normal_poly(context, difference(claim))[0]
        except Stuck:
            continue
        gaps += [gap, gap.scaled(-1)] if claim.op == "eq" else [gap]
    return sorted(gaps, key=len)


def _reductions(context: Context, poly: Poly, unwanted: Callable[[Poly], list[Monomial]]) -> Iterator[Poly]:
    """Larger polynomials, in which one fact has replaced the last unwanted term."""
    monomial = unwanted(poly)[-1]
    for gap in _gaps(context, *atoms_in(*(atom for each in unwanted(poly) for atom, _ in each))):
        for own in (each for each in unwanted(gap) if divides(each, monomial)):
            factor, value = times(monomial, inverse(own)), -poly[monomial] / gap[own]
            if direction(sign(context, monomial_term(factor)).signs) == (1 if value > 0 else -1):
                yield poly + gap.scaled(value, factor)
    if direction(sign(context, Poly.single(monomial, poly[monomial]).term).signs) < 0:
        yield poly - Poly.single(monomial, poly[monomial])


def _by_sizes(context: Context, poly: Poly, is_unwanted: Callable[[Term], bool]) -> Poly | None:
    """Factors of either sign are replaced by the bounds on their sizes."""
    whole = Poly()
    for monomial, value in poly:
        kept = Poly.single(tuple(pair for pair in monomial if not is_unwanted(pair[0])), value)
        factors = [(Poly.single(((atom, 1),)), power) for atom, power in monomial if is_unwanted(atom)]
        if factors and (way := direction(sign(context, kept.term).signs)):
            kept = kept.scaled(way)
        elif factors:
            return None
        for factor, power in factors:
            top, bottom = (_by_facts(context, factor.scaled(side), is_unwanted) for side in (1, -1))
            if power < 0 or top is None or bottom is None:
                return None
            kept = normal_poly(context, kept.term * make("max", top.term, bottom.term) ** power)[0]
        whole += kept
    return whole


def bound_without(context: Context, poly: Poly, is_unwanted: Callable[[Term], bool]) -> Poly | None:
    """An upper bound on a normal form that has none of the unwanted atoms."""
    found = _by_facts(context, poly, is_unwanted)
    return _by_sizes(context, poly, is_unwanted) if found is None else found


def _by_facts(context: Context, poly: Poly, is_unwanted: Callable[[Term], bool]) -> Poly | None:
    """By as few as will do."""

    def unwanted(each: Poly) -> list[Monomial]:
        return [monomial for monomial, _ in each.ordered if any(is_unwanted(atom) for atom, _ in monomial)]

    level = [poly]
    for _ in range(Limit.ELIMINATIONS.most):
        if not level or not unwanted(level[0]):
            break
        context.session.spend(5 * len(level))
        reduced = {each.term: each for last in level for each in _reductions(context, last, unwanted)}
        level = Limit.PARTNERS.first(sorted(reduced.values(), key=lambda each: len(unwanted(each))))
    return level[0] if level and not unwanted(level[0]) else None


def quotient(top: Term, bottom: Term) -> Term | None:
    """With the common factors cancelled."""
    try:
        return expanded(*factorised(top / bottom)).term
    except Stuck:
        return None


def stated_rates(context: Context, target: Term, subject: Term) -> list[Term]:
    """The real variables that only the target has, if they are not negative."""
    named = (symbol() for symbol in sorted(target.symbols - subject.symbols) if not symbol.domain)
    return [rate for rate in named if rate.sort is REAL and evident(context, le(ZERO, rate))]
