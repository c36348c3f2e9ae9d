"""A real variable that is far out, and the lemmas about formulas in it."""

from functools import partial

from regretproof.logic import kernel
from regretproof.logic.algebra import denominator, skeleton
from regretproof.logic.substitution import function_of, replace
from regretproof.logic.terms import INT, REAL, Term, eq, le, make
from regretproof.prover.algebra.polynomials import Stuck
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, by_z3, same, schema_variables
from regretproof.prover.normal.core import normal
from regretproof.prover.signs.arithmetic import NULL
from regretproof.prover.signs.known_facts import enter
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.of_terms import identity, sign


class Far:
    """`x` is at least `start` in the context `inner`."""

    def __init__(self, context: Context, start: Term) -> None:
        self.context, self.start = context, start
        self.variable = context.fresh(REAL)
        self.x = x = self.variable()
        self.inner = enter(context.fixing(self.variable), le(start, x))
        if start.sort is INT:
            self.inner = self.inner.knowing(
                by_z3(le(start, make("floor", x)), [self.inner.known[le(start, x)]])
            )

    def lemma(self, name: str, /, *given: Fact | None, **values: Term) -> Fact | None:
        """A function among the values is given as a formula in x."""
        library = self.context.library
        if name not in library.named or None in given:
            return None
        symbols = library.named[name].symbols
        closed = {
            key: function_of([self.variable], value) if REAL in symbols[key].domain else value
            for key, value in values.items()
        }
        return library.apply(name, partial(by_nearby_facts, self.context), *given, **closed)

    def from_start(self, pointwise: Fact | None) -> Fact | None:
        return pointwise and self.inner.closed(pointwise, self.context)

    def _varies(self, term: Term) -> bool:
        return self.variable in term.symbols

    def _is_opaque(self, quotient: Term) -> bool:
        divisor = denominator(quotient)
        return bool(divisor and (self._varies(divisor) or sign(self.context, divisor).signs & NULL))

    def rearranged(self, left: Term, right: Term) -> Fact:
        """An identity in which a quotient by what may be 0 stays whole."""
        quotients = list(filter(self._is_opaque, skeleton(left, right)))
        table = dict(zip(quotients, schema_variables(quotients), strict=True))
        general = identity(self.context, replace(left, table), replace(right, table))
        values = tuple((variable.data, quotient) for quotient, variable in table.items())
        return Fact(eq(left, right), lambda: kernel.instantiate(general.theorem(), values))

    def _tidied(self, value: Term) -> Fact:
        try:
            return normal(self.context, value)
        except Stuck:
            return same(value)

    def limit_as(self, limit: Fact | None, equation: Fact, *, tidy: bool = True) -> Fact | None:
        """From the limit of an equation's left side, that of its right side."""
        if limit is None:
            return None
        value = self._tidied(limit.right) if tidy else same(limit.right)
        values = {"F": equation.left, "G": equation.right, "K": limit.right, "L": value.right}
        return self.lemma("approaches_congr", limit, value, self.from_start(equation), a=self.start, **values)
