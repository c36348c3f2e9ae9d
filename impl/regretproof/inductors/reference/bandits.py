"""Two bandit algorithms in floats, for the fuzzer's games `exp3`, `exp3-pathwise` and `ucb1`.

Their bounds are `exp3`, `exp3_pathwise` and `ucb1`, stated in spec/games.thm and proved in proofs/games.thm.
"""

import math


class Exp3:
    def __init__(self, n_arms: int, gamma: float = 0.1) -> None:
        self.log_weights, self.gamma = [0.0] * n_arms, gamma

    def probabilities(self) -> list[float]:
        largest = max(self.log_weights)
        weights = [math.exp(log_weight - largest) for log_weight in self.log_weights]
        kept, explored = (1 - self.gamma) / sum(weights), self.gamma / len(weights)
        return [kept * weight + explored for weight in weights]

    def update(self, arm: int, reward: float) -> None:
        self.log_weights[arm] += self.gamma / len(self.log_weights) * reward / self.probabilities()[arm]


class UCB1:
    def __init__(self, n_arms: int) -> None:
        self.pulls, self.wins = [0] * n_arms, [0.0] * n_arms

    def choose(self) -> int:
        if 0 in self.pulls:
            return self.pulls.index(0)
        width = 2 * math.log(sum(self.pulls))
        indices = [wins / n + math.sqrt(width / n) for wins, n in zip(self.wins, self.pulls, strict=True)]
        return indices.index(max(indices))

    def update(self, arm: int, reward: float) -> None:
        self.pulls[arm] += 1
        self.wins[arm] += reward
