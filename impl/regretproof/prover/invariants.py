"""What authors leave unsaid about a recurrence: that its values stay positive, or bounded."""

from collections.abc import Iterator
from functools import partial

from regretproof.logic.substitution import forall, function_of, replace
from regretproof.logic.terms import PARAMETER, ZERO, Symbol, Term, implies, le, lt, make, subterms
from regretproof.prover.closure import side_condition
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import is_comparison
from regretproof.prover.instances import Shape, shape_of
from regretproof.prover.quick import quick
from regretproof.prover.search import with_effort
from regretproof.prover.strategies.induction import over_all

_EFFORT = 3_000


def _last_value(shape: Shape) -> tuple[Term, Term] | None:
    """n and f(n, ...), if the rule gives f(n + 1, ...) in terms of f."""
    if shape.body.op != "eq" or not is_comparison(shape.body):
        return None
    left, right = shape.body.args
    if left.op != "apply" or left.data not in right.symbols:
        return None
    steps = [arg for arg in left.args if arg.op in ("add", "ext") and arg.args[0].data in shape.variables]
    return (steps[0].args[0], replace(left, {steps[0]: steps[0].args[0]})) if len(steps) == 1 else None


def _everywhere(shape: Shape, counter: Term, variables: list[Symbol], claim: Term) -> Term:
    """The claim over the rule's ranges. A recurrence on range(T) also gives the value at T."""
    for variable in reversed(variables):
        for guard in reversed(shape.guards):
            if [other for other in shape.variables if other in guard.symbols][-1:] == [variable]:
                ends = {
                    part: le(*part.args) for part in guard.args if part.op == "lt" and part.args[0] is counter
                }
                claim = implies(replace(guard, ends), claim)
        claim = forall([variable], claim)
    return claim


def _conjectures(rule: Term) -> Iterator[list[Term]]:
    """Groups of claims about the rule's sequence, each with its strongest first."""
    shape = shape_of(rule)
    if (found := _last_value(shape)) is None:
        return
    counter, value = found
    variables = sorted((v for v in shape.variables if v in value.symbols), key=lambda v: v != counter.data)
    parameters = [variable for variable in variables if variable.result is PARAMETER]
    if len(parameters) == 1:
        others = [variable for variable in variables if variable not in parameters]
        yield [_everywhere(shape, counter, others, make("bounded", function_of(parameters, value)))]
    yield [_everywhere(shape, counter, variables, relation(ZERO, value)) for relation in (lt, le)]


def _by_induction(context: Context, claim: Term) -> Fact | None:
    if found := quick(context, claim):
        return found
    if any(term.op == "bounded" for term in subterms(claim)):
        return with_effort(context, partial(over_all, context, claim), _EFFORT)
    if context.is_plausible(claim):
        return with_effort(context, lambda _: over_all(context, claim, side_condition), _EFFORT)
    return None


def invariants(context: Context) -> list[Fact]:
    informed = context
    for rule in context.rules:
        for group in _conjectures(rule.claim):
            found = next(filter(None, (_by_induction(informed, claim) for claim in group)), None)
            informed = informed.knowing(found) if found else informed
    return informed.facts_since(context)
