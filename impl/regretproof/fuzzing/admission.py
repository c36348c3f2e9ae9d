"""Keeps streams inside a learner's domain, and refuses those that its game cannot play."""

from dataclasses import replace

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats
from regretproof.fuzzing.bounds import ANY_PRIOR, Bound, check_prior
from regretproof.fuzzing.games import Game
from regretproof.fuzzing.shapes import longest_stream
from regretproof.fuzzing.streams import Domain, Stream

MAX_ANSWERED = 2**26


class Admission:
    def __init__(self, game: Game, domain: Domain, bound: Bound) -> None:
        self.game, self.domain, self.precision = game, domain, bound.precision
        self.pools = domain.experts or game.sizes
        self.prior = game.parameters.get("prior") if "prior" in game.recorded else None
        if isinstance(self.prior, list):
            if domain.experts and not domain.experts[0] <= len(self.prior) <= domain.experts[1]:
                raise InputError(f"the prior is over {len(self.prior)} experts, which the domain leaves out")
            self.pools = (len(self.prior), len(self.prior))
        named = np.array([*(domain.advice_range or ()), *domain.advice_values], float)
        if len(outside := named[~game.rows.holds(named)]):
            raise InputError(
                f"the {game.name} game has no {game.row_name} {outside[0]:g}; each is {game.rows}"
            )
        if domain.advice_range and bound.precision == "float32":
            self.domain = replace(domain, advice_range=_inward(*domain.advice_range))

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
        game, labels = self.game, stream.labels
        if not stream.experts:
            return "a stream needs at least one expert"
        if len(stream) * game.plain_answer(stream).size > MAX_ANSWERED:
            return f"in the {game.name} game, rounds times experts may be at most {MAX_ANSWERED:,}"
        checks = [
            (game.row_name, game.rows, np.asarray(game.rows.holds(stream.rows).all(axis=1))[stream.index])
        ]
        if game.labels:
            checks.append(("label", game.labels, game.labels.holds(labels) | np.isnan(labels)))
        for name, allowed, accepted in checks:
            if not accepted.all():
                place = f"the {name} of round {accepted.argmin() + 1}"
                return f"{place} does not fit the {game.name} game, where it is {allowed}"
        if set(stream.setup) - ({"prior"} & set(game.recorded)):
            return f"the {game.name} game takes no {', '.join(stream.setup)}"
        prior = stream.setup.get("prior", self.prior)
        if stream.setup or isinstance(prior, list):
            if not isinstance(prior, list | tuple) or len(prior) != stream.experts:
                return f"the prior does not fit a stream of {stream.experts} experts"
            check_prior(prior)
        return None


def _with_prior(stream: Stream, weights: np.ndarray) -> Stream:
    return replace(stream, setup={"prior": (weights / weights.sum()).tolist()})


def _inward(low: float, high: float) -> tuple[float, float]:
    """The float32 numbers just inside the range."""
    ends = np.array([low, high], np.float32)
    outside = [low > float(ends[0]), high < float(ends[1])]
    inner_low, inner_high = np.where(outside, np.nextafter(ends, ends[::-1]), ends).tolist()
    return (inner_low, inner_high) if inner_low <= inner_high else (low, high)
