"""The one place where the kernel and the search ask Z3.

What a query costs, and which core Z3 names, depend on the queries that its context has seen.
A new context costs as much as seventy usual queries, so one is shared only where that cannot show.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

import z3

from regretproof.logic.smtlib import Theory

# Z3 counts its own work, so the same query gets the same answer on a fast or a slow machine.
FULL_EFFORT = 3_000_000
# Only a guard against the few operations that Z3 does not count.
SAFETY_MILLISECONDS = 30_000

# A shared context answers only with this share of the effort, far from where a new one would give up.
_SHARED_EFFORT_DIVISOR = 30
_SMALL_QUERY = 400
_MAX_REMEMBERED = 5_000
_refuted: dict[tuple[str, Theory], int] = {}  # with the least effort that was enough
_shared: list[z3.Context] = []
_of_this_search = ContextVar[list[z3.Context]]("Z3 contexts")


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


@contextmanager
def _commands(context: z3.Context, effort: int) -> Iterator[Callable[[str], str]]:
    reply = partial(z3.Z3_eval_smtlib2_string, context.ref())
    reply(f"(push)(set-option :reproducible-resource-limit {effort})")
    yield reply
    reply("(pop)")


@contextmanager
def isolated() -> Iterator[None]:
    """The scopes of one search share a context with each other, and with nothing before or after."""
    token = _of_this_search.set([])
    try:
        yield
    finally:
        _of_this_search.reset(token)


@contextmanager
def scope(effort: int) -> Iterator[Callable[[str], str]]:
    """Gives Z3's replies to SMT-LIB commands, starting from no assertion. A bad command raises."""
    with _borrowed(_of_this_search.get([])) as context, _commands(context, effort) as reply:
        yield reply


def _answer(text: str, theory: Theory, effort: int, idle: list[z3.Context]) -> str:
    with _borrowed(idle) as context:
        if theory is Theory.LINEAR:
            with _commands(context, effort) as reply:
                return reply(f"{text}(check-sat)").strip()
        solver = z3.Tactic("qfnra-nlsat", context).solver()
        solver.set(rlimit=effort, timeout=SAFETY_MILLISECONDS)
        solver.from_string(text)
        return str(solver.check())


def is_unsatisfiable(text: str, theory: Theory, effort: int = FULL_EFFORT) -> bool:
    if _refuted.get((text, theory), effort + 1) <= effort:
        return True
    answer = "unknown"
    # To Z3, an effort of 0 is no limit.
    if (share := effort // _SHARED_EFFORT_DIVISOR) and (theory is Theory.LINEAR or len(text) < _SMALL_QUERY):
        answer = _answer(text, theory, share, _shared)
    if answer == "unknown":
        answer = _answer(text, theory, effort, [])
    if answer == "unsat":
        if len(_refuted) >= _MAX_REMEMBERED:
            _refuted.clear()
        _refuted[text, theory] = effort
    return answer == "unsat"
