"""Changes to a sample's genes: small and large, to one value and to many at once."""

import math
from random import Random
from typing import Any

from regretproof.evaluation.floats import Key
from regretproof.refuter.draws import ROUND

Genes = dict[Key, Any]
_LARGEST = 10**30  # integer that is moved any further


def _step(random: Random) -> float:
    return random.gauss(0, 1) * 10 ** (0.5 - 4 * random.random() ** 2)


def _integer_move(random: Random, value: int) -> int:
    luck = random.random()
    if luck < 0.5:
        return value + random.choice((-1, 1, 1, 2))
    if luck < 0.65:
        return random.randint(0, 3)
    return (
        value * 10
        if luck < 0.72
        else value * value
        if luck < 0.76
        else round((value + 1) * 2 ** random.uniform(-1.5, 2))
    )


def _single(random: Random, value: Any, others: list[float]) -> Any:
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return _integer_move(random, max(-_LARGEST, min(value, _LARGEST)))
    if isinstance(value, tuple):
        cut = random.randint(0, len(value))
        return (
            *value[:cut],
            *[random.choice((0, 1, 1, 2))] * random.randint(0, 2),
            *value[cut + random.randint(0, 1) :],
        )
    luck = random.random()
    if luck < 0.35 and value:
        return value * math.exp(_step(random))
    if luck < 0.65:
        return value + _step(random)
    if luck < 0.8:
        return random.choice((math.inf, -math.inf))
    return float(random.choice(ROUND)) if luck < 0.88 else random.choice(others) if luck < 0.95 else -value


def move(random: Random, free: Genes) -> Genes:
    """`free` holds the present values of the genes that count. It is not empty."""
    keys, luck = list(free), random.random()
    reals = [key for key in keys if isinstance(free[key], float)]
    values = [free[key] for key in reals]
    if luck < 0.55 or len(reals) < 2:
        plain = [key for key in keys if len(key) == 1]
        chosen = [
            random.choice(plain if plain and random.random() < 0.4 else keys)
            for _ in range(1 + (luck < 0.12))
        ]
        return {key: _single(random, free[key], values) for key in chosen}
    pivot = random.choice(reals)
    group = reals
    if len(pivot) > 1 and random.random() < 0.75:
        place = random.randrange(len(pivot))
        group = [key for key in reals if key[0] == pivot[0] and key[place] == pivot[place]]
    elif random.random() < 0.4:
        group = [pivot, random.choice(reals)]
    step = _step(random)
    if luck < 0.63:
        return {key: free[key] * math.exp(step) for key in group}
    if luck < 0.69:
        return {key: free[key] + step for key in group}
    if luck < 0.77:
        return {key: free[key] * math.exp(step * random.gauss(0, 1)) for key in group}
    if luck < 0.85:
        return {key: free[key] + step * random.gauss(0, 1) for key in group}
    if luck < 0.93:
        return {key: free[pivot] + (free[key] - free[pivot]) * math.exp(step) for key in group}
    return dict.fromkeys(group, _single(random, free[pivot], values) if luck < 0.97 else free[pivot])


def onward(before: Genes, after: Genes) -> Genes:
    """Twice the step that led from `before` to `after`."""
    changes = {}
    for key, value in after.items():
        old: Any = before.get(key, value)
        if (
            old != value
            and type(old) is type(value)
            and type(value) in (int, float)
            and abs(value) < _LARGEST
        ):
            is_ratio = old * value > 0 and not 0.8 < value / old < 1.25
            further = value * (value / old) ** 1.5 if is_ratio else value + 2 * (value - old)
            changes[key] = type(value)(further)
    return changes
