"""Finds the sign of a term by adding up a few constraints, without a solver."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence

from flint import fmpq

from regretproof.logic.terms import INT, Term, term_cache
from regretproof.prover.algebra.constraints import Constraint, flattened
from regretproof.prover.algebra.polynomials import Monomial, Poly, Stuck
from regretproof.prover.facts import Fact, by_z3
from regretproof.prover.formulas import difference, is_comparison
from regretproof.prover.limits import Limit
from regretproof.prover.operator_kinds import TOTALS
from regretproof.prover.signs.arithmetic import (
    NEGATIVE,
    NOT_NEGATIVE,
    NOT_POSITIVE,
    NULL,
    POSITIVE,
    UNKNOWN,
    Sign,
    Signs,
    sign_claim,
)

_COSTLY = (*TOTALS, "ite", "div")
# The constraints in which a monomial occurs.
Lookup = Callable[[Monomial], Sequence[Constraint]]


@term_cache
def _monomials(claim: Term) -> Collection[Monomial]:
    """Those of a comparison. Any other claim has none, and nor has one that is too large."""
    try:
        return flattened(difference(claim))[0].coefficients if is_comparison(claim) else ()
    except Stuck:
        return ()


def _flat_constraint(fact: Fact) -> Constraint:
    poly, equation = flattened(difference(fact.claim))
    return Constraint(poly, fact.claim.op, lambda: (fact, equation))


def constraints_with(monomial: Monomial, facts: Iterable[Fact]) -> list[Constraint]:
    return [_flat_constraint(fact) for fact in facts if monomial in _monomials(fact.claim)]


def by_monomial(facts: Iterable[Fact]) -> dict[Monomial, list[Constraint]]:
    table: dict[Monomial, list[Constraint]] = {}
    for constraint in (_flat_constraint(fact) for fact in facts if _monomials(fact.claim)):
        for monomial, _ in constraint.poly:
            table.setdefault(monomial, []).append(constraint)
    return table


def nonzero_terms(facts: Iterable[Fact]) -> dict[Term, list[Fact]]:
    """The polynomials that the facts say are not zero, each with its reasons."""
    table = {}
    for fact in facts:
        if fact.claim.op == "not" and fact.left.op == "eq" and is_comparison(fact.left):
            poly, equation = flattened(difference(fact.left))
            table[poly.term] = table[poly.scaled(-1).term] = [fact, equation]
    return table


def _next_steps(lookup: Lookup, rest: Poly, used: tuple[Constraint, ...]) -> list[tuple[Constraint, fmpq]]:
    """The ways to cancel the monomial that has the fewest, since that one fails soonest."""
    fewest: list[tuple[Constraint, fmpq]] | None = None
    # What is known of a plain variable may be found only through the terms beside it.
    compound = [(m, a) for m, a in rest if any(atom.args for atom, _ in m)]
    for monomial, value in compound or rest:
        if monomial and fewest != []:
            weighted = ((c, value / c.poly[monomial]) for c in lookup(monomial) if c not in used)
            options = [(c, weight) for c, weight in weighted if c.relation == "eq" or weight > 0]
            fewest = options if fewest is None or len(options) < len(fewest) else fewest
    return fewest or []


def _combination(lookup: Lookup, poly: Poly, strict: bool) -> tuple[Constraint, ...] | None:
    """Constraints whose sum shows that the polynomial is not negative, or positive."""
    waiting: deque[tuple[Poly, bool, tuple[Constraint, ...]]] = deque([(poly, strict, ())])
    most = Limit.COMBINED_FACTS.most
    is_index = all(atom.sort is INT and atom.op not in _COSTLY for atom in poly.atoms)
    for _ in range(Limit.COMBINATIONS.most if len(poly) <= 2 * most else 0):
        if not waiting:
            return None
        rest, is_strict, used = waiting.popleft()
        if rest.is_constant and (rest[()] > 0 or (not rest and not is_strict)):
            return used
        for constraint, weight in _next_steps(lookup, rest, used) if len(used) < most else ():
            # Each new sum or conditional costs a search of its own, which an index never repays.
            costly = sum(atom.op in _COSTLY and atom not in rest.atoms for atom in constraint.poly.atoms)
            if costly <= (0 if used or is_index else 1):
                smaller = rest + constraint.poly.scaled(-weight)
                state = smaller, is_strict and constraint.relation != "lt", (*used, constraint)
                waiting.insert(0 if len(smaller.atoms) < len(rest.atoms) else len(waiting), state)
    Limit.COMBINATIONS.note_reached()
    return None


def linear_sign(lookup: Lookup, term: Term, known: Signs) -> Sign:
    poly, equation = flattened(term)
    for weak, strong, scale in ((NOT_NEGATIVE, POSITIVE, 1), (NOT_POSITIVE, NEGATIVE, -1)):
        scaled = poly.scaled(scale)
        used = _combination(lookup, scaled, False) if known & strong or not poly else None
        if used is not None:
            stricter = _combination(lookup, scaled, True)
            signs = weak if stricter is None else strong
            if stricter is None and (denied := _combination(lookup, poly.scaled(-scale), False)) is not None:
                signs, used = NULL, used + denied
            reasons = [equation, *(fact for constraint in stricter or used for fact in constraint.reasons())]
            return Sign(signs, by_z3(sign_claim(signs, term), reasons))
    return UNKNOWN
