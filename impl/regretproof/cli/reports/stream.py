"""Bayesian learning on a stream of labelled inputs, and a verdict on the bound (2.1) for it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
from flint import arb
from numpy.typing import NDArray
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
    reconciled,
    seconds_to_certify,
    too_long_for_q,
)
from regretproof.errors import InputError
from regretproof.inductors.network.balls import Enclosure
from regretproof.inductors.network.certified import best_eps, certify
from regretproof.inductors.network.models import Floats
from regretproof.inductors.network.pac_bayes import certify_loss
from regretproof.inductors.network.posterior import RigorousInductor
from regretproof.inductors.network.problem import Points, Problem, check_eps, distinct_rows
from regretproof.inductors.network.sampling import Estimate, SampledInductor
from regretproof.inductors.network.sampling.energies import reference_logs
from regretproof.readers.points import read_rounds

_RIGOROUS_WEIGHTS, _SAMPLED_WEIGHTS = 3, 200
_WIDE = 1.0  # Bits. A wider enclosure gets an estimate beside it.
_SAMPLER_SHARE = 0.7
_ROUND_DOWN = 1 - 1e-12  # A bound comes rounded up, by far less than this.
_MARKS = 30
_PLOT_PRECISION = 0.05


class Stream(NamedTuple):
    problem: Problem  # With the X that the bound uses.
    x: Floats
    labels: NDArray[np.intp]

    def reference_losses(self) -> Floats:
        """The total loss of f(w*) after each round, in floats."""
        return _total_losses(reference_logs(self.problem, self.x), self.labels)


def _total_losses(logs: Floats, labels: NDArray[np.intp]) -> Floats:
    return (-logs[np.arange(len(labels)), labels] / math.log(2)).cumsum()


def read_stream(
    path: str, problem: Problem, label: str | None, *, own_inputs: bool
) -> tuple[Stream, list[str]]:
    """The stream, and what was left out of the file."""
    x, labels, table = read_rounds(
        path, problem.input_names or problem.model.n_inputs, problem.model.n_labels, label
    )
    if own_inputs:
        problem = problem.with_inputs(Points(distinct_rows(x)[0]))
    elif not (inside := problem.inputs.contains(x)).all():
        first = int(inside.argmin())
        cause = f"in round {first + 1}, the input {x[first].tolist()} is outside X, where (2.1) says nothing"
        raise InputError(
            f"{cause}; widen X in the model file, or pass --own-inputs", path, table.lines[first]
        )
    return Stream(problem, x, labels), table.left_out


@dataclass
class _Learnt:
    """Losses are totals, by the number of rounds so far."""

    certified: dict[int, Enclosure] = field(default_factory=dict)
    estimated: dict[int, Estimate] = field(default_factory=dict)
    reference: Enclosure | None = None  # The loss of f(w*).
    predictions: list[Sequence[float | arb]] = field(default_factory=list)

    def loss(self, rounds: int) -> Result:
        certified, estimated = self.certified.get(rounds), self.estimated.get(rounds)
        if certified and estimated:
            estimated = reconciled(estimated, certified)
        return (certified._asdict() if certified else {}) | (as_keys(estimated) if estimated else {})

    def advice(self, labels: NDArray[np.intp]) -> Result:
        result: Result = {"predictions": [[*map(float, row)] for row in self.predictions]}
        result["accuracy"] = _accuracy(np.array(result["predictions"]), labels)
        if radii := [
            float(share.rad()) for row in self.predictions for share in row if isinstance(share, arb)
        ]:
            result["prediction_error"] = max(radii)
        return result


@dataclass(frozen=True, kw_only=True)
class StreamQuery:
    """`method` is auto, rigorous or sampled. `by_round` asks for the loss at some earlier rounds too."""

    eps: float | None
    method: str
    particles: int
    seed: int
    predictions: bool
    by_round: bool

    def __post_init__(self) -> None:
        check_eps(self.eps or 0)

    @threadpool_limits.wrap(1, "blas")  # type: ignore[untyped-decorator]
    def answer(
        self, stream: Stream, bound: Bound, deadline: Deadline | None
    ) -> tuple[Result, dict[int, Result]]:
        """The result, and the loss by round. With no deadline, the sampler takes the time that it needs."""
        logs = reference_logs(stream.problem, stream.x)
        reference = float(_total_losses(logs, stream.labels)[-1])
        found = _pac_bayes(stream, deadline)
        problem, rounds, learnt = stream.problem, len(stream.x), self._learn(stream, deadline)
        bound = partial(bound, rounds=rounds)
        eps, complexity = self._complexity(problem, bound, deadline or Deadline(SECONDS_PER_PART))
        least, most = learnt.reference or (reference, reference)
        bounds = Enclosure(
            bound(complexity["lower"], eps, comparator_loss=least) * _ROUND_DOWN,
            bound(complexity["upper"], eps, comparator_loss=most),
        )
        pac_bayes, guessing = best_q(found, bounds.upper), rounds * math.log2(problem.model.n_labels)
        ceiling = found.get("bound", math.inf)
        if estimate := learnt.estimated.get(rounds):
            learnt.estimated[rounds] = reconciled(estimate, Enclosure(0.0, ceiling))
        result = {
            "rounds": rounds,
            "weights": problem.model.n_weights,
            "method": "rigorous" if learnt.certified else "sampled",
            "loss": learnt.loss(rounds),
            "reference_loss": reference,
            "eps": eps,
            "complexity": complexity,
            "bound": bounds.upper,
            "vacuous": bounds.upper >= guessing,
            "pac_bayes": pac_bayes | {"vacuous": pac_bayes["bound"] >= guessing},
            "guessing": guessing,
            "reference_accuracy": _accuracy(logs, stream.labels),
            "verdict": _verdict(learnt.certified.get(rounds, Enclosure(0.0, math.inf)), bounds, ceiling),
        }
        likely = bound(complexity.get("estimate_upper", math.inf), eps, comparator_loss=most)
        if likely < bounds.upper:
            result["likely_bound"] = likely
        losses = {done: learnt.loss(done) for done in sorted({*learnt.certified, *learnt.estimated})}
        return result | (learnt.advice(stream.labels) if self.predictions else {}), losses

    def _learn(self, stream: Stream, deadline: Deadline | None) -> _Learnt:
        problem, learnt = stream.problem, _Learnt()
        sampled = self.method == "sampled" or (
            self.method == "auto" and problem.model.n_weights > _RIGOROUS_WEIGHTS
        )
        if not sampled:
            # The total has an inductor of its own, so that earlier rounds take none of its time.
            share = deadline.share(0.5) if deadline else Deadline(SECONDS_PER_PART)
            inductor = RigorousInductor(problem, seconds=share.left / 2 if self.by_round else share.left)
            inductor.update_all(stream.x, stream.labels)
            total, learnt.reference = inductor.loss(), inductor.reference_loss()
            sampled = self.method == "auto" and total.upper - total.lower > _WIDE
            if self.predictions and not sampled:
                self._play(RigorousInductor(problem), stream, learnt, predict=True)
            elif self.by_round:
                inductor = RigorousInductor(problem, _PLOT_PRECISION, seconds=share.left)
                self._play(inductor, stream, learnt, predict=False)
            learnt.certified[len(stream.x)] = total
        if (
            sampled
            and self.method == "auto"
            and problem.model.n_weights > _SAMPLED_WEIGHTS
            and not self.predictions
        ):
            note = "no estimate, since sampling so many weights is slow; --method sampled tries it"
            learnt.estimated[len(stream.x)] = Estimate(note=note)
        elif sampled:
            seconds = _SAMPLER_SHARE * deadline.left if deadline and not self.predictions else math.inf
            sampler = SampledInductor(problem, self.particles, self.seed, seconds)
            self._play(sampler, stream, learnt, predict=self.predictions)
        return learnt

    def _play(
        self,
        inductor: RigorousInductor | SampledInductor,
        stream: Stream,
        learnt: _Learnt,
        *,
        predict: bool,
    ) -> None:
        (_, x, labels), rounds, done = stream, len(stream.x), 0
        marks = {math.ceil(rounds * (k / _MARKS) ** 2) for k in range(1, _MARKS + 1)}
        with progress("Learning") as report:
            for stop in range(1, rounds + 1) if predict else sorted(marks):
                if predict:
                    learnt.predictions.append(inductor.predict(x[done].tolist()))
                inductor.update_all(x[done:stop], labels[done:stop])
                if stop == rounds or (self.by_round and stop in marks):
                    if isinstance(loss := inductor.loss(), Enclosure):
                        learnt.certified[stop] = loss
                    else:
                        learnt.estimated[stop] = loss
                report(done := stop, rounds)

    def _complexity(self, problem: Problem, bound: Bound, deadline: Deadline) -> tuple[float, Result]:
        eps, seconds = self.eps, seconds_to_certify(problem, deadline.left)
        with progress("Certifying C") as report:
            if eps is None:
                [(eps, certified, _)], _ = best_eps(problem, [bound], seconds, report=report)
            else:
                certified = certify(problem, eps, seconds, report=report)
        if certified.upper - certified.lower <= _WIDE:
            return eps, certified._asdict()
        return eps, certified._asdict() | as_keys(
            estimate_within(certified, problem, eps, deadline.left, self.seed)
        )


def _pac_bayes(stream: Stream, deadline: Deadline | None) -> Result:
    seconds = 0.5 * deadline.left if deadline else SECONDS_FOR_PAC_BAYES
    if deadline and (note := too_long_for_q(stream.problem, stream.x, seconds)):
        return note
    with progress("Choosing Q") as report:
        found = certify_loss(*stream, seconds, report=report)
    if found is None:
        return {}
    terms = {"divergence": found.divergence, "expected_loss": found.loss}
    return {"bound": stated.bound("pac_bayes_bound", **terms), "distribution": found.shape, **terms}


def _accuracy(scores: Floats, labels: NDArray[np.intp]) -> float:
    """A tie goes to the first label."""
    return float(np.mean(scores.argmax(axis=1) == labels))


def _verdict(loss: Enclosure, bound: Enclosure, pac_bayes: float) -> str:
    """The PAC-Bayes bound is a second upper limit on the loss."""
    if loss.lower > min(bound.upper, pac_bayes):
        return "violated"
    top = min(loss.upper, pac_bayes)
    return "holds" if top <= bound.lower and top < math.inf else "undecided"
