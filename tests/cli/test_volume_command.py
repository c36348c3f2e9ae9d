import json
import math

import pytest
from regretproof.cli.display import interval
from regretproof.cli.networks import network_bound

MODEL = 'logit = "a * tanh(b * x)"\nprior_width = 8\n[weights]\na = 0\nb = 0\n[box]\nx = [-1, 1]\n'
BITS = 3.9530989278701898


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model.toml").write_text(MODEL)
    return "model.toml"


def test_json(cli, model):
    result = json.loads(cli("volume", model, "--eps", 0.1, "--seconds", 500, "--json").stdout)
    c = result["complexity"]
    assert c["lower"] <= BITS <= c["upper"] <= c["lower"] + 0.001
    assert c["estimate"] == pytest.approx(BITS, abs=0.001) and result["weights"] == 2


def test_text_keeps_proofs_and_estimates_apart(cli, model):
    certified, estimated = cli("volume", model, "--precision", 1e-5, "--seconds", 500).stdout.split(
        "Estimated"
    )
    assert "2 weights counted" in certified and "C is in [3.9530, 3.953" in certified
    assert "C: 3.953" in estimated


def test_no_finite_upper_bound_is_null(cli, model):
    assert (
        json.loads(cli("volume", model, "--eps", 0, "--seconds", 0, "--json").stdout)["complexity"]["upper"]
        is None
    )


def test_horizon_and_plot(cli, model, tmp_path):
    done = cli("volume", model, "--horizon", 1000, "--plot", "bound.svg", "--seconds", 500, "--json")
    horizon = json.loads(done.stdout)["horizon"]
    regret, realisable = horizon["regret"], horizon["realisable"]
    assert regret["bound"] == pytest.approx(regret["complexity"] + 1000 * regret["eps"])
    assert regret["bound"] == min(row["regret"] for row in horizon["curve"])
    assert realisable["bound"] < 0.6 * regret["bound"] and realisable["eps"] > regret["eps"]
    assert horizon["pac_bayes"]["bound"] <= regret["bound"]
    assert "<svg" in (tmp_path / "bound.svg").read_text()


def test_curves_and_exponents_are_shown_as_estimates(cli, model):
    estimated = cli("volume", model, "--curves", "--lambda", "--sgld", "--seconds", 1.5).stdout.split(
        "Estimated"
    )[1]
    assert all(
        text in estimated for text in ("C at eps = 0.8:", "-log2 V at eps = 0.0125:", "lambda':", "SGLD")
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["model.toml", "--eps", "-0.1"], "eps must be"),
        (["model.toml", "--eps", "1e308"], "eps must be"),
        (["model.toml", "--horizon", "0"], "horizon must be"),
        (["model.toml", "--plot", "absent/plot.png"], "no such folder"),
        (["absent.toml"], "absent.toml: cannot be read"),
    ],
)
def test_a_wrong_call_exits_with_2(cli, model, arguments, cause):
    done = cli("volume", *arguments)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


def test_bounds_round_up():
    assert 0.3 < network_bound(0, 0.1, 3) < 0.3 + 1e-15
    assert 2 + 1 / 3 <= network_bound(2, 1, 1, theorem="realisable_2_1") < 2 + 1 / 3 + 1e-14
    assert network_bound(math.inf, 0.1, 3) == math.inf


def test_printed_ends_round_outward():
    assert interval(0.3, 0.1 + 0.2, 3) == "[0.299, 0.301]"  # as floats, just under and just over
    assert interval(2.0, None, 4) == "[2.0000, inf]"


def test_a_network_given_in_place_of_its_model_file_shows_what_to_write(cli):
    done = cli("volume", "net.onnx")
    assert done.returncode == 2 and 'onnx = "net.onnx"' in done.stderr
