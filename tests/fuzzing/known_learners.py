"""Correct and faulty learners for two games, and an oracle that shares no code with the fuzzer."""

import math
import struct
from collections import deque
from fractions import Fraction

INF, LN2, U = math.inf, math.log(2), 2.0**-53


def loglik(p, y):
    """ln P(y), without forming 1 - p."""
    if y:
        return math.log(p) if p > 0 else -INF
    return math.log1p(-p) if p < 1 else -INF


def f32(x):
    return struct.unpack("f", struct.pack("f", x))[0]


def mean(w, advice):
    return sum(a * b for a, b in zip(w, advice, strict=True)) / sum(w)


# Correct bayes mixtures
class Bayes:
    """Log weights, recentred on the leader each round."""

    family = "log-loss"

    def __init__(self, n_experts):
        self.n, self.t, self.lw = n_experts, 0, [0.0] * n_experts

    def predict(self, advice):
        top = max(self.lw)
        return mean([math.exp(x - top) for x in self.lw], advice)

    def step(self, advice, label):
        return [x + loglik(p, label) for x, p in zip(self.lw, advice, strict=True)]

    def update(self, advice, label):
        self.t += 1
        lw = self.step(advice, label)
        top = max(lw)
        if top > -INF:  # otherwise every expert is refuted and the bound is vacuous
            self.lw = [x - top for x in lw]


def lse(xs):
    top = max(xs)
    return top if top == -INF else top + math.log(sum(math.exp(x - top) for x in xs))


class BayesLogSumExp(Bayes):
    """Ratio of joint probabilities; never recentred, so rounding grows with the loss."""

    def predict(self, advice):
        return math.exp(lse(self.step(advice, 1)) - lse(self.lw))

    def update(self, advice, label):
        lw = self.step(advice, label)
        if max(lw) > -INF:
            self.lw = lw


class BayesFloat64(Bayes):
    """Rounded float64 products, with the exponent kept in an int so nothing underflows."""

    def __init__(self, n_experts):
        self.w = [(0.5, 0)] * n_experts

    def predict(self, advice):
        top = max(e for m, e in self.w if m)
        w = [math.ldexp(m, e - top) if m else 0.0 for m, e in self.w]
        z = sum(w)
        return sum(x / z * p for x, p in zip(w, advice, strict=True))

    def update(self, advice, label):
        new = []
        for (m, e), p in zip(self.w, advice, strict=True):
            a, b = math.frexp(p if label else 1 - p)
            c, d = math.frexp(m * a)
            new.append((c, e + b + d))
        if any(m for m, _ in new):
            self.w = new


class BayesFraction(Bayes):
    """Exact; rounds once, on output. Cost per round grows with the round number."""

    def __init__(self, n_experts):
        self.w = [Fraction(1)] * n_experts

    def predict(self, advice):
        return float(mean(self.w, map(Fraction, advice)))

    def update(self, advice, label):
        w = [x * (Fraction(p) if label else 1 - Fraction(p)) for x, p in zip(self.w, advice, strict=True)]
        if any(w):
            self.w = w


# Faulty bayes mixtures
class LabelFlipped(Bayes):
    def step(self, advice, label):
        return super().step(advice, 1 - label)


class Stale(Bayes):
    """Predicts with the weights of one round earlier."""

    pending = None

    def update(self, advice, label):
        if self.pending:
            super().update(*self.pending)
        self.pending = (list(advice), label)


class Underflow(Bayes):
    """The textbook loop: float64 weights, normalised each round. A weight of 0.0 never recovers."""

    cast = staticmethod(float)

    def __init__(self, n_experts):
        self.t, self.w = 0, [1 / n_experts] * n_experts

    def predict(self, advice):
        return self.cast(mean(self.w, advice))

    def update(self, advice, label):
        w = [self.cast(x * (p if label else 1 - p)) for x, p in zip(self.w, advice, strict=True)]
        z = sum(w)
        if z:
            self.w = [self.cast(x / z) for x in w]


class Float32(Underflow):
    cast = staticmethod(f32)


class NoMaxShift(BayesLogSumExp):
    """Log weights, exponentiated without subtracting the largest."""

    def predict(self, advice):
        return mean([math.exp(x) for x in self.lw], advice)


class Floor(Bayes):
    floor = math.log(1e-6)

    def update(self, advice, label):
        super().update(advice, label)
        self.lw = [max(x, self.floor) for x in self.lw]


class Forget(Bayes):
    def step(self, advice, label):
        return [0.999 * x + loglik(p, label) for x, p in zip(self.lw, advice, strict=True)]


class Tempered(Bayes):
    eta = 0.95

    def step(self, advice, label):
        return [x + self.eta * loglik(p, label) for x, p in zip(self.lw, advice, strict=True)]


class Clipped(Bayes):
    def predict(self, advice):
        return min(max(super().predict(advice), 1e-7), 1 - 1e-7)


class LastIgnored(Bayes):
    def __init__(self, n_experts):
        super().__init__(n_experts)
        if n_experts > 8:
            self.lw[-1] = -INF


class Window(Bayes):
    """Uses the last 512 rounds only."""

    def __init__(self, n_experts):
        super().__init__(n_experts)
        self.q, self.s, self.dead = deque(), [0.0] * n_experts, [0] * n_experts

    def add(self, row, sign):
        for i, x in enumerate(row):
            if x == -INF:
                self.dead[i] += sign
            else:
                self.s[i] += sign * x

    def step(self, advice, label):
        self.q.append([loglik(p, label) for p in advice])
        self.add(self.q[-1], 1)
        if len(self.q) > 512:
            self.add(self.q.popleft(), -1)
        return [-INF if d else x for x, d in zip(self.s, self.dead, strict=True)]


# Correct weighted majority
def vote(w, advice):
    """Heaviest symbol; a tie goes to the one named first."""
    tally = {}
    for x, a in zip(w, advice, strict=True):
        tally[a] = tally.get(a, 0) + x
    return max(tally, key=tally.get)


class WM:
    """Mistake counts; weights are taken relative to the leader."""

    family, beta = "weighted-majority", 0.5

    def __init__(self, n_experts):
        self.n, self.t, self.c = n_experts, 0, [0] * n_experts

    def weights(self):
        low = min(self.c)
        return [self.beta ** (c - low) for c in self.c]

    def predict(self, advice):
        return vote(self.weights(), advice)

    def update(self, advice, label):
        self.c = [c + (a != label) for c, a in zip(self.c, advice, strict=True)]


class WMFraction(WM):
    """Exact; doubles the right experts; a tie goes to the symbol named last."""

    def __init__(self, n_experts):
        self.w = [Fraction(1, n_experts)] * n_experts

    def predict(self, advice):
        return vote(self.w[::-1], advice[::-1])

    def update(self, advice, label):
        self.w = [w * 2 if a == label else w for w, a in zip(self.w, advice, strict=True)]


class WMLogFloat(WM):
    """Natural-log weights; rounding decides the ties."""

    def weights(self):
        top = max(self.c)
        return [math.exp(c - top) for c in self.c]

    def update(self, advice, label):
        self.c = [c + LN2 * (a == label) for c, a in zip(self.c, advice, strict=True)]


class WMConservative(WM):
    """Updates only after its own mistakes. Predicts differently, obeys the same bound."""

    def update(self, advice, label):
        if self.predict(advice) != label:
            super().update(advice, label)


# Faulty weighted majority
class WMWrongBeta(WM):
    beta = 0.9


class WMUnderflow(WM):
    cast = staticmethod(float)

    def __init__(self, n_experts):
        self.w = [1 / n_experts] * n_experts

    def weights(self):
        return self.w

    def update(self, advice, label):
        w = [x if a == label else self.cast(x / 2) for x, a in zip(self.w, advice, strict=True)]
        z = sum(w)
        self.w = [self.cast(x / z) for x in w]


class WMOverflow(WMUnderflow):
    """Doubles the right experts and never normalises: inf after about 1,024 rounds."""

    def update(self, advice, label):
        self.w = [x * 2 if a == label else x for x, a in zip(self.w, advice, strict=True)]


CORRECT = {
    "bayes_log": Bayes,
    "bayes_logsumexp": BayesLogSumExp,
    "bayes_float64": BayesFloat64,
    "bayes_fraction": BayesFraction,
    "wm_counts": WM,
    "wm_fraction": WMFraction,
    "wm_logfloat": WMLogFloat,
    "wm_conservative": WMConservative,
}
FAULTY = {
    "label_flipped": LabelFlipped,
    "stale": Stale,
    "underflow": Underflow,
    "float32": Float32,
    "no_max_shift": NoMaxShift,
    "floor_1e-6": Floor,
    "forget_0.999": Forget,
    "tempered_0.95": Tempered,
    "clipped_1e-7": Clipped,
    "last_ignored_gt8": LastIgnored,
    "window_512": Window,
    "wm_beta_0.9": WMWrongBeta,
    "wm_underflow": WMUnderflow,
    "wm_overflow": WMOverflow,
}


# Checker
def check(cls, n, stream):
    """Check every prefix. Returns (why or None, rounds played, largest excess over the bound).

    Bayes: the learner is credited with the best probability within rounding of its output, and
    the sum gets an allowance of 8u * t * (M + best loss). WM: near misses are settled in integers.
    """
    learner, cum, loss, t, worst = cls(n), [0] * n, 0, 0, -1e9
    bayes, logn, c = cls.family == "log-loss", math.log(n), math.log(4 / 3)
    best = 0
    for advice, y in stream:
        t += 1
        try:
            p = learner.predict(advice)
        except ArithmeticError as e:
            return type(e).__name__, t, INF
        if bayes:
            cum = [x - loglik(a, y) for x, a in zip(cum, advice, strict=True)]
            earlier, best = best, min(cum)
            if best == INF:
                break
            if p == 1 - y and best - earlier < 1:  # the mixture gives this label more than 1 / (e n)
                return "an avoidable infinite loss", t, INF
            rho = 8 * U * (n + best)
            if not 0 <= p <= 1 + rho:
                return "not a probability", t, INF
            q = p * (1 + rho) + 2e-323 * n if y else 1 - p + rho
            loss -= math.log(q) if q > 0 else -INF
            excess = (loss - best - logn) / LN2
            bad = excess * LN2 > t * rho
        else:
            cum = [x + (a != y) for x, a in zip(cum, advice, strict=True)]
            best, loss = min(cum), loss + (p != y)
            excess = loss - (best * LN2 + logn) / c
            bad = excess > -1e-6 and 4**loss > 3**loss * 2**best * n
        if bad:
            return "bound", t, excess
        worst = max(worst, excess)
        try:
            learner.update(advice, y)
        except ArithmeticError as e:
            return type(e).__name__, t, INF
    return None, t, worst
