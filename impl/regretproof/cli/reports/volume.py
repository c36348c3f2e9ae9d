"""C for a model, and on request the best ε for a horizon, curves against ε, and exponents."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import partial

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from regretproof.cli.reports.figures import (
    SECONDS_PER_PART,
    Bound,
    Deadline,
    Progress,
    Result,
    as_keys,
    estimate_within,
    seconds_to_certify,
)
from regretproof.errors import InputError
from regretproof.inductors.network import sampling
from regretproof.inductors.network.certified import best_eps, certify
from regretproof.inductors.network.problem import Problem, check_eps

_MAX_HORIZON = 10**15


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
    def answer(
        self, problem: Problem, bounds: Mapping[str, Bound], deadline: Deadline | None, progress: Progress
    ) -> Result:
        """Each part has an equal share of the time that is left."""
        parts: list[tuple[str, bool, Callable[[Problem, Deadline], Result]]] = [
            ("complexity", True, partial(self._complexity, progress)),
            ("horizon", self.horizon is not None, partial(self._horizon, bounds, progress)),
            ("curves", self.curves, self._curves),
            ("exponents", self.exponents, self._exponents),
            ("exponents", self.sgld, self._sgld),
        ]
        wanted = [(name, part) for name, is_wanted, part in parts if is_wanted]
        deadline = deadline or Deadline(SECONDS_PER_PART * len(wanted))
        result: Result = {"weights": problem.model.n_weights, "eps": self.eps}
        for index, (name, part) in enumerate(wanted):
            result.setdefault(name, {}).update(part(problem, deadline.share(1 / (len(wanted) - index))))
        return result

    def _complexity(self, progress: Progress, problem: Problem, deadline: Deadline) -> Result:
        with progress("Certifying C") as report:
            seconds = seconds_to_certify(problem, deadline.left)
            certified = certify(problem, self.eps, seconds, precision=self.precision, report=report)
        return certified._asdict() | as_keys(
            estimate_within(certified, problem, self.eps, deadline.left, self.seed)
        )

    def _horizon(
        self, bounds: Mapping[str, Bound], progress: Progress, problem: Problem, deadline: Deadline
    ) -> Result:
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
        complexity = sampling.estimate_complexity(problem, grid, seconds=deadline.left / 2, seed=self.seed)
        volume = sampling.estimate_volume(problem, grid, seconds=deadline.left, seed=self.seed)
        return {"complexity": [*map(asdict, complexity)], "volume": [*map(asdict, volume)]}

    def _exponents(self, problem: Problem, deadline: Deadline) -> Result:
        of_volume = sampling.estimate_lambda(problem, seconds=deadline.left / 2, seed=self.seed)
        of_complexity = sampling.estimate_lambda_prime(problem, seconds=deadline.left, seed=self.seed)
        return {"lambda": asdict(of_volume), "lambda_prime": asdict(of_complexity)}

    def _sgld(self, problem: Problem, deadline: Deadline) -> Result:
        return {"lambda_sgld": asdict(sampling.sgld_lambda(problem, seconds=deadline.left, seed=self.seed))}
