"""Evaluates a lambda at a point whose coordinates are forms or jets."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

from regretproof.evaluation.convex.forms import Form, Forms, NotSimple, polynomial_gradient
from regretproof.evaluation.convex.jets import Jets
from regretproof.evaluation.linear import tensors
from regretproof.evaluation.linear.rules import FORMULAS, by_entries, total
from regretproof.evaluation.linear.tensors import Vector
from regretproof.evaluation.outcomes import Undefined
from regretproof.evaluation.scalar import Arithmetic, Scope, definite, known
from regretproof.evaluation.shapes import as_lambdas, equation_at, loose_indices, row_of, without_root
from regretproof.evaluation.values import Value
from regretproof.logic.definedness import conditions
from regretproof.logic.notation import written_out
from regretproof.logic.operators import OPERATORS
from regretproof.logic.statements import Definition, Recursion
from regretproof.logic.terms import INT, NAT, REAL, VEC, Term, number, term_cache

_ON_NUMBERS = {
    "sub",
    "neg",
    "div",
    "pow",
    "sqrt",
    "exp",
    "ln",
    "abs",
    "min",
    "max",
}  # they check their domains
_JOINS = {"prod": "mul", "least": "min", "greatest": "max"}
_NODE_COST = 10


class Place(NamedTuple):
    """A scope, and a bit for each of its values that varies with the point."""

    scope: Scope
    varying: int

    def under(self, *fixed: Value) -> "Place":
        return Place((*fixed, *self.scope), self.varying << len(fixed))

    def varies(self, term: Term) -> bool:
        return bool(self.varying & _uses(term))


@term_cache
def _uses(term: Term) -> int:
    return sum(1 << index for index in loose_indices(term))


@term_cache
def _conditions(term: Term) -> list[Term]:
    return [claim for claim, _ in conditions(term.op, term.args)]


@term_cache
def _rewritten(term: Term) -> Term | None:
    """The square of a length has no kink. An abbreviation with no rule here is written out."""
    if term.op == "pow" and term.args[1] is number(2) and term.args[0].op == "abs":
        return term.args[0].args[0] ** 2
    if square := without_root(term):
        return square
    return None if term.op in _ON_NUMBERS or term.op in FORMULAS else written_out(term.op, *term.args)


def body_of(function: Term) -> Term:
    return body_of(function.args[0]) if function.inputs else function


class Expansion:
    """It is a `Space`. A result shows that the term is defined wherever the numbers' methods say so."""

    def __init__(self, arithmetic: Arithmetic, state: Any, numbers: Forms | Jets) -> None:
        self.arithmetic, self.state, self.numbers, self.charge = arithmetic, state, numbers, state.charge

    @property
    def dim(self) -> int:
        return int(self.state.dim)

    def at(self, function: Term, scope: Scope, point: Vector) -> tuple[Term, Place]:
        return function.args[0], Place((point if function.inputs[0] is VEC else point[0], *scope), 1)

    def fixed(self, term: Term, place: Place) -> Value:
        if place.varies(term):
            raise NotSimple("an index or a condition varies with the point")
        try:
            return self.arithmetic.code(term)(self.state, place.scope)
        except (Undefined, ZeroDivisionError):
            raise NotSimple("a part is undefined, though it may not be reached") from None

    def value(self, term: Term, place: Place) -> Value:
        if not place.varies(term):
            return self.fixed(term, place)
        op, args = term.op, term.args
        if op == "bound":
            return place.scope[term.data[0]]
        self.charge(_NODE_COST)
        if op == "apply":
            return self.value(*self.entered(term, place))
        if op == "ite":
            return self.value(args[1] if self._holds(args[0], place) else args[2], place)
        if op == "grad":
            return self._gradient(term, place)
        if any(arg.inputs for arg in args):
            return self._binder(term, place)
        if op not in _ON_NUMBERS and not all(known(self.fixed(claim, place)) for claim in _conditions(term)):
            raise NotSimple("a part is undefined")
        if meaning := _rewritten(term):
            return self.value(meaning, place)
        first = self.value(args[0], place)
        values = [first, *(first if arg is args[0] else self.value(arg, place) for arg in args[1:])]
        if op in FORMULAS:
            return FORMULAS[op](self, *values)
        if op in ("add", "mul"):
            return self.numbers.total(values) if op == "add" else reduce(self.numbers.mul, values)
        if op not in _ON_NUMBERS:
            raise NotSimple(f"{op} of the point")
        return getattr(self.numbers, op)(*values)

    def _holds(self, claim: Term, place: Place) -> bool:
        """A condition that is the same all over, or for jets near the point."""
        orders = OPERATORS[claim.op].orders if claim.op in OPERATORS else ()
        if (
            orders
            and place.varies(claim)
            and isinstance(self.numbers, Jets)
            and REAL.accepts(claim.args[0].sort)
        ):
            return self.numbers.order(*(self.value(side, place) for side in claim.args)) in orders
        return bool(known(self.fixed(claim, place)))

    def entered(self, application: Term, place: Place) -> tuple[Term, Place]:
        """The body of the formula that gives the symbol's value, and where it is evaluated."""
        symbol, formula = application.data, self.state.formula(application.data)
        arguments = tuple(self.value(arg, place) for arg in application.args)
        varying = [place.varies(arg) for arg in application.args]
        for sort, argument, varies in zip(symbol.domain, arguments, varying, strict=True):
            if (varies and sort.carrier is INT) or (sort is NAT and self.state.is_negative(argument)):
                raise NotSimple("an index varies with the point, or is negative")
        if isinstance(formula, Recursion) and not formula.label:
            definite(arguments[formula.position])
            formula, arguments = equation_at(formula, arguments)
        elif isinstance(formula, Definition):
            formula = as_lambdas(formula)[0]
        if not isinstance(formula, Term) or len(formula.inputs) != len(arguments) or symbol.result is NAT:
            raise NotSimple(f"{symbol.name} is not given by a formula")
        return body_of(formula), Place(arguments[::-1], sum(bit << n for n, bit in enumerate(varying[::-1])))

    def _gradient(self, term: Term, place: Place) -> Value:
        function, at = term.args
        if place.varies(function):
            raise NotSimple("a function varies with the point")
        form = form_of(self.arithmetic, self.state, function, place.scope)
        if form.kinks:
            raise NotSimple("a gradient that is undefined somewhere")
        point = self.value(at, place)
        found = polynomial_gradient(self, form.terms, point if term.sort is VEC else [point])
        return found if term.sort is VEC else found[0]

    def span(self, low: Term, high: Term, place: Place) -> Iterator[Place]:
        return map(place.under, self.state.span(self.fixed(low, place), self.fixed(high, place), 1))

    def _binder(self, term: Term, place: Place) -> Value:
        op, body = term.op, body_of(term.args[-1])
        if op in ("vector", "matrix"):
            return by_entries(
                term.sort,
                lambda: self.state.span(0, self.dim, 1),
                lambda *at: self.value(body, place.under(*at)),
            )
        if op in ("integral", "mean"):
            weights = self.state.weights()
            members = [self.value(body, place.under(w)) for w in range(len(weights))]
            if op == "integral":
                return self.numbers.dot(weights, members)
            return total(
                self, term.sort, [tensors.scale(self, *pair) for pair in zip(weights, members, strict=True)]
            )
        if op not in ("sum", "total", *_JOINS):
            raise NotSimple(f"{op} of the point")
        low, high, *filters, _ = term.args
        members = [
            self.value(body, inner)
            for inner in self.span(low, high, place)
            if all(self._holds(kept.args[0], inner) for kept in filters)
        ]
        if op in ("sum", "total"):
            return self.numbers.total(members) if op == "sum" else total(self, term.sort, members)
        if not members and op != "prod":
            raise NotSimple("an extreme of nothing")
        return reduce(getattr(self.numbers, _JOINS[op]), members or [1])


def size_of(state: Any, function: Term) -> int:
    """The number of coordinates of the lambda's argument."""
    if function.inputs[0] not in (VEC, REAL):
        raise NotSimple("a function of something other than a point")
    return int(state.dim) if function.inputs[0] is VEC else 1


def memo_key(arithmetic: Arithmetic, state: Any, kind: str, function: Term, scope: Scope) -> tuple[Any, ...]:
    """A lambda that only passes its variable to a symbol is known by the other arguments."""
    if row := row_of(function):
        body, inner = function.args[0], (None, *scope)
        others = [arg for place, arg in enumerate(body.args) if place != row[1]]
        with suppress(Undefined, ZeroDivisionError):
            return kind, row, arithmetic.key([arithmetic.code(arg)(state, inner) for arg in others])
    return kind, function, arithmetic.key([scope[index] for index in loose_indices(function)])


def form_of(arithmetic: Arithmetic, state: Any, function: Term, scope: Scope) -> Form:
    """It is defined at every point."""
    key = memo_key(arithmetic, state, "form", function, scope)
    if key not in state.memo:
        forms = Forms(state, size_of(state, function))
        expansion = Expansion(arithmetic, state, forms)
        state.memo[key] = forms.of(expansion.value(*expansion.at(function, scope, forms.point())))
    form: Form = state.memo[key]
    return form


def gradient_by_chain_rule(
    arithmetic: Arithmetic, state: Any, function: Term, scope: Scope, at: Vector
) -> Vector:
    jets = Jets(state)
    expansion = Expansion(arithmetic, state, jets)
    slopes = jets.of(expansion.value(*expansion.at(function, scope, jets.point(at)))).slopes
    return Vector(slopes.get(i, 0) for i in range(len(at)))
