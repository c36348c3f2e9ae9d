"""Where a polynomial vanishes, as a function of one of its unknowns."""

from regretproof.logic.calculus import derivative
from regretproof.logic.notation import plain
from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import BUILDER, Symbol, Term, make
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.polynomials import (
    Poly,
    Stuck,
    common_factor,
    inverse,
    polynomial,
    split_off,
    total,
)


def root(poly: Poly, x: Term) -> Term | None:
    """If it is linear in x, in x**2 or in an invertible function of x, once its denominators are cleared."""
    poly = poly.scaled(
        1, inverse(tuple(pair for pair in common_factor(poly) if pair[0] is x and pair[1] < 0))
    )
    functions = (atom for atom in poly.atoms if atom.args == (x,) and atom.op in OPERATORS)
    for atom, power in ((x, 1), (x, 2), *((function, 1) for function in functions)):
        slope, rest = split_off(poly, atom, power)
        if slope and x not in atoms_in(slope.term, rest.term):
            value = polynomial(-rest.term / slope.term).term
            if atom is x:
                return value if power == 1 else make("sqrt", value)
            if undo := OPERATORS[atom.op].inverse:
                return plain(undo.at(BUILDER, value))
    return None


def critical_point(term: Term, x: Symbol) -> Term | None:
    """Where the slope is 0, of those summands that have one."""
    parts = (derivative(Poly([pair]).term, x, []) for pair in polynomial(term, False))
    try:
        return root(polynomial(total(list(filter(None, parts)))), x())
    except Stuck:
        return None
