"""Bounds a probability through other events: those that cover it, and those that it is made of."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, combinations
from typing import NamedTuple

from regretproof.logic.binders import Range, binding
from regretproof.logic.substitution import call, forall, function_of, replace
from regretproof.logic.terms import (
    INT,
    ONE,
    Term,
    conjunction,
    implies,
    in_range,
    le,
    make,
    negation,
)
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.constraints import ring_identity
from regretproof.prover.algebra.polynomials import polynomial
from regretproof.prover.context import Search
from regretproof.prover.facts import Fact, by_z3
from regretproof.prover.formulas import denial, indicator, is_comparison, operators_in
from regretproof.prover.limits import Limit
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.operator_kinds import EXTREMES
from regretproof.prover.signs.side_conditions import by_lemma
from regretproof.prover.strategies.probability import martingales, tails
from regretproof.prover.strategies.probability.levels import at_fitting_levels
from regretproof.prover.strategies.probability.stated import (
    Bound,
    facts_near,
    facts_on_means,
    is_chance,
    solved_for,
)


class Cover(NamedTuple):
    event: Term  # a function of the outcome
    bound: Bound


def together(streams: Sequence[Iterable[Bound]]) -> Iterator[list[Bound]]:
    """The first bound of each, then the second, and so on. One that runs out keeps its last."""
    iterators, row = list(map(iter, streams)), list[Bound | None]([None] * len(streams))
    while any(new := [next(each, None) for each in iterators]):
        row = [fresh or old for fresh, old in zip(new, row, strict=True)]
        if None in row:
            return
        yield list(filter(None, row))


def _covered(over: Averaging, event: Term, covers: Sequence[Cover], prove: Search) -> Bound:
    """The event implies one of the covers."""
    first, *others = covers
    values = {"A": over.function(event), "B": first.event, "p": first.bound.value}
    if not others:
        return Bound(first.bound.value, lambda: over.lemma("chance_le", prove, first.bound.proof(), **values))
    union = make("or", *(call(other.event, over.point()) for other in others))
    rest = _covered(over, union, others, prove) if others[1:] else others[0].bound
    values |= {"C": over.function(union) if others[1:] else others[0].event, "q": rest.value}
    return Bound(
        first.bound.value + rest.value,
        lambda: over.lemma("chance_le_add", prove, first.bound.proof(), rest.proof(), **values),
    )


def _of_union(
    over: Averaging, event: Term, ends: Sequence[Term], family: Term, each: Bound, prove: Search
) -> Bound:
    """The event implies a member of the family. The bound is on the member at the range's own index."""
    p = function_of([over.context.fresh(INT)], each.value)

    def proof() -> Fact | None:
        i, (a, b) = over.inner.fresh(INT), ends
        member = call(family, i(), over.point())
        count = by_lemma(over.inner, "indicator_any_le_count", a=a, b=b, P=function_of([i], member))
        bound = count and each.proof()
        implied = bound and prove(over.inner, implies(event, _some(over, ends, family)))
        if count is None or implied is None:
            return None
        covered = by_z3(le(indicator(event), count.right), [count, implied])
        F = function_of([i, over.point], indicator(member))
        return over.lemma("chance_le_sum", prove, covered, bound, A=over.function(event), F=F, a=a, b=b, p=p)

    return Bound(make("sum", *ends, p), proof)


def _of_failure(over: Averaging, event: Term, floor: Bound, prove: Search) -> Bound:
    value = polynomial(ONE - floor.value, False).term

    def proof() -> Fact | None:
        found = over.lemma("chance_of_failure", prove, floor.proof(), A=over.function(event), p=floor.value)
        return found and by_z3(le(found.left, value), [found, ring_identity(found.right, value)])

    return Bound(value, proof)


def _stated_covers(over: Averaging, fact: Fact, prove: Search) -> Iterator[Cover]:
    def is_wanted(atom: Term) -> bool:
        return is_chance(atom) and Domain.of(atom) == over.domain

    for atom, way, bound in solved_for(fact, is_wanted):
        event = over.body(atom).args[0]
        if way > 0:
            yield Cover(over.function(event), bound)
        else:
            yield Cover(over.function(negation(event)), _of_failure(over, event, bound, prove))


def _some(over: Averaging, ends: Sequence[Term], family: Term) -> Term:
    i = over.inner.fresh(INT)
    return negation(forall([i], negation(conjunction(in_range(i(), *ends), call(family, i(), over.point())))))


def _written(over: Averaging, term: Term) -> Iterator[Cover]:
    for atom in polynomial(term, False).atoms:
        if is_chance(atom) and Domain.of(atom) == over.domain:
            yield Cover(over.function(over.body(atom).args[0]), Bound(atom, partial(by_z3, le(atom, atom))))


def _in_sight(over: Averaging, event: Term, target: Term, prove: Search) -> Iterator[Cover]:
    """The events that the target or a hypothesis bounds. A family over a range counts as its union."""
    yield from _written(over, target)
    for fact in (
        *facts_on_means(over, over.mean(indicator(event))),
        *at_fitting_levels(over, _plain(event), target, prove),
    ):
        yield from _stated_covers(over, fact, prove)
    yield from unions_in_sight(over, target, prove)


def unions_in_sight(over: Averaging, target: Term, prove: Search) -> Iterator[Cover]:
    context = over.context
    rules = (rule.claim for rule in context.quantified if {"ite", over.domain.op} <= operators_in(rule.claim))
    stated = ((rule, binding(rule).domain) for rule in rules)
    families = [(ends, rule) for rule, ends in stated if isinstance(ends, Range) and ends.high]
    families += [(Range(*atom.args[:2]), atom) for atom in atoms_in(target) if atom.op == "sum"]
    for (low, high), source in families:
        ranging, i = Domain("sum", ends := (low, high or low)).open(context)
        each, member = Averaging(ranging, over.domain), body_at(source, i())
        facts = facts_near(ranging, member) if source.op == "forall" else []
        covers = (c for fact in facts if i in fact.claim.symbols for c in _stated_covers(each, fact, prove))
        for cover in _written(each, member) if source.op == "sum" else covers:
            family = function_of([i], cover.event)
            union = _some(over, ends, family)
            yield Cover(over.function(union), _of_union(over, union, ends, family, cover.bound, prove))


def _by_inclusion(over: Averaging, event: Term, target: Term, prove: Search) -> Iterator[Bound]:
    distinct = {(cover.event, cover.bound.value): cover for cover in _in_sight(over, event, target, prove)}
    covers = Limit.COVERS.first(distinct.values())
    same = [(cover,) for cover in covers if cover.event is over.function(event)]
    groups = (group for size in range(len(covers), 0, -1) for group in combinations(covers, size))
    for group in (*same, *groups):
        union = make("or", *(call(cover.event, over.point()) for cover in group))
        if over.inner.is_plausible(implies(event, union)):
            yield _covered(over, event, group, prove)


def _plain(event: Term) -> Term:
    """With a negation pushed in, and an implication as a disjunction."""
    if event.op == "not" and denial(event.args[0]) is not event:
        return _plain(denial(event.args[0]))
    return make("or", negation(event.args[0]), event.args[1]) if event.op == "implies" else event


def _alternatives(over: Averaging, event: Term) -> Sequence[Term]:
    """Events of which one holds wherever this does."""
    if event.op == "or":
        return event.args
    for atom in filter(over.varies, atoms_in(event) if is_comparison(event) else ()):
        if atom.op in ("abs", "min", "max"):
            cases = (atom.args[0], -atom.args[0]) if atom.op == "abs" else atom.args
            return [replace(event, {atom: case}) for case in cases]
    return ()


def _as_family(over: Averaging, event: Term) -> tuple[Sequence[Term], Term] | None:
    """A range, and events over it of which one holds wherever this does."""
    i = over.inner.fresh(INT)
    if event.op == "not" and event.args[0].op == "forall" and event.args[0].args[0].inputs == (INT,):
        whole = binding(event.args[0], i())
        _, ends, filters, body = binding(event, i())
        if isinstance(whole.domain, Range):
            ends, filters, body = whole.domain, whole.filters, negation(whole.body)
        if isinstance(ends, Range) and ends.high and not over.varies(ends.low + ends.high):
            return (ends.low, ends.high), function_of([i, over.point], conjunction(*filters, body))
    for atom in filter(over.varies, atoms_in(event) if is_comparison(event) else ()):
        if atom.op in EXTREMES and not over.varies(atom.args[0] + atom.args[1]):
            return atom.args[:2], function_of([i, over.point], replace(event, {atom: body_at(atom, i())}))
    return None


def _by_parts(over: Averaging, event: Term, target: Term, prove: Search) -> Iterator[Bound]:
    plain = _plain(event)

    def covers(parts: Sequence[Term]) -> Iterator[Bound]:
        share = target if len(parts) == 1 else polynomial(target / len(parts), False).term
        for row in together([chance_bounds(over, part, share, prove) for part in parts]):
            yield _covered(over, event, list(map(Cover, map(over.function, parts), row)), prove)

    if plain.op == "and":
        yield from (bound for part in plain.args if over.varies(part) for bound in covers([part]))
    elif parts := _alternatives(over, plain):
        yield from covers(parts)
    elif found := _as_family(over, plain):
        ends, family = found
        yield from martingales.maximal_bounds(over, event, ends, family, target, prove)
        ranging, i = Domain("sum", tuple(ends)).open(over.context)
        each = Averaging(ranging, over.domain)
        for bound in chance_bounds(
            each, call(family, i(), each.point()), target / (ends[1] - ends[0]), prove
        ):
            yield _of_union(over, event, ends, family, bound, prove)
    elif plain is not event:
        yield from covers([plain])


def chance_bounds(over: Averaging, event: Term, target: Term, prove: Search) -> Iterator[Bound]:
    """Upper bounds on the event's probability. The target suggests which may serve."""
    yield from _by_inclusion(over, event, target, prove)
    by_parts = _by_parts(over, event, target, prove)
    if event.op not in ("le", "lt"):
        yield from by_parts
        yield from tails.by_means_in_sight(over, event, target, prove)
        return
    yield from tails.by_means_in_sight(over, event, target, prove)
    sharp = chain(by_parts, tails.by_exponential_moments(over, event, target, prove))
    crude = tails.by_low_moments(over, event, prove)
    if not any(atom.op in ("exp", "ln", "pow", *EXTREMES) for atom in atoms_in(target, event)):
        yield from chain(crude, sharp)
    elif first := next(sharp, None):
        yield from chain([first], sharp)
    else:
        yield from crude
