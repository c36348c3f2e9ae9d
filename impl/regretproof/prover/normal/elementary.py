"""Laws of exp, ln, sqrt and powers.

Logs and roots are split into one for each factor. The exps of a monomial are merged into one, and a
positive number's power is an exp.
"""

from math import floor

from flint import fmpq, fmpz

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
from regretproof.prover.normal.steps import Normalise, Step, by_lemma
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
from regretproof.prover.signs.side_conditions import identity, note_sign, sign

_LARGEST_SPLIT = 2**48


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
    primes = fmpz(value.numerator).factor() if value < _LARGEST_SPLIT else []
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


def _split(context: Context, op: str, argument: Term, whole: Sign) -> Fact | None:
    found = _signed_factor(context, argument, strict=op == "ln")
    if found is None:
        return None
    x, side, y = found
    scale = x if side > 0 else ONE / x
    if y.op != "number":
        note_sign(
            context, y, factor_sign(identity(context, argument, y * scale), whole, sign(context, scale))
        )
    equation = identity(context, argument, x * y if side > 0 else y / x)
    return by_lemma(context, f"{op}_{'mul' if side > 0 else 'div'}", equation, x=x, y=y, z=argument)


def _ln(context: Context, term: Term, _: Normalise) -> Fact | None:
    (argument,) = term.args
    if argument is ONE:
        return by_lemma(context, "ln_one")
    if argument.op in ("exp", "sqrt"):
        return by_lemma(context, f"ln_{argument.op}", x=argument.args[0])
    positive = by_nearby_facts(context, lt(ZERO, argument))
    if positive is None:
        return None
    note_sign(context, argument, Sign(POSITIVE, positive))
    return _split(context, "ln", argument, Sign(POSITIVE, positive))


def _sqrt(context: Context, term: Term, _: Normalise) -> Fact | None:
    (argument,) = term.args
    if argument in (ZERO, ONE):
        return by_lemma(context, "sqrt_zero" if argument is ZERO else "sqrt_one")
    if argument.op == "exp":
        return by_lemma(context, "sqrt_exp", x=argument.args[0])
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
    return _split(context, "sqrt", argument, sign(context, argument))


def _exp(context: Context, term: Term, _: Normalise) -> Fact | None:
    (argument,) = term.args
    if argument is ZERO:
        return by_lemma(context, "exp_zero")
    poly = polynomial(argument)
    for monomial, value in poly:
        is_log = len(monomial) == 1 and monomial[0][1] == 1 and monomial[0][0].op == "ln"
        if is_log and abs(value) <= MAX_POWER and (floor(value) or value == fmpq(1, 2)):
            log = monomial[0][0]
            name, share = ("half", value) if not floor(value) else ("add", 1) if value > 0 else ("sub", -1)
            y = (poly - Poly.single(monomial, share)).term
            equation = identity(
                context, argument, y + log / 2 if name == "half" else y + log if share > 0 else y - log
            )
            positive = by_nearby_facts(context, lt(ZERO, log.args[0]))
            if positive and (
                found := by_lemma(
                    context, f"exp_{name}_ln", equation, positive, x=log.args[0], y=y, z=argument
                )
            ):
                return found
    return None


def _pow(context: Context, term: Term, _: Normalise) -> Fact | None:
    base, exponent = term.args
    if found := by_lemma(context, "pow_exp", by_nearby_facts(context, lt(ZERO, base)), x=base, y=exponent):
        return found
    if base is ZERO:
        return by_lemma(context, "zero_pow", x=base, y=exponent)
    if exponent is numeral(fmpq(1, 2)):
        return by_lemma(context, "pow_half", x=base)
    if exponent.sort is INT and 0 < polynomial(exponent)[()] <= MAX_POWER:
        lower = polynomial(exponent - 1).term
        return by_lemma(
            context, "pow_pred", identity(context, exponent, lower + 1), x=base, n=lower, m=exponent
        )
    return None


def _integer_pow(context: Context, term: Term, _: Normalise) -> Fact | None:
    return by_lemma(context, "integer_pow", a=term.args[0], n=term.args[1])


def _floor(context: Context, term: Term, _: Normalise) -> Fact | None:
    (argument,) = term.args
    if argument.op == "number" or argument.sort is INT:
        return by_z3(eq(term, number(floor(argument.data)) if argument.op == "number" else argument))
    return None


def is_reducible(monomial: Monomial) -> bool:
    exps = [power for atom, power in monomial if atom.op == "exp"]
    return exps not in ([], [1]) or any(
        power != 1 and (atom.op == "sqrt" or (atom.op in ("abs", "ite") and power > 1))
        for atom, power in monomial
    )


def reduction(context: Context, monomial: Monomial) -> tuple[Monomial, Fact] | None:
    """A part of the monomial that has a simpler form, and the equation that gives that form."""
    if not is_reducible(monomial):
        return None
    exps = [atom for atom, power in monomial if atom.op == "exp" for _ in range(min(power, 2))]
    if len(exps) > 1:
        merged = by_lemma(context, "exp_add", x=exps[0].args[0], y=exps[1].args[0])
        return (times(((exps[0], 1),), ((exps[1], 1),)), flipped(merged)) if merged else None
    for atom, power in monomial:
        found = None
        if power < 0 and atom.op in ("exp", "sqrt"):
            x = atom.args[0]
            if atom.op == "sqrt" and sign(context, x).signs is not POSITIVE:
                positive = by_lemma(context, "pos_of_sqrt_ne_zero", x=x)
                note_sign(context, x, Sign(POSITIVE, positive) if positive else UNKNOWN)
            found = by_lemma(context, f"one_div_{atom.op}", x=x)
        elif power > 1 and atom.op == "sqrt":
            found = by_lemma(context, "sqrt_mul_self", x=atom.args[0])
        elif power > 1 and atom.op == "abs":
            found = by_lemma(context, "abs_mul_self", x=atom.args[0])
        elif power > 1 and atom.op == "ite" and atom.args[1:] == (ONE, ZERO):
            found = by_lemma(context, "indicator_mul_self", c=atom.args[0])
        if found:
            return ((atom, -1 if power < 0 else 2),), found
    return None


STEPS: dict[str, Step] = {
    "ln": _ln,
    "exp": _exp,
    "sqrt": _sqrt,
    "pow": _pow,
    "ipow": _integer_pow,
    "floor": _floor,
}
