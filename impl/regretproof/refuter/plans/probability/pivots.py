"""Meets a condition on a mean cell by cell: it is solved for the value at the first outcome of each cell."""

from collections.abc import Collection, Iterator, Sequence
from itertools import permutations, product
from typing import NamedTuple

from regretproof.logic.substitution import call, transform
from regretproof.logic.terms import PARAMETER, REAL, Symbol, Term, eq, ite, le, negation, number, subterms
from regretproof.refuter.plans.clauses import Clause, Rule, rules
from regretproof.refuter.plans.isolation import polynomial_degree
from regretproof.refuter.plans.probability.ties import at_other, outcome_of, representative, with_outcome
from regretproof.refuter.plans.probability.trees import FIRST

_VALUE = Symbol("#pivot", REAL)


class Pivot(NamedTuple):
    """The clause has the outcome of `target` among its variables. `first` is that of its cell."""

    clause: Clause
    target: Term
    first: Term
    copies: Sequence[Rule]  # that tie the target's values together

    def _split(self, there: Term, elsewhere: Rule | None = None) -> Term:
        """The atom, with this value wherever the target's is shared, and the rule's bound elsewhere."""

        def visit(node: Term, _: int) -> Term | None:
            if node.data != self.target.data or at_other(node, outcome_of(self.target)) is not self.target:
                return None if self.target.data in node.symbols else node
            is_there = eq(representative(node, self.copies), outcome_of(self.target))
            return ite(is_there, there, call(elsewhere.bound, *node.args) if elsewhere else node)

        return transform(self.clause.atom, visit)

    @property
    def is_linear(self) -> bool:
        return max(polynomial_degree(side, _VALUE) for side in self._split(_VALUE()).args) == 1

    def _solved(self, atom: Term, *guards: Term) -> list[Rule]:
        clause = Clause(self.clause.variables, (*self.clause.guards, *guards), atom)
        return [rule for rule in rules(clause, self.target, False, False) if rule.op != "check"]

    def solution(self) -> list[Rule]:
        return self._solved(self._split(self.target), eq(outcome_of(self.target), self.first))

    def room(self, bound: Rule) -> list[Rule]:
        """Bounds on the cell's other values, which leave the first one room to keep within its own.

        They take the mean to grow with the variable.
        """
        left, right = self._split(self.target, bound).args
        is_capped = left is not self.clause.atom.args[0]  # the mean is on the left
        mean, other = (left, right) if is_capped else (right, left)
        is_floor = bound.op in ("ge", "gt")
        if self.clause.atom.op != "eq" and is_floor != is_capped:
            return []
        is_later = negation(eq(outcome_of(self.target), self.first))
        atom = le(mean, other) if is_floor else le(other, mean)
        found = self._solved(atom, is_later, call(bound.guard, *self.target.args))
        return [rule for rule in found if rule.op == ("le" if is_floor else "ge")]


def closed_means(atom: Term) -> list[Term]:
    return [
        term
        for term in subterms(atom)
        if term.op in ("integral", "mean", "given", "given_mean") and not term.loose
    ]


def reachable_means(clauses: Sequence[Clause]) -> Iterator[Clause]:
    """A numeral that bounds a variable bounds what its mean is to meet, as 0 <= X does mu in E(X) == mu."""
    bounds = dict.fromkeys(
        (clause.atom.args[1 - place].data, place, clause.atom.args[place])
        for clause, place in product(clauses, range(2))
        if clause.atom.op == "le" and clause.atom.args[place].op == "number"
    )
    for clause in (clause for clause in clauses if clause.atom.op in ("eq", "le")):
        for place, (mean, other) in enumerate(permutations(clause.atom.args)):
            if mean.op in ("integral", "given") and other.op not in ("number", "integral", "given"):
                for symbol, side, bound in bounds:
                    if (
                        symbol
                        and symbol == mean.args[-1].args[0].data
                        and (side == place or clause.atom.op == "eq")
                    ):
                        yield clause._replace(atom=le(other, bound) if side else le(bound, other))


def candidates(clause: Clause, unknowns: Collection[Symbol]) -> Iterator[tuple[Clause, Term, Term]]:
    """The first three parts of a `Pivot`, for each variable under the clause's mean."""
    outcomes = [variable.symbol() for variable in clause.variables if variable.symbol.result is PARAMETER]
    for mean in closed_means(clause.atom)[:1] if clause.atom.op in ("eq", "le", "lt") else ():
        if mean.op == "integral" and not outcomes:
            clause = with_outcome(clause)
            time, outcome = number(-1), clause.variables[-1].symbol()
        elif mean.op == "given" and outcomes == [mean.args[1]]:
            time, outcome = mean.args[:2]
        else:
            return
        for term in subterms(mean.args[-1]):
            if term.data in unknowns and term.sort is REAL and term.data.domain.count(PARAMETER) == 1:
                target = at_other(term, outcome)
                if outcome_of(term).op == "bound" and not target.loose:
                    yield clause, target, FIRST(time, outcome)
