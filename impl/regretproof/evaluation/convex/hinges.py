"""A function with terms such as max(x[0] - 1, 0)**2: one quadratic on each side of each hinge, and no kink.

It has a gradient everywhere. So it is convex, smooth or Lipschitz if each of its quadratics is.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from regretproof.evaluation.convex.expansion import Expansion, form_of, memo_key, size_of
from regretproof.evaluation.convex.forms import Form, Forms, NotSimple, Polynomial, polynomial_at
from regretproof.evaluation.linear.elimination import order_of
from regretproof.evaluation.linear.tensors import Entry, Space, Vector
from regretproof.evaluation.scalar import Arithmetic, Scope
from regretproof.logic.terms import Term

_MAX_HINGES = 3


class Pieces(NamedTuple):
    """Bit n of a form's place says that hinge n is positive. With no hinge, the one form may have kinks."""

    hinges: list[Polynomial]
    forms: list[Form]

    def at(self, space: Space, point: Vector) -> Form:
        """A form with the function's value and gradient at the point."""
        signs = (order_of(space, polynomial_at(space, hinge, point)) for hinge in self.hinges)
        return self.forms[sum(1 << n for n, sign in enumerate(signs) if sign > 0)]

    def are(self, decide: Callable[[Form], bool | None]) -> bool | None:
        """One form of several proves nothing by failing, as it may fail only where it is not the function."""
        return (all(map(decide, self.forms)) or None) if self.hinges else decide(self.forms[0])


class _OnSides(Forms):
    """Takes the n-th hinge that it meets to be positive if bit n of `sides` is set."""

    def __init__(self, space: Space, size: int, sides: int) -> None:
        super().__init__(space, size)
        self.sides = sides
        self.hinges: list[Polynomial] = []

    def pow(self, a: Entry, b: Entry) -> Any:
        base = self.of(a)
        is_hinge = not base.terms and len(base.kinks) == 1 and len(base.kinks[0].pieces) == 2
        if not (type(b) is int and b == 2 and is_hinge and {} in base.kinks[0].pieces):
            return super().pow(a, b)
        ((weight, pieces, _),), is_positive = base.kinks, self.sides >> len(self.hinges) & 1
        self.hinges.append(pieces[0] or pieces[1])
        return self.of(
            super().pow(self.mul(weight, Form(self.size, self.hinges[-1])), 2) if is_positive else 0
        )


def pieces_of(arithmetic: Arithmetic, state: Any, function: Term, scope: Scope) -> Pieces:
    """The function is defined at every point."""

    def on(sides: int) -> tuple[list[Polynomial], Form]:
        forms = _OnSides(state, size_of(state, function), sides)
        expansion = Expansion(arithmetic, state, forms)
        form = forms.of(expansion.value(*expansion.at(function, scope, forms.point())))
        if form.kinks or len(forms.hinges) > _MAX_HINGES:
            raise NotSimple("a function has a kink beside a hinge, or too many hinges")
        return forms.hinges, form

    key = memo_key(arithmetic, state, "pieces", function, scope)
    if key not in state.memo:
        with suppress(NotSimple):
            return Pieces([], [form_of(arithmetic, state, function, scope)])
        hinges, first = on(0)
        state.memo[key] = Pieces(hinges, [first, *(on(sides)[1] for sides in range(1, 2 ** len(hinges)))])
    pieces: Pieces = state.memo[key]
    return pieces
