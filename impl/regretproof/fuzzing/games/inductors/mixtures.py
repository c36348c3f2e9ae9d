"""The Bayes mixture over a pool, and bounded Solomonoff induction."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st

from regretproof import stated
from regretproof.fuzzing.drawing import between
from regretproof.fuzzing.games.inductors.base import InductorGame, Setup, play_bayesian, weights
from regretproof.fuzzing.games.inductors.expectations import in_expectation, normalised
from regretproof.fuzzing.games.inductors.records import Record
from regretproof.fuzzing.results import Outcome
from regretproof.fuzzing.streams import Stream
from regretproof.inductors.programs import BoundedSolomonoff, TapeMachine
from regretproof.inductors.reference.mixture import BayesMixture


class Mixture(InductorGame):
    name, theorems, examples, longest = "bayes-mixture", ("mixture_bound", "predictions_telescope"), 80, 24

    @staticmethod
    def _setups(members: int, labels: int) -> st.SearchStrategy[Setup]:
        advice = st.lists(weights(labels), min_size=members, max_size=members)
        return st.fixed_dictionaries(
            {"prior": weights(members), "advice": st.lists(advice, min_size=1, max_size=3)}
        )

    def setups(self) -> st.SearchStrategy[Setup]:
        sizes = st.tuples(st.sampled_from([2, 3, 5, 1]), between(2, 3))
        return sizes.flatmap(lambda pair: self._setups(*pair))

    def counts(self, setup: Setup) -> tuple[int, int]:
        return len(setup["advice"]), len(setup["advice"][0][0])

    def judge(self, stream: Stream) -> Outcome:
        prior = normalised(stream.setup["prior"])
        inputs = [[*map(normalised, advice)] for advice in stream.setup["advice"]]
        rounds = play_bayesian(BayesMixture(list(prior)), inputs, stream)
        values = {
            "N": len(rounds),
            "M": len(prior),
            "prior": prior,
            "f": [[member[label] for member in advice] for advice, label, _ in rounds],
            "P": [given for _, _, given in rounds],
        }
        bound, telescope = (Record(theorem, values) for theorem in self.theorems)
        bound.require_hypotheses()
        bound.require_equations("P", [(n,) for n in range(len(rounds))])
        telescope.require([stated.theorem(telescope.theorem).statement.conclusion.term])
        return bound.conclusion(stream, "N", "bits")


class _Programs(InductorGame):
    def __init__(self) -> None:
        super().__init__()
        self.machine = TapeMachine(steps=64, cells=16)

    def _setups(self, bits: Sequence[int], **more: st.SearchStrategy[Any]) -> st.SearchStrategy[Setup]:
        words = st.lists(
            st.sampled_from(["", "0", "1", "01", "10", "11", "0110"]), min_size=2, max_size=3, unique=True
        )
        return st.fixed_dictionaries({"bits": st.sampled_from(bits), "inputs": words, **more})

    def counts(self, setup: Setup) -> tuple[int, int]:
        return len(setup["inputs"]), 2

    def comparators(self, setup: Setup) -> list[tuple[dict[str, int], dict[str, list[Fraction]]]]:
        """Each shortest program that reads no further: its length and code, and its predictions."""
        found, programs = [], [""]
        for program in programs:
            runs = {x: self.machine.run(program, x) for x in setup["inputs"]}
            if all(run.reads_no_further for run in runs.values()):
                sizes = {"T": setup["bits"], "C": len(program), "code": int(program or "0", 2)}
                found.append((sizes, {x: [1 - run.probability, run.probability] for x, run in runs.items()}))
            elif len(program) < setup["bits"]:
                programs += [program + "0", program + "1"]
        return found


class Solomonoff(_Programs):
    name, theorems, examples, longest = "bounded-solomonoff", ("program_mixture_bound",), 12, 10

    def setups(self) -> st.SearchStrategy[Setup]:
        return self._setups([6, 7, 6, 7, 6, 9])

    def judge(self, stream: Stream) -> Outcome:
        inductor = BoundedSolomonoff(self.machine, stream.setup["bits"])
        rounds = play_bayesian(inductor, stream.setup["inputs"], stream)
        sizes, star = max(
            (
                (sizes, [given[x][label] for x, label, _ in rounds])
                for sizes, given in self.comparators(stream.setup)
            ),
            key=lambda pair: math.prod(pair[1]) / 2 ** pair[0]["C"],
        )
        f = [[member[label] for member in inductor.advice(x)] for x, label, _ in rounds]
        values = {**sizes, "N": len(rounds), "star": star, "f": f, "P": [given for _, _, given in rounds]}
        record = Record(self.theorems[0], values)
        record.require_hypotheses()
        record.require_equations("P", [(n,) for n in range(len(rounds))])
        return record.conclusion(stream, "N", "bits")


class SolomonoffInExpectation(_Programs):
    """The source is any distribution, and the comparator any program whose loss on it is finite."""

    name, examples, longest = "bounded-solomonoff-misspecified", 10, 3
    theorems = ("bushnaq_1_2",)

    def setups(self) -> st.SearchStrategy[Setup]:
        return self._setups(
            [6, 7], source=st.lists(weights(2), min_size=3, max_size=3), comparator=between(0, 7)
        )

    def roles(self, setup: Setup) -> dict[str, Any]:
        mu = [*map(normalised, setup["source"][: len(setup["inputs"])])]
        finite = [
            {**sizes, "mu": mu, "star": [*given.values()]}
            for sizes, given in self.comparators(setup)
            if all(
                q or not p
                for pair in zip(mu, given.values(), strict=True)
                for p, q in zip(*pair, strict=True)
            )
        ]
        return finite[int(setup["comparator"]) % len(finite)]

    def judge(self, stream: Stream) -> Outcome:
        inputs, bits = stream.setup["inputs"], stream.setup["bits"]
        advice = [*map(BoundedSolomonoff(self.machine, bits).advice, inputs)]
        out = [[list(table[p]) for table in advice] for p in range(2**bits)]
        record = Record(self.theorems[0], {**self.roles(stream.setup), "A": 2, "out": out})
        return in_expectation(record, lambda: BoundedSolomonoff(self.machine, bits), inputs, stream)


class SolomonoffOnAProgram(SolomonoffInExpectation):
    """The source is one of the programs."""

    name, theorems = "bounded-solomonoff-realisable", ("bushnaq_1_1",)

    def setups(self) -> st.SearchStrategy[Setup]:
        return self._setups([6, 7], comparator=between(0, 15))

    def roles(self, setup: Setup) -> dict[str, Any]:
        comparators = self.comparators(setup)
        sizes, given = comparators[-setup["comparator"] % len(comparators)]
        return {**sizes, "mu": [*given.values()]}
