"""A plan for meeting the hypotheses: each clause becomes a rule for one of its symbols.

The choice is a guess, so a theorem gets several plans, and every sample is checked against the hypotheses.
"""

from typing import Any

from regretproof.evaluation.convex.expansion import body_of
from regretproof.evaluation.shapes import conjuncts
from regretproof.language.syntax import DIM, POINT, POINT_NUMBER, Example
from regretproof.logic.substitution import call, function_of, inputs_of, replace, substitute
from regretproof.logic.terms import (
    ARRAYS,
    HISTORY,
    PARAMETER,
    REAL,
    TRUE,
    Symbol,
    Term,
    eq,
    make,
    number,
)
from regretproof.refuter.plans.assignment import Assignment
from regretproof.refuter.plans.clauses import Clause, Rule
from regretproof.refuter.plans.entries import entries_of, for_entries
from regretproof.refuter.plans.families import Template
from regretproof.refuter.plans.geometry import Geometry, urgency
from regretproof.refuter.plans.outline import Outline
from regretproof.refuter.plans.policies import Policy
from regretproof.refuter.plans.roles import classes_asked, is_geometric, point_variables
from regretproof.refuter.plans.targets import Adjustment, Target, rules_for
from regretproof.refuter.plans.templates import SEQUENCES, first_instances, instances, sequence, template

_IN_ORDER = 8  # plans


def _always(symbol: Symbol, value: Term) -> Rule:
    return Rule("eq", function_of(inputs_of(symbol), TRUE), value)


class Plan(Assignment):
    """An example's values are kept as written."""

    def __init__(self, outline: Outline, policy: Policy, example: Example | None = None) -> None:
        super().__init__(outline, policy)
        self.example, statement = example, outline.statement
        self.neutral: dict[str, int] = {}  # the amount that leaves a row as it is
        self.compiled: dict[object, dict[str, Any]] = {}  # each arithmetic's code for the rules of a name
        extra = [*outline.switches, POINT, POINT_NUMBER, DIM]
        for symbol, value in example.values.items() if example else ():
            self.formulas[symbol] = _always(symbol, value)
            if symbol.result in ARRAYS:
                self.formulas[entries_of(symbol)] = for_entries(symbol, self.formulas[symbol])
        if example and example.dim:
            self.formulas[DIM] = _always(DIM, number(example.dim))
        self.endless = dict(outline.endless)  # with the symbols that are added here
        functions = frozenset(outline.functions)
        geometric = [c for c in self.laws.clauses if is_geometric(c.atom) or functions & c.atom.symbols]
        clauses = [clause for clause in self.laws.clauses if clause not in geometric]
        for clause in clauses:
            if clause.atom.op == "eq" and clause.endless:
                self._assign(clause)
        geometry, numeric = self._build(geometric)
        given = set(self.formulas)
        self.coefficients = coefficients = self._add_templates() + self._add_sequences()
        self._rank |= {symbol: self._random.random() - 0.5 for symbol in coefficients}
        shapes = {
            symbol: rule.bound
            for symbol, rule in self.formulas.items()
            if REAL in symbol.domain or symbol not in given
        }
        for clause in clauses:
            if coefficients and not clause.endless:
                self._assign(clause.substituted(shapes), coefficients)
            elif any(variable.result is REAL for variable in clause.endless):
                for instance in instances(clause):
                    self._assign(instance)
            elif policy.has_formula_sequences and not clause.atom.symbols.isdisjoint(shapes):
                self._assign_to_coefficients(clause.substituted(shapes))
            elif not (clause.atom.op == "eq" and clause.endless):
                for consequence in (*self._through_equations(clause), self._without_circles(clause)):
                    self._assign(consequence)
        for clause in numeric:
            self._assign(geometry.in_numbers(clause), geometry.movable(clause), clause)
        extra += [*coefficients, *self.laws.symbols, *geometry.free, *sorted(geometry.numbers)]
        self.laws.add_to(self.rules)
        for symbol, adjustment in self.adjustments.items():
            self._adjust(symbol, adjustment)
            extra += [adjustment.raw, adjustment.amount]
        self.rules.update({symbol: [rule] for symbol, rule in self.formulas.items()})
        self.symbols = {symbol.name: symbol for symbol in (*statement.variables, *statement.defined, *extra)}

    def formula(self, symbol: Symbol) -> Term | None:
        """The lambda that gives the symbol everywhere, if there is one."""
        rule = self.formulas.get(symbol)
        return rule.bound if rule and body_of(rule.guard) is TRUE else None

    def _pick(self, count: int) -> int:
        """The first plans go through the families in order, and the later ones mix them."""
        return self.policy.family % count if self.policy.family < _IN_ORDER else self._random.randrange(count)

    def _add_functions(self, clauses: list[Clause]) -> list[Clause]:
        """Gives a formula to each function of points. Returns the clauses that are still to be met."""
        rest = [clause for clause in clauses if not (point_variables(clause) and self._define(clause))]
        for symbol in self.outline.functions:
            if symbol not in self.formulas:
                self.templates[symbol] = made = Template(symbol, classes_asked(symbol, clauses), self._pick)
                self.formulas[symbol] = _always(symbol, made.formula)
                places = {n for n, place in enumerate(made.indices) if place in self.endless.get(symbol, ())}
                self.endless |= dict.fromkeys(made.coefficients if places else (), places)
        return rest

    def _define(self, clause: Clause) -> bool:
        """Follows an equation that gives a function at every point, even where the clause does not ask."""
        atom = clause.atom
        if atom.op in ("subgradient", "is_gradient"):
            atom = eq(atom.args[2], make("grad", *atom.args[:2]))
        for side in atom.args if atom.op == "eq" and atom.args[1] is not TRUE else ():
            is_free = (
                side.op == "apply" and side.data in self.outline.functions and side.data not in self.formulas
            )
            if is_free and {arg.data for arg in side.args} <= {v.symbol for v in clause.variables}:
                for rule in rules_for(clause._replace(atom=atom, guards=()), Target(side, None), False):
                    if rule.op == "eq" and side.data not in rule.bound.symbols:
                        self.formulas[side.data] = _always(side.data, rule.bound)
                        return True
        return False

    def _build(self, clauses: list[Clause]) -> tuple[Geometry, list[Clause]]:
        """Makes the rules that give whole vectors, matrices and functions. What is left is about numbers."""
        clauses = self._add_functions(clauses)
        geometry = Geometry(list(self.statement.variables), self.templates, is_bold=self.policy.seed % 3 == 2)
        numeric = list(geometry.lower_bounds())
        for clause in sorted(clauses, key=urgency):
            ways, otherwise, always = geometry.advice(clause)
            is_met = not self.laws.prefers_entries(clause) and any(
                self._assign_equation(*way) for way in ways
            )
            numeric += always if is_met else otherwise
        for symbol in sorted(geometry.tensors):
            self._rank[entries_of(symbol)] = self._rank_of(symbol)
            self.endless |= {entries_of(symbol): self.endless[symbol]} if symbol in self.endless else {}
        return geometry, sorted(numeric, key=lambda clause: clause.atom.op != "eq")

    def _add_templates(self) -> list[Symbol]:
        coefficients: list[Symbol] = []
        earlier: dict[object, Symbol] = {}
        for symbol in self.statement.variables:
            places = self.outline.endless.get(symbol, ())
            is_numeric = symbol.result not in (HISTORY, PARAMETER) and symbol not in self.formulas
            if is_numeric and any(symbol.domain[place] is REAL for place in places):
                primitive = earlier.pop(symbol.domain, None) if self.policy.pairs_slopes else None
                if primitive is None:
                    earlier[symbol.domain] = symbol
                value, own = template(symbol, self.policy.family, primitive)
                self.formulas[symbol] = _always(symbol, value)
                coefficients += own
        return coefficients

    def _add_sequences(self) -> list[Symbol]:
        """The first policies give all sequences one family, and the later ones mix them."""
        coefficients: list[Symbol] = []
        for symbol in self.outline.endless_sequences if self.policy.has_formula_sequences else ():
            if symbol not in self.formulas:
                is_mixed = self.policy.family >= len(SEQUENCES)
                family = self._random.choice((0, *range(len(SEQUENCES)))) if is_mixed else self.policy.family
                value, own = sequence(symbol, self.outline.endless[symbol], family)
                self.formulas[symbol] = _always(symbol, value)
                coefficients += own
        return coefficients

    def _assign_to_coefficients(self, clause: Clause) -> None:
        """An equation that still varies without end is left to chance, as its instances are met by zeros."""
        if clause.atom.op != "eq" or clause.endless.isdisjoint(clause.atom.symbols):
            for instance in first_instances(clause):
                self._assign(instance, self.coefficients)

    def _without_circles(self, clause: Clause) -> Clause:
        """In a second equation between the same variables, the one that the first settles is written out."""
        for symbol, rules in self.rules.items() if clause.atom.op == "eq" else ():
            rule = rules[0]
            is_plain = (
                rule.op == "eq" and rule.guard is TRUE and symbol.result is REAL
            )  # so it takes no argument
            if is_plain and rule.bound.symbols & clause.atom.symbols:
                clause = clause.substituted({symbol: rule.bound})
        return clause

    def _through_equations(self, clause: Clause) -> list[Clause]:
        """A bound on a value that an equation settles is a bound on the equation's other side."""
        if clause.atom.op == "eq":
            return []
        return [
            Clause(
                clause.variables,
                (*clause.guards, *conjuncts(call(rule.guard, *side.args))),
                replace(clause.atom, {side: call(rule.bound, *side.args)}),
            )
            for side in clause.atom.args
            if side.op == "apply"
            for rule in self.rules.get(side.data, ())
            if rule.op == "eq" and side.data not in rule.bound.symbols
        ]

    def _adjust(self, symbol: Symbol, adjustment: Adjustment) -> None:
        """The symbol's own rules pass to its raw values."""
        inputs = inputs_of(symbol)
        args = tuple(variable() for variable in inputs)
        raw = adjustment.unadjusted
        own = self.rules.get(symbol, ())
        # Where each outcome is adjusted by itself, a mean is solved from the adjusted values.
        first = [
            rule for rule in own if adjustment.is_by_outcome and rule.op == "eq" and rule in self.laws.own
        ]
        self.rules[adjustment.raw] = [
            rule
            if rule.op == "eq" and rule not in self.laws.own
            else Rule(rule.op, substitute(rule.guard, raw), substitute(rule.bound, raw))
            for rule in own
            if rule not in first
        ]
        self.rules[symbol] = [*first, _always(symbol, function_of(inputs, adjustment.at(args)))]
        self.neutral[adjustment.amount.name] = 1 if adjustment.is_scale else 0
