"""Proves a goal without splitting it: gathers facts in rounds, and looks for a linear combination."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import partial

from regretproof.logic.terms import ZERO, Term, make, subterms
from regretproof.prover.algebra.atoms import atoms_in, is_series
from regretproof.prover.algebra.polynomials import Poly, Stuck, polynomial
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact, by_z3, detached, flipped
from regretproof.prover.formulas import difference, is_comparison
from regretproof.prover.instances import instance, written_values
from regretproof.prover.normal.core import equal, normal_formula, normal_poly
from regretproof.prover.saturation import monotone
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.saturation.constants import constant_bounds
from regretproof.prover.saturation.lemma_instances import lemma_facts, targets_of
from regretproof.prover.saturation.nonlinear import by_polynomial_solver
from regretproof.prover.saturation.products import multiply
from regretproof.prover.saturation.quotients import quotient_facts
from regretproof.prover.saturation.reindex_sums import reindexed_sums
from regretproof.prover.saturation.sum_pointwise_facts import sum_pointwise_facts
from regretproof.prover.signs.arithmetic import RELATION_SIGNS, is_within
from regretproof.prover.signs.side_conditions import evident, introduce, sign
from regretproof.prover.solving import needed


class _Look(Enum):
    """How to look for a proof in the pool."""

    FIRST = auto()  # takes every constraint: equal indices or a contradiction can make any of them matter
    LINEAR = auto()
    NONLINEAR = auto()


def by_saturation(context: Context, claim: Term) -> Fact | None:
    """A lemma's premise, by the light rounds alone."""
    if found := evident(context, claim):
        return found
    if claim.op in ("and", "implies", "forall"):
        return introduce(context, claim, by_saturation)
    return saturate(context, claim, False, ())


def _has_own_bounds(atom: Term) -> bool:
    """Whether this is a series, or a sum of roots. Lemmas bound those with no other sum in sight."""
    return atom.op == "sum" and (is_series(atom) or atom.args[2].args[0].op == "sqrt")


def _rounds(
    board: Blackboard, goal: Poly, thorough: bool, is_strict: bool = False, level: int = 0
) -> Iterator[_Look]:
    """Fills the pool. Yields after each round that is worth a look."""
    context, done = board.context, set[object]()
    prove = partial(by_saturation, context)
    board.learn(context.ground, are_assumed=True)
    board.describe()
    board.learn(quotient_facts(board))
    yield _Look.FIRST
    for _ in range(2):
        board.learn(monotone.logs_of_hypotheses(board))
    for _ in range(2):
        multiply(board, goal, done)
        board.describe(1)
        yield _Look.LINEAR
    yield _Look.NONLINEAR
    if thorough:
        for _ in range(2):
            board.learn(reindexed_sums(board))
        monotone.want_arguments(board)
        board.describe()
        targets = targets_of(board, goal)
        # Under a binder, most lemmas on whole sums are left to the strategy that goes inside.
        board.learn(
            lemma_facts(
                board, [t for t in targets if not level or t.op != "sum" or _has_own_bounds(t)], prove
            )
        )
        yield _Look.LINEAR
        board.learn(monotone.ordered_pairs(board, prove, is_strict))
        board.learn(monotone.logs_of_hypotheses(board))
        board.learn(monotone.images(board, prove))
        board.learn([constant_bounds(context, atom) for atom in board.atoms])
        board.describe()
        multiply(board, goal, done)
        yield _Look.LINEAR
        sum_pointwise_facts(board, goal, partial(_gather, level=level + 1))
        board.describe(1)
        brought = [atom for atom in board.near_atoms(2) if atom not in targets and _has_own_bounds(atom)]
        board.learn(lemma_facts(board, brought[:4], prove))
        board.learn(reindexed_sums(board))
        board.describe(1)
        multiply(board, goal, done)
        yield _Look.LINEAR
        yield _Look.NONLINEAR


def _gather(board: Blackboard, goal: Poly, level: int) -> None:
    for _ in _rounds(board, goal, level < 2, level=level):
        pass


def _by_linear_arithmetic(
    board: Blackboard, claim: Term, goal: Poly, ways: tuple[int, ...], is_first: bool
) -> Fact | None:
    constraints = list(board.constraints.values()) if is_first or not ways else board.useful(goal, ways)
    if constraints is None:
        return None
    facts = [*(constraint.fact for constraint in constraints), *board.clauses.values()]
    key = "linear", claim, *(fact.claim for fact in facts)
    if key not in board.context.memo:
        board.context.session.spend(10 + len(facts))
        board.context.memo[key] = needed(claim, [fact.claim for fact in facts])
    places = board.context.memo[key]
    return None if places is None else by_z3(claim, [facts[place] for place in places])


@remembered()
def saturate(context: Context, claim: Term, thorough: bool, extra: tuple[Fact, ...]) -> Fact | None:
    """The claim, with the help of the `extra` facts. Only a `thorough` attempt brings in the library."""
    board, goal, ways = Blackboard(context, [claim]), Poly(), tuple[int, ...]()
    conclude: Callable[[Fact], Fact]
    try:
        if is_comparison(claim):
            if claim.op == "eq" and (found := equal(context, *claim.args)):
                return found
            goal, equation = normal_poly(context, difference(claim))
            standard, ways = make(claim.op, ZERO, goal.term), (1, -1) if claim.op == "eq" else (1,)
            conclude = lambda fact: by_z3(claim, [fact, equation])  # noqa: E731
            signed = sign(context, goal.term)
            if is_within(signed.signs, RELATION_SIGNS[claim.op]):
                return conclude(signed.fact)
            board.want(goal, ways)
        else:
            equation = normal_formula(context, claim)
            standard, conclude = equation.right, lambda fact: detached(flipped(equation), fact)
            board.atoms |= dict.fromkeys(atoms_in(standard))
        if not extra and not context.is_plausible(claim):
            return None
        board.learn(extra)
        for rule in context.rules if is_comparison(claim) else ():
            board.learn(
                instance(rule, v, partial(by_saturation, context)) for v in written_values(rule.claim, claim)
            )
        if goal.is_constant:
            # Only a contradiction or a logical step can give the claim, so every fact may matter.
            board.learn(context.ground, are_assumed=True)
            sides = [
                polynomial(difference(part))
                for part in subterms(standard)
                if not part.loose and is_comparison(part)
            ]
            for poly in [*sides, *(constraint.poly for constraint in board.constraints.values())]:
                board.want(poly, (1, -1))
            ways = ()
        context.memo["pool", claim] = board
        for look in _rounds(board, goal, thorough, claim.op == "lt"):
            if look is _Look.NONLINEAR:
                found = by_polynomial_solver(board, standard, goal)
            else:
                found = _by_linear_arithmetic(board, standard, goal, ways, look is _Look.FIRST)
            if found:
                return conclude(found)
    except Stuck:
        pass
    return None
