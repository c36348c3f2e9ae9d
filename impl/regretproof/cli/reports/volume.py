"""C for a model, and on request the best ε for a horizon, curves against ε, and exponents."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from typing import TypeVar

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from regretproof import stated
from regretproof.cli.display import progress
from regretproof.cli.reports.figures import (
    SECONDS_FOR_PAC_BAYES,
    SECONDS_PER_PART,
    Bound,
    Deadline,
    Result,
    as_keys,
    best_q,
    estimate_within,
    seconds_to_certify,
    too_long_for_q,
)
from regretproof.errors import InputError
from regretproof.inductors.network import sampling
from regretproof.inductors.network.certified import best_eps, certify
from regretproof.inductors.network.pac_bayes import certify_regret
from regretproof.inductors.network.problem import Points, Problem, check_eps
from regretproof.inductors.network.sampling.volumes import NO_TIME

_MAX_HORIZON = 10**15
_LATE = sampling.Exponent(None, None, NO_TIME)
_Found = TypeVar("_Found")


@dataclass(frozen=True, kw_only=True)
class VolumeQuery:
    eps: float
    precision: float
    seed: int
    horizon: int | None
    curves: bool
    exponents: bool
    sgld: bool

    def __post_init__(self) -> None:
        check_eps(self.eps)
        if self.horizon is not None and not 1 <= self.horizon <= _MAX_HORIZON:
            raise InputError(f"the horizon must be from 1 to {_MAX_HORIZON:,} rounds, not {self.horizon}")
        if self.curves and self.eps == 0:
            raise InputError("curves need an eps above 0")

    @threadpool_limits.wrap(1, "blas")  # type: ignore[untyped-decorator]
    def answer(self, problem: Problem, bounds: Mapping[str, Bound], deadline: Deadline | None) -> Result:
        """Each part has its share of the time that is left, or with no deadline a usual time of its own."""
        pac_bayes = partial(self._pac_bayes, is_strict=deadline is not None)
        parts: list[tuple[str, bool, float, Callable[[Problem, Deadline], Result]]] = [
            ("pac_bayes", self.horizon is not None, SECONDS_FOR_PAC_BAYES, pac_bayes),
            ("complexity", True, SECONDS_PER_PART, self._complexity),
            ("horizon", self.horizon is not None, SECONDS_PER_PART, partial(self._horizon, bounds)),
            ("curves", self.curves, SECONDS_PER_PART, self._curves),
            ("exponents", self.exponents, SECONDS_PER_PART, self._exponents),
            ("exponents", self.sgld, SECONDS_PER_PART, self._sgld),
        ]
        wanted = [(name, usual, part) for name, is_wanted, usual, part in parts if is_wanted]
        result: Result = {"weights": problem.model.n_weights, "eps": self.eps}
        for index, (name, usual, part) in enumerate(wanted):
            rest = sum(seconds for _, seconds, _ in wanted[index:])
            limit = deadline.share(usual / rest) if deadline else Deadline(usual)
            result.setdefault(name, {}).update(part(problem, limit))
        if horizon := result.get("horizon"):
            result["pac_bayes"] = horizon["pac_bayes"] = best_q(
                result["pac_bayes"], horizon["regret"]["bound"]
            )
        return result

    def _pac_bayes(self, problem: Problem, deadline: Deadline, is_strict: bool) -> Result:
        assert self.horizon
        x = problem.inputs
        if is_strict and isinstance(x, Points) and (note := too_long_for_q(problem, x.values, deadline.left)):
            return note
        with progress("Choosing Q") as report:
            found = certify_regret(problem, self.horizon, deadline.left, report=report)
        if found is None:
            return {}
        terms = {"divergence": found.divergence, "excess": found.loss}
        regret = stated.bound("pac_bayes_regret", comparator_loss=0, N=self.horizon, **terms)
        return {"bound": regret, "distribution": found.shape, **terms}

    def _complexity(self, problem: Problem, deadline: Deadline) -> Result:
        with progress("Certifying C") as report:
            seconds = seconds_to_certify(problem, deadline.left)
            certified = certify(problem, self.eps, seconds, precision=self.precision, report=report)
        return certified._asdict() | as_keys(
            estimate_within(certified, problem, self.eps, deadline.left, self.seed)
        )

    def _horizon(self, bounds: Mapping[str, Bound], problem: Problem, deadline: Deadline) -> Result:
        at_horizon = {name: partial(bound, rounds=self.horizon) for name, bound in bounds.items()}
        with progress("Choosing eps") as report:
            choices, curve = best_eps(problem, list(at_horizon.values()), deadline.left, report=report)
        result: Result = {"rounds": self.horizon}
        for name, (eps, complexity, bound) in zip(bounds, choices, strict=True):
            result[name] = {"eps": eps, "complexity": complexity.upper, "bound": bound}
        result["curve"] = [
            {"eps": eps, "lower": lower, "upper": upper}
            | {name: bound(upper, eps) for name, bound in at_horizon.items()}
            for eps, (lower, upper) in curve.items()
        ]
        return result

    def _curves(self, problem: Problem, deadline: Deadline) -> Result:
        grid = [self.eps * 2**k for k in range(-3, 4)]
        late = [sampling.VolumeEstimate(eps=eps, note=NO_TIME) for eps in grid]
        complexity = self._estimate(
            partial(sampling.estimate_complexity, problem, grid), deadline.left / 2, late
        )
        volume = self._estimate(partial(sampling.estimate_volume, problem, grid), deadline.left, late)
        return {"complexity": [*map(asdict, complexity)], "volume": [*map(asdict, volume)]}

    def _exponents(self, problem: Problem, deadline: Deadline) -> Result:
        of_volume = self._estimate(partial(sampling.estimate_lambda, problem), deadline.left / 2, _LATE)
        of_complexity = self._estimate(partial(sampling.estimate_lambda_prime, problem), deadline.left, _LATE)
        return {"lambda": asdict(of_volume), "lambda_prime": asdict(of_complexity)}

    def _sgld(self, problem: Problem, deadline: Deadline) -> Result:
        return {
            "lambda_sgld": asdict(
                self._estimate(partial(sampling.sgld_lambda, problem), deadline.left, _LATE)
            )
        }

    def _estimate(self, estimator: Callable[..., _Found], seconds: float, late: _Found) -> _Found:
        """With no time left it is not started, since on a million points its set-up takes seconds."""
        return estimator(seconds=seconds, seed=self.seed) if seconds else late
