"""Asks Z3 whether a goal follows, before any proof is built."""

import re
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Literal

from regretproof.logic import kernel, smtlib, solver
from regretproof.logic.smtlib import Theory
from regretproof.logic.terms import Term, negation
from regretproof.prover.facts import Fact, by_z3
from regretproof.prover.limits import Limit


def _core(reply: solver.Reply, places: Iterable[int]) -> set[int] | Literal[False] | None:
    """Some of these premises that suffice; False if they do not, and None if Z3 gives up."""
    answer = solver.is_unsat(reply(f"(check-sat-assuming ({' '.join(f'p{place}' for place in places)}))"))
    return {*map(int, re.findall(r"\d+", reply("(get-unsat-core)")))} if answer else answer


def needed(goal: Term, premises: Sequence[Term]) -> list[int] | None:
    """The places of the premises from which the goal follows by linear arithmetic, if it does.

    Which core Z3 names depends on its past. So each premise, from the last on, goes if the rest suffice.
    """
    declarations, (denial, *texts) = smtlib.translate([negation(goal), *premises], Theory.LINEAR)
    tracked = "".join(map("(declare-const p{0} Bool)(assert (=> p{0} {1}))".format, count(), texts))
    enough: list[int] | None = None

    def talk(reply: solver.Reply) -> bool | None:
        nonlocal enough
        reply(f"{declarations}(assert {denial}){tracked}")
        core, kept, enough = _core(reply, range(len(texts))), list[int](), None
        while isinstance(core, set):
            enough = sorted(core)
            if (last := max(core - {*kept}, default=None)) is None:
                return True
            if (without := _core(reply, [*range(last), *kept])) is False:
                kept.append(last)
            else:
                core = without
        return core

    if solver.conversation(talk, Limit.LINEAR_EFFORT.most) is None:
        Limit.LINEAR_EFFORT.note_reached()
    return enough


def linear(goal: Term, premises: Sequence[Fact]) -> Fact | None:
    """The goal by linear arithmetic, from only the premises that it needs."""
    places = needed(goal, [fact.claim for fact in premises])
    return None if places is None else by_z3(goal, [premises[place] for place in places])


def nonlinear(goal: Term, premises: Sequence[Fact], effort: Limit) -> Fact | None:
    theory, claims = Theory.POLYNOMIAL, tuple(dict.fromkeys(fact.claim for fact in premises))
    is_valid = solver.is_unsatisfiable(kernel.query(goal, claims, theory), theory, effort.most)
    return by_z3(goal, premises, theory) if is_valid else None
