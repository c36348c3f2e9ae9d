"""Replaces the probabilities and the means of exps in a goal by bounds on them."""

from collections.abc import Iterator
from functools import partial

from regretproof.logic.substitution import replace
from regretproof.logic.terms import ONE, ZERO, Term, le, make, negation, subterms
from regretproof.prover.algebra.polynomials import Poly, polynomial, split_off
from regretproof.prover.context import Context, Search
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import difference, operators_in
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.operator_kinds import MEANS
from regretproof.prover.saturation.loop import saturate
from regretproof.prover.signs.arithmetic import direction
from regretproof.prover.signs.of_terms import sign
from regretproof.prover.signs.side_conditions import by_lemma, by_monotonicity
from regretproof.prover.solving import linear
from regretproof.prover.strategies.probability.events import chance_bounds, together
from regretproof.prover.strategies.probability.maxima import greatest_bounds, is_mean_of_greatest
from regretproof.prover.strategies.probability.moments import (
    Moment,
    is_log_moment,
    is_moment,
    met,
    moment_bounds,
)
from regretproof.prover.strategies.probability.stated import Bound, is_chance


def _is_bounded_whole(term: Term) -> bool:
    return is_chance(term) or is_moment(term) or is_log_moment(term) or is_mean_of_greatest(term)


def _has_bounds(term: Term) -> bool:
    return not operators_in(term).isdisjoint(MEANS) and any(
        _is_bounded_whole(part) for part in subterms(term)
    )


def applies(goal: Goal) -> bool:
    is_order = goal.normal_form is not None and goal.claim.op != "eq"
    is_order = is_order and "given_doob" in goal.context.library.named  # the last of the lemmas that it uses
    return is_order and (_has_bounds(goal.claim) or _has_bounds(goal.poly.term))


def _from(context: Context, claim: Term, *facts: Fact | None) -> Fact | None:
    given = tuple(filter(None, facts))
    return linear(claim, given) or saturate(context, claim, given) if len(given) == len(facts) else None


def _of_moment(context: Context, atom: Term, prove: Search) -> Iterator[Bound]:
    mean = atom.args[0] if atom.op == "ln" else atom
    over = Averaging.of(context, mean)

    def proof(found: Moment) -> Fact | None:
        bound = met(context, found, prove)
        return (
            bound
            if atom is mean or bound is None
            else by_lemma(context, "ln_le_of_le_exp", bound, x=mean, y=found.level)
        )

    for found in moment_bounds(over, over.body(mean).args[0]):
        yield Bound(make("exp", found.level) if atom is mean else found.level, partial(proof, found))


def _of_sum(context: Context, atom: Term, target: Term, prove: Search) -> Iterator[Bound]:
    domain = Domain("sum", atom.args[:2])
    inner, i = domain.open(context)
    body = body_at(atom, i())

    def proof(value: Term, row: dict[Term, Bound]) -> Fact | None:
        each = _from(inner, le(body, value), *(bound.proof() for bound in row.values()))
        return each and by_monotonicity(context, le(atom, domain.over(i, value)), inner.closed(each, context))

    for row in _replacements(inner, polynomial(target / (atom.args[1] - atom.args[0]) - body, False), prove):
        value = replace(body, {part: bound.value for part, bound in row.items()})
        yield Bound(domain.over(i, value), partial(proof, value, row))


def _upper(context: Context, atom: Term, target: Term, prove: Search) -> Iterator[Bound]:
    if atom.op == "sum":
        return _of_sum(context, atom, target, prove)
    if is_mean_of_greatest(atom):
        return greatest_bounds(context, atom, target, prove)
    if not is_chance(atom):
        return _of_moment(context, atom, prove)
    over = Averaging.of(context, atom)
    return chance_bounds(over, over.body(atom).args[0], target, prove)


def _lower(context: Context, atom: Term, target: Term, prove: Search) -> Iterator[Bound]:
    over = Averaging.of(context, atom)
    event = over.body(atom).args[0]

    def proof(bound: Bound) -> Fact | None:
        return over.lemma("chance_of_success", prove, bound.proof(), A=over.function(event), p=bound.value)

    for bound in chance_bounds(over, negation(event), polynomial(ONE - target, False).term, prove):
        yield Bound(ONE - bound.value, partial(proof, bound))


def _replacements(context: Context, gap: Poly, prove: Search) -> Iterator[dict[Term, Bound]]:
    """Bounds on atoms of the gap that make it no larger. Each atom aims at an equal part of the rest."""
    weights = {
        atom: split_off(gap, atom)[0]
        for atom in gap.atoms
        if _is_bounded_whole(atom) or (atom.op == "sum" and _has_bounds(atom))
    }
    ways = {atom: direction(sign(context, weight.term).signs) for atom, weight in weights.items() if weight}
    upper = [atom for atom, way in ways.items() if way < 0]
    atoms = upper or [atom for atom, way in ways.items() if way > 0 and is_chance(atom)]
    rest = Poly(pair for pair in gap if not any(atom in atoms for atom, _ in pair[0]))

    def target(weight: Poly) -> Term:
        divisor = weight.scaled(-len(atoms))
        return polynomial(rest.term / divisor.term, False).term

    streams = [(_upper if upper else _lower)(context, atom, target(weights[atom]), prove) for atom in atoms]
    return (dict(zip(atoms, row, strict=True)) for row in together(streams))


def by_bounds(goal: Goal) -> Fact | None:
    """The goal is read as written first, since the normal form takes events apart."""
    context = goal.context
    claim = goal.claim if _has_bounds(goal.claim) else make(goal.claim.op, ZERO, goal.poly.term)
    rows, tried = _replacements(context, polynomial(difference(claim), False), goal.prove), 0
    for row in rows:
        rest = replace(claim, {atom: bound.value for atom, bound in row.items()})
        if not context.is_plausible(rest):
            continue
        if not Limit.TAIL_BOUNDS.allows(tried := tried + 1):
            return None
        if found := goal.prove(context, rest):
            facts = [found, *(bound.proof() for bound in row.values())]
            if whole := _from(
                context, goal.claim, *facts, *([] if claim is goal.claim else [goal.normal_form])
            ):
                return whole
            if not goal.reach.uses_library:  # which the proof of this bound may have lacked
                return None
    return None
