"""Strategies that start from a suggestion of SymPy. It is imported only once a question is worth asking."""

from collections.abc import Iterator
from functools import partial

from regretproof.logic.algebra import is_arithmetic
from regretproof.logic.calculus import derivative
from regretproof.logic.substitution import call, forall, replace, substitute
from regretproof.logic.terms import (
    INT,
    REAL,
    Symbol,
    Term,
    conjunction,
    eq,
    implies,
    le,
    lt,
    make,
    nonzero,
    subterms,
)
from regretproof.prover.algebra.polynomials import (
    Poly,
    factorised,
    monomial_of,
    monomial_term,
    polynomial,
    split_off,
    total,
)
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, by_example, generalised
from regretproof.prover.formulas import difference, is_comparison
from regretproof.prover.goals import Goal
from regretproof.prover.instances import instance, shape_of
from regretproof.prover.limits import Limit
from regretproof.prover.operator_kinds import RANGE_TOTALS
from regretproof.prover.signs.side_conditions import evident
from regretproof.prover.strategies import cases
from regretproof.prover.strategies.induction import over_all

_N, _X = Symbol("#closed", INT), Symbol("#unknown", REAL)


def is_hypergeometric(term: Term, n: Symbol) -> bool:
    """Whether n occurs only in arithmetic and in exponents."""
    if n not in term.symbols or term is n():
        return True
    is_growth = term.op == "exp" or (term.op in ("pow", "ipow") and n not in term.args[0].symbols)
    return (is_growth or is_arithmetic(term)) and all(is_hypergeometric(arg, n) for arg in term.args)


def zeros(term: Term, x: Term, asks_sympy: bool = True) -> list[Term]:
    """Values of an atom at which the term may be 0."""
    slope, rest = split_off(polynomial(term), x)
    if slope and x not in subterms(slope.term, rest.term):
        return [polynomial(-rest.term / slope.term).term]
    general = replace(term, {x: _X()})
    if not asks_sympy or _X not in general.symbols or derivative(general, _X, []) is None:
        return []
    from regretproof.symbolic.suggestions import roots

    return list(roots(general, _X))


def _closed_form(context: Context, whole: Term) -> Term | None:
    """An equation for the sum or product as far as _N."""
    low, _, body = whole.args
    member, partial_total = call(body, _N()), make(whole.op, low, _N(), body)
    if _N not in member.symbols or not is_hypergeometric(member, _N):
        return None
    from regretproof.symbolic.suggestions import antidifference, antiquotient

    found = (antidifference if whole.op == "sum" else antiquotient)(member, _N)
    if found is None:
        return None
    if whole.op == "prod":
        return eq(partial_total, found / substitute(found, {_N: low}))
    # SymPy divides by such as 1 - r without a word. Where that may be 0, the equation is multiplied by it.
    divisors = monomial_of(
        (factor, -power)
        for factor, power in factorised(found)[1]
        if power < 0 and _N not in factor.symbols and not evident(context, nonzero(factor))
    )
    scale = monomial_term(divisors)
    found = polynomial(found * scale).term if divisors else found
    return eq(scale * partial_total if divisors else partial_total, found - substitute(found, {_N: low}))


def with_closed_forms(goal: Goal) -> Fact | None:
    """Each closed form is proved by induction. A sum is read as written first, as its parts may have none."""
    context = goal.context
    stated = (fact.claim for fact in context.ground if not fact.claim.symbols.isdisjoint(goal.claim.symbols))
    for places in ([goal.claim], [goal.poly.term], filter(is_comparison, stated)):
        totals = (term for term in subterms(*places) if term.op in RANGE_TOTALS and not term.loose)
        facts = []
        for whole in Limit.SUMS.first(totals):
            (low, high, _), equation = whole.args, _closed_form(context, whole)
            if equation is None or substitute(equation, {_N: high}) in context.known:
                continue
            if not evident(context, le(low, high)):
                if evident(context, lt(high, low)):
                    continue
                return cases.on(context, goal.claim, le(low, high), goal.prove)
            claim = forall([_N], implies(conjunction(le(low, _N()), le(_N(), high)), equation))
            if context.is_plausible(claim) and (found := over_all(context, claim, goal.prove)):
                facts.append(instance(found, [high], partial(evident, context)))
        if facts and (found := goal.prove(context.knowing(*facts), goal.claim)):
            return found
    return None


def _at_best_values(context: Context, rule: Fact) -> Iterator[Fact]:
    """The rule with one real variable where the gap between its sides has slope 0."""
    shape = shape_of(rule.claim)
    for x in shape.variables if shape.body.op in ("le", "lt") else ():
        if x.result is not REAL:
            continue
        # A summand such as f(x) has no slope. The rule then bounds it, and the bound is made least.
        summands = (Poly([pair]).term for pair in polynomial(difference(shape.body), False))
        slope = total([part for summand in summands if (part := derivative(summand, x, []))])
        for best in zeros(slope, x()):
            others = [other for other in shape.variables if other != x]
            values = [best if each == x else each() for each in shape.variables]
            found = instance(rule, values, lambda _: None)
            for other in reversed(others):
                found = generalised(other, found)
            yield found


def at_best_parameter(goal: Goal) -> Fact | None:
    context = goal.context
    rules = (rule for rule in context.quantified if not rule.claim.symbols.isdisjoint(goal.claim.symbols))
    facts = Limit.TIGHTENED_INSTANCES.first(fact for rule in rules for fact in _at_best_values(context, rule))
    informed = context.knowing(*facts)
    return None if informed is context else goal.prove(informed, goal.claim)


def is_search_for_real(goal: Goal) -> bool:
    claim = goal.claim
    return claim.op == "not" and claim.args[0].op == "forall" and claim.args[0].args[0].inputs == (REAL,)


def by_solving(goal: Goal) -> Fact | None:
    """An example for `any(... for x in real)` may be where a comparison is tight, or has the most room."""
    x = Symbol("#example", REAL)
    body = call(goal.claim.args[0].args[0], x())
    gaps = [difference(term) for term in subterms(body) if is_comparison(term) and not term.loose]
    slopes = filter(None, (derivative(gap, x, []) for gap in gaps))
    values = dict.fromkeys(value for term in (*gaps, *slopes) for value in zeros(term, x()))
    return by_example(goal.claim, Limit.ANCHORS.first(values), partial(goal.prove, goal.context))
