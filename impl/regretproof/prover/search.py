"""Tries the rules on a claim and on its subgoals, with a growing reach."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from regretproof.logic.terms import Term
from regretproof.prover import trace
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.constraints import Constraint
from regretproof.prover.algebra.polynomials import Stuck
from regretproof.prover.context import Context, OutOfEffort, Search, Session, Table, remembered
from regretproof.prover.facts import Fact, assumed, checked
from regretproof.prover.formulas import has_parts, is_comparison
from regretproof.prover.goals import Goal, Reach
from regretproof.prover.limits import Limit
from regretproof.prover.operator_kinds import PROPERTIES
from regretproof.prover.rules import RULES, Phase, Rule
from regretproof.prover.saturation.loop import saturate
from regretproof.prover.signs.side_conditions import evident
from regretproof.prover.strategies.in_sight import with_facts_in_sight
from regretproof.prover.trace import Round
from regretproof.prover.witnesses import at_sight

Attempt = Callable[[Search], Fact | None]


class Folded(NamedTuple):
    """The same claim, with its definitions as unknowns."""

    bare: Attempt
    with_signs: Attempt  # it takes the definitions to find their signs, and that is costly
    is_linked: bool  # whether the known facts relate them; if not, they probably must be unfolded


_LEAST_SHARE = 2_500  # of the effort, for one rule or one folded round
_HEAD_START = 4_000  # steps with the definitions unfolded, which prove most lines that need them
# Each reach with the most effort that it may take. Many goals need a few strategies and no lemma.
_SCHEDULE = (
    (Reach(0, False), Limit.EFFORT.most),
    (Reach(1, False), 1_500),
    (Reach(0, True), 15_000),
    (Reach(2, False), 4_000),
    (Reach(1, True), 20_000),
    (Reach(4, False), 8_000),
    *((Reach(depth, True), Limit.EFFORT.most) for depth in range(2, Limit.DEPTH.most + 1)),
)
_PROVED: Table[Term, Fact] = Table()
# The normal forms of the comparisons that are under way, and of those that have failed at a reach.
_VISITING: Table[object, None] = Table()
_FAILED: Table[tuple[object, Reach], None] = Table()


def _applied(rule: Rule, goal: Goal) -> Fact | None:
    if rule.phase is Phase.TRY:
        goal = replace(goal, prove=_search(goal.reach._replace(depth=goal.reach.depth - 1)))
    log = trace.current()
    log.tries[rule.name] += 1
    log.path.append(rule.name)
    try:
        found = rule.prove(goal)
    except Stuck:
        return None
    finally:
        log.path.pop()
    return found and found.credited(rule.name)


def _applicable(goal: Goal, rules: Sequence[Rule]) -> Iterator[Rule]:
    for rule in rules:
        if (goal.reach.depth or rule.phase is not Phase.TRY) and rule.applies(goal):
            yield rule
    if not goal.reach.depth:
        Limit.DEPTH.note_reached()


def _first_success(goal: Goal, rules: Sequence[Rule]) -> Fact | None:
    """A rule that leads nowhere must not starve the others, so it goes on only once they have failed."""
    session, cut_short = goal.context.session, []
    for rule in _applicable(goal, rules):
        left = session.effort_left
        try:
            with session.at_most(left if rule.phase is Phase.DIRECT else max(left / 2, _LEAST_SHARE)):
                if found := _applied(rule, goal):
                    return found
        except OutOfEffort:
            session.spend(0)
            cut_short.append(rule)
    return next(filter(None, (_applied(rule, goal) for rule in cut_short)), None)


def _by_rules(goal: Goal) -> Fact | None:
    if goal.normal_form is None:
        return _first_success(goal, RULES)
    form = Constraint(goal.poly, goal.claim.op, tuple).key
    visiting, failed = _VISITING.of(goal.context), _FAILED.of(goal.context)
    if form in visiting or (form, goal.reach) in failed:
        return _first_success(goal, [rule for rule in RULES if rule.reads_text])
    visiting[form] = None
    try:
        found = _first_success(goal, RULES)
    finally:
        del visiting[form]
    if found is None:
        failed[form, goal.reach] = None
    return found


@remembered()
def _attempt(context: Context, claim: Term, reach: Reach) -> Fact | None:
    if found := at_sight(claim, context.quantified, context.known) or evident(context, claim):
        return found
    if has_parts(claim):
        return _by_rules(Goal.of(context, claim, reach, _search(reach)))
    context = with_facts_in_sight(context, claim)
    if found := evident(context, claim) or saturate(context, claim):
        return found
    # Samples judge a function's class only roughly.
    is_hopeless = claim.op not in PROPERTIES and not context.is_plausible(claim)
    if is_hopeless or (is_comparison(claim) and not atoms_in(claim)):
        return None
    unproved, subgoal = trace.current().unproved, None
    if unproved is not None:
        subgoal = context.closed(assumed(claim)).claim
        unproved.setdefault(subgoal, tuple(trace.current().path))
    found = _by_rules(Goal.of(context, claim, reach, _search(reach)))
    if found and unproved and subgoal:
        unproved.pop(subgoal, None)
    return found


def _search(reach: Reach) -> Search:
    def search(context: Context, claim: Term) -> Fact | None:
        proved = _PROVED.of(context)
        if claim not in proved and (found := _attempt(context, claim, reach)):
            proved[claim] = found
        return proved.get(claim)

    return search


class _Rounds:
    """The passes of one attempt through the schedule."""

    def __init__(self, session: Session, attempt: Attempt, is_folded: bool) -> None:
        self._session, self._attempt, self._is_folded = session, attempt, is_folded
        self.waiting, self.spent = list(_SCHEDULE), 0

    def run_next(self, effort: int) -> Fact | None:
        (reach, most), log, found = self.waiting.pop(0), trace.current(), None
        granted = self._session.effort_left = min(effort, most)
        depths = log.limits[Limit.DEPTH.name]
        try:
            found = self._attempt(_search(reach))
            limit = Limit.DEPTH.name if log.limits[Limit.DEPTH.name] > depths else None
        except OutOfEffort:
            limit = Limit.EFFORT.name
        except Stuck:
            limit = Limit.MONOMIALS.name
        log.rounds.append(Round(*reach, self._is_folded, int(granted - self._session.effort_left), limit))
        spent = log.rounds[-1].effort
        if reach == _SCHEDULE[0][0]:
            # A round of nested strategies cannot finish with less effort than the bare goal has taken.
            self.waiting = [(later, most) for later, most in self.waiting if later.depth < 2 or most > spent]
        self.spent += spent
        return found


def _found(session: Session, attempt: Attempt, effort: int, folded: Folded | None) -> Fact | None:
    """A folded claim is looked at first. Then the two readings take turns, by what each has spent."""
    full, short, allowance = _Rounds(session, attempt, False), None, 0
    if folded:
        glance = _Rounds(session, folded.bare, True)
        if folded.is_linked and (found := glance.run_next(Limit.GLANCE_EFFORT.most)):
            return found
        limit = Limit.FOLDED_EFFORT if folded.is_linked else Limit.UNLINKED_EFFORT
        short, allowance = _Rounds(session, folded.with_signs, True), limit.most * effort // Limit.EFFORT.most
    while True:
        is_full_left = full.waiting and full.spent < effort
        is_short_left = short and short.waiting and short.spent < allowance
        if short and is_short_left and (not is_full_left or _HEAD_START + short.spent <= full.spent):
            found = short.run_next(allowance - short.spent)
        elif is_full_left:
            found = full.run_next(effort - full.spent)
        else:
            return None
        if found:
            return found


def with_effort(
    context: Context, attempt: Attempt, effort: int = Limit.EFFORT.most, folded: Folded | None = None
) -> Fact | None:
    """Runs the attempt with ever further reach, until the kernel accepts a proof or the effort is spent."""
    session, outer = context.session, context.session.effort_left
    try:
        found = _found(session, attempt, effort, folded)
        session.effort_left = Limit.EFFORT.most
        return found if checked(found) else None
    except (Stuck, OutOfEffort):
        trace.current().refusals.append("the proof was too large to write out")
        return None
    finally:
        session.effort_left = outer


def prove(
    context: Context, claim: Term, effort: int = Limit.EFFORT.most, folded: Folded | None = None
) -> Fact | None:
    return with_effort(context, lambda search: search(context, claim), effort, folded)
