"""Shows that a term has one value at two outcomes, from the way in which it is built."""

from dataclasses import dataclass
from functools import partial

from regretproof.language.tags import Tag
from regretproof.logic.definedness import reached_if
from regretproof.logic.operators import OPERATORS
from regretproof.logic.substitution import call, substitute
from regretproof.logic.terms import INT, Symbol, Term, conjunction, eq, in_range
from regretproof.prover.algebra.constraints import normal_indices
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import (
    Fact,
    assumed,
    by_z3,
    chain,
    discharged,
    flipped,
    generalised,
    rewritten,
    same,
    specialised,
)
from regretproof.prover.signs.known_facts import enter, hypotheses_about


@dataclass(frozen=True)
class Outcomes:
    """A subclass says which terms are the same at the two to begin with."""

    new: Symbol
    old: Term

    def stated(self, context: Context, term: Term) -> Fact | None:
        raise NotImplementedError

    def otherwise(self, context: Context, term: Term) -> Fact | None:
        """A last way, for a term whose parts may differ."""
        return None

    def moved(self, term: Term) -> Term:
        return substitute(term, {self.new: self.old})

    def restated(self, term: Term, equation: Fact) -> Fact:
        """The equation for the term, from that for one whose indices are written otherwise."""
        if equation.left is term:
            return equation
        sides = (term, self.moved(term), *equation.claim.args)
        return by_z3(eq(*sides[:2]), [equation, *map(normal_indices, sides)])

    def carried(self, context: Context, term: Term) -> Fact | None:
        """`term == the term at the old outcome`."""
        return _carried(context, self, term) if self.new in term.symbols else same(term)


@remembered()
def _carried(context: Context, pair: Outcomes, term: Term) -> Fact | None:
    if term is pair.new():
        return None
    return pair.stated(context, term) or _from_parts(context, pair, term) or pair.otherwise(context, term)


def _from_parts(context: Context, pair: Outcomes, term: Term) -> Fact | None:
    if term.op in OPERATORS and OPERATORS[term.op].is_lazy:
        return _lazily(context, pair, term)
    steps = []
    for arg in (arg for arg in term.args if not arg.inputs and arg is not pair.new()):
        if (step := pair.carried(context, arg)) is None:
            return _by_equation(context, pair, term)
        steps.append(step)
    inside = rewritten(term, steps)
    if pair.new not in inside.right.symbols:
        return inside
    if inside.right is not term:
        rest = pair.carried(context, inside.right)
        return rest and chain(inside, rest)
    if term.op == "forall":
        return _for_all(context, pair, term)
    if term.args[-1].inputs == (INT,) and len(term.args) > 2:
        return _over_range(context, pair, term)
    return _by_equation(context, pair, term)


def _lazily(context: Context, pair: Outcomes, term: Term) -> Fact | None:
    """A part needs to be the same only where it is reached."""
    steps = []
    for place, arg in enumerate(term.args):
        found = pair.carried(context, arg)
        if found is None and place:
            inner = enter(context, pair.moved(conjunction(*reached_if(term, place))))
            found = pair.carried(inner, arg)
            found = found and inner.closed(found, context)
        if found is None:
            return None
        steps.append(found)
    return by_z3(eq(term, pair.moved(term)), steps)


def _for_all(context: Context, pair: Outcomes, term: Term) -> Fact | None:
    point = context.fresh(term.args[0].inputs[0])
    each, other = pair.carried(context.fixing(point), call(term.args[0], point())), pair.moved(term)

    def implied(equation: Fact, start: Term, end: Term) -> Fact:
        case = by_z3(call(end.args[0], point()), [equation, specialised(assumed(start), point())])
        return discharged(start, generalised(point, case))

    return each and by_z3(eq(term, other), [implied(each, term, other), implied(each, other, term)])


def _over_range(context: Context, pair: Outcomes, term: Term) -> Fact | None:
    point = context.fresh(INT)
    inner = enter(context.fixing(point), in_range(point(), *term.args[:2]))
    each, claim = pair.carried(inner, call(term.args[-1], point())), eq(term, pair.moved(term))
    for rule, values in context.library.concluding(Tag.MONOTONE, term, claim) if each else ():
        given = [each and inner.closed(each, context)]
        found = rule.instance(values, partial(context.session.evident, context), context.known, given=given)
        if found and found.claim is claim:
            return found
    return None


def stated_equations(context: Context, term: Term) -> list[Fact]:
    """`term == value`, from the hypotheses."""
    stated = [fact for fact in hypotheses_about(context, term) if fact.claim.op == "eq"]
    tidy = normal_indices(term)
    return [
        chain(tidy, flipped(side), fact)
        for fact in (*stated, *map(flipped, stated))
        if (side := normal_indices(fact.left)).right is tidy.right
    ]


def _by_equation(context: Context, pair: Outcomes, term: Term) -> Fact | None:
    """Through the value that a hypothesis or a `rec` gives the term."""
    if term.op != "apply" or pair.new() not in term.args:
        return None
    for there in stated_equations(context, pair.moved(term)):
        for here in (
            fact for fact in stated_equations(context, term) if pair.moved(fact.right) is there.right
        ):
            # An equation may be read in both directions, and so lead on for ever.
            with context.session.pending((_by_equation, term.data)) as is_allowed:
                value = pair.carried(context, here.right) if is_allowed else None
            if value:
                return chain(here, value, flipped(there))
    return None
