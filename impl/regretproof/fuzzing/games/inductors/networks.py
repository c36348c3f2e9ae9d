"""Bayesian learning on a network: under a grid prior, and under a continuous one."""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import arb, ctx
from hypothesis import strategies as st

from regretproof.fuzzing.games.inductors.base import InductorGame, Setup, play_bayesian, play_round, weights
from regretproof.fuzzing.games.inductors.expectations import in_expectation, normalised
from regretproof.fuzzing.games.inductors.records import Mismatch, Record
from regretproof.fuzzing.results import Outcome
from regretproof.fuzzing.streams import Stream
from regretproof.inductors.network import MLP, Formula, Points, Problem, UniformPrior
from regretproof.inductors.network.balls import Enclosure, ball, probabilities
from regretproof.inductors.network.posterior import RigorousInductor
from regretproof.inductors.reference.network import GridInductor, PolynomialInductor

_INPUTS = ((-1.0,), (0.5,), (1.0,), (0.0,))
_LEVELS = (-2, 0, 1)
# The probability of label 1, its weights, and the degree of the formula in each if it is a polynomial.
_FORMULAS = {
    "line": ("0.5 + a * x / 2", ("a",), 1),
    "square": ("0.1 + 0.8 * (a * x)**2", ("a",), 2),
    "product": ("0.5 + a * b * x / 2", ("a", "b"), 1),
    "sigmoid": ("sigmoid(4 * a * x)", ("a",), None),
    "neuron": ("sigmoid(3 * a * tanh(2 * b * x))", ("a", "b"), None),
}
_ROUNDS_INTEGRATED = 6
_BITS = 128


def _as_ball(enclosure: Enclosure) -> arb:
    return (
        arb(enclosure.lower).union(arb(enclosure.upper)) if enclosure.upper < math.inf else arb(0, math.inf)
    )


class Grid(InductorGame):
    """The grid's points are the statement's W."""

    name, theorems, examples, longest = "network-grid", ("network_mixture_bound",), 50, 16

    def _fields(self) -> dict[str, st.SearchStrategy[Any]]:
        best = st.lists(st.sampled_from(_LEVELS), min_size=2, max_size=2)
        return {
            "activation": st.sampled_from(["tanh", "relu"]),
            "best": best,
            "eps": st.sampled_from(["1/100", "1/10", "1/2"]),
        }

    def setups(self) -> st.SearchStrategy[Setup]:
        return st.fixed_dictionaries(self._fields())

    def counts(self, setup: Setup) -> tuple[int, int]:
        return len(_INPUTS), 2

    def problem(self, setup: Setup) -> Problem:
        model = MLP([1, 1, 1], setup["activation"], biases=False)
        return Problem(model, setup["best"], UniformPrior(6), Points(_INPUTS))

    def recorded_grid(self, inductor: GridInductor, setup: Setup, **values: Any) -> Record:
        eps, points = Fraction(setup["eps"]), range(len(inductor.grid))
        best, ratio = inductor.grid.index(tuple(setup["best"])), 2 ** ball(eps)
        columns = [column for x in _INPUTS for column in zip(*inductor.advice(x), strict=True)]
        close = [all(self.is_close(f[w], f[best], ratio) for f in columns) for w in points]
        given = {"eps": eps, "best": best, "close": close, **self.reported(inductor, eps)}
        record = Record(self.theorems[0], {**given, **values}, [Fraction(1, len(points)) for _ in points])
        record.require_equations("complexity", [()])
        return record

    def is_close(self, probability: arb, reference: arb, ratio: arb) -> bool:
        return bool(reference / ratio <= probability <= reference * ratio)

    def reported(self, inductor: GridInductor, eps: Fraction) -> dict[str, arb]:
        """The statement's definitions that the inductor computes before any round."""
        return {"complexity": _as_ball(inductor.complexity(eps))}

    @ctx.workprec(_BITS)  # type: ignore[untyped-decorator]
    def judge(self, stream: Stream) -> Outcome:
        inductor = GridInductor(self.problem(stream.setup), _LEVELS)
        rounds = play_bayesian(inductor, _INPUTS, stream)
        f = [[member[label] for member in inductor.advice(x)] for x, label, _ in rounds]
        record = self.recorded_grid(
            inductor, stream.setup, N=len(rounds), f=f, P=[given for _, _, given in rounds]
        )
        record.require_hypotheses()
        record.require_equations("P", [(n,) for n in range(len(rounds))])
        return record.conclusion(stream, "N", "bits")


class GridInExpectation(Grid):
    name, theorems, examples, longest = "network-grid-in-expectation", ("bushnaq_2_1",), 30, 4

    def _fields(self) -> dict[str, st.SearchStrategy[Any]]:
        return {
            **super()._fields(),
            "source": st.lists(weights(2), min_size=len(_INPUTS), max_size=len(_INPUTS)),
        }

    @ctx.workprec(_BITS)  # type: ignore[untyped-decorator]
    def judge(self, stream: Stream) -> Outcome:
        problem = self.problem(stream.setup)
        inductor = GridInductor(problem, _LEVELS)
        f = [[list(column) for column in zip(*inductor.advice(x), strict=True)] for x in _INPUTS]
        record = self.recorded_grid(inductor, stream.setup, A=2, f=f, mu=self.truth(inductor, stream.setup))
        return in_expectation(record, lambda: GridInductor(problem, _LEVELS), _INPUTS, stream)

    def truth(self, inductor: GridInductor, setup: Setup) -> list[Sequence[Any]]:
        """The true probability of each label at each input."""
        return [*map(normalised, setup["source"])]


class GridOneSided(GridInExpectation):
    name, theorems = "network-grid-one-sided", ("one_sided_2_1",)

    def is_close(self, probability: arb, reference: arb, ratio: arb) -> bool:
        return bool(reference / ratio <= probability)

    def reported(self, inductor: GridInductor, eps: Fraction) -> dict[str, arb]:
        """The inductor's complexity is that of the two-sided set."""
        return {}


class GridRealisable(GridInExpectation):
    name, theorems = "network-grid-realisable", ("realisable_2_1",)

    def _fields(self) -> dict[str, st.SearchStrategy[Any]]:
        return Grid._fields(self)

    def truth(self, inductor: GridInductor, setup: Setup) -> list[Sequence[Any]]:
        best = inductor.grid.index(tuple(setup["best"]))
        return [inductor.advice(x)[best] for x in _INPUTS]


class Polynomial(InductorGame):
    """W is a continuum, so the conclusion is evaluated on enclosures of the loss and of the complexity."""

    name, theorems, examples, longest = "network-polynomial", ("network_mixture_bound",), 25, 40
    formulas: Sequence[str] = ("line", "square", "product")

    def __init__(self) -> None:
        super().__init__()
        self._complexities: dict[tuple[object, ...], arb] = {}

    def setups(self) -> st.SearchStrategy[Setup]:
        fields = {"formula": self.formulas, "best": (0.0, 0.5, -0.75), "eps": ("1/8", "1/2")}
        return st.fixed_dictionaries({name: st.sampled_from(choices) for name, choices in fields.items()})

    def counts(self, setup: Setup) -> tuple[int, int]:
        return len(_INPUTS), 2

    def play(self, problem: Problem, stream: Stream) -> list[tuple[Any, int, Any]]:
        return play_bayesian(PolynomialInductor(problem), _INPUTS, stream)

    def judge(self, stream: Stream) -> Outcome:
        setup, eps = stream.setup, Fraction(stream.setup["eps"])
        text, names, degree = _FORMULAS[setup["formula"]]
        model = Formula(text, names, ("x",), probability=True)
        problem = Problem(model, [setup["best"]] * len(names), UniformPrior(2), Points(_INPUTS))
        rounds = self.play(problem, stream)
        given = [probability for _, _, probability in rounds]

        def likelihoods(points: Sequence[Sequence[arb]], count: int) -> list[list[arb]]:
            tables = {x: [probabilities(model, w, x) for w in points] for x in _INPUTS}
            return [[member[label] for member in tables[x]] for x, label, _ in rounds[:count]]

        if degree:
            count = min(len(rounds), _ROUNDS_INTEGRATED)
            points, prior = _quadrature(len(names), degree * count)
            first = Record(self.theorems[0], {"f": likelihoods(points, count), "P": given}, prior)
            first.require_equations("P", [(n,) for n in range(count)])
        key = (setup["formula"], setup["best"], eps)
        if key not in self._complexities:
            self._complexities[key] = _as_ball(PolynomialInductor(problem).complexity(eps, boxes=300))
        f = likelihoods([[*map(ball, problem.weights)]], len(rounds))
        values = {
            "N": len(rounds),
            "eps": eps,
            "best": 0,
            "f": f,
            "P": given,
            "complexity": self._complexities[key],
        }
        # With P and the complexity given, the conclusion reads only one point of W.
        return Record(self.theorems[0], values, [1]).conclusion(stream, "N", "bits")


class Rigorous(Polynomial):
    name, examples, longest = "network-continuous", 12, 24
    formulas = ("sigmoid", "line", "neuron", "product", "square")

    def play(self, problem: Problem, stream: Stream) -> list[tuple[Any, int, Any]]:
        """The inductor refines its cells for the loss, which so gives a tighter ball than `predict`."""
        inductor, rounds, before = RigorousInductor(problem, precision=0.01), [], arb(0)
        for t in range(len(stream)):
            x, label, predicted = play_round(inductor, _INPUTS, stream, t)
            loss = _as_ball(inductor.loss())
            charged = 2 ** (before - loss)
            if not charged.overlaps(predicted):
                raise Mismatch("the inductor's loss is not the loss of its prediction")
            rounds.append((x, label, charged.intersection(predicted)))
            before = loss
        return rounds


def _quadrature(weights: int, degree: int) -> tuple[list[tuple[arb, ...]], list[arb]]:
    """A finite W with the means of the uniform prior on (-1, 1), for polynomials up to the degree."""
    count = degree // 2 + 1
    rule = [arb.legendre_p_root(count, k, weight=True) for k in range(count)]
    nodes = list(itertools.product(rule, repeat=weights))
    return [tuple(x for x, _ in node) for node in nodes], [
        math.prod(mass / 2 for _, mass in node) for node in nodes
    ]
