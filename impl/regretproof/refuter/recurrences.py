"""No table follows `x[t + 1] == x[t] + 1` or `0 < x[t + 1] < x[t]` for ever, but a recursion does.

A statement in which such a variable is a `rec` has the same hypotheses and claims, so its witnesses serve the
original statement too.
"""

from contextlib import suppress
from dataclasses import replace

from regretproof.language.numerals import tidied
from regretproof.language.text import show
from regretproof.logic.statements import DefinitionError, Recursion, Statement
from regretproof.logic.substitution import call
from regretproof.logic.terms import HISTORY, NAT, PARAMETER, REAL, ZERO, Symbol, eq, ite, le
from regretproof.refuter.plans.clauses import Rule
from regretproof.refuter.plans.plan import Plan

_NAMES = {HISTORY: "hg", REAL: "xy", PARAMETER: "wv"}


def _parameters(symbol: Symbol, position: int | None = None) -> tuple[Symbol, ...]:
    """Named for display: the counter is n."""
    names: list[str] = []
    for place, sort in enumerate(symbol.domain):
        usual = "n" if place == position else _NAMES.get(sort, "ijk")
        names.append(next((name for name in usual if name not in names), f"{usual[0]}{place}"))
    return tuple(Symbol(f"{name}#", sort) for name, sort in zip(names, symbol.domain, strict=True))


def _recursion(symbol: Symbol, position: int, rule: Rule) -> tuple[list[Symbol], Recursion]:
    """The variables that take the symbol's place, and the recursion.

    It stands still where the rule does not apply. A strict bound is missed by a constant factor, or by 1.
    """
    inputs = _parameters(symbol, position)
    counter, others = inputs[position], inputs[:position] + inputs[position + 1 :]
    first = Symbol(f"{symbol.name}[0]", symbol.result, tuple(other.result for other in others))
    after = [counter() + 1 if variable == counter else variable() for variable in inputs]
    guard, step = (tidied(call(term, *after)) for term in (rule.guard, rule.bound))
    variables = [first]
    if rule.op in ("lt", "gt") and symbol.result is REAL:
        variables.append(Symbol(f"rate({symbol.name})", REAL))
        step = variables[-1]() * step
    elif rule.op in ("lt", "gt"):
        step += 1 if rule.op == "gt" else -1
    if guard is not le(ZERO, counter()):
        step = ite(guard, step, symbol(*(variable() for variable in inputs)))
    return variables, Recursion(
        symbol, inputs, position, None, first(*(other() for other in others)), step, 0
    )


def _with_recursion(statement: Statement, added: int, symbol: Symbol, position: int, rule: Rule) -> Statement:
    """It goes after those of the `added` recursions that do not use it, and before all written ones."""
    variables, recursion = _recursion(symbol, position, rule)
    definitions, place = statement.definitions, statement.variables.index(symbol)
    cut = sum(symbol not in made.outer_symbols for made in definitions[:added])
    return replace(
        statement,
        variables=(*statement.variables[:place], *variables, *statement.variables[place + 1 :]),
        definitions=(*definitions[:cut], recursion, *definitions[cut:]),
    )


def with_recursions(plan: Plan, follows_bounds: bool) -> Statement | None:
    """None if no hypothesis is a recurrence without end. With `follows_bounds`, an inequality is one too."""
    statement, added = plan.statement, 0
    for symbol, places in plan.outline.endless.items():
        for rule in plan.rules.get(symbol, ()):
            is_followed = rule.op == "eq" or (follows_bounds and rule.op != "check")
            if is_followed and symbol in rule.bound.symbols and symbol.domain[min(places)] is NAT:
                with suppress(DefinitionError):
                    statement, added = _with_recursion(statement, added, symbol, min(places), rule), added + 1
                    break
    return statement if added else None


def equations(original: Statement, changed: Statement) -> list[str]:
    """The added recursions, as text."""
    return [
        show(
            eq(
                made.symbol(*(v() + 1 if p == made.position else v() for p, v in enumerate(made.parameters))),
                made.step,
            )
        )
        for made in changed.recursions
        if made.symbol in original.variables
    ]
