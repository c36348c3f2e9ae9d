"""Binding and substitution. Nothing is captured, because a bound variable has no name."""

from collections.abc import Callable, Mapping, Sequence

from regretproof.logic.terms import SortError, Symbol, Term, make, term_cache

_Visit = Callable[[Term, int], Term | None]


def transform(term: Term, visit: _Visit) -> Term:
    """Rebuild from the top. `visit(subterm, lambdas above it)` gives a replacement, or None to go inside."""
    return _transformed(term, 0, visit, {})


# Not nested: a closure that calls itself is a cycle, which each call would leave to the garbage collector.
def _transformed(node: Term, depth: int, visit: _Visit, done: dict[tuple[Term, int], Term]) -> Term:
    result = done.get((node, depth)) or visit(node, depth)
    if result is None:
        inner = depth + 1 if node.op == "lambda" else depth
        result = make(node.op, *[_transformed(arg, inner, visit, done) for arg in node.args], data=node.data)
    done[node, depth] = result
    return result


def _lifted(term: Term, by: int) -> Term:
    """The same term, moved under `by` more lambdas."""

    def visit(node: Term, depth: int) -> Term | None:
        if node.loose <= depth:
            return node
        return make("bound", data=(node.data[0] + by, node.data[1])) if node.op == "bound" else None

    return transform(term, visit) if term.loose and by else term


@term_cache
def call(function: Term, *arguments: Term) -> Term:
    """The body of a lambda, at these arguments."""
    if not arguments:
        return function
    argument = arguments[0]
    if function.op != "lambda" or argument.inputs or not function.inputs[0].accepts(argument.sort):
        raise SortError(f"cannot apply {function} to {argument}")

    def visit(node: Term, depth: int) -> Term | None:
        if node.loose <= depth:
            return node
        if node.op != "bound":
            return None
        index, sort = node.data
        if index > depth:
            return make("bound", data=(index - 1, sort))
        if sort is not function.inputs[0]:
            raise SortError(f"a variable bound as {function.inputs[0]} is used as {sort}")
        return _lifted(argument, depth)

    return call(transform(function.args[0], visit), *arguments[1:])


def function_of(variables: Sequence[Symbol], body: Term, *, named: bool = False) -> Term:
    """The lambda that binds the variables in a closed body. Names are kept only for display."""
    if body.loose or any(variable.domain for variable in variables):
        raise SortError("only plain variables of a closed term can be bound")
    for variable in reversed(variables):
        body = abstracted(variable, body, variable.name if named else "")
    return body


def abstracted(variable: Symbol, body: Term, name: str) -> Term:
    """The lambda that binds the variable in a body that may itself stand under lambdas."""

    def visit(node: Term, depth: int) -> Term | None:
        if variable not in node.symbols:
            return node
        return make("bound", data=(depth, node.sort)) if node.data == variable else None

    return make("lambda", transform(_lifted(body, 1), visit), data=(variable.result.carrier, name))


def forall(variables: Sequence[Symbol], claim: Term) -> Term:
    for variable in reversed(variables):
        claim = make("forall", function_of([variable], claim))
    return claim


def inputs_of(symbol: Symbol) -> list[Symbol]:
    """A variable for each argument of the symbol."""
    return [Symbol(f"#{place}", sort) for place, sort in enumerate(symbol.domain)]


@term_cache
def as_function(symbol: Symbol) -> Term:
    """A function symbol as a lambda; a plain variable as itself."""
    inputs = inputs_of(symbol)
    return function_of(inputs, symbol(*(variable() for variable in inputs)))


def substitute(term: Term, values: Mapping[Symbol, Term]) -> Term:
    """Replace symbols all at once: a variable by a closed term, a function by a closed lambda."""
    for symbol, value in values.items():
        inputs = tuple(sort.carrier for sort in symbol.domain)
        if value.loose or value.inputs != inputs or not symbol.result.accepts(value.sort):
            raise SortError(f"{value} cannot stand for {symbol.name}")
    return _substituted(term, values, frozenset(values), {})


def _substituted(
    node: Term, values: Mapping[Symbol, Term], replaced: frozenset[Symbol], done: dict[Term, Term]
) -> Term:
    if replaced.isdisjoint(node.symbols):
        return node
    if node not in done:
        args = [_substituted(arg, values, replaced, done) for arg in node.args]
        value = values.get(node.data) if node.op == "apply" else None
        done[node] = make(node.op, *args, data=node.data) if value is None else call(value, *args)
    return done[node]


def replace(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace closed subterms, outermost first, once."""
    return transform(term, lambda node, _: replacements.get(node) or (None if node.args else node))
