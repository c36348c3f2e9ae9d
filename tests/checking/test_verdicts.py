import json

import pytest
from regretproof.checking import run
from regretproof.checking.verdicts import Examination
from regretproof.errors import InternalError
from regretproof.evaluation.witnesses.witness import Finding, Witness
from regretproof.prover import derivation, search
from regretproof.prover.facts import assumed
from regretproof.refuter.search import Search

pytestmark = pytest.mark.usefixtures("short_refuter")


def verdicts(result):
    return [(step.line, step.verdict) for step in result.steps]


def notes(result):
    return " / ".join(note.text for note in result.notes)


def test_a_proved_chain_reports_its_example_its_lemmas_and_what_it_never_used(theorem):
    result = theorem(
        "fix M, k: nat",
        "fix w, q: nat -> real",
        "assume k < M",
        "assume M < 100",
        "assume all(w[i] > 0 and q[i] > 0 for i in range(M))",
        "calc -log2(sum(w[i] * q[i] for i in range(M)))",
        "    <= -log2(w[k] * q[k])",
        "    == -log2(w[k]) - log2(q[k])",
    )
    assert result.ok and verdicts(result) == [(8, "proved"), (9, "proved")]
    assert int(result.example.values["k"]) < int(result.example.values["M"])
    assert [claim.line for claim in result.unused_hypotheses] == [5]
    assert "ln_mul" in result.steps[1].lemmas and "exp_add" in result.steps[1].axioms
    assert json.loads(json.dumps(result.to_json()))["steps"][0]["counterexample"] is None


def test_a_hypothesis_that_only_makes_another_defined_is_used(theorem):
    result = theorem("fix x, y: real", "assume x > 0", "assume y >= 1 / x + 1", "show y + 1 > 1 / x")
    assert result.ok and not result.unused_hypotheses


@pytest.mark.parametrize(("last", "expected"), [("2 * x - 5", "open"), ("2 * x - 1/2", "refuted")])
def test_a_false_link_refutes_the_theorem_only_with_its_conclusion(theorem, last, expected):
    result = theorem("fix x: real", "calc x * x", ">= 2 * x - 1", ">= 2 * x", f"> {last}")
    assert verdicts(result) == [(4, "proved"), (5, "refuted"), (6, "proved")]
    assert result.verdict == expected and (result.counterexample is not None) == (expected == "refuted")


def test_a_chain_that_turns_claims_nothing_without_a_show(theorem):
    lines = ["fix x: real", "have True", "calc x <= x + 1", ">= x - 1"]
    result = theorem(*lines)
    assert result.verdict == "open" and "changes direction" in notes(result)
    assert {step.verdict for step in result.steps} == {"proved"}
    assert theorem(*lines, "show x - 1 <= x + 1").ok


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["fix N: nat", "show (-1)**N > 0"], "refuted"),
        (["fix N: nat", "show 0**N > 0"], "refuted"),
        (["show 0 / 0 == 0"], "undefined"),
        (["show 0 * (1 / 0) == 0"], "undefined"),
        (["fix x: real", "show x / x == 1"], "undefined"),
        (["fix x: real", "show exp(ln(x)) == x"], "undefined"),
        (["fix x: real", "show sqrt(x) == sqrt(x)"], "undefined"),
        (["fix p: nat -> real", "fix N: nat", "show p[N - 1] == p[N - 1]"], "undefined"),
        (["fix N: nat", "show min(i for i in range(N)) >= 0"], "undefined"),
        (["fix x: real", "let y = 1 / x", "show y == y"], "undefined"),
        (["fix x: real", "calc 0 == 0 / x == 0"], "undefined"),
        (["fix x: real", "assume ln(x) > 1", "show x * x >= 0"], "undefined"),
        (["fix x: real", "assume x / x == 1", "show x != 0"], "undefined"),
        (["fix x: real", "show x == 0 or x / x == 1"], "proved"),
        (["show sum(1 for i in range(0, -2)) == -2"], "refuted"),
        (["show sum(1 for i in range(0, -2)) == 0"], "proved"),
        (["fix N: nat", "show N - 1 >= 0"], "refuted"),
        (["show 2**-1 % 3 == 1/2"], "proved"),
        (["fix k: int", "show 2**k % 1 == 0"], "refuted"),
        (["fix x: real", "fix k: nat", "show x % 2**(-k) < 2**(-k)"], "proved"),
        (["fix n: nat", "show (-1)**(n**2) == (-1)**(n * n)"], "proved"),
        (["fix x: real", "show x**(2**-1) == x**(2**-1)"], "undefined"),
        (["fix p: nat -> real", "fix k: nat", "let m = 2**k", "show p[m % 3] == p[2**k % 3]"], "proved"),
        (["fix p: nat -> real", "fix k: nat", "let m = 5 % 2**(k - 1)", "show p[m] == p[m]"], "undefined"),
        (["fix x: real", "assume x > 1", "assume x < 0", "show x == 3"], "vacuous"),
        (["fix N: nat", "assume N < 0", "show 1 / 0 == 2"], "vacuous"),
        (["fix x: real", "assume exp(x) < 0", "show x == 3"], "vacuous"),
        (
            [
                "fix i: nat",
                "let f(k: nat) = sum(k for i in range(3))",
                "show f(i) == sum(i for i in range(3))",
            ],
            "refuted",
        ),
        (
            [
                "fix N, i: nat",
                "fix p, a, b: nat -> real",
                "show (p[i] * sum(a[i] for i in range(N)) + sum(b[i] for i in range(N))"
                " == sum(p[i] * a[i] + b[i] for i in range(N)))",
            ],
            "refuted",
        ),
    ],
)
def test_traps(theorem, lines, expected):
    result = theorem(*lines)
    assert result.verdict == expected and result.ok == (expected == "proved")
    assert (result.counterexample is not None) == (expected in ("refuted", "undefined"))
    if expected == "vacuous":
        assert {step.verdict for step in result.steps} == {"vacuous"}
    if expected != "proved":
        assert any(step.verdict != "proved" for step in result.steps)


@pytest.mark.parametrize(
    ("claim", "is_assumed"),
    [("y - x >= 0", True), ("y >= x", True), ("x < y + 1", False), ("0 < ceil(x)", False)],
)
def test_a_conclusion_that_is_merely_assumed_is_flagged(theorem, claim, is_assumed):
    result = theorem("fix x, y: real", "assume x > 0 and x <= y", f"show {claim}")
    assert result.ok and result.assumes_conclusion == is_assumed


def test_an_example_that_breaks_a_hypothesis_fails_the_check(theorem):
    result = theorem("fix x: real", "assume x > 1", "example x = 2", "example x = 1", "show x > 0")
    assert (result.verdict, result.failed_examples, result.ok) == ("proved", (5,), False)


@pytest.mark.parametrize(
    ("claim", "ok"), [("x * x >= x", True), ("x * x >= 0", False), ("x / x == 1", False)]
)
def test_an_erratum_passes_only_when_refuted(checked, claim, ok):
    assert checked(f"erratum e:\n fix x: real\n show {claim}").ok == ok


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["show k < N"], "undefined"),
        (["show k >= 0"], "undefined"),
        (["assume k < 5", "show N < 6"], "undefined"),
        (["show left(N + 1) == -1"], "undefined"),
        (["show all(left(t) <= N for t in nat)"], "undefined"),
        (["assume N > 0", "show k < N"], "proved"),
        (["show N == 0 or k < N"], "proved"),
        (["show all(left(t) <= N for t in range(N))"], "proved"),
        (["show left(N) == 1"], "refuted"),
    ],
)
def test_a_let_of_sort_nat_is_not_negative_where_it_is_used(theorem, lines, expected):
    result = theorem("fix N: nat", "let k: nat = N - 1", "let left(t: nat): nat = N - t", *lines)
    assert result.verdict == expected and [step.kind for step in result.steps] == ["show"]
    assert ("not always a nat" in notes(result)) == (expected == "undefined")


def test_only_what_passes_is_true(checked):
    report = checked("theorem yes:\n show 1 < 2\ntheorem no:\n show 2 < 1\nerratum known:\n show 2 < 1")
    assert [bool(each) for each in (report, *report)] == [False, True, False, True]
    assert [all(each.steps) for each in report] == [True, False, False]
    assert "no" in report and "other" not in report


def test_nested_steps_are_judged_under_their_assumptions(theorem):
    result = theorem(
        "fix p: nat -> real",
        "have all(p[i] * p[i] >= 1 for i in range(5) if p[i] >= 1):",
        "    have p[i] > 0",
        "    have p[i] > 1",
        "show 1 > 0",
    )
    assert [(step.level, step.verdict) for step in result.steps[1:3]] == [(1, "proved"), (1, "refuted")]
    assert result.verdict == "open"


def test_what_rests_on_an_unproved_theorem_is_open(checked, prover_misses):
    prover_misses("hard")
    report = checked(
        """
        theorem lemma:
            fix hard: real
            show hard**2 + 1 > 0
        theorem user:
            fix hard: real
            use lemma
            show hard**2 + 1 > 0
        theorem false:
            show 1 > 2
        theorem gullible:
            use false
            show 1 > 2
        """
    )
    assert [each.verdict for each in report.theorems] == ["open", "open", "refuted", "refuted"]
    assert "lemma is not proved" in notes(report["user"]) and "case" in report["user"].steps[0].tested


def test_a_cycle_of_uses_is_open(checked):
    pairs = [("a", "b"), ("b", "a"), ("c", "a"), ("d", "d")]
    report = checked("".join(f"theorem {one}:\n use {other}\n show 1 == 1\n" for one, other in pairs))
    assert report.counts() == {"open": 4} and "circle" in notes(report["d"])


def test_an_earlier_theorem_serves_unasked_and_a_later_one_does_not(checked, prover_misses):
    prover_misses("z", unless=lambda context: any(lemma.name == "mine" for lemma in context.library.matched))
    hard = "theorem {}:\n fix z: real\n show exp(z) + z * z > 0\n"
    mine = "theorem mine:\n fix x: real\n show exp(x) + x * x > 0\n"
    user = "theorem user:\n fix z: real\n use after\n show exp(z) + z * z > 0\n"
    report = checked(user + hard.format("before") + mine + hard.format("after"), cache=False)
    assert [each.verdict for each in report.theorems] == ["proved", "open", "proved", "proved"]
    assert report["user"].steps[0].lemmas == ("after",)


def test_a_theorem_checked_alone_has_the_verdict_of_a_whole_run(prover_misses):
    prover_misses("z", unless=lambda context: any(lemma.name == "mine" for lemma in context.library.matched))
    text = "theorem {0}:\n fix {1}: real\n show exp({1}) + {1} * {1} > 0\n"
    entries = run.load([text.format("mine", "x") + text.format("after", "z")])
    report = run.Checker(entries, run.Options(cache=False, jobs=1)).report(entries[1:])
    assert [(each.name, each.verdict) for each in report] == [("after", "proved")]


def test_use_names_an_axiom_a_lemma_or_a_theorem_of_the_same_name(checked):
    report = checked(
        """
        theorem by_axiom:
            fix y: real
            use exp_tangent(x=y * y)
            show exp(y * y) >= 1
        theorem ln_mul:
            show 2 > 1
        theorem shadowed:
            use ln_mul
            show 2 > 1
        """
    )
    assert report.ok and report["shadowed"].steps[0].axioms == ()


def test_an_open_step_says_what_is_missing(theorem, prover_misses):
    prover_misses("q")
    head = ["fix N: nat", "fix q: nat -> real", "assume all(q[i]**3 > q[i]**2 for i in range(N))"]
    result = theorem(*head, "use ln_pos(x=q[0])", "show sum(0 * ln(q[i]) for i in range(N)) == 0")
    assert result.verdict == "open" and result.steps[0].needs == ("q[i] > 0 for i in range(N)",)
    assert "ln_pos needs q[0] > 1" in notes(result)


def test_what_is_missing_is_said_in_the_authors_words(theorem, prover_misses):
    prover_misses("q")
    head = ["fix N: nat", "fix q: nat -> real", "assume all(q[k]**3 > q[k]**2 for k in range(N))"]
    head += ["let share(k: nat) = q[k] / (1 + q[k])"]
    result = theorem(*head, "show sum(0 * log2(share(arm)) for arm in range(N) if arm != 1) == 0")
    assert "share[arm] > 0 for arm in range(N) if arm != 1" in result.steps[0].needs


def test_a_root_under_a_prior_is_integrable_where_it_reaches_zero(theorem):
    mean = "E(sqrt(f(w)) for w in W)"
    result = theorem("fix f: W -> real bounded", "assume all(f(w) >= 0 for w in W)", f"show {mean} == {mean}")
    assert result.verdict == "proved"


def test_a_mean_of_nothing_random_is_pointed_out(theorem):
    forgotten = theorem("fix X: real", "show E(X**2) == E(X)**2")
    assert forgotten.ok and "fix X: random real" in forgotten.notes[0].text
    assert theorem("fix X: random real", "fix c: real", "show E(X + c) == E(X) + E(c)").notes == ()


def test_a_step_that_follows_from_an_open_one_is_open_and_names_it(theorem, prover_misses):
    prover_misses("hard")
    result = theorem("fix hard, y: real", "have hard**2 >= 0", "have y * y >= 0", "show hard**2 >= 0")
    assert verdicts(result) == [(3, "open"), (4, "proved"), (5, "open")]
    assert result.steps[2].needs == ("a proof of line 3",) and result.verdict == "open"


def test_a_natural_hypothesis_is_suggested(theorem, monkeypatch):
    monkeypatch.setattr(Search, "refute", lambda *_: Finding(None))
    result = theorem("fix x, y: real", "fix N: nat", "show x + N + y * y > 0", cache=False)
    assert result.verdict == "open" and {"x > 0", "N >= 1"} & set(result.steps[0].needs)


def test_a_prover_that_assumes_its_goal_proves_nothing(theorem, monkeypatch):
    monkeypatch.setattr(search, "prove", lambda context, claim, *_: assumed(claim))
    assert theorem("fix x: real", "show x * x >= 0", cache=False).verdict == "open"


@pytest.mark.parametrize(("module", "name"), [(search, "prove"), (derivation, "with_consequences")])
@pytest.mark.parametrize("error", [ZeroDivisionError, RecursionError, MemoryError])
def test_a_crash_in_the_prover_is_reported_and_is_not_remembered(theorem, monkeypatch, module, name, error):
    def crash(*_):
        raise error

    lines = ["fix x: real", f"assume x > {len(error.__name__ + name)}", "show x * x >= 0"]
    with monkeypatch.context() as patch:
        patch.setattr(module, name, crash)
        if error is ZeroDivisionError:
            with pytest.raises(InternalError, match="Traceback"):
                theorem(*lines)
        patch.delenv("REGRETPROOF_DEBUG")
        assert verdicts(result := theorem(*lines)) == [(4, "open")]
        assert ("bug in regretproof" if error is ZeroDivisionError else "stack or memory") in notes(result)
        assert theorem("fix x: real", "show x > 0").verdict == "refuted"
    assert theorem(*lines).ok


def test_proved_and_refuted_at_once_is_loud(checked, monkeypatch):
    def lie(self, claim, thorough):
        return Finding("refuted", Witness({})) if claim.args[1].data == 3 else Finding(None)

    monkeypatch.setattr(Search, "refute", lie)
    monkeypatch.setattr(Examination, "_is_passed_over", lambda *_: False)
    with pytest.raises(InternalError, match="both proved and refuted"):
        checked("theorem a:\n show 1 < 2\ntheorem b:\n show 1 < 3\n", cache=False)


def test_an_open_line_is_explained_on_request(theorem):
    lines = ["fix m, n: nat", "have m >= 0", "show n * n != 2 * (m + 1) * (m + 1)"]
    proved, left = (result := theorem(*lines, explain=True)).steps
    assert (proved.explanation, left.verdict) == (None, "open")
    assert left.explanation.lines()[0] in repr(result)
    assert json.loads(json.dumps(result.to_json()))["steps"][1]["explanation"]["effort"] > 0
    assert theorem(*lines).steps[1].explanation is None
