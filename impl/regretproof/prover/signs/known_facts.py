"""What the hypotheses and the sign rules say of a term, and what an assumption releases."""

from collections.abc import Iterator, Sequence
from functools import partial

from regretproof.language.tags import Tag
from regretproof.logic import kernel
from regretproof.logic.algebra import skeleton
from regretproof.logic.terms import DIM, INT, VEC, ZERO, Term, le, make, term_cache
from regretproof.prover.algebra.polynomials import polynomial
from regretproof.prover.consequences import consequences_of, parts_of
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact, by_z3, detached, established
from regretproof.prover.formulas import denial, is_comparison, is_definition
from regretproof.prover.instances import applications, assignments, instance, on_parameters, shape_of
from regretproof.prover.lemmas import Match
from regretproof.prover.limits import Limit
from regretproof.prover.operator_kinds import EXTREMES
from regretproof.prover.witnesses import at_witnesses


def enter(context: Context, assumption: Term) -> Context:
    """The context with one more assumption, and with what that releases from conditional facts."""
    inner = context.assuming(assumption)
    return with_consequences(inner.knowing(*_ends_in_order(context, inner.known[assumption])))


def _ends_in_order(context: Context, fact: Fact) -> list[Fact]:
    """Of `min(a, b) <= x <= max(a, b)`, the plain bounds, if a and b are known to be in some order."""
    match fact.claim.op, [(part.op, *part.args) for part in fact.claim.args]:
        case "and", [("le" | "lt" as op, Term(op="min") as low, Term() as x), (_, _, Term(op="max") as high)]:
            for a, b in (
                (low.args, low.args[::-1])
                if fact.right is make(op, x, high) and low.args == high.args
                else ()
            ):
                if order := context.session.evident(context, le(a, b)):
                    return [by_z3(make(op, *pair), [fact, order]) for pair in ((a, x), (x, b))]
    return []


@remembered()
def with_consequences(context: Context) -> Context:
    near = (
        fact for fact in context.ground if context.subject is None or context.subject in fact.claim.symbols
    )
    released = [*(_released(context, fact) for fact in near), *_from_witnesses(context)]
    informed = context.knowing(*filter(None, released))
    return context if informed is context else with_consequences(informed)


def _from_witnesses(context: Context) -> Iterator[Fact | None]:
    # Proving a guard may open a context, in which the same facts are not looked at again.
    with context.session.pending(at_witnesses) as is_allowed:
        for fact in context.quantified if is_allowed else ():
            yield at_witnesses(fact, context.known, partial(context.session.evident, context))


def _released(context: Context, fact: Fact) -> Fact | None:
    """Proving a condition may open a context, in which the same fact is not looked at again."""
    claim, evident = fact.claim, partial(context.session.evident, context)
    if claim.op == "implies" and claim.args[1] not in context.known:
        with context.session.pending(claim) as is_allowed:
            guard = evident(claim.args[0]) if is_allowed else None
        return guard and (_released(context, inner := detached(fact, guard)) or inner)
    if claim.op == "or" and claim.args and not any(part in context.known for part in claim.args):
        with context.session.pending(claim) as is_allowed:
            denied = [evident(denial(part)) if is_allowed else None for part in claim.args]
        left = [part for part, found in zip(claim.args, denied, strict=True) if found is None]
        return by_z3(left[0], [fact, *filter(None, denied)]) if len(left) == 1 else None
    if is_definition(claim) and claim.args[0] in context.known:
        return detached(fact, context.known[claim.args[0]])
    meanings = (each for each in description(context, claim) if each.claim.op == "eq" and each.left is claim)
    return next((detached(meaning, fact) for meaning in meanings), None)


def _instance_unless_nested(context: Context, general: Fact, values: tuple[Term, ...]) -> tuple[Fact, ...]:
    """A guard can call for an instance of its own hypothesis, at a new variable each time."""
    with context.session.pending(general.claim, Limit.NESTED_INSTANCES) as is_allowed:
        return _instance_parts(context, general, values) if is_allowed else ()


@remembered(())
def _instance_parts(context: Context, general: Fact, values: tuple[Term, ...]) -> tuple[Fact, ...]:
    evident = partial(context.session.evident, context)
    found = instance(general, values, evident)
    if found.claim.op == "implies" and evident(denial(found.left)):
        return ()
    pieces: list[Fact] = []
    for part in consequences_of(found, context.library, context.known):
        released = _released(context, part)
        pieces += consequences_of(released, context.library, context.known) if released else ()
        pieces += [part] if released is None or part.claim.op == "argmin" else ()
    return tuple(pieces)


@term_cache
def _steps_back(claim: Term, values: tuple[Term, ...]) -> bool:
    """Whether this reads x[t] as x[(t - 1) + 1], which can go on for ever."""
    defined = shape_of(claim).defined
    is_step = defined is not None and any(arg.op == "add" for arg in defined.args)
    return is_step and any(value.sort is INT and polynomial(value, False)[()] < 0 for value in values)


def _members(context: Context) -> list[Term]:
    """The vectors that the hypotheses put in a set."""
    claims = (fact.claim for fact in context.ground if fact.claim.op == "apply" and fact.claim.args)
    return Limit.POINTS.first(claim.args[-1] for claim in claims if claim.args[-1].sort is VEC)


def instances_for(
    context: Context, terms: Sequence[Term], spare: Sequence[Term], *, sparingly: bool = False
) -> Iterator[Fact]:
    """The quantified facts, at the values that the terms suggest."""
    targets = tuple(dict.fromkeys(found for term in terms for found in applications(term)))
    quantified = list(context.quantified)
    spare = [*spare, *(point for point in _members(context) if point not in spare)] if spare else spare
    for general in quantified:
        found = assignments(general.claim, targets, tuple(spare), sparingly or context.rewrites)
        for values in found or (() if sparingly else on_parameters(general.claim, terms, context.variables)):
            if sparingly and _steps_back(general.claim, values):
                continue
            for part in _instance_unless_nested(context, general, values):
                if part.claim.op != "forall":
                    yield part
                elif Limit.INNER_RULES.allows(len(quantified) + 1 - len(context.quantified)):
                    quantified.append(part)


@remembered(())
def hypotheses_about(context: Context, atom: Term) -> tuple[Fact, ...]:
    if not context.quantified or not applications(atom):
        return ()
    home = context.home(atom)
    if home is not context and len(home.quantified) == len(context.quantified):
        known = hypotheses_about(home, atom)
        if not any(fact.claim.op == "implies" for fact in known):
            return known
    return tuple(instances_for(context, [atom], (), sparingly=True))


def description(context: Context, term: Term) -> tuple[Fact, ...]:
    """What the sign rules say of the term."""
    if term is DIM:
        return tuple(filter(None, [context.library.apply("dim_positive", lambda _: None)]))
    if term.op == "pi":
        return tuple(parts_of(established(kernel.enclose(term))))
    if not context.library.matching(Tag.SIGN, term):
        return ()
    # A description opens inner contexts. There the same term would be described again, or, through a
    # hypothesis that relates x[t] to a sum over x[t + 1], ever new ones.
    pending = context.session.pending
    with pending(term) as is_new, pending(term.op, Limit.NESTED_DESCRIPTIONS) as is_shallow:
        return _description(context, term) if is_new and is_shallow else ()


def _relation_to_zero(match: Match) -> str | None:
    """Of a rule that gives a sign and no more."""
    conclusion = match.rule.lemma.conclusion
    is_sign = conclusion.op in ("lt", "le") and set(conclusion.args) == {ZERO, match.rule.triggers[0]}
    return conclusion.op if is_sign else None


@remembered(())
def _description(context: Context, term: Term) -> tuple[Fact, ...]:
    home = context.home(term)
    outer = () if home is context else _description(home, term)
    # An inner context may know that a range is not empty. Of a min or a max that has a value, that is known.
    if any(fact.claim.op == "lt" or term.op in EXTREMES for fact in outer):
        return outer
    found: list[Fact] = []
    has_sign, evident = False, partial(context.session.evident, context)
    # One sign is enough, so the weak ones come last.
    for match in sorted(context.library.matching(Tag.SIGN, term), key=lambda m: _relation_to_zero(m) == "le"):
        is_sign = _relation_to_zero(match) is not None
        if is_sign and has_sign:
            continue
        if fact := match.rule.instance(match.values, evident, context.known, lambda: indices(context, term)):
            found += parts_of(fact)
            has_sign = has_sign or is_sign
    return tuple(found)


def indices(context: Context, atom: Term) -> list[Term]:
    """The integers in sight at which the atom's sequences may be known."""
    near = [fact.claim for fact in (*context.ground, *hypotheses_about(context, atom))]
    plain = [term for claim in near if is_comparison(claim) for term in skeleton(*claim.args)]
    inner = [arg for term in plain if term.op == "apply" and term.data in atom.symbols for arg in term.args]
    named = [term for term in plain if term.op == "witness" or not term.args]
    return Limit.INDICES.first(
        t for t in dict.fromkeys([*inner, *named]) if t.sort is INT and t.op != "number"
    )
