"""One view of `E(...)` and of `E(..., given=t)` at one outcome, so that each lemma is written once.

The lemmas speak of the conditional mean. Before time 0 nothing is known, and there it is the plain one.
"""

from __future__ import annotations

from collections.abc import Mapping

from regretproof.logic.substitution import function_of
from regretproof.logic.terms import Term, number, subterms
from regretproof.prover.algebra.polynomials import Poly
from regretproof.prover.context import Context, Search
from regretproof.prover.facts import Fact, chain, detached, discharged, flipped, rewritten
from regretproof.prover.formulas import SOME_OUTCOME, has_parts
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.operator_kinds import CONDITIONAL_MEANS
from regretproof.prover.signs.side_conditions import by_lemma, evident, introduce

_BEFORE_START = number(-1)


def _unconditional(context: Context, claim: Term) -> Fact | None:
    """`claim == the same with plain means in the place of those before time 0`."""
    means = (term for term in subterms(claim) if term.op in CONDITIONAL_MEANS and not term.loose)
    equations = [
        by_lemma(context, f"{mean.op}_before_start", t=_BEFORE_START, w=mean.args[1], f=mean.args[2])
        for mean in means
        if mean.args[0] is _BEFORE_START
    ]
    if not all(equations):
        return None
    outer = rewritten(claim, list(filter(None, equations)))
    inner = _unconditional(context, outer.right) if equations else outer
    return inner and chain(outer, inner)


def _premise(context: Context, claim: Term, known: Mapping[Term, Fact], prove: Search) -> Fact | None:
    def inside(inner: Context, part: Term) -> Fact | None:
        return _premise(inner, part, known, prove)

    if claim in known:
        return known[claim]
    if claim.op in ("bounded", "bounded_entries"):
        return evident(context, claim)
    if claim.op == "implies" and claim.args[0].op == "agree" and claim.args[0].args[2] is _BEFORE_START:
        found = inside(context, claim.args[1])
        return found and discharged(claim.args[0], found)
    if has_parts(claim):
        return introduce(context, claim, inside)
    equation = _unconditional(context, claim)
    found = equation and (known.get(equation.right) or prove(context, equation.right))
    return equation and found and detached(flipped(equation), found)


class Averaging:
    """The outcomes that one mean runs over. `point` is one of them, in the context `inner`."""

    def __init__(self, context: Context, domain: Domain) -> None:
        self.context, self.domain = context, domain
        self.inner, self.point = domain.open(context)
        self.time, self.outcome = domain.arguments or (_BEFORE_START, SOME_OUTCOME)

    @staticmethod
    def of(context: Context, mean: Term) -> Averaging:
        return Averaging(context, Domain("given" if mean.args[1:] else "integral", mean.args[:-1]))

    def mean(self, body: Term) -> Term:
        return self.domain.over(self.point, body)

    def function(self, body: Term) -> Term:
        return function_of([self.point], body)

    def body(self, mean: Term) -> Term:
        return body_at(mean, self.point())

    def varies(self, term: Term) -> bool:
        return self.point in term.symbols

    def split(self, poly: Poly) -> tuple[Poly, Poly]:
        """The terms that vary with the outcome, and the others."""
        varying = Poly(pair for pair in poly if any(self.varies(atom) for atom, _ in pair[0]))
        return varying, poly - varying

    def lemma(self, name: str, prove: Search, /, *given: Fact | None, **values: Term) -> Fact | None:
        """A lemma on the mean at the time `t` and the outcome `w`. A fact that is given may be one of a
        premise's inner context."""
        if None in given:
            return None
        context, known = self.context, {fact.claim: fact for fact in given if fact}
        found = context.library.apply(
            name, lambda claim: _premise(context, claim, known, prove), t=self.time, w=self.outcome, **values
        )
        equation = found and _unconditional(context, found.claim)
        return found and equation and detached(equation, found)
