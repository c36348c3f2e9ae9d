"""The steps of a proof that the kernel leaves to Z3 or to algebra, as SMT-LIB for any other solver."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile

from regretproof.checking.replay import premises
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
_ANSWERS = {"unsat": True, "unknown": None, "sat": False}


class Unread(Exception):
    """Holds what cvc5 said against a script."""


def prepare(folder: Path | None, second_opinion: bool) -> None:
    """Refuses at once what would fail only after the proofs are found."""
    if second_opinion and find_spec("cvc5") is None:
        raise missing_extra("cvc5", "a second opinion")
    if folder is not None:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()


def _script(step: Theorem) -> str:
    """Of a step of `decide` or `algebra`. It must be unsatisfiable."""
    if step.rule == "decide":
        goal, given, theory = step.inputs
        query = kernel.query(goal, tuple(premise.claim for premise in given), theory)
    else:
        query = kernel.query(step.claim, tuple(sorted(step.hypotheses, key=repr)), Theory.POLYNOMIAL)
    return f"(set-logic ALL)\n(set-info :status unsat)\n{query}\n(check-sat)\n"


def steps_under(theorems: Sequence[Theorem]) -> list[Theorem]:
    """The theorems and all that they are made from, the steps of their lemmas included."""
    seen, steps = set(theorems), list(dict.fromkeys(theorems))
    for theorem in steps:
        fresh = [premise for premise in dict.fromkeys(premises(theorem)) if premise not in seen]
        seen.update(fresh)
        steps += fresh
    return steps


def scripts(theorems: Sequence[Theorem]) -> dict[str, Theorem]:
    """Each script under the theorems, with a step that it stands for."""
    return {_script(step): step for step in steps_under(theorems) if step.rule in ("decide", "algebra")}


def export(texts: Iterable[str], folder: Path) -> None:
    with writing(folder):
        for old in folder.glob("*.smt2"):
            if old.stem.isdigit():
                old.unlink()
        for number, text in enumerate(texts, 1):
            write_whole(folder / f"{number:04}.smt2", text.encode())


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
def by_cvc5(text: str) -> bool | None:
    """Whether the script is unsatisfiable; None if cvc5 cannot tell."""
    answer = _cvc5(text, {})
    if answer not in _ANSWERS:
        raise Unread(" ".join(answer.split()))
    if answer == "unknown" and len(text) <= _SHORT:
        answer = _cvc5(text, _COMPLETE)
    return _ANSWERS.get(answer)
