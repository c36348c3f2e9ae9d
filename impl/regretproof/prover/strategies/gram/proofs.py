"""Turns a sum-of-squares certificate into a proof: the sign of each weight, and one identity."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce

from flint import fmpq

from regretproof.logic.algebra import identical
from regretproof.logic.smtlib import Theory
from regretproof.logic.terms import REAL, ZERO, Term, eq, make
from regretproof.prover.algebra.constraints import Constraint
from regretproof.prover.algebra.polynomials import Poly, monomial_term, numeral, total
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, by_schema, by_z3
from regretproof.prover.goals import Goal
from regretproof.prover.normal.core import equal, normal_poly
from regretproof.prover.saturation.loop import by_saturation
from regretproof.prover.signs.arithmetic import (
    ANY,
    NOT_NEGATIVE,
    NOT_ZERO,
    NULL,
    POSITIVE,
    UNKNOWN,
    Sign,
    Signs,
    sign_claim,
)
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.of_terms import identity, note_sign, sign
from regretproof.prover.squares.families import Family, Square, squares
from regretproof.prover.squares.parameters import Parameters, solved_for
from regretproof.prover.squares.ratios import Point, Ratio, without_denominators
from regretproof.prover.strategies import cases
from regretproof.prover.strategies.gram.forms import Form


class _Unsigned(Exception):
    """Its argument is a denominator that may be zero, or None for another sign that has no proof."""


def _solutions(context: Context, poly: Poly) -> Iterator[Term]:
    """That the polynomial is zero, as an equation that the normal form unfolds."""
    for atom in (atom for atom in poly.atoms if atom.op == "apply" and atom.sort is REAL):
        value = solved_for(atom, poly)
        divisors = (each for monomial, _ in value or () for each, power in monomial if power < 0)
        if value is not None and not any(sign(context, divisor).signs & NULL for divisor in divisors):
            yield eq(atom, value.term)


@dataclass
class Proof:
    goal: Goal
    facts: Sequence[Constraint]
    forms: Sequence[Form]
    parameters: Parameters
    subgoals: bool = False  # whether the search was asked for any, so that a deeper one may do better

    def after_equations(self) -> Fact | None:
        """An equation among the parameters, such as a + b == 1, is solved for one of them first."""
        context, board = self.goal.context, self.goal.board
        for known in (each for each in board.sources if each.relation == "eq" and context.rewrites):
            if all(map(self.parameters.has, known.poly.atoms)):
                for claim in (each for each in _solutions(context, known.poly) if each not in context.known):
                    if solved := by_nearby_facts(context, claim):
                        self.subgoals = True
                        return self.goal.prove(context.knowing(solved), self.goal.claim)
        return None

    def _cost(self, square: Square) -> tuple[int, int]:
        """A pivot is best if nothing that may be zero has to be divided by."""
        common, vector = without_denominators(square[1])
        divisors = (self.parameters.poly(p).term for p, n in (square[0] / common**2).factors()[1] if n < 0)
        doubtful = sum(1 for divisor in divisors if sign(self.goal.context, divisor).signs & NULL)
        return doubtful, sum(each.size for each in vector) + square[0].size

    def _squares(self, member: Family) -> Iterator[tuple[Ratio, Constraint]]:
        context = self.goal.context
        for block, form in enumerate(self.forms):
            is_small = len(form.basis) <= 6 and self.parameters.atoms
            found = squares(member.matrix(block), self._cost if is_small else None)
            if found is None:
                raise _Unsigned(None)
            for weight, coefficients in found:
                common, vector = without_denominators(coefficients)
                parts = [
                    self.parameters.poly(c.top).term * b for c, b in zip(vector, form.basis, strict=True) if c
                ]
                square = form.square(context, reduce(Term.__add__, parts))
                if square is None:
                    raise _Unsigned(None)
                poly, equation = normal_poly(context, square.right)
                yield weight / common**2, Constraint(poly, "le", partial(tuple, [square, equation]))

    def _signed(self, factor: Term, wanted: Signs) -> Sign | None:
        context, claim = self.goal.context, sign_claim(wanted, factor)
        found = by_nearby_facts(context, claim) or by_saturation(context, claim)
        if found is None:
            return None
        note_sign(context, factor, Sign(wanted, found))
        return Sign(wanted, found)

    def _factor(self, factor: Poly, power: int, relation: str) -> Sign:
        """What must be known of one factor of a weight. It is positive at the samples."""
        is_odd = power % 2 == 1 and relation != "eq"
        strong, weak = (POSITIVE, NOT_NEGATIVE) if is_odd else (NOT_ZERO, ANY)
        is_strict = power < 0 or relation == self.goal.claim.op == "lt"
        if is_strict and (found := self._signed(factor.term, strong)):
            return found
        found = self._signed(factor.term, weak) if is_odd else UNKNOWN
        if found is None or power < 0:
            raise _Unsigned(found and factor)
        return found

    def _weighted(self, weight: Ratio, fact: Constraint, point: Point) -> tuple[fmpq, Fact]:
        """A number, and a fact that the rest of the weight times the constraint is not negative."""
        content, factors = weight.factors()
        turned = [(p if p(*point) > 0 else -p, n) for p, n in factors]
        content *= (-1) ** sum(n % 2 for p, n in factors if p(*point) <= 0)
        if content < 0 and fact.relation != "eq":
            raise _Unsigned(None)
        if not factors:
            return content, fact.fact
        polys, powers = [self.parameters.poly(p) for p, _ in turned], [n for _, n in turned]
        signs = [self._factor(poly, power, fact.relation) for poly, power in zip(polys, powers, strict=True)]
        may_vanish = any(each.signs & NULL for each in signs)
        relation = "le" if fact.relation == "lt" and may_vanish else fact.relation

        def schema(value: Term, *parts: Term) -> list[Term]:
            givens = map(sign_claim, (each.signs for each in signs), parts)
            scale = monomial_term(tuple(zip(parts, powers, strict=True)))
            return [make(fact.relation, ZERO, value), *givens, make(relation, ZERO, scale * value)]

        terms, given = [fact.poly.term, *(poly.term for poly in polys)], [fact.fact, *(s.fact for s in signs)]
        return content, by_schema(schema, terms, given, Theory.POLYNOMIAL)

    def _added_up(self, member: Family, point: Point) -> Fact | None:
        goal = self.goal
        used = [(member.value(j), fact) for j, fact in enumerate(self.facts) if member.value(j)]
        parts = [self._weighted(weight, fact, point) for weight, fact in (*used, *self._squares(member))]
        if goal.claim.op == "lt" and not any(fact.claim.op == "lt" for _, fact in parts):
            return None
        whole, wanted = total([numeral(content) * fact.right for content, fact in parts]), goal.poly.term
        agreed = (identity if identical(whole, wanted) else equal)(goal.context, whole, wanted)
        if agreed is None or goal.normal_form is None:
            return None
        return by_z3(goal.claim, [goal.normal_form, agreed, *(fact for _, fact in parts)])

    def by(self, member: Family, point: Point) -> Fact | None:
        """Where a denominator may be zero, that case is proved by itself."""
        goal = self.goal
        try:
            return self._added_up(member, point)
        except _Unsigned as unsigned:
            (divisor,) = unsigned.args
            vanishes = divisor and next(_solutions(goal.context, divisor), eq(divisor.term, ZERO))
            if vanishes and cases.is_undecided(goal.context, vanishes):
                self.subgoals = True
                return cases.on(goal.context, goal.claim, vanishes, goal.prove)
            return None
