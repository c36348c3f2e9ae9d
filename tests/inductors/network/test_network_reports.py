import time

import numpy as np
import pytest
from regretproof.cli.reports.figures import Deadline, best_q, reconciled, too_long_for_q
from regretproof.inductors.network import MLP, Box, GaussianPrior, Problem
from regretproof.inductors.network.balls import Enclosure
from regretproof.inductors.network.sampling import Estimate


@pytest.mark.parametrize(
    ("found", "bits", "upper"),
    [
        (Estimate(15, 0.1, 16), 15, 16),
        (Estimate(20.1, 0.1, 21), 20, 20),
        (Estimate(30, 0.1, 31), None, 20),
        (Estimate(5, 0.1, 6), None, 20),
        (Estimate(upper=18), None, 18),
    ],
)
def test_an_estimate_never_contradicts_the_enclosure(found, bits, upper):
    shown = reconciled(found, Enclosure(10, 20))
    assert (shown.bits, shown.upper) == (bits, upper)


def test_a_command_is_charged_for_its_start_up():
    assert Deadline.of_command(None, 0) is None
    assert Deadline.of_command(100, time.monotonic() - 40).left < 60
    assert Deadline.of_command(1, time.monotonic() - 40).left == 0


def test_a_pac_bayes_bound_that_cannot_finish_in_time_gives_way_with_a_note():
    model, x = MLP([2, 500, 2]), np.random.default_rng(0).random((50_000, 2))
    problem = Problem(model, np.zeros(model.n_weights), GaussianPrior(1), Box([0, 0], [1, 1]))
    assert too_long_for_q(problem, x, 60) == too_long_for_q(problem, x.round(1), 0) == {}
    shown = best_q(too_long_for_q(problem, x, 1), 7.0)
    assert (shown["bound"], shown["distribution"]) == (7.0, "prior on W_eps") and "--seconds" in shown["note"]
