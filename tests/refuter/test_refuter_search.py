import json
import os
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
from regretproof.checking.run import load
from regretproof.evaluation.witnesses.written import numeral, read
from regretproof.language.bundled import SPEC
from regretproof.language.reader import read_entries, read_files
from regretproof.language.source import split_blocks
from regretproof.logic.notation import plain
from regretproof.logic.terms import REAL, Symbol, le, make, number
from regretproof.refuter import stages
from regretproof.refuter.search import Search

HERE = Path(__file__).parent
CLASSIC = read_files([HERE.parent / "quality" / "batches" / "classic_steps.thm"], {})
AWKWARD = list(read_files([HERE / "awkward_errata.txt"], {}))
HARD_TO_MEET = {"standardised_maximum", "standardised_skew", "increasing_times", "positive_contraction"}
AWKWARD += [entry for entry in read_files([HERE / "paper_errata_2.txt"], {}) if entry.name in HARD_TO_MEET]
BUNDLED = {entry.name: entry for entry in read_files([SPEC], {})}
BOUNDS = ["mixture_bound", "network_mixture_bound", "hedge", "macleod_4", "perceptron", "bushnaq_2_1"]


def each(entries):
    return pytest.mark.parametrize("entry", list(entries), ids=lambda entry: entry.name)


def theorem(*lines):
    text = "theorem t:\n" + "".join(f"    {line}\n" for line in lines)
    return read_entries([split_blocks(text, Path("t.thm"))], {})[0]


def search_of(*lines):
    entry = theorem(*lines)
    return Search(entry.statement, entry.examples)


def refute(*lines, thorough=False):
    search = search_of(*lines)
    return search.refute(search.statement.conclusion.term, thorough)


@each(entry for entry in (*CLASSIC, *AWKWARD, BUNDLED["bushnaq_1_1_on_one_history"]) if entry.is_erratum)
def test_errata_are_refuted_and_the_stored_witness_confirms(entry):
    claim = entry.statement.conclusion.term
    found = Search(entry.statement).refute(claim, thorough=True)
    assert found.verdict == "refuted"
    stored = json.loads(json.dumps(found.witness.to_json()))
    assert Search(entry.statement).confirm(claim, stored).witness == found.witness


@each(entry for entry in CLASSIC if not entry.is_erratum)
def test_true_steps_are_tested_and_stand(entry):
    search, statement = Search(entry.statement), entry.statement
    found = search.refute(statement.conclusion.term, thorough=False)
    assert found.verdict is None and found.tested[0].isdigit()
    assert search.example()
    assert all(map(search.plausible, [statement.meaning(statement.conclusion.term), *statement.premises]))


@each(entry for entry in BUNDLED.values() if entry.examples)
def test_bundled_examples_are_confirmed(entry):
    assert Search(entry.statement, entry.examples).failed_examples() == []


@each(read_files([HERE / "hard_hypotheses.txt"], {}))
def test_an_example_is_found_and_the_stored_one_confirms(entry):
    stored = json.loads(json.dumps(Search(entry.statement).example().to_json()))
    assert Search(entry.statement).confirm_example(stored).to_json() == stored


@each(BUNDLED[name] for name in BOUNDS)
def test_weakened_bounds_are_refuted(entry):
    statement = entry.statement
    left, right = statement.conclusion.term.args
    for claim in (le(right, left), le(left, right - make("abs", right) * Fraction(1, 5))):
        assert Search(statement).refute(claim, thorough=True).verdict == "refuted"
    weaker = replace(statement, hypotheses=statement.hypotheses[1:])
    assert Search(weaker).refute(statement.conclusion.term, thorough=True).verdict


def test_a_counterexample_is_small_and_round():
    found = refute(
        "fix N: nat",
        "fix p: nat -> real",
        "assume all(p[i] > 0 for i in range(N)) and sum(p[i] for i in range(N)) == 1",
        "show -sum(p[i] * log2(p[i]) for i in range(N)) <= ln(N)",
    )
    assert str(found.witness) == "N = 2, p = [1/2, 1/2]; left side 1, right side ~0.693147"


@pytest.mark.parametrize(
    ("hypothesis", "claim"),
    [
        ("True", "x < 1e9000"),
        ("x > exp(1000)", "ln(x) < 2000"),
        ("x > 1", "x**0.001 < 3"),
        ("0 < x < 1e-8", "exp(x) <= 1 + x + x**2 / 2"),
        ("n >= 10", "prod(k for k in range(1, n + 1)) >= 2.507 * sqrt(n) * (n / exp(1))**n"),
    ],
)
def test_a_failure_past_the_range_or_precision_of_floats_is_found(monkeypatch, hypothesis, claim):
    monkeypatch.setattr(stages, "STAGES", [stage._replace(work=200_000) for stage in stages.STAGES[1:3]])
    assert (
        refute("fix x: real", "fix n: nat", f"assume {hypothesis}", f"show {claim}", thorough=True).verdict
        == "refuted"
    )


def test_a_quantified_claim_names_the_failing_index():
    witness = refute("show all(i * j < 12 for i in range(5) for j in range(4))").witness
    assert (witness.at, witness.left, witness.right) == ({"i": "4", "j": "3"}, "12", "12")


def test_an_undefined_term_is_named():
    found = refute(
        "fix N: nat",
        "fix p: nat -> real",
        "assume all(0 <= p[i] <= 1 for i in range(N))",
        "show sum(p[i] * ln(p[i]) for i in range(N)) <= 0",
    )
    witness = found.witness
    assert (found.verdict, witness.subterm, witness.at) == ("undefined", "ln(p[i])", {"i": "0"})
    assert witness.values == {"N": "1", "p": ["0"]}


def test_an_irrational_argument_is_shown_rounded():
    found = refute("let f(u: real) = ln(-u)", "show f(sqrt(2)) > 0")
    assert (found.verdict, found.witness.at) == ("undefined", {"u": "~1.41421"})


def test_a_sequence_that_falls_for_ever_is_given_by_a_recurrence():
    lines = "fix a: nat -> real", "assume all(0 < a[t + 1] < a[t] for t in nat)", "show a[9] < 5"
    assert refute(*lines).witness.recurrences == ["a[n + 1] == rate(a) * a[n]"]


def test_refuted_comes_before_undefined():
    assert refute("fix x: real", "show ln(x) <= 2").verdict == "refuted"


def test_a_quantifier_that_is_false_but_undefined_is_not_refuted():
    assert refute("show all(1 / (i - 2) > 0 for i in range(3))").verdict == "undefined"
    assert refute("show all(1 / (n - 77) > 1 for n in nat)").verdict == "undefined"


@pytest.mark.parametrize("claim", ["(x + 1 / 10**30) - x > 0", "exp(-1000 * x**2 - 1000) > 0"])
def test_rounding_refutes_nothing(claim):
    search = search_of("fix x: real", f"show {claim}")
    term = search.statement.conclusion.term
    assert search.refute(term, thorough=False).verdict is None
    assert search.plausible(search.statement.meaning(term))


def undefined_hypothesis(*hypotheses):
    search = search_of("fix T: nat", "fix eta: real", *(f"assume {line}" for line in hypotheses), "show True")
    return search.undefined_hypothesis(search.statement.hypotheses).witness


@pytest.mark.parametrize(
    ("hypotheses", "subterm"),
    [
        (["eta == 1 / T"], "1 / T"),
        (["eta > 0", "sqrt(ln(1 / eta)) <= 1"], "sqrt(ln(1 / eta))"),
        (["eta == 1 / T", "ln(T) > 5"], "1 / T"),
        (["1 / (eta * 73 - 1234) > 0"], "1 / (eta * 73 - 1234)"),
    ],
)
def test_an_undefined_hypothesis_is_found(hypotheses, subterm):
    assert undefined_hypothesis(*hypotheses).subterm == subterm


def test_a_hypothesis_is_defined_if_another_excludes_the_gap():
    assert undefined_hypothesis("eta == 1 / T", "T > 0") is None


@pytest.mark.parametrize(
    ("value", "text"),
    [
        *(
            (Fraction(text), text)
            for text in ("0", "-3/4", "1/10", "1/32", "7/300", "-0.48", "1000000", "2.2e-26")
        ),
        (Fraction(10**9990), "1e9990"),
        (Fraction(10**20 + 1), str(10**20 + 1)),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_number_is_written_exactly_and_briefly(value, text):
    assert numeral(value) == text
    assert plain(read(text.lstrip("-"), Symbol("x", REAL))) is number(abs(value))


def test_a_side_that_cancels_is_still_shown_to_six_digits():
    witness = refute("show 1 - 1 / (1 + exp(-100)) > 1", thorough=True).witness
    assert witness.left == "~3.72008e-44"


def test_a_partial_example_is_completed_and_a_wrong_one_is_reported():
    search = search_of(
        "fix x, y: real",
        "fix a: nat -> real",
        "assume y == x**2 and all(a[n] > 0 for n in nat)",
        "example a = lambda n: 1000 - n",
        "example x = sqrt(ln(2))",
        "show y >= 0",
    )
    assert [example.line for example in search.failed_examples()] == [5]
    assert search.example().values["y"] == "ln(2)"


def test_an_example_is_found_where_a_history_ends_a_range():
    assert search_of("fix h: H", "assume all(h[t] < 2 for t in range(len(h)))", "show True").example()


def test_contradictory_hypotheses_have_no_example():
    search = search_of("fix x: real", "assume exp(x) == 0", "show False")
    assert search.example() is None
    assert search.plausible(search.statement.conclusion.term)


@pytest.mark.parametrize(
    "stored",
    [
        *(None, 3, "x", [], {}, {"values": []}, {"values": {"N": "1"}}),
        *(
            {"values": {"N": N, "p": "-1"}}
            for N in ("0", "-1", "1/2", "1/0", "10**10**11", "__import__('os')", 1)
        ),
        *({"values": {"N": "1", "p": p}} for p in ("1", [], [["-1"]], {"0": "-1"}, "-2", "lambda: -1", "(")),
        {"values": {"N": "1", "p": "-1"}, "prior": ["2"]},
    ],
)
def test_junk_confirms_nothing(stored):
    search = search_of(
        "fix N: nat", "fix p: nat -> real", "assume p[0] > -2", "show sum(p[i] for i in range(N)) >= 0"
    )
    claim = search.statement.conclusion.term
    assert search.confirm(claim, {"values": {"N": "1", "p": "-1"}}).verdict == "refuted"
    assert search.confirm(claim, stored).verdict is None


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("all(p[i] <= 1 for i in range(N))", True),
        ("all(p[i] > 0 for i in range(N))", False),
        ("all(p[i] <= 1 for i in nat)", False),
        ("all(implies(u > 2, u * p[0] <= 1) for u in real)", False),
        ("implies(all(n < 1000 for n in nat), False)", True),
        ("any(n > 1000 for n in nat)", True),
        ("1 / (p[0] - p[0]) > 1", True),
    ],
)
def test_plausible_is_false_only_where_that_is_clear(formula, expected):
    search = search_of(
        "fix N: nat",
        "fix p: nat -> real",
        "assume all(p[i] >= 0 for i in range(N)) and sum(p[i] for i in range(N)) == 1",
        f"show {formula}",
    )
    assert search.plausible(search.statement.meaning(search.statement.conclusion.term)) is expected


def test_an_answer_does_not_depend_on_earlier_questions():
    entry = next(entry for entry in CLASSIC if entry.name == "markov_signed")
    claim, used = entry.statement.conclusion.term, Search(entry.statement)
    used.refute(le(*claim.args[::-1]), thorough=False)
    used.plausible(entry.statement.meaning(claim))
    used.example()
    assert used.refute(claim, thorough=False) == Search(entry.statement).refute(claim, thorough=False)


def test_answers_do_not_depend_on_hashing_and_quick_ones_need_no_heavy_import():
    script = f"""
import sys
from pathlib import Path
from regretproof.language.reader import read_files
from regretproof.refuter.search import Search
for entry in read_files([Path({str(CLASSIC[0].file)!r})], {{}})[-12:]:
    print(Search(entry.statement).refute(entry.statement.conclusion.term, False))
assert not {{"z3", "numpy", "sympy"}} & sys.modules.keys()
"""
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("sort", ["nat", "real"])
def test_repeated_squaring_is_given_up(sort):
    squares = f"rec f(n: nat): {sort}", "f(0) = 2", "f(n + 1) = f(n) * f(n)"
    assert refute(*squares, "show f(100) > 0").verdict is None
    assert refute("fix N: nat", *squares, "show f(N) < 1000").verdict == "refuted"


def test_a_true_claim_is_plausible_though_floats_round_a_hypothesis_to_a_tie():
    (entry,) = load(
        [
            "theorem t:\n fix d: nat\n fix beta, v: nat -> real\n"
            " assume sum(abs(beta[j] + v[j]) for j in range(d)) <= sum(abs(beta[j]) for j in range(d))\n"
            " show (sum(abs(v[j]) for j in range(d) if beta[j] == 0)\n"
            "  <= sum(abs(v[j]) for j in range(d) if beta[j] != 0))"
        ]
    )
    assert Search(entry.scope).plausible(entry.scope.meaning(entry.scope.conclusion.term))


def _only(*lines):
    text = "\n    ".join(["theorem t:", *lines])
    return read_entries([split_blocks(text, Path("t.thm"))], {})[0].statement


def test_an_example_is_not_zero_where_it_need_not_be():
    hypothesis = "assume all(abs(x[i]) <= c for i in range(n))"
    statement = _only(
        "fix n: nat", "fix c, y: real", "fix x: nat -> real", hypothesis, "show y <= abs(y) + c"
    )
    values = Search(statement).example().values
    assert "0" not in [values["n"], values["c"], values["y"], *values["x"]]


def test_a_long_counterexample_is_printed_whole():
    statement = _only("fix x: nat -> real", "assume all(x[i] == i for i in range(20))", "show x[19] < 19")
    witness = Search(statement).refute(statement.conclusion.term, thorough=True).witness
    assert f"x = {list(range(20))}" in str(witness)


def test_the_end_of_a_range_may_be_negative():
    claim = "show sum(f[t] for t in range(k + 1, 1)) < 1"
    statement = _only("fix k: int", "fix f: int -> real", claim)
    assert Search(statement).refute(statement.conclusion.term, thorough=False).verdict == "refuted"
