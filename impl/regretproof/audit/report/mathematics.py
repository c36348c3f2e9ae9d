"""The declarations and definitions of a statement, for a page."""

from itertools import groupby

from markupsafe import Markup

from regretproof.language.def_uses import is_after
from regretproof.language.latex import declaration_latex, name_latex
from regretproof.language.mathml import typeset
from regretproof.logic.statements import Recursion, Statement
from regretproof.logic.terms import ARRAYS, REAL, Symbol, Term, eq


def declarations(statement: Statement) -> list[Markup]:
    def kind(symbol: Symbol) -> str:
        is_random = symbol in statement.random
        is_bounded = symbol in statement.bounded and symbol.result in (REAL, *ARRAYS)
        return declaration_latex(symbol, is_random) + (r" \; \text{bounded}" if is_bounded else "")

    groups = groupby(statement.variables, kind)
    return [typeset(f"{' , '.join(map(name_latex, symbols))} {sort}") for sort, symbols in groups]


def definitions(statement: Statement) -> list[tuple[int, Term]]:
    """Each defining equation, with its line."""
    equations = []
    for item in statement.definitions:
        if isinstance(item, Recursion):
            equations += [(item.line, eq(*sides)) for sides in item.cases()]
        elif not is_after(item.symbol):
            equations.append((item.line, eq(item.symbol(*(each() for each in item.parameters)), item.body)))
    return equations
