"""Turns a bound on E(exp(lam * X)) for every lam into a mean and a range that give it."""

from functools import reduce
from itertools import product

from regretproof.evaluation.sub_gaussian import moment_bound
from regretproof.logic.substitution import call, function_of
from regretproof.logic.terms import ONE, REAL, ZERO, Symbol, Term, eq, le, make, number
from regretproof.refuter.plans.clauses import Clause
from regretproof.refuter.plans.probability.ties import with_outcome


def _product(a: Term, b: Term) -> Term:
    return b if a is ONE else a if b is ONE else a * b


def _powers(term: Term, variable: Symbol) -> dict[int, Term]:
    """The coefficient of each power of the variable. A part that is no polynomial counts as a constant."""
    if variable not in term.symbols or term is variable():
        return {1: ONE} if term is variable() else {0: term}
    parts = [_powers(arg, variable) for arg in term.args]
    match term.op:
        case "add":
            pairs = [pair for part in parts for pair in part.items()]
        case "mul" | "pow" if term.op == "mul" or term.args[1] is number(2):
            factors = product(*(part.items() for part in (parts if term.op == "mul" else parts[:1] * 2)))
            pairs = [(sum(n for n, _ in each), reduce(_product, (c for _, c in each))) for each in factors]
        case "div":
            pairs = [(power, coefficient / term.args[1]) for power, coefficient in parts[0].items()]
        case _:
            pairs = [(0, term)]
    return {power: reduce(Term.__add__, (c for n, c in pairs if n == power)) for power, _ in pairs}


def sufficient(clause: Clause) -> list[Clause]:
    """By Hoeffding's lemma. Any other clause stays as it is."""
    bound = moment_bound(clause.atom)
    reals = [variable for variable in clause.variables if variable.symbol.result is REAL]
    if bound is None or len(reals) != 1 or reals[0].symbol not in bound.mean.symbols:
        return [clause]
    lam = reals[0].symbol
    variables = tuple(variable for variable in clause.variables if variable is not reals[0])
    whole = Clause(
        variables, tuple(guard for guard in clause.guards if lam not in guard.symbols), clause.atom
    )
    at_each = with_outcome(whole) if bound.mean.op == "integral" else whole
    outcome = at_each.variables[-1].symbol() if bound.mean.op == "integral" else bound.mean.args[1]
    if outcome.op != "apply" or outcome.args:
        return [clause]
    exponent, cap = _powers(call(bound.mean.args[-1], outcome).args[0], lam), _powers(bound.cap, lam)
    slope, centre, room = exponent.get(1, ZERO), cap.get(1, ZERO), cap.get(2, ZERO)
    away, room = slope - centre if 1 in cap else slope, room - exponent[2] if 2 in exponent else room
    if lam in away.symbols | room.symbols:
        return [clause]
    mean = make(bound.mean.op, *bound.mean.args[:-1], function_of([outcome.data], slope))
    is_near = le(make("abs", away), make("sqrt", room * 2))
    return [whole._replace(atom=eq(mean, centre)), at_each._replace(atom=is_near)]
