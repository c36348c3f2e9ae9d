"""Reads the set of points at which a condition holds as a union of cells."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from regretproof.evaluation.convex.cells import Cell, Constraint, cell_of
from regretproof.evaluation.convex.expansion import Expansion, Place, memo_key, size_of
from regretproof.evaluation.convex.forms import Form, Forms, NotSimple
from regretproof.evaluation.linear.elimination import order_of
from regretproof.evaluation.scalar import Arithmetic, Scope, known
from regretproof.evaluation.shapes import limits
from regretproof.logic.operators import NEGATED
from regretproof.logic.terms import INT, REAL, TRUE, VEC, Term

Options: TypeAlias = list[list[Constraint]]  # all the constraints of some option hold
_MAX_OPTIONS = 16


def _joined(parts: Iterable[Options], needs_all: bool) -> Options:
    found: Options = [[]] if needs_all else []
    for part in parts:
        found = [first + second for first in found for second in part] if needs_all else found + part
        if len(found) > _MAX_OPTIONS:
            raise NotSimple("a set has too many parts")
    return found


class _Reader:
    """It reads even the parts that a lazy operator would skip, so the condition is defined all over."""

    def __init__(self, expansion: Expansion, forms: Forms) -> None:
        self.expansion, self.forms, self.state = expansion, forms, expansion.state

    def options(self, claim: Term, place: Place, holds: bool) -> Options:
        expansion = self.expansion
        if not place.varies(claim):
            return [[]] if bool(known(expansion.fixed(claim, place))) == holds else []
        match claim.op, claim.args:
            case "apply", _:
                return self.options(*expansion.entered(claim, place), holds)
            case "not", (inner,):
                return self.options(inner, place, not holds)
            case "and" | "or", parts:
                return _joined(
                    [self.options(part, place, holds) for part in parts], (claim.op == "and") == holds
                )
            case "implies", (premise, conclusion):
                sides = self.options(premise, place, not holds), self.options(conclusion, place, holds)
                return _joined(sides, not holds)
            case "ite", (condition, then, otherwise):
                return self.options(
                    then if known(expansion.fixed(condition, place)) else otherwise, place, holds
                )
            case "forall" | "exists", (function,) if function.inputs[0] is INT:
                lows, highs, _ = limits(claim)
                if len(lows) == len(highs) == 1:
                    instances = expansion.span(lows[0], highs[0], place)
                    found = [self.options(function.args[0], inner, holds) for inner in instances]
                    return _joined(found, (claim.op == "forall") == holds)
            case op, (left, right) if op in NEGATED and (left.sort is VEC or REAL.accepts(left.sort)):
                a, b = (expansion.value(side, place) for side in (left, right))
                op = op if holds else NEGATED[op]
                pairs = zip(a, b, strict=True) if left.sort is VEC else [(a, b)]
                return _joined([self._compared(op, self.forms.sub(*pair)) for pair in pairs], op != "ne")
        raise NotSimple(f"a set is given by {claim.op}")

    def _compared(self, op: str, gap: Form) -> Options:
        if op in ("eq", "ne"):
            sides = ("le", "ge") if op == "eq" else ("lt", "gt")
            return _joined([self._compared(side, gap) for side in sides], op == "eq")
        return self._negative(self.forms.neg(gap) if op in ("gt", "ge") else gap, op in ("lt", "gt"))

    def _negative(self, value: Any, is_strict: bool) -> Options:
        forms, numbers, form = self.forms, self.state.numbers, self.forms.of(value)
        signs = {order_of(self.state, kink.weight) for kink in form.kinks}
        if (root := form.lone_root) and signs == {1}:
            radius = numbers.div(numbers.neg(form.terms.get((), 0)), root.weight)
            inside = forms.sub(Form(form.size, root.pieces[0]), numbers.mul(radius, radius))
            return [[Constraint(inside.terms, is_strict)]] if order_of(self.state, radius) >= 0 else []
        if form.has_root or len(signs) > 1:
            raise NotSimple("a set has a side that is not flat or round")
        constraints = [Constraint(piece, is_strict) for piece in forms.selections(form)]
        return _joined([[[each]] for each in constraints], signs != {-1})


def cells_of(
    arithmetic: Arithmetic, state: Any, predicate: Term, scope: Scope, holds: bool = True
) -> list[Cell]:
    """Without `holds`, those of the complement."""
    size = size_of(state, predicate)
    if holds and predicate.args[0] is TRUE:
        return [Cell(size)]
    key = memo_key(arithmetic, state, f"cells{holds}", predicate, scope)
    if key not in state.memo:
        forms = Forms(state, size)
        expansion = Expansion(arithmetic, state, forms)
        options = _Reader(expansion, forms).options(*expansion.at(predicate, scope, forms.point()), holds)
        state.memo[key] = [cell for option in options if (cell := cell_of(state, size, option))]
    cells: list[Cell] = state.memo[key]
    return cells
