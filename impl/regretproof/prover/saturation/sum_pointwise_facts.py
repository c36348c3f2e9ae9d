"""Adds up pointwise facts, so that linear arithmetic can weigh them against facts about whole sums."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from regretproof.language.tags import Tag
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import INT, PARAMETER, VEC, ZERO, Symbol, Term, eq, make
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.constraints import Constraint
from regretproof.prover.algebra.polynomials import Poly, Stuck, factors_of, monomial_term, polynomial, times
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, deferred
from regretproof.prover.formulas import operators_in
from regretproof.prover.limits import Limit
from regretproof.prover.normal.binders import exchanges
from regretproof.prover.normal.core import equal, normal, normal_poly
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.operator_kinds import LINEAR_BINDERS, MEANS
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.signs.conditioning import stated_times
from regretproof.prover.signs.side_conditions import by_rule, evident

_OF_VECTORS = {"mean": "integral", "given_mean": "given"}


def views(context: Context, atom: Term) -> dict[Domain, Term]:
    """The atom as a binder over each domain that can be made its outermost."""
    domain, mean = Domain.of(atom) if atom.op in LINEAR_BINDERS else None, _as_mean(atom)
    others = [exchange.right for exchange in exchanges(context, atom, normal)] if atom.op == "sum" else []
    found = {Domain(other.op, other.args[:-1]): other for other in others} | (
        {domain: atom} if domain else {}
    )
    return found | ({Domain(mean.op, mean.args[:-1]): mean} if mean else {})


def mean_domains(context: Context, poly: Poly) -> list[Domain]:
    domains = (domain for atom in poly.atoms for domain in views(context, atom))
    return list(dict.fromkeys(domain for domain in domains if domain.op in MEANS))


def _as_mean(atom: Term) -> Term | None:
    """A mean whose normal form is the atom: of a sum for a sum of means, and so for an inner product."""
    if atom.op == "inner" and (op := _OF_VECTORS.get(atom.args[0].op)):
        w = Symbol(f"#averaged{atom.size}", PARAMETER)
        body = make("inner", body_at(atom.args[0], w()), atom.args[1])
        return make(op, *atom.args[0].args[:-1], function_of([w], body))
    if atom.op != "sum" or operators_in(atom).isdisjoint((*MEANS, *_OF_VECTORS)):
        return atom if atom.op in MEANS else None
    i, w = Symbol(f"#summed{atom.size}", INT), Symbol(f"#averaged{atom.size}", PARAMETER)
    factors = factors_of(body_at(atom, i()))
    for factor, power in factors:
        mean = _as_mean(factor) if power == 1 else None
        if mean and not any(i in arg.symbols for arg in mean.args[:-1]):
            term = monomial_term(times(factors, ((factor, -1),))) * body_at(mean, w())
            return make(
                mean.op, *mean.args[:-1], function_of([w], Domain("sum", atom.args[:2]).over(i, term))
            )
    return None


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
    whole, given = domain.over(point, pointwise.right), inner.closed(pointwise, context)
    claim = make(pointwise.claim.op, ZERO, whole)
    return by_rule(context, Tag.SIGN, whole, claim, given) or by_rule(context, Tag.INTRO, claim, claim, given)


def _summed(
    context: Context, domain: Domain, inner: Context, point: Symbol, constraint: Constraint
) -> Constraint | None:
    whole = domain.over(point, constraint.poly.term)
    if domain.op in MEANS and not evident(context, make("bounded", whole.args[-1])):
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


def _nearest(board: Blackboard, point: Symbol) -> list[Constraint]:
    """The constraints on the point that are at most two steps from the goal, nearest first."""
    distance = {
        constraint: min(steps)
        for constraint in board.constraints.values()
        if (steps := [board.needs[need] for need in constraint.offers if need in board.needs])
    }
    near = [c for c, far in distance.items() if far <= 2 and any(point in a.symbols for a in c.poly.atoms)]
    return Limit.POINTWISE_FACTS.first(sorted(near, key=distance.__getitem__))


def sum_pointwise_facts(board: Blackboard, gather: Callable[[Blackboard], None]) -> None:
    context = board.context
    wanted: dict[Domain, list[tuple[Term, int]]] = defaultdict(list)
    for atom, way in board.atom_needs(2):
        for domain, view in views(context, atom).items():
            wanted[domain].append((view, way))
    for domain, needs in Limit.DOMAINS.first(wanted.items()):
        # The proofs of the library's first lemmas on a binder cannot yet add up equations.
        if not context.library.matching(Tag.INTRO, eq(ZERO, needs[0][0])):
            continue
        inner, point = domain.open(context)
        written = [body_at(t, point()) for t in atoms_in(*board.written) if t.op == domain.op]
        try:
            goal = split_over(context, board.goal, domain, point)[0]
            below = Blackboard(inner, written, goal, board.prove, board.depth + 1)
            if domain.op in MEANS:  # a random point is compared with the fixed ones in sight
                below.atoms |= dict.fromkeys(a for a in board.atoms if VEC in (arg.sort for arg in a.args))
            for view, way in Limit.POINTWISE_NEEDS.first(needs):
                body = body_at(view, point())
                # A hypothesis on a conditional mean bounds the mean too.
                later = stated_times(inner, body, point) if domain.op in MEANS else []
                for term in (body, *(make("given", time, point(), view.args[-1]) for time in later)):
                    below.want(normal_poly(inner, term)[0], [way])
            gather(below)
        except Stuck:
            continue
        for constraint in _nearest(below, point):
            with suppress(Stuck):
                board.add(_summed(context, domain, inner, point, constraint))
