"""Polynomials with rational coefficients, over opaque terms that may have negative powers.

A sum in a denominator is factorised, and each irreducible factor counts as one more opaque term, a *group*.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from regretproof.logic.algebra import MAX_NESTED_POWER, literal_exponent
from regretproof.logic.terms import ONE, ZERO, Symbol, Term, make, number, term_cache
from regretproof.prover.limits import Limit

Monomial = tuple[tuple[Term, int], ...]
_MOST_MONOMIALS = Limit.MONOMIALS.most


class Stuck(Exception):
    """A term has no normal form here: it is too large, or a denominator may be zero."""


def numeral(value: fmpq) -> Term:
    return number(int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q)))


def is_local(symbol: Symbol) -> bool:
    return "#" in symbol.name


@term_cache
def rank(term: Term) -> tuple[int, int, tuple[str, ...]]:
    """A fixed order of terms. Local variables only break ties, so their names do not reorder a body."""
    inner = [rank(arg) for arg in term.args]
    own: tuple[str, ...]
    if term.op == "bound":
        label, own = "#", (f"~{999 - term.data[0]}",)
    elif term.op == "apply" and is_local(term.data):
        label, own = "#", (term.data.name.partition("#")[2].rjust(8),)
    else:
        label, own = term.data.name if term.op == "apply" else f"{term.op}{term.data}", ()
    locals_in_order = own + tuple(name for _, _, names in inner for name in names)
    return (
        term.size,
        hash((zlib.crc32(label.encode()), *(code for _, code, _ in inner))),
        locals_in_order[:64],
    )


@term_cache
def monomial_rank(monomial: Monomial) -> tuple[object, ...]:
    ranks = [(rank(atom), power) for atom, power in monomial]
    return sum(abs(power) for _, power in monomial), [(r[:2], power) for r, power in ranks], ranks


def monomial_of(powers: Iterable[tuple[Term, int]]) -> Monomial:
    merged: dict[Term, int] = {}
    for atom, power in powers:
        merged[atom] = merged.get(atom, 0) + power
    return tuple([(atom, merged[atom]) for atom in sorted(merged, key=rank) if merged[atom]])


@term_cache
def times(first: Monomial, second: Monomial) -> Monomial:
    return monomial_of(first + second) if first and second else first or second


@term_cache
def divides(part: Monomial, whole: Monomial) -> bool:
    powers = dict(whole)
    return all(power * powers.get(atom, 0) >= power * power for atom, power in part)


@term_cache
def inverse(monomial: Monomial) -> Monomial:
    return tuple((atom, -power) for atom, power in monomial)


def total(parts: list[Term]) -> Term:
    return make("add", *parts) if len(parts) > 1 else parts[0] if parts else ZERO


def product(factors: list[Term]) -> Term:
    return make("mul", *factors) if len(factors) > 1 else factors[0] if factors else ONE


@term_cache
def monomial_term(monomial: Monomial) -> Term:
    if any(abs(power) > MAX_NESTED_POWER for _, power in monomial):
        raise Stuck
    top = product([atom for atom, power in monomial for _ in range(power)])
    bottom = [atom for atom, power in monomial for _ in range(-power)]
    return top / product(bottom) if bottom else top


@term_cache
def factors_of(term: Term) -> Monomial:
    """The factors as they are written, with nothing multiplied out."""
    exponent = literal_exponent(term)
    if term.op == "mul":
        return monomial_of(pair for arg in term.args for pair in factors_of(arg))
    if term.op == "div":
        return times(factors_of(term.args[0]), inverse(factors_of(term.args[1])))
    if exponent is not None:
        return monomial_of((factor, power * exponent) for factor, power in factors_of(term.args[0]))
    return () if term is ONE else ((term, 1),)


def is_group(atom: Term) -> bool:
    return atom.op == "add"


class Poly:
    def __init__(self, coefficients: Iterable[tuple[Monomial, fmpq]] = ()) -> None:
        sums: dict[Monomial, fmpq] = {}
        for monomial, value in coefficients:
            sums[monomial] = sums[monomial] + value if monomial in sums else value
        self.coefficients = sums if all(sums.values()) else {m: a for m, a in sums.items() if a}
        if len(sums) > _MOST_MONOMIALS and not Limit.MONOMIALS.allows(len(self.coefficients)):
            raise Stuck

    @staticmethod
    def single(monomial: Monomial, value: fmpq | int = 1) -> Poly:
        return Poly([(monomial, fmpq(value))])

    def __iter__(self) -> Iterator[tuple[Monomial, fmpq]]:
        return iter(self.coefficients.items())

    def __len__(self) -> int:
        return len(self.coefficients)

    def __getitem__(self, monomial: Monomial) -> fmpq:
        return self.coefficients.get(monomial, _NOTHING)

    def __add__(self, other: Poly) -> Poly:
        return Poly([*self, *other])

    def __sub__(self, other: Poly) -> Poly:
        return self + other.scaled(-1)

    def __mul__(self, other: Poly) -> Poly:
        if not Limit.MONOMIAL_PRODUCTS.allows(len(self) * len(other)):
            raise Stuck
        return Poly([(times(m, n), a * b) for m, a in self for n, b in other])

    def __pow__(self, exponent: int) -> Poly:
        if len(self) == 1:
            ((monomial, value),) = self
            return Poly.single(
                monomial_of((atom, power * exponent) for atom, power in monomial), value**exponent
            )
        result = UNIT
        for _ in range(exponent):
            result *= self
        return result

    def scaled(self, value: fmpq | int, monomial: Monomial = ()) -> Poly:
        result = Poly()
        if value:  # distinct terms stay distinct, so nothing needs to be merged
            pairs = self.coefficients.items()
            result.coefficients = {times(m, monomial) if monomial else m: a * value for m, a in pairs}
        return result

    @property
    def is_constant(self) -> bool:
        return not any(self.coefficients)

    @cached_property
    def atoms(self) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(atom for monomial in self.coefficients for atom, _ in monomial))

    @cached_property
    def ordered(self) -> list[tuple[Monomial, fmpq]]:
        """Simplest first."""
        return sorted(self, key=lambda pair: monomial_rank(pair[0]))

    @cached_property
    def ray(self) -> frozenset[tuple[Monomial, str]]:
        """Equal for polynomials that differ by a positive factor. A fraction hashes faster as text."""
        scale = max(map(abs, self.coefficients.values()), default=1)
        return frozenset([(m, str(a / scale)) for m, a in self])

    @cached_property
    def term(self) -> Term:
        parts = [
            numeral(a) if not m else monomial_term(m) if a == 1 else numeral(a) * monomial_term(m)
            for m, a in reversed(self.ordered)
        ]
        return total(parts)


_NOTHING = fmpq(0)
UNIT = Poly.single(())


@term_cache
def polynomial(term: Term, divide: bool = True) -> Poly:
    """The term's arithmetic, multiplied out. Without `divide`, a quotient by an unknown stays opaque."""
    exponent = literal_exponent(term)
    if term.op == "number":
        return Poly.single((), fmpq(*term.data.as_integer_ratio()))
    if term.op == "add":
        return cancelled(Poly(pair for arg in term.args for pair in polynomial(arg, divide)))
    if term.op == "mul":
        result = UNIT
        for arg in term.args:
            result *= polynomial(arg, divide)
        return cancelled(result)
    if term.op == "div" and (divide or (term.args[1].op == "number" and term.args[1].data)):
        return cancelled(polynomial(term.args[0], divide) * _reciprocal(term.args[1]))
    if exponent is not None and (divide or exponent >= 0):
        return (polynomial(term.args[0], divide) if exponent >= 0 else _reciprocal(term.args[0])) ** abs(
            exponent
        )
    return Poly.single(((term, 1),))


def _reciprocal(term: Term) -> Poly:
    content, factors = factorised(term)
    if not content:
        raise Stuck
    return expanded(1 / content, inverse(factors))


def expanded(content: fmpq, factors: Monomial) -> Poly:
    """The product, with groups that are not in the denominator multiplied out."""
    result = Poly.single(tuple(pair for pair in factors if pair[1] < 0 or not is_group(pair[0])), content)
    for atom, power in factors:
        if power > 0 and is_group(atom):
            result *= polynomial(atom) ** power
    return result


def split_off(poly: Poly, atom: Term, power: int = 1) -> tuple[Poly, Poly]:
    """What multiplies this power of the atom, and the other terms."""
    terms = Poly(pair for pair in poly if (atom, power) in pair[0])
    return terms.scaled(1, ((atom, -power),)), poly - terms


def leading_quotient(poly: Poly, divisor: Poly) -> Poly:
    """The terms that the divisor's leading term divides, divided by it."""
    monomial, value = divisor.ordered[-1]
    return Poly(pair for pair in poly if divides(monomial, pair[0])).scaled(1 / value, inverse(monomial))


def common_factor(poly: Poly) -> Monomial:
    """The largest monomial that leaves no negative power when it is divided out."""
    tables = [dict(monomial) for monomial in poly.coefficients]
    return monomial_of((atom, min(table.get(atom, 0) for table in tables)) for atom in poly.atoms)


def _to_flint(atoms: tuple[Term, ...], poly: Poly) -> Any:
    ring = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex")
    tables = ((dict(monomial), value) for monomial, value in poly)
    return ring.from_dict({tuple(table.get(atom, 0) for atom in atoms): value for table, value in tables})


def _from_flint(atoms: tuple[Term, ...], poly: Any) -> Poly:
    return Poly(
        (monomial_of(zip(atoms, map(int, powers), strict=True)), value) for powers, value in poly.terms()
    )


def cancelled(poly: Poly, partly: bool = False) -> Poly:
    """Cancels a group against the terms over it where it divides them, or `partly`, leaving a remainder."""
    products = {atom for atom in poly.atoms if atom.op == "inner"}
    if products and any(map(is_group, poly.atoms)):
        # The coefficient of each inner product is a fraction of its own.
        shares: dict[Monomial, list[tuple[Monomial, fmpq]]] = {}
        for m, a in poly:
            key = tuple(pair for pair in m if pair[0] in products)
            shares.setdefault(key, []).append((times(m, inverse(key)), a))
        return Poly(
            pair for key, share in shares.items() for pair in cancelled(Poly(share), partly).scaled(1, key)
        )
    for group in filter(is_group, poly.atoms):
        lowest, divisor = min(dict(m).get(group, 0) for m in poly.coefficients), polynomial(group)
        over = Poly((m, a) for m, a in poly if (group, lowest) in m)
        if lowest < 0 and (partly or (len(over) > 1 and set(divisor.atoms) <= set(over.atoms))):
            shift = tuple(pair for pair in common_factor(over) if pair[1] < 0)
            top = over.scaled(1, inverse(shift))
            atoms = tuple(sorted({*top.atoms, *divisor.atoms}, key=rank))
            quotient, remainder = (
                _from_flint(atoms, part) for part in divmod(_to_flint(atoms, top), _to_flint(atoms, divisor))
            )
            if quotient and (partly or not remainder):
                lower = quotient.scaled(1, times(shift, ((group, 1),))) + remainder.scaled(1, shift)
                return cancelled(poly - over + lower, partly)
    return poly


def over_one_denominator(poly: Poly) -> tuple[Poly, Monomial]:
    """A polynomial without negative powers or groups, and the monomial that it is multiplied by."""
    outer = common_factor(poly)
    top = Poly(pair for m, a in poly for pair in expanded(a, times(m, inverse(outer))))
    inner = common_factor(top)
    return top.scaled(1, inverse(inner)), times(outer, inner)


@term_cache
def factorised(term: Term) -> tuple[fmpq, Monomial]:
    """A number times irreducible factors. In each group, the simplest monomial has coefficient 1."""
    exponent = literal_exponent(term)
    if term.op in ("mul", "div") or exponent is not None:
        powers = [1] * len(term.args) if term.op == "mul" else [1, -1] if exponent is None else [exponent]
        content, factors = fmpq(1), list[tuple[Term, int]]()
        for arg, power in zip(term.args, powers, strict=False):
            value, inner = factorised(arg)
            if not value and power < 0:
                raise Stuck
            content *= value**power
            factors += [(atom, own * power) for atom, own in inner]
        return content, monomial_of(factors)
    top, outer = over_one_denominator(polynomial(term))
    if top.is_constant:
        return top[()], outer if top else ()
    content, parts = fmpq(1), [(top, 1)]
    if any(len(monomial) > 1 or monomial[0][1] > 1 for monomial in top.coefficients if monomial):
        leading, found = _to_flint(top.atoms, top).factor()
        content = leading
        parts = [(_from_flint(top.atoms, part), int(power)) for part, power in found]
    factors = list(outer)
    for part, power in parts:
        content *= part.ordered[0][1] ** power
        factors.append((part.scaled(1 / part.ordered[0][1]).term, power))
    return content, monomial_of(factors)
