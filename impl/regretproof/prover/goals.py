"""A comparison to prove, as the strategies see it."""

from collections.abc import Callable
from dataclasses import dataclass

from regretproof.logic.terms import Term
from regretproof.prover.algebra.polynomials import Poly
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.saturation.loop import saturate

Search = Callable[[Context, Term], Fact | None]


@dataclass(frozen=True)
class Goal:
    context: Context
    claim: Term
    poly: Poly  # the right side minus the left, in normal form
    equation: Fact  # that difference == poly
    prove: Search  # the search for subgoals, one level down

    @property
    def board(self) -> Blackboard:
        """The facts that a direct attempt gathered."""
        found: Blackboard | None = self.context.memo.get(("pool", self.claim))
        return found or Blackboard(self.context, [])

    def using(self, *facts: Fact | None) -> Fact | None:
        """The goal, from facts that a strategy has found."""
        given = tuple(fact for fact in facts if fact)
        return saturate(self.context, self.claim, False, given) if len(given) == len(facts) else None

    def sides(self) -> tuple[Term, Term]:
        """The goal rearranged so that neither side has a negative coefficient."""
        larger = Poly((m, a) for m, a in self.poly if a > 0)
        return (larger - self.poly).term, larger.term
