"""The random choices from which a sample is made, and the patterns that tie a function's values together."""

from enum import Enum, auto
from random import Random
from typing import Any, NamedTuple

from regretproof.evaluation.floats import Key
from regretproof.refuter.chance import Mix
from regretproof.refuter.plans.plan import Plan
from regretproof.refuter.sorts.values import DrawScale, Role

Wanted = dict[Key, Any]  # values before the rules bring them within bounds
PLAIN_SCALE = DrawScale(size=2, spread=0.5, negative=0.2, is_round=True)
EXTENT = ("#extent",)  # where endless sequences start to repeat


class Trend(Enum):
    NONE = auto()
    CONSTANT = auto()
    SPIKES = auto()  # constant, with a few jumps
    ALTERNATING = auto()
    POWER = auto()  # of the index
    GEOMETRIC = auto()
    IDENTITY = auto()  # of a matrix


class SequencePattern(NamedTuple):
    trend: Trend = Trend.NONE
    role: Role = Role.FREE  # of the values that the trend does not give
    rate: float = 0  # the exponent of a power, or the ratio of neighbours
    rests_at: float = 0  # a value at the extent with which a recurrence can stand still


_SIZES = Mix({2: 17, 3: 11, 4: 6, None: 6})  # None: of any magnitude that is allowed
_SPREADS = Mix({0.5: 1, 1: 2, 2: 1, 4: 1})
_NEGATIVES = Mix({0: 1, 0.2: 1, 0.5: 2})
_IS_ROUND = Mix({True: 1, False: 3})
_KEEPS_ROUND = 0.6  # the chance that a function in a round sample has round values
_PATTERNS = Mix(
    {
        SequencePattern(): 42,
        SequencePattern(role=Role.ROUND): 14,
        SequencePattern(role=Role.EXTREME): 14,
        SequencePattern(Trend.CONSTANT): 14,
        SequencePattern(Trend.SPIKES): 7,
        SequencePattern(Trend.ALTERNATING): 7,
        SequencePattern(Trend.POWER, rate=-1): 4,
        **{SequencePattern(Trend.POWER, rate=rate): 2 for rate in (-2, -0.5, 0.5, 1)},
        SequencePattern(Trend.GEOMETRIC, rate=2): 2,
        SequencePattern(Trend.IDENTITY): 2,
    }
)
_RESTS_AT = Mix({0.0: 5, 1.0: 2})
_RESTS = 0.5  # the chance that a value at the extent does
_SPIKES = 1.5  # in a range of typical size
_LARGEST_CONTINUED = 1e12


class Choices(NamedTuple):
    plan: Plan
    scale: DrawScale
    patterns: dict[str, SequencePattern]
    wanted: Wanted

    def pattern(self, random: Random, name: str) -> SequencePattern:
        if name not in self.patterns:
            is_round = self.scale.is_round and random.random() < _KEEPS_ROUND
            trend, role, rate, _ = SequencePattern(role=Role.ROUND) if is_round else _PATTERNS.pick(random)
            self.patterns[name] = SequencePattern(trend, role, rate, _RESTS_AT.pick(random))
        return self.patterns[name]

    def continued(self, random: Random, key: Key, is_real: bool, stride: int) -> Any:
        """A value that continues its sequence, or None. With a `stride`, it is the one so far back."""
        trend, _, rate, rests_at = self.patterns.get(key[0]) or self.pattern(random, key[0])
        if is_real and EXTENT in self.wanted and self.wanted[EXTENT] in key[1:] and random.random() < _RESTS:
            return rests_at
        if trend is Trend.IDENTITY and is_real and len(key) > 2:
            return 1.0 if key[-1] == key[-2] else 0.0
        if trend is Trend.NONE and not stride:
            return None
        back = stride or (2 if trend is Trend.ALTERNATING else 1)
        for place, index in enumerate(key[1:], 1):
            before = (
                self.wanted.get((*key[:place], index - back, *key[place + 1 :]))
                if type(index) is int
                else None
            )
            if before is None:
                continue
            if rate and is_real and index > 0 and abs(before) < _LARGEST_CONTINUED:
                return before * (rate if trend is Trend.GEOMETRIC else ((index + 1) / index) ** rate)
            if trend is not Trend.SPIKES or stride or random.random() > _SPIKES / self.scale.size:
                return before
        return None


def drawn_scale(random: Random, largest: int) -> DrawScale:
    size = _SIZES.pick(random) or int(largest ** random.random()) + 3
    return DrawScale(size, _SPREADS.pick(random), _NEGATIVES.pick(random), _IS_ROUND.pick(random))
