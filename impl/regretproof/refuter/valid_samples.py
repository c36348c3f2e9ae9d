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
from regretproof.logic.terms import REAL, TRUE, Term, subterms
from regretproof.refuter.exact_values import exact_values
from regretproof.refuter.exploring import Case, Effort, Explorer
from regretproof.refuter.plans.outline import Outline
from regretproof.refuter.plans.plan import Plan, policy
from regretproof.refuter.samples import Sample
from regretproof.refuter.violation import Tolerance

_EFFORT = Effort(work=60_000, case_work=15_000, largest=6, plans=4, patience=8)
_ENOUGH, _FEW = 36, 12  # samples; the second will do once the usual work is spent
_MAX_WORK = 4 * _EFFORT.work
_JUDGE_WORK = 200_000
_STEADY = 0.01  # the share of a violation that exaggerated rounding may change
_CLEARLY = Tolerance(1e-7, 1e-7, 1)
_TEST_WORK = 15_000


class ValidSamples:
    def __init__(
        self, statement: Statement, examples: Sequence[Example] = (), ignored: Collection[Claim] = ()
    ) -> None:
        self.statement, self.examples, self.outline = statement, examples, Outline(statement, ignored)
        self.plans = [Plan(self.outline, policy(0))]
        self._reliable: dict[int, bool] = {}

    def explorer(self, effort: Effort, claim: Term = TRUE) -> Explorer:
        self.plans += [Plan(self.outline, policy(number)) for number in range(len(self.plans), effort.plans)]
        return Explorer(self.plans[: effort.plans], effort, *opened(claim))

    def completions(self, example: Example, effort: Effort) -> Iterator[tuple[Explorer, Case]]:
        """Cases that meet the hypotheses with the example's values."""
        is_complete = len(example.values) == len(self.statement.variables)
        plans = [
            Plan(self.outline, policy(number), example)
            for number in range(1 if is_complete else effort.plans)
        ]
        explorer = Explorer(plans, effort)
        for case in islice(explorer.fresh(effort.work), effort.confirmations if is_complete else None):
            if explorer.is_valid(case):
                yield explorer, case

    @cached_property
    def cases(self) -> list[Case]:
        """Cases in which no hypothesis seems false, with the values that the conclusion needs too."""
        explorer, valid = self.explorer(_EFFORT, self.statement.conclusion.term), 0
        cases = [
            case for example in self.examples for _, case in islice(self.completions(example, _EFFORT), 1)
        ]
        for case in explorer.fresh(_MAX_WORK):
            if not case.shortfall:
                cases.append(case)
            if explorer.is_valid(case):
                valid += 1
            if valid >= _ENOUGH or (valid >= _FEW and explorer.work > _EFFORT.work):
                break
        return cases

    @cached_property
    def samples(self) -> list[Sample]:
        return [
            case.sample for case in self.cases if case.undefined in (None, len(self.statement.hypotheses))
        ]

    @cached_property
    def _needs_exact_check(self) -> bool:
        hypotheses = [self.statement.meaning(claim.term) for claim in self.statement.hypotheses]
        has_equation = any(term.op == "eq" and term.args[0].sort is REAL for term in subterms(*hypotheses))
        is_endless = any(clause.endless for clause in self.outline.clauses)
        return is_endless or (bool(hypotheses) and not has_equation)

    def _is_reliable(self, place: int) -> bool:
        """Floats see only some instances of a hypothesis about infinitely many values, and can round a
        false inequality to a tie. An equation is trusted to them, since it may have no exact solution."""
        if place not in self._reliable and self._needs_exact_check:
            stored = exact_values(self.samples[place].fork(Random(0), _EFFORT.work, {}), TRUE)
            self._reliable[place] = bool(
                stored and judged(self.statement, stored, Judge.example, work=_JUDGE_WORK)
            )
        return self._reliable.get(place, True)

    def is_clearly_false(self, formula: Term) -> bool:
        random, work = Random(0), 0
        for place, pooled in enumerate(self.samples):
            sample = pooled.fork(random, _TEST_WORK // 2, {})
            with suppress(*DOMAIN_ERRORS, *RANGE_ERRORS):
                amount = sample.violation(formula, _CLEARLY)
                if amount > _CLEARLY.relative and not sample.guessed:
                    shaken = Sample(sample.varied({}), random, _EFFORT.work, {}, NOISY_FLOATS)
                    is_steady = abs(shaken.violation(formula, _CLEARLY) - amount) < amount * _STEADY
                    if is_steady and self._is_reliable(place):
                        return True
            work += sample.work
            if work > _TEST_WORK:
                break
        return False
