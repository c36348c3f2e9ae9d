"""Fuzzes published packages, none of which is given the stream that breaks it.

pip install river==0.28.0 pyaixi six mapie optax torch; python tests/benchmarks/real_packages/run.py [NAME...]
"""

import math
import os
import sys
from functools import cache
from pathlib import Path

import numpy as np
from hypothesis import strategies as st
from regretproof.fuzzing import Bound, Game, fuzz
from regretproof.fuzzing.report import describe

BOUNDS = Path(__file__).with_name("bounds.thm")
BETAS = (0, 1 / 17)


class Aixi:
    def __init__(self, n_symbols):
        from pyaixi.prediction.ctw_context_tree import CTWContextTree

        self.tree = CTWContextTree(1)
        self.tree.update_history([0])

    def predict(self):
        return [self.tree.predict([0]), self.tree.predict([1])]

    def update(self, symbol):
        self.tree.update([symbol])


class Conformal(Game):
    """The learner gives an interval for the next value."""

    answered = {"miss": 1}  # noqa: RUF012

    def moves(self, size):
        return st.floats(-8, 8)

    def ask(self, learner, row):
        return learner.interval()

    def tell(self, learner, row, label):
        learner.update(row[0])

    def plain_answer(self, stream):
        return np.zeros(2)

    def score(self, stream, answers):
        values = stream.rows[stream.index, 0]
        return {"miss": (values < answers[:, 0]) | (values > answers[:, 1])}


class Mapie:
    def __init__(self, size):
        from mapie.regression import TimeSeriesRegressor
        from sklearn.dummy import DummyRegressor

        x, y = np.zeros((101, 1)), np.linspace(-1, 1, 101)
        self.model = TimeSeriesRegressor(DummyRegressor().fit(x, y), method="aci", cv="prefit").fit(x, y)

    def interval(self):
        return self.model.predict([[0]], confidence_level=0.9, allow_infinite_bounds=True)[1][0, :, 0]

    def update(self, value):
        self.model.adapt_conformal_inference(np.zeros((1, 1)), np.array([value]), 0.05, confidence_level=0.9)


def river_adam(dim):
    from regretproof.fuzzing.river import Optimiser
    from river import optim

    return Optimiser(optim.Adam(optim.schedulers.InverseScaling(0.5, power=0.5), *BETAS), dim, limit=1)


@cache
def optax_transformation(name):
    import optax

    return getattr(optax, name)(lambda t: 0.5 / (t + 1) ** 0.5, *BETAS)


def optax_adam(dim):
    from regretproof.fuzzing.optax import Optimiser

    return Optimiser(optax_transformation("adam"), dim, limit=1)


def torch_adam(dim, amsgrad=False):
    import torch
    from regretproof.fuzzing.torch import Optimiser

    def build(parameters):
        return torch.optim.Adam(parameters, 0.5, (0.0, BETAS[1]), amsgrad=amsgrad)

    return Optimiser(build, dim, limit=1, schedule=lambda t: 1 / math.sqrt(t + 1))


SUBLINEAR = Bound(f"{BOUNDS}:sublinear", game="adagrad")
CASES = {
    "river-exp3": ("regretproof.fuzzing.river:Exp3", "exp3"),
    "river-ftrl": (
        "regretproof.fuzzing.river:FTRLProximal",
        Bound(f"{BOUNDS}:proximal_ftrl", game="gradient-descent"),
    ),
    "pyaixi": (Aixi, Bound("ctw", {"depth": 1})),
    "mapie": (Mapie, Bound(f"{BOUNDS}:coverage", game=Conformal)),
    "river-adam": (river_adam, SUBLINEAR),
    "optax-adam": (optax_adam, SUBLINEAR),
    "torch-adam": (torch_adam, SUBLINEAR),
    # No fault is known in the rest.
    "torch-amsgrad": (lambda dim: torch_adam(dim, amsgrad=True), SUBLINEAR),
    "river-ucb": ("regretproof.fuzzing.river:UCB", "ucb1"),
    **{
        f"{package}-{name.lower()}": (f"regretproof.fuzzing.{package}:{name}", bound)
        for package in ("river", "optax", "torch")
        for name, bound in (("SGD", "gradient-descent"), ("AdaGrad", "adagrad"))
    },
}

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[2]))
    from benchmarks.fuzz_faults import cpu, use_cpu_clock

    use_cpu_clock()
    for name in sys.argv[1:] or CASES:
        start = cpu()
        result = fuzz(*CASES[name], seconds=float(os.environ.get("SECONDS_EACH", 10)), seed=0, witnesses=None)
        print(
            f"{name}, {cpu() - start:.1f} s of CPU:",
            *describe(result).splitlines()[:3],
            sep="\n  ",
            flush=True,
        )
