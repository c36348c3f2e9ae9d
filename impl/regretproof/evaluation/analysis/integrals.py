"""Riemann's integral between two points, in closed form or in a ball."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cmp_to_key, partial
from itertools import pairwise
from typing import NamedTuple

from flint import acb, arb, ctx

from regretproof.evaluation.analysis.curves import Curve, Pass, X, gap, is_power_of_zero, nodes, settled
from regretproof.evaluation.analysis.exponentials import Exponentials
from regretproof.evaluation.analysis.spans import Span, Spans
from regretproof.evaluation.numbers import Number, ball, known_sign, midpoint, simplest
from regretproof.evaluation.outcomes import TooLong, Undecided
from regretproof.evaluation.values import Value

_MAX_HALVINGS = 40
_SPAN_COST = 20  # for each operation, beside a step of plain evaluation
_MAX_BITS = 256
_MAX_CALLS = 20_000


class Piece(NamedTuple):
    """Strictly between the ends, the function is this settled curve, which is continuous up to them."""

    low: Number
    high: Number
    curve: Value


def _on_complex(curve: Value, z: acb, analytic: bool) -> acb:
    """A function with a cut or a kink must be told `analytic`, or the ball is wrong."""
    values: dict[Curve, acb] = {X: z}

    def value(part: Value) -> acb:
        return values[part] if isinstance(part, Curve) else acb(ball(part))

    for node in nodes(curve):
        match node.op, list(map(value, node.args)):
            case "add", [a, b]:
                values[node] = a + b
            case "mul", [a, b]:
                values[node] = a * b
            case "div", [a, b]:
                values[node] = a / b
            case "pow", [a, b] if type(node.args[1]) is int:
                values[node] = a ** node.args[1]
            case "pow", [a, b] if not analytic and a.contains(0) and b.imag.is_zero() and b.real > 0:
                size = arb(0, (a.abs_upper() ** b.real).upper())  # Arb gives no bound here
                values[node] = acb(size, size)
            case "pow", [a, b]:
                values[node] = a.pow(b, analytic=analytic)
            case "exp", [a]:
                values[node] = a.exp()
            case "ln", [a]:
                values[node] = a.log(analytic=analytic)
            case "sqrt", [a]:
                values[node] = a.sqrt(analytic=analytic)
            case "abs", [a]:
                values[node] = a.real_abs(analytic=analytic)
            case "min" | "max", [a, b]:
                values[node] = (a.real_min if node.op == "min" else a.real_max)(b, analytic=analytic)
    return value(curve)


class Integrand:
    """`at` gives the function's value at a point, and raises `Undefined` where it has none."""

    def __init__(self, walk: Pass, curve: Value, at: Callable[[Number], Number]) -> None:
        self.walk, self.numbers, self.curve, self.at = walk, walk.numbers, curve, at
        self.forms = Exponentials(walk.numbers)

    def _order(self, a: Number, b: Number) -> int:
        return known_sign(self.numbers.sub(a, b))

    def _span(self, curve: Value, low: Number, high: Number) -> Span:
        self.walk.spend(_SPAN_COST * len(list(nodes(curve))))
        return Spans(self.numbers, Span(low, high)).of(curve)

    def _sign_inside(self, low: Number, high: Number, curve: Value) -> int | None:
        if self.forms.line(curve) is None:
            with suppress(Undecided):
                return self._span(curve, low, high).sign
            return None
        signs = {known_sign(self._span(curve, end, end).low) for end in (low, high)}
        return None if signs >= {1, -1} else sum(signs)

    def _corners(self) -> Iterator[Number]:
        """Where a condition, an `abs`, a `min` or a `max` of straight lines changes sides."""
        for node in nodes(self.curve):
            if node.op in ("le", "lt", "eq", "abs", "min", "max"):
                line = self.forms.line(gap(*node.args) if len(node.args) == 2 else node.args[0])
                if line and known_sign(line[0]):
                    yield self.numbers.div(self.numbers.neg(line[1]), line[0])

    def _require_continuous(self, curve: Value, low: Number, high: Number, halvings: int = 0) -> None:
        try:
            self._span(curve, low, high)
        except TooLong:
            raise
        except Undecided:
            middle = self.numbers.div(self.numbers.add(low, high), 2)
            self.at(middle)
            if halvings == _MAX_HALVINGS:
                simple = simplest(midpoint(ball(middle)).limit_denominator(10**4))
                if self._order(low, simple) <= 0 <= self._order(high, simple):
                    self.at(simple)
                raise
            self._require_continuous(curve, low, middle, halvings + 1)
            self._require_continuous(curve, middle, high, halvings + 1)

    def pieces(self, low: Number, high: Number) -> list[Piece]:
        """For low < high. The function is then known to have a value at every point between them."""
        points = [low, high]
        for corner in self._corners():
            is_inside = self._order(low, corner) < 0 < self._order(high, corner)
            points += [corner] if is_inside and all(self._order(corner, each) for each in points) else []
        pieces = []
        for start, end in pairwise(sorted(points, key=cmp_to_key(self._order))):
            self.at(start), self.at(end)
            pieces.append(Piece(start, end, settled(self.curve, partial(self._sign_inside, start, end))))
            self._require_continuous(pieces[-1].curve, start, end)
        return pieces

    def has_jumps(self, pieces: list[Piece]) -> bool:
        """Raises `Undecided` unless the function is continuous, or else is monotone."""
        if not any(node.op == "ite" or is_power_of_zero(node) for node in nodes(self.curve)):
            return False
        steps = set()
        for low, high, curve in pieces:
            first, last = (self._span(curve, end, end).low for end in (low, high))
            steps |= {self._order(first, self.at(low)), self._order(self.at(high), last)}
        if steps == {0}:
            return False
        lines = [self.forms.line(piece.curve) for piece in pieces]
        if None in lines or steps.union(known_sign(line[0]) for line in lines if line) >= {1, -1}:
            raise TooLong("a function with a jump is not known to be monotone")
        return True

    def _enclosed(self, curve: Value, low: Number, high: Number) -> arb:
        size, calls = len(list(nodes(curve))), 0

        def function(z: acb, analytic: bool) -> acb:
            nonlocal calls
            calls += 1
            return _on_complex(curve, z, analytic)

        with ctx.workprec(min(ctx.prec, _MAX_BITS)):
            most, goal = max(min(self.walk.work // (2 * size), _MAX_CALLS), 1), arb(2) ** -(ctx.prec // 2 + 8)
            found: arb = acb.integral(
                function, ball(low), ball(high), rel_tol=goal, abs_tol=goal * goal, eval_limit=most
            ).real
        self.walk.spend(calls * size)
        return found

    def _area(self, piece: Piece) -> Number:
        low, high, curve = piece
        if (terms := self.forms.of(curve)) is not None:
            antiderivative = self.forms.antiderivative(terms)
            return self.numbers.sub(*(self.forms.value(antiderivative, end) for end in (high, low)))
        area = self._enclosed(curve, low, high)
        if not area.is_finite():
            raise Undecided("an integral is not known to any precision")
        return area

    def area(self, pieces: list[Piece]) -> Number:
        return self.numbers.total(map(self._area, pieces))

    def integral(self, start: Number, end: Number) -> Number:
        """The ends may be in either order."""
        self.at(start), self.at(end)
        if not (direction := self._order(end, start)):
            return 0
        pieces = self.pieces(*(start, end)[::direction])
        self.has_jumps(pieces)  # it raises unless the function can be integrated
        return self.numbers.mul(direction, self.area(pieces))
