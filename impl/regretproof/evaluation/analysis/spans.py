"""Bounds on a curve between two points. Their ends stay exact, so sqrt(1 - x**2) is seen to reach no further
than 0."""

from functools import reduce
from typing import NamedTuple

from regretproof.evaluation.analysis.curves import Curve, X
from regretproof.evaluation.numbers import Number, Numbers, sign
from regretproof.evaluation.outcomes import TooLong, Undecided
from regretproof.evaluation.values import Value


class Span(NamedTuple):
    low: Number
    high: Number

    @property
    def sign(self) -> int | None:
        return first if (first := sign(self.low)) == sign(self.high) else None


def _require(is_defined: object) -> None:
    if not is_defined:
        raise Undecided("a function is not known to have a value throughout")


class Spans:
    """`of` raises `Undecided` unless the curve is defined and continuous on all of the domain."""

    def __init__(self, numbers: Numbers, domain: Span) -> None:
        self.numbers = numbers
        self._known: dict[Curve, Span] = {X: domain}

    def of(self, curve: Value) -> Span:
        if not isinstance(curve, Curve):
            return Span(curve, curve)
        if curve not in self._known:
            self._known[curve] = self._operation(curve, list(map(self.of, curve.args)))
        return self._known[curve]

    def _around(self, *values: Number) -> Span:
        return Span(reduce(self.numbers.min, values), reduce(self.numbers.max, values))

    def _product(self, first: Span, second: Span) -> Span:
        return self._around(*(self.numbers.mul(a, b) for a in first for b in second))

    def _power(self, base: Span, exponent: Number) -> Span:
        is_whole = type(exponent) is int
        _require(is_whole or sign(base.low) in (0, 1))
        _require(base.sign or sign(exponent) in (0, 1))
        ends = [self.numbers.pow(end, exponent) for end in base]
        turns = type(exponent) is int and exponent > 0 and exponent % 2 == 0 and not base.sign
        return self._around(*ends, *([0] if turns else []))

    def _operation(self, curve: Curve, args: list[Span]) -> Span:
        numbers, first = self.numbers, args[0]
        match curve.op:
            case "add" | "min" | "max":
                return Span(*map(getattr(numbers, curve.op), *args))
            case "mul":
                return self._power(first, 2) if curve.args[0] is curve.args[1] else self._product(*args)
            case "div":
                return self._product(first, self._power(args[1], -1))
            case "abs":
                return self._around(*map(numbers.abs, first), *([] if first.sign else [0]))
            case "exp" | "ln" | "sqrt":
                _require(curve.op == "exp" or sign(first.low) in ((0, 1) if curve.op == "sqrt" else (1,)))
                return Span(*map(getattr(numbers, curve.op), first))
            case "pow" if not isinstance(curve.args[1], Curve):
                return self._power(first, curve.args[1])
            case "pow":
                _require(sign(first.low) == 1)
                return Span(*map(numbers.exp, self._product(args[1], Span(*map(numbers.ln, first)))))
        raise TooLong(f"{curve.op} is not known to be continuous")
