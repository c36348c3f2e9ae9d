"""What independent, unbiased estimates of one positive number say about it. All arguments are logarithms."""

import math
from dataclasses import dataclass

import numpy as np

from regretproof.inductors.network.models import Floats
from regretproof.inductors.network.sampling.population import effective_share, log_mean_exp

RISK = 0.01
MAX_SPREAD = 1.5
NOT_MIXED = "no estimate, since independent runs of the sampler disagree; give it more time or more particles"
_STAKES = 1 - np.geomspace(0.75, 0.01, 6)[:, None]


@dataclass(frozen=True)
class Estimate:
    """A number of bits with its standard error, and an upper bound that holds with probability 0.99.

    `bits` and `error` are None where the sampler's runs disagree. `upper` does not depend on mixing.
    """

    bits: float | None = None
    error: float | None = None
    upper: float | None = None
    note: str = ""

    def __str__(self) -> str:
        parts = [
            f"{self.bits:.2f} ± {self.error:.2f} bits" if self.bits is not None else "",
            f"at most {self.upper:.2f} bits with probability {1 - RISK}" if self.upper is not None else "",
            self.note,
        ]
        return "; ".join(filter(None, parts))


def summarise(logs: Floats, risk: float = RISK) -> Estimate:
    """-log2 of a probability."""
    upper = max(0.0, -lower_bound(logs, risk) / math.log(2))
    if (error := standard_error(logs)) is None:
        return Estimate(upper=upper if upper < math.inf else None, note=NOT_MIXED)
    return Estimate(max(0.0, -float(log_mean_exp(logs)) / math.log(2)), error / math.log(2), upper)


def standard_error(logs: Floats) -> float | None:
    """The error of ln(mean), or None where a few estimates outweigh the rest and no error can be given."""
    mean = float(log_mean_exp(logs))
    if mean == -math.inf or (share := effective_share(logs)) < 0.25:
        return None
    spread = float(np.maximum(logs, mean - 4).std(ddof=1))
    if spread > MAX_SPREAD:
        return None
    # A sample understates the variance of a skewed law, so the log-normal figure is a floor.
    return math.sqrt(max(1 / share - 1, spread**2 + spread**4 / 2) / (len(logs) - 1))


def lower_bound(logs: Floats, risk: float) -> float:
    """A value that the true logarithm exceeds with probability 1 - risk, whatever the estimates' law.

    Bet a fixed stake on each ratio estimate / v. If v is the true value the bets are fair, and by Markov's
    inequality they multiply the capital by 1 / risk with probability at most risk. Lower v win more.
    """
    high = float(logs.max())
    if high == -math.inf:
        return high
    low = high - 5 * len(logs) + math.log(risk)
    while high - low > 1e-3 * max(1.0, 1e-9 * abs(high)):
        middle = (low + high) / 2
        capital = np.logaddexp(np.log1p(-_STAKES), np.log(_STAKES) + logs - middle).sum(axis=1)
        if log_mean_exp(capital) >= -math.log(risk):
            low = middle
        else:
            high = middle
    return low
