"""Writes out the use of a `def`, and applies a function that was given as an argument."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from regretproof.errors import InputError
from regretproof.language.def_uses import after
from regretproof.language.defs import Def, bound_names
from regretproof.language.limits import MAX_EXPANSIONS, MAX_NESTING, TOO_DEEP
from regretproof.language.parsing import segment
from regretproof.language.randomness import is_random, of_outcome
from regretproof.language.reading import Closure, Reading
from regretproof.language.signs import NAME, folded, names_in
from regretproof.language.vocabulary import FUNCTIONS
from regretproof.logic.substitution import substitute
from regretproof.logic.terms import PARAMETER, ZERO, Symbol, Term, eq, make, subterms

Argument = Term | Closure


def arity(scope: Reading, node: ast.expr) -> int:
    """How many arguments it still takes: a function's name, a row `f[t]` and a lambda take some."""
    match node:
        case ast.Lambda():
            return len(scope.parameters(node))
        case ast.Name(name) if name in scope.arguments:
            value = scope.arguments[name]
            return value.arity if isinstance(value, Closure) else 0
        case ast.Name(name) if name in scope.names:
            return len(scope.inputs(scope.names[name]))
        case ast.Name(name) if name in scope.defs:
            return len(scope.defs[name].parameters)
        case ast.Name(name) if name in FUNCTIONS:
            return min(len(row.arguments) for row in FUNCTIONS[name])
        case ast.Call(ast.Name(name)) if not scope.declares(name):
            return 0
        case ast.Call(head, given) | ast.Subscript(head, ast.Tuple(given)):
            return max(arity(scope, head) - len(given), 0)
        case ast.Subscript(head):
            return max(arity(scope, head) - 1, 0)
    return 0


def argument(scope: Reading, node: ast.expr) -> Argument:
    missing = arity(scope, node)
    return Closure(node, scope, missing) if missing else scope.term(node)


def _entered(caller: Reading, scope: Reading, values: Mapping[str, Argument]) -> Reading:
    """The scope with these values. Its variables are numbered on from the caller's, so none is captured."""
    caller.def_uses.steps += 1
    if caller.depth >= MAX_NESTING:
        raise caller.line.error(TOO_DEEP)
    if caller.def_uses.steps > MAX_EXPANSIONS:
        raise caller.line.error(f"it takes more than the limit of {MAX_EXPANSIONS:,} uses of a `def`")
    depth = max(caller.depth, scope.depth) + 1
    return replace(scope, arguments={**scope.arguments, **values}, depth=depth, integers=caller.integers)


def _is_local(symbol: Symbol) -> bool:
    return "#" in symbol.name


def _needing(arguments: Sequence[Argument], value: Term) -> Term:
    """The value, which has none unless each argument has one."""
    for each in arguments:
        if isinstance(each, Term) and (each.args or not all(map(_is_local, each.symbols))):
            is_everywhere = is_random(each) and not is_random(value)
            value = after(make("forall", of_outcome(eq(each, each))) if is_everywhere else each, value)
    return value


def applied(caller: Reading, function: Closure, arguments: Sequence[Argument]) -> Term:
    node = function.node
    if isinstance(node, ast.Lambda):
        caller.def_uses.has_applied_lambda = True
        values = dict(zip(function.scope.parameters(node), arguments, strict=True))
        return _needing(arguments, _entered(caller, function.scope, values).term(node.body))
    # No user can write these names.
    values = {f"{caller.depth}.{place}": value for place, value in enumerate(arguments)}
    names: list[ast.expr] = [ast.copy_location(ast.Name(name), node) for name in values]
    return _entered(caller, function.scope, values).term(ast.copy_location(ast.Call(node, names, []), node))


def _body(caller: Reading, definition: Def, arguments: Sequence[Argument]) -> Term:
    own = replace(
        caller,
        line=definition.line,
        source=definition.source,
        names={},
        arguments={},
        defs=definition.earlier,
    )
    values = dict(zip(definition.parameters, arguments, strict=True))
    return _entered(caller, own, values).term(definition.tree)


def _holds_outcome_still(body: Term, random: Sequence[Symbol]) -> bool:
    """Whether a parameter, which has one value, would stand where its random argument varies, as under E."""
    functions = (term for term in subterms(body) if PARAMETER in term.inputs) if random else ()
    return any(not function.symbols.isdisjoint(random) for function in functions)


def _folded(scope: Reading, definition: Def, arguments: Sequence[Argument]) -> Term | None:
    """The use as a `let`, or None if that would not be read as the use written out is."""
    inner, parameters, values = replace(scope, names={}), [], []
    functions = [each.node for each in arguments if isinstance(each, Closure)]
    mentioned = names_in(" ".join(segment(scope.source, node) for node in functions))
    abstracted: list[Argument] = []
    for name, given in zip(definition.parameters, arguments, strict=True):
        if isinstance(given, Term):
            given = scope.integers.evident(given)
            if scope.integers.needed(given) is not given:
                return None  # a power, which is an integer only in some places
            # The report prints the parameter beside the names in the use's functions.
            inner, parameter = inner.bind(f"{name}_" if name in mentioned else name, given.sort)
            if scope.integers.is_natural(given):
                inner = replace(inner, integers=inner.integers.with_variable(parameter, ZERO))
            parameters.append(parameter)
            values.append(given)
        abstracted.append(parameters[-1]() if isinstance(given, Term) else given)
    try:
        body = _body(inner, definition, abstracted)
    except InputError:
        if any(value is ZERO or is_random(value) for value in values):
            return None  # the text may take 0 for a vector, or give a random value its outcome
        raise
    if _holds_outcome_still(
        body, [each for each, value in zip(parameters, values, strict=True) if is_random(value)]
    ):
        return None
    # The local variables that its functions use become parameters too.
    captured = sorted(filter(_is_local, body.symbols - {*parameters}))
    holes = {each.name.partition("#")[0]: f"{{{place}!}}" for place, each in enumerate(captured, len(values))}
    rebound = {name for node in functions for name in bound_names(node)}
    if (
        scope.def_uses.recurring in body.symbols
        or scope.integers.needed(body) is not body
        or rebound & {*holes}
    ):
        return None

    def written(given: Argument) -> str:
        if isinstance(given, Term):
            return f"{{{parameters.index(given.data)}}}"
        text = " ".join(segment(scope.source, given.node).split())
        return re.sub(NAME, lambda name: holes.get(folded(name[0]), name[0]), text)

    text = f"{definition.name}({', '.join(map(written, abstracted))})" if arguments else definition.name
    carriers = {each: Symbol(each.name, each.result.carrier) for each in captured}
    body = substitute(body, {each: carrier() for each, carrier in carriers.items()})
    symbol = scope.def_uses.folded(text, [*parameters, *carriers.values()], body, scope.line.number)
    return symbol(*values, *(each() for each in captured))


def use_of(scope: Reading, node: ast.expr, definition: Def, arguments: Sequence[Argument]) -> Term:
    """Only the outermost use stays folded. A fault in the text of a `def` is reported at that use."""
    uses = scope.def_uses
    if uses.is_inside:
        return _needing(arguments, _body(scope, definition, arguments))
    uses.is_inside, uses.steps = True, 0
    try:
        # Within a function that is being applied, the text of the use holds that function's parameters.
        is_plain = uses.folds and not scope.arguments
        found = _folded(scope, definition, arguments) if is_plain else None
        return found or _needing(arguments, _body(scope, definition, arguments))
    except RecursionError:
        raise scope.error(node, TOO_DEEP) from None
    except InputError as error:
        own = range(scope.line.number, scope.line.number + scope.line.text.count("\n") + 1)
        if error.file == scope.line.file and error.line in own:
            raise
        cause = f"in `{scope.text(node)}`, by the `def` at {error.file}:{error.line}: {error.cause}"
        raise scope.error(node, cause) from None
    finally:
        uses.is_inside = False
