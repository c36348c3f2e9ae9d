"""Compression: the learner gives a probability to each symbol, and then sees the next one."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats, Integers
from regretproof.fuzzing.games.base import (
    Adversary,
    Game,
    Mask,
    Range,
    Rounding,
    is_distribution,
    whole_parameter,
)
from regretproof.fuzzing.games.orders import ORDERS, Order
from regretproof.fuzzing.streams import CONTRARY, Stream

if TYPE_CHECKING:
    from regretproof.fuzzing.drawing import Choices

MAX_SYMBOLS = 2**16


class KT(Game):
    """A row is empty, and the label is the symbol."""

    name, theorem, unit = "kt", "kt", "bits"
    size_name, answer_name = "n_symbols", "a list with a probability for each symbol"
    defaults: ClassVar = {"A": Fraction(2)}
    recorded: ClassVar = {"symbol": 1}
    answered: ClassVar = {"prediction": 2}
    whole = frozenset({"symbol"})
    methods: ClassVar = {"predict": [], "update": ["symbol"]}
    sizes = (0, 0)

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        super().__init__(parameters)
        self.alphabet = whole_parameter("A", self.parameters.get("A", 2))
        if not 2 <= self.alphabet <= MAX_SYMBOLS:
            raise InputError(f"the alphabet must have from 2 to {MAX_SYMBOLS:,} symbols")
        self.labels = Range(0, self.alphabet - 1, step=1)

    def adversaries(self) -> dict[str, Adversary]:
        ordered = {name: partial(self._ordered, order) for name, order in ORDERS.items()}
        return {"contrary": self._contrary, "markov": self._markov, **ordered}

    def _symbols(self, choose: "Choices", order: Order, rounds: int) -> Integers:
        used = choose.among([2, self.alphabet, min(3, self.alphabet)])
        return (order(choose, used, rounds) - choose.number(0, self.alphabet - 1)) % self.alphabet

    def _ordered(self, order: Order, choose: "Choices", size: int, rounds: int) -> Stream:
        return _stream(self._symbols(choose, order, rounds))

    def _contrary(self, choose: "Choices", size: int, rounds: int) -> Stream:
        """The least likely symbol: always, or in some rounds of another stream."""
        symbols = self._symbols(choose, choose.among([*ORDERS.values()]), rounds)
        reacts = choose.among([*ORDERS.values()])(choose, 2, rounds) >= choose.number(0, 1)
        return _stream(np.where(reacts, CONTRARY, symbols))

    def _markov(self, choose: "Choices", size: int, rounds: int) -> Stream:
        """Each symbol is a function of the last few, except for some noise."""
        rng, used = choose.generator(), min(self.alphabet, 4)
        states = used ** choose.number(1, min(int(self.parameters.get("depth", 1)) + 1, 10))
        rule, state, symbols = rng.integers(used, size=states).tolist(), 0, []
        noise = rng.integers(1, used, rounds) * (rng.random(rounds) < choose.among([0, 0.02, 0.1, 0.3]))
        for shift in noise.tolist():
            symbols.append((rule[state] + shift) % used)
            state = (state * used + symbols[-1]) % states
        return _stream(np.array(symbols))

    def start(self, factory: Callable[..., Any], stream: Stream) -> Any:
        return factory(self.alphabet)

    def ask(self, learner: Any, row: list[float]) -> Any:
        return learner.predict()

    def worst_label(self, row: list[float], answer: Any) -> float:
        return int(answer.index(min(answer)))

    def tell(self, learner: Any, row: list[float], label: float) -> None:
        learner.update(label)

    def plain_answer(self, stream: Stream) -> Floats:
        return np.full(self.alphabet, 1 / self.alphabet)

    def valid(self, answers: Floats, errors: Floats) -> Mask:
        return is_distribution(answers, errors)

    def record(self, stream: Stream) -> dict[str, Any]:
        return {"symbol": stream.labels}

    def hindsight(self, stream: Stream) -> dict[str, Any]:
        rounds = np.arange(1.0, len(stream) + 1)
        return {"best": np.cumsum(nlogn_rise(rounds) - nlogn_rise(occurrences(stream.labels)))}

    def magnitudes(self, stream: Stream) -> Floats:
        """A learner may store the logarithm of the whole stream's probability."""
        return self.alphabet + math.log(2 * self.alphabet) * super().magnitudes(stream)

    def allowance(self, stream: Stream, answers: Floats, rounding: Rounding) -> Floats:
        return np.cumsum(2 * rounding.errors / math.log(2))


def _stream(symbols: Floats | Integers) -> Stream:
    return Stream(np.empty((1, 0)), np.zeros(len(symbols), np.intp), symbols.astype(float))


def occurrences(keys: Floats | Integers) -> Floats:
    """For each round, how often its key has come so far, this time included."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty(len(keys))
    counts[order] = np.arange(1, len(keys) + 1) - np.searchsorted(keys[order], keys[order])
    return counts


def nlogn_rise(counts: Floats) -> Floats:
    """n log2(n) - (n - 1) log2(n - 1), without cancellation."""
    return np.asarray(np.log2(counts) + (counts - 1) * np.log1p(1 / np.maximum(counts - 1, 1)) / math.log(2))
