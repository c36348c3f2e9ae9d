"""Log loss with expert advice: the advice and the prediction are probabilities of label 1."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats, Integers
from regretproof.fuzzing.games.base import Adversary, Rounding
from regretproof.fuzzing.games.experts import ExpertGame, leaders, sideways, underflow
from regretproof.fuzzing.streams import Stream

if TYPE_CHECKING:
    from regretproof.fuzzing.drawing import Choices

ANY_PRIOR = "any"


class LogLoss(ExpertGame):
    name, theorem, unit, answer_name = "log-loss", "log_loss", "bits", "a probability"
    recorded: ClassVar = {**ExpertGame.recorded, "prior": 1}
    whole, setup = frozenset({"label"}), frozenset({"prior"})

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        super().__init__(parameters)
        if isinstance(prior := self.parameters.get("prior"), list):
            _check_prior(prior)
            self.sizes = (len(prior), len(prior))

    def adversaries(self) -> dict[str, Adversary]:
        adversaries = super().adversaries()
        if self.parameters.get("prior") != ANY_PRIOR:
            return adversaries
        return {name: partial(_with_any_prior, adversary) for name, adversary in adversaries.items()}

    def finale(self, experts: int) -> int:
        """The bound is then an equality for the Bayes mixture, whatever came before, so the smallest loss
        beyond the mixture's shows."""
        return 3

    def misfit(self, stream: Stream) -> str | None:
        if "prior" in stream.setup:
            prior = stream.setup["prior"]
            if (
                "prior" not in self.recorded
                or not isinstance(prior, list | tuple)
                or len(prior) != stream.experts
            ):
                return f"the prior does not fit a stream of {stream.experts} experts in the {self.name} game"
            _check_prior(prior)
        return None

    def without(self, stream: Stream, places: range) -> Stream | None:
        smaller = replace(stream, rows=np.delete(stream.rows, places, axis=1))
        if not stream.setup:
            return smaller
        weights = np.delete(stream.setup["prior"], places)
        return _with_prior(smaller, weights) if weights.any() else None

    def prior(self, stream: Stream) -> list[Fraction] | None:
        """None for the uniform prior."""
        weights = stream.setup.get("prior") or self.parameters.get("prior")
        if not isinstance(weights, list | tuple):
            return None
        total = sum(map(Fraction, weights))
        return [Fraction(weight) / total for weight in weights]

    def record(self, stream: Stream) -> dict[str, Any]:
        uniform = [Fraction(1, stream.experts)] * stream.experts
        return {**super().record(stream), "prior": self.prior(stream) or uniform}

    def _log_prior(self, stream: Stream) -> Floats:
        prior = self.prior(stream)
        with np.errstate(divide="ignore"):
            return (
                np.log(np.array(prior, float))
                if prior
                else np.full(stream.experts, -math.log(stream.experts))
            )

    def hindsight(self, stream: Stream) -> dict[str, Any]:
        k, nats = leaders(*log_losses(stream), -self._log_prior(stream) if self.prior(stream) else 0.0)
        return {"k": k, "expert_loss": nats / math.log(2)}

    def magnitudes(self, stream: Stream) -> Floats:
        rows = stream.rows
        worst = [-np.log(np.where(given > 0, given, 1).min(axis=1)) for given in (1 - rows, rows)]
        least = min(filter(None, self.prior(stream) or ()), default=Fraction(1))
        start = math.log(least.denominator) - math.log(least.numerator)
        steps: Floats = np.where(stream.labels == 1, worst[1][stream.index], worst[0][stream.index])
        return np.asarray(start + steps.cumsum())

    def favoured(self, stream: Stream, answers: Floats, rounding: Rounding) -> Floats:
        return self._favoured(stream, answers, rounding, is_mixture=True)

    def _favoured(self, stream: Stream, answers: Floats, rounding: Rounding, is_mixture: bool) -> Floats:
        """An infinite loss is excused only where the label's probability may be too small for floats."""
        favoured, is_one = super().favoured(stream, answers, rounding), stream.labels == 1
        ruinous = np.flatnonzero(np.where(is_one, answers <= 0, answers >= 1))
        if len(ruinous):
            stored = np.concatenate([[0], self.magnitudes(stream)])[ruinous]
            near_one = rounding.unit * (2 + stream.experts + 4 * stored)
            too_small = np.where(is_one[ruinous], underflow(stream, rounding), near_one)
            lowest, highest = (ends(stream.rows, axis=1)[stream.index[ruinous]] for ends in (np.min, np.max))
            avoidable = np.where(is_one[ruinous], lowest, 1 - highest) > too_small
            if is_mixture:
                drift = rounding.errors.cumsum()[ruinous]
                avoidable |= self.least_mixture(stream, ruinous) > np.log(too_small) + drift
            favoured[ruinous[avoidable]] = 1 - stream.labels[ruinous[avoidable]]
        return favoured

    def least_mixture(self, stream: Stream, rounds: Integers) -> Floats:
        """At most the logarithm of what the exact algorithm gives to the labels of these rounds."""
        table, places = log_losses(stream[: rounds[-1] + 1])
        prior, step = self._log_prior(stream), max(1, 2**21 // len(places))
        totals = np.full((2, len(rounds)), -np.inf)
        with np.errstate(all="ignore"):
            for first in range(0, stream.experts, step):
                some = slice(first, first + step)
                weights = np.vstack([prior[some], -table[:, some][places]]).cumsum(axis=0)
                totals = np.logaddexp(totals, np.logaddexp.reduce(weights[[rounds, rounds + 1]], axis=2))
            return np.asarray(totals[1] - totals[0])

    def allowance(self, stream: Stream, answers: Floats, rounding: Rounding) -> Floats:
        return np.cumsum(rounding.errors / math.log(2))

    def nearby(self, stream: Stream, answers: Floats, rounding: Rounding) -> Iterator[Floats]:
        favoured, is_one = self._favoured(stream, answers, rounding, is_mixture=False), stream.labels == 1
        # The weights' drift is worth the same in every round, also where the label is already certain.
        drifted = favoured + np.where(is_one, favoured, favoured - 1) * rounding.errors
        yield drifted
        yield np.where(is_one, np.minimum(drifted, 1 - 2.0**-53), np.maximum(drifted, 2.0**-1074))
        yield from sideways(stream, answers, rounding)


def log_losses(stream: Stream) -> tuple[Floats, Integers]:
    """A table of the experts' losses in nats, and each round's row in it."""
    with np.errstate(divide="ignore"):
        table = -np.concatenate([np.log1p(-stream.rows), np.log(stream.rows)])
    return table, stream.index + len(stream.rows) * (stream.labels == 1)


def _check_prior(weights: Sequence[Any]) -> None:
    if not any(weights) or not all(
        isinstance(w, int | float | Fraction) and 0 <= w < math.inf for w in weights
    ):
        raise InputError("the weights of a prior must not be negative, and at least one must be positive")


def _with_prior(stream: Stream, weights: Floats) -> Stream:
    return replace(stream, setup={"prior": (weights / weights.sum()).tolist()})


def _with_any_prior(adversary: Adversary, choose: "Choices", size: int, rounds: int) -> Stream:
    weights = np.exp2(-choose.generator().integers(choose.among([2, 6, 40]), size=size))
    return _with_prior(adversary(choose, size, rounds), weights)
