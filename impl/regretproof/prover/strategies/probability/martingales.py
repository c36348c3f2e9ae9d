"""The maximal inequalities, and optional stopping."""

from collections.abc import Iterator, Sequence
from functools import partial

from regretproof.logic.substitution import call, function_of, replace
from regretproof.logic.terms import INT, ZERO, Term, le, make, subterms
from regretproof.prover.algebra.polynomials import Poly, polynomial
from regretproof.prover.context import Search
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import difference, operators_in
from regretproof.prover.goals import Goal
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.normal.core import normal_poly
from regretproof.prover.normal.domains import Domain
from regretproof.prover.operator_kinds import MEANS
from regretproof.prover.saturation.sum_pointwise_facts import mean_domains, split_over
from regretproof.prover.signs.conditioning import has_conditional_facts
from regretproof.prover.signs.side_conditions import evident
from regretproof.prover.strategies.probability.stated import (
    Bound,
    bound_without,
    facts_near,
    quotient,
    solved_for,
    stated_rates,
)


def _processes(over: Averaging, ends: Sequence[Term], family: Term) -> Iterator[tuple[Term, Term | None]]:
    """Functions of a time and an outcome, each with a level that it reaches in the event, if one is plain."""
    ranging, i = Domain("sum", tuple(ends)).open(over.context)
    each = Averaging(ranging, Domain("integral", ()))
    event = call(family, i(), each.point())
    if event.op in ("le", "lt"):
        varying, fixed = each.split(polynomial(difference(event), False))
        if i not in fixed.term.symbols:
            x, level = varying.term, fixed.scaled(-1).term
            squared = normal_poly(each.inner, x**2)[0].term
            options = [(squared, level**2)] if "abs" in operators_in(x) else [(x, level)]
            yield from ((function_of([i, each.point], process), least) for process, least in options)
        # A boundary that moves with the time may be that of an exponential supermartingale.
        steady = Poly(pair for pair in fixed if all(i not in atom.symbols for atom, _ in pair[0]))
        exponents = (rule.claim for rule in over.context.quantified if "exp" in operators_in(rule.claim))
        for rate in dict.fromkeys(r for claim in exponents for r in stated_rates(over.context, claim, ZERO)):
            growth = make("exp", rate * (varying + fixed - steady).term)
            yield function_of([i, each.point], growth), make("exp", -rate * steady.term)
    for fact in facts_near(each.inner, event, spare=[each.point()]):
        for mean, way, (value, _) in solved_for(fact, lambda atom: atom.op == "given"):
            if way > 0 and mean.args[:2] == (i(), each.point()) and each.varies(value):
                yield function_of([i, each.point], value), None


def maximal_bounds(
    over: Averaging, event: Term, ends: Sequence[Term], family: Term, target: Term, prove: Search
) -> Iterator[Bound]:
    """Ville's inequality for a process that falls in the mean, and Doob's for one that rises."""
    context, last = over.context, polynomial(ends[1] - 1, False).term
    if not has_conditional_facts(context):
        return
    starts = [a for a in dict.fromkeys([ZERO, ends[0]]) if evident(context, le(over.time, a))]
    for process, level in dict.fromkeys(_processes(over, ends, family)):
        for start in starts:
            end = last if evident(context, le(start, last)) else ends[1]
            ways = [("given_ville", start), ("given_doob", end)][: 2 if level else 1]
            for name, time in ways if end.symbols.isdisjoint(target.symbols) else reversed(ways):
                mean = over.mean(call(process, time, over.point()))
                top = bound_without(context, normal_poly(context, mean)[0], lambda atom: atom.op in MEANS)
                least = level or quotient(top.term if top else mean, target)
                if least:
                    values = {"A": over.function(event), "M": process, "a": start, "n": end, "c": least}
                    value = mean / least if level else target
                    yield Bound(value, partial(over.lemma, name, prove, **values, p=value))


def _random_times(over: Averaging, body: Term) -> list[Term]:
    parts = (term for term in subterms(body) if not term.loose)
    places = (
        term.args[:2] if term.op in ("sum", "prod") else term.args
        for term in parts
        if term.op in ("apply", "sum", "prod")
    )
    return list(dict.fromkeys(arg for args in places for arg in args if arg.sort is INT and over.varies(arg)))


def may_stop(goal: Goal) -> bool:
    return goal.normal_form is not None and has_conditional_facts(goal.context)


def by_stopping(goal: Goal) -> Fact | None:
    """What the goal averages is read as one process at a random time, and compared with its start."""
    context = goal.context
    for domain in mean_domains(context, goal.poly):
        over = Averaging(context, domain)
        body, rest = split_over(context, goal.poly, domain, over.point)
        for tau in _random_times(over, body.term)[:1]:
            i = over.inner.fresh(INT)
            facts, horizon = [], bound_without(over.inner, polynomial(tau), over.varies)
            if horizon is None or horizon.term.sort is not INT:
                return None
            for way in (-1, 1) if goal.claim.op == "eq" else (-1,):
                process = function_of([i, over.point], replace(body.scaled(way).term, {tau: i()}))
                facts.append(
                    over.lemma("given_stopped", goal.prove, M=process, tau=over.function(tau), T=horizon.term)
                )
                if facts[-1] is None:
                    return None
            start = over.mean(replace(body.term, {tau: ZERO}))
            return goal.using(*facts, goal.prove(context, make(goal.claim.op, ZERO, start + rest.term)))
    return None
