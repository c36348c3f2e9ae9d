"""The part of a plan that is about random variables."""

from collections.abc import Collection, Sequence

from regretproof.language.syntax import POINT
from regretproof.logic.statements import Statement
from regretproof.logic.substitution import call, function_of, inputs_of, substitute
from regretproof.logic.terms import ARRAYS, INT, PARAMETER, ZERO, Symbol, Term, in_range, subterms
from regretproof.refuter.plans.clauses import Clause, Rule, Variable
from regretproof.refuter.plans.entries import entries_of
from regretproof.refuter.plans.probability.atoms import add_atoms, add_switches, event_of
from regretproof.refuter.plans.probability.moments import sufficient
from regretproof.refuter.plans.probability.pivots import Pivot, candidates, closed_means, reachable_means
from regretproof.refuter.plans.probability.thresholds import REACHED, tight_threshold
from regretproof.refuter.plans.probability.ties import Ties, layouts
from regretproof.refuter.plans.probability.trees import COUNT, FIRST, SYMBOLS, Layout, Odds
from regretproof.refuter.plans.targets import Adjustment

_STRUCTURE = ("known", "independent")
_TIMED = frozenset(("known", "given", "given_mean", "agree"))


def _operators(statement: Statement) -> set[str]:
    claims = (claim.term for claim in (*statement.hypotheses, statement.conclusion))
    bodies = (body for recursion in statement.recursions for body in recursion.bodies)
    return {term.op for term in subterms(*map(statement.meaning, (*claims, *bodies)))}


def _first_times(statement: Statement, clauses: Sequence[Clause]) -> list[Term]:
    """The times that means are given, at the start of each range."""
    times: list[Term] = []
    for variables, _, atom in (*clauses, Clause((), (), statement.meaning(statement.conclusion.term))):
        firsts = {v.symbol: v.ends[0] if v.ends else ZERO for v in variables if v.symbol.result is INT}
        means = (term for term in subterms(atom) if term.op in ("given", "given_mean"))
        times += (substitute(mean.args[0], firsts) for mean in means if not mean.args[0].loose)
    plain = {symbol for symbol in statement.variables if not symbol.domain}
    return [time for time in dict.fromkeys(times) if time.symbols <= plain and not _may_fail(time)]


def _may_fail(time: Term) -> bool:
    return any(term.op not in ("number", "apply", "add", "mul") for term in subterms(time))


def _for_numbers(symbol: Symbol, copies: Sequence[Rule]) -> tuple[Symbol, list[Rule]]:
    """A vector's values are tied entry by entry."""
    if symbol.result not in ARRAYS:
        return symbol, list(copies)
    entries, count = entries_of(symbol), len(symbol.domain)
    inputs = inputs_of(entries)
    args = [variable() for variable in inputs]
    parts = ((call(rule.guard, *args[:count]), call(rule.bound, *args[:count])) for rule in copies)
    return entries, [
        Rule("eq", function_of(inputs, guard), function_of(inputs, entries(*source.args, *args[count:])))
        for guard, source in parts
    ]


class Laws:
    """`turn` numbers the plan. `clauses` are those that are left for the plan to meet."""

    def __init__(self, statement: Statement, clauses: Sequence[Clause], turn: int) -> None:
        self.layout: Layout | None = None  # of the tree of outcomes; None if any few points will do
        clauses = [part for clause in clauses for part in sufficient(clause)]
        self.clauses = [clause for clause in clauses if clause.atom.op not in _STRUCTURE]
        self.clauses += reachable_means(clauses) if statement.random else ()
        self.odds: Odds = {}
        self.symbols = [*SYMBOLS, REACHED]
        self.own: set[Rule] = set()  # the rules that give a variable's value from its others
        self._turn, self._copies, self._others = turn, dict[Symbol, list[Rule]](), dict[Symbol, list[Rule]]()
        self._pivots: list[Pivot] = []
        is_tight = statement.random and turn % 3 != 0
        self._thresholds = tight_threshold(statement, is_extreme=turn % 3 == 1) if is_tight else {}
        operators = _operators(statement)
        self.times = _first_times(statement, clauses) if operators & _TIMED else []
        has_atoms = statement.random and turn % 4 < 2 and any(event_of(clause.atom) for clause in clauses)
        if operators & {*_TIMED, "independent"} or has_atoms:
            options = layouts(clauses, has_times=bool(operators & _TIMED))
            self.layout = options[turn % len(options)]
            self._tie(Ties(statement.variables, self.layout), clauses)
        self._solves_means = bool(self.layout) or (bool(statement.random) and turn % 2 == 1)
        # Where it has the choice, a plan does not solve a mean for a variable that an equation gives.
        equations = (c.atom for c in self.clauses if c.atom.op == "eq" and not closed_means(c.atom))
        sides = [side.data for atom in equations for side in atom.args if side.op == "apply"]
        self._given = {entries_of(symbol) if symbol.result in ARRAYS else symbol for symbol in sides}

    def _tie(self, ties: Ties, clauses: Sequence[Clause]) -> None:
        for clause in clauses:
            if clause.atom.op == "known":
                ties.add_known(clause)
            elif clause.atom.op == "independent":
                ties.add_independent(clause, clauses)
            elif clause.atom.op == "eq" or self._turn % 2 == 0:
                # What equals a mean given t is known at t.
                for mean in (mean for mean in closed_means(clause.atom) if mean.op in _TIMED):
                    for application in ties.applications(clause.atom, mean.args[1]):
                        ties.tie(clause, application, FIRST(*mean.args[:2]))
        for clause in (clause for clause in self.clauses if not closed_means(clause.atom)):
            ties.spread(clause)
        for clause in clauses if self.layout is Layout.IDENTICAL else ():
            ties.add_steady_moment(clause)
        if self._turn % 4 < 3:
            self.odds = add_atoms(ties, clauses)
            add_switches(ties, clauses)
        self._copies = ties.copies | dict(_for_numbers(*each) for each in ties.copies.items())
        self._others = dict(_for_numbers(*each) for each in ties.others.items())
        self.symbols += ties.extra

    def prefers_entries(self, clause: Clause) -> bool:
        """Whether an equation of vectors is better met here, entry by entry."""
        is_on_means = clause.atom.op == "eq" and any(
            side in closed_means(clause.atom) for side in clause.atom.args
        )
        return self._solves_means and is_on_means and self._turn % 4 != 2

    def is_spoilt_by(self, adjustment: Adjustment) -> bool:
        """Whether it would move a mean that is met here. A mean of 0 survives scaling."""
        atoms = (pivot.clause.atom for pivot in self._pivots if pivot.target.data == adjustment.symbol)
        moved = (atom.op == "eq" and not (adjustment.is_scale and ZERO in atom.args) for atom in atoms)
        return not adjustment.is_by_outcome and any(moved)

    def _has_easier_unknown(self, clause: Clause, target: Term, unknowns: Collection[Symbol]) -> bool:
        """Whether a side is a value that can follow the mean, as mu in E(X) == mu."""
        varied = {variable.symbol for variable in clause.variables} & clause.atom.symbols
        # V[h] == r + E(V[h + 1], given=h) is followed backwards, but a martingale forwards.
        is_bare = (
            clause.atom.op != "eq" or clause.endless or {*clause.atom.args} & {*closed_means(clause.atom)}
        )
        sides = [side for side in clause.atom.args if side.data in unknowns]
        sides = [side for side in sides if side.data != target.data or not is_bare]
        is_alike = self.layout is Layout.IDENTICAL
        return any(is_alike or (varied <= side.symbols and self._turn % 3 != 1) for side in sides)

    def rest_of(self, clause: Clause, unknowns: Collection[Symbol]) -> Clause | None:
        """None if the clause is met here. Otherwise it is returned, in the form that is best for the plan."""
        if not self._solves_means:
            return clause
        found = [
            Pivot(whole, target, first, self._copies.get(target.data, ()))
            for whole, target, first in candidates(clause, unknowns)
        ]
        taken = [pivot.target for pivot in self._pivots]
        found = [pivot for pivot in found if pivot.target not in taken and pivot.is_linear]
        if found:
            best = min(reversed(found), key=lambda pivot: pivot.target.data in self._given)
            if not self._has_easier_unknown(clause, best.target, unknowns) and best.solution():
                self._pivots.append(best)
                return None
        return _over_a_range(clause)

    def add_to(self, rules: dict[Symbol, list[Rule]]) -> None:
        """Ties come before a variable's other equations, and the solutions of means after them."""
        bounds = {
            symbol: [
                rule for rule in own if rule.op not in ("eq", "check") and symbol not in rule.bound.symbols
            ]
            for symbol, own in rules.items()
        }
        for pivot in self._pivots:
            room = (rule for bound in bounds.get(pivot.target.data, ()) for rule in pivot.room(bound))
            found = [*pivot.solution(), *room]
            rules.setdefault(pivot.target.data, []).extend(found)
            self.own.update(found)
        for symbol, rule in self._thresholds.items():
            rules.setdefault(symbol, []).append(rule)
        for symbol, first in (*self._others.items(), *self._copies.items()):
            rules[symbol] = [*first, *rules.get(symbol, ())]
            self.own.update(first)


def _over_a_range(clause: Clause) -> Clause:
    """Where only means depend on the outcome, it is numbered, so that a rule can follow it to its worst."""
    for place, (symbol, _, _) in enumerate(clause.variables):
        uses = (term for term in subterms(clause.atom, *clause.guards) if symbol() in term.args)
        if symbol.result is PARAMETER and all(term.op in ("given", "given_mean") for term in uses):
            index = Symbol(symbol.name, INT)
            atom, *guards = (
                substitute(term, {symbol: POINT(index())}) for term in (clause.atom, *clause.guards)
            )
            variables = list(clause.variables)
            variables[place] = Variable(index, (ZERO, COUNT()), False)
            return Clause(tuple(variables), (*guards, *in_range(index(), ZERO, COUNT()).args), atom)
    return clause
