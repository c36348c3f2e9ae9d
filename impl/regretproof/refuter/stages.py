"""From cases in floats to findings: each suspect is shrunk, made exact and judged."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TypeVar

from regretproof.evaluation.witnesses.judging import Judge, judged
from regretproof.evaluation.witnesses.witness import Finding, Witness
from regretproof.evaluation.witnesses.written import write
from regretproof.language.syntax import Example
from regretproof.language.text import show
from regretproof.logic.terms import TRUE, Term
from regretproof.refuter.choices import PLAIN_SCALE, Choices
from regretproof.refuter.exact_values import exact_values
from regretproof.refuter.exploring import Case, Effort, Explorer
from regretproof.refuter.float_ties import extremes, unjudged
from regretproof.refuter.plans.plan import Plan, policy
from regretproof.refuter.plans.templates import FAMILIES
from regretproof.refuter.samples import Sample
from regretproof.refuter.shrinking import shrunk
from regretproof.refuter.valid_samples import ValidSamples

# Each stage allows larger cases than the one before, so that a few of those cannot use up all the work.
STAGES = (
    Effort(work=32_000, case_work=20_000, largest=8, plans=4, patience=10),
    Effort(4_000_000, 15_000, largest=8, plans=18, patience=40, confirmations=12, solver_calls=12, probes=16),
    Effort(3_000_000, 100_000, largest=40, plans=18, patience=20, lengthened=1, probes=6),
    Effort(7_000_000, 2_500_000, largest=60, plans=18, patience=10, lengthened=1, probes=4),
)
_FOR_EXAMPLES = STAGES[1]._replace(work=1_000_000, case_work=200_000, largest=4)
_FOR_FORMULAS = Effort(work=25_000, case_work=10_000, largest=4, plans=1, patience=6, confirmations=2)
_FORMULA_PLANS = 30
_FOR_UNDEFINED = STAGES[1]._replace(work=300_000, largest=4, plans=6, solver_calls=3)
_MAX_EXTREMES, _BASES_OF_EXTREMES = 72, 3
CONFIRMING_WORK, _PROBING_WORK = 500_000, 100_000
_CHEAP = 0.1  # of the work allowed for a case; if none took more, larger ones would add nothing
_TRIVIAL = 5  # how much worse an example is for a size below 2 than for one above it
_JUDGE_COST = 3000  # beside a node evaluated in floats
_Result = TypeVar("_Result")


def _verdict(
    explorer: Explorer, sample: Sample, question: Callable[[Judge], _Result | None], claim: Term, work: int
) -> _Result | None:
    sample.limit *= 2
    if stored := exact_values(sample, explorer.claim):
        return judged(sample.plan.statement, stored, question, claim, work + 2 * sample.work)
    return None


def _confirmed(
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
        if result := _verdict(explorer, sample, question, claim, CONFIRMING_WORK):
            return result
    return None


def _is_undefined_at(place: int | None) -> Callable[[Case], bool]:
    return lambda case: not case.shortfall and case.undefined == place


def _solved(explorer: Explorer, seeks_undefined: bool = False) -> Iterator[Case]:
    if explorer.effort.solver_calls:
        from regretproof.refuter import unrolling  # Z3 is slow to import

        goals = unrolling.undefined_hypothesis if seeks_undefined else unrolling.failing_claim
        yield from unrolling.solved_cases(explorer, goals)


def _tested(explorers: Sequence[Explorer]) -> str:
    cases, largest = sum(each.tested for each in explorers), max(each.largest for each in explorers)
    if not cases:
        if any(each.unsure for each in explorers):
            return "no case was found whose numbers floats can hold"
        return "no case that meets the hypotheses was found"
    digits = len(str(largest)) - 1
    sizes = f", sizes up to {f'10**{digits}' if digits > 5 else f'{largest:,}'}" if largest > 1 else ""
    return f"{cases:,} {'cases' if cases > 1 else 'case'}{sizes}"


def _guided(explorer: Explorer, valid: ValidSamples, claim: Term, seeks_undefined: bool) -> Iterator[Finding]:
    """From cases that fail in floats. At most one finding is of an undefined term."""
    tries = {
        False: explorer.effort.confirmations,
        True: explorer.effort.confirmations if seeks_undefined else 0,
    }
    solved = (case for case in _solved(explorer) if case.undefined is not None or case.score > 0)
    for case in chain(explorer.suspects(explorer.known(valid.samples)), filter(explorer.is_valid, solved)):
        is_undefined = case.undefined is not None
        if tries[is_undefined] > 0:
            tries[is_undefined] -= 1
            keeps = _is_undefined_at(case.undefined) if is_undefined else explorer.is_violated
            if found := _confirmed(explorer, case, keeps, lambda judge: judge.claim(claim), claim):
                tries[True] = 0
                yield found


def _probed(explorer: Explorer, samples: Iterable[Sample], claim: Term) -> Iterator[Finding]:
    """From samples that floats cannot judge. So the judge is asked at each step of the shrinking too."""

    def verdict(sample: Sample) -> Finding | None:
        explorer.work += _JUDGE_COST + 4 * sample.work
        return _verdict(explorer, sample, lambda judge: judge.claim(claim), claim, _PROBING_WORK)

    def is_refuted(case: Case) -> bool:
        found = verdict(case.sample) if explorer.is_valid(case) else None
        return found is not None and found.verdict == "refuted"

    for sample in samples:
        if found := verdict(sample):
            if found.verdict == "refuted" and is_refuted(case := explorer.case(sample.varied({}))):
                found = verdict(shrunk(explorer, case, is_refuted).sample) or found
            yield found


def counterexample(valid: ValidSamples, claim: Term, stages: Sequence[Effort]) -> Finding:
    """An undefined term is reported only if the claim is nowhere found defined and false."""
    best, explorers = Finding(None), []

    def findings() -> Iterator[Finding]:
        for effort in stages:
            explorers.append(valid.explorer(effort, claim))
            yield from _guided(explorers[-1], valid, claim, seeks_undefined=not best.verdict)
            if (
                effort.probes
                and not valid.outline.sizes
                and explorers[-1].dearest < effort.case_work * _CHEAP
            ):
                break  # the later stages differ only in allowing larger cases
        for explorer in (probing := [each for each in explorers if each.effort.probes]):
            yield from _probed(explorer, islice(unjudged(explorer), explorer.effort.probes), claim)
        for explorer in probing[:1]:
            bases = valid.samples[:_BASES_OF_EXTREMES] or [next(explorer.fresh(explorer.work + 1)).sample]
            yield from _probed(explorer, islice(extremes(explorer, bases), _MAX_EXTREMES), claim)

    for found in findings():
        best = found if found.verdict == "refuted" or not best.verdict else best
        if best.verdict == "refuted":
            break
    return replace(best, tested=_tested(explorers))


def undefined_hypothesis(valid: ValidSamples) -> Finding | None:
    explorer = valid.explorer(_FOR_UNDEFINED)
    for cases in (explorer.fresh(explorer.effort.work), _solved(explorer, seeks_undefined=True)):
        suspects = (case for case in cases if not case.shortfall and not explorer.is_valid(case))
        for case in islice(suspects, explorer.effort.confirmations):
            if found := _confirmed(explorer, case, _is_undefined_at(case.undefined), Judge.hypotheses):
                return found
    return None


def completed(valid: ValidSamples, example: Example) -> Witness | None:
    if len(example.values) == len(valid.statement.variables):
        values = {symbol.name: write(value) for symbol, value in example.values.items()}
        stored = {"values": values, "prior": list(map(show, example.prior))}
        if witness := judged(valid.statement, stored, Judge.example):
            return witness
    for explorer, case in islice(valid.completions(example, _FOR_EXAMPLES), _FOR_EXAMPLES.confirmations):
        if witness := _confirmed(explorer, case, explorer.is_valid, Judge.example):
            return witness
    return None


def _examples(explorer: Explorer, cases: Iterable[Case]) -> Iterator[Witness]:
    for case in islice(filter(explorer.is_valid, cases), explorer.effort.confirmations):
        if witness := _confirmed(explorer, case, explorer.is_valid, Judge.example, sizes=False):
            yield witness


def usual_examples(valid: ValidSamples) -> Iterator[Witness]:
    """From the samples that are at hand. Sizes of 2 come first."""
    keys = [(name,) for name in sorted(valid.outline.sizes)]

    def oddness(sample: Sample) -> int:
        values = (sample[key] for key in keys if key in sample)
        sizes = (len(value) if isinstance(value, tuple) else value for value in values)
        return sum(size - 2 if size >= 2 else _TRIVIAL * (2 - size) for size in sizes)

    explorer = valid.explorer(STAGES[0])
    return _examples(explorer, explorer.known(sorted(valid.samples, key=oddness)))


def formula_examples(valid: ValidSamples) -> Iterator[Witness]:
    """Where functions that are followed for ever are given by formulas. Each plan has one turn."""
    for number in range(_FORMULA_PLANS if valid.outline.endless else 0):
        plan = Plan(valid.outline, policy(number)._replace(has_formula_sequences=True))
        explorer = Explorer([plan], _FOR_FORMULAS)
        scales = [PLAIN_SCALE._replace(entries=value) for value in (1, 0) if number < len(FAMILIES)]
        first = (explorer.case(Choices(plan, scale, {}, {})) for scale in scales)
        yield from _examples(explorer, chain(first, explorer.fresh(_FOR_FORMULAS.work)))


def rare_examples(valid: ValidSamples) -> Iterator[Witness]:
    explorer = valid.explorer(_FOR_EXAMPLES)
    yield from _examples(explorer, _solved(explorer))
    yield from _examples(explorer, explorer.fresh(explorer.effort.work))
