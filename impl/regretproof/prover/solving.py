"""Asks Z3 whether a goal follows, before any proof is built."""

import re
from collections.abc import Sequence

from regretproof.logic import kernel, smtlib, solver
from regretproof.logic.smtlib import Theory
from regretproof.logic.terms import Term, negation
from regretproof.prover.facts import Fact, by_z3

_LINEAR_EFFORT = 200_000


def needed(goal: Term, premises: Sequence[Term]) -> list[int] | None:
    """The places of the premises from which the goal follows by linear arithmetic, if it does."""
    declarations, (denial, *texts) = smtlib.translate([negation(goal), *premises], Theory.LINEAR)
    selectors = [f"p{place}" for place in range(len(texts))]
    tracked = "".join(map("(declare-const {0} Bool)(assert (=> {0} {1}))".format, selectors, texts))
    with solver.scope(_LINEAR_EFFORT) as reply:
        answer = reply(
            f"{declarations}(assert {denial}){tracked}(check-sat-assuming ({' '.join(selectors)}))"
        )
        if answer.strip() != "unsat":
            return None
        return sorted(map(int, re.findall(r"\d+", reply("(get-unsat-core)"))))


def linear(goal: Term, premises: Sequence[Fact]) -> Fact | None:
    """The goal by linear arithmetic, from only the premises that it needs."""
    places = needed(goal, [fact.claim for fact in premises])
    return None if places is None else by_z3(goal, [premises[place] for place in places])


def nonlinear(goal: Term, premises: Sequence[Fact], effort: int) -> Fact | None:
    theory, claims = Theory.POLYNOMIAL, tuple(dict.fromkeys(fact.claim for fact in premises))
    is_valid = solver.is_unsatisfiable(kernel.query(goal, claims, theory), theory, effort)
    return by_z3(goal, premises, theory) if is_valid else None
