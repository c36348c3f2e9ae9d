"""Makes a case small and round, while it keeps what made it of interest."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import Any

from regretproof.evaluation.floats import DIM_KEY, Key
from regretproof.refuter.choices import Wanted
from regretproof.refuter.exploring import Case, Explorer
from regretproof.refuter.moves import move
from regretproof.refuter.plans.entries import axes
from regretproof.refuter.samples import Sample
from regretproof.refuter.sorts.reals import SIMPLEST
from regretproof.refuter.sorts.values import Values

_LEAST_WORK, _MOST_WORK = 100_000, 1_000_000  # for one pass
_FOR_FUNCTIONS = 3  # times the least work, as each function has several coefficients
_CASES, _CASES_FOR_ROUNDING = 15, 150  # that a pass may try, within those limits
_ROUNDS = 2
_SMALL = 5  # integers below this are tried one by one
_CLOSE_ENOUGH = 200  # a search for the least integer ends within one part in so many
_DROPPED_UP_TO, _DROPPED_PLACES = 30, 12  # the sizes at which entries are taken out, and the entries
_NARROW, _WIDENING_WORK, _WIDENING_MOVES = 0.01, 60_000, 40
_MODEST = 1000
_CONSTANTS = SIMPLEST[:5]  # for a whole sequence
_DIGITS = (1, 2, 3, 5, 8)
_MAX_ROUNDED = 200  # values that are rounded one by one


@lru_cache(maxsize=4096)
def _complexity(values: Values, value: Any) -> float:
    return values.complexity(value)


def _is_plain_integer(key: Key, value: Any) -> bool:
    return len(key) == 1 and type(value) is int


def complexity(sample: Sample) -> tuple[float, float]:
    """What "simpler" means: first smaller sizes and other plain integers, then fewer and rounder values."""
    integers = others = 0.0
    for key, value in sample.free.items():
        own = _complexity(sample.values_of(key), value)
        if _is_plain_integer(key, value):
            integers += own
        else:
            others += 1 + own
    return integers, others


class _Shrinker:
    def __init__(self, explorer: Explorer, case: Case, keeps: Callable[[Case], bool]) -> None:
        self.explorer, self.case, self.keeps = explorer, case, keeps
        self.complexity, self.until = complexity(case.sample), 0

    @property
    def free(self) -> dict[Key, Any]:
        return self.case.sample.free

    def run(self, shrink: Callable[["_Shrinker"], None], cases: int = _CASES) -> None:
        least = _LEAST_WORK * (_FOR_FUNCTIONS if self.case.sample.plan.templates else 1)
        self.until = self.explorer.work + max(least, min(cases * self.case.sample.work, _MOST_WORK))
        shrink(self)

    def _kept(self, changes: Wanted, exactly: bool = False, digits: int | None = None) -> Case | None:
        """The changed case, if it is still of interest. With `exactly`, no rule may move a changed number."""
        if self.explorer.work > self.until:
            return None
        choices = self.case.sample.varied(changes)
        if digits is not None:
            choices = choices._replace(scale=choices.scale._replace(digits=digits))
        case = self.explorer.case(choices, stride=1)
        made = case.sample.free
        is_moved = exactly and any(type(v) is float and made.get(key, v) != v for key, v in changes.items())
        return case if not is_moved and self.keeps(case) else None

    def _taken(self, case: Case | None) -> bool:
        """Goes on from the case, unless it is more complex."""
        if case is None or (own := complexity(case.sample)) > self.complexity:
            return False
        self.case, self.complexity = case, own
        return True

    def _went_on(self, changes: Wanted) -> bool:
        """Goes on from a changed case that is only a better start for rounding."""
        case = self._kept(changes, exactly=True)
        if case:
            self.case, self.complexity = case, complexity(case.sample)
        return case is not None

    def _lower(self, key: Key) -> None:
        """An integer: small if it can be, else round."""
        value = self.free.get(key, 0)
        if any(self._taken(self._kept({key: n})) for n in range(min(abs(value), _SMALL))) or value <= _SMALL:
            return
        low, high = _SMALL - 1, value
        while high - low > high // _CLOSE_ENOUGH + 1:
            middle = math.isqrt(low * high) if high > 4 * low else (low + high) // 2
            case = self._kept({key: middle})
            low, high = (low, middle) if case else (middle, high)
            self._taken(case)
        length = math.floor(math.log10(high)) + 1
        units = (10 ** (length - digits) for digits in _DIGITS if digits < length and length > 2)
        any(self._taken(self._kept({key: -(-high // unit) * unit})) for unit in units)

    def _drop_entries(self, key: Key) -> None:
        """A size by one, with an entry other than the last taken out of every sequence."""
        for removed, place in product(reversed(range(min(self.free.get(key, 0), _DROPPED_PLACES))), (1, 2)):
            moved = {
                (*k[:place], k[place] - 1, *k[place + 1 :]): self.case.sample.choices.wanted[k]
                for k in self.free
                if len(k) - axes(k[0]) > place and type(k[place]) is int and k[place] > removed
            }
            if moved and self.free.get(key, 0) > removed:
                self._taken(self._kept({**moved, key: self.free[key] - 1}))

    def _drop_coordinates(self) -> None:
        """Keeps each one alone, and else all but one."""

        def keeping(kept: list[int]) -> bool:
            places, wanted = {old: new for new, old in enumerate(kept)}, self.case.sample.choices.wanted
            moved = {
                (*key[:-count], *map(places.__getitem__, key[-count:])): wanted[key]
                for key in self.free
                if (count := axes(key[0])) and places.keys() >= set(key[-count:])
            }
            return self._taken(self._kept({**moved, DIM_KEY: len(kept)}))

        axes_left = range(min(self.free[DIM_KEY], _DROPPED_PLACES))
        if self.free[DIM_KEY] > 1 and not any(keeping([axis]) for axis in axes_left):
            for removed in reversed(axes_left):
                if self.free.get(DIM_KEY, 0) > max(removed, 2):
                    keeping([axis for axis in range(self.free[DIM_KEY]) if axis != removed])

    def lower_integers(self) -> None:
        for key, value in list(self.free.items()):
            if _is_plain_integer(key, value):
                self._lower(key)
                if key == DIM_KEY and key in self.free:
                    self._drop_coordinates()
                elif key[0] in self.case.sample.plan.outline.sizes and value < _DROPPED_UP_TO:
                    self._drop_entries(key)

    def widen(self) -> None:
        """Makes nothing simpler, but a wide violation survives coarser rounding."""
        for _ in range(
            min(_WIDENING_MOVES, _WIDENING_WORK // (self.case.sample.work + 1)) if self.free else 0
        ):
            changes = move(self.explorer.random, self.case.sample)
            if all(
                type(self.free[key]) is float and abs(v) < 2 * abs(self.free[key]) + 1
                for key, v in changes.items()
            ):
                case = self._kept(changes)
                if case and case.score > self.case.score:
                    self.case, self.complexity = case, complexity(case.sample)

    def temper(self) -> None:
        """Huge and tiny numbers move towards 1: all together, and then each alone."""
        keys = [
            key
            for key, x in self.free.items()
            if type(x) is float and x and not 1 / _MODEST < abs(x) < _MODEST
        ]
        for group in [keys, *([key] for key in keys)] if len(keys) > 1 else [keys]:
            while roots := {
                key: math.copysign(abs(x) ** 0.5, x) for key in group if (x := self.free.get(key))
            }:
                if all(1 / _MODEST < x * x < _MODEST for x in roots.values()) or not self._went_on(roots):
                    break

    def flatten_sequences(self) -> None:
        """To one simple value, or else to two."""
        for name in dict.fromkeys(key[0] for key in self.free if len(key) > 2 or key[1:] == (2,)):
            group = {key: x for key, x in self.free.items() if key[0] == name and type(x) is float}
            mean = sum(group.values()) / max(len(group), 1)
            constant = (dict.fromkeys(group, simple) for simple in _CONSTANTS)
            split = ({key: 1.0 if x > mean else low for key, x in group.items()} for low in (0.0, -1.0))
            any(self._taken(self._kept(changes, exactly=True)) for changes in (*constant, *split) if changes)

    def round_together(self) -> None:
        """Also the values at bounds, whose fractions could grow very long."""
        wanted = {key: x for key in self.free if type(x := self.case.sample.choices.wanted[key]) is float}
        for digits, style in product(_DIGITS, "fg"):  # decimal places, then significant digits
            short = {key: float(f"{x:.{digits}{style}}") for key, x in wanted.items()}
            if self._taken(self._kept(short, digits=digits)):
                break

    def round_each(self) -> None:
        for key in sorted(self.free, key=len)[:_MAX_ROUNDED]:
            if key in self.free and not _is_plain_integer(key, value := self.free[key]):
                values = self.case.sample.values_of(key)
                own = _complexity(values, value)
                simpler = (other for other in values.near(value) if _complexity(values, other) < own)
                any(self._taken(self._kept({key: other}, exactly=True)) for other in simpler)


def shrunk(explorer: Explorer, case: Case, keeps: Callable[[Case], bool], sizes: bool = True) -> Case:
    """Without `sizes`, the integers stay as they are, and less is spent on rounding."""
    spent, shrinker = explorer.work, _Shrinker(explorer, case, keeps)
    for round_number in range(_ROUNDS):
        if sizes:
            shrinker.run(_Shrinker.lower_integers)
        if not round_number:
            shrinker.run(_Shrinker.temper)
        if not round_number and 0 < case.score < _NARROW:
            shrinker.run(_Shrinker.widen)
        shrinker.run(_Shrinker.flatten_sequences)
        shrinker.run(_Shrinker.round_together)
        shrinker.run(_Shrinker.round_each, _CASES_FOR_ROUNDING if sizes else _CASES)
    explorer.work = spent
    return shrinker.case
