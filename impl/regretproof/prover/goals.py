"""A claim to prove, as the strategies see it."""

from dataclasses import dataclass
from typing import NamedTuple

from regretproof.logic.terms import ZERO, Term
from regretproof.prover.algebra.polynomials import Poly, Stuck, polynomial
from regretproof.prover.context import Context, Search
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import difference, is_comparison
from regretproof.prover.normal.core import normal
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.saturation.loop import gathered_for, saturate


class Reach(NamedTuple):
    depth: int  # how many strategies may still be nested
    uses_library: bool  # whether each subgoal gets the lemmas tagged `bound`


@dataclass(frozen=True)
class Goal:
    context: Context
    claim: Term
    reach: Reach
    prove: Search  # the search for subgoals
    # Of a comparison that has a normal form: the right side minus the left == that form.
    normal_form: Fact | None

    @staticmethod
    def of(context: Context, claim: Term, reach: Reach, prove: Search) -> "Goal":
        try:
            equation = normal(context, difference(claim)) if is_comparison(claim) else None
        except Stuck:
            equation = None
        return Goal(context, claim, reach, prove, equation)

    @property
    def poly(self) -> Poly:
        """The normal form; 0 if there is none."""
        return polynomial(self.normal_form.right if self.normal_form else ZERO)

    @property
    def board(self) -> Blackboard:
        return gathered_for(self.context, self.claim)

    def using(self, *facts: Fact | None) -> Fact | None:
        """The goal, from facts that a strategy has found."""
        given = tuple(fact for fact in facts if fact)
        return saturate(self.context, self.claim, given) if len(given) == len(facts) else None

    def sides(self) -> tuple[Term, Term]:
        """The goal rearranged so that neither side has a negative coefficient."""
        larger = Poly((m, a) for m, a in self.poly if a > 0)
        return (larger - self.poly).term, larger.term
