"""Truth values, and histories of labels."""

from collections.abc import Iterable, Sequence
from itertools import product
from random import Random

from regretproof.evaluation.witnesses.written import history_of
from regretproof.language.text import show
from regretproof.logic.terms import number
from regretproof.refuter.chance import Mix
from regretproof.refuter.sorts.values import Bounds, DrawScale, Role, Values

History = tuple[int, ...]
OTHER_HISTORY = (2,)  # holds a function's value at every history that is not short
_SHORT = [labels for length in range(3) for labels in product(range(2), repeat=length)]
_LABELS = Mix({0: 2, 1: 3, 2: 1})
_TRUTHS = Mix({True: 3, False: 2})


class Truths(Values):
    unread = "False"

    def drawn(self, random: Random, scale: DrawScale, role: Role, bounds: Bounds) -> bool:
        return _TRUTHS.pick(random)

    def moved(self, random: Random, value: bool, reals: Sequence[float]) -> bool:
        return not value

    def complexity(self, value: bool) -> float:
        return 1 if value else 0

    def near(self, value: bool) -> Iterable[bool]:
        return [False]

    def text(self, value: bool) -> str:
        return str(value)


class Histories(Values):
    unread = "nil"

    def drawn(self, random: Random, scale: DrawScale, role: Role, bounds: Bounds) -> History:
        return tuple(_LABELS.pick(random) for _ in range(random.randint(0, scale.size + 1)))

    def moved(self, random: Random, value: History, reals: Sequence[float]) -> History:
        """Up to two equal labels go in, in the place of one or of none."""
        cut, added = random.randint(0, len(value)), [_LABELS.pick(random)] * random.randint(0, 2)
        return (*value[:cut], *added, *value[cut + random.randint(0, 1) :])

    def complexity(self, value: History) -> float:
        return len(value)

    def near(self, value: History) -> Iterable[History]:
        return (value[:cut] + value[cut + 1 :] for cut in range(len(value)))

    def text(self, value: History) -> str:
        return show(history_of(map(number, value)))

    def standing_for_all(self, extent: int, depth: int) -> Sequence[History]:
        return [*_SHORT, OTHER_HISTORY]

    def shared(self, argument: History, extent: int) -> History:
        return argument if argument in _SHORT else OTHER_HISTORY
