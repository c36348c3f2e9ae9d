import numpy as np
import pytest
from regretproof.inductors.network.certified.inscribed import covering_cells
from regretproof.inductors.network.problem import Points, distinct_rows


@pytest.mark.parametrize(("points", "count"), [(2, 1), (3, 2), (37, 5), (37, 36), (129, 128), (1000, 64)])
def test_the_cells_cover_every_point(points, count):
    x = np.random.default_rng(points).normal(size=(points, 3)).round(1)
    mid, radius = covering_cells(Points(x), count)
    assert count / 2 < len(mid) <= count
    assert (abs(x[:, None] - mid) <= radius).all(2).any(1).all()


@pytest.mark.parametrize("width", [1, 3, 9])
def test_distinct_rows_are_those_of_numpy(width):
    x = np.random.default_rng(width).integers(-1, 2, (200, width)).astype(float)
    for found, expected in zip(distinct_rows(x), np.unique(x, axis=0, return_counts=True), strict=True):
        assert np.array_equal(found, expected)
