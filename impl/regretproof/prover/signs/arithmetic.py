"""The signs that a term may have, and how they combine."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import IntFlag
from functools import cache, partial, reduce
from typing import NamedTuple

from flint import fmpq

from regretproof.logic.algebra import literal_exponent
from regretproof.logic.smtlib import Theory
from regretproof.logic.terms import FALSE, TRUE, ZERO, Term, eq, le, lt, make, nonzero
from regretproof.prover.facts import Fact, by_schema, by_z3


class Signs(IntFlag):
    """The signs that a value may have."""

    NEGATIVE, NULL, POSITIVE = 1, 2, 4
    NOT_POSITIVE, NOT_ZERO, NOT_NEGATIVE, ANY = 3, 5, 6, 7

    def __and__(self, other: int) -> Signs:
        # The inherited operator takes a tenth of a search's time.
        return _ALL_SIGNS[int.__and__(self, other)]

    @property
    def is_strict(self) -> bool:
        return self is POSITIVE or self is NEGATIVE


_ALL_SIGNS = [Signs(value) for value in range(8)]
NEGATIVE, NULL, POSITIVE = Signs.NEGATIVE, Signs.NULL, Signs.POSITIVE
NOT_POSITIVE, NOT_ZERO, NOT_NEGATIVE, ANY = Signs.NOT_POSITIVE, Signs.NOT_ZERO, Signs.NOT_NEGATIVE, Signs.ANY
RELATION_SIGNS = {"lt": POSITIVE, "le": NOT_NEGATIVE, "eq": NULL}


def signs_of_number(value: fmpq | int) -> Signs:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else NULL


def _values(signs: Signs) -> list[int]:
    return [value for value in (-2, -1, 0, 1, 2) if signs & signs_of_number(value)]


@cache
def combined(op: str, first: Signs, second: Signs) -> Signs:
    """The signs of a sum or a product."""
    result = Signs(0)
    for a in _values(first):
        for b in _values(second):
            result |= signs_of_number(a + b if op == "add" else a * b)
    return result


@cache
def powered(signs: Signs, exponent: int) -> Signs:
    if exponent < 0 and signs & NULL:
        return ANY
    return Signs(sum({signs_of_number(value ** abs(exponent)) for value in _values(signs)}))


@cache
def is_within(signs: Signs, wanted: Signs) -> bool:
    return signs & wanted == signs


def direction(signs: Signs) -> int:
    """1 if the value is not negative, -1 if it is not positive, else 0."""
    return 1 if is_within(signs, NOT_NEGATIVE) else -1 if is_within(signs, NOT_POSITIVE) else 0


def sign_claim(signs: Signs, term: Term) -> Term:
    if signs in (POSITIVE, NOT_NEGATIVE, NULL):
        return (lt if signs is POSITIVE else le if signs is NOT_NEGATIVE else eq)(ZERO, term)
    if signs in (NEGATIVE, NOT_POSITIVE):
        return (lt if signs is NEGATIVE else le)(term, ZERO)
    return nonzero(term) if signs is NOT_ZERO else TRUE if signs else FALSE


class Sign(NamedTuple):
    signs: Signs
    fact: Fact  # its claim is `sign_claim(signs, term)`


UNKNOWN = Sign(ANY, by_z3(TRUE))


def meet(term: Term, first: Sign, second: Sign) -> Sign:
    """What two findings on the term's sign say together."""
    signs = first.signs & second.signs
    if not signs or signs in (first.signs, second.signs):
        return second if signs == second.signs != first.signs else first
    return Sign(signs, by_z3(sign_claim(signs, term), [first.fact, second.fact]))


def signs_of_product(powers: Iterable[tuple[Signs, int]]) -> Signs:
    result = POSITIVE
    for signs, power in powers:
        result = combined("mul", result, powered(signs, power))
    return result


def composite_sign(term: Term, sign_of: Callable[[Term], Sign]) -> Sign:
    """The sign of a sum, product, quotient or power, from the signs of its arguments."""
    exponent = literal_exponent(term)
    found = {part: sign_of(part) for part in (term.args if exponent is None else term.args[:1])}
    if term.op == "add":
        result = reduce(partial(combined, "add"), (part.signs for part in found.values()), NULL)
    elif term.op == "mul":
        result = signs_of_product((found[part].signs, term.args.count(part)) for part in found)
    elif exponent is None:
        top, bottom = (found[part].signs for part in term.args)
        result = ANY if bottom & NULL else combined("mul", top, bottom)
    else:
        result = powered(found[term.args[0]].signs, exponent)
    if result is ANY:
        return UNKNOWN

    def schema(*values: Term) -> list[Term]:
        table = dict(zip(found, values, strict=True))
        whole = make(term.op, *(table.get(arg, arg) for arg in term.args))
        return [*(sign_claim(found[part].signs, table[part]) for part in found), sign_claim(result, whole)]

    facts = [part.fact for part in found.values()]
    return Sign(result, by_schema(schema, list(found), facts, Theory.POLYNOMIAL))
