"""Irrational numbers in a normal form, which settles ties that no ball can.

A number is a rational combination of products of rational powers of atoms. Every atom is positive, so the
laws of powers and logarithms always hold. Equal forms are equal numbers; unequal forms prove nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from math import ceil, floor
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq, fmpz

from regretproof.evaluation.outcomes import Undecided
from regretproof.logic.terms import ONE, ZERO, Term, make, number

_MAX_TERMS, _MAX_DEPTH, _MAX_BITS = 120, 12, 20_000


class TooLarge(Undecided):
    """The form is past its limits. A ball can stand in for it."""


class Atom(NamedTuple):
    """An "integer" above 1, a positive "sum", the absolute "ln" of an atom, or the "exp" of a product."""

    kind: str
    content: Any
    depth: int = 0


Product = frozenset[tuple[Atom, Fraction]]
_UNIT: Product = frozenset()


def rational_ball(value: int | Fraction) -> arb:
    return arb(value) if isinstance(value, int) else arb(fmpq(value.numerator, value.denominator))


def _nested(kind: str, content: Any, inner: Iterable[Atom]) -> Atom:
    depth = 1 + max((atom.depth for atom in inner), default=0)
    if depth > _MAX_DEPTH:
        raise TooLarge
    return Atom(kind, content, depth)


@lru_cache(maxsize=4096)
def _atom_ball(atom: Atom, precision: int) -> arb:
    match atom.kind:
        case "integer":
            return arb(atom.content)
        case "sum":
            return atom.content.ball()
        case "ln":
            return abs(_atom_ball(atom.content, precision).log())
    return _product_ball(atom.content).exp()


def _product_ball(product: Product) -> arb:
    result = arb(1)
    for atom, exponent in product:
        result *= _atom_ball(atom, ctx.prec) ** rational_ball(exponent)
    return result


def _strict_sign(ball: arb) -> int:
    if not (ball > 0 or ball < 0):
        raise TooLarge
    return 1 if ball > 0 else -1


@lru_cache(maxsize=4096)
def _factors(value: Fraction) -> tuple[tuple[Atom, int], ...]:
    """A large cofactor is left whole, which can only hide a tie."""
    return tuple(
        (Atom("integer", int(base)), sign * int(count))
        for whole, sign in ((fmpz(value.numerator), 1), (fmpz(value.denominator), -1))
        for base, count in (whole.factor() if whole.bit_length() < 90 else whole.factor(trial_limit=200))
    )


class ClosedForm:
    __slots__ = ("_hash", "terms")

    def __init__(self, terms: Mapping[Product, Fraction]) -> None:
        self.terms = {product: factor for product, factor in terms.items() if factor}
        self._hash: int | None = None
        if len(self.terms) > _MAX_TERMS or any(
            factor.numerator.bit_length() + factor.denominator.bit_length() > _MAX_BITS
            for factor in self.terms.values()
        ):
            raise TooLarge

    @staticmethod
    def of(value: int | Fraction | ClosedForm) -> ClosedForm:
        return value if isinstance(value, ClosedForm) else ClosedForm({_UNIT: Fraction(value)})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ClosedForm) and self.terms == other.terms

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash

    def rational(self) -> Fraction | None:
        return self.terms.get(_UNIT, Fraction(0)) if self.terms.keys() <= {_UNIT} else None

    def ball(self) -> arb:
        return sum((rational_ball(factor) * _product_ball(p) for p, factor in self.terms.items()), arb(0))

    def __add__(self, other: ClosedForm) -> ClosedForm:
        return _total((self, other))

    def __mul__(self, other: ClosedForm) -> ClosedForm:
        if len(self.terms) * len(other.terms) > 4 * _MAX_TERMS:
            raise TooLarge
        return _total(_term(a * b, (*p, *q)) for p, a in self.terms.items() for q, b in other.terms.items())

    def is_zero(self) -> bool:
        """Whether it cancels once the denominators are cleared."""
        form = self
        for _ in range(4 * _MAX_DEPTH):
            below = [(a, e) for product in form.terms for a, e in product if a.kind == "sum" and e < 0]
            if not below:
                break
            atom, exponent = min(below, key=lambda power: (-power[0].depth, power[1]))
            clearing = (atom, Fraction(ceil(-exponent)))
            form = _total(_term(factor, (*product, clearing)) for product, factor in form.terms.items())
        return not form.terms

    def _factored(self) -> tuple[int, list[tuple[Atom, Fraction]]]:
        """The sign, and the absolute value as powers of atoms. The number is not 0."""
        sign = _strict_sign(self.ball())
        lead, factor = max(self.terms.items(), key=lambda item: _size(*item))
        powers = [*lead, *((atom, Fraction(count)) for atom, count in _factors(abs(factor)))]
        if len(self.terms) > 1:
            inverse = [(atom, -exponent) for atom, exponent in lead]
            rest = _total(_term(a * sign / abs(factor), (*p, *inverse)) for p, a in self.terms.items())
            powers.append((_nested("sum", rest, (atom for p in rest.terms for atom, _ in p)), Fraction(1)))
        return sign, powers

    def power(self, exponent: Fraction) -> ClosedForm:
        """The number is not 0, and it is positive unless the exponent is whole."""
        if exponent.denominator == 1 and 0 < exponent <= 8:
            return reduce(ClosedForm.__mul__, [self] * int(exponent))
        sign, powers = self._factored()
        return _term(Fraction(sign if exponent.numerator % 2 else 1), ((a, e * exponent) for a, e in powers))

    def ln(self) -> ClosedForm:
        """The number is positive."""
        return _total(
            _term(exponent, atom.content)
            if atom.kind == "exp"
            else _term(exponent * _ln_sign(atom), [(_nested("ln", atom, [atom]), Fraction(1))])
            for atom, exponent in self._factored()[1]
        )

    def exp(self) -> ClosedForm:
        powers = []
        for product, factor in self.terms.items():
            match list(product):
                case [(Atom("ln", inner), 1)]:
                    powers.append((inner, factor * _ln_sign(inner)))
                case _:
                    powers.append((_nested("exp", product, (atom for atom, _ in product)), factor))
        return _term(Fraction(1), powers)

    def as_term(self) -> Term:
        parts = sorted(self.terms.items(), key=lambda item: (item[1] < 0, bool(item[0]), _size(*item)))
        return reduce(Term.__add__, [_product_term(*part) for part in parts] or [ZERO])


def _size(product: Product, factor: Fraction) -> float:
    return float((abs(rational_ball(factor)) * _product_ball(product)).log())


def _ln_sign(atom: Atom) -> int:
    return _strict_sign(_atom_ball(atom, ctx.prec) - 1)


def _total(forms: Iterable[ClosedForm]) -> ClosedForm:
    terms: dict[Product, Fraction] = {}
    for form in forms:
        for product, factor in form.terms.items():
            terms[product] = terms[product] + factor if product in terms else factor
    return ClosedForm(terms)


def _term(factor: Fraction, powers: Iterable[tuple[Atom, Fraction]]) -> ClosedForm:
    """Whole powers of integers go into the factor, and positive whole powers of sums are multiplied out."""
    exponents: dict[Atom, Fraction] = {}
    for atom, exponent in powers:
        exponents[atom] = exponents[atom] + exponent if atom in exponents else exponent
    sums: list[ClosedForm] = []
    for atom, exponent in exponents.items():
        whole = floor(exponent)
        if whole and atom.kind == "integer":
            if abs(whole) * atom.content.bit_length() > _MAX_BITS:
                raise TooLarge
            factor *= Fraction(atom.content) ** whole
            exponents[atom] -= whole
        elif 0 < whole <= 8 and atom.kind == "sum":
            sums += [atom.content] * whole
            exponents[atom] -= whole
    product = frozenset(power for power in exponents.items() if power[1])
    return reduce(ClosedForm.__mul__, sums, ClosedForm({product: factor}))


def _power_term(atom: Atom, exponent: Fraction) -> Term:
    match atom.kind:
        case "exp":
            return make("exp", _product_term(atom.content, exponent))
        case "ln":
            base = make("ln", _power_term(atom.content, Fraction(1)))
            base = base if _ln_sign(atom.content) > 0 else -base
        case _:
            base = atom.content.as_term() if atom.kind == "sum" else number(atom.content)
    return base if exponent == 1 else make("sqrt", base) if exponent == Fraction(1, 2) else base**exponent


def _product_term(product: Product, factor: Fraction) -> Term:
    powers = [(atom, exponent) for atom, exponent in product if atom.kind != "integer"]
    roots: dict[Fraction, int] = {}  # sqrt(6) reads better than sqrt(2) * sqrt(3)
    for atom, exponent in product.difference(powers):
        roots[exponent] = roots.get(exponent, 1) * atom.content
    powers += [(Atom("integer", base), exponent) for exponent, base in roots.items()]
    powers.sort(key=lambda power: (power[0].depth, float(_atom_ball(power[0], ctx.prec))))
    above = [_power_term(atom, e) for atom, e in powers if e > 0 or atom.kind == "exp"]
    below = [_power_term(atom, -e) for atom, e in powers if e < 0 and atom.kind != "exp"]
    parts = (above or [ONE]) if factor == 1 else [number(factor), *above]
    return reduce(Term.__truediv__, below, parts[0] if len(parts) == 1 else make("mul", *parts))
