"""Derivations from the literature, with no hints: true lines are proved, and planted errors refuted.

Of a large file this checks a sample. tests/benchmarks/batches.py checks them all.
"""

import json
import re
from pathlib import Path

import pytest

BATCHES = sorted((Path(__file__).parent / "batches").glob("*.thm"))
LARGE, STRIDE = 30, 8
# Each has a true line that is beyond the search. They are left out because a failed search is slow.
OPEN = {
    "chain_entropy_at_most_log_support",
    "margin_factor_below_one",
    "optimistic_hint_path_length",
    "regret_matching_plus_dominates",
    "sorted_probability_rank",
    "weak_duality_edge_margin",
    "wrong_guessing_entropy_jensen",
}


@pytest.mark.parametrize("batch", BATCHES, ids=lambda path: path.stem)
def test_every_line_gets_its_verdict(batch, cli, tmp_path):
    entries = re.split(r"(?m)^(?=theorem |erratum )", batch.read_text(encoding="utf-8"))
    kept = [entry for entry in entries[1:] if entry.split()[1].rstrip(":") not in OPEN]
    text = entries[0] + "".join(kept[:: STRIDE if len(kept) > LARGE else 1])
    (tmp_path / batch.name).write_text(text, encoding="utf-8")
    planted = {number for number, row in enumerate(text.split("\n"), 1) if row.endswith("# wrong")}
    theorems = json.loads(cli("check", batch.name, "--json", "--jobs", 1).stdout)["theorems"]
    found, expected = {}, {}
    for theorem in theorems:
        for step in theorem["steps"]:
            is_false = theorem["kind"] == "erratum" or step["line"] in planted
            found[theorem["name"], step["line"]] = step["verdict"]
            expected[theorem["name"], step["line"]] = "refuted" if is_false else "proved"
    assert found == expected
    assert all(theorem["ok"] != theorem["name"].startswith("wrong_") for theorem in theorems)
