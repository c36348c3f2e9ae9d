"""Settles what the screen suspects: each crossing is confirmed, dismissed, or reported as unsettled."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regretproof.evaluation.shapes import conjuncts
from regretproof.fuzzing.crossings import Point, Truth, displayed
from regretproof.fuzzing.results import Crossing
from regretproof.fuzzing.screening import Case, Screening
from regretproof.language.text import show
from regretproof.logic.terms import Term

_FREE_TRIES = 4
_MOST_ROUNDS = 1_500_000  # that are evaluated exactly for one stream, beyond the free tries
_OVERHEAD = 20  # of one evaluation, in rounds


class Suspect(NamedTuple):
    horizon: int
    comparator: int
    is_blind: bool = False  # floats gave no number here, so they cannot have excused it


@dataclass
class Settlement:
    crossing: Crossing | None = None
    reason: str = ""  # with a crossing, a remark; without one, why a suspect is unsettled


class Settler:
    def __init__(self, case: Case, unit: str) -> None:
        self.whole, self.contract, self.unit = case, case.contract, unit
        self.case = case  # at the suspect in hand
        self.settlement = Settlement()
        self._tried: set[Suspect] = set()
        self._ruled_out: dict[int, int] = {}  # from which horizon a comparator breaks a hypothesis
        self._left = _MOST_ROUNDS

    def settle(self, screening: Screening, checks_blind_spots: bool) -> Settlement:
        for suspects in self._groups(screening, checks_blind_spots):
            for place, suspect in enumerate(suspects):
                if self._is_confirmed(suspect):
                    if place:
                        self._look_earlier([s for s in sorted(suspects) if s < suspect])
                    return self.settlement
                if self._left < 0:
                    self.settlement.reason = self.settlement.reason or (
                        f"floats suspect more crossings than can be checked exactly, such as round "
                        f"{suspect.horizon:,}; use shorter streams"
                    )
                    return self.settlement
        return self.settlement

    def _groups(self, screening: Screening, checks_blind_spots: bool) -> Iterator[list[Suspect]]:
        sides, case = screening.sides, self.whole
        yield _ordered(screening)
        # The tightest comparator may have hidden another, and an undefined bound names none.
        if screening.suspects.any() and self.contract.inequality.comparator and case.hindsight is None:
            for k in case.comparators.tolist():
                ordered = _ordered(case.screen(sides.horizons[screening.suspects], np.array([k])))
                yield [suspect._replace(comparator=k) for suspect in ordered]
        # Floats make 0 of 1 - (1 - 1e-20), and then an expert's finite loss seems infinite.
        for k, first in sides.unbounded.items() if checks_blind_spots else ():
            blind = self._point(Suspect(first, k), case.plain_answers).conclusion() is not Truth.UNDEFINED
            if (
                blind
                and first in case.sides(case.plain_answers, sides.horizons, np.array([k])).unbounded.values()
            ):
                horizons = sides.horizons[sides.horizons >= first].tolist()
                yield [Suspect(horizon, k, is_blind=True) for horizon in horizons[-1:] + horizons]

    def _look_earlier(self, suspects: list[Suspect]) -> None:
        """A bisection: the crossings that are dismissed usually come first."""
        while suspects and self._left >= 0:
            middle = len(suspects) // 2
            suspects = suspects[:middle] if self._is_confirmed(suspects[middle]) else suspects[middle + 1 :]

    def _point(self, suspect: Suspect, answers: np.ndarray, as_decimals: bool = True) -> Point:
        values = {**self.case.record, **self.case.scored(answers), **self._place(suspect)}
        return Point(self.contract.inequality, values, as_decimals)

    def _place(self, suspect: Suspect) -> dict[str, int]:
        return {"T": suspect.horizon} | (
            {"k": suspect.comparator} if self.contract.inequality.comparator else {}
        )

    def _unsettled(self, suspect: Suspect, cause: str) -> bool:
        if self.settlement.crossing is None and not self.settlement.reason:
            self.settlement.reason = (
                f"the bound may fail at round {suspect.horizon:,} of a stream, but {cause}"
            )
        return False

    def _is_confirmed(self, suspect: Suspect) -> bool:
        if suspect in self._tried or suspect.horizon >= self._ruled_out.get(suspect.comparator, np.inf):
            return False
        self._tried.add(suspect)
        if len(self._tried) > _FREE_TRIES:
            self._left -= suspect.horizon + _OVERHEAD
        self.case = self.whole.at(suspect.horizon)
        return self._applies(suspect) and self._fails(suspect)

    def _applies(self, suspect: Suspect) -> bool:
        case = self.case
        point = Point(
            self.contract.inequality,
            {**case.typed_record, **case.scored(case.answers), **self._place(suspect)},
            True,
        )
        hypotheses = self.contract.inequality.hypotheses if suspect.is_blind else self.contract.to_confirm
        for hypothesis in hypotheses:
            truth = point.truth(hypothesis)
            if truth is Truth.UNDECIDED:
                cause = f"no precision can decide whether {show(hypothesis)}; write that as an inequality"
                return self._unsettled(suspect, cause)
            if truth is Truth.FAILS and hypothesis in self.contract.on_answers and not suspect.is_blind:
                cause = (
                    f"the learner meets {show(hypothesis)} only up to rounding; "
                    "leave room in that hypothesis, or drop it"
                )
                return self._unsettled(suspect, cause)
            if truth is not Truth.HOLDS:
                if self._stays_false(hypothesis):
                    self._ruled_out[suspect.comparator] = suspect.horizon
                return False
        return True

    def _stays_false(self, hypothesis: Term) -> bool:
        """Whether a longer horizon cannot mend it, as with `all(... for t in range(T))`."""
        names = self.contract.names_in(hypothesis)
        if self.case is not self.whole or "T" not in names:
            return self.case is self.whole
        match hypothesis.op, hypothesis.args:
            case "and" | "or", parts:
                return all(map(self._stays_false, parts))
            case "forall", (function,):
                return self._stays_false(function.args[0])
            case "implies", (guard, claim):
                return all(map(self._stays_true, conjuncts(guard))) and self._stays_false(claim)
        return False

    def _stays_true(self, condition: Term) -> bool:
        """Whether it ignores the horizon, or says that something else lies below it."""
        if condition.op == "lt" and condition.args[1].op == "apply" and condition.args[1].data.name == "T":
            condition = condition.args[0]
        return "T" not in self.contract.names_in(condition)

    def _fails(self, suspect: Suspect) -> bool:
        """The learner's own answers must break the bound, and so must the best that they may stand for."""
        case, allowance = self.case, float(self.case.allowance[suspect.horizon - 1])
        comparators = np.array([suspect.comparator]) if case.hindsight is None else None
        place = np.array([suspect.horizon]), comparators
        own = case.sides(case.answers, *place)
        versions = [(case.sides(answers, *place), answers) for answers in case.versions()]
        best, excused = max(
            versions[::-1], key=lambda pair: pair[0].room[0] if pair[0].applies[0] else -np.inf
        )
        if suspect.is_blind:
            excused = versions[min(1, len(versions) - 1)][1]
        point = self._point(suspect, case.answers)
        points = [point] if excused is case.answers else [self._point(suspect, excused), point]
        points += [self._point(suspect, excused, as_decimals=False)] if suspect.is_blind else []
        truths = set()
        while points:  # A point remembers every round, so each is dropped once it has been used.
            truths.add(points.pop(0).conclusion(allowance))
            if Truth.HOLDS in truths:
                return False
        if Truth.UNDECIDED in truths:
            if own.room[0] == 0:  # the two sides of a strict inequality that floats cannot tell apart
                return False
            return self._unsettled(
                suspect, "its two sides are too close to tell apart at any precision; allow a little --slack"
            )
        is_infinite = own.room[0] == -np.inf
        if Truth.FAILS not in truths:
            if self._point(suspect, case.plain_answers).conclusion() is Truth.UNDEFINED:
                return False
            if not is_infinite:
                cause = "it has no value for the learner's answers; write it so that it has, or assume more"
                return self._unsettled(suspect, cause)
        shown = own if own.applies[0] else best
        gain = (
            float(best.room[0] - shown.room[0]) if np.isfinite([best.room[0], shown.room[0]]).all() else 0.0
        )
        left, right = float(shown.left[0]), float(shown.right[0])
        if not shown.applies[0]:
            left, right = point.sides()
        self.settlement = Settlement(
            Crossing(
                suspect.horizon,
                show(self.contract.statement.conclusion.term),
                displayed(left),
                displayed(right),
                allowance + max(gain, 0.0),
                self.unit,
                point.named_values() | self._place(suspect),
            ),
            "The loss is infinite, and floats could have avoided that." if is_infinite else "",
        )
        return True


def _ordered(screening: Screening) -> list[Suspect]:
    """The first, the worst and the last, and then the rest."""
    places = np.flatnonzero(screening.suspects)
    if not len(places):
        return []
    likely = [places[0], places[screening.room[places].argmin()], places[-1]]
    places = np.array([*dict.fromkeys([*map(int, likely), *places.tolist()])])
    sides = screening.sides
    return [*map(Suspect, sides.horizons[places].tolist(), sides.comparator[places].tolist())]
