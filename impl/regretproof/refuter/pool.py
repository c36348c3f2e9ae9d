"""The samples that meet one statement's hypotheses, and the cheap test of a formula against them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from random import Random

from regretproof.evaluation.floats import DOMAIN_ERRORS, NOISY_FLOATS, RANGE_ERRORS
from regretproof.evaluation.witnesses.judging import Judge, judged
from regretproof.evaluation.witnesses.opening import opened
from regretproof.language.syntax import Example
from regretproof.logic.statements import Claim, Statement
from regretproof.logic.terms import TRUE, Term
from regretproof.refuter.exact_values import exact_values
from regretproof.refuter.exploring import Case, Effort, Explorer
from regretproof.refuter.outline import Outline
from regretproof.refuter.plans import Plan
from regretproof.refuter.samples import Sample
from regretproof.refuter.violation import Tolerance

_EFFORT = Effort(work=60_000, case_work=15_000, largest=6, plans=4, patience=8)
_SIZE = 36
_CLEARLY = Tolerance(1e-7, 1e-7, 1)
_TEST_WORK = 15_000


class Pool:
    def __init__(
        self, statement: Statement, examples: Sequence[Example] = (), ignored: Collection[Claim] = ()
    ) -> None:
        self.statement, self.examples, self.outline = statement, examples, Outline(statement, ignored)
        self.plans = [Plan(self.outline, 0)]
        self._reliable: dict[int, bool] = {}

    def explorer(self, effort: Effort, claim: Term = TRUE) -> Explorer:
        self.plans += [Plan(self.outline, variant) for variant in range(len(self.plans), effort.plans)]
        return Explorer(self.plans[: effort.plans], effort, *opened(claim))

    def completions(self, example: Example, effort: Effort) -> Iterator[tuple[Explorer, Case]]:
        """Cases that meet the hypotheses with the example's values."""
        is_complete = len(example.values) == len(self.statement.variables)
        plans = [
            Plan(self.outline, variant, example) for variant in range(1 if is_complete else effort.plans)
        ]
        explorer = Explorer(plans, effort)
        for case in islice(explorer.fresh(effort.work), 3 if is_complete else None):
            if explorer.is_valid(case):
                yield explorer, case

    @cached_property
    def cases(self) -> list[Case]:
        """Cases in which no hypothesis seems false, with the values that the conclusion needs too."""
        explorer, valid = self.explorer(_EFFORT, self.statement.conclusion.term), 0
        cases = [
            case for example in self.examples for _, case in islice(self.completions(example, _EFFORT), 1)
        ]
        for case in explorer.fresh(4 * _EFFORT.work):
            cases += [case] * (not case.shortfall)
            valid += explorer.is_valid(case)
            if valid >= _SIZE or (valid >= _SIZE // 3 and explorer.work > _EFFORT.work):
                break
        return cases

    @cached_property
    def samples(self) -> list[Sample]:
        return [
            case.sample for case in self.cases if case.undefined in (None, len(self.statement.hypotheses))
        ]

    def _is_reliable(self, place: int) -> bool:
        """Floats see only some instances of a hypothesis about infinitely many values."""
        if place not in self._reliable and any(clause.endless for clause in self.outline.clauses):
            stored = exact_values(self.samples[place].fork(Random(0), _EFFORT.work), TRUE)
            self._reliable[place] = bool(
                stored and judged(self.statement, stored, Judge.example, work=200_000)
            )
        return self._reliable.get(place, True)

    def is_clearly_false(self, formula: Term) -> bool:
        random, work = Random(0), 0
        for place, pooled in enumerate(self.samples):
            sample = pooled.fork(random, _TEST_WORK // 2)
            with suppress(*DOMAIN_ERRORS, *RANGE_ERRORS):
                amount = sample.violation(formula, _CLEARLY)
                if amount > _CLEARLY.relative and not sample.guessed:
                    shaken = Sample(sample.varied({}), random, _EFFORT.work, NOISY_FLOATS)
                    is_steady = abs(shaken.violation(formula, _CLEARLY) - amount) < amount / 100
                    if is_steady and self._is_reliable(place):
                        return True
            work += sample.work
            if work > _TEST_WORK:
                break
        return False
