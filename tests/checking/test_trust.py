"""What decides how far to trust a proof, and that every form of output says it."""

import json
import subprocess
import sys

import pytest
import regretproof
from regretproof.audit.report import page
from regretproof.audit.run import audit
from regretproof.checking.ci import annotations, junit
from regretproof.cli import app
from typer.testing import CliRunner

SEQUENCE = "fix a: nat -> real"


@pytest.mark.parametrize(
    "lines",
    [
        [
            "assume all(a[t] >= 0 for t in nat)",
            "assume all(a[t + 1] <= a[t] - 1 for t in nat)",
            "have all(a[t] <= a[0] - t for t in nat) by induction",
            "have a[floor(a[0]) + 1] < 0",
        ],
        ["assume all(sum(a[i] for i in range(n)) == 1 for n in nat)"],
        ["assume all(prod(a[i] for i in range(n)) < 1 for n in nat)"],
        ["assume all(a[t] > 0 and t * a[t] >= 1 for t in nat)"],
        ["assume all(a[s] < a[t] for s in nat for t in nat if s <= t)"],
        ["assume all(a[t + 1] == -a[t] and a[t + 2] == 1 + a[t] for t in nat)"],
        ["fix T: nat", "assume T > 1", "assume all(sum(a[i] for i in range(t)) >= 1 for t in range(T))"],
        ["fix f: real -> real", "assume all(f(x) * x > 0 for x in real)"],
        ["fix g: H -> real", "assume all(g(h) > 0 and g(h) <= len(h) for h in H)"],
    ],
)
def test_hypotheses_that_contradict_each_other_are_found_out(theorem, lines):
    result = theorem(SEQUENCE, *lines, "show a[7] <= a[7]")
    assert (result.verdict, result.ok) == ("vacuous", False)


# No values meet this, but only number theory can tell.
HARD = "fix m, n: nat\n assume m > 0 and n * n == 2 * m * m"
THEOREMS = f"""
theorem no_example:
 {HARD}
 show n > 0
theorem waived:
 {HARD}
 example none
 show n > 0
theorem assumed:
 fix x: real
 assume x > 5
 show x > 5
theorem bad_example:
 fix x: real
 assume x > 0
 example x = -1
 show x >= 0
theorem limited:
 fix X: random real
 show X * pi * dim == dim * pi * X
"""
FACTS = [
    *("may contradict each other", "vouches for them", "merely assumed", "example breaks a hypothesis"),
    *("only bounded random variables: X", "built-in pi (3.14159...), dim"),
]


def test_every_form_of_output_gives_every_caution(tmp_path):
    (file := tmp_path / "a.thm").write_text(THEOREMS)
    report, audited = regretproof.check(file), audit(file)
    assert [(each.verdict, each.ok) for each in report] == [
        ("proved", ok) for ok in (False, True, True, False, True)
    ]
    assert [(r.status, r.ok) for r in audited.rulings] == [
        ("holds" if ok else "open", ok) for ok in (False, True, False, False, True)
    ]
    command = [sys.executable, "-m", "pytest", "-W", "error"]
    views = {
        "text": repr(report),
        "JSON": json.dumps(report.to_json()),
        "JUnit": junit(report).decode(),
        "annotations": "\n".join(annotations(report)),
        "pytest": subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout,
        "audit": CliRunner().invoke(app, ["audit", str(file)]).output,
        "audit's JSON": json.dumps(audited.to_json()),
        "report": page(audited),
    }
    assert [(name, fact) for name, view in views.items() for fact in FACTS if fact not in view] == []
    assert "2 failed, 3 passed" in views["pytest"]


def test_the_output_shows_what_the_names_mean(theorem):
    for claim in ("show loss >= 0", "show loss > 0"):
        result = theorem("fix x: nat", "let loss = x * x", claim)
        assert "let loss = x * x" in repr(result) and result.to_json()["definitions"] == ["let loss = x * x"]
        assert result.to_json()["variables"] == ["fix x: nat"]


@pytest.mark.parametrize(("end", "is_idle"), [("t", True), ("t + 1", False)])
def test_hypotheses_that_hold_only_of_an_empty_range_get_a_caution(theorem, end, is_idle):
    hypothesis = f"assume all(sum(a[i] for i in range({end})) == 1 for t in range(T))"
    result = theorem(SEQUENCE, "fix T: nat", hypothesis, "show T >= 0")
    assert result.ok and any("only because T = 0" in note.text for note in result.cautions) == is_idle


@pytest.mark.parametrize(("step", "verdict"), [("have x > 0", "open"), ("have x * x >= 0", "proved")])
def test_a_step_is_not_proved_by_a_hypothesis_below_it(theorem, step, verdict):
    result = theorem("fix x: real", step, "assume x > 1", "show x + 1 > 1")
    assert [each.verdict for each in (result, *result.steps)] == [verdict, verdict, "proved"]
    assert ("a hypothesis from line 4 or later" in repr(result)) == (verdict == "open")
