import json
import math
from functools import partial

import numpy as np
import pytest
from regretproof.cli import app, run_network
from regretproof.cli.reports import stream
from regretproof.errors import InputError
from scipy import integrate, special
from typer.testing import CliRunner

MODEL = 'logit = "w * x"\nprior_width = 8\n[weights]\nw = 1\n[box]\nx = [-1, 1]\n'
ROUNDS = [(1, 1), (-0.5, 0), (0.25, 0), (1, 1), (-1, 1), (0.75, 1)] * 5
TABLE = "x,label\n" + "".join(f"{x},{label}\n" for x, label in ROUNDS)


def likelihood(w):
    return math.prod(special.expit(w * x * (2 * label - 1)) for x, label in ROUNDS)


LOSS = -math.log2(integrate.quad(likelihood, -4, 4, epsabs=0)[0] / 8)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(*options, table=TABLE, model=MODEL):
        (tmp_path / "model.toml").write_text(model)
        (tmp_path / "data.csv").write_bytes(table.encode())
        arguments = ["run", "network", "data.csv", "--model", "model.toml", *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    return invoke


def test_the_command_encloses_the_loss_of_a_stream_on_standard_input(cli, tmp_path):
    (tmp_path / "model.toml").write_text(MODEL)
    done = cli("run", "network", "-", "--model", "model.toml", "--eps", 0.1, "--json", stdin=TABLE)
    result = json.loads(done.stdout)
    assert result["loss"]["lower"] <= LOSS <= result["loss"]["upper"] < result["loss"]["lower"] + 0.002
    assert result["bound"] == pytest.approx(-math.log2(likelihood(1)) + 5.3980146 + 3, abs=0.002)
    assert (result["method"], result["verdict"], done.returncode) == ("rigorous", "holds", 0)


def test_sampling_agrees(run):
    result = json.loads(run("--method", "sampled", "--eps", "0.1", "--predictions", "--json").stdout)
    assert abs(result["loss"]["estimate"] - LOSS) < 3.5 * result["loss"]["estimate_error"] < 0.5
    assert "upper" not in result["loss"]
    paid = -np.log2([shares[y] for shares, (_, y) in zip(result["predictions"], ROUNDS, strict=True)]).sum()
    assert paid == pytest.approx(LOSS, abs=0.3)


@pytest.mark.parametrize("prior", ["prior_width = 8", "prior_std = 2"])
def test_the_pac_bayes_bound_lies_between_the_loss_and_2_1(run, prior):
    result = json.loads(run("--eps", "0.1", "--json", model=MODEL.replace("prior_width = 8", prior)).stdout)
    found = result["pac_bayes"]
    assert result["loss"]["upper"] < found["bound"] < result["loss"]["upper"] + 1 < result["bound"]
    assert found["bound"] == pytest.approx(found["divergence"] + found["expected_loss"])
    assert (result["guessing"], result["reference_accuracy"], result["vacuous"]) == (30, 2 / 3, True)


def test_2_1_stands_in_where_no_method_suits_the_model(run):
    result = json.loads(run("--eps", "0.1", "--json", model=MODEL.replace("w * x", "w * w * x")).stdout)
    assert (result["pac_bayes"]["bound"], result["pac_bayes"]["distribution"]) == (
        result["bound"],
        "prior on W_eps",
    )


def test_the_best_eps_beats_a_poor_one(run):
    best, poor = (json.loads(run("--json", *options).stdout)["bound"] for options in ((), ("--eps", "1")))
    assert LOSS < best < poor - 10


def test_text_and_plot(run, tmp_path):
    shown = run("--eps", "0.1", "--plot", "regret.svg").stdout
    assert "30 rounds" in shown and "holds" in shown and f"{LOSS:.1f}" in shown
    assert "bound (2.1)" in (tmp_path / "regret.svg").read_text()


def test_a_false_bound_is_reported_as_violated(run, monkeypatch):
    monkeypatch.setattr(run_network, "network_bound", lambda *values, **named: 0.0)
    outcome = run("--eps", "0.1")
    assert "violated" in outcome.stdout and outcome.exit_code == 1


def test_a_wide_enclosure_gets_an_estimate_beside_it(run, monkeypatch):
    monkeypatch.setattr(stream, "RigorousInductor", partial(stream.RigorousInductor, max_cells=1))
    loss = json.loads(run("--eps", "0.5", "--json").stdout)["loss"]
    assert loss["upper"] - loss["lower"] > 1 and loss["estimate"] == pytest.approx(LOSS, abs=0.3)


def test_with_no_time_the_sampler_gives_no_figure(run):
    result = json.loads(run("--method", "sampled", "--seconds", "0", "--json").stdout)
    assert result["loss"]["estimate"] is None and "time ran out" in result["loss"]["estimate_note"]
    assert result["bound"] > LOSS


def test_certified_predictions_pay_the_loss(run):
    result = json.loads(run("--eps", "0.1", "--predictions", "--json").stdout)
    paid = -np.log2([shares[y] for shares, (_, y) in zip(result["predictions"], ROUNDS, strict=True)]).sum()
    assert paid == pytest.approx(LOSS, abs=0.01) and 0 < result["prediction_error"] < 0.001


def test_a_bad_label_on_standard_input_has_a_line(cli, tmp_path):
    (tmp_path / "model.toml").write_text(MODEL)
    done = cli("run", "network", "-", "--model", "model.toml", stdin="x,label\n\n1,1\n1,2\n")
    assert done.returncode == 2 and "standard input:4: in round 2, the label" in done.stderr


def test_an_infinite_bound_is_null(run):
    assert json.loads(run("--eps", "0", "--seconds", "0.2", "--json").stdout)["bound"] is None


def test_a_spreadsheets_file_gives_the_same_result(run):
    saved = "\ufeffMy stream\r\n\r\nY;X\r\n" + "".join(f"{label};{x}\r\n" for x, label in ROUNDS)
    assert run("--eps", "0.1", "--label", "y", table=saved).stdout == run("--eps", "0.1").stdout


def test_own_inputs_replace_x(run):
    result = json.loads(run("--eps", "0.1", "--own-inputs", "--json", table="0,1\n0,0\n").stdout)
    assert result["complexity"]["upper"] == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("x,label\n1,1\n\n3,0\n", r"data.csv:4: in round 2, the input \[3.0\] is outside X"),
        ("x,label\n1,0.5\n", "data.csv:2: in round 1, the label must be a whole number from 0 to 1"),
        ("x,won\n1,1\n", "not certain .* --label"),
        ("", "no rows"),
    ],
)
def test_bad_data_is_named(run, table, message):
    with pytest.raises(InputError, match=message):
        run(table=table)
