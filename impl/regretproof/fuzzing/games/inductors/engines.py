"""The fast engines behind `regretproof run`, on pools too large to list and on long streams.

No table of such a pool fits in memory. So the engine names the best member, the reference machine replays
that member, and the theorem's conclusion is checked on the two totals after every round.
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from regretproof import stated
from regretproof.evaluation.prefixes import Sides
from regretproof.fuzzing.games.inductors.base import InductorGame, Setup, play_bayesian
from regretproof.fuzzing.games.inductors.records import Mismatch, Record
from regretproof.fuzzing.results import Crossing, Curve, Outcome, Verdict
from regretproof.fuzzing.streams import Stream
from regretproof.inductors.automata import OnlineMajority, pool_size, vote
from regretproof.inductors.programs import Census, TapeMachine, induce
from regretproof.inductors.programs.machine import probability
from regretproof.language.text import show

# The program engine mixes in floating point, and its predictions and losses may be off by this much.
_ROUNDING = 1e-9


def _conclusion(record: Record, totals: Mapping[str, np.ndarray], stream: Stream, unit: str) -> Outcome:
    """`totals` are the learner's and then the comparator's, in which the bound must be affine.

    Floats find the tightest round, and the statement decides it.
    """
    (learner, left), (comparator, own) = totals.items()
    start, next_ = (stated.bound(record.theorem, **record.values, **{comparator: n}) for n in (0, 1))
    right = start + (next_ - start) * own
    place = int((right - left).argmin())
    at: dict[str, Any] = {learner: left[place].item(), comparator: own[place].item()}
    claim = stated.theorem(record.theorem).statement.conclusion.term
    truth = record.evaluator(**{name: Fraction(total) for name, total in at.items()}).truth(claim)
    rounds = np.arange(1, len(left) + 1)
    sides = Sides(rounds, left, right, right - left, np.zeros_like(rounds), np.zeros(len(left), bool), {})
    slack = float(right[place] - left[place])
    if truth is not False:
        curve = partial(Curve.of, sides, len(stream), unit)
        return Outcome(stream, len(stream), max(slack, 0.0), curve=curve, undecided=truth is None)
    crossing = Crossing(place + 1, show(claim), at[learner], float(right[place]), 0, unit, at)
    curve = partial(Curve.of, sides, place + 1, unit)
    return Outcome(stream[: place + 1], len(stream), slack, Verdict.VIOLATED, curve=curve, crossing=crossing)


class _Engine(InductorGame):
    examples, longest, shrinking_effort = 12, 1000, 6_000

    def outcome(self, stream: Stream) -> Outcome:
        """Shrinking finds the first bad round of a long stream much sooner than trying each prefix does."""
        return self._outcome(stream)


class AutomataEngine(_Engine):
    """`OnlineMajority` meets the labels that react to it, and `vote` must then predict just as it did."""

    name, theorems = "automata-engine", ("macleod_4",)

    def setups(self) -> st.SearchStrategy[Setup]:
        pools = [{"states": k, "alphabet": a} for k, a in ((3, 2), (4, 2), (2, 3), (2, 4))]
        rewards = st.sampled_from(["2", "3/2", "10"])
        return st.builds(lambda pool, reward: {**pool, "reward": reward}, st.sampled_from(pools), rewards)

    def counts(self, setup: Setup) -> tuple[int, int]:
        return 0, setup["alphabet"]

    def judge(self, stream: Stream) -> Outcome:
        states, alphabet, reward = (stream.setup[name] for name in ("states", "alphabet", "reward"))
        online, predictions = OnlineMajority(states, Fraction(reward), alphabet), []
        for t in range(len(stream)):
            predictions.append(online.predict())
            if np.isnan(stream.labels[t]):
                stream.labels[t] = (predictions[t] + 1) % alphabet
            online.update(None, int(stream.labels[t]))
        labels = stream.labels.astype(int).tolist()
        result = vote(labels, states, Fraction(reward), alphabet)
        totals = {
            "mistakes": np.cumsum(result.predictions != labels),
            "expert_mistakes": np.cumsum(result.best.errors(labels)),
        }
        if result.predictions.tolist() != predictions:
            raise Mismatch("the vote on the whole sequence differs from the vote a symbol at a time")
        if [total[-1] for total in totals.values()] != [result.mistakes, result.best_mistakes]:
            raise Mismatch("the engine reports other numbers of mistakes than its predictions make")
        record = Record(self.theorems[0], {"lam": Fraction(reward), "M": pool_size(states, alphabet)})
        return _conclusion(record, totals, stream, "mistakes")


class _CountedMixture:
    """Bayes' rule on a census, a round at a time, for the inputs and labels that react to the learner."""

    def __init__(self, census: Census) -> None:
        ones = np.array([float(probability(output)) for output in census.outputs])
        self.ones = {x: ones[census.column(x)] for x in census.inputs}
        self.log_weights = np.log(census.counts.astype(float))

    def predict(self, x: str) -> list[Fraction]:
        weights = np.exp(self.log_weights - self.log_weights.max())
        one = Fraction(min(weights @ self.ones[x] / weights.sum(), 1.0))
        return [1 - one, one]

    def update(self, x: str, label: int) -> None:
        with np.errstate(divide="ignore"):
            self.log_weights += np.log(self.ones[x] if label else 1 - self.ones[x])


class ProgramEngine(_Engine):
    name, theorems = "programs-engine", ("program_mixture_bound",)

    def setups(self) -> st.SearchStrategy[Setup]:
        words = st.sampled_from(["", "0", "1", "01", "10", "11", "0110"])
        inputs = st.lists(words, min_size=2, max_size=4, unique=True)
        return st.fixed_dictionaries({"bits": st.sampled_from([18, 15, 21]), "inputs": inputs})

    def counts(self, setup: Setup) -> tuple[int, int]:
        return len(setup["inputs"]), 2

    def judge(self, stream: Stream) -> Outcome:
        inputs, bits, machine = stream.setup["inputs"], stream.setup["bits"], TapeMachine()
        rounds = play_bayesian(_CountedMixture(Census(inputs, bits, machine, threads=1)), inputs, stream)
        result = induce([(x, label) for x, label, _ in rounds], bits, machine, threads=1)
        given = np.array([float(chance) for _, _, chance in rounds])
        predicted = np.where(stream.labels, result.predictions, 1 - np.array(result.predictions))
        charged = np.exp2(-np.diff(result.losses, prepend=0))
        if not np.allclose([predicted, charged], given, rtol=0, atol=_ROUNDING):
            raise Mismatch("the engine's predictions or losses are not those of Bayes' rule")

        assert result.comparator is not None, "the program that halts at once reads no further"
        program = result.comparator.behaviour.program
        runs = {x: machine.run(program, x) for x, _, _ in rounds}
        star = [runs[x].probability if label else 1 - runs[x].probability for x, label, _ in rounds]
        if not all(star) or not all(run.reads_no_further for run in runs.values()):
            raise Mismatch(f"the engine's best program, {program}, rules out a label or reads further")
        totals = {
            "loss": np.array(result.losses) * (1 - _ROUNDING),
            "comparator_loss": np.cumsum([-math.log2(chance) for chance in star]),
        }
        return _conclusion(Record(self.theorems[0], {"C": len(program)}), totals, stream, "bits")
