"""Comparisons of a polynomial with zero."""

from collections.abc import Callable, Sequence
from functools import cached_property

from regretproof.logic import kernel
from regretproof.logic.algebra import denominator, is_arithmetic, skeleton
from regretproof.logic.substitution import replace
from regretproof.logic.terms import INT, ZERO, Term, eq, le, lt, make, subterms, term_cache
from regretproof.prover.algebra.polynomials import UNIT, Monomial, Poly, polynomial
from regretproof.prover.facts import Fact, by_z3, chain, deferred, rewritten, same, schema_variables


def ring_identity(left: Term, right: Term) -> Fact:
    """An identity of polynomials in which each quotient is opaque, so that no denominator matters."""

    def derive() -> kernel.Theorem:
        quotients = [node for node in skeleton(left, right) if (d := denominator(node)) and d.op != "number"]
        table = dict(zip(quotients, schema_variables(quotients), strict=True))
        table |= {node: node for node in skeleton(left, right) if not is_arithmetic(node)}
        general = kernel.algebra(replace(left, table), replace(right, table))
        return (
            kernel.instantiate(general, tuple((table[q].data, q) for q in quotients))
            if quotients
            else general
        )

    return same(left) if left is right else Fact(eq(left, right), derive)


@term_cache
def normal_indices(term: Term) -> Fact:
    """The term with its integer arguments multiplied out, so that p[(t - 1) + 1] is p[t]."""
    indices = dict.fromkeys(
        arg
        for outer in subterms(term)
        if not is_arithmetic(outer)
        for arg in outer.args
        if arg.op in ("add", "mul") and arg.sort is INT and not arg.loose
    )
    return rewritten(term, [ring_identity(index, polynomial(index, False).term) for index in indices])


@term_cache
def flattened(term: Term) -> tuple[Poly, Fact]:
    """The term as a polynomial, whatever the context."""
    tidy = normal_indices(term)
    poly = polynomial(tidy.right, False)
    return poly, chain(tidy, ring_identity(tidy.right, poly.term))


def _is_whole(poly: Poly) -> bool:
    return all(a.denominator == 1 and all(t.sort is INT and n > 0 for t, n in m) for m, a in poly)


class Constraint:
    """`0 relation poly`. The `reasons` imply it by linear arithmetic."""

    def __init__(self, poly: Poly, relation: str, reasons: Callable[[], Sequence[Fact]]) -> None:
        self.poly, self.relation, self.reasons = poly, relation, reasons
        self.source: str | None = None  # the rule that a proof from this counts as a use of
        if relation == "lt" and _is_whole(poly):
            self.poly, self.relation = poly - UNIT, "le"
            if any(atom.op == "floor" for atom in poly.atoms):
                # Among facts on reals, Z3 may not find that a positive integer is at least 1.
                weak = le(ZERO, self.poly.term)
                self.reasons = lambda: [by_z3(weak, [by_z3(lt(ZERO, poly.term), reasons())])]

    @cached_property
    def fact(self) -> Fact:
        claim = make(self.relation, ZERO, self.poly.term)
        return deferred(claim, lambda: by_z3(claim, self.reasons())).credited(self.source)

    @cached_property
    def offers(self) -> list[tuple[Monomial, int]]:
        """Each monomial with 1 if this bounds it from below, and with -1 if from above."""
        ways = (1, -1) if self.relation == "eq" else (1,)
        return [(m, way if a > 0 else -way) for m, a in self.poly if m for way in ways]

    @property
    def key(self) -> object:
        """Equal for constraints that differ by a positive factor."""
        return self.relation, self.poly.ray
