"""Side conditions without a solver: signs, ranges and boundedness, from terms as they are written.

The parts call each other: a sign needs instances of the hypotheses, and an instance needs its guard's sign.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from regretproof.logic import kernel
from regretproof.logic.algebra import denominator, is_arithmetic, skeleton
from regretproof.logic.substitution import call
from regretproof.logic.terms import INT, ZERO, Term, eq, make, nonzero, subterms
from regretproof.prover.algebra.constraints import Constraint, flattened
from regretproof.prover.algebra.polynomials import (
    Monomial,
    Stuck,
    factorised,
    monomial_term,
    numeral,
    polynomial,
)
from regretproof.prover.consequences import consequences_of, parts_of
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import (
    Fact,
    by_example,
    by_schema,
    by_z3,
    cut,
    deferred,
    detached,
    flipped,
    same,
)
from regretproof.prover.formulas import denial, difference, is_comparison
from regretproof.prover.instances import applications, assignments, instance, on_parameters, shape_of
from regretproof.prover.lemmas import syntactic_values
from regretproof.prover.signs import bounded
from regretproof.prover.signs.arithmetic import (
    NEGATIVE,
    NOT_ZERO,
    NULL,
    POSITIVE,
    RELATION_SIGNS,
    UNKNOWN,
    Sign,
    combined,
    composite_sign,
    is_within,
    meet,
    sign_claim,
    signs_of_number,
)
from regretproof.prover.signs.descriptions import DESCRIPTIONS
from regretproof.prover.signs.linear_combination import by_monomial, linear_sign, nonzero_terms

_STRICT = (POSITIVE, NEGATIVE, NULL)


def enter(context: Context, assumption: Term) -> Context:
    """The context with one more assumption, and with what that releases from conditional facts."""
    return with_consequences(context.assuming(assumption))


@remembered()
def with_consequences(context: Context) -> Context:
    near = (
        fact for fact in context.ground if context.subject is None or context.subject in fact.claim.symbols
    )
    informed = context.knowing(*filter(None, (_released(context, fact) for fact in near)))
    return context if informed is context else with_consequences(informed)


def _released(context: Context, fact: Fact) -> Fact | None:
    """Proving a condition may open a context, in which the same fact is not looked at again."""
    claim = fact.claim
    if claim.op == "implies" and claim.args[1] not in context.known:
        with context.session.pending(claim, 1) as is_allowed:
            guard = evident(context, claim.args[0]) if is_allowed else None
        return guard and (_released(context, inner := detached(fact, guard)) or inner)
    if claim.op == "possible" and claim.args[2].op == "ext":
        meaning = next(iter(description(context, claim)), None)
        return meaning and detached(meaning, fact)
    if claim.op == "or" and claim.args and not any(part in context.known for part in claim.args):
        with context.session.pending(claim, 1) as is_allowed:
            denied = [evident(context, denial(part)) if is_allowed else None for part in claim.args]
        left = [part for part, found in zip(claim.args, denied, strict=True) if found is None]
        return by_z3(left[0], [fact, *filter(None, denied)]) if len(left) == 1 else None
    return None


def introduce(context: Context, claim: Term, prove: Callable[[Context, Term], Fact | None]) -> Fact | None:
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


def identity(context: Context, left: Term, right: Term) -> Fact:
    """An identity of rational functions whose denominators are known not to be zero."""

    def derive() -> kernel.Theorem:
        divisors = (d for node in skeleton(left, right) if (d := denominator(node)) and d.op != "number")
        proofs = (deferred(nonzero(d), partial(_nonzero, context, d)) for d in divisors)
        return cut(kernel.algebra(left, right), proofs)

    return same(left) if left is right else Fact(eq(left, right), derive)


def _nonzero(context: Context, term: Term) -> Fact | None:
    """Looks again, since a factor's sign may have been noted after the term was first asked about."""
    found = sign(context, term)
    if found.signs & NULL and is_arithmetic(term):
        found = _structural_sign(context.apart("nonzero"), term)
    return None if found.signs & NULL else by_z3(nonzero(term), [found.fact])


def _instance_unless_nested(context: Context, rule: Fact, values: tuple[Term, ...]) -> tuple[Fact, ...]:
    """A guard can call for an instance of its own rule, at a new variable each time."""
    with context.session.pending(rule.claim, 2) as is_allowed:
        return _instance_parts(context, rule, values) if is_allowed else ()


@remembered(())
def _instance_parts(context: Context, rule: Fact, values: tuple[Term, ...]) -> tuple[Fact, ...]:
    found = instance(rule, values, lambda guard: evident(context, guard))
    if found.claim.op == "implies" and evident(context, denial(found.left)):
        return ()
    pieces: list[Fact] = []
    for part in consequences_of(found, context.library):
        released = _released(context, part)
        pieces += consequences_of(released, context.library) if released else [part]
    return tuple(pieces)


def _steps_back(rule: Fact, values: Sequence[Term]) -> bool:
    """Whether this reads x[t] as x[(t - 1) + 1], which can go on for ever."""
    defined = shape_of(rule.claim).defined
    is_step = defined is not None and any(arg.op == "add" for arg in defined.args)
    return is_step and any(value.sort is INT and polynomial(value, False)[()] < 0 for value in values)


def instances_for(
    context: Context, terms: Sequence[Term], spare: Sequence[Term], *, sparingly: bool = False
) -> Iterator[Fact]:
    """The quantified facts, at the values that the terms suggest."""
    targets = list(dict.fromkeys(found for term in terms for found in applications(term)))
    rules = list(context.rules)
    for rule in rules:
        matches = assignments(rule.claim, targets, spare, sparingly or context.rewrites)
        for values in matches or (() if sparingly else on_parameters(rule.claim, terms, context.variables)):
            if sparingly and _steps_back(rule, values):
                continue
            for part in _instance_unless_nested(context, rule, values):
                if part.claim.op != "forall":
                    yield part
                elif len(rules) < len(context.rules) + 16:
                    rules.append(part)


@remembered(())
def hypotheses_about(context: Context, atom: Term) -> tuple[Fact, ...]:
    if not context.rules or not applications(atom):
        return ()
    home = context.home(atom)
    if home is not context and len(home.rules) == len(context.rules):
        known = hypotheses_about(home, atom)
        if not any(fact.claim.op == "implies" for fact in known):
            return known
    return tuple(instances_for(context, [atom], (), sparingly=True))


def description(context: Context, atom: Term) -> tuple[Fact, ...]:
    """What the library says of the atom's operation."""
    if atom.op not in DESCRIPTIONS:
        return ()
    # A description opens inner contexts. There the same atom would be described again, or, through a
    # hypothesis that relates x[t] to a sum over x[t + 1], ever new ones.
    with context.session.pending(atom, 1) as is_new, context.session.pending(atom.op, 3) as is_shallow:
        return _description(context, atom) if is_new and is_shallow else ()


@remembered(())
def _description(context: Context, atom: Term) -> tuple[Fact, ...]:
    home = context.home(atom)
    if home is not context and any(fact.claim.op == "lt" for fact in _description(home, atom)):
        return _description(home, atom)
    found: list[Fact] = []
    for names in DESCRIPTIONS.get(atom.op, ()):
        lemmas = (context.library.named[name] for name in names if name in context.library.named)
        facts = (
            lemma.at(values, lambda premise: evident(context, premise))
            for lemma in lemmas
            for values in syntactic_values(lemma, atom, lambda: _indices(context, atom))
        )
        fact = next(filter(None, facts), None)
        found += parts_of(fact) if fact else ()
    return tuple(found)


def _indices(context: Context, atom: Term) -> list[Term]:
    """Places at which a sum might have a positive term."""
    near = [fact.claim for fact in (*context.ground, *hypotheses_about(context, atom))]
    plain = [term for claim in near if is_comparison(claim) for term in skeleton(*claim.args)]
    inner = [arg for term in plain if term.op == "apply" and term.data in atom.symbols for arg in term.args]
    named = [term for term in plain if term.op == "witness" or not term.args]
    return [t for t in dict.fromkeys([*inner, *named]) if t.sort is INT and t.op != "number"][:8]


@remembered()
def _own_constraints(context: Context) -> dict[Monomial, list[Constraint]]:
    return by_monomial(context.new)


@remembered(())
def _constraints_on(context: Context, monomial: Monomial) -> Sequence[Constraint]:
    found: list[Constraint] = []
    outer: Context | None = context
    while outer:
        found += _own_constraints(outer).get(monomial, ())
        outer = outer.parent
    if len(monomial) > 1 or monomial[0][1] > 1 or is_arithmetic(monomial[0][0]):
        own = _structural_sign(context, monomial_term(monomial))
        found += by_monomial([own.fact]).get(monomial, ())
    derived = [fact for atom, _ in monomial for fact in hypotheses_about(context, atom)]
    described = (atom for atom, _ in monomial if len(monomial) == 1 or atom.op == "floor")
    derived += [fact for atom in described for fact in description(context, atom)]
    distinct = {
        constraint.key: constraint for constraint in (*found, *by_monomial(derived).get(monomial, ()))
    }
    return sorted(distinct.values(), key=lambda constraint: len(constraint.poly))


@remembered(UNKNOWN)
def _structural_sign(context: Context, term: Term) -> Sign:
    return composite_sign(term, partial(sign, context))


def _factored_sign(context: Context, term: Term) -> Sign:
    if any(sign(context, d).signs & NULL for node in skeleton(term) if (d := denominator(node))):
        return UNKNOWN
    content, factors = factorised(term)
    if len(factors) == 1 and factors[0][1] == 1 and not any(map(denominator, skeleton(term))):
        return UNKNOWN
    form = numeral(content) * monomial_term(factors)
    found = _structural_sign(context, form)
    return Sign(
        found.signs, by_z3(sign_claim(found.signs, term), [found.fact, identity(context, term, form)])
    )


@remembered({})
def _disequalities(context: Context) -> dict[Term, list[Fact]]:
    return nonzero_terms(context.ground)


def _stated_nonzero(context: Context, term: Term) -> Sign:
    poly, equation = flattened(term)
    about = nonzero_terms(fact for atom in poly.atoms for fact in hypotheses_about(context, atom))
    reasons = _disequalities(context).get(poly.term) or about.get(poly.term)
    return Sign(NOT_ZERO, by_z3(nonzero(term), [equation, *reasons])) if reasons else UNKNOWN


def note_sign(context: Context, term: Term, found: Sign) -> None:
    """Keeps a sign that was found another way, such as that of a term's normal form."""
    context.memo["sign", term] = meet(term, sign(context, term), found)


def sign(context: Context, term: Term) -> Sign:
    noted: Sign | None = context.memo.get(("sign", term))
    return noted or _sign(context, term)


@remembered(UNKNOWN)
def _sign(context: Context, term: Term) -> Sign:
    if term.op == "number":
        signs = signs_of_number(term.data)
        return Sign(signs, by_z3(sign_claim(signs, term)))
    best, outer = UNKNOWN, context.parent
    if outer and context.home(term) is not context:
        best = sign(context.home(term), term)
    while outer and best.signs not in _STRICT:
        best = meet(term, best, outer.memo.get(("sign", term), UNKNOWN))
        outer = outer.parent
    try:
        if best.signs not in _STRICT and is_arithmetic(term):
            best = meet(term, best, _structural_sign(context, term))
        if best.signs not in _STRICT:
            best = meet(term, best, linear_sign(partial(_constraints_on, context), term, best.signs))
        if best.signs not in _STRICT and term.op == "add":
            best = meet(term, best, _factored_sign(context, term))
        if best.signs not in _STRICT and best.signs & NULL:
            best = meet(term, best, _stated_nonzero(context, term))
    except Stuck:
        pass
    context.memo["sign", term] = best
    return best


@remembered()
def evident(context: Context, claim: Term) -> Fact | None:
    if claim in context.known:
        return context.known[claim]
    if claim.op == "implies" and (denied := context.known.get(denial(claim.args[0]))):
        return by_z3(claim, [denied])
    if claim.op in ("and", "implies", "forall"):
        return introduce(context, claim, evident)
    if claim.op == "eq" and claim.args[0] is claim.args[1]:
        return same(claim.args[0])
    comparison = claim.args[0] if claim.op == "not" else claim
    if is_comparison(comparison) and (comparison is claim or comparison.op == "eq"):
        left, right = comparison.args
        term = left if right is ZERO else difference(comparison)
        wanted = NOT_ZERO if comparison is not claim else RELATION_SIGNS[claim.op]
        found = sign(context, term)
        if is_within(found.signs, combined("mul", wanted, NEGATIVE) if right is ZERO else wanted):
            return by_z3(claim, [found.fact])
    elif claim.op == "or":
        part = next(filter(None, (evident(context, part) for part in claim.args)), None)
        return part and by_z3(claim, [part])
    elif claim.op == "not" and denial(comparison) is not claim:
        pushed = evident(context, denial(comparison))
        return pushed and by_z3(claim, [pushed])
    elif claim.op == "bounded":
        return bounded.prove(context, claim, evident, hypotheses_about)
    elif claim.op == "not" and comparison.op == "forall":
        return _by_plain_example(context, claim)
    else:
        about = (*hypotheses_about(context, comparison), *description(context, comparison))
        for fact in about:
            if fact.claim is claim:
                return fact
            if fact.claim.op == "eq" and fact.left is claim and (meant := evident(context, fact.right)):
                return detached(flipped(fact), meant)
    return None


def _by_plain_example(context: Context, claim: Term) -> Fact | None:
    """`not all`, at the start of its range or at a known index."""
    quantified = claim.args[0]
    guards = (term for term in subterms(quantified) if term.op == "le" and term.args[1].op == "bound")
    starts = [guard.args[0] for guard in guards if not guard.args[0].loose]
    return by_example(claim, [*starts[:1], *_indices(context, quantified)], partial(evident, context))
