"""Takes a claim apart, and tries the strategies with a growing reach."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from regretproof.logic.kernel import KernelError
from regretproof.logic.terms import ZERO, SortError, Term
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.constraints import Constraint
from regretproof.prover.algebra.polynomials import Poly, Stuck
from regretproof.prover.context import Context, OutOfEffort, Session, remembered
from regretproof.prover.facts import Fact, same
from regretproof.prover.formulas import difference, is_comparison
from regretproof.prover.goals import Goal, Search
from regretproof.prover.normal.core import normal_formula, normal_poly
from regretproof.prover.saturation.loop import saturate
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.side_conditions import evident, introduce
from regretproof.prover.strategies import (
    cases,
    cauchy_schwarz,
    connectives,
    derivatives,
    extremes,
    induction,
    inside,
    recurrences,
    structure,
    transforms,
    transitivity,
)


class Reach(NamedTuple):
    depth: int  # how many strategies may be nested
    is_thorough: bool  # whether each subgoal gets the library

    def shallower(self) -> "Reach":
        return self._replace(depth=self.depth - 1)


_Attempt = Callable[[], Fact | None]
_LOG = logging.getLogger(__name__)
EFFORT = 90_000
SIDE_EFFORT = EFFORT // 4
_MAX_DERIVATIVE = 3
_LEAST_SHARE = 2_500
# Each reach with the most effort that it may take. Many goals need a few strategies and no lemma.
_SCHEDULE = (
    (Reach(0, False), EFFORT),
    (Reach(1, False), 1_500),
    (Reach(0, True), 15_000),
    (Reach(2, False), 4_000),
    (Reach(1, True), 20_000),
    (Reach(4, False), 8_000),
    *((Reach(depth, True), EFFORT) for depth in range(2, 6)),
)
_STRATEGIES: tuple[Callable[[Goal], Fact | None], ...] = (
    extremes.at_any_member,
    inside.inside,
    inside.filtered,
    transitivity.by_hypothesis,
    induction.on_horizon,
    cauchy_schwarz.on_sums,
    transforms.square,
    transforms.exponentiate,
    transforms.take_logs,
    recurrences.unrolled,
    inside.termwise,
    induction.over_all_states,
    induction.strengthened,
    induction.on_exponent,
    cases.each_value,
    cases.edge_cases,
    transforms.both_directions,
)


@remembered()
def _by_calculus(context: Context, claim: Term, order: int) -> Fact | None:
    """Differentiates up to `order` times, with no other strategy in between."""
    if found := evident(context, claim):
        return found
    if claim.op in ("and", "implies", "forall"):
        return introduce(context, claim, lambda inner, part: _by_calculus(inner, part, order))
    if not context.is_plausible(claim):
        return None
    if (found := saturate(context, claim, False, ())) or not is_comparison(claim):
        return found
    poly, equation = normal_poly(context, difference(claim))
    goal = Goal(context, claim, poly, equation, lambda inner, part: _by_calculus(inner, part, order - 1))
    same_order = replace(goal, prove=lambda inner, part: _by_calculus(inner, part, order))
    return (derivatives.by_derivative(goal) if order else None) or transforms.cancel(same_order)


def _unless_stuck(attempt: _Attempt) -> Fact | None:
    try:
        return attempt()
    except (Stuck, SortError):
        return None


def _first_of(attempts: Iterable[_Attempt]) -> Fact | None:
    return next(filter(None, map(_unless_stuck, attempts)), None)


def _first_success(session: Session, attempts: Iterable[_Attempt], direct: list[_Attempt]) -> Fact | None:
    """An attempt that leads nowhere must not starve the others, so it goes on only once they have failed.
    The `direct` ones take no wrong turn, and may use all the effort."""
    cut_short = []
    for attempt in attempts:
        share = session.effort_left if attempt in direct else max(session.effort_left / 2, _LEAST_SHARE)
        try:
            with session.at_most(share):
                if found := _unless_stuck(attempt):
                    return found
        except OutOfEffort:
            session.spend(0)
            cut_short.append(attempt)
    return _first_of(cut_short)


def _attempts(goal: Goal, reach: Reach) -> Iterator[_Attempt]:
    """What always makes progress costs no depth: cancelling, and leaving equations folded."""
    context, below = goal.context, replace(goal, prove=_search(reach.shallower()))
    is_curve = reach.depth and reach.is_thorough and derivatives.is_curve(goal.poly)
    if is_curve:
        yield from (partial(_by_calculus, context, goal.claim, order + 1) for order in range(_MAX_DERIVATIVE))
    yield partial(transforms.cancel, goal)
    if reach.depth:
        yield from (partial(strategy, below) for strategy in _STRATEGIES)
        if is_curve:
            yield partial(derivatives.by_derivative, below)
        yield partial(transforms.as_written, goal)


def _direct_attempts(context: Context, claim: Term, unfolded: Term, reach: Reach) -> list[_Attempt]:
    """A split on a condition in the claim always makes progress, so it costs no depth."""
    attempts: list[_Attempt] = []
    if is_comparison(claim):
        attempts.append(partial(cases.by_one_argument, context, claim, _search(reach)))
    if condition := next(cases.written_conditions(context, unfolded), None):
        attempts.append(partial(cases.on, context, claim, condition, _search(reach)))
    if reach.is_thorough:
        attempts.append(lambda: saturate(context, claim, True, ()) or by_nearby_facts(context, claim))
    return attempts


def _comparison(context: Context, claim: Term, reach: Reach, direct: list[_Attempt]) -> Fact | None:
    poly, equation = normal_poly(context, difference(claim))
    goal, session = Goal(context, claim, poly, equation, _search(reach)), context.session
    # The parts that differ are a smaller goal than the whole, so they come first and cost no depth.
    first: list[_Attempt] = [partial(structure.congruent, goal), *direct]
    if induction.is_step(goal):
        # The step of an induction starts by using its hypothesis.
        first.insert(1, partial(transitivity.by_hypothesis, goal, must_shrink=True))
    form = Constraint(poly, claim.op, tuple).key
    visit, failure = ("visiting", form), ("failed", form, reach)
    if visit in context.memo or failure in context.memo:  # the strategies have met another form of this goal
        return _first_success(session, first, direct)
    context.memo[visit] = True
    try:
        found = _first_success(session, chain(first, _attempts(goal, reach)), direct)
    finally:
        del context.memo[visit]
    if found is None:
        context.memo[failure] = True
    return found


@remembered()
def _attempt(context: Context, claim: Term, reach: Reach) -> Fact | None:
    prove, below = _search(reach), _search(reach.shallower())
    if found := evident(context, claim):
        return found
    if claim.op in ("and", "implies", "forall"):
        found = introduce(context, claim, prove)
        is_inductive = claim.op == "forall" and reach.depth and induction.is_about_steps(context, claim)
        return induction.over_all(context, claim, below) if found is None and is_inductive else found
    unfolded = normal_formula(context, claim).right
    if (informed := extremes.with_extremes(context, claim, unfolded)) is not context:
        return prove(informed, claim)
    if found := saturate(context, claim, False, ()):
        return found
    if not context.is_plausible(claim) or (is_comparison(claim) and not atoms_in(claim)):
        return None
    direct = _direct_attempts(context, claim, unfolded, reach)
    if is_comparison(claim):
        with suppress(Stuck):
            return _comparison(context, claim, reach, direct)
    if found := _first_of([*direct, partial(connectives.restated, context, claim, prove)]):
        return found
    goal = Goal(context, claim, Poly(), same(ZERO), below)
    return (cases.edge_cases(goal) or induction.on_horizon(goal)) if reach.depth else None


def _search(reach: Reach) -> Search:
    def search(context: Context, claim: Term) -> Fact | None:
        found: Fact | None = context.memo.get(("proved", claim)) or _attempt(context, claim, reach)
        if found:
            context.memo["proved", claim] = found
        return found

    return search


def with_effort(
    context: Context, attempt: Callable[[Search], Fact | None], effort: int = EFFORT
) -> Fact | None:
    """Runs the attempt with ever further reach, until the kernel accepts a proof or the effort is spent."""
    session, left = context.session, float(effort)
    outer = session.effort_left
    try:
        for reach, most in _SCHEDULE:
            granted = session.effort_left = min(left, most)
            try:
                if found := attempt(_search(reach)):
                    session.effort_left = EFFORT
                    found.theorem()
                    return found
            except OutOfEffort:
                pass
            left -= granted - session.effort_left
            if left <= 0:
                break
    except (KernelError, Stuck, RecursionError):
        _LOG.debug("the search gave up", exc_info=True)
    finally:
        session.effort_left = outer
    return None


def prove(context: Context, claim: Term, effort: int = EFFORT) -> Fact | None:
    return with_effort(context, lambda search: search(context, claim), effort)
