"""Two optimisers in floats, for the fuzzer's games `gradient-descent` and `adagrad`.

Their bounds are `descent_regret` and `adagrad`, stated in spec/games.thm and proved in proofs/games.thm.
"""

import math
from collections.abc import Sequence


class GradientDescent:
    def __init__(self, dim: int, eta: float = 0.1) -> None:
        self.x, self.eta = [0.0] * dim, eta

    def point(self) -> list[float]:
        return self.x

    def update(self, gradient: Sequence[float]) -> None:
        self.x = [x - self.eta * g for x, g in zip(self.x, gradient, strict=True)]


class AdaGrad:
    """With one rate for each coordinate, projected on the cube [-1, 1]**dim."""

    def __init__(self, dim: int) -> None:
        self.x, self.roots = [0.0] * dim, [0.0] * dim

    def point(self) -> list[float]:
        return self.x

    def update(self, gradient: Sequence[float]) -> None:
        self.roots = [math.hypot(root, g) for root, g in zip(self.roots, gradient, strict=True)]
        self.x = [
            max(-1, min(1, x - math.sqrt(2) * g / root)) if root else x
            for x, g, root in zip(self.x, gradient, self.roots, strict=True)
        ]
