"""Makes a case small and round, while it keeps what made it of interest."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product
from typing import Any

from regretproof.refuter.exploring import Case, Explorer
from regretproof.refuter.moves import Genes, move

_SIMPLE = (0.0, 1.0, -1.0, 2.0, 0.5, -2.0, 3.0, 0.25, -0.5, 0.1, 10.0)


def _simpler(value: Any) -> Iterator[Any]:
    """Simplest first, and only values that are simpler than this one."""
    if isinstance(value, tuple):
        yield from (value[:cut] + value[cut + 1 :] for cut in range(len(value)))
        return
    candidates: list[Any] = [False] if isinstance(value, bool) else [0, 1, 2, 3]
    if isinstance(value, float):
        power = math.copysign(10.0 ** round(math.log10(min(abs(value), 1e300) or 1)), value)
        candidates = [*_SIMPLE, power]
        for digits in range(12 if math.isfinite(value) else 0):
            unit = 10.0 ** (math.floor(math.log10(abs(value) or 1)) - digits)
            below = math.floor(value / unit) if unit else 0
            candidates += sorted(
                (float(f"{count * unit:.13g}") for count in (below, below + 1)), key=lambda x: abs(x - value)
            )
            candidates += [float(Fraction(value).limit_denominator(4))] * (not digits)
    for candidate in dict.fromkeys(candidates):
        if candidate == value:
            return
        yield candidate


class _Shrinker:
    def __init__(self, explorer: Explorer, case: Case, keeps: Callable[[Case], bool]) -> None:
        self.explorer, self.case, self.keeps = explorer, case, keeps
        self.until = 0

    def allow(self, cases: int) -> None:
        """Work for the next stage."""
        self.until = self.explorer.work + max(100_000, min(cases * self.case.sample.work, 1_000_000))

    def accepts(self, changes: Genes, exactly: bool = True, digits: int | None = None) -> bool:
        """With `exactly`, no rule may move a changed number."""
        if self.explorer.work > self.until:
            return False
        genome = self.case.sample.varied(changes)
        if digits is not None:
            genome = genome._replace(style=genome.style._replace(digits=digits))
        case = self.explorer.case(genome, stride=1)
        made = case.sample.free
        is_moved = exactly and any(type(v) is float and made.get(key, v) != v for key, v in changes.items())
        if not is_moved and self.keeps(case):
            self.case = case
        return self.case is case

    def lower(self, key: tuple[str]) -> None:
        """An integer: small if it can be, else round."""
        value = self.case.sample.free.get(key, 0)
        if any(self.accepts({key: small}) for small in range(min(abs(value), 5))) or value <= 5:
            return
        low, high = 4, value
        while high - low > high // 200 + 1:
            middle = math.isqrt(low * high) if high > 4 * low else (low + high) // 2
            low, high = (low, middle) if self.accepts({key: middle}) else (middle, high)
        for digits in (1, 2, 3) if high > 100 else ():
            unit = 10 ** max(len(str(high)) - digits, 0)
            if self.accepts({key: -(-high // unit) * unit}):
                break

    def drop_entries(self, key: tuple[str]) -> None:
        """A size by one, with an entry other than the last taken out of every sequence."""
        for removed in reversed(range(min(self.case.sample.free.get(key, 0), 12))):
            free = self.case.sample.free
            for place in (1, 2):
                moved = {
                    (*k[:place], k[place] - 1, *k[place + 1 :]): self.case.sample.genome.genes[k]
                    for k in free
                    if len(k) > place and type(k[place]) is int and k[place] > removed
                }
                if (
                    moved
                    and free.get(key, 0) > removed
                    and self.accepts({**moved, key: free[key] - 1}, False)
                ):
                    break

    def widen(self) -> None:
        """A wide violation survives coarser rounding."""
        for _ in range(min(40, 60_000 // (self.case.sample.work + 100)) if self.case.sample.free else 0):
            free = self.case.sample.free
            changes = move(self.explorer.random, free)
            if all(
                type(free[key]) is float and abs(v) < 2 * abs(free[key]) + 1 for key, v in changes.items()
            ):
                before = self.case
                if self.accepts(changes, False) and self.case.score <= before.score:
                    self.case = before

    def round_together(self) -> None:
        """Rounds sequences as wholes, and values at bounds, whose fractions could grow very long."""
        free = self.case.sample.free
        for name in dict.fromkeys(key[0] for key in free if len(key) > 2 or key[1:] == (2,)):
            group = [key for key in free if key[0] == name and type(free[key]) is float]
            if group and not any(self.accepts(dict.fromkeys(group, simple)) for simple in _SIMPLE[:5]):
                mean = sum(free[key] for key in group) / len(group)
                any(
                    self.accepts({key: 1.0 if free[key] > mean else low for key in group})
                    for low in (0.0, -1.0)
                )
        genes = {key: self.case.sample.genome.genes[key] for key in self.case.sample.free}
        for digits, style in product((1, 2, 3, 5, 8), "fg"):  # decimal places, then significant digits
            short = {
                key: float(f"{gene:.{digits}{style}}") for key, gene in genes.items() if type(gene) is float
            }
            if self.accepts(short, False, digits):
                break

    def round_each(self) -> None:
        for key in sorted(self.case.sample.free, key=len)[:200]:
            value = self.case.sample.free.get(key)
            if value is not None and (len(key) > 1 or type(value) is not int):
                any(self.accepts({key: simple}) for simple in _simpler(value))


def shrunk(explorer: Explorer, case: Case, keeps: Callable[[Case], bool], sizes: bool = True) -> Case:
    """Without `sizes`, the integers stay as they are."""
    spent, shrinker = explorer.work, _Shrinker(explorer, case, keeps)
    for attempt in range(2):
        shrinker.allow(20)
        for key, value in list(shrinker.case.sample.free.items()):
            if sizes and len(key) == 1 and type(value) is int:
                shrinker.lower(key)
                if key[0] in case.sample.genome.plan.outline.sizes and value < 30:
                    shrinker.drop_entries(key)
        if not attempt and 0 < case.score < 0.01:
            shrinker.allow(10)
            shrinker.widen()
        shrinker.allow(20)
        shrinker.round_together()
        shrinker.allow(150 if sizes else 10)
        shrinker.round_each()
    explorer.work = spent
    return shrinker.case
