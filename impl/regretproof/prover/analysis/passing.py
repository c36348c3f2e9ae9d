"""Passes to the limit, from partial sums and from integrals up to a point."""

from collections.abc import Sequence
from functools import partial

from regretproof.logic.substitution import call
from regretproof.logic.terms import REAL, ZERO, Term, eq, le, make
from regretproof.prover.analysis.asymptotics import Asymptotics
from regretproof.prover.analysis.convergence import far_start
from regretproof.prover.context import Context, Search
from regretproof.prover.facts import Fact, by_z3, rewritten
from regretproof.prover.normal.extents import Extent
from regretproof.prover.signs.side_conditions import by_lemma


def up_to(total: Term, end: Term) -> Term:
    """The part of a series or of an integral up to infinity that comes before the end."""
    return (
        make("sum", ZERO, end, *total.args)
        if total.op == "series"
        else make("riemann", total.args[0], end, total.args[1])
    )


class Passage(Asymptotics):
    """It knows the limits of the totals' parts."""

    def __init__(self, context: Context, totals: Sequence[Term], prove: Search, *starts: Term) -> None:
        lows = (total.args[0] for total in totals if total.op == "improper")
        super().__init__(
            context, far_start(ZERO, context.fresh(REAL), *dict.fromkeys((*starts, *lows))), prove
        )
        for total in totals:
            limit = by_lemma(context, f"{total.op}_limit", **Extent.of(total).values, f=total.args[-1])
            if limit and total.op == "improper":
                reached = call(limit.left, self.x)
                is_past = by_z3(eq(reached.args[1], self.x), [self.inner.known[le(self.start, self.x)]])
                limit = self.limit_as(limit, rewritten(reached, [is_past]), tidy=False)
            self.know([limit] if limit else [])

    def at_least_zero(self, pointwise: Fact | None) -> Fact | None:
        """From `0 <= F(x)` or `0 == F(x)` past the start, the same of the limit."""
        limit = pointwise and self.limit(pointwise.right)
        if pointwise is None or limit is None:
            return None
        name = "approaches_at_least" if pointwise.claim.op == "le" else "approaches_constant"
        values = {"F": pointwise.right, "L": limit.right, "a": self.start, "c": ZERO}
        return self.lemma(name, limit, self.from_start(pointwise), **values)


def change(context: Context, extent: Extent, f: Term, F: Term, prove: Search, *given: Fact) -> Fact | None:
    """The integral of f, by the fundamental theorem, if F is its antiderivative."""
    apply = partial(context.library.apply, f"{extent.op}_fundamental", partial(prove, context), *given)
    if extent.op == "riemann":
        return apply(**extent.values, f=f, F=F)
    far = Asymptotics(context, far_start(ZERO, context.fresh(REAL), *extent.ends), prove)
    limit = far.limit(call(F, far.x))
    return limit and apply(limit, **extent.values, f=f, F=F, L=limit.right)
