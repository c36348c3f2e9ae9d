import json
from fractions import Fraction

import pytest
from regretproof.stated import bound

FIRST_BIT = "".join(f"{n:03b},{n >> 2}\n" for n in range(8)) * 3


def test_json_has_predictions_programs_and_the_bound(cli, tmp_path):
    options = [
        "--bits",
        12,
        "--predict",
        "10000",
        "--unbounded",
        "--interpret",
        "--plot",
        "loss.svg",
        "--json",
    ]
    result = json.loads(cli("run", "programs", "-", *options, stdin=FIRST_BIT).stdout)
    assert result["comparator"]["code"] == result["likeliest"][0]["code"] == ">^.]"
    assert result["loss"] <= result["bound"] == result["exact_fit"]["complexity"] == 12
    assert Fraction(result["exact_fit"]["prior_mass"]) >= Fraction(1, 2**12)
    assert result["predictions"][-1] > 0.99
    assert result["unbounded"][-1]["predictions"][-1] == pytest.approx([result["predictions"][-1]] * 2)
    second = result["second_machine"]
    assert second["same_output"]
    assert second["bound"] == second["least_bits"] == 12 + second["prefix_bits"]
    assert "<svg" in (tmp_path / "loss.svg").read_text()


def test_text_shows_the_program_as_code(cli):
    done = cli("run", "programs", "-", "--bits", 12, "--unbounded", "--interpret", stdin=FIRST_BIT)
    assert "    move right\n    register ^= cell\n    print register\n    halt\n" in done.stdout
    assert "its bound is 12.000 bits" in done.stdout
    assert "gives the same output" in done.stdout


def test_each_rows_bound_is_the_theorems(cli):
    result = json.loads(cli("run", "programs", "-", "--bits", 15, "--json", stdin="0,0\n0,1\n" * 4).stdout)
    assert (result["comparator"]["code"], result["comparator"]["complexity"]) == ("<", 3)
    assert result["bounds"] == [bound("program_mixture_bound", C=3, comparator_loss=n) for n in range(1, 9)]


def test_programs_too_short_to_halt_give_no_bound(cli):
    done = cli("run", "programs", "-", "--bits", 2, stdin="0,1\n0,0\n")
    assert "The loss is 2.000 bits.\nThere is no bound" in done.stdout


@pytest.mark.parametrize(
    ("options", "data", "message"),
    [
        ([], "0,1\n2,1\n", "standard input:2: "),
        (["--bits", 55], "0,1\n", "--force"),
        (["--cells", 2], "00,1\n", "needs 4 cells"),
        (["--predict", "0a"], "0,1\n", "--predict: "),
        (["--plot", "missing/loss.png"], "0,1\n", "no such folder"),
        (["--plot", "loss.txt"], "0,1\n", "must end in"),
    ],
)
def test_a_wrong_call_exits_2(cli, options, data, message):
    done = cli("run", "programs", "-", *options, stdin=data)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
