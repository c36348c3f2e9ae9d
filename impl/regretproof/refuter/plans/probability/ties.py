"""Meets `known` and `independent` by equations that tie a variable's values at two outcomes together."""

from collections.abc import Collection, Sequence

from regretproof.language.syntax import POINT
from regretproof.logic.substitution import call, function_of, inputs_of, substitute
from regretproof.logic.terms import (
    BOOL,
    INT,
    NAT,
    PARAMETER,
    TRUE,
    ZERO,
    Symbol,
    Term,
    eq,
    in_range,
    ite,
    le,
    lt,
    make,
    negation,
    number,
    subterms,
)
from regretproof.refuter.plans.clauses import Clause, Rule, Variable, rules
from regretproof.refuter.plans.probability.trees import ALIKE, FIRST, MOVED, Layout

_MEMBER, HERE, _THERE = Symbol("#member", INT), Symbol("#here", PARAMETER), Symbol("#there", PARAMETER)
_LATEST_STOP = 4


def outcome_of(application: Term) -> Term:
    return next(arg for arg in application.args if arg.sort is PARAMETER)


def at_other(application: Term, outcome: Term) -> Term:
    args = (outcome if arg.sort is PARAMETER else arg for arg in application.args)
    return make("apply", *args, data=application.data)


def representative(application: Term, copies: Sequence[Rule]) -> Term:
    """The outcome whose value the application takes."""
    for rule in copies:
        guard, source = (call(part, *application.args) for part in (rule.guard, rule.bound))
        application = at_other(application, ite(guard, outcome_of(source), outcome_of(application)))
    return outcome_of(application)


def with_outcome(clause: Clause) -> Clause:
    return Clause((*clause.variables, Variable(HERE, None, False)), clause.guards, clause.atom)


def _listed_members(atom: Term) -> list[Term]:
    """Of `independent(X, Y, ...)`, at one outcome. A family has none."""
    body = call(atom.args[2], _MEMBER(), HERE(), _THERE())
    parts = body.args if body.op == "and" else ()
    return [part.args[1].args[0] for part in parts if part.op == "implies" and part.args[1].op == "eq"]


def _moments_given(clause: Clause) -> list[Term]:
    """The sides of an equation that are the means of a power, given a time."""
    means = (side for side in clause.atom.args if clause.atom.op == "eq" and side.op == "given")
    return [mean for mean in means if mean.args[-1].args[0].op == "pow"]


def layouts(clauses: Sequence[Clause], has_times: bool) -> list[Layout]:
    """Those in which the clauses can be met, the most usual first."""
    atoms = [clause.atom for clause in clauses if clause.atom.op == "independent"]
    if not atoms:
        return [Layout.BRANCHING, *[Layout.IDENTICAL] * any(map(_moments_given, clauses))]
    pairs = [c for c in clauses if c.atom in atoms and len(_listed_members(c.atom)) == 2]
    is_pairwise = len(pairs) > 2 or any(len(clause.variables) > 1 or has_times for clause in pairs)
    return [Layout.PRODUCT, *[Layout.PARITY] * is_pairwise, Layout.IDENTICAL]


class Ties:
    """`copies` holds, for each variable, the rules that say which outcomes share its value."""

    def __init__(self, variables: Collection[Symbol], layout: Layout) -> None:
        self.variables = {symbol for symbol in variables if symbol.domain.count(PARAMETER) == 1}
        self.layout = layout
        self.copies: dict[Symbol, list[Rule]] = {}
        self.others: dict[Symbol, list[Rule]] = {}  # equations that come after those
        self.extra: list[Symbol] = []  # which the equations draw on
        self.sources: dict[Symbol, int] = {}  # of the variables that have one each

    def applications(self, term: Term, outcome: Term) -> list[Term]:
        """Of the variables at this outcome, whose other arguments do not depend on it."""
        return [
            part
            for part in subterms(term)
            if part.data in self.variables and not part.loose and outcome_of(part) is outcome
            if outcome.symbols.isdisjoint(at_other(part, POINT(ZERO)).symbols)
        ]

    def _equation(self, clause: Clause, application: Term, value: Term, *guards: Term) -> tuple[Rule, ...]:
        """A variable of the clause that selects no value is taken at its first value."""
        idle = [variable for variable in clause.variables if variable.symbol not in application.symbols]
        firsts = {v.symbol: v.ends[0] if v.ends else ZERO for v in idle if v.symbol.result is INT}
        kept = [guard for guard in clause.guards if all(v.symbol not in guard.symbols for v in idle)]
        variables = tuple(variable for variable in clause.variables if variable not in idle)
        parts = [substitute(part, firsts) for part in (eq(application, value), *guards)]
        if any(variable.symbol in part.symbols for variable in idle for part in parts):
            return ()
        return rules(Clause(variables, (*kept, *parts[1:]), parts[0]), application, False, False)

    def tie(self, clause: Clause, application: Term, other: Term, *guards: Term) -> None:
        is_apart = negation(eq(other, outcome_of(application)))
        own = self.copies.setdefault(application.data, [])
        for rule in self._equation(clause, application, at_other(application, other), *guards, is_apart):
            if all((rule.guard, rule.bound) != (old.guard, old.bound) for old in own):
                own.append(rule)

    def add_equation(self, clause: Clause, application: Term, value: Term, *guards: Term) -> None:
        self.others.setdefault(application.data, []).extend(
            self._equation(clause, application, value, *guards)
        )

    def _add_identical(self, clause: Clause, application: Term, index: Symbol, low: Term) -> None:
        """Each later member takes the first one's values, by a draw of its own."""
        first = at_other(substitute(application, {index: low}), MOVED(index() - low, outcome_of(application)))
        self.add_equation(clause, application, first, lt(low, index()))

    def add_steady_moment(self, clause: Clause) -> None:
        """A sequence whose steps are alike has the same variance at each."""
        for time, outcome, function in (mean.args for mean in _moments_given(clause)):
            for index, ends, _ in (
                variable for variable in clause.variables if variable.symbol in time.symbols
            ):
                for application in self.applications(call(function, outcome), outcome):
                    if index in application.symbols:
                        self._add_identical(clause, application, index, ends[0] if ends else ZERO)

    def add_known(self, clause: Clause) -> None:
        (time, function), clause = clause.atom.args, with_outcome(clause)
        varied = time.symbols & {variable.symbol for variable in clause.variables}
        for application in self.applications(call(function, HERE()), HERE()):
            is_at_all_times = varied and varied.isdisjoint(application.symbols)
            if is_at_all_times and function.sort is BOOL and application.sort is INT:
                self._add_stopping_time(application.data, function_of([min(varied)], time))
            else:
                self.tie(clause, application, FIRST(time, HERE()))

    def _add_stopping_time(self, symbol: Symbol, known_by: Term) -> None:
        """It stops once the time reaches a limit that is read at the first outcome of the present cell."""
        limit, inputs = Symbol(f"#limit{symbol.name}", NAT, symbol.domain), inputs_of(symbol)
        own = limit(*(variable() for variable in inputs))
        value = number(_LATEST_STOP)
        for time in map(number, reversed(range(_LATEST_STOP))):
            value = ite(le(at_other(own, FIRST(call(known_by, time), outcome_of(own))), time), time, value)
        self.others[symbol] = [Rule("eq", function_of(inputs, TRUE), function_of(inputs, value))]
        self.extra.append(limit)

    def add_independent(self, clause: Clause, all_clauses: Sequence[Clause]) -> None:
        (low, high, alike), clause = clause.atom.args, with_outcome(clause)
        body = call(alike, _MEMBER(), HERE(), _THERE())
        if body.op == "eq":
            variables = (*clause.variables, Variable(_MEMBER, (low, high), False))
            family = Clause(variables, (*clause.guards, *in_range(_MEMBER(), low, high).args), clause.atom)
            for application in self.applications(body.args[0], HERE()):
                self.tie(family, application, ALIKE(_MEMBER() - low, HERE()))
                if self.layout is Layout.IDENTICAL:
                    self._add_identical(family, application, _MEMBER, low)
        members = [self.applications(member, HERE()) for member in _listed_members(clause.atom)]
        for member in members:
            for application in member:
                is_shared = sum(any(each.data == application.data for each in other) for other in members) > 1
                indices = [arg for arg in application.args if arg.sort is INT and is_shared]
                source = (
                    indices[0] if indices else number(self._source(application.data, member, all_clauses))
                )
                self.tie(clause, application, ALIKE(source, HERE()))

    def _source(self, symbol: Symbol, member: Sequence[Term], clauses: Sequence[Clause]) -> int:
        """The first that nothing has of which the variable must be independent."""
        taken = set()
        for clause in (clause for clause in clauses if clause.atom.op == "independent"):
            members = _listed_members(clause.atom)
            rivals = [each for each in members if symbol not in each.symbols]
            if len(rivals) < len(members):
                taken |= {self.sources.get(other) for rival in rivals for other in rival.symbols}
        beside = (self.sources[each.data] for each in member if each.data in self.sources)
        return self.sources.setdefault(
            symbol, next(n for n in (*beside, *range(len(taken) + 1)) if n not in taken)
        )

    def spread(self, clause: Clause) -> None:
        """In an equation that gives a tied variable, the others are tied as it is."""
        for side in clause.atom.args if clause.atom.op == "eq" else ():
            if side.data in self.variables and outcome_of(side).data in (v.symbol for v in clause.variables):
                others = self.applications(clause.atom, outcome_of(side))
                for rule in list(self.copies.get(side.data, ())):
                    guard, source = (call(part, *side.args) for part in (rule.guard, rule.bound))
                    for other in (each for each in others if each.data != side.data):
                        self.tie(clause, other, outcome_of(source), guard)
                return
