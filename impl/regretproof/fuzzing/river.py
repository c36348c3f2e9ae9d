"""Adapters for River. The first four wrap your own, and the rest are targets for `regretproof fuzz`."""

import math
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from regretproof.errors import InputError

try:
    from river import bandit, base, ensemble, linear_model, optim
except ModuleNotFoundError:
    raise InputError("the River adapters need River: run pip install river") from None


class _Column(base.Regressor):  # type: ignore[misc]
    """An expert that repeats one entry of the advice."""

    def __init__(self, place: int) -> None:
        self.place = place

    def predict_one(self, x: dict[int, float]) -> float:
        return x[self.place]

    def learn_one(self, x: dict[int, float], y: float) -> None:
        pass


class Ensemble:
    """For `squared-loss`: the regressor that `build` makes from a list of expert models."""

    def __init__(self, build: Callable[[list[Any]], Any], experts: int) -> None:
        self.model = build([_Column(place) for place in range(experts)])

    def predict(self, advice: Sequence[float]) -> Any:
        return self.model.predict_one(dict(enumerate(advice)))

    def update(self, advice: Sequence[float], label: float) -> None:
        self.model.learn_one(dict(enumerate(advice)), label)


class Classifier:
    """For `perceptron`: a binary classifier. Subclasses name it in `build`."""

    build: ClassVar[Callable[[], Any]]
    # River's linear models learn an intercept, which counts as one more feature that is always 1.
    bound_parameters: ClassVar = {"intercept": 1}

    def __init__(self, dimension: int) -> None:
        self.model = type(self).build()

    def predict(self, x: Sequence[float]) -> int:
        return 1 if self.model.predict_one(dict(enumerate(x))) else -1

    def update(self, x: Sequence[float], label: int) -> None:
        self.model.learn_one(dict(enumerate(x)), label == 1)


class Bandit:
    """For `exp3` and `ucb1`: a policy."""

    def __init__(self, policy: Any, n_arms: int) -> None:
        self.policy, self.arms = policy, list(range(n_arms))

    def choose(self) -> Any:
        return self.policy.pull(self.arms)

    def update(self, arm: int, reward: float) -> None:
        self.policy.update(arm, reward)


class Optimiser:
    """For `gradient-descent` and `adagrad`: an optimiser, whose point is clipped to [-limit, limit]."""

    def __init__(self, optimiser: Any, dim: int, limit: float = math.inf) -> None:
        self.optimiser, self.limit, self.weights = optimiser, limit, dict.fromkeys(range(dim), 0.0)

    def point(self) -> list[float]:
        # Nesterov's method takes its gradient ahead of its weights, as River's models do.
        self.weights = self.optimiser.look_ahead(self.weights)
        return list(self.weights.values())

    def update(self, gradient: Sequence[float]) -> None:
        weights = self.optimiser.step(self.weights, dict(enumerate(gradient)))
        self.weights = {j: max(-self.limit, min(self.limit, w)) for j, w in weights.items()}


class EWA(Ensemble):
    def __init__(self, experts: int) -> None:
        super().__init__(ensemble.EWARegressor, experts)


class EWANormalised(EWA):
    """With starting weights that sum to 1."""

    def __init__(self, experts: int) -> None:
        super().__init__(experts)
        self.model.weights = [1 / experts] * experts


class EWALearnPredict(EWA):
    """Predicts with `learn_predict_one`, whose result does not depend on the label."""

    def predict(self, advice: Sequence[float]) -> Any:
        weights = list(self.model.weights)
        prediction = self.model.learn_predict_one(dict(enumerate(advice)), 0.0)
        self.model.weights = weights
        return prediction


class Perceptron(Classifier):
    build = linear_model.Perceptron


class PassiveAggressive(Classifier):
    @staticmethod
    def build() -> Any:
        return linear_model.PAClassifier(mode=0)


class Exp3(Bandit):
    bound_parameters: ClassVar = {"gamma": 0.5}

    def __init__(self, n_arms: int) -> None:
        super().__init__(bandit.Exp3(gamma=0.5), n_arms)


class UCB(Bandit):
    def __init__(self, n_arms: int) -> None:
        super().__init__(bandit.UCB(delta=1), n_arms)


class SGD(Optimiser):
    def __init__(self, dim: int) -> None:
        super().__init__(optim.SGD(0.1), dim)


class AdaGrad(Optimiser):
    def __init__(self, dim: int) -> None:
        super().__init__(optim.AdaGrad(math.sqrt(2)), dim, limit=1)


class FTRLProximal(Optimiser):
    def __init__(self, dim: int) -> None:
        super().__init__(optim.FTRLProximal(), dim)
