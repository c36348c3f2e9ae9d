"""Everything that `run automata` reports, as a value and as the JSON object of docs/automata.md."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal

from regretproof.inductors.arguments import Reward
from regretproof.inductors.automata.context_tree import context_tree_shares, usual_depth
from regretproof.inductors.automata.search import CurvePoint, best_predictor, error_curve
from regretproof.inductors.automata.voting import Vote, vote
from regretproof.inductors.long_jobs import Report
from regretproof.inductors.reference.predictor import Predictor
from regretproof.readers.symbols import Data
from regretproof.stated import bound

Json = dict[str, Any]
_QUICK_LEAVES = 10**6


@dataclass
class Summary:
    """The parts that were not asked for are None or empty."""

    data: Data
    states: int
    vote: Vote | None = None
    best: Predictor | None = None
    best_mistakes: int | None = None
    curve: tuple[CurvePoint, ...] = ()

    def bound(self, rival_mistakes: int) -> float:
        """The most mistakes that the vote can make while some predictor makes this many."""
        assert self.vote
        return bound(
            "macleod_4", M=self.vote.predictors, lam=self.vote.reward, expert_mistakes=rival_mistakes
        )

    def breaks_bound(self) -> bool:
        outcome = self.vote
        return bool(outcome and outcome.mistakes - len(outcome.undecided) > self.bound(outcome.best_mistakes))

    @cached_property
    def figures(self) -> Json:
        """The counts that can be added up over sequences."""
        symbols, alphabet = self.data.symbols, len(self.data.alphabet)
        figures: Json = {"symbols": len(symbols)}
        if not self.curve:
            figures["guessing"] = len(symbols) * (alphabet - 1) / alphabet
        if self.best_mistakes is not None:
            figures["best_mistakes"] = self.best_mistakes
        if self.vote:
            shares = context_tree_shares(symbols, alphabet, usual_depth(alphabet))
            # Rounding must not break a tie, which goes to the first symbol as the vote's does.
            figures["ctw_mistakes"] = int((shares.round(9).argmax(axis=1) != symbols).sum())
            figures["mistakes"], figures["bound"] = self.vote.mistakes, self.bound(self.vote.best_mistakes)
        return figures

    def as_json(self) -> Json:
        result = totals([self]) | {"split": self.data.split, "joined_lines": self.data.joined_lines}
        if self.curve:
            result["curve"] = [
                {"states": at.states, "errors": str(at.errors), "predictor": self._describe(at.predictor)}
                for at in self.curve
            ]
        if self.best:
            result["best_predictor"] = self._describe(self.best)
        if outcome := self.vote:
            result |= {
                "reward": str(outcome.reward),
                "predictors": str(Decimal(outcome.predictors)),  # str refuses an int of over 4,300 digits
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


def totals(summaries: list[Summary]) -> Json:
    """The sums of the sequences' figures, and what follows from them."""
    first = summaries[0]
    result: Json = {"alphabet": first.data.alphabet, "states": first.states}
    result |= {key: sum(each.figures.get(key, 0) for each in summaries) for key in first.figures}
    if any(each.best_mistakes is None for each in summaries):
        result.pop("best_mistakes", None)
    if first.vote:
        result["accuracy"] = 1 - result["mistakes"] / result["symbols"]
        result["vacuous"] = result["bound"] >= result["guessing"]
    return result | {"left_out": [*dict.fromkeys(note for each in summaries for note in each.data.left_out)]}


def usual_states(sequences: list[Data]) -> int:
    """Three. Prose has so many symbols that it gets only as many states as take a few seconds."""
    alphabet, longest = sequences[0].alphabet, max(len(data.symbols) for data in sequences)
    if " " not in alphabet:
        return 3
    # Each transition that the text uses multiplies the work by the number of states.
    return max(k for k in (1, 2, 3) if k ** min(longest, k * len(alphabet)) <= _QUICK_LEAVES)


def summarise(
    data: Data,
    states: int,
    job: Literal["vote", "best", "curve"],
    *,
    reward: Reward,
    tolerance: float,
    with_best: bool,
    force: bool,
    report: Report,
) -> Summary:
    summary, best = Summary(data, states), None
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
