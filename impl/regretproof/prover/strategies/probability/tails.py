"""Bounds the probability of a comparison by a mean that is large wherever the comparison holds."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from regretproof.logic.calculus import derivative
from regretproof.logic.substitution import substitute
from regretproof.logic.terms import ONE, REAL, ZERO, Symbol, Term, conjunction, implies, le, make, negation
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.polynomials import Stuck, factorised
from regretproof.prover.context import Context, Search
from regretproof.prover.facts import Fact, by_z3, discharged, specialised
from regretproof.prover.formulas import difference, indicator, is_comparison
from regretproof.prover.limits import Limit
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.normal.core import equal, normal_formula, normal_poly
from regretproof.prover.normal.domains import Domain
from regretproof.prover.saturation.loop import by_saturation
from regretproof.prover.signs.side_conditions import evident
from regretproof.prover.strategies.probability.moments import Moment, met, moment_bounds
from regretproof.prover.strategies.probability.stated import (
    Bound,
    facts_on_means,
    has_mean,
    quotient,
    solved_for,
    stated_rates,
)
from regretproof.prover.strategies.suggested import zeros


def _markov(
    over: Averaging, event: Term, g: Term, level: Term | None, value: Term, prove: Search
) -> Iterator[Bound]:
    """`g` is not negative, and is at least the level in the event."""
    if level is None or over.varies(level) or evident(over.context, le(level, ZERO)):
        return
    claim = conjunction(le(ZERO, g), implies(event, le(level, g)))
    if over.inner.is_plausible(claim):
        values = {"A": over.function(event), "g": over.function(g), "c": level, "p": value}
        yield Bound(value, lambda: over.lemma("given_markov", prove, **values))


def by_means_in_sight(over: Averaging, event: Term, target: Term, prove: Search) -> Iterator[Bound]:
    """The target is a multiple of a mean, or of a hypothesis's bound on one. That gives the level."""

    def is_mean(atom: Term) -> bool:
        return Domain.of(atom) == over.domain and over.body(atom).op != "ite"

    written = [(atom, atom) for atom in atoms_in(target) if is_mean(atom)]
    facts = facts_on_means(over, over.mean(indicator(event)))
    stated = [(atom, top.value) for fact in facts for atom, way, top in solved_for(fact, is_mean) if way > 0]
    for atom, top in Limit.STATED_MEANS.first([*written, *stated]):
        level = quotient(top, target)
        if level and atom not in atoms_in(level):
            yield from _markov(over, event, over.body(atom), level, target, prove)


def by_low_moments(over: Averaging, event: Term, prove: Search) -> Iterator[Bound]:
    """The inequalities of Markov, Chebyshev and Cantelli."""
    varying, fixed = over.split(normal_poly(over.inner, difference(event))[0])
    x, level = varying.term, fixed.scaled(-1).term
    centred, margin = x - over.mean(x), level - over.mean(x)
    options = [(x, level), (x**2, level**2), (centred**2, margin**2)]
    if not over.varies(event.args[0]):
        options.insert(0, (event.args[1], event.args[0]))
    for g, least in options if varying else ():
        if evident(over.context, le(ZERO, least)) or least is not level:
            yield from _markov(over, event, g, least, over.mean(g) / least, prove)
    if varying and not any(atom.op == "abs" for atom in varying.atoms):
        variance = over.mean(centred**2)
        shift = variance / margin
        value = variance / (variance + margin**2)
        yield from _markov(over, event, (centred + shift) ** 2, (margin + shift) ** 2, value, prove)


def _rates(context: Context, found: Moment, rate: Symbol, others: list[Term]) -> Iterator[Term]:
    """Values of the rate at which the bound may be least, or at which a condition is tight."""
    if slope := derivative(found.level, rate, []):
        at_zero = {rate: ZERO}
        for term in (
            # Where the curve has given back half of what its tangent gains: the least value of a parabola,
            # and the rate that Bernstein's inequality takes.
            found.level - substitute(found.level, at_zero) - rate() * substitute(slope, at_zero) / 2,
            slope,
        ):
            factors = (factor for factor, power in factorised(term)[1] if power > 0 and factor is not rate())
            for factor in (factor for factor in factors if rate in factor.symbols):
                yield from zeros(factor, rate(), asks_sympy=False)
                for growth in (atom for atom in atoms_in(factor) if atom.op == "exp"):
                    values = zeros(factor, growth, asks_sympy=False) if term is slope else []
                    for value in (value for value in values if rate not in value.symbols):
                        yield from zeros(growth.args[0] - make("ln", value), rate(), asks_sympy=False)
    yield from others
    for condition in (normal_formula(context, each).right for each in found.conditions):
        for part in condition.args if condition.op == "and" else [condition]:
            if part.op == "le" and is_comparison(part):
                yield from zeros(difference(part), rate(), asks_sympy=False)


def by_exponential_moments(over: Averaging, event: Term, target: Term, prove: Search) -> Iterator[Bound]:
    """Chernoff's method: a bound for every rate, and then the rate in the target or the best one."""
    context, rate = over.context, over.context.fresh(REAL)
    general = Averaging(context.fixing(rate).assuming(le(ZERO, rate())), over.domain)
    own = substitute(event, {over.point: general.point()})
    exponent = rate() * difference(own)

    def proof(found: Moment, best: Term, level: Term) -> Fact | None:
        values = {"A": general.function(own), "f": general.function(difference(own)), "r": rate()}
        bound = general.lemma("given_chernoff", by_saturation, found.proof(), **values, p=found.level)
        if bound is None:
            return None
        for condition in found.conditions:
            bound = discharged(condition, bound)
        rule = specialised(general.context.closed(bound, context), best)
        guard = substitute(conjunction(le(ZERO, rate()), *found.conditions), {rate: best})
        claim, guarded = le(over.mean(indicator(event)), make("exp", level)), context.assuming(guard)
        tidied = equal(guarded, substitute(found.level, {rate: best}), level)
        facts = [rule, tidied and guarded.closed(tidied, context), prove(context, guard)]
        if facts[-1] is None:
            facts[-1] = prove(context, implies(negation(guard), le(ONE, claim.args[1])))
            facts.append(over.lemma("chance_le_one", prove, A=over.function(event)))
        return by_z3(claim, filter(None, facts)) if all(facts) else None

    def at_stated_rate(found: Moment, r: Term) -> Fact | None:
        values = {"A": over.function(event), "f": over.function(difference(event)), "p": found.level}
        return over.lemma("given_chernoff", by_saturation, met(context, found, prove), r=r, **values)

    for r in stated_rates(context, target, event) if has_mean(target) else ():
        growth = make("exp", r * difference(event))
        yield from _markov(over, event, growth, ONE, over.mean(growth), prove)
    is_general = False
    for found in moment_bounds(general, exponent):
        is_general, free = True, stated_rates(context, target, found.level + indicator(event))
        with suppress(Stuck):
            for best in Limit.RATES.first(dict.fromkeys(_rates(general.context, found, rate, free))):
                level = quotient(substitute(found.level, {rate: best}), ONE)
                if level and best is not ZERO:
                    yield Bound(make("exp", level), partial(proof, found, best, level))
    for r in () if is_general else stated_rates(context, target, event):
        for found in moment_bounds(over, r * difference(event)):
            yield Bound(make("exp", found.level), partial(at_stated_rate, found, r))
