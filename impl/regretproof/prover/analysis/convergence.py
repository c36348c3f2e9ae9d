"""Shows that a series or an integral has a value."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce

from regretproof.logic.building import BUILDER
from regretproof.logic.notation import plain
from regretproof.logic.smtlib import Theory
from regretproof.logic.substitution import call, function_of
from regretproof.logic.terms import INT, ONE, REAL, ZERO, Symbol, Term, eq, le, make, number, subterms
from regretproof.prover.algebra.polynomials import Stuck, factors_of, polynomial, product, split_off, total
from regretproof.prover.analysis.asymptotics import THREE, Asymptotics
from regretproof.prover.analysis.continuity import monotone, stated
from regretproof.prover.analysis.envelopes import majorants
from regretproof.prover.context import Context, Search
from regretproof.prover.facts import Fact, by_z3
from regretproof.prover.formulas import difference, is_comparison
from regretproof.prover.instances import shape_of
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import equal, normal
from regretproof.prover.normal.extents import Extent, turning_points
from regretproof.prover.normal.integrals import linear_parts, normal_body
from regretproof.prover.signs.side_conditions import by_lemma, evident


def integrable(context: Context, claim: Term, prove: Search) -> Fact | None:
    (f, a, b), apply, premise = claim.args, context.library.apply, partial(prove, context)
    between = plain(BUILDER.function(REAL, lambda x: BUILDER.between(x, a, b)))
    if found := premise(make("continuous", f, between)):
        return apply("integrable_of_continuous", premise, found, f=f, a=a, b=b)
    for fact in (*stated(context, claim), *stated(context, make("integrable_from", f, a))):
        ends = dict(zip("cd", fact.claim.args[1:], strict=False))
        name = "integrable_inside" if "d" in ends else "integrable_beyond"
        if fact.left is f and (found := apply(name, premise, fact, f=f, a=a, b=b, **ends)):
            return found
    low, high = (a, b) if evident(context, le(a, b)) else (make("min", a, b), make("max", a, b))
    for falls, name in ((True, "integrable_of_falling"), (False, "integrable_of_rising")):
        if found := monotone(context, f, low, high, prove, falls=falls):
            return apply(name, premise, found, f=f, a=a, b=b, c=low, d=high)
    return None


def far_start(body: Term, point: Symbol, *others: Term) -> Term:
    """A point past the others, and past those at which the body's conditions change."""
    turns = (turn if point.result is INT else turn + 1 for turn in turning_points(body, point))
    starts = (make("floor", t) + 1 if point.result is INT and t.sort is REAL else t for t in turns)
    return reduce(partial(make, "max"), (*starts, *others), THREE)


def _by_growth(context: Context, extent: Extent, f: Term, prove: Search) -> Fact | None:
    """The function falls as fast as x**-s, or as ln(x)**-s / x, for some s > 1."""
    point = context.fresh(f.inputs[0])
    far = Asymptotics(context, far_start(call(f, point()), point, *extent.ends), prove)
    order = far.order(call(f, make("floor", far.x) if point.result is INT else far.x))
    if order is None:
        return None
    p, q, rest = far.powers(order.gauge)
    kind, s = "power", number(2)
    if far.limit(rest):
        kind, s = ("log", (ONE - q) / 2) if p is number(-1) else ("power", (ONE - p) / 2)
    # As the lemmas' instances read.
    falling = make("mul", number(-1), s) * (far.log if kind == "power" else far.log_log)
    gauge = falling if kind == "power" else falling - far.log
    if (alike := far.rescaled(order, gauge)) is None:
        return None
    values = {"f": f, "L": alike.value, "s": s, **extent.values}
    return context.library.apply(f"{extent.op}_like_{kind}", partial(prove, context), alike.fact, **values)


def offsets(body: Term, point: Symbol) -> list[Term]:
    """The m for which the body reads a sequence at k + m."""
    indices = (arg for term in subterms(body) if term.op == "apply" for arg in term.args)
    found = (polynomial(i - point(), False).term for i in indices if i.sort is INT and point in i.symbols)
    return [m for m in dict.fromkeys(found) if not m.loose and point not in m.symbols and m is not ZERO]


def _comparable(context: Context, extent: Extent, f: Term) -> list[Term]:
    """Functions that have a value there, as far as the facts say."""
    found = [fact.left for fact in Limit.STATED_SUMS.first(stated(context, extent.exists(f)))]
    return [g for g in dict.fromkeys(found) if g is not f]


def _from_tails(context: Context, f: Term) -> Iterator[Fact | None]:
    """The tails of the known series, at the offsets with which the function reads its sequences."""
    k = context.fresh(INT)
    for g in _comparable(context, Extent("series"), f):
        for m in offsets(call(f, k()), k):
            yield by_lemma(context, "tail_converges", f=g, m=m)


def _multiple_of(context: Context, extent: Extent, f: Term, g: Term, prove: Search) -> Fact | None:
    inner, point = extent.open(context)
    own, other = (normal_body(inner, call(each, point()), point, normal) for each in (f, g))
    mine, theirs = (linear_parts(context, each.right, point) for each in (own, other))
    c = next((c for c, part in mine if theirs and part is theirs[0][1]), None)
    if c is None:
        return None
    scale = polynomial(c / theirs[0][0]).term
    if (agree := equal(inner, own.right, scale * other.right)) is None:
        return None
    claim = eq(own.left, scale * other.left + ZERO)
    pointwise = inner.closed(by_z3(claim, [agree, own, other], Theory.POLYNOMIAL), context)
    values = {"h": f, "f": g, "g": function_of([point], ZERO), "c": scale, **extent.values}
    return context.library.apply(f"{extent.op}_sum_exists", partial(prove, context), pointwise, **values)


def _by_parts(context: Context, extent: Extent, f: Term, prove: Search) -> Fact | None:
    """Each part of a sum has a value, as it is written or in normal form."""
    inner, point = extent.open(context)
    body = call(f, point())
    equation = normal_body(inner, body, point, normal)
    parts = linear_parts(context, equation.right, point)
    options = [(ONE, body.args[0], total([*body.args[1:]]))] if body.op == "add" else []
    if parts and parts != [(ONE, body)]:
        options.append((*parts[0], total([c * part for c, part in parts[1:]])))
    for c, first, rest in options if parts else [(ONE, ZERO, ZERO)]:
        agrees = equal(inner, body, c * first + rest) or equal(inner, equation.right, c * first + rest)
        pointwise = agrees and by_z3(eq(body, c * first + rest), [agrees, equation])
        values = {"f": function_of([point], first), "g": function_of([point], rest), "h": f, "c": c}
        given = pointwise and inner.closed(pointwise, context)
        apply = partial(context.library.apply, f"{extent.op}_sum_exists", partial(prove, context), given)
        if given and (found := apply(**values, **extent.values)):
            return found
    return None


def _by_tail(context: Context, extent: Extent, f: Term, prove: Search) -> Fact | None:
    k = context.fresh(INT)
    for m in turning_points(call(f, k()), k) if extent.op == "series" else ():
        if m.sort is INT and m is not ZERO:
            return context.library.apply("converges_of_tail", partial(prove, context), f=f, m=m)
    return None


def _size_of_rest(inner: Context, quotient: Term, point: Symbol) -> Term:
    """A guess at a bound on the quotient, from what is said of its factors."""
    sizes = []
    for factor, power in factors_of(quotient):
        bounds = [make("abs", factor)] if point not in factor.symbols else []
        bounds += [fact.right for fact in majorants(inner, factor) if point not in fact.right.symbols]
        sizes += bounds[:1] * power
    return product(sizes)


def _by_comparison(context: Context, extent: Extent, f: Term, prove: Search) -> Fact | None:
    inner, point = extent.open(context)
    body = call(f, point())
    others = [call(g, point()) for g in _comparable(context, extent, f)]
    bounds = [bound.right for bound in majorants(inner, body)]
    for other in others:
        size = _size_of_rest(
            inner, polynomial(body / other).term if len(polynomial(body)) == 1 else body, point
        )
        bounds += [other, size * other, extent.over(point, other) * other]
    for bound in dict.fromkeys([*bounds, *([total(others)] if others[1:] else [])]):
        claim, g = le(make("abs", body), bound), function_of([point], bound)
        if g is not f and inner.is_plausible(claim) and evident(context, extent.exists(g)):
            pointwise = prove(inner, claim)
            given = pointwise and inner.closed(pointwise, context)
            name, values = f"{extent.op}_dominated", {"f": f, "g": g, **extent.values}
            if given and (found := context.library.apply(name, partial(prove, context), given, **values)):
                return found
    return None


def bounds_on(total_of: Term, claims: Iterable[Term], variables: Iterable[Symbol] = ()) -> Iterator[Term]:
    """The bounds that comparisons put on a series or on its partial sums, less what holds the variables."""
    f = total_of.args[-1]
    for claim in filter(is_comparison, claims):
        poly = polynomial(difference(claim), False)
        for atom in (atom for atom in poly.atoms if atom.op in ("series", "sum") and atom.args[-1] is f):
            weight, rest = split_off(poly, atom)
            fixed = [
                rest.single(m, a).term for m, a in rest if not any(t.symbols & {*variables} for t, _ in m)
            ]
            yield polynomial(total(fixed) / -weight.term, weight.is_constant).term


def by_partial_sums(context: Context, f: Term, bounds: Iterable[Term], prove: Search) -> Fact | None:
    """That a series of terms that are not negative converges, and is at most one of the bounds."""
    for c in dict.fromkeys(bounds):
        if found := context.library.apply("series_bounded", partial(prove, context), f=f, c=c):
            return found
    return None


def _by_stated_bounds(context: Context, extent: Extent, f: Term, prove: Search) -> Fact | None:
    if extent.op != "series":
        return None
    whole = make("series", f)
    bounds = [*bounds_on(whole, (fact.claim for fact in context.ground))]
    for shape in (shape_of(rule.claim) for rule in context.quantified):
        bounds += bounds_on(whole, [shape.body], shape.variables)
    found = by_partial_sums(context, f, bounds, prove)
    return found and by_z3(extent.exists(f), [found])


def converges(context: Context, claim: Term, prove: Search) -> Fact | None:
    """Of a series, or of an integral up to infinity."""
    f, *ends = claim.args
    extent = Extent("improper" if ends else "series", tuple(ends))
    if f.args[0] is ZERO:
        return by_lemma(context, f"{extent.op}_zero_exists", **extent.values)
    if not context.is_plausible(claim):
        return None
    for fact in stated(context, claim) if ends else ():
        if fact.left is f and (
            found := by_lemma(context, "improper_later", fact, f=f, a=fact.right, b=ends[0])
        ):
            return found
    informed = context.knowing(*filter(None, () if ends else _from_tails(context, f)))
    if claim in informed.known:
        return informed.known[claim]
    multiples = (partial(_multiple_of, g=g) for g in _comparable(informed, extent, f))
    ways: list[Callable[..., Fact | None]] = [
        *multiples,
        _by_growth,
        _by_stated_bounds,
        _by_tail,
        _by_parts,
        _by_comparison,
    ]
    for way in ways:
        try:
            if found := way(informed, extent, f, prove=prove):
                return found
        except Stuck:
            continue
    return None
