"""Laws of series and of integrals on the reals. Each is split as far as its parts have values."""

from collections.abc import Iterator
from functools import partial

from flint import fmpq

from regretproof.logic.substitution import call, function_of, substitute
from regretproof.logic.terms import INT, ONE, ZERO, Symbol, Term, eq, le, lt, make
from regretproof.prover.algebra.polynomials import (
    Monomial,
    Poly,
    Stuck,
    factors_of,
    inverse,
    monomial_term,
    polynomial,
    split_off,
    total,
)
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, by_z3, chain, deferred, rewritten, same
from regretproof.prover.formulas import has_parts
from regretproof.prover.limits import Limit
from regretproof.prover.normal.binders import by_normal_form, separated
from regretproof.prover.normal.extents import EXISTENCE, Extent, turning_points
from regretproof.prover.normal.steps import Normalise, Step
from regretproof.prover.signs.arithmetic import POSITIVE, Sign
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.of_terms import identity, note_sign
from regretproof.prover.signs.side_conditions import by_lemma, evident, introduce


def _offsets_parted(inner: Context, body: Term, k: Symbol) -> Iterator[Fact | None]:
    """r**(k + m) is r**k * r**m, so that the second can leave a series."""
    for power in (atom for atom in polynomial(body).atoms if atom.op == "pow" and atom.args[1].sort is INT):
        base, exponent = power.args
        slope, offset = split_off(polynomial(exponent, False), k())
        if slope and offset.term.symbols and k not in (base + offset.term).symbols:
            own = (slope * polynomial(k())).term
            split = identity(inner, exponent, own + offset.term)
            yield by_lemma(inner, "pow_add", split, x=base, m=own, n=offset.term, k=exponent)


def _ratios_joined(inner: Context, body: Term, k: Symbol, normal: Normalise) -> Iterator[Fact | None]:
    """r**k * s**k is (r * s)**k. If the bases are positive, the normal form has joined their exps."""
    for monomial, value in polynomial(body):
        growth = tuple(pair for pair in monomial if pair[0].op in ("pow", "exp") and k in pair[0].symbols)
        if all(atom.op == "exp" for atom, _ in growth) or any(power < 0 for _, power in growth):
            continue
        whole = monomial_term(growth)
        r = normal(inner, substitute(whole, {k: ONE})).right
        if whole.op == "pow" and whole.args[1] is k():
            continue
        if joined := inner.library.apply(
            "power_by_steps", partial(_by_parts, inner, normal=normal), f=function_of([k], whole), r=r, n=k()
        ):
            term = Poly.single(monomial, value).term
            rest = Poly.single(monomial, value).scaled(1, inverse(growth)).term
            yield chain(identity(inner, term, rest * whole), rewritten(rest * whole, [same(rest), joined]))


def _by_parts(context: Context, claim: Term, normal: Normalise) -> Fact | None:
    if has_parts(claim):
        return introduce(context, claim, partial(_by_parts, normal=normal))
    return (
        _same(context, claim.args[0], claim.args[1], normal) if claim.op == "eq" else evident(context, claim)
    )


def normal_body(inner: Context, body: Term, point: Symbol, normal: Normalise) -> Fact:
    """The normal form, and for a series, with its powers in the form of the geometric series."""
    equation = normal(inner, body)
    for step in (_offsets_parted, partial(_ratios_joined, normal=normal)) if point.result is INT else ():
        if steps := list(filter(None, step(inner, equation.right, point))):
            changed = rewritten(equation.right, steps)
            equation = chain(equation, changed, normal(inner, changed.right))
    return equation


def linear_parts(context: Context, body: Term, point: Symbol) -> list[tuple[Term, Term]]:
    """Of a body in normal form: each monomial in the point, after the factor that can leave."""
    groups: dict[Monomial, list[tuple[Monomial, fmpq]]] = {}
    for monomial, value in polynomial(body):
        outside, inside = separated(context, monomial, point)
        groups.setdefault(inside, []).append((outside, value))
    return [(Poly(outside).term, monomial_term(inside)) for inside, outside in groups.items()]


def _ratio(context: Context, factors: dict[Term, int], k: Symbol) -> Term | None:
    """r, if the factors make r**k."""
    if len(factors) != 1 or set(factors.values()) != {1}:
        return None if factors else ONE
    (factor,) = factors
    if factor.op == "exp":
        ratio = make("exp", split_off(polynomial(factor.args[0]), k())[0].term)
        if below := by_lemma(context, "exp_below_one", x=ratio.args[0]):
            note_sign(context, ONE - ratio, Sign(POSITIVE, by_z3(lt(ZERO, ONE - ratio), [below])))
        return ratio
    return factor.args[0] if factor.op == "pow" else None


def _known_series(context: Context, f: Term, normal: Normalise) -> Fact | None:
    """The geometric and exponential series, and that of the inverse squares."""
    inner, k = Extent("series").open(context)
    body = call(f, k())
    factors = dict(factors_of(body))
    is_exponential = factors.pop(make("factorial", k()), 0) == -1
    if (r := _ratio(context, factors, k)) and k not in r.symbols:
        name, values = "series_exp" if is_exponential else "series_geometric", {"r": r}
        member = r ** k() / make("factorial", k()) if is_exponential else r ** k()
    elif list(factors.values()) == [-2] and (m := polynomial(next(iter(factors)) - k()).term).op == "number":
        if not (m.sort is INT and 0 < m.data <= Limit.WRITTEN_OUT.most):
            return None
        name, values, member = "series_inverse_squares", {"m": m}, ONE / (k() + m) ** 2
    else:
        return None
    signs = (evident(context, lt(ZERO, side)) for side in ((r, ONE - r) if r else ()))
    prove = partial(by_nearby_facts, context.knowing(*filter(None, signs)))
    pointwise = _same(inner, body, member, normal)
    return pointwise and context.library.apply(name, prove, inner.closed(pointwise, context), f=f, **values)


def _same(context: Context, left: Term, right: Term, normal: Normalise) -> Fact | None:
    equation = normal(context, left - right)
    return by_z3(eq(left, right), [equation]) if equation.right is ZERO else None


def _by_its_ends(context: Context, term: Term) -> Fact | None:
    """Puts the ends of an integral in order, and starts a series where its filter stops changing."""
    f = term.args[-1]
    if term.op == "riemann" and not evident(context, le(*term.args[:2])):
        a, b = term.args[:2]
        return by_lemma(context, "riemann_swap", a=a, b=b, f=f) if evident(context, le(b, a)) else None
    if term.op == "riemann" and term.args[0] is term.args[1]:
        return by_lemma(context, "riemann_empty", a=term.args[0], f=f)
    k = context.fresh(INT)
    starts = turning_points(call(f, k()), k) if term.op == "series" else ()
    later = (m for m in starts if m.sort is INT and m is not ZERO and evident(context, le(ZERO, m)))
    return next(filter(None, (by_lemma(context, "series_split", f=f, m=m) for m in later)), None)


def _split(context: Context, term: Term, normal: Normalise) -> Fact | None:
    extent, h = Extent.of(term), term.args[-1]
    inner, point = extent.open(context)
    body = call(h, point())
    if body is ZERO:
        return by_lemma(context, f"{term.op}_of_zero", **extent.values)
    if term.op == "riemann" and point not in body.symbols:
        return by_lemma(context, "riemann_const", **extent.values, c=body)
    equation = normal_body(inner, body, point, normal)
    parts = linear_parts(context, equation.right, point)
    if parts == [(ONE, body)]:
        return _known_series(context, h, normal) if term.op == "series" else None
    # A part can be taken off only if it has a value by itself, and so has the rest.
    options = [(c, f, total([d * g for d, g in parts if g is not f])) for c, f in parts[:1]]
    for c, first, rest in [*options, *([(ONE, equation.right, ZERO)] if equation.right is not body else [])]:
        whole = c * first + rest
        pointwise = deferred(eq(body, whole), partial(by_normal_form, inner, equation, whole, normal))
        f, g = (function_of([point], part) for part in (first, rest))
        given = inner.closed(pointwise, context)
        if found := by_lemma(context, f"{term.op}_linear", given, **extent.values, c=c, f=f, g=g, h=h):
            return found
    return None


def _step(context: Context, term: Term, normal: Normalise) -> Fact | None:
    if not evident(context, Extent.of(term).exists(term.args[-1])):
        return None
    try:
        found = _by_its_ends(context, term) or _split(context, term, normal)
        return found and chain(found, normal(context, found.right))
    except Stuck:
        return None


STEPS: dict[str, Step] = dict.fromkeys(EXISTENCE, _step)
