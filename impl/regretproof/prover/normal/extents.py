"""One view of a series and of an integral on the reals: a body, and the points that it runs over."""

from __future__ import annotations

from dataclasses import dataclass

from regretproof.logic.building import BUILDER
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import INT, REAL, ZERO, Symbol, Term, le, make, subterms
from regretproof.prover.algebra.polynomials import polynomial, split_off
from regretproof.prover.context import Context
from regretproof.prover.formulas import difference, is_comparison
from regretproof.prover.signs.known_facts import enter

# Each operator, with the predicate under which it has a value. Its lemmas' names begin with its own.
EXISTENCE = {"series": "converges", "improper": "integrable_from", "riemann": "integrable"}


@dataclass(frozen=True)
class Extent:
    op: str
    ends: tuple[Term, ...] = ()

    @staticmethod
    def of(total: Term) -> Extent:
        return Extent(total.op, total.args[:-1])

    @property
    def values(self) -> dict[str, Term]:
        """The ends, under the names that the library's lemmas give them."""
        return dict(zip("ab", self.ends, strict=False))

    def open(self, context: Context) -> tuple[Context, Symbol]:
        """A point, and the context in which it is one."""
        point = context.fresh(INT if self.op == "series" else REAL)
        guard = BUILDER.between(point(), *self.ends) if self.ends[1:] else le((*self.ends, ZERO)[0], point())
        return enter(context.fixing(point), guard), point

    def over(self, point: Symbol, body: Term) -> Term:
        return make(self.op, *self.ends, function_of([point], body))

    def exists(self, function: Term) -> Term:
        return make(EXISTENCE[self.op], function, *self.ends)


def totals_in(*terms: Term) -> list[Term]:
    return [term for term in subterms(*terms) if term.op in EXISTENCE and not term.loose]


def turning_points(body: Term, point: Symbol) -> list[Term]:
    """Where the body's conditions that are linear in the point change. For a whole point, each is the first
    at which its condition keeps its value for ever."""
    found = []
    for node in subterms(body):
        sides = {"abs": (ZERO, *node.args), "min": node.args, "max": node.args}.get(node.op)
        if node.loose or point not in node.symbols or not (sides or is_comparison(node)):
            continue
        slope, rest = split_off(
            polynomial(sides[1] - sides[0] if sides else difference(node), False), point()
        )
        if slope and slope.is_constant and point not in rest.term.symbols:
            root = rest.scaled(-1 / slope[()]).term
            is_past = point.result is INT and (node.op == "eq" or (node.op == "lt") == (slope[()] > 0))
            found.append(polynomial(root + 1, False).term if is_past else root)
    return list(dict.fromkeys(found))
