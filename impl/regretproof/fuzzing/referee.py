"""Judges a user's learner: evaluates the bound's own statement on a run, at every prefix."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from regretproof.evaluation.prefixes import Floats, Integers, reach
from regretproof.fuzzing.admission import Interval
from regretproof.fuzzing.contract import Contract
from regretproof.fuzzing.games.base import Range
from regretproof.fuzzing.learner_process import Fault
from regretproof.fuzzing.player import Run
from regretproof.fuzzing.results import Curve, Outcome, Verdict
from regretproof.fuzzing.screening import Case, Screening
from regretproof.fuzzing.settling import Settler
from regretproof.fuzzing.streams import Stream
from regretproof.language.text import show

_BLOCK_CELLS, _MOST_CELLS = 2**22, 2**31  # where each horizon needs a table of its own
_PREFIXES = 200  # that get a comparator of their own


class Referee:
    """A `thorough` one looks at every horizon, whatever that costs."""

    def __init__(self, contract: Contract, slack: float, thorough: bool) -> None:
        self.contract, self.game, self._slack, self._thorough = contract, contract.game, slack, thorough
        self.unit = self.game.unit
        if not self.contract.is_games_own:
            self.unit = "log2 of each side" if self.contract.inequality.logarithmic else "loss"

    def judge(self, run: Run, planned: Stream, precision: str) -> Outcome:
        """`planned` is the stream as it was typed, before any rounding and with its rounds yet to come."""
        errors = self.game.rounding(run.stream, precision).errors[: len(run.answers)]
        with np.errstate(all="ignore"):
            valid = self.game.valid(run.answers, errors) if len(errors) else np.ones(0, bool)
        scored, fault = len(run.answers), run.fault
        if not valid.all():
            scored = int(valid.argmin())
            fault = Fault.of_answer(run.answers[scored].tolist(), self.game)
            run = replace(run, stream=run.stream[: scored + 1])
        outcome = Outcome(replace(run.stream, rows=planned.rows), 0)
        if scored:
            outcome = self._scored(self._case(run.stream[:scored], planned, run.answers[:scored], precision))
        if fault and (witness := self._asking(run.stream, planned, precision)):
            faulty = replace(fault.outcome(witness), rounds=len(run.stream), slack=outcome.slack)
            if not outcome.settle:
                return faulty
            settle = outcome.settle
            return replace(outcome, settle=lambda: settled if (settled := settle()).failed else faulty)
        return outcome

    def _case(self, stream: Stream, planned: Stream, answers: Floats, precision: str) -> Case:
        typed = stream if planned.rows is stream.rows else replace(stream, rows=planned.rows)
        return Case(self.contract, stream, typed, answers, self.game.rounding(stream, precision), self._slack)

    def _asking(self, played: Stream, planned: Stream, precision: str) -> Stream | None:
        """The shortest stream on which the theorem asks for the round that failed, if there is one."""
        whole, plain = replace(planned, rows=played.rows), self.game.plain_answer(played)
        inequality = self.contract.whatever_the_answers
        for stream in (played,) if self.contract.is_bundled else (played, whole):
            answers = np.broadcast_to(plain, (len(stream), *plain.shape))
            case, horizons = self._case(stream, planned, answers, precision), inequality.horizons(len(stream))
            sides = case.sides(answers, horizons[horizons >= len(played)], inequality=inequality)
            if sides.applies.any():
                return case.typed[: sides.horizons[sides.applies][0]]
        return None

    def _scored(self, case: Case) -> Outcome:
        outcome = self._screened(case)
        if self._needs_prefixes(case) and not outcome.failed:
            # The comparator that is best for the whole stream may not be so for a part, or may not exist.
            for rounds in np.unique(np.geomspace(1, len(case.stream), 3 * _PREFIXES).round().astype(int))[
                :-1
            ]:
                part = self._screened(case.prefix(rounds))
                if part.failed:
                    return part
                outcome = replace(outcome, rounds=max(outcome.rounds, part.rounds))
        return outcome

    def _needs_prefixes(self, case: Case) -> bool:
        named = self.contract.names_in(self.contract.statement.conclusion.term)
        return self._thorough and case.hindsight is None and not self.game.chosen.isdisjoint(named)

    def likely_ranges(self) -> tuple[Interval | None, Interval | None]:
        """Of rows and of labels: where a user's theorem applies to a stream that holds only one value."""
        game, inequality = self.game, self.contract.whatever_the_answers
        if self.contract.is_bundled or game.in_expectation or not inequality.hypotheses or not game.sizes[0]:
            return None, None
        parts = {part for term in inequality.hypotheses for part in reach(self.contract.statement, term)}
        named = [part.data for part in parts if part.op == "number"]
        named += [value for value in game.parameters.values() if isinstance(value, Fraction)]
        limits = np.array([float(value) for value in named if abs(value) < 1e100])
        values = np.unique(np.add.outer([*limits, *(1 - limits), *-limits, 0.5], [0, -1e-3, 1e-3]).round(12))

        def applies(row: float, label: float) -> bool:
            stream = Stream.of([(2, [row] * game.sizes[0], label)])
            answers = np.stack([game.plain_answer(stream)] * 2)
            case = self._case(stream, stream, answers, "float64")
            sides = case.sides(answers, np.arange(1, 3), inequality=inequality)
            return bool((sides.applies | sides.undefined).any() or sides.unbounded)

        def likely(allowed: Range | None, test: Callable[[float], bool]) -> Interval | None:
            tried = values[allowed.holds(values)].tolist() if allowed and not allowed.step else []
            met = [*filter(test, tried)]
            return (met[0], met[-1]) if met and (met[0], met[-1]) != (tried[0], tried[-1]) else None

        labels = [0.0] if game.labels is None else [game.labels.high] if game.labels.step else [0.5, 1.0]
        rows = likely(game.rows, lambda row: any(applies(row, label) for label in labels))
        return rows, likely(game.labels, partial(applies, sum(rows) / 2 if rows else 0.5))

    def _blocks(self, case: Case) -> Iterator[Integers]:
        inequality, rounds = self.contract.inequality, len(case.stream)
        if inequality.every_prefix or not self._thorough or self._is_too_long(case):
            yield inequality.horizons(rounds)
        else:
            size = max(1, _BLOCK_CELLS // (rounds * max(1, case.stream.experts)))
            yield from np.split(np.arange(1, rounds + 1), range(size, rounds, size))

    def _is_too_long(self, case: Case) -> bool:
        cells = len(case.stream) ** 2 * max(1, case.stream.experts)
        return not self.contract.inequality.every_prefix and cells > _MOST_CELLS

    def _screened(self, case: Case) -> Outcome:
        screening = Screening.joined([case.screen(horizons) for horizons in self._blocks(case)])
        sides, rounds = screening.sides, len(case.stream)
        covered = int(sides.horizons[screening.room < np.inf].max(initial=0))
        outcome = Outcome(
            case.typed,
            covered,
            float(screening.room.min()),
            curve=partial(Curve.of, sides, rounds, self.unit),
            allowed=partial(self._allowed, case, sides.horizons),
            rounding=float(case.rounding.errors[:covered].sum()),
        )
        if self._thorough and self._is_too_long(case):
            cause = "a summand depends on T, so only some horizons were checked; use a shorter stream"
            outcome = replace(outcome, unsettled=cause)
        if covered < rounds and (broken := self._broken_hypothesis(case, covered)):
            outcome = replace(outcome, remark=f"The bound says nothing where the learner breaks {broken}.")
        checks_blind_spots = self._thorough and not self.contract.is_bundled and bool(sides.unbounded)
        if not screening.suspects.any():
            outcome = replace(outcome, slack=max(outcome.slack, 0.0))  # less is the screen's own rounding
            return self._settled(case, screening, outcome) if checks_blind_spots else outcome
        first = int(sides.horizons[screening.suspects][0])
        settle = partial(self._settled, case, screening, outcome)
        if self._needs_prefixes(case):
            return settle()
        return replace(outcome, stream=case.typed[:first], verdict=Verdict.VIOLATED, settle=settle)

    def _settled(self, case: Case, screening: Screening, outcome: Outcome) -> Outcome:
        checks_blind_spots = self._thorough and not self.contract.is_bundled
        settlement = Settler(case, self.unit).settle(screening, checks_blind_spots)
        if crossing := settlement.crossing:
            return replace(
                outcome,
                stream=case.typed[: crossing.round],
                slack=min(outcome.slack, crossing.right + crossing.allowance - crossing.left),
                verdict=Verdict.VIOLATED,
                reason=settlement.reason,
                crossing=crossing,
                curve=partial(Curve.of, screening.sides, crossing.round, self.unit),
            )
        slack = max(float(screening.room[~screening.suspects].min(initial=np.inf)), 0.0)
        return replace(outcome, slack=slack, unsettled=settlement.reason or outcome.unsettled)

    def _broken_hypothesis(self, case: Case, covered: int) -> str | None:
        """The hypotheses on the answers, if they alone end the bound's reach."""
        if not self.contract.on_answers:
            return None
        inequality = self.contract.whatever_the_answers
        sides = case.sides(case.plain_answers, np.array([covered + 1]), inequality=inequality)
        return " or ".join(map(show, self.contract.on_answers)) if sides.applies[0] else None

    def _allowed(self, case: Case, horizons: Integers) -> float:
        """The most that the allowance was worth at any horizon."""
        horizons = horizons if self.contract.inequality.every_prefix else horizons[-1:]
        own = case.sides(case.answers, horizons).room
        worth = np.zeros(len(horizons))
        with np.errstate(all="ignore"):
            for answers in case.versions():
                gain = case.sides(answers, horizons).room - own
                worth = np.maximum(worth, np.nan_to_num(gain, nan=0, posinf=0, neginf=0))
        return float((worth + case.allowance[horizons - 1])[own < np.inf].max(initial=0))
