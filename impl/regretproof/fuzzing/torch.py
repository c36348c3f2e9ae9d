"""Adapters for PyTorch's optimisers. `SGD` and `AdaGrad` are targets for `regretproof fuzz`."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from regretproof.errors import InputError

try:
    import torch
except ModuleNotFoundError:
    raise InputError("the PyTorch adapters need PyTorch: run pip install torch") from None


class Optimiser:
    """For `gradient-descent` and `adagrad`: the optimiser that `build` makes from a list of parameters.

    Its point is clipped to [-limit, limit]. `schedule` gives the rate's factor for each round from 0.
    """

    def __init__(
        self,
        build: Callable[[list[Any]], Any],
        dim: int,
        limit: float = math.inf,
        schedule: Callable[[int], float] | None = None,
    ) -> None:
        self.x, self.limit = torch.zeros(dim, dtype=torch.float64), limit
        self.optimiser = build([self.x])
        self.scheduler = schedule and torch.optim.lr_scheduler.LambdaLR(self.optimiser, schedule)

    def point(self) -> Any:
        return self.x

    def update(self, gradient: Sequence[float]) -> None:
        self.x.grad = torch.tensor(gradient, dtype=torch.float64)
        self.optimiser.step()
        if self.scheduler:
            self.scheduler.step()
        self.x.clamp_(-self.limit, self.limit)


class SGD(Optimiser):
    def __init__(self, dim: int) -> None:
        super().__init__(lambda parameters: torch.optim.SGD(parameters, lr=0.1), dim)


class AdaGrad(Optimiser):
    def __init__(self, dim: int) -> None:
        super().__init__(lambda parameters: torch.optim.Adagrad(parameters, lr=math.sqrt(2)), dim, limit=1)
