"""The steps of a proof that the kernel leaves to Z3 or to algebra, as SMT-LIB for any other solver."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile

from regretproof.checking.replay import premises
from regretproof.checking.results import Opinion
from regretproof.errors import missing_extra
from regretproof.files import write_whole, writing
from regretproof.logic import kernel
from regretproof.logic.kernel import Theorem
from regretproof.logic.smtlib import Theory

# cvc5 counts its own work, so its answers do not depend on the machine.
# Past this limit its numbers grow, and it spends minutes on a few more answers.
_EFFORT = 6_000
# Its complete nonlinear procedure can ignore the limit, so it gets only the shortest scripts.
_COMPLETE = {"nl-cov": "true", "nl-ext": "light", "rlimit-per": "30000"}
_SHORT = 450
_ANSWERS = ("unsat", "unknown", "sat")  # in the order of an opinion's counts


def prepare(folder: Path | None, second_opinion: bool) -> None:
    """Refuses at once what would fail only after the proofs are found."""
    if second_opinion and find_spec("cvc5") is None:
        raise missing_extra("cvc5", "a second opinion")
    if folder is not None:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()


def _query(theorem: Theorem) -> str | None:
    if theorem.rule == "decide":
        goal, given, theory = theorem.inputs
        return kernel.query(goal, tuple(premise.claim for premise in given), theory)
    if theorem.rule == "algebra":
        return kernel.query(theorem.claim, tuple(sorted(theorem.hypotheses, key=repr)), Theory.POLYNOMIAL)
    return None


def texts(theorems: Sequence[Theorem]) -> list[str]:
    """Scripts that must each be unsatisfiable, for these theorems and for the lemmas under them."""
    seen, waiting = set(theorems), list(dict.fromkeys(theorems))
    for theorem in waiting:
        fresh = [premise for premise in dict.fromkeys(premises(theorem)) if premise not in seen]
        seen.update(fresh)
        waiting += fresh
    queries = dict.fromkeys(filter(None, map(_query, waiting)))
    return [f"(set-logic ALL)\n(set-info :status unsat)\n{query}\n(check-sat)\n" for query in queries]


def export(scripts: Iterable[str], folder: Path) -> None:
    with writing(folder):
        for old in folder.glob("*.smt2"):
            if old.stem.isdigit():
                old.unlink()
        for number, script in enumerate(scripts, 1):
            write_whole(folder / f"{number:04}.smt2", script.encode())


def _cvc5(script: str, settings: dict[str, str]) -> str:
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    for name, value in {"rlimit-per": str(_EFFORT), "incremental": "false", **settings}.items():
        solver.setOption(name, value)
    parser = cvc5.InputParser(solver)
    # Told the expected status, cvc5 would abort where it should answer.
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script.replace("(set-info :status unsat)", ""), "")
    reply = "the script asks nothing"
    try:
        while not (command := parser.nextCommand()).isNull():
            if (reply := command.invoke(solver, parser.getSymbolManager()).strip()).startswith("(error"):
                break
    except RuntimeError as error:
        return str(error)
    return "unknown" if reply.startswith("unknown") else reply


@lru_cache(maxsize=2_000)
def _answer(script: str) -> str:
    """One of `_ANSWERS`, or else what cvc5 said against the script."""
    answer = _cvc5(script, {})
    if answer == "unknown" and len(script) <= _SHORT and (second := _cvc5(script, _COMPLETE)) in _ANSWERS:
        return second
    return answer


def second_opinion(scripts: Iterable[str]) -> tuple[Opinion, list[str]]:
    """The counts, and a message for each script that cvc5 refused."""
    answers = list(map(_answer, scripts))
    refusals = (" ".join(answer.split()) for answer in answers if answer not in _ANSWERS)
    errors = [
        f"cvc5 could not read an obligation, so that step has no second opinion: {r:.200}" for r in refusals
    ]
    return Opinion(*map(answers.count, _ANSWERS)), errors
