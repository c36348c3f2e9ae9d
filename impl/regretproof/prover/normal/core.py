"""Normalises arguments, multiplies out, and applies the rewriting steps."""

from regretproof.language.tags import Tag
from regretproof.logic.algebra import denominator, is_arithmetic, skeleton
from regretproof.logic.smtlib import Theory
from regretproof.logic.terms import BOOL, INT, REAL, ZERO, Term, eq, nonzero
from regretproof.prover.algebra.constraints import normal_indices
from regretproof.prover.algebra.polynomials import (
    Poly,
    Stuck,
    cancelled,
    factorised,
    inverse,
    is_group,
    monomial_term,
    numeral,
    over_one_denominator,
    polynomial,
    times,
)
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact, by_schema, by_z3, chain, flipped, rewritten, same
from regretproof.prover.formulas import is_comparison, is_known_to_solver
from regretproof.prover.normal import (
    binders,
    combinations,
    conditionals,
    counting,
    elementary,
    equations,
    extremes,
    integrals,
    matrices,
    means,
    vectors,
)
from regretproof.prover.normal.entries import ENTRIES, by_definition, read_off
from regretproof.prover.normal.steps import by_rewrite_rule
from regretproof.prover.operator_kinds import OF_REALS
from regretproof.prover.signs.arithmetic import ANY, NOT_ZERO, NULL, Sign, sign_claim
from regretproof.prover.signs.conditioning import at_agreeing_outcome
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.of_terms import identity, note_sign, sign

_STEPS = {
    **elementary.STEPS,
    **conditionals.STEPS,
    **binders.STEPS,
    **extremes.STEPS,
    **combinations.STEPS,
    **vectors.STEPS,
    **integrals.STEPS,
    **counting.STEPS,
    "grad": lambda context, term, _: context.session.gradient(context, term),
    **matrices.STEPS,
    **means.STEPS,
}
_OPAQUE = ("witness", "forall", "bounded")


def normal(context: Context, term: Term) -> Fact:
    """`term == its normal form`. Raises `Stuck` where a denominator may be zero."""
    found = _normal(context, term)
    if isinstance(found, Stuck):
        raise Stuck
    return found or same(term)


def normal_poly(context: Context, term: Term) -> tuple[Poly, Fact]:
    equation = normal(context, term)
    return polynomial(equation.right), equation


@remembered()
def _normal(context: Context, term: Term) -> Fact | Stuck | None:
    if term.op == "number" or term.op in _OPAQUE:
        return None
    home = context.home(term)
    # What depends on a range being empty, or on a denominator, may be clearer in the inner context.
    if home is not context and not isinstance(outer := _normal(home, term), Stuck):
        nodes = skeleton(outer.right if outer else term)
        if not any(node.op in ("ln", "sqrt", "pow") for node in nodes):
            return outer
    try:
        if is_arithmetic(term):
            return _arithmetic(context, term)
        if combinations.is_combination(term):
            return combinations.collected(context, term, _as_argument)
        found = without_equations(context, term)
        if found.right is not term and (
            is_arithmetic(found.right) or combinations.is_combination(found.right)
        ):
            return found
        unfolded = equations.unfolding(context, found.right, without_equations) if context.rewrites else None
        return chain(found, unfolded, normal(context, unfolded.right)) if unfolded else found
    except Stuck as stuck:
        return stuck


def without_equations(context: Context, term: Term) -> Fact:
    """The normal form of an operation, short of replacing the whole by what a hypothesis equates it with."""
    if found := means.at_earlier_outcome(context, term):
        return chain(found, normal(context, found.right))
    if term.op in context.unfolded and (found := by_definition(context, term)):
        return chain(found, normal(context, found.right))
    if found := by_rewrite_rule(context, term, normal):
        return found
    if found := read_off(context, term) if term.op in ENTRIES else conditionals.lifted(term):
        return chain(found, normal(context, found.right))
    arguments = [arg for arg in term.args if not arg.inputs]
    if term.op == "ite" or (term.sort is BOOL and term.op not in ("apply", "possible")):
        arguments = []
    steps = []
    for argument in arguments:
        step = normal(context, argument)
        if argument.sort is INT and step.right.sort is REAL and term.op not in OF_REALS:
            step = normal_indices(argument)
        elif term.op in ("ln", "sqrt", "pow", "abs") and argument is term.args[0]:
            _carry_sign(context, step)
        elif term.op in ("apply", "exp") and step.right.sort is REAL:
            step = chain(step, _in_lowest_terms(context, step.right))
        steps.append(step)
    inside = rewritten(term, steps)
    if inside.right is not term:
        return chain(inside, normal(context, inside.right))
    rule = _STEPS.get(term.op)
    outside = rule(context, term, normal) if rule else None
    return chain(outside, normal(context, outside.right)) if outside else inside


def _as_argument(context: Context, term: Term) -> Fact:
    found = normal(context, term)
    return chain(found, _in_lowest_terms(context, found.right)) if found.right.sort is REAL else found


def _in_lowest_terms(context: Context, term: Term) -> Fact:
    """A fraction can be spread over its denominators in several ways, but an argument needs one form."""
    poly = polynomial(term)
    reduced = cancelled(poly, partly=True).term if any(map(is_group, poly.atoms)) else term
    return identity(context, term, reduced) if normal(context, reduced).right is reduced else same(term)


def _carry_sign(context: Context, equation: Fact) -> None:
    """A hypothesis may give the sign of only one side, such as the term as it was written."""
    found = sign(context, equation.left)
    if found.signs is not ANY and equation.right is not equation.left and equation.right.op != "number":
        carried = by_z3(sign_claim(found.signs, equation.right), [found.fact, equation])
        note_sign(context, equation.right, Sign(found.signs, carried))


def _divisor(context: Context, divisor: Term) -> Fact:
    """The divisor's normal form, whose factors are then known not to be zero."""
    home = context.home(divisor)
    if home is not context and not sign(home, divisor).signs & NULL:
        _divisor(home, divisor)
    equation = normal(context, divisor)
    _carry_sign(context, flipped(equation))
    if sign(context, divisor).signs & NULL:
        fact = by_nearby_facts(context, nonzero(divisor))
        if fact is None:
            raise Stuck
        note_sign(context, divisor, Sign(NOT_ZERO, fact))
    _carry_sign(context, equation)
    whole = sign(context, equation.right)
    content, factors = factorised(equation.right)
    if not content:
        raise Stuck
    unknown = [(factor, power) for factor, power in factors if not sign(context, factor).signs.is_strict]
    for factor, power in unknown:
        others = numeral(content) * monomial_term(times(factors, ((factor, -1),)))
        rest = sign(context, others) if len(unknown) == 1 and power == 1 else None
        if power > 0:
            split = identity(context, equation.right, factor * others)
            note_sign(context, factor, elementary.factor_sign(split, whole, rest))
    return equation


def _arithmetic(context: Context, term: Term) -> Fact:
    # A definition may be arithmetic, and multiplied out it would fit no rule.
    for node in filter(is_arithmetic, context.library.occurrences(Tag.REWRITE, term, only_compound=True)):
        if node in skeleton(term) and (step := by_rewrite_rule(context, node, normal)):
            ruled = rewritten(term, [step])
            if ruled.right is not term:
                return chain(ruled, normal(context, ruled.right))
    nodes = skeleton(term)
    steps = [normal(context, node) for node in nodes if not is_arithmetic(node)]
    steps += [_divisor(context, d) for node in nodes if (d := denominator(node)) and d.op != "number"]
    inside = rewritten(term, steps)
    poly = polynomial(inside.right)
    found = chain(inside, identity(context, inside.right, poly.term))
    reductions = []
    for monomial, _ in poly:
        if reduction := elementary.reduction(context, monomial, normal):
            part, equation = reduction
            whole, rest = monomial_term(monomial), monomial_term(times(monomial, inverse(part)))
            replaced = rewritten(equation.left * rest, [same(rest), equation])
            reductions.append(
                chain(identity(context, whole, replaced.left), replaced, normal(context, replaced.right))
            )
    if not reductions:
        return found
    reduced = rewritten(poly.term, reductions)
    return chain(found, reduced, normal(context, reduced.right))


@remembered()
def equal(context: Context, left: Term, right: Term) -> Fact | None:
    """`left == right`, if their difference has the normal form 0 once its denominators are cleared."""
    if left is right:
        return same(left)
    try:
        if not REAL.accepts(left.sort):
            sides = normal(context, left), normal(context, right)
            return by_z3(eq(left, right), sides) if sides[0].right is sides[1].right else None
        poly, found = normal_poly(context, left - right)
        if poly and any(power < 0 for monomial, _ in poly for _, power in monomial):
            top, outer = over_one_denominator(poly)
            cleared, scale = normal(context, top.term), monomial_term(outer)
            if cleared.right is not ZERO:
                return None
            split = identity(context, poly.term, top.term * scale)
            terms = poly.term, top.term, scale
            vanishes = by_schema(
                lambda p, t, s: (eq(p, t * s), eq(t, ZERO), eq(p, ZERO)),
                terms,
                (split, cleared),
                Theory.POLYNOMIAL,
            )
            found = chain(found, vanishes)
    except Stuck:
        return None
    if found.right is not ZERO:
        return None
    return by_schema(lambda a, b: (eq(a - b, ZERO), eq(a, b)), (left, right), (found,))


def normal_formula(context: Context, formula: Term) -> Fact:
    """`formula == the same with the sides of its comparisons in normal form`."""
    steps = []

    def walk(part: Term) -> None:
        if is_comparison(part) and (found := at_agreeing_outcome(context, part)):
            steps.append(chain(found, normal_formula(context, found.right)))
        elif is_known_to_solver(part):
            for arg in part.args:
                walk(arg)
        else:
            try:
                steps.append(normal(context, part))
            except Stuck:
                return

    walk(formula)
    return rewritten(formula, steps)
