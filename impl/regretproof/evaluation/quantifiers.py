"""Decides `all` and `any` over infinitely many values, which sampling never confirms."""

from regretproof.evaluation.outcomes import Undecided
from regretproof.evaluation.scalar import Scope, all_or_any
from regretproof.evaluation.sub_gaussian import by_hoeffding
from regretproof.evaluation.values import Generic
from regretproof.evaluation.walk import RIGOROUS, Walk
from regretproof.logic.terms import ARRAYS, Term


def decide_endless(walk: Walk, quantifier: Term, scope: Scope) -> bool | None:
    if by_hoeffding(RIGOROUS, walk, quantifier, scope):
        return True
    try:
        values = RIGOROUS.all_that_differ(quantifier)(walk, scope)
    except Undecided:
        # Z3 is better given the outer quantifier too, unless that would hide which function is meant.
        if any(isinstance(value, Generic) for value in scope) and quantifier.args[0].inputs[0] not in ARRAYS:
            raise
        from regretproof.evaluation.solving import decide  # Z3 is slow to import

        return decide(walk, quantifier, scope)
    return all_or_any(quantifier.op == "exists", [walk.call(quantifier.args[0], scope, v) for v in values])
