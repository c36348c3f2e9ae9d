"""Fuzzes the bundled inductors against their statements in spec/."""

from regretproof.errors import InputError
from regretproof.fuzzing.learners import chosen_seed
from regretproof.fuzzing.results import Result, Verdict
from regretproof.fuzzing.search import Budget, Progress, Search
from regretproof.fuzzing.subjects import engines, interpreted, mixtures, networks, pac_bayes, voters
from regretproof.fuzzing.subjects.subject import Subject

SUBJECTS: dict[str, type[Subject]] = {
    subject.name: subject
    for subject in (
        mixtures.Mixture,
        mixtures.Solomonoff,
        mixtures.SolomonoffOnAProgram,
        mixtures.SolomonoffInExpectation,
        networks.Grid,
        networks.GridInExpectation,
        networks.GridOneSided,
        networks.GridRealisable,
        networks.Polynomial,
        networks.Rigorous,
        pac_bayes.PacBayes,
        interpreted.Interpreted,
        voters.Majority,
        voters.BruteForce,
        voters.Classes,
        voters.Definition7,
        engines.AutomataEngine,
        engines.ProgramEngine,
    )
}
_GAME_BOUNDS = {"log-loss": "mixture_bound"}


def chosen_subjects(name: str | None, theorem: str | None = None) -> list[str]:
    if name is not None and name.endswith(".py"):
        raise InputError(f"name the learner in it, as {name}:factory or module:factory", name)
    if name is not None and name not in SUBJECTS:
        raise InputError(f"{name!r} is not module:factory, file.py:factory, or one of {', '.join(SUBJECTS)}")
    names = [name] if name else list(SUBJECTS)
    known = {known: None for name in names for known in SUBJECTS[name].theorems}
    wanted = theorem and _GAME_BOUNDS.get(theorem, theorem.replace("-", "_"))
    if wanted and wanted not in known:
        raise InputError(
            f"the bound {theorem} needs a target module:factory; the bundled are {', '.join(known)}"
        )
    return [name for name in names if not wanted or wanted in SUBJECTS[name].theorems]


def fuzz_subject(
    name: str,
    *,
    seed: int | None = None,
    examples: int | None = None,
    seconds: float | None = None,
    progress: Progress | None = None,
) -> Result:
    """By default the subject's own number of examples, which an expected violation always gets."""
    subject = SUBJECTS[chosen_subjects(name)[0]]()
    budget = Budget(seconds, examples)
    if budget == Budget() or subject.expected is not Verdict.NOT_FOUND:
        budget = Budget(examples=max(examples or 0, subject.examples))
    result = Result(name, subject.theorems[0], chosen_seed(seed), expected=subject.expected)
    return Search(subject, result, budget, progress).explore()
