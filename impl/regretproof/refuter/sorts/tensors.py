"""Vectors and matrices. They are put together from real entries, and it is those that are drawn and moved."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

from regretproof.evaluation.closed_forms import ClosedForm
from regretproof.evaluation.linear.tensors import Matrix, Vector, matrix_of
from regretproof.evaluation.outcomes import Undecided
from regretproof.evaluation.values import Value
from regretproof.evaluation.witnesses.written import Written, without_repeats
from regretproof.refuter.chance import Mix
from regretproof.refuter.sorts.integers import Naturals
from regretproof.refuter.sorts.reals import Reals
from regretproof.refuter.sorts.values import Bounds, DrawScale, Role, Values

_ENTRIES = Reals()
_DIMENSIONS = Mix({1: 7, 2: 8, 3: 3, None: 2})  # None: as large as the sample's other sizes
_MAX_TERMS, _MAX_DEPTH = 16, 2  # of an entry's closed form; each projection on a ball nests it once more
# By depth. Each row repeats as often as the dimension asks.
_PROBES = (
    ((0.0,), (0.3, -1.7, 0.6), (-1.1, -0.4, 2.0), (40.0, 9.0, -25.0)),
    ((0.31, 2.5, -1.0), (-1.0, 0.2, 0.7), (-30.0, 50.0, 4.0)),
    ((0.4, -2.0, 1.0), (-2.0, -0.5, 0.1)),
)


class Dimensions(Naturals):
    """Only a hypothesis takes the dimension past `largest`, as the exact work grows quickly with it."""

    own_bounds = Bounds(low=1)

    def __init__(self, largest: int) -> None:
        self.largest = largest

    def fitted(self, wanted: int, bounds: Bounds, digits: int) -> tuple[int, None]:
        return super().fitted(min(wanted, self.largest), bounds, digits)

    def drawn(self, random: Random, scale: DrawScale, role: Role, bounds: Bounds) -> int:
        return _DIMENSIONS.pick(random) or scale.size

    def moved(self, random: Random, value: int, reals: Sequence[float]) -> int:
        return random.choice((value - 1, value + 1, value + 1, 2 * value))


class _Tensors(Values):
    def drawn(self, random: Random, scale: DrawScale, role: Role, bounds: Bounds) -> Any:
        raise Undecided("the entries could not be made")

    def moved(self, random: Random, value: Any, reals: Sequence[float]) -> Any:
        return value

    def complexity(self, value: Any) -> float:
        return 0

    def near(self, value: Any) -> Iterable[Any]:
        return ()


class Vectors(_Tensors):
    def text(self, value: Value) -> Written:
        forms = [entry.terms for entry in value if isinstance(entry, ClosedForm)]
        depths = [atom.depth for terms in forms for product in terms for atom, _ in product]
        if max(map(len, forms), default=0) > _MAX_TERMS or max(depths, default=0) > _MAX_DEPTH:
            raise Undecided("an entry has no short closed form")
        return without_repeats(list(map(_ENTRIES.text, value)))

    def standing_for_all(self, extent: int, depth: int) -> Sequence[Vector]:
        """The extent is the dimension."""
        rows = _PROBES[min(depth, len(_PROBES) - 1)]
        return [Vector(row[i % len(row)] for i in range(extent)) for row in rows]


class Matrices(_Tensors):
    def text(self, value: Value) -> Written:
        return without_repeats(list(map(Vectors().text, value.dense())))

    def standing_for_all(self, extent: int, depth: int) -> Sequence[Matrix]:
        points = Vectors().standing_for_all(extent, depth)
        squares = [matrix_of([x * y for y in point] for x in point) for point in points]
        mixed = matrix_of(points[-1 - i % 2] for i in range(extent))
        return [Matrix({i: 1.0} for i in range(extent)), mixed, *squares]
