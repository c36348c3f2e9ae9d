"""Shows that a point is in a set: as a projection, or as a mixture of members."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from regretproof.logic.substitution import call, function_of
from regretproof.logic.terms import ONE, VEC, ZERO, Symbol, Term, make, subterms
from regretproof.prover.algebra.polynomials import Stuck
from regretproof.prover.context import Context, Search, remembered
from regretproof.prover.convexity.mixtures import as_mean, as_mix
from regretproof.prover.convexity.spaces import by_twin
from regretproof.prover.facts import Fact, by_z3, detached, flipped
from regretproof.prover.limits import Limit
from regretproof.prover.matching import matches
from regretproof.prover.normal.core import equal, normal, normal_formula
from regretproof.prover.signs.known_facts import description, hypotheses_about
from regretproof.prover.signs.side_conditions import evident


def _is_named(K: Term) -> bool:
    """Whether the set is a variable, or a row of one, so that `evident` asks `derived_member` itself."""
    return K.args[0].op == "apply" and K.args[0].args[-1:] == (make("bound", data=(0, K.inputs[0])),)


def worked_out(context: Context, claim: Term, prove: Search = evident) -> Fact | None:
    """The claim as it is written, or else in normal form."""
    if found := prove(context, claim):
        return found
    equation = normal_formula(context, claim)
    found = prove(context, equation.right)
    return found and detached(flipped(equation), found)


def member(context: Context, K: Term, point: Term) -> Fact | None:
    if _is_named(K):
        return evident(context, call(K, point))
    return worked_out(context, call(K, point)) or _derived(context, K, point)


def derived_member(context: Context, claim: Term) -> Fact | None:
    """For a claim that reads `K(point)`."""
    space = claim.data.domain[-1]
    variable = Symbol("#member", space)
    return _derived(
        context, function_of([variable], claim.data(*claim.args[:-1], variable())), claim.args[-1]
    )


def stated_members(context: Context, K: Term, near: Sequence[Term] = ()) -> dict[Term, Fact]:
    """The points that the hypotheses put in the set, with those that they do for the terms `near`."""
    variable = Symbol("#member", K.inputs[0])
    pattern, unknowns = call(K, variable()), frozenset([variable])
    if variable not in pattern.symbols:
        return {}
    facts = [*context.known.values(), *(fact for term in near for fact in hypotheses_about(context, term))]
    return {found[variable]: fact for fact in facts for found in matches(pattern, fact.claim, unknowns)}


@remembered()
def some_member(context: Context, K: Term) -> tuple[Term, Fact] | None:
    space = K.inputs[0]
    named = (t for t in subterms(K) if not t.loose and not t.inputs and space.accepts(t.sort))
    zero = [make("zero_vector")] if space is VEC else [ZERO, ONE] if space.accepts(ZERO.sort) else []
    starts = [general for general in context.quantified if K.symbols & general.claim.symbols]
    sequences = (s for fact in starts for s in sorted(fact.claim.symbols) if s.result is space and s.domain)
    indexed = [s for s in sequences if len(s.domain) == 1 and s.domain[0].accepts(ZERO.sort)]
    firsts = [s(step) for step in (ZERO, ONE) for s in indexed]
    for point in Limit.POINTS.first(
        dict.fromkeys([*stated_members(context, K, [K]), *zero, *named, *firsts])
    ):
        if found := worked_out(context, call(K, point)):
            return point, found
    for fact in (fact for point in firsts for fact in hypotheses_about(context, point)):
        if fact.claim.op == "argmin" and fact.claim.args[2] is K:
            point = fact.claim.args[0]
            return point, by_z3(call(K, point), [fact, *description(context, fact.claim)])
    return None


def _moved(context: Context, K: Term, fact: Fact | None, old: Term, new: Term) -> Fact | None:
    """From `old in K`, the same of an equal point."""
    if fact is None or old is new:
        return fact
    equation = equal(context, old, new)
    return equation and by_twin(context, "member_of_eq", K.inputs[0], fact, equation, K=K, x=old, y=new)


def _derivations(context: Context, K: Term, point: Term) -> Iterator[Fact | None]:
    space, form = K.inputs[0], normal(context, point).right
    if form.op == "proj":
        S, x = form.args
        inside = by_twin(context, "proj_member", space, K=S, x=x) if S is K else None
        yield _moved(context, K, inside, form, point)
    members = stated_members(context, K, [point, form])
    for other, fact in members.items():
        if normal(context, other).right is form:
            yield _moved(context, K, fact, other, point)
    if form.op == "apply" or not (is_convex := evident(context, make("convex_set", K))):
        return
    if mean := as_mean(context, point, None):
        yield by_twin(context, "convex_set_mean", space, is_convex, *mean.facts, K=K, **mean.values)
    parts = (t for t in subterms(point, form) if t.op == "proj" and not t.loose and t is not form)
    for x, y in combinations(Limit.POINTS.first(dict.fromkeys([*members, *parts])), 2):
        if mix := as_mix(context, point, x, y):
            given = is_convex, member(context, K, x), member(context, K, y), *mix.facts
            yield by_twin(context, "convex_set_between", space, *given, K=K, **mix.values)


@remembered()
def _derived(context: Context, K: Term, point: Term) -> Fact | None:
    try:
        return next(filter(None, _derivations(context, K, point)), None)
    except Stuck:
        return None
