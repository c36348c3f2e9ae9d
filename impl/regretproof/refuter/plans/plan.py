"""A plan for meeting the hypotheses: each clause becomes a rule for one of its symbols.

The choice is a guess, so a theorem gets several plans, and every sample is checked against the hypotheses.
"""

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

from regretproof.evaluation.shapes import conjuncts
from regretproof.language.syntax import POINT, POINT_NUMBER, Example
from regretproof.logic.substitution import call, function_of, inputs_of, replace, substitute
from regretproof.logic.terms import HISTORY, INT, PARAMETER, REAL, TRUE, ZERO, Symbol, Term
from regretproof.refuter.plans.clauses import Clause, Rule
from regretproof.refuter.plans.outline import Outline
from regretproof.refuter.plans.targets import RAW, Adjustment, Target, rules_for, targets_in
from regretproof.refuter.plans.templates import SEQUENCES, first_instances, instances, sequence, template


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
        extra = [*outline.switches, POINT, POINT_NUMBER]
        for symbol, value in example.values.items() if example else ():
            self.formulas[symbol] = _always(symbol, value)
        order = sorted(statement.variables, key=lambda v: (v.name not in outline.sizes, bool(v.domain)))
        self._rank = {symbol: place / len(order) for place, symbol in enumerate(order)}
        if policy.seed:
            self._rank = {v: self._random.random() - (1 if v.name in outline.sizes else 0) for v in order}
        for clause in outline.clauses:
            if clause.atom.op == "eq" and clause.endless:
                self._assign(clause)
        given = set(self.formulas)
        self.coefficients = coefficients = self._add_templates() + self._add_sequences()
        self._rank |= {symbol: self._random.random() - 0.5 for symbol in coefficients}
        shapes = {
            symbol: rule.bound
            for symbol, rule in self.formulas.items()
            if REAL in symbol.domain or symbol not in given
        }
        for clause in outline.clauses:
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
        extra += coefficients
        for symbol, adjustment in self.adjustments.items():
            self._adjust(symbol, adjustment)
            extra += [adjustment.raw, adjustment.amount]
        self.rules.update({symbol: [rule] for symbol, rule in self.formulas.items()})
        self.symbols = {symbol.name: symbol for symbol in (*statement.variables, *statement.defined, *extra)}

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
        merit = self._rank[term.data] + _Merit.LATER_INDEX * max(-1, min(ahead, 1))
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

    def _assign(self, clause: Clause, coefficients: Sequence[Symbol] = ()) -> None:
        raw = [adjustment.raw for adjustment in self.adjustments.values()]
        targets = [
            target
            for target in targets_in(clause, frozenset((*self.statement.variables, *coefficients, *raw)))
            if target.term.data not in self.formulas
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
        if best is None:
            return
        _, (term, adjustment), found = best
        if adjustment:
            self.adjustments[term.data] = adjustment
        if found[0].op == "eq":
            self._equated.add(self._slot(best[1]))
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
        waiting = [clause.atom]
        while waiting:
            term = waiting.pop()
            if term.op != "apply":
                waiting += term.args
            elif term.data in clause.endless or (
                term.data in self.formulas and term.symbols & clause.endless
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
            if rule.op == "eq"
            else Rule(rule.op, substitute(rule.guard, raw), substitute(rule.bound, raw))
            for rule in self.rules.get(symbol, ())
        ]
        self.rules[symbol] = [_always(symbol, function_of(inputs, adjustment.at(args)))]
        self.neutral[adjustment.amount.name] = 1 if adjustment.is_scale else 0
