"""The game of a bundled inductor, and the adversary that it faces."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from hypothesis import strategies as st

from regretproof.evaluation.outcomes import BadValue
from regretproof.fuzzing.drawing import Choices
from regretproof.fuzzing.games.base import Adversary, Game
from regretproof.fuzzing.games.inductors.records import Mismatch, require_distribution
from regretproof.fuzzing.results import Outcome, Verdict
from regretproof.fuzzing.streams import CONTRARY, Stream

# As an input: the one on which the inductor is surest, where a contrary label hurts most.
SUREST = -1
Setup = Mapping[str, Any]


class InductorGame(Game, ABC):
    """A stream's setup describes the inductor. A row holds the number of an input, if it takes any."""

    theorems: ClassVar[tuple[str, ...]]
    examples: ClassVar[int]  # a default budget, of about a second
    longest: int
    expected: ClassVar[Verdict] = Verdict.NOT_FOUND
    shrinking_effort = 60_000
    simple_values = (0,)

    def __init__(self) -> None:
        super().__init__({})

    @abstractmethod
    def setups(self) -> st.SearchStrategy[Setup]: ...

    @abstractmethod
    def counts(self, setup: Setup) -> tuple[int, int]:
        """The numbers of inputs and of labels."""

    @abstractmethod
    def judge(self, stream: Stream) -> Outcome:
        """Plays the stream, and writes the inputs and labels that react to the inductor back into it."""

    def outcome(self, stream: Stream) -> Outcome:
        outcome = self._outcome(stream)
        if not outcome.reason:
            return outcome
        # A mismatch does not say in which round it began.
        prefixes = (self._outcome(outcome.stream[:rounds]) for rounds in range(1, len(stream)))
        return next((shorter for shorter in prefixes if shorter.failed), outcome)

    def _outcome(self, stream: Stream) -> Outcome:
        own = replace(
            stream, rows=stream.rows[stream.index], index=np.arange(len(stream)), labels=stream.labels.copy()
        )
        try:
            return self.judge(own)
        except Mismatch as mismatch:
            verdict, reason = mismatch.verdict, str(mismatch)
        except BadValue:  # the record's fault, not the inductor's
            raise
        except Exception as error:
            verdict, reason = Verdict.CRASHED, f"{type(error).__name__}: {error}"
        return Outcome(
            replace(own, labels=np.nan_to_num(own.labels)), len(own), verdict=verdict, reason=reason
        )

    def adversaries(self) -> dict[str, Adversary]:
        return {"regimes": self._regimes}

    def _regimes(self, choose: Choices, size: int, longest: int) -> Stream:
        """Up to four, each with its own inputs and source of labels, which no member need match."""
        setup, count, rng = choose.draw(self.setups()), choose.number(1, 4), choose.generator()
        (inputs, labels), parts = self.counts(setup), []
        for _ in range(count):
            rounds = max(1, math.ceil(longest / count * choose.among([8, 8, 7, 6, 5, 4, 2, 1]) / 8))
            shown = _inputs(choose, inputs, rounds, rng)
            rows = shown[:, None][:, : min(inputs, 1)].astype(float)
            parts.append(
                Stream(rows, np.arange(rounds), _labels(choose, labels, shown, rng).astype(float), setup)
            )
        return Stream.joined(parts)[:longest]


def _inputs(choose: Choices, inputs: int, rounds: int, rng: np.random.Generator) -> np.ndarray:
    if inputs < 2:
        return np.zeros(rounds, int)
    some = [choose.number(SUREST, inputs - 1) for _ in range(choose.number(1, 3))]
    return rng.choice(some, rounds) if choose.one_in(2) else np.resize(some, rounds)


def _labels(choose: Choices, labels: int, shown: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    source = choose.among(["constant", "contrary", "word", "by-input", "coin"])
    if source in ("constant", "contrary"):
        return np.full(len(shown), choose.number(0, labels - 1) if source == "constant" else CONTRARY)
    if source == "coin":
        return rng.choice(labels, len(shown), p=rng.dirichlet(np.ones(labels)))
    word = [choose.number(0, labels - 1) for _ in range(choose.number(2, 4))]
    return np.resize(word, len(shown)) if source == "word" else np.array(word)[shown % len(word)]


def surest(inductor: Any, inputs: Sequence[Any]) -> int:
    return min(range(len(inputs)), key=lambda z: min(map(float, inductor.predict(inputs[z]))))


def play_round(inductor: Any, inputs: Sequence[Any], stream: Stream, t: int) -> tuple[Any, int, Any]:
    """The input, the label, and the probability that a Bayesian inductor gave to that label."""
    if stream.rows[t, 0] == SUREST:
        stream.rows[t, 0] = surest(inductor, inputs)
    x = inputs[int(stream.rows[t, 0])]
    prediction = inductor.predict(x)
    require_distribution(prediction)
    if np.isnan(stream.labels[t]):
        stream.labels[t] = np.argmin([*map(float, prediction)])
    label = int(stream.labels[t])
    inductor.update(x, label)
    return x, label, prediction[label]


def play_bayesian(inductor: Any, inputs: Sequence[Any], stream: Stream) -> list[tuple[Any, int, Any]]:
    return [play_round(inductor, inputs, stream, t) for t in range(len(stream))]


def weights(count: int) -> st.SearchStrategy[list[int]]:
    """Whole numbers, not all 0, that stand for the distribution proportional to them."""
    entries = st.sampled_from([1, 3, 0, 2, 7, 1000])
    return st.lists(entries, min_size=count, max_size=count).map(
        lambda some: [*some[1:], some[0] or int(not any(some))]
    )
