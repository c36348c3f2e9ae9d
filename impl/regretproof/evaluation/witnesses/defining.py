"""A variable whose value no table or formula can hold is given by a definition.

The hypotheses and the claims stay as they are, so a witness for the new statement serves the old one too.
"""

from collections.abc import Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from regretproof.language.text import show
from regretproof.logic.statements import Definition, DefinitionError, Recursion, Statement
from regretproof.logic.terms import Symbol, eq


def with_definition(statement: Statement, made: Definition | Recursion, new: Sequence[Symbol]) -> Statement:
    """The `new` variables take the place of the one that is defined. Raises `DefinitionError`."""
    defined, place = {**statement.defined, made.symbol: made}, statement.variables.index(made.symbol)
    uses = {symbol: sorted(each.outer_symbols & defined.keys()) for symbol, each in defined.items()}
    try:
        definitions = tuple(defined[symbol] for symbol in TopologicalSorter(uses).static_order())
    except CycleError:
        raise DefinitionError(f"{made.symbol.name} would be defined in a circle") from None
    variables = (*statement.variables[:place], *new, *statement.variables[place + 1 :])
    return replace(statement, variables=variables, definitions=definitions)


def equations(original: Statement, changed: Statement) -> list[str]:
    """The added definitions, as text."""
    texts = []
    for made in (changed.defined[symbol] for symbol in original.variables if symbol in changed.defined):
        args = [parameter() for parameter in made.parameters]
        if isinstance(made, Recursion):
            args[made.position] += 1
        texts.append(show(eq(made.symbol(*args), made.step if isinstance(made, Recursion) else made.body)))
    return texts
