"""Holds a statement against a bundled inductor's run: hypotheses, defining equations and conclusion."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
from flint import arb

from regretproof import stated
from regretproof.evaluation.evaluator import Evaluator
from regretproof.evaluation.outcomes import Undefined
from regretproof.evaluation.prefixes import Inequality, mentions
from regretproof.evaluation.shapes import conjuncts
from regretproof.evaluation.walk import Walk
from regretproof.fuzzing.crossings import Point, Truth, displayed, for_screen
from regretproof.fuzzing.results import Crossing, Curve, Outcome, Verdict
from regretproof.fuzzing.streams import Stream
from regretproof.language.text import show
from regretproof.logic.terms import Term

# Below this, a float's sign says nothing, and the rigorous evaluator is asked about the tightest prefix.
_NOISE = 1e-9


class Mismatch(Exception):
    """The run surely breaks a hypothesis or a defining equation, or holds what is no prediction."""

    def __init__(self, reason: str, verdict: Verdict = Verdict.VIOLATED) -> None:
        super().__init__(reason)
        self.verdict = verdict


@dataclass(frozen=True)
class Record:
    """Values for a theorem's variables, and for those of its definitions that the inductor computes."""

    theorem: str
    values: Mapping[str, Any]
    prior: Sequence[Any] = ()  # of the points of W

    def evaluator(self, **more: Any) -> Evaluator:
        return Evaluator(stated.theorem(self.theorem).statement, {**self.values, **more}, self.prior)

    def require(self, claims: Iterable[Term]) -> None:
        evaluator = self.evaluator()
        for claim in claims:
            try:
                holds = evaluator.ask(lambda walk, claim=claim: walk.call(claim, ()) is not False)  # type: ignore[misc]
            except Undefined:
                holds = False
            if holds is False:
                raise Mismatch(f"the run breaks this part of {self.theorem}: {show(claim)}")

    def require_hypotheses(self) -> None:
        """All but those that choose the comparator k."""
        self.require(_hypotheses(self.theorem, choosing=False))

    def require_equations(self, name: str, places: Iterable[tuple[Any, ...]]) -> None:
        """The inductor's value equals the statement's: exactly, or to the width of the balls."""
        evaluator = self.evaluator()
        symbol = evaluator.symbol(name)

        def may_agree(place: tuple[Any, ...], walk: Walk) -> bool:
            defined = walk.unfold(evaluator.statement.defined[symbol], place)
            return walk.relation("eq", walk.apply(symbol, place), defined) is not False

        for place in places:
            if evaluator.ask(partial(may_agree, place)) is False:
                written = f"{name}({', '.join(map(str, place))})" if place else name
                raise Mismatch(f"the inductor's {written} is not the one that {self.theorem} defines")

    def conclusion(self, stream: Stream, horizon: str, unit: str) -> Outcome:
        """Holds, violated, or undecided where the balls are too wide to tell."""
        choosing = _hypotheses(self.theorem, choosing=True)
        inequality = _inequality(self.theorem, horizon, frozenset(self.values))
        screened = for_screen(self.values)
        sides = inequality.sides(
            screened,
            inequality.horizons(len(stream)),
            np.arange(self.values.get("M", 1)),
            [*map(float, self.prior)],
        )
        if not sides.applies.any():
            return Outcome(stream, 0)
        with np.errstate(invalid="ignore"):
            room = np.where(sides.applies, sides.right - sides.left, np.inf)
        outcome = Outcome(
            stream,
            int(sides.applies.sum()),
            float(room.min()),
            curve=partial(Curve.of, sides, len(stream), unit),
        )
        suspects = np.flatnonzero(room < -_NOISE).tolist()
        for place in suspects or [int(room.argmin())]:
            chosen = {horizon: place + 1} | ({"k": int(sides.comparator[place])} if choosing else {})
            point = Point(inequality, {**self.values, **chosen}, as_decimals=False, prior=self.prior)
            truth = point.conclusion()
            if truth is Truth.UNDEFINED:
                raise Mismatch("the loss is undefined on this run")
            if truth is Truth.FAILS and all(point.truth(part) is Truth.HOLDS for part in choosing):
                claim = show(inequality.statement.conclusion.term)
                left, right = displayed(sides.left[place]), displayed(sides.right[place])
                return replace(
                    outcome,
                    stream=stream[: place + 1],
                    verdict=Verdict.VIOLATED,
                    curve=partial(Curve.of, sides, place + 1, unit),
                    crossing=Crossing(place + 1, claim, left, right, 0, unit, point.named_values() | chosen),
                )
            if truth is Truth.UNDECIDED:
                cause = (
                    f"the bound may fail at round {place + 1}, but the inductor's balls are too wide to tell"
                )
                outcome = replace(outcome, undecided=True, unsettled=cause if suspects else "")
        # Where the bound surely holds, a slack below 0 is the floats' own error.
        return outcome if outcome.undecided else replace(outcome, slack=max(outcome.slack, 0.0))


@cache
def _hypotheses(theorem: str, choosing: bool) -> list[Term]:
    statement = stated.theorem(theorem).statement
    parts = [part for claim in statement.hypotheses for part in conjuncts(claim.term)]
    return [part for part in parts if ("k" in mentions(statement, part)) == choosing]


@cache
def _inequality(theorem: str, horizon: str, recorded: frozenset[str]) -> Inequality:
    choosing = _hypotheses(theorem, choosing=True)
    return Inequality(
        stated.theorem(theorem).statement, choosing, horizon, "k" if choosing else None, recorded
    )


def require_distribution(prediction: Sequence[Any]) -> None:
    total = sum(prediction)
    is_one = total.contains(1) if isinstance(total, arb) else total == 1
    if not is_one or any(probability < 0 for probability in prediction):
        shown = ", ".join(f"{float(probability):.6g}" for probability in prediction)
        raise Mismatch(f"the inductor gave ({shown}), which is not a distribution", Verdict.INVALID)
