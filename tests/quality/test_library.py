import pytest
import regretproof
from regretproof.checking.run import Options, check_entries
from regretproof.language import bundled
from regretproof.language.folders import PROOFS, SPEC

# The audit's test checks the other files, which are about the two papers.
TEXTBOOK = "concentration convex games generalisation linear_bandits solomonoff stochastic_descent"


def test_every_standard_lemma_is_proved():
    report = check_entries(list(bundled.library().values()), Options(jobs=1))
    assert [theorem.name for theorem in report.theorems if not theorem.ok] == []


@pytest.mark.parametrize("name", TEXTBOOK.split())
def test_the_whole_proofs_are_checked(name):
    files = [file for file in (SPEC / f"{name}.thm", PROOFS / f"{name}.thm") if file.exists()]
    report = regretproof.check(*files, jobs=1)
    assert report.theorems and [theorem.name for theorem in report if not theorem.ok] == []
