"""The normal form of the comparisons in a formula."""

from regretproof.logic.terms import Term
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, rewritten
from regretproof.prover.formulas import is_known_to_solver
from regretproof.prover.normal.core import normal
from regretproof.prover.polynomials import Stuck


def normal_formula(context: Context, formula: Term) -> Fact:
    """`formula == the same with the sides of its comparisons in normal form`."""
    steps = []

    def walk(part: Term) -> None:
        if is_known_to_solver(part):
            for arg in part.args:
                walk(arg)
        else:
            try:
                steps.append(normal(context, part))
            except Stuck:
                return

    walk(formula)
    return rewritten(formula, steps)
