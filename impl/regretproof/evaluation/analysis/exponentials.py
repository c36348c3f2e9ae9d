"""Sums of terms c * x**n * r**x, whose integrals and series have closed forms."""

from math import comb, factorial
from typing import NamedTuple

from regretproof.evaluation.analysis.curves import Curve, X
from regretproof.evaluation.numbers import Number, Numbers, known_sign, sign
from regretproof.evaluation.outcomes import Undecided
from regretproof.evaluation.values import Value

_MAX_TERMS = 60


class Exponential(NamedTuple):
    """No two in a list are known to share `degree` and `ratio`, and no `factor` is known to be 0."""

    factor: Number
    degree: int = 0
    ratio: Number = 1  # negative only where x is whole


class _OtherForm(Exception):
    pass


class Exponentials:
    """`is_whole` says that x takes only whole values."""

    def __init__(self, numbers: Numbers, is_whole: bool = False) -> None:
        self.numbers, self.is_whole = numbers, is_whole

    def of(self, curve: Value) -> list[Exponential] | None:
        """None unless the curve has this form, and so has a value at every x."""
        try:
            return self._terms(curve)
        except _OtherForm:
            return None

    def line(self, curve: Value) -> tuple[Number, Number] | None:
        """The slope and the value at 0, if the curve is a straight line."""
        terms = self.of(curve)
        if terms is None or any(term.degree > 1 or not self._is_one(term.ratio) for term in terms):
            return None
        factors = {term.degree: term.factor for term in terms}
        return factors.get(1, 0), factors.get(0, 0)

    def _is_one(self, ratio: Number) -> bool:
        return self.numbers.compare(ratio, 1) == 0

    def _merged(self, terms: list[Exponential]) -> list[Exponential]:
        merged: list[Exponential] = []
        for term in terms:
            for place, other in enumerate(merged):
                if other.degree == term.degree and self.numbers.compare(other.ratio, term.ratio) == 0:
                    merged[place] = other._replace(factor=self.numbers.add(other.factor, term.factor))
                    break
            else:
                merged.append(term)
            if len(merged) > _MAX_TERMS:
                raise _OtherForm
        return [term for term in merged if sign(term.factor) != 0]

    def _product(self, first: list[Exponential], second: list[Exponential]) -> list[Exponential]:
        mul = self.numbers.mul
        return self._merged(
            [Exponential(mul(a, b), m + n, mul(r, s)) for a, m, r in first for b, n, s in second]
        )

    def _terms(self, curve: Value) -> list[Exponential]:
        if not isinstance(curve, Curve):
            return self._merged([Exponential(curve)])
        if curve is X:
            return [Exponential(1, 1)]
        numbers = self.numbers
        match curve.op, curve.args:
            case "add", (a, b):
                return self._merged(self._terms(a) + self._terms(b))
            case "mul", (a, b):
                return self._product(self._terms(a), self._terms(b))
            case "div", (a, b):
                match self._terms(b):
                    case [Exponential(factor, 0, ratio)] if sign(factor):
                        inverse = Exponential(numbers.div(1, factor), 0, numbers.div(1, ratio))
                        return self._product(self._terms(a), [inverse])
            case "exp", (a,) if line := self.line(a):
                return [Exponential(numbers.exp(line[1]), 0, numbers.exp(line[0]))]
            case "pow", (a, int(n)) if 0 <= n <= _MAX_TERMS:
                base, power = self._terms(a), [Exponential(1)]
                for _ in range(n):
                    power = self._product(power, base)
                return power
            case "pow", (a, b) if not isinstance(a, Curve) and sign(a) and (line := self.line(b)):
                if sign(a) == 1 or (self.is_whole and all(type(part) is int for part in line)):
                    return [Exponential(numbers.pow(a, line[1]), 0, numbers.pow(a, line[0]))]
        raise _OtherForm

    def _at(self, term: Exponential, x: Number) -> Number:
        numbers = self.numbers
        growth = 1 if self._is_one(term.ratio) else numbers.pow(term.ratio, x)
        return numbers.mul(term.factor, numbers.mul(numbers.pow(x, term.degree), growth))

    def value(self, terms: list[Exponential], x: Number) -> Number:
        return self.numbers.total(self._at(term, x) for term in terms)

    def antiderivative(self, terms: list[Exponential]) -> list[Exponential]:
        """It tends to 0 if every ratio is below 1."""
        numbers, found = self.numbers, []
        for factor, n, ratio in terms:
            if not known_sign(numbers.sub(ratio, 1)):
                found.append(Exponential(numbers.div(factor, n + 1), n + 1))
                continue
            for j in range(n + 1):  # by parts, j times
                count = (-1) ** j * factorial(n) // factorial(n - j)
                share = numbers.div(numbers.mul(factor, count), numbers.pow(numbers.ln(ratio), j + 1))
                found.append(Exponential(share, n - j, ratio))
        return found

    def decays(self, terms: list[Exponential]) -> bool | None:
        """False only if the terms do not tend to 0."""
        sizes = [self.numbers.compare(self.numbers.abs(term.ratio), 1) for term in terms]
        if all(size == -1 for size in sizes):
            return True
        is_plain = all(sign(t.factor) and self.numbers.compare(t.ratio, terms[0].ratio) == 0 for t in terms)
        return False if is_plain and sizes[0] is not None else None

    def series(self, terms: list[Exponential], start: int) -> Number:
        """From the start on, of terms that decay."""
        numbers = self.numbers
        total: Number = 0
        for factor, degree, ratio in terms:
            if not sign(numbers.sub(1, ratio)):
                raise Undecided("a ratio cannot be told from 1")
            # The sum of k**n * r**k is its first term, and then the sum of (k + 1)**n * r**(k + 1).
            sums: list[Number] = []
            for n in range(degree + 1):
                known = self._at(Exponential(factor, n, ratio), start)
                for j, lower in enumerate(sums):
                    known = numbers.add(known, numbers.mul(numbers.mul(comb(n, j), ratio), lower))
                sums.append(numbers.div(known, numbers.sub(1, ratio)))
            total = numbers.add(total, sums[-1])
        return total
