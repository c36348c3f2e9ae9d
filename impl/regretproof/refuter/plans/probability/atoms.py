"""Gives a variable the values whose probabilities the hypotheses name, one on each branch of a draw."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations

from regretproof.logic.substitution import call, function_of, inputs_of
from regretproof.logic.terms import ONE, PARAMETER, TRUE, ZERO, Symbol, Term, eq, make, number, subterms
from regretproof.refuter.plans.clauses import Clause, Rule
from regretproof.refuter.plans.probability.ties import HERE, Ties, with_outcome
from regretproof.refuter.plans.probability.trees import BRANCH, Odds


def event_of(atom: Term) -> Term | None:
    """The event whose probability the atom gives, at the outcome `HERE`."""
    for side in atom.args if atom.op == "eq" else ():
        body = call(side.args[-1], HERE()) if side.op in ("integral", "given") else side
        if body is not side and body.op == "ite" and body.args[1:] == (ONE, ZERO):
            return body.args[0]
    return None


def _weights(chances: Sequence[Fraction]) -> list[Fraction]:
    """Of the branches. The first chance is that of branch 1, and branch 0 has what is left if it is alone."""
    first, *others = [*chances, *filter(lambda rest: rest > 0, [1 - sum(chances, Fraction(0))])]
    return [*others[:1], first, *others[1:]]


def add_atoms(ties: Ties, clauses: Sequence[Clause]) -> Odds:
    """Returns the weights that meet the probabilities that are numerals."""
    branch, chances = BRANCH(HERE()), dict[Symbol, list[Term]]()
    for clause in clauses:
        if (event := event_of(clause.atom)) is None or not {ZERO, ONE}.isdisjoint(clause.atom.args):
            continue
        clause, applications = with_outcome(clause), ties.applications(event, HERE())
        chance = min(clause.atom.args, key=lambda side: side.size)
        if event in applications:
            ties.add_equation(clause, event, eq(branch, ONE))
            chances[event.data] = [chance]
        for side, value in permutations(event.args) if event.op == "eq" else ():
            if side in applications and HERE not in value.symbols:
                ranges = [v.ends for v in clause.variables if v.symbol() is value and v.ends]
                if ranges and value.data not in side.symbols:
                    low, high = ranges[0]
                    ties.add_equation(clause, side, low + make("mod", branch, high - low))
                else:
                    earlier = chances.setdefault(side.data, [])
                    own = {0: 1, 1: 0}.get(len(earlier), len(earlier))
                    ties.add_equation(clause, side, value, eq(branch, number(own)))
                    earlier.append(chance)
    return {
        ties.sources.get(symbol): _weights([each.data for each in own])
        for symbol, own in chances.items()
        if all(each.op == "number" and 0 < each.data < 1 for each in own)
    }


def add_switches(ties: Ties, clauses: Sequence[Clause]) -> None:
    """Of X == a or X == b, each branch takes another side."""
    for term in subterms(*(guard for clause in clauses for guard in clause.guards)):
        if term.op == "apply" and term.data.name.startswith("#switch") and PARAMETER in term.data.domain:
            inputs = inputs_of(term.data)
            branch = BRANCH(inputs[term.data.domain.index(PARAMETER)]())
            ties.others[term.data] = [Rule("eq", function_of(inputs, TRUE), function_of(inputs, branch))]
