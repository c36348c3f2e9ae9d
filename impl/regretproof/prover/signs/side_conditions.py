"""Side conditions without a solver, and the ways to apply a lemma whose premises are such conditions."""

from functools import partial

from regretproof.language.tags import Tag
from regretproof.logic.binders import Range, binding
from regretproof.logic.substitution import call
from regretproof.logic.terms import REAL, VEC, ZERO, Term, eq, make, negation
from regretproof.prover.context import Context, Search, remembered
from regretproof.prover.facts import Fact, by_example, by_schema, by_z3, detached, flipped, same
from regretproof.prover.formulas import denial, difference, has_parts, is_comparison
from regretproof.prover.operator_kinds import PROPERTIES
from regretproof.prover.signs import bounded, definite
from regretproof.prover.signs.arithmetic import NEGATIVE, NOT_ZERO, RELATION_SIGNS, combined, is_within
from regretproof.prover.signs.conditioning import prove_known
from regretproof.prover.signs.known_facts import description, enter, hypotheses_about, indices
from regretproof.prover.signs.of_terms import sign


def introduce(context: Context, claim: Term, prove: Search) -> Fact | None:
    """Proves `and`, `implies` or `all` from its parts."""
    if claim.op == "and":
        parts = []
        for part in claim.args:
            if (found := prove(context, part)) is None:
                return None
            parts.append(found)
        return by_schema(lambda *claims: (*claims, make("and", *claims)), claim.args, parts)
    if claim.op == "implies":
        inner, body = enter(context, claim.args[0]), claim.args[1]
    else:
        variable = context.fresh(claim.args[0].inputs[0])
        inner, body = context.fixing(variable), call(claim.args[0], variable())
    found = prove(inner, body)
    return found and inner.closed(found, context)


@remembered()
def evident(context: Context, claim: Term) -> Fact | None:
    if claim in context.known:
        return context.known[claim]
    if claim.op == "implies" and (denied := context.known.get(denial(claim.args[0]))):
        return by_z3(claim, [denied])
    if has_parts(claim):
        return introduce(context, claim, evident)
    if claim.op == "eq" and claim.args[0] is claim.args[1]:
        return same(claim.args[0])
    inner = claim.args[0] if claim.op == "not" else claim
    if is_comparison(inner) and (inner is claim or inner.op == "eq"):
        return _by_sign(context, claim, inner)
    if claim.op == "not" and inner.op == "eq" and inner.args[0].sort is VEC:
        if mirrored := context.known.get(negation(eq(inner.args[1], inner.args[0]))):
            return by_z3(claim, [mirrored])
        if found := by_rule(context, Tag.INTRO, claim, claim):
            return found
    if claim.op == "or":
        part = next(filter(None, (evident(context, part) for part in claim.args)), None)
        return part and by_z3(claim, [part])
    if claim.op == "not" and denial(inner) is not claim:
        pushed = evident(context, denial(inner))
        return pushed and by_z3(claim, [pushed])
    if claim.op in ("bounded", "bounded_entries"):
        return bounded.prove(context, claim)
    if claim.op == "known":
        return prove_known(context, claim)
    if claim.op in ("psd", "pd"):
        return definite.prove(context, claim)
    if claim.op == "not" and inner.op == "forall":
        domain = binding(claim).domain
        starts = [domain.low] if isinstance(domain, Range) else []
        if domain in (VEC, REAL) and (found := context.session.has_property(context, claim)):
            return found
        return by_example(claim, [*starts, *indices(context, inner)], partial(evident, context))
    for fact in (*hypotheses_about(context, inner), *description(context, inner)):
        if fact.claim is claim:
            return fact
        if fact.claim.op == "eq" and fact.left is claim and (meant := evident(context, fact.right)):
            return detached(flipped(fact), meant)
    if found := context.session.of_function(context, claim):
        return found
    is_membership = claim.op == "apply" and claim.data.domain[-1:] in ((VEC,), (REAL,))
    return context.session.has_property(context, claim) if is_membership or claim.op in PROPERTIES else None


def _by_sign(context: Context, claim: Term, comparison: Term) -> Fact | None:
    """The claim is the comparison, or denies it if it is an equation."""
    left, right = comparison.args
    wanted = RELATION_SIGNS[claim.op] if comparison is claim else NOT_ZERO
    found = sign(context, left if right is ZERO else difference(comparison))
    is_met = is_within(found.signs, combined("mul", wanted, NEGATIVE) if right is ZERO else wanted)
    return by_z3(claim, [found.fact]) if is_met else None


def by_lemma(context: Context, name: str, /, *given: Fact | None, **values: Term) -> Fact | None:
    """A standard lemma at these values, if its premises are given or evident."""
    return context.library.apply(name, partial(evident, context), *given, **values)


def by_rule(
    context: Context, tag: Tag, trigger: Term, claim: Term, *given: Fact | None, prove: Search = evident
) -> Fact | None:
    """The claim, from a rule for the trigger that has it as its conclusion."""
    for rule, values in context.library.concluding(tag, trigger, claim):
        found = rule.instance(values, partial(prove, context), context.known, given=given)
        if found and found.claim is claim:
            return found
    return None


def by_monotonicity(
    context: Context, claim: Term, *given: Fact | None, prove: Search = evident
) -> Fact | None:
    return by_rule(context, Tag.MONOTONE, claim.args[0], claim, *given, prove=prove)
