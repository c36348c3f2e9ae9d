"""Jensen's inequality: a function lies on one side of its tangent at the mean."""

from collections.abc import Iterator

from regretproof.logic.calculus import derivative
from regretproof.logic.substitution import call, forall, function_of, replace
from regretproof.logic.terms import REAL, ZERO, SortError, Symbol, Term, conjunction, implies, le, subterms
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.polynomials import polynomial
from regretproof.prover.facts import Fact
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.normal.domains import Domain
from regretproof.prover.operator_kinds import MEANS
from regretproof.prover.saturation.loop import by_saturation
from regretproof.prover.strategies.probability.stated import bound_without, facts_near

_X, _Y = Symbol("#value", REAL), Symbol("#centre", REAL)


def _by_tangent(goal: Goal, over: Averaging, mean: Term, z: Term, way: int) -> Fact | None:
    """The mean's body is a function of z. With `way` 1 it is at least that function of z's mean."""
    try:
        curve = replace(over.body(mean), {z: _X()})
    except SortError:  # z is an index there
        return None
    slope = derivative(curve, _X, [])
    if over.varies(curve) or slope is None or derivative(slope, _X, []) is None:
        return None
    if not polynomial(derivative(slope, _X, []) or ZERO, False):
        return None
    ends = [bound_without(over.inner, polynomial(z).scaled(side), over.varies) for side in (-1, 1)]
    low, high = (
        None if end is None else end.scaled(side).term for end, side in zip(ends, (-1, 1), strict=True)
    )

    def within(x: Term) -> Term:
        return conjunction(*([le(low, x)] if low else []), *([le(x, high)] if high else []))

    values = {
        "f": function_of([_X], curve if way > 0 else -curve),
        "slope": function_of([_X], slope if way > 0 else -slope),
        "K": function_of([_X], within(_X())),
    }
    tangent = call(values["f"], _Y()) + call(values["slope"], _Y()) * (_X() - _Y())
    claim = forall(
        [_Y, _X], implies(conjunction(within(_Y()), within(_X())), le(tangent, call(values["f"], _X())))
    )
    if not goal.context.is_plausible(claim):
        return None
    ordered = (
        over.lemma(name, by_saturation, f=over.function(z), c=end)
        for name, end in (("given_at_least", low), ("given_at_most", high))
        if end
    )
    convex = goal.prove(goal.context, claim)
    return over.lemma("given_above_tangent", by_saturation, convex, *ordered, X=over.function(z), **values)


def _facts(goal: Goal) -> Iterator[Fact | None]:
    context = goal.context
    stated = (fact.claim for fact in facts_near(context, goal.claim))
    means = [atom for atom in atoms_in(goal.claim, goal.poly.term, *stated) if atom.op in MEANS]
    pairs = [
        (mean, other)
        for mean in means
        for other in means
        if Domain.of(mean) == Domain.of(other) and other is not mean
        if other.args[-1].args[0] in subterms(mean.args[-1].args[0])
    ]
    for mean, other in Limit.STATED_MEANS.first(pairs):
        over = Averaging.of(context, mean)
        yield next(
            filter(None, (_by_tangent(goal, over, mean, over.body(other), way) for way in (1, -1))), None
        )


def by_jensen(goal: Goal) -> Fact | None:
    informed = goal.context.knowing(*filter(None, _facts(goal)))
    return None if informed is goal.context else goal.prove(informed, goal.claim)
