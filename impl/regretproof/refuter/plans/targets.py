"""What can be moved to meet a clause: one value, or a whole row of values by scaling or shifting it."""

from typing import NamedTuple

from regretproof.logic.substitution import function_of, inputs_of, transform
from regretproof.logic.terms import PARAMETER, REAL, Symbol, Term, subterms, term_cache
from regretproof.refuter.plans.clauses import Clause, Rule, rules
from regretproof.refuter.plans.outline import range_ends

RAW = "'"  # marks a symbol's values before their adjustment


class Adjustment(NamedTuple):
    """A sum over a symbol's values is met by scaling or shifting the rows that the other arguments select."""

    symbol: Symbol
    row: tuple[int, ...]
    is_scale: bool

    @property
    def is_by_outcome(self) -> bool:
        return any(self.symbol.domain[place] is PARAMETER for place in self.row)

    @property
    def raw(self) -> Symbol:
        return self.symbol._replace(name=self.symbol.name + RAW)

    @property
    def amount(self) -> Symbol:
        name = f"#{'scale' if self.is_scale else 'shift'}{self.symbol.name}{self.row}"
        return Symbol(name, REAL, tuple(self.symbol.domain[place] for place in self.row))

    @property
    def unadjusted(self) -> dict[Symbol, Term]:
        """The substitution of the raw values for the symbol."""
        inputs = inputs_of(self.symbol)
        return {self.symbol: function_of(inputs, self.raw(*(variable() for variable in inputs)))}

    def at(self, args: tuple[Term, ...]) -> Term:
        amount = self.amount(*(args[place] for place in self.row))
        return self.raw(*args) * amount if self.is_scale else self.raw(*args) + amount


class Target(NamedTuple):
    """A symbol's application in a clause, which could be made to meet it."""

    term: Term
    adjustment: Adjustment | None


@term_cache
def targets_in(clause: Clause, variables: frozenset[Symbol]) -> list[Target]:
    ends = {symbol for end in range_ends(clause.atom) for symbol in end.symbols}
    targets = []
    for term in subterms(clause.atom):
        if term.op == "apply" and term.data in variables and term.data not in ends:
            if not term.loose:
                targets.append(Target(term, None))
            elif term.sort is REAL and REAL not in term.data.domain:
                row = tuple(place for place, arg in enumerate(term.args) if not arg.loose)
                targets += [Target(term, Adjustment(term.data, row, scale)) for scale in (True, False)]
    return targets


@term_cache
def rules_for(clause: Clause, target: Target, negative: bool) -> tuple[Rule, ...]:
    term, adjustment = target
    if adjustment is None:
        return rules(clause, term, False, negative)

    def adjusted(node: Term, _: int) -> Term | None:
        if node.data == term.data and all(node.args[place] is term.args[place] for place in adjustment.row):
            return adjustment.at(node.args)
        return None if term.data in node.symbols else node

    amount = adjustment.amount(*(term.args[place] for place in adjustment.row))
    found = rules(clause._replace(atom=transform(clause.atom, adjusted)), amount, adjustment.is_scale, False)
    return tuple(rule for rule in found if rule.op != "check")
