import json
import math
import subprocess
import sys

import pytest


def result_of(cli, text, *options):
    process = cli("run", "automata", "-", "--json", *options, stdin=text)
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


def test_the_vote_its_bound_and_the_best_predictor(cli):
    result = result_of(cli, "00110", "--states", 2, "--reward", "2", "--best")
    assert result["vote_shares"][0] == [0.5, 0.5]
    assert result["vote_shares"][4] == pytest.approx([31 / 68, 37 / 68], abs=1e-12)
    assert (result["mistakes"], result["best_mistakes"], result["predictions"]) == (3, 1, list("00001"))
    assert result["bound"] == pytest.approx(math.log(128 * 2) / math.log(4 / 3))
    best, mistakes = result["best_predictor"], 0
    state = best["start"]
    for symbol in "00110":
        mistakes += best["predictions"][state] != symbol
        state = best["transitions"][state][int(symbol)]
    assert mistakes == 1


def test_a_fraction_as_reward_and_letters_in_sorted_order(cli):
    result = result_of(cli, "b a c", "--states", 1, "--reward", "3/2")
    assert result["vote_shares"][1] == pytest.approx([2 / 7, 3 / 7, 2 / 7])


def test_the_curve_and_the_search_alone(cli):
    curve = result_of(cli, "0011", "--curve", "--states", 4)["curve"]
    assert [point["errors"] for point in curve] == ["2", "1", "1", "0"]
    result = result_of(cli, "001001001", "--best-only", "--states", 9)
    assert result["best_mistakes"] == 0
    assert "vote_shares" not in result


def test_text_and_pictures(cli, tmp_path):
    options = "--states", 2, "--diagram", "best.svg", "--plot", "loss.svg", "--alphabet", "$^$,b"
    process = cli("run", "automata", "-", *options, stdin="b $^$ b $^$")
    assert process.returncode == 0, process.stderr
    assert "start -> (s0: predicts b)" in process.stdout
    assert "$^$" in (tmp_path / "best.svg").read_text()
    assert "bound" in (tmp_path / "loss.svg").read_text()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("0110\n01x0", [], "standard input:2: 'x'"),
        ("0110", ["--reward", "1e999999999"], "the reward"),
        ("0110", ["--plot", "nowhere/a.svg"], "folder"),
        (f"{3**100:b}", ["--states", 12], "would take about"),
    ],
)
def test_a_wrong_call_exits_2(cli, text, options, message):
    process = cli("run", "automata", "-", *options, stdin=text)
    assert (process.returncode, process.stdout) == (2, "")
    assert message in process.stderr
    assert "Traceback" not in process.stderr


def test_symbols_in_place_of_a_file_name_get_a_hint(cli):
    assert "pass - as DATA" in cli("run", "automata", "0110").stderr


def test_a_small_job_does_not_load_the_compiler():
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "regretproof",
        "run",
        "automata",
        "-",
        "--states",
        "4",
    ]
    process = subprocess.run(command, input=f"{3**25:b}", capture_output=True, text=True, check=True)
    assert "numpy" in process.stderr
    assert "numba" not in process.stderr


def test_many_sequences_are_summed_beside_their_baselines(cli):
    result = result_of(cli, "0101010101\n0011\n", "--lines", "--states", 2)
    first, second = result["sequences"]
    assert (first["name"], first["best_mistakes"], second["symbols"]) == ("line 1", 0, 4)
    assert result["mistakes"] == first["mistakes"] + second["mistakes"]
    assert (result["guessing"], result["accuracy"], result["vacuous"]) == (
        7,
        1 - result["mistakes"] / 14,
        True,
    )


def test_text_says_how_the_data_was_read(cli):
    text = "It was late, and the road was long.\n"
    text += "We walked on until we saw the lights of the town, and then we ran.\n"
    shown = cli("run", "automata", "-", stdin=text).stdout
    assert "with 1 state," in shown
    assert "102, over the alphabet ␣ , . I W a" in shown and "2, joined into one sequence" in shown
    assert "in hindsight" in shown and "CTW" in shown and "vacuous" in shown


def test_the_diagram_does_not_overwrite_the_plot(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.txt").write_text("0110")
    done = cli("run", "automata", "data.txt", "--plot", "a.svg", "--diagram", "./a.svg")
    assert (done.returncode, "its own name" in done.stderr) == (2, True)
