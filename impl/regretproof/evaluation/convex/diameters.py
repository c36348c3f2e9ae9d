"""The two members of sets that lie farthest apart, at which a bound on a diameter is decided."""

from typing import Any

from regretproof.evaluation.convex.cells import Cell
from regretproof.evaluation.convex.forms import NotSimple
from regretproof.evaluation.convex.regions import cells_of
from regretproof.evaluation.linear.tensors import Space, Vector
from regretproof.evaluation.scalar import Arithmetic, Scope
from regretproof.evaluation.shapes import loose_indices
from regretproof.logic.building import BUILDER
from regretproof.logic.notation import plain
from regretproof.logic.substitution import call
from regretproof.logic.terms import REAL, VEC, ZERO, Sort, Term, make

_ANY = {REAL: ZERO, VEC: make("zero_vector")}  # for a variable that is not used


def is_distance(term: Term, sort: Sort) -> bool:
    """Whether it is the distance between the two innermost variables, or its square."""
    x, y = (make("bound", data=(index, sort)) for index in (0, 1))
    gaps = (x - y, y - x)
    lengths = [BUILDER.length(gap) for gap in gaps]
    return plain(term) in (*lengths, *(base**2 for base in (*lengths, *(gaps if sort is REAL else ()))))


def _farthest(space: Space, cell: Cell) -> tuple[Vector, Vector]:
    if cell.is_closed and cell.is_box and len(cell.lows) == len(cell.highs) == cell.size:
        low, high = (Vector(ends[i] for i in range(cell.size)) for ends in (cell.lows, cell.highs))
        return low, high
    if cell.is_closed and cell.is_solid and cell.ellipsoid and not cell.ellipsoid.shape:
        centre, radius, _ = cell.ellipsoid
        return Vector([space.numbers.sub(centre[0], radius), *centre[1:]]), Vector(
            [space.numbers.add(centre[0], radius), *centre[1:]]
        )
    raise NotSimple("the diameter of a set that is no closed box or ball")


def farthest_pair(
    arithmetic: Arithmetic, state: Any, outer: Term, inner: Term, scope: Scope
) -> tuple[Any, Any]:
    """`inner` is the same set as `outer`, under one more variable."""
    cells = cells_of(arithmetic, state, outer, scope)
    if (
        0 in loose_indices(inner)
        or len(cells) != 1
        or plain(call(make("lambda", inner, data=outer.data), _ANY[outer.inputs[0]])) is not plain(outer)
    ):
        raise NotSimple("a distance between two sets")
    p, q = _farthest(state, cells[0])
    return (p, q) if outer.inputs[0] is VEC else (p[0], q[0])
