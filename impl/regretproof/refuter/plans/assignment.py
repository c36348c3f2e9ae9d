"""Picks the symbol for which a clause is solved, and keeps the rules that follow."""

from collections.abc import Collection
from random import Random

from regretproof.language.syntax import DIM
from regretproof.logic.terms import (
    ARRAYS,
    INT,
    REAL,
    ZERO,
    Symbol,
    Term,
)
from regretproof.refuter.plans.clauses import Clause, Rule
from regretproof.refuter.plans.entries import entries_of, for_entries
from regretproof.refuter.plans.families import Template
from regretproof.refuter.plans.outline import Outline
from regretproof.refuter.plans.policies import Policy
from regretproof.refuter.plans.probability.laws import Laws
from regretproof.refuter.plans.roles import is_geometric
from regretproof.refuter.plans.targets import RAW, Adjustment, Target, rules_for, targets_in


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


class Assignment:
    def __init__(self, outline: Outline, policy: Policy) -> None:
        self.outline, self.policy = outline, policy
        self.statement = statement = outline.statement
        self.rules: dict[Symbol, list[Rule]] = {}
        self.formulas: dict[Symbol, Rule] = {}  # symbols that are given by one rule, and not by a table
        self.adjustments: dict[Symbol, Adjustment] = {}
        self.templates: dict[Symbol, Template] = {}  # of the functions and sets of points
        self._equated: set[tuple[Symbol, tuple[Term, ...]]] = set()
        self._sides: set[tuple[Term, frozenset[Symbol]]] = set()  # what the sides of each `or` have settled
        self._random = Random(policy.seed)
        order = sorted(statement.variables, key=lambda v: (v.name not in outline.sizes, bool(v.domain)))
        self._rank = {symbol: place / len(order) for place, symbol in enumerate(order)}
        if policy.seed:
            self._rank = {v: self._random.random() - (1 if v.name in outline.sizes else 0) for v in order}
        self.laws = Laws(statement, outline.clauses, policy.seed)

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
            (_Merit.SETTLED, self._slot(target) in self._equated and not self._is_other_side(clause, term)),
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
                (_Merit.ADJUSTMENT_OF_SETTLED, is_settled or self.laws.is_spoilt_by(adjustment)),
            ]
        return merit + sum(points for points, applies in reasons if applies)

    def _switches(self, clause: Clause) -> frozenset[Symbol]:
        return frozenset(
            s for s in self.outline.switches if any(s in guard.symbols for guard in clause.guards)
        )

    def _is_other_side(self, clause: Clause, term: Term) -> bool:
        """Whether the term was settled by another side of the same `or`, which leaves it free on this one."""
        return bool(switches := self._switches(clause)) and (term, switches) in self._sides

    @staticmethod
    def _slot(target: Target) -> tuple[Symbol, tuple[Term, ...]]:
        """The values that an equation would settle. Like patterns are equal, as variables are numbered."""
        term, adjustment = target
        if adjustment:
            return adjustment.amount, tuple(term.args[place] for place in adjustment.row)
        is_general = all(arg.op == "apply" and arg.data.name[0] == "#" for arg in term.args)
        return term.data, () if is_general else term.args

    def _assign(self, clause: Clause, added: Collection[Symbol] = (), briefly: Clause | None = None) -> None:
        """The `added` symbols may be solved for too. `briefly` is a quicker clause without them."""
        free = {*self.statement.variables, *added} - self.formulas.keys()
        if (rest := self.laws.rest_of(clause, free)) is None:
            return
        briefly = briefly if rest == clause else None
        clause, raw = rest, [adjustment.raw for adjustment in self.adjustments.values()]
        targets = [
            target
            for target in targets_in(clause, frozenset((*self.statement.variables, *added, *raw)))
            if target.term.data not in self.formulas
            and target.term.sort not in ARRAYS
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
            _, target, found = best
            quick = (
                rules_for(briefly, target, self.policy.takes_negative_root)
                if briefly and not target.adjustment
                else ()
            )
            self._follow(clause, target, quick if quick and quick[0].op != "check" else found)

    def _follow(self, clause: Clause, target: Target, found: tuple[Rule, ...]) -> None:
        term, adjustment = target
        if adjustment:
            self.adjustments[term.data] = adjustment
        if found[0].op == "eq":
            self._equated.add(self._slot(target))
            self._sides.add((term, self._switches(clause)))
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
