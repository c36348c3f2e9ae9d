"""No table follows `x[t + 1] == x[t] + 1` or `0 < x[t + 1] < x[t]` for ever, but a recursion does."""

from collections.abc import Sequence
from contextlib import suppress

from regretproof.evaluation.witnesses.defining import with_definition
from regretproof.language.numerals import tidied
from regretproof.logic.statements import Definition, DefinitionError, Recursion, Statement
from regretproof.logic.substitution import call
from regretproof.logic.terms import HISTORY, NAT, PARAMETER, REAL, VEC, ZERO, Symbol, ite, le, subterms
from regretproof.refuter.plans.clauses import Rule
from regretproof.refuter.plans.plan import Plan

_NAMES = {HISTORY: "hg", REAL: "xy", VEC: "xy", PARAMETER: "wv"}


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


def _definition(symbol: Symbol, rules: Sequence[Rule]) -> Definition:
    """By cases. The last equation serves also where none applies."""
    inputs = _parameters(symbol)
    args = [variable() for variable in inputs]
    body = call(rules[-1].bound, *args)
    for rule in reversed(rules[:-1]):
        body = ite(call(rule.guard, *args), call(rule.bound, *args), body)
    return Definition(symbol, inputs, body, 0)


def with_recursions(plan: Plan, follows_bounds: bool) -> Statement | None:
    """None if no hypothesis is a recurrence without end. With `follows_bounds`, an inequality is one too.

    A variable that equals something recursive for ever is defined by that.
    """
    statement = plan.statement
    for symbol, places in plan.outline.endless.items():
        for rule in plan.rules.get(symbol, ()):
            is_followed = rule.op == "eq" or (follows_bounds and rule.op != "check")
            is_followed &= all(term.op != "witness" for term in subterms(rule.bound))
            if is_followed and symbol in rule.bound.symbols and symbol.domain[min(places)] is NAT:
                with suppress(DefinitionError):
                    variables, recursion = _recursion(symbol, min(places), rule)
                    statement = with_definition(statement, recursion, variables)
                    break
    for symbol in plan.outline.endless:
        rules = [
            rule for rule in plan.rules.get(symbol, ()) if rule.op == "eq" and symbol not in plan.adjustments
        ]
        if symbol in statement.variables and any(
            rule.bound.symbols & statement.defined.keys() for rule in rules
        ):
            with suppress(DefinitionError):
                statement = with_definition(statement, _definition(symbol, rules), ())
    return None if statement is plan.statement else statement
