"""Derives a property of a function or a set from those of its parts, by the lemmas tagged `intro`.

Some properties have an argument that is found on the way: a gradient, a modulus or a constant.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from regretproof.language.tags import Tag, conjuncts, is_variable
from regretproof.logic.substitution import call, function_of, substitute
from regretproof.logic.terms import BOOL, ONE, VEC, SortError, Term, le, make
from regretproof.prover.algebra.polynomials import Poly, Stuck, monomial_term, numeral, polynomial
from regretproof.prover.context import Context, remembered
from regretproof.prover.convexity.ceilings import bounded_above
from regretproof.prover.convexity.members import derived_member, some_member, worked_out
from regretproof.prover.convexity.spaces import by_twin, everywhere
from regretproof.prover.facts import Fact, by_example, by_z3
from regretproof.prover.formulas import denial, has_parts, is_comparison
from regretproof.prover.lemmas import LemmaRule
from regretproof.prover.matching import Values, matches
from regretproof.prover.normal.core import equal, normal
from regretproof.prover.operator_kinds import PROPERTIES
from regretproof.prover.signs.known_facts import enter, hypotheses_about
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.side_conditions import evident, introduce

# The place of the argument that is found.
_FOUND = {"is_gradient": 2, "strongly_convex": 1, "smooth": 1, "lipschitz": 1}
_RESTATED = (*_FOUND, "continuous", "bounded_above")  # each has a lemma NAME_weaken


def _inputs(claim: Term) -> tuple[Term, ...]:
    return tuple(arg for place, arg in enumerate(claim.args) if place != _FOUND.get(claim.op))


def output(fact: Fact) -> Term:
    return fact.claim.args[_FOUND[fact.claim.op]]


def stated(context: Context, op: str, subject: Term) -> list[Fact]:
    """The hypotheses that give this function or set the property, also those under an `all`."""
    facts = (*context.ground, *hypotheses_about(context, subject))
    return [fact for fact in facts if fact.claim.op == op and fact.claim.args[0] is subject]


def _restated(context: Context, fact: Fact, *inputs: Term, value: Term | None = None) -> Fact | None:
    """The same property of an equal function, on a smaller set, or with a weaker constant."""
    claim, (h, *others) = fact.claim, inputs
    f, space = claim.args[0], h.inputs[0]
    if _inputs(claim) == inputs and (value is None or value is output(fact)):
        return fact
    point = context.fresh(space)
    inner = context.fixing(point)
    agreement = equal(inner, call(h, point()), call(f, point())) if f.sort is not BOOL else None
    lemma = partial(by_twin, context, f"{claim.op}_weaken", space, fact)
    same = agreement and inner.closed(agreement, context)
    match claim.op:
        case "is_gradient":
            if claim.args[1] is not others[0]:
                return None
            k = value or output(fact)
            return lemma(same, equal(context, k, output(fact)), f=f, h=h, x=others[0], g=output(fact), k=k)
        case "strongly_convex":
            order = _plainly(context, le(c := value or output(fact), output(fact)))
            return lemma(same, order, f=f, h=h, mu=output(fact), c=c, K=claim.args[2], S=others[0])
        case "smooth":
            order = _plainly(context, le(output(fact), c := value or output(fact)))
            return lemma(same, order, f=f, h=h, L=output(fact), c=c)
        case "lipschitz":
            order = _plainly(context, le(output(fact), c := value or output(fact)))
            return lemma(same, order, f=f, h=h, G=output(fact), c=c, K=claim.args[2], S=others[0])
        case "continuous" | "bounded_above":
            return lemma(same, f=f, h=h, K=claim.args[1], S=others[0])
    return None


def _from_hypotheses(context: Context, op: str, inputs: tuple[Term, ...]) -> Iterator[Fact | None]:
    f = inputs[0]
    for fact in stated(context, op, f):
        yield _restated(context, fact, *inputs)
    for fact in stated(context, "convex", f) if op == "strongly_convex" else ():
        flat = by_twin(context, "strongly_convex_of_convex", f.inputs[0], fact, f=f, K=fact.right)
        yield flat and _restated(context, flat, *inputs)
    if op == "bounded_above":
        yield bounded_above(context, f, inputs[1], by_nearby_facts)
    if op == "differentiable_at":
        claim = make(op, *inputs)
        for fact in (*context.ground, *hypotheses_about(context, claim)):
            if fact.claim.op == op and fact.left is f and (same := equal(context, fact.right, inputs[1])):
                yield by_z3(claim, [fact, same])


def _plainly(context: Context, claim: Term) -> Fact | None:
    if has_parts(claim):
        return introduce(context, claim, _plainly)
    if claim.op == "eq" and claim.args[0].sort is VEC:
        return equal(context, *claim.args)
    if not is_comparison(claim):
        return evident(context, claim)
    return worked_out(context, claim, evident) or worked_out(context, claim, by_nearby_facts)


def _premise(context: Context, pattern: Term, values: Values) -> tuple[Fact, Values] | None:
    """A proof of a rule's premise, with the values of the variables that it sets."""
    unset = frozenset(symbol for symbol in pattern.symbols - values.keys() if symbol not in context.variables)
    if not unset:
        found = _plainly(context, substitute(pattern, values))
        return (found, values) if found else None
    if pattern.op in _FOUND:
        found = derived(context, pattern.op, *(substitute(arg, values) for arg in _inputs(pattern)))
        (symbol,), result = unset, pattern.args[_FOUND[pattern.op]]
        if found is None:
            return None
        return found, values | {symbol: function_of([i.data for i in result.args], output(found))}
    if pattern.op == "forall":
        index = context.fresh(pattern.args[0].inputs[0])
        guard, body = call(pattern.args[0], index()).args
        inner = enter(context.fixing(index), substitute(guard, values))
        each = _premise(inner, body, values)
        return each and (inner.closed(each[0], context), each[1])
    # What is left asks for any member of a set.
    if pattern.op == "apply" and (member := some_member(context, values[pattern.data])):
        return member[1], values | {pattern.args[0].data: member[0]}
    return None


def _by_rule(context: Context, rule: LemmaRule, inputs: Sequence[Term]) -> Fact | None:
    lemma, values, facts = rule.lemma, Values(), []
    for pattern, target in zip(_inputs(lemma.conclusion), inputs, strict=True):
        if not (found := matches(pattern, target, lemma.unknowns, known=values)):
            return None
        values = found[0]
    for pattern in conjuncts(lemma.premises):
        if (solved := _premise(context, pattern, values)) is None:
            return None
        facts.append(solved[0])
        values = solved[1]
    return lemma.at(values, partial(evident, context), *facts) if values.keys() >= lemma.unknowns else None


def _in_two_parts(poly: Poly, point: Term) -> Term:
    """The polynomial as a sum or a product of two parts, with any constant factor first."""
    if len(poly) > 1:
        first = Poly(poly.ordered[-1:])
        return first.term + (poly - first).term
    for monomial, value in poly:
        varying = tuple(pair for pair in monomial if point.data in pair[0].symbols)
        fixed = tuple(pair for pair in monomial if pair not in varying)
        if varying and (fixed or value != 1):
            return numeral(value) * monomial_term(fixed) * monomial_term(varying)
        if varying[1:]:
            return monomial_term(varying[:1]) * monomial_term(varying[1:])
        for atom, power in (pair for pair in varying if abs(pair[1]) > 2 or pair[1] == -2):
            step = 1 if power > 0 else -1
            return monomial_term(((atom, step),)) * monomial_term(((atom, power - step),))
    return ONE * point if poly.term is point else poly.term


def _reshaped(context: Context, f: Term) -> Iterator[Term]:
    """Equal functions that more rules fit: with the parts as they are written, and then in normal form."""
    point = context.fresh(f.inputs[0])
    body = call(f, point())
    with suppress(Stuck):
        yield function_of([point], _in_two_parts(polynomial(body), point()))
        body = normal(context.fixing(point), body).right
        yield function_of([point], _in_two_parts(polynomial(body), point()))


def _derivations(context: Context, op: str, inputs: tuple[Term, ...]) -> Iterator[Fact | None]:
    """A rule whose pattern is any function draws on another property, which loses more. It comes last."""
    yield from _from_hypotheses(context, op, inputs)
    rules = context.library.with_head(Tag.INTRO, op)
    general = [rule for rule in rules if is_variable(rule.lemma.conclusion.args[0])]
    yield from (_by_rule(context, rule, inputs) for rule in rules if rule not in general)
    for other in _reshaped(context, inputs[0]) if op in _RESTATED else ():
        found = derived(context, op, other, *inputs[1:])
        yield found and _restated(context, found, *inputs)
    yield from (_by_rule(context, rule, inputs) for rule in general)


@remembered()
def derived(context: Context, op: str, *inputs: Term) -> Fact | None:
    """The property, at these arguments and at whichever value the rules find for the one left out."""
    try:
        return next(filter(None, _derivations(context, op, inputs)), None)
    except (Stuck, SortError):
        return None


def has_property(context: Context, claim: Term) -> Fact | None:
    """A property as it is claimed, that a point is in a set, or that a set has a member."""
    if claim.op == "not":
        predicate = claim.args[0].args[0]
        member = some_member(context, make("lambda", denial(predicate.args[0]), data=predicate.data))
        return member and by_example(claim, member[:1], partial(evident, context.knowing(member[1])))
    if claim.op not in PROPERTIES:
        return derived_member(context, claim)
    found = derived(context, claim.op, *_inputs(claim))
    if found and claim.op in _FOUND:
        return _restated(context, found, *_inputs(claim), value=claim.args[_FOUND[claim.op]])
    return found


def _is_minimiser(context: Context, f: Term, x: Term) -> bool:
    claim = make("argmin", x, f, everywhere(f.inputs[0]))
    return claim in context.known or any(fact.claim is claim for fact in hypotheses_about(context, claim))


def gradient(context: Context, term: Term) -> Fact | None:
    """`grad(f, x) ==` what the rules make of it, if that is simpler."""
    f, x = term.args
    found = derived(context, "is_gradient", f, x)
    if found is None:
        return None
    if output(found) is term:
        return (
            by_twin(context, "argmin_grad", f.inputs[0], f=f, x=x) if _is_minimiser(context, f, x) else None
        )
    return by_twin(context, "grad_eq", f.inputs[0], found, f=f, x=x, g=output(found))
