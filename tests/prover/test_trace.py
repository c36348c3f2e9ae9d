"""What the search counts, and what it says of a line that it cannot prove."""

import json

import pytest
from regretproof.checking.cache import Cache
from regretproof.checking.proving import Attempt, Proofs
from regretproof.checking.run import load
from regretproof.checking.stack import with_deep_stack
from regretproof.prover.limits import Limit


@pytest.fixture(scope="module")
def derive():
    proofs = Proofs(Cache.opened(False))

    @with_deep_stack
    def run(lines, is_skipped=False):
        (entry,) = load(["\n    ".join(["theorem t:", "fix x, y: real", "fix n: nat", *lines.split("; ")])])
        attempt = Attempt(proofs, entry, lambda line: is_skipped)
        attempt.run()
        return attempt.derivation

    return run


def test_a_rule_counts_as_used_only_if_the_proof_rests_on_it(derive):
    trace = derive("assume x > 0; show ln(x) <= x - 1").trace
    assert trace.uses["ln_le_sub_one"] == trace.uses["gather lemmas"] == 1
    assert trace.tries["cancel factors"] and not trace.uses["cancel factors"]


def test_a_line_about_named_quantities_is_proved_without_unfolding_them(derive):
    lines = "let A = sum(exp(x * i) / (1 + y**2) for i in range(n)); assume A <= y; show 2 * A <= A + y"
    trace = derive(lines).trace
    assert [each.is_folded for each in trace.rounds] == [True] and not trace.tries["sum_linear"]


def test_a_definition_is_unfolded_where_the_line_needs_it(derive):
    derivation = derive(
        "let A = sum(2 * x * i for i in range(n)); show A == 2 * x * sum(i for i in range(n))"
    )
    assert derivation.derived.lines[0].claim in {theorem.claim for theorem in derivation.derived.theorems}
    assert not derivation.trace.rounds[-1].is_folded


def test_an_open_line_is_explained(derive, monkeypatch):
    derivation = derive(
        "assume x > 0; show sum(ln(x) for i in range(n)) <= sum(x + i for i in range(n))", True
    )
    monkeypatch.setattr(Limit.EFFORT, "most", 800)
    monkeypatch.setattr(Limit.CONSTRAINTS, "most", 0)
    explanation = with_deep_stack(derivation.explain)(derivation.derived.lines[0])
    assert explanation.rules["compare the parts that differ"] and explanation.lemmas["sum_le_sum"]
    assert any("ln(x) <= x + i" in each.text for each in explanation.subgoals)
    assert explanation.stopped_by.meaning == "800 steps for one line"
    assert "CONSTRAINTS" in [each.limit for each in explanation.limits]
    assert any("0 facts gathered for one goal" in row for row in explanation.lines())
    assert json.loads(json.dumps(explanation.to_json()))["effort"] == explanation.effort > 0
