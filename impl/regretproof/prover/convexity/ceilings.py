"""Guesses an upper bound on a function over a set, which its supremum needs in order to have a value."""

import operator
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce

from regretproof.logic.substitution import call, forall, function_of
from regretproof.logic.terms import INT, REAL, VEC, ZERO, Symbol, Term, conjunction, implies, le, lt, make
from regretproof.prover.algebra.polynomials import Poly, Stuck, polynomial, split_off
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


def _stated_size(context: Context, part: Term, point: Symbol) -> Term:
    """A bound on the size of a part that varies with the point, from a fact on the part alone."""
    size = make("norm" if part.sort is VEC else "abs", part)
    ends = []
    for atom in (size, *[part] * (part.sort is not VEC)):
        for fact in (*hypotheses_about(context, atom), *description(context, atom)):
            if is_comparison(fact.claim):
                weight, rest = split_off(polynomial(difference(fact.claim)), atom)
                if weight and point not in (weight + rest).term.symbols:
                    ends.append((rest.term / weight.scaled(-1).term, atom is size, weight[()] < 0))
    if stated := [end for end, is_size, is_above in ends if is_size and is_above]:
        return stated[0]
    if len({is_above for _, is_size, is_above in ends if not is_size}) < 2:
        raise Stuck
    return reduce(operator.add, (make("abs", end) for end, is_size, _ in ends if not is_size))


def _size(context: Context, term: Term, point: Symbol) -> Term:
    """A bound on the size of a number or a vector at any point, by the triangle inequality and its kin."""
    if point not in term.symbols:
        return make("norm" if term.sort is VEC else "abs", term)
    with suppress(Stuck):
        return _stated_size(context, term, point)
    sizes = (_size(context, arg, point) for arg in term.args)
    match term.op:
        case "add" | "plus" | "min" | "max":
            return reduce(operator.add, sizes)
        case "mul" | "scale" | "inner" | "abs" | "norm":
            return reduce(operator.mul, sizes)
        case "div" if point not in term.args[1].symbols:
            return next(sizes) / next(sizes)
        case "pow" if point not in term.args[1].symbols:
            return next(sizes) ** term.args[1]
        case "exp" | "sqrt":
            return make(term.op, next(sizes))
        case "sum" if point not in term.args[0].symbols | term.args[1].symbols:
            low, high, body = term.args
            index = context.fresh(INT)
            inner = enter(context.fixing(index), conjunction(le(low, index()), lt(index(), high)))
            return make("sum", low, high, function_of([index], _size(inner, call(body, index()), point)))
    raise Stuck


def _size_on(context: Context, f: Term, K: Term) -> Term:
    point = context.fresh(f.inputs[0])
    return _size(enter(context.fixing(point), call(K, point())), call(f, point()), point)


def bounded_above(context: Context, f: Term, K: Term, prove: Search) -> Fact | None:
    unknown = Symbol("#bound", REAL)
    stated = (
        matches(at_most(f, K, unknown()), fact.claim, frozenset([unknown])) for fact in context.quantified
    )
    bounds = [values[unknown] for found in stated for values in found]
    with suppress(Stuck):
        bounds += [*_guesses(context, f, K), ZERO]
    bounds = Limit.CEILINGS.first(dict.fromkeys(bounds))
    with suppress(Stuck):
        bounds.insert(0, _size_on(context, f, K))
    for b in bounds:
        each = at_most(f, K, b)
        if found := context.known.get(each) or (context.is_plausible(each) and prove(context, each)):
            return by_twin(context, "bounded_above_of_le", f.inputs[0], found, f=f, K=K, b=b)
    return None
