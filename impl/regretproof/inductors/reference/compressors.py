"""Two compressors in floats, for the fuzzer's games `kt` and `ctw`.

Their bounds are `kt` and `ctw`, stated in spec/games.thm and proved in proofs/games.thm.
"""

import math
from collections import defaultdict


class KT:
    """The Krichevsky-Trofimov estimator."""

    def __init__(self, n_symbols: int = 2) -> None:
        self.counts = [0.5] * n_symbols

    def predict(self) -> list[float]:
        total = sum(self.counts)
        return [count / total for count in self.counts]

    def update(self, symbol: int) -> None:
        self.counts[symbol] += 1


class CTW:
    """Context-tree weighting. A node is its context, newest symbol first."""

    def __init__(self, n_symbols: int = 2, depth: int = 2) -> None:
        self.past = (0,) * depth
        self.estimators = defaultdict[tuple[int, ...], KT](lambda: KT(n_symbols))
        # The logarithm of what a node's estimator gave its symbols, over what its children gave them.
        self.log_odds = defaultdict[tuple[int, ...], float](float)

    def _mixtures(self) -> list[list[float]]:
        """The prediction of each node on the present path, the deepest last."""
        mixtures = [self.estimators[self.past].predict()]
        for depth in reversed(range(len(self.past))):
            node = self.past[:depth]
            share = (1 + math.tanh(self.log_odds[node] / 2)) / 2
            pairs = zip(self.estimators[node].predict(), mixtures[0], strict=True)
            mixtures.insert(0, [share * own + (1 - share) * below for own, below in pairs])
        return mixtures

    def predict(self) -> list[float]:
        return self._mixtures()[0]

    def update(self, symbol: int) -> None:
        for depth, below in enumerate(self._mixtures()[1:]):
            node = self.past[:depth]
            self.log_odds[node] += math.log(self.estimators[node].predict()[symbol] / below[symbol])
        for depth in range(len(self.past) + 1):
            self.estimators[self.past[:depth]].update(symbol)
        self.past = (symbol, *self.past)[: len(self.past)]
