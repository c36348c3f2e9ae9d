"""The certified loss of long streams, and C for many points: python tests/benchmarks/volume_streams.py"""

import time

import numpy as np
from regretproof.inductors.network import Box, Formula, Points, Problem, UniformPrior
from regretproof.inductors.network.certified import certify
from regretproof.inductors.network.posterior import RigorousInductor
from threadpoolctl import threadpool_limits

MODELS = [
    ("a*x+b", [1, -0.5], "x"),
    ("a*x+b*y+c", [1, -0.5, 0.3], "xy"),
    ("a*tanh(b*x+c)", [2, 1.5, 0.3], "x"),
]
SIZES = [1000, 10_000, 100_000]
PATIENCE, WIDTH = 120, 0.5


def measured(enclose, *arguments):
    start = time.process_time()
    lower, upper = enclose(*arguments)
    return f"{upper - lower:.2g} in {time.process_time() - start:.1f} s"


def loss(problem, x, labels):
    inductor = RigorousInductor(problem, precision=WIDTH, seconds=PATIENCE)
    inductor.update_all(x, labels)
    return inductor.loss()


def complexity(problem, x):
    return certify(problem.with_inputs(Points(x)), 0.1, PATIENCE, precision=WIDTH)


def main():
    print("| Model | Rows | Width of the loss (bits) | Width of C (bits) |")
    for text, weights, names in MODELS:
        box, rng = Box([-1] * len(names), [1] * len(names)), np.random.default_rng(0)
        problem = Problem(Formula(text, "abc"[: len(weights)], names), weights, UniformPrior(8), box)
        for size in SIZES:
            x = box.sample(rng, size)
            labels = problem.model.outputs(problem.weights[None], x)[0, :, 0] + rng.logistic(size=size) > 0
            cells = measured(loss, problem, x, labels), measured(complexity, problem, x)
            print(f"| {text} | {size:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        main()
