"""The samples that meet one statement's hypotheses, and the cheap test of a formula against them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from random import Random

from regretproof.evaluation.floats import DOMAIN_ERRORS, NOISY_FLOATS, RANGE_ERRORS
from regretproof.evaluation.witnesses.judging import Judge, judged
from regretproof.evaluation.witnesses.opening import opened
from regretproof.evaluation.witnesses.witness import Witness
from regretproof.language.syntax import Example
from regretproof.logic.statements import Claim, Statement
from regretproof.logic.terms import BOOL, FALSE, REAL, TRUE, Term, subterms
from regretproof.refuter.exact_values import exact_values
from regretproof.refuter.exploring import Case, Effort, Explorer
from regretproof.refuter.plans.entries import owner
from regretproof.refuter.plans.outline import Outline
from regretproof.refuter.plans.plan import Plan
from regretproof.refuter.plans.policies import policy
from regretproof.refuter.plans.roles import ON_POINTS
from regretproof.refuter.samples import Sample
from regretproof.refuter.violation import Tolerance

_EFFORT = Effort(work=60_000, case_work=15_000, largest=6, plans=4, patience=8)
_ENOUGH, _FEW = 36, 12  # samples; the second will do once the usual work is spent
_MAX_WORK = 4 * _EFFORT.work
_FAMILY_PLANS, _FUNCTION_COST = 6, 4
_LONG = 1_000_000  # the work of a thorough search is more than this
_JUDGE_WORK = 200_000
_STEADY = 0.01  # the share of a violation that exaggerated rounding may change
_CLEARLY = Tolerance(1e-7, 1e-7, 1)
_TEST_WORK = 15_000


def _for_functions(effort: Effort) -> Effort:
    """A case with functions or sets of points is dearer, and even a quick search must try some families."""
    if effort.plans >= _FAMILY_PLANS:
        return effort
    return effort._replace(
        work=effort.work * _FUNCTION_COST, case_work=2 * effort.case_work, plans=_FAMILY_PLANS
    )


class ValidSamples:
    def __init__(
        self, statement: Statement, examples: Sequence[Example] = (), ignored: Collection[Claim] = ()
    ) -> None:
        self.statement, self.examples, self.outline = statement, examples, Outline(statement, ignored)
        self.plans = [Plan(self.outline, policy(0))]
        self._reliable: dict[int, bool] = {}

    def explorer(self, effort: Effort, claim: Term = TRUE) -> Explorer:
        if self.outline.functions:
            effort = _for_functions(effort)
        if self.outline.is_dear and effort.work > _LONG:
            effort = effort._replace(work=effort.work // 2)
        numbers = range(len(self.plans), effort.plans)
        self.plans += [Plan(self.outline, policy(number, self.outline.has_limits)) for number in numbers]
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
        for case in explorer.fresh(max(_MAX_WORK, 2 * explorer.effort.work)):
            if not case.shortfall:
                cases.append(case)
            if explorer.is_valid(case):
                valid += 1
            if valid >= _ENOUGH or (valid >= _FEW and explorer.work > explorer.effort.work):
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

    def _is_confirmed(self, sample: Sample, false: Term = FALSE) -> bool:
        """That the hypotheses hold there exactly, and the formula does not."""

        def question(judge: Judge) -> Witness | None:
            return judge.example() if judge.evaluator.truth(false) is False else None

        stored = exact_values(sample.fork(Random(0), _EFFORT.work, {}), TRUE)
        return bool(stored and judged(self.statement, stored, question, work=_JUDGE_WORK))

    def _is_reliable(self, place: int, sample: Sample, formula: Term) -> bool:
        """Floats see only some instances of a hypothesis about infinitely many values, and can round a
        false inequality to a tie. An equation is trusted to them, since it may have no exact solution."""
        if any(term.op in ON_POINTS and term.sort is BOOL for term in subterms(formula)):
            return self._is_confirmed(sample, formula)  # no margin shows that its falsity is clear
        if not self._needs_exact_check:
            return True
        pooled = self.samples[place]
        coefficients = {owner(c.name) for each in pooled.plan.templates.values() for c in each.coefficients}
        if any(owner(key[0]) in coefficients for key in sample.free.keys() - pooled.free.keys()):
            return self._is_confirmed(sample)  # the hypotheses speak of a function that floats never read
        if place not in self._reliable:
            self._reliable[place] = self._is_confirmed(pooled)
        return self._reliable[place]

    def is_clearly_false(self, formula: Term) -> bool:
        random, work = Random(0), 0
        for place, pooled in enumerate(self.samples):
            sample = pooled.fork(random, _TEST_WORK // 2, {})
            with suppress(*DOMAIN_ERRORS, *RANGE_ERRORS):
                amount = sample.violation(formula, _CLEARLY)
                if amount > _CLEARLY.relative and not sample.guessed:
                    shaken = Sample(sample.varied({}), random, _EFFORT.work, {}, NOISY_FLOATS)
                    is_steady = abs(shaken.violation(formula, _CLEARLY) - amount) < amount * _STEADY
                    if is_steady and not shaken.guessed and self._is_reliable(place, sample, formula):
                        return True
            work += sample.work
            if work > _TEST_WORK:
                break
        return False
