"""Claims that are neither comparisons nor made of parts that must all hold."""

from functools import partial

from regretproof.logic import kernel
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
    subterms,
)
from regretproof.prover.algebra.atoms import atoms_in, spare_terms
from regretproof.prover.context import Context
from regretproof.prover.domains import Domain
from regretproof.prover.facts import Fact, assumed, by_example, by_z3, discharged, specialised
from regretproof.prover.formulas import denial, difference, is_comparison
from regretproof.prover.goals import Search
from regretproof.prover.instances import shape_of
from regretproof.prover.normal.core import equal, normal
from regretproof.prover.normal.steps import by_lemma
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.side_conditions import hypotheses_about

_MAX_TRIED = 12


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
    shape = shape_of(claim.args[0])
    parts = shape.body.args[0].args if shape.body.op == "not" and len(shape.variables) == 1 else ()
    ends = [end for end in subterms(*parts[:-1]) if end.op in ("le", "lt")][:2]
    if [end.op for end in ends] != ["le", "lt"]:
        return None
    (i,), (low, first), (second, high) = shape.variables, ends[0].args, ends[1].args
    return (i, Domain("sum", (low, high)), parts[-1]) if first is second is i() else None


def _by_example(context: Context, claim: Term, prove: Search) -> Fact | None:
    hints = [fact.claim for fact in context.ground if not fact.claim.symbols.isdisjoint(claim.symbols)]
    values = spare_terms(context, [claim, *hints])
    if searched := _searched(claim):
        (low, high), length = searched[1].arguments, searched[1].length
        is_short = length.is_constant and length[()] <= _MAX_TRIED
        values += [low + step for step in range(int(length[()]))] if is_short else [low, high - 1]
    return by_example(claim, values, partial(prove, context)) or _at_either_end(context, claim)


def _at_either_end(context: Context, claim: Term) -> Fact | None:
    """As where a range of two or more has a member other than k."""
    if (searched := _searched(claim)) is None:
        return None
    quantified, (low, high) = claim.args[0], searched[1].arguments
    cases = [specialised(assumed(quantified), end) for end in (low, high - 1)]
    found = by_nearby_facts(context, negation(conjunction(*(case.claim for case in cases))))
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
    for fact in stated[:3]:
        left, right = fact.claim.args
        for opposite in (lt(left, right), lt(right, left)) if fact.claim.op == "eq" else [denial(fact.claim)]:
            if found := prove(context.without_rewriting(), opposite):
                return by_z3(FALSE, [found, fact])
    return None


def restated(context: Context, claim: Term, prove: Search) -> Fact | None:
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
    found = next(filter(None, (prove(context, form) for form in forms)), None)
    return found and by_z3(claim, [found])
