"""The exact arithmetic of certificates, and their rounding."""

from itertools import combinations_with_replacement

import pytest
from flint import fmpq, fmpq_mat, fmpq_mpoly_ctx
from hypothesis import given
from hypothesis import strategies as st
from regretproof.prover.squares import rounding
from regretproof.prover.squares.families import Entry, Program, squares
from regretproof.prover.squares.ratios import Ratio

ROWS = st.lists(st.lists(st.integers(-3, 3), min_size=3, max_size=3), min_size=1, max_size=4)


@given(ROWS)
def test_a_gram_matrix_is_the_sum_of_its_squares(rows):
    gram = fmpq_mat(rows).transpose() * fmpq_mat(rows)
    found = squares(gram.tolist())
    assert len(found) == gram.rank() and all(weight > 0 for weight, _ in found)
    parts = (weight * fmpq_mat([vector]).transpose() * fmpq_mat([vector]) for weight, vector in found)
    assert sum(parts, fmpq_mat(3, 3)) == gram


def test_an_entry_beside_a_zero_diagonal_has_no_squares():
    assert squares(fmpq_mat([[0, 1], [1, 0]]).tolist()) is None


def test_a_ratio_is_in_lowest_terms():
    x, y = fmpq_mpoly_ctx.get(("x", 2), "lex").gens()
    ratio = Ratio(x * x - y * y) / Ratio(2 * x + 2 * y)
    assert (ratio.top, ratio.bottom) == ((x - y) / 2, 1)


def contraction(rate):
    """norm(x - g / 4)**2 <= rate * norm(x)**2, for a gradient with curvature between 1 and 3."""
    goal = {(0, 0): rate - 1, (0, 1): fmpq(1, 2), (1, 1): fmpq(-1, 16)}
    fact = {(0, 0): fmpq(-3), (0, 1): fmpq(4), (1, 1): fmpq(-1)}
    places = combinations_with_replacement(range(2), 2)
    entries = {Entry(0, k, m): {(k, m): fmpq(1 if k == m else 2)} for k, m in places}
    return Program(goal, {0: fact, **entries}, ["le"], [2], False, fmpq(1)).solutions()


def test_the_only_weight_of_a_tight_claim_is_found_exactly():
    assert rounding.certificate(contraction(fmpq(9, 16)), lambda _: None).value(0) == fmpq(3, 16)


@pytest.mark.parametrize("shortfall", [fmpq(1, 100), fmpq(1, 10**12)])
def test_a_false_claim_has_no_certificate_though_floats_cannot_tell(shortfall):
    assert rounding.certificate(contraction(fmpq(9, 16) - shortfall), lambda _: None) is None
