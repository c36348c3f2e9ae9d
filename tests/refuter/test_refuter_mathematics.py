"""Values that are built to meet hypotheses on functions, matrices and series."""

import json
from pathlib import Path

import pytest
from regretproof.language.reader import read_files
from regretproof.refuter.search import Search

ERRATA = {entry.name: entry for entry in read_files([Path(__file__).with_name("mathematics_errata.txt")], {})}
# One for each way to build values. tests/benchmarks/refuter.py runs all the others.
WAYS = {
    "a quadratic": "cocoercive_without_convexity",
    "a hinge": "gradient_of_a_mean",
    "a hinge and its minimiser": "gap_by_half_the_inner_product",
    "a kink at the point": "subgradient_step_descends",
    "a function that is steep outside its set": "lipschitz_on_a_set_bounds_subgradients",
    "a set that is not convex": "projection_on_any_closed_set",
    "matrices in order": "squaring_keeps_the_order",
    "rotations": "rotations_commute",
    "a second moment": "isotropic_is_short",
    "signs": "signs_of_any_size",
    "a sequence that only nears its limit": "square_summable_is_summable",
    "a list with a given series": "finite_support",
    "a series that falls doubly exponentially": "peeling_constant",
    "a gradient under an integral": "slope_along_a_segment",
}


@pytest.mark.parametrize("way", WAYS)
def test_an_error_is_refuted_by_small_values(way):
    statement = ERRATA[WAYS[way]].statement
    found = Search(statement).refute(statement.conclusion.term, thorough=True)
    assert found.verdict == "refuted" and (found.witness.dim or 0) <= 3 and len(str(found.witness)) < 250
    stored = json.loads(json.dumps(found.witness.to_json()))
    assert Search(statement).confirm(statement.conclusion.term, stored).witness == found.witness
