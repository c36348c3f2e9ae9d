"""The judge at kinks, rims, singular matrices and empty sets. It may be undecided, but not wrong."""

from pathlib import Path

import pytest
from regretproof.evaluation.outcomes import Undefined
from regretproof.evaluation.witnesses.judging import Judge
from regretproof.language.reader import read_entries
from regretproof.language.source import split_blocks

VARIABLES = {
    "u": ("vec", ["1", "2"]),
    "z": ("vec", ["0", "0"]),
    "A": ("mat", [["1", "1"], ["1", "1"]]),
    "N": ("mat", [["1", "5"], ["0", "1"]]),
    "X": ("random real", ["0", "1", "1"]),
    "Y": ("random real", ["1", "1", "2"]),
    "M": ("nat -> random real", ["0", ["1", "-1", "0"]]),
    "w": ("W", "1"),
    "f": ("real -> real", "lambda x: abs(x)"),
    "K": ("vec -> bool", "lambda x: norm(x) < 1"),
}
HEAD = "theorem t:\n" + "".join(f"    fix {name}: {sort}\n" for name, (sort, _) in VARIABLES.items())
STORED = {
    "values": {name: value for name, (_, value) in VARIABLES.items()},
    "dim": 2,
    "prior": ["1/3"] * 3,
    "given": [[0, 0, 0], [0, 1, 1]],
}
LINES = Path(__file__).with_name("edge_cases.txt").read_text(encoding="utf-8").splitlines()[1:]


@pytest.mark.parametrize(("expected", "claim"), [line.split(maxsplit=1) for line in LINES])
def test_the_judge_is_right(expected, claim):
    (entry,) = read_entries([split_blocks(f"{HEAD}    show {claim}\n", Path("t.thm"))], {})
    try:
        truth = Judge(entry.statement, STORED, 500_000).evaluator.truth(entry.statement.conclusion.term)
    except Undefined:
        truth = "undefined"
    assert expected.endswith("?") if truth is None else str(truth).lower() == expected.rstrip("?")
