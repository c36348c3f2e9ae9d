import pytest
from regretproof.checking.results import InternalError
from regretproof.cli.display import proving


def test_a_contradiction_in_the_checker_ends_the_command_with_a_message():
    with pytest.raises(SystemExit, match="internal error: both"), proving("Checking"):
        raise InternalError("both proved and refuted")
