"""Runs each search by itself, so that its outcome can be remembered."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple

from regretproof.logic.kernel import Theorem
from regretproof.logic.statements import Statement
from regretproof.logic.terms import Term
from regretproof.prover import search
from regretproof.prover.context import Context
from regretproof.prover.definitions import Definitions
from regretproof.prover.facts import Fact, checked, cut, established
from regretproof.prover.lemmas import Lemma
from regretproof.prover.limits import Limit


class Task(NamedTuple):
    """One search. Its outcome depends on nothing else."""

    method: str
    goals: tuple[Term, ...]
    context: Context
    earlier: list[Theorem]  # what earlier lines added to the context
    allowed: frozenset[Term]  # what a proof may assume here


# A theorem or None for each goal, and then any further theorems that are worth knowing.
Outcome = list[Theorem | None]
Memory = Callable[[Task, Callable[[], Outcome]], Outcome]


def _within(task: Task, fact: Fact | None) -> Theorem | None:
    """The fact's theorem, with a proof in the place of each side condition that the search left assumed."""
    theorem = checked(fact)
    if theorem is None:
        return None
    strays = sorted(theorem.hypotheses - task.allowed, key=repr)
    theorem = cut(
        theorem, filter(None, (search.prove(task.context, claim, Limit.SIDE_EFFORT.most) for claim in strays))
    )
    return theorem if theorem.hypotheses <= task.allowed else None


class Searcher:
    """`memory` may answer a task without running it. The `spare` lemmas are matched only after a failure."""

    def __init__(self, statement: Statement, memory: Memory, spare: Sequence[Lemma]) -> None:
        self._premises, self._memory, self.spare = statement.premises, memory, spare
        self._definitions = Definitions(statement)
        self._learned: set[Fact] = set()

    def forgetful(self) -> "Searcher":
        """The same, but one that runs every task."""
        twin = copy(self)
        twin._memory = lambda task, find: find()
        return twin

    def learn(self, context: Context, *facts: Fact | None) -> Context:
        """The context with those of the facts that the kernel accepts. Later tasks may refer to them."""
        found = [fact for fact in facts if fact and checked(fact)]
        self._learned.update(found)
        return context.knowing(*found)

    def run(
        self, context: Context, method: str, goals: Sequence[Term], find: Callable[..., Sequence[Fact | None]]
    ) -> list[Fact | None]:
        """Runs `find(context, *goals)` as a task."""
        earlier = [fact.theorem() for fact in context.known.values() if fact in self._learned]
        allowed = frozenset([*self._premises, *filter(None, (each.assumption for each in context.lineage()))])

        def attempt(spare: Sequence[Lemma]) -> Outcome:
            library = replace(context.library, matched=[*context.library.matched, *spare])
            alone = context.isolated(replace(context.session, library=library))
            task = Task(method, tuple(goals), alone, earlier, allowed)
            return self._memory(task, lambda: [_within(task, fact) for fact in find(alone, *goals)])

        outcome = attempt(())
        if self.spare and not all(outcome[: len(goals)]):
            outcome = min(outcome, attempt(self.spare), key=lambda each: each[: len(goals)].count(None))
        return [established(theorem) if theorem else None for theorem in outcome]

    def prove(self, context: Context, claim: Term, effort: int = Limit.EFFORT.most) -> Fact | None:
        def find(alone: Context, goal: Term) -> list[Fact | None]:
            return [search.prove(alone, goal, effort, self._definitions.reading(alone, goal))]

        return self.run(context, f"prove {effort}", [claim], find)[0]
