"""Plain Bayesian inductors on a network, written as in Bushnaq's section 2, each with its C(w*, ε, f).

Their bound on every stream is `network_mixture_bound`, in spec/mixture.thm. In expectation it is
`bushnaq_2_1`, in spec/bushnaq.thm. The proofs are in the same files of proofs/.
"""

import itertools
import math
from collections import deque
from collections.abc import Sequence
from fractions import Fraction

from flint import arb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from regretproof.errors import InputError
from regretproof.inductors.network.balls import Enclosure, Number, ball, probabilities, rational
from regretproof.inductors.network.models import run
from regretproof.inductors.network.problem import Points, Problem, UniformPrior, check_eps

MAX_GRID_POINTS = 100_000


class GridInductor:
    """Bayes' rule under the uniform prior on all weight vectors with entries in `levels`. Gives Arb balls.

    The grid takes the place of the problem's prior, in C as well.
    """

    def __init__(self, problem: Problem, levels: Sequence[Number]) -> None:
        if not 0 < len(levels) ** problem.model.n_weights <= MAX_GRID_POINTS:
            raise InputError(f"a grid must have from 1 to {MAX_GRID_POINTS:,} points")
        self.problem = problem
        self.grid = list(itertools.product(map(rational, levels), repeat=problem.model.n_weights))
        self._likelihoods = [arb(1)] * len(self.grid)
        self._advice: dict[tuple[Number, ...], list[list[arb]]] = {}

    def advice(self, x: Sequence[Number]) -> list[list[arb]]:
        """f(y | x, w) for each w of the grid and each label y."""
        if tuple(x) not in self._advice:
            self._advice[tuple(x)] = [probabilities(self.problem.model, [*map(arb, w)], x) for w in self.grid]
        return self._advice[tuple(x)]

    def predict(self, x: Sequence[Number]) -> list[arb]:
        evidence = sum(self._likelihoods)
        return [sum(self._after(x, label)) / evidence for label in range(self.problem.model.n_labels)]

    def update(self, x: Sequence[Number], label: int) -> None:
        likelihoods = self._after(x, label)
        # Bayes' rule says nothing after a label that every w ruled out; the posterior stays.
        if not all(likelihood.is_zero() for likelihood in likelihoods):
            self._likelihoods = likelihoods

    def complexity(self, eps: Number) -> Enclosure:
        tolerance = _Tolerance(self.problem, eps)
        reference = tuple(map(rational, self.problem.weights))
        verdicts = [w == reference or tolerance.holds([*map(arb, w)]) for w in self.grid]
        surely, perhaps = verdicts.count(True), len(verdicts) - verdicts.count(False)
        return Enclosure.of_mass(arb(surely) / len(verdicts), arb(perhaps) / len(verdicts))

    def _after(self, x: Sequence[Number], label: int) -> list[arb]:
        return [old * f[label] for old, f in zip(self._likelihoods, self.advice(x), strict=True)]


class PolynomialInductor:
    """Bayes' rule under a continuous uniform prior, in exact fractions, for a probability polynomial in w."""

    def __init__(self, problem: Problem) -> None:
        if not problem.model.gives_probability or not isinstance(problem.prior, UniformPrior):
            raise InputError("exact integration needs a probability formula and a uniform prior")
        self.problem = problem
        self._half_width = rational(problem.prior.width) / 2
        self._ring = fmpq_mpoly_ctx.get(("w", problem.model.n_weights))
        self._likelihood = self._ring.constant(1)

    def predict(self, x: Sequence[Number]) -> list[Fraction]:
        one = self._mean(self._likelihood * self._probability(x, 1)) / self._mean(self._likelihood)
        return [1 - one, one]

    def update(self, x: Sequence[Number], label: int) -> None:
        if not (probability := self._probability(x, label)).is_zero():
            self._likelihood *= probability

    def reference(self, x: Sequence[Number]) -> list[Fraction]:
        """f(y | x, w*) for each label y."""
        one = _fraction(self._probability(x, 1)(*map(rational, self.problem.weights)))
        return [1 - one, one]

    def complexity(self, eps: Number, boxes: int = 400) -> Enclosure:
        """Bisects W, largest box first. Tight for one weight; `certify` is the fast engine for more."""
        tolerance = _Tolerance(self.problem, eps)
        inside = fmpq(0)
        undecided = deque(
            [([fmpq(0)] * self._ring.nvars(), [self._half_width] * self._ring.nvars(), fmpq(1))]
        )
        for _ in range(boxes):
            if not undecided:
                break
            centre, radii, mass = undecided.popleft()
            verdict = tolerance.holds([arb(c) + arb(0, r) for c, r in zip(centre, radii, strict=True)])
            if verdict is None:
                axis = radii.index(max(radii))
                halved = [r / 2 if i == axis else r for i, r in enumerate(radii)]
                for shift in (-halved[axis], halved[axis]):
                    moved = [c + shift if i == axis else c for i, c in enumerate(centre)]
                    undecided.append((moved, halved, mass / 2))
            elif verdict:
                inside += mass
        return Enclosure.of_mass(arb(inside), arb(inside + sum(mass for _, _, mass in undecided)))

    def _probability(self, x: Sequence[Number], label: int) -> fmpq_mpoly:
        def constant(number: Number) -> fmpq_mpoly:
            return self._ring.constant(rational(number))

        program = self.problem.model.program
        one = run(program, [*self._ring.gens(), *map(constant, x)], constant, _apply)[program.results[0]]
        return one if label else 1 - one

    def _mean(self, polynomial: fmpq_mpoly) -> Fraction:
        """The integral against the prior. Odd powers cancel."""
        total = fmpq(0)
        for powers, coefficient in polynomial.terms():
            if all(k % 2 == 0 for k in powers):
                total += coefficient * math.prod(self._half_width ** int(k) / (k + 1) for k in powers)
        return _fraction(total)


class _Tolerance:
    """Membership of W_ε, as f*/r <= f <= r f* with r = 2**ε, which also makes sense where f* is 0."""

    def __init__(self, problem: Problem, eps: Number) -> None:
        check_eps(eps)
        if not isinstance(problem.inputs, Points):
            raise InputError("a reference inductor needs X as points; use certify for a box")
        self.model, self.ratio = problem.model, 2 ** ball(eps)
        reference = [*map(ball, problem.weights)]
        self.targets = [(x, probabilities(self.model, reference, x)) for x in problem.inputs.values]

    def holds(self, w: Sequence[arb]) -> bool | None:
        """True for all of w, False for all of w, or None where the balls do not tell."""
        verdict: bool | None = True
        for x, targets in self.targets:
            for f, target in zip(probabilities(self.model, w, x), targets, strict=True):
                if f < target / self.ratio or f > target * self.ratio:
                    return False
                if not target / self.ratio <= f <= target * self.ratio:
                    verdict = None
        return verdict


def _apply(function: str, t: fmpq_mpoly) -> fmpq_mpoly:
    if function in ("negative", "square"):
        return -t if function == "negative" else t * t
    if not t.is_constant() or function not in ("abs", "relu", "reciprocal"):
        raise InputError(
            f"exact integration needs a rational polynomial in the weights, but found {function}"
        )
    value = t.leading_coefficient()
    if function != "reciprocal":
        return t if value >= 0 else -t if function == "abs" else 0 * t
    if value == 0:
        raise InputError("the formula divides by zero")
    return t.context().constant(1 / value)


def _fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))
