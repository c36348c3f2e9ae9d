"""Replaces a mean by the value that a hypothesis gives it."""

from collections.abc import Iterator
from functools import partial

from regretproof.logic.terms import VEC, Term, subterms
from regretproof.prover.algebra.polynomials import Stuck, polynomial, split_off
from regretproof.prover.consequences import parts_of
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, chain, flipped, rewritten
from regretproof.prover.formulas import operators_in
from regretproof.prover.instances import instance, shape_of
from regretproof.prover.normal.combinations import coefficients
from regretproof.prover.normal.steps import Normalise
from regretproof.prover.operator_kinds import CONDITIONAL_MEANS, MEANS
from regretproof.prover.signs.conditioning import conditional_rules
from regretproof.prover.signs.known_facts import hypotheses_about
from regretproof.prover.signs.side_conditions import evident


def _gives_a_law(claim: Term, mean: Term) -> bool:
    """Whether it gives the probability of a value of the mean's variable, which may settle the mean."""
    variable = mean.args[0].args[0]
    if claim.op != "eq" or claim.args[0].op != "integral" or variable.op not in ("apply", "entry"):
        return False
    body = claim.args[0].args[0].args[0]
    return body.op == "ite" and variable in body.args[0].args


def _equations(context: Context, mean: Term) -> Iterator[Fact]:
    """Those with such a mean on their left, unless they are read as the definition of their right side."""
    stated = [fact for fact in context.ground if mean.op != "integral" or _gives_a_law(fact.claim, mean)]
    if mean.op in CONDITIONAL_MEANS:
        rules = conditional_rules(context, mean.args[2], mean.args[1])
        instances = (instance(rule, values, partial(evident, context)) for rule, values in rules)
        stated += [part for fact in instances for part in parts_of(fact)]
    else:
        stated += hypotheses_about(context, mean)
    for fact in stated:
        if fact.claim.op == "eq" and mean.op in operators_in(fact.left) and fact.left.sort is mean.sort:
            defines_right = fact.right.op == "apply" and (
                fact.claim in context.known or hypotheses_about(context, fact.right)
            )
            if mean.op in CONDITIONAL_MEANS or not defines_right:
                yield fact


def _weight(gap: Term, mean: Term) -> Term | None:
    """The number that multiplies the mean in a normal form, whose other means must all be simpler."""

    def size(term: Term) -> tuple[int, int]:
        return term.size, len(term.symbols)

    if any(
        t.op == mean.op and t is not mean and not t.loose and size(t) >= size(mean) for t in subterms(gap)
    ):
        return None
    if gap.sort is VEC:
        weight = coefficients(gap).get(mean)
    else:
        part, rest = split_off(polynomial(gap), mean)
        weight = part.term if part and mean not in subterms(rest.term) else None
    return weight if weight and weight.op == "number" else None


def stated_value(context: Context, mean: Term, normal: Normalise) -> Fact | None:
    if not context.rewrites:
        return None
    plain = context.without_rewriting()
    for fact in _equations(context, mean):
        try:
            gap = fact.left - fact.right
            weight = _weight(normal(plain, gap).right, mean)
            if weight is None or mean not in subterms(normal(plain, fact.left).right):
                continue
            # The mean less a multiple of the gap is the mean itself, and is also free of the mean.
            closed = rewritten(gap, [fact])
            reduced = mean - gap / weight
            vanished = rewritten(reduced, [chain(closed, normal(plain, closed.right))])
            back, value = normal(plain, vanished.right), normal(plain, reduced)
        except Stuck:
            continue
        if back.right is mean and mean not in subterms(value.right):
            return chain(flipped(chain(vanished, back)), value)
    return None


def stated_ranges(context: Context, index: Term) -> list[tuple[Term, Term]]:
    """The ranges of values i for which a hypothesis gives the probability of `index == i`."""
    found = []
    for shape in (shape_of(rule.claim) for rule in context.quantified):
        means = (term for term in subterms(shape.body) if term.op in MEANS) if shape.body.op == "eq" else ()
        events = (body.args[0] for mean in means if (body := mean.args[-1].args[0]).op == "ite")
        for event in (event for event in events if event.op == "eq"):
            for drawn, value in (event.args, event.args[::-1]):
                if drawn.op == "apply" and drawn.data == index.data and value.data in shape.variables:
                    found += [
                        (guard.args[0].args[0], guard.args[1].args[1])
                        for guard in shape.guards
                        if guard.op == "and" and [part.op for part in guard.args] == ["le", "lt"]
                        if guard.args[0].args[1] is value
                        and guard.symbols & set(shape.variables) == {value.data}
                    ]
    return found
