"""One view of sums, products, prior integrals and expectations: a body, and the points that it runs over."""

from __future__ import annotations

from dataclasses import dataclass

from regretproof.logic.operators import OPERATORS
from regretproof.logic.substitution import call, function_of
from regretproof.logic.terms import (
    NIL,
    Symbol,
    Term,
    conjunction,
    eq,
    in_range,
    make,
)
from regretproof.prover.algebra.polynomials import Poly, polynomial
from regretproof.prover.context import Context
from regretproof.prover.operator_kinds import TOTALS
from regretproof.prover.signs.known_facts import enter


@dataclass(frozen=True)
class Domain:
    op: str
    arguments: tuple[Term, ...]  # all but the body

    @staticmethod
    def of(term: Term) -> Domain | None:
        if term.op not in TOTALS or (term.op == "expect" and term.args[3] is not NIL):
            return None
        return Domain(term.op, term.args[:-1])

    @property
    def values(self) -> dict[str, Term]:
        """The arguments, under the names that the library's lemmas give them."""
        return dict(
            zip(("mu", "A", "n") if self.op == "expect" else ("a", "b"), self.arguments, strict=False)
        )

    @property
    def length(self) -> Poly:
        """Of a range."""
        return polynomial(self.arguments[1] - self.arguments[0])

    def open(self, context: Context) -> tuple[Context, Symbol]:
        """A point of the domain, and the context in which it is one."""
        point = context.fresh(OPERATORS[self.op].arguments[-1][0])
        inner = context.fixing(point)
        if self.op == "expect":
            source, alphabet, steps, _ = self.arguments
            reached = make("possible", source, alphabet, point())
            return enter(inner, conjunction(eq(make("len", point()), steps), reached)), point
        if self.op == "given":
            time, outcome = self.arguments
            return enter(inner, make("agree", outcome, point(), time)), point
        return enter(inner, in_range(point(), *self.arguments)) if self.arguments else inner, point

    def over(self, point: Symbol, body: Term) -> Term:
        return make(self.op, *self.arguments, function_of([point], body))


def body_at(binder: Term, point: Term) -> Term:
    return call(binder.args[-1], point)
