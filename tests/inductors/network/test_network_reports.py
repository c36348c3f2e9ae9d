import pytest
from regretproof.cli.reports.figures import reconciled
from regretproof.inductors.network.balls import Enclosure
from regretproof.inductors.network.sampling import Estimate


@pytest.mark.parametrize(
    ("found", "bits", "upper"),
    [
        (Estimate(15, 0.1, 16), 15, 16),
        (Estimate(20.1, 0.1, 21), 20, 20),
        (Estimate(30, 0.1, 31), None, 20),
        (Estimate(5, 0.1, 6), None, 20),
        (Estimate(upper=18), None, 18),
    ],
)
def test_an_estimate_never_contradicts_the_enclosure(found, bits, upper):
    shown = reconciled(found, Enclosure(10, 20))
    assert (shown.bits, shown.upper) == (bits, upper)
