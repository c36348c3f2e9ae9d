"""Decides `all` and `any` over infinitely many values, which sampling never confirms."""

from itertools import count

from regretproof.evaluation.outcomes import Undecided, Undefined
from regretproof.evaluation.scalar import Scope, all_or_any
from regretproof.evaluation.values import Generic, Value
from regretproof.evaluation.walk import RIGOROUS, Walk
from regretproof.logic.terms import HISTORY, INT, Term


def _representatives(walk: Walk, quantifier: Term, scope: Scope) -> list[Value]:
    """Finitely many values, such that the body takes the same steps at any other value as at one of them."""
    function = quantifier.args[0]
    sort = function.inputs[0]
    low, high = RIGOROUS.ends(quantifier)(walk, scope) if sort is INT else (None, None)
    exceptions: set[Value] = set()
    thresholds = {end for end in (low, high) if end is not None} or {0}
    open_sides = [direction for direction, end in ((1, high), (-1, low)) if end is None]
    for direction in open_sides if sort is INT else [0]:
        try:
            walk.call(function, scope, Generic(direction, exceptions, thresholds))
        except Undefined:
            continue  # a concrete value past the others shows it again
    if sort is not INT:
        others = ((0,) * n if sort is HISTORY else n for n in count())
        return [*sorted(exceptions), next(other for other in others if other not in exceptions)]
    marks = thresholds | exceptions
    near = walk.span(min(thresholds) - 1, max(thresholds) + 2)
    return sorted({*near, *exceptions, min(marks) - 1, max(marks) + 1})


def decide_endless(walk: Walk, quantifier: Term, scope: Scope) -> bool | None:
    try:
        values = _representatives(walk, quantifier, scope)
    except Undecided:
        if any(isinstance(value, Generic) for value in scope):
            raise
        from regretproof.evaluation.solving import decide  # Z3 is slow to import

        return decide(walk, quantifier, scope)
    return all_or_any(quantifier.op == "exists", [walk.call(quantifier.args[0], scope, v) for v in values])
