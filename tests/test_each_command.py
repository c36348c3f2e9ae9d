"""A short run through each command and each dependency. `.ci/versions` repeats it on old and new versions."""

import pytest

FILES = {
    "a.thm": "theorem a:\n fix x: real\n assume x > 0\n show ln(x) <= x - 1\n"
    "erratum b:\n fix x: real\n show x * x >= x",
    "a.toml": '[[claim]]\nid = "1"\ntitle = "t"\nstatus = "holds"\nevidence = ["a", "fuzz:bayes-mixture"]',
    "a.tex": "%@ fix x: real\n\\[ x^2 \\ge 0 \\]",
    "model.toml": 'logit = "w * x"\nprior_width = 8\n[weights]\nw = 1\n[box]\nx = [-1, 1]',
    "rows.csv": "x,label\n1,1\n0,0\n1,1\n0,0",
    "coin.py": "class Coin:\n def __init__(s, n): pass\n def predict(s, a): return 0.5\n"
    " def update(s, a, y): pass",
}


@pytest.mark.parametrize(
    ("command", "status", "printed"),
    [
        ("--help", 0, "audit"),
        ("check --help", 0, "--junit"),
        ("run network --help", 0, "--model"),
        ("check --no-such-option", 2, ""),
        ("check a.thm --second-opinion --junit a.xml", 0, "all as expected"),
        ("audit a.thm a.toml --html a.html", 0, "none failed"),
        ("read a.tex", 0, ">= 0  # a.tex:2"),
        ("fuzz coin.py:Coin --bound log-loss --seed 1 --plot a.png", 1, "violated"),
        ("replay rows.csv coin.py:Coin --bound log-loss", 1, "violated"),
        ("volume model.toml --eps 0.1 --seconds 1", 0, "bits"),
        ("run network rows.csv --model model.toml --eps 0.5", 0, "bound"),
        ("run programs rows.csv --bits 9", 0, "bound"),
        ("run automata rows.csv --states 2", 0, "bound"),
    ],
)
def test_it_runs(cli, tmp_path, command, status, printed):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    done = cli(*command.split())
    assert done.returncode == status and printed in done.stdout, done.stdout + done.stderr
    assert "Traceback" not in done.stderr and "Warning" not in done.stderr


@pytest.mark.parametrize("group", [(), ("run",)])
def test_no_description_of_a_command_is_cut_short(cli, group):
    assert "..." not in cli(*group, "--help").stdout.partition("Commands:")[2]
