"""What the plans for one statement share: its clauses, and the roles of its symbols."""

from collections.abc import Collection, Iterator

from regretproof.evaluation.shapes import as_lambdas, limits
from regretproof.language.syntax import DIM
from regretproof.logic.operators import OPERATORS, Over
from regretproof.logic.statements import Claim, Definition, Recursion, Statement
from regretproof.logic.substitution import call, transform
from regretproof.logic.terms import HISTORY, INT, MAT, REAL, ZERO, Symbol, Term, subterms
from regretproof.refuter.plans.clauses import Clause, clauses
from regretproof.refuter.plans.roles import functions_of_points, is_geometric


def range_ends(*terms: Term) -> Iterator[Term]:
    for term in subterms(*terms):
        binder = OPERATORS[term.op].binder if term.op in OPERATORS else None
        if binder and binder.over in (Over.RANGE, Over.MEMBERS):
            yield from term.args[:2]
        elif binder and binder.over is Over.PATHS:
            yield from term.args[1:3]
        elif term.op in ("forall", "exists"):
            yield from limits(term).highs


def _integrands(*terms: Term) -> Iterator[Term]:
    """The functions that a series, an integral or a limit reads at infinitely many arguments."""
    for term in subterms(*terms):
        binder = OPERATORS[term.op].binder if term.op in OPERATORS else None
        if term.op == "approaches" or (binder and binder.over in (Over.NATURALS, Over.INTERVAL)):
            yield from (arg for arg in term.args if arg.inputs)


def _turn(clause: Clause) -> tuple[bool, bool]:
    """Equations first, but a zero sum after the others, as it can be met beneath a scaling."""
    is_equation = clause.atom.op == "eq"
    has_sum = any(term.inputs for term in subterms(clause.atom))
    return not is_equation, is_equation and has_sum and ZERO in clause.atom.args


class Outline:
    """No plan steers towards the `ignored` hypotheses."""

    def __init__(self, statement: Statement, ignored: Collection[Claim] = ()) -> None:
        self.statement = statement
        self.switches: list[Symbol] = []  # each picks a side of an `or`
        wholes = [
            Clause((), (), self._at_start(statement.meaning(claim.term)))
            for claim in statement.hypotheses
            if claim not in ignored
        ]
        parts = [part for whole in wholes for part in clauses(whole, self.switches)]
        solvable = [part for part in parts if not self._restates_a_recursion(part)]
        self.clauses = sorted(solvable, key=_turn)
        self.speaks_of_all_reals = any(v.result is REAL for clause in parts for v in clause.endless)

        written = [claim.term for claim in (*statement.hypotheses, statement.conclusion)]
        for item in statement.definitions:
            written += [item.body] if isinstance(item, Definition) else [item.base, item.step]
        calls = [term for term in subterms(*written) if term.op == "apply"]
        counters = [
            term.args[rec.position]
            for rec in statement.recursions
            for term in calls
            if term.data == rec.symbol
        ]
        # The names on which the work depends, and those that select a value.
        times = [term.args[0] for term in subterms(*written) if term.op.startswith(("given", "known"))]
        self.sizes = self._names([*range_ends(*written), *counters, *times])
        self.is_geometric = is_geometric(*written)
        # Then a step of the search takes longer than the work that is counted for it.
        self.is_dear = self.is_geometric or any(_integrands(*written))
        self.has_matrices = any(term.sort is MAT for term in subterms(*written))
        self.functions = functions_of_points(statement.variables, map(statement.meaning, written))
        self.sizes |= (
            {DIM.name} if any(term.op in ("dim", "trace", "det") for term in subterms(*written)) else set()
        )
        self.indices = self.sizes | self._names(
            [arg for term in calls for arg in term.args if arg.sort is INT]
        )

        # The sequences that are given at the end of a range, and so are worked out backwards.
        self.backward = {
            side.data
            for clause in parts
            for side in (clause.atom.args if clause.atom.op == "eq" else ())
            if side.op == "apply"
            and any(arg.op == "apply" and arg.data.name in self.sizes for arg in side.args)
        }

        # The arguments that a hypothesis follows through infinitely many values.
        self.endless: dict[Symbol, set[int]] = {}
        for clause in (clause for clause in parts if clause.endless):
            terms = clause.atom, *clause.guards
            has_endless_range = any(end.symbols & clause.endless for end in range_ends(*terms))
            for term in (term for term in subterms(*terms) if term.data in statement.variables):
                for place, arg in enumerate(term.args):
                    if arg.symbols & clause.endless or (has_endless_range and arg.loose):
                        self.endless.setdefault(term.data, set()).add(place)
        self.has_limits = False  # of a sequence that is a variable, or of its partial sums
        for term in subterms(*_integrands(*map(statement.meaning, written))):
            for place in (place for place, arg in enumerate(term.args) if arg.loose):
                if term.data in statement.variables:
                    self.endless.setdefault(term.data, set()).add(place)
                    self.has_limits |= term.data.domain[place].carrier is INT

    @property
    def endless_sequences(self) -> list[Symbol]:
        """The functions to numbers that are followed through all integers or histories."""
        return [
            symbol
            for symbol, places in self.endless.items()
            if REAL.accepts(symbol.result.carrier)
            and all(symbol.domain[place].carrier in (INT, HISTORY) for place in places)
        ]

    def _at_start(self, claim: Term) -> Term:
        """With first values in place of recursions at 0."""

        def visit(node: Term, _: int) -> Term | None:
            recursion = self.statement.defined.get(node.data) if node.op == "apply" else None
            if isinstance(recursion, Recursion) and node.args[recursion.position] is ZERO:
                return call(self.statement.meaning(as_lambdas(recursion)[0]), *node.args)
            return None

        return transform(claim, visit) if self.statement.recursions else claim

    def _restates_a_recursion(self, clause: Clause) -> bool:
        calls = [term.data for term in subterms(clause.atom) if term.data in self.statement.defined]
        return clause.atom.op == "eq" and bool(clause.endless) and len(calls) > len(set(calls))

    def _names(self, terms: list[Term]) -> set[str]:
        return {symbol.name for term in terms for symbol in self.statement.meaning(term).symbols}
