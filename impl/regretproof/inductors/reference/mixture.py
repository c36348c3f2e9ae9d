"""The Bayes mixture over a finite pool, in exact arithmetic.

Its bound is `mixture_bound`, stated in spec/mixture.thm and proved in proofs/mixture.thm.
"""

from collections.abc import Sequence
from fractions import Fraction

from regretproof.errors import InputError

Distribution = Sequence[Fraction]


class BayesMixture:
    """The input is the pool's advice: `advice[i][y]` is the probability that member i gives label y."""

    def __init__(self, prior: Sequence[Fraction]) -> None:
        if any(weight < 0 for weight in prior) or sum(prior) != 1:
            raise InputError("a prior must have non-negative weights that sum to 1")
        self.posterior = list(prior)

    def predict(self, advice: Sequence[Distribution]) -> list[Fraction]:
        return [self._probability(advice, label) for label in range(len(advice[0]))]

    def update(self, advice: Sequence[Distribution], label: int) -> None:
        evidence = self._probability(advice, label)
        # Bayes' rule says nothing after a label that the whole pool ruled out; the posterior stays.
        if evidence > 0:
            self.posterior = [w * f[label] / evidence for w, f in zip(self.posterior, advice, strict=True)]

    def _probability(self, advice: Sequence[Distribution], label: int) -> Fraction:
        return sum((w * f[label] for w, f in zip(self.posterior, advice, strict=True)), Fraction(0))
