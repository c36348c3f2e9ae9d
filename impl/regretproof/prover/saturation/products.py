"""Multiplies constraints by monomials and by each other, where that bounds a needed monomial.

There are far too many such products, so each round keeps those that bring in the fewest new monomials.
"""

from collections.abc import Iterator
from itertools import chain, combinations_with_replacement
from typing import NamedTuple

from flint import fmpq

from regretproof.logic.smtlib import Theory
from regretproof.logic.terms import ZERO, Term, eq, make
from regretproof.prover.algebra.constraints import Constraint
from regretproof.prover.algebra.polynomials import (
    Monomial,
    Poly,
    Stuck,
    divides,
    inverse,
    is_group,
    monomial_of,
    monomial_term,
    polynomial,
    product,
    times,
)
from regretproof.prover.facts import Fact, by_schema, deferred
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import equal, normal_poly
from regretproof.prover.normal.elementary import is_reducible
from regretproof.prover.saturation.blackboard import Blackboard, Need
from regretproof.prover.signs.arithmetic import ANY, NULL, direction, sign_claim


class _Product(NamedTuple):
    """`scale` times the constraints, and times the square of `root` if there is one."""

    scale: Monomial
    constraints: tuple[Constraint, ...]
    root: Poly | None = None


def _has_exp(monomial: Monomial) -> bool:
    return any(atom.op == "exp" for atom, _ in monomial)


def _without_exp(monomial: Monomial) -> Monomial:
    return tuple(pair for pair in monomial if pair[0].op != "exp")


def _reduced(board: Blackboard, poly: Poly) -> Poly:
    def part(monomial: Monomial) -> Poly:
        if is_reducible(board.context, monomial) or any(
            power > 0 and is_group(atom) for atom, power in monomial
        ):
            return normal_poly(board.context, monomial_term(monomial))[0]
        return Poly.single(monomial)

    return Poly((m, a * value) for monomial, value in poly for m, a in part(monomial))


def _constraint(board: Blackboard, recipe: _Product) -> Constraint:
    scale = board.sign_of(recipe.scale)
    relations = [constraint.relation for constraint in recipe.constraints]
    way = 1 if "eq" in relations else direction(scale.signs)
    is_strict = set(relations) == {"lt"} and not scale.signs & NULL
    relation = "eq" if "eq" in relations else "lt" if is_strict else "le"
    factors = [constraint.poly for constraint in recipe.constraints]
    if recipe.root:
        factors += [recipe.root, recipe.root]
    poly = Poly.single(recipe.scale, way)
    for factor in factors:
        poly *= factor
    poly = _reduced(board, poly)

    def schema(r: Term, *parts: Term) -> list[Term]:
        givens = (make(op, ZERO, part) for op, part in zip(relations, parts, strict=False))
        return [sign_claim(scale.signs, r), *givens, make(relation, ZERO, product([r, *parts]) * way)]

    def reasons() -> list[Fact]:
        terms = [monomial_term(recipe.scale), *(factor.term for factor in factors)]
        facts = [scale.fact, *(constraint.fact for constraint in recipe.constraints)]
        signed = by_schema(schema, terms, facts, Theory.POLYNOMIAL)
        return [
            signed,
            deferred(eq(signed.right, poly.term), lambda: equal(board.context, signed.right, poly.term)),
        ]

    return Constraint(poly, relation, reasons)


def product_of(board: Blackboard, *constraints: Constraint) -> Constraint:
    return _constraint(board, _Product((), constraints))


def _is_for_squares(poly: Poly) -> bool:
    """A long fact on inner products has many multiples, and a sum of squares finds its weight at once."""
    return len(poly) > Limit.MULTIPLIED_TERMS.most and any(atom.op == "inner" for atom in poly.atoms)


def _stated_about(board: Blackboard, atoms: list[Term]) -> Iterator[Constraint]:
    found = dict.fromkeys(constraint for atom in atoms for constraint in board.by_atom.get(atom, ()))
    return (c for c in found if len(c.poly) > 1 and c not in board.derived and not _is_for_squares(c.poly))


def _multiple(
    board: Blackboard, need: Need, constraint: Constraint, monomial: Monomial
) -> tuple[int, _Product] | None:
    """The constraint, scaled so that this monomial of it is the needed one, if that is likely to help."""
    (wanted, way), poly, far = need, constraint.poly, board.needs[need]
    factor = times(wanted, inverse(monomial))
    if not factor or sum(abs(power) for _, power in factor) > Limit.PRODUCT_DEGREE.most:
        return None
    others = [m for m in poly.coefficients if m != monomial]
    is_direct = bool(monomial) and divides(monomial, wanted)
    is_direct |= len(others) == 1 and bool(others[0]) and divides(inverse(others[0]), wanted)
    is_shifted = (
        far <= 1
        and _has_exp(wanted)
        and len(poly) <= Limit.SMALL_FACT.most
        and divides(_without_exp(monomial), wanted)
    )
    is_quotient = far == 0 and len(poly) <= Limit.SHORT_FACT.most and divides(wanted, monomial)
    # One exp is a multiple of any other, so a hypothesis on one bounds another that the goal has.
    is_carried = is_shifted and far == 0 and _has_exp(monomial) and board.is_assumed(constraint)
    met = [times(m, factor) for m in others]
    if not (is_direct or is_shifted or is_quotient or any(map(board.has, met))):
        return None
    signs = board.sign_of(factor).signs
    is_defined = signs is not ANY or all(power > 0 for _, power in factor)
    if not (is_defined if constraint.relation == "eq" else direction(signs) * poly[monomial] * way > 0):
        return None
    if not is_direct or any(is_reducible(board.context, m) for m in met):
        met = list(_reduced(board, Poly((m, fmpq(1)) for m in met)).coefficients)
    new = sum(1 for m in met if not board.has(m))
    is_useful = is_direct or is_quotient or is_carried or new < len(met)
    return (new if is_direct else new + 1, _Product(factor, (constraint,))) if is_useful else None


def _multiples(board: Blackboard, need: Need) -> Iterator[tuple[int, _Product]]:
    """Each with the number of new monomials that it brings."""
    related = [atom for atom, _ in need[0]]
    related += [inner for atom in related if atom.op == "sqrt" for inner in polynomial(atom.args[0]).atoms]
    if board.needs[need] <= 1 and _has_exp(need[0]):
        related += [atom for atom in board.by_atom if atom.op == "exp"]
    for constraint in _stated_about(board, related):
        yield from filter(
            None, (_multiple(board, need, constraint, monomial) for monomial, _ in constraint.poly)
        )


def _pairs(board: Blackboard, need: Need) -> Iterator[tuple[int, _Product]]:
    """Two short constraints whose product bounds the need, such as (G - x) * (G + x) for x**2."""
    wanted, way = need
    offers = [
        (constraint, monomial, value)
        for constraint in _stated_about(board, [atom for atom, _ in wanted])
        if len(constraint.poly) <= Limit.SHORT_FACT.most and constraint.relation != "eq"
        for monomial, value in constraint.poly
        if monomial and divides(monomial, wanted)
    ]
    for (first, m, a), (second, n, b) in combinations_with_replacement(Limit.PAIRED_FACTS.first(offers), 2):
        factor = times(wanted, inverse(times(m, n)))
        if divides(times(m, n), wanted) and direction(board.sign_of(factor).signs) * a * b * way > 0:
            new = sum(1 for each, _ in (first.poly * second.poly).scaled(1, factor) if not board.has(each))
            yield new + 1, _Product(factor, (first, second))


def _squares(board: Blackboard, goal: Poly) -> Iterator[_Product]:
    """Completes squares on the goal's own monomials, as in Young's inequality."""
    for outer, a in goal if Limit.SQUARED_TERMS.allows(len(goal)) else ():
        for middle, b in goal if a > 0 else ():
            other = times(times(middle, middle), inverse(outer))
            if middle != outer and middle and board.has(other):
                first, second = dict(outer), dict(other)
                shared = monomial_of(
                    (atom, min(first.get(atom, 0), second.get(atom, 0))) for atom in first | second
                )
                x, y = (
                    tuple((atom, n // 2) for atom, n in times(m, inverse(shared))) for m in (outer, other)
                )
                if direction(board.sign_of(shared).signs) > 0:
                    yield _Product(shared, (), Poly.single(x) + Poly.single(y, b / (2 * a)))


def multiply(board: Blackboard) -> None:
    """One round of products."""
    done = board.multiplied
    costs: dict[_Product, int] = {}
    for need in Limit.NEEDS.first(sorted(board.needs, key=board.needs.__getitem__)):
        far = board.needs[need]
        board.context.session.spend(3)
        try:
            for new, recipe in chain(_multiples(board, need), _pairs(board, need) if far <= 1 else ()):
                if recipe not in done:
                    costs.setdefault(recipe, new + far)
        except Stuck:
            continue
    recipes = [
        *(() if done else _squares(board, board.goal)),
        *Limit.PRODUCTS.first(sorted(costs, key=costs.__getitem__)),
    ]
    done.update(recipes or [None])
    for recipe in recipes:
        try:
            constraint = _constraint(board, recipe)
            if board.add(constraint, is_derived=True) and len(recipe.constraints) == 1:
                board.origins[constraint] = recipe.constraints[0]
        except Stuck:
            continue
    board.add_signs()
