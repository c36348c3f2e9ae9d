"""Replaces a term of the goal by the bound that a hypothesis gives it, and proves what is left."""

from collections.abc import Iterator

from regretproof.logic.terms import ZERO, Term, make, subterms
from regretproof.prover.algebra.constraints import Constraint
from regretproof.prover.algebra.polynomials import Poly
from regretproof.prover.facts import Fact
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.operator_kinds import TOTALS


def _unknowns(poly: Poly) -> set[Term]:
    """The sums, sequence values and powers of a possible 0, which no derivative can bound."""
    return {t for t in subterms(*poly.atoms) if not t.loose and t.args and t.op in ("apply", *TOTALS, "pow")}


def _remainders(goal: Goal, must_shrink: bool) -> Iterator[tuple[tuple[int, int], Poly, Constraint]]:
    before = _unknowns(goal.poly)
    for monomial, value in goal.poly:
        for constraint in goal.board.by_monomial.get(monomial, ()) if monomial else ():
            weight = value / constraint.poly[monomial]
            is_usable = constraint.relation == "eq" or (weight > 0 and goal.claim.op != "eq")
            is_telling = goal.board.is_assumed(constraint) or any(atom.op == "pow" for atom, _ in monomial)
            if is_usable and is_telling and len(constraint.poly) > 1:
                rest = goal.poly - constraint.poly.scaled(weight)
                after = _unknowns(rest)
                if before - after and (
                    len(after) < len(before) if must_shrink else len(after) <= len(before)
                ):
                    yield (len(after), len(rest)), rest, constraint


def by_hypothesis(goal: Goal, must_shrink: bool = False) -> Fact | None:
    tried: set[Term] = set()
    for _, rest, constraint in sorted(
        _remainders(goal, must_shrink or goal.claim.op == "eq"), key=lambda found: found[0]
    ):
        relation = "le" if goal.claim.op == constraint.relation == "lt" else goal.claim.op
        claim = make(relation, ZERO, rest.term)
        if (
            claim not in tried
            and Limit.SUBSTITUTIONS.allows(len(tried) + 1)
            and goal.context.is_plausible(claim)
        ):
            tried.add(claim)
            if found := goal.prove(goal.context, claim):
                return goal.using(found, constraint.fact)
    return None


def shrinking(goal: Goal) -> Fact | None:
    """Only by a hypothesis that leaves fewer unknowns, as that of an induction does."""
    return by_hypothesis(goal, must_shrink=True)
