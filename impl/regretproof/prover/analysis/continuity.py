"""Shows that a function is continuous, has a given derivative, or is monotone."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from regretproof.logic import kernel
from regretproof.logic.building import BUILDER
from regretproof.logic.calculus import derivative
from regretproof.logic.notation import plain
from regretproof.logic.substitution import call, function_of, substitute
from regretproof.logic.terms import ONE, REAL, ZERO, Sort, Symbol, Term, conjunction, eq, implies, le, make
from regretproof.prover.algebra.polynomials import Stuck
from regretproof.prover.context import Context, Search
from regretproof.prover.facts import Fact, by_z3, detached, established, flipped, specialised
from regretproof.prover.normal.core import equal, normal
from regretproof.prover.normal.extents import turning_points
from regretproof.prover.saturation.loop import by_saturation
from regretproof.prover.signs.known_facts import enter, hypotheses_about
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.side_conditions import by_lemma
from regretproof.prover.witnesses import as_written

_X = Symbol("#slope", REAL)


def stated(context: Context, claim: Term) -> Iterator[Fact]:
    """The known facts with the claim's predicate."""
    return (
        fact for fact in (*context.ground, *hypotheses_about(context, claim)) if fact.claim.op == claim.op
    )


def _from_hypotheses(context: Context, claim: Term, prove: Search) -> Iterator[Fact | None]:
    """Of a function that is not elementary."""
    (f, K), apply, premise = claim.args, context.library.apply, partial(prove, context)
    if f.inputs == (REAL,):
        for fact in stated(context, claim):
            if fact.left is f:
                yield apply("continuous_weaken_real", premise, fact, f=f, h=f, K=fact.right, S=K)
        body = call(f, _X())
        moving = [place for place, arg in enumerate(body.args) if _X in arg.symbols]
        if body.op == "apply" and len(moving) == 1 and (inner := body.args[moving[0]]).sort is REAL:
            outer = body.data(*body.args[: moving[0]], _X(), *body.args[moving[0] + 1 :])
            values = {"f": function_of([_X], outer), "g": function_of([_X], inner), "K": K}
            for fact in stated(context, claim) if inner is not _X() else ():
                if fact.left is values["f"]:
                    yield apply("continuous_of_call", premise, fact, S=fact.right, **values)
        with suppress(Stuck):
            yield from _by_normal_form(context, claim, prove)


def line_through(point: Term, t: Symbol) -> tuple[Term, Term]:
    """x and d, such that the vector may be x + t * d."""
    start, end = (substitute(point, {t: value}) for value in (ZERO, ONE))
    return start, end - start


def moduli(context: Context, function: Term) -> list[Term]:
    """Each L for which the function is said to be smooth."""
    return [fact.right for fact in stated(context, make("smooth", function, ZERO)) if fact.left is function]


def _by_normal_form(context: Context, claim: Term, prove: Search) -> Iterator[Fact | None]:
    """An inner product is split, and one with the gradient of a smooth function is followed along a line."""
    (f, K), t = claim.args, context.fresh(REAL)
    inner, body = enter(context.fixing(t), call(K, t())), call(f, t())
    if body.op != "inner":
        return
    apply = partial(context.library.apply, "continuous_congr", partial(prove, context), g=f, K=K)
    for grad, v in (body.args, body.args[::-1]):
        if grad.op == "grad" and t not in v.symbols | grad.args[0].symbols:
            x, d = line_through(grad.args[1], t)
            for L in moduli(context, grad.args[0]):
                along = by_lemma(context, "continuous_slope_along", f=grad.args[0], L=L, x=x, d=d, v=v, K=K)
                agrees = along and equal(inner, call(along.left, t()), body)
                yield along and agrees and apply(along, inner.closed(agrees, context), f=along.left)
    if (equation := normal(inner, body)).right is not body:
        yield apply(inner.closed(flipped(equation), context), f=function_of([t], equation.right))


def continuous(context: Context, claim: Term, prove: Search) -> Fact | None:
    rule = established(kernel.elementary(*claim.args))
    if claim in rule.left.args:
        return next(
            (fact for fact in _from_hypotheses(context, claim, prove) if fact and fact.claim is claim), None
        )
    premises = prove(context, rule.left)
    return premises and detached(rule, premises)


def slope_of(function: Term, x: Term) -> Term | None:
    slope = (
        derivative(call(function, _X()), _X, [], through_calls=True) if function.inputs == (REAL,) else None
    )
    return slope and call(function_of([_X], slope), x)


def gradient(context: Context, function: Term, x: Term, prove: Search) -> Fact | None:
    """`is_gradient(function, x, its derivative)`."""
    if slope_of(function, x) is None:
        return None
    rule = specialised(established(kernel.differentiate(function)), x)
    if make("differentiable_at", function, x) in rule.left.args:
        has_one = by_nearby_facts(context, rule.left)
        return has_one and detached(rule, has_one)
    conditions = prove(context, rule.left)
    return conditions and detached(rule, conditions)


def is_gradient(context: Context, claim: Term, prove: Search) -> Fact | None:
    function, x, slope = claim.args
    found = gradient(context, function, x, prove)
    if found is None:
        return None
    agrees = equal(context, found.claim.args[2], slope) or prove(context, eq(found.claim.args[2], slope))
    return agrees and by_z3(claim, [found, agrees])


def differentiable_at(context: Context, claim: Term, prove: Search) -> Fact | None:
    function, x = claim.args
    found = gradient(context, function, x, prove)
    values = {"f": function, "x": x, "g": found.claim.args[2]} if found else {}
    return found and context.library.apply("differentiable_of_gradient_real", lambda _: None, found, **values)


def monotone_claim(function: Term, low: Term, high: Term | None, *, falls: bool) -> Term:
    def in_order(x: Term, y: Term) -> Term:
        values = call(function, x), call(function, y)
        guard = conjunction(le(low, x), le(x, y), *([le(y, high)] if high else []))
        return implies(guard, le(*values[:: -1 if falls else 1]))

    return plain(BUILDER.every(REAL, REAL, in_order))


def _by_slope(inner: Context, function: Term, x: Term, y: Term, prove: Search, *, falls: bool) -> Fact | None:
    slope = derivative(call(function, _X()), _X, [])
    if slope is None:
        return None
    rule, premise = established(kernel.mean_value(function, x, y)), partial(prove, inner)
    order, smooth = rule.left.args
    exists, apply = premise(smooth), partial(inner.library.apply, f=function, a=x, b=y)
    mean = exists and by_z3(implies(order, rule.right), [rule, exists])
    moved = mean and apply("falls" if falls else "rises", premise, mean, g=function_of([_X], slope))
    level = moved and apply("same_argument", premise)
    return moved and level and by_z3(moved.right, [moved, level, inner.known[le(x, y)]])


def monotone(
    context: Context, function: Term, low: Term, high: Term | None, prove: Search, *, falls: bool
) -> Fact | None:
    """By a hypothesis, by the sign of its derivative, or else as any claim is proved."""
    claim = monotone_claim(function, low, high, falls=falls)
    if not context.is_plausible(claim):
        return None
    x = context.fresh(REAL)
    y = context.fixing(x).fresh(REAL)
    guard, order = call(call(claim.args[0], x()).args[0], y()).args
    inner = enter(context.fixing(x).fixing(y), guard)
    found = (
        as_written(order, inner.quantified, inner.known, partial(by_nearby_facts, inner))
        or _by_slope(inner, function, x(), y(), prove, falls=falls)
        or by_saturation(inner, order)
        or prove(inner, order)
    )
    return found and inner.closed(found, context)


def radii(claim: Term) -> list[Term]:
    """For `any(0 < d and all(P(y) for y in real if abs(y - x) < d) ...)`, as a gradient's function needs:
    1, and half the distance from x to where a linear condition in P changes."""
    y = Symbol("#near", REAL)
    body = call(claim.args[0].args[0], _X()).args if claim.args[0].args[0].inputs == (REAL,) else ()
    match [(part.op, *part.args) for part in (body[0].args if body else ())]:
        case [("lt", low, _), ("forall", Term(inputs=(Sort.REAL,)) as holds)] if low is ZERO:
            near = call(holds, y())
            centres = turning_points(near.args[0], y)[:1] if near.op == "implies" else []
            gaps = (make("abs", x - edge) / 2 for x in centres for edge in turning_points(near.args[1], y))
            return [ONE, *gaps]
    return []
