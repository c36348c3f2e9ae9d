import regretproof
from regretproof.checking.run import Options, check_entries
from regretproof.language import bundled
from regretproof.language.folders import PROOFS, SPEC


def test_every_standard_lemma_is_proved():
    report = check_entries(list(bundled.library().values()), Options(jobs=1))
    assert [theorem.name for theorem in report.theorems if not theorem.ok] == []


def test_the_bounds_of_convex_optimisation_are_proved():
    report = regretproof.check(SPEC / "convex.thm", PROOFS / "convex.thm")
    assert [theorem.verdict for theorem in report if theorem.ok] == ["proved"] * 4


def test_the_bounds_of_the_games_are_proved():
    report = regretproof.check(SPEC / "games.thm", PROOFS / "games.thm")
    assert [theorem.name for theorem in report if not theorem.ok] == [] and "exp3" in repr(report)
