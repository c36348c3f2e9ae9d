"""Learners for all five games. The faults are of other kinds than the known ones."""

import math

import numpy as np
from fuzzing.known_learners import WM, Bayes, f32, loglik, mean, vote


class Squared:
    family, eta = "squared-loss", 0.5

    def __init__(self, n):
        self.n, self.t, self.loss = n, 0, [0.0] * n

    def weights(self):
        low = min(self.loss)
        return [math.exp(self.eta * (low - loss)) for loss in self.loss]

    def predict(self, advice):
        return mean(self.weights(), advice)

    def update(self, advice, label):
        self.t += 1
        self.loss = [loss + (a - label) ** 2 for loss, a in zip(self.loss, advice, strict=True)]


class Hedge(Squared):
    family = "hedge"

    def predict(self):
        weights = self.weights()
        total = sum(weights)
        return [weight / total for weight in weights]

    def update(self, costs):
        self.loss = [loss + cost for loss, cost in zip(self.loss, costs, strict=True)]


class Perceptron:
    family = "perceptron"

    def __init__(self, n):
        self.w, self.updates = [0.0] * n, 0

    def predict(self, x):
        return 1 if sum(w * value for w, value in zip(self.w, x, strict=True)) > 0 else -1

    def update(self, x, label):
        if self.predict(x) != label:
            self.updates += 1
            self.learn(x, label)

    def learn(self, x, label):
        self.w = [w + label * value for w, value in zip(self.w, x, strict=True)]


class BayesNumpy:
    """Vectorised, never recentred."""

    family = "log-loss"

    def __init__(self, n, prior=None):
        self.lw = np.log(prior or [1 / n] * n)

    def predict(self, advice):
        weights = np.exp(self.lw - np.logaddexp.reduce(self.lw))
        return weights @ advice

    @np.errstate(divide="ignore")
    def update(self, advice, label):
        self.lw = self.lw + np.log(advice if label else 1 - np.array(advice))


class ComplementOfZero(BayesNumpy):
    """Gives 0 for any probability under 1e-16."""

    def predict(self, advice):
        return 1 - super().predict(1 - np.array(advice))


class BayesSingle(Bayes):
    """Correct in float32."""

    def predict(self, advice):
        return f32(super().predict(advice))

    def update(self, advice, label):
        super().update(advice, label)
        self.lw = [f32(x) for x in self.lw]


class ResetsAt4096(Bayes):
    def update(self, advice, label):
        super().update(advice, label)
        if self.t % 4096 == 0:
            self.lw = [0.0] * self.n


class FreezesAt20000(Bayes):
    def update(self, advice, label):
        if self.t < 20_000:
            super().update(advice, label)


class SkipsEvery100th(Bayes):
    def step(self, advice, label):
        return self.lw if self.t % 100 == 0 else super().step(advice, label)


class Top32(Bayes):
    def predict(self, advice):
        kept = sorted(range(self.n), key=lambda i: -self.lw[i])[:32]
        return mean([math.exp(self.lw[i]) for i in kept], [advice[i] for i in kept])


class Prunes(Bayes):
    def update(self, advice, label):
        super().update(advice, label)
        self.lw = [x if x > -200 else -math.inf for x in self.lw]


class FixedShare(Bayes):
    def update(self, advice, label):
        super().update(advice, label)
        self.lw = [math.log(math.exp(x) + 1e-9) for x in self.lw]


class CapsEachLoss(Bayes):
    def step(self, advice, label):
        return [x + max(loglik(p, label), -30) for x, p in zip(self.lw, advice, strict=True)]


class IgnoresSmallSteps(Bayes):
    def step(self, advice, label):
        return super().step(advice, label) if max(advice) - min(advice) > 0.03 else self.lw


class MergesEqualAdvice(Bayes):
    def predict(self, advice):
        weights = {p: math.exp(x) for x, p in sorted(zip(self.lw, advice, strict=True))}
        return mean(list(weights.values()), list(weights))


class WrapsAt256Experts(Bayes):
    def step(self, advice, label):
        return [x + loglik(advice[i % 256], label) for i, x in enumerate(self.lw)]


class RoundsOutput(Bayes):
    def predict(self, advice):
        return round(super().predict(advice), 9)


class ShortcutAfterStreak(Bayes):
    streak = 0

    def predict(self, advice):
        return 0.0 if self.streak > 300 else super().predict(advice)

    def update(self, advice, label):
        self.streak = 0 if label else self.streak + 1
        super().update(advice, label)


class HalvesLargeSpreads(Bayes):
    def update(self, advice, label):
        super().update(advice, label)
        if -math.inf < min(self.lw) < -(2**15):
            self.lw = [x / 2 for x in self.lw]


class SkipsNearAgreement(Bayes):
    def step(self, advice, label):
        return self.lw if 0 < max(advice) - min(advice) < 1e-4 * max(advice) else super().step(advice, label)


class CountsEqualExpertsOnce(Bayes):
    def predict(self, advice):
        pairs = set(zip(self.lw, advice, strict=True))
        return mean([math.exp(x) for x, _ in pairs], [p for _, p in pairs])


class DiscountsMistakes(WM):
    def update(self, advice, label):
        self.c = [0.999 * c for c in self.c]
        super().update(advice, label)


class CountsInAByte(WM):
    def update(self, advice, label):
        super().update(advice, label)
        self.c = [c % 256 for c in self.c]


class CountsSaturate(WM):
    def update(self, advice, label):
        super().update(advice, label)
        self.c = [min(c, 1000) for c in self.c]


class FollowsTheLeader(WM):
    def predict(self, advice):
        return advice[self.c.index(min(self.c))]


class Halving(WM):
    def weights(self):
        return [float(c == 0) for c in self.c] if 0 in self.c else [1.0] * self.n


class HarshBeta(WM):
    beta = 0.01


class MildBeta(WM):
    beta = 0.7


class VotesInBlocksOf64(WM):
    def predict(self, advice):
        whole = self.n // 64 * 64 or self.n
        return vote(self.weights()[:whole], advice[:whole])


class SquaredSlow(Squared):
    eta = 0.2


class SquaredGreedy(Squared):
    eta = 50


class SquaredUnshifted(Squared):
    def weights(self):
        return [math.exp(-self.eta * loss) + 1e-300 for loss in self.loss]


class SquaredAbsolute(Squared):
    def update(self, advice, label):
        self.loss = [loss + abs(a - label) for loss, a in zip(self.loss, advice, strict=True)]


class SquaredRoundsLabel(Squared):
    def update(self, advice, label):
        super().update(advice, round(label))


class SquaredDiscounts(Squared):
    def update(self, advice, label):
        self.loss = [0.99 * loss for loss in self.loss]
        super().update(advice, label)


class HedgeGreedy(Hedge):
    eta = 1.5


class HedgeSlow(Hedge):
    eta = 0.1


class HedgeUnderflows(Hedge):
    def update(self, costs):
        super().update(costs)
        self.loss = [loss if loss < min(self.loss) + 1490 else math.inf for loss in self.loss]


class PerceptronDecays(Perceptron):
    def update(self, x, label):
        super().update(x, label)
        self.w = [0.95 * w for w in self.w]


class PerceptronClips(Perceptron):
    def learn(self, x, label):
        super().learn(x, label)
        self.w = [max(-100, min(100, w)) for w in self.w]


class PerceptronStartsAtOne(Perceptron):
    def __init__(self, n):
        self.w, self.updates = [1.0] * n, 0


class PerceptronSlowsDown(Perceptron):
    def learn(self, x, label):
        super().learn(x, label / self.updates**2)


CORRECT = {kind.__name__: kind for kind in (Squared, Hedge, Perceptron, BayesNumpy)}
FAULTY = {
    name: kind
    for name, kind in list(globals().items())
    if isinstance(kind, type) and kind.__module__ == __name__ and name not in (*CORRECT, "BayesSingle")
}
