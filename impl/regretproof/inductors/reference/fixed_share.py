"""The fixed-share mixture in floats, for the fuzzer's game `fixed-share`.

Its bound is `fixed_share`, stated in spec/games.thm and proved in proofs/games.thm.
"""

from collections.abc import Sequence


class FixedShare:
    """`advice[i]` is the probability that expert i gives label 1."""

    def __init__(self, n_experts: int, alpha: float = 0.01) -> None:
        self.weights, self.alpha = [1 / n_experts] * n_experts, alpha

    def predict(self, advice: Sequence[float]) -> float:
        return sum(w * p for w, p in zip(self.weights, advice, strict=True))

    def update(self, advice: Sequence[float], label: int) -> None:
        likelihoods = [p if label else 1 - p for p in advice]
        # Scaled by the largest, so that no product underflows.
        if largest := max(likelihoods):
            posterior = [w * (q / largest) for w, q in zip(self.weights, likelihoods, strict=True)]
            kept, shared = (1 - self.alpha) / sum(posterior), self.alpha / len(posterior)
            self.weights = [kept * w + shared for w in posterior]
