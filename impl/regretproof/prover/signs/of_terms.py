"""The sign of a term, without a solver: from its parts, from a few facts added up, or from its factors."""

from collections.abc import Sequence
from functools import partial

from regretproof.language.tags import Tag
from regretproof.logic import kernel
from regretproof.logic.algebra import denominator, is_arithmetic, skeleton
from regretproof.logic.terms import Term, eq, nonzero
from regretproof.prover.algebra.constraints import Constraint, flattened
from regretproof.prover.algebra.polynomials import Monomial, Stuck, factorised, monomial_term, numeral
from regretproof.prover.context import Context, Table, remembered
from regretproof.prover.facts import Fact, by_z3, cut, deferred, same
from regretproof.prover.signs.arithmetic import (
    NEGATIVE,
    NOT_ZERO,
    NULL,
    POSITIVE,
    UNKNOWN,
    Sign,
    composite_sign,
    meet,
    sign_claim,
    signs_of_number,
)
from regretproof.prover.signs.known_facts import description, hypotheses_about
from regretproof.prover.signs.linear_combination import (
    Lookup,
    by_monomial,
    constraints_with,
    linear_sign,
    nonzero_terms,
)

_EXACT = (POSITIVE, NEGATIVE, NULL)
_SIGNS: Table[Term, Sign] = Table()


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


@remembered()
def _own_constraints(context: Context) -> dict[Monomial, list[Constraint]]:
    return by_monomial(context.new)


@remembered(())
def _constraints_on(context: Context, monomial: Monomial) -> Sequence[Constraint]:
    found: list[Constraint] = []
    for outer in context.lineage():
        found += _own_constraints(outer).get(monomial, ())
    if len(monomial) > 1 or monomial[0][1] > 1 or is_arithmetic(monomial[0][0]):
        own = _structural_sign(context, monomial_term(monomial))
        found += constraints_with(monomial, [own.fact])
    derived = [fact for atom, _ in monomial for fact in hypotheses_about(context, atom)]
    described = (atom for atom, _ in monomial if len(monomial) == 1 or atom.op == "floor")
    derived += [fact for atom in described for fact in description(context, atom)]
    distinct = {constraint.key: constraint for constraint in (*found, *constraints_with(monomial, derived))}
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


def _lookup(context: Context, term: Term) -> Lookup:
    """A definition that is arithmetic has no monomial of its own, so its rules are found from the term."""
    defined = filter(is_arithmetic, context.library.occurrences(Tag.SIGN, term, only_compound=True))
    extra = by_monomial(fact for part in defined for fact in description(context, part))
    if not extra:
        return partial(_constraints_on, context)
    return lambda monomial: [*extra.get(monomial, ()), *_constraints_on(context, monomial)]


def note_sign(context: Context, term: Term, found: Sign) -> None:
    """Keeps a sign that was found another way, such as that of a term's normal form."""
    _SIGNS.of(context)[term] = meet(term, sign(context, term), found)


def sign(context: Context, term: Term) -> Sign:
    return _SIGNS.of(context).get(term) or _sign(context, term)


@remembered(UNKNOWN)
def _sign(context: Context, term: Term) -> Sign:
    if term.op == "number":
        signs = signs_of_number(term.data)
        return Sign(signs, by_z3(sign_claim(signs, term)))
    home = context.home(term)
    best = UNKNOWN if home is context else sign(home, term)
    for outer in context.parent.lineage() if context.parent else ():
        if best.signs not in _EXACT and (noted := _SIGNS.of(outer).get(term)):
            best = meet(term, best, noted)
    try:
        if best.signs not in _EXACT and is_arithmetic(term):
            best = meet(term, best, _structural_sign(context, term))
        if best.signs not in _EXACT:
            best = meet(term, best, linear_sign(_lookup(context, term), term, best.signs))
        if best.signs not in _EXACT and term.op == "add":
            best = meet(term, best, _factored_sign(context, term))
        if best.signs not in _EXACT and best.signs & NULL:
            best = meet(term, best, _stated_nonzero(context, term))
    except Stuck:
        pass
    _SIGNS.of(context)[term] = best
    return best
