"""A plan for meeting the hypotheses: each clause becomes a rule for one of its symbols.

The choice is a guess, so a theorem gets several plans, and every sample is checked against the hypotheses.
"""

from collections.abc import Collection
from random import Random
from typing import Any, NamedTuple

from regretproof.evaluation.convex.expansion import body_of
from regretproof.evaluation.shapes import conjuncts
from regretproof.language.syntax import DIM, POINT, POINT_NUMBER, Example
from regretproof.logic.substitution import call, function_of, inputs_of, replace, substitute
from regretproof.logic.terms import (
    ARRAYS,
    HISTORY,
    INT,
    PARAMETER,
    REAL,
    TRUE,
    ZERO,
    Symbol,
    Term,
    eq,
    make,
    number,
)
from regretproof.refuter.plans.clauses import Clause, Rule
from regretproof.refuter.plans.entries import entries_of, for_entries
from regretproof.refuter.plans.families import Template
from regretproof.refuter.plans.geometry import Geometry, point_variables, urgency
from regretproof.refuter.plans.outline import Outline
from regretproof.refuter.plans.roles import classes_asked, is_geometric
from regretproof.refuter.plans.targets import RAW, Adjustment, Target, rules_for, targets_in
from regretproof.refuter.plans.templates import SEQUENCES, first_instances, instances, sequence, template
from regretproof.refuter.probability.laws import Laws


class Policy(NamedTuple):
    """The guesses that make one plan differ from another."""

    seed: int  # of the order in which symbols are settled; with 0, the last declared is preferred
    family: int  # of the formulas for functions on the reals
    pairs_slopes: bool  # a second function on the same arguments is the slope of the first
    takes_negative_root: bool
    prefers_shift: bool  # to scaling, where a sum is to be met
    bounds_lone_sides: bool  # an inequality is solved for a symbol that is one of its sides
    follows_endless_bounds: bool  # a sequence with a bound that moves for ever is given by that bound
    has_formula_sequences: bool = False  # a sequence that is followed for ever may be given by a formula


_TURNS = {
    "pairs_slopes": (True, True, True, False),
    "takes_negative_root": (False, False, False, True),
    "prefers_shift": (False, False, True, False),
    "bounds_lone_sides": (False, True, False),
    "follows_endless_bounds": (True, False),
}
_IN_ORDER = 8


def policy(number: int) -> Policy:
    """The first makes the usual guesses. After it, each guess takes its options in turn."""
    return Policy(
        number, number, **{name: options[number % len(options)] for name, options in _TURNS.items()}
    )


class _Merit:
    """What speaks for solving a clause for one target, beside its symbol's rank, which is below 1."""

    LATER_INDEX = 4
    VARYING_ARGUMENT = 0.01
    WHOLE_SIDE, RIGHT_SIDE = 2, -0.001
    INTEGER_FROM_REAL = -4
    SETTLED = -10
    ONLY_A_CHECK = -3
    ADJUSTMENT, PREFERRED_ADJUSTMENT, ADJUSTED_TO_EQUATION = -0.03, 0.02, -1
    ADJUSTED_BEFORE, ADJUSTMENT_OF_SETTLED = -3, -8


def _offset(term: Term) -> float:
    """How far ahead the indices are: 1 for w[t + 1], and -1 for w[t - 1]."""
    shifts = (part for index in term.args if index.op == "add" for part in index.args)
    return float(sum(shift.data for shift in shifts if shift.op == "number"))


def _always(symbol: Symbol, value: Term) -> Rule:
    return Rule("eq", function_of(inputs_of(symbol), TRUE), value)


class Plan:
    """An example's values are kept as written."""

    def __init__(self, outline: Outline, policy: Policy, example: Example | None = None) -> None:
        self.outline, self.policy, self.example = outline, policy, example
        self.statement = statement = outline.statement
        self.rules: dict[Symbol, list[Rule]] = {}
        self.formulas: dict[Symbol, Rule] = {}  # symbols that are given by one rule, and not by a table
        self.adjustments: dict[Symbol, Adjustment] = {}
        self.neutral: dict[str, int] = {}  # the amount that leaves a row as it is
        self.compiled: dict[object, dict[str, Any]] = {}  # each arithmetic's code for the rules of a name
        self._equated: set[tuple[Symbol, tuple[Term, ...]]] = set()
        self._random = Random(policy.seed)
        extra = [*outline.switches, POINT, POINT_NUMBER, DIM]
        for symbol, value in example.values.items() if example else ():
            self.formulas[symbol] = _always(symbol, value)
            if symbol.result in ARRAYS:
                self.formulas[entries_of(symbol)] = for_entries(symbol, self.formulas[symbol])
        if example and example.dim:
            self.formulas[DIM] = _always(DIM, number(example.dim))
        order = sorted(statement.variables, key=lambda v: (v.name not in outline.sizes, bool(v.domain)))
        self._rank = {symbol: place / len(order) for place, symbol in enumerate(order)}
        if policy.seed:
            self._rank = {v: self._random.random() - (1 if v.name in outline.sizes else 0) for v in order}
        self.endless = dict(outline.endless)  # with the symbols that are added here
        self.templates: dict[Symbol, Template] = {}
        functions = frozenset(outline.functions)
        self.laws = Laws(statement, outline.clauses, policy.seed)
        geometric = [c for c in self.laws.clauses if is_geometric(c.atom) or functions & c.atom.symbols]
        clauses = [clause for clause in self.laws.clauses if clause not in geometric]
        for clause in clauses:
            if clause.atom.op == "eq" and clause.endless:
                self._assign(clause)
        extra += self._meet_geometry(geometric)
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
        extra += [*coefficients, *self.laws.symbols]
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
        atoms = [(clause.atom, bool(point_variables(clause))) for clause in clauses]
        for symbol in self.outline.functions:
            if symbol not in self.formulas:
                self.templates[symbol] = made = Template(symbol, classes_asked(symbol, atoms), self._pick)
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

    def _meet_geometry(self, clauses: list[Clause]) -> list[Symbol]:
        """Makes the rules for clauses on vectors, matrices, functions and sets. Returns the new symbols."""
        clauses = self._add_functions(clauses)
        geometry = Geometry(list(self.statement.variables), self.templates, is_bold=self.policy.seed % 3 == 2)
        numeric: list[Clause] = []
        for clause in sorted(clauses, key=urgency):
            ways, otherwise, always = geometry.advice(clause)
            is_met = not self.laws.prefers_entries(clause) and any(
                self._assign_equation(*way) for way in ways
            )
            numeric += always if is_met else otherwise
        for symbol in geometry.tensors:
            self._rank[entries_of(symbol)] = self._rank_of(symbol)
            self.endless |= {entries_of(symbol): self.endless[symbol]} if symbol in self.endless else {}
        for clause in sorted(numeric, key=lambda clause: clause.atom.op != "eq"):
            self._assign(clause, geometry.numbers, geometry.tensors)
        return [*geometry.free, *sorted(geometry.numbers)]

    def _assign_equation(self, clause: Clause, unknowns: frozenset[Symbol]) -> bool:
        """Solves for one of the unknowns that no equation settles yet."""
        targets = [
            target
            for target in targets_in(clause, unknowns)
            if not target.adjustment and target.term.data not in self.formulas
            if self._slot(target) not in self._equated and (target.term.data, ()) not in self._equated
        ]
        for target in sorted(targets, key=lambda target: -self._merit(clause, target)):
            if (found := rules_for(clause, target, False)) and found[0].op == "eq":
                self._follow(clause, target, found)
                return True
        return False

    def _rank_of(self, symbol: Symbol) -> float:
        """A symbol that a plan adds is as often preferred to a variable as not."""
        if symbol not in self._rank:
            self._rank[symbol] = self._random.random() - (1 if symbol is DIM else 0)
        return self._rank[symbol]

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

    def _merit(self, clause: Clause, target: Target) -> float:
        term, adjustment = target
        is_equation = clause.atom.op == "eq"
        variables = {variable.symbol for variable in clause.variables}
        ahead = -_offset(term) if term.data in self.outline.backward else _offset(term)
        merit = self._rank_of(term.data) + _Merit.LATER_INDEX * max(-1, min(ahead, 1))
        merit += sum(_Merit.VARYING_ARGUMENT for arg in term.args if arg.symbols & variables)
        is_side = term in clause.atom.args and (is_equation or self.policy.bounds_lone_sides)
        has_real_side = any(side.sort is REAL for side in clause.atom.args)
        reasons = [
            (_Merit.WHOLE_SIDE, is_side),
            (_Merit.RIGHT_SIDE, is_side and term is not clause.atom.args[0]),
            (_Merit.INTEGER_FROM_REAL, is_equation and term.sort is INT and has_real_side),
            (_Merit.SETTLED, self._slot(target) in self._equated),
        ]
        if adjustment:
            is_first_row = any(term.args[place].op == "number" for place in adjustment.row)
            is_settled = not is_first_row and any(symbol == term.data for symbol, _ in self._equated)
            prefers_scale = ZERO not in clause.atom.args and not self.policy.prefers_shift
            reasons += [
                (_Merit.ADJUSTMENT, True),
                (_Merit.PREFERRED_ADJUSTMENT, adjustment.is_scale == prefers_scale),
                (_Merit.ADJUSTED_TO_EQUATION, is_equation),
                (_Merit.ADJUSTED_BEFORE, term.data in self.adjustments),
                (_Merit.ADJUSTMENT_OF_SETTLED, is_settled),
            ]
        return merit + sum(points for points, applies in reasons if applies)

    @staticmethod
    def _slot(target: Target) -> tuple[Symbol, tuple[Term, ...]]:
        """The values that an equation would settle. Like patterns are equal, as variables are numbered."""
        term, adjustment = target
        if adjustment:
            return adjustment.amount, tuple(term.args[place] for place in adjustment.row)
        is_general = all(arg.op == "apply" and arg.data.name[0] == "#" for arg in term.args)
        return term.data, () if is_general else term.args

    def _assign(
        self, clause: Clause, coefficients: Collection[Symbol] = (), kept: Collection[Symbol] = ()
    ) -> None:
        """The variables that are `kept` are not solved for."""
        free = {*self.statement.variables, *coefficients} - self.formulas.keys()
        if (rest := self.laws.rest_of(clause, free)) is None:
            return
        clause, raw = rest, [adjustment.raw for adjustment in self.adjustments.values()]
        targets = [
            target
            for target in targets_in(clause, frozenset((*self.statement.variables, *coefficients, *raw)))
            if target.term.data not in self.formulas
            and target.term.data not in kept
            and target.adjustment in (None, self.adjustments.get(target.term.data, target.adjustment))
        ]
        best: tuple[float, Target, tuple[Rule, ...]] | None = None
        for merit, target in sorted(
            ((self._merit(clause, t), t) for t in targets), key=lambda pair: -pair[0]
        ):
            if best and best[0] >= merit:
                break
            if found := rules_for(clause, target, self.policy.takes_negative_root):
                if found[0].op == "check" and target.term.sort is REAL:
                    merit += _Merit.ONLY_A_CHECK
                best = (merit, target, found) if not best or merit > best[0] else best
        if (best is None or self._slot(best[1]) in self._equated) and self._assign_beneath(clause):
            return
        if best:
            self._follow(clause, *best[1:])

    def _follow(self, clause: Clause, target: Target, found: tuple[Rule, ...]) -> None:
        term, adjustment = target
        if adjustment:
            self.adjustments[term.data] = adjustment
        if found[0].op == "eq":
            self._equated.add(self._slot(target))
        if term.sort in ARRAYS:
            self._equated.add((entries_of(term.data), self._slot(target)[1]))
            self.rules.setdefault(entries_of(term.data), []).append(for_entries(term.data, found[0]))
        if not adjustment and self._needs_formula(clause, term, found[0]):
            self.formulas[term.data] = Rule("eq", found[0].guard, found[0].bound)
        self.rules.setdefault(adjustment.amount if adjustment else term.data, []).extend(found)

    def _assign_beneath(self, clause: Clause) -> bool:
        """A second equation for an adjusted symbol is put to its raw values: a zero sum survives scaling."""
        for target in targets_in(clause, frozenset(self.adjustments)) if clause.atom.op == "eq" else ():
            if target.adjustment and not target.term.data.name.endswith(RAW):
                adjustment = self.adjustments[target.term.data]
                self._rank[adjustment.raw] = 1
                self._assign(clause.substituted(adjustment.unadjusted))
                return True
        return False

    def _needs_formula(self, clause: Clause, target: Term, rule: Rule) -> bool:
        """No table meets eta[t] == 1 / sqrt(t + 1) at every t."""
        if rule.op not in ("eq", "le", "ge") or not clause.endless & target.symbols:
            return False
        if not rule.bound.symbols.isdisjoint({target.data, *self.statement.defined}):
            return False
        if target.data not in self.statement.variables and is_geometric(rule.bound, target):
            return False
        waiting = [clause.atom]
        while waiting:
            term = waiting.pop()
            if term.op != "apply":
                waiting += term.args
            elif term.data in clause.endless or (
                term.data in self.formulas
                and term.data not in self.templates
                and term.symbols & clause.endless
            ):
                return rule.op == "eq" or self.policy.follows_endless_bounds
        return False

    def _adjust(self, symbol: Symbol, adjustment: Adjustment) -> None:
        """The symbol's own rules pass to its raw values."""
        inputs = inputs_of(symbol)
        args = tuple(variable() for variable in inputs)
        raw = adjustment.unadjusted
        self.rules[adjustment.raw] = [
            rule
            if rule.op == "eq" and rule not in self.laws.own
            else Rule(rule.op, substitute(rule.guard, raw), substitute(rule.bound, raw))
            for rule in self.rules.get(symbol, ())
        ]
        self.rules[symbol] = [_always(symbol, function_of(inputs, adjustment.at(args)))]
        self.neutral[adjustment.amount.name] = 1 if adjustment.is_scale else 0
