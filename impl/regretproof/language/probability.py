"""Reads `E`, `P`, `known` and the other forms that take a random variable as a whole."""

import ast

from regretproof.language.expansion import arity
from regretproof.language.functions import closed, declared_inputs, opened, takes
from regretproof.language.generators import domain, generator
from regretproof.language.randomness import OUTCOME, is_random
from regretproof.language.reading import Reading
from regretproof.logic.building import BUILDER
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import ARRAYS, BOOL, INT, PARAMETER, REAL, Sort, Symbol, Term, make

_USAGES = {
    "E": "E(X), or E(X, given=t) for the mean given all that is known at time t",
    "P": "P(A), P(A and B), or P(A, given=t) for the probability given all that is known at time t",
    "Var": "Var(X) or Var(X, given=t)",
    "known": "known(X, t)",
    "always": "always(A)",
    "bounded": "bounded(X)",
    "independent": "independent(X, Y, ...) or independent(X[i] for i in range(n))",
}
NAMES = frozenset(_USAGES)
# As the kernel states independence: whether a member has the same value at two outcomes.
_ALIKE = Symbol("the last argument", BOOL, (INT, PARAMETER, PARAMETER))
# The rows without a time and with one.
_OF_NUMBERS = {"E": ("integral", "given"), "Var": ("variance", "given_variance")}
_OF_EVENTS, _OF_ARRAYS = ("probability", "given_probability"), ("mean", "given_mean")


def form(
    scope: Reading, node: ast.expr, name: str, given: list[ast.expr], keywords: list[ast.keyword]
) -> Term | None:
    """None if it is a generator over W with no time."""
    match name, given, keywords:
        case "E" | "bounded", [ast.GeneratorExp() | ast.ListComp()], []:
            return None
        case "E" | "P" | "Var", [argument], [] | [ast.keyword("given")]:
            return _mean(scope, name, argument, keywords[0].value if keywords else None)
        case "known", [argument, time], []:
            return make(name, _time(scope, time), _variable(scope, argument))
        case "always", [argument], []:
            return make(name, _variable(scope, argument, BOOL))
        case "bounded", [argument], []:
            return BUILDER.is_bounded(_variable(scope, argument))
        case "independent", [ast.GeneratorExp(member, [clause]) | ast.ListComp(member, [clause])], []:
            return _family(scope, member, clause)
        case "independent", [low, high, alike], [] if arity(scope, alike) == len(_ALIKE.domain):
            return make(name, scope.typed(low, INT), scope.typed(high, INT), scope.function(alike, _ALIKE))
        case "independent", [_, _, *_], []:
            return make("independent_list", *(_variable(scope, each) for each in given))
        case _, [], []:
            raise scope.error(
                node, f"unknown name {name}: declare it with `fix` first, or write {_USAGES[name]}"
            )
    raise scope.error(node, f"cannot read `{scope.text(node)}`: write {_USAGES[name]}")


def _time(scope: Reading, node: ast.expr) -> Term:
    time = scope.term(node)
    if is_random(time):
        advice = (
            "write a nat; to speak of a stopping time tau, go through its values, as in known(tau <= t, t)"
        )
        raise scope.error(node, f"`{scope.text(node)}` is random, but must be a time: {advice}")
    if time.sort is BOOL:
        advice = "for the mean given an event A, write E(X if A else 0) / P(A)"
        raise scope.error(node, f"`{scope.text(node)}` is a condition, but must be a time: {advice}")
    return scope.as_sort(time, node, INT)


def _variable(scope: Reading, node: ast.expr, sort: Sort | None = None) -> Term:
    """A function on W, from a random term or from a function whose outcome is written."""
    match node:
        case ast.GeneratorExp(element, [clause]) if sort is not BOOL:
            return generator(scope, "E", element, [clause]).args[-1]
    if not takes(scope, node, [PARAMETER]) or declared_inputs(scope, node) not in (None, (), (PARAMETER,)):
        raise scope.error(node, f"`{scope.text(node)}` lacks some of its arguments, as in X[t]")
    parts = opened(scope, node, [PARAMETER])
    return closed(scope, node, parts, sort or parts[1].sort)


def _mean(scope: Reading, name: str, node: ast.expr, time: ast.expr | None) -> Term:
    variable = _variable(scope, node, BOOL if name == "P" else None)
    if name == "Var" and variable.sort in ARRAYS:
        raise scope.error(node, "Var takes a number: for a vector, write E(norm(X - E(X))**2)")
    if name == "P":
        rows = _OF_EVENTS
    elif variable.sort in ARRAYS:
        rows = _OF_ARRAYS
    elif variable.sort is BOOL or REAL.accepts(variable.sort):
        rows, variable = _OF_NUMBERS[name], BUILDER.indicator(variable) if variable.sort is BOOL else variable
    else:
        raise scope.error(node, f"`{scope.text(node)}` is of sort {variable.sort}, which has no mean")
    return make(rows[1], _time(scope, time), OUTCOME(), variable) if time else make(rows[0], variable)


def _family(scope: Reading, member: ast.expr, clause: ast.comprehension) -> Term:
    inner, index, kind, ends = domain(scope, clause)
    if kind != "range" or clause.ifs or any(map(is_random, ends)):
        advice = "for a whole sequence, write all(independent(X[i] for i in range(n)) for n in nat)"
        raise scope.error(
            clause.iter, f"independent runs over a range that is not random, with no filter; {advice}"
        )
    return make("independent_family", *ends, function_of([index], _variable(inner, member), named=True))
