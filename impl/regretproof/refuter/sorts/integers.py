"""Integers, and the points of a finite W, which are their places in the prior."""

import math
from collections.abc import Callable, Iterable, Sequence
from random import Random

from regretproof.evaluation.floats import whole_slack
from regretproof.evaluation.scalar import definite
from regretproof.evaluation.values import Value
from regretproof.evaluation.witnesses.written import numeral
from regretproof.refuter.chance import Mix
from regretproof.refuter.sorts.values import LARGEST_MOVED, Bounds, DrawScale, Role, Values, further

SMALL = range(4)
_SIDES = 12  # a multiple of every usual number of sides and of points
_WIDEST_UNIFORM = 50
_PLAIN = 100  # up to which a smaller integer is simpler; beyond it, a rounder one is
_FROM_END, _NEGATIVE = 0.2, 0.6  # the chances of counting from an end that lies beyond 0, and of a sign
_Draw = Callable[[Random, DrawScale], int]


def _bit(random: Random, scale: DrawScale) -> int:
    return random.getrandbits(1)


def _up_to_size(random: Random, scale: DrawScale) -> int:
    return int(random.random() * (scale.size + 2))


def _of_any_magnitude(random: Random, scale: DrawScale) -> int:
    return int(10 ** (random.random() ** 2 * scale.spread * 3))


_SIZES: Mix[_Draw] = Mix(
    {
        lambda random, scale: scale.size: 55,
        lambda random, scale: 0: 7,
        lambda random, scale: random.randint(1, scale.size): 38,
    }
)
_ENTRIES: Mix[_Draw] = Mix({_bit: 3, _up_to_size: 2})
_NUMBERS: Mix[_Draw] = Mix({_up_to_size: 1, _of_any_magnitude: 1})
_BELOW_TYPICAL = Mix({0: 3, 1: 7})  # of a size that is counted from its lower bound
_MOVES: Mix[Callable[[Random, int], int]] = Mix(
    {
        lambda random, n: n + random.choice((-1, 1, 1, 2)): 50,
        lambda random, n: random.choice(SMALL): 15,
        lambda random, n: n * 10: 7,
        lambda random, n: n * n: 4,
        lambda random, n: round((n + 1) * 2 ** random.uniform(-1.5, 2)): 24,
    }
)


class Integers(Values):
    is_index = True

    def drawn(self, random: Random, scale: DrawScale, role: Role, bounds: Bounds) -> int:
        low, high, _, _ = bounds
        if role is Role.SWITCH:
            return random.randrange(_SIDES)
        if role is Role.SIZE:
            size = _SIZES.pick(random)(random, scale)
            if low < 0 and random.random() < _NEGATIVE * scale.negative:
                return int(min(high, max(low, -size)))
            return int(min(high, size if size >= low else low + max(size - _BELOW_TYPICAL.pick(random), 0)))
        if high - low < _WIDEST_UNIFORM:
            return int(low + int(random.random() * (high - low + 1)))
        draw = (
            _up_to_size if role is Role.ROUND else (_ENTRIES if role is Role.ENTRY else _NUMBERS).pick(random)
        )
        size, luck = draw(random, scale), random.random()
        if low > -math.inf and (low >= 0 or luck < _FROM_END):
            return int(min(low + size, high))
        if high < math.inf and (high <= 0 or luck > 1 - _FROM_END):
            return int(max(high - size, low))
        return int(max(low, min(high, -size if random.random() < _NEGATIVE * scale.negative else size)))

    def fitted(self, wanted: int, bounds: Bounds, digits: int) -> tuple[int, None]:
        return int(max(min(wanted, bounds.high), bounds.low)), None

    def at_bound(self, bound: float, op: str) -> int:
        above, below = math.ceil(bound - whole_slack(bound)), math.floor(bound + whole_slack(bound))
        return {"eq": round(bound), "ge": above, "gt": below + 1, "le": below, "lt": above - 1}[op]

    def moved(self, random: Random, value: int, reals: Sequence[float]) -> int:
        return _MOVES.pick(random)(random, max(-LARGEST_MOVED, min(value, LARGEST_MOVED)))

    def onward(self, old: int, new: int) -> int | None:
        value = further(old, new)
        return None if value is None else int(value)

    def complexity(self, value: int) -> float:
        if abs(value) <= _PLAIN:
            return value if value >= 0 else 0.5 - value
        length = math.floor(math.log10(abs(value))) + 1
        digits = next((count for count in SMALL if not value % 10 ** (length - count)), len(SMALL))
        return _PLAIN + (len(SMALL) + 1) * length + digits + float(abs(value) / 10**length)

    def near(self, value: int) -> Iterable[int]:
        return SMALL

    def text(self, value: Value) -> str:
        return numeral(definite(value))

    def standing_for_all(self, extent: int, depth: int) -> Sequence[int]:
        return range(-1, extent + 2)

    def shared(self, argument: int, extent: int) -> int:
        return max(0, min(argument, extent))


class Naturals(Integers):
    own_bounds = Bounds(low=0)

    def at_bound(self, bound: float, op: str) -> int:
        return max(round(bound), 0) if op == "eq" else super().at_bound(bound, op)


class Points(Integers):
    """The upper bound is the last point."""

    def drawn(self, random: Random, scale: DrawScale, role: Role, bounds: Bounds) -> int:
        return random.randrange(_SIDES)

    def fitted(self, wanted: int, bounds: Bounds, digits: int) -> tuple[int, None]:
        return wanted % int(bounds.high + 1), None
