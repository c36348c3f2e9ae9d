"""Rounds a CPU second in each game, beside plain Hypothesis with a checker written by hand."""

import sys
from pathlib import Path

import hypothesis
import numpy as np
from hypothesis import strategies as st

sys.path.insert(0, str(Path(__file__).parents[1]))
from benchmarks.fuzz_faults import cpu, use_cpu_clock
from fuzzing import known_learners
from regretproof.fuzzing import Bound, Domain, Stream, fuzz, replay
from regretproof.fuzzing.games import GAMES


def trivial(bound):
    """A learner that costs next to nothing. It keeps no bound, so it is given slack in each round."""

    class Trivial:
        def __init__(self, n):
            spread = bound in ("hedge", "kt", "ctw", "exp3", "exp3-pathwise", "ucb1")
            self.answer = [1 / n] * n if spread else [0.0] * n if "grad" in bound else 1
            self.answer = 0.5 if "loss" in bound or bound == "fixed-share" else self.answer

        def predict(self, advice=None):
            return self.answer

        point = probabilities = predict

        def update(self, first, second=None):
            pass

    return Trivial, Bound(bound, slack=1e6)


def measure(title, play):
    start = cpu()
    rounds = play()
    print(f"{title:58}{rounds / (cpu() - start):12,.0f} rounds a CPU second", flush=True)


def plain_hypothesis():
    played = []
    rounds = st.tuples(st.lists(st.floats(0, 1), min_size=2, max_size=2), st.integers(0, 1))

    @hypothesis.settings(max_examples=300, database=None, deadline=None)
    @hypothesis.given(st.lists(rounds))
    def check(stream):
        played.append(known_learners.check(known_learners.Bayes, 2, stream)[1])

    check()
    return sum(played)


def searching(learner, bound, size):
    domain = Domain((size, size) if size else None)
    return lambda: fuzz(learner, bound, seconds=2, seed=0, domain=domain, witnesses=None).rounds_played


def replaying(bound, rounds, rows, experts):
    rng = np.random.default_rng(0)
    advice = rng.uniform(0.3, 0.7, (rows, experts))
    advice = advice.round() if bound == "weighted-majority" else advice
    stream = Stream(advice, np.arange(rounds) % rows, rng.integers(2, size=rounds).astype(float))
    return lambda: replay(*trivial(bound), stream).rounds_played


if __name__ == "__main__":
    use_cpu_clock()
    for bound in sys.argv[1:] or GAMES:
        measure(
            f"search, trivial learner, {bound}", searching(*trivial(bound), min(2, GAMES[bound].sizes[1]))
        )
    for bound in ("log-loss", "weighted-majority", "squared-loss", "fixed-share", "hedge"):
        measure(f"1,000 experts that all differ, {bound}", replaying(bound, 20_000, 64, 1000))
    measure("a million different rounds, 4 experts", replaying("log-loss", 10**6, 10**6, 4))
    measure("search, Bayes mixture, 2 experts", searching(known_learners.Bayes, "log-loss", 2))
    measure("plain Hypothesis lists, Bayes mixture, 2 experts", plain_hypothesis)
