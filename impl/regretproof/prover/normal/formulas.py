"""The normal form of the comparisons in a formula."""

from regretproof.logic.terms import BOOL, Term
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, rewritten
from regretproof.prover.normal.core import normal
from regretproof.prover.polynomials import Stuck


def normal_formula(context: Context, formula: Term) -> Fact:
    """`formula == the same with the sides of its comparisons in normal form`."""
    steps = []

    def walk(part: Term) -> None:
        if part.sort is BOOL and part.op in ("and", "or", "not", "implies", "ite", "eq", "le", "lt"):
            for arg in part.args:
                walk(arg)
        else:
            try:
                steps.append(normal(context, part))
            except Stuck:
                return

    walk(formula)
    return rewritten(formula, steps)
