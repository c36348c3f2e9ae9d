"""The search for a counterexample, in stages of growing effort."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from regretproof.evaluation.witnesses.judging import Judge
from regretproof.evaluation.witnesses.witness import Finding
from regretproof.language.syntax import DIM
from regretproof.logic.terms import Term
from regretproof.refuter.confirming import confirmed, solved, verdict_on
from regretproof.refuter.exploring import Case, Effort, Explorer
from regretproof.refuter.float_ties import extremes, unjudged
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
_FOR_UNDEFINED = STAGES[1]._replace(work=300_000, largest=4, plans=6, solver_calls=3)
_MAX_EXTREMES, _BASES_OF_EXTREMES = 72, 3
_PROBING_WORK = 100_000
_CHEAP = 0.1  # of the work allowed for a case; if none took more, larger ones would add nothing
_FEW = 0.02  # of the cases
_JUDGE_COST = 3000  # beside a node evaluated in floats


def _is_undefined_at(place: int | None) -> Callable[[Case], bool]:
    return lambda case: not case.shortfall and case.undefined == place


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
    from_z3 = (case for case in solved(explorer) if case.undefined is not None or case.score > 0)
    for case in chain(explorer.suspects(explorer.known(valid.samples)), filter(explorer.is_valid, from_z3)):
        is_undefined = case.undefined is not None
        if tries[is_undefined] > 0:
            tries[is_undefined] -= 1
            keeps = _is_undefined_at(case.undefined) if is_undefined else explorer.is_violated
            if found := confirmed(explorer, case, keeps, lambda judge: judge.claim(claim), claim):
                tries[True] = 0
                yield found


def _probed(explorer: Explorer, samples: Iterable[Sample], claim: Term) -> Iterator[Finding]:
    """From samples that floats cannot judge. So the judge is asked at each step of the shrinking too."""

    def verdict(sample: Sample) -> Finding | None:
        explorer.work += _JUDGE_COST + 4 * sample.work
        return verdict_on(explorer, sample, lambda judge: judge.claim(claim), claim, _PROBING_WORK)

    def is_refuted(case: Case) -> bool:
        found = verdict(case.sample) if explorer.is_valid(case) else None
        return found is not None and found.verdict == "refuted"

    for sample in samples:
        if found := verdict(sample):
            if found.verdict == "refuted" and is_refuted(case := explorer.case(sample.varied({}))):
                found = verdict(shrunk(explorer, case, is_refuted).sample) or found
            yield found


def _has_met_every_size(explorer: Explorer, sizes: set[str]) -> bool:
    """If so, the later stages would add nothing, as they differ only in allowing larger cases."""
    if explorer.effort.lengthened:  # the dimension has then been doubled up to its limit
        return sizes <= {DIM.name} and explorer.cut_short <= explorer.tested * _FEW
    return not (sizes or explorer.cut_short) and explorer.dearest < explorer.effort.case_work * _CHEAP


def counterexample(valid: ValidSamples, claim: Term, stages: Sequence[Effort]) -> Finding:
    """An undefined term is reported only if the claim is nowhere found defined and false."""
    best, explorers = Finding(None), []

    def findings() -> Iterator[Finding]:
        for effort in stages:
            explorers.append(valid.explorer(effort, claim))
            yield from _guided(explorers[-1], valid, claim, seeks_undefined=not best.verdict)
            if effort.probes and _has_met_every_size(explorers[-1], valid.outline.sizes):
                break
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
    for cases in (explorer.fresh(explorer.effort.work), solved(explorer, seeks_undefined=True)):
        suspects = (case for case in cases if not case.shortfall and not explorer.is_valid(case))
        for case in islice(suspects, explorer.effort.confirmations):
            if found := confirmed(explorer, case, _is_undefined_at(case.undefined), Judge.hypotheses):
                return found
    return None
