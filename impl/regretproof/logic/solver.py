"""The one place where the kernel and the search ask Z3.

What a query costs depends on the queries that its context has seen, and a new context costs as much as
seventy usual queries. So a shared one answers only what takes a small part of the effort that is allowed.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

import z3

from regretproof.logic.smtlib import Theory

# Z3 counts its own work, so the same query gets the same answer on a fast or a slow machine.
FULL_EFFORT = 3_000_000
# Only a guard against the few operations that Z3 does not count.
SAFETY_MILLISECONDS = 30_000

_SHARED_EFFORT_DIVISOR = 20
_SMALL_QUERY = 400
_MAX_REMEMBERED = 5_000
_refuted: dict[tuple[str, Theory], int] = {}  # with the least effort that was enough
_shared: list[z3.Context] = []
_Answer = TypeVar("_Answer")
Reply = Callable[[str], str]


@contextmanager
def _borrowed(idle: list[z3.Context]) -> Iterator[z3.Context]:
    """A context that an exception interrupted may still hold assertions, so it is not used again."""
    if idle:
        context = idle.pop()
    else:
        context = z3.Context()
        z3.Z3_eval_smtlib2_string(context.ref(), "(set-option :produce-unsat-cores true)")
    yield context
    idle.append(context)


def _settled(
    ask: Callable[[z3.Context, int], _Answer | None], effort: int, may_share: bool
) -> _Answer | None:
    # To Z3, an effort of 0 is no limit.
    if may_share and (share := effort // _SHARED_EFFORT_DIVISOR):
        with _borrowed(_shared) as context:
            answer = ask(context, share)
        if answer is not None:
            return answer
    with _borrowed([]) as context:
        return ask(context, effort)


def conversation(talk: Callable[[Reply], _Answer | None], effort: int) -> _Answer | None:
    """`talk` gives SMT-LIB commands to a Z3 with no assertion, and returns None if that gives up.

    What it returns must follow from the formulas alone, and not from which core or model Z3 happens to name.
    """

    def ask(context: z3.Context, limit: int) -> _Answer | None:
        reply = partial(z3.Z3_eval_smtlib2_string, context.ref())
        reply(f"(push)(set-option :reproducible-resource-limit {limit})")
        answer = talk(reply)
        reply("(pop)")
        return answer

    return _settled(ask, effort, may_share=True)


def is_unsat(answer: str) -> bool | None:
    return {"unsat": True, "sat": False}.get(answer.strip())


def _is_polynomially_refuted(text: str, context: z3.Context, effort: int) -> bool | None:
    solver = z3.Tactic("qfnra-nlsat", context).solver()
    solver.set(rlimit=effort, timeout=SAFETY_MILLISECONDS)
    solver.from_string(text)
    return is_unsat(str(solver.check()))


def is_unsatisfiable(text: str, theory: Theory, effort: int = FULL_EFFORT) -> bool:
    if _refuted.get((text, theory), effort + 1) <= effort:
        return True
    if theory is Theory.LINEAR:
        is_refuted = conversation(lambda reply: is_unsat(reply(f"{text}(check-sat)")), effort)
    else:
        is_refuted = _settled(partial(_is_polynomially_refuted, text), effort, len(text) < _SMALL_QUERY)
    if is_refuted:
        if len(_refuted) >= _MAX_REMEMBERED:
            _refuted.clear()
        _refuted[text, theory] = effort
    return bool(is_refuted)
