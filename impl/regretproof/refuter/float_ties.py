"""Samples at which floats cannot tell whether a claim holds, so that only the judge can."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from random import Random

from regretproof.evaluation.floats import DOMAIN_ERRORS, RANGE_ERRORS
from regretproof.logic.terms import REAL
from regretproof.refuter.exploring import Explorer
from regretproof.refuter.samples import Sample
from regretproof.refuter.violation import Tolerance

_TIES_FAIL = Tolerance(-1e-10, -1e-12, 1)
_SHARE = 1 / 8  # of a stage's work
_DIGITS = (20, 400, 9990)  # past a float's precision, past its range, and near the longest numeral


def _is_blind(explorer: Explorer, sample: Sample) -> bool:
    with suppress(*DOMAIN_ERRORS, *RANGE_ERRORS):
        twin = sample.fork(Random(0), sample.limit, explorer.locals)
        return bool(sample.exact) or twin.violation(explorer.claim, _TIES_FAIL) > 0
    return True


def unjudged(explorer: Explorer) -> Iterator[Sample]:
    """Different samples that the search met, where the sides tie or leave the range of floats."""
    samples = list({(*each.free.items(), *each.exact.items()): each for each in explorer.unsure}.values())
    Random(0).shuffle(samples)
    samples.sort(key=lambda sample: not sample.exact)
    work = 0
    for sample in samples:
        work += sample.work
        if work > explorer.effort.work * _SHARE:
            break
        if _is_blind(explorer, sample):
            yield sample


def extremes(explorer: Explorer, bases: Sequence[Sample]) -> Iterator[Sample]:
    """Each base with one number that is huge, tiny or next to 1. The values that follow from it move too."""
    plan = explorer.plans[0]
    numbers = [
        symbol
        for symbol in (*plan.statement.variables, *explorer.locals.values())
        if not symbol.domain and REAL.accepts(symbol.result.carrier) and symbol.name not in plan.outline.sizes
    ]
    for base in bases:
        for digits in _DIGITS:
            huge, tiny = 10**digits, Fraction(1, 10**digits)
            fractions = [tiny, -tiny, 1 - tiny] if digits == _DIGITS[0] else [tiny, -tiny]
            for symbol in numbers:
                for value in (huge, -huge, *fractions) if symbol.result is REAL else (huge, -huge):
                    sample = base.fork(Random(0), base.limit, explorer.locals)
                    sample.exact = {(symbol.name,): value}
                    yield sample
