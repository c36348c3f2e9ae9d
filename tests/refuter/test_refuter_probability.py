"""Values that are built to meet hypotheses on random variables, and the judge of such values."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from regretproof.checking.second_opinion import _counterexample
from regretproof.evaluation.witnesses.judging import Judge, judged
from regretproof.language.reader import read_entries, read_files
from regretproof.language.source import split_blocks
from regretproof.refuter.search import Search

ENTRIES = {e.name: e for e in read_files(sorted(Path(__file__).parent.glob("probability_errata_*.txt")), {})}
# One for each way to build values. tests/benchmarks/refuter.py runs all the others.
PAIRS = [
    "tower",
    "pull_out",
    "increments",
    "azuma",
    "doob",
    "stopping",
    "stopped_square",
    "variation",
    "sample_mean",
    "hoeffding",
    "signs",
    "third_chance",
    "pairwise",
    "transitive",
    "conditional_independence",
    "minibatch",
    "sgd",
    "exp3_rounds",
    "sub_gaussian_noise",
    "iid_for_ever",
    "null_set",
    "confidence",
    "walk",
    "bellman",
]
ERRATA = [*(f"{name}_wrong" for name in PAIRS), *(name for name in ENTRIES if name.startswith("probability"))]


@pytest.mark.parametrize("name", ERRATA)
def test_an_error_is_refuted_on_few_outcomes(name):
    statement = ENTRIES[name].statement
    found = Search(statement).refute(statement.conclusion.term, thorough=True)
    assert found.verdict == "refuted" and len(found.witness.prior) <= 8
    stored = json.loads(json.dumps(found.witness.to_json()))
    assert Search(statement).confirm(statement.conclusion.term, stored).witness == found.witness


@pytest.mark.parametrize("name", PAIRS)
def test_a_true_statement_has_an_example_and_stands(name):
    statement = ENTRIES[name].statement
    search = Search(statement)
    assert search.example()
    assert search.refute(statement.conclusion.term, thorough=False).verdict is None
    assert all(map(search.plausible, [statement.meaning(statement.conclusion.term), *statement.premises]))


def entry(*lines):
    head = "theorem t:\nfix X, Y: random real\nfix M: nat -> random real\n"
    return read_entries([split_blocks(head + "\n".join(lines), Path("t.thm"))], {})[0]


VALUES = {"X": ["1", "1", "-1", "-1"], "Y": ["1", "-1", "1", "-1"], "M": ["0", ["1", "1", "-1", "-1"]]}
STORED = {"values": VALUES, "prior": ["1/4"] * 4, "given": [[0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1]]}


@pytest.mark.parametrize(
    ("claim", "truth"),
    [
        ("known(X, 1) and not known(X, 0) and not known(Y, 1)", True),
        ("known(X * Y, 2) and known(Y, 100)", True),  # what was shown earlier is not forgotten
        ("E(X + Y, given=1) == X and Var(X + Y, given=1) == 1 and P(X > Y, given=0) == 1/4", True),
        ("martingale(M)", True),
        ("martingale(lambda t: M[t]**2)", False),
        ("independent(X, Y) and independent(X, X * Y) and not independent(X, Y, X * Y)", True),
        ("all(independent(M[i] for i in range(n)) for n in nat)", False),
        ("all(independent(X if i == 3 else Y if i == 9 else 0 for i in range(n)) for n in nat)", True),
        ("all(independent(X if i == 3 or i == 9 else 0 for i in range(n)) for n in nat)", False),
        ("all(E(exp(s * X)) <= exp(s**2 / 2) for s in real)", True),
        ("all(E(exp(s * (X + Y) - s**2 / 2), given=1) <= exp(s * X) for s in real)", True),
    ],
)
def test_the_judge_decides(claim, truth):
    statement = entry(f"show {claim}").statement
    assert judged(statement, STORED, lambda judge: judge.evaluator.truth(statement.conclusion.term)) is truth


@pytest.mark.parametrize(
    "hypothesis",
    [
        "all(E(exp(s * X)) <= exp(s**2 / 3) for s in real)",
        "all(E(exp(s * (X + 1/1000))) <= exp(s**2) for s in real)",
        "all(E(exp(s * X), given=1) <= exp(s**2) for s in real)",
        "all(E(exp(s * X + 1)) <= exp(s**2) for s in real)",
        "all(E(exp(s * X + s * (s**2 - 1))) <= exp(s**2) for s in real)",
        "all(E(exp(s * X)) <= 1 for s in real for k in range(floor(s)))",
    ],
)
def test_a_false_bound_for_every_real_is_never_confirmed(hypothesis):
    assert judged(entry(f"assume {hypothesis}", "show True").statement, STORED, Judge.example) is None


@pytest.mark.parametrize(
    "change",
    [{"prior": ["1/2", "1/2", "0", "0"]}, {"given": [[0, 1]]}, {"given": [["0"] * 4]}, {"given": 1}],
)
def test_a_filtration_needs_positive_weights_and_an_entry_for_each(change):
    statement = entry("show True").statement
    assert judged(statement, STORED, Judge.example)
    assert judged(statement, STORED | change, Judge.example) is None


@pytest.mark.parametrize(("rows", "fails"), [("[[0, 0], [0, 1]]", False), ("[[0, 1]]", True)])
@pytest.mark.parametrize("others", ["", ", Y = 0, M = 0"])
def test_a_written_example_is_kept(rows, fails, others):
    line = f"example X = [1, -1], E = [1/2, 1/2], given = {rows}{others}"
    found = entry("assume E(X, given=0) == 0 and known(X, 1)", line, "show True")
    search = Search(found.statement, found.examples)
    assert bool(search.failed_examples()) == fails
    assert fails or str(search.example()).endswith(f"given = {rows}")


@pytest.mark.parametrize(
    ("claim", "ending"),
    [
        (
            "E(sqrt(X)) >= 0",
            "E = [1]; at the outcome = 0; sqrt(X) is undefined: square root of a negative number",
        ),
        ("implies(X >= 0, E(X) >= 0)", "E = [1/4, 3/4]; at the outcome = 0; left side -3/4, right side 0"),
    ],
)
def test_a_witness_speaks_as_the_text_does_and_avoids_null_outcomes(claim, ending):
    statement = entry(f"show {claim}").statement
    assert str(Search(statement).refute(statement.conclusion.term, thorough=False).witness).endswith(ending)


@pytest.mark.parametrize("name", ["pull_out_wrong", "increments_wrong", "pairwise_wrong", "transitive_wrong"])
def test_a_second_library_confirms_a_counterexample_and_no_other_values(name):
    statement = ENTRIES[name].statement
    witness = Search(statement).refute(statement.conclusion.term, thorough=True).witness
    constant = replace(witness, values=dict.fromkeys(witness.values, "0"))
    answers = [
        _counterexample(statement, statement.conclusion.term, each, False) for each in (witness, constant)
    ]
    assert answers == [True, False]
