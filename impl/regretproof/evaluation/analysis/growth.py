"""How a curve behaves from some start on: as a sum of terms, each a bounded factor times a scale.

A scale is a product of powers of x and ln(x), and of factors exp(c * x**a * ln(x)**b). What is said of a
curve holds at every x from the start on, and so gives its sign, its limit, and bounds on its tail.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from regretproof.evaluation.analysis.curves import Curve, X
from regretproof.evaluation.numbers import RATIONAL, Number, Numbers, ball, midpoint, sign
from regretproof.evaluation.outcomes import TooLong, Undecided
from regretproof.evaluation.values import Value

# The logarithm of a scale: the coefficient of each x**a * ln(x)**b by (a, b), and of ln(ln(x)) by None.
Scale = dict[tuple[Fraction, Fraction] | None, Number]
_POWER, _LOG_POWER = (Fraction(0), Fraction(1)), None  # where the exponents of x and of ln(x) stand
_MAX_TERMS = 40
_EXACT_BITS = 2000


class Part(NamedTuple):
    factor: Number
    scale: Scale
    varies: bool = False  # whether the factor is a ball that holds a function of x, and no one number


def _hull(first: Number, second: Number) -> arb:
    return ball(first).union(ball(second))


def _is_plain(scale: Scale) -> bool:
    return scale.keys() <= {_POWER, _LOG_POWER}


class Growth:
    """The start is at least 3. Every method raises `Undecided` unless the curve has a value from there on."""

    def __init__(self, start: int, is_whole: bool) -> None:
        self.start, self.is_whole = start, is_whole
        self.numbers = Numbers(_EXACT_BITS, closed=True)  # so that equal scales cancel
        self._known: dict[Curve, list[Part]] = {}

    def _scale(self, first: Scale, second: Scale, power: Number = 1) -> Scale:
        """The first times a power of the second."""
        scale = dict(first)
        for key, value in second.items():
            scale[key] = self.numbers.add(scale.get(key, 0), self.numbers.mul(power, value))
        return {key: value for key, value in scale.items() if sign(value) != 0}

    def _at(self, scale: Scale, x: arb) -> arb:
        log, total = x.log(), arb(0)
        for key, value in scale.items():
            total += ball(value) * (x ** ball(key[0]) * log ** ball(key[1]) if key else log.log())
        return total.exp()

    def _first(self, scale: Scale) -> arb:
        return self._at(scale, arb(self.start))

    def _slope(self, scale: Scale) -> tuple[arb | None, arb | None]:
        """Bounds on x * s'(x) / s(x), which is p for the scale x**p. None stands for no bound."""
        if _is_plain(scale):
            power = ball(scale.get(_POWER, 0))
            far = power + ball(scale.get(_LOG_POWER, 0)) / arb(self.start).log()
            return power.min(far), power.max(far)
        parts = []
        for key, value in scale.items():
            a, b = key or (Fraction(0), Fraction(0))
            for count, logs in ((a, b), (b, b - 1)) if key else [(Fraction(1), Fraction(-1))]:
                plain = self._scale({}, {_POWER: a, _LOG_POWER: logs})
                parts.append(Part(self.numbers.mul(value, count), plain))
        factor, leading, _ = self._leading(self._merged(parts))
        if self._falls(leading):
            values = ball(factor) * _hull(0 if leading else 1, self._first(leading))
            return values.lower(), values.upper()
        if not self._falls(self._scale({}, leading, -1)):
            return None, None
        first = ball(factor) * self._first(leading)
        return first.lower() if first > 0 else None, first.upper() if first < 0 else None

    def _falls(self, scale: Scale) -> bool:
        """Whether it never rises."""
        if _is_plain(scale) and all(sign(value) == -1 for value in scale.values()):
            return True
        steepest = self._slope(scale)[1]
        return steepest is not None and steepest < 0

    def _merged(self, parts: list[Part]) -> list[Part]:
        merged: list[Part] = []
        for part in parts:
            place = next((n for n, o in enumerate(merged) if not self._scale(o.scale, part.scale, -1)), None)
            if place is None:
                merged.append(part)
            else:
                factor = self.numbers.add(merged[place].factor, part.factor)
                merged[place] = Part(factor, part.scale, part.varies or merged[place].varies)
            if len(merged) > _MAX_TERMS:
                raise TooLong("a function has too many terms")
        return [part for part in merged if sign(part.factor) != 0]

    def _factored(self, parts: list[Part]) -> tuple[Part, list[Part]]:
        """The largest part, and u, such that the sum is that part times 1 + u. No part of u rises."""
        for largest in parts:
            ratios = [(p.factor, self._scale(p.scale, largest.scale, -1)) for p in parts if p is not largest]
            if all(self._falls(ratio) for _, ratio in ratios):
                return largest, [Part(ball(c) / ball(largest.factor), ratio, True) for c, ratio in ratios]
        raise Undecided("no term of a function is known to be its largest")

    def _range(self, falling: list[Part]) -> arb:
        return sum((ball(part.factor) * _hull(0, self._first(part.scale)) for part in falling), arb(0))

    def _leading(self, parts: list[Part]) -> Part:
        """The sum as one part, on the scale of its largest."""
        if len(parts) < 2:
            return parts[0] if parts else Part(0, {})
        factor, scale, _ = largest = self._factored(parts)[0]
        others = [p._replace(scale=self._scale(p.scale, scale, -1)) for p in parts if p is not largest]
        return Part(ball(factor) + self._range(others), scale, True)

    def _change(self, u: list[Part], slope: Callable[[arb], arb]) -> list[Part]:
        """f(u) - f(0), by the mean value theorem."""
        return self._product([self._leading(u)], [Part(slope(self._range(u)), {}, True)]) if u else []

    def _product(self, first: list[Part], second: list[Part]) -> list[Part]:
        mul = self.numbers.mul
        return self._merged(
            [Part(mul(a, b), self._scale(s, t), u or v) for a, s, u in first for b, t, v in second]
        )

    def _power(self, parts: list[Part], exponent: Number) -> list[Part]:
        if type(exponent) is int and 0 <= exponent <= 4:
            return self._product(parts, self._power(parts, exponent - 1)) if exponent else [Part(1, {})]
        (factor, scale, varies), u = self._with_small_rest(parts)
        if not (sign(factor) == 1 or (type(exponent) is int and (exponent > 0 or sign(factor)))):
            raise Undecided("the base of a power is not known to keep its sign")
        largest = Part(self.numbers.pow(factor, exponent), self._scale({}, scale, exponent), varies)
        change = self._change(u, lambda t: ball(exponent) * (1 + t) ** (ball(exponent) - 1))
        return self._product([largest], [Part(1, {}), *change])

    def _with_small_rest(self, parts: list[Part]) -> tuple[Part, list[Part]]:
        """As `_factored`, with 1 + u positive."""
        largest, u = self._factored(parts)
        return (largest, u) if self._range(u) > -1 else (self._leading(parts), [])

    def _ln(self, parts: list[Part]) -> list[Part]:
        (factor, scale, varies), u = self._with_small_rest(parts)
        if sign(factor) != 1:
            raise Undecided("the argument of a logarithm is not known to be positive")
        found = [Part(self.numbers.ln(factor), {}, varies), *self._change(u, lambda t: 1 / (1 + t))]
        for key, value in scale.items():
            if key is None:  # ln(ln(x)) is between 0 and ln(x)
                found.append(Part(_hull(0, value), {_LOG_POWER: 1}, True))
            else:
                found.append(Part(value, self._scale({}, {_POWER: key[0], _LOG_POWER: key[1]})))
        return self._merged(found)

    def _exp(self, parts: list[Part]) -> list[Part]:
        small = [part for part in parts if part.scale and self._falls(part.scale)]
        result = [Part(1, {}), *self._change(small, arb.exp)]
        for factor, scale, varies in (part for part in parts if not any(part is each for each in small)):
            a, b = scale.get(_POWER, 0), scale.get(_LOG_POWER, 0)
            if not scale:
                own = Part(self.numbers.exp(factor), {}, varies)
            elif (
                not _is_plain(scale)
                and sign(factor) == -1
                and self._falls(self._scale({_POWER: 1}, scale, -1))
            ):
                # The scale is at least the multiple of x that it equals at the start.
                rate = ball(factor) * self._first(scale) / self.start
                own = Part(_hull(0, 1), {(Fraction(1), Fraction(0)): midpoint(rate.upper())}, True)
            elif not (_is_plain(scale) and isinstance(a, RATIONAL) and isinstance(b, RATIONAL) and a >= 0):
                raise TooLong("an exponent grows too fast")
            elif varies:
                own = Part(_hull(0, 1), {(Fraction(a), Fraction(b)): midpoint(ball(factor).upper())}, True)
            else:
                own = Part(1, {(Fraction(a), Fraction(b)): factor})
            result = self._product(result, [own])
        return result

    def parts(self, curve: Value) -> list[Part]:
        """Of a settled curve."""
        if not isinstance(curve, Curve):
            return self._merged([Part(curve, {})])
        if curve not in self._known:
            self._known[curve] = [Part(1, {_POWER: 1})] if curve is X else self._operation(curve)
        return self._known[curve]

    def _operation(self, curve: Curve) -> list[Part]:
        args = list(map(self.parts, curve.args))
        match curve.op, curve.args:
            case "add", _:
                return self._merged(args[0] + args[1])
            case "mul", _:
                return self._product(*args)
            case "div", _:
                return self._product(args[0], self._power(args[1], -1))
            case "sqrt", _:
                return self._power(args[0], Fraction(1, 2))
            case "ln", _:
                return self._ln(args[0])
            case "exp", _:
                return self._exp(args[0])
            case "pow", (_, exponent) if not isinstance(exponent, Curve):
                return self._power(args[0], exponent)
            case "pow", (base, _) if self.is_whole and not isinstance(base, Curve) and sign(base) == -1:
                if any(
                    type(part.factor) is not int or part.scale not in ({}, {_POWER: 1}) for part in args[1]
                ):
                    raise TooLong("an exponent is not known to be whole")
                size = self._exp(self._product(args[1], [Part(self.numbers.ln(self.numbers.neg(base)), {})]))
                return self._product(size, [Part(_hull(-1, 1), {}, True)])
            case "pow", _:
                return self._exp(self._product(args[1], self._ln(args[0])))
            case "floor", _:
                return self._merged([*args[0], Part(_hull(-1, 0), {}, True)])
            case "abs", _:
                factor, scale, varies = self._leading(args[0])
                return self._merged([Part(self.numbers.abs(factor), scale, varies)])
            case "factorial", (n,) if self.sign(n) == 1:  # by Stirling's bounds, which hold from n = 1 on
                log = self._product(self._merged([*args[0], Part(Fraction(1, 2), {})]), self._ln(args[0]))
                exponent = self._merged([*log, *self._product(args[0], [Part(-1, {})])])
                return self._product(self._exp(exponent), [Part(_hull(Fraction(5, 2), 3), {}, True)])
        raise TooLong(f"the growth of {curve.op} is not known")

    def sign(self, curve: Value) -> int | None:
        return sign(self._leading(self.parts(curve)).factor)

    def limit(self, curve: Value) -> Number | None:
        """None if the curve grows beyond every bound."""
        total: Number = 0
        for factor, scale, varies in self.parts(curve):
            if not scale and not varies:
                total = self.numbers.add(total, factor)
            elif not self._vanishes(scale):
                factor, scale, _ = self._leading(self.parts(curve))
                if sign(factor) and self._vanishes(self._scale({}, scale, -1)):
                    return None
                raise Undecided("a limit is not known")
        return total

    def _vanishes(self, scale: Scale) -> bool:
        return bool(scale) and self._falls(scale) and (_is_plain(scale) or self._is_below(scale, 0))

    def _is_below(self, scale: Scale, power: int) -> bool:
        steepest = self._slope(scale)[1]
        return steepest is not None and steepest < power

    def diverges(self, curve: Value) -> bool:
        """True only if it keeps its sign, and falls no faster than 1 / (x * ln(x))."""
        factor, scale, _ = self._leading(self.parts(curve))
        return bool(sign(factor)) and self._falls(self._scale({_POWER: -1, _LOG_POWER: -1}, scale, -1))

    def tail(self, curve: Value) -> arb:
        """Its integral from the start on; or if x is whole, its series."""
        return sum((ball(part.factor) * self._tail(part.scale) for part in self.parts(curve)), arb(0))

    def _tail(self, scale: Scale) -> arb:
        x, first = arb(self.start), self._first(scale)
        p, q = (ball(scale.get(key, 0)) for key in (_POWER, _LOG_POWER))
        if scale.keys() == {_POWER} and p < -1:
            area = x * first / (-p - 1)
            # A convex function is below its chords and above its tangents.
            return _hull(area + first / 2, (x - 0.5) ** (p + 1) / (-p - 1)) if self.is_whole else area
        if _is_plain(scale) and scale.get(_POWER) == -1 and q < -1:
            area = x * x.log() * first / (-q - 1)
        elif (steepest := self._slope(scale)[1]) is not None and steepest < -1:
            area = _hull(0, x * first / (-steepest - 1))
        else:
            raise Undecided("a tail is not known to be finite")
        return area + _hull(0, first) if self.is_whole else area
