"""Laws of the mean of one monomial, with or without a condition.

Sums leave a mean, and an inner conditional mean gives way to the outer one. Where a hypothesis gives the
value of a conditional mean, that value takes the place of the variable.
"""

from regretproof.logic.substitution import call, function_of, replace
from regretproof.logic.terms import INT, MAT, ONE, PARAMETER, ZERO, Term, eq, le, lt, make, subterms
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.constraints import ring_identity
from regretproof.prover.algebra.polynomials import Monomial, Stuck, monomial_term, polynomial, times
from regretproof.prover.context import Context
from regretproof.prover.facts import (
    Fact,
    assumed,
    by_z3,
    chain,
    deferred,
    discharged,
    flipped,
    rewritten,
    same,
)
from regretproof.prover.formulas import indicator, operators_in
from regretproof.prover.limits import Limit
from regretproof.prover.normal import binders, independence, vector_means
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.normal.stated_means import stated_ranges, stated_value
from regretproof.prover.normal.steps import Normalise, Step
from regretproof.prover.operator_kinds import CONDITIONAL_MEANS, MEANS, RANGE_TOTALS
from regretproof.prover.signs.conditioning import at_agreeing_outcome, conditional_means, stated_times
from regretproof.prover.signs.known_facts import enter, instances_for
from regretproof.prover.signs.of_terms import identity
from regretproof.prover.signs.side_conditions import by_lemma, by_monotonicity, evident
from regretproof.prover.signs.two_values import TwoValues, two_values


def _factors(body: Term) -> Monomial:
    return polynomial(body).ordered[0][0]


def _without(body: Term, atom: Term) -> Term:
    return monomial_term(times(_factors(body), ((atom, -1),)))


def _sums(over: Averaging, body: Term) -> list[Term]:
    """The sums among the factors, each as often as it occurs."""
    found = [atom for atom, power in _factors(body) for _ in range(power) if atom.op == "sum"]
    return [] if any(over.varies(part.args[0] + part.args[1]) for part in found) else found


def _of_sum(over: Averaging, body: Term, _: Normalise) -> Fact | None:
    sums = _sums(over, body)
    if len(sums) != 1:
        return None
    (low, high, f), scale = sums[0].args, _without(body, sums[0])
    pointwise: Fact | None = same(body)
    if scale is not ONE:
        moved = by_lemma(over.inner, "sum_scale", a=low, b=high, c=scale, f=f)
        pointwise = moved and chain(identity(over.inner, body, moved.left), moved)
    return pointwise and _term_by_term(over, pointwise)


def _term_by_term(over: Averaging, pointwise: Fact) -> Fact | None:
    """The mean of a body that equals a sum."""
    (low, high, _), body, i = pointwise.right.args, pointwise.left, over.inner.fresh(INT)
    term = body_at(pointwise.right, i())
    values = {"F": function_of([i, over.point], term), "p": function_of([i], over.mean(term))}
    return over.lemma("given_sum", evident, pointwise, a=low, b=high, f=over.function(body), **values)


def _by_values(over: Averaging, body: Term, normal: Normalise) -> Fact | None:
    """Sums over the values of a random index, if a hypothesis gives the probability of each."""
    calls = (term for term in subterms(body) if term.op == "apply")
    indices = (
        arg for term in calls for arg in term.args if arg.sort is INT and not arg.loose and over.varies(arg)
    )
    i = over.inner.fresh(INT)
    for index in dict.fromkeys(indices):
        for low, high in stated_ranges(over.context, index):
            term = indicator(eq(index, i())) * replace(body, {index: i()})
            whole = normal(over.context.fixing(over.point), make("sum", low, high, function_of([i], term)))
            if whole.right is body:
                return _term_by_term(over, flipped(whole))
    return None


def _listed_values(over: Averaging, x: Term) -> list[TwoValues]:
    # `hypotheses_about` may have missed an `or`: it is asked about x while the `or` is being released.
    facts = instances_for(over.inner, [x], (), sparingly=True) if x.op in ("apply", "entry") else ()
    found = (values for fact in facts for values in two_values(fact))
    return [each for each in found if each.term is x and not over.varies(each.first + each.second)]


def _by_two_values(over: Averaging, body: Term, normal: Normalise) -> Fact | None:
    """A function of a variable that has two values is a straight line in it."""
    inner = over.inner
    for x in (atom for atom in atoms_in(body) if over.varies(atom) and atom is not body):
        for _, a, b, listed in _listed_values(over, x):
            first, second = (replace(body, {x: value}) for value in (a, b))
            try:
                line = normal(inner, first + (second - first) * (x - a) / (b - a)).right
                gaps = [rewritten(body - line, [assumed(case)]) for case in listed.claim.args]
                zeros = [chain(gap, normal(inner, gap.right)) for gap in gaps]
            except Stuck:
                continue
            if line is not body and all(zero.right is ZERO for zero in zeros):
                pointwise = by_z3(eq(body, line), [listed, *map(discharged, listed.claim.args, zeros)])
                claim = eq(over.mean(body), over.mean(line))
                return by_monotonicity(over.context, claim, inner.closed(pointwise, over.context))
    return None


def _has_dependence_facts(context: Context) -> bool:
    """Whether a hypothesis may say that different terms of a sum are uncorrelated."""
    means = (
        rule for rule in context.quantified if not operators_in(rule.claim).isdisjoint((*MEANS, "given_mean"))
    )
    return independence.has_independence(context) or any(means)


def _of_two_sums(over: Averaging, body: Term, normal: Normalise) -> Fact | None:
    """The mean of a product of two sums, if the means of the products of different terms have one form."""
    context, sums = over.context, _sums(over, body)
    if not sums or not _has_dependence_facts(context):
        return None
    domain = Domain("sum", sums[0].args[:2])
    first, i = domain.open(context)
    second, j = domain.open(first)
    w = second.fresh(PARAMETER)
    whole, outer = (call(over.function(part), w()) for part in (body, sums[0]))
    row = polynomial(_without(whole, outer) * body_at(outer, i()))
    others = [atom for atom in row.atoms if Domain.of(atom) == domain and w in atom.symbols]
    if len(row) != 1 or len(others) != 1:
        return None
    terms = function_of([i, j, w], _without(row.term, others[0]) * body_at(others[0], j()))
    mean = make(over.domain.op, *over.domain.arguments, call(terms, i(), j()))
    below, above = (normal(enter(second, order), mean) for order in (lt(i(), j()), lt(j(), i())))
    if below.right is not above.right or below.right is normal(second, mean).right:
        return None
    diagonal = make(over.domain.op, *over.domain.arguments, call(terms, i(), i()))
    values = {"F": terms, "p": function_of([i, j], below.right), "q": function_of([i], diagonal)}

    def prove(inner: Context, claim: Term) -> Fact | None:
        if claim.op != "eq" or claim.args[0] is claim.args[1]:
            return evident(inner, claim)
        zero = normal(inner, claim.args[0] - claim.args[1])
        return by_z3(claim, [zero]) if zero.right is ZERO else None

    return over.lemma("given_double_sum", prove, **domain.values, f=over.function(body), **values)


def _through_time(over: Averaging, time: Term, body: Term, normal: Normalise) -> tuple[Term, Fact] | None:
    """The normal form of the body's mean given a later time, and that the two have the same mean."""
    if not evident(over.context, le(over.time, time)):
        return None
    f = over.function(body)
    later = normal(over.inner, make("given", time, over.point(), f))
    claim = eq(over.mean(body), over.mean(later.right))
    values = {"s": time, "f": f, "g": over.function(later.right)}
    if not evident(over.context, make("bounded", f)) or "given_of_given" not in over.context.library.named:
        return None
    return later.right, deferred(claim, lambda: over.lemma("given_of_given", evident, later, **values))


def _absorbed(over: Averaging, body: Term, normal: Normalise) -> Fact | None:
    """`E(X * E(Y, given=t))` is `E(X * Y)` if X is known at t."""
    for atom in (atom for atom, power in _factors(body) if power > 0):
        for mean in (atom,) if atom.op != "inner" else atom.args:
            if (
                mean.op in CONDITIONAL_MEANS
                and mean.args[1] is over.point()
                and not over.varies(mean.args[2])
            ):
                value = over.body(mean)
                if atom is not mean:
                    value = make("inner", value, atom.args[atom.args[0] is mean])
                found = _through_time(over, mean.args[0], _without(body, atom) * value, normal)
                if found and found[0] is body:
                    return flipped(found[1])
    return None


def _conditioned(over: Averaging, body: Term, normal: Normalise) -> Fact | None:
    if not over.context.rewrites:
        return None
    before = set(conditional_means(body, over.point()))
    for time in stated_times(over.inner, body, over.point, only_equations=True):
        # A martingale's mean could be followed back step by step for ever.
        is_near = -1 <= polynomial(time, False)[()] <= Limit.UNFOLDED_STEPS.most
        found = _through_time(over, time, body, normal) if is_near and time is not over.time else None
        if found and found[0] is not body and before.issuperset(conditional_means(found[0], over.point())):
            return found[1]
    return None


_LAWS = (
    _by_values,
    _by_two_values,
    _of_two_sums,
    _of_sum,
    _absorbed,
    independence.factored,
    _conditioned,
    vector_means.extracted,
)


def _mean(context: Context, term: Term, normal: Normalise) -> Fact | None:
    if found := binders.linear(context, term, normal):
        return found
    over = Averaging.of(context, term)
    body = over.body(term)
    if not over.varies(body) or normal(over.inner, body).right is not body or len(polynomial(body)) > 1:
        return None
    return stated_value(context, term, normal) or next(
        filter(None, (law(over, body, normal) for law in _LAWS)), None
    )


def at_earlier_outcome(context: Context, term: Term) -> Fact | None:
    """Inside a conditional mean, a known term is fixed, and so may be a sum or product less its last term."""
    if found := at_agreeing_outcome(context, term):
        return found
    if term.op not in (*RANGE_TOTALS, "total") or term.sort is MAT:
        return None
    (low, high, f), last = term.args, polynomial(term.args[1] - 1, False).term
    if not at_agreeing_outcome(context, make(term.op, low, last, f)):
        return None
    return by_lemma(context, f"{term.op}_last", ring_identity(high, last + 1), a=low, b=high, k=last, f=f)


STEPS: dict[str, Step] = {**dict.fromkeys(MEANS, _mean), **vector_means.STEPS}
