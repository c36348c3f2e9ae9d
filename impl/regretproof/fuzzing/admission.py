"""Keeps streams inside a learner's domain, and refuses those that its game cannot play."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats
from regretproof.fuzzing.bounds import ANY_PRIOR, Bound, check_prior
from regretproof.fuzzing.games import Game, Hedge, Perceptron
from regretproof.fuzzing.shapes import POOLS, longest_stream
from regretproof.fuzzing.streams import Domain, Stream

MAX_RECORDED_STAKES = 2**26


class Admission:
    def __init__(self, game: Game, domain: Domain, bound: Bound) -> None:
        self.game, self.domain, self.precision = game, domain, bound.precision
        self.pools = domain.experts or (1 if isinstance(game, Perceptron) else 2, max(POOLS))
        self.prior = game.parameters.get("prior") if "prior" in game.variables else None
        if isinstance(self.prior, list):
            if domain.experts and not domain.experts[0] <= len(self.prior) <= domain.experts[1]:
                raise InputError(f"the prior is over {len(self.prior)} experts, which the domain leaves out")
            self.pools = (len(self.prior), len(self.prior))
        named = np.array([*(domain.advice_range or ()), *domain.advice_values], float)
        if not game.accepts_advice(named).all():
            raise InputError(f"the {game.name} game has no advice {named[~game.accepts_advice(named)][0]:g}")
        if domain.advice_range and (bound.precision == "float32" or bound.file):
            self.domain = replace(domain, advice_range=_inward(*domain.advice_range, bound.precision))

    def nearest(self, rows: Floats) -> Floats:
        # A float32 learner would round the advice, and then face other experts than the bound does.
        if self.precision == "float32":
            largest = np.finfo(np.float32).max
            rows = rows.clip(-largest, largest).astype(np.float32).astype(float)
        return self.domain.nearest(rows)

    def admit(self, stream: Stream, rng: np.random.Generator) -> Stream:
        stream = stream[: longest_stream(self.game, stream.experts, self.domain.max_rounds)]
        stream = replace(stream, rows=self.nearest(stream.rows))
        if self.prior != ANY_PRIOR:
            return stream
        return _with_prior(stream, 2.0 ** -rng.integers(rng.choice([2, 6, 40]), size=stream.experts))

    def holds(self, stream: Stream) -> bool:
        """Whether a saved stream is still in the game and the domain, which may have changed since."""
        return (
            self.misfit(stream) is None
            and self.pools[0] <= stream.experts <= self.pools[1]
            and len(stream) <= self.domain.max_rounds
            and np.allclose(self.domain.nearest(stream.rows), stream.rows, rtol=2.0**-51, atol=0)
        )

    def without_experts(self, stream: Stream, experts: range) -> Stream | None:
        if stream.experts - len(experts) < self.pools[0]:
            return None
        smaller = replace(stream, rows=np.delete(stream.rows, experts, axis=1))
        if not stream.setup:
            return smaller
        weights = np.delete(stream.setup["prior"], experts)
        return _with_prior(smaller, weights) if weights.any() else None

    def misfit(self, stream: Stream) -> str | None:
        """Why the game cannot play this stream."""
        game, given = self.game, ~np.isnan(stream.labels)
        if not stream.experts:
            return "a stream needs at least one expert"
        if isinstance(game, Hedge) and len(stream) * stream.experts > MAX_RECORDED_STAKES:
            return f"in the hedge game, rounds times experts may be at most {MAX_RECORDED_STAKES:,}"
        for name, accepted in (
            ("advice", np.asarray(game.accepts_advice(stream.rows).all(axis=1))[stream.index]),
            ("label", game.accepts_labels(stream.labels) | ~given),
        ):
            if not accepted.all():
                return f"the {name} of round {accepted.argmin() + 1} does not fit the {game.name} game"
        if set(stream.setup) - ({"prior"} & set(game.variables)):
            return f"the {game.name} game takes no {', '.join(stream.setup)}"
        prior = stream.setup.get("prior", self.prior)
        if stream.setup or isinstance(prior, list):
            if not isinstance(prior, list | tuple) or len(prior) != stream.experts:
                return f"the prior does not fit a stream of {stream.experts} experts"
            check_prior(prior)
        return None


def _with_prior(stream: Stream, weights: np.ndarray) -> Stream:
    return replace(stream, setup={"prior": (weights / weights.sum()).tolist()})


def _inward(low: float, high: float, precision: str) -> tuple[float, float]:
    """The floats just inside the decimals as typed: the float 0.9 breaks the hypothesis `advice <= 0.9`."""
    ends = np.array([low, high], precision)
    outside = [Fraction(str(low)) > float(ends[0]), Fraction(str(high)) < float(ends[1])]
    inner_low, inner_high = np.where(outside, np.nextafter(ends, ends[::-1]), ends).tolist()
    return (inner_low, inner_high) if inner_low <= inner_high else (low, high)
