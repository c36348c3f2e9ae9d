"""Everything that `run automata` reports, as a value and as the JSON object of docs/automata.md."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from regretproof.inductors.arguments import Reward
from regretproof.inductors.automata.data import Data
from regretproof.inductors.automata.predictor import Predictor
from regretproof.inductors.automata.search import CurvePoint, best_predictor, error_curve
from regretproof.inductors.automata.voting import Vote, vote
from regretproof.inductors.interface import Bound
from regretproof.inductors.long_jobs import Report

Json = dict[str, Any]


@dataclass
class Summary:
    """The parts that were not asked for are None or empty."""

    data: Data
    states: int
    stated_bound: Bound
    vote: Vote | None = None
    best: Predictor | None = None
    best_mistakes: int | None = None
    curve: tuple[CurvePoint, ...] = ()

    def bound(self, rival_mistakes: int) -> float:
        """The most mistakes that the vote can make while some predictor makes this many."""
        assert self.vote
        return self.stated_bound(
            "macleod_4", M=self.vote.predictors, lam=self.vote.reward, expert_mistakes=rival_mistakes
        )

    def breaks_bound(self) -> bool:
        outcome = self.vote
        return bool(outcome and outcome.mistakes - len(outcome.undecided) > self.bound(outcome.best_mistakes))

    def as_json(self) -> Json:
        result: Json = {"alphabet": self.data.alphabet, "states": self.states}
        if self.curve:
            result["curve"] = [
                {"states": at.states, "errors": str(at.errors), "predictor": self._describe(at.predictor)}
                for at in self.curve
            ]
        if self.best_mistakes is not None:
            result["best_mistakes"] = self.best_mistakes
        if self.best:
            result["best_predictor"] = self._describe(self.best)
        if outcome := self.vote:
            result |= {
                "reward": str(outcome.reward),
                "predictors": str(Decimal(outcome.predictors)),  # str refuses an int of over 4,300 digits
                "mistakes": outcome.mistakes,
                "bound": self.bound(outcome.best_mistakes),
                "share_error": outcome.error,
                "pruned": outcome.pruned,
                "undecided": outcome.undecided,
                "predictions": [self.data.alphabet[symbol] for symbol in outcome.predictions.tolist()],
                # A million lists would keep the garbage collector busy; it lets go of tuples of numbers.
                "vote_shares": list(zip(*outcome.shares.T.tolist(), strict=True)),
            }
        return result

    def _describe(self, predictor: Predictor) -> Json:
        predictions = [self.data.alphabet[symbol] for symbol in predictor.predictions]
        return {"start": predictor.start, "predictions": predictions, "transitions": predictor.transitions}


def summarise(
    data: Data,
    states: int,
    job: Literal["vote", "best", "curve"],
    *,
    reward: Reward,
    tolerance: float,
    with_best: bool,
    force: bool,
    bound: Bound,
    report: Report,
) -> Summary:
    summary, best = Summary(data, states, bound), None
    shared: Json = {"alphabet": len(data.alphabet), "force": force, "report": report}
    if job == "curve":
        summary.curve = tuple(error_curve(data.symbols, states, **shared))
        best = summary.curve[-1].predictor
    if job == "vote":
        summary.vote = vote(data.symbols, states, reward, tolerance=tolerance, **shared)
        if not summary.vote.pruned:
            best, summary.best_mistakes = summary.vote.best, summary.vote.best_mistakes
    if with_best or job == "best":
        if best is None:
            best, summary.best_mistakes = best_predictor(data.symbols, states, **shared)
        summary.best = best
    return summary
