"""Bayesian learning under the continuous prior, with rigorous enclosures of every prediction and of the loss.

The loss after n rounds is -log2 of the evidence, the prior mean of the likelihood. On each cell of weights
the log-likelihood is enclosed by a quadratic, and the exponential of its linear part integrates exactly.
"""

import math
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import ArrayLike, NDArray

from regretproof.errors import InputError
from regretproof.inductors.network.balls import Enclosure, Number
from regretproof.inductors.network.elementary import ROUNDING, TINY, exp, ln
from regretproof.inductors.network.likelihood import SUM_ERROR, Observation, Observations, Sums
from regretproof.inductors.network.models import Floats
from regretproof.inductors.network.problem import GaussianPrior, Problem, checked_rounds
from regretproof.inductors.network.taylor import Taylor

MAX_WEIGHTS = 6
_SPLIT_WORK = 300_000  # Cells times groups of observations, between two looks at the clock.


class RigorousInductor:
    """Predictions are Arb balls that contain the exact Bayesian ones. For models with a few weights.

    Cells are refined until the loss is known to `precision` bits, there are `max_cells` of them, or
    `seconds` have passed since the inductor was made.
    """

    def __init__(
        self, problem: Problem, precision: float = 1e-3, max_cells: int = 20_000, seconds: float = math.inf
    ) -> None:
        if problem.model.n_weights > MAX_WEIGHTS:
            raise InputError(f"the rigorous method takes at most {MAX_WEIGHTS} weights; use the sampled one")
        self.problem, self._dimension = problem, problem.model.n_weights
        self._precision, self._max_cells = precision * math.log(2), max_cells
        self._seen, self._pending = Counter[Observation](), Counter[Observation]()
        self._observations = Observations(problem.model, self._seen)
        self._accepted_width, self._deadline = 0.0, time.monotonic() + seconds
        self._restart(12.0)

    def predict(self, x: Sequence[Number], /) -> list[arb]:
        self._evidence()
        ends = self._joint(x)
        joint = [[arb(end).exp() if end > -math.inf else arb(0) for end in pair] for pair in ends]
        predictions = []
        for y, (least, most) in enumerate(joint):
            rest_least, rest_most = map(sum, zip(*joint[:y], *joint[y + 1 :], strict=True))
            low = least / (least + rest_most) if least > 0 else arb(0)
            predictions.append(low.union(most / (most + rest_least) if rest_least > 0 else arb(1)))
        return predictions

    def update(self, x: Sequence[Number], label: int, /) -> None:
        self._pending.update(self._counted([x], [label]))

    def update_all(self, x: ArrayLike, labels: ArrayLike, /) -> None:
        """One round for each row of x."""
        self._pending.update(self._counted(x, labels))

    def loss(self) -> Enclosure:
        """The total log loss of all rounds so far, in bits."""
        return _in_bits(*self._evidence())

    @np.errstate(all="ignore")
    def reference_loss(self) -> Enclosure:
        """The same for f(w*)."""
        self._evidence()
        weights = [*map(Taylor.number, self.problem.weights)]
        sums = self._observations.log_likelihood(weights, 1, Observations.FINEST)
        # On a cell that is one point, the mean is the value.
        (least,), (most,), _ = sums.log_means()
        return _in_bits(least, most)

    def _counted(self, x: Any, labels: ArrayLike) -> Counter[Observation]:
        x, labels = checked_rounds(self.problem.model, x, labels)
        return Counter(zip(map(tuple, x.tolist()), labels.tolist(), strict=True))

    @property
    def _late(self) -> bool:
        return time.monotonic() > self._deadline

    @property
    def _exhausted(self) -> bool:
        return len(self._levels) >= self._max_cells or self._late

    def _restart(self, extent: float) -> None:
        """One cell. Coordinates are in units of the prior's scale; a normal prior is cut off at `extent`."""
        gaussian = isinstance(self.problem.prior, GaussianPrior)
        self._log_beyond = math.log(2 * self._dimension) - extent**2 / 2 if gaussian else -math.inf
        self._high = np.full((self._dimension, 1), extent if gaussian else 0.5)
        self._low, self._levels = -self._high, np.zeros(1, np.intp)
        with np.errstate(all="ignore"):
            self._sums = self._prior_and_likelihood(self._low, self._high, self._levels)

    @np.errstate(all="ignore")
    def _evidence(self) -> tuple[float, float]:
        """Bounds on ln(evidence), after taking in the pending rounds."""
        if self._pending:
            self._sums = self._after(self._pending)
            self._seen.update(self._pending)
            self._observations = Observations(self.problem.model, self._seen)
            self._pending.clear()
        least, most = self._total(*self._masses(self._sums)[:2])
        if most - least <= max(self._precision, self._accepted_width) or self._late:
            return least, most
        # Cells that served an earlier posterior may be wasted on this one.
        if 2 * self._low.shape[1] > self._max_cells:
            self._restart(float(self._high.max()))
        least, most = self._refine()
        while self._log_beyond > most - 20 and not self._late:
            self._restart(2 * float(self._high.max()))
            least, most = self._refine()
        # Where the cells ran out, try again only once the enclosure has doubled.
        self._accepted_width = 2 * (most - least) if most - least > self._precision else 0.0
        return least, most

    def _refine(self) -> tuple[float, float]:
        while True:
            low, high, blame = self._masses(self._sums)
            least, most = self._total(low, high)
            if most - least <= self._precision / 2 or self._exhausted or self._log_beyond > most - 1:
                return least, most
            self._split(_log_gaps(low, high), blame)

    @np.errstate(all="ignore")
    def _joint(self, x: Sequence[Number]) -> list[tuple[float, float]]:
        """Bounds on ln(evidence) with each label as the next round. A new input may need finer cells."""
        rounds = [self._counted([x], [label]) for label in range(self.problem.model.n_labels)]
        while True:
            masses = [self._masses(self._after(one)) for one in rounds]
            ends = [self._total(low, high) for low, high, _ in masses]
            gaps = np.array([_log_gaps(low, high) for low, high, _ in masses]) - max(most for _, most in ends)
            if not np.exp(gaps).sum() > 2 * self._precision or self._exhausted:
                return ends
            blames = np.array([blame for _, _, blame in masses])
            self._split(gaps.max(0), np.take_along_axis(blames, gaps.argmax(0)[None, None], 0)[0])

    def _split(self, log_gaps: Floats, blame: Floats) -> None:
        """Halves the cells with the largest gaps, or groups their observations more finely."""
        order, gaps = np.argsort(-log_gaps), np.exp(log_gaps - log_gaps.max())
        count = max(np.searchsorted(np.cumsum(gaps[order]), 0.7 * gaps.sum()) + 1, 16 + len(gaps) // 8)
        sizes = np.array([*map(self._observations.size, range(self._levels.max() + 1))])
        affordable = np.searchsorted(np.cumsum(2 * sizes[self._levels[order]]), _SPLIT_WORK) + 1
        chosen, kept = np.split(order, [min(count, affordable, self._max_cells - len(gaps))])
        axis = (blame[:-1] + 1e-9 * (self._high - self._low))[:, chosen].argmax(0)
        coarse = (blame[-1] > blame[:-1].max(0))[chosen]
        parents = np.concatenate([chosen[~coarse], chosen[~coarse], chosen[coarse]])
        low, high, levels = self._low[:, parents], self._high[:, parents], self._levels[parents]
        axis, left = axis[~coarse], np.arange(np.count_nonzero(~coarse))
        high[axis, left] = low[axis, left + len(left)] = (low[axis, left] + high[axis, left]) / 2
        levels[2 * len(left) :] += 1
        rows = self._prior_and_likelihood(low, high, levels).rows
        self._low, self._high = np.hstack([self._low[:, kept], low]), np.hstack([self._high[:, kept], high])
        self._levels = np.hstack([self._levels[kept], levels])
        self._sums = Sums(np.hstack([self._sums.rows[:, kept], rows]), self._dimension)

    def _masses(self, sums: Sums) -> tuple[Floats, Floats, Floats]:
        low, high, blame = sums.log_means()
        # A cell that may hold a zero of the likelihood is best halved where it is steep or wide.
        blame[:-1] = np.where(np.isinf(low), np.abs(sums.slopes) + (self._high - self._low), blame[:-1])
        volume, error = ln((self._high - self._low).prod(0))
        error = error + ROUNDING * (np.abs(volume) + np.abs(high) + 1)
        # These also stand in for a NaN, since a cell's part of the evidence is between 0 and 1.
        return (
            np.fmax(low + volume - error + ROUNDING * low, -np.inf),
            np.fmin(high + volume + error, 0.0),
            blame,
        )

    def _total(self, low: Floats, high: Floats) -> tuple[float, float]:
        ends = []
        for logs, sign in ((low, -1), (np.append(high, self._log_beyond), 1)):
            top = float(logs.max())
            if top > -math.inf:
                # The largest term is 1, so the allowance covers terms that underflow.
                total = arb(float(exp(logs - top)[0].sum()) * (1 + sign * SUM_ERROR)).log() + top
                lower, upper = Enclosure.between(total, total)
                top = upper if sign > 0 else lower
            ends.append(top)
        return ends[0], ends[1]

    def _prior_and_likelihood(self, low: Floats, high: Floats, levels: NDArray[np.intp]) -> Sums:
        density = Taylor.number(0.0)
        if isinstance(self.problem.prior, GaussianPrior):
            for t in map(Taylor.axis, range(self._dimension), low, high):
                density -= t * t * Taylor.number(0.5) + Taylor.number(0.9189385332046728)
        zeros = np.zeros((1, low.shape[1]))
        ceiling = np.minimum(density.range()[1], 0) + zeros
        prior = Sums.of(density, ceiling, zeros, np.ones(1), self._dimension)
        return self._plus(prior, self._observations, low, high, levels)

    def _after(self, rounds: Counter[Observation]) -> Sums:
        observations = Observations(self.problem.model, rounds)
        return self._plus(self._sums, observations, self._low, self._high, self._levels)

    def _plus(
        self, sums: Sums, observations: Observations, low: Floats, high: Floats, levels: NDArray[np.intp]
    ) -> Sums:
        prior, rows = self.problem.prior, np.empty_like(sums.rows)
        scale = prior.std if isinstance(prior, GaussianPrior) else prior.width
        for level in np.unique(levels).tolist():
            cells = np.flatnonzero(levels == level)
            weights = [Taylor.axis(i, low[i, cells], high[i, cells], scale) for i in range(len(low))]
            rows[:, cells] = observations.log_likelihood(weights, len(cells), level).rows
        return sums + Sums(rows, self._dimension)


def _log_gaps(low: Floats, high: Floats) -> Floats:
    """ln(e**high - e**low). After many rounds the gaps themselves underflow, and would all rank alike."""
    return high + np.log(np.fmax(-np.expm1(low - high), TINY))


def _in_bits(least: float, most: float) -> Enclosure:
    """-log2 of a probability, from bounds on its logarithm."""
    lower, upper = Enclosure.between(arb(-most) / arb.const_log2(), arb(-least) / arb.const_log2())
    return Enclosure(max(0.0, lower), upper)
