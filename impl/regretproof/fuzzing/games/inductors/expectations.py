"""Holds a bound in expectation against an inductor, over every label history of a short horizon."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from regretproof import stated
from regretproof.evaluation.outcomes import Undefined
from regretproof.evaluation.values import Table
from regretproof.fuzzing.games.inductors.base import SUREST, surest
from regretproof.fuzzing.games.inductors.records import Mismatch, Record, require_distribution
from regretproof.fuzzing.results import Crossing, Curve, Outcome, Verdict
from regretproof.fuzzing.streams import Stream
from regretproof.language.text import show

History = tuple[int, ...]


def normalised(weights: Sequence[int]) -> list[Fraction]:
    return [Fraction(weight, sum(weights)) for weight in weights]


def in_expectation(
    record: Record, fresh: Callable[[], Any], inputs: Sequence[Any], stream: Stream
) -> Outcome:
    """The stream gives only the horizon and each depth's input, which the last label shifts."""
    shown: dict[History, int] = {}
    predictions: dict[History, Sequence[Any]] = {}
    histories: list[History] = [()]
    for history in histories:
        inductor = fresh()
        for depth, label in enumerate(history):
            inductor.update(inputs[shown[history[:depth]]], label)
        choice = int(stream.rows[len(history), 0])
        shown[history] = (
            surest(inductor, inputs) if choice == SUREST else (choice + sum(history[-1:])) % len(inputs)
        )
        predictions[history] = inductor.predict(inputs[shown[history]])
        require_distribution(predictions[history])
        if len(history) + 1 < len(stream):
            histories += [(*history, label) for label in range(record.values["A"])]
    played: Mapping[str, Any] = {
        "N": len(stream),
        "x": Table({(history,): z for history, z in shown.items()}, 0),
        "P": lambda history, label: predictions[history][label],
    }
    record = replace(record, values={**record.values, **played})
    record.require_hypotheses()
    record.require_equations("P", [(h, y) for h in histories for y in range(record.values["A"])])
    return _conclusion(record, replace(stream, labels=0 * stream.index.astype(float)), len(histories))


def _conclusion(record: Record, stream: Stream, rounds: int) -> Outcome:
    claim = stated.theorem(record.theorem).statement.conclusion.term
    curve = Curve([], [], [], "bits, in expectation")
    truths: list[bool | None] = []
    while len(truths) < len(stream) and False not in truths:
        evaluator = record.evaluator(N=len(truths) + 1)
        try:
            truths.append(evaluator.truth(claim))
            left, right = map(float, evaluator.ask(lambda walk: [walk.call(side, ()) for side in claim.args]))
        except Undefined as error:
            raise Mismatch(f"the loss is undefined on this run: {error.reason}") from None
        curve.rounds.append(len(truths))
        curve.loss.append(left)
        curve.bound.append(right)
    slack = min(bound - loss for loss, bound in zip(curve.loss, curve.bound, strict=True))
    if False not in truths:
        return Outcome(stream, rounds, max(slack, 0.0), curve=lambda: curve, undecided=None in truths)
    crossing = Crossing(len(truths), show(claim), left, right, 0, curve.unit, {"N": len(truths)})
    return Outcome(
        stream[: len(truths)], rounds, slack, Verdict.VIOLATED, "", lambda: curve, crossing=crossing
    )
