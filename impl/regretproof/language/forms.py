"""Reads the call of a built-in name. Where rows of the table share a name, the arguments choose one."""

import ast
from collections.abc import Sequence
from typing import Any

from regretproof.language import probability
from regretproof.language.ambiguities import may_hold_decimal_comma
from regretproof.language.functions import closed, declared_inputs, first_reading, opened, takes
from regretproof.language.generators import generator
from regretproof.language.hints import unknown_name
from regretproof.language.limits import MAX_NESTING, TOO_DEEP
from regretproof.language.reading import Reading
from regretproof.language.vocabulary import BINDERS, BUILT_IN, FUNCTIONS, SORT_NAMES, has_optional_set
from regretproof.logic.operators import ANY, Operator
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import ARRAYS, HISTORY, INT, REAL, TRUE, ZERO, Sort, Symbol, Term, make, shape_at

# So that one text can speak of vectors and of numbers.
_OF_NUMBERS = {"inner": "mul", "norm": "abs"}
_INSTEAD = {
    ("norm", "vec", "number"): "norm(x) is Euclidean; write any other as a sum or max over range(dim)",
    ("norm", "mat"): "write sqrt(trace(A.T @ A)) or sqrt(eigmax(A.T @ A)) for a norm of a matrix",
    ("inner", "mat", "mat"): "write trace(A.T @ B)",
    ("abs", "vec"): "write norm(x), or vector(abs(x[i]) for i in range(dim))",
    ("len", "vec"): "write dim",
}


def built_in(
    scope: Reading, node: ast.expr, name: str, given: list[ast.expr], keywords: list[ast.keyword]
) -> Term:
    match name, given:
        case _ if name in probability.NAMES and (
            found := probability.form(scope, node, name, given, keywords)
        ):
            return found
        case _ if keywords and name in BUILT_IN:
            raise scope.error(node, f"`{scope.text(node)}` is not part of the language")
        case "possible", [source, alphabet, history]:
            return make(name, scope.labels(source), scope.typed(alphabet, INT), scope.typed(history, HISTORY))
        case _, [ast.GeneratorExp(body, clauses) | ast.ListComp(body, clauses)] if name in BINDERS:
            return generator(scope, name, body, clauses)
        case "min" | "max", [_, _, *_]:
            return _extreme(scope, node, name, given)
        case _ if name in BINDERS and given:
            raise scope.error(node, f"{name} needs a generator, as in {name}({BINDERS[name]})")
        case _ if name in FUNCTIONS and name not in BINDERS:
            return _by_rows(scope, node, name, given)
    known = [*(BUILT_IN - SORT_NAMES.keys()), *scope.defs]
    raise scope.error(node, unknown_name(name, scope.text(node), scope.names, sorted(known)))


def _extreme(scope: Reading, node: ast.expr, name: str, given: list[ast.expr]) -> Term:
    if len(given) > MAX_NESTING + 2:
        raise scope.error(node, TOO_DEEP)
    if may_hold_decimal_comma(scope.source, given):
        advice = "write 0.5 or 1500 for one number, and a space after the comma between two"
        raise scope.error(node, f"in `{scope.text(node)}`, a comma does not join digits: {advice}")
    result = scope.typed(given[0], REAL)
    for other in given[1:]:
        result = make(name, result, scope.typed(other, REAL))
    return result


def _by_rows(scope: Reading, node: ast.expr, name: str, given: list[ast.expr]) -> Term:
    counts = [(len(row.arguments) - has_optional_set(row), len(row.arguments)) for row in FUNCTIONS[name]]
    rows = [row for row, count in zip(FUNCTIONS[name], counts, strict=True) if len(given) in count]
    if not rows:
        nearest = min((each for count in counts for each in count), key=lambda each: abs(each - len(given)))
        if name == "grad":
            raise scope.error(node, "write grad(f, x), with the function and the point")
        raise scope.miscounted(node, name, len(given), nearest)
    row = rows[-1]
    shapes = row.arguments[: len(given)]
    values = {
        place: scope.term(given[place]) for place, shape in enumerate(shapes) if not _is_function(shape)
    }
    if len(values) < len(given):
        sorts = _spaces(scope, node, row, given, values)
        return first_reading(scope, sorts, lambda sort: _over(scope, rows, given, values, sort))
    shown = (name, *("number" if REAL.accepts(value.sort) else value.sort for value in values.values()))
    if shown in _INSTEAD and ZERO not in values.values():
        raise scope.error(node, f"cannot read `{scope.text(node)}`: {_INSTEAD[shown]}")
    if row.name in _OF_NUMBERS and all(value.sort not in ARRAYS for value in values.values()):
        return make(_OF_NUMBERS[row.name], *map(scope.as_sort, values.values(), given, [REAL] * len(given)))
    return make(row.name, *map(scope.as_sort, values.values(), given, shapes))


def _is_function(shape: Any) -> bool:
    return isinstance(shape, tuple)


def _spaces(
    scope: Reading, node: ast.expr, row: Operator, given: Sequence[ast.expr], values: dict[int, Term]
) -> Sequence[Sort]:
    """The sorts that ANY may stand for: the one that an argument shows, if one does."""
    shown = []
    for place, (shape, each) in enumerate(zip(row.arguments, given, strict=False)):
        if _is_function(shape) and not takes(scope, each, shape[:-1]):
            wanted = "a function" if shape[-1] is REAL else "a set"
            advice = "write a name, a row such as f[t], or lambda x: ..."
            raise scope.error(each, f"`{scope.text(each)}` must be {wanted} of one argument: {advice}")
        if _is_function(shape) and shape[0] is ANY and (inputs := declared_inputs(scope, each)):
            if inputs[0].carrier not in row.sorts:
                cause = f"`{scope.text(each)}` takes an argument of sort {inputs[0]}"
                raise scope.error(node, f"{cause}, but here it must take a {' or a '.join(row.sorts[:2])}")
            shown.append(inputs[0].carrier)
        elif shape is ANY and values[place] is not ZERO:
            shown.append(values[place].sort if values[place].sort in row.sorts else REAL)
    is_input = any(_is_function(shape) and shape[0] is ANY for shape in row.arguments)
    return shown[:1] or (row.sorts[:2] if is_input else row.sorts) or [REAL]


def _over(
    scope: Reading, rows: Sequence[Operator], given: Sequence[ast.expr], values: dict[int, Term], sort: Sort
) -> Term:
    """The call, with this sort for ANY. What its functions give tells a set from a function."""

    def shapes_of(row: Operator) -> list[Any]:
        return [shape_at(shape, sort) for shape in row.arguments]

    places = (place for place in range(len(given)) if place not in values)
    functions = {place: opened(scope, given[place], shapes_of(rows[-1])[place][:-1]) for place in places}
    fitting = (
        row
        for row in rows
        if all(shapes_of(row)[place][-1].accepts(body.sort) for place, (_, body) in functions.items())
    )
    row = next(fitting, rows[-1])
    args = [
        scope.as_sort(values[place], node, shape)
        if place in values
        else closed(scope, node, functions[place], shape[-1])
        for place, (node, shape) in enumerate(zip(given, shapes_of(row), strict=False))
    ]
    everywhere = [function_of([Symbol("#anywhere", sort)], TRUE)] * (len(row.arguments) - len(args))
    return make(row.name, *args, *everywhere)
