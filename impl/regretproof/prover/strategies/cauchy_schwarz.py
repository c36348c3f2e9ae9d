"""Cauchy-Schwarz on three sums or means in sight, whose terms need only satisfy f**2 <= g * h."""

from functools import partial
from itertools import combinations_with_replacement

from regretproof.logic.algebra import skeleton
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import ONE, ZERO, Term, conjunction, le
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.polynomials import factors_of
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import is_comparison
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.averaging import Averaging
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.operator_kinds import MEANS


def _constant_bodies(body: Term) -> list[Term]:
    """1, and how many terms each inner sum has."""
    lengths = (inner.args[1] - inner.args[0] for inner in atoms_in(body) if inner.op == "sum")
    return [ONE, *lengths]


def on_sums(goal: Goal) -> Fact | None:
    """The sums are read as written, since the normal form splits a sum of squares."""
    context = goal.context
    smaller, larger = goal.claim.args
    if goal.claim.op != "le":
        return None
    stated = [fact.claim for fact in context.ground if is_comparison(fact.claim)]
    has_root = any(atom.op == "sqrt" for atom in atoms_in(larger))
    squared = {factor for term in skeleton(smaller) for factor, power in factors_of(term) if power > 1}
    totals = (atom for atom in atoms_in(smaller) if atom.op in ("sum", *MEANS))
    for total in (atom for atom in totals if has_root or atom in squared):
        domain = Domain(total.op, total.args[:-1])
        inner, i = domain.open(context)
        f = body_at(total, i())
        others = [
            atom for atom in atoms_in(larger, *stated) if atom is not total and Domain.of(atom) == domain
        ]
        bodies = [*(body_at(other, i()) for other in Limit.SUMS.first(others)), *_constant_bodies(f)]
        for g, h in combinations_with_replacement(bodies, 2):
            pointwise = conjunction(le(ZERO, g), le(ZERO, h), le(f**2, g * h))
            if i in (g + h).symbols and inner.is_plausible(pointwise):
                values = {name: function_of([i], body) for name, body in zip("fgh", (f, g, h), strict=True)}
                if total.op in MEANS:
                    bound = Averaging(context, domain).lemma("sq_given_le_mul", goal.prove, **values)
                else:
                    prove = partial(goal.prove, context)
                    bound = context.library.apply("sq_sum_le_sum_mul_sum", prove, **domain.values, **values)
                if bound and (found := goal.using(bound)):
                    return found
    return None
