"""Changes to a sample's free values: small and large, to one value and to many at once."""

import math
from collections.abc import Callable
from random import Random

from regretproof.evaluation.floats import Key
from regretproof.refuter.chance import Mix, step
from regretproof.refuter.choices import Wanted
from regretproof.refuter.samples import Sample

_SINGLES = Mix({1: 43, 2: 12, 0: 45})  # how many values move, each on its own; 0 for a group of reals
_PLAIN_FIRST = 0.4  # the chance that a single value is picked among the plain variables
_ALONG_ONE_INDEX, _PAIR = 0.75, 0.4  # the chances of such groups; the others hold all reals
# A member's new value, from its old one, that of the group's pivot, and the group's step.
_GROUP_MOVES: Mix[Callable[[Random, float, float, float], float] | None] = Mix(
    {
        lambda random, x, pivot, by: x * math.exp(by): 8,
        lambda random, x, pivot, by: x + by: 6,
        lambda random, x, pivot, by: x * math.exp(by * random.gauss(0, 1)): 8,
        lambda random, x, pivot, by: x + by * random.gauss(0, 1): 8,
        lambda random, x, pivot, by: pivot + (x - pivot) * math.exp(by): 8,
        lambda random, x, pivot, by: pivot: 3,
        None: 4,  # all take one new value
    }
)


def _group(random: Random, reals: list[Key], pivot: Key) -> list[Key]:
    if len(pivot) > 1 and random.random() < _ALONG_ONE_INDEX:
        place = random.randrange(len(pivot))
        return [key for key in reals if key[0] == pivot[0] and key[place] == pivot[place]]
    return [pivot, random.choice(reals)] if random.random() < _PAIR else reals


def move(random: Random, sample: Sample) -> Wanted:
    """The sample has a free value."""
    free, singles = sample.free, _SINGLES.pick(random)
    reals = [key for key, value in free.items() if type(value) is float]
    values = [free[key] for key in reals]
    if singles or len(reals) < 2:
        keys, plain = list(free), [key for key in free if len(key) == 1]
        chosen = [
            random.choice(plain if plain and random.random() < _PLAIN_FIRST else keys)
            for _ in range(singles or 1)
        ]
        return {key: sample.values_of(key).moved(random, free[key], values) for key in chosen}
    pivot = random.choice(reals)
    group, change, by = _group(random, reals, pivot), _GROUP_MOVES.pick(random), step(random)
    if change is None:
        return dict.fromkeys(group, sample.values_of(pivot).moved(random, free[pivot], values))
    return {key: change(random, free[key], free[pivot], by) for key in group}


def onward(before: Sample, after: Sample) -> Wanted:
    """A longer step in the way that led from `before` to `after`."""
    changed = ((key, new) for key, new in after.free.items() if before.free.get(key, new) != new)
    steps = {key: after.values_of(key).onward(before.free[key], new) for key, new in changed}
    return {key: value for key, value in steps.items() if value is not None}
