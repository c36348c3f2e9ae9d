"""Upper bounds on the mean of an exp: from a hypothesis, from a range, or term by term over a sum."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from itertools import chain, islice
from typing import NamedTuple

from regretproof.logic.substitution import call, function_of, replace, substitute
from regretproof.logic.terms import (
    INT,
    ONE,
    REAL,
    ZERO,
    Symbol,
    Term,
    conjunction,
    le,
    lt,
    make,
    number,
    subterms,
)
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.constraints import normal_indices
from regretproof.prover.algebra.polynomials import Poly, Stuck, expanded, factorised, polynomial
from regretproof.prover.consequences import parts_of
from regretproof.prover.context import Context, Search
from regretproof.prover.facts import Fact, assumed, by_z3, detached, discharged
from regretproof.prover.formulas import operators_in
from regretproof.prover.instances import applications, assignments, instance
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.normal.core import normal_poly
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.normal.independence import product_rule, splits
from regretproof.prover.operator_kinds import MEANS
from regretproof.prover.saturation.loop import by_saturation
from regretproof.prover.saturation.sum_pointwise_facts import split_over
from regretproof.prover.signs.conditioning import stated_times
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.side_conditions import by_lemma, evident
from regretproof.prover.strategies.probability.stated import (
    Bound,
    bound_without,
    has_mean,
    quotient,
    solved_for,
)

_RATE = Symbol("#rate", REAL)


class Moment(NamedTuple):
    """The mean of an exp is at most `exp(level)`. The proof assumes the conditions."""

    level: Term
    conditions: tuple[Term, ...]
    proof: Callable[[], Fact | None]


def is_moment(term: Term) -> bool:
    return term.op in MEANS and term.args[-1].args[0].op == "exp"


def is_log_moment(term: Term) -> bool:
    return term.op == "ln" and is_moment(term.args[0])


def _shifted(
    over: Averaging,
    exponent: Term,
    shift: Poly,
    known: Moment,
    *aids: Fact,
    unwanted: Callable[[Term], bool] = has_mean,
) -> Iterator[Moment]:
    """From the bound for the exponent less the shift. The means in it are bounded first."""
    context = reduce(Context.assuming, known.conditions, over.context)
    over = Averaging(context, over.domain)
    try:
        level = normal_poly(context, known.level + shift.term)[0]
    except Stuck:
        return
    sharper = bound_without(context, level, unwanted)

    def proof(value: Term) -> Fact | None:
        if (bound := known.proof()) is None:
            return None
        functions = {"f": over.function(over.body(bound.left).args[0]), "g": over.function(exponent)}

        def prove(inner: Context, claim: Term) -> Fact | None:
            return by_saturation(inner.knowing(*aids) if over.point in claim.symbols else inner, claim)

        values = {"c": shift.term, "p": bound.right.args[0], "q": value}
        return over.lemma("moment_of_shift", prove, bound, **functions, **values)

    for value in dict.fromkeys(each.term for each in (sharper, level) if each is not None):
        yield Moment(value, known.conditions, partial(proof, value))


def uniform_bounds(over: Averaging, exponent: Term, index: Symbol) -> Iterator[Moment]:
    """Those that are the same for every value of the index, which may be an outcome."""
    for found in moment_bounds(over, exponent):
        weaker = _shifted(over, exponent, Poly(), found, unwanted=lambda atom: index in atom.symbols)
        options = weaker if index in found.level.symbols else [found]
        yield from (each for each in options if index not in each.level.symbols)


def _as_moment(context: Context, atom: Term, stated: Bound) -> Moment:
    """From a bound on the mean of an exp, or on its log."""
    value, bound = stated.value, stated.proof()
    if atom.op == "ln":
        return Moment(value, (), lambda: by_lemma(context, "le_exp_of_ln_le", bound, x=atom.args[0], y=value))
    if value.op == "exp":
        return Moment(value.args[0], (), lambda: bound)
    return Moment(make("ln", value), (), lambda: by_lemma(context, "le_exp_ln", bound, x=atom, y=value))


def _read(over: Averaging, rule: Fact, values: tuple[Term, ...]) -> Iterator[tuple[Term, Moment]]:
    """Each exponent for which this instance of a hypothesis gives a bound, and that bound."""
    fact, conditions = instance(rule, values, partial(evident, over.context)), []
    while fact.claim.op == "implies":
        conditions.append(fact.left)
        fact = detached(fact, assumed(fact.left))
    for part in parts_of(detached(normal_indices(fact.claim), fact)):
        for atom, way, bound in solved_for(part, lambda term: is_moment(term) or is_log_moment(term)):
            mean = atom.args[0] if atom.op == "ln" else atom
            if way > 0 and Domain.of(mean) == over.domain:
                found = _as_moment(over.context, atom, bound)
                yield over.body(mean).args[0], found._replace(conditions=tuple(conditions))


def _at_fitting_rates(
    over: Averaging, rule: Fact, values: tuple[Term, ...], varying: Poly
) -> list[tuple[Term, ...]]:
    """The values, with the rate at which an exponent of the hypothesis has this varying part."""
    if _RATE() not in values:
        return [values]
    units = (substitute(exponent, {_RATE: ONE}) for exponent, _ in _read(over, rule, values))
    rates = (quotient(varying.term, over.split(normal_poly(over.inner, unit)[0])[0].term) for unit in units)
    fitting = dict.fromkeys(rate for rate in rates if rate and not over.varies(rate))
    return [tuple(rate if value is _RATE() else value for value in values) for rate in fitting]


def _stated(over: Averaging, exponent: Term, whole: Poly) -> Iterator[Moment]:
    context, varying = over.context, over.split(whole)[0]
    for rule in (*context.ground, *context.quantified):
        is_near = {"exp", over.domain.op} <= operators_in(rule.claim)
        if not is_near or rule.claim.symbols.isdisjoint(exponent.symbols):
            continue
        targets, spare = applications(over.mean(exponent)), (_RATE(), over.outcome)
        for start in assignments(rule.claim, targets, spare, False) if rule.claim.op == "forall" else [()]:
            for values in _at_fitting_rates(over, rule, start, varying):
                for stated, found in _read(over, rule, values):
                    rest, shift = over.split(whole - normal_poly(over.inner, stated)[0])
                    yield from () if rest else _shifted(over, exponent, shift, found)


def _extreme(over: Averaging, term: Term, way: int) -> Term | None:
    """An upper or a lower bound that does not vary."""
    found = bound_without(over.inner, normal_poly(over.inner, term)[0].scaled(way), over.varies)
    return None if found is None else found.scaled(way).term


def _of_bounded(over: Averaging, exponent: Term, whole: Poly) -> Iterator[Moment]:
    """The bounds of Hoeffding, Bernstein and Chernoff, for a multiple of one quantity with a known range."""
    varying, shift = over.split(whole)
    content, factors = factorised(varying.term)
    rate = expanded(content, tuple(pair for pair in factors if not over.varies(pair[0]))).term
    x = polynomial(varying.term / rate).term
    if evident(over.context, le(rate, ZERO)):
        rate, x = polynomial(-rate).term, polynomial(-x).term
    low, high = _extreme(over, x, -1), _extreme(over, x, 1)

    def by(name: str, level: Term, *conditions: Term, **values: Term) -> Iterator[Moment]:
        def proof() -> Fact | None:
            given = map(assumed, conditions)
            return over.lemma(name, by_saturation, *given, f=over.function(x), r=rate, **values)

        return _shifted(over, exponent, shift, Moment(level, conditions, proof))

    mean = over.mean(x)
    if low and high:
        yield from by("given_hoeffding", rate * mean + rate**2 * (high - low) ** 2 / 8, a=low, b=high)
    if not (top := _extreme(over, x - mean, 1)) or any(atom.op in MEANS for atom in atoms_in(top)):
        above = top and bound_without(over.context, polynomial(top), has_mean)
        top = above.term if above else None
    if top and evident(over.context, le(ZERO, rate)):
        spread = rate**2 * over.mean((x - mean) ** 2) / (ONE - rate * top / 3) / 2
        yield from by("given_bernstein", rate * mean + spread, lt(rate * top, number(3)), b=top)
    if low and high and (low, high) in ((ZERO, ONE), (-ONE, ZERO)):
        rate, x = (rate, x) if high is ONE else (polynomial(-rate).term, polynomial(-x).term)
        yield from by("given_moment_of_unit", (make("exp", rate) - 1) * over.mean(x))


class _Series(NamedTuple):
    """The exponent is the sum of `terms`, a function of an index and an outcome, plus the shift."""

    low: Term
    high: Term
    terms: Term
    shift: Poly
    aids: tuple[Fact, ...] = ()


def _as_series(over: Averaging, whole: Poly) -> Iterator[_Series]:
    """As it is written, or as the sum of a process's increments."""
    inner, varying = over.inner, over.split(whole)[0]
    i = inner.fresh(INT)
    for ends in dict.fromkeys((atom.args[0], atom.args[1]) for atom in varying.atoms if atom.op == "sum"):
        body, rest = split_over(inner, whole, Domain("sum", ends), i)
        if not over.split(rest)[0] and not any(map(over.varies, ends)):
            yield _Series(*ends, function_of([i, over.point], body.term), rest)
    calls = [term for term in atoms_in(varying.term) if term.op == "apply" and over.varies(term)]
    indices = list(dict.fromkeys(arg for term in calls for arg in term.args if arg.sort is INT))
    for high in (index for index in indices if index.op != "number" and not over.varies(index)):
        moved = {t: t.data(*(i() if arg is high else arg for arg in t.args)) for t in calls if high in t.args}
        part = Poly(pair for pair in varying if any(t in moved for t in subterms(*(a for a, _ in pair[0]))))
        process = function_of([i], replace(part.term, moved))
        others = (index for index in indices if index is not high)
        for low in (*others, *([over.time] if over.domain.arguments else []), ZERO):
            is_long = not polynomial(high - low, False).is_constant and evident(inner, le(over.time, low))
            if is_long and (telescoped := by_lemma(inner, "sum_telescope", a=low, b=high, f=process)):
                rest = whole - normal_poly(inner, telescoped.right)[0]
                if not over.split(rest)[0]:
                    terms = function_of([i, over.point], body_at(telescoped.left, i()))
                    yield _Series(low, high, terms, rest, (telescoped,))


def _term_by_term(over: Averaging, series: _Series) -> Iterator[Moment]:
    """The terms are independent, or each is bounded given the time before it is known."""
    context, (low, high, terms, _, _) = over.context, series
    ranging, i = Domain("sum", (low, high)).open(context)
    plain = Averaging(ranging, Domain("integral", ()))
    term, ends = call(terms, i(), plain.point()), {"a": low, "b": high, "f": terms}

    def added(each: Averaging, lemma: Callable[..., Fact | None]) -> Iterator[Moment]:
        for found in uniform_bounds(each, call(terms, i(), each.point()), plain.point):
            local = set(each.context.variables) - set(context.variables)
            if local & found.level.symbols <= {i} and all(
                local.isdisjoint(c.symbols) for c in found.conditions
            ):
                p = function_of([i], found.level)

                def proof(found: Moment = found, p: Term = p) -> Fact | None:
                    bound = found.proof()
                    closed = bound and each.context.closed(bound, context)
                    return closed and lemma(closed, **ends, p=p)

                yield Moment(make("sum", low, high, p), found.conditions, proof)

    if not over.domain.arguments:
        factors = function_of([i, plain.point], make("exp", term))
        if factored := product_rule(context, low, high, factors):
            yield from added(plain, partial(by_lemma, context, "moment_of_independent_sum", factored))
    for time in stated_times(plain.inner, term, plain.point):
        each = Averaging(plain.inner, Domain("given", (time, plain.point())))
        yield from added(
            each, partial(over.lemma, "moment_of_adapted_sum", by_saturation, s=function_of([i], time))
        )


def _of_independent_parts(over: Averaging, whole: Poly) -> Iterator[Moment]:
    pieces = [Poly([pair]).term for pair in over.split(whole)[0]]
    for first, second, factored in islice(splits(over, pieces, "add"), 1) if pieces[1:] else ():
        for one, other in zip(*(moment_bounds(over, part.args[0]) for part in (first, second)), strict=False):

            def proof(one: Moment = one, other: Moment = other, factored: Fact = factored) -> Fact | None:
                f, g = (over.function(over.body(mean).args[0]) for mean in factored.right.args)
                given = (factored, one.proof(), other.proof())
                return by_lemma(
                    over.context, "moment_of_independent_pair", *given, f=f, g=g, p=one.level, q=other.level
                )

            yield Moment(one.level + other.level, one.conditions + other.conditions, proof)


def _of_abs(over: Averaging, varying: Poly) -> Iterator[Moment]:
    """An abs is one of two values, so the mean is at most the sum of their means."""
    for atom in (atom for atom in varying.atoms if atom.op == "abs" and len(varying) == 1):
        cases = [replace(varying.term, {atom: case}) for case in (atom.args[0], -atom.args[0])]
        for one, other in zip(*(moment_bounds(over, case) for case in cases), strict=False):

            def proof(one: Moment = one, other: Moment = other, cases: list[Term] = cases) -> Fact | None:
                f, g, h = map(over.function, (*cases, varying.term))
                given = one.proof(), other.proof()
                return over.lemma("moment_of_either", by_nearby_facts, *given, f=f, g=g, h=h, p=one.level)

            if one.level is other.level:
                yield Moment(make("ln", number(2)) + one.level, one.conditions + other.conditions, proof)


def met(context: Context, found: Moment, prove: Search) -> Fact | None:
    """The bound, with a proof of its conditions."""
    conditions = prove(context, conjunction(*found.conditions))
    bound = rule = conditions and found.proof()
    if conditions is None or bound is None or rule is None:
        return None
    for condition in found.conditions:
        rule = discharged(condition, rule)
    return by_z3(bound.claim, [rule, conditions])


def moment_bounds(over: Averaging, exponent: Term) -> Iterator[Moment]:
    whole = normal_poly(over.inner, exponent)[0]
    if not over.split(whole)[0]:
        return
    yield from _stated(over, exponent, whole)
    for series in _as_series(over, whole):
        for found in _term_by_term(over, series):
            yield from _shifted(over, exponent, series.shift, found, *series.aids)
    for found in chain(_of_independent_parts(over, whole), _of_abs(over, over.split(whole)[0])):
        yield from _shifted(over, exponent, over.split(whole)[1], found)
    yield from _of_bounded(over, exponent, whole)
