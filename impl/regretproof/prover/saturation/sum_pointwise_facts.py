"""Adds up pointwise facts, so that linear arithmetic can weigh them against facts about whole sums."""

from collections import defaultdict
from collections.abc import Callable

from regretproof.logic.substitution import function_of
from regretproof.logic.terms import ZERO, Symbol, Term, make
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.constraints import Constraint
from regretproof.prover.algebra.polynomials import Poly, Stuck, monomial_term, polynomial, times
from regretproof.prover.context import Context
from regretproof.prover.domains import LINEAR_BINDERS, Domain, body_at
from regretproof.prover.facts import Fact, deferred
from regretproof.prover.normal.binders import exchanges
from regretproof.prover.normal.core import equal, normal, normal_poly
from regretproof.prover.normal.steps import by_lemma
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.saturation.monotone import atom_needs
from regretproof.prover.signs.side_conditions import evident

_MAX_LIFTED = 70


def views(context: Context, atom: Term) -> dict[Domain, Term]:
    """The atom as a binder over each domain that can be made its outermost."""
    domain = Domain.of(atom) if atom.op in LINEAR_BINDERS else None
    if domain is None:
        return {}
    others = [exchange.right for exchange in exchanges(context, atom, normal)] if atom.op == "sum" else []
    return {Domain(other.op, other.args[:-1]): other for other in others} | {domain: atom}


def split_over(
    context: Context, poly: Poly, domain: Domain, point: Symbol, last: bool = False
) -> tuple[Poly, Poly]:
    """A body and a remainder: the polynomial is the body's total over the domain, plus the remainder."""
    body, rest = Poly(), Poly()
    for monomial, value in poly:
        options = [
            (atom, view) for atom, n in monomial if n > 0 and (view := views(context, atom).get(domain))
        ]
        if options:
            atom, view = options[-1 if last else 0]
            body += polynomial(body_at(view, point())).scaled(value, times(monomial, ((atom, -1),)))
        else:
            rest += Poly.single(monomial, value)
    return body, rest


def totalled(context: Context, domain: Domain, inner: Context, point: Symbol, pointwise: Fact) -> Fact | None:
    """From `0 relation body` at every point, the same of the total."""
    body, given = function_of([point], pointwise.right), inner.closed(pointwise, context)
    suffix = {"le": "nonneg", "lt": "pos", "eq": "eq_zero"}[pointwise.claim.op]
    return by_lemma(context, f"{domain.op}_{suffix}", given, **domain.values, f=body)


def _summed(
    context: Context, domain: Domain, inner: Context, point: Symbol, constraint: Constraint
) -> Constraint | None:
    whole = domain.over(point, constraint.poly.term)
    if domain.op == "integral" and not evident(context, make("bounded", whole.args[0])):
        return None
    total = Poly(
        (m, a * value)
        for monomial, value in constraint.poly
        for m, a in normal_poly(context, domain.over(point, monomial_term(monomial)))[0]
    )
    relation = "eq" if constraint.relation == "eq" else "le"

    def reasons() -> list[Fact]:
        weak = Constraint(constraint.poly, relation, constraint.reasons).fact
        signed = deferred(make(relation, ZERO, whole), lambda: totalled(context, domain, inner, point, weak))
        return [signed, deferred(make("eq", whole, total.term), lambda: equal(context, whole, total.term))]

    return Constraint(total, relation, reasons)


def sum_pointwise_facts(board: Blackboard, goal: Poly, gather: Callable[[Blackboard, Poly], None]) -> None:
    context = board.context
    wanted: dict[Domain, list[tuple[Term, int]]] = defaultdict(list)
    for atom, way in atom_needs(board, 2):
        for domain, view in views(context, atom).items():
            wanted[domain].append((view, way))
    for domain, needs in list(wanted.items())[:3]:
        if f"{domain.op}_eq_zero" not in context.library.named:
            continue
        inner, point = domain.open(context)
        written = [
            body_at(t, point()) for t in atoms_in(*board.written) if t.op == domain.op and t.args[-1].inputs
        ]
        below = Blackboard(inner, written)
        try:
            for view, way in needs[:12]:
                below.want(normal_poly(inner, body_at(view, point()))[0], [way])
            gather(below, split_over(context, goal, domain, point)[0])
        except Stuck:
            continue
        distance = {
            c: min(below.needs.get(need, 9) for need in c.offers)
            for c in below.constraints.values()
            if c.offers
        }
        chosen = [
            c for c, far in distance.items() if far <= 2 and any(point in a.symbols for a in c.poly.atoms)
        ]
        for constraint in sorted(chosen, key=distance.__getitem__)[:_MAX_LIFTED]:
            try:
                board.add(_summed(context, domain, inner, point, constraint))
            except Stuck:
                continue
