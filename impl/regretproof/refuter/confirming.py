"""From a case in floats to a finding: it is shrunk, made exact and judged."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from regretproof.evaluation.witnesses.judging import Judge, judged
from regretproof.logic.terms import TRUE, Term
from regretproof.refuter.exact_values import exact_values
from regretproof.refuter.exploring import Case, Explorer
from regretproof.refuter.samples import Sample
from regretproof.refuter.shrinking import shrunk

CONFIRMING_WORK = 500_000
_Result = TypeVar("_Result")


def verdict_on(
    explorer: Explorer, sample: Sample, question: Callable[[Judge], _Result | None], claim: Term, work: int
) -> _Result | None:
    sample.limit *= 2
    if stored := exact_values(sample, explorer.claim):
        return judged(sample.plan.statement, stored, question, claim, work + 2 * sample.work)
    return None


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
        if result := verdict_on(explorer, sample, question, claim, CONFIRMING_WORK):
            return result
    return None


def solved(explorer: Explorer, seeks_undefined: bool = False) -> Iterator[Case]:
    if explorer.effort.solver_calls:
        from regretproof.refuter import unrolling  # Z3 is slow to import

        goals = unrolling.undefined_hypothesis if seeks_undefined else unrolling.failing_claim
        yield from unrolling.solved_cases(explorer, goals)
