"""The one place where the kernel asks Z3."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import z3

from regretproof.logic.smtlib import Theory

# Z3 counts its own work, so the same query gets the same answer on a fast or a slow machine.
FULL_EFFORT = 3_000_000
# Only a guard against the few operations that Z3 does not count.
SAFETY_MILLISECONDS = 30_000

_SMALL_QUERY = 400
_refuted: set[str] = set()
_idle: list[z3.Context] = []


@contextmanager
def _reused_context() -> Iterator[z3.Context]:
    """A context that an exception interrupted may still hold assertions, so it is not used again."""
    if _idle:
        context = _idle.pop()
    else:
        context = z3.Context()
        z3.Z3_eval_smtlib2_string(context.ref(), "(set-option :produce-unsat-cores true)")
    yield context
    _idle.append(context)


@contextmanager
def scope(effort: int) -> Iterator[Callable[[str], str]]:
    """Gives Z3's replies to SMT-LIB commands, starting from no assertion. A bad command raises.

    One solver serves every scope, since making a solver costs several times more than a usual query.
    """
    with _reused_context() as context:
        reply = partial(z3.Z3_eval_smtlib2_string, context.ref())
        reply(f"(push)(set-option :reproducible-resource-limit {effort})")
        yield reply
        reply("(pop)")


def _is_linearly_refuted(text: str, effort: int) -> bool:
    with scope(effort) as reply:
        return reply(f"{text}(check-sat)").strip() == "unsat"


def _is_polynomially_refuted(text: str, effort: int) -> bool:
    with _reused_context() as reused:
        # A hard search depends on the order in which a context made its terms, so it gets a new one.
        solver = z3.Tactic("qfnra-nlsat", reused if len(text) < _SMALL_QUERY else z3.Context()).solver()
        solver.set(rlimit=effort, timeout=SAFETY_MILLISECONDS)
        solver.from_string(text)
        return bool(solver.check() == z3.unsat)


def is_unsatisfiable(text: str, theory: Theory, effort: int = FULL_EFFORT) -> bool:
    is_refuted_by = _is_linearly_refuted if theory is Theory.LINEAR else _is_polynomially_refuted
    if text not in _refuted and is_refuted_by(text, effort):
        _refuted.add(text)
    return text in _refuted
