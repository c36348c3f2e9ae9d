"""A value together with its gradient, for a formula that is differentiable at the point by the chain rule."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from regretproof.evaluation.convex.forms import NotSimple
from regretproof.evaluation.linear.elimination import order_of
from regretproof.evaluation.linear.tensors import Entry, Row, Space, Vector, add_multiple


class Jet(NamedTuple):
    value: Entry
    slopes: Row


class Jets:
    """The methods of `Numbers`, for numbers and jets alike. Each raises `NotSimple` at a kink or a pole."""

    def __init__(self, space: Space) -> None:
        self.space, self.plain = space, space.numbers

    @staticmethod
    def point(at: Sequence[Entry]) -> Vector:
        return Vector(Jet(x, {i: 1}) for i, x in enumerate(at))

    @staticmethod
    def of(value: Entry) -> Jet:
        return value if type(value) is Jet else Jet(value, {})

    def _chained(self, value: Entry, *parts: tuple[Entry, Jet]) -> Jet:
        """Each part is an argument, after the derivative with respect to it."""
        slopes: Row = {}
        for factor, argument in parts:
            add_multiple(self.space, slopes, factor, argument.slopes)
        return Jet(value, slopes)

    def _positive(self, a: Entry) -> Jet:
        if order_of(self.space, self.of(a).value) <= 0:
            raise NotSimple("an argument is not inside its function's domain")
        return self.of(a)

    def order(self, a: Entry, b: Entry) -> int:
        """It is the same near the point."""
        if not (order := order_of(self.space, self.of(a).value, self.of(b).value)):
            raise NotSimple("two numbers tie at the point")
        return order

    def total(self, values: Iterable[Entry]) -> Jet:
        jets = list(map(self.of, values))
        return self._chained(self.plain.total([jet.value for jet in jets]), *((1, jet) for jet in jets))

    def add(self, a: Entry, b: Entry) -> Jet:
        return self.total((a, b))

    def neg(self, a: Entry) -> Jet:
        return self.mul(-1, a)

    def sub(self, a: Entry, b: Entry) -> Jet:
        return self.total((a, self.neg(b)))

    def mul(self, a: Entry, b: Entry) -> Jet:
        a, b = self.of(a), self.of(b)
        return self._chained(self.plain.mul(a.value, b.value), (b.value, a), (a.value, b))

    def dot(self, a: Iterable[Entry], b: Iterable[Entry]) -> Jet:
        return self.total(map(self.mul, a, b))

    def div(self, a: Entry, b: Entry) -> Jet:
        self.order(b, 0)
        inverse = self.plain.div(1, self.of(b).value)
        return self.mul(
            a, self._chained(inverse, (self.plain.neg(self.plain.mul(inverse, inverse)), self.of(b)))
        )

    def pow(self, a: Entry, b: Entry) -> Jet:
        if type(b) is int and 0 < b <= 8:
            return self.of(reduce(self.mul, [a] * b))
        if type(b) is Jet:
            return self.exp(self.mul(b, self.ln(a)))
        base = self._positive(a)
        power = self.plain.pow(base.value, b)
        return self._chained(power, (self.plain.div(self.plain.mul(b, power), base.value), base))

    def sqrt(self, a: Entry) -> Jet:
        root = self.plain.sqrt(self._positive(a).value)
        return self._chained(root, (self.plain.div(1, self.plain.mul(2, root)), self.of(a)))

    def exp(self, a: Entry) -> Jet:
        value = self.plain.exp(self.of(a).value)
        return self._chained(value, (value, self.of(a)))

    def ln(self, a: Entry) -> Jet:
        jet = self._positive(a)
        return self._chained(self.plain.ln(jet.value), (self.plain.div(1, jet.value), jet))

    def abs(self, a: Entry) -> Jet:
        return self.mul(self.order(a, 0), a)

    def max(self, a: Entry, b: Entry) -> Jet:
        return self.of(a if self.order(a, b) > 0 else b)

    def min(self, a: Entry, b: Entry) -> Jet:
        return self.of(a if self.order(a, b) < 0 else b)
