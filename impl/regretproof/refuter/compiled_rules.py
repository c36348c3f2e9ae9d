"""A plan's rules for one symbol, compiled for floats."""

from typing import NamedTuple

from regretproof.evaluation.floats import Floats
from regretproof.evaluation.scalar import Code
from regretproof.evaluation.shapes import as_lambdas, cost
from regretproof.language.syntax import DIM
from regretproof.logic.statements import Definition, Recursion
from regretproof.logic.terms import ARRAYS, BOOL, NAT, PARAMETER, REAL, Symbol, Term
from regretproof.refuter.plans.clauses import Rule
from regretproof.refuter.plans.entries import from_entries
from regretproof.refuter.plans.plan import Plan
from regretproof.refuter.sorts import VALUES
from regretproof.refuter.sorts.tensors import Dimensions
from regretproof.refuter.sorts.values import Role, Values

CELL_COST, _DEFINED_CELL_COST = 45, 15  # of making one value, beside a node evaluated
_OF_VECTORS, _OF_MATRICES = Dimensions(largest=128), Dimensions(largest=8)
_Compiled = tuple[Code, Code, Rule]  # the guard and the bound of a rule


class CompiledRules(NamedTuple):
    symbol: Symbol
    values: Values
    role: Role | None  # None if it follows the sample's scale and patterns
    naturals: list[int]  # the places in a key that must not be negative
    folded: list[int]  # the places at which many arguments share one value
    equations: list[_Compiled]
    bounds: list[_Compiled]
    checks: list[_Compiled]
    definition: Definition | Recursion | None
    bodies: list[Code]
    work: int


def _role(plan: Plan, symbol: Symbol) -> Role | None:
    if symbol in plan.outline.switches:
        return Role.SWITCH
    if symbol.result is REAL:
        return Role.ROUND if symbol in plan.coefficients and not symbol.domain else None
    return Role.ENTRY if symbol.domain else Role.SIZE if symbol.name in plan.outline.sizes else None


def compiled_rules(plan: Plan, symbol: Symbol, floats: Floats) -> CompiledRules:
    definition = plan.statement.defined.get(symbol)
    last = [from_entries(symbol)] if symbol.result in ARRAYS and not definition else []
    rules = [(floats.code(r.guard), floats.code(r.bound), r) for r in (*plan.rules.get(symbol, ()), *last)]
    functions = as_lambdas(definition) if definition else ()
    is_table = not definition and symbol not in plan.formulas
    endless = plan.endless.get(symbol, ())
    terms = [*functions[-1:], *(term for _, _, rule in rules for term in (rule.guard, rule.bound))]
    dimensions = _OF_MATRICES if plan.outline.has_matrices or plan.templates else _OF_VECTORS
    return CompiledRules(
        symbol,
        dimensions if symbol is DIM else VALUES[symbol.result],
        _role(plan, symbol),
        naturals=[place for place, sort in enumerate(symbol.domain, 1) if sort is NAT],
        folded=[
            place + 1
            for place, sort in enumerate(symbol.domain)
            if is_table and (sort is REAL or (place in endless and sort not in (PARAMETER, BOOL)))
        ],
        equations=[each for each in rules if each[2].op == "eq"],
        bounds=[each for each in rules if each[2].op not in ("eq", "check")],
        checks=[each for each in rules if each[2].op == "check"],
        definition=definition,
        bodies=list(map(floats.code, functions)),
        work=(_DEFINED_CELL_COST if definition else CELL_COST) + sum(cost(_body(term)) + 2 for term in terms),
    )


def _body(term: Term) -> Term:
    return _body(term.args[0]) if term.inputs else term
