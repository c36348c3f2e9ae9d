"""Hands a goal with few unknowns to Z3's complete procedure for polynomials."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

from regretproof.logic.terms import Term
from regretproof.prover import trace
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.context import Context, Table
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import is_linear
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import normal
from regretproof.prover.operator_kinds import BRANCHING
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.signs.of_terms import sign
from regretproof.prover.signs.side_conditions import by_lemma
from regretproof.prover.solving import nonlinear

_RULE = "Z3 on polynomials"
_FAILED: Table[tuple[Term, ...], None] = Table()


def _unknowns(claim: Term) -> set[Term]:
    """What the polynomial solver sees as a variable."""
    found: set[Term] = set()
    waiting = [claim]
    while waiting:
        term = waiting.pop()
        if term not in atoms_in(term)[:1] or term.op in BRANCHING:
            waiting += term.args
        else:
            found.add(term)
            waiting += term.args if term.op == "sqrt" else ()
    return found


def _within_reach(facts: list[Fact], unknowns: set[Term]) -> tuple[list[Fact], set[Term]]:
    """The facts near the unknowns, as far as they bring in few others; and all unknowns of those."""
    needs = {fact: _unknowns(fact.claim) for fact in facts}
    for _ in range(2):
        touching = [fact for fact in facts if needs[fact] & unknowns or not unknowns]
        for fact in sorted(touching, key=lambda fact: len(needs[fact] - unknowns)):
            if len(unknowns | needs[fact]) < Limit.UNKNOWNS.most:
                unknowns = unknowns | needs[fact]
    return [fact for fact in facts if needs[fact] <= unknowns], unknowns


def _laws(context: Context, atoms: list[Term], unknowns: set[Term]) -> Iterator[Fact]:
    """The polynomial equations that hold among roots, among norms and among exps."""
    roots = (atom for atom in atoms if atom.op == "sqrt" and atom in unknowns)
    yield from filter(None, (by_lemma(context, "sqrt_square", x=root.args[0]) for root in roots))
    norms = (normal(context, atom * atom) for atom in atoms if atom.op == "norm" and atom in unknowns)
    yield from (law for law in norms if _unknowns(law.right) <= unknowns)
    exps = [atom for atom in atoms if atom.op == "exp" and atom in unknowns]
    merged = (normal(context, a * b) for a, b in combinations_with_replacement(exps, 2))
    yield from (law for law in merged if _unknowns(law.right) <= unknowns)


def by_polynomial_solver(board: Blackboard, claim: Term) -> Fact | None:
    context = board.context
    stated = [
        c
        for c in board.constraints.values()
        if c not in board.derived and len(c.poly) <= Limit.POLYNOMIAL_TERMS.most
    ]
    chosen, unknowns = _within_reach([*(c.fact for c in stated), *board.clauses.values()], _unknowns(claim))
    chosen += _laws(context, atoms_in(claim, *(fact.claim for fact in chosen)), unknowns)
    monomials = [m for poly in (board.goal, *(c.poly for c in stated if c.fact in chosen)) for m, _ in poly]
    divisors = dict.fromkeys(atom for monomial in monomials for atom, power in monomial if power < 0)
    chosen += [sign(context, atom).fact for atom in divisors]
    degree = max((sum(abs(power) for _, power in monomial) for monomial in monomials), default=0)
    claims = claim, *(fact.claim for fact in chosen)
    if is_linear(*claims) or claims in _FAILED.of(context):
        return None
    if not (Limit.UNKNOWNS.allows(len(unknowns)) and Limit.POLYNOMIAL_SIZE.allows(degree * len(unknowns))):
        return None
    # Each root of a numeral doubles the degree of Z3's numbers, and it does not count the work on them.
    if not Limit.CONSTANT_ROOTS.allows(sum(atom.op == "sqrt" and not atom.symbols for atom in unknowns)):
        return None
    context.session.spend(150)
    trace.current().tries[_RULE] += 1
    found = nonlinear(claim, chosen, Limit.POLYNOMIAL_EFFORT)
    if found is None:
        _FAILED.of(context)[claims] = None
    return found and found.credited(_RULE)
