"""The table of docs/pac-bayes.md. It takes about four minutes."""

import math
import time
import warnings
from functools import partial

import numpy as np
from regretproof.cli.networks import network_bound
from regretproof.inductors.network import MLP, GaussianPrior, Points, Problem
from regretproof.inductors.network.certified import best_eps
from regretproof.inductors.network.pac_bayes import certify_loss, certify_regret
from sklearn.datasets import load_breast_cancer, load_digits, load_iris
from sklearn.neural_network import MLPClassifier

NETWORKS = [
    ("iris", load_iris, [6], "tanh"),
    ("breast cancer", load_breast_cancer, [16], "tanh"),
    ("digits", load_digits, [32], "tanh"),
    ("iris", load_iris, [6], "relu"),
    ("iris", load_iris, [8, 8], "tanh"),
    ("breast cancer", load_breast_cancer, [16, 8], "relu"),
]


def row(name, load, hidden, activation):
    x, labels = load(return_X_y=True)
    x = x / 16 if name == "digits" else (x - x.mean(0)) / x.std(0)
    net = MLPClassifier(hidden, activation=activation, solver="lbfgs", alpha=1, random_state=0).fit(x, labels)
    blocks = [np.vstack(pair).ravel() for pair in zip(net.coefs_, net.intercepts_, strict=True)]
    model = MLP([x.shape[1], *hidden, net.n_outputs_], activation)
    problem, rounds = Problem(model, np.concatenate(blocks), GaussianPrior(1), Points(x)), len(x)
    [choice], _ = best_eps(problem, [partial(network_bound, rounds=rounds)], 20)
    reference = -model.log_probabilities(problem.weights[None], x)[0, range(rounds), labels].sum() / math.log(
        2
    )
    started = time.process_time()
    stream, horizon = certify_loss(problem, x, labels, 600), certify_regret(problem, rounds, 600)
    figures = [
        model.n_weights,
        rounds * math.log2(model.n_labels),
        reference + choice.bound,
        stream.divergence + stream.loss,
        choice.bound,
        horizon.divergence + rounds * horizon.loss,
    ]
    cells = [
        f"{name}, {' and '.join(map(str, hidden))} {activation}",
        *(f"{math.ceil(each):,}" for each in figures),
    ]
    print(f"| {' | '.join(cells)} |  {(time.process_time() - started) / 2:.1f} s each", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for network in NETWORKS:
        row(*network)
