"""What authors leave unsaid: that a recurrence stays positive or bounded, the sign of a bound."""

from collections.abc import Iterator, Sequence
from functools import partial

from regretproof.logic.building import BUILDER
from regretproof.logic.substitution import call, forall, function_of, replace, substitute
from regretproof.logic.terms import (
    HISTORY,
    INT,
    MAT,
    ONE,
    PARAMETER,
    REAL,
    VEC,
    ZERO,
    Symbol,
    Term,
    eq,
    implies,
    in_range,
    le,
    lt,
    make,
    subterms,
)
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, assumed, detached, specialised
from regretproof.prover.formulas import SOME_OUTCOME, operators_in
from regretproof.prover.instances import Shape, applications, instance, partial_matches, shape_of
from regretproof.prover.limits import Limit
from regretproof.prover.search import prove, with_effort
from regretproof.prover.signs.arithmetic import direction
from regretproof.prover.signs.conditioning import has_conditional_facts
from regretproof.prover.signs.known_facts import enter
from regretproof.prover.signs.of_terms import sign
from regretproof.prover.signs.side_conditions import by_monotonicity, evident
from regretproof.prover.strategies.induction import over_all


def _last_value(shape: Shape) -> tuple[Term, Term] | None:
    """n and f(n, ...), if the rule gives f(n + 1, ...) in terms of f."""
    if shape.body.op != "eq" or shape.body.args[0].sort in (HISTORY, PARAMETER):
        return None
    left, right = shape.body.args
    if left.op != "apply" or left.data not in right.symbols:
        return None
    steps = [arg for arg in left.args if arg.op in ("add", "ext") and arg.args[0].data in shape.variables]
    return (steps[0].args[0], replace(left, {steps[0]: steps[0].args[0]})) if len(steps) == 1 else None


def _borrowed_guards(shape: Shape, rules: Sequence[Fact]) -> tuple[Term, ...]:
    """The ranges on which the hypotheses speak of the sequences that the recurrence reads."""
    calls = [term for term in applications(shape.body.args[1]) if term.data != shape.body.args[0].data]
    guards = []
    for rule in rules:
        other = shape_of(rule.claim)
        for values in (found for term in calls for found in partial_matches(rule.claim, term, False)):
            if all(value.data in shape.variables for value in values.values()):
                unset = set(other.variables) - set(values)
                guards += [substitute(g, values) for g in other.guards if unset.isdisjoint(g.symbols)]
    return tuple(dict.fromkeys(guard for guard in guards if guard not in shape.guards))


def _everywhere(guards: Sequence[Term], counter: Term, variables: list[Symbol], claim: Term) -> Term:
    """The claim under the guards. A recurrence on range(T) also gives the value at T."""
    left = list(guards)
    for variable in reversed(variables):
        for guard in reversed([guard for guard in left if variable in guard.symbols]):
            ends = {
                part: le(*part.args) for part in guard.args if part.op == "lt" and part.args[0] is counter
            }
            claim = implies(replace(guard, ends), claim)
            left.remove(guard)
        claim = forall([variable], claim)
    return claim


def _conjectures(rule: Term, rules: Sequence[Fact], is_timed: bool) -> Iterator[list[Term]]:
    """Groups of claims about the rule's sequence, each with its strongest first."""
    shape = shape_of(rule)
    if (found := _last_value(shape)) is None:
        return
    counter, value = found
    variables = sorted((v for v in shape.variables if v in value.symbols), key=lambda v: v != counter.data)
    hidden = set(shape.variables) - set(variables)
    choices = dict.fromkeys([shape.guards, (*shape.guards, *_borrowed_guards(shape, rules))])
    ranges = [[guard for guard in guards if hidden.isdisjoint(guard.symbols)] for guards in choices]
    if value.sort is MAT:
        yield [_everywhere(ranges[0], counter, variables, make(op, value)) for op in ("pd", "psd")]
    parameters = [variable for variable in variables if variable.result is PARAMETER]
    if len(parameters) == 1:
        others = [variable for variable in variables if variable not in parameters]
        variable = function_of(parameters, value)
        yield [_everywhere(guards, counter, others, BUILDER.is_bounded(variable)) for guards in ranges]
        if is_timed and counter.sort is INT:
            claims = (make("known", time, variable) for time in (counter, counter + 1))
            yield [_everywhere(guards, counter, others, claim) for claim in claims for guards in ranges]
    if REAL.accepts(value.sort):
        yield [
            _everywhere(guards, counter, variables, above(ZERO, value))
            for above in (lt, le)
            for guards in ranges
        ]


def _memberships(context: Context) -> Iterator[Term]:
    """That a sequence of points which starts in a set stays there, as far as a rule gives its next point."""
    for claim in (fact.claim for fact in context.ground if fact.claim.op == "apply" and fact.claim.args):
        first = claim.args[-1]
        if (
            first.op != "apply"
            or first.sort not in (VEC, REAL)
            or [arg.op for arg in first.args] != ["number"]
        ):
            continue
        for shape in (shape_of(rule.claim) for rule in context.quantified):
            counter = shape.variables[0]
            if (
                len(shape.variables) == 1
                and counter.result is INT
                and first.data(counter() + 1) in shape.triggers
            ):
                later = replace(claim, {first: first.data(counter())})
                yield _everywhere(shape.guards, counter(), [counter], later)


def _by_induction(context: Context, claim: Term) -> Fact | None:
    if found := evident(context, claim):
        return found
    if not operators_in(claim).isdisjoint(("bounded_entries", "known")):
        # These follow from the form of the step, or not at all.
        return with_effort(context, lambda _: over_all(context, claim, evident), Limit.INVARIANT_EFFORT.most)
    if "bounded" in operators_in(claim) or context.is_plausible(claim):
        return with_effort(context, partial(over_all, context, claim), Limit.INVARIANT_EFFORT.most)
    return None


def _signs_of_bounds(context: Context, rule: Fact) -> Iterator[Fact]:
    """`abs(g[t]) <= G` on a range that is not empty shows that G is not negative."""
    shape = shape_of(rule.claim)
    free = sorted(shape.body.symbols - set(shape.variables))
    bounds = (symbol() for symbol in free if symbol.result is REAL and not symbol.domain)
    unsigned = [bound for bound in bounds if not direction(sign(context, bound).signs)]
    starts = {part.args[1]: part.args[0] for part in subterms(*shape.guards) if part.op == "le"}
    starts |= {variable(): SOME_OUTCOME for variable in shape.variables if variable.result is PARAMETER}
    values = [starts[variable()] for variable in shape.variables if variable() in starts]
    if (
        unsigned
        and len(values) == len(shape.variables)
        and all(v.symbols.isdisjoint(shape.variables) for v in values)
    ):
        first = context.knowing(instance(rule, values, partial(evident, context)))
        yield from (found.fact for bound in unsigned if direction((found := sign(first, bound)).signs))


def laws_of_probability(claim: Term) -> list[Term]:
    """That each source in the claim gives probabilities. The lemmas on expectations ask for just these."""
    h, y = Symbol("#history", HISTORY), Symbol("#label", INT)
    laws = []
    for source, labels in dict.fromkeys(t.args[:2] for t in subterms(claim) if t.op == "expect"):
        if not source.loose and not labels.loose:
            chance = call(source, h(), y())
            laws.append(forall([h, y], implies(in_range(y(), ZERO, labels), le(ZERO, chance))))
            laws.append(forall([h], eq(make("sum", ZERO, labels, function_of([y], chance)), ONE)))
    return laws


def prove_each(context: Context, *claims: Term) -> list[Fact | None]:
    return [prove(context, claim, Limit.INVARIANT_EFFORT.most) for claim in claims]


def _in_the_mean(context: Context, rule: Fact) -> Fact | None:
    """An inequality on a conditional mean or on a sum, which holds at every outcome, holds in the mean."""
    shape = shape_of(rule.claim)
    if shape.body.op != "le" or operators_in(shape.body).isdisjoint(("given", "sum")):
        return None
    inner = context
    while rule.claim.op == "implies" or (rule.claim.op == "forall" and rule.left.inputs != (PARAMETER,)):
        if rule.claim.op == "implies":
            inner = enter(inner, rule.left)
            rule = detached(rule, assumed(rule.left))
        else:
            inner = inner.fixing(variable := inner.fresh(rule.left.inputs[0]))
            rule = specialised(rule, variable())
    if rule.claim.op != "forall" or rule.left.args[0].op != "le":
        return None
    sides = (make("integral", make("lambda", side, data=rule.left.data)) for side in rule.left.args[0].args)
    found = by_monotonicity(inner, le(*sides), rule)
    return found and inner.closed(found, context)


def invariants(context: Context) -> list[Fact]:
    informed = context.knowing(
        *(fact for rule in context.quantified for fact in _signs_of_bounds(context, rule))
    )
    is_timed = any("known" in operators_in(claim) for claim in context.known)
    for rule in context.quantified:
        for group in _conjectures(rule.claim, context.quantified, is_timed):
            found = next(filter(None, (_by_induction(informed, claim) for claim in group)), None)
            informed = informed.knowing(found) if found else informed
    for claim in dict.fromkeys(_memberships(context)):
        informed = informed.knowing(*filter(None, [_by_induction(informed, claim)]))
    averaged = [_in_the_mean(informed, rule) for rule in context.quantified if has_conditional_facts(context)]
    return informed.knowing(*filter(None, averaged)).facts_since(context)
