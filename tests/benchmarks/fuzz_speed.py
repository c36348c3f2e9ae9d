"""Rounds a second, beside plain Hypothesis with a checker written by hand."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import hypothesis
import numpy as np
from hypothesis import strategies as st

sys.path.insert(0, str(Path(__file__).parents[1]))
from fuzzing import known_learners
from regretproof.fuzzing import Bound, Domain, Stream, fuzz, replay


class Trivial:
    """Costs next to nothing. It keeps no bound, so it is given a bit of slack in each round."""

    def __init__(self, n):
        pass

    def predict(self, advice):
        return 0.5

    def update(self, advice, label):
        pass


LOOSE = Bound("log-loss", slack=1)


def measure(title, play):
    start = sum(os.times()[:4])
    rounds = play()
    seconds = sum(os.times()[:4]) - start
    print(f"{title:58}{rounds / seconds:12,.0f} rounds a CPU second", flush=True)


def plain_hypothesis():
    played = []
    rounds = st.tuples(st.lists(st.floats(0, 1), min_size=2, max_size=2), st.integers(0, 1))

    @hypothesis.settings(max_examples=1000, database=None, deadline=None)
    @hypothesis.given(st.lists(rounds))
    def check(stream):
        played.append(known_learners.check(known_learners.Bayes, 2, stream)[1])

    check()
    return sum(played)


def searching(learner, bound, **domain):
    return lambda: (
        fuzz(learner, bound, seconds=3, seed=0, domain=Domain(**domain), witnesses=None).rounds_played
    )


def one_stream(experts):
    stream = Stream.of([(50_000, [0.5] * experts, 1), (50_000, [0.25] * experts, 0)])
    return replaying(stream)


def random_stream(rounds, rows, experts):
    rng = np.random.default_rng(0)
    advice = rng.uniform(0.3, 0.7, (rows, experts))
    return Stream(advice, np.arange(rounds) % rows, rng.integers(2, size=rounds).astype(float))


def replaying(stream, learner=Trivial, bound=LOOSE):
    return lambda: replay(learner, bound, stream).rounds_played


class Late(Trivial):
    """Follows the best expert, and breaks the bound in round 50,000."""

    t = 0

    def predict(self, advice):
        self.t += 1
        return advice[0] if self.t < 50_000 else 0.001


if __name__ == "__main__":
    measure("search, trivial learner, 2 experts", searching(Trivial, LOOSE, experts=(2, 2)))
    measure("search, trivial learner, 2 to 1,000 experts", searching(Trivial, LOOSE))
    measure("search, Bayes mixture, 2 experts", searching(known_learners.Bayes, "log-loss", experts=(2, 2)))
    measure("plain Hypothesis lists, Bayes mixture, 2 experts", plain_hypothesis)
    measure("one stream of 100,000 rounds, trivial, 2 experts", one_stream(2))
    measure("one stream of 100,000 rounds, trivial, 1,000 experts", one_stream(1000))
    measure(
        "the same, 20,000 rounds, 1,000 experts that all differ", replaying(random_stream(20_000, 64, 1000))
    )
    million = random_stream(10**6, 10**6, 4)
    measure("a million different rounds, 4 experts", replaying(million))
    with TemporaryDirectory() as folder:
        np.savetxt(
            file := Path(folder, "run.csv"), np.column_stack([million.rows, million.labels]), "%.6g", ","
        )
        measure("the same from a CSV file", replaying(file))
    witness = Stream.of([(50_000, [0.6, 0.3], 1)])
    measure("confirming a log-loss witness of 50,000 rounds", replaying(witness, Late, "log-loss"))
