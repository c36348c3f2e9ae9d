"""A function of a point as a quadratic plus kinks: maxima of affine functions, and norms of affine maps."""

from collections.abc import Iterable, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple, TypeAlias

from regretproof.evaluation.linear.elimination import least_sign, order_of
from regretproof.evaluation.linear.tensors import Entry, Matrix, Row, Space, Vector, is_nought
from regretproof.evaluation.outcomes import TooLong

Polynomial: TypeAlias = dict[tuple[int, ...], Entry]  # by the coordinates that a term multiplies, in order
_MAX_PIECES = 4096


class NotSimple(TooLong):
    """The function or the set is outside the classes that are decided, or may be undefined somewhere."""


class Kink(NamedTuple):
    """A weight other than 0 times the greatest of two or more affine pieces, whose slopes differ.

    With `is_root`, times the square root of the one piece, which is nowhere negative.
    """

    weight: Entry
    pieces: tuple[Polynomial, ...]
    is_root: bool = False


class Form:
    __slots__ = ("kinks", "size", "terms")

    def __init__(self, size: int, terms: Polynomial, kinks: Sequence[Kink] = ()) -> None:
        self.size, self.kinks = size, tuple(kinks)
        self.terms = {key: c for key, c in terms.items() if not is_nought(c)}

    @property
    def has_root(self) -> bool:
        return any(kink.is_root for kink in self.kinks)

    @property
    def lone_root(self) -> Kink | None:
        """The root, if the form is one plus a constant."""
        is_lone = len(self.kinks) == 1 and self.has_root and not degree(self.terms)
        return self.kinks[0] if is_lone else None


def degree(polynomial: Polynomial) -> int:
    return max(map(len, polynomial), default=0)


def slope(polynomial: Polynomial) -> Row:
    return {key[0]: c for key, c in polynomial.items() if len(key) == 1}


def hessian(space: Space, polynomial: Polynomial, size: int) -> Matrix:
    rows: list[Row] = [{} for _ in range(size)]
    for key, c in polynomial.items():
        if len(key) == 2:
            i, j = key
            rows[i][j] = rows[j][i] = space.numbers.mul(2, c) if i == j else c
    return Matrix(rows)


def polynomial_at(space: Space, polynomial: Polynomial, point: Sequence[Entry]) -> Entry:
    space.charge(2 * len(polynomial))
    mul = space.numbers.mul
    powers = [mul(point[k[0]], point[k[1]]) if len(k) == 2 else point[k[0]] if k else 1 for k in polynomial]
    return space.numbers.dot(polynomial.values(), powers)


def value_at(space: Space, form: Form, point: Sequence[Entry]) -> Entry:
    numbers, parts = space.numbers, [polynomial_at(space, form.terms, point)]
    for weight, pieces, is_root in form.kinks:
        height, *others = (polynomial_at(space, piece, point) for piece in pieces)
        for other in others:
            height = numbers.max(height, other)
        parts.append(numbers.mul(weight, numbers.sqrt(numbers.abs(height)) if is_root else height))
    return numbers.total(parts)


def polynomial_gradient(space: Space, polynomial: Polynomial, point: Sequence[Entry]) -> Vector:
    space.charge(2 * len(polynomial) + len(point))
    parts: list[list[Entry]] = [[] for _ in point]
    for key, c in polynomial.items():
        for place, i in enumerate(key):
            parts[i].append(space.numbers.mul(c, point[key[1 - place]]) if len(key) == 2 else c)
    return Vector(map(space.numbers.total, parts))


class Forms:
    """The methods of `Numbers`, for numbers and forms alike. Each raises `NotSimple` outside its domain."""

    def __init__(self, space: Space, size: int) -> None:
        self.space, self.size, self.plain = space, size, space.numbers

    def point(self) -> Vector:
        self.space.charge(self.size)
        return Vector(Form(self.size, {(i,): 1}) for i in range(self.size))

    def of(self, value: Entry) -> Form:
        return value if type(value) is Form else Form(self.size, {(): value})

    def _gathered(self, terms: Iterable[tuple[tuple[int, ...], Entry]]) -> Polynomial:
        found: Polynomial = {}
        for key, c in terms:
            found[key] = self.plain.add(found[key], c) if key in found else c
        self.space.charge(len(found) + 1)
        return found

    def total(self, values: Iterable[Entry]) -> Form:
        forms = list(map(self.of, values))
        terms = self._gathered(term for form in forms for term in form.terms.items())
        return Form(self.size, terms, [kink for form in forms for kink in form.kinks])

    def add(self, a: Entry, b: Entry) -> Form:
        return self.total((a, b))

    def neg(self, a: Entry) -> Any:
        return self.mul(-1, a)

    def sub(self, a: Entry, b: Entry) -> Form:
        return self.total((a, self.neg(b)))

    def dot(self, a: Iterable[Entry], b: Iterable[Entry]) -> Form:
        return self.total(map(self.mul, a, b))

    def mul(self, a: Entry, b: Entry) -> Any:
        mul = self.plain.mul
        a, b = (x.terms.get((), 0) if self._is_constant(x) else x for x in (a, b))
        if type(a) is Form and type(b) is Form:
            if a.kinks or b.kinks or degree(a.terms) + degree(b.terms) > 2:
                raise NotSimple("a product of a degree above 2")
            self.space.charge(len(a.terms) * len(b.terms))
            pairs = product(a.terms.items(), b.terms.items())
            return Form(self.size, self._gathered((min(p + q, q + p), mul(c, d)) for (p, c), (q, d) in pairs))
        factor, form = (b, a) if type(a) is Form else (a, b)
        if type(form) is not Form:
            return mul(a, b)
        self.space.charge(len(form.terms) + 1)
        kinks = form.kinks if form.kinks and order_of(self.space, factor) else ()
        scaled = [kink._replace(weight=mul(factor, kink.weight)) for kink in kinks]
        return Form(self.size, {key: mul(factor, c) for key, c in form.terms.items()}, scaled)

    @staticmethod
    def _is_constant(value: Entry) -> bool:
        return type(value) is Form and not value.kinks and not any(value.terms)

    def div(self, a: Entry, b: Entry) -> Any:
        if type(b) is Form or not order_of(self.space, b):
            raise NotSimple("a divisor may be 0")
        return self.mul(self.plain.div(1, b), a)

    def pow(self, a: Entry, b: Entry) -> Any:
        if type(b) is not int or b not in (1, 2):
            raise NotSimple("a power other than a square")
        if b == 2 and (root := self.of(a).lone_root) and not a.terms:
            return self.mul(self.plain.mul(root.weight, root.weight), Form(self.size, root.pieces[0]))
        return self.mul(a, a) if b == 2 else a

    def sqrt(self, a: Entry) -> Form:
        form, size = self.of(a), self.size
        square = {(*key, size, size)[:2]: c for key, c in form.terms.items()}  # of the point and a 1
        if form.kinks or least_sign(self.space, hessian(self.space, square, size + 1)) < 0:
            raise NotSimple("a square root may be of a negative number")
        if any(order_of(self.space, c) for key, c in form.terms.items() if key):
            return Form(size, {}, [Kink(1, (form.terms,), is_root=True)])
        return self.of(self.plain.sqrt(form.terms.get((), 0)))

    def affine_pieces(self, value: Entry) -> list[Polynomial]:
        """Affine functions of which the value is the greatest."""
        form = self.of(value)
        if (
            degree(form.terms) > 1
            or form.has_root
            or any(order_of(self.space, k.weight) < 0 for k in form.kinks)
        ):
            raise NotSimple("a maximum of functions that are not affine")
        return self.selections(form)

    def selections(self, form: Form) -> list[Polynomial]:
        """The form with one piece in the place of each kink, in every way. It has no root."""
        if prod(len(kink.pieces) for kink in form.kinks) > _MAX_PIECES:
            raise NotSimple("too many kinks")
        options = [[self.mul(kink.weight, Form(self.size, p)) for p in kink.pieces] for kink in form.kinks]
        return [self.total([Form(self.size, form.terms), *chosen]).terms for chosen in product(*options)]

    def _is_parallel(self, p: Polynomial, q: Polynomial) -> bool:
        return not any(order_of(self.space, p.get(key, 0), q.get(key, 0)) for key in p | q if key)

    def max(self, a: Entry, b: Entry) -> Form:
        pieces = self.affine_pieces(a)
        kept: list[Polynomial] = pieces if len(self.of(a).kinks) < 2 else []
        for piece in self.affine_pieces(b) + ([] if kept else pieces):
            self.space.charge(len(kept))
            place = next((n for n, other in enumerate(kept) if self._is_parallel(piece, other)), None)
            if place is None:
                kept.append(piece)
            else:
                kept[place] = {**piece, (): self.plain.max(piece.get((), 0), kept[place].get((), 0))}
        return Form(self.size, {}, [Kink(1, tuple(kept))]) if kept[1:] else Form(self.size, kept[0])

    def min(self, a: Entry, b: Entry) -> Any:
        return self.neg(self.max(self.neg(a), self.neg(b)))

    def abs(self, a: Entry) -> Form:
        return self.max(a, self.neg(a))

    def exp(self, a: Entry) -> Form:
        raise NotSimple("a transcendental function")

    ln = exp
