"""Bounded Solomonoff induction on a census: programs that behave alike are mixed as one."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf

import numpy as np

from regretproof.inductors.long_jobs import Report
from regretproof.inductors.programs.census import DEFAULT_BITS, Behaviour, Census
from regretproof.inductors.programs.examples import Example, checked_examples
from regretproof.inductors.programs.losses import Losses, normalise
from regretproof.inductors.programs.machine import TapeMachine


@dataclass(frozen=True)
class Candidate:
    """A behaviour after the last example, with its own loss in bits."""

    behaviour: Behaviour
    posterior: float
    loss: float


@dataclass(frozen=True)
class Induction:
    """`predictions[n]` is the probability of label 1 before example n, and `losses[n]` the total after it.

    `comparator` is the μ* that makes the final bound least, if any program reads no further, and
    `comparator_losses` are its totals. `exact_fit` holds the programs that are sure of every label.
    """

    census: Census
    predictions: list[float]
    losses: list[float]
    likeliest: list[Candidate]
    comparator: Candidate | None
    comparator_losses: list[float]
    exact_fit: Behaviour | None


def induce(
    examples: Iterable[Example],
    bits: int = DEFAULT_BITS,
    machine: TapeMachine | None = None,
    *,
    top: int = 5,
    threads: int | None = None,
    force: bool = False,
    report: Report | None = None,
) -> Induction:
    """Predict each label from those before it. The counts are exact, and are mixed in floating point."""
    examples = checked_examples(examples)
    inputs = {x for x, _ in examples}
    census = Census(inputs, bits, machine, rows=len(examples), threads=threads, force=force, report=report)
    table = Losses(census, examples)
    predictions, losses, own_losses = table.mix()
    costs, scores = table.prior_costs + own_losses, census.complexities() + own_losses
    posterior = normalise(costs)[0]

    def candidate(index: int) -> Candidate:
        return Candidate(census.behaviour(index), float(posterior[index]), float(own_losses[index]))

    best = int(scores.argmin()) if scores.min() < inf else None
    ranked = np.lexsort((scores, costs))[: max(top, 0)]
    labelled = [(x, label) for x, label in table.distinct if label is not None]
    is_consistent = len(dict(labelled)) == len(labelled)
    return Induction(
        census,
        predictions.tolist(),
        losses.tolist(),
        likeliest=[candidate(index) for index in ranked if costs[index] < inf],
        comparator=None if best is None else candidate(best),
        comparator_losses=[] if best is None else table.of(best).tolist(),
        exact_fit=census.find(dict(labelled)) if labelled and is_consistent else None,
    )
