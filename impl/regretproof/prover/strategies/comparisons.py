"""Bounds a series or an integral by a simpler one."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from regretproof.logic.substitution import call, forall, function_of, replace
from regretproof.logic.terms import (
    INT,
    ONE,
    REAL,
    ZERO,
    SortError,
    Symbol,
    Term,
    implies,
    le,
    make,
    number,
    subterms,
)
from regretproof.prover.algebra.polynomials import factors_of, monomial_term
from regretproof.prover.analysis.continuity import monotone
from regretproof.prover.analysis.envelopes import envelope
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, detached, rewritten
from regretproof.prover.formulas import is_comparison
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.extents import Extent, totals_in
from regretproof.prover.saturation.loop import by_saturation
from regretproof.prover.signs.known_facts import hypotheses_about
from regretproof.prover.signs.side_conditions import by_lemma, evident
from regretproof.prover.strategies.related import in_sight, with_facts
from regretproof.prover.strategies.series import closed_form

_K, _X = Symbol("#compared", INT), Symbol("#compared", REAL)
_RATIOS = [number(Fraction(*ratio)) for ratio in ((1, 2), (3, 4), (9, 10))]


def _unknowns(body: Term, point: Symbol) -> list[Term]:
    return [t for t in subterms(body) if t.op == "apply" and t.args and point in t.symbols and not t.loose]


def _by_hypotheses(context: Context, whole: Term) -> Iterator[Fact | None]:
    """Adds up what is said of an unknown sequence or function, with the weight that it has in the body."""
    extent = Extent.of(whole)
    inner, point = extent.open(context)
    body = call(whole.args[-1], point())
    for unknown in Limit.STATED_TOTALS.first(_unknowns(body, point)):
        factors = dict(factors_of(body))
        lows, highs = envelope(inner, unknown)
        pairs = [(body, replace(body, {unknown: bound})) for bound in dict.fromkeys([*lows, *highs])]
        if factors.pop(unknown, 0) == 1:
            weight = monomial_term(tuple(factors.items()))
            stated = (fact.claim for fact in hypotheses_about(inner, unknown) if is_comparison(fact.claim))
            mixed = (claim for claim in stated if unknown not in claim.args and -unknown not in claim.args)
            pairs += [(weight * claim.args[0], weight * claim.args[1]) for claim in mixed]
        for pair in Limit.INDICES.first(pairs):
            for low, high in (pair, pair[::-1]):
                if inner.is_plausible(le(low, high)) and (order := by_saturation(inner, le(low, high))):
                    values = {
                        "f": function_of([point], low),
                        "g": function_of([point], high),
                        **extent.values,
                    }
                    yield by_lemma(context, f"{whole.op}_le", inner.closed(order, context), **values)


def _integral_test(goal: Goal, whole: Term) -> Iterator[Fact | None]:
    """Bounds a series of falling terms by integrals, from its start and after its first terms."""
    context, body = goal.context, call(whole.args[0], _K())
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


def _ratio_test(goal: Goal, whole: Term) -> Iterator[Fact | None]:
    """Bounds a series by a geometric one, from its start or after its first terms."""
    context, (f,) = goal.context, whole.args
    if all(term.op not in ("exp", "pow", "factorial") for term in subterms(f)):
        return
    m = ZERO if whole.symbols else number(Limit.WRITTEN_OUT.most)
    for r in [*([call(f, ONE) / call(f, ZERO)] if whole.symbols else []), *_RATIOS]:
        falls = forall([_K], implies(le(m, _K()), le(call(f, _K() + 1), r * call(f, _K()))))
        if context.is_plausible(falls) and (found := goal.prove(context, falls)):
            yield context.library.apply("series_by_ratio", partial(goal.prove, context), found, f=f, m=m, r=r)


def _facts(goal: Goal) -> Iterator[Fact | None]:
    for whole in Limit.SUMS.first(in_sight(goal)):
        yield from _by_hypotheses(goal.context, whole)
    for whole in totals_in(goal.poly.term):
        if whole.op == "series" and not _unknowns(call(whole.args[0], _K()), _K):
            yield from list(filter(None, _ratio_test(goal, whole))) or _integral_test(goal, whole)


def compared(goal: Goal) -> Fact | None:
    return with_facts(goal, "compared totals", _facts(goal))
