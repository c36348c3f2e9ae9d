"""Chooses the level at which to apply a hypothesis that bounds a tail at every level."""

from collections.abc import Iterator
from functools import partial

from regretproof.language.tags import conjuncts
from regretproof.logic.substitution import substitute
from regretproof.logic.terms import ONE, REAL, Symbol, Term
from regretproof.prover.algebra.polynomials import polynomial
from regretproof.prover.consequences import parts_of
from regretproof.prover.context import Search
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import difference, indicator, is_comparison
from regretproof.prover.instances import applications, assignments, instance, shape_of
from regretproof.prover.matching import matches
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.strategies.probability.stated import has_mean, is_chance
from regretproof.prover.strategies.suggested import zeros

_LEVEL = Symbol("#level", REAL)


def _levels(over: Averaging, stated: Term, event: Term, target: Term) -> Iterator[Term]:
    """Those at which the hypothesis is about this event, or else has the target as its bound."""
    low, high = stated.args
    for chance, bound, way in ((low, high, 1), (high, ONE - low, -1)):
        if not is_chance(chance):
            continue
        other = over.body(chance).args[0]
        yield from (found[_LEVEL] for found in matches(other, event, frozenset([_LEVEL])) if found)
        if is_comparison(other) and is_comparison(event):
            gap = difference(other) * way - difference(event)
            yield from zeros(gap, _LEVEL(), asks_sympy=False)
            if not over.split(polynomial(gap, False))[0]:
                yield from zeros(bound - target, _LEVEL(), asks_sympy=False)


def at_fitting_levels(over: Averaging, event: Term, target: Term, prove: Search) -> Iterator[Fact]:
    context = over.context
    for rule in context.quantified:
        shape = shape_of(rule.claim)
        if [variable.result for variable in shape.variables].count(REAL) != 1 or not has_mean(shape.body):
            continue
        targets = applications(over.mean(indicator(event)))
        for values in assignments(rule.claim, targets, (_LEVEL(), over.outcome), False):
            body = substitute(shape.body, dict(zip(shape.variables, values, strict=True)))
            for stated in filter(is_comparison, conjuncts([body])):
                levels = (level for level in _levels(over, stated, event, target) if not over.varies(level))
                if level := next(levels, None):
                    chosen = [substitute(value, {_LEVEL: level}) for value in values]
                    parts = parts_of(instance(rule, chosen, partial(prove, context)))
                    yield from (part for part in parts if part.claim is substitute(stated, {_LEVEL: level}))
