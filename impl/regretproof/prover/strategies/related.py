"""Facts that tie a series or an integral to others, and to finite sums."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product

from regretproof.logic.substitution import call, function_of, replace
from regretproof.logic.terms import INT, ONE, REAL, VEC, Symbol, Term, number, subterms
from regretproof.prover.algebra.polynomials import Stuck, factors_of, polynomial, split_off
from regretproof.prover.analysis.continuity import line_through, moduli, monotone, slope_of
from regretproof.prover.analysis.convergence import offsets
from regretproof.prover.analysis.passing import change
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import normal
from regretproof.prover.normal.extents import Extent, totals_in, turning_points
from regretproof.prover.saturation.loop import by_saturation
from regretproof.prover.signs.side_conditions import by_lemma
from regretproof.prover.strategies.series import stated_totals

_K, _X = Symbol("#related", INT), Symbol("#related", REAL)


def in_sight(goal: Goal) -> list[Term]:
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


def _joined_intervals(context: Context, totals: list[Term], written: list[Term]) -> Iterator[Fact | None]:
    """Cuts an integral at the ends of the others of its function, and at those that the goal names."""
    for whole, part in product(totals, dict.fromkeys([*totals, *written])):
        extent = Extent.of(whole)
        for c in (
            part.args[:-1] if extent.ends and (whole.args[-1] is part.args[-1] or part in written) else ()
        ):
            if c not in extent.ends:
                yield by_lemma(context, f"{whole.op}_split", **extent.values, c=c, f=whole.args[-1])


def _kinds(whole: Term) -> set[Term]:
    """The exponentials in the body, which a derivative keeps."""
    return {term for term in subterms(whole.args[-1]) if term.op == "exp" and term.loose}


def _by_parts(context: Context, totals: list[Term]) -> Iterator[Fact | None]:
    """Integrals over one interval may be the terms of the derivative of a product."""
    for whole in (each for each in totals if each.op != "series"):
        extent, body = Extent.of(whole), call(whole.args[-1], _X())
        if sum(Extent.of(other) == extent and _kinds(other) == _kinds(whole) for other in totals) < 2:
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


def _along_segments(context: Context, totals: list[Term]) -> Iterator[Fact | None]:
    """The fundamental theorem, for a smooth function of a vector."""
    for whole in (each for each in totals if each.op == "riemann"):
        for grad in subterms(call(whole.args[-1], _X())):
            if grad.op == "grad" and grad.sort is VEC and _X in grad.args[1].symbols and not grad.loose:
                x, d = line_through(grad.args[1], _X)
                for L in moduli(context, grad.args[0]):
                    yield by_lemma(
                        context, "riemann_along", **Extent.of(whole).values, f=grad.args[0], L=L, x=x, d=d
                    )


def _substituted(context: Context, totals: list[Term]) -> Iterator[Fact | None]:
    """An unknown function of c * x + d."""
    for whole in (each for each in totals if each.op == "riemann"):
        body = call(whole.args[-1], _X())
        moving = [arg for arg in body.args if _X in arg.symbols] if body.op == "apply" else []
        if len(moving) == 1 and moving[0] is not _X():
            c, d = (part.term for part in split_off(polynomial(moving[0], False), _X()))
            if _X not in (c + d).symbols:
                f = function_of([_X], replace(body, {moving[0]: _X()}))
                yield by_lemma(context, "riemann_substitution", **Extent.of(whole).values, f=f, c=c, d=d)


def with_facts(goal: Goal, purpose: str, source: Iterable[Fact | None]) -> Fact | None:
    """The goal from the source's facts. The subgoals do not ask the same source again."""
    if any(outer.purpose == purpose for outer in goal.context.lineage()):
        return None
    facts = list(filter(None, source))
    if not facts:
        return None
    return goal.using(*facts) or goal.prove(goal.context.apart(purpose).knowing(*facts), goal.claim)


def _facts(goal: Goal) -> Iterator[Fact | None]:
    context, found = goal.context, in_sight(goal)
    yield from _first_terms(goal, found)
    yield from _joined_intervals(context, found, totals_in(goal.claim))
    yield from _against_sums(goal, found)
    for source in (_by_parts, _along_segments, _substituted):
        yield from source(context, found)


def totals(goal: Goal) -> Fact | None:
    return with_facts(goal, "related totals", _facts(goal))
