"""Binomial coefficients: as quotients of factorials, by Pascal's rule, and in the binomial theorem."""

from collections.abc import Iterator
from itertools import permutations

from regretproof.logic.substitution import call
from regretproof.logic.terms import INT, ZERO, Term, le, make, subterms
from regretproof.prover.algebra.polynomials import (
    factors_of,
    polynomial,
    product,
    split_off,
)
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, by_z3, rewritten
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.signs.side_conditions import by_lemma
from regretproof.prover.strategies import cases
from regretproof.prover.strategies.related import with_facts

_MOMENTS = ("binomial_theorem", "binomial_mean", "binomial_second_moment")


def _summed(context: Context, whole: Term) -> Iterator[Fact | None]:
    """The binomial theorem and its moments, for a sum of binomial(n, k) * x**k * y**(n - k) * k**degree."""
    k = context.fresh(INT)
    n, xs, ys, rate, degree = None, list[Term](), list[Term](), None, 0
    for factor, power in factors_of(call(whole.args[2], k())):
        if factor is k():
            degree = power
        elif power == -1 and not polynomial(factor - k() - 1):
            degree = -1
        elif factor.op == "binomial" and factor.args[1] is k():
            n = factor.args[0]
        elif factor.op == "exp":
            rate = split_off(polynomial(factor.args[0]), k())[0].term
        elif factor.op == "pow":
            slope = split_off(polynomial(factor.args[1], False), k())[0]
            (xs if slope[()] > 0 else ys).append(factor.args[0])
    x, y = product(xs), product(ys)
    if n is None or k in (n + x + y + (rate or ZERO)).symbols:
        return
    if rate and xs:
        yield by_lemma(context, "binomial_tilted", n=n, x=x, y=y, c=rate)
    for name in _MOMENTS[: degree + 1] if degree >= 0 else ["binomial_inverse_moment"]:
        yield by_lemma(context, name, n=n, x=make("exp", rate) if rate else x, y=y)


def _neighbours(context: Context, coefficients: list[Term]) -> Iterator[Fact | None]:
    for upper, lower in permutations(coefficients, 2):
        if not polynomial(upper.args[0] - lower.args[0] - 1, False):
            yield by_lemma(context, "pascal", n=lower.args[0], k=upper.args[1])


def by_laws(goal: Goal) -> Fact | None:
    context = goal.context
    sums = (fact for atom in goal.poly.atoms if atom.op == "sum" for fact in _summed(context, atom))
    if found := with_facts(goal, "binomials", sums):
        return found
    coefficients = [term for term in subterms(goal.poly.term) if term.op == "binomial" and not term.loose]
    if (rules := list(filter(None, _neighbours(context, coefficients)))) and (found := goal.using(*rules)):
        return found
    facts = []
    for n, k in (term.args for term in Limit.SUMS.first(coefficients)):
        for condition in (le(ZERO, k), le(k, n)):
            if cases.is_undecided(context, condition):
                return cases.on(context, goal.claim, condition, goal.prove)
        facts.append(by_lemma(context, "binomial_as_quotient", n=n, k=k))
    written = rewritten(goal.poly.term, list(filter(None, facts)))
    found = goal.prove(context, make(goal.claim.op, ZERO, written.right)) if any(facts) else None
    return found and goal.normal_form and by_z3(goal.claim, [found, written, goal.normal_form])
