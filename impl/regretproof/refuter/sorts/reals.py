"""Real numbers, as floats. An infinite one that is wanted stands for that end of its bounds."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from random import Random

from regretproof.evaluation.closed_forms import ClosedForm
from regretproof.evaluation.floats import TIE
from regretproof.evaluation.outcomes import Undecided
from regretproof.evaluation.values import Value
from regretproof.evaluation.witnesses.written import numeral
from regretproof.language.text import show
from regretproof.refuter.chance import Mix, step
from regretproof.refuter.plans.clauses import Rule
from regretproof.refuter.sorts.values import Bounds, DrawScale, Role, Values, further

SIMPLEST = (0.0, 1.0, -1.0, 2.0, 0.5, -2.0, 3.0, 0.25, -0.5, 0.1, 10.0)
_ROUND = Mix(
    {0: 16, 1: 17, 0.5: 7, 2: 6, -1: 6, 0.25: 6}
    | dict.fromkeys((3, 0.1, 0.75, -0.5, -2), 5)
    | dict.fromkeys((10, 4, 0.9, 1.5), 4)
)
_ROUND_TRIES = 4
# The chances of a draw at an end of the bounds, and of a round one.
_AT_END, _EXTREME_AT_EITHER_END, _EXTREME_AT_ONLY_END, _ROUND_ANYWAY = 0.15, 0.85, 0.45, 0.12
_NEAR_END, _NEAR_LOW_END = 0.15, 0.6  # the first is multiplied by the spread
_WIDEST_UNIFORM = 1000
_MAGNITUDES = 2.4  # the largest logarithm of a magnitude, at a spread of 1
_INSIDE = 1e-3  # how far a value stays from a strict bound
_DIGITS = 12  # that rounding does not reach
_MAGNITUDES_PER_DIGIT = 20  # powers of ten that make a number as complex as one more digit does
_MAX_NODES = 3000  # of one value's closed form
_PROBES = ((0.3, -1.7, 0.0, 1.0, -300.0, 500.0), (0.31, 2.5, -1.0, 400.0), (0.4, -2.0))  # by depth
_MOVES: Mix[Callable[[Random, float, Sequence[float]], float]] = Mix(
    {
        lambda random, x, _: x * math.exp(step(random)) if x else step(random): 35,
        lambda random, x, _: x + step(random): 30,
        lambda random, x, _: random.choice((math.inf, -math.inf)): 15,
        lambda random, x, _: float(_ROUND.pick(random)): 8,
        lambda random, x, others: random.choice(others): 7,
        lambda random, x, _: -x: 5,
    }
)


def rounded(value: float, digits: int = _DIGITS) -> float:
    return float(f"{value:.{digits}g}")


def _unit(value: float, digits: int) -> float:
    """Of the last of so many significant digits."""
    return 10.0 ** (math.floor(math.log10(abs(value))) + 1 - digits)


def _small_fraction(value: float) -> float:
    return float(Fraction(value).limit_denominator(4))


class Reals(Values):
    def drawn(self, random: Random, scale: DrawScale, role: Role, bounds: Bounds) -> float:
        low, high, _, _ = bounds
        luck, has_low, has_high = random.random(), low > -math.inf, high < math.inf
        if has_low and has_high:
            if luck < (_EXTREME_AT_EITHER_END if role is Role.EXTREME else _AT_END):
                return random.choice((math.inf, -math.inf))
        elif (has_low or has_high) and luck < (_EXTREME_AT_ONLY_END if role is Role.EXTREME else _AT_END):
            return -math.inf if has_low else math.inf
        if role is Role.ROUND or luck > 1 - _ROUND_ANYWAY:
            for _try in range(_ROUND_TRIES):
                if low <= (value := _ROUND.pick(random)) <= high:
                    return float(value)
        if high - low < _WIDEST_UNIFORM:
            share = random.random()
            if random.random() < _NEAR_END * scale.spread:
                share = 10 ** (-scale.spread * share)
                share = share if random.random() < _NEAR_LOW_END else 1 - share
            return low + share * (high - low)
        magnitude = math.exp(scale.spread * _MAGNITUDES * (random.random() - random.random()))
        value = -magnitude if random.random() < scale.negative else magnitude
        if low < 0 < high and low < value < high:
            return value
        return low + magnitude if has_low else high - magnitude

    def fitted(self, wanted: float, bounds: Bounds, digits: int) -> tuple[float, Rule | None]:
        low, high, floor, ceiling = bounds
        if low < wanted < high:
            return wanted, None
        rule = (floor or ceiling) if wanted <= low else (ceiling or floor)
        if rule is None:
            return 1.0, None
        end, inward = (low, 1) if rule is floor else (high, -1)
        is_closed = rule.op in ("le", "ge")
        value = float(end) if is_closed else end + inward * _INSIDE * min(abs(end) or 1, abs(high - low))
        if digits and value and not math.isclose(short := rounded(value, digits), value, rel_tol=TIE):
            if (short - value) * inward < 0:
                short = rounded(short + inward * _unit(value, digits))
            if low < short < high:
                return short, None
        return value, rule if is_closed else None

    def moved(self, random: Random, value: float, reals: Sequence[float]) -> float:
        return _MOVES.pick(random)(random, value, reals)

    def onward(self, old: float, new: float) -> float | None:
        return further(old, new)

    def complexity(self, value: float) -> float:
        """After the simplest come powers of ten, one digit, thirds and quarters, and then more digits."""
        if value in SIMPLEST:
            return SIMPLEST.index(value) / len(SIMPLEST)
        if not math.isfinite(value):
            return math.inf
        digits = f"{abs(value):.{_DIGITS}e}".partition("e")[0].replace(".", "").rstrip("0")
        if len(digits) > 1 and abs(value) < _WIDEST_UNIFORM and _small_fraction(value) == value:
            return 2.5
        return (1 if digits == "1" else 1 + len(digits)) + abs(math.log10(abs(value))) / _MAGNITUDES_PER_DIGIT

    def near(self, value: float) -> Iterator[float]:
        yield from SIMPLEST
        if value not in SIMPLEST and 1e-290 < abs(value) < 1e290:
            yield math.copysign(10.0 ** round(math.log10(abs(value))), value)
            for digits in range(1, _DIGITS + 1):
                unit = _unit(value, digits)
                below = math.floor(value / unit)
                both = (rounded(count * unit, _DIGITS + 1) for count in (below, below + 1))
                yield from sorted(both, key=lambda other: abs(other - value))
                yield from [_small_fraction(value)] if digits == 1 else []

    def exact(self, value: float) -> Value:
        """The simple fraction or short decimal that the float stands for."""
        if isinstance(value, int):
            return value
        simple = Fraction(value).limit_denominator(10**6)
        is_simple = abs(value) < 1e15 and math.isclose(simple, value, rel_tol=1e-15)
        return simple if is_simple else Fraction(f"{value:.15g}")

    def text(self, value: Value) -> str:
        if isinstance(value, int | Fraction):
            return numeral(value)
        if not isinstance(value, ClosedForm) or (term := value.as_term()).size > _MAX_NODES:
            raise Undecided("a value has no short closed form")
        return show(term)

    def standing_for_all(self, extent: int, depth: int) -> Sequence[float]:
        return _PROBES[min(depth, len(_PROBES) - 1)]

    def shared(self, argument: float, extent: int) -> float:
        """Arguments that differ only by rounding are one argument."""
        return rounded(argument)
