"""Rules that go by a claim's outermost form."""

from functools import partial

from regretproof.language.tags import Tag
from regretproof.logic import kernel
from regretproof.logic.binders import Range, binding
from regretproof.logic.substitution import call, function_of
from regretproof.logic.terms import (
    BOOL,
    FALSE,
    ONE,
    Symbol,
    Term,
    conjunction,
    implies,
    lt,
    negation,
)
from regretproof.prover.algebra.atoms import atoms_in, spare_terms
from regretproof.prover.analysis.continuity import radii
from regretproof.prover.context import Context, Search
from regretproof.prover.facts import (
    Fact,
    assumed,
    by_example,
    by_z3,
    detached,
    discharged,
    flipped,
    specialised,
)
from regretproof.prover.formulas import denial, difference, is_comparison, is_definition, operators_in
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import equal, normal
from regretproof.prover.normal.domains import Domain
from regretproof.prover.operator_kinds import PROPERTIES
from regretproof.prover.saturation.loop import by_saturation, saturate_with_library
from regretproof.prover.signs.known_facts import hypotheses_about
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.side_conditions import by_lemma, introduce
from regretproof.prover.witnesses import as_written, stated_examples


def _bounded(context: Context, claim: Term) -> Fact | None:
    """From an equal function: the normal form, or one that is known to be bounded."""
    inner, point = Domain("integral", ()).open(context)
    body = call(claim.args[0], point())
    stated = [fact.claim for fact in (*context.ground, *hypotheses_about(context, claim))]
    others = [call(other.args[0], point()) for other in stated if other.op == "bounded"]
    for other in [normal(inner, body).right, *others]:
        if agreement := equal(inner, other, body):
            pointwise, f = inner.closed(agreement, context), function_of([point], other)
            if found := by_lemma(context, "bounded_congr", pointwise, f=f, g=claim.args[0]):
                return found
    return None


def _searched(claim: Term) -> tuple[Symbol, Domain, Term] | None:
    """i, its range and P, if the claim reads `any(P for i in range(...))`."""
    variable, domain, _, body = binding(claim)
    if not isinstance(domain, Range) or domain.high is None:
        return None
    return variable.data, Domain("sum", (domain.low, domain.high)), body


def _by_example(context: Context, claim: Term, prove: Search) -> Fact | None:
    """One of the candidates is an example, or Z3 sees that not all of them can fail."""
    hints = [fact.claim for fact in context.ground if not fact.claim.symbols.isdisjoint(claim.symbols)]
    quantified, values = claim.args[0], spare_terms(context.variables, [claim, *hints])
    values = list(dict.fromkeys([*stated_examples(claim, context.known), *radii(claim), *values]))
    if searched := _searched(claim):
        (low, high), length = searched[1].arguments, searched[1].length
        is_short = length.is_constant and Limit.WRITTEN_OUT.allows(length[()])
        values += [low + step for step in range(int(length[()]))] if is_short else [low, high - 1]
    if found := by_example(claim, values, partial(prove, context)):
        return found
    sort = quantified.args[0].inputs[0]
    cases = [specialised(assumed(quantified), value) for value in values if sort.accepts(value.sort)]
    found = (
        by_nearby_facts(context, negation(conjunction(*(case.claim for case in cases))))
        if cases[1:]
        else None
    )
    return found and by_z3(claim, [found, *(discharged(quantified, case) for case in cases)])


def _by_averaging(context: Context, claim: Term, prove: Search) -> Fact | None:
    """Some member of a range meets a bound if a mean does: the plain mean, or one by stated weights."""
    searched = _searched(claim)
    if searched is None or searched[2].op != "le":
        return None
    i, domain, bound = searched
    stated = atoms_in(*(fact.claim for fact in context.ground))
    f = function_of([i], difference(bound))
    for p in (function_of([i], ONE), *(atom.args[2] for atom in stated if Domain.of(atom) == domain)):
        some = context.library.apply("mean_nonneg_exists", partial(prove, context), **domain.values, p=p, f=f)
        if some:
            return by_example(
                claim, [kernel.counterexample(some.left)], partial(prove, context.knowing(some))
            )
    return None


def _contradiction(context: Context, prove: Search) -> Fact | None:
    """Refutes a hypothesis on a sum, which the pointwise hypotheses may do."""
    stated = [
        fact
        for fact in context.ground
        if is_comparison(fact.claim) and any(map(Domain.of, atoms_in(fact.claim)))
    ]
    for fact in Limit.STATED_TOTALS.first(stated):
        left, right = fact.claim.args
        for opposite in (lt(left, right), lt(right, left)) if fact.claim.op == "eq" else [denial(fact.claim)]:
            if found := prove(context.without_rewriting(), opposite):
                return by_z3(FALSE, [found, fact])
    return None


def is_quantified(goal: Goal) -> bool:
    return bool(goal.context.quantified) and "forall" in operators_in(goal.claim)


def by_instance(goal: Goal) -> Fact | None:
    context = goal.context
    return as_written(goal.claim, context.quantified, context.known, partial(by_saturation, context))


def by_parts(goal: Goal) -> Fact | None:
    return introduce(goal.context, goal.claim, goal.prove)


def by_library(goal: Goal) -> Fact | None:
    return saturate_with_library(goal.context, goal.claim) or by_nearby_facts(goal.context, goal.claim)


def has_intro_rule(goal: Goal) -> bool:
    """Those for `bounded`, and the standard ones for properties, have been tried as side conditions."""
    if goal.claim.op in PROPERTIES and not goal.context.library.own:
        return False
    return goal.claim.op != "bounded" and bool(goal.context.library.matching(Tag.INTRO, goal.claim))


def by_intro_rule(goal: Goal) -> Fact | None:
    context, prove = goal.context, partial(goal.prove, goal.context)
    for rule, values in context.library.matching(Tag.INTRO, goal.claim):
        with context.session.running(rule.lemma) as is_allowed:
            found = rule.instance(values, prove, context.known) if is_allowed else None
        if found and found.claim is goal.claim:
            return found
    return None


def restated(goal: Goal) -> Fact | None:
    context, claim, prove = goal.context, goal.claim, goal.prove
    forms: list[Term] = []
    match claim.op, claim.args:
        case "or", (_, _, *_) as parts:
            others = (parts[:place] + parts[place + 1 :] for place in range(len(parts)))
            forms = [
                implies(conjunction(*map(negation, rest)), part)
                for part, rest in zip(parts, others, strict=True)
            ]
        case "or", ():
            return _contradiction(context, prove)
        case "eq", (left, right) if left.sort is BOOL:
            forms = [conjunction(implies(left, right), implies(right, left))]
        case "ite", (condition, then, otherwise):
            forms = [conjunction(implies(condition, then), implies(negation(condition), otherwise))]
        case "not", (inner,) if inner.op == "eq" and is_comparison(inner):
            forms = [lt(*reversed(inner.args)), lt(*inner.args), implies(inner, FALSE)]
        case "not", (inner,) if inner.op == "forall":
            if found := _by_example(context, claim, prove) or _by_averaging(context, claim, prove):
                return found
            forms = [implies(inner, FALSE)]
        case "not", (inner,) if denial(inner) is not claim:
            forms = [denial(inner)]
        case "bounded", _:
            return _bounded(context, claim)
        case _:
            for meaning in (f for f in context.ground if is_definition(f.claim) and f.left is claim):
                return (meant := prove(context, meaning.right)) and detached(flipped(meaning), meant)
    found = next(filter(None, (prove(context, form) for form in forms)), None)
    return found and by_z3(claim, [found])
