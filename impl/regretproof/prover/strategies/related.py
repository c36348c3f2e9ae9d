"""Facts that tie a series or an integral to others, and to finite sums."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from regretproof.logic.substitution import call, function_of, replace
from regretproof.logic.terms import INT, ONE, REAL, SortError, Symbol, Term, le, make, number, subterms
from regretproof.prover.algebra.polynomials import Stuck, factors_of
from regretproof.prover.analysis.continuity import monotone, slope_of
from regretproof.prover.analysis.convergence import offsets
from regretproof.prover.analysis.envelopes import envelope
from regretproof.prover.analysis.passing import change
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, detached, rewritten
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import normal
from regretproof.prover.normal.extents import Extent, totals_in, turning_points
from regretproof.prover.saturation.loop import by_saturation
from regretproof.prover.signs.side_conditions import by_lemma, evident
from regretproof.prover.strategies.series import closed_form, stated_totals

_K, _X = Symbol("#related", INT), Symbol("#related", REAL)


def _in_sight(goal: Goal) -> list[Term]:
    """The totals of the goal and of the hypotheses, in normal form."""
    found = totals_in(goal.poly.term)
    for whole in Limit.STATED_SUMS.first(stated_totals(goal)):
        with suppress(Stuck):
            found += totals_in(normal(goal.context, whole).right)
    return Limit.NEEDED_SUMS.first(dict.fromkeys(found))


def _first_terms(goal: Goal, totals: list[Term]) -> Iterator[Fact | None]:
    """Takes off as many terms of a series as the other sums, series and terms in sight suggest."""
    context, series = goal.context, [whole for whole in totals if whole.op == "series"]
    closed = [term for term in subterms(goal.claim, goal.poly.term) if not term.loose]
    counts = [term.args[1] for term in closed if term.op == "sum"]
    counts += [m for whole in series for m in offsets(call(whole.args[0], _K()), _K)] + [ONE] * (
        len(series) > 1
    )
    counts += [ONE, number(2)] if any(term.op == "factorial" for term in subterms(*series)) else []
    for whole in series:
        (f,) = whole.args
        for m in Limit.INDICES.first(dict.fromkeys(counts)):
            yield by_lemma(context, "series_split", f=f, m=m)
        indices = (
            i for t in closed if t.op == "apply" and t.data in f.symbols for i in t.args if i.sort is INT
        )
        for i in Limit.INDICES.first(dict.fromkeys(indices)):
            yield by_lemma(context, "term_le_series", f=f, n=i)
        if not f.symbols.isdisjoint(goal.claim.symbols) and whole not in closed:
            yield by_lemma(context, "partial_sums_le_series", f=f)
    for whole in (term for term in closed if term.op == "series"):
        body = call(whole.args[0], _K())
        for m in turning_points(body, _K) if body.op == "ite" else ():
            yield by_lemma(context, "series_split", f=function_of([_K], body.args[1]), m=m)


def _joined_intervals(context: Context, totals: list[Term]) -> Iterator[Fact | None]:
    for whole, part in permutations((each for each in totals if each.op != "series"), 2):
        extent = Extent.of(whole)
        for c in part.args[:-1] if whole.args[-1] is part.args[-1] else ():
            if c not in extent.ends:
                yield by_lemma(context, f"{whole.op}_split", **extent.values, c=c, f=whole.args[-1])


def _by_parts(context: Context, totals: list[Term]) -> Iterator[Fact | None]:
    """Integrals over one interval may be the terms of the derivative of a product."""
    for whole in (each for each in totals if each.op != "series"):
        extent, body = Extent.of(whole), call(whole.args[-1], _X())
        if sum(Extent.of(other) == extent for other in totals) < 2:
            continue
        bases = (factor.args[0] for factor, _ in factors_of(body) if factor.op == "pow")
        for multiplier in dict.fromkeys([ONE, _X(), *bases]):
            F = function_of([_X], body * multiplier)
            if slope := slope_of(F, _X()):
                yield change(context, extent, function_of([_X], slope), F, by_saturation)


def _against_sums(goal: Goal, totals: list[Term]) -> Iterator[Fact | None]:
    """A monotone function's integral is between its sums from the left and from the right."""
    context = goal.context
    kinds = {term.op for term in subterms(goal.poly.term, *totals)}
    for whole in (each for each in dict.fromkeys([*totals_in(goal.claim), *totals]) if each.op != "series"):
        extent, f = Extent.of(whole), whole.args[-1]
        is_wanted = ("sum" if whole.op == "riemann" else "series") in kinds
        for falls in (True, False)[: len(extent.ends)] if is_wanted else ():
            high = extent.ends[1] if extent.ends[1:] else None
            if found := monotone(context, f, extent.ends[0], high, by_saturation, falls=falls):
                name = f"{whole.op}_of_{'falling' if falls else 'rising'}"
                yield by_lemma(context, name, found, **extent.values, f=f)
                break


def _once(goal: Goal, purpose: str) -> bool:
    return all(outer.purpose != purpose for outer in goal.context.lineage())


def totals(goal: Goal) -> Fact | None:
    if not _once(goal, "related totals"):
        return None
    context, found = goal.context, _in_sight(goal)
    sources = _first_terms(goal, found), _joined_intervals(context, found), _against_sums(goal, found)
    facts = [fact for source in (*sources, _by_parts(context, found)) for fact in source if fact]
    if not facts:
        return None
    return goal.using(*facts) or goal.prove(context.apart("related totals").knowing(*facts), goal.claim)


def _with_bounds_for_unknowns(goal: Goal, whole: Term) -> Iterator[Fact | None]:
    """Replaces an unknown sequence or function by a bound on it."""
    context, extent = goal.context, Extent.of(whole)
    inner, point = extent.open(context)
    body = call(whole.args[-1], point())
    unknowns = (
        t for t in subterms(body) if t.op == "apply" and t.args and point in t.symbols and not t.loose
    )
    for unknown in Limit.STATED_TOTALS.first(unknowns):
        lows, highs = envelope(inner, unknown)
        for bound in Limit.INDICES.first(dict.fromkeys([*lows, *highs])):
            other = replace(body, {unknown: bound})
            for pair in ((body, other), (other, body)):
                if inner.is_plausible(le(*pair)) and (order := by_saturation(inner, le(*pair))):
                    f, g = (function_of([point], each) for each in pair)
                    yield by_lemma(
                        context, f"{whole.op}_le", inner.closed(order, context), **extent.values, f=f, g=g
                    )


def _integral_test(goal: Goal, whole: Term) -> Iterator[Fact | None]:
    """Bounds a series of falling terms by integrals, from its start and after its first terms."""
    context, body = goal.context, call(whole.args[0], _K())
    if any(term.op == "apply" and term.args and _K in term.symbols for term in subterms(body)):
        return
    try:
        f = function_of([_X], replace(body, {_K(): _X()}))
    except SortError:
        return
    for a in map(number, (-1, 0) if whole.symbols else (0, Limit.WRITTEN_OUT.most - 1)):
        if evident(context, make("integrable_from", f, a)):
            falls = monotone(context, f, a, None, by_saturation, falls=True)
            bounds = falls and by_lemma(context, "series_by_integral", falls, a=a, f=f)
            value = bounds and closed_form(context, make("improper", a, f), goal.prove)
            if bounds and value and value.claim.op == "eq":
                yield detached(rewritten(bounds.claim, [value]), bounds)
            else:
                yield bounds


def compared(goal: Goal) -> Fact | None:
    if not _once(goal, "compared totals"):
        return None
    found = Limit.SUMS.first(_in_sight(goal))
    facts = [fact for whole in found for fact in _with_bounds_for_unknowns(goal, whole) if fact]
    facts += [
        fact
        for whole in totals_in(goal.poly.term)
        if whole.op == "series"
        for fact in _integral_test(goal, whole)
        if fact
    ]
    if not facts:
        return None
    return goal.using(*facts) or goal.prove(goal.context.apart("compared totals").knowing(*facts), goal.claim)
