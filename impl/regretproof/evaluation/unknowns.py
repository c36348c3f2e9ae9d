"""Numbers, vectors and matrices whose values Z3 is to find."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import z3

from regretproof.evaluation.linear.tensors import Matrix, Vector, entries, is_nought
from regretproof.evaluation.numbers import Numbers
from regretproof.evaluation.values import Value

Expression = Any  # of Z3


def is_unknown(value: Value) -> bool:
    if isinstance(value, Vector | Matrix):
        return any(map(is_unknown, entries(value)))
    return isinstance(value, z3.ExprRef)


def real(expression: Expression) -> Expression:
    return z3.ToReal(expression) if z3.is_int(expression) else expression


class Unknowns:
    """Those methods of `Numbers` that need no comparison, for known and unknown numbers alike."""

    def __init__(
        self, plain: Numbers, lift: Callable[[Value], Expression], root: Callable[[Value], Expression]
    ) -> None:
        self.plain, self.lift, self.root = plain, lift, root

    def _applied(self, name: str, formula: Callable[..., Expression], *args: Value) -> Value:
        if any(map(is_unknown, args)):
            return formula(*(real(self.lift(arg)) for arg in args))
        return getattr(self.plain, name)(*args)

    def add(self, a: Value, b: Value) -> Value:
        return b if is_nought(a) else a if is_nought(b) else self._applied("add", lambda x, y: x + y, a, b)

    def mul(self, a: Value, b: Value) -> Value:
        return 0 if is_nought(a) or is_nought(b) else self._applied("mul", lambda x, y: x * y, a, b)

    def sub(self, a: Value, b: Value) -> Value:
        return self.add(a, self.mul(-1, b))

    def div(self, a: Value, b: Value) -> Value:
        return self._applied("div", lambda x, y: x / y, a, b)

    def abs(self, a: Value) -> Value:
        return self._applied("abs", z3.Abs, a)

    def min(self, a: Value, b: Value) -> Value:
        return self._applied("min", lambda x, y: z3.If(x <= y, x, y), a, b)

    def max(self, a: Value, b: Value) -> Value:
        return self._applied("max", lambda x, y: z3.If(x >= y, x, y), a, b)

    def sqrt(self, a: Value) -> Value:
        return self._applied("sqrt", self.root, a)

    def total(self, values: Iterable[Value]) -> Value:
        return reduce(self.add, values, 0)

    def dot(self, a: Iterable[Value], b: Iterable[Value]) -> Value:
        return self.total(map(self.mul, a, b))
