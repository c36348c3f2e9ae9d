import pytest
from regretproof.inductors.lazy_jit import LazyLoop


@pytest.fixture(params=["interpreted", "compiled"], scope="module")
def tier(request):
    """Runs a test in each of the two ways that the loops can run."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(LazyLoop, "is_compiled", lambda self, expected=0: request.param == "compiled")
        yield request.param
