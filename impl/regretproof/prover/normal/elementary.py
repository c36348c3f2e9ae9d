"""Laws of exp, ln, sqrt and powers.

Logs and roots are split into one for each factor. The exps of a monomial are merged into one, and a
positive number's power is an exp.
"""

from math import floor

from flint import fmpq, fmpz

from regretproof.language.tags import Tag
from regretproof.logic.algebra import MAX_POWER
from regretproof.logic.smtlib import Theory
from regretproof.logic.terms import INT, ONE, ZERO, Term, eq, le, lt, number
from regretproof.prover.algebra.polynomials import (
    Monomial,
    Poly,
    expanded,
    factorised,
    numeral,
    polynomial,
    times,
)
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, by_schema, by_z3, flipped
from regretproof.prover.limits import Limit
from regretproof.prover.normal.steps import Normalise, Step, by_rewrite_rule
from regretproof.prover.signs.arithmetic import (
    ANY,
    NOT_NEGATIVE,
    NOT_ZERO,
    NULL,
    POSITIVE,
    UNKNOWN,
    Sign,
    combined,
    direction,
    sign_claim,
)
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.of_terms import identity, note_sign, sign
from regretproof.prover.signs.side_conditions import by_lemma


def factor_sign(split: Fact, whole: Sign, rest: Sign | None) -> Sign:
    """The sign of f, from `whole == f * rest`."""
    if rest and rest.signs.is_strict:
        signs = combined("mul", whole.signs, rest.signs)
    else:
        signs, rest = ANY if whole.signs & NULL else NOT_ZERO, UNKNOWN
    known = rest.signs

    def schema(z: Term, f: Term, r: Term) -> list[Term]:
        return [eq(z, f * r), sign_claim(whole.signs, z), sign_claim(known, r), sign_claim(signs, f)]

    terms = split.left, *split.right.args
    return Sign(signs, by_schema(schema, terms, (split, whole.fact, rest.fact), Theory.POLYNOMIAL))


def _prime_factor(value: fmpq) -> tuple[Term, int] | None:
    """A factor to take out of a positive number that is not yet a prime, and 1 or -1 for its side."""
    if value.denominator != 1:
        return number(int(value.q)), -1
    primes = fmpz(value.numerator).factor() if Limit.FACTORED_BITS.allows(value.p.bit_length()) else []
    return (number(int(primes[0][0])), 1) if primes and primes[0][0] != value else None


def _signed_factor(context: Context, term: Term, strict: bool) -> tuple[Term, int, Term] | None:
    """x that is positive, 1 or -1, and y, such that the term is y * x**(1 or -1) and y is not 1."""
    content, factors = factorised(term)
    if not factors:
        prime = _prime_factor(content) if content > 0 else None
        return prime and (*prime, numeral(content / fmpq(int(prime[0].data)) ** prime[1]))
    if abs(content) != 1:
        return numeral(abs(content)), 1, expanded(content / abs(content), factors).term
    for factor, power in factors:
        signs, side = sign(context, factor).signs, 1 if power > 0 else -1
        way = direction(signs) if not (strict and signs & NULL) else 0
        if way and (len(factors) > 1 or power != 1):
            rest = expanded(content * way, times(factors, ((factor, -side),))).term
            piece = polynomial(factor).scaled(way).term
            if not signs & NULL or direction(sign(context, rest).signs) > 0:
                return piece, side, rest
    return None


def _split(context: Context, term: Term, whole: Sign, of_product: str, of_quotient: str) -> Fact | None:
    """Takes a factor out of a log or a root, by one of the two lemmas."""
    (argument,) = term.args
    found = _signed_factor(context, argument, strict=term.op == "ln")
    if found is None:
        return None
    x, side, y = found
    scale = x if side > 0 else ONE / x
    if y.op != "number":
        note_sign(
            context, y, factor_sign(identity(context, argument, y * scale), whole, sign(context, scale))
        )
    equation = identity(context, argument, x * y if side > 0 else y / x)
    return by_lemma(context, of_product if side > 0 else of_quotient, equation, x=x, y=y, z=argument)


def _ln(context: Context, term: Term, _: Normalise) -> Fact | None:
    (argument,) = term.args
    positive = by_nearby_facts(context, lt(ZERO, argument))
    if positive is None:
        return None
    note_sign(context, argument, Sign(POSITIVE, positive))
    return _split(context, term, Sign(POSITIVE, positive), "ln_mul", "ln_div")


def _sqrt(context: Context, term: Term, _: Normalise) -> Fact | None:
    (argument,) = term.args
    fact = by_nearby_facts(context, le(ZERO, argument))
    if fact is None:
        return None
    note_sign(context, argument, Sign(NOT_NEGATIVE, fact))
    content, factors = factorised(argument)
    for factor, power in factors:
        rest = expanded(content, times(factors, ((factor, -2),))).term if power >= 2 else None
        if rest and direction(sign(context, rest).signs) > 0:
            equation = identity(context, argument, factor * factor * rest)
            return by_lemma(context, "sqrt_square_mul", equation, x=factor, y=rest, z=argument)
    return _split(context, term, sign(context, argument), "sqrt_mul", "sqrt_div")


def _exp(context: Context, term: Term, _: Normalise) -> Fact | None:
    (argument,) = term.args
    poly = polynomial(argument)
    for monomial, value in poly:
        is_log = len(monomial) == 1 and monomial[0][1] == 1 and monomial[0][0].op == "ln"
        if is_log and abs(value) <= MAX_POWER and (floor(value) or value == fmpq(1, 2)):
            log = monomial[0][0]
            if not floor(value):
                name, share, taken = "exp_half_ln", value, log / 2
            else:
                name, share, taken = ("exp_add_ln", 1, log) if value > 0 else ("exp_sub_ln", -1, -log)
            y = (poly - Poly.single(monomial, share)).term
            given = identity(context, argument, y + taken), by_nearby_facts(context, lt(ZERO, log.args[0]))
            if all(given) and (found := by_lemma(context, name, *given, x=log.args[0], y=y, z=argument)):
                return found
    return None


def _pow(context: Context, term: Term, _: Normalise) -> Fact | None:
    base, exponent = term.args
    if found := by_lemma(context, "pow_exp", by_nearby_facts(context, lt(ZERO, base)), x=base, y=exponent):
        return found
    if base is ZERO:
        return by_lemma(context, "zero_pow", x=base, y=exponent)
    if exponent.sort is INT and 0 < polynomial(exponent)[()] <= MAX_POWER:
        lower = polynomial(exponent - 1).term
        return by_lemma(
            context, "pow_pred", identity(context, exponent, lower + 1), x=base, n=lower, m=exponent
        )
    return None


def _floor(context: Context, term: Term, _: Normalise) -> Fact | None:
    (argument,) = term.args
    if argument.op == "number" or argument.sort is INT:
        return by_z3(eq(term, number(floor(argument.data)) if argument.op == "number" else argument))
    return None


def _power_of(atom: Term, power: int) -> Term:
    """The part of a power other than 1 that a rewrite rule may reduce."""
    return ONE / atom if power < 0 else atom * atom


def is_reducible(context: Context, monomial: Monomial) -> bool:
    return sum(1 for atom, _ in monomial if atom.op == "exp") > 1 or any(
        atom.op == "exp" or context.library.matching(Tag.REWRITE, _power_of(atom, power))
        for atom, power in monomial
        if power != 1 and atom.op != "apply"
    )


def reduction(context: Context, monomial: Monomial, normal: Normalise) -> tuple[Monomial, Fact] | None:
    """A part of the monomial that has a simpler form, and the equation that gives that form."""
    if not is_reducible(context, monomial):
        return None
    exps = [atom for atom, power in monomial if atom.op == "exp" for _ in range(min(power, 2))]
    if len(exps) > 1:
        merged = by_lemma(context, "exp_add", x=exps[0].args[0], y=exps[1].args[0])
        return (times(((exps[0], 1),), ((exps[1], 1),)), flipped(merged)) if merged else None
    for atom, power in monomial:
        if power < 0 and atom.op == "sqrt" and sign(context, atom.args[0]).signs is not POSITIVE:
            positive = by_lemma(context, "pos_of_sqrt_ne_zero", x=atom.args[0])
            note_sign(context, atom.args[0], Sign(POSITIVE, positive) if positive else UNKNOWN)
        if power != 1 and (found := by_rewrite_rule(context, _power_of(atom, power), normal)):
            return ((atom, -1 if power < 0 else 2),), found
    return None


STEPS: dict[str, Step] = {
    "ln": _ln,
    "exp": _exp,
    "sqrt": _sqrt,
    "pow": _pow,
    "floor": _floor,
}
