"""The parts of a term that arithmetic cannot look into."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from regretproof.logic.algebra import is_arithmetic
from regretproof.logic.terms import ARRAYS, BOOL, INT, REAL, VEC, Symbol, Term, subterms, term_cache
from regretproof.prover.algebra.polynomials import Stuck, numeral, polynomial
from regretproof.prover.formulas import is_known_to_solver
from regretproof.prover.limits import Limit


@term_cache
def _atoms(term: Term) -> tuple[Term, ...]:
    if term.inputs:
        return ()
    is_atom = not is_arithmetic(term) and not is_known_to_solver(term)
    inner = dict.fromkeys(atom for arg in term.args for atom in _atoms(arg))
    return (term, *inner) if is_atom else tuple(inner)


def is_series(atom: Term) -> bool:
    """Whether a sum or a product reads no sequence, so that its terms depend on the index alone."""
    return not any(symbol.domain or symbol.result in ARRAYS for symbol in atom.symbols)


def atoms_in(*terms: Term) -> list[Term]:
    """The closed subterms that the solver sees as unknowns, outermost first."""
    return list(dict.fromkeys(atom for term in terms for atom in _atoms(term)))


@term_cache
def _arguments(term: Term) -> list[Term]:
    """What functions are applied to, integers that are compared, and integer exponents."""
    found: list[Term] = []
    for outer in subterms(term):
        if outer.op == "apply":
            found += [arg for arg in outer.args if arg.sort is not BOOL]
        elif outer.op == "eq" or (outer.op == "pow" and outer.args[1].op != "number"):
            places = outer.args[1:] if outer.op == "pow" else outer.args
            found += [arg for arg in places if arg.sort is INT]
    return [arg for arg in found if not arg.loose]


def _weights(terms: Sequence[Term]) -> Iterable[Term]:
    """The fractions between 0 and 1 by which the arguments of functions mix their parts."""
    arguments = (arg for atom in atoms_in(*terms) for arg in atom.args if arg.sort is REAL and not arg.inputs)
    with suppress(Stuck):
        return dict.fromkeys(
            numeral(a) for arg in arguments for m, a in polynomial(arg, False) if m and 0 < a < 1
        )
    return ()


def spare_terms(variables: Sequence[Symbol], terms: Sequence[Term]) -> list[Term]:
    """Candidates for a variable that no match sets: indices, variables and weights in the terms."""
    found = [arg for term in terms for arg in _arguments(term)]
    local = [variable() for variable in reversed(variables)]
    reals = [atom for atom in atoms_in(*terms) if atom.op == "apply" and not atom.args and atom.sort is REAL]
    near = Limit.SPARE_TERMS.first(dict.fromkeys([*found, *local]))
    vectors = (
        atom for atom in atoms_in(*terms) if atom.sort is VEC and atom.op in ("apply", "proj", "witness")
    )
    near += Limit.POINTS.first(atom for atom in vectors if atom not in near)
    return [*near, *Limit.SPARE_REALS.first(reals), *Limit.SPARE_WEIGHTS.first(_weights(terms))]
