"""Laws of sums, integrals, expectations and products.

A linear binder is split until its body is one monomial in its own variable. A product of positive terms
is the exp of a sum.
"""

from functools import partial

from flint import fmpq

from regretproof.language.tags import Tag
from regretproof.logic.substitution import call, function_of, replace
from regretproof.logic.terms import ONE, ZERO, Symbol, Term, eq, make, subterms
from regretproof.prover.algebra.polynomials import (
    UNIT,
    Monomial,
    Poly,
    Stuck,
    expanded,
    factorised,
    is_local,
    monomial_of,
    monomial_term,
    polynomial,
    rank,
    times,
)
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact, by_z3, chain, deferred, flipped, rewritten, same
from regretproof.prover.limits import Limit
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.normal.steps import Normalise, Step
from regretproof.prover.operator_kinds import LINEAR_BINDERS
from regretproof.prover.signs.arithmetic import NULL
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.of_terms import identity, sign
from regretproof.prover.signs.side_conditions import by_lemma, by_monotonicity, evident


def last_index(low: Term, high: Term) -> Term | None:
    """The term to take off: a short range is written out, and so is an end just past a local variable."""
    length, end = polynomial(high - low, False), polynomial(high, False)
    is_short = length.is_constant and Limit.WRITTEN_OUT.allows(length[()])
    if is_short or (0 < end[()] <= Limit.WRITTEN_OUT.most and any(map(is_local, high.symbols))):
        return (end - UNIT).term
    return None


def _at_the_ends(context: Context, term: Term) -> Fact | None:
    low, high, f = term.args
    last = last_index(low, high)
    if last is None:
        return None
    return by_lemma(context, f"{term.op}_last", identity(context, high, last + 1), a=low, b=high, k=last, f=f)


def _first_label(context: Context, term: Term) -> Fact | None:
    """Unfolds an expectation over one more than some number of labels."""
    source, alphabet, steps, start, body = term.args
    values = {"mu": source, "A": alphabet, "h": start, "F": body}
    fewer = polynomial(steps - 1).term
    step = by_lemma(context, "expect_step", **values, k=fewer) if polynomial(steps)[()] >= 1 else None
    return step and by_z3(eq(term, step.right), [step])


def _last_label(context: Context, term: Term, domain: Domain) -> Fact | None:
    """Averages over the last label first, in an expectation over one more than some number of labels."""
    steps = polynomial(domain.values["n"])
    if steps.is_constant or not 1 <= steps[()] <= Limit.LABELS_WRITTEN_OUT.most:
        return None
    fewer = (steps - UNIT).term
    step = by_lemma(context, "tower", **domain.values | {"n": fewer}, f=term.args[-1])
    return step and by_z3(eq(term, step.right), [step])


def _take(context: Context, term: Term, _: Normalise) -> Fact | None:
    """Takes the last label off a prefix whose length is one more than some number."""
    history, count = term.args
    shorter = polynomial(count - 1).term
    step = by_lemma(context, "take_step", h=history, n=shorter) if polynomial(count)[()] >= 1 else None
    return step and chain(rewritten(term, [same(history), identity(context, count, shorter + 1)]), step)


def separated(context: Context, monomial: Monomial, point: Symbol) -> tuple[Monomial, Monomial]:
    """The part of the monomial that can leave the binder, and the part that stays."""
    outside: list[tuple[Term, int]] = []
    inside: list[tuple[Term, int]] = []
    for atom, power in monomial:
        if atom.op == "exp" and point in atom.symbols and power == 1:
            exponent = polynomial(atom.args[0])
            fixed = Poly(pair for pair in exponent if not separated(context, pair[0], point)[1])
            if fixed:
                outside.append((make("exp", fixed.term), 1))
            inside.append((make("exp", (exponent - fixed).term), 1))
        else:
            can_leave = point not in atom.symbols and (power > 0 or not sign(context, atom).signs & NULL)
            (outside if can_leave else inside).append((atom, power))
    return monomial_of(outside), monomial_of(inside)


def linear(context: Context, term: Term, normal: Normalise) -> Fact | None:
    domain = Domain.of(term)
    if domain is None:
        return _first_label(context, term)
    op, values = term.op, domain.values
    if op == "sum" and (ends := _at_the_ends(context, term)):
        return ends
    if op == "expect" and values["n"].op == "number" and values["n"].data <= Limit.LABELS_WRITTEN_OUT.most:
        return _first_label(context, term)
    if op == "expect" and (averaged := _last_label(context, term, domain)):
        return averaged
    inner, point = domain.open(context)
    body = body_at(term, point())
    if body is ZERO:
        return None
    equation = normal(inner, body)
    groups: dict[Monomial, list[tuple[Monomial, fmpq]]] = {}
    for monomial, value in polynomial(equation.right):
        outside, inside = separated(context, monomial, point)
        groups.setdefault(inside, []).append((outside, value))
    parts = [(Poly(outside).term, monomial_term(inside)) for inside, outside in groups.items()]
    if parts == [(ONE, body)]:
        if op != "sum":
            return None
        return (
            _single_point(context, term, point, body)
            or _earlier_prefixes(context, term, normal)
            or _swapped(context, term, normal)
        )

    whole = ZERO
    steps: list[Fact] = []
    for scale, part in parts:
        whole = scale * part + whole
        laws = context.library.matching(Tag.LINEAR, domain.over(point, whole))
        step = next(filter(None, (law.at(found, partial(evident, context)) for law, found in laws)), None)
        if step is None:
            return None
        steps.append(chain(step, rewritten(step.right, [*steps[-1:], same(step.right.args[0])])))
    pointwise = deferred(eq(body, whole), lambda: by_normal_form(inner, equation, whole, normal))
    joined = by_monotonicity(context, eq(term, domain.over(point, whole)), inner.closed(pointwise, context))
    return joined and chain(joined, *steps[-1:])


def by_normal_form(context: Context, equation: Fact, other: Term, normal: Normalise) -> Fact:
    return by_z3(eq(equation.left, other), [equation, normal(context, equation.right - other)])


def _single_point(context: Context, term: Term, point: Symbol, body: Term) -> Fact | None:
    """A sum whose body has the indicator of `i == k` is its term at k."""
    for atom, _ in polynomial(body).ordered[0][0]:
        if atom.op == "ite" and atom.args[0].op == "eq" and atom.args[0].args[0] is ZERO:
            gap = polynomial(atom.args[0].args[1])
            slope = gap[((point(), 1),)]
            k = (Poly.single(((point(), 1),)) - gap.scaled(1 / slope)).term if abs(slope) == 1 else point()
            if point not in k.symbols and point.result.accepts(k.sort):
                low, high, f = term.args
                inner, _ = Domain("sum", (low, high)).open(context)
                elsewhere = inner.assuming(make("not", eq(point(), k)))
                vanishes = by_z3(eq(atom, ZERO), [elsewhere.known[make("not", eq(point(), k))]])
                zeroed = rewritten(body, [vanishes])
                outside = elsewhere.closed(chain(zeroed, identity(inner, zeroed.right, ZERO)), context)
                return by_lemma(context, "sum_single", outside, a=low, b=high, f=f, k=k)
    return None


def _earlier_prefixes(context: Context, term: Term, normal: Normalise) -> Fact | None:
    """A sum that reads only h[:i + 1] becomes one that reads h[:i], so that the two telescope."""
    low, high, f = term.args
    inner, point = Domain("sum", (low, high)).open(context)
    body = body_at(term, point())
    prefixes = (t for t in subterms(body) if t.op == "take" and t.args[1] is point() and not t.loose)
    shorter = {make("ext", prefix, make("at", *prefix.args)): prefix for prefix in prefixes}
    g = function_of([point], replace(body, shorter))
    if g is f:
        return None
    ahead = normal(inner, call(g, point() + 1))
    if ahead.right is not body:
        return None
    return by_lemma(context, "sum_of_next", inner.closed(flipped(ahead), context), a=low, b=high, f=f, g=g)


@remembered(())
def exchanges(context: Context, term: Term, normal: Normalise) -> list[Fact]:
    """`term == the same double sum in the other order`, for each inner sum that is a plain factor."""
    low, high, _ = term.args
    domain = Domain("sum", (low, high))
    inner, i = domain.open(context)
    body, found = body_at(term, i()), []
    monomial = next(iter(polynomial(body).coefficients)) if len(polynomial(body)) == 1 else ()
    for atom, power in monomial:
        if atom.op == "sum" and power == 1 and i not in (atom.args[0] + atom.args[1]).symbols:
            scale, j = monomial_term(times(monomial, ((atom, -1),))), inner.fresh(i.result)
            ends = {"a": atom.args[0], "b": atom.args[1]}
            moved = by_lemma(inner, "sum_scale", **ends, c=scale, f=atom.args[2])
            if moved:
                pointwise = inner.closed(chain(identity(inner, body, moved.left), moved), context)
                nested = by_monotonicity(context, eq(term, domain.over(i, moved.right)), pointwise)
                table = function_of([i, j], call(moved.right.args[2], j()))
                swap = by_lemma(context, "sum_swap", a=low, b=high, c=ends["a"], d=ends["b"], f=table)
                found += [chain(nested, swap)] if nested and swap else []
    return found


def _order(term: Term) -> tuple[object, ...]:
    return rank(term.args[1]), rank(term.args[0]), rank(term)


def _swapped(context: Context, term: Term, normal: Normalise) -> Fact | None:
    """Of the two orders of a double sum, the one with fewer sums, or else the one that ranks first."""
    if context.purpose == "exchanging":
        return None
    for exchange in exchanges(context, term, normal):
        # The other order is looked at in a context of its own, where it is not swapped back.
        apart = context.apart("exchanging")
        try:
            other = normal(apart, exchange.right)
        except Stuck:
            continue
        sums = [atom for atom in polynomial(other.right).atoms if atom.op == "sum"]
        depth = _nesting(term)
        if all(
            _nesting(atom) < depth or (_nesting(atom) == depth and _order(atom) < _order(term))
            for atom in sums
        ):
            return chain(exchange, other)
    return None


def _nesting(term: Term) -> int:
    below = max(map(_nesting, term.args), default=0)
    return below + 1 if term.op == "sum" else below


def _prod(context: Context, term: Term, normal: Normalise) -> Fact | None:
    low, high, f = term.args
    if found := _at_the_ends(context, term):
        return found
    if found := context.library.apply("prod_exp_sum", partial(by_nearby_facts, context), a=low, b=high, f=f):
        return found
    domain = Domain("prod", (low, high))
    inner, point = domain.open(context)
    body = body_at(term, point())
    if point not in body.symbols:
        return None
    equation = normal(inner, body)
    if equation.right is not body:
        return by_monotonicity(
            context, eq(term, domain.over(point, equation.right)), inner.closed(equation, context)
        )
    content, factors = factorised(body)
    first = next((factor for factor, power in factors if power > 0), None)
    if first is None or (len(factors) == 1 and factors[0][1] == 1 and content == 1):
        return None
    rest = expanded(content, times(factors, ((first, -1),))).term
    pointwise = inner.closed(identity(inner, body, first * rest), context)
    parts = {name: function_of([point], part) for name, part in (("f", first), ("g", rest))}
    return by_lemma(context, "prod_mul", pointwise, a=low, b=high, h=f, **parts)


STEPS: dict[str, Step] = {**dict.fromkeys(LINEAR_BINDERS, linear), "prod": _prod, "take": _take}
