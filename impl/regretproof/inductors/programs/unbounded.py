"""Rigorous bounds on what the mixture would predict with no limit on time or space (Bushnaq's Claim 1).

A run that the limits cut short has printed the first digits of its value, so that value lies in a known
interval. Wider limits only add digits, or settle the run, so the bounds narrow.
"""

from collections.abc import Iterable
from fractions import Fraction
from math import nextafter

import numpy as np
from flint import arb, fmpq

from regretproof.inductors.long_jobs import Report
from regretproof.inductors.programs.behaviours import UNFINISHED_MARK
from regretproof.inductors.programs.census import DEFAULT_BITS, Census
from regretproof.inductors.programs.examples import Example, checked_examples
from regretproof.inductors.programs.machine import TapeMachine, probability


def value_range(output: str) -> tuple[Fraction, Fraction]:
    if not output.endswith(UNFINISHED_MARK):
        return probability(output), probability(output)
    digits = output.removesuffix(UNFINISHED_MARK)
    least = Fraction(int(digits or "0", 2), 2 ** len(digits))
    return least, least + Fraction(1, 2 ** len(digits))


def unbounded_predictions(
    examples: Iterable[Example],
    bits: int = DEFAULT_BITS,
    machine: TapeMachine | None = None,
    *,
    threads: int | None = None,
    force: bool = False,
    report: Report | None = None,
) -> list[tuple[float, float]]:
    """For each example, a lower and an upper bound on the probability of label 1 before it."""
    examples = checked_examples(examples)
    inputs = [x for x, _ in examples]
    census = Census(
        inputs, bits, machine, rows=len(inputs), unbounded=True, threads=threads, force=force, report=report
    )
    ranges = [value_range(output) for output in census.outputs]
    least = [_balls([1 - high for _, high in ranges]), _balls([low for low, _ in ranges])]
    most = [_balls([1 - low for low, _ in ranges]), _balls([high for _, high in ranges])]
    possible = [np.array([low < 1 for low, _ in ranges]), np.array([high > 0 for _, high in ranges])]
    alive = np.arange(len(census.counts))
    light = heavy = np.array([arb(count) for count in census.counts.tolist()], object)
    bounds = []
    for x, label in examples:
        column = census.column(x)[alive]
        lights = [light * chances[column] for chances in least]
        heavies = [heavy * chances[column] for chances in most]
        least_one, most_one = lights[1].sum(), heavies[1].sum()
        lower = least_one / (least_one + heavies[0].sum())
        upper = most_one / (most_one + lights[0].sum())
        bounds.append(
            (max(0.0, nextafter(float(lower.lower()), -1)), min(1.0, nextafter(float(upper.upper()), 2)))
        )
        if label is not None:
            keep = possible[label][column]
            alive, light, heavy = alive[keep], lights[label][keep], heavies[label][keep]
    return bounds


def _balls(values: list[Fraction]) -> np.ndarray:
    return np.array([arb(fmpq(value.numerator, value.denominator)) for value in values], object)
