"""Formulas for functions and sets of points, from families whose class is decided exactly."""

from collections.abc import Callable, Collection, Sequence
from functools import reduce
from typing import NamedTuple

from regretproof.language.syntax import POINT
from regretproof.logic.building import BUILDER
from regretproof.logic.substitution import function_of, inputs_of
from regretproof.logic.terms import (
    ARRAYS,
    BOOL,
    HISTORY,
    INT,
    MAT,
    NIL,
    ONE,
    PARAMETER,
    REAL,
    TRUE,
    VEC,
    ZERO,
    Sort,
    Symbol,
    Term,
    conjunction,
    eq,
    ite,
    le,
    lt,
)
from regretproof.refuter.plans.entries import AXIS

POINT_SORTS = (REAL, VEC, MAT)
CONSTANT = "constant"  # ends the name of the coefficient that is added to a function
t = BUILDER


class Family(NamedTuple):
    """Every function has an affine part."""

    is_curved: bool
    has_kink: bool
    is_rotated: bool = False  # so the quadratic has cross terms
    has_hinge: bool = False  # past which the curvature along the first axis is another


_FUNCTIONS = (
    Family(is_curved=True, has_kink=False),
    Family(is_curved=False, has_kink=False),
    Family(is_curved=False, has_kink=True),
    Family(is_curved=True, has_kink=False, is_rotated=True),
    Family(is_curved=True, has_kink=True),
    Family(is_curved=True, has_kink=False, has_hinge=True),
)
_SETS = ("box around 0", "ball", "box", "everything", "ball around 0", "half-space")


def diagonal(entry_at: Callable[[Term], Term]) -> Term:
    return t.matrix(t.function(INT, INT, lambda i, j: ite(eq(i, j), entry_at(i), ZERO)))


def reflection(normal: Term) -> Term:
    """An orthogonal matrix, whose entries are rational if the normal's are."""
    square = t.inner(normal, normal)
    return ite(eq(square, ZERO), t.identity(), t.identity() - t.outer(normal, normal) * 2 / square)


class Template:
    """The formula for one symbol. Its coefficients take the arguments that are not points.

    `asked` holds the operators, such as "smooth", that the hypotheses apply to it. `pick` chooses among the
    families that can meet those.
    """

    def __init__(self, symbol: Symbol, asked: Collection[str], pick: Callable[[int], int]) -> None:
        self.symbol, self.asked, self.coefficients = symbol, asked, dict[Symbol, None]()
        self.indices = [place for place, sort in enumerate(symbol.domain) if sort not in POINT_SORTS]
        self.points = [place for place, sort in enumerate(symbol.domain) if sort in POINT_SORTS]
        sets = [*_SETS, *([] if "closed" in asked else ["open box"])]
        if "convex_set" not in asked:  # most claims that need it fail only for such a set
            sets = [name for shape in sets for name in ("two boxes", shape)]
        functions = [
            family
            for family in _FUNCTIONS
            if not (family.has_kink and "smooth" in asked)
            and (family.is_curved or family.has_kink or "bounded" not in asked)
            and ("lipschitz" if family.is_curved else "strongly_convex") not in asked
        ] or _FUNCTIONS
        self.shape = sets[pick(len(sets))] if symbol.result is BOOL else ""
        self.family = functions[pick(len(functions))]
        inputs = inputs_of(symbol)
        self.formula = function_of(inputs, self._value([variable() for variable in inputs]))

    def _coefficient(self, name: str, sort: Sort, args: Sequence[Term], place: int, *more: Term) -> Term:
        indices = [*(args[index] for index in self.indices), *more]
        symbol = Symbol(
            f"#{self.symbol.name}#{place}{name}{AXIS * len(more)}",
            sort,
            tuple(index.sort for index in indices),
        )
        self.coefficients[symbol] = None
        return symbol(*indices)

    def curvature(self, args: Sequence[Term], place: int, axis: Term) -> Term:
        """An eigenvalue of the Hessian."""
        return self._coefficient("curvature", REAL, args, place, *([axis] if args[place].sort is VEC else []))

    def far_curvature(self, args: Sequence[Term], place: int) -> Term:
        """Along the first axis, past the hinge."""
        return self._coefficient("far curvature", REAL, args, place)

    def _hinge(self, args: Sequence[Term], place: int) -> tuple[Term, Term]:
        """How much the curvature changes there, and how far the point is past it."""
        first = t.entry(args[place], ZERO) if args[place].sort is VEC else args[place]
        change = self.far_curvature(args, place) - self.curvature(args, place, ZERO)
        return change, t.max(first - self._coefficient("hinge", REAL, args, place), ZERO)

    def kink(self, args: Sequence[Term], place: int) -> tuple[Term, Term, Term]:
        """w, a and c of w * abs(inner(a, x) - c)."""
        sort = self.symbol.domain[place]
        normal = self._coefficient("normal", VEC, args, place) if sort is VEC else ONE
        return (
            self._coefficient("weight", REAL, args, place),
            normal,
            self._coefficient("at", REAL, args, place),
        )

    def slope(self, args: Sequence[Term], place: int) -> Term:
        """Of the affine part."""
        return self._coefficient("slope", self.symbol.domain[place], args, place)

    def _bent(self, args: Sequence[Term], place: int) -> Term:
        """The Hessian times the point."""
        x = args[place]
        if x.sort is not VEC:
            return self.curvature(args, place, ZERO) * x
        hessian = diagonal(lambda i: self.curvature(args, place, i))
        if self.family.is_rotated:
            mirror = reflection(self._coefficient("mirror", VEC, args, place))
            hessian = mirror @ hessian @ mirror
        return hessian @ x

    def gradient(self, args: Sequence[Term], place: int) -> Term:
        """Without the kink's."""
        slope = self.slope(args, place)
        if self.family.has_hinge:
            change, past = self._hinge(args, place)
            axis = t.vector(t.function(INT, lambda i: ite(eq(i, ZERO), ONE, ZERO)))
            slope += change * past * axis if slope.sort is VEC else change * past
        return self._bent(args, place) + slope if self.family.is_curved else slope

    def _height(self, args: Sequence[Term], place: int) -> Term:
        x = args[place]
        if x.sort is MAT:
            return t.trace(self.slope(args, place) @ x)
        value = t.dot(self.slope(args, place), x)
        if self.family.is_curved:
            value = t.dot(x, self._bent(args, place)) / 2 + value
        if self.family.has_hinge:
            change, past = self._hinge(args, place)
            value += change / 2 * past**2
        if self.family.has_kink:
            weight, normal, at = self.kink(args, place)
            value += weight * t.abs(t.dot(normal, x) - at)
        return value

    def _box(self, args: Sequence[Term], name: str, shape: str) -> Term:
        place = self.points[0]
        x, compare = args[place], lt if shape == "open box" else le

        def between(entry: Term, *axis: Term) -> Term:
            first, second = (self._coefficient(name + end, REAL, args, place, *axis) for end in "ab")
            low, high = (-t.abs(first), t.abs(second)) if "0" in shape else (first, first + t.abs(second))
            low, high = (-high, -low) if name == "other" else (low, high)
            return conjunction(compare(low, entry), compare(entry, high))

        return t.each_index(lambda i: between(t.entry(x, i), i)) if x.sort is VEC else between(x)

    def _membership(self, args: Sequence[Term]) -> Term:
        place, shape = self.points[0], self.shape
        if shape == "everything":
            return TRUE
        if "box" in shape:
            box = self._box(args, "side", shape)
            return t.or_(box, self._box(args, "other", shape)) if shape == "two boxes" else box
        x, level = args[place], self._coefficient("level", REAL, args, place)
        if shape == "half-space":
            return le(t.dot(self.slope(args, place), x), level)
        return le(t.length(x if "0" in shape else x - self.slope(args, place)), t.abs(level))

    def _value(self, args: Sequence[Term]) -> Term:
        result, first = self.symbol.result, self.points[0]
        if result is BOOL and len(self.points) == 1 and args[first].sort is not MAT:
            return self._membership(args)
        if result in ARRAYS:
            parts = [self._image(args, place) for place in self.points]
            return reduce(Term.__add__, parts, self._coefficient(CONSTANT, result, args, first))
        parts = [self._height(args, place) for place in self.points]
        vectors = [args[place] for place in self.points if args[place].sort is VEC]
        if vectors[1:]:
            parts.append(self._coefficient("coupling", REAL, args, first) * t.inner(*vectors[:2]))
        height = reduce(Term.__add__, parts) + self._coefficient(CONSTANT, REAL, args, first)
        if result is REAL:
            return height
        no, yes = {PARAMETER: (POINT(ZERO),) * 2, HISTORY: (NIL, NIL), BOOL: (t.or_(), TRUE)}.get(
            result, (ZERO, ONE)
        )
        return ite(lt(height, ZERO), no, yes)

    def _image(self, args: Sequence[Term], place: int) -> Term:
        """A vector or a matrix that depends on one argument."""
        x, result = args[place], self.symbol.result
        if x.sort is VEC and result is VEC and self.family.is_rotated:
            return self._coefficient("map", MAT, args, place) @ x
        if x.sort is result:
            return self._coefficient("factor", REAL, args, place) * x
        if x.sort is VEC:
            return self._coefficient("factor", REAL, args, place) * t.outer(x, x)
        return (
            x @ self._coefficient("map", VEC, args, place)
            if x.sort is MAT
            else x * self._coefficient("map", result, args, place)
        )
