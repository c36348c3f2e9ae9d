"""Chooses the level at which to apply a hypothesis that bounds a tail at every level."""

from collections.abc import Iterator
from functools import partial

from regretproof.logic.substitution import substitute
from regretproof.logic.terms import ONE, REAL, Symbol, Term
from regretproof.prover.algebra.atoms import atoms_in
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
    """Those that give the stated comparison this event, or else the target as its bound."""
    for chance in filter(is_chance, atoms_in(stated)):
        other = over.body(chance).args[0]
        yield from (found[_LEVEL] for found in matches(other, event, frozenset([_LEVEL])) if found)
        if is_comparison(other) and is_comparison(event):
            yield from zeros(difference(other) - difference(event), _LEVEL(), asks_sympy=False)
        low, high = stated.args
        if chance in stated.args and not other.symbols.isdisjoint(event.symbols - {over.point}):
            bound = high if chance is low else ONE - low
            yield from zeros(bound - target, _LEVEL(), asks_sympy=False)


def at_fitting_levels(over: Averaging, event: Term, target: Term, prove: Search) -> Iterator[Fact]:
    context = over.context
    for rule in context.quantified:
        shape = shape_of(rule.claim)
        reals = [variable for variable in shape.variables if variable.result is REAL]
        if len(reals) != 1 or not is_comparison(shape.body) or not has_mean(shape.body):
            continue
        targets = applications(over.mean(indicator(event)))
        for values in assignments(rule.claim, targets, (_LEVEL(), over.outcome), False):
            stated = substitute(shape.body, dict(zip(shape.variables, values, strict=True)))
            levels = (level for level in _levels(over, stated, event, target) if not over.varies(level))
            if level := next(levels, None):
                chosen = [substitute(value, {_LEVEL: level}) for value in values]
                yield instance(rule, chosen, partial(prove, context))
