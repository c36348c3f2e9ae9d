"""Proves a goal without splitting it: gathers facts in rounds, and looks for a linear combination."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import partial

from regretproof.logic.terms import ZERO, Term, make, subterms
from regretproof.prover import monotone
from regretproof.prover.applications import lemma_facts, targets_of
from regretproof.prover.atoms import atoms_in, is_series
from regretproof.prover.constants import constant_bounds
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact, detached, flipped, follows
from regretproof.prover.formulas import difference, is_comparison
from regretproof.prover.instances import instance, written_values
from regretproof.prover.lifting import lift
from regretproof.prover.links import range_links
from regretproof.prover.nonlinear import by_polynomial_solver
from regretproof.prover.normal import equal, normal_formula, normal_poly
from regretproof.prover.polynomials import Poly, Stuck, polynomial
from regretproof.prover.pool import Pool
from regretproof.prover.products import multiply
from regretproof.prover.quick import introduce, quick, sign
from regretproof.prover.quotients import quotient_links
from regretproof.prover.signs import RELATION_SIGNS, is_within
from regretproof.prover.solving import needed


class _Look(Enum):
    """How to look for a proof in the pool."""

    FIRST = auto()  # takes every constraint: equal indices or a contradiction can make any of them matter
    LINEAR = auto()
    NONLINEAR = auto()


def side_condition(context: Context, claim: Term) -> Fact | None:
    """A lemma's premise, by the light rounds alone."""
    if found := quick(context, claim):
        return found
    if claim.op in ("and", "implies", "forall"):
        return introduce(context, claim, side_condition)
    return settle(context, claim, False, ())


def _has_own_bounds(atom: Term) -> bool:
    """Whether this is a series, or a sum of roots. Lemmas bound those with no other sum in sight."""
    return atom.op == "sum" and (is_series(atom) or atom.args[2].args[0].op == "sqrt")


def _rounds(
    pool: Pool, goal: Poly, thorough: bool, is_strict: bool = False, level: int = 0
) -> Iterator[_Look]:
    """Fills the pool. Yields after each round that is worth a look."""
    context, done = pool.context, set[object]()
    prove = partial(side_condition, context)
    pool.learn(context.ground, are_assumed=True)
    pool.describe()
    pool.learn(quotient_links(pool))
    yield _Look.FIRST
    for _ in range(2):
        pool.learn(monotone.logs_of_hypotheses(pool))
    for _ in range(2):
        multiply(pool, goal, done)
        pool.describe(1)
        yield _Look.LINEAR
    yield _Look.NONLINEAR
    if thorough:
        for _ in range(2):
            pool.learn(range_links(pool))
        monotone.want_arguments(pool)
        pool.describe()
        targets = targets_of(pool, goal)
        # Under a binder, most lemmas on whole sums are left to the strategy that goes inside.
        pool.learn(
            lemma_facts(pool, [t for t in targets if not level or t.op != "sum" or _has_own_bounds(t)], prove)
        )
        yield _Look.LINEAR
        pool.learn(monotone.ordered_pairs(pool, prove, is_strict))
        pool.learn(monotone.logs_of_hypotheses(pool))
        pool.learn(monotone.images(pool, prove))
        pool.learn([constant_bounds(context, atom) for atom in pool.atoms])
        pool.describe()
        multiply(pool, goal, done)
        yield _Look.LINEAR
        lift(pool, goal, partial(_gather, level=level + 1))
        pool.describe(1)
        brought = [atom for atom in pool.near_atoms(2) if atom not in targets and _has_own_bounds(atom)]
        pool.learn(lemma_facts(pool, brought[:4], prove))
        pool.learn(range_links(pool))
        pool.describe(1)
        multiply(pool, goal, done)
        yield _Look.LINEAR
        yield _Look.NONLINEAR


def _gather(pool: Pool, goal: Poly, level: int) -> None:
    for _ in _rounds(pool, goal, level < 2, level=level):
        pass


def _by_linear_arithmetic(
    pool: Pool, claim: Term, goal: Poly, ways: tuple[int, ...], is_first: bool
) -> Fact | None:
    constraints = list(pool.constraints.values()) if is_first or not ways else pool.useful(goal, ways)
    if constraints is None:
        return None
    facts = [*(constraint.fact for constraint in constraints), *pool.clauses.values()]
    key = "linear", claim, *(fact.claim for fact in facts)
    if key not in pool.context.memo:
        pool.context.session.spend(10 + len(facts))
        pool.context.memo[key] = needed(claim, [fact.claim for fact in facts])
    places = pool.context.memo[key]
    return None if places is None else follows(claim, [facts[place] for place in places])


@remembered()
def settle(context: Context, claim: Term, thorough: bool, extra: tuple[Fact, ...]) -> Fact | None:
    """The claim, with the help of the `extra` facts. Only a `thorough` attempt brings in the library."""
    pool, goal, ways = Pool(context, [claim]), Poly(), tuple[int, ...]()
    conclude: Callable[[Fact], Fact]
    try:
        if is_comparison(claim):
            if claim.op == "eq" and (found := equal(context, *claim.args)):
                return found
            goal, equation = normal_poly(context, difference(claim))
            standard, ways = make(claim.op, ZERO, goal.term), (1, -1) if claim.op == "eq" else (1,)
            conclude = lambda fact: follows(claim, [fact, equation])  # noqa: E731
            signed = sign(context, goal.term)
            if is_within(signed.signs, RELATION_SIGNS[claim.op]):
                return conclude(signed.fact)
            pool.want(goal, ways)
        else:
            equation = normal_formula(context, claim)
            standard, conclude = equation.right, lambda fact: detached(flipped(equation), fact)
            pool.atoms |= dict.fromkeys(atoms_in(standard))
        if not extra and not context.is_plausible(claim):
            return None
        pool.learn(extra)
        for rule in context.rules if is_comparison(claim) else ():
            pool.learn(
                instance(rule, v, partial(side_condition, context)) for v in written_values(rule.claim, claim)
            )
        if goal.is_constant:
            # Only a contradiction or a logical step can give the claim, so every fact may matter.
            pool.learn(context.ground, are_assumed=True)
            sides = [
                polynomial(difference(part))
                for part in subterms(standard)
                if not part.loose and is_comparison(part)
            ]
            for poly in [*sides, *(constraint.poly for constraint in pool.constraints.values())]:
                pool.want(poly, (1, -1))
            ways = ()
        context.memo["pool", claim] = pool
        for look in _rounds(pool, goal, thorough, claim.op == "lt"):
            if look is _Look.NONLINEAR:
                found = by_polynomial_solver(pool, standard, goal)
            else:
                found = _by_linear_arithmetic(pool, standard, goal, ways, look is _Look.FIRST)
            if found:
                return conclude(found)
    except Stuck:
        pass
    return None
