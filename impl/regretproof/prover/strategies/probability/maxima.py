"""Bounds the mean of a maximum through the means of the exps of its members."""

from collections.abc import Callable, Iterator
from functools import partial

from regretproof.logic.substitution import call, function_of
from regretproof.logic.terms import REAL, TRUE, ZERO, Term, lt, make
from regretproof.prover.algebra.polynomials import polynomial, split_off
from regretproof.prover.context import Context, Search
from regretproof.prover.facts import Fact
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.normal.domains import Domain
from regretproof.prover.operator_kinds import MEANS
from regretproof.prover.saturation.loop import by_saturation
from regretproof.prover.strategies.probability.moments import met, uniform_bounds
from regretproof.prover.strategies.probability.stated import Bound, stated_rates


def is_mean_of_greatest(term: Term) -> bool:
    body = term.args[-1].args[0] if term.op in MEANS else term
    is_whole = body.op == "greatest" and body.args[2].args[0] is TRUE
    return body is not term and is_whole and not any(end.loose for end in body.args[:2])


def _at_rate(context: Context, mean: Term, rate: Term, prove: Search) -> Iterator[tuple[Term, Bound]]:
    """Each bound, after the level of the members' exps that it comes from."""
    over = Averaging.of(context, mean)
    low, high, _, member = over.body(mean).args
    ranging, i = Domain("sum", (low, high)).open(context)
    each, j = Averaging(ranging, over.domain), over.inner.fresh(i.result)
    family = function_of([j, over.point], call(member, j()))
    for found in uniform_bounds(each, rate * call(family, i(), each.point()), i):

        def proof(level: Term, bound: Callable[[], Fact | None]) -> Fact | None:
            return over.lemma(
                "given_greatest_le", by_saturation, bound(), a=low, b=high, r=rate, p=level, f=family
            )

        value = (make("ln", high - low) + found.level) / rate
        yield found.level, Bound(value, partial(proof, found.level, partial(met, ranging, found, prove)))


def greatest_bounds(context: Context, mean: Term, target: Term, prove: Search) -> Iterator[Bound]:
    """At a rate in the target, and at the best one if the level is a parabola in the rate."""
    for stated in stated_rates(context, target, mean):
        yield from (bound for _, bound in _at_rate(context, mean, stated, prove))
    rate, (low, high) = context.fresh(REAL), mean.args[-1].args[0].args[:2]
    general = context.fixing(rate).assuming(lt(ZERO, rate()))
    for level, bound in _at_rate(general, mean, rate(), prove):
        half, rest = split_off(polynomial(level), rate(), 2)
        centre, rest = split_off(rest, rate())
        c, v = make("ln", high - low) + rest.term, half.scaled(2).term
        if rate not in (c + v + centre.term).symbols:
            values = {"x": mean, "m": centre.term, "v": v, "c": c}

            def proof(bound: Bound = bound, values: dict[str, Term] = values) -> Fact | None:
                if (found := bound.proof()) is None:
                    return None
                informed = context.knowing(general.closed(found, context))
                return context.library.apply("le_at_best_rate", partial(prove, informed), **values)

            yield Bound(centre.term + make("sqrt", v * c * 2), proof)
