import json
from pathlib import Path

import pytest
import regretproof
from regretproof.errors import InputError
from regretproof.latex.listing import listing

PAPERS = Path(__file__).parent / "papers"
EXPECTED = json.loads((PAPERS / "expected.json").read_text())
REALS = "%@ fix a, b: real\n"


def checked(source):
    return regretproof.check(source, cache=False, jobs=1)


def verdicts(source):
    return [step.verdict for chain in checked(source) for step in chain.steps]


def test_the_example_has_its_slip():
    assert verdicts(PAPERS.parents[2] / "examples" / "adam.tex") == ["proved", "proved", "refuted"]


def test_each_link_gets_its_verdict():
    name = "adaptive.tex"
    found = [(step.line, step.verdict) for chain in checked(PAPERS / name) for step in chain.steps]
    assert found == [
        (link["line"], "proved" if link["true"] else "refuted") for link in EXPECTED["papers"][name]
    ]


@pytest.mark.parametrize("name", EXPECTED["papers"])
def test_each_link_is_listed_at_its_line(name):
    rows = [row for row in listing(PAPERS / name).splitlines() if "  # " in row]
    assert [int(row.rpartition(":")[2]) for row in rows] == [
        link["line"] for link in EXPECTED["papers"][name]
    ]


@pytest.mark.parametrize("name", EXPECTED["traps"])
def test_a_trap_is_unread(name):
    report = checked(PAPERS / name)
    ((step,),) = (chain.steps for chain in report)
    assert (step.line, step.verdict, report.ok) == (EXPECTED["traps"][name]["line"], "unread", False)
    assert step.reason and "theorem" not in listing(PAPERS / name)


def test_an_ambiguous_link_gets_the_verdict_of_its_readings_if_they_agree():
    text = "%@ fix n: nat\n%@ assume n >= 1\n\\[ 0 < 1/2n \\] \\[ 1/2n < 0 \\]"
    assert verdicts(text) == ["proved", "refuted"]


def test_a_link_that_fails_only_because_its_sum_ends_early_is_unread():
    text = "%@ fix n: nat\n%@ fix x: nat -> real\n\\[ \\sum_{i=1}^n x_i + 1 = n + \\sum_{i=1}^n x_i \\]"
    assert verdicts(text) == ["unread"]


def test_a_condition_that_was_not_read_excuses_a_counterexample():
    rows = r"\[ a \le a^2 \tag{for large $a$} \] \[ 0 \le a^2 \tag{for large $a$} \]"
    rows += r"\[ a \le a^2 \text{ if } a \ge 1 \]"
    assert verdicts(REALS + rows) == ["unread", "proved", "proved"]


def test_a_second_chain_that_is_proved_is_no_condition():
    assert verdicts(REALS + "%@ assume a > 0\n\\[ a \\le a^2, \\qquad a \\ge 0 \\]") == ["refuted", "proved"]


def test_links_after_a_rule_that_is_not_assumed_are_at_worst_open():
    text = REALS + "%@ fix x: nat -> real\n\\[ x_1 = x_0 + 1 \\] \\[ x_1 > x_0 \\] \\[ a > b \\]"
    assert verdicts(text) == ["unread", "open", "refuted"]


def test_a_chain_may_change_direction():
    assert checked(REALS + r"\[ a < a + 1 > a - 1 \ne a \]").ok


def test_contradictory_hypotheses_are_named_at_the_papers_lines():
    report = checked(REALS + "%@ assume a > 1\nText.\n%@ assume a < 0\n\\[ a < b \\]")
    assert not report.ok and "<paper 1>:4: this hypothesis contradicts line 2" in repr(report)


def test_a_refutation_says_when_it_uses_an_entry_just_outside_a_range():
    text = "%@ fix n: nat\n%@ fix x: nat -> real\n%@ assume all(x[i] >= 0 for i in range(n))\n"
    report = repr(checked(text + r"\[ \sum_{i=1}^n x_i \ge 0 \]"))
    assert "just outside the range of the hypothesis on line 3" in report and "range(n))  (line 3)" in report


RECURSION = "%@ fix n: nat\n%@ fix x: nat -> real\n"
RECURSION += "%@ assume x[0] == 0 and all(x[k + 1] == x[k] + 2 * k + 1 for k in nat)\n"
BY_INDUCTION = "%@ have all(x[k] == k**2 for k in nat) by induction\n"


def test_a_proved_chain_is_a_fact_for_its_theorem_and_for_those_that_cite_it():
    theorem = r"\begin{lemma}\label{square} \[ x_n = n^2 \] \end{lemma}"
    proof = "\\begin{proof}\n" + BY_INDUCTION + r"\[ x_t \le t^2 \quad \forall t \ge 0 \] \end{proof}"
    report = checked(RECURSION + theorem + proof + r"\[ \sqrt{x_n} = n \tag{by \ref{square}} \]")
    assert report.ok and [step.kind for chain in report for step in chain.steps] == [
        "link",
        "have",
        "link",
        "link",
    ]
    assert "line_4" in report.theorems[-1].steps[0].lemmas


def test_a_fact_from_elsewhere_needs_its_hypotheses():
    lemma = "\\begin{lemma}\\label{big}\n%@ assume a > 1\n\\[ a^2 > 1 \\]\\end{lemma}\n"
    assert verdicts(REALS + lemma + "%@ use big\n\\[ a^2 > 0 \\]") == ["proved", "refuted"]


def test_chains_that_cite_each_other_prove_nothing():
    rows = (
        r"\begin{align} a &< b \label{one} \tag{\ref{two}} \\ b &> a \label{two} \tag{\ref{one}} \end{align}"
    )
    assert verdicts(REALS + rows) == ["refuted", "refuted"]


def test_a_have_line_that_fails_fails_the_check():
    report = checked(REALS + "%@ have a > 0\n\\[ a^2 \\ge 0 \\]")
    assert not report.ok and report.summary().endswith("0 skipped; the check also fails at line_2")


def test_an_example_need_not_meet_later_hypotheses():
    text = REALS + "%@ assume a > 0\n%@ example a = {}\n%@ assume a > 5\n\\[ a > 1 \\]"
    assert checked(text.format(1)).ok
    assert not checked(REALS + "%@ assume a > 0\n%@ example a = 0\n\\[ a > -1 \\]").ok


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\\documentclass{article}\n\\[ 1 < 2 \\]", "no link that is checked: `regretproof read"),
        (REALS + "%@ skip\n\\[ a < b \\]", "no link that is checked: each is skipped"),
        (REALS + "%@ use lost\n\\[ a < b \\]", ":2: no label or theorem is named lost"),
    ],
)
def test_what_cannot_be_checked_is_an_input_error(text, cause):
    with pytest.raises(InputError, match=cause):
        checked(text)


def test_the_listing_checks_to_the_same_verdicts(tmp_path):
    paper = tmp_path / "paper.tex"
    paper.write_text(
        REALS + r"\[ z^2 \ge z \quad \forall z \ge 1 \] \[ a \le |a| \le a^2 \] \[ a \approx 1 \]"
    )
    assert verdicts(listing(paper)) == [
        "proved",
        "proved",
        "proved",
        "refuted",
    ]  # The second is for later ones.
    assert verdicts(paper) == ["proved", "proved", "refuted", "unread"]


def test_the_drafted_lines_lead_to_a_verdict(tmp_path):
    paper = tmp_path / "paper.tex"
    paper.write_text("Text.\n\\[ S_n := \\sum_{t=1}^n g_t^2 \\]\n\\[ \\eta^2 S_n \\ge 0 \\]")
    drafts = [row.partition(".tex:2: ")[2] for row in listing(paper).splitlines() if ".tex:2: %@" in row]
    assert sorted(drafts) == ["%@ fix eta: real", "%@ fix g: nat -> real", "%@ fix n: nat"]
    paper.write_text("\n".join([*drafts, paper.read_text()]))
    assert checked(paper).ok
