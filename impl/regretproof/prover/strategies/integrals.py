"""Integrals on the reals: by an antiderivative, and by comparing what is under them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from regretproof.logic.calculus import continuity
from regretproof.logic.substitution import call, function_of, replace, transform
from regretproof.logic.terms import (
    ONE,
    REAL,
    ZERO,
    SortError,
    Symbol,
    Term,
    conjunction,
    le,
    lt,
    make,
    number,
    subterms,
)
from regretproof.prover.algebra.polynomials import Poly, Stuck, factors_of, polynomial, split_off, total
from regretproof.prover.analysis.continuity import is_gradient, slope_of
from regretproof.prover.analysis.passing import Passage, change
from regretproof.prover.context import Context, Search
from regretproof.prover.facts import Fact, by_z3, chain
from regretproof.prover.formulas import denial, difference, is_comparison
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import equal, normal
from regretproof.prover.normal.extents import Extent
from regretproof.prover.operator_kinds import BRANCHING
from regretproof.prover.saturation.loop import by_saturation
from regretproof.prover.signs.known_facts import enter
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.side_conditions import by_lemma, evident
from regretproof.prover.strategies import cases
from regretproof.prover.strategies.suggested import zeros

_X = Symbol("#integrand", REAL)


def _strictly_inside(context: Context, extent: Extent) -> tuple[Context, Symbol]:
    x, ends = context.fresh(REAL), extent.ends
    bounds = (lt(make("min", *ends), x()), lt(x(), make("max", *ends))) if ends[1:] else (lt(ends[0], x()),)
    return enter(context.fixing(x), conjunction(*bounds)), x


def _corners(body: Term, x: Symbol) -> list[Term]:
    """The conditions on which the body branches, outermost first."""
    branching = (
        node for node in subterms(body) if node.op in BRANCHING and x in node.symbols and not node.loose
    )
    return [node.args[0] if node.op == "ite" else le(*(ZERO, *node.args)[-2:]) for node in branching]


def _on_one_branch(inner: Context, body: Term, x: Symbol, prove: Search) -> Context:
    """The context that knows the way of each branching that goes one way throughout."""
    for condition in _corners(body, x):
        for case in (condition, denial(condition)):
            if inner.is_plausible(case) and (holds := prove(inner, case)):
                inner = inner.knowing(holds)
                break
    return inner


def _antiderivative(inner: Context, body: Term, x: Symbol) -> Term | None:
    """SymPy's, with each logarithm turned so that it has a value."""
    if continuity(body, x)[1] or _corners(body, x):
        return None
    from regretproof.symbolic.suggestions import antiderivative

    def turned(node: Term, _: int) -> Term | None:
        is_negative = node.op == "ln" and x in node.symbols and by_nearby_facts(inner, lt(node.args[0], ZERO))
        return make("ln", -node.args[0]) if is_negative else None

    def as_power(node: Term, _: int) -> Term | None:
        """The normal form writes a power as an exp, in which SymPy does not see it."""
        logs = (
            [atom for atom in polynomial(node.args[0]).atoms if atom.op == "ln"] if node.op == "exp" else []
        )
        for log in (each for each in logs if x in each.symbols):
            exponent, rest = split_off(polynomial(node.args[0]), log)
            return log.args[0] ** exponent.term * make("exp", rest.term)
        return None

    found = antiderivative(transform(body, as_power), x, bool(evident(inner, lt(ZERO, x()))))
    return found and function_of([x], transform(found, turned))


def _from_the_library(context: Context, whole: Term) -> Fact | None:
    """Euler's integrals have no elementary antiderivative."""
    x, name = _X(), "beta_integral" if whole.op == "riemann" else "gamma_integral"
    exponents, rate = {x: ZERO, ONE - x: ZERO}, ZERO
    for factor, power in factors_of(call(whole.args[-1], x)):
        base, exponent = (
            (factor.args[0], factor.args[1] * power) if factor.op == "pow" else (factor, number(power))
        )
        if factor.op == "exp":
            rate = split_off(polynomial(factor.args[0]), x)[0].term
        for known in (each for each in exponents if not polynomial(each - base, False)):
            exponents[known] = polynomial(exponents[known] + exponent, False).term
    m, n = exponents.values()
    if not (m + n).symbols or _X in (m + n + rate).symbols:
        return None
    found = by_lemma(context, name, **({"m": m, "n": n} if whole.op == "riemann" else {"n": m, "c": rate}))
    agrees = found and equal(context, whole, found.left)
    return found and agrees and chain(agrees, found)


def evaluated(context: Context, whole: Term, prove: Search) -> Fact | None:
    """An equation that gives the integral a closed form, or cuts it where its body has a corner."""
    extent, f = Extent.of(whole), whole.args[-1]
    inner, x = _strictly_inside(context, extent)
    if found := _from_the_library(context, whole):
        return found
    body = call(f, x())
    inner = _on_one_branch(inner, body, x, prove)
    body = normal(inner, body).right if _corners(body, x) else body
    if F := _antiderivative(inner, body, x):
        slope = is_gradient(inner, make("is_gradient", F, x(), call(f, x())), prove)
        return slope and change(context, extent, f, F, prove, inner.closed(slope, context))
    gaps = (difference(each) for each in _corners(body, x) if is_comparison(each))
    for corner in Limit.EDGE_CASES.first(root for gap in gaps for root in zeros(gap, x())):
        corner = normal(context, corner).right
        order = [le(extent.ends[0], corner), *(le(corner, b) for b in extent.ends[1:])]
        if corner not in extent.ends and (inside := by_saturation(context, conjunction(*order))):
            informed = context.knowing(inside)
            cut = context.library.apply(
                f"{whole.op}_split", partial(prove, informed), **extent.values, c=corner, f=f
            )
            parts = [evaluated(informed, part, prove) for part in cut.right.args] if cut else []
            if cut and parts and all(parts):
                facts = list(filter(None, parts))
                return by_z3(conjunction(cut.claim, *(part.claim for part in facts)), [cut, *facts])
    return None


def _potentials(weighted: list[tuple[Term, Term]], rest: Term, extent: Extent, x: Symbol) -> Iterator[Term]:
    """Functions whose change between the ends may be what the goal has beside its integrals."""
    a, b = extent.ends[0], extent.ends[1] if extent.ends[1:] else None
    yield ZERO
    for end, is_upper in ((b, True), (a, False)):
        poly = polynomial(end or ZERO, False)
        for atom in poly.atoms:
            slope, offset = split_off(poly, atom)
            if slope and slope.is_constant and atom in subterms(rest):
                with suppress(SortError):  # an integer may be an index too
                    moved = replace(rest, {atom: polynomial((x() - offset.term) / slope.term, False).term})
                    yield moved if is_upper else -moved
    if b is not None and rest is not ZERO:
        yield polynomial(rest / (b - a)).term * x()
        yield from (-total([c * call(f, end) for c, f in weighted]) * x() for end in (a, b))


def _below(
    context: Context, extent: Extent, weighted: list[tuple[Term, Term]], F: Term, prove: Search
) -> Fact | None:
    """That the integrals' weighted sum, plus the change of F, is not negative."""
    inner, x = extent.open(context)
    slope = slope_of(F, x())
    if slope is None:
        return None
    body = total([*(c * call(f, x()) for c, f in weighted), slope])
    pointwise = prove(inner, le(ZERO, body)) if inner.is_plausible(le(ZERO, body)) else None
    g, whole = function_of([x], slope), function_of([x], body)
    given = pointwise and inner.closed(pointwise, context)
    signed = given and context.library.apply(
        "riemann_nonneg", partial(prove, context), given, **extent.values, f=whole
    )
    moved = signed and change(context, extent, g, F, prove)
    if signed is None or moved is None:
        return None
    integrals = total([c * make("riemann", *extent.ends, f) for c, f in weighted])
    split = normal(context, integrals + moved.left - signed.right)
    return by_z3(le(ZERO, integrals + moved.right), [signed, moved, split]) if split.right is ZERO else None


def _weighted(poly: Poly, extent: Extent) -> tuple[list[tuple[Term, Term]], Poly]:
    """The integrals over the extent, each after its coefficient, and the rest."""
    weighted = []
    for atom in (atom for atom in poly.atoms if atom.args and Extent.of(atom) == extent):
        weight, poly = split_off(poly, atom)
        weighted += [(weight.term, atom.args[-1])] if weight else []
    return weighted, poly


def _bound(
    context: Context, extent: Extent, weighted: list[tuple[Term, Term]], F: Term, prove: Search
) -> Fact | None:
    if extent.op == "riemann":
        return _below(context, extent, weighted, F, prove)
    far = Passage(context, [make("improper", *extent.ends, f) for _, f in weighted], prove)
    inner = far.inner.knowing(by_z3(le(extent.ends[0], far.x), [far.inner.known[le(far.start, far.x)]]))
    return far.at_least_zero(_below(inner, Extent("riemann", (*extent.ends, far.x)), weighted, F, prove))


def _attempt(goal: Goal, extent: Extent, weighted: list[tuple[Term, Term]], F: Term) -> Fact | None:
    bound = _bound(goal.context, extent, weighted, F, goal.prove)
    if bound is None or (found := goal.using(bound)):
        return bound and found
    return goal.using(bound, goal.prove(goal.context, le(bound.right, goal.poly.term)))


def inside(goal: Goal) -> Fact | None:
    """Goes inside all integrals over one interval, and takes the rest of the goal along as a derivative."""
    context = goal.context
    if goal.claim.op == "eq":
        left, right = goal.claim.args
        below = inside(Goal.of(context, le(left, right), goal.reach, goal.prove))
        above = below and inside(Goal.of(context, le(right, left), goal.reach, goal.prove))
        return below and above and by_z3(goal.claim, [below, above])
    extents = dict.fromkeys(Extent.of(atom) for atom in goal.poly.atoms if atom.op in ("riemann", "improper"))
    for extent in Limit.DOMAINS.first(extents):
        if extent.op == "riemann" and not evident(context, le(*extent.ends)):
            is_open = cases.is_undecided(context, le(*extent.ends))
            return cases.on(context, goal.claim, le(*extent.ends), goal.prove) if is_open else None
        (weighted, rest), x = _weighted(goal.poly, extent), extent.open(context)[1]
        for potential in dict.fromkeys(_potentials(weighted, rest.term, extent, x)):
            try:
                if found := _attempt(goal, extent, weighted, function_of([x], potential)):
                    return found
            except Stuck:
                continue
    return None
