import gc
import os
import subprocess
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
os.environ["REGRETPROOF_DEBUG"] = "1"  # a crash in a search fails the test


def pytest_collection_finish():
    """The modules and tests live for the whole run, so collections would only walk over them again."""
    gc.freeze()
    gc.set_threshold(20_000, 50)


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in an empty folder and returns the finished process."""

    def run(*arguments, stdin=None):
        command = [sys.executable, "-m", "regretproof", *map(str, arguments)]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=tmp_path, timeout=600)

    return run
