"""Guesses an upper bound on a function over a set, which its supremum needs in order to have a value."""

from collections.abc import Iterator
from contextlib import suppress

from regretproof.logic.substitution import call, forall
from regretproof.logic.terms import REAL, ZERO, Symbol, Term, implies, le, make
from regretproof.prover.algebra.polynomials import Poly, Stuck, polynomial
from regretproof.prover.context import Context, Search
from regretproof.prover.convexity.spaces import by_twin
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import difference, is_comparison
from regretproof.prover.limits import Limit
from regretproof.prover.matching import matches
from regretproof.prover.signs.known_facts import description, enter, hypotheses_about


def at_most(f: Term, K: Term, bound: Term) -> Term:
    point = Symbol("#ceiling", f.inputs[0])
    return forall([point], implies(call(K, point()), le(call(f, point()), bound)))


def claimed_ceilings(claim: Term) -> list[Term]:
    """A line that bounds a supremum from above, or an infimum from below, names such a bound."""
    found = []
    for low, high in [claim.args, *[claim.args[::-1]] * (claim.op == "eq")] if is_comparison(claim) else ():
        if low.op == "sup":
            f, K = low.args
            found.append(at_most(f, K, high))
        if high.op == "inf":
            f, K = high.args
            found.append(at_most(make("lambda", -f.args[0], data=f.data), K, -low))
    return found


def _guesses(context: Context, f: Term, K: Term) -> Iterator[Term]:
    """The parts of the facts at a point of the set that do not vary with it, inside further suprema too."""
    point = context.fresh(f.inputs[0])
    inner, body = enter(context.fixing(point), call(K, point())), call(f, point())
    values = [atom for atom in polynomial(body).atoms if point in atom.symbols]
    about = [fact for atom in values for fact in (*hypotheses_about(inner, atom), *description(inner, atom))]
    for fact in (*about, *inner.facts_since(context)):
        if is_comparison(fact.claim):
            poly = polynomial(difference(fact.claim))
            fixed = Poly(pair for pair in poly if all(point not in atom.symbols for atom, _ in pair[0]))
            yield from (fixed.term, fixed.scaled(-1).term)
    for atom in (atom for atom in values if atom.op in ("sup", "inf")):
        yield from (bound for bound in _guesses(inner, *atom.args) if point not in bound.symbols)


def bounded_above(context: Context, f: Term, K: Term, prove: Search) -> Fact | None:
    unknown = Symbol("#bound", REAL)
    stated = (
        matches(at_most(f, K, unknown()), fact.claim, frozenset([unknown])) for fact in context.quantified
    )
    bounds = [values[unknown] for found in stated for values in found]
    with suppress(Stuck):
        bounds += [*_guesses(context, f, K), ZERO]
    for b in Limit.CEILINGS.first(dict.fromkeys(bounds)):
        each = at_most(f, K, b)
        if found := context.known.get(each) or (context.is_plausible(each) and prove(context, each)):
            return by_twin(context, "bounded_above_of_le", f.inputs[0], found, f=f, K=K, b=b)
    return None
