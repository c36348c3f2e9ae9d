"""Conditionals become indicators, `1 if c else 0`, of a standard form of their condition."""

from collections.abc import Callable

from regretproof.logic.algebra import skeleton
from regretproof.logic.smtlib import Theory
from regretproof.logic.terms import ARRAYS, INT, ONE, REAL, ZERO, Term, eq, implies, ite, le, make, negation
from regretproof.prover.algebra.polynomials import Poly, Stuck, expanded, factorised, polynomial, rank, times
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, assumed, by_schema, by_z3, discharged, rewritten, same
from regretproof.prover.formulas import difference, in_indicators, indicator, is_comparison, is_connective
from regretproof.prover.normal.entries import by_shared_lemma
from regretproof.prover.normal.steps import Normalise, Step
from regretproof.prover.signs.arithmetic import direction
from regretproof.prover.signs.known_facts import enter
from regretproof.prover.signs.of_terms import identity, sign
from regretproof.prover.signs.side_conditions import by_lemma, evident


def _standard_comparison(context: Context, condition: Term, normal: Normalise) -> Fact | None:
    try:
        equation = normal(context, difference(condition))
    except Stuck:
        return None
    poly, op, is_denied = polynomial(equation.right), condition.op, False
    if poly.is_constant:
        value = poly[()]
        return by_z3(
            eq(
                indicator(condition),
                ONE if (op != "lt" and not value) or (op != "eq" and value > 0) else ZERO,
            ),
            [equation],
        )
    leading = poly.ordered[-1][1]
    if leading < 0:
        poly, op, is_denied = poly.scaled(-1), {"le": "lt", "lt": "le", "eq": "eq"}[op], op != "eq"
    if poly.term.sort is not INT:
        poly = poly.scaled(1 / abs(leading))
    elif op == "lt":
        poly, op = poly - Poly.single(()), "le"
    standard = indicator(make(op, ZERO, poly.term))
    if standard.args[0] is condition:
        return None
    return by_z3(eq(indicator(condition), ONE - standard if is_denied else standard), [equation])


def _indicator(context: Context, condition: Term, normal: Normalise) -> Fact | None:
    op = condition.op
    if is_comparison(condition):
        return _standard_comparison(context, condition, normal)
    if is_connective(condition):

        def schema(*parts: Term) -> list[Term]:
            return [eq(indicator(make(op, *parts)), in_indicators(op, *parts))]

        return by_schema(schema, condition.args, (), Theory.POLYNOMIAL)
    inner = normal(context, condition)
    return None if inner.right is condition else rewritten(indicator(condition), [inner])


def _blend(condition: Term, then: Term, otherwise: Term) -> Term:
    return otherwise + indicator(condition) * (then - otherwise)


def _branch(context: Context, condition: Term, value: Term, normal: Normalise) -> Fact:
    """`condition -> value == normal form`. An equation is not assumed, since it would rewrite the branch."""
    inner = context.assuming(condition)
    if value.op != "number" and condition.op != "eq":
        inner = enter(context, condition)
        return inner.closed(normal(inner, value), context)
    try:
        return inner.closed(normal(context, value), context)
    except Stuck:
        return inner.closed(normal(inner, value), context)


def _blended_arrays(context: Context, term: Term, normal: Normalise) -> Fact | None:
    condition, then, otherwise = term.args
    try:
        normal(context, then + otherwise)
    except Stuck:
        return None
    return by_shared_lemma(context, term.sort, "ite_as_blend", c=condition, a=then, b=otherwise)


def _ite(context: Context, term: Term, normal: Normalise) -> Fact | None:
    condition, then, otherwise = term.args
    if known := evident(context, condition):
        return by_schema(lambda c, a, b: (c, eq(ite(c, a, b), a)), term.args, (known,))
    if known := evident(context, negation(condition)):
        return by_schema(lambda c, a, b: (negation(c), eq(ite(c, a, b), b)), term.args, (known,))
    if term.sort in ARRAYS:
        return _blended_arrays(context, term, normal)
    if not REAL.accepts(term.sort):
        return None
    if term is indicator(condition):
        return _indicator(context, condition, normal)
    branches = (
        _branch(context, condition, then, normal),
        _branch(context, negation(condition), otherwise, normal),
    )
    values = [branch.right.args[1] for branch in branches]
    try:
        for value in values:
            normal(context, value)
        join: Callable[[Term, Term, Term], Term] = _blend
    except Stuck:
        # A branch divides by something that only its condition keeps from zero.
        if values == [then, otherwise]:
            sides = [normal(context, side) for side in condition.args if is_comparison(condition)]
            found = rewritten(term, [*sides, same(then), same(otherwise)])
            return None if found.right is term else found
        join = ite

    def schema(c: Term, a: Term, b: Term, x: Term, y: Term) -> list[Term]:
        return [implies(c, eq(a, x)), implies(negation(c), eq(b, y)), eq(ite(c, a, b), join(c, x, y))]

    return by_schema(schema, [*term.args, *values], branches, Theory.POLYNOMIAL)


def lifted(term: Term) -> Fact | None:
    """A log or a root of a conditional is a conditional of logs or roots, whose laws then apply."""
    inner = (
        node for node in skeleton(*term.args) if node.op == "ite" and node is not indicator(node.args[0])
    )
    choice = next(inner, None) if term.op in ("ln", "sqrt") else None
    if choice is None:
        return None
    condition, *values = choice.args
    cases = [
        discharged(case, rewritten(term, [by_z3(eq(choice, value), [assumed(case)])]))
        for case, value in zip((condition, negation(condition)), values, strict=True)
    ]
    return by_z3(eq(term, ite(condition, *(case.right.args[1] for case in cases))), cases)


def _abs(context: Context, term: Term, _: Normalise) -> Fact | None:
    (argument,) = term.args
    found = sign(context, argument)
    if way := direction(found.signs):
        return by_z3(eq(term, argument if way > 0 else -argument), [found.fact])
    content, factors = factorised(argument)
    if content == 1 and len(factors) == 1 and factors[0][1] == 1:
        return None
    factor, side = factors[0][0], 1 if factors[0][1] > 0 else -1
    rest = expanded(content, times(factors, ((factor, -side),))).term
    equation = identity(context, argument, factor * rest if side > 0 else rest / factor)
    return by_lemma(context, "abs_mul" if side > 0 else "abs_div", equation, x=factor, y=rest, z=argument)


def _extreme(context: Context, term: Term, _: Normalise) -> Fact | None:
    for low, high in (term.args, reversed(term.args)):
        if order := evident(context, le(low, high)):
            return by_z3(eq(term, low if term.op == "min" else high), [order])
    first, second = term.args
    return by_z3(eq(term, make(term.op, second, first))) if rank(second) < rank(first) else None


STEPS: dict[str, Step] = {"ite": _ite, "abs": _abs, "min": _extreme, "max": _extreme}
