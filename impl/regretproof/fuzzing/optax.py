"""Adapters for optax's optimisers. `SGD` and `AdaGrad` are targets for `regretproof fuzz`."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from regretproof.errors import InputError

try:
    import jax
    import optax
except ModuleNotFoundError:
    raise InputError("the optax adapters need optax: run pip install optax") from None


class Optimiser:
    """For `gradient-descent` and `adagrad`: a transformation, whose point is clipped to [-limit, limit].

    The step is compiled once for each transformation, so make that outside the factory.
    """

    def __init__(self, transformation: Any, dim: int, limit: float = math.inf) -> None:
        self.x, self.step = np.zeros(dim, np.float32), _compiled(transformation, limit)
        self.state = transformation.init(self.x)

    def point(self) -> Any:
        return np.asarray(self.x)

    def update(self, gradient: Sequence[float]) -> None:
        self.x, self.state = self.step(self.x, self.state, np.array(gradient, np.float32))


@cache
def _compiled(transformation: Any, limit: float) -> Callable[..., Any]:
    def step(x: Any, state: Any, gradient: Any) -> tuple[Any, Any]:
        change, state = transformation.update(gradient, state, x)
        return optax.apply_updates(x, change).clip(-limit, limit), state

    compiled: Callable[..., Any] = jax.jit(step)
    return compiled


class SGD(Optimiser):
    transformation = optax.sgd(0.1)

    def __init__(self, dim: int) -> None:
        super().__init__(self.transformation, dim)


class AdaGrad(Optimiser):
    """The bound is for an accumulator that starts at 0, and optax's default is 0.1."""

    transformation = optax.adagrad(math.sqrt(2), initial_accumulator_value=0, eps=1e-10)

    def __init__(self, dim: int) -> None:
        super().__init__(self.transformation, dim, limit=1)
