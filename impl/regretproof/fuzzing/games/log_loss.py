"""Log loss with expert advice: the advice and the prediction are probabilities of label 1."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np

from regretproof.evaluation.prefixes import Floats, Integers
from regretproof.fuzzing.games.base import Rounding
from regretproof.fuzzing.games.experts import ExpertGame, sideways, underflow
from regretproof.fuzzing.streams import Stream


class LogLoss(ExpertGame):
    name, theorem, unit, answer_name = "log-loss", "log_loss", "bits", "a probability"
    recorded: ClassVar = {**ExpertGame.recorded, "prior": 1}
    whole = frozenset({"label"})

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
                avoidable |= self._log_mixture(stream, ruinous) > np.log(too_small) + drift
            favoured[ruinous[avoidable]] = 1 - stream.labels[ruinous[avoidable]]
        return favoured

    def _log_mixture(self, stream: Stream, rounds: Integers) -> Floats:
        """The logarithm of what the exact Bayes mixture gives to the labels of these rounds."""
        prior = np.array(self.prior(stream) or np.ones(stream.experts), float)
        played = stream[: rounds[-1] + 1]
        places, step = played.index + len(stream.rows) * (played.labels == 1), max(1, 2**21 // len(played))
        totals = np.full((2, len(rounds)), -np.inf)
        with np.errstate(all="ignore"):
            table = np.log(np.concatenate([1 - stream.rows, stream.rows]))
            for first in range(0, stream.experts, step):
                some = slice(first, first + step)
                weights = np.vstack([np.log(prior[some]), table[:, some][places]]).cumsum(axis=0)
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
