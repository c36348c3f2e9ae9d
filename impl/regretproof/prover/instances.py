"""Finds the values at which a quantified fact says something about given terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from regretproof.logic.binders import Range, binding
from regretproof.logic.substitution import call, substitute
from regretproof.logic.terms import INT, REAL, VEC, Symbol, Term, term_cache
from regretproof.prover.algebra.polynomials import polynomial
from regretproof.prover.facts import Fact, assumed, detached, discharged, specialised
from regretproof.prover.formulas import is_comparison
from regretproof.prover.lemmas import Prove
from regretproof.prover.limits import Limit
from regretproof.prover.matching import Fit, Values, matches
from regretproof.prover.operator_kinds import CONDITIONAL_MEANS

_INDEXED = {
    *("apply", "entry", "matrix_entry", "total", "sum", "prod", "least", "greatest"),
    *("expect", "len", "at", "take", "possible", "known", *CONDITIONAL_MEANS),
    *("factorial", "binomial", "riemann", "improper", "integrable", "integrable_from"),
    *("inner", "norm", "grad", "proj", "differentiable_at"),
}


@term_cache
def applications(term: Term) -> tuple[Term, ...]:
    """The subterms whose arguments can set a quantified variable, also under binders."""
    inner = dict.fromkeys(found for arg in term.args for found in applications(arg))
    return (term, *inner) if term.op in _INDEXED and term.args else tuple(inner)


@dataclass(frozen=True)
class Shape:
    """A quantified claim, opened: `body` holds for the `variables` that satisfy the `guards`."""

    variables: tuple[Symbol, ...]
    guards: tuple[Term, ...]
    body: Term
    triggers: tuple[Term, ...]

    @cached_property
    def defined(self) -> Term | None:
        """The left side, if the body is an equation that the normal form unfolds."""
        left, right = self.body.args if self.body.op == "eq" else (self.body, self.body)
        if (
            left is right
            or left.op != "apply"
            or left not in self.triggers
            or not left.symbols >= set(self.variables)
        ):
            return None
        is_step = any(
            arg.op == "ext" or (arg.sort is INT and polynomial(arg, False)[()] > 0) for arg in left.args
        )
        return left if is_step or left.data not in right.symbols else None


@term_cache
def shape_of(claim: Term) -> Shape:
    variables: list[Symbol] = []
    guards: list[Term] = []
    while claim.op in ("forall", "implies"):
        if claim.op == "forall":
            variables.append(Symbol(f"#q{len(variables)}", claim.args[0].inputs[0]))
            claim = call(claim.args[0], variables[-1]())
        else:
            guards.append(claim.args[0])
            claim = claim.args[1]
    found = (term for part in (claim, *guards) for term in applications(part))
    triggers = (term for term in dict.fromkeys(found) if any(_mentions(a, variables) for a in term.args))
    return Shape(tuple(variables), tuple(guards), claim, tuple(triggers))


def _mentions(argument: Term, variables: Sequence[Symbol]) -> bool:
    return not argument.inputs and not argument.loose and not argument.symbols.isdisjoint(variables)


def _fitted(trigger: Term, target: Term, variables: frozenset[Symbol]) -> Values | None:
    """Values that give the trigger the target's arguments. Those that a match cannot tell are passed over."""
    values: Values = {}
    for pattern, argument in zip(trigger.args, target.args, strict=True):
        unknown = pattern.symbols & variables
        if pattern.loose or argument.loose or pattern.inputs:
            continue
        if not unknown:
            if pattern is not argument and pattern.op in ("number", "nil") and argument.sort is not REAL:
                return None
        elif found := matches(pattern, argument, variables, Fit.LINEAR, values):
            values = found[0]
        elif len(unknown) == 1 or not REAL.accepts(pattern.sort):
            return None
    return values


@term_cache
def partial_matches(claim: Term, target: Term, unfolds: bool) -> tuple[Values, ...]:
    """Values for some of the claim's variables that make one of its triggers the target."""
    shape, found = shape_of(claim), []
    for trigger in [shape.defined] if unfolds and shape.defined else shape.triggers:
        if trigger.op == target.op and trigger.data == target.data:
            own, other = trigger.args[-1].symbols, target.args[-1].symbols
            if trigger.args[-1].inputs and own | other and own.isdisjoint(other):
                continue
            if (values := _fitted(trigger, target, frozenset(shape.variables))) and values not in found:
                found.append(values)
    return tuple(found)


@term_cache
def assignments(
    claim: Term, targets: tuple[Term, ...], spare: tuple[Term, ...], unfolds: bool
) -> Sequence[tuple[Term, ...]]:
    """Values for all variables. Those that no trigger sets take the `spare` terms of their sort.
    Where the normal form `unfolds` a definition, only what it defines is a trigger."""
    shape = shape_of(claim)
    variables = shape.variables
    unique = {
        tuple(values.items()): values
        for target in targets
        for values in partial_matches(claim, target, unfolds)
    }
    partial = list(unique.values())
    if spare and not partial and (first := _at_start(claim, targets)):
        return [first]
    # The normal form takes an inner product apart, so no trigger need fit the vectors that matter.
    is_on_vectors = all(variable.result is VEC for variable in variables)
    starts = [*partial, {}] if is_on_vectors or not shape.triggers else partial
    candidates = (complete for start in starts for complete in _completions(start, variables, partial, spare))
    distinct = dict.fromkeys(Limit.RANKED_INSTANCES.first(candidates))
    if not any(variable.result in (REAL, VEC) for variable in variables):
        return Limit.INSTANCES.first(distinct)
    return Limit.INSTANCES.first(sorted(distinct, key=lambda values: -_hits(claim, values, targets)))


def _completions(
    values: Values, variables: Sequence[Symbol], partial: Sequence[Values], spare: Sequence[Term]
) -> Iterator[tuple[Term, ...]]:
    missing = next((variable for variable in variables if variable not in values), None)
    if missing is None:
        yield tuple(values[variable] for variable in variables)
        return
    options = [o for o in partial if missing in o and all(values.get(v, t) is t for v, t in o.items())]
    if not options or missing.result is VEC:
        options += [{missing: term} for term in spare if missing.result.accepts(term.sort)]
    for option in options:
        yield from _completions(values | option, variables, partial, spare)


def _at_start(claim: Term, targets: Sequence[Term]) -> tuple[Term] | None:
    """A fact on the totals of a sequence may matter to a goal that names none of them, and any will do."""
    shape, domain = shape_of(claim), binding(claim).domain
    is_on_totals = any(arg.inputs for term in applications(shape.body) for arg in term.args)
    is_near = any(term.op == "apply" and term.data in shape.body.symbols for term in targets)
    return (
        (domain.low,)
        if is_on_totals and is_near and len(shape.variables) == 1 and isinstance(domain, Range)
        else None
    )


def on_parameters(claim: Term, terms: Sequence[Term], local: Sequence[Symbol]) -> list[tuple[Term, ...]]:
    """`x[t] <= 1 - c` bounds c at any t in its range, so it may matter to terms that have only c."""
    shape = shape_of(claim)
    shared = (symbol for term in terms for symbol in term.symbols & shape.body.symbols)
    if len(shape.variables) != 1 or not any(symbol.result is REAL and not symbol.domain for symbol in shared):
        return []
    return [(variable(),) for variable in local if variable.result.carrier is shape.variables[0].result]


def _hits(claim: Term, values: tuple[Term, ...], targets: Sequence[Term]) -> int:
    """How many different targets the instance speaks of, as in f(c * u + (1 - c) * v), f(u) and f(v)."""
    shape = shape_of(claim)
    reached = [
        substitute(t, dict(zip(shape.variables, values, strict=True))) for t in shape.triggers if not t.loose
    ]

    def is_same(first: Term, second: Term) -> bool:
        return first is second or (REAL.accepts(first.sort) and not polynomial(first - second, False))

    calls = (target for target in targets if target.op == "apply" and not target.loose)
    return sum(
        any(t.data == call.data and all(map(is_same, t.args, call.args)) for t in reached) for call in calls
    )


def written_values(rule: Term, claim: Term) -> Iterator[tuple[Term, ...]]:
    """The values at which a side of the rule is written just like a side of the claim."""
    shape = shape_of(rule)
    if is_comparison(shape.body) and any(variable.result in (REAL, VEC) for variable in shape.variables):
        for pattern, target in ((shape.body, claim), *zip(shape.body.args, claim.args, strict=True)):
            for values in matches(pattern, target, frozenset(shape.variables)) if pattern.args else ():
                if len(values) == len(shape.variables):
                    yield tuple(values[variable] for variable in shape.variables)


def instance(fact: Fact, values: Sequence[Term], prove: Prove) -> Fact:
    """The fact at these values. A guard that `prove` does not give stays as a condition."""
    remaining, conditions = list(values), []
    while fact.claim.op == "implies" or (fact.claim.op == "forall" and remaining):
        if fact.claim.op == "forall":
            fact = specialised(fact, remaining.pop(0))
            continue
        guard = prove(fact.left)
        if guard is None:
            conditions.append(fact.left)
        fact = detached(fact, guard or assumed(fact.left))
    for condition in reversed(conditions):
        fact = discharged(condition, fact)
    return fact
