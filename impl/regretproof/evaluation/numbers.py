"""Rigorous arithmetic: exact while that is cheap, and otherwise in balls that hold the true value."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from math import floor, isqrt
from typing import Any, TypeAlias

from flint import arb, fmpq, fmpq_mat

from regretproof.evaluation.closed_forms import ClosedForm, TooLarge, rational_ball
from regretproof.evaluation.outcomes import TooLong, Undecided

Number: TypeAlias = int | Fraction | ClosedForm | arb
RATIONAL = (int, Fraction)
_MAX_INTEGER_BITS = 1 << 18


def ball(value: Number) -> arb:
    if isinstance(value, arb):
        return value
    if isinstance(value, RATIONAL):
        return rational_ball(value)
    if isinstance(value, ClosedForm):
        return value.ball()
    raise TooLong("arithmetic on a generic point")


def simplest(value: Fraction | ClosedForm) -> Number:
    rational = value.rational() if isinstance(value, ClosedForm) else value
    return value if rational is None else rational.numerator if rational.denominator == 1 else rational


def midpoint(value: arb) -> Fraction:
    if not value.is_finite() or abs((parts := value.mid().man_exp())[1]) > _MAX_INTEGER_BITS:
        raise Undecided("a number is too large")
    return Fraction(int(parts[0])) * Fraction(2) ** int(parts[1])


def sign(value: Number) -> int | None:
    if isinstance(value, RATIONAL):
        return 1 if value > 0 else -1 if value else 0
    enclosure = ball(value)
    if enclosure > 0 or enclosure < 0:
        return 1 if enclosure > 0 else -1
    with suppress(TooLarge):
        if value.is_zero() if isinstance(value, ClosedForm) else enclosure.is_zero():
            return 0
    return None


def known_sign(value: Number) -> int:
    if (result := sign(value)) is None:
        raise Undecided("a number cannot be told from 0")
    return result


class Numbers:
    """Fractions of more than `bits` bits become balls. With `closed`, irrationals keep a closed form.

    The arguments of an operation must meet the conditions in its row of the table of operators.
    """

    def __init__(self, bits: int, closed: bool) -> None:
        self.bits, self.closed = bits, closed

    def _kept(self, value: int | Fraction) -> Number:
        if value.denominator == 1:
            return value.numerator if value.numerator.bit_length() < _MAX_INTEGER_BITS else ball(value)
        size = value.denominator.bit_length() + value.numerator.bit_length()
        return value if size < self.bits else ball(value)

    def _inexact(self, form: Callable[..., ClosedForm], enclosure: Callable[..., arb], *args: Any) -> Number:
        if self.closed and all(isinstance(arg, (*RATIONAL, ClosedForm)) for arg in args):
            with suppress(TooLarge):
                return simplest(form(*map(ClosedForm.of, args)))
        return enclosure(*map(ball, args))

    def add(self, a: Number, b: Number) -> Number:
        if isinstance(a, RATIONAL) and isinstance(b, RATIONAL):
            return self._kept(a + b)
        return self._inexact(operator.add, operator.add, a, b) if self.closed else ball(a) + ball(b)

    def mul(self, a: Number, b: Number) -> Number:
        if isinstance(a, RATIONAL) and isinstance(b, RATIONAL):
            return self._kept(a * b)
        if (type(a) is int and not a) or (type(b) is int and not b):
            return 0
        return self._inexact(operator.mul, operator.mul, a, b) if self.closed else ball(a) * ball(b)

    def neg(self, a: Number) -> Number:
        return self.mul(-1, a)

    def sub(self, a: Number, b: Number) -> Number:
        return self.add(a, self.neg(b))

    def div(self, a: Number, b: Number) -> Number:
        if isinstance(b, RATIONAL):
            return self._kept(Fraction(a, b)) if isinstance(a, RATIONAL) else self.mul(a, Fraction(1, b))
        return self.mul(a, self._inexact(lambda x: x.power(Fraction(-1)), lambda x: 1 / x, b))

    def total(self, values: Iterable[Number]) -> Number:
        zero: Number = 0
        return reduce(self.add, values, zero)

    def dot(self, a: Iterable[Number], b: Iterable[Number]) -> Number:
        return self.total(map(self.mul, a, b))

    def effort(self, value: Number) -> int:
        """How many plain operations one with this number counts for."""
        if isinstance(value, RATIONAL):
            return 1 + ((value.numerator.bit_length() + value.denominator.bit_length()) // 400) ** 2
        return len(value.terms) ** 2 if isinstance(value, ClosedForm) else 1

    def pivot(self, column: Mapping[int, Number]) -> int | None:
        """The place of an entry that is not 0; None if all are."""
        place = next((place for place, entry in column.items() if sign(entry)), None)
        if place is None and None in map(sign, column.values()):
            raise Undecided("a number cannot be told from 0")
        return place

    def spectrum(self, rows: Sequence[Sequence[Number]]) -> list[Number]:
        """The eigenvalues of a symmetric matrix: exact up to quadratic irrationals, and otherwise balls."""
        if len(rows) == 2:
            (a, b), (_, c) = rows
            return self._roots(self.div(self.add(a, c), 2), self.sub(self.mul(a, c), self.mul(b, b)))
        upper = [[rows[min(i, j)][max(i, j)] for j in range(len(rows))] for i in range(len(rows))]
        near = [[x if isinstance(x, RATIONAL) else midpoint(ball(x)) for x in row] for row in upper]
        values: list[Number] = []
        for factor, _ in (
            fmpq_mat([[fmpq(*x.as_integer_ratio()) for x in row] for row in near]).charpoly().factor()[1]
        ):
            *lower, leading = (Fraction(int(c.p), int(c.q)) for c in factor.coeffs())
            match [simplest(c / leading) for c in lower]:
                case [constant]:
                    values.append(self.neg(constant))
                case [product, linear]:
                    values += self._roots(self.div(linear, -2), product)
                case _:
                    values += [root.real for root, _ in factor.complex_roots()]
        errors = [
            abs(ball(x) - ball(midpoint(ball(x))))
            for row in upper
            for x in row
            if not isinstance(x, RATIONAL)
        ]
        # By Weyl's inequality, no eigenvalue moves by more than the norm of the change.
        return [ball(x) + arb(0, sum(errors, arb(0)).abs_upper()) for x in values] if errors else values

    def _roots(self, mean: Number, product: Number) -> list[Number]:
        radius = self.sqrt(self.sub(self.mul(mean, mean), product))
        return [self.sub(mean, radius), self.add(mean, radius)]

    def compare(self, a: Number, b: Number) -> int | None:
        if isinstance(a, RATIONAL) and isinstance(b, RATIONAL):
            return 0 if a == b else 1 if a > b else -1
        if type(a) is int and not a:
            direction = sign(b)
            return direction and -direction
        return sign(a if type(b) is int and not b else self.sub(a, b))

    def abs(self, a: Number) -> Number:
        direction = sign(a)
        return abs(ball(a)) if direction is None else self.mul(direction, a)

    def min(self, a: Number, b: Number) -> Number:
        order = self.compare(a, b)
        return ball(a).min(ball(b)) if order is None else a if order <= 0 else b

    def max(self, a: Number, b: Number) -> Number:
        order = self.compare(a, b)
        return ball(a).max(ball(b)) if order is None else a if order >= 0 else b

    def floor(self, a: Number) -> int:
        if isinstance(a, RATIONAL):
            return floor(a)
        enclosure = ball(a)
        if not enclosure.rad() < 0.25:
            raise Undecided("a number is not known to the nearest integer")
        nearest = round(midpoint(enclosure))
        return nearest - 1 if known_sign(self.sub(a, nearest)) < 0 else nearest

    def floordiv(self, a: Number, b: Number) -> int:
        return a // b if isinstance(a, int) and isinstance(b, int) else self.floor(self.div(a, b))

    def mod(self, a: Number, b: Number) -> Number:
        return self.sub(a, self.mul(b, self.floordiv(a, b)))

    def ln(self, a: Number) -> Number:
        return 0 if type(a) is int and a == 1 else self._inexact(ClosedForm.ln, arb.log, a)

    def log2(self, a: Number) -> Number:
        if isinstance(a, RATIONAL) and a.numerator.bit_count() == a.denominator.bit_count() == 1:
            return a.numerator.bit_length() - a.denominator.bit_length()
        return self.div(self.ln(a), self.ln(2))

    def exp(self, a: Number) -> Number:
        return 1 if type(a) is int and not a else self._inexact(ClosedForm.exp, arb.exp, a)

    def sqrt(self, a: Number) -> Number:
        if isinstance(a, RATIONAL):
            above, below = isqrt(a.numerator), isqrt(a.denominator)
            if above * above == a.numerator and below * below == a.denominator:
                return self.div(above, below)
        return self._inexact(lambda x: x.power(Fraction(1, 2)), arb.sqrt, a) if known_sign(a) else 0

    def pow(self, a: Number, b: Number) -> Number:
        if type(b) is int and 0 <= b <= 2:
            return (1, a)[b] if b < 2 else self.mul(a, a)
        direction = sign(a)
        if direction is None and type(b) is int and b > 0:
            return self._inexact(lambda x: x.power(Fraction(b)), lambda x: _ball_power(x, b), a)
        if not (direction or known_sign(a)):
            return 0 if known_sign(b) else 1
        if direction == -1:
            whole = self.floor(b)
            return self.mul(-1 if whole % 2 else 1, self.pow(self.neg(a), whole))
        if isinstance(a, RATIONAL) and isinstance(b, int):
            limit = _MAX_INTEGER_BITS if a.denominator == 1 and b > 0 else self.bits
            if (a.numerator.bit_length() + a.denominator.bit_length() - 2) * abs(b) < limit:
                return 1 if a == 1 else self._kept(Fraction(a) ** b)
        if isinstance(b, RATIONAL):
            return self._inexact(lambda x: x.power(Fraction(b)), lambda x: _ball_power(x, b), a)
        return self.exp(self.mul(b, self.ln(a)))


def _ball_power(base: arb, exponent: int | Fraction) -> arb:
    if base > 0:
        return (base.log() * ball(exponent)).exp()
    if exponent.denominator != 1 or exponent < 0:
        raise Undecided("the base of a power cannot be told from 0")
    return arb(0, (base.abs_upper() ** ball(exponent)).abs_upper())
