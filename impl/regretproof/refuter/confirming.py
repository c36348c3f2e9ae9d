"""From a case in floats to a finding: it is shrunk, made exact and judged."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from regretproof.evaluation.witnesses.judging import Judge, judged
from regretproof.logic.terms import TRUE, Term
from regretproof.refuter.exact_values import exact_values
from regretproof.refuter.exploring import Case, Explorer
from regretproof.refuter.merging import with_fewer_outcomes
from regretproof.refuter.samples import Sample
from regretproof.refuter.shrinking import shrunk

CONFIRMING_WORK = 500_000
_Result = TypeVar("_Result")


def verdict_on(
    explorer: Explorer,
    sample: Sample,
    question: Callable[[Judge], _Result | None],
    claim: Term,
    work: int,
    merges: bool = False,
) -> _Result | None:
    sample.limit *= 2
    statement, stored = sample.plan.statement, exact_values(sample, explorer.claim)

    def judge(values: Any) -> _Result | None:
        return judged(statement, values, question, claim, work + 2 * sample.work)

    result = judge(stored) if stored else None
    if stored and result and merges and statement.random and not sample.plan.example:
        return with_fewer_outcomes(statement, stored, result, judge)
    return result


def confirmed(
    explorer: Explorer,
    case: Case,
    keeps: Callable[[Case], bool],
    question: Callable[[Judge], _Result | None],
    claim: Term = TRUE,
    sizes: bool = True,
) -> _Result | None:
    case = explorer.case(case.sample.varied({}))
    small = shrunk(explorer, case, keeps, sizes)
    for sample in [small.sample] if small.sample.free == case.sample.free else [small.sample, case.sample]:
        sample.settle()
        if result := verdict_on(explorer, sample, question, claim, CONFIRMING_WORK, merges=True):
            return result
    return None


def solved(explorer: Explorer, seeks_undefined: bool = False) -> Iterator[Case]:
    if explorer.effort.solver_calls:
        from regretproof.refuter import unrolling  # Z3 is slow to import

        goals = unrolling.undefined_hypothesis if seeks_undefined else unrolling.failing_claim
        yield from unrolling.solved_cases(explorer, goals)
