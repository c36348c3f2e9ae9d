"""A plan's rules for one symbol, compiled for floats."""

from typing import NamedTuple

from regretproof.evaluation.floats import Floats
from regretproof.evaluation.scalar import Code
from regretproof.evaluation.shapes import as_lambdas, cost
from regretproof.logic.statements import Definition, Recursion
from regretproof.logic.terms import BOOL, NAT, PARAMETER, REAL, Symbol, Term
from regretproof.refuter.clauses import Rule
from regretproof.refuter.plans import Plan

CELL_COST = 45  # of making one value, beside a node evaluated


class Recipe(NamedTuple):
    symbol: Symbol
    naturals: list[int]  # the places in a key that must not be negative
    folded: list[int]  # the places at which many arguments share one value
    equations: list[tuple[Code, Code, Rule]]
    bounds: list[tuple[Code, Code, Rule]]
    checks: list[tuple[Code, Code, Rule]]
    definition: Definition | Recursion | None
    bodies: list[Code]
    work: int


def recipe_for(plan: Plan, symbol: Symbol, floats: Floats) -> Recipe:
    rules = [(floats.code(r.guard), floats.code(r.bound), r) for r in plan.rules.get(symbol, ())]
    definition = plan.statement.defined.get(symbol)
    functions = as_lambdas(definition) if definition else ()
    endless = () if symbol in plan.formulas else plan.outline.endless.get(symbol, ())
    terms = [*functions[-1:], *(term for _, _, rule in rules for term in (rule.guard, rule.bound))]
    return Recipe(
        symbol,
        [place for place, sort in enumerate(symbol.domain, 1) if sort is NAT],
        [
            place + 1
            for place, sort in enumerate(symbol.domain)
            if (sort is REAL and not definition and symbol not in plan.formulas)
            or (place in endless and sort not in (PARAMETER, BOOL))
        ],
        [rule for rule in rules if rule[2].op == "eq"],
        [rule for rule in rules if rule[2].op not in ("eq", "check")],
        [rule for rule in rules if rule[2].op == "check"],
        definition,
        [floats.code(function) for function in functions],
        (CELL_COST // 3 if definition else CELL_COST) + sum(cost(_body(term)) + 2 for term in terms),
    )


def _body(term: Term) -> Term:
    return _body(term.args[0]) if term.inputs else term
