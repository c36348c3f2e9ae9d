"""Finds samples that meet the hypotheses in floats, and climbs from them towards a claim's violation."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from random import Random
from typing import NamedTuple

from regretproof.evaluation.floats import DOMAIN_ERRORS, FLOATS, NOISY_FLOATS, RANGE_ERRORS, Floats, OutOfWork
from regretproof.evaluation.shapes import cost
from regretproof.logic.terms import INT, REAL, TRUE, Symbol, Term, subterms
from regretproof.refuter.draws import draw_style
from regretproof.refuter.genes import Genome
from regretproof.refuter.moves import Genes, move, onward
from regretproof.refuter.plans import Plan
from regretproof.refuter.samples import Sample
from regretproof.refuter.violation import EXACT_TIE, Tolerance

_HYPOTHESES, _AT_ALL_REALS = Tolerance(1e-13, 0, 1e-3), Tolerance(1e-10, 1e-9, 1e-3)
_TOLERANCES = tuple(Tolerance(1e-10, 1e-12, unit) for unit in (1e-9, 1, 1e-9, 1e-9, 1, 1e4, 1e-9))
_OVERHEAD = 120  # the work of setting up one case
_HOPELESS = -1e9
_NEAR = -2e-3  # the lowest score that a tie can have
_MAX_UNSURE = 2000


class Effort(NamedTuple):
    work: int  # in nodes evaluated
    case_work: int  # the most for one case
    largest: int  # size of a range, when drawn
    plans: int
    patience: int  # failed moves that end a climb
    confirmations: int = 3  # suspects of each kind that are judged
    solver_calls: int = 0
    probes: int = 0  # cases of each kind that floats cannot judge, and that are judged exactly


class Case(NamedTuple):
    """`shortfall` is by how much the hypotheses fail, and `score` by how much the claim does.

    `undefined` is the place of the first formula that seems undefined: the claim comes after the hypotheses.
    """

    sample: Sample
    shortfall: float
    score: float
    undefined: int | None

    @property
    def merit(self) -> tuple[float, float]:
        return -self.shortfall, self.score


class Explorer:
    def __init__(
        self, plans: Sequence[Plan], effort: Effort, claim: Term = TRUE, variables: Sequence[Symbol] = ()
    ) -> None:
        self.plans, self.effort, self.claim = plans, effort, claim
        self.hypotheses = [hypothesis.term for hypothesis in plans[0].statement.hypotheses]
        self.locals: Mapping[str, Symbol] = {variable.name: variable for variable in variables}
        self.random, self.tolerance = Random(effort.work), _TOLERANCES[0]
        self.work = self.tested = self.largest = 0
        self.dearest = 0  # the most work that one case took
        self.unsure: list[Sample] = []  # where the claim's sides are nearly equal, or floats cannot hold them
        self._overhead = _OVERHEAD + sum(map(cost, (claim, *self.hypotheses)))
        symbols = (*plans[0].statement.variables, *variables)
        self._integers = [(symbol.name,) for symbol in symbols if symbol.result.carrier is INT]
        self._successes = [1] * len(plans)
        self._tolerances = [
            _AT_ALL_REALS if any(REAL in term.inputs for term in subterms(hypothesis)) else _HYPOTHESES
            for hypothesis in self.hypotheses
        ]

    def _sample(self, genome: Genome, floats: Floats = FLOATS) -> Sample:
        sample = Sample(genome, self.random, self.effort.case_work, floats)
        sample.locals = self.locals
        return sample

    def _doubt(self, sample: Sample) -> None:
        if len(self.unsure) < _MAX_UNSURE:
            self.unsure.append(sample)

    def _scored(self, sample: Sample, shortfall: float, undefined: int | None) -> Case:
        score = _HOPELESS
        if not shortfall and undefined is None:
            try:
                score = sample.violation(self.claim, self.tolerance)
                self.tested += 1
                for key in self._integers:
                    self.largest = max(self.largest, abs(sample.free.get(key, 0)))
            except DOMAIN_ERRORS:
                undefined = len(self.hypotheses)
            except OutOfWork:
                pass
            except RANGE_ERRORS:
                self._doubt(sample)
            if _NEAR < score <= 0:
                self._doubt(sample)
        self.work += sample.work + self._overhead
        self.dearest = max(self.dearest, sample.work)
        return Case(sample, shortfall, score, undefined)

    def case(self, genome: Genome, stride: int = 0) -> Case:
        sample, shortfall, undefined = self._sample(genome), 0.0, None
        sample.stride = stride
        for place, hypothesis in enumerate(self.hypotheses):
            try:
                amount = sample.violation(hypothesis, self._tolerances[place])
                shortfall += 0.1 + amount if amount > 0 else 0
            except DOMAIN_ERRORS:
                undefined = place if undefined is None else undefined
            except RANGE_ERRORS:
                shortfall = -_HOPELESS
                break
        return self._scored(sample, shortfall, undefined)

    def known(self, samples: Iterable[Sample]) -> Iterator[Case]:
        """The cases of samples that meet the hypotheses."""
        for sample in samples:
            if self.work < self.effort.work // 2:
                yield self._scored(sample.fork(self.random, self.effort.case_work, self.locals), 0.0, None)

    def is_valid(self, case: Case) -> bool:
        return not case.shortfall and case.undefined in (None, len(self.hypotheses))

    def is_violated(self, case: Case) -> bool:
        """And not by rounding alone. A tie is left for exact arithmetic to judge."""
        if case.score <= 0 or case.score == EXACT_TIE or case.score < 1e-20:
            return case.score > 0
        sample = self._sample(case.sample.varied({}), NOISY_FLOATS)
        with suppress(*DOMAIN_ERRORS, *RANGE_ERRORS):
            score = sample.violation(self.claim, self.tolerance)
            self.work += 2 * sample.work + self._overhead
            return abs(score - case.score) < case.score / 2
        return False

    def varied(self, case: Case, changes: Genes) -> Case:
        return self.case(case.sample.varied(changes), self.random.choice((0, 0, 1, 1, 1, 1, 2)))

    def fresh(self, until: int) -> Iterator[Case]:
        """Random cases. Where few meet the hypotheses, the nearest are repaired."""
        failures: list[Case] = []
        affordable = self.effort.largest + 3.0  # size; it falls when cases turn out dear
        while self.work < until:
            (place,) = self.random.choices(range(len(self.plans)), [n**0.5 for n in self._successes])
            style = draw_style(self.random, self.effort.largest)
            style = style._replace(size=min(style.size, int(affordable)))
            case = self.case(Genome(self.plans[place], style, {}, {}))
            yield case
            is_dear = case.sample.work > self.effort.case_work / 2
            affordable = max(1.7, style.size * 0.7) if is_dear else min(affordable * 1.1, 1000)
            self._successes[place] += self.is_valid(case)
            failures = [] if self.is_valid(case) else [*failures, case]
            if len(failures) >= 6:
                for step in self.climb(min(failures, key=lambda failure: failure.shortfall), until):
                    if not step.shortfall:
                        yield step
                        break
                failures = []

    def climb(self, best: Case, until: int, keeps_size: bool = True) -> Iterator[Case]:
        """Each case that is better than all before it, or that seems undefined.

        With `keeps_size`, it does not slide to the smallest sizes, where most claims are tight but true.
        """
        patience = self.effort.patience + min(3 * len(best.sample.free), 2 * self.effort.patience)
        sizes = [(name,) for name in best.sample.genome.plan.outline.sizes if keeps_size]
        least = {key: min(size, 4) for key in sizes if type(size := best.sample.free.get(key)) is int}
        changes: Genes = {}
        failures, mark = 0, best
        while failures < patience and self.work < until and best.sample.free:
            changes = changes or move(self.random, best.sample.free)
            if any(changes.get(key, size) < size for key, size in least.items()):
                failures, changes = failures + 1, {}
                continue
            case = self.varied(best, changes)
            failures, changes = failures + 1, {}
            if case.undefined is not None:
                yield case
            elif case.merit >= best.merit:
                if case.merit > best.merit:
                    yield case
                    with suppress(OverflowError):
                        changes = onward(best.sample.free, case.sample.free)
                if case.shortfall < 0.9 * mark.shortfall or _is_progress(mark.score, case.score):
                    failures, mark = 0, case
                best = case

    def suspects(self, known: Iterable[Case]) -> Iterator[Case]:
        """Cases in which the claim seems false or undefined, until the work is spent."""
        total = self.effort.work
        starts: list[Case] = []
        for case in chain(known, self.fresh(total * 2 // 5)):
            if self.is_valid(case):
                if case.undefined is not None or self.is_violated(case):
                    yield case
                elif case.score > _HOPELESS:
                    starts.append(case)
        # A claim is often tight where it is trivial, so climbs start from near misses of many kinds.
        starts.sort(key=lambda case: case.score if case.score < -1e-8 else -0.3, reverse=True)
        for count in range(len(starts)):
            start = starts.pop(int(len(starts) * self.random.random() ** (1 if count % 3 == 2 else 6)))
            self.tolerance = _TOLERANCES[count % len(_TOLERANCES)]
            until = min(total, self.work + total // 4)
            for case in self.climb(self.varied(start, {}), until, keeps_size=count % 5 != 4):
                if self.is_valid(case) and (case.undefined is not None or case.score > 0):
                    if case.undefined is not None or self.is_violated(case):
                        yield case
                    if case.undefined is None:
                        break
            if self.work >= total:
                break


def _is_progress(before: float, after: float) -> bool:
    """Nearing a tie counts only for a while: a true claim has ties too."""
    return after - before > 0.01 * min(abs(before), 1 + before if before > -1 else 1) and before < -1e-7
