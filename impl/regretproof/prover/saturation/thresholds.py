"""Counts the indices of a range that lie on one side of a threshold, as the tail-sum formula does."""

from functools import partial

from regretproof.logic.substitution import function_of
from regretproof.logic.terms import INT, ONE, ZERO, Term, eq, in_range, le, make, number
from regretproof.prover.algebra.polynomials import UNIT, factors_of, polynomial, product, split_off
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact, by_z3, chain, rewritten, same
from regretproof.prover.formulas import indicator
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.of_terms import identity
from regretproof.prover.signs.side_conditions import evident


def _is_threshold(term: Term) -> bool:
    return term.op == "ite" and term.args[0].op == "le" and term.args[0].args[0] is ZERO


def _within(context: Context, end: Term, low: Term, high: Term) -> Term:
    end = end if evident(context, le(low, end)) else make("max", low, end)
    return end if evident(context, le(end, high)) else make("min", end, high)


@remembered()
def cut_at_threshold(context: Context, count: Term) -> Fact | None:
    """The sum is in normal form. It equals one over a part of its range, without one of its indicators."""
    low, high, f = count.args
    if not all(_is_threshold(factor) for factor, _ in factors_of(f.args[0])):
        return None
    inner, i = Domain("sum", (low, high)).open(context)
    body, inside = body_at(count, i()), inner.known[in_range(i(), low, high)]
    factors = [factor for factor, _ in factors_of(body)]
    for factor in factors:
        slope, rest = split_off(polynomial(factor.args[0].args[1]), i())
        if slope.term in (ONE, number(-1)) and rest.term.sort is INT and i not in rest.term.symbols:
            ends = (rest.scaled(-1).term, high) if slope.term is ONE else (low, (rest + UNIT).term)
            c, d = (_within(context, end, low, high) for end in ends)
            others = product([other for other in factors if other is not factor])
            part = by_z3(eq(factor, indicator(in_range(i(), c, d))), [inside])
            split = rewritten(factor * others, [part, same(others)])
            pointwise = inner.closed(chain(identity(inner, body, split.left), split), context)
            values = {"a": low, "b": high, "c": c, "d": d, "f": f, "g": function_of([i], others)}
            return context.library.apply(
                "sum_over_part", partial(by_nearby_facts, context), pointwise, **values
            )
    return None
