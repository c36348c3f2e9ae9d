"""A sort among a theorem's tags restates it for that sort."""

import pytest
import regretproof
from regretproof.checking.run import load
from regretproof.errors import InputError
from regretproof.language import bundled

SQUARES = """
def is_short(x) = all(inner(x, y) <= norm(y) for y in vec)

theorem expand [real]:
    fix x, y: vec
    assume is_short(x)
    use inner_comm(a=x, b=y)
    show norm(x + y)**2 == norm(x)**2 + 2 * inner(x, y) + norm(y)**2

theorem on_numbers:
    fix a, y: real
    use expand(x=a)
    show a <= a
"""


def test_a_twin_has_the_other_sort_and_is_picked_by_use():
    vectors, reals, user = load([SQUARES])
    assert [entry.name for entry in (vectors, reals)] == ["expand", "expand_real"]
    assert {symbol.result for symbol in reals.statement.variables} == {"real"}
    assert len(vectors.uses) == 1 and reals.uses == []  # that lemma is only about vectors
    assert [use.lemma for use in user.uses] == [reals]


def test_a_twin_is_judged_by_itself():
    report = regretproof.check(
        "theorem t [real]:\n fix x, y: vec\n show inner(x, y)**2 == inner(x, x) * inner(y, y)"
    )
    assert (report["t"].verdict, report["t_real"].verdict) == ("refuted", "proved")


def test_a_theorem_without_vec_has_no_twin():
    with pytest.raises(InputError, match=r":1: the tag real .* has no vec"):
        load(["theorem t [real]:\n fix x: real\n show x <= x"])


@pytest.mark.parametrize("name", ["proj_obtuse_real", "sup_le_W", "jensen", "jensen_exp"])
def test_a_lemma_says_the_same_when_it_is_read_without_its_proof(name):
    whole, bare = bundled.standard(name).statement, bundled.standard_statement(name).statement
    assert whole.premises == bare.premises
    assert whole.meaning(whole.conclusion.term) is bare.meaning(bare.conclusion.term)
