"""Certified C beside two plain methods, in CPU time: python tests/benchmarks/volume_certified.py [SECONDS]

No other tool certifies C. The baselines are bisection with Arb's balls, and a cube from a Lipschitz constant.
"""

import math
import sys
import time
from collections import deque

import numpy as np
from flint import arb
from regretproof.inductors.network import MLP, Box, Formula, GaussianPrior, Points, Problem, UniformPrior
from regretproof.inductors.network.certified import search
from regretproof.inductors.reference.network import _Tolerance
from threadpoolctl import threadpool_limits

EPS, WIDTH = 0.1, 8
FIVE_POINTS = Points(np.linspace(-1, 1, 5)[:, None])


def cube(inputs):
    return Box([-1] * inputs, [1] * inputs)


def formula(text, weights, inputs, prior=None):
    model = Formula(text, "abcde"[: len(weights)], "xyzu"[: inputs.n_inputs])
    return Problem(model, weights, prior or UniformPrior(WIDTH), inputs)


SMALL = {
    "a*b*x, points": formula("a*b*x", [1, 1], FIVE_POINTS),
    "a*tanh(b*x+c), points": formula("a*tanh(b*x+c)", [0.8, 1.5, -0.4], FIVE_POINTS),
    "a*tanh(b*x+c)+d, points": formula("a*tanh(b*x+c)+d", [0.8, 1.5, -0.4, 0.2], FIVE_POINTS),
    "a*tanh(b*x+c)+d, box": formula("a*tanh(b*x+c)+d", [0.8, 1.5, -0.4, 0.2], cube(1)),
    "the same, normal prior": formula("a*tanh(b*x+c)+d", [0.8, 1.5, -0.4, 0.2], cube(1), GaussianPrior(1)),
    "a*relu(b*x+c)+d, box": formula("a*relu(b*x+c)+d", [0.8, 1.5, -0.4, 0.2], cube(1)),
    "a*tanh(b*x)+c*tanh(d*x), box": formula("a*tanh(b*x)+c*tanh(d*x)", [1.2, 0.7, 0.5, 2], cube(1)),
    "logistic, D = 3, box": formula("a*x+b*y+c", [0.6, -1.4, 0.2], cube(2)),
    "logistic, D = 4, box": formula("a*x+b*y+c*z+d", [0.6, -1.4, 0.9, 0.2], cube(3)),
    "logistic, D = 5, box": formula("a*x+b*y+c*z+d*u+e", [0.6, -1.4, 0.9, -0.3, 0.2], cube(4)),
}


def certified(problem, seconds):
    """The steps of `certify`, stopped by CPU time. Also gives the time at which the width fell below 0.05."""
    start, lower, upper, reached = time.process_time(), 0, math.inf, math.inf
    for step in search._steps(problem, EPS):
        lower, upper, spent = max(lower, step.lower), min(upper, step.upper), time.process_time() - start
        reached = min(reached, spent) if upper - lower < 0.05 else reached
        if upper - lower < 1e-3 or spent > seconds:
            break
    return lower, upper, spent, reached


def bisection_width(problem, seconds):
    start, tolerance, dimension = time.process_time(), _Tolerance(problem, EPS), problem.model.n_weights
    cells, inside = deque([(np.zeros(dimension), np.full(dimension, WIDTH / 2), 1.0)]), 0.0
    while time.process_time() - start < seconds:
        centre, radii, mass = cells.popleft()
        verdict = tolerance.holds([arb(c, r) for c, r in zip(centre, radii, strict=True)])
        if verdict is None:
            step = np.eye(dimension)[radii.argmax()] * radii / 2
            cells.extend((centre + sign * step, radii - step, mass / 2) for sign in (-1, 1))
        inside += mass * (verdict is True)
    return math.log2(1 + sum(cell[2] for cell in cells) / inside) if inside else math.inf


def main(seconds):
    print("| Model | Under 0.05 bits after (s) | Final width (bits) | Time (s) | Bisection's width |")
    for name, problem in SMALL.items():
        lower, upper, spent, reached = certified(problem, seconds)
        plain = f"{bisection_width(problem, seconds):.2g}" if isinstance(problem.inputs, Points) else ""
        print(f"| {name} | {reached:.2f} | {upper - lower:.2g} | {spent:.1f} | {plain} |", flush=True)
    print("| tanh network | D | Upper bound (bits) | Time (s) | Lipschitz cube (bits) | Ratio |")
    for inputs, units, points in [
        (1, 16, 0),
        (1, 333, 0),
        (1, 3333, 0),
        (2, 12, 0),
        (4, 8, 100),
        (4, 8, 0),
        (8, 100, 0),
    ]:
        model, rng = MLP([inputs, units, 1]), np.random.default_rng(7)
        domain = Points(cube(inputs).sample(rng, points)) if points else cube(inputs)
        problem = Problem(model, rng.uniform(-1, 1, model.n_weights), UniformPrior(WIDTH), domain)
        _, upper, spent, _ = certified(problem, seconds / 2)
        # On the prior and X, the logit's gradient has at most this 1-norm.
        lipschitz = 1 + units * (1 + (inputs + 1) * WIDTH / 2)
        plain = model.n_weights * math.log2(WIDTH / 2 * lipschitz / (EPS * math.log(2)))
        name = f"{inputs}-{units}-1, " + (f"{points} points" if points else "box")
        print(
            f"| {name} | {model.n_weights} | {upper:.0f} | {spent:.1f} | {plain:.0f} | {upper / plain:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
        main(float(sys.argv[1]) if len(sys.argv) > 1 else 8)
