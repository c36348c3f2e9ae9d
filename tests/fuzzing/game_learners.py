"""Compressors, optimisers and bandits: correct ones that differ from the references, and faulty ones."""

import math
import random

import numpy as np
from regretproof.inductors.reference.bandits import UCB1, Exp3
from regretproof.inductors.reference.compressors import CTW, KT
from regretproof.inductors.reference.descent import AdaGrad, GradientDescent
from regretproof.inductors.reference.fixed_share import FixedShare

REFERENCES = {
    "kt": KT,
    "ctw": CTW,
    "gradient-descent": GradientDescent,
    "adagrad": AdaGrad,
    "fixed-share": FixedShare,
    "exp3": Exp3,
    "exp3-pathwise": Exp3,
    "ucb1": UCB1,
}
CORRECT = {f"{kind.__name__} {bound}": (kind, bound) for bound, kind in REFERENCES.items()}
FAULTY = {}


def listed(table, *bounds):
    def add(kind):
        table.update({f"{kind.__name__} {bound}": (kind, bound) for bound in bounds})
        return kind

    return add


@listed(CORRECT, "ctw")
class BlockCTW:
    """Ratios of the probabilities of whole blocks, in logarithms."""

    def __init__(self, n):
        self.past, self.nodes = (0, 0), {}

    def after(self, symbol):
        changed = {}
        for node in (self.past[:depth] for depth in (2, 1, 0)):
            counts, own, _ = self.nodes.get(node, ((0, 0), 0, 0))
            own += math.log((counts[symbol] + 0.5) / (sum(counts) + 1))
            children = [
                changed.get((*node, bit)) or self.nodes.get((*node, bit), (0, 0, 0)) for bit in (0, 1)
            ]
            weighted = own if len(node) == 2 else np.logaddexp(own, sum(c[2] for c in children)) - math.log(2)
            changed[node] = (counts[0] + 1 - symbol, counts[1] + symbol), own, weighted
        return changed

    def predict(self):
        return [math.exp(self.after(bit)[()][2] - self.nodes.get((), (0, 0, 0))[2]) for bit in (0, 1)]

    def update(self, symbol):
        self.nodes |= self.after(symbol)
        self.past = (symbol, self.past[0])


@listed(CORRECT, "gradient-descent")
class DualDescent:
    def __init__(self, dim):
        self.total = np.zeros(dim)

    def point(self):
        return -self.total / 10

    def update(self, gradient):
        self.total += gradient


@listed(CORRECT, "gradient-descent")
class SingleDescent(DualDescent):
    def __init__(self, dim):
        self.x = np.zeros(dim, np.float32)

    def point(self):
        return self.x

    def update(self, gradient):
        self.x -= np.float32(0.1) * np.array(gradient, np.float32)


@listed(CORRECT, "adagrad")
class EpsilonAdaGrad:
    rate, epsilon = math.sqrt(2), 1e-8

    def __init__(self, dim):
        self.x, self.squares = np.zeros(dim), np.zeros(dim)

    def point(self):
        return self.x

    def accumulate(self, g):
        self.squares += g**2

    def update(self, gradient):
        self.accumulate(g := np.array(gradient))
        self.x = np.clip(self.x - self.rate * g / np.sqrt(self.squares + self.epsilon), -1, 1)


@listed(CORRECT, "fixed-share")
class ShareWithOthers(FixedShare):
    """In logarithms, and an expert keeps none of its own share."""

    def predict(self, advice):
        return float(np.dot(self.weights, advice))

    @np.errstate(all="ignore")
    def update(self, advice, label):
        logs = np.log(self.weights) + (np.log(advice) if label else np.log1p(-np.array(advice)))
        posterior = np.exp(logs - np.logaddexp.reduce(logs))
        self.weights = (1 - self.alpha) * posterior + self.alpha * (1 - posterior).clip(0) / (len(logs) - 1)


@listed(CORRECT, "fixed-share")
class TextbookShare(FixedShare):
    def update(self, advice, label):
        weights = [w * (p if label else 1 - p) for w, p in zip(self.weights, advice, strict=True)]
        total = sum(weights)
        self.weights = [(1 - self.alpha) * w / total + self.alpha / len(advice) for w in weights]


@listed(CORRECT, "exp3")
class DrawingExp3:
    kind, seed = Exp3, None

    def __init__(self, n):
        self.inner, self.arms, self.random = self.kind(n), range(n), random.Random(self.seed)

    def choose(self):
        return self.random.choices(self.arms, self.inner.probabilities())[0]

    def update(self, arm, reward):
        self.inner.update(arm, reward)


@listed(CORRECT, "exp3")
class SeededExp3(DrawingExp3):
    seed = 0


@listed(CORRECT, "ucb1")
class Thompson(UCB1):
    def choose(self):
        draws = [random.betavariate(1 + w, 1 + n - w) for w, n in zip(self.wins, self.pulls, strict=True)]
        return draws.index(max(draws))


@listed(FAULTY, "kt")
class Laplace(KT):
    def __init__(self, n=2):
        self.counts = [1.0] * n


@listed(FAULTY, "kt")
class SmallPseudocount(KT):
    def __init__(self, n=2):
        self.counts = [0.25] * n


@listed(FAULTY, "kt")
class HalvesCounts(KT):
    def update(self, symbol):
        super().update(symbol)
        if self.counts[symbol] > 4096:
            self.counts = [(count + 0.5) / 2 for count in self.counts]


@listed(FAULTY, "kt")
class TwelveBitProbabilities(KT):
    def predict(self):
        one = min(4095, max(1, round(super().predict()[1] * 4096))) / 4096
        return [1 - one, one]


@listed(FAULTY, "kt")
class CountsSaturate(KT):
    def update(self, symbol):
        self.counts[symbol] = min(self.counts[symbol] + 1, 2**15)


@listed(FAULTY, "ctw")
class ShallowCTW(CTW):
    def __init__(self, n):
        super().__init__(n, 1)


@listed(FAULTY, "ctw")
class OldestFirst(CTW):
    def update(self, symbol):
        past = self.past
        super().update(symbol)
        self.past = (*past[1:], symbol)


@listed(FAULTY, "ctw")
class ClampsOdds(CTW):
    def update(self, symbol):
        super().update(symbol)
        for node, odds in self.log_odds.items():
            self.log_odds[node] = max(-7, min(7, odds))


@listed(FAULTY, "ctw")
class StartsWithOnes(CTW):
    def __init__(self, n):
        super().__init__(n)
        self.past = (1, 1)


@listed(FAULTY, "ctw")
class UnderflowingCTW(BlockCTW):
    def predict(self):
        return [
            math.exp(self.after(bit)[()][2]) / math.exp(self.nodes.get((), (0, 0, 0))[2]) for bit in (0, 1)
        ]


@listed(FAULTY, "gradient-descent")
class Momentum(GradientDescent):
    velocity = 0

    def update(self, gradient):
        self.velocity = 0.01 * self.velocity + np.array(gradient)
        super().update(self.velocity)


@listed(FAULTY, "gradient-descent")
class WeightDecay(GradientDescent):
    def update(self, gradient):
        super().update([g + 1e-7 * x for g, x in zip(gradient, self.x, strict=True)])


@listed(FAULTY, "gradient-descent")
class ClipsNorm(GradientDescent):
    def update(self, gradient):
        super().update(np.array(gradient) / max(1, math.hypot(*gradient) / 5))


@listed(FAULTY, "gradient-descent")
class SkipsSmallGradients(GradientDescent):
    def update(self, gradient):
        super().update([g if abs(g) > 1e-3 else 0 for g in gradient])


@listed(FAULTY, "gradient-descent")
class StaysInABox(GradientDescent):
    def update(self, gradient):
        super().update(gradient)
        self.x = [max(-1000, min(1000, x)) for x in self.x]


@listed(FAULTY, "adagrad")
class RMSProp(EpsilonAdaGrad):
    def accumulate(self, g):
        self.squares = 0.999 * self.squares + g**2


@listed(FAULTY, "adagrad")
class SharedAccumulator(EpsilonAdaGrad):
    def accumulate(self, g):
        self.squares += (g**2).sum()


@listed(FAULTY, "adagrad")
class SumsMagnitudes(EpsilonAdaGrad):
    def accumulate(self, g):
        self.squares += abs(g)


@listed(FAULTY, "adagrad")
class InitialAccumulator(EpsilonAdaGrad):
    epsilon = 0.1


@listed(FAULTY, "adagrad")
class SlowAdaGrad(EpsilonAdaGrad):
    rate = 0.3


@listed(FAULTY, "adagrad")
class ClipsOnlyItsAnswer(EpsilonAdaGrad):
    def point(self):
        return self.x.clip(-1, 1)

    def update(self, gradient):
        self.accumulate(g := np.array(gradient))
        self.x = self.x - self.rate * g / np.sqrt(self.squares + self.epsilon)


@listed(FAULTY, "fixed-share")
class SharesTooLittle(FixedShare):
    def __init__(self, n):
        super().__init__(n, 0.009)


@listed(FAULTY, "fixed-share")
class SharesTooMuch(FixedShare):
    def __init__(self, n):
        super().__init__(n, 0.03)


@listed(FAULTY, "fixed-share")
class SharesBeforeTheUpdate(FixedShare):
    def update(self, advice, label):
        shared = [(1 - self.alpha) * w + self.alpha / len(advice) for w in self.weights]
        weights = [w * (p if label else 1 - p) for w, p in zip(shared, advice, strict=True)]
        self.weights = [w / sum(weights) for w in weights] if sum(weights) else shared


@listed(FAULTY, "fixed-share")
class ShareFades(FixedShare):
    def update(self, advice, label):
        self.alpha *= 0.9999
        super().update(advice, label)


@listed(FAULTY, "exp3", "exp3-pathwise")
class NoImportanceWeight(Exp3):
    def update(self, arm, reward):
        self.log_weights[arm] += self.gamma / len(self.log_weights) * reward


@listed(FAULTY, "exp3", "exp3-pathwise")
class RewardsAsLosses(Exp3):
    def update(self, arm, reward):
        super().update(arm, -reward)


@listed(FAULTY, "exp3-pathwise")
class HalfTheRate(Exp3):
    def update(self, arm, reward):
        super().update(arm, reward / 2)


@listed(FAULTY, "exp3", "exp3-pathwise")
class ExploresTooMuch(Exp3):
    def probabilities(self):
        return [0.7 * p + 0.3 / len(self.log_weights) for p in super().probabilities()]


@listed(FAULTY, "exp3", "exp3-pathwise")
class WeightsUnderflow(Exp3):
    def update(self, arm, reward):
        super().update(arm, reward)
        self.log_weights = [w if w > max(self.log_weights) - 104 else -math.inf for w in self.log_weights]


@listed(FAULTY, "exp3")
class SeededAndUnweighted(SeededExp3):
    kind = NoImportanceWeight


@listed(FAULTY, "exp3", "ucb1")
class Greedy(UCB1):
    def bonus(self, n):
        return 0

    def choose(self):
        values = [
            w / n + self.bonus(n) if n else math.inf for w, n in zip(self.wins, self.pulls, strict=True)
        ]
        return values.index(max(values))


@listed(FAULTY, "ucb1")
class BonusWithoutLogarithm(Greedy):
    def bonus(self, n):
        return math.sqrt(2 * sum(self.pulls) / n) / 8


@listed(FAULTY, "ucb1")
class FloorDivision(UCB1):
    def choose(self):
        width = 2 * math.log(1 + sum(self.pulls))
        values = [
            w // n + math.sqrt(width / n) if n else 9 for w, n in zip(self.wins, self.pulls, strict=True)
        ]
        return values.index(max(values))


@listed(FAULTY, "ucb1")
class EpsilonGreedy(Greedy):
    def choose(self):
        return random.randrange(len(self.pulls)) if random.random() < 0.1 else super().choose()


@listed(FAULTY, "ucb1")
class IgnoresTheLastArm(UCB1):
    def __init__(self, n):
        super().__init__(n - 1 if n > 4 else n)
