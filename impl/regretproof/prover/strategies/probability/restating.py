"""Rules that need a mean as it is written, since the normal form takes it apart."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from regretproof.logic.smtlib import Theory
from regretproof.logic.terms import ZERO, Term, conjunction, eq, le, number
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.consequences import parts_of
from regretproof.prover.facts import Fact, by_z3, detached, flipped, rewritten
from regretproof.prover.formulas import operators_in
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.matching import matches
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.normal.core import normal_poly
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.operator_kinds import MEANS
from regretproof.prover.saturation.loop import by_saturation
from regretproof.prover.signs.conditioning import has_conditional_facts, stated_times
from regretproof.prover.signs.side_conditions import by_lemma, by_monotonicity, evident
from regretproof.prover.strategies.probability.stated import is_chance


def _is_mean_of_square(term: Term) -> bool:
    body = term.args[-1].args[0] if term.op in MEANS else term
    return body is not term and body.op == "pow" and body.args[1] is number(2) and body.args[0].op == "add"


def _covariances(goal: Goal) -> Iterator[Fact | None]:
    squares = filter(
        _is_mean_of_square, atoms_in(goal.claim.args[1], *(fact.claim for fact in goal.context.ground))
    )
    for first, second in Limit.STATED_MEANS.first(combinations(squares, 2)):
        if Domain.of(first) == Domain.of(second):
            over = Averaging.of(goal.context, first)
            g, h = over.body(first), over.body(second)
            f = g.args[0] * h.args[0]
            parts = normal_poly(goal.context, over.mean(f))[0].atoms
            if parts and max(parts, key=lambda atom: atom.size) in atoms_in(goal.poly.term):
                values = dict(zip("fgh", map(over.function, (f, g, h)), strict=True))
                yield over.lemma("sq_given_le_mul", by_saturation, **values)


def by_covariances(goal: Goal) -> Fact | None:
    """Cauchy-Schwarz for two variances in sight, if the goal has their covariance."""
    informed = goal.context.knowing(*filter(None, _covariances(goal)))
    return None if informed is goal.context else goal.prove(informed, goal.claim)


def by_second_moment(goal: Goal) -> Fact | None:
    """The mean of a size is at most the root of the mean of its square, which linearity can work out."""
    context, (smaller, larger) = goal.context, goal.claim.args
    if goal.claim.op != "le" or smaller.op not in MEANS or "sqrt" not in operators_in(larger):
        return None
    over = Averaging.of(context, smaller)
    size = over.body(smaller)
    squared = conjunction(le(over.mean(size**2), larger * larger), le(ZERO, larger))
    if size.op not in ("abs", "norm") or not context.is_plausible(squared):
        return None
    found = goal.prove(context, squared)
    if found is None:
        return None
    jensen = over.lemma("sq_given_le", evident, f=over.function(size))
    ordered = jensen and by_z3(le(smaller * smaller, larger * larger), [jensen, found], Theory.POLYNOMIAL)
    return ordered and by_lemma(context, "le_of_sq", ordered, *parts_of(found), x=smaller, y=larger)


def _as_products(goal: Goal) -> Iterator[Fact | None]:
    context, lemma = goal.context, goal.context.library.named.get("indicator_all_prod")
    for chance in filter(is_chance, atoms_in(goal.claim)):
        over = Averaging.of(context, chance)
        for values in matches(lemma.conclusion.args[0], over.body(chance), lemma.unknowns) if lemma else ():
            if lemma and (each := lemma.at(values, partial(evident, over.inner))):
                ranging, i = Domain("sum", each.right.args[:2]).open(over.inner)
                if stated_times(ranging, body_at(each.right, i()), over.point):
                    claim = eq(chance, over.mean(each.right))
                    yield by_monotonicity(context, claim, over.inner.closed(each, context))


def by_chain_rule(goal: Goal) -> Fact | None:
    """The indicator of an `all` is a product, from which induction can take the last event."""
    if not has_conditional_facts(goal.context):
        return None
    equation = rewritten(goal.claim, list(filter(None, _as_products(goal))))
    found = goal.prove(goal.context, equation.right) if equation.right is not goal.claim else None
    return found and detached(flipped(equation), found)
