"""Shows that a function on W can be integrated, from the way in which it is built."""

from functools import partial

from regretproof.language.tags import Tag
from regretproof.logic.algebra import literal_exponent, skeleton
from regretproof.logic.smtlib import Theory
from regretproof.logic.substitution import call, function_of
from regretproof.logic.terms import (
    INT,
    MAT,
    ONE,
    PARAMETER,
    VEC,
    ZERO,
    Symbol,
    Term,
    eq,
    ite,
    le,
    make,
    negation,
)
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.constraints import normal_indices, ring_identity
from regretproof.prover.algebra.polynomials import factors_of, polynomial, total
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, by_z3, flipped
from regretproof.prover.formulas import in_indicators, indicator, is_comparison, is_connective
from regretproof.prover.matching import matches
from regretproof.prover.signs.bounded_functions import at_random_index, by_operator, of_function
from regretproof.prover.signs.congruence import stated_equations
from regretproof.prover.signs.known_facts import hypotheses_about


def _simpler(body: Term) -> Term | None:
    """An equal term that is one step nearer to sums and products of bounded functions."""
    exponent = literal_exponent(body)
    match body.op, body.args:
        case "add" | "mul", (first, *others) if len(others) != 1:
            return make(body.op, first, make(body.op, *others)) if others else first
        case "pow", (base, _) if exponent is not None and exponent > 0:
            return make("mul", *[base] * exponent)
        case "abs", (x,):
            return ite(le(ZERO, x), x, -x)
        case "min" | "max", (a, b):
            return ite(le(a, b), *((a, b) if body.op == "min" else (b, a)))
        case "ite", (condition, then, otherwise) if (then, otherwise) != (ONE, ZERO):
            return indicator(condition) * then + (ONE - indicator(condition)) * otherwise
        case "ite", (condition, _, _):
            match condition.op, condition.args:
                case op, (_, *_) as parts if is_connective(condition):
                    return in_indicators(op, *parts)
                case "forall", (predicate,) if predicate.args[0].op == "not":
                    return ONE - indicator(negation(condition))
                case "lt", (a, b):
                    return ONE - indicator(le(b, a))
                case "eq", (a, b) if is_comparison(condition):
                    return indicator(le(a, b)) * indicator(le(b, a))
    return None


def _floors(context: Context, w: Symbol, body: Term) -> list[Term]:
    """Some operations keep a function bounded only if it stays above a positive number such as these."""
    arguments = body.args[::-1]
    facts = (
        fact.claim for atom in atoms_in(*arguments) for fact in hypotheses_about(context.fixing(w), atom)
    )
    stated = [claim.args[0] for claim in facts if claim.op in ("le", "lt")]
    found = (*stated, *skeleton(*arguments), ONE)
    return list(dict.fromkeys(c for c in found if w not in c.symbols and c is not ZERO))


def _of_product(context: Context, w: Symbol, exponent: Term) -> Fact | None:
    """The normal form writes a product as the exp of a sum of logs, which need not be bounded."""
    inner, apply = context.fixing(w), context.library.apply
    evident, u = partial(context.session.evident, context), function_of([w], exponent)
    if exponent.op == "add":
        first, *others = exponent.args
        split = inner.closed(ring_identity(exponent, first + total(others)), context)
        f, g = function_of([w], first), function_of([w], total(others))
        return apply("bounded_exp_add", evident, split, f=f, g=g, u=u)
    logs = [factor for factor, power in factors_of(exponent) if factor.op == "ln" and power == 1]
    count = polynomial(exponent / logs[-1]).term if logs and exponent.op == "mul" else exponent
    if count.sort is INT and w not in count.symbols:
        split = inner.closed(ring_identity(exponent, count * logs[-1]), context)
        return apply("bounded_exp_mul_ln", evident, split, n=count, f=function_of([w], logs[-1].args[0]), u=u)
    return None


def _as_count(context: Context, body: Term) -> Fact | None:
    """The indicator of an `any` or an `all` over a range, equated with that of a bound on a count."""
    for name in ("indicator_any", "indicator_all"):
        if lemma := context.library.named.get(name):
            for values in matches(lemma.conclusion.args[0], body, lemma.unknowns):
                return lemma.at(values, partial(context.session.evident, context))
    return None


def _by_equation(context: Context, claim: Term, w: Symbol) -> Fact | None:
    """Through the value that a hypothesis or a `rec` gives the variable."""
    inner, body = context.fixing(w), call(claim.args[0], w())
    name = {VEC: "random_congr", MAT: "random_congr_mat"}.get(body.sort, "bounded_congr")
    with context.session.pending((_by_equation, body.data)) as is_allowed:
        for equation in stated_equations(inner, body) if is_allowed and body.op == "apply" else ():
            values = {"f": function_of([w], equation.right), "g": claim.args[0]}
            pointwise, evident = (
                inner.closed(flipped(equation), context),
                partial(context.session.evident, context),
            )
            if found := context.library.apply(name, evident, pointwise, **values):
                return found
    return None


def prove(context: Context, claim: Term) -> Fact | None:
    for fact in hypotheses_about(context, claim):
        if fact.claim.op == claim.op and normal_indices(fact.claim).right is normal_indices(claim).right:
            return by_z3(claim, [fact])
    w, evident = context.fresh(PARAMETER), partial(context.session.evident, context)
    body = call(claim.args[0], w())
    if found := at_random_index(context, claim, w) or of_function(context, claim, w):
        return found
    if claim.op == "bounded_entries":
        return by_operator(context, claim, w) or _by_equation(context, claim, w)
    for rule, values in context.library.matching(Tag.INTRO, claim):
        with context.session.running(rule.lemma) as is_allowed:
            if is_allowed and (
                found := rule.instance(values, evident, (), lambda: _floors(context, w, body))
            ):
                return found
    if found := by_operator(context, claim, w) if w in body.symbols else None:
        return found
    if body.op == "apply":
        return _by_equation(context, claim, w)
    if body.op == "exp":
        return _of_product(context, w, body.args[0])
    if counted := _as_count(context, body):
        equation = flipped(counted)
    elif simpler := _simpler(body):
        equation = by_z3(eq(simpler, body), (), Theory.POLYNOMIAL)
    else:
        return None
    pointwise, f = context.fixing(w).closed(equation, context), function_of([w], equation.left)
    return context.library.apply("bounded_congr", evident, pointwise, f=f, g=claim.args[0])
