"""Finds samples that meet the hypotheses in floats, and climbs from them towards a claim's violation."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, cycle
from random import Random
from typing import NamedTuple

from regretproof.evaluation.floats import DOMAIN_ERRORS, FLOATS, NOISY_FLOATS, RANGE_ERRORS, Floats
from regretproof.evaluation.outcomes import OutOfWork
from regretproof.evaluation.shapes import cost
from regretproof.logic.terms import INT, REAL, TRUE, Symbol, Term, subterms
from regretproof.refuter.chance import Mix
from regretproof.refuter.choices import Choices, Wanted, drawn_scale
from regretproof.refuter.moves import move, onward
from regretproof.refuter.plans.plan import Plan
from regretproof.refuter.samples import Sample
from regretproof.refuter.violation import EXACT_TIE, NEAR_TIE, Tolerance

_HYPOTHESES, _AT_ALL_REALS = Tolerance(1e-13, 0, 1e-3), Tolerance(1e-10, 1e-9, 1e-3)
_RATIO, _MIXED, _DIFFERENCE = (Tolerance(1e-10, 1e-12, unit) for unit in (1e-9, 1, 1e4))
# Climbs take turns in what they follow, in how greedily they pick a start, and in keeping their sizes.
_FOLLOWED = (_RATIO, _MIXED, _RATIO, _RATIO, _MIXED, _DIFFERENCE, _RATIO)
_GREED = (6, 6, 1)
_KEEPS_SIZE = (True, True, True, True, False)
_KEPT_SIZE = 4
_STRIDES = Mix({0: 2, 1: 4, 2: 1})  # from how far back a move fills new entries; 0 draws them

_OVERHEAD = 120  # the work of setting up one case
_FRESH_SHARE, _CLIMB_SHARE = 0.4, 0.25  # of the work: for random cases, and at most for one climb
_SHRINKING, _GROWING, _LEAST_SIZE, _MAX_SIZE = 0.7, 1.1, 1.7, 1000  # of the size that can be afforded
_LONGEST = 10**6
_FAILURES_BEFORE_REPAIR = 6
_PATIENCE_PER_VALUE = 3
_MAX_UNSURE = 2000

_HOPELESS = -1e9
_FAILED_HYPOTHESIS = 0.1  # added to its violation, so that meeting one more counts
_NEAR = -2e-3  # the lowest score that a tie can have
_TIGHT, _TIGHT_RANK = -1e-8, -0.3  # a start with a higher score is ranked as if it had the second
_SETTLED = -1e-7  # a higher score is a tie, and nearing it further is no progress
_REPAIR_GAIN, _CLIMB_GAIN = 0.1, 0.01  # the shares of a shortfall and of a score that are progress


class Effort(NamedTuple):
    work: int  # in nodes evaluated
    case_work: int  # the most for one case
    largest: int  # size of a range, when drawn
    plans: int
    patience: int  # failed moves that end a climb
    confirmations: int = 3  # suspects of each kind that are judged
    solver_calls: int = 0
    lengthened: int = 0  # near misses whose sizes are doubled as far as the work allows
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

    def is_progress_on(self, earlier: "Case") -> bool:
        """Nearing a tie counts only for a while: a true claim has ties too."""
        if self.shortfall < (1 - _REPAIR_GAIN) * earlier.shortfall:
            return True
        room = min(abs(earlier.score), 1 + earlier.score if earlier.score > -1 else 1)
        return earlier.score < _SETTLED and self.score - earlier.score > _CLIMB_GAIN * room


class Explorer:
    def __init__(
        self, plans: Sequence[Plan], effort: Effort, claim: Term = TRUE, variables: Sequence[Symbol] = ()
    ) -> None:
        self.plans, self.effort, self.claim = plans, effort, claim
        self.hypotheses = [hypothesis.term for hypothesis in plans[0].statement.hypotheses]
        self.locals: Mapping[str, Symbol] = {variable.name: variable for variable in variables}
        self.random, self.tolerance = Random(effort.work), _RATIO
        self.work = self.tested = self.largest = 0
        self.dearest = 0  # the most work that one case took
        self.cut_short = 0  # cases that would have taken more than is allowed
        self.unsure: list[Sample] = []  # where the claim's sides are nearly equal, or floats cannot hold them
        self._overhead = _OVERHEAD + sum(map(cost, (claim, *self.hypotheses)))
        symbols = (*plans[0].statement.variables, *variables)
        self._integers = [(symbol.name,) for symbol in symbols if symbol.result.carrier is INT]
        self._successes = [1] * len(plans)
        self._tolerances = [
            _AT_ALL_REALS if any(REAL in term.inputs for term in subterms(hypothesis)) else _HYPOTHESES
            for hypothesis in self.hypotheses
        ]

    def _sample(self, choices: Choices, floats: Floats = FLOATS) -> Sample:
        return Sample(choices, self.random, self.effort.case_work, self.locals, floats)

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
                self.cut_short += 1
            except RANGE_ERRORS:
                self._doubt(sample)
            if _NEAR < score <= 0:
                self._doubt(sample)
        self.work += sample.work + self._overhead
        self.dearest = max(self.dearest, sample.work)
        return Case(sample, shortfall, score, undefined)

    def case(self, choices: Choices, stride: int = 0) -> Case:
        sample, shortfall, undefined = self._sample(choices), 0.0, None
        sample.stride = stride
        for place, hypothesis in enumerate(self.hypotheses):
            try:
                amount = sample.violation(hypothesis, self._tolerances[place])
                shortfall += _FAILED_HYPOTHESIS + amount if amount > 0 else 0
            except DOMAIN_ERRORS:
                undefined = place if undefined is None else undefined
            except RANGE_ERRORS as error:
                self.cut_short += isinstance(error, OutOfWork)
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
        if case.score <= NEAR_TIE or case.score == EXACT_TIE:
            return case.score > 0
        sample = self._sample(case.sample.varied({}), NOISY_FLOATS)
        with suppress(*DOMAIN_ERRORS, *RANGE_ERRORS):
            score = sample.violation(self.claim, self.tolerance)
            self.work += 2 * sample.work + self._overhead
            return abs(score - case.score) < case.score / 2
        return False

    def _varied(self, case: Case, changes: Wanted) -> Case:
        return self.case(case.sample.varied(changes), _STRIDES.pick(self.random))

    def fresh(self, until: float) -> Iterator[Case]:
        """Random cases. Where few meet the hypotheses, the nearest are repaired."""
        failures: list[Case] = []
        affordable = float(_MAX_SIZE)  # it falls when cases turn out dear
        while self.work < until:
            (place,) = self.random.choices(range(len(self.plans)), [n**0.5 for n in self._successes])
            scale = drawn_scale(self.random, self.effort.largest)
            if scale.size > affordable:
                scale = scale._replace(size=int(affordable))
            case = self.case(Choices(self.plans[place], scale, {}, {}))
            yield case
            if case.sample.work > self.effort.case_work / 2:
                affordable = max(_LEAST_SIZE, scale.size * _SHRINKING)
            else:
                affordable = min(affordable * _GROWING, _MAX_SIZE)
            if self.is_valid(case):
                self._successes[place] += 1
            failures = [] if self.is_valid(case) else [*failures, case]
            if len(failures) >= _FAILURES_BEFORE_REPAIR:
                for step in self.climb(min(failures, key=lambda failure: failure.shortfall), until):
                    if not step.shortfall:
                        yield step
                        break
                failures = []

    def climb(self, best: Case, until: float, keeps_size: bool = True) -> Iterator[Case]:
        """Each case that is better than all before it, or that seems undefined.

        With `keeps_size`, it does not slide to the smallest sizes, where most claims are tight but true.
        """
        patience, free = self.effort.patience, best.sample.free
        patience += min(_PATIENCE_PER_VALUE * len(free), 2 * patience)
        sizes = [(name,) for name in best.sample.plan.outline.sizes if keeps_size]
        least = {key: min(size, _KEPT_SIZE) for key in sizes if type(size := free.get(key)) is int}
        changes: Wanted = {}
        failures, mark = 0, best
        while failures < patience and self.work < until and best.sample.free:
            changes = changes or move(self.random, best.sample)
            is_too_small = any(changes.get(key, size) < size for key, size in least.items())
            case = None if is_too_small else self._varied(best, changes)
            failures, changes = failures + 1, {}
            if case and case.undefined is not None:
                yield case
            elif case and case.merit >= best.merit:
                if case.merit > best.merit:
                    yield case
                    with suppress(OverflowError):
                        changes = onward(best.sample, case.sample)
                if case.is_progress_on(mark):
                    failures, mark = 0, case
                best = case

    def _lengthened(self, start: Case, until: float) -> Iterator[Case]:
        """With one size doubled again and again, as many bounds fail only at a long horizon."""
        for name in sorted(start.sample.plan.outline.sizes):
            case = start
            while (
                type(size := case.sample.free.get((name,))) is int
                and self.work + 2 * case.sample.work < until
            ):
                case = self.case(case.sample.varied({(name,): 2 * size + 1}), stride=1)
                if case.score == _HOPELESS or case.sample.free.get((name,), 0) <= size or size > _LONGEST:
                    break
                yield case

    def suspects(self, known: Iterable[Case]) -> Iterator[Case]:
        """Cases in which the claim seems false or undefined, until the work is spent."""
        total = self.effort.work
        starts: list[Case] = []
        for case in chain(known, self.fresh(total * _FRESH_SHARE)):
            if self.is_valid(case):
                if case.undefined is not None or self.is_violated(case):
                    yield case
                elif case.score > _HOPELESS:
                    starts.append(case)
        # A claim is often tight where it is trivial, so climbs start from near misses of many kinds.
        starts.sort(key=lambda case: case.score if case.score < _TIGHT else _TIGHT_RANK, reverse=True)
        for start in starts[: self.effort.lengthened]:
            yield from filter(self.is_violated, self._lengthened(start, self.work + total * _CLIMB_SHARE))
        for followed, greed, keeps_size in zip(cycle(_FOLLOWED), cycle(_GREED), cycle(_KEEPS_SIZE)):
            if not starts or self.work >= total:
                break
            start, self.tolerance = starts.pop(int(len(starts) * self.random.random() ** greed)), followed
            until = min(total, self.work + total * _CLIMB_SHARE)
            for case in self.climb(self._varied(start, {}), until, keeps_size):
                if self.is_valid(case) and (case.undefined is not None or case.score > 0):
                    if case.undefined is not None or self.is_violated(case):
                        yield case
                    if case.undefined is None:
                        break
