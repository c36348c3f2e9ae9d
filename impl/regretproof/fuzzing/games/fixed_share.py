"""Log loss against the best sequence of experts, which pays for each switch."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from operator import add
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats, Integers
from regretproof.fuzzing.games.base import Adversary, Rounding
from regretproof.fuzzing.games.log_loss import LogLoss, log_losses
from regretproof.fuzzing.games.orders import ORDERS
from regretproof.fuzzing.streams import Stream

if TYPE_CHECKING:
    from regretproof.fuzzing.drawing import Choices

_FEW_EXPERTS = 12  # up to here, lists are quicker than arrays


class FixedShare(LogLoss):
    name, theorem, unit = "fixed-share", "fixed_share", "nats"
    defaults: ClassVar = {"alpha": Fraction(1, 100)}
    recorded: ClassVar = {"M": 0, "advice": 2, "label": 1, "path": 1}
    whole, chosen = frozenset({"label", "path"}), frozenset({"path"})

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        super().__init__(parameters)
        # Above this, a switch may cost less than staying.
        if not 0 < self.parameters["alpha"] <= Fraction(2, 3):
            raise InputError("alpha must be above 0, and at most 2/3")
        self.alpha = float(self.parameters["alpha"])

    def adversaries(self) -> dict[str, Adversary]:
        adversaries = {"relay": self._relay, **super().adversaries()}
        return {name: partial(_without_underflow, adversary) for name, adversary in adversaries.items()}

    def _relay(self, choose: "Choices", experts: int, rounds: int) -> Stream:
        """One expert at a time is right. If the others are ruled out, the bound is all but an equality."""
        rng, leaders = choose.generator(), min(experts, choose.among([2, 3, 16]))
        merit = np.full((leaders, experts), choose.among([0, 1e-9, 0, 0.1]), float)
        merit[np.arange(leaders), (experts - 1 - np.arange(leaders) * choose.number(0, 2)) % experts] = 0.5
        merit[merit == 0.5] = choose.among([1, 0.9, 1e-3])
        index = choose.among([*ORDERS.values()])(choose, leaders, rounds)
        return self.rounds(merit, index, rng.integers(2, size=rounds).astype(float), rng)

    def _least_costs(self, table: Floats, places: Integers) -> Iterator[float]:
        """Viterbi's algorithm: what each round adds to the cost of the best path, beyond staying put."""
        experts = table.shape[1]
        switch = max(0, math.log(experts * (1 - self.alpha) / self.alpha))
        if experts <= _FEW_EXPERTS:
            rows, behind = table.tolist(), [0.0] * experts
            for place in places.tolist():
                costs = [*map(add, behind, rows[place])]
                yield (least := min(costs))
                limit = least + switch
                behind = [cost - least if cost < limit else switch for cost in costs]
        else:
            gaps = np.zeros(experts)
            for place in places.tolist():
                gaps += table[place]
                yield (least := gaps[gaps.argmin()])
                gaps -= least
                np.fmin(gaps, switch, out=gaps)

    def hindsight(self, stream: Stream) -> dict[str, Any]:
        """Only the sum of the two matters, so the cost of switches is counted in the path's loss."""
        with np.errstate(invalid="ignore"):
            costs = np.fromiter(self._least_costs(*log_losses(stream)), float, len(stream))
        staying = math.log(stream.experts) - np.arange(len(stream)) * math.log1p(-self.alpha)
        return {"path_loss": costs.cumsum(), "switching": staying}

    def comparator(self, stream: Stream) -> dict[str, Any]:
        table, places = log_losses(stream)
        switch = max(0, math.log(stream.experts * (1 - self.alpha) / self.alpha))
        gaps, starts, leaders = np.zeros(stream.experts), np.zeros(stream.experts, np.intp), []
        with np.errstate(invalid="ignore"):
            for t, place in enumerate(places.tolist()):
                gaps = gaps + table[place]
                leader = int(gaps.argmin())
                leaders.append((leader, int(starts[leader])))
                switches = ~(gaps - gaps[leader] <= switch)
                gaps, starts[switches] = np.where(switches, switch, gaps - gaps[leader]), t + 1
        path, end = np.zeros(len(stream)), len(stream)
        while end:
            leader, start = leaders[end - 1]
            path[start:end], end = leader, start
        return {"path": path}

    def least_mixture(self, stream: Stream, rounds: Integers) -> Floats:
        table, places = log_losses(stream)
        return np.asarray(math.log(self.alpha / stream.experts) - table.min(axis=1)[places[rounds]])

    def allowance(self, stream: Stream, answers: Floats, rounding: Rounding) -> Floats:
        return rounding.errors.cumsum()

    def magnitudes(self, stream: Stream) -> Floats:
        return super().magnitudes(stream) + math.log(stream.experts / self.alpha)


def _without_underflow(adversary: Adversary, choose: "Choices", size: int, rounds: int) -> Stream:
    """No weight falls below alpha / M, so plain floats serve for all but absurdly small advice."""
    stream = adversary(choose, size, rounds)
    return replace(stream, rows=np.where(stream.rows > 0, np.maximum(stream.rows, 1e-30), 0))
