"""Weighted majority, over a given pool and over all K-state predictors, and Definition 7's network."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np
from hypothesis import strategies as st

from regretproof.fuzzing.drawing import between
from regretproof.fuzzing.games.inductors.base import SUREST, InductorGame, Setup
from regretproof.fuzzing.games.inductors.records import Mismatch, Record
from regretproof.fuzzing.results import Outcome, Verdict
from regretproof.fuzzing.streams import Stream
from regretproof.inductors.automata import BruteForceMajority, ClassMajority, Network, all_predictors
from regretproof.inductors.reference.majority import WeightedMajority
from regretproof.inductors.reference.voter import Voter

_REWARDS = st.sampled_from(["2", "3/2", "10", "101/100"])


class _Voting(InductorGame):
    unit: ClassVar[str] = "mistakes"

    def reveal(self, stream: Stream, t: int, prediction: int) -> int:
        alphabet = stream.setup["alphabet"]
        if prediction not in range(alphabet):
            raise Mismatch(f"the inductor gave {prediction!r}, which is not a symbol", Verdict.INVALID)
        if np.isnan(stream.labels[t]):
            stream.labels[t] = (prediction + 1) % alphabet
        return int(stream.labels[t])

    def judged(
        self,
        stream: Stream,
        advice: Sequence[Sequence[int]],
        predictions: Sequence[int],
        votes: Sequence[Any],
    ) -> Outcome:
        """Without votes, only the conclusion is checked."""
        alphabet = stream.setup["alphabet"]
        sizes = {
            "T": len(stream),
            "M": len(advice[0]),
            "A": alphabet,
            "lam": Fraction(stream.setup["reward"]),
        }
        values = {
            **sizes,
            "advice": advice,
            "label": stream.labels.astype(int).tolist(),
            "prediction": predictions,
        }
        if votes:
            record = Record(self.theorems[0], {**values, "vote": votes})
            record.require_equations("vote", [(t, a) for t in range(len(stream)) for a in range(alphabet)])
            record.require_hypotheses()
        return Record(self.theorems[0], values).conclusion(stream, "T", self.unit)


class Majority(_Voting):
    name, theorems, examples, longest = "weighted-majority", ("weighted_majority",), 80, 40
    unit = "log2 of each side"

    @staticmethod
    def _setups(experts: int, alphabet: int) -> st.SearchStrategy[Setup]:
        row = st.lists(between(0, alphabet - 1), min_size=experts, max_size=experts)
        advice = st.lists(row, min_size=2, max_size=4)
        return st.fixed_dictionaries({"alphabet": st.just(alphabet), "reward": _REWARDS, "advice": advice})

    def setups(self) -> st.SearchStrategy[Setup]:
        sizes = st.tuples(st.sampled_from([3, 2, 5, 9, 1]), between(2, 4))
        return sizes.flatmap(lambda pair: self._setups(*pair))

    def counts(self, setup: Setup) -> tuple[int, int]:
        return len(setup["advice"]), setup["alphabet"]

    def judge(self, stream: Stream) -> Outcome:
        setup, inputs = stream.setup, stream.setup["advice"]
        inductor = WeightedMajority(len(inputs[0]), Fraction(setup["reward"]), setup["alphabet"])
        advice, predictions, votes = [], [], []
        for t in range(len(stream)):
            if stream.rows[t, 0] == SUREST:
                # A voter is hurt most where the vote is closest, since the least weight is then rewarded.
                stream.rows[t, 0] = inputs.index(min(inputs, key=lambda row: max(inductor.votes(row))))
            advice.append(inputs[int(stream.rows[t, 0])])
            votes.append(inductor.votes(advice[t]))
            predictions.append(inductor.predict(advice[t]))
            inductor.update(advice[t], self.reveal(stream, t, predictions[t]))
        return self.judged(stream, advice, predictions, votes)


class BruteForce(_Voting):
    name, theorems, examples, longest = "automata-brute-force", ("macleod_4",), 24, 24
    voter: ClassVar[type[Voter]] = BruteForceMajority

    def setups(self) -> st.SearchStrategy[Setup]:
        pools = st.sampled_from([{"states": 2, "alphabet": 2}, {"states": 1, "alphabet": 3}])
        return st.builds(lambda pool, reward: {**pool, "reward": reward}, pools, _REWARDS)

    def counts(self, setup: Setup) -> tuple[int, int]:
        return 0, setup["alphabet"]

    def judge(self, stream: Stream) -> Outcome:
        states, alphabet = stream.setup["states"], stream.setup["alphabet"]
        inductor = self.voter(states, Fraction(stream.setup["reward"]), alphabet)
        pool = list(all_predictors(states, alphabet))
        advice, predictions, votes = [], [], []
        for t in range(len(stream)):
            advice.append([predictor.predict() for predictor in pool])
            votes.append(inductor.votes())
            predictions.append(inductor.predict())
            label = self.reveal(stream, t, predictions[t])
            inductor.update(None, label)
            for predictor in pool:
                predictor.update(None, label)
        return self.judged(stream, advice, predictions, votes if self.expected is Verdict.NOT_FOUND else ())


class Classes(BruteForce):
    name, voter = "automata-classes", ClassMajority


class Definition7(BruteForce):
    """Its votes are not weighted majority's, so the question is whether it keeps the mistake bound anyway."""

    name, voter, expected = "definition-7-network", Network, Verdict.VIOLATED
    examples, longest = 600, 120

    def setups(self) -> st.SearchStrategy[Setup]:
        return st.just({"states": 2, "alphabet": 2, "reward": "2"})
